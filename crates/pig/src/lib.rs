//! Runs Pig Latin: a session reads commands, binds relations to plans for the engine, and stores or prints the rows.

mod bind;
mod hive_values;
mod java;
mod script;
mod session;
mod storage;

pub use session::{Ending, Session, Tables, decode, read_text};
pub use skep_piglatin::is_complete;
