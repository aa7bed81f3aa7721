//! What `CREATE` statements say.

use skep_base::Span;

use super::{DataType, Expr, Ident, ObjectName, Properties, Query, Written};

#[derive(Clone, Debug, PartialEq)]
pub struct CreateDatabase {
    pub name: Ident,
    pub if_not_exists: bool,
    pub comment: Option<String>,
    pub location: Option<String>,
    pub managed_location: Option<String>,
    pub properties: Properties,
}

#[derive(Clone, Debug, PartialEq)]
pub struct CreateTable {
    pub name: ObjectName,
    pub if_not_exists: bool,
    pub temporary: bool,
    pub external: bool,
    /// The word `MANAGED` was written.
    pub managed: bool,
    pub transactional: bool,
    pub columns: Vec<ColumnDef>,
    /// Those written on a column (a partition column too) as well as those of the table.
    pub constraints: Vec<Constraint>,
    pub comment: Option<String>,
    pub layout: Layout,
    pub skew: Option<Skew>,
    pub source: TableSource,
}

#[derive(Clone, Debug, PartialEq)]
pub enum TableSource {
    Empty,
    Like(ObjectName),
    /// `LIKE FILE PARQUET 'path'`
    LikeFile {
        format: Ident,
        path: String,
    },
    Query(Box<Query>),
}

/// How a table or materialized view is stored.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Layout {
    /// `PARTITIONED BY (day string)`
    pub partition_columns: Vec<ColumnDef>,
    /// `PARTITIONED BY (day)` or `PARTITIONED ON (day)`, which pick columns of a query.
    pub partition_names: Vec<Ident>,
    pub buckets: Option<Buckets>,
    pub row_format: Option<RowFormat>,
    pub stored_as: Option<StoredAs>,
    pub stored_by: Option<StoredBy>,
    pub location: Option<String>,
    pub properties: Properties,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ColumnDef {
    pub name: Ident,
    pub data_type: DataType,
    pub comment: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Buckets {
    pub columns: Vec<Ident>,
    /// Each column, and whether it is descending.
    pub sorted_by: Vec<(Ident, bool)>,
    pub count: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Skew {
    pub columns: Vec<Ident>,
    pub values: Vec<Vec<String>>,
    pub as_directories: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum RowFormat {
    Delimited(Delimited),
    Serde { class: String, properties: Properties },
}

/// Each as its unescaped literal: `'\001'` is one character, and `'1'` is still a digit.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Delimited {
    pub fields: Option<String>,
    pub escape: Option<String>,
    pub collection_items: Option<String>,
    pub map_keys: Option<String>,
    pub lines: Option<String>,
    pub null: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum StoredAs {
    /// `textfile`, `orc` and so on; not checked.
    Named(Ident),
    /// Only `ALTER ... SET FILEFORMAT` can name a SerDe here.
    Classes { input: String, output: String, serde: Option<String> },
}

#[derive(Clone, Debug, PartialEq)]
pub struct StoredBy {
    /// A class, or a word such as `iceberg`.
    pub handler: String,
    pub properties: Properties,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Constraint {
    pub name: Option<Ident>,
    pub kind: ConstraintKind,
    /// Empty for a `CHECK` of the whole table.
    pub columns: Vec<Ident>,
    /// `ENABLE` or `ENFORCED`, against `DISABLE` or `NOT ENFORCED`. Each is `None` where nothing is written.
    pub enable: Option<bool>,
    pub validate: Option<bool>,
    pub rely: Option<bool>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ConstraintKind {
    PrimaryKey,
    Unique,
    NotNull,
    ForeignKey { table: ObjectName, columns: Vec<Ident> },
    Default(Written<Expr>),
    Check(Written<Expr>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct CreateView {
    pub name: ObjectName,
    pub if_not_exists: bool,
    pub or_replace: bool,
    pub materialized: bool,
    pub rewrite_disabled: bool,
    /// Each name with its comment.
    pub columns: Vec<(Ident, Option<String>)>,
    pub comment: Option<String>,
    /// A plain view has only `partition_names` and `properties`.
    pub layout: Layout,
    pub query: Written<Query>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct CreateFunction {
    pub name: ObjectName,
    pub temporary: bool,
    pub class: String,
    pub resources: Vec<(ResourceKind, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ResourceKind {
    Jar,
    File,
    Archive,
}

#[derive(Clone, Debug, PartialEq)]
pub struct CreateMacro {
    pub name: Ident,
    pub parameters: Vec<ColumnDef>,
    pub body: Written<Expr>,
}
