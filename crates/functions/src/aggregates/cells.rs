//! The accumulator of the common aggregates, whose state is a few plain numbers for each group.

use arrow::array::{Array, ArrayRef};
use skep_base::Result;
use skep_kernel::{Accumulator, Number, take_first};

pub(super) trait Reducer: Send + 'static {
    type Input: Number;
    /// The default is the state of a group with no rows.
    type Cell: Copy + Default + Send;

    fn add(&self, cell: &mut Self::Cell, value: Self::Input);
    /// Adds rows that `states` gave.
    fn merge(&self, cells: &mut [Self::Cell], states: &[ArrayRef], groups: &[usize]);
    fn states(&self, cells: &[Self::Cell]) -> Vec<ArrayRef>;
    fn results(&self, cells: &[Self::Cell]) -> ArrayRef;
}

pub(super) struct Cells<R: Reducer> {
    reducer: R,
    cells: Vec<R::Cell>,
}

impl<R: Reducer> Cells<R> {
    pub fn boxed(reducer: R) -> Box<dyn Accumulator> {
        Box::new(Self { reducer, cells: Vec::new() })
    }

    fn grow(&mut self, total: usize) {
        self.cells.resize(total.max(self.cells.len()), R::Cell::default());
    }
}

/// Adds each value that is not NULL to the cell of its group.
pub(super) fn scatter<R: Reducer>(
    reducer: &R,
    cells: &mut [R::Cell],
    array: &dyn Array,
    groups: &[usize],
) {
    let values = R::Input::slice(array);
    match (array.nulls().filter(|nulls| nulls.null_count() > 0), cells) {
        // A local copy stays in registers.
        (None, [only]) => {
            let mut cell = *only;
            values.iter().for_each(|&value| reducer.add(&mut cell, value));
            *only = cell;
        }
        (Some(nulls), [only]) => {
            let mut cell = *only;
            nulls.valid_indices().for_each(|row| reducer.add(&mut cell, values[row]));
            *only = cell;
        }
        (None, cells) => {
            for (&value, &group) in values.iter().zip(groups) {
                reducer.add(&mut cells[group], value);
            }
        }
        (Some(nulls), cells) => {
            for row in nulls.valid_indices() {
                reducer.add(&mut cells[groups[row]], values[row]);
            }
        }
    }
}

impl<R: Reducer> Accumulator for Cells<R> {
    fn update(&mut self, args: &[ArrayRef], groups: &[usize], total: usize) -> Result<()> {
        self.grow(total);
        scatter(&self.reducer, &mut self.cells, &args[0], groups);
        Ok(())
    }

    fn merge(&mut self, states: &[ArrayRef], groups: &[usize], total: usize) -> Result<()> {
        self.grow(total);
        self.reducer.merge(&mut self.cells, states, groups);
        Ok(())
    }

    fn take_states(&mut self, count: usize) -> Result<Vec<ArrayRef>> {
        Ok(self.reducer.states(&take_first(&mut self.cells, count)))
    }

    fn take_results(&mut self, count: usize) -> Result<ArrayRef> {
        Ok(self.reducer.results(&take_first(&mut self.cells, count)))
    }

    fn running(&mut self, args: &[ArrayRef], ends: &[usize]) -> Result<ArrayRef> {
        self.grow(1);
        let (values, nulls) = (R::Input::slice(&args[0]), args[0].nulls());
        let mut cell = self.cells[0];
        let mut done = 0;
        let mut history = Vec::with_capacity(ends.len());
        for &end in ends {
            for row in (done..end).filter(|&row| nulls.is_none_or(|nulls| nulls.is_valid(row))) {
                self.reducer.add(&mut cell, values[row]);
            }
            history.push(cell);
            done = end;
        }
        self.cells[0] = cell;
        Ok(self.reducer.results(&history))
    }

    fn bytes(&self) -> usize {
        self.cells.capacity() * size_of::<R::Cell>()
    }
}
