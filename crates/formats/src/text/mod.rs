//! Files and streams of lines. One scanner cuts them into fields, and a `RowSyntax` gives the fields meaning.

pub(crate) mod blocks;
pub(crate) mod cells;
mod charset;
pub(crate) mod decode;
pub(crate) mod encode;
pub(crate) mod grid;
pub(crate) mod index;
pub(crate) mod items;
mod number;
mod options;
mod refusal;
mod syntax;
pub(crate) mod terminator;
#[cfg(test)]
mod tests;

use std::io::{self, Read, Write};
use std::path::Path;
use std::sync::Arc;

use arrow::array::RecordBatch;
use serde::{Deserialize, Serialize};
use skep_base::{Context, Error, Result};
use skep_values::Field;

use self::blocks::{BLOCK_SIZE, Blocks};
pub use self::cells::{Cells, Span, TextColumn};
pub use self::charset::Charset;
use self::decode::RowDecoder;
use self::encode::{RowEncoder, TextWriter, write_error};
use self::index::InstructionSet;
pub use self::number::PlainNumber;
pub use self::options::TextOptions;
pub use self::refusal::{ALLOW_DELIMITERS_SETTING, Refusals};
pub use self::syntax::{
    FieldDecoder, FieldEncoder, Joiner, Layout, LineSplitter, Punctuation, RowSyntax,
};
use crate::summary::Origin;
use crate::{Batches, Codec, Format, Listing, ReadRequest, RowWriter, Split};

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
        input: Box<dyn Read + Send>,
        name: &str,
        request: ReadRequest,
        context: &Context,
    ) -> Result<Batches> {
        let origin = Origin::from_start(name, self.options.header_lines);
        let blocks = Blocks::of_stream(input, &self.options, BLOCK_SIZE);
        let decoder =
            RowDecoder::new(&*self.rows, request, origin, InstructionSet::fastest(), context)?;
        Ok(Box::new(Reader { blocks, decoder, codec: None }))
    }

    fn read_with(
        &self,
        split: &Split,
        request: ReadRequest,
        block_size: usize,
        instructions: InstructionSet,
        context: &Context,
    ) -> Result<Batches> {
        let name = split.path.to_string_lossy();
        let codec = Codec::of_file(&split.path)?;
        let blocks = Blocks::of_split(split, codec, &self.options, block_size)
            .map_err(|error| read_error(&name, None, error))?;
        let origin = Origin::of_split(split, &self.options);
        let decoder = RowDecoder::new(&*self.rows, request, origin, instructions, context)?;
        Ok(Box::new(Reader { blocks, decoder, codec }))
    }
}

#[typetag::serde]
impl Format for TextFormat {
    fn can_split(&self, path: &Path) -> bool {
        matches!(Codec::of_file(path), Ok(None)) && !self.options.terminator().overlaps_itself()
    }

    fn listing(&self) -> Listing {
        self.options.listing
    }

    fn extension(&self) -> &str {
        self.options.compression.map_or("", Codec::extension)
    }

    fn can_sample(&self) -> bool {
        true
    }

    fn can_concatenate(&self) -> bool {
        true
    }

    fn read(&self, split: &Split, request: ReadRequest, context: &Context) -> Result<Batches> {
        self.read_with(split, request, BLOCK_SIZE, InstructionSet::fastest(), context)
    }

    fn write(
        &self,
        fields: &[Field],
        file: Box<dyn Write + Send>,
        _: &Context,
    ) -> Result<Box<dyn RowWriter>> {
        let encoder = RowEncoder::new(&*self.rows, fields)?;
        let output = match self.options.compression {
            Some(codec) => codec.compress(file).map_err(write_error)?,
            None => Box::new(file),
        };
        Ok(Box::new(TextWriter { encoder, output, raw_bytes: 0 }))
    }
}

struct Reader {
    blocks: Blocks,
    decoder: RowDecoder,
    codec: Option<Codec>,
}

impl Iterator for Reader {
    type Item = Result<RecordBatch>;

    fn next(&mut self) -> Option<Result<RecordBatch>> {
        let terminator = self.blocks.terminator().clone();
        loop {
            let batch = match self.blocks.next().transpose()? {
                Ok(block) => self.decoder.decode_block(block, &terminator),
                Err(error) => Err(read_error(self.decoder.name(), self.codec, error)),
            };
            if let Some(batch) = batch.transpose() {
                return Some(batch);
            }
        }
    }
}

pub(crate) fn read_error(name: &str, codec: Option<Codec>, error: io::Error) -> Error {
    let cause = match (error.kind(), codec) {
        (io::ErrorKind::UnexpectedEof, _) => format!("the file is truncated ({error})"),
        (_, Some(codec)) if error.raw_os_error().is_none() => {
            format!("it is damaged, or is not a {} file ({error})", codec.extension())
        }
        _ => error.to_string(),
    };
    Error::execution(format!("cannot read {name}: {cause}"))
}
