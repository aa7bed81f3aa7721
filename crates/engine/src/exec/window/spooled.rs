//! One partition that is too large to hold. It waits in a spool, and is worked on a chunk at a time.

use std::cmp::Ordering;
use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use arrow::array::{Array, ArrayRef, BooleanBufferBuilder, UInt32Array};
use arrow::buffer::NullBuffer;
use foldhash::HashMap;
use skep_base::Error;

use super::frames::{Edge, View, measures};
use crate::exec::spool::{Chunk, Spool};
use crate::fault::Outcome;
use crate::keys::{OrderBy, SortKeys};
use crate::rows::{Rows, pick};

/// Enough for the current chunk and the edges of a few frames.
const CHUNKS_AT_HAND: usize = 8;

/// Compares a row of some batch with the target of a current row.
type Comparer<'a> = Box<dyn Fn(usize, usize) -> Ordering + 'a>;

pub struct Spooled {
    spool: Arc<Spool>,
    order: Vec<OrderBy>,
    chunks: Vec<Chunk>,
    /// The place of each chunk, and then the number of rows.
    bounds: Vec<u32>,
    /// The last row of each chunk.
    lasts: Vec<Rows>,
    at_hand: VecDeque<(usize, Rows)>,
    nulls: HashMap<usize, NullBuffer>,
    current: Rows,
    first_place: u32,
}

impl Spooled {
    pub fn new(spool: Arc<Spool>, order: Vec<OrderBy>) -> Spooled {
        let (chunks, lasts, at_hand, nulls, current) = Default::default();
        Spooled {
            spool,
            order,
            chunks,
            bounds: vec![0],
            lasts,
            at_hand,
            nulls,
            current,
            first_place: 0,
        }
    }

    pub fn push(&mut self, rows: &Rows) -> Outcome<()> {
        let too_many =
            || Error::execution("a partition of a window has over 2^32 rows, which is the limit");
        self.bounds.push(self.len().checked_add(rows.len as u32).ok_or_else(too_many)?);
        self.lasts.push(rows.take(&vec![rows.len as u32 - 1].into())?.compact());
        self.chunks.push(self.spool.keep(rows)?);
        Ok(())
    }

    pub fn len(&self) -> u32 {
        self.bounds[self.chunks.len()]
    }

    pub fn chunk_count(&self) -> usize {
        self.chunks.len()
    }

    pub fn places_of(&self, chunk: usize) -> Range<u32> {
        self.bounds[chunk]..self.bounds[chunk + 1]
    }

    pub fn chunk_at(&self, place: u32) -> usize {
        self.bounds.partition_point(|&bound| bound <= place) - 1
    }

    /// Makes the rows of a chunk those that are worked on.
    pub fn turn_to(&mut self, chunk: usize) -> Outcome<()> {
        (self.current, self.first_place) = (self.chunk(chunk)?, self.bounds[chunk]);
        Ok(())
    }

    fn chunk(&mut self, number: usize) -> Outcome<Rows> {
        let known = self.at_hand.iter().position(|(other, _)| *other == number);
        let rows = match known.and_then(|position| self.at_hand.remove(position)) {
            Some((_, rows)) => rows,
            None => self.chunks[number].read()?,
        };
        self.at_hand.truncate(CHUNKS_AT_HAND - 1);
        self.at_hand.push_front((number, rows.clone()));
        Ok(rows)
    }

    /// Some columns of the first of `places`, which is not empty, and of as many more as its chunk holds.
    pub fn read(&mut self, places: Range<u32>, columns: &[usize]) -> Outcome<Rows> {
        let chunk = self.chunk_at(places.start);
        let own = self.places_of(chunk);
        let (start, len) = (places.start - own.start, places.end.min(own.end) - places.start);
        Ok(self.chunk(chunk)?.select(columns).slice(start as usize, len as usize))
    }

    /// For each current row, an edge of the rows that equal its target. The targets never fall.
    fn search<'a>(
        &mut self,
        edge: Edge,
        comparer: impl Fn(&Rows) -> Outcome<Comparer<'a>>,
    ) -> Outcome<Vec<u32>> {
        self.lasts = vec![Rows::concat(&self.lasts)?];
        let by_last = comparer(&self.lasts[0])?;
        let mut edges = Vec::with_capacity(self.current.len);
        let mut chunk = self.bounds[..self.chunks.len()]
            .partition_point(|&start| edge.is_after(by_last(self.chunk_at(start), 0)));
        while edges.len() < self.current.len {
            while chunk < self.chunks.len() && edge.is_after(by_last(chunk, edges.len())) {
                chunk += 1;
            }
            if chunk == self.chunks.len() {
                edges.resize(self.current.len, self.len());
                break;
            }
            let rows = self.chunk(chunk)?;
            let (compare, mut other) = (comparer(&rows)?, 0);
            while edges.len() < self.current.len && other < rows.len {
                match edge.is_after(compare(other, edges.len())) {
                    true => other += 1,
                    false => edges.push(self.bounds[chunk] + other as u32),
                }
            }
        }
        Ok(edges)
    }
}

impl View for Spooled {
    fn rows(&self) -> &Rows {
        &self.current
    }

    fn order(&self) -> &[OrderBy] {
        &self.order
    }

    fn places(&self) -> impl Iterator<Item = (u32, Range<u32>)> {
        let len = self.len();
        (self.first_place..self.first_place + self.current.len as u32)
            .map(move |place| (place, 0..len))
    }

    fn peers(&mut self, edge: Edge) -> Outcome<Vec<u32>> {
        let order = self.order.clone();
        let targets = &SortKeys::new(&self.current, &order)?;
        self.search(edge, |rows| {
            let keys = SortKeys::new(rows, &order)?;
            Ok(Box::new(move |other, row| keys.compare(other, targets, row)))
        })
    }

    fn reach(&mut self, targets: &[i128], edge: Edge) -> Outcome<Vec<u32>> {
        let key = self.order[0];
        self.search(edge, |rows| {
            let measures = measures(rows, &key, 0)?.unwrap_or_default();
            Ok(Box::new(move |other, row| measures[other].cmp(&targets[row])))
        })
    }

    fn pick(&mut self, column: usize, places: &UInt32Array) -> Outcome<ArrayRef> {
        let wanted: Vec<u32> = places.iter().flatten().collect();
        let mut parts = vec![self.current.select(&[column]).slice(0, 0)];
        let mut left = &wanted[..];
        while let Some(&first) = left.first() {
            let chunk = self.chunk_at(first);
            let own = self.places_of(chunk);
            let here;
            (here, left) = left.split_at(left.partition_point(|&place| place < own.end));
            let rows = UInt32Array::from_iter_values(here.iter().map(|place| place - own.start));
            parts.push(self.chunk(chunk)?.select(&[column]).take(&rows)?);
        }
        let mut count = 0_u32;
        let numbers = (0..places.len()).map(|row| {
            count += u32::from(places.is_valid(row));
            count.saturating_sub(1)
        });
        pick(
            &Rows::concat(&parts)?.columns[0],
            &UInt32Array::new(numbers.collect(), places.nulls().cloned()),
        )
    }

    fn nulls(&mut self, column: usize) -> Outcome<Option<NullBuffer>> {
        if !self.nulls.contains_key(&column) {
            let mut valid = BooleanBufferBuilder::new(self.len() as usize);
            for chunk in &self.chunks {
                match chunk.read()?.columns[column].logical_nulls() {
                    Some(nulls) => valid.append_buffer(nulls.inner()),
                    None => valid.append_n(chunk.rows, true),
                }
            }
            self.nulls.insert(column, valid.finish().into());
        }
        Ok(self.nulls.get(&column).cloned())
    }
}
