//! Pig's values: one at a time, in Arrow columns, and as text.

mod columns;
mod convert;
mod datum;
mod encoding;
pub mod parse;
mod print;

pub(crate) use columns::offsets;
pub use columns::{Builder, Column, literal, physical};
pub use convert::convert;
pub use datum::{BigDecimal, BigInt, Datum, Entries, NULL_KEY};
pub use encoding::{Row, decode, encode, field_of, is_tagged, may_be_tagged};
pub(crate) use encoding::{ordered_bits, width};
pub use print::write_column;

#[cfg(test)]
mod tests;
