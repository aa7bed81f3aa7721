//! The English names of time zones, and offsets, inside a date.

use skep_base::{Error, Result};

use super::{Length, OffsetStyle};
use crate::Zone;
use crate::parse::Cursor;
use crate::zone::LEGACY_START;

/// The short and full name, the offset in minutes, and a zone that goes by them. Of two with one short
/// name, the first is read.
const NAMES: [(&str, &str, i32, &str); 34] = [
    ("UTC", "Coordinated Universal Time", 0, "UTC"),
    ("GMT", "Greenwich Mean Time", 0, "GMT"),
    ("EST", "Eastern Standard Time", -300, "America/New_York"),
    ("EDT", "Eastern Daylight Time", -240, "America/New_York"),
    ("CST", "Central Standard Time", -360, "America/Chicago"),
    ("CDT", "Central Daylight Time", -300, "America/Chicago"),
    ("MST", "Mountain Standard Time", -420, "America/Denver"),
    ("MDT", "Mountain Daylight Time", -360, "America/Denver"),
    ("PST", "Pacific Standard Time", -480, "America/Los_Angeles"),
    ("PDT", "Pacific Daylight Time", -420, "America/Los_Angeles"),
    ("AKST", "Alaska Standard Time", -540, "America/Anchorage"),
    ("AKDT", "Alaska Daylight Time", -480, "America/Anchorage"),
    ("HST", "Hawaii Standard Time", -600, "Pacific/Honolulu"),
    ("BST", "British Summer Time", 60, "Europe/London"),
    ("WET", "Western European Time", 0, "Europe/Lisbon"),
    ("WEST", "Western European Summer Time", 60, "Europe/Lisbon"),
    ("CET", "Central European Time", 60, "Europe/Paris"),
    ("CEST", "Central European Summer Time", 120, "Europe/Paris"),
    ("EET", "Eastern European Time", 120, "Europe/Bucharest"),
    ("EEST", "Eastern European Summer Time", 180, "Europe/Bucharest"),
    ("MSK", "Moscow Standard Time", 180, "Europe/Moscow"),
    ("IST", "India Standard Time", 330, "Asia/Kolkata"),
    ("CST", "China Standard Time", 480, "Asia/Shanghai"),
    ("HKT", "Hong Kong Time", 480, "Asia/Hong_Kong"),
    ("SGT", "Singapore Time", 480, "Asia/Singapore"),
    ("JST", "Japan Standard Time", 540, "Asia/Tokyo"),
    ("KST", "Korea Standard Time", 540, "Asia/Seoul"),
    ("ICT", "Indochina Time", 420, "Asia/Bangkok"),
    ("BRT", "Brasilia Time", -180, "America/Sao_Paulo"),
    ("SAST", "South Africa Standard Time", 120, "Africa/Johannesburg"),
    ("AEST", "Australian Eastern Standard Time (New South Wales)", 600, "Australia/Sydney"),
    ("AEDT", "Australian Eastern Daylight Time (New South Wales)", 660, "Australia/Sydney"),
    ("NZST", "New Zealand Standard Time", 720, "Pacific/Auckland"),
    ("NZDT", "New Zealand Daylight Time", 780, "Pacific/Auckland"),
];

pub(super) fn name(zone: &Zone, instant: i128, length: Length) -> Result<String> {
    // Java has no name for a town's mean time, and uses today's.
    let is_mean_time = instant < LEGACY_START || zone.abbreviation(instant) == "LMT";
    let instant = if is_mean_time { zone.standard_season() } else { instant };
    let (short, offset) = (zone.abbreviation(instant), zone.offset_at(instant));
    let known = NAMES.iter().find(|(name, _, minutes, example)| {
        minutes * 60 == offset && (*name == short || *example == zone.name())
    });
    match (known, length) {
        (Some((_, full, ..)), Length::Full) => Ok((*full).to_owned()),
        (Some((short, ..)), _) => Ok((*short).to_owned()),
        // The database of zones has only a number where Java has letters.
        _ if short == zone.name() || length != Length::Full && !short.starts_with(['+', '-']) => {
            Ok(short)
        }
        _ => Err(Error::unsupported(format!("the English name of the time zone {}", zone.name()))),
    }
}

impl Cursor<'_> {
    pub(super) fn word(&mut self, word: &[u8], ignores_case: bool) -> bool {
        let matches = self.0.get(..word.len()).is_some_and(|start| {
            if ignores_case { start.eq_ignore_ascii_case(word) } else { start == word }
        });
        self.take(if matches { word.len() } else { 0 });
        matches
    }

    /// An English name; gives its offset in seconds and its zone.
    pub(super) fn zone_name(&mut self) -> Option<(i32, &'static str)> {
        let mut named = NAMES.iter();
        let (.., minutes, zone) = named.find(|(short, full, ..)| {
            self.word(full.as_bytes(), true) || self.word(short.as_bytes(), true)
        })?;
        Some((minutes * 60, zone))
    }

    /// The longest start of the text that `ZoneId.of` knows.
    pub(super) fn zone_id(&mut self) -> Option<Zone> {
        let fits = |byte: &&u8| byte.is_ascii_alphanumeric() || b"/_+-:".contains(byte);
        let longest = self.0.iter().take(40).take_while(fits).count();
        let find = |end| Some((end, Zone::find(str::from_utf8(&self.0[..end]).ok()?)?));
        let (end, zone) = (1..=longest).rev().find_map(find)?;
        self.take(end);
        Some(zone)
    }

    /// In seconds.
    pub(super) fn offset(&mut self, style: OffsetStyle, hour_digits: usize) -> Option<i32> {
        if style.zero_is_z && self.word(b"Z", true) {
            return Some(0);
        }
        let sign = if self.eat(b'-') { -1 } else { self.expect(b'+').map(|()| 1)? };
        let mut seconds = self.number(hour_digits, 2).filter(|hours| *hours < 24)? * 3600;
        for (index, unit) in [(1, 60), (2, 1)].into_iter().take(style.most - 1) {
            let mut ahead = *self;
            let part = (!style.colons || ahead.eat(b':')).then(|| ahead.number(2, 2)).flatten();
            match part.filter(|part| *part < 60) {
                Some(part) => (*self, seconds) = (ahead, seconds + part * unit),
                None if index < style.least => return None,
                None => break,
            }
        }
        Some(sign * seconds as i32)
    }

    /// `GMT`, with an offset if one follows.
    pub(super) fn gmt_offset(&mut self) -> Option<i32> {
        self.word(b"GMT", true).then_some(())?;
        if !matches!(self.0, [b'+' | b'-', ..]) {
            return Some(0);
        }
        self.offset(OffsetStyle { least: 1, most: 3, colons: true, zero_is_z: false }, 1)
    }
}
