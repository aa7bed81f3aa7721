//! The columns of an Avro table, which come from its schema where it has one.

use skep_base::{Error, Result};
use skep_catalog::{FileFormat, Storage, Table};
use skep_columnar::Avro;
use skep_values::{Field, Type};

use super::like_file;

pub const SCHEMA_URL: &str = "avro.schema.url";
const SCHEMA_LITERAL: &str = "avro.schema.literal";

pub fn is_avro(storage: &Storage) -> bool {
    FileFormat::AVRO.serde == Some(&storage.serde)
}

pub fn has_schema(table: &Table) -> bool {
    [SCHEMA_LITERAL, SCHEMA_URL].iter().any(|key| setting(table, key).is_some())
}

/// Hive reads a schema file at each use, so that editing it changes the table.
pub(crate) fn follow_schema_file(table: &mut Table) -> Result<()> {
    if setting(table, SCHEMA_URL).is_some() { take_columns(table) } else { Ok(()) }
}

/// Gives an Avro table the columns that its SerDe reports.
pub fn take_columns(table: &mut Table) -> Result<()> {
    if !is_avro(&table.storage) {
        return Ok(());
    }
    let Some(schema) = schema(table)? else {
        table.columns.iter_mut().for_each(|column| column.ty = widened(&column.ty));
        return Ok(());
    };
    let column = |(field, comment)| like_file::column(field, comment);
    table.columns = Avro::columns(&schema)?.into_iter().map(column).collect();
    Ok(())
}

/// The text of the table's own schema.
pub(crate) fn schema(table: &Table) -> Result<Option<String>> {
    match (setting(table, SCHEMA_LITERAL), setting(table, SCHEMA_URL)) {
        (None, Some(url)) => {
            let path = skep_storage::resolve(url)?;
            let in_schema =
                |error: Error| Error { message: format!("avro.schema.url: {error}"), ..error };
            skep_files::read_text(&path).map(Some).map_err(in_schema)
        }
        (text, _) => Ok(text.map(str::to_owned)),
    }
}

fn setting<'a>(table: &'a Table, key: &str) -> Option<&'a str> {
    let value = table.properties.get(key).or(table.storage.serde_properties.get(key))?;
    (is_avro(&table.storage) && value != "none").then_some(value)
}

/// Avro has no integers narrower than INT.
fn widened(ty: &Type) -> Type {
    match ty {
        Type::TinyInt | Type::SmallInt => Type::Int,
        Type::Array(element) => Type::array(widened(element)),
        Type::Map(key, value) => Type::map(Type::clone(key), widened(value)),
        Type::Struct(fields) => Type::Struct(
            fields.iter().map(|field| Field::new(&field.name, widened(&field.ty))).collect(),
        ),
        Type::Union(members) => Type::Union(members.iter().map(widened).collect()),
        other => other.clone(),
    }
}
