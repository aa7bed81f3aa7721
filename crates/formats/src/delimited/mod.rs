//! Hive's delimited rows: `LazySimpleSerDe`.

mod decode;
mod encode;
mod nested;
mod options;

use skep_base::{Error, Result};
use skep_values::Field;

pub use self::options::Delimited;
use crate::text::{FieldDecoder, FieldEncoder, Layout, Refusals, RowSyntax};

#[typetag::serde]
impl RowSyntax for Delimited {
    fn layout(&self) -> Layout {
        Layout {
            delimiter: self.separators[0],
            escape: self.escape,
            last_takes_rest: self.last_column_takes_rest,
            charset: self.charset,
            is_binary: false,
            reports_shape: self.reports_shape,
        }
    }

    fn decoder(&self, field: &Field) -> Result<Box<dyn FieldDecoder>> {
        decode::decoder(self, &field.ty, 1)
    }

    fn encoder(&self, field: &Field) -> Result<Box<dyn FieldEncoder>> {
        Ok(Box::new(encode::Encoder::new(self, &field.ty)?))
    }

    fn refusals(&self) -> Refusals {
        Refusals {
            line_breaks: self.refuses_delimiters,
            delimiter: (self.refuses_delimiters && self.escape.is_none())
                .then(|| vec![self.separators[0]]),
            can_escape: true,
        }
    }
}

impl Delimited {
    fn separator(&self, level: usize) -> Result<u8> {
        self.separators.get(level).copied().ok_or_else(|| {
            Error::semantic(format!(
                "Number of levels of nesting supported for LazySimpleSerDe is {}; the property \
                 hive.serialization.extend.additional.nesting.levels allows up to 153",
                self.separators.len() - 1
            ))
        })
    }
}
