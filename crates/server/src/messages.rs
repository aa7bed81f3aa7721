//! The structs and numbers of `TCLIService`. Requests and responses that have the same fields share a struct.

use std::collections::BTreeMap;

use skep_rpc::{Binary, records};

use crate::rows::Texts;

/// Versions count from 0. Version 6 was the first with columns.
pub const OLDEST_PROTOCOL: i32 = 5;
pub const NEWEST_PROTOCOL: i32 = 9;

pub const ERROR_STATUS: i32 = 3;

pub const FETCH_NEXT: i32 = 0;
pub const FETCH_FIRST: i32 = 4;
pub const FETCH_LOG: i16 = 1;

pub mod state {
    pub const INITIALIZED: i32 = 0;
    pub const RUNNING: i32 = 1;
    pub const FINISHED: i32 = 2;
    pub const CANCELLED: i32 = 3;
    pub const FAILED: i32 = 5;
    pub const PENDING: i32 = 7;
    pub const TIMED_OUT: i32 = 8;
}

/// `TOperationType`
#[derive(Clone, Copy)]
pub enum Kind {
    Statement = 0,
    TypeInfo = 1,
    Catalogs = 2,
    Schemas = 3,
    Tables = 4,
    TableTypes = 5,
    Columns = 6,
    Functions = 7,
    Other = 8,
}

pub type Configuration = BTreeMap<String, String>;

records! {
    Status {
        1: code: i32,
        3: sql_state: Option<String>,
        4: error_code: Option<i32>,
        5: message: Option<String>,
    }
    Identifier { 1: guid: Binary, 2: secret: Binary }
    SessionHandle { 1: id: Identifier }
    OperationHandle { 1: id: Identifier, 2: kind: i32, 3: has_results: bool }

    OpenSession {
        1: protocol: i32,
        2: user: Option<String>,
        3: password: Option<String>,
        4: configuration: Configuration,
    }
    Opened {
        1: status: Status,
        2: protocol: i32,
        3: session: Option<SessionHandle>,
        4: configuration: Configuration,
    }
    OnSession { 1: session: SessionHandle }
    OnOperation { 1: operation: OperationHandle }
    Done { 1: status: Status }
    Started { 1: status: Status, 2: operation: Option<OperationHandle> }

    GetInfo { 1: session: SessionHandle, 2: kind: i32 }
    InfoValue { 1: text: Option<String>, 6: length: Option<i64> }
    Info { 1: status: Status, 2: value: InfoValue }

    Execute {
        1: session: SessionHandle,
        2: statement: String,
        3: overlay: Configuration,
        4: is_asynchronous: bool,
        /// In seconds.
        5: timeout: i64,
    }
    /// For schemas, tables, functions and primary keys.
    Search {
        1: session: SessionHandle,
        2: catalog: Option<String>,
        3: schema: Option<String>,
        4: name: Option<String>,
        5: table_types: Vec<String>,
    }
    GetColumns {
        1: session: SessionHandle,
        3: schema: Option<String>,
        4: table: Option<String>,
        5: column: Option<String>,
    }
    GetCrossReference {
        1: session: SessionHandle,
        2: parent_catalog: Option<String>,
        3: parent_schema: Option<String>,
        4: parent_table: Option<String>,
        5: foreign_catalog: Option<String>,
        6: foreign_schema: Option<String>,
        7: foreign_table: Option<String>,
    }

    Progress {
        1: status: Status,
        2: state: Option<i32>,
        3: sql_state: Option<String>,
        4: error_code: Option<i32>,
        5: message: Option<String>,
        /// In milliseconds from the epoch.
        7: started: Option<i64>,
        8: completed: Option<i64>,
        9: has_results: Option<bool>,
    }
    QueryId { 1: id: String }
    /// Of `GetLog`, which Cloudera's servers had and Hue can be set to call.
    Log { 1: status: Status, 2: text: String }

    Qualifier { 1: number: Option<i32> }
    Qualifiers { 1: named: BTreeMap<String, Qualifier> }
    PrimitiveType { 1: id: i32, 2: qualifiers: Option<Qualifiers> }
    TypeEntry { 1: primitive: Option<PrimitiveType> }
    TypeEntries { 1: entries: Vec<TypeEntry> }
    ColumnDescription { 1: name: String, 2: ty: TypeEntries, 3: position: i32 }
    Schema { 1: columns: Vec<ColumnDescription> }
    Described { 1: status: Status, 2: schema: Option<Schema> }

    Fetch { 1: operation: OperationHandle, 2: orientation: i32, 3: most_rows: i64, 4: kind: i16 }
    Booleans { 1: values: Vec<bool>, 2: nulls: Binary }
    TinyInts { 1: values: Vec<i8>, 2: nulls: Binary }
    SmallInts { 1: values: Vec<i16>, 2: nulls: Binary }
    Ints { 1: values: Vec<i32>, 2: nulls: Binary }
    BigInts { 1: values: Vec<i64>, 2: nulls: Binary }
    Doubles { 1: values: Vec<f64>, 2: nulls: Binary }
    Strings { 1: values: Texts, 2: nulls: Binary }
    Column {
        1: booleans: Option<Booleans>,
        2: tiny_ints: Option<TinyInts>,
        3: small_ints: Option<SmallInts>,
        4: ints: Option<Ints>,
        5: big_ints: Option<BigInts>,
        6: doubles: Option<Doubles>,
        7: strings: Option<Strings>,
        8: binaries: Option<Strings>,
    }
    Row {}
    /// `rows` is required, though only the versions without columns fill it.
    RowSet { 1: first_row: i64, 2: rows: Vec<Row>, 3: columns: Vec<Column> }
    Fetched { 1: status: Status, 2: has_more: Option<bool>, 3: rows: Option<RowSet> }
}
