//! Functions that move a date, or measure between two.

use skep_base::Result;
use skep_kernel::map;
use skep_values::calendar::{self, Civil, Clock, DAY_NAMES, SECONDS_PER_DAY, hybrid};
use skep_values::pattern::{Dialect, Pattern};
use skep_values::{Type, Value, Zone};

use super::{DATE_LIKE, Reading, date_texts, of_date};
use crate::Call;
use crate::check::Group;
use crate::definition::{Function, Scalar};
use crate::math::rounding::Half;

pub(crate) static FUNCTIONS: &[Function] = &[
    Function::scalar(
        &["date_add"],
        "date_add(date, days)",
        "The date so many days later.",
        |call| add_days(call, 1),
    ),
    Function::scalar(
        &["date_sub"],
        "date_sub(date, days)",
        "The date so many days earlier.",
        |call| add_days(call, -1),
    ),
    Function::scalar(
        &["datediff"],
        "datediff(end, start)",
        "The days from `start` to `end`, whatever their times.",
        days_between,
    ),
    Function::scalar(
        &["add_months"],
        "add_months(date, months[, pattern])",
        "The date so many months later, as text. The last day of a month stays the last.",
        add_months,
    ),
    Function::scalar(
        &["months_between"],
        "months_between(end, start[, round])",
        "The months from `start` to `end`, with odd days as parts of 31, rounded to 8 places unless `round` is false.",
        months_between,
    ),
    Function::scalar(
        &["last_day"],
        "last_day(date)",
        "The last day of the date's month, as text.",
        |call| {
            of_date(call, Reading::Cast, &[], Type::String, |args, rows| {
                date_texts(args, rows, |_, days| Some(Civil::of_days(days).end_of_month().days()))
            })
        },
    ),
    Function::scalar(
        &["next_day"],
        "next_day(date, weekday)",
        "The first later date on a weekday such as `'TU'`, `'tue'` or `'Tuesday'`, as text.",
        next_day,
    ),
    Function::scalar(
        &["datetime_legacy_hybrid_calendar"],
        "datetime_legacy_hybrid_calendar(date)",
        "The same day as Hive 2 named it, in the Julian calendar before 15 October 1582.",
        to_hybrid,
    ),
];

fn add_days(call: &Call, sign: i32) -> Result<Scalar> {
    call.expect_int(1)?;
    of_date(call, Reading::Leading, &[Type::Int], Type::Date, move |args, rows| {
        Ok(map::two(args, rows, |days: i32, count: i32| {
            days.wrapping_add(count.wrapping_mul(sign))
        }))
    })
}

fn days_between(call: &Call) -> Result<Scalar> {
    call.expect(1, DATE_LIKE)?;
    of_date(call, Reading::Cast, &[Type::Date], Type::Int, |args, rows| {
        Ok(map::two(args, rows, i32::wrapping_sub))
    })
}

fn add_months(call: &Call) -> Result<Scalar> {
    call.arity(2..=3)?;
    call.expect(0, DATE_LIKE)?;
    call.expect_int(1)?;
    let given = if call.args.len() == 3 { call.constant_text(2)? } else { None };
    let pattern = Pattern::new(given.as_deref().unwrap_or("yyyy-MM-dd"), Dialect::SimpleProleptic)?;
    let args = [Type::Timestamp, Type::Int, Type::String][..call.args.len()].to_vec();
    let utc = Zone::utc();
    Ok(Scalar::new(args, Type::String, move |args, rows| {
        let (times, counts) = (args[0].numbers::<i128>(), args[1].numbers::<i32>());
        map::try_text(&args[..2], rows, |row, out| {
            let clock = Clock::of(times.at(row));
            let start = Civil::of_days(clock.days);
            let moved = start.plus_months(counts.at(row).into());
            let moved = if start == start.end_of_month() { moved.end_of_month() } else { moved };
            pattern.format(Clock { days: moved.days(), ..clock }.nanos(), &utc, out).map(|()| true)
        })
    }))
}

fn months_between(call: &Call) -> Result<Scalar> {
    call.arity(2..=3)?;
    (0..2).try_for_each(|index| call.expect(index, DATE_LIKE))?;
    call.expect(2, &[Group::Boolean])?;
    let rounds = call.args.get(2).is_none_or(|arg| arg.constant != Some(Value::Boolean(false)));
    let args = [Type::Timestamp, Type::Timestamp, Type::Boolean][..call.args.len()].to_vec();
    Ok(Scalar::new(args, Type::Double, move |args, rows| {
        Ok(map::two(args, rows, |end: i128, start: i128| {
            let [(end, end_seconds), (start, start_seconds)] = [end, start].map(|nanos| {
                let civil = Civil::of_days(calendar::day_of(nanos));
                let time = calendar::split_seconds(nanos).0.rem_euclid(SECONDS_PER_DAY);
                (civil, i64::from(civil.day) * SECONDS_PER_DAY + time)
            });
            let whole =
                (end.year - start.year) * 12 + i64::from(end.month) - i64::from(start.month);
            if end.day == start.day || [end, start].iter().all(|it| *it == it.end_of_month()) {
                return whole as f64;
            }
            let months =
                whole as f64 + (end_seconds - start_seconds) as f64 / (31 * SECONDS_PER_DAY) as f64;
            if rounds { Half::Up.round_double(months, 8) } else { months }
        }))
    }))
}

fn next_day(call: &Call) -> Result<Scalar> {
    call.expect(1, &[Group::Text, Group::Void])?;
    of_date(call, Reading::Cast, &[Type::String], Type::String, |args, rows| {
        let names = args[1].bytes();
        date_texts(args, rows, |row, days| {
            let given = names.at(row);
            let from_monday = DAY_NAMES.iter().position(|name| {
                let length = if matches!(given.len(), 2 | 3) { given.len() } else { name.len() };
                name.as_bytes()[..length].eq_ignore_ascii_case(given)
            })?;
            Some(days + 1 + (from_monday as i64 - i64::from(calendar::weekday(days))).rem_euclid(7))
        })
    })
}

fn to_hybrid(call: &Call) -> Result<Scalar> {
    let args = call.overload(&[&[Type::Date], &[Type::Timestamp]])?;
    let ty = args[0].clone();
    let shift = |days: i64| hybrid::civil(days).days() - days;
    Ok(Scalar::new(args, ty.clone(), move |args, rows| {
        Ok(match ty {
            Type::Date => {
                map::one(&args[0], rows, |days: i32| days.wrapping_add(shift(days.into()) as i32))
            }
            _ => map::one(&args[0], rows, |nanos: i128| {
                nanos + calendar::midnight(shift(calendar::day_of(nanos)))
            }),
        })
    }))
}
