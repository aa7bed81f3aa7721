//! Moves a semi join down to the one table that it tests, where that is then joined to a larger one. `day IN (SELECT …)`
//! so narrows a calendar before the calendar narrows the facts.

use skep_base::Result;
use skep_kernel::Purity;

use super::{Ids, Rewriter, ids, take};
use crate::plan::{JoinKind, Plan};

impl Rewriter<'_> {
    /// Tells whether `plan` was such a join, and has become its left side.
    pub(super) fn sink_semi_join(&self, plan: &mut Plan) -> Result<bool> {
        let Plan::Join { left, right, kind: JoinKind::Semi, condition } = plan else {
            return Ok(false);
        };
        let tested = &ids(condition.columns()) & &ids(&left.columns());
        if tested.is_empty() || condition.purity() != Purity::Pure {
            return Ok(false);
        }
        let mut siblings = Vec::new();
        let table = source_of(left, &tested, &mut siblings);
        if siblings.is_empty() {
            return Ok(false);
        }
        let rows = self.size(table)?.rows;
        let sizes = siblings.into_iter().map(|sibling| self.size(sibling));
        if sizes.collect::<Result<Vec<_>>>()?.iter().all(|size| size.rows <= rows) {
            return Ok(false);
        }
        *table = take(table).join(JoinKind::Semi, take(right), condition.clone());
        *plan = take(left);
        Ok(true)
    }
}

/// The deepest step that gives all the `tested` columns and that a filter may move to, and the other sides of the inner
/// joins on the way.
fn source_of<'a>(
    plan: &'a mut Plan,
    tested: &Ids,
    siblings: &mut Vec<&'a mut Plan>,
) -> &'a mut Plan {
    let is_open = plan.exprs_mut().iter().all(|expr| expr.purity() < Purity::Ordered)
        && matches!(
            plan,
            Plan::Filter { .. }
                | Plan::Project { .. }
                | Plan::Join { kind: JoinKind::Inner | JoinKind::Semi, .. }
        );
    let is_inner = matches!(plan, Plan::Join { kind: JoinKind::Inner, .. });
    let gives_all = |input: &&mut Plan| tested.is_subset(&ids(&input.columns()));
    let Some(place) = plan.inputs_mut().iter().position(gives_all).filter(|_| is_open) else {
        return plan;
    };
    let mut inputs = plan.inputs_mut();
    let input = inputs.remove(place);
    siblings.extend(inputs.into_iter().filter(|_| is_inner));
    source_of(input, tested, siblings)
}
