//! Reads a text as `DateTimeFormatter` does: all of it must fit the pattern, and its fields must agree.

use std::ops::RangeInclusive;

use super::field::Given;
use super::{Field, Item, Number, Resolver};
use crate::Zone;
use crate::calendar::{self, Civil, Clock, NANOS_PER_DAY, NANOS_PER_SECOND, Weeks};
use crate::parse::Cursor;

#[derive(Clone, Default)]
pub(super) struct Reading {
    /// What did not go into `days` or `time`.
    given: Given,
    days: Option<i64>,
    /// Nanoseconds from midnight.
    time: Option<i128>,
    offset: Option<i32>,
    zone: Option<Zone>,
}

pub(super) fn read(
    items: &[Item],
    text: &[u8],
    ignores_case: bool,
    resolver: Resolver,
) -> Option<Reading> {
    let (mut reading, mut cursor) = (Reading::default(), Cursor(text));
    reading.read_all(items, &mut cursor, ignores_case)?;
    cursor.is_done().then_some(())?;
    reading.resolve_date(resolver)?;
    reading.resolve_time(resolver)?;
    reading.is_consistent().then_some(reading)
}

impl Reading {
    /// As `unix_timestamp` takes it: a date is needed, and without a whole time it is midnight in `zone`.
    pub fn instant(&self, zone: &Zone) -> Option<i128> {
        let local = calendar::midnight(self.days?) + self.time.unwrap_or(0);
        Some(zone.to_instant(self.own_instant().map_or(local, |instant| zone.to_local(instant))))
    }

    /// As `instant`, for a formatter that was given a zone: Java 8 then reads an offset and disregards it.
    pub fn instant_without_offset(self, zone: &Zone) -> Option<i128> {
        Reading { offset: None, ..self }.instant(zone)
    }

    /// If the text has a date, a time and a zone.
    pub fn own_instant(&self) -> Option<i128> {
        let local = calendar::midnight(self.days?) + self.time?;
        match (&self.zone, self.offset) {
            (_, Some(offset)) => Some(local - i128::from(offset) * NANOS_PER_SECOND),
            (zone, None) => Some(zone.as_ref()?.to_instant(local)),
        }
    }

    /// The wall-clock time, with the epoch's fields for those that are missing.
    pub fn local_or_epoch(&self) -> Option<i128> {
        let field = |field, default| self.given.get(field).unwrap_or(default);
        let days = self.days.or_else(|| {
            let (month, day) = (field(Field::Month, 1) as u32, field(Field::Day, 1) as u32);
            Some(Civil::checked(field(Field::Year, 1970), month, day)?.days())
        });
        let seconds =
            field(Field::Hour, 0) * 3600 + field(Field::Minute, 0) * 60 + field(Field::Second, 0);
        let time =
            self.time.unwrap_or(calendar::join_seconds(seconds, field(Field::Nano, 0) as u32));
        Some(calendar::midnight(days?) + time)
    }

    fn read_all(&mut self, items: &[Item], cursor: &mut Cursor, ignores_case: bool) -> Option<()> {
        for item in items {
            match item {
                Item::Literal(text) => cursor.word(text, ignores_case).then_some(())?,
                Item::Number(number) => {
                    self.given.set(number.field, read_number(number, cursor)?)?
                }
                Item::ShortYear(field) => self.given.set(*field, 2000 + cursor.number(2, 2)?)?,
                Item::Fraction(digits) => {
                    let unit = 10i64.pow(9 - *digits as u32);
                    self.given.set(Field::Nano, cursor.number(*digits, *digits)? * unit)?;
                }
                Item::Name(field, length) => {
                    let mut names = field.names(*length);
                    let found = names.find(|(_, name)| cursor.word(name.as_bytes(), ignores_case));
                    self.given.set(*field, found?.0)?;
                }
                Item::ZoneId => self.zone = Some(cursor.zone_id()?),
                Item::ZoneName(_) => {
                    let mut by_id = *cursor;
                    let id = by_id.zone_id();
                    self.zone = cursor.zone_name().and_then(|(_, zone)| Zone::find(zone));
                    if self.zone.is_none() || by_id.0.len() < cursor.0.len() {
                        (self.zone, *cursor) = (Some(id?), by_id);
                    }
                }
                Item::Offset(style) => self.offset = Some(cursor.offset(*style, 2)?),
                Item::GmtOffset(_) => self.offset = Some(cursor.gmt_offset()?),
                Item::Optional(items) => {
                    let (mut trial, mut ahead) = (self.clone(), *cursor);
                    if trial.read_all(items, &mut ahead, ignores_case).is_some() {
                        (*self, *cursor) = (trial, ahead);
                    }
                }
                Item::Padded(width, item) => {
                    let padded;
                    (padded, cursor.0) = cursor.0.split_at_checked(*width)?;
                    let mut inside = Cursor(padded.trim_ascii_start());
                    self.read_all(std::slice::from_ref(item), &mut inside, ignores_case)?;
                    inside.is_done().then_some(())?;
                }
            }
        }
        Some(())
    }

    fn resolve_date(&mut self, resolver: Resolver) -> Option<()> {
        let given = &mut self.given;
        let has_era = given.get(Field::Era).is_some();
        if (has_era || resolver != Resolver::Strict)
            && let Some(year) = given.take(Field::YearOfEra)
        {
            let year = within(year, 1..=999_999_999, resolver)?;
            let year = if given.get(Field::Era) == Some(0) { 1 - year } else { year };
            given.set(Field::Year, year)?;
        }
        if let Some(day) = given.take(Field::AmericanWeekday) {
            given.set(Field::Weekday, (within(day, 1..=7, Resolver::Strict)? + 5) % 7 + 1)?;
        }
        let has = |fields: &[Field]| fields.iter().all(|field| given.get(*field).is_some());
        let year = |year: i64| within(year, -999_999_999..=999_999_999, Resolver::Strict);
        self.days = if has(&[Field::Year, Field::Month, Field::Day]) {
            let year = year(given.take(Field::Year)?)?;
            let month = within(given.take(Field::Month)?, 1..=12, resolver)?;
            let day = within(given.take(Field::Day)?, 1..=31, resolver)?;
            let first = Civil { year, month: 1, day: 1 }.plus_months(month - 1);
            let last = first.end_of_month().day.into();
            let day = if resolver == Resolver::Smart { day.min(last) } else { day };
            Some(first.days() + within(day, 1..=last, resolver)? - 1)
        } else if has(&[Field::Year, Field::DayOfYear]) {
            let year = year(given.take(Field::Year)?)?;
            let last = 365 + i64::from(calendar::is_leap(year));
            Some(
                calendar::new_year(year)
                    + within(given.take(Field::DayOfYear)?, 1..=last, resolver)?
                    - 1,
            )
        } else if has(&[Field::WeekOfYear, Field::Weekday])
            && let Some(chosen) = given.take(Field::Year).or_else(|| given.take(Field::WeekYear))
        {
            let start = Weeks::AMERICAN.start(calendar::new_year(year(chosen)?));
            let week = within(given.take(Field::WeekOfYear)?, 1..=53, resolver)?;
            Some(start + (week - 1) * 7 + given.take(Field::Weekday)? % 7)
        } else {
            None
        };
        Some(())
    }

    fn resolve_time(&mut self, resolver: Resolver) -> Option<()> {
        let given = &mut self.given;
        let least = i64::from(resolver == Resolver::Strict);
        for (clock, plain, top) in
            [(Field::ClockHour, Field::Hour, 24), (Field::ClockHalfHour, Field::HalfHour, 12)]
        {
            if let Some(hour) = given.take(clock) {
                given.set(
                    plain,
                    if hour == top { 0 } else { within(hour, least..=top, resolver)? },
                )?;
            }
        }
        if let Some(afternoon) = given.get(Field::Afternoon)
            && let Some(hour) = given.take(Field::HalfHour)
        {
            given.set(Field::Hour, afternoon * 12 + within(hour, 0..=11, resolver)?)?;
        }
        for (field, unit) in [(Field::NanoOfDay, 1), (Field::MilliOfDay, 1_000_000)] {
            if let Some(count) = given.take(field) {
                self.time =
                    Some(i128::from(count) * unit).filter(|it| (0..NANOS_PER_DAY).contains(it));
                return self.time.map(|_| ());
            }
        }
        let parts = [Field::Hour, Field::Minute, Field::Second, Field::Nano];
        let known = parts.iter().take_while(|part| given.get(**part).is_some()).count();
        if known == 0 || parts[known..].iter().any(|part| given.get(*part).is_some()) {
            return Some(());
        }
        let [hour, minute, second, nano] = parts.map(|part| given.take(part).unwrap_or(0));
        let ends_day = resolver == Resolver::Smart && minute + second + nano == 0;
        let seconds = within(hour, 0..=23 + i64::from(ends_day), resolver)? * 3600
            + within(minute, 0..=59, resolver)? * 60
            + within(second, 0..=59, resolver)?;
        let nano = within(nano, 0..=999_999_999, Resolver::Strict)?;
        self.time = Some(calendar::join_seconds(seconds, nano as u32));
        Some(())
    }

    fn is_consistent(&self) -> bool {
        self.given.iter().all(|(field, value)| {
            let is_known =
                if field.is_of_date() { self.days.is_some() } else { self.time.is_some() };
            let days = self.days.unwrap_or(0);
            let clock = Clock { days, ..Clock::of(self.time.unwrap_or(0)) };
            !is_known || field.of(Civil::of_days(days), clock) == value
        })
    }
}

/// A lenient resolver takes any value that cannot overflow.
fn within(value: i64, range: RangeInclusive<i64>, resolver: Resolver) -> Option<i64> {
    let is_tolerated = resolver == Resolver::Lenient && i32::try_from(value).is_ok();
    (is_tolerated || range.contains(&value)).then_some(value)
}

fn read_number(number: &Number, cursor: &mut Cursor) -> Option<i64> {
    if number.least == number.most {
        return cursor.number(number.least, number.most);
    }
    let minus = cursor.eat(b'-');
    let plus = !minus && number.marks_excess && cursor.eat(b'+');
    let count = cursor.count_digits().saturating_sub(number.reserved).max(number.least);
    let size = cursor.number(count, count.min(18))?;
    if minus {
        return (size != 0).then_some(-size);
    }
    (!number.marks_excess || plus == (count > number.least)).then_some(size)
}
