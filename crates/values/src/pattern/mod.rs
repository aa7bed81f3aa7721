//! Java's patterns for dates and times, in the dialects of `DateTimeFormatter` and `SimpleDateFormat`,
//! as Java 8 reads them in American English.

mod compile;
mod field;
mod fixed;
mod format;
mod modern;
mod simple;
mod stored;
mod zones;

use serde::{Deserialize, Serialize};
use skep_base::{Error, Result};

pub use stored::TimestampFormats;

use crate::Zone;

use field::Field;
use fixed::Fixed;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// `java.time.format.DateTimeFormatter`.
    Modern(Resolver),
    /// `java.text.SimpleDateFormat`, whose calendar is Julian before 1582.
    Simple,
    /// `SimpleDateFormat` with the Gregorian calendar throughout.
    SimpleProleptic,
}

/// What becomes of 30 February: `java.time.format.ResolverStyle`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Resolver {
    /// It is refused.
    Strict,
    /// It is the month's last day.
    #[default]
    Smart,
    /// It runs on into March.
    Lenient,
}

impl Resolver {
    /// By the value of `hive.datetime.formatter.resolver.style`.
    pub fn named(name: Option<&str>) -> Resolver {
        match name.map(str::to_ascii_lowercase).as_deref() {
            Some("strict") => Resolver::Strict,
            Some("lenient") => Resolver::Lenient,
            _ => Resolver::Smart,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Pattern {
    dialect: Dialect,
    items: Vec<Item>,
    fixed: Option<Fixed>,
}

#[derive(Clone, Debug)]
enum Item {
    Literal(Vec<u8>),
    Number(Number),
    /// The last two digits of a year.
    ShortYear(Field),
    /// So many digits of the second's fraction.
    Fraction(usize),
    Name(Field, Length),
    ZoneId,
    ZoneName(Length),
    Offset(OffsetStyle),
    /// Such as `GMT+8`, or with `Length::Full` `GMT+08:00`.
    GmtOffset(Length),
    Optional(Vec<Item>),
    /// Spaces come before the item, up to this width.
    Padded(usize, Box<Item>),
}

#[derive(Clone, Copy, Debug)]
struct Number {
    field: Field,
    least: usize,
    most: usize,
    /// More digits than `least` need a plus.
    marks_excess: bool,
    /// Digits that reading must leave for the fields of fixed width that follow at once.
    reserved: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Length {
    Narrow,
    Short,
    Full,
}

#[derive(Clone, Copy, Debug)]
struct OffsetStyle {
    /// Of hours, minutes and seconds, how many are always written, and how many at most.
    least: usize,
    most: usize,
    colons: bool,
    zero_is_z: bool,
}

impl Pattern {
    pub fn new(pattern: &str, dialect: Dialect) -> Result<Pattern> {
        let items = compile::items(pattern, dialect).map_err(|why| {
            Error::execution(format!("'{pattern}' is not a valid date pattern: {why}"))
        })?;
        // A strict resolver wants an era beside the year.
        let fixed = Fixed::new(&items).filter(|_| dialect != Dialect::Modern(Resolver::Strict));
        Ok(Pattern { dialect, items, fixed })
    }

    /// Writes an instant, in nanoseconds from the epoch, as it is in `zone`.
    pub fn format(&self, instant: i128, zone: &Zone, out: &mut Vec<u8>) -> Result<()> {
        if self.fixed.as_ref().and_then(|fixed| fixed.write(zone.to_local(instant), out)).is_some()
        {
            return Ok(());
        }
        format::Moment::new(instant, zone, self.dialect).write_all(&self.items, out)
    }

    /// The instant that a text stands for, in `zone` unless it names its own. Case is ignored.
    pub fn parse(&self, text: &[u8], zone: &Zone) -> Option<i128> {
        if let Some(local) = self.fixed.as_ref().and_then(|fixed| fixed.read(text)) {
            return Some(match self.dialect {
                Dialect::Modern(_) => zone.to_instant(local),
                _ => zone.legacy_instant(local),
            });
        }
        match self.dialect {
            Dialect::Modern(resolver) => {
                modern::read(&self.items, text, true, resolver)?.instant_without_offset(zone)
            }
            dialect => simple::read(&self.items, text, zone, dialect),
        }
    }
}
