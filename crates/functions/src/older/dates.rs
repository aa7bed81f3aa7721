//! The functions of dates before Hive 4.

use std::slice;
use std::sync::Arc;

use skep_base::Result;
use skep_kernel::{Operand, map};
use skep_values::calendar::{Civil, NANOS_PER_DAY, day_of, hybrid, midnight, split_seconds};
use skep_values::parse::OlderDates;
use skep_values::{HiveVersion, Type, Value};

use super::{adapted, retyped};
use crate::definition::Scalar;
use crate::{Arg, Call, Environment};

type Read = fn(&OlderDates, &[u8]) -> Option<i128>;

fn readers(call: &Call) -> Result<OlderDates> {
    let dates = OlderDates::of(call.environment.version, &call.zone()?);
    Ok(dates.expect("the version is an older one"))
}

/// How many of the first arguments are times, and how those that are text are read.
fn reading(call: &Call) -> (usize, Read) {
    let is_three = call.environment.version == HiveVersion::Three;
    let date: Read = |dates, text| dates.argument_date(text).map(|days| midnight(days.into()));
    let cast_date: Read = |dates, text| dates.cast_date(text).map(|days| midnight(days.into()));
    match call.name.as_str() {
        "hour" | "minute" | "second" => (1, OlderDates::argument_time),
        "date_format" => (1, OlderDates::argument_timestamp),
        "months_between" => (2, OlderDates::argument_timestamp),
        "add_months" if is_three => (1, OlderDates::argument_timestamp),
        "datediff" if is_three => (2, cast_date),
        "year" | "quarter" | "month" | "day" | "dayofmonth" if is_three => (1, cast_date),
        "datediff" => (2, date),
        _ => (1, date),
    }
}

pub(super) fn of_dates(call: &Call) -> Result<Scalar> {
    let ((count, read), dates, types) = (reading(call), readers(call)?, call.types());
    let is_read = move |index: usize, ty: &Type| index < count && ty.is_text();
    let inner = retyped(call, |index| match call.ty(index) {
        ty if is_read(index, ty) => Type::Timestamp,
        ty => ty.clone(),
    });
    adapted(call.types(), inner, move |index, arg, rows| {
        let times =
            || map::rows(slice::from_ref(arg), rows, |row| read(&dates, arg.bytes().at(row)));
        Ok(is_read(index, &types[index]).then(times))
    })
}

pub(super) fn of_patterns(call: &Call) -> Result<Scalar> {
    let mut call = call.clone();
    if call.environment.version == HiveVersion::Three {
        call.environment = Arc::new(Environment {
            time_zone: "UTC".into(),
            ..Environment::clone(&call.environment)
        });
    }
    match (call.name.as_str(), call.ty(0)) {
        ("date_format", _) if call.environment.version < HiveVersion::Three => formatted(&call),
        ("date_format", _) => of_dates(&call),
        ("from_unixtime", _) => call.todays_scalar(),
        (_, Type::Date | Type::Timestamp) if call.environment.version < HiveVersion::Three => {
            let (zone, mut args) = (call.zone()?, call.types());
            args[0] = Type::Timestamp;
            Ok(Scalar::new(args, Type::BigInt, move |args, rows| {
                let seconds = |local| split_seconds(zone.legacy_instant(local)).0;
                Ok(map::one(&args[0], rows, seconds))
            }))
        }
        _ => adapted(call.types(), call.clone(), |_, _, _| Ok(None)),
    }
}

/// Today's `date_format` finds a time's instant by the rules of `java.time`, so it is given the time that leads there.
fn formatted(call: &Call) -> Result<Scalar> {
    let (dates, zone, is_text) = (readers(call)?, call.zone()?, call.ty(0).is_text());
    let inner =
        retyped(call, |index| if index == 0 { Type::Timestamp } else { call.ty(index).clone() });
    call.todays_scalar()?;
    let mut given = inner.types();
    given[0] = if is_text { Type::String } else { Type::Timestamp };
    adapted(given, inner, move |index, arg, rows| {
        let time = |row| {
            let local = if is_text {
                dates.argument_timestamp(arg.bytes().at(row))?
            } else {
                arg.numbers().at(row)
            };
            let days = day_of(local);
            let counted = local + midnight(hybrid::days(Civil::of_days(days)) - days);
            Some(zone.to_local(zone.legacy_instant(counted)))
        };
        Ok((index == 0).then(|| map::rows(slice::from_ref(arg), rows, time)))
    })
}

/// Today's `+` or `-`, on the instants that its times stand for.
pub(super) fn of_instants(call: &Call) -> Result<Scalar> {
    let (mut todays, zone) = (call.todays_scalar()?, call.zone()?);
    let (types, returns) = (todays.args.clone(), todays.returns.clone());
    Ok(Scalar::new(types.clone(), returns.clone(), move |args, rows| {
        let instants = |(arg, ty): (&Operand, &Type)| match ty {
            Type::Timestamp => Operand::Column(map::one(arg, rows, |it| zone.legacy_instant(it))),
            _ => arg.clone(),
        };
        let result =
            (todays.kernel)(&args.iter().zip(&types).map(instants).collect::<Vec<_>>(), rows)?;
        Ok(match returns {
            Type::Timestamp => map::one(&Operand::Column(result), rows, |it| zone.legacy_local(it)),
            _ => result,
        })
    }))
}

/// Hive 1 reads a text as midnight in UTC, and a date as midnight in the session's zone.
pub(super) fn whole_days_between(call: &Call) -> Result<Scalar> {
    call.todays_scalar()?;
    let (dates, zone) = (readers(call)?, call.zone()?);
    let taken = |arg: &Arg| if arg.ty.is_text() { Type::String } else { Type::Timestamp };
    Ok(Scalar::by_value(call.args.iter().map(taken).collect(), Type::Int, move |values| {
        let instant = |value: &Value| match value {
            Value::Wide(local) => Some(zone.legacy_instant(*local)),
            _ => Some(midnight(dates.argument_date(value.as_bytes()?)?.into())),
        };
        let span = instant(&values[0]).zip(instant(&values[1])).map(|(end, start)| end - start);
        Ok(span.map_or(Value::Null, |span| Value::Int((span / NANOS_PER_DAY) as i64)))
    }))
}
