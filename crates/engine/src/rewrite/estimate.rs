//! Guesses at numbers of rows, from the sizes of files and the forms of filters. They choose between plans that give
//! the same rows, so a bad guess costs only time.

use super::{ids, matched_sides, reads_only};
use crate::plan::{Comparison, Expr, JoinKind, Plan, Scan};
use crate::scan::Splits;

#[derive(Clone, Copy, Debug)]
pub struct Size {
    pub rows: f64,
    /// The rows that there would be with no filter, which bounds the values that a key can have.
    pub unfiltered: f64,
}

impl Size {
    pub fn exactly(rows: f64) -> Size {
        Size { rows, unfiltered: rows }
    }

    fn filtered(self, share: f64) -> Size {
        Size { rows: (self.rows * share).max(self.rows.min(1.0)), ..self }
    }

    fn scaled(self, factor: f64) -> Size {
        Size { rows: self.rows * factor, unfiltered: self.unfiltered * factor }
    }
}

/// The share of rows that pass.
fn selectivity(predicate: &Expr) -> f64 {
    match predicate {
        Expr::And(terms) => terms.iter().map(selectivity).product(),
        Expr::Or(terms) => 1.0 - terms.iter().map(|term| 1.0 - selectivity(term)).product::<f64>(),
        Expr::Not(operand) => 1.0 - selectivity(operand),
        Expr::Compare(Comparison::Equal | Comparison::Same, ..) | Expr::IsNull(_) => 0.1,
        Expr::Compare(Comparison::NotEqual, ..) => 0.9,
        Expr::Compare(..) => 0.4,
        Expr::In(_, values) => (0.05 * values.len() as f64).min(0.5),
        Expr::Literal(..) => f64::from(predicate.is_true()),
        _ => 0.25,
    }
}

pub fn of_scan(scan: &Scan, splits: &Splits) -> Size {
    let keys = ids(scan.keys.iter().map(|(key, _)| key));
    let on_rows = scan.filters.iter().filter(|filter| !reads_only(filter, &keys));
    Size::exactly(splits.estimated_rows() as f64).filtered(on_rows.map(selectivity).product())
}

/// For any step but a scan or a shared result, given the sizes of its inputs.
pub fn of_step(plan: &Plan, inputs: &[Size]) -> Size {
    match plan {
        Plan::Values { rows, .. } => Size::exactly(rows.len() as f64),
        Plan::Union { .. } => Size {
            rows: inputs.iter().map(|input| input.rows).sum(),
            unfiltered: inputs.iter().map(|input| input.unfiltered).sum(),
        },
        Plan::Filter { predicate, .. } => inputs[0].filtered(selectivity(predicate)),
        Plan::Aggregate { keys, .. } if keys.is_empty() => Size::exactly(1.0),
        Plan::Aggregate { .. } => inputs[0].scaled(0.2),
        Plan::Expand { variants, .. } => inputs[0].scaled(variants.len() as f64),
        Plan::Generate { .. } => inputs[0].scaled(4.0),
        Plan::Limit { count, .. } => Size { rows: inputs[0].rows.min(*count as f64), ..inputs[0] },
        Plan::Join { kind, condition, .. } => of_join(kind, condition, inputs[0], inputs[1]),
        _ => inputs[0],
    }
}

fn of_join(kind: &JoinKind, condition: &Expr, left: Size, right: Size) -> Size {
    let has_key = match condition {
        Expr::And(terms) => terms.iter().any(|term| matched_sides(term).is_some()),
        term => matched_sides(term).is_some(),
    };
    let share = match has_key {
        true => 1.0 / left.unfiltered.min(right.unfiltered).max(1.0),
        false => selectivity(condition),
    };
    let pairs = left.rows * right.rows * share;
    let rows = match kind {
        JoinKind::Inner => pairs,
        JoinKind::Left => pairs.max(left.rows),
        JoinKind::Right => pairs.max(right.rows),
        JoinKind::Full => pairs.max(left.rows).max(right.rows),
        JoinKind::Semi | JoinKind::Anti => return left.filtered(0.5),
        JoinKind::Mark(_) => return left,
    };
    Size { rows, unfiltered: rows.max(left.unfiltered).max(right.unfiltered) }
}
