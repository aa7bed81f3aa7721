//! Writes and reads timestamps by a template of `CAST(… FORMAT '…')`.

use std::ops::RangeInclusive;

use skep_values::calendar::{self, Civil, Clock, DAY_NAMES, MONTH_NAMES, Weeks};
use skep_values::print;

use super::template::{Part, SEPARATORS, Slot, Template, Token};

impl Template {
    pub fn write(&self, nanos: i128, out: &mut Vec<u8>) {
        let clock = Clock::of(nanos);
        let civil = Civil::of_days(clock.days);
        for token in &self.tokens {
            match token {
                Token::Slot(slot) => slot.write(value_of(slot.part, civil, clock), out),
                Token::Separators(text) | Token::Text(text) => out.extend(text.bytes()),
            }
        }
    }

    /// A year that is written short takes its first digits from `this_year`.
    pub fn read(&self, mut text: &[u8], this_year: i64) -> Option<i128> {
        let mut values = [None; Part::ZoneMinute as usize + 1];
        for (index, token) in self.tokens.iter().enumerate() {
            let length = match token {
                Token::Slot(slot) => {
                    let (value, length) = slot.read(text, self.is_exact, this_year)?;
                    values[slot.part as usize] = Some(value);
                    length
                }
                Token::Text(wanted) => text
                    .get(..wanted.len())?
                    .eq_ignore_ascii_case(wanted.as_bytes())
                    .then_some(wanted.len())?,
                Token::Separators(wanted) => {
                    let length = text.iter().take_while(|byte| SEPARATORS.contains(byte)).count();
                    let next = self.tokens.get(index + 1);
                    let found = match &text[..length] {
                        // The last minus belongs to the zone.
                        [found @ .., b'-']
                            if !found.is_empty()
                                && matches!(next, Some(Token::Slot(slot)) if slot.part == Part::ZoneHour) =>
                        {
                            found
                        }
                        found => found,
                    };
                    (length > 0 && (!self.is_exact || found == wanted.as_bytes()))
                        .then_some(found.len())?
                }
            };
            text = &text[length..];
        }
        text.is_empty().then_some(())?;
        assemble(|part| values[part as usize])
    }
}

fn value_of(part: Part, civil: Civil, clock: Clock) -> u64 {
    match part {
        Part::Year => civil.year.unsigned_abs() as u32,
        Part::Quarter => civil.month.div_ceil(3),
        Part::Month => civil.month,
        Part::DayOfYear => civil.day_of_year(),
        Part::Day => civil.day,
        Part::AmericanWeekday => Weeks::AMERICAN.day_of_week(clock.days),
        Part::WeekOfYear => civil.day_of_year().div_ceil(7),
        Part::WeekOfMonth => civil.day.div_ceil(7),
        Part::IsoYear => Weeks::ISO.year_and_week(clock.days).0.unsigned_abs() as u32,
        Part::IsoWeek => Weeks::ISO.year_and_week(clock.days).1,
        Part::Weekday => calendar::weekday(clock.days),
        Part::Meridiem => clock.hour / 12,
        Part::HalfHour => (clock.hour + 11) % 12 + 1,
        Part::Hour => clock.hour,
        Part::Minute => clock.minute,
        Part::Second => clock.second,
        Part::SecondOfDay => clock.hour * 3600 + clock.minute * 60 + clock.second,
        Part::Fraction => clock.nano,
        Part::ZoneHour | Part::ZoneMinute => 0,
    }
    .into()
}

/// A zone is checked and then dropped.
fn assemble(given: impl Fn(Part) -> Option<i64>) -> Option<i128> {
    let within = |part, range: RangeInclusive<i64>| {
        Some(given(part).unwrap_or(0)).filter(|it| range.contains(it))
    };
    let days = if let Some(year) = given(Part::IsoYear) {
        let start = Weeks::ISO.start(calendar::new_year(year));
        let days =
            start + (within(Part::IsoWeek, 1..=53)? - 1) * 7 + within(Part::Weekday, 1..=7)? - 1;
        (Weeks::ISO.year_and_week(days).0 == year).then_some(days)?
    } else if given(Part::DayOfYear).is_some() {
        let year = given(Part::Year)?;
        calendar::new_year(year)
            + within(Part::DayOfYear, 1..=365 + i64::from(calendar::is_leap(year)))?
            - 1
    } else {
        Civil::checked(given(Part::Year)?, given(Part::Month)? as u32, given(Part::Day)? as u32)?
            .days()
    };
    within(Part::ZoneHour, 0..=15).and(within(Part::ZoneMinute, 0..=59))?;
    let hour = within(Part::Hour, 0..=23)?
        + within(Part::HalfHour, 0..=12)? % 12
        + within(Part::Meridiem, 0..=1)? * 12;
    let seconds = hour * 3600
        + within(Part::Minute, 0..=59)? * 60
        + within(Part::Second, 0..=59)?
        + within(Part::SecondOfDay, 0..=86_399)?;
    Some(
        calendar::midnight(days)
            + calendar::join_seconds(seconds, given(Part::Fraction).unwrap_or(0) as u32),
    )
}

impl Slot {
    fn names(&self) -> impl Iterator<Item = &'static [u8]> {
        let names: &[&str] = if self.part == Part::Month { &MONTH_NAMES } else { &DAY_NAMES };
        names.iter().map(|name| &name.as_bytes()[..name.len().min(self.width)])
    }

    fn write(&self, value: u64, out: &mut Vec<u8>) {
        let start = out.len();
        let is_upper = |at: usize| self.token.as_bytes()[at].is_ascii_uppercase();
        match self.part {
            Part::Meridiem => {
                out.push(if value == 0 { b'a' } else { b'p' });
                out.extend(if self.width == 2 { "m" } else { ".m." }.bytes());
                if is_upper(0) {
                    out[start..].make_ascii_uppercase();
                }
            }
            Part::Fraction => {
                print::padded(value, 9, out);
                out.truncate(start + self.width);
                let is_free = self.token.len() == 2;
                while is_free
                    && out.len() > start + 1
                    && out.pop_if(|digit| *digit == b'0').is_some()
                {}
            }
            _ if self.is_name() => {
                out.extend(self.names().nth(value as usize - 1).unwrap_or_default());
                if self.is_padded {
                    out.resize(start + self.width, b' ');
                }
                if !is_upper(0) {
                    out[start..].make_ascii_lowercase();
                } else if is_upper(1) {
                    out[start..].make_ascii_uppercase();
                }
            }
            _ => {
                let width = if self.is_padded { self.width } else { 1 };
                print::padded(value % 10u64.pow(self.width as u32), width, out);
            }
        }
    }

    /// Gives the value, and the length of its text.
    fn read(&self, text: &[u8], is_exact: bool, this_year: i64) -> Option<(i64, usize)> {
        if self.is_name() {
            let starts = |name: &[u8]| {
                text.get(..name.len()).is_some_and(|it| it.eq_ignore_ascii_case(name))
            };
            return (1..)
                .zip(self.names())
                .find(|(_, name)| starts(name))
                .map(|(value, name)| (value, name.len()));
        }
        let fits = |length| !is_exact || !self.is_padded || length == self.width;
        if self.part == Part::Meridiem {
            let length =
                if text.get(1)?.eq_ignore_ascii_case(&b'm') { 2 } else { text.len().min(4) };
            return fits(length).then(|| (i64::from(!text[0].eq_ignore_ascii_case(&b'a')), length));
        }
        let is_signed = self.part == Part::ZoneHour && matches!(text, [b'+' | b'-', ..]);
        let most = if self.part == Part::ZoneHour { 2 } else { self.width };
        let digits =
            text[is_signed.into()..].iter().take(most).take_while(|byte| byte.is_ascii_digit());
        let (value, length) = digits
            .fold((0, 0), |(sum, count), digit| (sum * 10 + i64::from(digit - b'0'), count + 1));
        let unit = 10i64.pow(length as u32);
        let value = match self.part {
            Part::Fraction => return Some((value * (1_000_000_000 / unit), length)),
            Part::ZoneHour | Part::ZoneMinute if length > 0 => {
                return Some((value, length + usize::from(is_signed)));
            }
            _ if !fits(length) => return None,
            // RR takes the century that puts the year nearest to today.
            Part::Year if length == 2 && self.token.starts_with(['r', 'R']) => {
                (this_year + 50) / 100 * 100 + value - value / 50 * 100
            }
            Part::Year | Part::IsoYear => this_year / unit * unit + value,
            Part::HalfHour if (value, length) == (0, 1) => return None,
            _ if length == 0 => return None,
            _ => value,
        };
        Some((value, length))
    }
}
