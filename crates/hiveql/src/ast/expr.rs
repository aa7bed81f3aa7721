//! Expressions.

use skep_base::Span;

use super::{DataType, Ident, Query};

#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ExprKind {
    Literal(Literal),
    /// A bare name. `DEFAULT` among inserted values is the unquoted column `default`.
    Column(Ident),
    /// `base.name`: a struct's field, or a table's column where `base` is a `Column` that names the table.
    Field {
        base: Box<Expr>,
        name: Ident,
    },
    /// `*` or `table.*`, in a select list or among a call's arguments. `count(*)` has it as its one argument.
    Star(Option<Ident>),
    Call(Box<Call>),
    And(Vec<Expr>),
    Or(Vec<Expr>),
    Case {
        operand: Option<Box<Expr>>,
        branches: Vec<(Expr, Expr)>,
        otherwise: Option<Box<Expr>>,
    },
    Cast {
        value: Box<Expr>,
        to: DataType,
        format: Option<String>,
    },
    /// `NOT BETWEEN`, `NOT IN` and `NOT EXISTS` are calls of `not` around the plain forms.
    Between {
        value: Box<Expr>,
        low: Box<Expr>,
        high: Box<Expr>,
    },
    InList {
        value: Box<Expr>,
        list: Vec<Expr>,
    },
    InSubquery {
        value: Box<Expr>,
        query: Box<Query>,
    },
    /// `value > ALL (query)`, or `ANY` or `SOME` where `all` is false. `operator` is a comparison's call name.
    Quantified {
        value: Box<Expr>,
        operator: &'static str,
        all: bool,
        query: Box<Query>,
    },
    Exists(Box<Query>),
    Subquery(Box<Query>),
    /// `INTERVAL '1-2' YEAR TO MONTH`, `INTERVAL (n) DAYS`, `3 DAYS`
    Interval {
        value: Box<Expr>,
        unit: IntervalUnit,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub enum Literal {
    Null,
    Boolean(bool),
    /// `text` has no suffix and, outside partition specs and other constant-only places, no sign.
    Number {
        text: String,
        suffix: Option<NumberSuffix>,
    },
    String(String),
    Date(String),
    Timestamp(String),
    TimestampLocalTz(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NumberSuffix {
    /// `Y`
    TinyInt,
    /// `S`
    SmallInt,
    /// `L`
    BigInt,
    /// `F`
    Float,
    /// `D`
    Double,
    /// `BD`
    Decimal,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IntervalUnit {
    Year,
    Month,
    YearToMonth,
    Day,
    Hour,
    Minute,
    Second,
    DayToSecond,
}

/// A function call, or an operator or special form under the name that Hive's function registry has for it:
///
/// | Written | Name |
/// |---|---|
/// | `+ - * / % DIV & \| ^` between operands | the same, `div` in lower case |
/// | `-x`, `+x`, `~x`, `NOT x` and `!x` | `negative`, `positive`, `~`, `not` |
/// | `=` and `==`, `<>` and `!=`, `< <= > >= <=>` | `=`, `<>`, the same |
/// | `IS NOT DISTINCT FROM`, `IS DISTINCT FROM` | `<=>`, `not` around it |
/// | `IS [NOT] NULL`, `UNKNOWN`, `TRUE`, `FALSE` | `isnull`, `isnotnull`, `istrue`, `isnottrue`, `isfalse`, `isnotfalse` |
/// | `LIKE`, `RLIKE` and `REGEXP`, `LIKE ANY`, `LIKE ALL` | `like`, `rlike`, `likeany`, `likeall` |
/// | `a \|\| b \|\| c`, `a[i]`, `(a, b)` | one `concat`, `index`, `struct` |
/// | `EXTRACT(YEAR FROM x)`, `FLOOR(x TO DAY)` | `year` and its kin, `floor_day` and its kin |
/// | `TRIM(LEADING c FROM x)`, `SUBSTRING(x FROM 1 FOR 2)` | `ltrim(x, c)`, `substring(x, 1, 2)` |
/// | `CURRENT_DATE`, `CURRENT_TIMESTAMP` | the same, with no arguments |
/// | `_UTF-8 0x41` | `decode(unhex('41'), 'UTF-8')` |
#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    /// In lower case. A function of a database is `database.name`.
    pub name: String,
    pub name_span: Span,
    pub args: Vec<Expr>,
    pub distinct: bool,
    /// `Some(true)` for `IGNORE NULLS`, `Some(false)` for `RESPECT NULLS`.
    pub ignore_nulls: Option<bool>,
    pub within_group: Vec<SortKey>,
    pub over: Option<Window>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct SortKey {
    pub expr: Expr,
    pub descending: bool,
    /// `None` leaves it to `hive.default.nulls.last`.
    pub nulls_first: Option<bool>,
}

/// `DISTRIBUTE BY`, `SORT BY` and `CLUSTER BY` in a window are written here as partitioning and order.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Window {
    /// The named window that this one is or extends.
    pub base: Option<Ident>,
    pub partition_by: Vec<Expr>,
    pub order_by: Vec<SortKey>,
    pub frame: Option<Frame>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Frame {
    /// `ROWS`, as against `RANGE`.
    pub rows: bool,
    pub start: FrameBound,
    pub end: FrameBound,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FrameBound {
    UnboundedPreceding,
    Preceding(u64),
    CurrentRow,
    Following(u64),
    UnboundedFollowing,
}

impl Expr {
    /// A plain call, with no `DISTINCT` and no window.
    pub fn call(name: &str, args: Vec<Expr>, span: Span) -> Self {
        let call = Call {
            name: name.to_owned(),
            name_span: span,
            args,
            distinct: false,
            ignore_nulls: None,
            within_group: Vec::new(),
            over: None,
        };
        Self { kind: ExprKind::Call(Box::new(call)), span }
    }

    /// The value of a literal other than NULL, as written.
    pub fn constant_text(&self) -> Option<String> {
        let ExprKind::Literal(literal) = &self.kind else { return None };
        match literal {
            Literal::Null => None,
            Literal::Boolean(value) => Some(value.to_string()),
            Literal::Number { text, .. }
            | Literal::String(text)
            | Literal::Date(text)
            | Literal::Timestamp(text)
            | Literal::TimestampLocalTz(text) => Some(text.clone()),
        }
    }

    /// The operands, with the keys of a call's `WITHIN GROUP` and `OVER`, but nothing inside a subquery.
    pub fn children(&self) -> Vec<&Expr> {
        match &self.kind {
            ExprKind::Literal(_) | ExprKind::Column(_) | ExprKind::Star(_) => Vec::new(),
            ExprKind::Exists(_) | ExprKind::Subquery(_) => Vec::new(),
            ExprKind::Field { base: value, .. }
            | ExprKind::Cast { value, .. }
            | ExprKind::InSubquery { value, .. }
            | ExprKind::Quantified { value, .. }
            | ExprKind::Interval { value, .. } => vec![value],
            ExprKind::Call(call) => {
                let partition_by = call.over.iter().flat_map(|window| &window.partition_by);
                let keys = call
                    .within_group
                    .iter()
                    .chain(call.over.iter().flat_map(|window| &window.order_by));
                call.args.iter().chain(partition_by).chain(keys.map(|key| &key.expr)).collect()
            }
            ExprKind::And(terms) | ExprKind::Or(terms) => terms.iter().collect(),
            ExprKind::Case { operand, branches, otherwise } => {
                let branches = branches.iter().flat_map(|(when, then)| [when, then]);
                operand.as_deref().into_iter().chain(branches).chain(otherwise.as_deref()).collect()
            }
            ExprKind::Between { value, low, high } => vec![value, low, high],
            ExprKind::InList { value, list } => std::iter::once(&**value).chain(list).collect(),
        }
    }
}
