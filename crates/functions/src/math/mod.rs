//! Functions of numbers.

mod hyperbolic;
mod logarithm;
mod power;
pub(crate) mod real;
pub(crate) mod rounding;
pub(crate) mod whole;
