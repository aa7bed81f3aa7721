//! Hadoop's binary containers of rows. They share a header, and the sync markers by which they are split.

mod container;
mod rcfile;
mod sequence;
#[cfg(test)]
mod tests;
pub(crate) mod writable;

pub use rcfile::RcFile;
pub use sequence::SequenceFile;
