//! Intervals: making them, and adding them to dates, timestamps and one another.

use skep_base::{Error, Result};
use skep_kernel::{Number, Output, map};
use skep_values::Type::{
    self, Date, Int, IntervalDayTime, IntervalYearMonth, Timestamp, TimestampLocalTz,
};
use skep_values::calendar::{self, NANOS_PER_SECOND, hybrid};
use skep_values::{decimal, parse};

use crate::Call;
use crate::definition::{Function, Scalar};

pub(crate) static FUNCTIONS: &[Function] = &[Function::scalar(
    &["internal_interval"],
    "internal_interval(unit, amount)",
    "What `INTERVAL (amount) unit` stands for.",
    interval,
)];

pub(super) fn shift(call: &Call, subtracts: bool) -> Result<Scalar> {
    let sign = if subtracts { -1 } else { 1 };
    let sum = move |a: i32, b: i32| a.wrapping_add(b.wrapping_mul(sign));
    let wide_sum = move |a: i128, b: i128| a.wrapping_add(b.wrapping_mul(sign.into()));
    let months = move |days: i64, count: i32| {
        // Hive's `DateTimeMath` counts months on a `GregorianCalendar`, which is Julian before 1582.
        hybrid::days(hybrid::civil(days).plus_months(i64::from(count) * i64::from(sign)))
    };
    let (left, right) = (call.ty(0), call.ty(1));
    let swapped = !subtracts && left.is_interval() && right.is_datetime();
    let (base, step) = if swapped { (right, left) } else { (left, right) };
    Ok(match (base, step) {
        (IntervalYearMonth, IntervalYearMonth) | (Date, Int) => moved(base, step, swapped, sum),
        (IntervalDayTime, IntervalDayTime) => moved(base, step, swapped, wide_sum),
        (Date | Timestamp, IntervalDayTime) => moved(&Timestamp, step, swapped, wide_sum),
        (TimestampLocalTz, IntervalDayTime) => moved(base, step, swapped, wide_sum),
        (Date, IntervalYearMonth) => {
            moved(base, step, swapped, move |days: i32, count| months(days.into(), count) as i32)
        }
        (Timestamp, IntervalYearMonth) => moved(base, step, swapped, move |nanos: i128, count| {
            let days = calendar::day_of(nanos);
            nanos + calendar::midnight(months(days, count) - days)
        }),
        (Date | Timestamp, Date | Timestamp) if subtracts => {
            let between = |end, start| as_subtracted(end).wrapping_sub(as_subtracted(start));
            Scalar { returns: IntervalDayTime, ..moved(&Timestamp, &Timestamp, false, between) }
        }
        _ => return Err(call.refusal(format!("does not apply to {left} and {right}"))),
    })
}

/// `DateTimeMath` rounds the milliseconds towards 1970 and then adds the fraction, so an earlier time gains a second.
fn as_subtracted(nanos: i128) -> i128 {
    if nanos < 0 && calendar::split_seconds(nanos).1 >= 1_000_000 {
        nanos + NANOS_PER_SECOND
    } else {
        nanos
    }
}

/// A value of type `base` moved by a `step`, which comes first if `swapped`.
fn moved<A: Number + Output, B: Number>(
    base: &Type,
    step: &Type,
    swapped: bool,
    function: impl Fn(A, B) -> A + Send + 'static,
) -> Scalar {
    let mut args = vec![base.clone(), step.clone()];
    args.rotate_left(swapped.into());
    Scalar::new(args, base.clone(), move |args, rows| {
        let mut args = args.to_vec();
        args.rotate_left(swapped.into());
        Ok(map::two(&args, rows, &function))
    })
}

fn interval(call: &Call) -> Result<Scalar> {
    call.exactly(2)?;
    let amount = call.ty(1);
    if !(amount.is_text() || amount.is_integer() || matches!(amount, Type::Decimal(..))) {
        return Err(Error::semantic(format!(
            "the amount of an interval must be text, an integer or a decimal, not {amount}"
        )));
    }
    let unit = call.constant_text(0)?.unwrap_or_default();
    let count = |text: &[u8]| str::from_utf8(text).ok()?.parse::<i32>().ok();
    let seconds = move |each: i128| {
        move |text: &[u8]| Some(i128::from(count(text)?) * each * NANOS_PER_SECOND)
    };
    Ok(match unit.as_str() {
        "year" => read(unit, IntervalYearMonth, move |text| Some(count(text)?.wrapping_mul(12))),
        "month" => read(unit, IntervalYearMonth, count),
        "year_to_month" => read(unit, IntervalYearMonth, parse::interval_year_month),
        "day" => read(unit, IntervalDayTime, seconds(86_400)),
        "hour" => read(unit, IntervalDayTime, seconds(3600)),
        "minute" => read(unit, IntervalDayTime, seconds(60)),
        "second" => read(unit, IntervalDayTime, fractional_seconds),
        "day_to_second" => read(unit, IntervalDayTime, parse::interval_day_time),
        _ => return Err(call.refusal(format!("has no unit '{unit}'"))),
    })
}

fn fractional_seconds(text: &[u8]) -> Option<i128> {
    let (digits, scale) = parse::exact_decimal(text)?;
    let nanos = decimal::truncate(digits, scale, 9)?;
    i32::try_from(nanos / NANOS_PER_SECOND).is_ok().then_some(nanos)
}

fn read<T: Output>(
    unit: String,
    returns: Type,
    parse: impl Fn(&[u8]) -> Option<T> + Send + 'static,
) -> Scalar {
    let unit = unit.replace('_', " ").to_uppercase();
    let scalar = Scalar::new(vec![Type::String; 2], returns, move |args, rows| {
        let texts = args[1].bytes();
        map::try_rows(args, rows, |row| {
            parse(texts.at(row)).map(Some).ok_or_else(|| {
                let text = String::from_utf8_lossy(texts.at(row));
                Error::execution(format!("'{text}' is not an amount for INTERVAL {unit}"))
            })
        })
    });
    scalar.fallible()
}
