//! From the type that a column has in a file to the one that it has in the table, as ORC's
//! `ConvertTreeReaderFactory` does it. That differs from CAST in a few pairs.

use std::sync::Arc;

use arrow::array::{
    Array, ArrayRef, AsArray, BooleanArray, Decimal128Array, Int64Array, new_null_array,
};
use arrow::datatypes::{Decimal128Type, Float32Type, Float64Type, Int64Type};
use skep_base::{Error, Result};
use skep_values::calendar::{Civil, day_of, fractional_seconds, hybrid, midnight};
use skep_values::{Field, Type, column, decimal};

use crate::convert::{cast, fitting_integers, printed, short_decimals};
use crate::source::mismatch;

/// Where the file has the field that stands at `position` in the table.
pub fn find(stored: &[Field], position: usize, name: &str, is_positional: bool) -> Option<usize> {
    if is_positional {
        return (position < stored.len()).then_some(position);
    }
    stored.iter().position(|field| field.name.eq_ignore_ascii_case(name))
}

pub fn convert(
    array: &ArrayRef,
    from: &Type,
    to: &Type,
    positional_levels: u32,
) -> Result<ArrayRef> {
    let inner = |array: &ArrayRef, from: &Type, to: &Type| {
        convert(array, from, to, positional_levels.saturating_sub(1))
    };
    let with_items = |items| {
        let lists = array.as_list::<i32>();
        column::list(lists.offsets().clone(), items, lists.nulls().cloned())
    };
    let with_members = |members| column::structure(members, array.nulls().cloned(), array.len());
    Ok(match (from, to) {
        _ if from == to => array.clone(),
        (Type::Array(from), Type::Array(to)) => {
            with_items(inner(array.as_list::<i32>().values(), from, to)?)
        }
        (Type::Map(from_key, from), Type::Map(to_key, to)) => {
            let entries = array.as_list::<i32>().values().as_struct();
            let parts = vec![
                inner(entries.column(0), from_key, to_key)?,
                inner(entries.column(1), from, to)?,
            ];
            with_items(column::structure(parts, None, entries.len()))
        }
        (Type::Struct(from), Type::Struct(to)) => {
            let member = |(position, field): (usize, &Field)| match find(
                from,
                position,
                &field.name,
                positional_levels > 0,
            ) {
                Some(at) => inner(array.as_struct().column(at), &from[at].ty, &field.ty),
                None => Ok(new_null_array(&field.ty.arrow(), array.len())),
            };
            with_members(to.iter().enumerate().map(member).collect::<Result<_>>()?)
        }
        (Type::Union(from), Type::Union(to)) if from.len() == to.len() => {
            let mut columns = array.as_struct().columns().to_vec();
            for ((column, from), to) in columns[1..].iter_mut().zip(from.iter()).zip(to.iter()) {
                *column = inner(column, from, to)?;
            }
            with_members(columns)
        }
        _ if is_possible(from, to) => primitive(array, from, to)?,
        _ => return Err(mismatch(from, to)),
    })
}

/// Hive takes such an instant through the text of its date in the hybrid calendar, which has no era and four digits.
fn calendar_times(times: &Decimal128Array) -> ArrayRef {
    let times = times.unary_opt::<_, Decimal128Type>(|time| {
        let (day, date) = (day_of(time), hybrid::civil(day_of(time)));
        let year = if date.year < 1 { 1 - date.year } else { date.year };
        (year <= 9999).then(|| time + midnight(Civil { year, ..date }.days() - day))
    });
    Arc::new(times.with_data_type(Type::Timestamp.arrow()))
}

fn is_possible(from: &Type, to: &Type) -> bool {
    let is_date_and_number =
        |date: &Type, other: &Type| *date == Type::Date && !other.is_datetime() && !other.is_text();
    from.is_primitive()
        && to.is_primitive()
        && skep_values::cast::is_possible(from, to)
        && !is_date_and_number(from, to)
        && !is_date_and_number(to, from)
}

fn primitive(array: &ArrayRef, from: &Type, to: &Type) -> Result<ArrayRef> {
    let via = |middle: Type| primitive(&cast(array, from, &middle)?, &middle, to);
    let is_integral = to.is_integer() || *to == Type::Boolean;
    let integers =
        |values: Int64Array| primitive(&(Arc::new(values) as ArrayRef), &Type::BigInt, to);
    match from {
        _ if from == to => Ok(array.clone()),
        Type::Float => {
            let doubles = array.as_primitive::<Float32Type>().unary::<_, Float64Type>(f64::from);
            primitive(&(Arc::new(doubles) as ArrayRef), &Type::Double, to)
        }
        Type::BigInt if to.is_integer() => fitting_integers(array.as_primitive().clone(), to),
        Type::SmallInt | Type::Int if to.is_integer() => via(Type::BigInt),
        Type::Double if is_integral => {
            let whole = |value: f64| {
                (value >= i64::MIN as f64 && value < i64::MAX as f64).then_some(value as i64)
            };
            integers(array.as_primitive::<Float64Type>().unary_opt(whole))
        }
        Type::Double if *to == Type::Timestamp => {
            let nanos = |seconds: f64| {
                let millis = (seconds * 1000.0 + 0.5).floor();
                (millis.abs() < i64::MAX as f64).then(|| millis as i128 * 1_000_000)
            };
            Ok(calendar_times(&array.as_primitive::<Float64Type>().unary_opt(nanos)))
        }
        Type::BigInt if *to == Type::Timestamp => {
            let nanos = |seconds: i64| i128::from(seconds.wrapping_mul(1000)) * 1_000_000;
            Ok(calendar_times(&array.as_primitive::<Int64Type>().unary(nanos)))
        }
        Type::Int if *to == Type::Timestamp => via(Type::BigInt),
        Type::Decimal(..) if *to == Type::Timestamp => {
            Ok(calendar_times(cast(array, from, to)?.as_primitive()))
        }
        Type::Double if to.is_text() => {
            let doubles = array.as_primitive::<Float64Type>();
            let numbers =
                arrow::compute::nullif(array, &BooleanArray::from_unary(doubles, f64::is_nan));
            cast(&numbers.map_err(Error::internal)?, from, to)
        }
        Type::Decimal(_, scale) if to.is_integer() => {
            let whole = |digits| decimal::truncate(digits, *scale, 0)?.try_into().ok();
            integers(array.as_primitive::<Decimal128Type>().unary_opt(whole))
        }
        Type::Decimal(_, scale) if to.is_text() => {
            cast(&short_decimals(array, *scale), &Type::String, to)
        }
        Type::Timestamp if is_integral => via(Type::BigInt),
        Type::Timestamp if matches!(to, Type::Float | Type::Double) => {
            let times = array.as_primitive::<Decimal128Type>();
            let seconds = times.unary::<_, Float64Type>(fractional_seconds);
            cast(&(Arc::new(seconds) as ArrayRef), &Type::Double, to)
        }
        Type::Timestamp if matches!(to, Type::Decimal(..)) => {
            cast(array, &Type::Decimal(38, 9), to)
        }
        Type::Binary => {
            let texts = printed(array, |row, out| {
                let pairs =
                    array.as_binary_view().value(row).iter().map(|byte| format!("{byte:02x}"));
                out.extend(pairs.collect::<Vec<_>>().join(" ").bytes());
            });
            cast(&texts, &Type::String, to)
        }
        _ if from.is_text() && is_integral => {
            let parsed = |text: Option<&[u8]>| str::from_utf8(text?).ok()?.parse().ok();
            integers(array.as_binary_view().iter().map(parsed).collect())
        }
        Type::Char(_) if *to == Type::Binary => Ok(array.clone()),
        _ => cast(array, from, to),
    }
}
