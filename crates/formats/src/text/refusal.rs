//! Refuses to write a value that would split or shift its row, which Hive does in silence.

use memchr::memmem::Finder;
use skep_base::{Error, Result};
use skep_values::Field;

use super::TextColumn;
use crate::summary::quote;

/// The setting that lets a table be written with values that will not read back as they were.
pub const ALLOW_DELIMITERS_SETTING: &str = "skep.text.allow.delimiters.in.values";

#[derive(Default)]
pub struct Refusals {
    pub line_breaks: bool,
    /// Refused in any field but the last.
    pub delimiter: Option<Vec<u8>>,
    /// Whether `ESCAPED BY` is a way out.
    pub can_escape: bool,
}

impl Refusals {
    pub(super) fn check(&self, field: &Field, is_last: bool, column: &TextColumn) -> Result<()> {
        // One search of the whole column clears it, almost always.
        let first_that = |holds: &dyn Fn(&[u8]) -> bool| {
            holds(&column.bytes)
                .then(|| column.cells().iter().flatten().find(|cell| holds(cell)))?
        };
        if self.line_breaks
            && let Some(cell) = first_that(&|text| memchr::memchr2(b'\n', b'\r', text).is_some())
        {
            let property = " and the property 'serialization.escape.crlf'='true'";
            return Err(self.error(
                field,
                cell,
                "a line break, which would split its row",
                property,
            ));
        }
        if let Some(delimiter) = self.delimiter.as_ref().filter(|_| !is_last).map(Finder::new)
            && let Some(cell) = first_that(&|text| delimiter.find(text).is_some())
        {
            let culprit =
                format!("the delimiter {}, which would shift its row", quote(delimiter.needle()));
            return Err(self.error(field, cell, &culprit, ""));
        }
        Ok(())
    }

    fn error(&self, field: &Field, cell: &[u8], culprit: &str, property: &str) -> Error {
        let escaping = match self.can_escape {
            true => format!("declare the table with ESCAPED BY '\\\\'{property}, or "),
            false => String::new(),
        };
        Error::execution(format!(
            "the value {} of column {} holds {culprit}: {escaping}store the table in another format, such as \
             RCFILE, or SET {ALLOW_DELIMITERS_SETTING}=true to write it as Hive does",
            quote(cell),
            field.name,
        ))
    }
}
