//! Nested blocks over groups that do not fit in memory.
//!
//! Here FILTER, DISTINCT and LIMIT work on the rows under the GROUP, and FLATTEN joins those rows to their groups, all
//! by steps that can spill. A bag is gathered only of the rows that are left, and only if something reads it whole.
//! That is slower than working on lists, so a session turns to it only once it has run out of memory.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use skep_base::Result;
use skep_engine::plan::{
    AggregateCall, Column, Comparison, Expr, Frame, JoinKind, Plan, SortKey, WindowCall,
    WindowFunction,
};
use skep_kernel::Recipe;
use skep_pig_functions::Collect;
use skep_pig_functions::bags::Step;
use skep_piglatin::ast::Nested;
use skep_values::{Type as Physical, Value};

use super::Binder;
use super::bag::{Bag, Origin, positions};
use super::names::Scope;
use super::typed::Typed;

/// What a block asks of the rows under its GROUP.
#[derive(Default)]
pub struct Beneath {
    numberings: Vec<Numbering>,
    spreads: Vec<Spread>,
}

/// Numbers the rows of a group that agree in `partition`, from 1.
struct Numbering {
    column: Column,
    partition: Vec<Expr>,
    order: Vec<SortKey>,
}

/// A flattened bag, with a column of its own for each that it has under the GROUP.
struct Spread {
    origin: Origin,
    columns: HashMap<Column, Column>,
}

pub fn rising(expr: Expr) -> SortKey {
    SortKey { expr, descending: false, nulls_first: true }
}

fn numbered(plan: Plan, Numbering { column, partition, order }: Numbering) -> Plan {
    let call =
        WindowCall { function: WindowFunction::RowNumber, args: Vec::new(), frame: Frame::WHOLE };
    Plan::Window { input: plan.into(), partition, order, calls: vec![(column, call)] }
}

impl Binder<'_> {
    /// The bag after a nested operator, if that can work on the rows under the GROUP.
    pub(super) fn beneath(
        &mut self,
        scope: &mut Scope,
        bag: &Bag,
        statement: &Nested,
    ) -> Result<Option<Bag>> {
        let Some(mut origin) = bag.origin.clone() else { return Ok(None) };
        let (read, most) = match statement {
            Nested::Filter { condition, .. } => {
                let condition =
                    self.within(scope, bag, |binder, scope| binder.condition(scope, condition))?;
                origin.condition = Expr::all([origin.condition, condition.clone()]);
                (vec![condition], None)
            }
            Nested::Order { keys, using: None, .. } => {
                let keys =
                    self.within(scope, bag, |binder, scope| binder.sort_keys(scope, keys))?;
                origin.order.splice(..0, keys.clone());
                (keys.into_iter().map(|key| key.expr).collect(), None)
            }
            Nested::Distinct(_) => {
                let fields: Vec<Expr> = bag.tuple.whole().iter().map(Typed::key).collect();
                origin.order = fields.iter().cloned().map(rising).collect();
                (fields, Some(Expr::Literal(Value::Int(1), Physical::BigInt)))
            }
            Nested::Limit { count, .. } => match self.count(scope, count)? {
                count @ Expr::Literal(Value::Int(_), _) => (Vec::new(), Some(count)),
                _ => return Ok(None),
            },
            _ => return Ok(None),
        };
        if !read.iter().all(|expr| bag.owns(expr)) {
            return Ok(None);
        }
        if let Some(most) = most {
            let column = Column::new(Physical::BigInt);
            let order = if read.is_empty() { origin.order.clone() } else { Vec::new() };
            let partition = read
                .into_iter()
                .chain(Some(origin.condition.clone()).filter(|test| !test.is_true()))
                .collect();
            origin.condition =
                Expr::all([origin.condition, column.expr().compare(Comparison::LessOrEqual, most)]);
            scope.beneath.numberings.push(Numbering { column, partition, order });
        }
        Ok(Some(gathered(scope, bag, origin)))
    }
}

/// The bag with new lists, of just the rows that `origin` names.
fn gathered(scope: &mut Scope, bag: &Bag, origin: Origin) -> Bag {
    let mark = Expr::Case(
        vec![(origin.condition.clone(), Expr::boolean(true))],
        Expr::null(Physical::Boolean).into(),
    );
    let list = |(column, list): &(Column, Expr)| {
        let (result, recipe) = (
            Column::new(list.ty()),
            Recipe(Arc::new(Collect { ty: column.ty.clone(), is_sparse: true }) as _),
        );
        let call =
            AggregateCall { args: vec![column.expr(), mark.clone()], distinct: false, recipe };
        scope.aggregates.push((result.clone(), call));
        (column.clone(), result.expr())
    };
    let bag = Bag {
        tuple: bag.tuple.clone(),
        lists: bag.lists.iter().map(list).collect(),
        origin: Some(origin.clone()),
        spool: None,
    };
    if origin.order.is_empty() {
        return bag;
    }
    let (descending, lists) =
        origin.order.into_iter().map(|key| (key.descending, bag.each(key.expr))).unzip();
    bag.at(&scope.hold(positions(Step::Sort(descending), lists)))
}

impl Beneath {
    /// The tuple that FLATTEN makes of the bag, if its rows can come straight from under the GROUP.
    pub fn spread(&mut self, bag: &Bag) -> Option<Typed> {
        let origin = bag.origin.clone().filter(|_| bag.owns(&bag.tuple.expr))?;
        let columns = bag
            .lists
            .iter()
            .map(|(column, _)| (column.clone(), Column::new(column.ty.clone())))
            .collect();
        let tuple = bag.tuple.over(&columns);
        self.spreads.push(Spread { origin, columns });
        Some(tuple)
    }

    /// `plan` gives the groups.
    pub fn apply(self, mut plan: Plan) -> Plan {
        let is_idle = self.numberings.is_empty() && self.spreads.is_empty();
        let Some(Plan::Aggregate { input, keys, .. }) =
            aggregate_in(&mut plan).filter(|_| !is_idle)
        else {
            return plan;
        };
        for mut numbering in self.numberings {
            numbering.partition.splice(..0, keys.iter().map(|(_, key)| key.clone()));
            **input = numbered(std::mem::replace(input, Plan::one_row()), numbering);
        }
        if self.spreads.is_empty() {
            return plan;
        }

        // The script's relations have the low numbers.
        static NEXT_ID: AtomicU32 = AtomicU32::new(u32::MAX);
        let (id, rows) = (
            NEXT_ID.fetch_sub(1, Ordering::Relaxed),
            Arc::new(std::mem::replace(&mut **input, Plan::one_row())),
        );
        let shared = |columns| Plan::Shared { id, plan: rows.clone(), columns };
        **input =
            shared(rows.columns().into_iter().map(|column| (column.clone(), column)).collect());

        let (keys, place) = (keys.clone(), Column::new(Physical::BigInt));
        let mut order = vec![rising(place.expr())];
        plan =
            numbered(plan, Numbering { column: place, partition: Vec::new(), order: Vec::new() });
        for Spread { origin, mut columns } in self.spreads {
            let own = |column: Column| {
                (
                    columns
                        .entry(column.clone())
                        .or_insert_with(|| Column::new(column.ty.clone()))
                        .clone(),
                    column,
                )
            };
            let side = shared(rows.columns().into_iter().map(own).collect());
            let moved = |mut expr: Expr| {
                expr.substitute(&|column| columns.get(column).map(Column::expr));
                expr
            };
            let same = keys
                .iter()
                .map(|(column, key)| column.expr().compare(Comparison::Same, moved(key.clone())));
            plan =
                side.filter(moved(origin.condition)).join(JoinKind::Inner, plan, Expr::all(same));
            order.extend(
                origin.order.into_iter().map(|key| SortKey { expr: moved(key.expr), ..key }),
            );
        }
        Plan::Sort { input: plan.into(), keys: order }
    }
}

fn aggregate_in(plan: &mut Plan) -> Option<&mut Plan> {
    if matches!(plan, Plan::Aggregate { .. }) {
        Some(plan)
    } else {
        aggregate_in(plan.inputs_mut().into_iter().next()?)
    }
}
