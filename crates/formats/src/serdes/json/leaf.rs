//! Reads primitive JSON values: each is respelt as a text field would be, by the coercions of its SerDe.

use arrow::array::ArrayRef;
use skep_base::{Error, Result};
use skep_values::{Type, Zone, parse, print};

use super::scan::{for_each_member, push_items, unquoted};
use super::{Json, JsonDialect};
use crate::primitive::{self, Spelling};
use crate::summary::quote;
use crate::text::{Cells, FieldDecoder, Span, TextColumn};

/// So many digits pass through a DOUBLE unchanged.
const EXACT_DIGITS: usize = 15;

pub struct LeafDecoder {
    ty: Type,
    dialect: JsonDialect,
    stringifies: bool,
    text: Box<dyn FieldDecoder>,
    respelt: TextColumn,
    /// Whether the content of a string is read as a text field would be.
    takes_strings: bool,
    /// The length up to which an integer is sure to be read as a text field would be.
    integer_length: usize,
}

impl LeafDecoder {
    pub fn new(options: &Json, ty: &Type) -> Result<Self> {
        let spelling = Spelling {
            decodes_base64: options.binary_is_base64,
            timestamp_formats: options.timestamp_formats.clone(),
            ..Spelling::default()
        };
        // Hive takes the time for one in UTC, whatever the session's zone.
        let read_as = if *ty == Type::TimestampLocalTz { &Type::Timestamp } else { ty };
        Ok(Self {
            ty: ty.clone(),
            dialect: options.dialect,
            stringifies: options.stringifies && *ty == Type::String,
            text: primitive::decoder(read_as, &spelling)?,
            respelt: TextColumn::default(),
            takes_strings: ty.is_text()
                || matches!(ty, Type::Decimal(..) | Type::Date)
                || (*ty == Type::Timestamp && options.dialect == JsonDialect::Hive),
            integer_length: match ty {
                Type::TinyInt => 2,
                Type::SmallInt => 4,
                Type::Int => 9,
                Type::BigInt | Type::String => 18,
                _ => 0,
            },
        })
    }

    /// The part of a cell that is its text already, as it is of nearly all.
    #[inline]
    fn as_it_is(&self, value: &[u8], span: Span, may_escape: bool) -> Option<Span> {
        let is_plain = match value[0] {
            b'"' => {
                let content = Span { start: span.start + 1, end: span.end - 1 };
                return (self.takes_strings && !(may_escape && value.contains(&b'\\')))
                    .then_some(content);
            }
            b't' | b'f' => matches!(self.ty, Type::Boolean),
            b'{' | b'[' => false,
            _ => match self.ty {
                Type::Float | Type::Double => true,
                Type::Decimal(..) => value.len() <= EXACT_DIGITS && value.iter().all(|b| *b < b'E'),
                _ => value.len() <= self.integer_length && is_integer(value),
            },
        };
        is_plain.then_some(span)
    }

    fn respell(&self, value: &[u8], output: &mut Vec<u8>) -> Result<()> {
        let start = output.len();
        match value[0] {
            b'{' | b'[' if self.stringifies => return self.compact(value, output),
            b'{' | b'[' => {
                return Err(Error::execution(format!("{} is no {}", quote(value), self.ty)));
            }
            b'"' => output.extend_from_slice(&unquoted(value)),
            _ if self.ty.is_text() || matches!(self.ty, Type::Decimal(..)) => {
                self.scalar_text(value, output)
            }
            _ => output.extend_from_slice(value),
        }
        let is_string = value[0] == b'"';
        let text = &output[start..];
        let coerced = match (self.dialect, &self.ty) {
            (JsonDialect::Hive, ty) => jackson_coercion(text, is_string, ty),
            (JsonDialect::OpenX, Type::Timestamp) => openx_timestamp(text),
            (JsonDialect::OpenX, _) => None,
        };
        if let Some(coerced) = coerced {
            output.truncate(start);
            output.extend(coerced);
        }
        Ok(())
    }

    /// Hive passes a number with a fraction or an exponent through a DOUBLE.
    fn scalar_text(&self, value: &[u8], output: &mut Vec<u8>) {
        let is_respelt = self.dialect == JsonDialect::Hive && !is_integer(value);
        match is_respelt.then(|| parse::double(value)).flatten() {
            Some(number) => print::double(number, output),
            None => output.extend_from_slice(value),
        }
    }

    /// The value with no white space.
    fn compact(&self, value: &[u8], output: &mut Vec<u8>) -> Result<()> {
        let (whole, mut keys, mut parts) = (Span::new(0..value.len()), Vec::new(), Vec::new());
        match value[0] {
            b'{' => for_each_member(value, whole, |key, part| {
                keys.push(key.to_vec());
                parts.push(part);
            })?,
            b'[' => push_items(value, whole, &mut parts)?,
            b'"' => {
                print::quoted(&unquoted(value), output);
                return Ok(());
            }
            _ => {
                self.scalar_text(value, output);
                return Ok(());
            }
        }
        output.push(value[0]);
        for (number, part) in parts.iter().enumerate() {
            output.extend((number > 0).then_some(b','));
            if let Some(key) = keys.get(number) {
                print::quoted(key, output);
                output.push(b':');
            }
            self.compact(value.get(part.range()).unwrap_or(b"null"), output)?;
        }
        output.extend(value.last());
        Ok(())
    }
}

impl FieldDecoder for LeafDecoder {
    fn decode(&mut self, cells: Cells, rejected: &mut Vec<u32>) -> Result<ArrayRef> {
        // One search of the whole block saves one for each string, unless a filter has left few of them.
        let is_few = cells.spans.len() < cells.data.len() / 256;
        let may_escape =
            !self.takes_strings || is_few || memchr::memchr(b'\\', cells.data).is_some();
        let mut spans = Vec::with_capacity(cells.spans.len());
        spans.extend(cells.iter().zip(cells.spans).map_while(|(cell, span)| {
            cell.map_or(Some(Span::MISSING), |cell| self.as_it_is(cell, *span, may_escape))
        }));
        if spans.len() == cells.spans.len() {
            return self.text.decode(Cells { spans: &spans, ..cells }, rejected);
        }
        let mut respelt = std::mem::take(&mut self.respelt);
        respelt.clear();
        for cell in cells.iter() {
            let mut outcome = Ok(());
            respelt.push_optional(|bytes| {
                cell.map(|cell| outcome = self.respell(cell, bytes)).is_some()
            });
            outcome?;
        }
        self.respelt = respelt;
        self.text.decode(self.respelt.cells(), rejected)
    }
}

fn is_integer(text: &[u8]) -> bool {
    text.strip_prefix(b"-").unwrap_or(text).iter().all(u8::is_ascii_digit)
}

/// Jackson's `asInt` and its kin never fail: they wrap around, or give 0 or false. `None` if `text` will do.
fn jackson_coercion(text: &[u8], is_string: bool, ty: &Type) -> Option<Vec<u8>> {
    let number = || match text {
        b"true" if !is_string => 1.0,
        _ => parse::double(text).unwrap_or(0.0),
    };
    let coerced = match ty {
        Type::Boolean if is_string => (text.trim_ascii() == b"true").to_string(),
        Type::Boolean if !text[0].is_ascii_alphabetic() => {
            (is_integer(text) && number() != 0.0).to_string()
        }
        Type::Float | Type::Double if is_string || text[0].is_ascii_alphabetic() => {
            let mut printed = Vec::new();
            print::double(number(), &mut printed);
            return Some(printed);
        }
        _ if ty.is_integer() => {
            let exact = is_integer(text).then(|| parse::integer::<i64>(text)).flatten();
            let wide = match exact {
                Some(exact) if is_string && *ty != Type::BigInt => {
                    i32::try_from(exact).unwrap_or(0).into()
                }
                Some(exact) => exact,
                None if *ty == Type::BigInt => number() as i64,
                None => (number() as i32).into(),
            };
            let narrow = match ty {
                Type::TinyInt => (wide as i8).into(),
                Type::SmallInt => (wide as i16).into(),
                Type::Int => (wide as i32).into(),
                _ => wide,
            };
            (exact != Some(narrow)).then(|| narrow.to_string())?
        }
        _ => return None,
    };
    Some(coerced.into_bytes())
}

/// OpenX also takes ISO times with a zone, and seconds or, from 13 digits on, milliseconds since the epoch.
fn openx_timestamp(text: &[u8]) -> Option<Vec<u8>> {
    let nanos = if text.contains(&b'T') {
        let spaced: Vec<u8> =
            text.iter().map(|byte| if *byte == b'T' { b' ' } else { *byte }).collect();
        parse::timestamp_local_tz(&spaced, &Zone::utc())?
    } else if is_integer(text) && text.len() >= 13 {
        parse::decimal(text, 21, 6)?
    } else {
        parse::decimal(text, 21, 9)?
    };
    let mut printed = Vec::new();
    print::timestamp(nanos, &mut printed);
    Some(printed)
}
