//! Time zones, named as Java names them.

use jiff::Timestamp;
use jiff::tz::{AmbiguousOffset, Offset, TimeZone};
use serde::{Deserialize, Serialize};
use skep_base::{Error, Result};

use crate::calendar::{NANOS_PER_SECOND, midnight, new_year, split_seconds};

pub(crate) const LEGACY_START: i128 = -2_208_988_800 * NANOS_PER_SECOND;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Zone {
    name: std::sync::Arc<str>,
    rules: TimeZone,
    /// The offset in seconds, if it never changes.
    fixed: Option<i32>,
}

impl Zone {
    pub fn utc() -> Zone {
        Zone::fixed("UTC", 0)
    }

    /// The zone that a setting names. Empty and `LOCAL` stand for the system's.
    pub fn named(name: &str) -> Result<Zone> {
        let name = name.trim();
        if name.is_empty() || name.eq_ignore_ascii_case("local") {
            return Ok(Zone::find_legacy(&Zone::system_name()).unwrap_or_else(Zone::utc));
        }
        Zone::find(name).or_else(|| Zone::find_legacy(name)).ok_or_else(|| {
            Error::semantic(format!(
                "'{name}' is not a time zone; give a name such as Europe/Paris, or an offset such as +02:00"
            ))
        })
    }

    /// From `TZ`, or else from the system.
    pub fn system_name() -> String {
        let variable = std::env::var("TZ").ok();
        let given = variable.and_then(|name| Zone::find_legacy(name.trim_start_matches(':')));
        match given {
            Some(zone) => zone.name().to_owned(),
            None => TimeZone::system().iana_name().unwrap_or("UTC").to_owned(),
        }
    }

    /// As `ZoneId.of`.
    pub fn find(name: &str) -> Option<Zone> {
        if matches!(name, "Z" | "UTC" | "GMT" | "UT" | "Etc/UTC" | "Etc/GMT") {
            return Some(Zone::fixed(name, 0));
        }
        for prefix in ["", "UTC", "GMT", "UT"] {
            if let Some(seconds) = name.strip_prefix(prefix).and_then(read_offset) {
                let offset = Zone::of_offset(seconds);
                let suffix = if seconds == 0 && !prefix.is_empty() { "" } else { offset.name() };
                return Some(Zone::fixed(&format!("{prefix}{suffix}"), seconds));
            }
        }
        // jiff ignores case, and Java does not.
        let rules = TimeZone::get(name).ok().filter(|rules| rules.iana_name() == Some(name))?;
        Some(Zone { name: name.into(), rules, fixed: None })
    }

    /// As `TimeZone.getTimeZone`, which knows three-letter names but no bare offsets.
    pub fn find_legacy(name: &str) -> Option<Zone> {
        if let Some((_, long)) = SHORT_NAMES.iter().find(|(short, _)| *short == name) {
            return Some(Zone { name: name.into(), ..Zone::find(long)? });
        }
        let Some(offset) = name.strip_prefix("GMT").filter(|rest| rest.starts_with(['+', '-']))
        else {
            let is_offset = name.trim_start_matches(['U', 'T', 'C']).starts_with(['+', '-']);
            return if is_offset { None } else { Zone::find(name) };
        };
        let digits = &offset[1..];
        let (hours, minutes) = match digits.split_once(':') {
            Some(parts) => Some(parts).filter(|(_, minutes)| minutes.len() == 2)?,
            None if digits.len() <= 2 => (digits, "0"),
            None => digits.split_at_checked(digits.len() - 2)?,
        };
        let (hours, minutes) = (hours.parse::<u8>().ok()?, minutes.parse::<u8>().ok()?);
        let seconds = i32::from(hours) * 3600 + i32::from(minutes) * 60;
        let seconds = if offset.starts_with('-') { -seconds } else { seconds };
        (hours < 24 && minutes < 60)
            .then(|| Zone::fixed(&format!("GMT{}{hours:02}:{minutes:02}", &offset[..1]), seconds))
    }

    /// Named as `ZoneOffset` names it.
    pub fn of_offset(seconds: i32) -> Zone {
        let (sign, size) = (if seconds < 0 { '-' } else { '+' }, seconds.abs());
        let name = match (size / 3600, size / 60 % 60, size % 60) {
            (0, 0, 0) => "Z".to_owned(),
            (hours, minutes, 0) => format!("{sign}{hours:02}:{minutes:02}"),
            (hours, minutes, rest) => format!("{sign}{hours:02}:{minutes:02}:{rest:02}"),
        };
        Zone::fixed(&name, seconds)
    }

    fn fixed(name: &str, seconds: i32) -> Zone {
        let rules = TimeZone::fixed(Offset::from_seconds(seconds).unwrap_or(Offset::UTC));
        Zone { name: name.into(), rules, fixed: Some(seconds) }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn rules(&self) -> &TimeZone {
        &self.rules
    }

    /// Seconds east of Greenwich, at an instant given in nanoseconds from the epoch.
    #[inline]
    pub fn offset_at(&self, instant: i128) -> i32 {
        self.fixed.unwrap_or_else(|| self.rules.to_offset(clamped(instant)).seconds())
    }

    /// What the wall clock shows at an instant.
    #[inline]
    pub fn to_local(&self, instant: i128) -> i128 {
        instant + i128::from(self.offset_at(instant)) * NANOS_PER_SECOND
    }

    /// As in `java.time`, a time that was skipped or came twice takes the offset from before the change.
    #[inline]
    pub fn to_instant(&self, local: i128) -> i128 {
        let offset = self.fixed.unwrap_or_else(|| self.offsets_of(local).0);
        local - i128::from(offset) * NANOS_PER_SECOND
    }

    /// As `java.util.TimeZone`, which gives times before 1900 today's standard offset.
    pub fn legacy_offset_at(&self, instant: i128) -> i32 {
        self.offset_at(if instant >= LEGACY_START { instant } else { self.standard_season() })
    }

    /// As `to_local`, by the rules of `java.util.TimeZone`.
    pub fn legacy_local(&self, instant: i128) -> i128 {
        instant + i128::from(self.legacy_offset_at(instant)) * NANOS_PER_SECOND
    }

    /// As `to_instant`, by the rules of `java.util.Calendar`.
    pub fn legacy_instant(&self, local: i128) -> i128 {
        local - i128::from(self.legacy_offset_of(local)) * NANOS_PER_SECOND
    }

    /// An instant of our own time at which the zone has no summer time.
    pub(crate) fn standard_season(&self) -> i128 {
        let [january, july] = [0, 182].map(|day| midnight(new_year(2030) + day));
        if self.offset_at(january) <= self.offset_at(july) { january } else { july }
    }

    /// As `java.util.Calendar`, where a time that came twice is the later one.
    pub fn legacy_offset_of(&self, local: i128) -> i32 {
        if local < LEGACY_START {
            return self.legacy_offset_at(local);
        }
        let (before, after) = self.offsets_of(local);
        before.min(after)
    }

    /// The offsets before and after the change that makes a wall-clock time unclear; else twice the same.
    fn offsets_of(&self, local: i128) -> (i32, i32) {
        let wall = Offset::UTC.to_datetime(clamped(local));
        match self.rules.to_ambiguous_timestamp(wall).offset() {
            AmbiguousOffset::Unambiguous { offset } => (offset.seconds(), offset.seconds()),
            AmbiguousOffset::Gap { before, after } | AmbiguousOffset::Fold { before, after } => {
                (before.seconds(), after.seconds())
            }
        }
    }

    /// Such as `PDT`.
    pub fn abbreviation(&self, instant: i128) -> String {
        match self.fixed {
            Some(_) => self.name.trim_start_matches("Etc/").to_owned(),
            None => self.rules.to_offset_info(clamped(instant)).abbreviation().to_owned(),
        }
    }
}

fn clamped(nanos: i128) -> Timestamp {
    let seconds = split_seconds(nanos).0;
    Timestamp::from_second(seconds).unwrap_or(if seconds < 0 {
        Timestamp::MIN
    } else {
        Timestamp::MAX
    })
}

/// `+h`, `+hh`, `+hhmm`, `+hh:mm`, `+hhmmss` or `+hh:mm:ss`, up to 18 hours.
fn read_offset(text: &str) -> Option<i32> {
    let (sign, rest) = text.as_bytes().split_first()?;
    let digits = match *rest {
        [h] => [b'0', h, b'0', b'0', b'0', b'0'],
        [h, i] => [h, i, b'0', b'0', b'0', b'0'],
        [h, i, m, n] | [h, i, b':', m, n] => [h, i, m, n, b'0', b'0'],
        [h, i, m, n, s, t] | [h, i, b':', m, n, b':', s, t] => [h, i, m, n, s, t],
        _ => return None,
    };
    if !matches!(sign, b'+' | b'-') || !digits.iter().all(u8::is_ascii_digit) {
        return None;
    }
    let pair = |at: usize| i32::from(digits[at] - b'0') * 10 + i32::from(digits[at + 1] - b'0');
    let seconds = pair(0) * 3600 + pair(2) * 60 + pair(4);
    (pair(2) < 60 && pair(4) < 60 && seconds <= 18 * 3600).then_some(if *sign == b'-' {
        -seconds
    } else {
        seconds
    })
}

const SHORT_NAMES: [(&str, &str); 28] = [
    ("ACT", "Australia/Darwin"),
    ("AET", "Australia/Sydney"),
    ("AGT", "America/Argentina/Buenos_Aires"),
    ("ART", "Africa/Cairo"),
    ("AST", "America/Anchorage"),
    ("BET", "America/Sao_Paulo"),
    ("BST", "Asia/Dhaka"),
    ("CAT", "Africa/Harare"),
    ("CNT", "America/St_Johns"),
    ("CST", "America/Chicago"),
    ("CTT", "Asia/Shanghai"),
    ("EAT", "Africa/Addis_Ababa"),
    ("ECT", "Europe/Paris"),
    ("EST", "-05:00"),
    ("HST", "-10:00"),
    ("IET", "America/Indiana/Indianapolis"),
    ("IST", "Asia/Kolkata"),
    ("JST", "Asia/Tokyo"),
    ("MIT", "Pacific/Apia"),
    ("MST", "-07:00"),
    ("NET", "Asia/Yerevan"),
    ("NST", "Pacific/Auckland"),
    ("PLT", "Asia/Karachi"),
    ("PNT", "America/Phoenix"),
    ("PRT", "America/Puerto_Rico"),
    ("PST", "America/Los_Angeles"),
    ("SST", "Pacific/Guadalcanal"),
    ("VST", "Asia/Ho_Chi_Minh"),
];

impl Default for Zone {
    fn default() -> Zone {
        Zone::utc()
    }
}

impl PartialEq for Zone {
    fn eq(&self, other: &Zone) -> bool {
        self.name == other.name
    }
}

impl TryFrom<String> for Zone {
    type Error = Error;

    fn try_from(name: String) -> Result<Zone> {
        Zone::named(&name)
    }
}

impl From<Zone> for String {
    fn from(zone: Zone) -> String {
        zone.name().to_owned()
    }
}
