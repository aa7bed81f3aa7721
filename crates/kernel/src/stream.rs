//! Code that gives any number of rows: table functions, and scripts that take a whole stream.

use std::fmt::Debug;

use arrow::array::{ArrayRef, RecordBatch, UInt32Array};
use skep_base::{Context, Result};

pub struct Generated {
    pub columns: Vec<ArrayRef>,
    /// For each row made, the row of the arguments that it came from, in rising order.
    pub parents: UInt32Array,
}

pub trait GeneratorKernel: Send {
    fn generate(&mut self, args: &[ArrayRef], rows: usize) -> Result<Generated>;
    /// Rows made at the end of the stream, which Hive joins to the last row that it read.
    fn finish(&mut self) -> Result<Option<Vec<ArrayRef>>> {
        Ok(None)
    }
}

#[typetag::serde]
pub trait GeneratorRecipe: Debug + Send + Sync {
    fn name(&self) -> &str;
    /// Whether it keeps state between rows, and so must see the same streams on any machine.
    fn is_stateful(&self) -> bool;
    fn start(&self, context: &Context, stream: usize) -> Result<Box<dyn GeneratorKernel>>;
}

/// Pulls its input and pushes its output. It has a thread of its own, so it may block; `input` may be handed to a
/// second thread. An error from `output` means that no more rows are wanted, and is passed on.
pub type StreamKernel = Box<
    dyn FnOnce(
            Box<dyn Iterator<Item = Result<RecordBatch>> + Send>,
            &mut dyn FnMut(RecordBatch) -> Result<()>,
        ) -> Result<()>
        + Send,
>;

#[typetag::serde]
pub trait StreamRecipe: Debug + Send + Sync {
    fn name(&self) -> &str;
    fn start(&self, context: &Context, stream: usize) -> Result<StreamKernel>;
}
