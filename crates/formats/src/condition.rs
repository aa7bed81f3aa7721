//! Tells from the statistics of some rows that a filter keeps none of them.

use std::cmp::Ordering;
use std::ops::Bound;

use skep_values::Value;

/// Fields are positions in `ReadRequest::fields`.
#[derive(Clone, Debug)]
pub enum Condition {
    Always,
    IsNull(usize),
    /// The field is not NULL, and lies between the lower and the upper bound.
    Within(usize, Bound<Value>, Bound<Value>),
    All(Vec<Condition>),
    Any(Vec<Condition>),
}

/// What is known of one column in some rows. The default knows nothing.
#[derive(Clone, Debug, Default)]
pub struct Extent {
    /// No value is less than this one.
    pub least: Option<Value>,
    /// No value is greater than this one.
    pub greatest: Option<Value>,
    pub has_no_nulls: bool,
    pub has_only_nulls: bool,
}

impl Condition {
    /// False only if no row can meet the condition.
    pub fn may_hold(&self, extent: &mut dyn FnMut(usize) -> Extent) -> bool {
        match self {
            Condition::Always => true,
            Condition::IsNull(field) => !extent(*field).has_no_nulls,
            Condition::Within(field, low, high) => {
                let Extent { least, greatest, has_only_nulls, .. } = extent(*field);
                !has_only_nulls
                    && !is_beyond(greatest.as_ref(), low, Ordering::Less)
                    && !is_beyond(least.as_ref(), high, Ordering::Greater)
            }
            Condition::All(terms) => terms.iter().all(|term| term.may_hold(extent)),
            Condition::Any(terms) => terms.iter().any(|term| term.may_hold(extent)),
        }
    }
}

fn is_beyond(value: Option<&Value>, bound: &Bound<Value>, side: Ordering) -> bool {
    match (value, bound) {
        (Some(value), Bound::Included(bound)) => order(value, bound) == Some(side),
        (Some(value), Bound::Excluded(bound)) => {
            order(value, bound).is_some_and(|order| order != side.reverse())
        }
        _ => false,
    }
}

fn order(left: &Value, right: &Value) -> Option<Ordering> {
    // Statistics do not tell -0.0 from 0.0, so a tie of two zeros decides nothing.
    let of_doubles =
        |left: f64, right: f64| left.partial_cmp(&right).filter(|_| left != 0.0 || right != 0.0);
    match (left, right) {
        (Value::Int(left), Value::Int(right)) => Some(left.cmp(right)),
        (Value::Wide(left), Value::Wide(right)) => Some(left.cmp(right)),
        (Value::Bytes(left), Value::Bytes(right)) => Some(left.cmp(right)),
        (Value::Float(left), Value::Float(right)) => of_doubles((*left).into(), (*right).into()),
        (Value::Double(left), Value::Double(right)) => of_doubles(*left, *right),
        _ => None,
    }
}
