//! HiveQL text to a syntax tree, with source positions.

pub mod ast;
