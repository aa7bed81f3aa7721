//! Bytes to batches and back.

mod format;

pub use format::{Batches, Format, ReadRequest, RowFilter, RowWriter, Split};
