//! Queries. `FROM t SELECT ...` has the same tree as `SELECT ... FROM t`.

use skep_base::Span;

use super::{ColumnDef, Expr, Ident, ObjectName, Properties, RowFormat, SortKey, Window};

/// Ordering clauses that follow a `Select` body may name its input's columns and aggregates.
#[derive(Clone, Debug, PartialEq)]
pub struct Query {
    pub with: Vec<Cte>,
    pub body: QueryBody,
    pub order_by: Vec<SortKey>,
    pub cluster_by: Vec<Expr>,
    pub distribute_by: Vec<Expr>,
    pub sort_by: Vec<SortKey>,
    pub limit: Option<Limit>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Cte {
    pub name: Ident,
    pub columns: Vec<Ident>,
    pub query: Query,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limit {
    pub offset: u64,
    pub count: u64,
}

#[derive(Clone, Debug, PartialEq)]
pub enum QueryBody {
    Select(Box<Select>),
    Values(Values),
    /// A query in parentheses that has further clauses outside them.
    Nested(Box<Query>),
    /// Applied from left to right: Hive gives `INTERSECT` no precedence over the others.
    SetOperation {
        first: Box<Query>,
        rest: Vec<(SetOperator, Query)>,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Values {
    /// From `VALUES (1 a, 2 AS b), ...`. A value of the first row with no alias is `col1`, `col2` and so on.
    pub names: Vec<Ident>,
    /// None is empty. Their lengths are not checked.
    pub rows: Vec<Vec<Expr>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SetOperator {
    pub kind: SetKind,
    pub all: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SetKind {
    Union,
    Intersect,
    Except,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Select {
    pub distinct: bool,
    pub projection: Projection,
    pub from: Option<FromClause>,
    pub filter: Option<Expr>,
    pub group_by: Option<GroupBy>,
    pub having: Option<Expr>,
    pub windows: Vec<(Ident, Window)>,
    pub qualify: Option<Expr>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Projection {
    Items(Vec<SelectItem>),
    /// `SELECT TRANSFORM`, `MAP` or `REDUCE`
    Transform(Box<Transform>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct SelectItem {
    pub expr: Expr,
    /// Several for a table function's `AS (a, b)`.
    pub aliases: Vec<Ident>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Transform {
    pub args: Vec<Expr>,
    pub input_format: Option<RowFormat>,
    pub record_writer: Option<String>,
    pub command: String,
    /// Empty without `AS`. A column written with no type is a string.
    pub columns: Vec<ColumnDef>,
    pub output_format: Option<RowFormat>,
    pub record_reader: Option<String>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub struct GroupBy {
    /// Empty for `GROUP BY ()`, and for `GROUPING SETS` with no list before it.
    pub keys: Vec<Expr>,
    pub grouping: Grouping,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Grouping {
    Plain,
    Rollup,
    Cube,
    Sets(Vec<Vec<Expr>>),
}

/// Joins apply from left to right, and a comma is an inner join with no condition.
#[derive(Clone, Debug, PartialEq)]
pub struct FromClause {
    pub first: Relation,
    pub joins: Vec<Join>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Join {
    pub kind: JoinKind,
    pub relation: Relation,
    pub condition: JoinCondition,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JoinKind {
    /// Also `CROSS JOIN`, which may have a condition in Hive.
    Inner,
    Left,
    Right,
    Full,
    LeftSemi,
    LeftAnti,
}

#[derive(Clone, Debug, PartialEq)]
pub enum JoinCondition {
    None,
    On(Expr),
    Using(Vec<Ident>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Relation {
    pub kind: RelationKind,
    pub alias: Option<Ident>,
    /// From `alias (a, b)`.
    pub column_aliases: Vec<Ident>,
    pub lateral_views: Vec<LateralView>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum RelationKind {
    /// A table, view or CTE.
    Table {
        name: ObjectName,
        properties: Properties,
        sample: Option<Sample>,
    },
    /// Also `TABLE(VALUES ...)`.
    Subquery(Box<Query>),
    /// Joins in parentheses.
    Joined(Box<FromClause>),
    UniqueJoin(Vec<UniqueJoinSource>),
    /// A partitioned table function, such as `noop(ON t PARTITION BY a)`.
    TableFunction(Box<TableFunction>),
    /// In a branch of a multi-insert, the statement's `shared_from`.
    Shared,
}

/// `LATERAL TABLE(VALUES (a, b), ...)` is a view of `inline(array(struct(a, b), ...))`.
#[derive(Clone, Debug, PartialEq)]
pub struct LateralView {
    pub outer: bool,
    /// Always a call.
    pub function: Expr,
    pub alias: Ident,
    pub columns: Vec<Ident>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Sample {
    /// `BUCKET bucket OUT OF of [ON ...]`, counted from 1.
    Bucket {
        bucket: u64,
        of: u64,
        on: Vec<Expr>,
    },
    Percent(f64),
    Rows(u64),
    Bytes(u64),
}

#[derive(Clone, Debug, PartialEq)]
pub struct UniqueJoinSource {
    pub preserve: bool,
    pub relation: Relation,
    pub keys: Vec<Expr>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct TableFunction {
    pub name: Ident,
    pub input: Relation,
    pub partition_by: Vec<Expr>,
    pub order_by: Vec<SortKey>,
    /// `arg1('...'), arg2(...)`, without their labels.
    pub args: Vec<Expr>,
}

impl Query {
    /// A query that has nothing but its body.
    pub fn of(body: QueryBody, span: Span) -> Self {
        Self {
            with: Vec::new(),
            body,
            order_by: Vec::new(),
            cluster_by: Vec::new(),
            distribute_by: Vec::new(),
            sort_by: Vec::new(),
            limit: None,
            span,
        }
    }
}

impl Relation {
    /// A relation with no alias and no lateral view.
    pub fn of(kind: RelationKind, span: Span) -> Self {
        Self { kind, alias: None, column_aliases: Vec::new(), lateral_views: Vec::new(), span }
    }
}
