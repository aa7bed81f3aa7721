//! What a binder hands to the engine: a tree of relational steps, as plain data.
//!
//! Names are gone and every cast is written out. Each step has a natural order of rows, the one that Hadoop gives with
//! one reducer; the engine keeps to it wherever the order can be seen.

mod expr;
mod io;
mod walk;
mod window;

use std::sync::Arc;

pub use expr::{AggregateCall, Column, Comparison, Expr, ScalarCall, SortKey};
pub use io::{Buckets, FileFacts, Scan, ScanPart, Write};
use serde::{Deserialize, Serialize};
use skep_kernel::{GeneratorRecipe, Recipe, StreamRecipe};
use skep_values::Value;
pub use window::{Frame, FrameBound, FrameUnit, WindowCall, WindowFunction};

/// A column is made by one step only: no two steps of a tree make columns with the same id.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Plan {
    /// In the order of the parts, their files by name, and the rows in each.
    Scan(Scan),
    Values {
        columns: Vec<Column>,
        rows: Vec<Vec<Value>>,
    },
    Filter {
        input: Box<Plan>,
        predicate: Expr,
    },
    /// Gives only these columns. A column passes through as itself: `(c, Expr::Column(c))`.
    Project {
        input: Box<Plan>,
        columns: Vec<(Column, Expr)>,
    },
    /// The engine finds the keys in `condition`.
    Join {
        left: Box<Plan>,
        right: Box<Plan>,
        kind: JoinKind,
        condition: Expr,
    },
    /// In the order of the keys, NULL last. With no keys it gives one row, even from none.
    Aggregate {
        input: Box<Plan>,
        keys: Vec<(Column, Expr)>,
        calls: Vec<(Column, AggregateCall)>,
    },
    /// Adds `columns` to each row, once with each of `variants`: the grouping sets.
    Expand {
        input: Box<Plan>,
        columns: Vec<Column>,
        variants: Vec<Vec<Expr>>,
    },
    /// Adds a column for each call. In the order of `partition`, NULL last, then of `order`; ties keep their order.
    Window {
        input: Box<Plan>,
        partition: Vec<Expr>,
        order: Vec<SortKey>,
        calls: Vec<(Column, WindowCall)>,
    },
    /// Gives one stream. Ties come out in the same order on any machine.
    Sort {
        input: Box<Plan>,
        keys: Vec<SortKey>,
    },
    Limit {
        input: Box<Plan>,
        offset: u64,
        count: u64,
    },
    /// All rows of each input in turn; beside each are its columns that become `columns`, of the same types.
    Union {
        columns: Vec<Column>,
        inputs: Vec<(Plan, Vec<Column>)>,
    },
    /// Hadoop's shuffle: `streams` streams, one after the other, each sorted by `order`. A row goes to stream
    /// `(hash & i32::MAX) % streams`, where `hash` is an INT.
    Shuffle {
        input: Box<Plan>,
        hash: Expr,
        streams: usize,
        order: Vec<SortKey>,
    },
    /// Repeats each row for each row that a table function makes of it, adding `columns`. With `outer`, a row
    /// that makes none stays, with NULLs.
    Generate {
        input: Box<Plan>,
        recipe: Recipe<dyn GeneratorRecipe>,
        args: Vec<Expr>,
        columns: Vec<Column>,
        outer: bool,
    },
    /// Replaces each stream of `args` by a stream of `columns`.
    Stream {
        input: Box<Plan>,
        recipe: Recipe<dyn StreamRecipe>,
        args: Vec<Expr>,
        columns: Vec<Column>,
    },
    /// One use of a result that has several in a statement, all of which see the same rows.
    /// Each of `columns` is a new column and the column of `plan` that it stands for.
    Shared {
        id: u32,
        plan: Arc<Plan>,
        columns: Vec<(Column, Column)>,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum JoinKind {
    Inner,
    Left,
    Right,
    Full,
    /// The left rows that have a match.
    Semi,
    /// The left rows that have none.
    Anti,
    /// Every left row, with a BOOLEAN, never NULL, that tells whether it has a match.
    Mark(Column),
}

impl Plan {
    /// One row with no columns, for a SELECT with no FROM.
    pub fn one_row() -> Plan {
        Plan::Values { columns: Vec::new(), rows: vec![Vec::new()] }
    }

    pub fn filter(self, predicate: Expr) -> Plan {
        if predicate.is_true() { self } else { Plan::Filter { input: self.into(), predicate } }
    }

    pub fn project(self, columns: Vec<(Column, Expr)>) -> Plan {
        Plan::Project { input: self.into(), columns }
    }

    /// Keeps every column, and adds these.
    pub fn extend(self, added: Vec<(Column, Expr)>) -> Plan {
        if added.is_empty() {
            return self;
        }
        let columns = self.columns().iter().map(Column::kept).chain(added).collect();
        self.project(columns)
    }

    pub fn join(self, kind: JoinKind, right: Plan, condition: Expr) -> Plan {
        Plan::Join { left: self.into(), right: right.into(), kind, condition }
    }

    pub fn aggregate(self, keys: Vec<(Column, Expr)>, calls: Vec<(Column, AggregateCall)>) -> Plan {
        Plan::Aggregate { input: self.into(), keys, calls }
    }
}
