//! Runs the plans of both languages: `rewrite` improves a plan, and `lower` turns it into a tree of the operators of
//! `exec`. `docs/engine.md` describes them.

mod engine;
mod eval;
mod exec;
mod explain;
mod fault;
mod keys;
mod lower;
pub mod plan;
mod resources;
mod rewrite;
mod rows;
mod scan;
mod write;

pub use engine::Engine;
pub use eval::{Evaluator, Program, constant};
pub use resources::Limits;
pub use write::Written;
