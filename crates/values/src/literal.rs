//! The types that Hive gives to literals.

use crate::{Type, Value, decimal, parse};

/// The narrowest decimal that holds the number: `1.50` is a `DECIMAL(2,1)`.
pub fn decimal(text: &str) -> Option<(Value, Type)> {
    let (digits, scale) = parse::exact_decimal(text.as_bytes())?;
    let precision = decimal::digit_count(digits).max(scale).max(1);
    Some((Value::Wide(digits), Type::Decimal(precision, scale)))
}
