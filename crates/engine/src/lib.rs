//! Runs the plans of both languages on DataFusion's operators.

pub mod plan;
