//! Which type two types meet in. Hive has one rule for branches, one for comparisons and one for UNION.

use std::mem::discriminant;

use crate::decimal::{self, MAX_DIGITS};
use crate::{Field, Type};

/// For CASE, IF, COALESCE and the like, as `FunctionRegistry.getCommonClass`.
pub fn common(left: &Type, right: &Type) -> Option<Type> {
    within_family(left, right, common).or_else(|| {
        let (text, other) = if left.is_text() { (left, right) } else { (right, left) };
        (text.is_text() && (other.is_numeric() || other.is_datetime())).then(|| text.clone())
    })
}

/// As `FunctionRegistry.getCommonClassForComparison`.
pub fn for_comparison(left: &Type, right: &Type) -> Option<Type> {
    let across = |one: &Type, other: &Type| match one {
        _ if one.is_datetime() && other.is_text() => Some(one.clone()),
        _ if one.is_numeric() && (other.is_text() || *other == Type::Timestamp) => {
            Some(Type::Double)
        }
        _ if one.is_numeric() && other.is_datetime() => Some(Type::String),
        _ => None,
    };
    within_family(left, right, for_comparison)
        .or_else(|| across(left, right))
        .or_else(|| across(right, left))
}

/// As `FunctionRegistry.getCommonClassForUnionAll`, but an integer never has to squeeze into a decimal.
pub fn for_union(left: &Type, right: &Type) -> Option<Type> {
    within_family(left, right, for_union)
}

/// Whether a function that asks for `to` takes a `from`.
pub fn is_implicit(from: &Type, to: &Type) -> bool {
    match (numeric_rank(from), numeric_rank(to)) {
        (Some(from), Some(to)) => from <= to,
        _ if from == to || *from == Type::Void => true,
        _ if to.is_text() => from.is_text() || from.is_numeric() || from.is_datetime(),
        _ => from.is_text() && *to == Type::Double,
    }
}

fn numeric_rank(ty: &Type) -> Option<usize> {
    use Type::{BigInt, Decimal, Double, Float, Int, SmallInt, TinyInt};
    let order = [TinyInt, SmallInt, Int, BigInt, Decimal(1, 0), Float, Double];
    order.iter().position(|known| discriminant(known) == discriminant(ty))
}

/// What all three rules agree on. `members` is the rule for the parts of nested types.
fn within_family(
    left: &Type,
    right: &Type,
    members: fn(&Type, &Type) -> Option<Type>,
) -> Option<Type> {
    Some(match (left, right) {
        _ if left == right => left.clone(),
        (Type::Void, other) | (other, Type::Void) => other.clone(),
        (Type::Char(left), Type::Char(right)) => Type::Char(*left.max(right)),
        (Type::Varchar(left), Type::Varchar(right)) => Type::Varchar(*left.max(right)),
        _ if left.is_text() && right.is_text() => Type::String,
        _ if left.is_numeric() && right.is_numeric() => {
            match if numeric_rank(left) > numeric_rank(right) { left } else { right } {
                Type::Decimal(..) => covering_decimal(left, right),
                wider => wider.clone(),
            }
        }
        (Type::Date, Type::Timestamp) | (Type::Timestamp, Type::Date) => Type::Timestamp,
        _ if left.is_datetime() && right.is_datetime() => Type::TimestampLocalTz,
        (Type::Array(left), Type::Array(right)) => Type::array(members(left, right)?),
        (Type::Map(left_key, left), Type::Map(right_key, right)) => {
            Type::map(members(left_key, right_key)?, members(left, right)?)
        }
        (Type::Struct(left), Type::Struct(right)) if left.len() == right.len() => {
            let field = |(left, right): (&Field, &Field)| {
                let ty = members(&left.ty, &right.ty)?;
                left.name.eq_ignore_ascii_case(&right.name).then(|| Field::new(&left.name, ty))
            };
            Type::Struct(left.iter().zip(right.iter()).map(field).collect::<Option<_>>()?)
        }
        _ => return None,
    })
}

/// Keeps every digit before the point, and as many after it as still fit.
fn covering_decimal(left: &Type, right: &Type) -> Type {
    let (left, right) = (decimal::shape(left), decimal::shape(right));
    let whole = (left.0 - left.1).max(right.0 - right.1);
    let scale = left.1.max(right.1).min(MAX_DIGITS - whole);
    Type::Decimal(whole + scale, scale)
}
