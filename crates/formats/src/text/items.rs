//! The items of a column of arrays or maps, as cells of their own.

use arrow::array::{Array, ArrayRef, BooleanArray, make_comparator};
use arrow::buffer::OffsetBuffer;
use arrow::compute::filter;
use skep_base::{Error, Result};
use skep_values::column;

use super::cells::Nulls;
use super::{Cells, FieldDecoder, Span};

pub struct Items {
    pub spans: Vec<Span>,
    /// Of the rows, not of the items.
    pub nulls: Nulls,
    offsets: Vec<i32>,
}

impl Items {
    pub fn new(rows: usize) -> Self {
        Self { spans: Vec::new(), nulls: Nulls::new(rows), offsets: vec![0] }
    }

    pub fn end_row(&mut self) {
        self.offsets.push(self.spans.len() as i32);
    }

    /// Decodes cells that match the items one for one, and rejects the rows of those that do not parse.
    pub fn decode(
        &self,
        decoder: &mut dyn FieldDecoder,
        cells: Cells,
        rejected: &mut Vec<u32>,
    ) -> Result<ArrayRef> {
        let mut items = Vec::new();
        let column = decoder.decode(cells, &mut items)?;
        let row_of = |item: u32| self.offsets.partition_point(|start| *start as u32 <= item) - 1;
        rejected.extend(items.into_iter().map(|item| row_of(item) as u32));
        Ok(column)
    }

    pub fn into_list(self, items: ArrayRef) -> ArrayRef {
        column::list(OffsetBuffer::new(self.offsets.into()), items, self.nulls.finish())
    }

    /// As `LazyMap` does, drops each entry whose key is NULL or came before.
    pub fn into_map(mut self, keys: ArrayRef, values: ArrayRef) -> Result<ArrayRef> {
        let kept = first_of_each_key(&keys, &mut self.offsets)?;
        let entries = column::structure(vec![keys, values], None, self.spans.len());
        Ok(self.into_list(filter(&entries, &kept).map_err(Error::internal)?))
    }
}

/// Moves `offsets` to match the entries kept.
fn first_of_each_key(keys: &dyn Array, offsets: &mut [i32]) -> Result<BooleanArray> {
    let compare = make_comparator(keys, keys, Default::default()).map_err(Error::internal)?;
    let nulls = keys.logical_nulls();
    let mut kept = vec![false; keys.len()];
    let (mut start, mut total) = (0, 0);
    let mut entries = Vec::new();
    for offset in &mut offsets[1..] {
        entries.clear();
        let is_valid = |entry: &usize| nulls.as_ref().is_none_or(|nulls| nulls.is_valid(*entry));
        entries.extend((start..*offset as usize).filter(is_valid));
        entries.sort_by(|one, other| compare(*one, *other));
        entries.dedup_by(|later, earlier| compare(*later, *earlier).is_eq());
        entries.iter().for_each(|entry| kept[*entry] = true);
        total += entries.len() as i32;
        start = std::mem::replace(offset, total) as usize;
    }
    Ok(kept.into())
}
