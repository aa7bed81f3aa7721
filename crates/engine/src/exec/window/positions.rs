//! The window functions that depend on the places of rows alone.

use std::ops::Range;
use std::sync::Arc;

use arrow::array::{
    Array, ArrayRef, BooleanArray, Float64Array, Int32Array, Int64Array, UInt32Array,
};
use arrow::buffer::{BooleanBuffer, NullBuffer};
use arrow::compute::kernels::zip::zip;
use skep_base::Error;
use skep_values::Type;

use super::Call;
use super::frames::{Edge, Frames, View};
use crate::fault::Outcome;
use crate::plan::WindowFunction;

/// What a call remembers from earlier rows of a partition.
#[derive(Default)]
pub struct Progress {
    dense_rank: u32,
    /// How far the search for values that are not NULL has come, and the last that it passed.
    searched: u32,
    last_valid: Option<u32>,
}

impl Progress {
    pub fn work_out(&mut self, call: &Call, view: &mut impl View) -> Outcome<ArrayRef> {
        let returns = &call.returns;
        Ok(match call.function {
            WindowFunction::RowNumber => {
                counts(view.places().map(|(row, rows)| row - rows.start + 1), returns)
            }
            WindowFunction::Ntile(tiles) => {
                counts(view.places().map(|(row, rows)| tile(row, rows, tiles)), returns)
            }
            WindowFunction::Rank => {
                let starts = view.peers(Edge::Start)?;
                counts(
                    view.places().zip(starts).map(|((_, rows), start)| start - rows.start + 1),
                    returns,
                )
            }
            WindowFunction::DenseRank => {
                let starts = view.peers(Edge::Start)?;
                let rank = |((row, rows), start): ((u32, Range<u32>), u32)| {
                    self.dense_rank = if row == rows.start {
                        1
                    } else {
                        self.dense_rank + u32::from(row == start)
                    };
                    self.dense_rank
                };
                counts(view.places().zip(starts).map(rank), returns)
            }
            WindowFunction::PercentRank => shares(view, Edge::Start, |rows| (rows - 1).max(1))?,
            WindowFunction::CumeDist => shares(view, Edge::End, |rows| rows)?,
            WindowFunction::Shift(by) => shift(view, &call.args, by)?,
            WindowFunction::FirstValue { skip_nulls } => {
                self.value(call, view, skip_nulls, Progress::first)?
            }
            WindowFunction::LastValue { skip_nulls } => {
                self.value(call, view, skip_nulls, Progress::last)?
            }
            WindowFunction::Aggregate { .. } => {
                return Err(Error::internal("an aggregate needs more than places").into());
            }
        })
    }

    /// The value at the place that `choose` finds in each frame.
    fn value(
        &mut self,
        call: &Call,
        view: &mut impl View,
        skips_nulls: bool,
        choose: impl Fn(&mut Progress, &Range<u32>, Option<&NullBuffer>) -> Option<u32>,
    ) -> Outcome<ArrayRef> {
        let nulls = if skips_nulls { view.nulls(call.args[0])? } else { None };
        let place = |frame: Range<u32>| match frame.is_empty() {
            true => None,
            false => choose(self, &frame, nulls.as_ref()).filter(|place| frame.contains(place)),
        };
        let places = Frames::new(view, call.frame)?.iter().map(place).collect();
        view.pick(call.args[0], &places)
    }

    fn first(&mut self, frame: &Range<u32>, nulls: Option<&NullBuffer>) -> Option<u32> {
        self.searched = self.searched.max(frame.start);
        while self.searched < frame.end
            && nulls.is_some_and(|nulls| nulls.is_null(self.searched as usize))
        {
            self.searched += 1;
        }
        Some(self.searched)
    }

    fn last(&mut self, frame: &Range<u32>, nulls: Option<&NullBuffer>) -> Option<u32> {
        let is_valid = |&place: &u32| nulls.is_none_or(|nulls| nulls.is_valid(place as usize));
        self.last_valid = (self.searched..frame.end).rfind(is_valid).or(self.last_valid);
        self.searched = frame.end;
        self.last_valid
    }
}

fn counts(counts: impl Iterator<Item = u32>, returns: &Type) -> ArrayRef {
    match returns {
        Type::Int => Arc::new(Int32Array::from_iter_values(counts.map(|count| count as i32))),
        _ => Arc::new(Int64Array::from_iter_values(counts.map(i64::from))),
    }
}

/// The first tiles take one more row each, where the rows do not divide evenly.
fn tile(row: u32, rows: Range<u32>, tiles: u64) -> u32 {
    let (row, rows) = (u64::from(row - rows.start), rows.len() as u64);
    let (size, larger) = (rows / tiles.max(1), rows % tiles.max(1));
    let in_larger = larger * (size + 1);
    1 + if row < in_larger { row / (size + 1) } else { larger + (row - in_larger) / size } as u32
}

/// The rows before an edge of each row's peers, over what `whole` makes of the size of the partition.
fn shares(view: &mut impl View, edge: Edge, whole: fn(usize) -> usize) -> Outcome<ArrayRef> {
    let edges = view.peers(edge)?;
    let shares = view
        .places()
        .zip(edges)
        .map(|((_, rows), edge)| f64::from(edge - rows.start) / whole(rows.len()) as f64);
    Ok(Arc::new(Float64Array::from_iter_values(shares)))
}

fn shift(view: &mut impl View, args: &[usize], by: i64) -> Outcome<ArrayRef> {
    let source = |(row, rows): (u32, Range<u32>)| {
        let source = i64::from(row).saturating_add(by);
        let within = source.max(rows.start.into()).min(i64::from(rows.end) - 1);
        (within as u32, within == source)
    };
    let (sources, inside): (Vec<u32>, Vec<bool>) = view.places().map(source).unzip();
    let inside = BooleanBuffer::collect_bool(inside.len(), |row| inside[row]);
    let shifted =
        view.pick(args[0], &UInt32Array::new(sources.into(), Some(inside.clone().into())))?;
    let default = args.get(1).map(|&default| &view.rows().columns[default]);
    match default.filter(|default| default.logical_null_count() < default.len()) {
        Some(default) => Ok(zip(&BooleanArray::from(inside), &shifted, default)?),
        None => Ok(shifted),
    }
}
