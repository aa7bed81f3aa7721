//! What the catalog holds, in the shape that a Hive metastore gives it.
//!
//! The serde names here are the stored format, which `docs/catalog.md` describes and every later release must
//! read. A new field needs a default; any other change needs a new format version.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use skep_values::Type;

use crate::{Storage, ValidWrites};

pub type Properties = BTreeMap<String, String>;

/// The database that every catalog has.
pub const DEFAULT_DATABASE: &str = "default";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Database {
    #[serde(skip)]
    pub name: String,
    pub comment: Option<String>,
    /// A URI. `None` for the default database, which follows the warehouse setting.
    pub location: Option<String>,
    pub managed_location: Option<String>,
    pub owner: Owner,
    pub properties: Properties,
    #[serde(skip_serializing_if = "Borrowed::is_empty")]
    pub borrowed: Borrowed,
}

/// The URIs of the folders that were still another cluster's when a definition was copied from its metastore. Nothing
/// under them is deleted or moved with the definition.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Borrowed(pub Vec<String>);

impl Borrowed {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn covers(&self, location: &str) -> bool {
        let mut rests =
            self.0.iter().filter_map(|folder| location.strip_prefix(folder.trim_end_matches('/')));
        rests.any(|rest| rest.is_empty() || rest.starts_with('/'))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Owner {
    /// `USER`, `GROUP` or `ROLE`
    pub kind: String,
    pub name: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum TableKind {
    #[default]
    #[serde(rename = "MANAGED_TABLE")]
    Managed,
    #[serde(rename = "EXTERNAL_TABLE")]
    External,
    #[serde(rename = "VIRTUAL_VIEW")]
    View,
    #[serde(rename = "MATERIALIZED_VIEW")]
    MaterializedView,
}

impl TableKind {
    /// Hive's name for it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Managed => "MANAGED_TABLE",
            Self::External => "EXTERNAL_TABLE",
            Self::View => "VIRTUAL_VIEW",
            Self::MaterializedView => "MATERIALIZED_VIEW",
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Table {
    #[serde(skip)]
    pub database: String,
    #[serde(skip)]
    pub name: String,
    /// Seen by one session alone, and gone when it ends.
    #[serde(skip)]
    pub temporary: bool,
    pub kind: TableKind,
    pub owner: Owner,
    /// Seconds from the epoch.
    pub created: i64,
    pub columns: Vec<Column>,
    pub partition_keys: Vec<Column>,
    /// A URI such as `file:/data/sales`, not percent-encoded. Empty for a view.
    pub location: String,
    pub storage: Storage,
    /// `Some` for a view and for a materialized view.
    pub view: Option<View>,
    pub constraints: Vec<Constraint>,
    /// `TBLPROPERTIES`. As in Hive, the comment and the statistics are among them.
    pub properties: Properties,
    #[serde(skip_serializing_if = "Borrowed::is_empty")]
    pub borrowed: Borrowed,
    /// Of a transactional table, as they were when it was copied from a metastore.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub copied_writes: Option<Arc<ValidWrites>>,
}

impl Table {
    /// `database.name`
    pub fn full_name(&self) -> String {
        format!("{}.{}", self.database, self.name)
    }

    /// The columns of `SELECT *`: those in the files, then the partition keys.
    pub fn all_columns(&self) -> impl Iterator<Item = &Column> {
        self.columns.iter().chain(&self.partition_keys)
    }

    pub fn is_partitioned(&self) -> bool {
        !self.partition_keys.is_empty()
    }

    /// Such as `day=2024-01-01/country=NL`, which is also the partition's usual path under the table's folder.
    pub fn partition_name(&self, values: &[String]) -> String {
        skep_storage::partition::name(self.partition_keys.iter().map(|key| &key.name).zip(values))
    }

    pub fn property(&self, key: &str) -> Option<&str> {
        self.properties.get(key).map(String::as_str)
    }

    /// Whether a property is `true`, in any case.
    pub fn flag(&self, key: &str) -> bool {
        self.property(key).is_some_and(|value| value.eq_ignore_ascii_case("true"))
    }

    /// Whether the files go when the table or a partition is dropped.
    pub fn owns_data(&self) -> bool {
        match self.kind {
            TableKind::Managed | TableKind::MaterializedView => true,
            TableKind::External => self.flag("external.table.purge"),
            TableKind::View => false,
        }
    }

    /// Which of Hive's two hash functions assigns rows to buckets.
    pub fn bucketing_version(&self) -> u8 {
        if self.property("bucketing_version") == Some("2") { 2 } else { 1 }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Column {
    pub name: String,
    #[serde(rename = "type", with = "type_name")]
    pub ty: Type,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub comment: Option<String>,
}

impl Column {
    pub fn new(name: impl Into<String>, ty: Type) -> Self {
        Self { name: name.into(), ty, comment: None }
    }
}

/// A type is stored in Hive's spelling, which outlives any change to `Type`.
mod type_name {
    use serde::{Deserialize, Deserializer, Serializer, de};
    use skep_values::Type;

    pub fn serialize<S: Serializer>(ty: &Type, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(ty)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Type, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(de::Error::custom)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct View {
    /// The query as its author wrote it.
    pub original_text: String,
    /// The query to run. Its columns are the view's, by position, with the partition keys last.
    pub text: String,
    /// The database in which the names in `text` that have none are looked up.
    pub database: String,
    /// `DISABLE REWRITE` was not said of this materialized view.
    pub rewrite_enabled: bool,
    /// The tables that a materialized view reads, each as `database.name`.
    pub sources: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Constraint {
    pub name: String,
    #[serde(flatten)]
    pub kind: ConstraintKind,
    /// Empty for a `CHECK` of the whole table.
    pub columns: Vec<String>,
    /// Whether writes enforce it.
    pub enable: bool,
    pub validate: bool,
    pub rely: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind")]
pub enum ConstraintKind {
    #[serde(rename = "PRIMARY KEY")]
    PrimaryKey,
    #[serde(rename = "UNIQUE")]
    Unique,
    #[serde(rename = "NOT NULL")]
    NotNull,
    #[serde(rename = "FOREIGN KEY")]
    ForeignKey { parent_database: String, parent_table: String, parent_columns: Vec<String> },
    #[serde(rename = "DEFAULT")]
    Default { expression: String },
    #[serde(rename = "CHECK")]
    Check { expression: String },
}

/// A partition keeps the columns and storage that its table had when it was made.
#[derive(Clone, Debug, PartialEq)]
pub struct Partition {
    /// One for each partition key, unescaped. NULL is the default partition's name.
    pub values: Vec<String>,
    /// A URI, as a table's is.
    pub location: String,
    /// Partitions that were read together share these two where they are equal.
    pub columns: Arc<[Column]>,
    pub storage: Arc<Storage>,
    /// Seconds from the epoch.
    pub created: i64,
    pub properties: Properties,
}

impl Partition {
    /// A partition made now, stored as `table` is.
    pub fn new(table: &Table, values: Vec<String>, location: String) -> Self {
        let created = crate::now();
        Self {
            values,
            location,
            columns: table.columns.as_slice().into(),
            storage: table.storage.clone().into(),
            created,
            properties: [(crate::property::LAST_DDL_TIME.to_owned(), created.to_string())].into(),
        }
    }
}

/// A function made by `CREATE FUNCTION`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Function {
    #[serde(skip)]
    pub database: String,
    #[serde(skip)]
    pub name: String,
    pub class: String,
    pub resources: Vec<Resource>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Resource {
    pub kind: ResourceKind,
    pub uri: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ResourceKind {
    #[serde(rename = "JAR")]
    Jar,
    #[serde(rename = "FILE")]
    File,
    #[serde(rename = "ARCHIVE")]
    Archive,
}

/// What is known of one column of a table or partition. Each figure is kept only for the types that have it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ColumnStatistics {
    /// As `DESCRIBE FORMATTED` prints it.
    pub min: Option<String>,
    pub max: Option<String>,
    pub nulls: Option<i64>,
    pub distinct: Option<i64>,
    pub average_length: Option<f64>,
    pub max_length: Option<i64>,
    pub trues: Option<i64>,
    pub falses: Option<i64>,
}
