//! How the engine calls code that it does not know: built-in functions of both languages, and users' own.
//!
//! A plan holds only *recipes*: plain data, which can be sent to another process and built into running code there.

mod aggregate;
mod fold;
mod index;
pub mod lists;
pub mod map;
mod read;
mod recipe;
mod scalar;
mod stream;

pub use aggregate::{Accumulator, AggregateRecipe};
pub use fold::{Fold, Folded, take_first};
pub use index::{Indexer, PairIndex, PairSearch};
pub use read::{Number, Output, Reader, relabel};
pub use recipe::Recipe;
pub use scalar::{Operand, Purity, ScalarKernel, ScalarRecipe};
pub use stream::{Generated, GeneratorKernel, GeneratorRecipe, StreamKernel, StreamRecipe};
