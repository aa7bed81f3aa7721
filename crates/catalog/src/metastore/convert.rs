//! Between a metastore's structs and the catalog's. A change is written over the struct as the metastore gave it.

use std::sync::Arc;

use skep_base::{Error, Result};

use super::messages as wire;
use crate::*;

/// `PrincipalType` and `ResourceType` count from 1.
const OWNER_KINDS: [&str; 3] = ["USER", "ROLE", "GROUP"];
const RESOURCE_KINDS: [ResourceKind; 3] =
    [ResourceKind::Jar, ResourceKind::File, ResourceKind::Archive];
const JAVA: i32 = 1;

fn numbered<T: Copy>(all: &[T; 3], number: i32) -> T {
    (1..).zip(all).find(|(other, _)| *other == number).map_or(all[0], |(_, value)| *value)
}

fn number_of<T: PartialEq>(all: &[T], value: &T) -> i32 {
    (1..).zip(all).find(|(_, other)| *other == value).map_or(1, |(number, _)| number)
}

fn owner(name: &Option<String>, kind: Option<i32>) -> Owner {
    Owner { kind: numbered(&OWNER_KINDS, kind.unwrap_or(1)).to_owned(), name: text(name) }
}

fn text(text: &Option<String>) -> String {
    text.clone().unwrap_or_default()
}

fn optional(text: &str) -> Option<String> {
    (!text.is_empty()).then(|| text.to_owned())
}

pub fn database(raw: &wire::Database) -> Database {
    Database {
        name: raw.name.clone(),
        comment: raw.comment.clone(),
        location: raw.location.clone(),
        managed_location: raw.managed_location.clone(),
        owner: owner(&raw.owner, raw.owner_kind),
        properties: raw.properties.clone(),
        ..Database::default()
    }
}

pub fn with_database(raw: wire::Database, database: &Database) -> wire::Database {
    wire::Database {
        name: database.name.clone(),
        comment: database.comment.clone(),
        location: database.location.clone(),
        managed_location: database.managed_location.clone(),
        owner: optional(&database.owner.name),
        owner_kind: Some(number_of(&OWNER_KINDS, &database.owner.kind.as_str())),
        properties: database.properties.clone(),
        ..raw
    }
}

fn columns(raw: &[wire::Column]) -> Result<Vec<Column>> {
    let column = |raw: &wire::Column| {
        let unknown =
            |_| Error::unsupported(format!("the type {} of the column {}", raw.ty, raw.name));
        Ok(Column {
            name: raw.name.clone(),
            ty: raw.ty.parse().map_err(unknown)?,
            comment: raw.comment.clone(),
        })
    };
    raw.iter().map(column).collect()
}

/// Columns that have not changed keep their spelling, since a metastore drops the statistics of those that change.
fn with_columns(raw: Vec<wire::Column>, new: &[Column]) -> Vec<wire::Column> {
    let column = |column: &Column| wire::Column {
        name: column.name.clone(),
        ty: column.ty.to_string(),
        comment: column.comment.clone(),
        ..Default::default()
    };
    if columns(&raw).is_ok_and(|old| old == new) { raw } else { new.iter().map(column).collect() }
}

fn storage(raw: &wire::Descriptor) -> Storage {
    let sort_column = |order: &wire::Order| SortColumn {
        name: order.column.clone(),
        descending: order.ascending == 0,
    };
    let bucket_count = u32::try_from(raw.bucket_count)
        .ok()
        .filter(|&count| count > 0 && !raw.bucket_columns.is_empty());
    Storage {
        input_format: text(&raw.input_format),
        output_format: text(&raw.output_format),
        serde: text(&raw.serde.class),
        serde_properties: raw.serde.properties.clone(),
        buckets: bucket_count.map(|count| Buckets {
            count,
            columns: raw.bucket_columns.clone(),
            sorted_by: raw.sorted_by.iter().map(sort_column).collect(),
        }),
        skew: (!raw.skew.columns.is_empty()).then(|| Skew {
            columns: raw.skew.columns.clone(),
            values: raw.skew.values.clone(),
            as_directories: raw.has_skew_folders,
        }),
    }
}

fn with_layout(
    mut raw: wire::Descriptor,
    columns: &[Column],
    location: &str,
    new: &Storage,
) -> wire::Descriptor {
    let old = storage(&raw);
    raw.columns = with_columns(raw.columns, columns);
    raw.location = optional(location);
    (raw.input_format, raw.output_format) =
        (optional(&new.input_format), optional(&new.output_format));
    (raw.serde.class, raw.serde.properties) = (optional(&new.serde), new.serde_properties.clone());
    if old.buckets != new.buckets || raw.bucket_count == 0 {
        let order = |column: &SortColumn| wire::Order {
            column: column.name.clone(),
            ascending: (!column.descending).into(),
            ..Default::default()
        };
        let buckets = new.buckets.as_ref();
        raw.bucket_count = buckets.and_then(|buckets| buckets.count.try_into().ok()).unwrap_or(-1);
        raw.bucket_columns = buckets.map(|buckets| buckets.columns.clone()).unwrap_or_default();
        raw.sorted_by = buckets.iter().flat_map(|buckets| &buckets.sorted_by).map(order).collect();
    }
    if old.skew != new.skew {
        raw.has_skew_folders = new.skew.as_ref().is_some_and(|skew| skew.as_directories);
        let skew = new.skew.clone().map(|Skew { columns, values, .. }| wire::Skew {
            columns,
            values,
            ..Default::default()
        });
        raw.skew = skew.unwrap_or_default();
    }
    raw
}

/// Hive answers `count(*)`, `min` and `max` from statistics that bear the mark, so no write of skep's leaves it.
fn unmarked(properties: &Properties) -> Properties {
    let mut properties = properties.clone();
    properties.remove(property::STATISTICS_ACCURATE);
    properties
}

/// With no constraints, which a metastore keeps apart.
pub fn table(raw: &wire::Table) -> Result<Table> {
    let named = |error: Error| Error {
        message: format!("in {}.{}, {error}", raw.database, raw.name),
        ..error
    };
    Ok(Table {
        columns: columns(&raw.descriptor.columns).map_err(named)?,
        partition_keys: columns(&raw.partition_keys).map_err(named)?,
        ..outline(raw)
    })
}

/// With no columns either.
pub fn outline(raw: &wire::Table) -> Table {
    let is_external = raw
        .properties
        .get(property::EXTERNAL)
        .is_some_and(|value| value.eq_ignore_ascii_case("true"));
    let kinds = [TableKind::View, TableKind::MaterializedView, TableKind::External];
    let kind = kinds.into_iter().find(|kind| kind.name() == raw.kind);
    let kind = kind.unwrap_or(if is_external { TableKind::External } else { TableKind::Managed });
    Table {
        database: raw.database.clone(),
        name: raw.name.clone(),
        kind,
        owner: owner(&raw.owner, raw.owner_kind),
        created: raw.created.into(),
        location: text(&raw.descriptor.location),
        storage: storage(&raw.descriptor),
        view: matches!(kind, TableKind::View | TableKind::MaterializedView).then(|| View {
            original_text: text(&raw.original_text),
            text: text(&raw.expanded_text),
            database: raw.database.clone(),
            rewrite_enabled: raw.rewrite_enabled.unwrap_or(false),
            sources: raw.origin.iter().flat_map(|origin| origin.tables.clone()).collect(),
        }),
        properties: raw.properties.clone(),
        ..Table::default()
    }
}

pub fn with_table(raw: wire::Table, table: &Table) -> wire::Table {
    wire::Table {
        name: table.name.clone(),
        database: table.database.clone(),
        kind: table.kind.name().to_owned(),
        owner: optional(&table.owner.name),
        owner_kind: Some(number_of(&OWNER_KINDS, &table.owner.kind.as_str())),
        created: table.created as i32,
        descriptor: with_layout(raw.descriptor, &table.columns, &table.location, &table.storage),
        partition_keys: with_columns(raw.partition_keys, &table.partition_keys),
        properties: unmarked(&table.properties),
        original_text: table.view.as_ref().map(|view| view.original_text.clone()),
        expanded_text: table.view.as_ref().map(|view| view.text.clone()),
        ..raw
    }
}

/// It shares its columns and storage with the partition `before` it, where they are equal.
pub fn partition(
    table: &Table,
    raw: wire::Partition,
    before: Option<&Partition>,
) -> Result<Partition> {
    fn shared<T: PartialEq + ?Sized>(own: Arc<T>, other: Option<&Arc<T>>) -> Arc<T> {
        other.filter(|other| **other == own).cloned().unwrap_or(own)
    }
    let descriptor = raw.descriptor.unwrap_or_default();
    let own = columns(&descriptor.columns)?;
    // A metastore holds none where a SerDe has them.
    let own = if own.is_empty() { table.columns.clone() } else { own };
    Ok(Partition {
        values: raw.values,
        location: text(&descriptor.location),
        columns: shared(own.into(), before.map(|before| &before.columns)),
        storage: shared(storage(&descriptor).into(), before.map(|before| &before.storage)),
        created: raw.created.into(),
        properties: raw.properties,
    })
}

pub fn with_partition(
    raw: wire::Partition,
    table: &Table,
    partition: &Partition,
) -> wire::Partition {
    let Partition { columns, location, storage, .. } = partition;
    wire::Partition {
        values: partition.values.clone(),
        database: table.database.clone(),
        table: table.name.clone(),
        created: partition.created as i32,
        descriptor: (table.kind != TableKind::View)
            .then(|| with_layout(raw.descriptor.unwrap_or_default(), columns, location, storage)),
        properties: unmarked(&partition.properties),
        ..raw
    }
}

pub fn function(raw: wire::Function) -> Function {
    let resource =
        |raw: wire::Resource| Resource { kind: numbered(&RESOURCE_KINDS, raw.kind), uri: raw.uri };
    Function {
        database: raw.database,
        name: raw.name,
        class: raw.class,
        resources: raw.resources.into_iter().map(resource).collect(),
    }
}

pub fn new_function(function: &Function, owner: Option<String>) -> wire::Function {
    let resource = |resource: &Resource| wire::Resource {
        kind: number_of(&RESOURCE_KINDS, &resource.kind),
        uri: resource.uri.clone(),
        ..Default::default()
    };
    wire::Function {
        name: function.name.clone(),
        database: function.database.clone(),
        class: function.class.clone(),
        owner,
        owner_kind: number_of(&OWNER_KINDS, &"USER"),
        created: now() as i32,
        language: JAVA,
        resources: function.resources.iter().map(resource).collect(),
        ..Default::default()
    }
}
