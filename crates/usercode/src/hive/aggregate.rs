//! `UDAF` and generic aggregates. A group's state is its partial results, one after the other, which only Java reads.

use std::sync::Arc;

use arrow::array::{ArrayRef, AsArray, BinaryViewArray};
use skep_base::{Context, Result};
use skep_kernel::{Accumulator, AggregateRecipe, take_first};
use skep_values::Type;

use super::{Instance, JavaCall};
use crate::jvm::Frame;

const UPDATE: u8 = 2;
const TAKE_PARTIALS: u8 = 3;
const FINISH: u8 = 4;
const RUN: u8 = 5;

/// The sidecar's buffers cannot be measured from here. Counting this much for each makes many groups spill.
const BUFFER_BYTES: usize = 256;

#[typetag::serde]
impl AggregateRecipe for JavaCall {
    fn name(&self) -> &str {
        &self.name
    }

    fn state_types(&self) -> Result<Vec<Type>> {
        Ok(vec![Type::Binary])
    }

    fn shows_order(&self) -> bool {
        true
    }

    fn start(&self, context: &Context) -> Result<Box<dyn Accumulator>> {
        Ok(Box::new(Groups {
            instance: self.open(context, true)?,
            partials: Vec::new(),
            partial_bytes: 0,
        }))
    }
}

struct Groups {
    instance: Instance,
    /// What `merge` was given, for each group.
    partials: Vec<Vec<u8>>,
    partial_bytes: usize,
}

impl Groups {
    fn grow(&mut self, total: usize) {
        self.partials.resize_with(total.max(self.partials.len()), Vec::new);
    }

    fn take(&mut self, count: usize) -> Result<Vec<Vec<u8>>> {
        let mut request = Frame::new(TAKE_PARTIALS);
        request.count(count);
        let mut reply = self.instance.send(request)?;
        let mut taken = take_first(&mut self.partials, count);
        for partials in &mut taken {
            self.partial_bytes -= partials.len();
            partials.extend_from_slice(reply.bytes()?);
        }
        Ok(taken)
    }
}

impl Accumulator for Groups {
    fn update(&mut self, args: &[ArrayRef], groups: &[usize], total: usize) -> Result<()> {
        self.grow(total);
        let mut request = self.instance.batch(UPDATE, groups.len(), |index| args[index].clone());
        groups.iter().for_each(|&group| request.count(group));
        self.instance.send(request).map(drop)
    }

    fn merge(&mut self, states: &[ArrayRef], groups: &[usize], total: usize) -> Result<()> {
        self.grow(total);
        for (state, &group) in states[0].as_binary_view().iter().zip(groups) {
            let state = state.unwrap_or_default();
            self.partial_bytes += state.len();
            self.partials[group].extend_from_slice(state);
        }
        Ok(())
    }

    fn take_states(&mut self, count: usize) -> Result<Vec<ArrayRef>> {
        Ok(vec![Arc::new(BinaryViewArray::from_iter_values(self.take(count)?))])
    }

    fn take_results(&mut self, count: usize) -> Result<ArrayRef> {
        let mut request = Frame::new(FINISH);
        self.take(count)?.iter().for_each(|partials| request.bytes(partials));
        self.instance.results(request, count)
    }

    fn running(&mut self, args: &[ArrayRef], ends: &[usize]) -> Result<ArrayRef> {
        let mut request = self
            .instance
            .batch(RUN, ends.last().copied().unwrap_or(0), |index| args[index].clone());
        ends.iter().for_each(|&end| request.count(end));
        self.instance.results(request, ends.len())
    }

    fn bytes(&self) -> usize {
        self.partial_bytes + self.partials.len() * BUFFER_BYTES
    }
}
