//! What a store that has no files implements, such as a database: a source of rows and a sink for them.
//!
//! The engine calls all of this from threads that may block.

use std::fmt::Debug;
use std::sync::atomic::AtomicU64;

use arrow::array::ArrayRef;
use skep_base::{Context, Result};

use crate::{Batches, Condition};

/// What is taken for a store that cannot count quickly: too many rows to hold for a join.
const MANY_ROWS: u64 = 10_000_000;
/// What is taken for a split of unknown size: enough to be a stream of its own, as it is a mapper in Hadoop.
const LARGE_SPLIT_BYTES: u64 = 64 << 20;

#[typetag::serde]
pub trait Source: Debug + Send + Sync {
    /// A guess, for the order of joins.
    fn estimated_rows(&self, _context: &Context) -> Result<u64> {
        Ok(MANY_ROWS)
    }

    /// Parts that hold each row once, in order. They give the `wanted` columns, which are positions among all.
    /// They may leave out rows for which `condition` does not hold; the engine applies every filter again.
    fn splits(
        &self,
        wanted: &[usize],
        condition: &Condition,
        context: &Context,
    ) -> Result<Vec<Box<dyn SourceSplit>>>;
}

#[typetag::serde]
pub trait SourceSplit: Debug + Send + Sync {
    /// A guess at its size.
    fn bytes(&self) -> u64 {
        LARGE_SPLIT_BYTES
    }

    /// Gives all its rows, or ends with an error.
    fn read(&self, context: &Context) -> Result<Batches>;
}

/// Some rows, as `Sink::encode` made them.
pub struct Parcel {
    pub rows: usize,
    pub bytes: Vec<u8>,
}

pub type Parcels<'a> = &'a mut (dyn Iterator<Item = Result<Parcel>> + Send);

/// All rows are encoded before the first is sent. So a query that fails, or a value that the store cannot take,
/// changes nothing, and a statement does not read what it writes.
#[typetag::serde]
pub trait Sink: Debug + Send + Sync {
    /// For messages, so it holds no secret.
    fn name(&self) -> String;

    /// Fails if the store cannot be reached or lacks the target, before the query runs. It changes nothing.
    fn check(&self, context: &Context) -> Result<()>;

    /// Called on several threads at once.
    fn encode(&self, columns: &[ArrayRef], rows: usize) -> Result<Vec<u8>>;

    /// Adds to `written` the rows that the store has acknowledged, also where it then fails.
    fn send(&self, parcels: Parcels, written: &AtomicU64, context: &Context) -> Result<()>;
}
