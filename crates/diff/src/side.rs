//! Makes a table of each argument. A path becomes a temporary external table, whose end leaves its files alone.

use skep_base::{Error, Result};
use skep_catalog::{FileFormat, LAZY_SIMPLE_SERDE, Table, property};
use skep_hive::{Session, quoted};
use skep_hiveql::quote_identifier;
use skep_values::Field;

use crate::Request;
use crate::files::Files;

pub struct Side {
    /// Its name in a query.
    pub table: String,
    /// How it was read, for the report.
    pub description: String,
    pub fields: Vec<Field>,
    /// Whether the names are its own, and not made up.
    pub has_names: bool,
    /// The positions of untyped fields that hold fractions.
    pub fractions: Vec<usize>,
}

enum Given {
    Table(Box<Table>),
    Files(Files),
}

pub fn open(session: &mut Session, request: &Request) -> Result<[Side; 2]> {
    let given =
        [given(session, &request.sides[0], request)?, given(session, &request.sides[1], request)?];
    let like = request.like.as_deref().map(|name| session.table_named(name)).transpose()?;
    let mut side = |number: usize| match (&given[number], &given[1 - number]) {
        (Given::Table(table), _) => described(session, name_of(table), "a table".to_owned()),
        (Given::Files(files), other) => {
            let name = format!("skep_diff_{number}");
            match (&like, other) {
                (Some(table), _) => as_table(session, name, files, table),
                (_, Given::Table(table)) if is_stored_as(files, table) => {
                    as_table(session, name, files, table)
                }
                _ => as_files(session, name, files, other),
            }
        }
    };
    Ok([side(0)?, side(1)?])
}

fn given(session: &Session, argument: &str, request: &Request) -> Result<Given> {
    let files = || Files::at(argument, request.delimiter).map(Given::Files);
    if argument.contains('/') {
        return files();
    }
    match (session.table_named(argument), std::path::Path::new(argument).exists()) {
        (Ok(table), true) => Err(Error::semantic(format!(
            "{argument} is both a table and a path: write {} or ./{argument}",
            table.full_name()
        ))),
        (Ok(table), false) => Ok(Given::Table(table.into())),
        (Err(_), true) => files(),
        (Err(error), false) => {
            Err(Error::semantic(format!("{error}, and there is no such path either")))
        }
    }
}

fn name_of(table: &Table) -> String {
    format!("{}.{}", quote_identifier(&table.database), quote_identifier(&table.name))
}

/// Whether the files are a copy of the table's, and have no schema of their own to go by.
fn is_stored_as(files: &Files, table: &Table) -> bool {
    let (storage, keys) = (&table.storage, table.partition_keys.iter().map(|key| &key.name));
    let delimiter =
        storage.serde_properties.get("field.delim").and_then(|text| text.bytes().next());
    let is_cut_alike = storage.serde != LAZY_SIMPLE_SERDE
        || files.delimiter.is_none_or(|found| found == delimiter.unwrap_or(1));
    files.fields.is_empty()
        && storage.input_format == files.format.input_format
        && table.property(property::STORAGE_HANDLER).is_none()
        && keys.eq(&files.keys)
        && is_cut_alike
}

fn as_table(session: &mut Session, name: String, files: &Files, table: &Table) -> Result<Side> {
    session.run_generated(&format!(
        "CREATE TEMPORARY EXTERNAL TABLE {name} LIKE {}",
        name_of(table)
    ))?;
    // LIKE leaves these behind, and some say how to read: `skip.header.line.count` is one.
    let is_for_reading = |key: &str| {
        ["skip.", "serialization.", "field.", "timestamp."]
            .iter()
            .any(|start| key.starts_with(start))
    };
    for (key, value) in table.properties.iter().filter(|(key, _)| is_for_reading(key)) {
        session.run_generated(&format!(
            "ALTER TABLE {name} SET TBLPROPERTIES ({} = {})",
            quoted(key),
            quoted(value)
        ))?;
    }
    locate(session, &name, files)?;
    described(session, name, format!("files like those of {}", table.full_name()))
}

fn as_files(session: &mut Session, name: String, files: &Files, other: &Given) -> Result<Side> {
    let (other_fields, other_width): (Vec<Field>, usize) = match other {
        Given::Table(table) => (
            table.all_columns().map(|column| Field::new(&column.name, column.ty.clone())).collect(),
            0,
        ),
        Given::Files(other) => (other.fields.clone(), other.width),
    };
    let key_type = |key: &String| {
        other_fields.iter().find(|field| field.name == *key).map(|field| field.ty.clone())
    };
    let keys: Vec<Field> = files
        .keys
        .iter()
        .map(|key| Field::new(key, key_type(key).unwrap_or(skep_values::Type::String)))
        .collect();
    let mut fields = files.fields.clone();
    if fields.is_empty() {
        fields =
            other_fields.into_iter().filter(|field| !files.keys.contains(&field.name)).collect();
    }
    let has_names = !fields.is_empty();
    let text = |number: usize| Field::new(format!("${number}"), skep_values::Type::String);
    let width = if has_names { files.width } else { files.width.max(other_width).max(1) };
    fields.extend((fields.len()..width).map(text).collect::<Vec<_>>());

    let list = |fields: &[Field]| {
        let columns = fields.iter().map(|field| {
            format!("{} {}", quote_identifier(&field.name), skep_hive::type_name(&field.ty))
        });
        columns.collect::<Vec<_>>().join(", ")
    };
    let partitioning =
        if keys.is_empty() { String::new() } else { format!("PARTITIONED BY ({})", list(&keys)) };
    let format = files.format.names[0];
    let other_delimiter = if let Given::Files(other) = other { other.delimiter } else { None };
    let delimiter = files.delimiter.or(other_delimiter).unwrap_or(1);
    let (rows, description) = match files.format {
        FileFormat::RC => {
            return Err(Error::semantic(
                "an RCFile does not say what its columns are: give --like TABLE",
            ));
        }
        FileFormat::TEXT | FileFormat::SEQUENCE => (
            // So that what a line has beyond its columns is compared too.
            format!(
                "ROW FORMAT SERDE '{LAZY_SIMPLE_SERDE}' WITH SERDEPROPERTIES \
                 ('field.delim' = '{delimiter}', 'serialization.last.column.takes.rest' = 'true')"
            ),
            format!("{format}, cut at '{}'", delimiter.escape_ascii()),
        ),
        _ => (String::new(), format.to_owned()),
    };
    session.run_generated(&format!(
        "CREATE TEMPORARY EXTERNAL TABLE {name} ({}) {partitioning} {rows} STORED AS {format}",
        list(&fields)
    ))?;
    locate(session, &name, files)?;
    let fractions = if has_names { Vec::new() } else { files.fractions.clone() };
    Ok(Side { has_names, fractions, ..described(session, name, description)? })
}

/// A step of its own, since `CREATE` would make the folder and so refuses a file.
fn locate(session: &mut Session, name: &str, files: &Files) -> Result<()> {
    session.run_generated(&format!("ALTER TABLE {name} SET LOCATION {}", quoted(&files.uri)))?;
    match (files.keys.is_empty(), session.table_named(name)?.is_partitioned()) {
        (true, true) => Err(Error::semantic(format!(
            "{} has no folders of partitions, and the table has",
            files.uri
        ))),
        (false, true) => session.run_generated(&format!("MSCK REPAIR TABLE {name}")),
        _ => Ok(()),
    }
}

fn described(session: &Session, table: String, description: String) -> Result<Side> {
    let fields = session.fields_of(&format!("SELECT * FROM {table}"))?;
    Ok(Side { table, description, fields, has_names: true, fractions: Vec::new() })
}
