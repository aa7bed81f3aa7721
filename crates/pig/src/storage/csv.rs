//! Piggybank's CSVExcelStorage and CSVLoader. Their handling of stray quotes is their own, so no CSV library will do.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use skep_base::{Console, Result};
use skep_pig_functions::data::Datum;

use super::records::LineParser;
use crate::bind::invalid;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
enum LineBreaks {
    Unchanged,
    Unix,
    Windows,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Csv {
    delimiter: u8,
    /// CSVLoader, to which `""` is an empty field; to CSVExcelStorage it is too, but `a""b` is `a"b`.
    is_plain: bool,
    pub is_multiline: bool,
    line_breaks: LineBreaks,
    pub skips_header: bool,
    pub writes_header: bool,
}

impl Csv {
    pub const PLAIN: Csv = Csv {
        delimiter: b',',
        is_plain: true,
        is_multiline: false,
        line_breaks: LineBreaks::Unchanged,
        skips_header: false,
        writes_header: false,
    };

    pub fn of(arguments: &[String]) -> Result<Self> {
        let delimiter = arguments.first().map_or(Ok(b','), |text| super::delimiter(text))?;
        let mut csv = Self { delimiter, is_plain: false, ..Self::PLAIN };
        for (position, word) in arguments.iter().enumerate().skip(1) {
            match (position, word.to_ascii_uppercase().as_str()) {
                (1, "YES_MULTILINE") => csv.is_multiline = true,
                (2, "UNIX") => csv.line_breaks = LineBreaks::Unix,
                (2, "WINDOWS") => csv.line_breaks = LineBreaks::Windows,
                (3, "SKIP_INPUT_HEADER") => csv.skips_header = true,
                (3, "WRITE_OUTPUT_HEADER") => csv.writes_header = true,
                (1, "NO_MULTILINE")
                | (2, "NOCHANGE")
                | (3, "DEFAULT" | "READ_INPUT_HEADER" | "SKIP_OUTPUT_HEADER") => {}
                _ => {
                    return Err(invalid(
                        1200,
                        format!(
                            "CSVExcelStorage does not take '{word}' as argument {}",
                            position + 1
                        ),
                    ));
                }
            }
        }
        Ok(csv)
    }

    /// As `parser`, for a schema of several fields: warns if the first line has only one, and of the first empty row.
    pub fn watchful_parser(self, file: String, console: Arc<dyn Console>) -> LineParser {
        let (delimiter, mut parse, mut is_first) = (self.delimiter, self.parser(), true);
        let mut has_warned = false;
        Box::new(move |line, tuples| {
            if std::mem::take(&mut is_first)
                && !line.contains(&delimiter)
                && let Some(&other) = line.iter().find(|byte| b",;\t|".contains(byte))
            {
                let (delimiter, other) = (char::from(delimiter), char::from(other));
                console.warn(&format!("Warning: {file} is read with the delimiter {delimiter:?}, and seems to have {other:?}"));
            }
            // An empty line inside quotes ends no tuple.
            let before = tuples.count;
            parse(line, tuples)?;
            if !has_warned && tuples.count > before && line.iter().all(|&byte| byte == delimiter) {
                has_warned = true;
                console.warn(&format!(
                    "Warning: {file} has empty rows, each of which gives a tuple with no values"
                ));
            }
            Ok(())
        })
    }

    pub fn parser(self) -> LineParser {
        let mut pending = Vec::new();
        Box::new(move |line, tuples| {
            if pending.is_empty() && !line.contains(&b'"') {
                let mut fields: Vec<_> =
                    line.split(|&byte| byte == self.delimiter).map(Datum::bytes).collect();
                fields.truncate(
                    fields.len()
                        - usize::from(
                            self.is_plain && line.last().is_none_or(|&last| last == b','),
                        ),
                );
                return tuples.push(fields);
            }
            // A line that only goes on with an open field is not worth splitting the record again.
            let may_end = pending.is_empty() || line.contains(&b'"');
            pending.extend_from_slice(line);
            if let Some(fields) = may_end.then(|| self.split(&pending)).flatten() {
                pending.clear();
                return tuples.push(fields);
            }
            pending.push(b'\n');
            Ok(())
        })
    }

    /// `None` where a quoted field goes on in the next line.
    fn split(&self, record: &[u8]) -> Option<Vec<Datum<'static>>> {
        let (mut fields, mut field) = (Vec::new(), Vec::new());
        let (mut is_quoted, mut is_closed, mut is_started) = (false, false, false);
        let mut bytes = record.iter().copied().peekable();
        while let Some(byte) = bytes.next() {
            let was_started = std::mem::replace(&mut is_started, true);
            match byte {
                b'"' if !is_quoted
                    && (self.is_plain || !was_started || bytes.peek() != Some(&b'"')) =>
                {
                    (is_quoted, is_closed) = (true, false)
                }
                b'"' if !self.is_plain && bytes.next_if_eq(&b'"').is_some() => field.push(b'"'),
                b'"' => {
                    field.extend(is_closed.then_some(b'"'));
                    is_closed = !is_closed;
                }
                _ if byte == self.delimiter && (!is_quoted || is_closed) => {
                    fields.push(Datum::bytes(std::mem::take(&mut field)));
                    (is_quoted, is_started) = (false, false);
                }
                _ => field.push(byte),
            }
        }
        fields.extend((is_started || !self.is_plain).then(|| Datum::bytes(field)));
        (!self.is_multiline || !is_quoted || is_closed).then_some(fields)
    }

    pub fn write(&self, fields: &[Datum], out: &mut Vec<u8>) {
        for (index, field) in fields.iter().enumerate() {
            out.extend((index > 0).then_some(self.delimiter));
            if field.is_null() {
                continue;
            }
            let text = field.to_java_text();
            let needs_quotes = |byte: u8| {
                byte == self.delimiter
                    || byte == b'"'
                    || (self.is_multiline && b"\r\n".contains(&byte))
            };
            let text = if text.bytes().any(needs_quotes) {
                format!("\"{}\"", text.replace('"', "\"\"")).into()
            } else {
                text
            };
            match self.line_breaks {
                LineBreaks::Unix if text.contains('\n') => {
                    out.extend(text.replace("\r\n", "\n").bytes())
                }
                LineBreaks::Windows if text.contains('\n') => {
                    out.extend(text.replace("\r\n", "\n").replace('\n', "\r\n").bytes())
                }
                _ => out.extend_from_slice(text.as_bytes()),
            }
        }
        let ends_in_value = fields.last().is_some_and(|last| !last.is_null());
        out.extend((self.line_breaks == LineBreaks::Windows && ends_in_value).then_some(b'\r'));
    }
}
