//! The order of values, as `ObjectInspectorUtils.compare` has it.

use std::cmp::Ordering;

use arrow::array::{Array, ArrayRef, AsArray, DynComparator, make_comparator};
use arrow::compute::SortOptions;
use arrow::datatypes::Float64Type;
use arrow::row::{RowConverter, SortField};
use skep_base::{Error, Result};
use skep_values::{Type, Value, column};

/// Both values have one type. `nulls` is how NULL compares with anything else.
pub(crate) fn compare(left: &Value, right: &Value, nulls: Ordering) -> Ordering {
    match (left, right) {
        (Value::Null, Value::Null) => Ordering::Equal,
        (Value::Null, _) => nulls,
        (_, Value::Null) => nulls.reverse(),
        (Value::Boolean(left), Value::Boolean(right)) => left.cmp(right),
        (Value::Int(left), Value::Int(right)) => left.cmp(right),
        (Value::Wide(left), Value::Wide(right)) => left.cmp(right),
        (Value::Bytes(left), Value::Bytes(right)) => left.cmp(right),
        (Value::Float(left), Value::Float(right)) => doubles((*left).into(), (*right).into()),
        (Value::Double(left), Value::Double(right)) => doubles(*left, *right),
        (Value::Array(left), Value::Array(right)) | (Value::Struct(left), Value::Struct(right)) => {
            let mut orders =
                left.iter().zip(right).map(|(left, right)| compare(left, right, nulls));
            orders.find(|order| order.is_ne()).unwrap_or(left.len().cmp(&right.len()))
        }
        (Value::Union(left_tag, left), Value::Union(right_tag, right)) => {
            left_tag.cmp(right_tag).then_with(|| compare(left, right, nulls))
        }
        // As `FullMapEqualComparer`: by size, and then by the entries in the order of their keys.
        (Value::Map(left), Value::Map(right)) => left.len().cmp(&right.len()).then_with(|| {
            let [left, right] = [left, right].map(|entries| {
                let mut entries = entries.clone();
                entries.sort_by(|one, two| compare(&one.0, &two.0, nulls));
                Value::Array(entries.into_iter().flat_map(<[Value; 2]>::from).collect())
            });
            compare(&left, &right, nulls)
        }),
        _ => Ordering::Equal,
    }
}

/// NaN is above all else and equal to itself, and the zeros are equal.
pub(crate) fn doubles(left: f64, right: f64) -> Ordering {
    left.partial_cmp(&right).unwrap_or_else(|| left.is_nan().cmp(&right.is_nan()))
}

/// Compares a row of one column with a row of another, of the same type. NULL is least.
pub(crate) fn rows(left: &dyn Array, right: &dyn Array) -> Result<DynComparator> {
    // Arrow orders doubles by their bits, which parts the zeros and puts some NaNs first.
    if let (Some(left), Some(right)) =
        (left.as_primitive_opt::<Float64Type>(), right.as_primitive_opt::<Float64Type>())
    {
        let (left, right) = (left.clone(), right.clone());
        return Ok(Box::new(move |one, two| match (left.is_valid(one), right.is_valid(two)) {
            (true, true) => doubles(left.value(one), right.value(two)),
            (one, two) => one.cmp(&two),
        }));
    }
    make_comparator(left, right, SortOptions::default()).map_err(Error::internal)
}

/// As `rows`, for a type that may hold maps, which Arrow sees as lists in their stored order.
pub(crate) fn typed_rows(left: &ArrayRef, right: &ArrayRef, ty: &Type) -> Result<DynComparator> {
    if !ty.holds_map() {
        return rows(left, right);
    }
    let [left, right] = [left, right].map(|array| {
        (0..array.len()).map(|row| column::value_at(array, ty, row)).collect::<Vec<_>>()
    });
    Ok(Box::new(move |one, two| compare(&left[one], &right[two], Ordering::Less)))
}

/// Turns values of a type into bytes that are equal where the values are.
pub(crate) fn row_converter(ty: &Type) -> Result<RowConverter> {
    RowConverter::new(vec![SortField::new(ty.arrow())]).map_err(Error::internal)
}
