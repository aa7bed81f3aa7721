//! The columns that a file's own schema gives a table.

use skep_base::{Error, Result};
use skep_catalog::{Column, FileFormat};
use skep_columnar::{Orc, Parquet};
use skep_formats::Properties;
use skep_values::{Field, Type};

use crate::Session;

/// For `CREATE TABLE ... LIKE FILE`.
pub fn columns(session: &Session, format: &str, path: &str) -> Result<Vec<Column>> {
    let path = skep_storage::resolve(path)?;
    let (name, fields) = match FileFormat::named(format).and_then(|format| format.serde) {
        serde if serde == FileFormat::ORC.serde => ("Orc", Orc::fields_of(&path)?),
        serde if serde == FileFormat::PARQUET.serde => {
            let settings = |name: &str| session.settings.get(name).map(str::to_owned);
            let properties =
                Properties { table: &Default::default(), settings: &settings, time_zone: "UTC" };
            ("Parquet", Parquet::from_properties(&properties)?.fields_of(&path)?)
        }
        _ => {
            return Err(Error::semantic(format!(
                "CREATE TABLE LIKE FILE takes ORC or PARQUET, not {format}"
            )));
        }
    };
    let comment = Some(format!("Inferred from {name} file."));
    Ok(fields.into_iter().map(|field| column(field, comment.clone())).collect())
}

pub fn column(field: Field, comment: Option<String>) -> Column {
    Column { name: field.name.to_lowercase(), ty: in_lower_case(&field.ty), comment }
}

fn in_lower_case(ty: &Type) -> Type {
    let member = |field: &Field| Field::new(field.name.to_lowercase(), in_lower_case(&field.ty));
    match ty {
        Type::Array(item) => Type::array(in_lower_case(item)),
        Type::Map(key, value) => Type::map(in_lower_case(key), in_lower_case(value)),
        Type::Struct(fields) => Type::Struct(fields.iter().map(member).collect()),
        Type::Union(members) => Type::Union(members.iter().map(in_lower_case).collect()),
        other => other.clone(),
    }
}
