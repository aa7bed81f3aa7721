//! Comparisons by the rules of Hive's `ObjectInspectorUtils.compare`: the two zeros are equal, NaN equals itself and is
//! greatest, and inside a nested value NULL equals NULL and is least.

use std::cmp::Ordering;
use std::sync::Arc;

use arrow::array::{Array, ArrayRef, BooleanArray, Datum, make_comparator};
use arrow::buffer::{BooleanBuffer, NullBuffer};
use arrow::compute::SortOptions;
use arrow::compute::kernels::cmp;
use arrow::datatypes::DataType;
use skep_kernel::Operand;

use crate::fault::Outcome;
use crate::plan::Comparison;
use crate::rows::canonical;

struct Side {
    values: ArrayRef,
    is_constant: bool,
}

impl Side {
    fn new(operand: Operand) -> Side {
        let is_constant = matches!(operand, Operand::Constant(_));
        let (Operand::Column(values) | Operand::Constant(values)) = operand;
        Side { values: canonical(&values), is_constant }
    }

    fn place(&self, row: usize) -> usize {
        if self.is_constant { 0 } else { row }
    }

    fn nulls(&self, rows: usize) -> Option<NullBuffer> {
        let nulls = self.values.logical_nulls()?;
        if self.is_constant {
            nulls.is_null(0).then(|| NullBuffer::new_null(rows))
        } else {
            Some(nulls)
        }
    }
}

impl Datum for Side {
    fn get(&self) -> (&dyn Array, bool) {
        (&*self.values, self.is_constant)
    }
}

pub fn compare(
    comparison: Comparison,
    left: Operand,
    right: Operand,
    rows: usize,
) -> Outcome<Operand> {
    let (left, right) = (Side::new(left), Side::new(right));
    let is_constant = left.is_constant && right.is_constant;
    let data_type = left.values.data_type();
    let result = Arc::new(if data_type.is_nested() || *data_type == DataType::Null {
        compare_rows(comparison, &left, &right, if is_constant { 1 } else { rows })?
    } else {
        let kernel = match comparison {
            Comparison::Equal => cmp::eq,
            Comparison::NotEqual => cmp::neq,
            Comparison::Less => cmp::lt,
            Comparison::LessOrEqual => cmp::lt_eq,
            Comparison::Greater => cmp::gt,
            Comparison::GreaterOrEqual => cmp::gt_eq,
            Comparison::Same => cmp::not_distinct,
        };
        kernel(&left, &right)?
    });
    Ok(if is_constant { Operand::Constant(result) } else { Operand::Column(result) })
}

fn compare_rows(
    comparison: Comparison,
    left: &Side,
    right: &Side,
    rows: usize,
) -> Outcome<BooleanArray> {
    let holds = match comparison {
        Comparison::Equal | Comparison::Same => Ordering::is_eq,
        Comparison::NotEqual => Ordering::is_ne,
        Comparison::Less => Ordering::is_lt,
        Comparison::LessOrEqual => Ordering::is_le,
        Comparison::Greater => Ordering::is_gt,
        Comparison::GreaterOrEqual => Ordering::is_ge,
    };
    let options = SortOptions { descending: false, nulls_first: true };
    let order = make_comparator(&left.values, &right.values, options)?;
    let values =
        BooleanBuffer::collect_bool(rows, |row| holds(order(left.place(row), right.place(row))));
    let nulls = NullBuffer::union(left.nulls(rows).as_ref(), right.nulls(rows).as_ref());
    Ok(BooleanArray::new(values, nulls.filter(|_| comparison != Comparison::Same)))
}
