//! Steps that ORC and Parquet share when a file's column is not of the table's type.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, BinaryViewArray, Int64Array};
use arrow::datatypes::{Decimal128Type, Int64Type};
use skep_base::Result;
use skep_values::cast::{self, CastOptions};
use skep_values::{Type, Zone, print};

/// Here the session's zone plays no part, and a number that stands for a time counts seconds.
pub fn cast(array: &ArrayRef, from: &Type, to: &Type) -> Result<ArrayRef> {
    cast::cast(
        array,
        from,
        to,
        &CastOptions { int_timestamp_in_seconds: true, ..CastOptions::in_zone(Zone::utc()) },
    )
}

/// An integer that `to` cannot hold becomes NULL, where CAST would wrap it round.
pub fn fitting_integers(values: Int64Array, to: &Type) -> Result<ArrayRef> {
    let bits = match to {
        Type::TinyInt => 7,
        Type::SmallInt => 15,
        Type::Int => 31,
        _ => 63,
    };
    let fits = |value: &i64| matches!(value >> bits, 0 | -1);
    let values = match values.values().iter().all(fits) {
        true => values,
        false => values.unary_opt::<_, Int64Type>(|value| Some(value).filter(fits)),
    };
    cast(&(Arc::new(values) as ArrayRef), &Type::BigInt, to)
}

/// As text with no zeros at the end of the fraction.
pub fn short_decimals(array: &ArrayRef, scale: u8) -> ArrayRef {
    printed(array, |row, out| {
        print::short_decimal(array.as_primitive::<Decimal128Type>().value(row), scale, out)
    })
}

pub fn printed(array: &ArrayRef, print: impl Fn(usize, &mut Vec<u8>)) -> ArrayRef {
    let text = |row| {
        let mut text = Vec::new();
        array.is_valid(row).then(|| print(row, &mut text)).map(|()| text)
    };
    Arc::new((0..array.len()).map(text).collect::<BinaryViewArray>())
}
