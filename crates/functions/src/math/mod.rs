//! Functions of numbers.

mod logarithm;
pub(crate) mod real;
pub(crate) mod rounding;
pub(crate) mod whole;
