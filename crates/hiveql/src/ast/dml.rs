//! Statements that move rows.

use skep_base::Span;

use super::{
    Cte, Expr, FromClause, Ident, ObjectName, Query, Relation, RowFormat, StoredAs,
    TableOrPartition,
};

#[derive(Clone, Debug, PartialEq)]
pub struct Insert {
    pub with: Vec<Cte>,
    /// The leading `FROM` of a statement with several branches, which read it as `RelationKind::Shared`.
    /// With one branch it is moved into that branch's query.
    pub shared_from: Option<FromClause>,
    pub branches: Vec<InsertBranch>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct InsertBranch {
    pub destination: Destination,
    pub query: Query,
    /// Of the `INSERT` clause.
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Destination {
    Table {
        target: TableOrPartition,
        overwrite: bool,
        if_not_exists: bool,
        columns: Vec<Ident>,
    },
    Directory {
        path: String,
        local: bool,
        row_format: Option<RowFormat>,
        stored_as: Option<StoredAs>,
    },
    /// A branch of a multi-insert that is a bare `SELECT`.
    Output,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Load {
    pub path: String,
    pub path_span: Span,
    pub local: bool,
    pub overwrite: bool,
    pub target: TableOrPartition,
    /// `INPUTFORMAT 'class' SERDE 'class'`
    pub input_format_and_serde: Option<(String, String)>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Import {
    pub external: bool,
    pub target: Option<TableOrPartition>,
    pub path: String,
    pub location: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Update {
    pub table: ObjectName,
    pub assignments: Vec<(Ident, Expr)>,
    pub filter: Option<Expr>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Merge {
    pub target: ObjectName,
    pub alias: Option<Ident>,
    pub source: Relation,
    pub on: Expr,
    pub clauses: Vec<MergeClause>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct MergeClause {
    pub condition: Option<Expr>,
    pub action: MergeAction,
    pub span: Span,
}

/// `Insert` is for rows that are not matched, the others for those that are.
#[derive(Clone, Debug, PartialEq)]
pub enum MergeAction {
    Update(Vec<(Ident, Expr)>),
    Delete,
    Insert { columns: Vec<Ident>, values: Vec<Expr> },
}
