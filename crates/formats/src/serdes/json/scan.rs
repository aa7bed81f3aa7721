//! Finds the members of an object or the items of an array, and leaves their own text unparsed.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, Visitor};
use serde_json::Deserializer as Parser;
use skep_base::{Error, Result};
use skep_values::Field;

use super::{Json, tokens};
use crate::summary::quote;
use crate::text::Span;

/// Hands the bytes of a string, with its escapes resolved, to a function.
struct Unescaped<F>(F);

impl<'de, T, F: FnOnce(&[u8]) -> T> DeserializeSeed<'de> for Unescaped<F> {
    type Value = T;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<T, D::Error> {
        deserializer.deserialize_bytes(self)
    }
}

impl<T, F: FnOnce(&[u8]) -> T> Visitor<'_> for Unescaped<F> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a string")
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<T, E> {
        Ok(self.0(bytes))
    }
}

/// Says why `text` is not `what`.
#[cold]
fn malformed(text: &[u8], what: &str) -> Error {
    let openings = text.iter().filter(|byte| b"[{".contains(byte)).count();
    let cause = match Parser::from_slice(text).into_iter::<IgnoredAny>().next() {
        Some(Err(error)) => format!("is malformed ({error})").replace(" line 1 ", " "),
        _ if openings < tokens::MAX_DEPTH => format!("is not {what}"),
        _ => format!("is not {what} with at most {} levels of nesting", tokens::MAX_DEPTH),
    };
    Error::execution(format!("{} {cause}", quote(text)))
}

/// JSON's `null` is a missing cell.
#[inline]
fn span_in(data: &[u8], value: Range<usize>) -> Span {
    if data[value.start] == b'n' { Span::MISSING } else { Span::new(value) }
}

/// Gives `visit` each key, unquoted, with its value. Like Hive, it ignores what follows the object.
#[inline]
pub fn for_each_member(
    data: &[u8],
    object: Span,
    mut visit: impl FnMut(&[u8], Span),
) -> Result<()> {
    for_each_quoted_member(data, object, |key, value| visit(&unquoted(key), value))
}

#[inline]
fn for_each_quoted_member(
    data: &[u8],
    object: Span,
    mut visit: impl FnMut(&[u8], Span),
) -> Result<()> {
    let text = &data[..object.end as usize];
    let member = |key: &[u8], value| visit(key, span_in(text, value));
    let end = tokens::object(text, object.start as usize, 0, member);
    end.map(drop).ok_or_else(|| malformed(&data[object.range()], "an object"))
}

pub fn push_items(data: &[u8], array: Span, items: &mut Vec<Span>) -> Result<()> {
    let text = &data[..array.end as usize];
    let end = tokens::array(text, array.start as usize, 0, |item| items.push(span_in(text, item)));
    end.map(drop).ok_or_else(|| malformed(&data[array.range()], "an array"))
}

/// The content of a well-formed string, which has its quotes. Half of a surrogate pair becomes `?`, as in Java.
pub fn unquoted(string: &[u8]) -> Cow<'_, [u8]> {
    let content = &string[1..string.len() - 1];
    if !content.contains(&b'\\') {
        return content.into();
    }
    let repair = |mut bytes: &[u8]| {
        let mut output = Vec::with_capacity(bytes.len());
        while let Some(at) = bytes.windows(3).position(|three| three[0] == 0xed && three[1] >= 0xa0)
        {
            output.extend_from_slice(&bytes[..at]);
            output.push(b'?');
            bytes = &bytes[at + 3..];
        }
        output.extend_from_slice(bytes);
        output
    };
    Unescaped(repair)
        .deserialize(&mut Parser::from_slice(string))
        .map_or(content.into(), Cow::Owned)
}

/// Matches the keys of objects with the fields of a row or a struct.
pub struct Names {
    options: Json,
    keys: Vec<Vec<u8>>,
}

impl Names {
    pub fn new(options: &Json, fields: &[Field]) -> Self {
        Self {
            options: options.clone(),
            keys: fields.iter().map(|field| options.key_of(field).into()).collect(),
        }
    }

    /// Fills `values` with one for each field. Of two members with one key, the last counts.
    pub fn find_values(&self, data: &[u8], object: Span, values: &mut [Span]) -> Result<()> {
        values.fill(Span::MISSING);
        let (mut expected, mut unknown) = (0, None);
        for_each_quoted_member(data, object, |key, value| {
            let is_expected = |name: &Vec<u8>| same_key(&key[1..key.len() - 1], name);
            let position = match self.keys.get(expected).is_some_and(is_expected) {
                true => Some(expected),
                false => self.position(&unquoted(key), expected),
            };
            match position {
                Some(position) => (values[position], expected) = (value, position + 1),
                None if !self.options.allows_unknown_keys => unknown = Some(quote(&unquoted(key))),
                None => {}
            }
        })?;
        unknown
            .map_or(Ok(()), |key| Err(Error::execution(format!("the key {key} matches no field"))))
    }

    /// Keys mostly come in the order of the fields, so the search starts at the one that is expected.
    fn position(&self, key: &[u8], expected: usize) -> Option<usize> {
        let Json { ignores_case, dots_match_underscores, .. } = self.options;
        let same = |(name, key): (&u8, &u8)| {
            name == key
                || (ignores_case && name.eq_ignore_ascii_case(key))
                || (dots_match_underscores && (*name, *key) == (b'_', b'.'))
        };
        let matches = |position: &usize| {
            let name = &self.keys[*position];
            name.len() == key.len() && (name == key || name.iter().zip(key).all(same))
        };
        (expected..self.keys.len()).chain(0..expected).find(matches).or_else(|| {
            // Older versions of Hive wrote the internal names of columns.
            let position = std::str::from_utf8(key.strip_prefix(b"_col")?).ok()?.parse().ok();
            position.filter(|position| *position < self.keys.len())
        })
    }
}

/// `==` in two overlapping loads, since a call to `memcmp` takes longer than a usual key does.
#[inline]
fn same_key(key: &[u8], name: &[u8]) -> bool {
    fn ends<const SIZE: usize>(key: &[u8], name: &[u8]) -> bool {
        (key.first_chunk::<SIZE>() == name.first_chunk())
            & (key.last_chunk::<SIZE>() == name.last_chunk())
    }
    key.len() == name.len()
        && match key.len() {
            2..4 => ends::<2>(key, name),
            4..8 => ends::<4>(key, name),
            8..=16 => ends::<8>(key, name),
            _ => key == name,
        }
}
