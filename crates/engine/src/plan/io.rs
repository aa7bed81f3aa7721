//! Where a plan's rows come from, and where they go.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use skep_formats::{Format, Source};
use skep_kernel::Recipe;
use skep_values::{Field, Value};

use super::{Column, Expr, Plan, SortKey};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Scan {
    /// For `EXPLAIN` and messages.
    pub name: String,
    /// The columns of the files, in their order.
    pub fields: Vec<Field>,
    /// The columns given, each with its position in `fields`.
    pub columns: Vec<(Column, usize)>,
    /// The columns that are the same for a whole part, each with its position in `ScanPart::keys`.
    pub keys: Vec<(Column, usize)>,
    pub facts: FileFacts,
    pub parts: Vec<ScanPart>,
    /// Terms that all rows given pass. A part whose keys fail one is never listed.
    pub filters: Vec<Expr>,
    /// A store that has no files. Such a scan has no parts, keys or facts.
    pub source: Option<Recipe<dyn Source>>,
}

impl Scan {
    /// Gives every field, each in a new column.
    pub fn of_source(name: String, fields: Vec<Field>, source: Recipe<dyn Source>) -> Scan {
        Scan {
            name,
            columns: fields.iter().map(|field| Column::new(field.ty.clone())).zip(0..).collect(),
            fields,
            keys: Vec::new(),
            facts: FileFacts::default(),
            parts: Vec::new(),
            filters: Vec::new(),
            source: Some(source),
        }
    }
}

/// Columns that tell where a row was read.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct FileFacts {
    /// STRING: the file's URI.
    pub name: Option<Column>,
    /// BIGINT: where the row starts in the file.
    pub offset: Option<Column>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ScanPart {
    /// A file, or a folder with all the files under it that are not hidden.
    pub path: PathBuf,
    pub format: Recipe<dyn Format>,
    pub keys: Vec<Value>,
}

/// Rows written as files into a staging folder, which the caller then commits.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Write {
    pub input: Plan,
    pub folder: PathBuf,
    pub format: Recipe<dyn Format>,
    /// The columns of `input` that the files hold, with their names.
    pub columns: Vec<(Column, String)>,
    /// STRING columns of `input`. Rows with the same values share a folder of their own under `folder`.
    pub partition_by: Vec<Column>,
    pub buckets: Option<Buckets>,
}

/// Each folder gets `count` files; a row goes to file `(hash & i32::MAX) % count`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Buckets {
    pub hash: Expr,
    pub count: usize,
    pub order: Vec<SortKey>,
}
