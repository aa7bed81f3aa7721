//! Hive's delimited rows: `LazySimpleSerDe`.

mod options;

use skep_base::{Error, Result};
use skep_values::Field;

pub use self::options::{ALLOW_DELIMITERS_SETTING, Delimited};
use crate::text::{FieldDecoder, FieldEncoder, Layout, RowSyntax};

#[typetag::serde]
impl RowSyntax for Delimited {
    fn layout(&self) -> Layout {
        Layout {
            delimiter: self.separators[0],
            escape: self.escape,
            last_takes_rest: self.last_column_takes_rest,
            charset: self.charset,
            reports_shape: self.reports_shape,
        }
    }

    fn decoder(&self, _: &Field) -> Result<Box<dyn FieldDecoder>> {
        Err(Error::unsupported("Reading text"))
    }

    fn encoder(&self, _: &Field) -> Result<Box<dyn FieldEncoder>> {
        Err(Error::unsupported("Writing text"))
    }
}
