//! The syntax tree. Spans count bytes in the text that was parsed.
//!
//! The tree is smaller than the grammar: operators and special call forms are plain calls, hints are dropped,
//! and whatever a generated script repeats thousands of times is a flat list.

mod alter;
mod ddl;
mod dml;
mod expr;
mod query;
mod show;
mod statement;
mod types;

use std::fmt;

use skep_base::Span;

pub use alter::*;
pub use ddl::*;
pub use dml::*;
pub use expr::*;
pub use query::*;
pub use show::*;
pub use statement::*;
pub use types::*;

#[derive(Clone, Debug, PartialEq)]
pub struct Ident {
    /// In lower case, without backticks.
    pub name: String,
    /// What stood between the backticks, in its own case. Regex columns need it.
    pub quoted: Option<Box<str>>,
    pub span: Span,
}

/// The name of a table, view or function, in lower case.
#[derive(Clone, Debug, PartialEq)]
pub struct ObjectName {
    pub database: Option<String>,
    pub name: String,
    pub span: Span,
}

impl fmt::Display for ObjectName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.database {
            Some(database) => write!(f, "{database}.{}", self.name),
            None => f.write_str(&self.name),
        }
    }
}

/// A piece of syntax that the catalog keeps as text, with that text.
#[derive(Clone, Debug, PartialEq)]
pub struct Written<T> {
    pub node: T,
    pub text: String,
}

/// Keys and values in the order written, unescaped.
pub type Properties = Vec<(String, String)>;

/// `PARTITION (year = 2024, month)`; empty where the clause is absent.
pub type PartitionSpec = Vec<PartitionValue>;

#[derive(Clone, Debug, PartialEq)]
pub struct PartitionValue {
    pub column: Ident,
    /// A constant. `None` for a dynamic partition column. [`Expr::constant_text`] gives a literal's text.
    pub value: Option<Expr>,
}

/// `table [PARTITION (...)]`
#[derive(Clone, Debug, PartialEq)]
pub struct TableOrPartition {
    pub table: ObjectName,
    pub partition: PartitionSpec,
}
