//! Lets a join find the pairs that pass a function of two arguments, without trying every pair.

use std::sync::Arc;

use arrow::array::ArrayRef;
use skep_base::Result;

/// Takes which argument, 0 or 1, a column is, and indexes that column.
pub type Indexer = Arc<dyn Fn(usize, &ArrayRef) -> Result<Box<dyn PairIndex>> + Send + Sync>;

/// Takes a row and an empty vector, and adds just the indexed rows with which the function is true, in rising order.
pub type PairSearch<'a> = Box<dyn FnMut(usize, &mut Vec<u32>) -> Result<()> + Send + 'a>;

pub trait PairIndex: Send + Sync {
    /// `values` is a column of the argument that is not indexed.
    fn search<'a>(&'a self, values: &'a ArrayRef) -> PairSearch<'a>;
    /// About how much memory it holds, or will once it has been searched.
    fn bytes(&self) -> usize;
}
