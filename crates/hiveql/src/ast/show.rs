//! What `SHOW` and `DESCRIBE` statements say.

use super::{Expr, Ident, Limit, ObjectName, SortKey, TableKind, TableOrPartition};

#[derive(Clone, Debug, PartialEq)]
pub enum Show {
    Databases {
        pattern: Option<String>,
    },
    /// `SHOW TABLES`, `VIEWS` or `MATERIALIZED VIEWS`. `table_type` is from `WHERE table_type = '...'`.
    Tables {
        kind: TableKind,
        extended: bool,
        database: Option<Ident>,
        pattern: Option<String>,
        table_type: Option<String>,
    },
    /// `SHOW TABLE EXTENDED [IN database] LIKE pattern [PARTITION (...)]`
    TableExtended {
        database: Option<Ident>,
        pattern: String,
        partition: super::PartitionSpec,
    },
    Columns {
        table: ObjectName,
        pattern: Option<String>,
        sorted: bool,
    },
    Functions {
        pattern: Option<String>,
    },
    Partitions {
        target: TableOrPartition,
        filter: Option<Expr>,
        order_by: Vec<SortKey>,
        limit: Option<Limit>,
    },
    CreateTable(ObjectName),
    CreateDatabase(Ident),
    Properties {
        table: ObjectName,
        key: Option<String>,
    },
    /// `SHOW CONF 'name'`
    Setting(String),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Describe {
    Database {
        name: Ident,
        extended: bool,
    },
    /// The name in lower case; it may be an operator, or `database.name`.
    Function {
        name: String,
        extended: bool,
    },
    /// `column` is a path such as `a`, `$elem$`, `b`; empty for the whole table.
    Table {
        target: TableOrPartition,
        column: Vec<Ident>,
        detail: Detail,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    Plain,
    Extended,
    Formatted,
}
