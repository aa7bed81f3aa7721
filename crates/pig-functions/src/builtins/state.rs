//! What a built-in keeps between rows, and how it takes its arguments.

use std::fmt::Display;

use skep_base::{Error, Result};
use skep_values::regex::Searcher;

use super::Call;
use crate::data::{Datum, Entries};
use crate::time::{DateTime, Pattern, Zone};

/// Why a row has no value. With `?`, a null argument makes a null result.
pub enum Stop {
    Null,
    Failed(String),
}

pub type Outcome<'a> = Result<Datum<'a>, Stop>;

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Failed(error.message)
    }
}

pub fn failed(why: impl Display) -> Stop {
    Stop::Failed(why.to_string())
}

/// What was made from the last text, which is nearly always a constant.
pub struct Cached<T>(Option<(String, T)>);

impl<T> Cached<T> {
    pub fn get(&mut self, text: &str, make: impl FnOnce(&str) -> Result<T>) -> Result<&mut T> {
        let entry = match self.0.take() {
            Some(entry) if entry.0 == text => entry,
            _ => (text.to_owned(), make(text)?),
        };
        Ok(&mut self.0.insert(entry).1)
    }
}

pub struct State {
    pub call: Call,
    pub zone: Zone,
    pub stream: usize,
    pub count: u64,
    pub random: fastrand::Rng,
    pub searchers: Cached<Searcher>,
    pub patterns: Cached<Pattern>,
    pub zones: Cached<Zone>,
    pub file: Cached<Vec<u8>>,
}

impl State {
    pub fn new(call: &Call, stream: usize) -> Result<Self> {
        let seed =
            [call.site, stream as u64].iter().fold(call.settings.now as u64, |seed, part| {
                fastrand::Rng::with_seed(seed).u64(..) ^ part
            });
        Ok(Self {
            call: call.clone(),
            zone: Zone::named(&call.settings.zone)?,
            stream,
            count: 0,
            random: fastrand::Rng::with_seed(seed),
            searchers: Cached(None),
            patterns: Cached(None),
            zones: Cached(None),
            file: Cached(None),
        })
    }

    pub fn option(&self, index: usize) -> Option<&str> {
        self.call.constructor.get(index).map(String::as_str)
    }

    /// Java's `Boolean.parseBoolean` of a constructor's argument.
    pub fn flag(&self, index: usize) -> Option<bool> {
        self.option(index).map(|text| text.eq_ignore_ascii_case("true"))
    }
}

/// Each gives [`Stop::Null`] for a value of another type too, as most of Pig's functions do.
impl<'a> Datum<'a> {
    pub(super) fn str(&self) -> Result<&str, Stop> {
        if let Self::Text(text) = self { Ok(text) } else { Err(Stop::Null) }
    }

    pub(super) fn int(&self) -> Result<i32, Stop> {
        if let Self::Int(number) = self { Ok(*number) } else { Err(Stop::Null) }
    }

    pub(super) fn long(&self) -> Result<i64, Stop> {
        if let Self::Long(number) = self { Ok(*number) } else { Err(Stop::Null) }
    }

    /// Of any number, or of bytes that spell one.
    pub(super) fn double(&self) -> Result<f64, Stop> {
        match crate::data::convert(self.clone(), &skep_piglatin::Type::Double, Zone::UTC)? {
            Self::Double(number) => Ok(number),
            _ => Err(Stop::Null),
        }
    }

    pub(super) fn time(&self) -> Result<DateTime, Stop> {
        if let Self::DateTime(time) = self { Ok(*time) } else { Err(Stop::Null) }
    }

    pub(super) fn bag(&self) -> Result<&[Datum<'a>], Stop> {
        match self {
            Self::Bag(tuples) => Ok(tuples),
            Self::Null => Err(Stop::Null),
            other => Err(failed(format!("expected a bag, but got a {}", other.ty().keyword()))),
        }
    }

    pub(super) fn entries(&self) -> Result<&Entries<'a>, Stop> {
        if let Self::Map(entries) = self { Ok(entries) } else { Err(Stop::Null) }
    }

    pub(super) fn present(&self) -> Result<&Self, Stop> {
        if self.is_null() { Err(Stop::Null) } else { Ok(self) }
    }
}
