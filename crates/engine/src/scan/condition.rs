//! What a filter says about the columns of a file, in a form that statistics can refute.

use std::ops::Bound::{Excluded, Included, Unbounded};

use skep_formats::Condition;
use skep_values::Value;

use crate::plan::{Comparison, Expr, Scan};

/// Holds for every row that passes `filter`.
pub fn implied(scan: &Scan, filter: &Expr) -> Condition {
    let field = |expr: &Expr| {
        let Expr::Column(column) = expr else { return None };
        scan.columns.iter().find(|(other, _)| other == column).map(|(_, position)| *position)
    };
    let each = |terms: &[Expr]| terms.iter().map(|term| implied(scan, term)).collect();
    let condition = match filter {
        Expr::And(terms) => Some(Condition::All(each(terms))),
        Expr::Or(terms) => Some(Condition::Any(each(terms))),
        Expr::IsNull(operand) => field(operand).map(Condition::IsNull),
        Expr::In(operand, values) => field(operand).map(|field| {
            let equal = |value| compared(field, Comparison::Equal, value, false);
            Condition::Any(values.iter().map(equal).collect())
        }),
        Expr::Compare(comparison, left, right) => match (&**left, &**right) {
            (column, Expr::Literal(value, _)) => {
                field(column).map(|field| compared(field, *comparison, value, false))
            }
            (Expr::Literal(value, _), column) => {
                field(column).map(|field| compared(field, *comparison, value, true))
            }
            _ => None,
        },
        _ => None,
    };
    condition.unwrap_or(Condition::Always)
}

fn compared(field: usize, comparison: Comparison, value: &Value, is_mirrored: bool) -> Condition {
    let value = || value.clone();
    let (low, high) = match comparison {
        Comparison::Equal => (Included(value()), Included(value())),
        Comparison::Less => (Unbounded, Excluded(value())),
        Comparison::LessOrEqual => (Unbounded, Included(value())),
        Comparison::Greater => (Excluded(value()), Unbounded),
        Comparison::GreaterOrEqual => (Included(value()), Unbounded),
        Comparison::NotEqual | Comparison::Same => return Condition::Always,
    };
    if is_mirrored {
        Condition::Within(field, high, low)
    } else {
        Condition::Within(field, low, high)
    }
}
