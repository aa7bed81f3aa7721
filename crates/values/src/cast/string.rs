//! Casts to and from text.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, BinaryViewArray, BooleanArray, PrimitiveArray};
use arrow::buffer::{BooleanBuffer, NullBuffer};
use arrow::datatypes::{
    ArrowPrimitiveType, Date32Type, Decimal128Type, Float32Type, Float64Type, Int8Type, Int16Type,
    Int32Type, Int64Type,
};

use super::typed;
use crate::texts::Texts;
use crate::{Type, Zone, decimal, parse, print, text};

pub(super) fn to_text(array: &ArrayRef, from: &Type, to: &Type, zone: &Zone) -> ArrayRef {
    let is_unchanged = match (from, to) {
        (Type::Char(_), Type::Binary) => false,
        (Type::Char(from), Type::Char(to) | Type::Varchar(to))
        | (Type::Varchar(from), Type::Varchar(to)) => from <= to,
        (_, Type::String | Type::Binary) => from.is_text() || *from == Type::Binary,
        _ => false,
    };
    if is_unchanged {
        return array.clone();
    }
    let print = match from {
        Type::Boolean => Box::new(|row, out: &mut Vec<u8>| {
            out.extend(if array.as_boolean().value(row) { "TRUE" } else { "FALSE" }.bytes());
        }),
        Type::Char(_) if *to != Type::Binary => print::printer(array, &Type::String, zone),
        _ => print::printer(array, from, zone),
    };
    printed(array, to, &print)
}

/// What `print` gives for each row that is not NULL, cut to the length of `to`.
pub(super) fn printed(
    array: &ArrayRef,
    to: &Type,
    print: &dyn Fn(usize, &mut Vec<u8>),
) -> ArrayRef {
    let mut texts = Texts::with_capacity(array.len());
    let mut printed = Vec::new();
    let nulls = array.nulls();
    for row in 0..array.len() {
        if nulls.is_some_and(|nulls| nulls.is_null(row)) {
            texts.push(b"");
            continue;
        }
        printed.clear();
        print(row, &mut printed);
        texts.push(match to {
            Type::Char(length) => text::char(&printed, *length),
            Type::Varchar(length) => text::varchar(&printed, *length),
            _ => &printed,
        });
    }
    texts.finish(nulls.cloned())
}

pub(super) fn from_text(texts: &BinaryViewArray, to: &Type, zone: &Zone) -> ArrayRef {
    match to {
        Type::Boolean => Arc::new(BooleanArray::from_unary(texts, parse::cast_boolean)),
        Type::TinyInt => parsed::<Int8Type>(texts, to, parse::cast_integer),
        Type::SmallInt => parsed::<Int16Type>(texts, to, parse::cast_integer),
        Type::Int => parsed::<Int32Type>(texts, to, parse::cast_integer),
        Type::BigInt => parsed::<Int64Type>(texts, to, parse::cast_integer),
        Type::Float => parsed::<Float32Type>(texts, to, parse::float),
        Type::Double => parsed::<Float64Type>(texts, to, parse::double),
        Type::Date => parsed::<Date32Type>(texts, to, parse::cast_date),
        Type::Timestamp => parsed::<Decimal128Type>(texts, to, parse::cast_timestamp),
        Type::TimestampLocalTz => {
            parsed::<Decimal128Type>(texts, to, |it| parse::cast_timestamp_local_tz(it, zone))
        }
        Type::IntervalYearMonth => {
            parsed::<Int32Type>(texts, to, |it| parse::interval_year_month(text::trim(it)))
        }
        Type::IntervalDayTime => {
            parsed::<Decimal128Type>(texts, to, |it| parse::interval_day_time(text::trim(it)))
        }
        _ => {
            let (precision, scale) = decimal::shape(to);
            parsed::<Decimal128Type>(texts, to, |it| parse::decimal(it, precision, scale))
        }
    }
}

pub(super) fn parsed<T: ArrowPrimitiveType>(
    texts: &BinaryViewArray,
    to: &Type,
    read: impl Fn(&[u8]) -> Option<T::Native>,
) -> ArrayRef {
    let mut values = vec![T::Native::default(); texts.len()];
    let is_read = BooleanBuffer::collect_bool(texts.len(), |row| {
        read(texts.value(row)).map(|value| values[row] = value).is_some()
    });
    let nulls = NullBuffer::union(texts.nulls(), Some(&is_read.into()));
    typed(PrimitiveArray::<T>::new(values.into(), nulls.filter(|nulls| nulls.null_count() > 0)), to)
}
