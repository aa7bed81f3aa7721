//! What `ALTER` statements say.

use super::{
    Buckets, ColumnDef, Constraint, Expr, Ident, ObjectName, PartitionSpec, Properties, Query,
    Skew, StoredAs, Written,
};

#[derive(Clone, Debug, PartialEq)]
pub enum AlterDatabase {
    SetProperties(Properties),
    SetOwner(Principal),
    SetLocation(String),
    SetManagedLocation(String),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Principal {
    /// `USER`, `GROUP` or `ROLE`
    pub kind: &'static str,
    pub name: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TableKind {
    Table,
    View,
    MaterializedView,
}

/// `ALTER TABLE`, `ALTER VIEW` or `ALTER MATERIALIZED VIEW`
#[derive(Clone, Debug, PartialEq)]
pub struct AlterTable {
    pub kind: TableKind,
    pub name: ObjectName,
    /// The `PARTITION (...)` between the name and the action.
    pub partition: PartitionSpec,
    pub action: AlterAction,
}

#[derive(Clone, Debug, PartialEq)]
pub enum AlterAction {
    Rename(ObjectName),
    RenamePartition(PartitionSpec),
    SetProperties(Properties),
    UnsetProperties {
        keys: Vec<String>,
        if_exists: bool,
    },
    SetSerde {
        class: String,
        properties: Properties,
    },
    SetSerdeProperties(Properties),
    UnsetSerdeProperties(Vec<String>),
    SetFileFormat(StoredAs),
    SetLocation(String),
    SetOwner(Principal),
    /// `ADD COLUMNS`, or `REPLACE COLUMNS`
    AddColumns {
        columns: Vec<ColumnDef>,
        replace: bool,
        cascade: bool,
    },
    ChangeColumn {
        old: Ident,
        new: ColumnDef,
        constraints: Vec<Constraint>,
        position: Option<Position>,
        cascade: bool,
    },
    /// `UPDATE COLUMNS`, from the SerDe
    UpdateColumns {
        cascade: bool,
    },
    /// `PARTITION COLUMN (name type)`
    ChangePartitionColumn(ColumnDef),
    AddConstraint(Constraint),
    DropConstraint(Ident),
    /// Each partition with its location.
    AddPartitions {
        partitions: Vec<(PartitionSpec, Option<String>)>,
        if_not_exists: bool,
    },
    DropPartitions {
        partitions: Vec<Vec<PartitionComparison>>,
        if_exists: bool,
        purge: bool,
    },
    ExchangePartition {
        partition: PartitionSpec,
        from: ObjectName,
    },
    SetBuckets(Buckets),
    /// `INTO n BUCKETS`
    SetBucketCount(u32),
    NotClustered,
    NotSorted,
    /// `None` for `NOT SKEWED`.
    SetSkew(Option<Skew>),
    NotStoredAsDirectories,
    SetSkewedLocations(Vec<(Vec<String>, String)>),
    Touch(PartitionSpec),
    Archive(PartitionSpec),
    Unarchive(PartitionSpec),
    Concatenate,
    /// `kind` is `major` or `minor` as written; not checked.
    Compact {
        kind: String,
    },
    /// `UPDATE STATISTICS [FOR COLUMN c] SET (...)`
    UpdateStatistics {
        column: Option<Ident>,
        properties: Properties,
    },
    /// `ALTER VIEW v AS query`
    SetQuery(Box<Written<Query>>),
    Rebuild,
    SetRewrite(bool),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Position {
    First,
    After(Ident),
}

/// One term of `DROP PARTITION (day < '2024', country = 'NL')`.
#[derive(Clone, Debug, PartialEq)]
pub struct PartitionComparison {
    pub column: Ident,
    /// `=`, `<>`, `<`, `<=`, `>`, `>=` or `like`
    pub operator: &'static str,
    pub value: Expr,
}
