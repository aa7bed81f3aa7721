//! The two kinds of interval.

use super::Cursor;
use crate::calendar::{NANOS_PER_SECOND, SECONDS_PER_DAY};

/// `years-months`; gives months.
pub fn interval_year_month(text: &[u8]) -> Option<i32> {
    let mut cursor = Cursor(text);
    let minus = cursor.minus();
    let years = at_most(&mut cursor, i32::MAX)?;
    cursor.expect(b'-')?;
    let months = years * 12 + at_most(&mut cursor, 11)?;
    cursor.is_done().then_some(if minus { -months } else { months } as i32)
}

/// `days hours:minutes:seconds.fraction`; gives nanoseconds.
pub fn interval_day_time(text: &[u8]) -> Option<i128> {
    let mut cursor = Cursor(text);
    let minus = cursor.minus();
    let mut seconds = at_most(&mut cursor, i32::MAX)? * SECONDS_PER_DAY;
    for (mark, most, unit) in [(b' ', 23, 3600), (b':', 59, 60), (b':', i32::MAX, 1)] {
        cursor.expect(mark)?;
        seconds += at_most(&mut cursor, most)? * unit;
    }
    let fraction = if cursor.eat(b'.') { Cursor(cursor.digits()).nanos()? } else { 0 };
    let nanos = i128::from(seconds) * NANOS_PER_SECOND + i128::from(fraction);
    cursor.is_done().then_some(if minus { -nanos } else { nanos })
}

fn at_most(cursor: &mut Cursor, most: i32) -> Option<i64> {
    cursor.number(1, 18).filter(|number| *number <= most.into())
}
