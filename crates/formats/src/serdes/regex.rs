//! Hive's `RegexSerDe`: each group of a regular expression is a column.

use std::sync::OnceLock;

use serde::{Deserialize, Serialize};
use skep_base::{Error, Result};
use skep_values::regex::{JavaRegex, Searcher};
use skep_values::{Field, Type};

use crate::Properties;
use crate::primitive::{self, Spelling};
use crate::text::{
    Charset, FieldDecoder, FieldEncoder, Layout, LineSplitter, RowSyntax, TextColumn,
};

#[derive(Debug, Serialize, Deserialize)]
pub struct RegexRows {
    pattern: String,
    charset: Option<Charset>,
    /// Once for all the files of a table.
    #[serde(skip)]
    compiled: OnceLock<Result<JavaRegex>>,
}

impl RegexRows {
    pub fn from_properties(properties: &Properties) -> Result<Self> {
        let pattern = properties.get("input.regex");
        let pattern =
            pattern.ok_or_else(|| Error::semantic("RegexSerDe needs the property input.regex"))?;
        let ignores_case = properties.flag("input.regex.case.insensitive") == Some(true);
        let pattern = format!("(?s{}){pattern}", if ignores_case { "i" } else { "" });
        let rows = Self { pattern, charset: properties.charset()?, compiled: OnceLock::new() };
        rows.regex()?;
        Ok(rows)
    }

    fn regex(&self) -> Result<&JavaRegex> {
        self.compiled.get_or_init(|| JavaRegex::whole(&self.pattern)).as_ref().map_err(Error::clone)
    }
}

#[typetag::serde]
impl RowSyntax for RegexRows {
    fn layout(&self) -> Layout {
        Layout { charset: self.charset, ..Layout::delimited_by(b' ') }
    }

    fn decoder(&self, field: &Field) -> Result<Box<dyn FieldDecoder>> {
        primitive::decoder(&field.ty, &Spelling { whole_integers: true, ..Spelling::default() })
    }

    fn encoder(&self, _: &Field) -> Result<Box<dyn FieldEncoder>> {
        Err(Error::unsupported("Writing through RegexSerDe"))
    }

    fn splitter(&self, fields: &[Field], wanted: &[bool]) -> Result<Option<Box<dyn LineSplitter>>> {
        let regex = self.regex()?;
        if regex.groups() != fields.len() {
            return Err(Error::execution(format!(
                "input.regex has {} groups, and the table has {} columns",
                regex.groups(),
                fields.len()
            )));
        }
        let types =
            fields.iter().zip(wanted).map(|(field, wanted)| wanted.then(|| field.ty.clone()));
        Ok(Some(Box::new(Splitter { searcher: regex.searcher(), types: types.collect() })))
    }
}

struct Splitter {
    searcher: Searcher,
    /// Of the fields that are wanted.
    types: Vec<Option<Type>>,
}

impl LineSplitter for Splitter {
    fn split(&mut self, line: &[u8], cells: &mut TextColumn) -> Result<bool> {
        let matches = self.searcher.find_at(line, 0)?.is_some();
        for (number, ty) in self.types.iter().enumerate() {
            let group = self.searcher.group(number + 1).map(|range| &line[range]);
            match (ty.as_ref().filter(|_| matches), group) {
                // To `Boolean.valueOf`, all else is false, even a group that took no part.
                (Some(Type::Boolean), _)
                    if !group.is_some_and(|text| text.eq_ignore_ascii_case(b"true")) =>
                {
                    cells.push(b"false");
                }
                (Some(_), Some(text)) => cells.push(text),
                _ => cells.push_missing(),
            }
        }
        Ok(matches)
    }

    fn objection(&self, _: &[u8]) -> Option<&'static str> {
        Some("does not match input.regex from end to end, and is read as a row of NULLs")
    }
}
