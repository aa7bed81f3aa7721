//! Applies a request's filters and projection to rows whose columns can be decoded one at a time, so that a
//! column is decoded only for the rows that the filters before it kept.

use arrow::array::{Array, ArrayRef, BooleanArray, RecordBatch};
use arrow::compute::{FilterBuilder, prep_null_mask_filter};
use arrow::datatypes::DataType;
use skep_base::{Error, Result};
use skep_values::column;

use crate::ReadRequest;

pub trait LazyRows {
    fn count(&self) -> usize;
    /// One column for the chosen rows, which are in rising order, or for all.
    fn decode(&mut self, field: usize, rows: Option<&[u32]>) -> Result<ArrayRef>;
    fn offsets(&self, rows: Option<&[u32]>) -> ArrayRef;
}

impl ReadRequest {
    /// For each field, whether a filter or the projection reads it.
    pub fn wanted(&self) -> Vec<bool> {
        self.wanted_after(0)
    }

    fn wanted_after(&self, filters_done: usize) -> Vec<bool> {
        let mut wanted = vec![false; self.fields.len()];
        let filtered = self.filters[filters_done..].iter().flat_map(|filter| &filter.fields);
        filtered.chain(&self.projection).for_each(|&field| wanted[field] = true);
        wanted
    }

    /// `None` if no row is left.
    pub fn select(&mut self, rows: &mut dyn LazyRows) -> Result<Option<RecordBatch>> {
        let columns = vec![None; self.fields.len()];
        let mut selection = Selection { count: rows.count(), rows, kept: None, columns };
        for number in 0..self.filters.len() {
            if selection.count == 0 {
                break;
            }
            let filter = &mut self.filters[number];
            let passed = (filter.test)(&selection.columns(&filter.fields)?, selection.count)?;
            selection.narrow(passed, &self.wanted_after(number + 1))?;
        }
        if selection.count == 0 {
            return Ok(None);
        }
        let mut columns = selection.columns(&self.projection)?;
        if self.offsets {
            columns.push(selection.rows.offsets(selection.kept.as_deref()));
        }
        Ok(Some(column::batch(columns, selection.count)))
    }
}

struct Selection<'a> {
    rows: &'a mut dyn LazyRows,
    count: usize,
    /// `None` while all rows are kept.
    kept: Option<Vec<u32>>,
    /// The fields decoded so far, for the rows kept.
    columns: Vec<Option<ArrayRef>>,
}

impl Selection<'_> {
    fn columns(&mut self, fields: &[usize]) -> Result<Vec<ArrayRef>> {
        let column = |&field: &usize| match &mut self.columns[field] {
            Some(column) => Ok(column.clone()),
            slot => Ok(slot.insert(self.rows.decode(field, self.kept.as_deref())?).clone()),
        };
        fields.iter().map(column).collect()
    }

    fn narrow(&mut self, passed: BooleanArray, still_wanted: &[bool]) -> Result<()> {
        let passed = if passed.null_count() > 0 { prep_null_mask_filter(&passed) } else { passed };
        let count = passed.true_count();
        if count == self.count {
            return Ok(());
        }
        let positions = passed.values().set_indices_u32();
        let mut kept = Vec::with_capacity(count);
        match &self.kept {
            Some(before) => kept.extend(positions.map(|position| before[position as usize])),
            None => kept.extend(positions),
        }
        let predicate = FilterBuilder::new(&passed).build();
        let mostly_dropped = count * 2 < self.count;
        for (slot, &wanted) in self.columns.iter_mut().zip(still_wanted) {
            // Filtered strings would hold on to the bytes of the dropped ones, so they are decoded afresh.
            let is_pinning = |column: &ArrayRef| {
                mostly_dropped && matches!(column.data_type(), DataType::BinaryView)
            };
            if let Some(column) = slot.take().filter(|column| wanted && !is_pinning(column)) {
                *slot = Some(predicate.filter(&column).map_err(Error::internal)?);
            }
        }
        (self.count, self.kept) = (count, Some(kept));
        Ok(())
    }
}
