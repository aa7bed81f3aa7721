//! Functions that give the start of the period in which a time falls.

use skep_base::{Error, Result};
use skep_kernel::map;
use skep_values::Type;
use skep_values::calendar::{self, Civil, Clock};
use skep_values::decimal::MAX_DIGITS;

use super::{Reading, date_texts, of_date};
use crate::Call;
use crate::check::Group;
use crate::definition::{Function, Scalar};
use crate::math::rounding::{Half, rounded};

macro_rules! floor {
    ($name:literal, $period:literal, $start:expr) => {
        Function::scalar(
            &[$name],
            concat!($name, "(timestamp)"),
            concat!("The start of the timestamp's ", $period, "."),
            |call| floor(call, $start),
        )
    };
}

pub(crate) static FUNCTIONS: &[Function] = &[
    Function::scalar(
        &["trunc"],
        "trunc(date, unit) or trunc(x[, places])",
        "The first day of the date's `'YEAR'`, `'QUARTER'` or `'MONTH'`, as text; or a number with its further digits dropped.",
        trunc,
    ),
    floor!("floor_year", "year", |clock| at_midnight(period_start(clock.days, 12))),
    floor!("floor_quarter", "quarter", |clock| at_midnight(period_start(clock.days, 3))),
    floor!("floor_month", "month", |clock| at_midnight(period_start(clock.days, 1))),
    floor!("floor_week", "week, on Monday", |clock| {
        at_midnight(clock.days + 1 - i64::from(calendar::weekday(clock.days)))
    }),
    floor!("floor_day", "day", |clock| at_midnight(clock.days)),
    floor!("floor_hour", "hour", |clock| Clock { minute: 0, second: 0, nano: 0, ..clock }),
    floor!("floor_minute", "minute", |clock| Clock { second: 0, nano: 0, ..clock }),
    floor!("floor_second", "second", |clock| Clock { nano: 0, ..clock }),
    Function::scalar(
        &["tumbling_window"],
        "tumbling_window(timestamp, length[, origin])",
        "The start of the timestamp's window, when windows of that length follow one another from `origin` or the epoch.",
        tumbling_window,
    ),
];

fn at_midnight(days: i64) -> Clock {
    Clock { days, hour: 0, minute: 0, second: 0, nano: 0 }
}

/// The first day, when the year is cut into periods of so many months.
fn period_start(days: i64, months: u32) -> i64 {
    let civil = Civil::of_days(days);
    Civil { month: civil.month - (civil.month - 1) % months, day: 1, ..civil }.days()
}

fn floor(call: &Call, start: impl Fn(Clock) -> Clock + Send + 'static) -> Result<Scalar> {
    call.exactly(1)?;
    call.expect(0, &[Group::Date, Group::Void])?;
    let (ty, zone) = match call.ty(0) {
        Type::TimestampLocalTz | Type::Void => (Type::TimestampLocalTz, call.zone()?),
        _ => (Type::Timestamp, Default::default()),
    };
    Ok(Scalar::new(vec![ty.clone()], ty, move |args, rows| {
        Ok(map::one(&args[0], rows, |time| {
            zone.to_instant(start(Clock::of(zone.to_local(time))).nanos())
        }))
    }))
}

fn trunc(call: &Call) -> Result<Scalar> {
    call.arity(1..=2)?;
    if call.args.len() == 1 || call.ty(0).is_numeric() {
        return trunc_number(call);
    }
    call.expect(1, &[Group::Text])?;
    of_date(call, Reading::Leading, &[Type::String], Type::String, |args, rows| {
        let units = args[1].bytes();
        date_texts(args, rows, |row, days| match units.at(row) {
            b"MONTH" | b"MON" | b"MM" => Some(period_start(days, 1)),
            b"QUARTER" | b"Q" => Some(period_start(days, 3)),
            b"YEAR" | b"YYYY" | b"YY" => Some(period_start(days, 12)),
            _ => None,
        })
    })
}

fn trunc_number(call: &Call) -> Result<Scalar> {
    call.expect(0, &[Group::Numeric])?;
    call.expect(1, &[Group::Integer])?;
    let returns = match call.ty(0) {
        Type::Decimal(precision, scale) => {
            let places = call.args.get(1).and_then(|arg| arg.constant.as_ref()?.as_int());
            let places = places.unwrap_or(0).clamp(0, MAX_DIGITS.into()) as u8;
            Type::Decimal((precision - scale + places).clamp(1, MAX_DIGITS), places)
        }
        ty => ty.clone(),
    };
    Ok(rounded(call, Half::Cut, returns))
}

fn tumbling_window(call: &Call) -> Result<Scalar> {
    call.arity(2..=3)?;
    [0, 2].into_iter().try_for_each(|index| call.expect(index, &[Group::Date]))?;
    if *call.ty(1) != Type::IntervalDayTime {
        return Err(call.wrong_type(1, "an interval of days or less"));
    }
    let args =
        [Type::Timestamp, Type::IntervalDayTime, Type::Timestamp][..call.args.len()].to_vec();
    let scalar = Scalar::new(args, Type::Timestamp, |args, rows| {
        let readers: Vec<_> = args.iter().map(|arg| arg.numbers::<i128>()).collect();
        map::try_rows(args, rows, |row| {
            let millis =
                |index: usize| readers.get(index).map_or(0, |it| it.at(row).div_euclid(1_000_000));
            let inside = (millis(0) - millis(2)).checked_rem_euclid(millis(1));
            let inside =
                inside.ok_or_else(|| Error::execution("a tumbling window cannot be empty"))?;
            Ok(Some((millis(0) - inside) * 1_000_000))
        })
    });
    Ok(scalar.fallible())
}
