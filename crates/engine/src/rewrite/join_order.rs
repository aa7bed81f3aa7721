//! Orders a group of inner joins: the largest input is streamed, and the others are joined to it one by one, first
//! those that leave the fewest rows. Inputs with no equality between them are crossed only when nothing else is left.

use skep_base::Result;
use skep_kernel::{Indexer, Purity};

use super::estimate::{self, Size};
use super::filters::{extract, inferred, weakened};
use super::{Ids, Rewriter, ids, reads_only, take};
use crate::plan::{Comparison, Expr, JoinKind, Plan};

struct Input {
    plan: Plan,
    columns: Ids,
    size: Size,
}

/// An input that has been joined.
struct Joined {
    columns: Ids,
    unfiltered: f64,
}

impl Rewriter<'_> {
    pub(super) fn order_joins(&self, plan: &mut Plan, above: Vec<Expr>) -> Result<()> {
        let (mut plans, mut terms) = (Vec::new(), Vec::new());
        flatten(take(plan), &mut plans, &mut terms);
        terms.extend(above);
        terms.extend(inferred(&terms));
        // With two inputs there is only the side to build on, which is chosen later.
        let needs_sizes = plans.len() > 2;
        let mut inputs = Vec::new();
        for mut plan in plans {
            let columns = ids(&plan.columns());
            let mut own = extract(&mut terms, &columns);
            own.extend(terms.iter().filter_map(|term| weakened(term, &columns)));
            self.push_into(&mut plan, own)?;
            let size = if needs_sizes { self.size(&mut plan)? } else { Size::exactly(1.0) };
            inputs.push(Input { plan, columns, size });
        }
        let first = inputs.remove(least(inputs.iter().map(|input| -input.size.rows)));
        *plan = first.plan;
        let mut columns = first.columns.clone();
        let mut joined = vec![Joined { columns: first.columns, unfiltered: first.size.unfiltered }];
        while !inputs.is_empty() {
            let next = inputs
                .remove(least(inputs.iter().map(|input| cost(input, &joined, &columns, &terms))));
            columns.extend(&next.columns);
            // A term that can fail waits for the last join, unless it is a key.
            let is_due = |term: &mut Expr| {
                let may_move = inputs.is_empty()
                    || term.purity() == Purity::Pure
                    || matched_sides(term).is_some();
                may_move && reads_only(term, &columns)
            };
            let condition = Expr::all(terms.extract_if(.., is_due));
            *plan = take(plan).join(JoinKind::Inner, next.plan, condition);
            joined.push(Joined { columns: next.columns, unfiltered: next.size.unfiltered });
        }
        *plan = take(plan).filter(Expr::all(terms));
        Ok(())
    }

    fn size(&self, plan: &mut Plan) -> Result<Size> {
        match plan {
            Plan::Scan(scan) => {
                let splits = crate::scan::Splits::plan(scan, &[], self.context)?;
                Ok(estimate::of_scan(scan, &splits))
            }
            Plan::Shared { id, .. } => {
                if let Some(size) = self.shared_sizes.borrow().get(id) {
                    return Ok(*size);
                }
                let shared = self.shared.iter().find(|(other, _)| other == id);
                let size = shared
                    .map_or(Ok(Size::exactly(1.0)), |(_, plan)| self.size(&mut plan.clone()))?;
                self.shared_sizes.borrow_mut().insert(*id, size);
                Ok(size)
            }
            _ => {
                let inputs = plan.inputs_mut().into_iter().map(|input| self.size(input));
                let inputs = inputs.collect::<Result<Vec<_>>>()?;
                Ok(estimate::of_step(plan, &inputs))
            }
        }
    }
}

fn flatten(plan: Plan, inputs: &mut Vec<Plan>, terms: &mut Vec<Expr>) {
    match plan {
        Plan::Join { left, right, kind: JoinKind::Inner, condition }
            if condition.purity() < Purity::Stateful =>
        {
            flatten(*left, inputs, terms);
            flatten(*right, inputs, terms);
            terms.extend(condition.conjuncts());
        }
        other => inputs.push(other),
    }
}

/// The position of the first of the least.
fn least(costs: impl Iterator<Item = f64>) -> usize {
    costs.enumerate().min_by(|one, two| one.1.total_cmp(&two.1)).map_or(0, |(position, _)| position)
}

/// The two sides of an equality, if each reads some column.
pub fn sides(term: &Expr) -> Option<[&Expr; 2]> {
    let Expr::Compare(Comparison::Equal | Comparison::Same, left, right) = term else {
        return None;
    };
    Some([&**left, &**right]).filter(|sides| sides.iter().all(|side| !side.columns().is_empty()))
}

/// The two arguments of a test that an index can answer, if each reads some column.
pub fn indexed_sides(term: &Expr) -> Option<([&Expr; 2], Indexer)> {
    let Expr::Call(call) = term else { return None };
    let [one, two] = &call.args[..] else { return None };
    let fits = |side: &Expr| !side.columns().is_empty() && side.purity() < Purity::Stateful;
    Some(([one, two], (fits(one) && fits(two)).then(|| call.recipe.indexer())??))
}

/// The two sides of a term whose pairs a join finds without trying them all.
pub fn matched_sides(term: &Expr) -> Option<[&Expr; 2]> {
    sides(term).or_else(|| Some(indexed_sides(term)?.0))
}

/// The factor by which joining `input` changes the number of rows, or far more if that is a cross join.
fn cost(input: &Input, joined: &[Joined], columns: &Ids, terms: &[Expr]) -> f64 {
    const CROSS_JOIN_PENALTY: f64 = 1e30;
    let pairs =
        terms.iter().filter_map(matched_sides).flat_map(|[one, two]| [(one, two), (two, one)]);
    let partners =
        pairs.filter(|(own, other)| reads_only(own, &input.columns) && reads_only(other, columns));
    // Each equality is taken to be on a key of the smaller of its two tables.
    let distinct_keys = partners.filter_map(|(_, other)| {
        let partner =
            joined.iter().find(|partner| partner.columns.contains(&other.columns()[0].id))?;
        Some(partner.unfiltered.min(input.size.unfiltered).max(1.0))
    });
    match distinct_keys.reduce(f64::max) {
        Some(keys) => input.size.rows / keys,
        None if input.size.rows <= 1.0 => 1.0,
        None => input.size.rows * CROSS_JOIN_PENALTY,
    }
}
