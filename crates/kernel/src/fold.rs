//! An accumulator for any aggregate that can say how to add a row to the state of one group.

use arrow::array::{ArrayRef, AsArray, BinaryViewBuilder};
use serde::Serialize;
use serde::de::DeserializeOwned;
use skep_base::{Error, Result};
use skep_values::{Type, Value, column};
use std::sync::Arc;

use crate::{Accumulator, Operand};

pub trait Fold: Send + 'static {
    /// The default is the state of a group with no rows.
    type State: Default + Serialize + DeserializeOwned + Send;

    /// Gives the code that adds one row of `args` to a state. It sees NULL rows too.
    fn adder<'a>(
        &'a self,
        args: &'a [Operand],
    ) -> impl FnMut(&mut Self::State, usize) -> Result<()> + 'a;

    /// The rows of `later` come after those of `state`.
    fn merge(&self, state: &mut Self::State, later: Self::State) -> Result<()>;

    /// May reorder the state, but more rows can be added afterwards.
    fn result(&self, state: &mut Self::State) -> Result<Value>;

    /// The memory that a state holds on the heap, in constant time.
    fn heap(_state: &Self::State) -> usize {
        0
    }
}

/// Its states are one column of type `binary`.
pub struct Folded<F: Fold> {
    fold: F,
    returns: Type,
    states: Vec<F::State>,
    heap: usize,
}

impl<F: Fold> Folded<F> {
    pub fn boxed(fold: F, returns: Type) -> Box<dyn Accumulator> {
        Box::new(Self { fold, returns, states: Vec::new(), heap: 0 })
    }

    fn grow(&mut self, total: usize) {
        self.states.resize_with(total.max(self.states.len()), Default::default);
    }

    fn take(&mut self, count: usize) -> Vec<F::State> {
        let taken = take_first(&mut self.states, count);
        self.heap = self.heap.saturating_sub(taken.iter().map(F::heap).sum());
        taken
    }
}

/// Removes the states of the first `count` groups, of which the last may not have been made yet.
pub fn take_first<T: Default>(states: &mut Vec<T>, count: usize) -> Vec<T> {
    states.resize_with(count.max(states.len()), T::default);
    let rest = states.split_off(count);
    std::mem::replace(states, rest)
}

fn operands(args: &[ArrayRef]) -> Vec<Operand> {
    args.iter().cloned().map(Operand::Column).collect()
}

impl<F: Fold> Accumulator for Folded<F> {
    fn update(&mut self, args: &[ArrayRef], groups: &[usize], total: usize) -> Result<()> {
        self.grow(total);
        let args = operands(args);
        let mut add = self.fold.adder(&args);
        for (row, &group) in groups.iter().enumerate() {
            let state = &mut self.states[group];
            let before = F::heap(state);
            add(state, row)?;
            self.heap = (self.heap + F::heap(state)).saturating_sub(before);
        }
        Ok(())
    }

    fn merge(&mut self, states: &[ArrayRef], groups: &[usize], total: usize) -> Result<()> {
        self.grow(total);
        for (bytes, &group) in states[0].as_binary_view().iter().zip(groups) {
            let Some(bytes) = bytes else { continue };
            let state = &mut self.states[group];
            let before = F::heap(state);
            self.fold.merge(state, postcard::from_bytes(bytes).map_err(Error::internal)?)?;
            self.heap = (self.heap + F::heap(state)).saturating_sub(before);
        }
        Ok(())
    }

    fn take_states(&mut self, count: usize) -> Result<Vec<ArrayRef>> {
        let mut column = BinaryViewBuilder::with_capacity(count);
        let mut buffer = Vec::new();
        for state in self.take(count) {
            buffer.clear();
            buffer = postcard::to_extend(&state, buffer).map_err(Error::internal)?;
            column.try_append_value(&buffer).map_err(Error::execution)?;
        }
        Ok(vec![Arc::new(column.finish())])
    }

    fn take_results(&mut self, count: usize) -> Result<ArrayRef> {
        let mut results = Vec::with_capacity(count);
        for mut state in self.take(count) {
            results.push(self.fold.result(&mut state)?);
        }
        Ok(column::from_values(&self.returns, &results))
    }

    fn running(&mut self, args: &[ArrayRef], ends: &[usize]) -> Result<ArrayRef> {
        self.grow(1);
        let args = operands(args);
        let mut add = self.fold.adder(&args);
        let state = &mut self.states[0];
        let mut results: Vec<Value> = Vec::with_capacity(ends.len());
        let mut done = 0;
        for &end in ends {
            let result = match results.last() {
                Some(last) if end == done => last.clone(),
                _ => {
                    (done..end).try_for_each(|row| add(state, row))?;
                    self.fold.result(state)?
                }
            };
            results.push(result);
            done = end;
        }
        self.heap = F::heap(state);
        Ok(column::from_values(&self.returns, &results))
    }

    fn bytes(&self) -> usize {
        self.states.capacity() * size_of::<F::State>() + self.heap
    }
}
