//! The line that `DESCRIBE EXTENDED` adds: a metastore's Thrift object, as Java prints it.

use skep_catalog::{Column, Storage, Table};

use super::constraints;
use super::report::{Report, java_text, list, map};

pub fn table(report: &mut Report, table: &Table) {
    let view = table.view.clone().unwrap_or_default();
    let text = object(
        "Table",
        &[
            ("tableName", &table.name),
            ("dbName", &table.database),
            ("owner", &table.owner.name),
            ("createTime", &table.created.to_string()),
            ("lastAccessTime", "0"),
            ("retention", "0"),
            ("sd", &descriptor(table)),
            ("partitionKeys", &columns(&table.partition_keys)),
            ("parameters", &map(&table.properties)),
            ("viewOriginalText", or_null(&view.original_text)),
            ("viewExpandedText", or_null(&view.text)),
            ("tableType", table.kind.name()),
            ("rewriteEnabled", &view.rewrite_enabled.to_string()),
            ("catName", "hive"),
            ("ownerType", &table.owner.kind),
            ("writeId", "0"),
        ],
    );
    report.line(format!("\nDetailed Table Information\t{}\t", java_text(&text)));
    constraints::extended(report, table);
}

/// `table` has the partition's own definition.
pub fn partition(report: &mut Report, table: &Table, values: &[String]) {
    let text = object(
        "Partition",
        &[
            ("values", &list(values)),
            ("dbName", &table.database),
            ("tableName", &table.name),
            ("createTime", &table.created.to_string()),
            ("lastAccessTime", "0"),
            ("sd", &descriptor(table)),
            ("parameters", &map(&table.properties)),
            ("catName", "hive"),
            ("writeId", "-1"),
        ],
    );
    report.line(format!("\nDetailed Partition Information\t{text}\t"));
}

fn descriptor(table: &Table) -> String {
    let storage = &table.storage;
    let serde = [
        ("name", "null"),
        ("serializationLib", or_null(&storage.serde)),
        ("parameters", &map(&storage.serde_properties)),
    ];
    let skew = storage.skew.as_ref();
    let skewed = [
        ("skewedColNames", list(skew.iter().flat_map(|skew| &skew.columns))),
        ("skewedColValues", list(skew.iter().flat_map(|skew| skew.values.iter().map(list)))),
        ("skewedColValueLocationMaps", "{}".to_owned()),
    ];
    let [count, bucket_columns, order] = buckets(storage);
    object(
        "StorageDescriptor",
        &[
            ("cols", columns(&table.columns).as_str()),
            ("location", or_null(&table.location)),
            ("inputFormat", or_null(&storage.input_format)),
            ("outputFormat", or_null(&storage.output_format)),
            ("compressed", "false"),
            ("numBuckets", &count),
            ("serdeInfo", &object("SerDeInfo", &serde)),
            ("bucketCols", &bucket_columns),
            ("sortCols", &order),
            ("parameters", "{}"),
            (
                "skewedInfo",
                &object(
                    "SkewedInfo",
                    &skewed.each_ref().map(|(name, value)| (*name, value.as_str())),
                ),
            ),
            ("storedAsSubDirectories", &skew.is_some_and(|skew| skew.as_directories).to_string()),
        ],
    )
}

/// The number of buckets, their columns and their order.
pub fn buckets(storage: &Storage) -> [String; 3] {
    let buckets = storage.buckets.as_ref();
    let order = buckets.iter().flat_map(|buckets| &buckets.sorted_by);
    [
        buckets.map_or(-1, |buckets| i64::from(buckets.count)).to_string(),
        list(buckets.iter().flat_map(|buckets| &buckets.columns)),
        list(
            order
                .map(|key| format!("Order(col:{}, order:{})", key.name, u8::from(!key.descending))),
        ),
    ]
}

fn columns(columns: &[Column]) -> String {
    list(columns.iter().map(|Column { name, ty, comment }| {
        format!(
            "FieldSchema(name:{name}, type:{ty}, comment:{})",
            comment.as_deref().unwrap_or("null")
        )
    }))
}

fn object(class: &str, fields: &[(&str, &str)]) -> String {
    let fields: Vec<String> =
        fields.iter().map(|(name, value)| format!("{name}:{value}")).collect();
    format!("{class}({})", fields.join(", "))
}

pub fn or_null(text: &str) -> &str {
    if text.is_empty() { "null" } else { text }
}
