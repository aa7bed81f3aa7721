//! Dates and times in ISO 8601, as Joda-Time's `dateOptionalTimeParser` reads and `toString` writes them.

use std::io::Write;

use super::{Civil, DAY, DateTime, Zone, first_of_month, week_date};

/// What is left of a text that is being read.
pub(super) struct Cursor<'a>(pub &'a [u8]);

impl Cursor<'_> {
    /// Letters match in either case.
    pub fn eat(&mut self, expected: &str) -> bool {
        let found = self
            .0
            .get(..expected.len())
            .is_some_and(|head| head.eq_ignore_ascii_case(expected.as_bytes()));
        if found {
            self.0 = &self.0[expected.len()..];
        }
        found
    }

    pub fn digits(&self) -> usize {
        self.0.iter().take_while(|byte| byte.is_ascii_digit()).count()
    }

    /// One digit or more, up to `most`.
    pub fn number(&mut self, most: usize) -> Option<i64> {
        let (digits, rest) = self.0.split_at(self.digits().min(most).min(18));
        self.0 = rest;
        (!digits.is_empty())
            .then(|| digits.iter().fold(0, |sum, digit| sum * 10 + i64::from(digit - b'0')))
    }

    pub fn signed(&mut self, most: usize) -> Option<i64> {
        let sign = if !self.eat("+") && self.eat("-") { -1 } else { 1 };
        Some(sign * self.number(most)?)
    }

    /// The digits after a decimal point, as so many milliseconds of `unit`.
    pub fn fraction(&mut self, most: usize, unit: i64) -> Option<i64> {
        let count = self.digits().min(most).min(18);
        Some(
            (i128::from(self.number(count)?) * i128::from(unit) / 10_i128.pow(count as u32)) as i64,
        )
    }

    /// `Z`, `+01`, `-0330` or `+05:30`, in seconds.
    pub fn offset(&mut self) -> Option<i32> {
        if self.eat("Z") {
            return Some(0);
        }
        let sign = if self.eat("-") { -1 } else { self.eat("+").then_some(1)? };
        let hours = (self.digits() >= 2).then(|| self.number(2))?.filter(|&hours| hours < 24)?;
        let minutes = if self.eat(":") || self.digits() >= 2 {
            self.number(2).filter(|&minutes| minutes < 60)?
        } else {
            0
        };
        Some(sign * (hours * 3600 + minutes * 60) as i32)
    }

    fn date(&mut self) -> Option<i64> {
        let year = self.signed(9)?;
        if self.eat("-W") {
            return week_date(
                year,
                self.number(2)?,
                if self.eat("-") { self.number(1)? } else { 1 },
            );
        }
        let mut date = Civil { year, month: 1, day: 1, time: 0 };
        if self.eat("-") {
            if self.digits() == 3 {
                let days = first_of_month(year, 1) + self.number(3).filter(|&day| day > 0)? - 1;
                return (days < first_of_month(year, 13)).then_some(days);
            }
            date.month = self.number(2)?;
            date.day = if self.eat("-") { self.number(2)? } else { 1 };
        }
        date.is_valid().then(|| date.days())
    }

    /// Any of the parts may be the last, and have a fraction.
    fn time(&mut self) -> Option<i64> {
        let mut time = 0;
        for (limit, unit) in [(24, 3_600_000), (60, 60_000), (60, 1000)] {
            time += unit * self.number(2).filter(|&count| count < limit)?;
            if self.eat(".") || self.eat(",") {
                return Some(time + self.fraction(9, unit)?);
            }
            if unit == 1000 || !self.eat(":") {
                break;
            }
        }
        Some(time)
    }
}

impl DateTime {
    /// An offset in the text becomes the zone of the result. Pig also lets a space stand for the `T` after a full date.
    pub fn parse_iso(text: &[u8], mut zone: Zone) -> Option<Self> {
        let mut cursor = Cursor(text);
        let mut local = cursor.date()?.checked_mul(DAY)?;
        if cursor.eat("T") || (text.len() - cursor.0.len() == 10 && cursor.eat(" ")) {
            local = local.checked_add(if cursor.digits() > 0 { cursor.time()? } else { 0 })?;
            if !cursor.0.is_empty() {
                zone = Zone::Fixed(cursor.offset()?);
            }
        }
        Some(Self { millis: zone.instant(local).filter(|_| cursor.0.is_empty())?, zone })
    }

    pub fn write_iso(self, out: &mut Vec<u8>) {
        let Civil { year, month, day, time } = self.civil();
        let (sign, year) = (if year < 0 { "-" } else { "" }, year.abs());
        let (hour, minute, second, milli) =
            (time / 3_600_000, time / 60_000 % 60, time / 1000 % 60, time % 1000);
        drop(write!(
            out,
            "{sign}{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}.{milli:03}"
        ));
        match self.zone.offset_at(self.millis) {
            0 => out.push(b'Z'),
            offset => write_offset(offset, ":", out),
        }
    }
}

pub(super) fn write_offset(millis: i64, separator: &str, out: &mut Vec<u8>) {
    let (sign, seconds) = (if millis < 0 { '-' } else { '+' }, millis.abs() / 1000);
    drop(write!(out, "{sign}{:02}{separator}{:02}", seconds / 3600, seconds / 60 % 60));
    if seconds % 60 != 0 && !separator.is_empty() {
        drop(write!(out, "{separator}{:02}", seconds % 60));
    }
}
