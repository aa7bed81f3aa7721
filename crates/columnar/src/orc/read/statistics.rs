//! What the statistics of a file or a row group can be trusted to say.

use skep_formats::Extent;
use skep_values::{Type, Value, parse};

use super::OrcFile;
use crate::calendar::FIRST_GREGORIAN_DAY;
use crate::orc::proto::Statistics;

/// The versions of the Java writer that mended its statistics. Other writers start at 6.
const RIGHT_STRINGS: u32 = 1;
const RIGHT_TIMESTAMPS: u32 = 6;
const RIGHT_DECIMALS: u32 = 7;
/// Zones and calendars shift earlier times in ways that the statistics do not follow.
const FIRST_PLAIN_MILLIS: i64 = -2_208_000_000_000;
/// The bounds of timestamps are rounded, and before 1970 not always down.
const SLACK_MILLIS: i128 = 2000;

pub fn extent(file: &OrcFile, statistics: &Statistics, stored: &Type, wanted: &Type) -> Extent {
    let is_widened = stored.is_integer() && *wanted == Type::BigInt;
    if (stored != wanted && !is_widened) || !stored.is_primitive() {
        return Extent::default();
    }
    let (least, greatest) = bounds(file.writer_version, statistics, stored).unzip();
    Extent {
        least,
        greatest,
        // A decimal that does not fit its column is read as NULL.
        has_no_nulls: statistics.has_null == Some(false) && !matches!(stored, Type::Decimal(..)),
        has_only_nulls: statistics.count == Some(0) && statistics.has_null == Some(true),
    }
}

fn bounds(version: u32, statistics: &Statistics, ty: &Type) -> Option<(Value, Value)> {
    match ty {
        _ if ty.is_integer() => {
            let integers = statistics.integers?;
            Some((Value::Int(integers.least?), Value::Int(integers.greatest?)))
        }
        Type::Float | Type::Double => {
            // A NaN shows in the sum alone.
            let doubles = statistics.doubles.filter(|it| it.sum.is_some_and(f64::is_finite))?;
            let value = |it: f64| {
                if *ty == Type::Float { Value::Float(it as f32) } else { Value::Double(it) }
            };
            Some((value(doubles.least?), value(doubles.greatest?)))
        }
        Type::String | Type::Varchar(_) if version >= RIGHT_STRINGS => {
            let strings = statistics.strings.as_ref()?;
            // Java turns bytes that are not UTF-8 into U+FFFD on their way here.
            let value = |text: &Vec<u8>| {
                let is_exact = str::from_utf8(text).is_ok_and(|text| !text.contains('\u{fffd}'));
                is_exact.then(|| Value::Bytes(text.clone()))
            };
            Some((value(strings.least.as_ref()?)?, value(strings.greatest.as_ref()?)?))
        }
        Type::Decimal(precision, scale) if version >= RIGHT_DECIMALS => {
            let decimals = statistics.decimals.as_ref()?;
            let value = |text: &Vec<u8>| parse::decimal(text, *precision, *scale).map(Value::Wide);
            Some((value(decimals.least.as_ref()?)?, value(decimals.greatest.as_ref()?)?))
        }
        Type::Date => {
            let dates = statistics.dates?;
            let least = dates.least.filter(|&least| least >= FIRST_GREGORIAN_DAY)?;
            Some((Value::Int(least.into()), Value::Int(dates.greatest?.into())))
        }
        Type::Timestamp if version >= RIGHT_TIMESTAMPS => {
            let times = statistics.timestamps?;
            let least = times.least.filter(|&least| least >= FIRST_PLAIN_MILLIS)?;
            let value =
                |millis: i64, slack: i128| Value::Wide((i128::from(millis) + slack) * 1_000_000);
            Some((value(least, -SLACK_MILLIS), value(times.greatest?, SLACK_MILLIS)))
        }
        _ => None,
    }
}
