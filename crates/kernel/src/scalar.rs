//! Functions that give one value for each row.

use std::fmt::Debug;

use arrow::array::ArrayRef;
use serde::{Deserialize, Serialize};
use skep_base::{Context, Result};

use crate::Indexer;

/// An argument or a result, for a whole batch.
#[derive(Clone, Debug)]
pub enum Operand {
    Column(ArrayRef),
    /// An array of one value, which stands for every row.
    Constant(ArrayRef),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Purity {
    /// The result depends on the arguments alone, and no argument makes it fail: calls may be folded, moved and shared.
    Pure,
    /// As `Pure`, but some arguments stop the statement, so it must not see rows that the script filters out first.
    Fallible,
    /// A user's function that Hive's planner takes to be pure, and that may keep state all the same. As in Hive, it is
    /// folded, filters overtake it and joins are keyed on it; the rows that do reach it come as for `Stateful`.
    Ordered,
    /// Keeps state or has effects: called once for each row, in order, with one kernel for each stream.
    Stateful,
}

/// Takes the arguments and the number of rows, and gives a column of that many.
pub type ScalarKernel = Box<dyn FnMut(&[Operand], usize) -> Result<ArrayRef> + Send>;

#[typetag::serde]
pub trait ScalarRecipe: Debug + Send + Sync {
    /// For `EXPLAIN` and messages.
    fn name(&self) -> &str;
    /// Whether one call may stand for all the rows with the same arguments: it counts and reports nothing.
    fn is_quiet(&self) -> bool {
        false
    }
    /// Streams are numbered from 0, whatever the number of cores.
    fn start(&self, context: &Context, stream: usize) -> Result<ScalarKernel>;
    /// For a test of two arguments that a join can answer from an index.
    fn indexer(&self) -> Option<Indexer> {
        None
    }
}
