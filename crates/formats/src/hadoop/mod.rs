//! Hadoop's binary containers of rows. They share a header, and the sync markers by which they are split.

mod container;
mod listing;
mod rcfile;
mod sequence;
#[cfg(test)]
mod tests;
pub(crate) mod writable;

pub use listing::open_as_text;
pub use rcfile::RcFile;
pub use sequence::SequenceFile;
