//! Functions of numbers.

mod hyperbolic;
mod logarithm;
pub(crate) mod real;
pub(crate) mod rounding;
pub(crate) mod whole;
