//! Arithmetic where an operand is a decimal: the type of the result, and its loop.

use arrow::array::ArrayRef;
use skep_kernel::{Operand, map};
use skep_values::decimal::{self, MAX_DIGITS, Operation, POWERS};
use skep_values::{HiveVersion, Type, Value};

use super::arithmetic::Operator;
use crate::definition::Scalar;
use crate::{Arg, Call};

/// When a result needs more than 38 digits, its scale shrinks, but not below this.
const LEAST_SCALE: u8 = 6;

pub(super) fn binary(call: &Call, operator: Operator) -> Scalar {
    let [left, right] = [0, 1].map(|index| shape(&call.args[index], call.environment.version));
    let (whole, wanted_scale) = exact_shape(operator, left, right);
    let is_exact = whole + wanted_scale <= MAX_DIGITS;
    let is_first = call.environment.version == HiveVersion::One;
    let scale = match operator {
        _ if is_exact => wanted_scale,
        // Hive 1 shares out the loss between the digits before the point and those after it.
        Operator::Divide if is_first => {
            let (whole, scale) = (whole.min(MAX_DIGITS), wanted_scale.min(MAX_DIGITS));
            let excess = (whole + scale).saturating_sub(MAX_DIGITS);
            if excess == 0 { scale } else { scale.saturating_sub(excess / 2 + 1) }
        }
        _ if is_first => wanted_scale.min(MAX_DIGITS),
        Operator::Modulus => wanted_scale,
        _ => MAX_DIGITS.saturating_sub(whole).max(wanted_scale.min(LEAST_SCALE)),
    };
    let precision = (whole + scale).clamp(1, MAX_DIGITS);
    let operation = Operation { left_scale: left.1, right_scale: right.1, precision, scale };
    let factor = |from: u8| POWERS[usize::from(scale.saturating_sub(from))];
    let sign = if operator == Operator::Subtract { -1 } else { 1 };
    let (left_factor, right_factor) = (factor(left.1), sign * factor(right.1));
    // What a dividend is shifted by.
    let places = (scale + right.1).saturating_sub(left.1);
    let kernel = move |args: &[Operand], rows| match operator {
        // The type holds every possible result, so nothing needs checking.
        Operator::Add | Operator::Subtract if is_exact => {
            map::two(args, rows, |a: i128, b: i128| {
                a.wrapping_mul(left_factor).wrapping_add(b.wrapping_mul(right_factor))
            })
        }
        Operator::Multiply if is_exact => map::two(args, rows, i128::wrapping_mul),
        Operator::Add => checked(args, rows, |a, b| operation.add(a, b)),
        Operator::Subtract => checked(args, rows, |a, b| operation.add(a, -b)),
        Operator::Multiply => checked(args, rows, |a, b| operation.multiply(a, b)),
        Operator::Divide if is_exact && right.0 <= 18 && scale <= 18 && left.0 + places <= 18 => {
            let factor = POWERS[usize::from(places)] as u64;
            checked(args, rows, |a, b| {
                let (a, b) = (a as i64, b as i64);
                let size = (a.unsigned_abs() * factor + b.unsigned_abs() / 2)
                    .checked_div(b.unsigned_abs())? as i64;
                Some(if (a ^ b) < 0 { -size } else { size }.into())
            })
        }
        Operator::Divide => checked(args, rows, |a, b| operation.divide(a, b)),
        Operator::Remainder => checked(args, rows, |a, b| operation.remainder(a, b)),
        Operator::Modulus => checked(args, rows, |a, b| match operation.remainder(a, b)? {
            rest if rest.signum() != -b.signum() => Some(rest),
            rest => Operation { left_scale: scale, ..operation }.add(rest, b),
        }),
    };
    let args = [left, right].map(|(precision, scale)| Type::Decimal(precision, scale)).into();
    Scalar::new(args, Type::Decimal(precision, scale), move |args, rows| Ok(kernel(args, rows)))
}

/// A constant integer counts with the digits that it has, whatever its type. Before Hive 4 so did a decimal.
fn shape(arg: &Arg, version: HiveVersion) -> (u8, u8) {
    match arg.constant {
        Some(Value::Wide(digits)) if version < HiveVersion::Four => {
            let (digits, scale) = decimal::normalize(digits, decimal::shape(&arg.ty).1);
            (decimal::digit_count(digits).max(scale).max(1), scale)
        }
        Some(Value::Int(value)) => (decimal::digit_count(value.into()).max(1), 0),
        _ => decimal::shape(&arg.ty),
    }
}

/// The digits before and after the point, were there no limit.
fn exact_shape(operator: Operator, left: (u8, u8), right: (u8, u8)) -> (u8, u8) {
    let (left_whole, right_whole) = (left.0 - left.1, right.0 - right.1);
    let finer = left.1.max(right.1);
    match operator {
        Operator::Add | Operator::Subtract => (left_whole.max(right_whole) + 1, finer),
        Operator::Multiply => (left_whole + right_whole + 1, left.1 + right.1),
        Operator::Divide => (left_whole + right.1, LEAST_SCALE.max(left.1 + right.0 + 1)),
        Operator::Remainder => (left_whole.min(right_whole), finer),
        Operator::Modulus => (left_whole.max(right_whole), finer),
    }
}

fn checked(
    args: &[Operand],
    rows: usize,
    function: impl Fn(i128, i128) -> Option<i128>,
) -> ArrayRef {
    let (left, right) = (args[0].numbers::<i128>(), args[1].numbers::<i128>());
    map::rows(args, rows, |row| function(left.at(row), right.at(row)))
}
