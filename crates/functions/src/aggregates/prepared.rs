//! An aggregate that is another one over a column worked out from its arguments.

use arrow::array::ArrayRef;
use skep_base::Result;
use skep_kernel::{Accumulator, Operand, map};
use skep_values::{Type, calendar};

use crate::definition::Aggregate;

pub(super) fn prepared(
    args: Vec<Type>,
    inner: Aggregate,
    prepare: impl Fn(&[ArrayRef]) -> Result<ArrayRef> + Send + 'static,
) -> Aggregate {
    let prepare = move |args: &[ArrayRef]| Ok(vec![prepare(args)?]);
    let accumulator = Box::new(Prepared { prepare, finish: Ok, inner: inner.accumulator });
    Aggregate { args, accumulator, ..inner }
}

/// An aggregate with its results changed.
pub(super) fn finished(inner: Aggregate, finish: fn(ArrayRef) -> Result<ArrayRef>) -> Aggregate {
    let prepare = |args: &[ArrayRef]| Ok(args.to_vec());
    Aggregate {
        accumulator: Box::new(Prepared { prepare, finish, inner: inner.accumulator }),
        ..inner
    }
}

/// Aggregates of numbers take a timestamp as seconds in UTC with their fraction, which no cast gives.
pub(crate) fn with_timestamps(given: &[Type], inner: Aggregate) -> Aggregate {
    let pairs = given.iter().zip(&inner.args);
    let is_time: Vec<_> = pairs.map(|pair| pair == (&Type::Timestamp, &Type::Double)).collect();
    if !is_time.contains(&true) {
        return inner;
    }
    let pairs = inner.args.iter().zip(&is_time);
    let args =
        pairs.map(|(ty, &is_time)| if is_time { Type::Timestamp } else { ty.clone() }).collect();
    let prepare = move |args: &[ArrayRef]| {
        let seconds = |arg: &ArrayRef| {
            map::one(&Operand::Column(arg.clone()), arg.len(), calendar::fractional_seconds)
        };
        Ok(args
            .iter()
            .zip(&is_time)
            .map(|(arg, &is_time)| if is_time { seconds(arg) } else { arg.clone() })
            .collect())
    };
    Aggregate {
        args,
        accumulator: Box::new(Prepared { prepare, finish: Ok, inner: inner.accumulator }),
        ..inner
    }
}

struct Prepared<F> {
    prepare: F,
    finish: fn(ArrayRef) -> Result<ArrayRef>,
    inner: Box<dyn Accumulator>,
}

impl<F: Fn(&[ArrayRef]) -> Result<Vec<ArrayRef>> + Send> Accumulator for Prepared<F> {
    fn update(&mut self, args: &[ArrayRef], groups: &[usize], total: usize) -> Result<()> {
        self.inner.update(&(self.prepare)(args)?, groups, total)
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
        self.inner.running(&(self.prepare)(args)?, ends).and_then(self.finish)
    }

    fn bytes(&self) -> usize {
        self.inner.bytes()
    }
}
