//! Hive before version 3.1 counted days as `java.util.Date` does, by the Julian calendar before 15 October 1582.
//! Its files keep that count by default, so a date is read as the one with the same year, month and day.

use skep_values::calendar::{Civil, NANOS_PER_DAY, day_of, hybrid};

pub const FIRST_GREGORIAN_DAY: i32 = -141_427;
pub const FIRST_GREGORIAN_TIME: i128 = FIRST_GREGORIAN_DAY as i128 * NANOS_PER_DAY;

#[inline]
pub fn date_from_hybrid(days: i32) -> i32 {
    if days >= FIRST_GREGORIAN_DAY { days } else { hybrid::civil(days.into()).days() as i32 }
}

#[inline]
pub fn date_to_hybrid(days: i32) -> i32 {
    if days >= FIRST_GREGORIAN_DAY {
        days
    } else {
        hybrid::days(Civil::of_days(days.into())) as i32
    }
}

#[inline]
pub fn time_from_hybrid(nanos: i128) -> i128 {
    on_other_day(nanos, date_from_hybrid)
}

#[inline]
pub fn time_to_hybrid(nanos: i128) -> i128 {
    on_other_day(nanos, date_to_hybrid)
}

#[inline]
fn on_other_day(nanos: i128, change: fn(i32) -> i32) -> i128 {
    if nanos >= FIRST_GREGORIAN_TIME {
        return nanos;
    }
    i32::try_from(day_of(nanos))
        .map_or(nanos, |day| nanos + (i128::from(change(day)) - i128::from(day)) * NANOS_PER_DAY)
}
