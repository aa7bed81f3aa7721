//! Casts among dates and timestamps, and between them and numbers.

use arrow::array::{ArrayRef, AsArray, Decimal128Array, new_null_array};
use arrow::datatypes::{Date32Type, Decimal128Type, Float64Type, Int64Type};

use super::{CastOptions, number, typed};
use crate::calendar::{self, NANOS_PER_SECOND};
use crate::{Type, decimal, parse};

/// `LocalDateTime` ends about here on either side.
const MAX_SECONDS: i128 = 31_556_889_832_780_799;

pub(super) fn convert(array: &ArrayRef, from: &Type, to: &Type, options: &CastOptions) -> ArrayRef {
    let zone = &options.zone;
    let local: Decimal128Array = match from {
        Type::Date if !to.is_datetime() => return new_null_array(&to.arrow(), array.len()),
        Type::Date => array.as_primitive::<Date32Type>().unary(|it| calendar::midnight(it.into())),
        Type::Timestamp => array.as_primitive().clone(),
        Type::TimestampLocalTz => {
            array.as_primitive::<Decimal128Type>().unary(|instant| zone.to_local(instant))
        }
        _ => from_numbers(array, from, options),
    };
    let instants = || -> Decimal128Array { local.unary(|local| zone.to_instant(local)) };
    match to {
        Type::Date => typed(local.unary::<_, Date32Type>(|it| calendar::day_of(it) as i32), to),
        Type::Timestamp => typed(local, to),
        Type::TimestampLocalTz => typed(instants(), to),
        Type::Boolean => number::convert(&typed(instants(), from), &Type::Decimal(38, 9), to),
        _ if to.is_integer() => {
            let whole = Type::Decimal(38, 0);
            let seconds = instants().unary(|it| calendar::split_seconds(it).0.into());
            number::convert(&typed::<Decimal128Type>(seconds, &whole), &whole, to)
        }
        Type::Decimal(..) => number::convert(&as_doubles(&local), &Type::Double, to),
        // `TimestampTZUtil.convertTimestampTZToDouble` loses the fraction.
        _ => {
            let seconds =
                instants().unary::<_, Float64Type>(|it| calendar::split_seconds(it).0 as f64);
            number::convert(&typed(seconds, &Type::Double), &Type::Double, to)
        }
    }
}

pub(super) fn as_doubles(nanos: &Decimal128Array) -> ArrayRef {
    typed(nanos.unary::<_, Float64Type>(calendar::fractional_seconds), &Type::Double)
}

/// Fractions count seconds; digits past the ninth place are dropped.
pub(super) fn from_numbers(
    array: &ArrayRef,
    from: &Type,
    options: &CastOptions,
) -> Decimal128Array {
    let nanos = |digits: i128, scale: u8| {
        let nanos = decimal::truncate(digits, scale, 9)?;
        (nanos.abs() <= MAX_SECONDS * NANOS_PER_SECOND).then_some(nanos)
    };
    match from {
        Type::Decimal(_, scale) => {
            array.as_primitive::<Decimal128Type>().unary_opt(|digits| nanos(digits, *scale))
        }
        Type::Float | Type::Double => {
            let doubles = number::convert(array, from, &Type::Double);
            doubles.as_primitive::<Float64Type>().unary_opt(|seconds| {
                let (digits, scale) =
                    parse::exact_decimal(ryu::Buffer::new().format(seconds).as_bytes())?;
                nanos(digits, scale)
            })
        }
        _ => {
            let scale = if options.int_timestamp_in_seconds { 0 } else { 3 };
            let integers = number::convert(array, from, &Type::BigInt);
            integers.as_primitive::<Int64Type>().unary_opt(|count| nanos(count.into(), scale))
        }
    }
}
