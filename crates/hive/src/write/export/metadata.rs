//! The `_metadata` file of an export: the metastore's Thrift structs in Thrift's JSON protocol, where a struct is
//! an object from field numbers to `{"type": value}`. Hive and skep read each other's.

use serde_json::{Value as Json, json};
use skep_base::{Error, Result};
use skep_catalog::{Buckets, Column, Partition, Properties, SortColumn, Storage, Table, TableKind};

pub fn write(table: &Table, partitions: &[Partition]) -> String {
    let partition = |partition: &Partition| {
        let fields = json!({
            "1": texts(&partition.values),
            "2": {"str": table.database},
            "3": {"str": table.name},
            "4": {"i32": partition.created},
            "5": {"i32": 0},
            "6": descriptor(&partition.columns, &partition.location, &partition.storage),
            "7": map(&partition.properties),
        });
        fields.to_string()
    };
    let fields = json!({
        "1": {"str": table.name},
        "2": {"str": table.database},
        "3": {"str": table.owner.name},
        "4": {"i32": table.created},
        "5": {"i32": 0},
        "6": {"i32": 0},
        "7": descriptor(&table.columns, &table.location, &table.storage),
        "8": columns(&table.partition_keys),
        "9": map(&table.properties),
        "12": {"str": table.kind.name()},
    });
    let partitions: Vec<_> = partitions.iter().map(partition).collect();
    json!({"version": "0.2", "table": fields.to_string(), "partitions": partitions}).to_string()
}

fn descriptor(stored: &[Column], location: &str, storage: &Storage) -> Json {
    let none = Buckets { count: 0, columns: Vec::new(), sorted_by: Vec::new() };
    let buckets = storage.buckets.as_ref().unwrap_or(&none);
    let order = |key: &SortColumn| json!({"1": {"str": key.name}, "2": {"i32": i32::from(!key.descending)}});
    json!({"rec": {
        "1": columns(stored),
        "2": {"str": location},
        "3": {"str": storage.input_format},
        "4": {"str": storage.output_format},
        "5": {"tf": 0},
        "6": {"i32": if buckets.count == 0 { -1 } else { i64::from(buckets.count) }},
        "7": {"rec": {"2": {"str": storage.serde}, "3": map(&storage.serde_properties)}},
        "8": texts(&buckets.columns),
        "9": list("rec", buckets.sorted_by.iter().map(order)),
        "10": map(&Properties::new()),
    }})
}

fn columns(columns: &[Column]) -> Json {
    let column = |column: &Column| {
        let mut fields = json!({"1": {"str": column.name}, "2": {"str": column.ty.to_string()}});
        if let Some(comment) = &column.comment {
            fields["3"] = json!({"str": comment});
        }
        fields
    };
    list("rec", columns.iter().map(column))
}

fn texts(texts: &[String]) -> Json {
    list("str", texts.iter().map(|text| json!(text)))
}

fn list(ty: &str, items: impl ExactSizeIterator<Item = Json>) -> Json {
    let items = [json!(ty), json!(items.len())].into_iter().chain(items).collect::<Vec<_>>();
    json!({"lst": items})
}

/// Without secrets, since an export is made to be handed on.
fn map(properties: &Properties) -> Json {
    let mut properties = properties.clone();
    properties.retain(|name, value| skep_base::mask_setting(name, value) == *value);
    json!({"map": ["str", "str", properties.len(), properties]})
}

/// The table has no database, owner or time, and neither it nor its partitions have a location.
pub fn read(text: &str) -> Result<(Table, Vec<Partition>)> {
    let whole = parse(text)?;
    let fields = parse(whole["table"].as_str().unwrap_or_default())?;
    let table = Table {
        name: text_of(&fields["1"]).ok_or_else(|| damaged("it names no table"))?.to_lowercase(),
        kind: TableKind::Managed,
        columns: columns_of(&fields["7"]["rec"]["1"])?,
        partition_keys: columns_of(&fields["8"])?,
        storage: storage_of(&fields["7"]["rec"]),
        properties: map_of(&fields["9"]),
        ..Table::default()
    };
    let partition = |text: &Json| {
        let fields = parse(text.as_str().unwrap_or_default())?;
        let values = texts_of(&fields["1"]);
        if values.len() != table.partition_keys.len() {
            return Err(damaged("a partition does not fit the table's keys"));
        }
        Ok(Partition {
            columns: columns_of(&fields["6"]["rec"]["1"])?.into(),
            storage: storage_of(&fields["6"]["rec"]).into(),
            properties: map_of(&fields["7"]),
            ..Partition::new(&table, values, String::new())
        })
    };
    let partitions = whole["partitions"]
        .as_array()
        .into_iter()
        .flatten()
        .map(partition)
        .collect::<Result<_>>()?;
    Ok((table, partitions))
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::execution(format!("the export's _metadata is damaged: {cause}"))
}

fn parse(text: &str) -> Result<Json> {
    serde_json::from_str(text).map_err(damaged)
}

fn storage_of(descriptor: &Json) -> Storage {
    let order = |key: &Json| SortColumn {
        name: text_of(&key["1"]).unwrap_or_default(),
        descending: key["2"]["i32"] == 0,
    };
    let count = descriptor["6"]["i32"].as_u64().and_then(|count| u32::try_from(count).ok());
    Storage {
        input_format: text_of(&descriptor["3"]).unwrap_or_default(),
        output_format: text_of(&descriptor["4"]).unwrap_or_default(),
        serde: text_of(&descriptor["7"]["rec"]["2"]).unwrap_or_default(),
        serde_properties: map_of(&descriptor["7"]["rec"]["3"]),
        buckets: count.filter(|count| *count > 0).map(|count| Buckets {
            count,
            columns: texts_of(&descriptor["8"]),
            sorted_by: items(&descriptor["9"]).map(order).collect(),
        }),
        skew: None,
    }
}

fn columns_of(field: &Json) -> Result<Vec<Column>> {
    let column = |column: &Json| {
        let (name, ty) = text_of(&column["1"])
            .zip(text_of(&column["2"]))
            .ok_or_else(|| damaged("a column lacks its name or type"))?;
        Ok(Column { name, ty: ty.parse()?, comment: text_of(&column["3"]) })
    };
    items(field).map(column).collect()
}

fn text_of(field: &Json) -> Option<String> {
    field["str"].as_str().map(str::to_owned)
}

fn texts_of(field: &Json) -> Vec<String> {
    items(field).filter_map(Json::as_str).map(str::to_owned).collect()
}

/// A list starts with the type and the number of its items.
fn items(field: &Json) -> impl Iterator<Item = &Json> {
    field["lst"].as_array().into_iter().flatten().skip(2)
}

fn map_of(field: &Json) -> Properties {
    let entries = field["map"][3].as_object().into_iter().flatten();
    entries.filter_map(|(key, value)| Some((key.clone(), value.as_str()?.to_owned()))).collect()
}
