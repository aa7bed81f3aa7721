//! The table property `timestamp.formats`: other spellings that a timestamp's field may have.

use skep_base::Result;

use super::{Dialect, Pattern, Resolver, modern};
use crate::{Zone, decimal, parse};

const MILLISECOND: i128 = 1_000_000;

#[derive(Clone, Debug, Default)]
pub struct TimestampFormats {
    takes_millis: bool,
    /// Each tells whether case is ignored.
    patterns: Vec<(Pattern, bool)>,
}

impl TimestampFormats {
    /// Each is a pattern, or one of the words `millis`, `iso8601` and `rfc1123`.
    pub fn new(formats: &[String]) -> Result<Self> {
        let mut all = Self::default();
        for format in formats {
            let pattern = match format.as_str() {
                "millis" => {
                    all.takes_millis = true;
                    continue;
                }
                "iso8601" => {
                    "uuuu-MM-dd'T'HH:mm:ss[.[SSSSSSSSS][SSSSSSSS][SSSSSSS][SSSSSS][SSSSS][SSSS][SSS][SS][S]]X"
                }
                "rfc1123" => "[EEE, ]d MMM uuuu HH:mm[:ss] [O][xx]",
                pattern => pattern,
            };
            let compiled = Pattern::new(pattern, Dialect::Modern(Resolver::Smart))?;
            all.patterns.push((compiled, pattern != format));
        }
        Ok(all)
    }

    /// A pattern keeps only milliseconds, and gives UTC where the text has a zone. The usual spelling
    /// is tried last.
    pub fn timestamp(&self, text: &[u8]) -> Option<i128> {
        // Hive does not look at a field that is too short for a date, whatever the formats.
        (text.len() >= 8).then_some(())?;
        let millis = || {
            let (digits, scale) = parse::exact_decimal(text).filter(|_| self.takes_millis)?;
            Some(
                i128::from(i64::try_from(decimal::truncate(digits, scale, 0)?).ok()?) * MILLISECOND,
            )
        };
        let by_pattern =
            || self.readings(text).find_map(|it| it.own_instant().or(it.local_or_epoch()));
        let found = millis().or_else(by_pattern);
        found.map(|nanos| nanos - nanos.rem_euclid(MILLISECOND)).or_else(|| parse::timestamp(text))
    }

    pub fn timestamp_local_tz(&self, text: &[u8], zone: &Zone) -> Option<i128> {
        let found = self.readings(text).find_map(|reading| reading.instant(zone));
        found.or_else(|| parse::timestamp_local_tz(text, zone))
    }

    fn readings(&self, text: &[u8]) -> impl Iterator<Item = modern::Reading> {
        self.patterns.iter().filter_map(move |(pattern, ignores_case)| {
            modern::read(&pattern.items, text, *ignores_case, Resolver::Smart)
        })
    }
}
