//! The types and values of literals.

use skep_base::{Error, Result};
use skep_engine::plan::Expr;
use skep_hiveql::ast::{IntervalUnit, Literal, NumberSuffix};
use skep_values::{Type, Value, literal};

use super::convert::{constant_of, integer};
use super::{Binder, versions};

impl Binder<'_> {
    pub(super) fn literal(&self, literal: &Literal) -> Result<Expr> {
        match literal {
            Literal::Null => Ok(Expr::null(Type::Void)),
            Literal::Boolean(value) => Ok(Expr::boolean(*value)),
            Literal::Number { text, suffix: None }
                if text.parse::<i64>().is_err()
                    && !text.contains(['e', 'E'])
                    && self.is_before(versions::DOUBLE_LITERALS) =>
            {
                self.literal(&Literal::Number {
                    text: text.clone(),
                    suffix: Some(NumberSuffix::Double),
                })
            }
            Literal::Number { text, suffix } => number(text, *suffix).ok_or_else(|| {
                Error::semantic(format!(
                    "invalid numerical constant {text}: it does not fit its type"
                ))
            }),
            Literal::String(text) => Ok(string(text)),
            Literal::Date(text) => self.parsed(string(text), &Type::Date),
            // A cast would drop a time that it cannot read.
            Literal::Timestamp(text) => match skep_values::parse::timestamp(text.as_bytes()) {
                Some(nanos) => Ok(Expr::Literal(Value::Wide(nanos), Type::Timestamp)),
                None => Err(Error::semantic(format!("'{text}' is not a valid timestamp"))),
            },
            Literal::TimestampLocalTz(text) => self.parsed(string(text), &Type::TimestampLocalTz),
        }
    }

    pub(super) fn interval(&self, amount: Expr, unit: IntervalUnit) -> Result<Expr> {
        let unit = match unit {
            IntervalUnit::Year => "year",
            IntervalUnit::Month => "month",
            IntervalUnit::YearToMonth => return self.parsed(amount, &Type::IntervalYearMonth),
            IntervalUnit::Day => "day",
            IntervalUnit::Hour => "hour",
            IntervalUnit::Minute => "minute",
            IntervalUnit::Second => "second",
            IntervalUnit::DayToSecond => return self.parsed(amount, &Type::IntervalDayTime),
        };
        self.built_in("internal_interval", vec![string(unit), amount])
    }

    /// A cast that refuses a constant that would become NULL.
    fn parsed(&self, expr: Expr, ty: &Type) -> Result<Expr> {
        let written = constant_of(&expr)
            .and_then(Value::as_bytes)
            .map(|text| String::from_utf8_lossy(text).into_owned());
        match (self.cast(expr, ty)?, written) {
            (Expr::Literal(Value::Null, _), Some(written)) => {
                Err(Error::semantic(format!("'{written}' is not a valid {ty}")))
            }
            (cast, _) => Ok(cast),
        }
    }
}

pub fn string(text: &str) -> Expr {
    Expr::Literal(Value::text(text), Type::String)
}

fn number(text: &str, suffix: Option<NumberSuffix>) -> Option<Expr> {
    let whole = |ty: Type, limit: i64| {
        text.parse()
            .ok()
            .filter(|value| (-limit - 1..=limit).contains(value))
            .map(|value| integer(value, ty))
    };
    let decimal = || literal::decimal(text).map(|(value, ty)| Expr::Literal(value, ty));
    let double = || Some(Expr::Literal(Value::Double(text.parse().ok()?), Type::Double));
    match suffix {
        Some(NumberSuffix::TinyInt) => whole(Type::TinyInt, i8::MAX.into()),
        Some(NumberSuffix::SmallInt) => whole(Type::SmallInt, i16::MAX.into()),
        Some(NumberSuffix::BigInt) => whole(Type::BigInt, i64::MAX),
        Some(NumberSuffix::Float) => {
            Some(Expr::Literal(Value::Float(text.parse().ok()?), Type::Float))
        }
        Some(NumberSuffix::Double) => double(),
        Some(NumberSuffix::Decimal) => Some(decimal().unwrap_or(Expr::null(Type::Decimal(1, 0)))),
        None if text.contains(['e', 'E']) => double(),
        None => whole(Type::Int, i32::MAX.into())
            .or_else(|| whole(Type::BigInt, i64::MAX))
            .or_else(decimal)
            .or_else(double),
    }
}
