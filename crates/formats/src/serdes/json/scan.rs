//! Finds the members of an object or the items of an array, and leaves their own text unparsed.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, Visitor};
use serde_json::Deserializer as Parser;
use skep_base::{Error, Result};
use skep_values::{Field, print};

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
    let text = &data[..object.end as usize];
    let member = |key: &[u8], value| visit(&unquoted(key), span_in(text, value));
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
    labels: Vec<Label>,
}

impl Names {
    pub fn new(options: &Json, fields: &[Field]) -> Self {
        Self {
            options: options.clone(),
            keys: fields.iter().map(|field| options.key_of(field).into()).collect(),
            labels: fields
                .iter()
                .map(|field| Label::new(options.key_of(field).as_bytes()))
                .collect(),
        }
    }

    /// Fills `values` with one for each field. Of two members with one key, the last counts.
    pub fn find_values(&self, data: &[u8], object: Span, values: &mut [Span]) -> Result<()> {
        values.fill(Span::MISSING);
        let (mut expected, mut unknown) = (0, None);
        let text = &data[..object.end as usize];
        let end = tokens::enclosed(text, object.start as usize, *b"{}", |at| {
            let at = tokens::spaces(text, at);
            let (position, at) =
                match self.labels.get(expected).and_then(|label| label.end_in(text, at)) {
                    Some(end) => (Some(expected), end),
                    None => {
                        let (key, end) = tokens::key(text, at)?;
                        let key = unquoted(key);
                        let position = self.position(&key, expected);
                        if position.is_none() && !self.options.allows_unknown_keys {
                            unknown = Some(quote(&key));
                        }
                        (position, end)
                    }
                };
            let value = tokens::value(text, at, 0)?;
            if let Some(position) = position {
                values[position] = span_in(text, value.clone());
                expected = position + 1;
            }
            Some(value.end)
        });
        end.ok_or_else(|| malformed(&data[object.range()], "an object"))?;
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

/// A key as most files spell it, `"name":`, ready to be compared in one load.
struct Label {
    text: Vec<u8>,
    head: u128,
    head_mask: u128,
}

impl Label {
    fn new(key: &[u8]) -> Self {
        let mut text = Vec::new();
        print::quoted(key, &mut text);
        text.push(b':');
        let word = |byte: fn(u8) -> u8| {
            u128::from_le_bytes(std::array::from_fn(|at| text.get(at).map_or(0, |b| byte(*b))))
        };
        Self { head: word(|byte| byte), head_mask: word(|_| u8::MAX), text }
    }

    /// Where it ends, if it starts at `at`.
    #[inline]
    fn end_in(&self, text: &[u8], at: usize) -> Option<usize> {
        let rest = text.get(at..)?;
        let matches = match rest.first_chunk() {
            Some(head) if self.text.len() <= size_of::<u128>() => {
                u128::from_le_bytes(*head) & self.head_mask == self.head
            }
            _ => rest.starts_with(&self.text),
        };
        matches.then_some(at + self.text.len())
    }
}
