//! Functions on dates and times, and piggybank's on the same as text.

use super::state::{Outcome, State, Stop, failed};
use super::{Builtin, rows};
use crate::data::Datum;
use crate::time::{Civil, DAY, DateTime, Pattern, Period, Zone};

macro_rules! part {
    ($name:literal, $part:expr) => {
        rows($name, "datetime -> int", |_, args| {
            let part: fn(Civil) -> i64 = $part;
            Ok((part(args[0].time()?.civil()) as i32).into())
        })
    };
}

macro_rules! between {
    ($name:literal, $millis:expr) => {
        rows($name, "datetime, datetime -> long", |_, args| {
            Ok(elapsed(args[0].time()?, args[1].time()?, $millis).into())
        })
    };
}

macro_rules! iso_between {
    ($name:literal, $count:expr) => {
        rows($name, "chararray, chararray -> long", |_, args| {
            let count: fn(DateTime, DateTime) -> i64 = $count;
            let in_utc = |arg| iso_or_time(arg, Zone::UTC).map(|time| DateTime::utc(time.millis));
            Ok(count(in_utc(&args[0])?, in_utc(&args[1])?).into())
        })
    };
}

macro_rules! iso_truncated {
    ($name:literal, $truncate:expr) => {
        rows($name, "chararray -> chararray", |state, args| {
            let (truncate, time): (fn(Civil) -> Civil, _) =
                ($truncate, iso_or_time(&args[0], state.zone)?);
            Ok(iso_text(time.with_civil(truncate(time.civil())).ok_or(Stop::Null)?))
        })
    };
}

pub static FUNCTIONS: &[Builtin] = &[
    rows(
        "ToDate ToDateISO ToDate2ARGS ToDate3ARGS",
        "long -> datetime | chararray -> datetime | chararray, chararray -> datetime \
         | chararray, chararray, chararray -> datetime",
        to_date,
    ),
    rows("ToString", "datetime -> chararray | datetime, chararray -> chararray", |state, args| {
        let time = args[0].time()?;
        let Some(pattern) = args.get(1) else { return Ok(iso_text(time)) };
        Ok(state.patterns.get(pattern.str()?, Pattern::new)?.format(time)?.into())
    }),
    rows("ToMilliSeconds", "datetime -> long", |_, args| Ok(args[0].time()?.millis.into())),
    rows("ToUnixTime", "datetime -> long", |_, args| Ok((args[0].time()?.millis / 1000).into())),
    rows("CurrentTime", "-> datetime", |state, _| {
        Ok(DateTime { millis: state.call.settings.now, zone: state.zone }.into())
    }),
    rows("AddDuration", "datetime, chararray -> datetime", |_, args| add_duration(args, 1)),
    rows("SubtractDuration", "datetime, chararray -> datetime", |_, args| add_duration(args, -1)),
    part!("GetYear", |civil| civil.year),
    part!("GetMonth", |civil| civil.month),
    part!("GetDay", |civil| civil.day),
    part!("GetWeek", |civil| civil.week().1),
    part!("GetWeekYear", |civil| civil.week().0),
    part!("GetHour", |civil| civil.time / 3_600_000),
    part!("GetMinute", |civil| civil.time / 60_000 % 60),
    part!("GetSecond", |civil| civil.time / 1000 % 60),
    part!("GetMilliSecond", |civil| civil.time % 1000),
    rows("YearsBetween", "datetime, datetime -> long", |_, args| {
        Ok((args[0].time()?.months_since(args[1].time()?) / 12).into())
    }),
    rows("MonthsBetween", "datetime, datetime -> long", |_, args| {
        Ok(args[0].time()?.months_since(args[1].time()?).into())
    }),
    between!("WeeksBetween", 7 * DAY),
    between!("DaysBetween", DAY),
    between!("HoursBetween", 3_600_000),
    between!("MinutesBetween", 60_000),
    between!("SecondsBetween", 1000),
    between!("MilliSecondsBetween", 1),
    rows(".datetime.convert.ISOToUnix", "chararray -> long", |state, args| {
        Ok(iso_or_time(&args[0], state.zone)?.millis.into())
    }),
    rows(".datetime.convert.UnixToISO", "long -> chararray", |state, args| {
        Ok(iso_text(DateTime { millis: args[0].long()?, zone: state.zone }))
    }),
    rows(
        ".datetime.convert.CustomFormatToISO",
        "chararray, chararray -> chararray",
        |state, args| {
            let pattern = state.patterns.get(args[1].str()?, Pattern::new)?;
            pattern.parse(args[0].str()?, state.zone, true).map(iso_text).ok_or(Stop::Null)
        },
    ),
    iso_between!(".datetime.diff.ISOYearsBetween", |end, start| end.months_since(start) / 12),
    iso_between!(".datetime.diff.ISOMonthsBetween", DateTime::months_since),
    iso_between!(".datetime.diff.ISODaysBetween", |end, start| elapsed(end, start, DAY)),
    iso_between!(".datetime.diff.ISOHoursBetween", |end, start| elapsed(end, start, 3_600_000)),
    iso_between!(".datetime.diff.ISOMinutesBetween", |end, start| elapsed(end, start, 60_000)),
    iso_between!(".datetime.diff.ISOSecondsBetween", |end, start| elapsed(end, start, 1000)),
    iso_truncated!(".datetime.truncate.ISOToYear", |civil| Civil {
        month: 1,
        day: 1,
        time: 0,
        ..civil
    }),
    iso_truncated!(".datetime.truncate.ISOToMonth", |civil| Civil { day: 1, time: 0, ..civil }),
    iso_truncated!(".datetime.truncate.ISOToWeek", |civil| Civil {
        day: civil.day + 1 - civil.weekday(),
        time: 0,
        ..civil
    }),
    iso_truncated!(".datetime.truncate.ISOToDay", |civil| floored(civil, DAY)),
    iso_truncated!(".datetime.truncate.ISOToHour", |civil| floored(civil, 3_600_000)),
    iso_truncated!(".datetime.truncate.ISOToMinute", |civil| floored(civil, 60_000)),
    iso_truncated!(".datetime.truncate.ISOToSecond", |civil| floored(civil, 1000)),
];

fn floored(civil: Civil, unit: i64) -> Civil {
    Civil { time: civil.time - civil.time % unit, ..civil }
}

fn elapsed(end: DateTime, start: DateTime, unit: i64) -> i64 {
    end.millis.wrapping_sub(start.millis) / unit
}

fn iso(text: &Datum, zone: Zone) -> Result<DateTime, Stop> {
    let text = text.str()?;
    DateTime::parse_iso(text.as_bytes(), zone)
        .ok_or_else(|| failed(format!("Invalid format: \"{text}\" is not ISO 8601")))
}

/// Piggybank also takes a time with no date.
fn iso_or_time(text: &Datum, zone: Zone) -> Result<DateTime, Stop> {
    match text.str()? {
        time if time.starts_with('T') => iso(&format!("1970-01-01{time}").into(), zone),
        _ => iso(text, zone),
    }
}

fn iso_text(time: DateTime) -> Datum<'static> {
    Datum::DateTime(time).to_text().into_owned().into()
}

fn to_date<'a>(state: &mut State, args: &'a [Datum<'a>]) -> Outcome<'a> {
    args[0].present()?;
    let zone = match args.get(2) {
        Some(Datum::Text(name)) => *state.zones.get(name, Zone::named)?,
        _ => state.zone,
    };
    match args {
        [Datum::Long(millis)] => Ok(DateTime { millis: *millis, zone }.into()),
        [text] => Ok(iso(text, zone)?.into()),
        _ => {
            let (text, pattern) = (args[0].str()?, args[1].str()?);
            let time = state.patterns.get(pattern, Pattern::new)?.parse(text, zone, false);
            Ok(time
                .ok_or_else(|| {
                    failed(format!("Invalid format: \"{text}\" is no time of the form {pattern}"))
                })?
                .into())
        }
    }
}

fn add_duration<'a>(args: &[Datum], times: i64) -> Outcome<'a> {
    let (time, text) = (args[0].time()?, args[1].str()?);
    let period = Period::parse(text)
        .ok_or_else(|| failed(format!("Invalid format: \"{text}\" is no ISO 8601 duration")))?;
    Ok(period.add_to(time, times).ok_or_else(|| failed("the result is out of range"))?.into())
}
