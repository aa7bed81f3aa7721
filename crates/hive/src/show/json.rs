//! The reports under `hive.ddl.output.format=json`.

use serde_json::{Value as Json, json};
use skep_catalog::{Column, ColumnStatistics, Database, Table};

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
    json!({"columns": column_list(columns)})
}

fn column_list<'a>(columns: impl IntoIterator<Item = &'a Column>) -> Json {
    let column = |Column { name, ty, comment }: &Column| {
        without_nulls(json!({"name": name, "type": ty.to_string(), "comment": comment}))
    };
    columns.into_iter().map(column).collect()
}

/// Hive prints all of the metastore's record. These are the parts of it that a statement can set.
pub fn details(table: &Table, partition: Option<&[String]>) -> Json {
    let storage = &table.storage;
    let buckets = storage.buckets.as_ref();
    let mut record = json!({
        "tableName": table.name,
        "dbName": table.database,
        "createTime": table.created,
        "sd": {
            "cols": column_list(&table.columns),
            "location": table.location,
            "inputFormat": storage.input_format,
            "outputFormat": storage.output_format,
            "numBuckets": buckets.map_or(-1, |buckets| i64::from(buckets.count)),
            "serdeInfo": {"serializationLib": storage.serde, "parameters": storage.serde_properties},
            "bucketCols": buckets.map_or(&[][..], |buckets| &buckets.columns),
        },
        "parameters": table.properties,
    });
    let mut report = columns(table.all_columns());
    if let Some(values) = partition {
        record["values"] = json!(values);
        report["partitionInfo"] = record;
    } else {
        record["owner"] = json!(table.owner.name);
        record["partitionKeys"] = column_list(&table.partition_keys);
        record["viewOriginalText"] = json!(table.view.as_ref().map(|view| &view.original_text));
        record["viewExpandedText"] = json!(table.view.as_ref().map(|view| &view.text));
        record["tableType"] = json!(table.kind.name());
        report["tableInfo"] = record;
    }
    report
}

pub fn column_figures(column: &Column, figures: &ColumnStatistics) -> Json {
    let described = without_nulls(json!({
        "name": column.name,
        "type": column.ty.to_string(),
        "comment": column.comment,
        "min": figures.min,
        "max": figures.max,
        "numNulls": figures.nulls,
        "numTrues": figures.trues,
        "numFalses": figures.falses,
        "distinctCount": figures.distinct,
        "avgColLen": figures.average_length,
        "maxColLen": figures.max_length,
    }));
    json!({"columns": [described]})
}

/// An entry of `SHOW TABLE EXTENDED`.
pub fn status(table: &Table, figures: &[(&str, i64)]) -> Json {
    let mut status = without_nulls(json!({
        "tableName": table.name,
        "ownerType": table.owner.kind,
        "owner": table.owner.name,
        "location": skep_base::mask_text(&table.location),
        "inputFormat": table.storage.input_format,
        "outputFormat": table.storage.output_format,
        "columns": column_list(&table.columns),
        "partitioned": table.is_partitioned(),
        "partitionColumns": table.is_partitioned().then(|| column_list(&table.partition_keys)),
    }));
    figures.iter().for_each(|(name, figure)| status[name] = json!(figure));
    status
}

pub fn materialized_views(tables: &[Table]) -> Json {
    let view = |table| {
        let [name, enabled, mode, rebuild] = super::lists::materialized_view(table);
        json!({"MV Name": name, "Rewriting Enabled": enabled, "Mode": mode, "Incremental rebuild": rebuild})
    };
    json!({"materialized views": tables.iter().map(view).collect::<Json>()})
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
