//! Casts among numbers and booleans. Integers wrap and doubles saturate as in Java; decimals give NULL.

use std::sync::Arc;

use arrow::array::{ArrayRef, AsArray, BooleanArray, Decimal128Array, Int64Array, PrimitiveArray};
use arrow::datatypes::{
    ArrowPrimitiveType, Decimal128Type, Float32Type, Float64Type, Int8Type, Int16Type, Int32Type,
    Int64Type,
};

use super::typed;
use crate::decimal::{self, POWERS};
use crate::{Type, parse, print};

pub(super) fn convert(array: &ArrayRef, from: &Type, to: &Type) -> ArrayRef {
    match from {
        Type::Boolean => {
            let array = array.as_boolean();
            from_integers(&Int64Array::from_unary(array, i64::from), to)
        }
        Type::TinyInt => from_integers(array.as_primitive::<Int8Type>(), to),
        Type::SmallInt => from_integers(array.as_primitive::<Int16Type>(), to),
        Type::Int => from_integers(array.as_primitive::<Int32Type>(), to),
        Type::BigInt => from_integers(array.as_primitive::<Int64Type>(), to),
        Type::Float => from_floats(array.as_primitive::<Float32Type>(), to, float_to_decimal),
        Type::Double => from_floats(array.as_primitive::<Float64Type>(), to, double_to_decimal),
        _ => from_decimals(array.as_primitive(), decimal::shape(from), to),
    }
}

fn from_integers<T: ArrowPrimitiveType<Native: Into<i64>>>(
    array: &PrimitiveArray<T>,
    to: &Type,
) -> ArrayRef {
    match to {
        Type::Boolean => Arc::new(BooleanArray::from_unary(array, |value| value.into() != 0)),
        Type::TinyInt => Arc::new(array.unary::<_, Int8Type>(|value| value.into() as i8)),
        Type::SmallInt => Arc::new(array.unary::<_, Int16Type>(|value| value.into() as i16)),
        Type::Int => Arc::new(array.unary::<_, Int32Type>(|value| value.into() as i32)),
        Type::BigInt => Arc::new(array.unary::<_, Int64Type>(Into::into)),
        Type::Float => Arc::new(array.unary::<_, Float32Type>(|value| value.into() as f32)),
        Type::Double => Arc::new(array.unary::<_, Float64Type>(|value| value.into() as f64)),
        _ => {
            let digits = (8 * size_of::<T::Native>() * 3).div_ceil(10).min(19) as u8;
            from_decimals(&array.unary(|value| i128::from(value.into())), (digits, 0), to)
        }
    }
}

fn from_floats<T: ArrowPrimitiveType<Native: Into<f64>>>(
    array: &PrimitiveArray<T>,
    to: &Type,
    to_decimal: fn(T::Native, u8, u8) -> Option<i128>,
) -> ArrayRef {
    match to {
        Type::Boolean => Arc::new(BooleanArray::from_unary(array, |value| value.into() != 0.0)),
        Type::TinyInt => Arc::new(array.unary::<_, Int8Type>(|value| value.into() as i32 as i8)),
        Type::SmallInt => Arc::new(array.unary::<_, Int16Type>(|value| value.into() as i32 as i16)),
        Type::Int => Arc::new(array.unary::<_, Int32Type>(|value| value.into() as i32)),
        Type::BigInt => Arc::new(array.unary::<_, Int64Type>(|value| value.into() as i64)),
        Type::Float => Arc::new(array.unary::<_, Float32Type>(|value| value.into() as f32)),
        Type::Double => Arc::new(array.unary::<_, Float64Type>(Into::into)),
        _ => {
            let (precision, scale) = decimal::shape(to);
            let digits = |value| to_decimal(value, precision, scale);
            typed(array.unary_opt::<_, Decimal128Type>(digits), to)
        }
    }
}

/// Rounds the digits that the double prints as, so 2.675 becomes 2.68.
pub fn double_to_decimal(value: f64, precision: u8, scale: u8) -> Option<i128> {
    if value.abs() < 1e15 {
        // Away from a half, the error of the product cannot change the rounding.
        let scaled = value * POWERS[usize::from(scale.min(18))] as i64 as f64;
        let nearest = (scaled + 0.5f64.copysign(scaled)) as i64;
        if scale <= 18 && scaled.abs() < 1e12 && (scaled - nearest as f64).abs() < 0.499 {
            return decimal::fit(nearest.into(), precision);
        }
        return parse::decimal(ryu::Buffer::new().format(value).as_bytes(), precision, scale);
    }
    let mut text = Vec::new();
    print::double(value, &mut text);
    parse::decimal(&text, precision, scale)
}

pub fn float_to_decimal(value: f32, precision: u8, scale: u8) -> Option<i128> {
    if value.abs() < 1e7 {
        return parse::decimal(ryu::Buffer::new().format(value).as_bytes(), precision, scale);
    }
    let mut text = Vec::new();
    print::float(value, &mut text);
    parse::decimal(&text, precision, scale)
}

fn from_decimals(array: &Decimal128Array, (digits, scale): (u8, u8), to: &Type) -> ArrayRef {
    match to {
        Type::Boolean => Arc::new(BooleanArray::from_unary(array, |value| value != 0)),
        Type::TinyInt => whole::<Int8Type>(array, scale),
        Type::SmallInt => whole::<Int16Type>(array, scale),
        Type::Int => whole::<Int32Type>(array, scale),
        Type::BigInt => whole::<Int64Type>(array, scale),
        Type::Float => Arc::new(array.unary::<_, Float32Type>(|it| decimal::to_float(it, scale))),
        Type::Double => Arc::new(array.unary::<_, Float64Type>(|it| decimal::to_double(it, scale))),
        _ => {
            let (precision, new_scale) = decimal::shape(to);
            let always_fits = new_scale >= scale && precision - new_scale >= digits - scale;
            let rescaled: Decimal128Array = if !always_fits {
                array.unary_opt(|it| {
                    decimal::fit(decimal::rescale(it, scale, new_scale)?, precision)
                })
            } else if new_scale == scale {
                array.clone()
            } else {
                let factor = POWERS[usize::from(new_scale - scale)];
                array.unary(|it| it.wrapping_mul(factor))
            };
            typed(rescaled, to)
        }
    }
}

pub(super) fn whole<T: ArrowPrimitiveType<Native: TryFrom<i128>>>(
    array: &Decimal128Array,
    scale: u8,
) -> ArrayRef {
    let unit = POWERS[usize::from(scale)];
    Arc::new(array.unary_opt::<_, T>(|value| decimal::div_rem(value, unit).0.try_into().ok()))
}
