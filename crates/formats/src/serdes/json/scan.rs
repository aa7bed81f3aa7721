//! Finds the members of an object or the items of an array, and leaves their own text unparsed.

use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;
use skep_base::{Error, Result};
use skep_values::Field;

use super::Json;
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

struct Members<K, V>(K, V);

impl<'de, T, K: FnMut(&[u8]) -> T, V: FnMut(T, &'de RawValue)> Visitor<'de> for Members<K, V> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut members: A) -> Result<(), A::Error> {
        while let Some(key) = members.next_key_seed(Unescaped(&mut self.0))? {
            self.1(key, members.next_value()?);
        }
        Ok(())
    }
}

struct Items<V>(V);

impl<'de, V: FnMut(&'de RawValue)> Visitor<'de> for Items<V> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an array")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<(), A::Error> {
        while let Some(item) = items.next_element()? {
            self.0(item);
        }
        Ok(())
    }
}

fn parser(text: &[u8]) -> Result<serde_json::Deserializer<serde_json::de::StrRead<'_>>> {
    let checked = simdutf8::basic::from_utf8(text);
    let checked = checked.map_err(|_| Error::execution(format!("{} is not UTF-8", quote(text))))?;
    Ok(serde_json::Deserializer::from_str(checked))
}

fn malformed(text: &[u8], error: serde_json::Error) -> Error {
    Error::execution(format!("{}: {}", quote(text), error.to_string().replace(" line 1 ", " ")))
}

/// JSON's `null` is a missing cell.
fn span_in(data: &[u8], value: &RawValue) -> Span {
    let start = value.get().as_ptr().addr() - data.as_ptr().addr();
    if value.get() == "null" { Span::MISSING } else { Span::new(start..start + value.get().len()) }
}

/// Gives `visit` what `read_key` makes of each key, with the value. Like Hive, it ignores what follows the object.
pub fn for_each_member<T>(
    data: &[u8],
    object: Span,
    read_key: impl FnMut(&[u8]) -> T,
    mut visit: impl FnMut(T, Span),
) -> Result<()> {
    let text = &data[object.range()];
    let members = Members(read_key, |key, value| visit(key, span_in(data, value)));
    parser(text)?.deserialize_map(members).map_err(|error| malformed(text, error))
}

pub fn push_items(data: &[u8], array: Span, items: &mut Vec<Span>) -> Result<()> {
    let text = &data[array.range()];
    let visitor = Items(|item| items.push(span_in(data, item)));
    parser(text)?.deserialize_seq(visitor).map_err(|error| malformed(text, error))
}

/// Appends the content of a string, which has its quotes. Half of a surrogate pair becomes `?`, as in Java.
pub fn unquote(string: &[u8], output: &mut Vec<u8>) -> Result<()> {
    if !string.contains(&b'\\') {
        output.extend_from_slice(&string[1..string.len() - 1]);
        return Ok(());
    }
    let append = |mut bytes: &[u8]| {
        while let Some(at) = bytes.windows(3).position(|three| three[0] == 0xed && three[1] >= 0xa0)
        {
            output.extend_from_slice(&bytes[..at]);
            output.push(b'?');
            bytes = &bytes[at + 3..];
        }
        output.extend_from_slice(bytes);
    };
    Unescaped(append).deserialize(&mut parser(string)?).map_err(|error| malformed(string, error))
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
        let position = |key: &[u8]| {
            let position = self.position(key, expected);
            match position {
                Some(position) => expected = position + 1,
                None if !self.options.allows_unknown_keys => unknown = Some(quote(key)),
                None => {}
            }
            position
        };
        for_each_member(data, object, position, |position, value| {
            if let Some(position) = position {
                values[position] = value;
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
