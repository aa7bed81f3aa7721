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
    let accumulator = Box::new(Prepared { prepare, inner: inner.accumulator });
    Aggregate { args, accumulator, ..inner }
}

struct Prepared<F> {
    prepare: F,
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
        self.inner.take_results(count)
    }

    fn running(&mut self, args: &[ArrayRef], ends: &[usize]) -> Result<ArrayRef> {
        self.inner.running(&[(self.prepare)(args)?], ends)
    }

    fn bytes(&self) -> usize {
        self.inner.bytes()
    }
}
