//! Joins the small batches that selective filters and small files leave.

use std::iter::{Fuse, Peekable};

use arrow::array::RecordBatch;
use arrow::compute::concat_batches;
use skep_base::{Error, Result};
use skep_formats::Batches;

/// A batch of this size is not worth copying.
const LARGE_ROWS: usize = 1024;
const JOINED_ROWS: usize = 4096;
/// Bounds both the memory of wide rows and the wait of a `LIMIT` for rare ones.
const JOINED_BATCHES: usize = 16;

pub struct Coalesced(Peekable<Fuse<Batches>>);

impl Coalesced {
    pub fn new(batches: Batches) -> Self {
        Self(batches.fuse().peekable())
    }
}

impl Iterator for Coalesced {
    type Item = Result<RecordBatch>;

    fn next(&mut self) -> Option<Result<RecordBatch>> {
        let is_small = |batch: &Result<RecordBatch>| {
            batch.as_ref().is_ok_and(|batch| batch.num_rows() < LARGE_ROWS)
        };
        let mut small = Vec::new();
        let mut rows = 0;
        while rows < JOINED_ROWS
            && small.len() < JOINED_BATCHES
            && let Some(Ok(batch)) = self.0.next_if(is_small)
        {
            rows += batch.num_rows();
            small.extend((batch.num_rows() > 0).then_some(batch));
        }
        match &small[..] {
            [] => self.0.next(),
            [_] => small.pop().map(Ok),
            [first, ..] => Some(concat_batches(&first.schema(), &small).map_err(Error::internal)),
        }
    }
}
