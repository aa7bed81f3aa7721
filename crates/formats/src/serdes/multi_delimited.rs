//! Hive's `MultiDelimitSerDe`: delimited rows whose field delimiter is a whole string.

use memchr::memmem::Finder;
use serde::{Deserialize, Serialize};
use skep_base::{Error, Result};
use skep_values::Field;

use crate::text::{
    FieldDecoder, FieldEncoder, Layout, LineSplitter, Punctuation, Refusals, RowSyntax, TextColumn,
};
use crate::{Delimited, Properties};

#[derive(Debug, Serialize, Deserialize)]
pub struct MultiDelimited {
    delimiter: Vec<u8>,
    fields: Delimited,
}

impl MultiDelimited {
    pub fn from_properties(properties: &Properties, refuses_delimiters: bool) -> Result<Self> {
        let delimiter = properties.get("field.delim").filter(|delimiter| !delimiter.is_empty());
        let delimiter = delimiter
            .ok_or_else(|| Error::semantic("MultiDelimitSerDe needs the property field.delim"))?;
        // Base64 could hold the delimiter, which is printable.
        let fields = Delimited {
            refuses_delimiters,
            encodes_base64: false,
            ..Delimited::from_properties(properties)?
        };
        Ok(Self { delimiter: delimiter.into(), fields })
    }
}

#[typetag::serde]
impl RowSyntax for MultiDelimited {
    fn layout(&self) -> Layout {
        self.fields.layout()
    }

    fn decoder(&self, field: &Field) -> Result<Box<dyn FieldDecoder>> {
        self.fields.decoder(field)
    }

    fn encoder(&self, field: &Field) -> Result<Box<dyn FieldEncoder>> {
        self.fields.encoder(field)
    }

    fn splitter(&self, fields: &[Field], _: &[bool]) -> Result<Option<Box<dyn LineSplitter>>> {
        let delimiter = Finder::new(&self.delimiter).into_owned();
        Ok(Some(Box::new(Splitter { delimiter, field_count: fields.len() })))
    }

    fn punctuation(&self) -> Punctuation {
        Punctuation { between: self.delimiter.clone(), ..Punctuation::default() }
    }

    fn refusals(&self) -> Refusals {
        let refuses = self.fields.refuses_delimiters;
        Refusals {
            line_breaks: refuses,
            delimiter: refuses.then(|| self.delimiter.clone()),
            can_escape: false,
        }
    }
}

struct Splitter {
    delimiter: Finder<'static>,
    field_count: usize,
}

impl LineSplitter for Splitter {
    fn split(&mut self, line: &[u8], cells: &mut TextColumn) -> Result<bool> {
        let (mut rest, mut fits) = (Some(line), true);
        for _ in 0..self.field_count {
            let Some(text) = rest else {
                fits = false;
                cells.push_missing();
                continue;
            };
            let end = self.delimiter.find(text);
            cells.push(&text[..end.unwrap_or(text.len())]);
            rest = end.map(|end| &text[end + self.delimiter.needle().len()..]);
        }
        Ok(fits && rest.is_none())
    }

    fn width(&self, line: &[u8]) -> Option<usize> {
        Some(self.delimiter.find_iter(line).count() + 1)
    }
}
