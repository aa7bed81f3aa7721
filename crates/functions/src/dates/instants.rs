//! Functions that involve a time zone, the epoch or a pattern.

use skep_base::{ErrorKind, Result};
use skep_kernel::map;
use skep_values::calendar::{self, NANOS_PER_SECOND};
use skep_values::cast::CastOptions;
use skep_values::pattern::{Dialect, Pattern};
use skep_values::{Type, Value, Zone, parse};

use super::{DATE_LIKE, Last};
use crate::Call;
use crate::check::Group;
use crate::definition::{Function, Scalar};

pub(crate) static FUNCTIONS: &[Function] = &[
    Function::scalar(
        &["current_date"],
        "current_date",
        "The date on which the statement started.",
        |call| {
            Ok(Scalar::constant(call, Type::Date, Value::Int(calendar::day_of(local_now(call)?))))
        },
    ),
    Function::scalar(
        &["current_timestamp"],
        "current_timestamp",
        "The time at which the statement started.",
        |call| Ok(Scalar::constant(call, Type::Timestamp, Value::Wide(local_now(call)?))),
    ),
    Function::scalar(
        &["unix_timestamp"],
        "unix_timestamp([time[, pattern]])",
        "As `to_unix_timestamp`; with no argument, of the statement's start.",
        |call| match call.args.len() {
            0 => {
                Ok(Scalar::constant(call, Type::BigInt, Value::Int(seconds(call.environment.now))))
            }
            _ => to_unix_timestamp(call),
        },
    ),
    Function::scalar(
        &["to_unix_timestamp"],
        "to_unix_timestamp(time[, pattern])",
        "The seconds from the epoch to a time in the session's zone. NULL if a text does not fit the pattern.",
        to_unix_timestamp,
    ),
    Function::scalar(
        &["from_unixtime"],
        "from_unixtime(seconds[, pattern])",
        "The time so many seconds after the epoch, in the session's zone, as text.",
        from_unixtime,
    ),
    Function::scalar(
        &["date_format"],
        "date_format(time, pattern)",
        "A date or timestamp written by a Java pattern such as `'yyyy-MM-dd HH:mm'`.",
        date_format,
    ),
    Function::scalar(
        &["from_utc_timestamp"],
        "from_utc_timestamp(timestamp, zone)",
        "What the clocks of `zone` show at a time in UTC. An unknown zone counts as UTC.",
        |call| between_zones(call, Zone::to_local),
    ),
    Function::scalar(
        &["to_utc_timestamp"],
        "to_utc_timestamp(timestamp, zone)",
        "The time in UTC at which the clocks of `zone` show `timestamp`. An unknown zone counts as UTC.",
        |call| between_zones(call, Zone::to_instant),
    ),
    Function::scalar(
        &["to_epoch_milli"],
        "to_epoch_milli(timestamp)",
        "The milliseconds from the epoch. A plain timestamp counts as UTC.",
        to_epoch_milli,
    ),
];

fn seconds(nanos: i128) -> i64 {
    calendar::split_seconds(nanos).0
}

/// Java 8's clock counts milliseconds.
fn local_now(call: &Call) -> Result<i128> {
    call.exactly(0)?;
    let now = call.environment.now;
    Ok(call.zone()?.to_local(now - now.rem_euclid(1_000_000)))
}

fn dialect(call: &Call) -> Dialect {
    match call.environment.simple_date_formatter {
        true => Dialect::Simple,
        false => Dialect::Modern(call.environment.date_resolver),
    }
}

fn default_pattern(dialect: Dialect) -> &'static [u8] {
    if dialect == Dialect::Simple { b"yyyy-MM-dd HH:mm:ss" } else { b"uuuu-MM-dd HH:mm:ss" }
}

fn to_unix_timestamp(call: &Call) -> Result<Scalar> {
    call.arity(1..)?;
    call.expect(0, DATE_LIKE)?;
    let (zone, dialect) = (call.zone()?, dialect(call));
    if !call.ty(0).is_text() {
        let args = [&[Type::TimestampLocalTz], &call.types()[1..]].concat();
        return Ok(Scalar::new(args, Type::BigInt, |args, rows| {
            Ok(map::one(&args[0], rows, seconds))
        }));
    }
    call.expect(1, &[Group::Text])?;
    let mut last = Last(None);
    Ok(Scalar::new(call.converted(&[Type::String])?, Type::BigInt, move |args, rows| {
        let (texts, patterns) = (args[0].bytes(), args.get(1).map(|arg| arg.bytes()));
        Ok(map::rows(args, rows, |row| {
            let pattern = match patterns {
                Some(patterns) => patterns.at(row),
                None if dialect == Dialect::Simple => default_pattern(dialect),
                None => return Some(seconds(zone.to_instant(parse::timestamp(texts.at(row))?))),
            };
            let pattern = last.get(pattern, |pattern| Pattern::new(pattern, dialect).ok());
            pattern.as_ref()?.parse(texts.at(row), &zone).map(seconds)
        }))
    }))
}

fn from_unixtime(call: &Call) -> Result<Scalar> {
    call.arity(1..=2)?;
    call.expect(0, &[Group::Integer, Group::Void])?;
    call.expect(1, &[Group::Text])?;
    let (zone, dialect, mut last) = (call.zone()?, dialect(call), Last(None));
    let args = call.converted(&[Type::BigInt, Type::String])?;
    let scalar = Scalar::new(args, Type::String, move |args, rows| {
        let (times, patterns) = (args[0].numbers::<i64>(), args.get(1).map(|arg| arg.bytes()));
        map::try_text(args, rows, |row, out| {
            let pattern = patterns.map_or(default_pattern(dialect), |patterns| patterns.at(row));
            let pattern = last.get(pattern, |pattern| Pattern::new(pattern, dialect));
            let instant = i128::from(times.at(row)) * NANOS_PER_SECOND;
            pattern.as_ref().map_err(Clone::clone)?.format(instant, &zone, out).map(|()| true)
        })
    });
    Ok(if call.args.len() == 2 { scalar.fallible() } else { scalar })
}

/// A pattern that Java refuses gives NULL.
fn date_format(call: &Call) -> Result<Scalar> {
    call.exactly(2)?;
    call.expect(0, DATE_LIKE)?;
    let pattern = call.constant_text(1)?.and_then(|text| Pattern::new(&text, dialect(call)).ok());
    let zone = call.zone()?;
    Ok(Scalar::new(vec![Type::Timestamp, Type::String], Type::String, move |args, rows| {
        let times = args[0].numbers::<i128>();
        map::try_text(args, rows, |row, out| {
            let Some(pattern) = &pattern else { return Ok(false) };
            match pattern.format(zone.to_instant(times.at(row)), &zone, out) {
                Err(error) if error.kind == ErrorKind::Unsupported => Err(error),
                written => Ok(written.is_ok()),
            }
        })
    }))
}

fn between_zones(call: &Call, convert: fn(&Zone, i128) -> i128) -> Result<Scalar> {
    call.exactly(2)?;
    call.expect(0, &[Group::Text, Group::Date, Group::Numeric, Group::Boolean, Group::Void])?;
    call.expect(1, &[Group::Primitive])?;
    // Numbers are taken whatever the settings say of casts, and integers always count milliseconds.
    let options = CastOptions { int_timestamp_in_seconds: false, ..call.cast_options()? };
    let from = call.ty(0).clone();
    let mut last = Last(None);
    Ok(Scalar::new(vec![from.clone(), Type::String], Type::Timestamp, move |args, rows| {
        let times =
            skep_values::cast::cast(&args[0].column(rows), &from, &Type::Timestamp, &options)?;
        let args = [skep_kernel::Operand::Column(times), args[1].clone()];
        let (times, names) = (args[0].numbers::<i128>(), args[1].bytes());
        Ok(map::rows(&args, rows, |row| {
            let zone = last.get(names.at(row), |name| Zone::find_legacy(name).unwrap_or_default());
            Some(convert(zone, times.at(row)))
        }))
    }))
}

fn to_epoch_milli(call: &Call) -> Result<Scalar> {
    let args = call.overload(&[&[Type::Timestamp], &[Type::TimestampLocalTz]])?;
    Ok(Scalar::new(args, Type::BigInt, |args, rows| {
        Ok(map::one(&args[0], rows, |nanos: i128| nanos.div_euclid(1_000_000) as i64))
    }))
}
