//! Works out expressions for whole batches.

mod compare;
mod frame;
mod program;
mod repeats;

use std::sync::Arc;

use arrow::array::{ArrayRef, BooleanArray};
pub use compare::compare;
use frame::Frame;
pub use program::Program;
use skep_base::{Context, Result};
use skep_kernel::ScalarKernel;
use skep_values::{Value, column};

use crate::plan::Expr;

/// A program with the state of its calls, for one stream.
pub struct Evaluator {
    program: Arc<Program>,
    kernels: Vec<ScalarKernel>,
}

impl Evaluator {
    /// A column for each expression.
    pub fn columns(&mut self, input: &[ArrayRef], rows: usize) -> Result<Vec<ArrayRef>> {
        let frame = Frame::new(&self.program, input, rows);
        let results = self.program.results.iter();
        results.map(|&result| Ok(frame.column(result, &mut self.kernels)?)).collect()
    }

    /// The rows for which the first expression is true.
    pub fn test(&mut self, input: &[ArrayRef], rows: usize) -> Result<BooleanArray> {
        let frame = Frame::new(&self.program, input, rows);
        Ok(frame.truth(self.program.results[0], &mut self.kernels)?.is_true.into())
    }
}

/// The value of an expression that reads no columns.
pub fn constant(expr: &Expr, context: &Context) -> Result<Value> {
    if let Expr::Literal(value, _) = expr {
        return Ok(value.clone());
    }
    let mut evaluator = Program::compile(std::slice::from_ref(expr), &[])?.start(context, 0)?;
    Ok(column::value_at(&evaluator.columns(&[], 1)?[0], &expr.ty(), 0))
}
