//! Random values, and their order.

use std::cmp::Ordering;

use fastrand::Rng;
use skep_values::{Type, Value};

pub type Row = Vec<Value>;

pub fn types() -> [Type; 8] {
    let decimal = Type::Decimal(38, 2);
    [
        Type::Int,
        Type::Int,
        Type::BigInt,
        Type::String,
        Type::Double,
        decimal,
        Type::Boolean,
        Type::array(Type::Int),
    ]
}

/// One of about `variety` values, among them the awkward ones.
pub fn value(random: &mut Rng, ty: &Type, variety: i64) -> Value {
    let number = random.i64(0..variety) - variety / 3;
    let is_extreme = variety % 2 == 0 && random.u8(..12) == 0;
    match ty {
        _ if random.u8(..9) == 0 => Value::Null,
        Type::Int => Value::Int(number),
        Type::BigInt if is_extreme => {
            Value::Int([i64::MIN, i64::MAX, i64::MAX - 1, 1 << 40][random.usize(..4)])
        }
        Type::BigInt => Value::Int(number),
        Type::Double if is_extreme => {
            Value::Double([-0.0, f64::NAN, f64::INFINITY, -1e300][random.usize(..4)])
        }
        Type::Double => Value::Double(number as f64 / 2.0),
        Type::Decimal(..) if is_extreme => {
            Value::Wide((i128::from(number % 3) << 100) + random.i128(0..2))
        }
        Type::Decimal(..) => Value::Wide(i128::from(number) * 50),
        Type::String if is_extreme => {
            Value::text([&b""[..], b"\0", b"abcdefg\0", b"\xff\xfe"][random.usize(..4)])
        }
        Type::String => {
            let start = ["", "abcdef", "abcdefghijk", "a text that is longer than a view "]
                [number.rem_euclid(4) as usize];
            Value::text(format!("{start}{}", number / 4))
        }
        Type::Boolean => Value::Boolean(number % 2 == 0),
        _ => Value::Array((0..random.u8(..3)).map(|_| value(random, &Type::Int, 3)).collect()),
    }
}

/// NULL is least, the zeros are equal, and NaN is greatest.
pub fn compare(one: &Value, two: &Value) -> Ordering {
    match (one, two) {
        (Value::Int(one), Value::Int(two)) => one.cmp(two),
        (Value::Wide(one), Value::Wide(two)) => one.cmp(two),
        (Value::Boolean(one), Value::Boolean(two)) => one.cmp(two),
        (Value::Bytes(one), Value::Bytes(two)) => one.cmp(two),
        (Value::Double(one), Value::Double(two)) => {
            one.partial_cmp(two).unwrap_or(one.is_nan().cmp(&two.is_nan()))
        }
        (Value::Array(one), Value::Array(two)) => compare_rows(one, two),
        (Value::Null, _) | (_, Value::Null) => two.is_null().cmp(&one.is_null()),
        _ => panic!("{one:?} and {two:?} have different types"),
    }
}

pub fn compare_rows(one: &[Value], two: &[Value]) -> Ordering {
    let mut orderings = one.iter().zip(two).map(|(one, two)| compare(one, two));
    orderings.find(|ordering| ordering.is_ne()).unwrap_or(one.len().cmp(&two.len()))
}
