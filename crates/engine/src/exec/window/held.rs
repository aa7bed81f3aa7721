//! Whole partitions in one batch, one after another.

use std::ops::Range;

use arrow::array::{ArrayRef, AsArray, UInt32Array};
use arrow::buffer::{BooleanBuffer, NullBuffer};
use skep_kernel::Operand;

use super::frames::{Edge, View, measures};
use crate::eval::compare;
use crate::fault::Outcome;
use crate::keys::OrderBy;
use crate::plan::Comparison;
use crate::rows::{Rows, pick};

/// For each row but the last, whether the next differs from it.
pub fn changes(keys: &Rows) -> Outcome<BooleanBuffer> {
    let pairs = keys.len - 1;
    let mut changes = BooleanBuffer::new_unset(pairs);
    for key in &keys.columns {
        let [this, next] = [0, 1].map(|start| Operand::Column(key.slice(start, pairs)));
        changes = &changes
            | &!compare(Comparison::Same, this, next, pairs)?.array().as_boolean().values();
    }
    Ok(changes)
}

pub fn ranges(bounds: &[u32]) -> impl Iterator<Item = Range<u32>> + Clone {
    bounds.windows(2).map(|pair| pair[0]..pair[1])
}

pub struct Held<'a> {
    pub rows: &'a Rows,
    pub order: &'a [OrderBy],
    /// The start of each partition, and then the number of rows.
    pub bounds: &'a [u32],
    /// The partition of each row.
    pub partitions: Vec<usize>,
}

impl<'a> Held<'a> {
    pub fn new(rows: &'a Rows, order: &'a [OrderBy], bounds: &'a [u32]) -> Self {
        // Marks and a running sum, since a loop for each partition would mispredict where they are small.
        let mut partitions = vec![0; rows.len];
        bounds[1..bounds.len() - 1].iter().for_each(|&start| partitions[start as usize] = 1);
        partitions.iter_mut().fold(0, |before, partition| {
            *partition += before;
            *partition
        });
        Held { rows, order, bounds, partitions }
    }
}

impl View for Held<'_> {
    fn rows(&self) -> &Rows {
        self.rows
    }

    fn order(&self) -> &[OrderBy] {
        self.order
    }

    fn places(&self) -> impl Iterator<Item = (u32, Range<u32>)> {
        let place = |(row, &partition): (usize, &usize)| {
            (row as u32, self.bounds[partition]..self.bounds[partition + 1])
        };
        self.partitions.iter().enumerate().map(place)
    }

    fn peers(&mut self, edge: Edge) -> Outcome<Vec<u32>> {
        let keys: Vec<usize> = self.order.iter().map(|key| key.position).collect();
        let changes = changes(&self.rows.select(&keys))?;
        let is_cut_after =
            |row: usize| changes.value(row) | (self.partitions[row] != self.partitions[row + 1]);
        let len = self.rows.len;
        let mut edges = vec![edge.of(&(0..len as u32)); len];
        if edge == Edge::Start {
            (1..len).for_each(|row| {
                edges[row] = if is_cut_after(row - 1) { row as u32 } else { edges[row - 1] }
            });
        } else {
            (1..len).rev().for_each(|row| {
                edges[row - 1] = if is_cut_after(row - 1) { row as u32 } else { edges[row] }
            });
        }
        Ok(edges)
    }

    fn reach(&mut self, targets: &[i128], edge: Edge) -> Outcome<Vec<u32>> {
        let measures = measures(self.rows, &self.order[0], 0)?.unwrap_or_default();
        let mut other = 0;
        let reach = |((_, rows), target): ((u32, Range<u32>), &i128)| {
            other = other.max(rows.start);
            while other < rows.end && edge.is_after(measures[other as usize].cmp(target)) {
                other += 1;
            }
            other
        };
        Ok(self.places().zip(targets).map(reach).collect())
    }

    fn pick(&mut self, column: usize, places: &UInt32Array) -> Outcome<ArrayRef> {
        pick(&self.rows.columns[column], places)
    }

    fn nulls(&mut self, column: usize) -> Outcome<Option<NullBuffer>> {
        Ok(self.rows.columns[column].logical_nulls())
    }
}
