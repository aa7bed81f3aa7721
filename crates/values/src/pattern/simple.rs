//! Reads a text as a lenient `SimpleDateFormat` does: fields may overflow into the next, missing ones are
//! the epoch's, and what follows the pattern is ignored.

use super::field::Given;
use super::{Dialect, Field, Item, Length, OffsetStyle};
use crate::Zone;
use crate::calendar::{self, Civil, NANOS_PER_SECOND, Weeks, hybrid};
use crate::parse::Cursor;

pub(super) fn read(items: &[Item], text: &[u8], zone: &Zone, dialect: Dialect) -> Option<i128> {
    let (mut given, mut offset, mut cursor) = (Given::default(), None, Cursor(text));
    for (index, item) in items.iter().enumerate() {
        if let Item::Literal(text) = item {
            cursor.word(text, false).then_some(())?;
            continue;
        }
        while cursor.eat(b' ') || cursor.eat(b'\t') {}
        // Only a field that touches the next is held to its width.
        let touches = items.get(index + 1).is_some_and(|next| !matches!(next, Item::Literal(_)));
        let (field, width) = match item {
            Item::Number(number) => (number.field, number.least),
            Item::ShortYear(field) => (*field, 2),
            Item::Name(field, _) => {
                let mut names = field.names(Length::Full).chain(field.names(Length::Short));
                given
                    .replace(*field, names.find(|(_, name)| cursor.word(name.as_bytes(), true))?.0);
                continue;
            }
            Item::Offset(style) if style.zero_is_z => {
                offset = Some(cursor.offset(*style, 2)?);
                continue;
            }
            _ => {
                offset = Some(read_zone(&mut cursor)?);
                continue;
            }
        };
        (!touches || cursor.0.len() >= width).then_some(())?;
        let (length, minus) = (cursor.0.len(), cursor.eat(b'-'));
        let size =
            cursor.number(1, if touches { (width - usize::from(minus)).min(18) } else { 18 })?;
        let is_short_year = matches!(field, Field::YearOfEra | Field::WeekYear)
            && width <= 2
            && length - cursor.0.len() == 2;
        let value = i64::from(size as i32);
        given.replace(
            field,
            if minus {
                -value
            } else if is_short_year {
                near_year(value)
            } else {
                value
            },
        );
    }
    let local = calendar::midnight(days(&given, dialect)) + time(&given);
    let offset = offset.unwrap_or_else(|| zone.legacy_offset_of(local));
    Some(local - i128::from(offset) * NANOS_PER_SECOND)
}

fn read_zone(cursor: &mut Cursor) -> Option<i32> {
    if matches!(cursor.0, [b'+' | b'-', ..]) {
        return cursor
            .offset(OffsetStyle { least: 2, most: 2, colons: false, zero_is_z: false }, 2);
    }
    cursor.gmt_offset().or_else(|| Some(cursor.zone_name()?.0))
}

/// From 80 years ago to 20 years from now.
fn near_year(last_digits: i64) -> i64 {
    let earliest = Civil::of_days(calendar::today()).year - 80;
    earliest + (last_digits - earliest).rem_euclid(100)
}

fn days(given: &Given, dialect: Dialect) -> i64 {
    let field = |field, default| given.get(field).unwrap_or(default);
    let year = given.get(Field::YearOfEra).unwrap_or(field(Field::WeekYear, 1970));
    let year = if field(Field::Era, 1) == 0 { 1 - year } else { year };
    let first = |month: i64| {
        let civil = Civil { year, month: 1, day: 1 }.plus_months(month - 1);
        if dialect == Dialect::Simple { hybrid::days(civil) } else { civil.days() }
    };
    let in_week = |first, week: i64| {
        Weeks::AMERICAN.start(first) + (week - 1) * 7 + field(Field::Weekday, 7) % 7
    };
    // A week's year, as in `YYYY-MM-dd`, makes Java disregard the month and the day.
    let by_week = given.get(Field::YearOfEra).is_none() && given.get(Field::WeekYear).is_some();
    let has = |field| given.get(field).is_some();
    if by_week || has(Field::WeekOfYear) && !has(Field::Day) {
        in_week(first(1), field(Field::WeekOfYear, 1))
    } else if has(Field::DayOfYear) {
        first(1) + field(Field::DayOfYear, 1) - 1
    } else if has(Field::WeekOfMonth) && !has(Field::Day) {
        in_week(first(field(Field::Month, 1)), field(Field::WeekOfMonth, 1))
    } else {
        first(field(Field::Month, 1)) + field(Field::Day, 1) - 1
    }
}

fn time(given: &Given) -> i128 {
    let field = |field| given.get(field).unwrap_or(0);
    let clock = |field, top| given.get(field).map(|hour| if hour == top { 0 } else { hour });
    let half = clock(Field::ClockHalfHour, 12).unwrap_or(field(Field::HalfHour));
    let hour = given.get(Field::Hour).or(clock(Field::ClockHour, 24));
    let hour = hour.unwrap_or(field(Field::Afternoon) * 12 + half);
    let seconds = hour * 3600 + field(Field::Minute) * 60 + field(Field::Second);
    i128::from(seconds * 1000 + field(Field::Milli)) * 1_000_000
}
