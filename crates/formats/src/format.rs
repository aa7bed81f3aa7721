//! What a file format implements.

use std::fmt::Debug;
use std::io::Write;
use std::ops::Range;
use std::path::{Path, PathBuf};

use arrow::array::{ArrayRef, BooleanArray, RecordBatch};
use serde::{Deserialize, Serialize};
use skep_base::{Context, Result};
use skep_values::Field;

/// The rows of a file that start in a range of its bytes.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Split {
    pub path: PathBuf,
    pub file_length: u64,
    pub range: Range<u64>,
}

/// Takes some columns and the number of rows, and marks the rows to keep. NULL drops a row.
pub type RowTest = Box<dyn FnMut(&[ArrayRef], usize) -> Result<BooleanArray> + Send>;

pub struct RowFilter {
    /// Positions in `ReadRequest::fields` of the columns that `test` takes.
    pub fields: Vec<usize>,
    pub test: RowTest,
}

pub struct ReadRequest {
    /// All the columns of the file, in its order.
    pub fields: Vec<Field>,
    /// Positions in `fields` of the columns wanted.
    pub projection: Vec<usize>,
    /// Applied exactly and in order, each to the rows that the ones before it kept.
    pub filters: Vec<RowFilter>,
}

pub type Batches = Box<dyn Iterator<Item = Result<RecordBatch>> + Send>;

pub trait RowWriter: Send {
    fn write(&mut self, columns: &[ArrayRef]) -> Result<()>;
    fn finish(self: Box<Self>) -> Result<()>;
}

/// A format with its options: plain data, like every part of a plan.
#[typetag::serde]
pub trait Format: Debug + Send + Sync {
    /// Whether ranges of this file can be read apart.
    fn can_split(&self, path: &Path) -> bool;
    fn read(&self, split: &Split, request: ReadRequest, context: &Context) -> Result<Batches>;
    fn write(
        &self,
        fields: &[Field],
        file: Box<dyn Write + Send>,
        context: &Context,
    ) -> Result<Box<dyn RowWriter>>;
}
