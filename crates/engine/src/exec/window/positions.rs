//! The window functions that depend on the places of rows alone.

use std::ops::Range;
use std::sync::Arc;

use arrow::array::{Array, ArrayRef, BooleanArray, Float64Array, Int64Array, UInt32Array};
use arrow::buffer::{BooleanBuffer, NullBuffer};
use arrow::compute::cast;
use arrow::compute::kernels::zip::zip;
use skep_base::Error;
use skep_values::Type;

use super::frames::{Frames, Partitions, range_of_each, ranges};
use crate::fault::Outcome;
use crate::plan::WindowFunction;
use crate::rows::pick;

pub fn rank(function: &WindowFunction, returns: &Type, partitions: &Partitions) -> Outcome<ArrayRef> {
    let rows = range_of_each(partitions.bounds());
    let numbers: Vec<i64> = match function {
        WindowFunction::RowNumber => ranges(partitions.bounds()).flat_map(|rows| 1..=rows.len() as i64).collect(),
        WindowFunction::Ntile(tiles) => ranges(partitions.bounds())
            .flat_map(|rows| (0..rows.len() as u64).map(move |row| tile(row, rows.len() as u64, *tiles)))
            .collect(),
        _ => return rank_by_peers(function, returns, rows.zip(range_of_each(&partitions.peer_bounds()?))),
    };
    Ok(cast(&Int64Array::from(numbers), &returns.arrow())?)
}

/// The first tiles take one more row each, where the rows do not divide evenly.
fn tile(row: u64, rows: u64, tiles: u64) -> i64 {
    let (size, larger) = (rows / tiles.max(1), rows % tiles.max(1));
    let in_larger = larger * (size + 1);
    1 + if row < in_larger { row / (size + 1) } else { larger + (row - in_larger) / size } as i64
}

/// `rows` gives each row's partition and peers.
fn rank_by_peers(
    function: &WindowFunction,
    returns: &Type,
    rows: impl Iterator<Item = (Range<u32>, Range<u32>)>,
) -> Outcome<ArrayRef> {
    let numbers: ArrayRef = match function {
        WindowFunction::Rank => Arc::new(Int64Array::from_iter_values(
            rows.map(|(all, peers)| i64::from(peers.start - all.start) + 1),
        )),
        WindowFunction::DenseRank => {
            let mut rank = 0;
            Arc::new(Int64Array::from_iter_values(rows.zip(0..).map(|((all, peers), row)| {
                rank = if row == all.start { 1 } else { rank + i64::from(row == peers.start) };
                rank
            })))
        }
        WindowFunction::PercentRank => Arc::new(Float64Array::from_iter_values(
            rows.map(|(all, peers)| f64::from(peers.start - all.start) / (all.len() - 1).max(1) as f64),
        )),
        WindowFunction::CumeDist => Arc::new(Float64Array::from_iter_values(
            rows.map(|(all, peers)| f64::from(peers.end - all.start) / all.len() as f64),
        )),
        other => return Err(Error::internal(format!("{other:?} is no rank")).into()),
    };
    Ok(cast(&numbers, &returns.arrow())?)
}

pub fn shift(args: &[ArrayRef], by: i64, partitions: &Partitions) -> Outcome<ArrayRef> {
    let len = args[0].len();
    let by = by.clamp(-(len as i64), len as i64);
    let mut inside = vec![true; len];
    for rows in ranges(partitions.bounds()) {
        let rows = &mut inside[rows.start as usize..rows.end as usize];
        let outside = (by.unsigned_abs() as usize).min(rows.len());
        let start = if by < 0 { 0 } else { rows.len() - outside };
        rows[start..start + outside].fill(false);
    }
    let inside = BooleanBuffer::collect_bool(len, |row| inside[row]);
    let sources = (0..len as i64).map(|row| (row + by).clamp(0, len as i64 - 1) as u32);
    let shifted = pick(&args[0], &UInt32Array::new(sources.collect(), Some(NullBuffer::new(inside.clone()))))?;
    match args.get(1).filter(|default| default.logical_null_count() < len) {
        Some(default) => Ok(zip(&BooleanArray::from(inside), &shifted, default)?),
        None => Ok(shifted),
    }
}

pub fn first_value(values: &ArrayRef, skip_nulls: bool, frames: &Frames) -> Outcome<ArrayRef> {
    let candidates = candidates(values, skip_nulls);
    let first = |frame: Range<u32>| match &candidates {
        Some(rows) => rows.get(rows.partition_point(|&row| row < frame.start)).copied(),
        None => Some(frame.start),
    };
    pick(values, &frames.iter().map(|frame| first(frame.clone()).filter(|row| frame.contains(row))).collect())
}

pub fn last_value(values: &ArrayRef, skip_nulls: bool, frames: &Frames) -> Outcome<ArrayRef> {
    let candidates = candidates(values, skip_nulls);
    let last = |frame: Range<u32>| match &candidates {
        Some(rows) => rows[..rows.partition_point(|&row| row < frame.end)].last().copied(),
        None => frame.end.checked_sub(1),
    };
    pick(values, &frames.iter().map(|frame| last(frame.clone()).filter(|row| frame.contains(row))).collect())
}

/// The rows whose values count, unless all do.
fn candidates(values: &ArrayRef, skip_nulls: bool) -> Option<Vec<u32>> {
    let nulls = values.logical_nulls().filter(|_| skip_nulls)?;
    Some(nulls.inner().set_indices_u32().collect())
}
