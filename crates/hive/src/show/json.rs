//! The reports under `hive.ddl.output.format=json`.

use serde_json::{Value as Json, json};
use skep_catalog::{Column, Database, Table};

use super::report::joined;

pub fn tables(tables: &[Table], extended: bool) -> Json {
    let table = |table: &Table| match extended {
        true => json!({"Table Name": table.name, "Table Type": table.kind.name()}),
        false => json!(table.name),
    };
    json!({"tables": tables.iter().map(table).collect::<Json>()})
}

pub fn partitions(table: &Table, partitions: &[&[String]]) -> Json {
    let partition = |values: &&[String]| {
        let pairs = || table.partition_keys.iter().map(|key| &key.name).zip(values.iter());
        let name = joined(pairs().map(|(key, value)| format!("{key}='{value}'")), ",");
        let values = pairs().map(|(key, value)| json!({"columnName": key, "columnValue": value}));
        json!({"name": name, "values": values.collect::<Json>()})
    };
    json!({"partitions": partitions.iter().map(partition).collect::<Json>()})
}

pub fn columns<'a>(columns: impl IntoIterator<Item = &'a Column>) -> Json {
    let column = |Column { name, ty, comment }: &Column| {
        without_nulls(json!({"name": name, "type": ty.to_string(), "comment": comment}))
    };
    json!({"columns": columns.into_iter().map(column).collect::<Json>()})
}

pub fn database(database: &Database, extended: bool) -> Json {
    without_nulls(json!({
        "database": database.name,
        "comment": database.comment,
        "location": database.location,
        "managedLocation": database.managed_location,
        "owner": database.owner.name,
        "ownerType": database.owner.kind,
        "connector_name": "",
        "remote_dbname": "",
        "params": (extended && !database.properties.is_empty()).then_some(&database.properties),
    }))
}

fn without_nulls(mut object: Json) -> Json {
    if let Some(fields) = object.as_object_mut() {
        fields.retain(|_, value| !value.is_null());
    }
    object
}
