//! A rewritten plan as text: a step on each line, with its inputs indented below it.

use std::cell::RefCell;

use foldhash::HashMap;
use skep_values::{Type, Value, Zone, print};

use crate::plan::{
    Column, Comparison, Expr, Frame, FrameBound, FrameUnit, JoinKind, Plan, Scan, SortKey,
    WindowCall, WindowFunction,
};
use crate::rewrite::Statement;

pub fn explain(mut statement: Statement) -> String {
    let names = Names::default();
    let mut text = String::new();
    for (id, plan) in &mut statement.shared {
        text += &format!("Shared result {id}\n{}", names.tree(plan, 1));
    }
    for root in &mut statement.roots {
        let tree = names.tree(&mut root.plan, 1);
        text += &format!("Output {}\n{tree}", list(&root.columns, |column| names.column(column)));
    }
    text
}

fn list<T>(items: impl IntoIterator<Item = T>, show: impl FnMut(T) -> String) -> String {
    items.into_iter().map(show).collect::<Vec<_>>().join(", ")
}

/// `label` and `text`, unless there is no text.
fn clause(label: &str, text: String) -> String {
    if text.is_empty() { text } else { format!(" {label} {text}") }
}

/// A column goes by its name in a table, or else by a number.
#[derive(Default)]
struct Names {
    names: RefCell<HashMap<u64, String>>,
    numbered: RefCell<usize>,
}

impl Names {
    fn tree(&self, plan: &mut Plan, depth: usize) -> String {
        let renames_only = matches!(plan, Plan::Project { columns, .. }
            if columns.iter().all(|(_, expr)| matches!(expr, Expr::Column(_))));
        let below = depth + usize::from(!renames_only);
        let inputs: String =
            plan.inputs_mut().into_iter().map(|input| self.tree(input, below)).collect();
        let line = self.step(plan);
        if renames_only {
            inputs
        } else {
            format!("{}{}\n{inputs}", "  ".repeat(depth), line.trim_end())
        }
    }

    fn step(&self, plan: &Plan) -> String {
        let columns = |columns: &[Column]| list(columns, |column| self.column(column));
        match plan {
            Plan::Scan(scan) => self.scan(scan),
            Plan::Values { columns: given, rows } => {
                format!("Values ({} rows) {}", rows.len(), columns(given))
            }
            Plan::Filter { predicate, .. } => format!("Filter {}", self.expr(predicate)),
            Plan::Project { columns, .. } => format!("Project {}", self.entries(columns)),
            Plan::Join { kind, condition, .. } => match kind {
                JoinKind::Mark(mark) => {
                    format!("Mark join {} on {}", self.column(mark), self.expr(condition))
                }
                _ => format!("{kind:?} join on {}", self.expr(condition)),
            },
            Plan::Aggregate { keys, calls, .. } => {
                let calls = list(calls, |(result, call)| {
                    format!(
                        "{} = {}({})",
                        self.column(result),
                        call.recipe.name(),
                        self.exprs(&call.args)
                    )
                });
                format!("Aggregate {calls}").trim_end().to_owned()
                    + &clause("by", self.entries(keys))
            }
            Plan::Expand { columns: added, variants, .. } => {
                format!(
                    "Expand {} as {}",
                    columns(added),
                    list(variants, |exprs| format!("({})", self.exprs(exprs)))
                )
            }
            Plan::Window { partition, order, calls, .. } => format!(
                "Window {}{}{}",
                list(calls, |(result, call)| format!(
                    "{} = {}",
                    self.column(result),
                    self.window_call(call)
                )),
                clause("partition by", self.exprs(partition)),
                clause("order by", self.order(order)),
            ),
            Plan::Sort { keys, .. } => format!("Sort {}", self.order(keys)),
            Plan::Limit { offset: 0, count, .. } => format!("Limit {count}"),
            Plan::Limit { offset, count, .. } => format!("Limit {count} offset {offset}"),
            Plan::Union { columns: given, .. } => format!("Union {}", columns(given)),
            Plan::Shuffle { hash, streams, order, .. } => {
                format!(
                    "Shuffle into {streams} by {}{}",
                    self.expr(hash),
                    clause("sort by", self.order(order))
                )
            }
            Plan::Generate { recipe, args, columns: added, outer, .. } => {
                let outer = if *outer { "outer " } else { "" };
                format!(
                    "Generate {outer}{} = {}({})",
                    columns(added),
                    recipe.name(),
                    self.exprs(args)
                )
            }
            Plan::Stream { recipe, args, columns: given, .. } => {
                format!("Stream {} = {}({})", columns(given), recipe.name(), self.exprs(args))
            }
            Plan::Shared { id, columns, .. } => {
                let entries: Vec<_> =
                    columns.iter().map(|(outer, inner)| (outer.clone(), inner.expr())).collect();
                format!("Read shared result {id}: {}", self.entries(&entries))
            }
        }
    }

    fn scan(&self, scan: &Scan) -> String {
        let table = scan.name.rsplit(['.', '/']).next().unwrap_or_default();
        for (column, field) in &scan.columns {
            self.names
                .borrow_mut()
                .insert(column.id, format!("{table}.{}", scan.fields[*field].name));
        }
        for (column, key) in &scan.keys {
            self.names.borrow_mut().insert(column.id, format!("{table}.partition_key_{}", key + 1));
        }
        let columns = list(&scan.columns, |(_, field)| scan.fields[*field].name.clone());
        format!(
            "Scan {} ({columns}){}",
            scan.name,
            clause("where", self.terms(&scan.filters, " AND "))
        )
    }

    fn column(&self, column: &Column) -> String {
        let number = || format!("#{}", self.numbered.replace_with(|count| *count + 1) + 1);
        self.names.borrow_mut().entry(column.id).or_insert_with(number).clone()
    }

    /// A column that is a copy of another takes its name.
    fn entries(&self, entries: &[(Column, Expr)]) -> String {
        list(entries, |(column, expr)| {
            let text = self.expr(expr);
            if matches!(expr, Expr::Column(_)) {
                self.names.borrow_mut().insert(column.id, text.clone());
                return text;
            }
            format!("{} = {text}", self.column(column))
        })
    }

    fn order(&self, keys: &[SortKey]) -> String {
        list(keys, |key| {
            let direction = if key.descending { " desc" } else { "" };
            format!(
                "{}{direction} nulls {}",
                self.expr(&key.expr),
                if key.nulls_first { "first" } else { "last" }
            )
        })
    }

    fn window_call(&self, call: &WindowCall) -> String {
        let name = match &call.function {
            WindowFunction::RowNumber => return "row_number()".into(),
            WindowFunction::Rank => return "rank()".into(),
            WindowFunction::DenseRank => return "dense_rank()".into(),
            WindowFunction::PercentRank => return "percent_rank()".into(),
            WindowFunction::CumeDist => return "cume_dist()".into(),
            WindowFunction::Ntile(tiles) => return format!("ntile({tiles})"),
            WindowFunction::Shift(rows) => {
                let name = if *rows < 0 { "lag" } else { "lead" };
                return format!("{name}({}) by {}", self.exprs(&call.args), rows.unsigned_abs());
            }
            WindowFunction::FirstValue { .. } => "first_value",
            WindowFunction::LastValue { .. } => "last_value",
            WindowFunction::Aggregate { recipe, .. } => recipe.name(),
        };
        format!("{name}({}) {}", self.exprs(&call.args), frame(call.frame))
    }

    fn exprs(&self, exprs: &[Expr]) -> String {
        list(exprs, |expr| self.expr(expr))
    }

    fn terms(&self, terms: &[Expr], operator: &str) -> String {
        terms.iter().map(|term| self.expr(term)).collect::<Vec<_>>().join(operator)
    }

    fn expr(&self, expr: &Expr) -> String {
        match expr {
            Expr::Column(column) => self.column(column),
            Expr::Literal(value, ty) => literal(value, ty),
            Expr::Call(call) => match (call.recipe.name(), &call.args[..]) {
                (name, [_, _]) if !name.starts_with(char::is_alphabetic) => {
                    format!("({})", self.terms(&call.args, &format!(" {name} ")))
                }
                (name, args) => format!("{name}({})", self.exprs(args)),
            },
            Expr::Compare(comparison, left, right) => {
                format!("{} {} {}", self.expr(left), symbol(*comparison), self.expr(right))
            }
            Expr::And(terms) => format!("({})", self.terms(terms, " AND ")),
            Expr::Or(terms) => format!("({})", self.terms(terms, " OR ")),
            Expr::Not(operand) => format!("NOT {}", self.expr(operand)),
            Expr::IsNull(operand) => format!("{} IS NULL", self.expr(operand)),
            Expr::In(operand, values) => {
                format!(
                    "{} IN ({})",
                    self.expr(operand),
                    list(values, |value| literal(value, &operand.ty()))
                )
            }
            Expr::Case(branches, otherwise) => {
                let branch = |(when, then): &(Expr, Expr)| {
                    format!("WHEN {} THEN {} ", self.expr(when), self.expr(then))
                };
                format!(
                    "CASE {}ELSE {} END",
                    branches.iter().map(branch).collect::<String>(),
                    self.expr(otherwise)
                )
            }
            Expr::Coalesce(terms) => format!("coalesce({})", self.exprs(terms)),
        }
    }
}

fn symbol(comparison: Comparison) -> &'static str {
    match comparison {
        Comparison::Equal => "=",
        Comparison::NotEqual => "<>",
        Comparison::Less => "<",
        Comparison::LessOrEqual => "<=",
        Comparison::Greater => ">",
        Comparison::GreaterOrEqual => ">=",
        Comparison::Same => "<=>",
    }
}

fn frame(frame: Frame) -> String {
    let bound = |bound, far| match bound {
        FrameBound::Unbounded => format!("unbounded {far}"),
        FrameBound::Offset(0) => "current row".to_owned(),
        FrameBound::Offset(rows @ ..0) => format!("{} preceding", rows.unsigned_abs()),
        FrameBound::Offset(rows) => format!("{rows} following"),
    };
    let unit = if frame.unit == FrameUnit::Rows { "rows" } else { "range" };
    format!(
        "{unit} between {} and {}",
        bound(frame.start, "preceding"),
        bound(frame.end, "following")
    )
}

fn literal(value: &Value, ty: &Type) -> String {
    if value.is_null() {
        return "NULL".into();
    }
    let mut bytes = Vec::new();
    print::value(value, ty, &Zone::utc(), &mut bytes);
    let text = String::from_utf8_lossy(&bytes);
    let is_bare = ty.is_numeric() || *ty == Type::Boolean || !ty.is_primitive();
    if is_bare { text.into_owned() } else { format!("'{}'", text.escape_debug()) }
}
