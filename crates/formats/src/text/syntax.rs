//! What a row syntax supplies: how a line is cut into fields, and how each field is read and written.

use std::fmt::Debug;

use arrow::array::ArrayRef;
use skep_base::Result;
use skep_values::Field;

use super::{Cells, Charset, Refusals, TextColumn};

/// What Hive calls a SerDe. It knows nothing of files, so text files, sequence files and the pipes of
/// scripts all share it.
#[typetag::serde]
pub trait RowSyntax: Debug + Send + Sync {
    fn layout(&self) -> Layout;
    fn decoder(&self, field: &Field) -> Result<Box<dyn FieldDecoder>>;
    fn encoder(&self, field: &Field) -> Result<Box<dyn FieldEncoder>>;

    /// For a syntax whose fields one delimiter cannot find. `wanted` tells which of `fields` will be decoded.
    fn splitter(
        &self,
        _fields: &[Field],
        _wanted: &[bool],
    ) -> Result<Option<Box<dyn LineSplitter>>> {
        Ok(None)
    }

    fn punctuation(&self) -> Punctuation {
        Punctuation { between: vec![self.layout().delimiter], ..Punctuation::default() }
    }

    /// For a syntax whose fields punctuation cannot join.
    fn joiner(&self) -> Option<Joiner> {
        None
    }

    /// Whether the cell of a string has its quotes.
    fn quotes_strings(&self) -> bool {
        false
    }

    /// Which values must not be written, since they would not read back.
    fn refusals(&self) -> Refusals {
        Refusals::default()
    }
}

/// Appends one row of the encoded columns.
pub type Joiner = fn(&[TextColumn], usize, &mut Vec<u8>);

/// What is written before the first field of a row, between its fields, and after the last.
#[derive(Default)]
pub struct Punctuation {
    pub before: Vec<u8>,
    pub between: Vec<u8>,
    pub after: Vec<u8>,
}

pub trait LineSplitter: Send {
    /// Adds exactly one cell for each field of the table; those that are not wanted may be missing. Gives `false`
    /// for a line that does not fit the syntax and is read all the same, which the summary then mentions.
    fn split(&mut self, line: &[u8], cells: &mut TextColumn) -> Result<bool>;

    /// How many fields a line has, in a syntax that separates them by a delimiter.
    fn width(&self, _line: &[u8]) -> Option<usize> {
        None
    }

    /// Why a line does not fit, if not for its width. Follows the line in a sentence.
    fn objection(&self, _line: &[u8]) -> Option<&'static str> {
        None
    }
}

/// How the fields lie in a line.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    pub delimiter: u8,
    /// The byte after this one never ends a field. Decoders see both.
    pub escape: Option<u8>,
    /// Whether the last field runs to the end of the line, and not just to the next delimiter.
    pub last_takes_rest: bool,
    /// Decoders and encoders always work on UTF-8.
    pub charset: Option<Charset>,
    /// Whether rows are bytes and not text.
    pub is_binary: bool,
    /// Whether a file whose lines have too few or too many fields deserves a word in the summary.
    pub reports_shape: bool,
}

impl Layout {
    pub fn delimited_by(delimiter: u8) -> Self {
        Self {
            delimiter,
            escape: None,
            last_takes_rest: false,
            charset: None,
            is_binary: false,
            reports_shape: true,
        }
    }
}

pub trait FieldDecoder: Send {
    /// Gives one value for each cell. `rejected` gets the positions of the cells that hold something which is
    /// no value of the type, for the summary at the end of the statement.
    fn decode(&mut self, cells: Cells, rejected: &mut Vec<u32>) -> Result<ArrayRef>;
}

pub trait FieldEncoder: Send {
    /// Adds one cell to `cells` for each row of `column`.
    fn encode(&mut self, column: &ArrayRef, cells: &mut TextColumn) -> Result<()>;
}
