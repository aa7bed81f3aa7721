//! One JSON object to a line: the `JsonSerDe`s of Hive, HCatalog and OpenX.

mod decode;
mod encode;
mod leaf;
mod scan;
mod tokens;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use skep_base::{Error, Result};
use skep_values::Field;

use self::scan::Names;
use crate::Properties;
use crate::summary::quote;
use crate::text::{
    FieldDecoder, FieldEncoder, Layout, LineSplitter, Punctuation, RowSyntax, Span, TextColumn,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum JsonDialect {
    /// HCatalog's is the same.
    Hive,
    OpenX,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Json {
    dialect: JsonDialect,
    /// The key of each field that has another name.
    keys: BTreeMap<String, String>,
    ignores_case: bool,
    dots_match_underscores: bool,
    allows_empty_lines: bool,
    allows_malformed_lines: bool,
    allows_unknown_keys: bool,
    /// Whether an object or an array may be read as a STRING.
    stringifies: bool,
    binary_is_base64: bool,
    timestamp_formats: Vec<String>,
}

impl Json {
    pub fn from_properties(properties: &Properties, dialect: JsonDialect) -> Self {
        let is_openx = dialect == JsonDialect::OpenX;
        let openx_flag = |name: &str| properties.flag(name).filter(|_| is_openx);
        let mapping = |(name, key): (&String, &String)| {
            Some((name.strip_prefix("mapping.").filter(|_| is_openx)?.to_lowercase(), key.clone()))
        };
        let binary_format = properties.get("json.binary.format");
        Self {
            dialect,
            keys: properties.table.iter().filter_map(mapping).collect(),
            ignores_case: openx_flag("case.insensitive").unwrap_or(true),
            dots_match_underscores: openx_flag("dots.in.keys").unwrap_or(false),
            allows_empty_lines: properties.flag("text.null.empty.line").unwrap_or(is_openx),
            allows_malformed_lines: openx_flag("ignore.malformed.json").unwrap_or(false),
            allows_unknown_keys: properties.flag("text.ignore.extra.fields").unwrap_or(true),
            stringifies: properties.flag("json.stringify.complex.fields").unwrap_or(true),
            binary_is_base64: !binary_format
                .is_some_and(|format| format.eq_ignore_ascii_case("rawstring")),
            timestamp_formats: properties.timestamp_formats(),
        }
    }

    fn key_of<'a>(&'a self, field: &'a Field) -> &'a str {
        self.keys.get(&field.name.to_lowercase()).unwrap_or(&field.name)
    }
}

#[typetag::serde]
impl RowSyntax for Json {
    fn layout(&self) -> Layout {
        Layout { reports_shape: false, ..Layout::delimited_by(b',') }
    }

    fn decoder(&self, field: &Field) -> Result<Box<dyn FieldDecoder>> {
        decode::decoder(self, &field.ty)
    }

    fn encoder(&self, field: &Field) -> Result<Box<dyn FieldEncoder>> {
        Ok(Box::new(encode::Encoder { options: self.clone(), field: field.clone() }))
    }

    fn splitter(&self, fields: &[Field], wanted: &[bool]) -> Result<Option<Box<dyn LineSplitter>>> {
        Ok(Some(Box::new(Splitter {
            options: self.clone(),
            names: Names::new(self, fields),
            wanted: wanted.to_vec(),
            values: vec![Span::MISSING; fields.len()],
        })))
    }

    fn quotes_strings(&self) -> bool {
        true
    }

    fn punctuation(&self) -> Punctuation {
        Punctuation { before: b"{".into(), between: b",".into(), after: b"}".into() }
    }
}

struct Splitter {
    options: Json,
    names: Names,
    wanted: Vec<bool>,
    values: Vec<Span>,
}

impl Splitter {
    fn find_values(&mut self, line: &[u8]) -> Result<()> {
        let is_utf8 = line.is_ascii() || simdutf8::basic::from_utf8(line).is_ok();
        let outcome = match is_utf8 {
            true => self.names.find_values(line, Span::new(0..line.len()), &mut self.values),
            false => Err(Error::execution(format!("{} is not UTF-8", quote(line)))),
        };
        outcome.map_err(|error| {
            let advice = match line.contains(&0) {
                true => "the file looks like UTF-16, so convert it to UTF-8",
                false => "each line must hold one whole JSON object, in UTF-8",
            };
            Error::execution(format!("{error}; {advice}"))
        })
    }
}

impl LineSplitter for Splitter {
    fn split(&mut self, line: &[u8], cells: &mut TextColumn) -> Result<bool> {
        let mut fits = true;
        if line.trim_ascii().is_empty() {
            if !self.options.allows_empty_lines {
                return Err(Error::execution(
                    "the line is empty; the property 'text.null.empty.line'='true' reads it as a row of NULLs",
                ));
            }
            self.values.fill(Span::MISSING);
        } else if let Err(error) = self.find_values(line) {
            if !self.options.allows_malformed_lines {
                return Err(error);
            }
            self.values.fill(Span::MISSING);
            fits = false;
        }
        for (span, wanted) in self.values.iter().zip(&self.wanted) {
            match line.get(span.range()).filter(|_| *wanted) {
                Some(value) => cells.push(value),
                None => cells.push_missing(),
            }
        }
        Ok(fits)
    }

    fn objection(&self, _: &[u8]) -> Option<&'static str> {
        Some("is not a JSON object, and is read as a row of NULLs")
    }
}
