//! The structs of `ThriftHiveMetastore`, with the fields that skep reads or sets. A metastore skips the fields that are
//! newer than itself, and the fields that are not here go back to it unchanged.

use std::collections::BTreeMap;

use skep_rpc::{Binary, records};

use crate::Properties;

records! {
    Database {
        1: name: String,
        2: comment: Option<String>,
        3: location: Option<String>,
        4: properties: Properties,
        6: owner: Option<String>,
        7: owner_kind: Option<i32>,
        10: managed_location: Option<String>,
    }
    Column { 1: name: String, 2: ty: String, 3: comment: Option<String> }
    SerDe { 2: class: Option<String>, 3: properties: Properties }
    Order { 1: column: String, 2: ascending: i32 }
    Skew { 1: columns: Vec<String>, 2: values: Vec<Vec<String>>, 3: locations: BTreeMap<Vec<String>, String> }
    Descriptor {
        1: columns: Vec<Column>,
        2: location: Option<String>,
        3: input_format: Option<String>,
        4: output_format: Option<String>,
        6: bucket_count: i32,
        7: serde: SerDe,
        8: bucket_columns: Vec<String>,
        9: sorted_by: Vec<Order>,
        10: properties: Properties,
        11: skew: Skew,
        12: has_skew_folders: bool,
    }
    Table {
        1: name: String,
        2: database: String,
        3: owner: Option<String>,
        4: created: i32,
        7: descriptor: Descriptor,
        8: partition_keys: Vec<Column>,
        9: properties: Properties,
        10: original_text: Option<String>,
        11: expanded_text: Option<String>,
        12: kind: String,
        15: rewrite_enabled: Option<bool>,
        16: origin: Option<Origin>,
        18: owner_kind: Option<i32>,
    }
    Partition {
        1: values: Vec<String>,
        2: database: String,
        3: table: String,
        4: created: i32,
        /// A view's has none.
        6: descriptor: Option<Descriptor>,
        7: properties: Properties,
    }
    /// Of a materialized view.
    Origin { 4: tables: Vec<String> }
    Resource { 1: kind: i32, 2: uri: String }
    Function {
        1: name: String,
        2: database: String,
        3: class: String,
        4: owner: Option<String>,
        5: owner_kind: i32,
        6: created: i32,
        7: language: i32,
        8: resources: Vec<Resource>,
    }

    Capabilities { 1: values: Vec<i32> }
    TablesRequest { 1: database: String, 2: names: Vec<String>, 3: capabilities: Capabilities }
    Tables { 1: tables: Vec<Table> }
    TableRequest { 1: database: String, 2: name: String, 3: capabilities: Capabilities }
    FoundTable { 1: table: Table }

    Transactions { 1: last: i64, 2: unfinished: Vec<i64>, 4: aborted: Binary }
    WritesRequest { 1: tables: Vec<String>, 2: transactions: String }
    TableWrites { 2: last: i64, 3: unfinished: Vec<i64>, 5: aborted: Binary }
    Writes { 1: tables: Vec<TableWrites> }
}

/// The result of a call that is made for its effect.
pub use skep_rpc::Ignored as Nothing;
