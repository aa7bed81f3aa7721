//! Functions of numbers.

pub(crate) mod real;
pub(crate) mod rounding;
pub(crate) mod whole;
