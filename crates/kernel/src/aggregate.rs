//! Functions that give one value for each group of rows.

use std::fmt::Debug;

use arrow::array::ArrayRef;
use skep_base::{Context, Result};
use skep_values::Type;

/// The state of many groups at once. `groups` gives the group of each row; groups are numbered below `total`,
/// which only grows until some are taken.
pub trait Accumulator: Send {
    fn update(&mut self, args: &[ArrayRef], groups: &[usize], total: usize) -> Result<()>;
    /// Adds rows that `take_states` gave, in another accumulator.
    fn merge(&mut self, states: &[ArrayRef], groups: &[usize], total: usize) -> Result<()>;
    /// Removes the first `count` groups; the rest are then numbered from 0.
    fn take_states(&mut self, count: usize) -> Result<Vec<ArrayRef>>;
    /// As `take_states`. A group that saw no row gives the function's result for no rows.
    fn take_results(&mut self, count: usize) -> Result<ArrayRef>;
    /// Adds the rows one by one to group 0 of 1, and gives its result after each count of rows in `ends`, which
    /// never falls. Windows that grow call this; the group stays, and may be grown by the next call.
    fn running(&mut self, args: &[ArrayRef], ends: &[usize]) -> Result<ArrayRef>;
    /// The memory held, in constant time.
    fn bytes(&self) -> usize;
}

#[typetag::serde]
pub trait AggregateRecipe: Debug + Send + Sync {
    fn name(&self) -> &str;
    /// The columns of `Accumulator::take_states`.
    fn state_types(&self) -> Result<Vec<Type>>;
    /// Whether the result shows the order of its rows, as that of `collect_list` does.
    fn shows_order(&self) -> bool;
    /// Whether its state is as large as its rows, so that nothing is gained by reducing them before they meet.
    fn keeps_rows(&self) -> bool {
        false
    }
    fn start(&self, context: &Context) -> Result<Box<dyn Accumulator>>;
}
