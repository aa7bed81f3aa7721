//! Hive's built-in functions, by family.

mod call;

pub use call::{Arg, BoundAggregate, BoundGenerator, BoundScalar, Call, Environment};
