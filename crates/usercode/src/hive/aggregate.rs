//! `UDAF` and generic aggregates. A group's state is bytes that only Java reads: its partial results one after the
//! other or, for a function that must get its groups whole, its rows.

use std::sync::Arc;

use arrow::array::{ArrayRef, AsArray, BinaryViewArray};
use skep_base::{Context, Error, Result};
use skep_kernel::{Accumulator, AggregateRecipe, take_first};
use skep_values::{Type, column};

use super::{Delivery, Instance, JavaCall};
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
            states: Vec::new(),
            state_bytes: 0,
            rows_run: 0,
        }))
    }
}

struct Groups {
    instance: Instance,
    /// For each group, what the sidecar does not hold.
    states: Vec<Vec<u8>>,
    state_bytes: usize,
    /// The rows that `running` has added.
    rows_run: usize,
}

impl Groups {
    fn is_in_parts(&self) -> bool {
        self.instance.call.delivery == Delivery::InParts
    }

    fn grow(&mut self, total: usize) {
        self.states.resize_with(total.max(self.states.len()), Vec::new);
    }

    fn append(&mut self, group: usize, bytes: &[u8]) {
        self.state_bytes += bytes.len();
        self.states[group].extend_from_slice(bytes);
    }

    fn keep_rows(&mut self, args: &[ArrayRef], groups: &[usize]) {
        for (row, &group) in groups.iter().enumerate() {
            // The frame's operation serves as the byte that marks a row.
            let mut frame = Frame::new(0);
            for (index, ty) in self.instance.call.varying_args() {
                self.instance.wire.put(&column::value_at(&args[index], ty, row), ty, &mut frame);
            }
            self.append(group, frame.contents());
        }
    }

    fn take(&mut self, count: usize) -> Result<Vec<Vec<u8>>> {
        self.grow(count);
        let mut taken = take_first(&mut self.states, count);
        self.state_bytes -= taken.iter().map(Vec::len).sum::<usize>();
        self.rows_run = 0;
        if self.is_in_parts() {
            let mut request = Frame::new(TAKE_PARTIALS);
            request.count(count);
            let mut reply = self.instance.send(request)?;
            for state in &mut taken {
                state.extend_from_slice(reply.bytes()?);
            }
        }
        Ok(taken)
    }
}

impl Accumulator for Groups {
    fn update(&mut self, args: &[ArrayRef], groups: &[usize], total: usize) -> Result<()> {
        self.grow(total);
        if !self.is_in_parts() {
            self.keep_rows(args, groups);
            return Ok(());
        }
        let mut request = self.instance.batch(UPDATE, groups.len(), |index| args[index].clone());
        groups.iter().for_each(|&group| request.count(group));
        self.instance.send(request).map(drop)
    }

    fn merge(&mut self, states: &[ArrayRef], groups: &[usize], total: usize) -> Result<()> {
        self.grow(total);
        for (state, &group) in states[0].as_binary_view().iter().zip(groups) {
            self.append(group, state.unwrap_or_default());
        }
        Ok(())
    }

    fn take_states(&mut self, count: usize) -> Result<Vec<ArrayRef>> {
        Ok(vec![Arc::new(BinaryViewArray::from_iter_values(self.take(count)?))])
    }

    fn take_results(&mut self, count: usize) -> Result<ArrayRef> {
        let mut request = Frame::new(FINISH);
        self.take(count)?.iter().for_each(|state| request.bytes(state));
        self.instance.results(request, count)
    }

    fn running(&mut self, args: &[ArrayRef], ends: &[usize]) -> Result<ArrayRef> {
        if self.is_in_parts() {
            return Err(Error::internal("a Java aggregate was not bound for a window"));
        }
        let rows = args.first().map_or(ends.last().copied().unwrap_or(0), |column| column.len());
        self.update(args, &vec![0; rows], 1)?;
        let mut request = Frame::new(RUN);
        request.bytes(&self.states[0]);
        ends.iter().for_each(|end| request.count(self.rows_run + end));
        self.rows_run += rows;
        self.instance.results(request, ends.len())
    }

    fn bytes(&self) -> usize {
        self.state_bytes + self.states.len() * BUFFER_BYTES
    }
}
