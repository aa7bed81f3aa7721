//! Functions of text.

pub(crate) mod chars;
pub(crate) mod cut;
pub(crate) mod join;
pub(crate) mod letters;
pub(crate) mod like;
pub(crate) mod masks;
pub(crate) mod regexp;
pub(crate) mod search;
pub(crate) mod sentences;

use foldhash::HashMap;
use skep_base::Result;
use skep_kernel::map;
use skep_values::Type;

use crate::definition::Scalar;

/// A function from its first argument's bytes to bytes. `convert` gives `false` for NULL.
pub(crate) fn converter(
    args: Vec<Type>,
    returns: Type,
    mut convert: impl FnMut(&[u8], &mut Vec<u8>) -> bool + Send + 'static,
) -> Scalar {
    Scalar::new(args, returns, move |args, rows| {
        let text = args[0].bytes();
        map::text(args, rows, |row, out| convert(text.at(row), out))
    })
}

/// The first place of `part`. In a short text, preparing a general search costs more than the search.
#[inline]
pub(crate) fn find(text: &[u8], part: &[u8]) -> Option<usize> {
    match part {
        [byte] => memchr::memchr(*byte, text),
        [first, rest @ ..] if text.len() <= 256 => {
            memchr::memchr_iter(*first, text).find(|&place| {
                text.get(place + 1..place + part.len()).is_some_and(|after| after.iter().eq(rest))
            })
        }
        _ => memchr::memmem::find(text, part),
    }
}

/// Patterns that have been compiled. Most calls have one, but a join with a table of rules cycles through many.
pub(crate) struct Compiled<T> {
    compile: fn(&[u8]) -> Result<T>,
    patterns: Vec<(Vec<u8>, T)>,
    places: HashMap<Vec<u8>, usize>,
    last: usize,
}

impl<T> Compiled<T> {
    const LIMIT: usize = 1024;

    pub fn new(compile: fn(&[u8]) -> Result<T>) -> Self {
        Self { compile, patterns: Vec::new(), places: HashMap::default(), last: 0 }
    }

    #[inline]
    pub fn get(&mut self, source: &[u8]) -> Result<&mut T> {
        if self.patterns.get(self.last).is_none_or(|(last, _)| last != source) {
            self.last = self.find(source)?;
        }
        Ok(&mut self.patterns[self.last].1)
    }

    fn find(&mut self, source: &[u8]) -> Result<usize> {
        if let Some(&place) = self.places.get(source) {
            return Ok(place);
        }
        if self.patterns.len() == Self::LIMIT {
            *self = Self::new(self.compile);
        }
        self.patterns.push((source.to_vec(), (self.compile)(source)?));
        self.places.insert(source.to_vec(), self.patterns.len() - 1);
        Ok(self.patterns.len() - 1)
    }
}
