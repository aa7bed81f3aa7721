//! The types of values, their form in Arrow, and Java's rules for numbers, dates and text.

mod types;
mod value;

pub use types::{Field, Type};
pub use value::Value;
