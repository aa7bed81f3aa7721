//! Any aggregate over any frame, through the accumulators that GROUP BY uses. Each frame's rows are added in order.

use std::ops::Range;
use std::sync::Arc;

use arrow::array::{Array, ArrayRef, BooleanArray, Int32Array, UInt32Array};
use arrow::compute::concat;
use skep_base::Context;
use skep_kernel::{Accumulator, AggregateRecipe};

use super::frames::{Frames, Partitions, ranges};
use crate::fault::Outcome;
use crate::keys::KeyTable;
use crate::plan::{Frame, FrameBound};
use crate::rows::{BATCH_ROWS, Rows, pick};

/// Up to this many rows in a frame, on average, it is quickest to add them all up for each.
const NARROW_FRAME: usize = 16;
/// The nodes under one node of the tree of states.
const FANOUT: u32 = 4;

pub struct Aggregate<'a> {
    pub recipe: &'a dyn AggregateRecipe,
    pub distinct: bool,
    pub context: &'a Context,
}

/// `Accumulator::update` or `Accumulator::merge`.
type Add = fn(&mut dyn Accumulator, &[ArrayRef], &[usize], usize) -> skep_base::Result<()>;

impl Aggregate<'_> {
    pub fn over(&self, args: &Rows, frame: Frame, partitions: &Partitions) -> Outcome<ArrayRef> {
        let bounds = partitions.bounds();
        if frame.start == FrameBound::Unbounded && frame.end == FrameBound::Unbounded {
            let groups = partition_of_each(bounds);
            let mut accumulator = self.recipe.start(self.context)?;
            let (args, kept_groups) = self.without_repeats(args, groups.clone())?;
            accumulator.update(&args.columns, &kept_groups, bounds.len() - 1)?;
            let groups = UInt32Array::from_iter_values(groups.into_iter().map(|group| group as u32));
            return pick(&accumulator.take_results(bounds.len() - 1)?, &groups);
        }
        let frames = partitions.frames(frame)?;
        let is_narrow = frames.iter().map(|frame| frame.len()).sum::<usize>() <= NARROW_FRAME * args.len;
        if frame.start == FrameBound::Unbounded && !is_narrow {
            self.growing(args, &frames, bounds)
        } else if is_narrow || self.distinct {
            let update: Add = |accumulator, args, groups, total| accumulator.update(args, groups, total);
            self.gathered(args, &frames, update, |frame, rows| rows.extend(frame))
        } else {
            self.by_tree(args, &frames)
        }
    }

    /// Marks the first row of each value in each group.
    fn firsts(args: &Rows, groups: &[usize]) -> Outcome<Vec<bool>> {
        let groups = Int32Array::from_iter_values(groups.iter().map(|&group| group as i32));
        let keys = args.clone().beside(vec![Arc::new(groups)]);
        let mut next = 0;
        let is_new = |number| {
            let is_new = number == next;
            next += u32::from(is_new);
            is_new
        };
        Ok(KeyTable::default().intern(&keys.columns, args.len)?.into_iter().map(is_new).collect())
    }

    fn without_repeats(&self, args: &Rows, groups: Vec<usize>) -> Outcome<(Rows, Vec<usize>)> {
        if !self.distinct {
            return Ok((args.clone(), groups));
        }
        let firsts = Self::firsts(args, &groups)?;
        let groups = groups.into_iter().zip(&firsts).filter_map(|(group, is_first)| is_first.then_some(group));
        Ok((args.filter(&BooleanArray::from(firsts.clone()))?, groups.collect()))
    }

    /// Frames that all start where their partition does.
    fn growing(&self, args: &Rows, frames: &Frames, bounds: &[u32]) -> Outcome<ArrayRef> {
        let mut results = Vec::new();
        for rows in ranges(bounds) {
            let (start, end) = (rows.start as usize, rows.end as usize);
            let mut args = args.slice(start, end - start);
            let mut ends: Vec<usize> = frames.ends[start..end].iter().map(|&end| end as usize - start).collect();
            if self.distinct {
                let firsts = BooleanArray::from(Self::firsts(&args, &vec![0; args.len])?);
                let kept: Vec<usize> = firsts.values().set_indices().collect();
                ends.iter_mut().for_each(|end| *end = kept.partition_point(|row| row < end));
                args = args.filter(&firsts)?;
            }
            results.push(self.recipe.start(self.context)?.running(&args.columns, &ends)?);
        }
        joined(&results)
    }

    /// For each frame, adds the rows of `source` that `list` names.
    fn gathered(
        &self,
        source: &Rows,
        frames: &Frames,
        add: Add,
        list: impl Fn(Range<u32>, &mut Vec<u32>),
    ) -> Outcome<ArrayRef> {
        let mut results = Vec::new();
        let mut frames = frames.iter().peekable();
        while frames.peek().is_some() {
            let (mut rows, mut groups, mut total) = (Vec::new(), Vec::new(), 0);
            while rows.len() < 2 * BATCH_ROWS
                && let Some(frame) = frames.next()
            {
                list(frame, &mut rows);
                groups.resize(rows.len(), total);
                total += 1;
            }
            let (rows, groups) = self.without_repeats(&source.take(&rows.into())?, groups)?;
            let mut accumulator = self.recipe.start(self.context)?;
            add(&mut *accumulator, &rows.columns, &groups, total)?;
            results.push(accumulator.take_results(total)?);
        }
        joined(&results)
    }

    /// Keeps the state of each row, of each `FANOUT` rows and so on, so that a frame takes few merges.
    fn by_tree(&self, args: &Rows, frames: &Frames) -> Outcome<ArrayRef> {
        let mut accumulator = self.recipe.start(self.context)?;
        accumulator.update(&args.columns, &(0..args.len).collect::<Vec<_>>(), args.len)?;
        let mut levels = vec![Rows::new(accumulator.take_states(args.len)?, args.len)];
        let mut level_starts = vec![0];
        let widest = frames.iter().map(|frame| frame.len()).max().unwrap_or(0);
        for level in 0..widest.ilog(FANOUT as usize) as usize {
            let below = &levels[level];
            let total = below.len.div_ceil(FANOUT as usize);
            let groups: Vec<usize> = (0..below.len).map(|node| node / FANOUT as usize).collect();
            accumulator.merge(&below.columns, &groups, total)?;
            level_starts.push(level_starts[level] + below.len as u32);
            levels.push(Rows::new(accumulator.take_states(total)?, total));
        }
        let merge: Add = |accumulator, states, groups, total| accumulator.merge(states, groups, total);
        self.gathered(&Rows::concat(&levels)?, frames, merge, |mut frame, nodes| {
            while !frame.is_empty() {
                let level = (frame.start.trailing_zeros().min(frame.len().ilog2())) / FANOUT.ilog2();
                let span = FANOUT.pow(level);
                nodes.push(level_starts[level as usize] + frame.start / span);
                frame.start += span;
            }
        })
    }
}

fn partition_of_each(bounds: &[u32]) -> Vec<usize> {
    ranges(bounds).enumerate().flat_map(|(group, rows)| std::iter::repeat_n(group, rows.len())).collect()
}

fn joined(parts: &[ArrayRef]) -> Outcome<ArrayRef> {
    Ok(concat(&parts.iter().map(|part| &**part).collect::<Vec<&dyn Array>>())?)
}
