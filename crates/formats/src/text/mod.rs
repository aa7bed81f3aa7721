//! Files and streams of lines. One scanner cuts them into fields, and a `RowSyntax` gives the fields meaning.

mod cells;
mod charset;
mod options;
mod syntax;

use std::io::{Read, Write};
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use skep_base::{Context, Error, Result};
use skep_values::Field;

pub use self::cells::{Cells, Span, TextColumn};
pub use self::charset::Charset;
pub use self::options::TextOptions;
pub use self::syntax::{FieldDecoder, FieldEncoder, Layout, RowSyntax};
use crate::{Batches, Codec, Format, ReadRequest, RowWriter, Split};

/// Hadoop's `TextInputFormat` and `TextOutputFormat`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TextFormat {
    pub rows: Arc<dyn RowSyntax>,
    pub options: TextOptions,
}

impl TextFormat {
    pub fn new(rows: impl RowSyntax + 'static, options: TextOptions) -> Self {
        Self { rows: Arc::new(rows), options }
    }

    /// Reads a stream that is no file, such as the output of a script. Messages call it `name`.
    pub fn read_stream(
        &self,
        _input: Box<dyn Read + Send>,
        _name: &str,
        _request: ReadRequest,
        _context: &Context,
    ) -> Result<Batches> {
        Err(Error::unsupported("Reading text"))
    }
}

#[typetag::serde]
impl Format for TextFormat {
    fn can_split(&self, path: &Path) -> bool {
        matches!(Codec::of_file(path), Ok(None))
    }

    fn read(&self, _: &Split, _: ReadRequest, _: &Context) -> Result<Batches> {
        Err(Error::unsupported("Reading text"))
    }

    fn write(
        &self,
        _: &[Field],
        _: Box<dyn Write + Send>,
        _: &Context,
    ) -> Result<Box<dyn RowWriter>> {
        Err(Error::unsupported("Writing text"))
    }
}
