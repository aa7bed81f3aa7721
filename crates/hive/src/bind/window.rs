//! Calls with `OVER`: their windows, frames and functions.

use skep_base::{Error, Result, did_you_mean};
use skep_engine::plan::{
    Column, Expr, Frame, FrameBound, FrameUnit, Plan, SortKey, WindowCall, WindowFunction,
};
use skep_functions::Kind;
use skep_hiveql::ast;
use skep_values::{Type, Value};

use super::conditional::exactly;
use super::convert::constant_of;
use super::{Binder, Clause};

/// The calls that share one sort.
pub struct PendingWindow {
    partition: Vec<Expr>,
    order: Vec<SortKey>,
    calls: Vec<(Column, WindowCall)>,
}

impl PendingWindow {
    pub fn over(self, input: Plan) -> Plan {
        Plan::Window {
            input: input.into(),
            partition: self.partition,
            order: self.order,
            calls: self.calls,
        }
    }

    pub fn exprs_mut(&mut self) -> impl Iterator<Item = &mut Expr> {
        let args = self.calls.iter_mut().flat_map(|(_, call)| &mut call.args);
        self.partition.iter_mut().chain(self.order.iter_mut().map(|key| &mut key.expr)).chain(args)
    }
}

/// Adds a column that numbers the rows of each partition from 1.
pub fn number_rows(input: Plan, partition: Vec<Expr>, order: Vec<SortKey>) -> (Plan, Column) {
    let number = Column::new(Type::BigInt);
    let call =
        WindowCall { function: WindowFunction::RowNumber, args: Vec::new(), frame: Frame::WHOLE };
    (PendingWindow { partition, order, calls: vec![(number.clone(), call)] }.over(input), number)
}

pub fn needs_window(name: &str) -> bool {
    matches!(
        name,
        "row_number"
            | "rank"
            | "dense_rank"
            | "percent_rank"
            | "cume_dist"
            | "ntile"
            | "lag"
            | "lead"
            | "first_value"
            | "last_value"
    )
}

impl Binder<'_> {
    pub(super) fn window_call(&mut self, call: &ast::Call) -> Result<Expr> {
        let name = &call.name;
        let block = self.block();
        if block.clause.is_before_grouping() || block.clause == Clause::Having {
            return Err(Error::semantic(format!(
                "the window function {name} is not allowed in {}",
                block.clause.name()
            )));
        }
        // Among the arguments of another window call, these two need no window of their own.
        let inherited = block.enclosing_window.clone().filter(|_| name == "lag" || name == "lead");
        let window = match (&call.over, inherited) {
            (Some(window), _) => self.complete_window(window, 0)?,
            (None, Some(window)) => ast::Window { frame: None, ..window },
            (None, None) => return Err(Error::semantic(format!("{name} needs an OVER clause"))),
        };
        match self.in_clause(Clause::Windowed, |binder| binder.sketched(call, &window))? {
            Some(sketched) => Ok(sketched),
            None => self.over_window(call, window),
        }
    }

    pub(super) fn over_window(&mut self, call: &ast::Call, window: ast::Window) -> Result<Expr> {
        let outer = self.block().enclosing_window.replace(window.clone());
        let bound = self.in_clause(Clause::Windowed, |binder| {
            let (partition, order) =
                (binder.args(&window.partition_by)?, binder.sort_keys(&window.order_by)?);
            let frame = frame(&window, &order).map_err(|error| error.at(window.span))?;
            let (ty, function, args) = binder.window_function(call, window.frame.is_some())?;
            let ranges = matches!(
                function,
                WindowFunction::Aggregate { .. }
                    | WindowFunction::FirstValue { .. }
                    | WindowFunction::LastValue { .. }
            );
            let call =
                WindowCall { function, args, frame: if ranges { frame } else { Frame::WHOLE } };
            Ok(PendingWindow { partition, order, calls: vec![(Column::new(ty), call)] })
        });
        self.block().enclosing_window = outer;
        let bound = bound?;
        let for_nulls = self.for_leading_nulls(&bound);
        let windows = &mut self.block().windows;
        let result = add(windows, bound).expr();
        Ok(match for_nulls {
            Some((is_null, other)) => {
                Expr::Case(vec![(is_null, add(windows, other).expr())], result.into())
            }
            None => result,
        })
    }

    /// Hive's `ValueBoundaryScanner` takes NULL keys to come last, so where a `RANGE` ends at an offset, their frames run
    /// to the end of the partition. This gives the test for such a row, and the call that holds for it.
    fn for_leading_nulls(&self, window: &PendingWindow) -> Option<(Expr, PendingWindow)> {
        let ([key], [(column, call)]) = (&window.order[..], &window.calls[..]) else { return None };
        let ends_at_offset = call.frame.unit != FrameUnit::Rows
            && matches!(call.frame.end, FrameBound::Offset(offset) if offset != 0);
        if !(ends_at_offset
            && key.nulls_first
            && (key.descending || self.session.settings.flag("hive.default.nulls.last")))
        {
            return None;
        }
        let call = WindowCall {
            frame: Frame { end: FrameBound::Unbounded, ..call.frame },
            ..call.clone()
        };
        let calls = vec![(Column::new(column.ty.clone()), call)];
        Some((
            key.expr.clone().null_test(),
            PendingWindow {
                partition: window.partition.clone(),
                order: window.order.clone(),
                calls,
            },
        ))
    }

    /// Fills in what a window takes from the named one that it extends.
    fn complete_window(&mut self, window: &ast::Window, depth: usize) -> Result<ast::Window> {
        let Some(base) = &window.base else { return Ok(window.clone()) };
        let named = &self.block().named_windows;
        if depth > named.len() {
            return Err(
                Error::semantic(format!("window {} is defined by itself", base.name)).at(base.span)
            );
        }
        let Some((_, found)) = named.iter().find(|(name, _)| name.name == base.name).cloned()
        else {
            let hint = did_you_mean(&base.name, named.iter().map(|(name, _)| &name.name));
            return Err(
                Error::semantic(format!("there is no window '{}'{hint}", base.name)).at(base.span)
            );
        };
        let base = self.complete_window(&found, depth + 1)?;
        Ok(ast::Window {
            base: None,
            partition_by: if window.partition_by.is_empty() {
                base.partition_by
            } else {
                window.partition_by.clone()
            },
            order_by: if window.order_by.is_empty() {
                base.order_by
            } else {
                window.order_by.clone()
            },
            frame: window.frame.or(base.frame),
            span: window.span,
        })
    }

    fn window_function(
        &mut self,
        call: &ast::Call,
        framed: bool,
    ) -> Result<(Type, WindowFunction, Vec<Expr>)> {
        let name = call.name.as_str();
        if !needs_window(name) {
            if self.function_kind(call)? != Kind::Aggregate {
                return Err(Error::semantic(format!(
                    "{name} is neither an aggregate nor a window function"
                )));
            }
            let (column, bound) = self.written_aggregate(call)?;
            return Ok((
                column.ty,
                WindowFunction::Aggregate { recipe: bound.recipe, distinct: bound.distinct },
                bound.args,
            ));
        }
        let mut args = self.args(&call.args)?;
        if let "first_value" | "last_value" = name {
            let skip_nulls = match args.as_slice() {
                [_] => call.ignore_nulls == Some(true),
                [_, Expr::Literal(Value::Boolean(skip), _)] => *skip,
                _ => {
                    return Err(Error::semantic(format!(
                        "{name} takes a value, and then true or false or nothing"
                    )));
                }
            };
            args.truncate(1);
            let function = match name {
                "first_value" => WindowFunction::FirstValue { skip_nulls },
                _ => WindowFunction::LastValue { skip_nulls },
            };
            return Ok((args[0].ty(), function, args));
        }
        if call.ignore_nulls == Some(true) {
            return Err(Error::semantic(format!("{name} does not take IGNORE NULLS")));
        }
        if framed
            && !matches!(
                call.over.as_ref().and_then(|window| window.frame),
                None | Some(WHOLE_ROWS)
            )
            && name.starts_with('l')
        {
            return Err(Error::semantic(format!("{name} takes no window frame")));
        }
        let (ty, function) = match name {
            "lag" | "lead" => return self.shift(name, args),
            "ntile" => {
                let [tiles] = exactly(name, args)?;
                let tiles = constant_of(&tiles).and_then(Value::as_int).filter(|&tiles| tiles > 0);
                let tiles = tiles
                    .ok_or_else(|| Error::semantic("ntile takes a constant integer above 0"))?;
                (Type::Int, WindowFunction::Ntile(tiles as u64))
            }
            _ if !args.is_empty() => {
                return Err(Error::semantic(format!("{name} takes no arguments")));
            }
            "row_number" => (Type::Int, WindowFunction::RowNumber),
            "rank" => (Type::Int, WindowFunction::Rank),
            "dense_rank" => (Type::Int, WindowFunction::DenseRank),
            "percent_rank" => (Type::Double, WindowFunction::PercentRank),
            _ => (Type::Double, WindowFunction::CumeDist),
        };
        Ok((ty, function, Vec::new()))
    }

    fn shift(&self, name: &str, args: Vec<Expr>) -> Result<(Type, WindowFunction, Vec<Expr>)> {
        let mut args = args.into_iter();
        let (Some(value), rows, default, None) =
            (args.next(), args.next(), args.next(), args.next())
        else {
            return Err(Error::semantic(format!(
                "{name} takes a value, a number of rows and a default"
            )));
        };
        let rows = rows.map_or(Some(1), |rows| {
            constant_of(&rows).and_then(Value::as_int).filter(|&rows| rows >= 0)
        });
        let rows = rows.ok_or_else(|| {
            Error::semantic(format!("the number of rows of {name} must be a constant, 0 or more"))
        })?;
        let ty = value.ty();
        let default = self.cast(default.unwrap_or(Expr::null(Type::Void)), &ty)?;
        Ok((
            ty,
            WindowFunction::Shift(if name == "lag" { -rows } else { rows }),
            vec![value, default],
        ))
    }
}

const WHOLE_ROWS: ast::Frame = ast::Frame {
    rows: true,
    start: ast::FrameBound::UnboundedPreceding,
    end: ast::FrameBound::UnboundedFollowing,
};

/// Puts the one call of `new` with the earlier calls of the same window, unless it reads a result that comes no sooner.
fn add(windows: &mut Vec<PendingWindow>, mut new: PendingWindow) -> Column {
    let read: Vec<u64> = new
        .exprs_mut()
        .flat_map(|expr| expr.columns().into_iter().map(|column| column.id).collect::<Vec<_>>())
        .collect();
    let feeds =
        |window: &PendingWindow| window.calls.iter().any(|(column, _)| read.contains(&column.id));
    let first = windows.iter().rposition(feeds).map_or(0, |last| last + 1);
    let (column, call) = &new.calls[0];
    let column = column.clone();
    match windows[first..]
        .iter_mut()
        .find(|window| window.partition == new.partition && window.order == new.order)
    {
        Some(window) => match window.calls.iter().find(|(_, other)| other == call) {
            Some((same, _)) => return same.clone(),
            None => window.calls.append(&mut new.calls),
        },
        None => windows.push(new),
    }
    column
}

fn frame(window: &ast::Window, order: &[SortKey]) -> Result<Frame> {
    let Some(written) = window.frame else {
        let to_peers = Frame {
            unit: FrameUnit::Range,
            start: FrameBound::Unbounded,
            end: FrameBound::Offset(0),
        };
        return Ok(if order.is_empty() { Frame::WHOLE } else { to_peers });
    };
    if written.start == ast::FrameBound::UnboundedFollowing
        || written.end == ast::FrameBound::UnboundedPreceding
    {
        return Err(Error::semantic(
            "a window frame cannot start at UNBOUNDED FOLLOWING or end at UNBOUNDED PRECEDING",
        ));
    }
    let [start, end] = [written.start, written.end].map(|bound| match bound {
        ast::FrameBound::UnboundedPreceding | ast::FrameBound::UnboundedFollowing => {
            FrameBound::Unbounded
        }
        ast::FrameBound::Preceding(count) => {
            FrameBound::Offset(-(count.min(i32::MAX as u64) as i64))
        }
        ast::FrameBound::CurrentRow => FrameBound::Offset(0),
        ast::FrameBound::Following(count) => FrameBound::Offset(count.min(i32::MAX as u64) as i64),
    });
    if matches!((start, end), (FrameBound::Offset(start), FrameBound::Offset(end)) if start > end) {
        return Err(Error::semantic("this window frame starts after it ends"));
    }
    if written.rows {
        return Ok(Frame { unit: FrameUnit::Rows, start, end });
    }
    let has_offset = [start, end]
        .iter()
        .any(|bound| matches!(bound, FrameBound::Offset(offset) if *offset != 0));
    match order {
        [] if !has_offset => Ok(Frame::WHOLE),
        [key] if has_offset && !key.expr.ty().is_primitive() => {
            Err(Error::semantic(format!("RANGE cannot measure distance in {}", key.expr.ty())))
        }
        [] | [_, _, ..] if has_offset => {
            Err(Error::semantic("RANGE with PRECEDING or FOLLOWING needs exactly one ORDER BY key"))
        }
        [key] if matches!(key.expr.ty(), Type::Decimal(..)) => {
            Ok(Frame { unit: FrameUnit::CutRange, start, end })
        }
        _ => Ok(Frame { unit: FrameUnit::Range, start, end }),
    }
}
