//! An aggregate that is another one over a column worked out from its arguments.

use arrow::array::ArrayRef;
use skep_base::Result;
use skep_kernel::Accumulator;
use skep_values::Type;

use crate::definition::Aggregate;

pub(super) fn prepared(
    args: Vec<Type>,
    inner: Aggregate,
    prepare: impl Fn(&[ArrayRef]) -> Result<ArrayRef> + Send + 'static,
) -> Aggregate {
    let accumulator = Box::new(Prepared { prepare, finish: Ok, inner: inner.accumulator });
    Aggregate { args, accumulator, ..inner }
}

/// An aggregate of one argument, with its results changed.
pub(super) fn finished(inner: Aggregate, finish: fn(ArrayRef) -> Result<ArrayRef>) -> Aggregate {
    let prepare = |args: &[ArrayRef]| Ok(args[0].clone());
    Aggregate {
        accumulator: Box::new(Prepared { prepare, finish, inner: inner.accumulator }),
        ..inner
    }
}

struct Prepared<F> {
    prepare: F,
    finish: fn(ArrayRef) -> Result<ArrayRef>,
    inner: Box<dyn Accumulator>,
}

impl<F: Fn(&[ArrayRef]) -> Result<ArrayRef> + Send> Accumulator for Prepared<F> {
    fn update(&mut self, args: &[ArrayRef], groups: &[usize], total: usize) -> Result<()> {
        self.inner.update(&[(self.prepare)(args)?], groups, total)
    }

    fn merge(&mut self, states: &[ArrayRef], groups: &[usize], total: usize) -> Result<()> {
        self.inner.merge(states, groups, total)
    }

    fn take_states(&mut self, count: usize) -> Result<Vec<ArrayRef>> {
        self.inner.take_states(count)
    }

    fn take_results(&mut self, count: usize) -> Result<ArrayRef> {
        self.inner.take_results(count).and_then(self.finish)
    }

    fn running(&mut self, args: &[ArrayRef], ends: &[usize]) -> Result<ArrayRef> {
        self.inner.running(&[(self.prepare)(args)?], ends).and_then(self.finish)
    }

    fn bytes(&self) -> usize {
        self.inner.bytes()
    }
}
