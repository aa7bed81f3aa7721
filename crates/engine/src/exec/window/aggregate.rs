//! Any aggregate over any frame, through the accumulators that GROUP BY uses. Each frame's rows are added in order.

use std::ops::Range;
use std::sync::Arc;

use arrow::array::{Array, ArrayRef, Int32Array, UInt32Array};
use arrow::compute::concat;
use skep_base::Context;
use skep_kernel::{Accumulator, AggregateRecipe};

use super::frames::Frames;
use super::held::{Held, ranges};
use crate::fault::Outcome;
use crate::keys::{KeyTable, first_rows};
use crate::plan::{Frame, FrameBound};
use crate::rows::{BATCH_ROWS, Rows, pick};

/// Up to this many rows in a frame, on average, it is quickest to add them all up for each.
const NARROW_FRAME: usize = 16;
/// The same for frames that grow, where the other way costs some steps for each partition.
const NARROW_GROWING_FRAME: usize = 8;
/// The nodes under one node of the tree of states.
const FANOUT: u32 = 4;

#[derive(Clone, Copy)]
pub struct Aggregate<'a> {
    pub recipe: &'a dyn AggregateRecipe,
    pub distinct: bool,
    pub context: &'a Context,
}

/// `Accumulator::update` or `Accumulator::merge`.
type Add = fn(&mut dyn Accumulator, &[ArrayRef], &[usize], usize) -> skep_base::Result<()>;

fn mean_width(frames: &Frames) -> usize {
    frames.iter().map(|frame| frame.len()).sum::<usize>().div_ceil(frames.starts.len())
}

impl Aggregate<'_> {
    pub fn start(&self) -> Outcome<Box<dyn Accumulator>> {
        Ok(self.recipe.start(self.context)?)
    }

    pub fn over(&self, args: &Rows, frame: Frame, held: &mut Held) -> Outcome<ArrayRef> {
        if frame.start == FrameBound::Unbounded && frame.end == FrameBound::Unbounded {
            let (mut accumulator, total) = (self.start()?, held.bounds.len() - 1);
            let (args, kept_groups) = self.without_repeats(args, held.partitions.clone())?;
            accumulator.update(&args.columns, &kept_groups, total)?;
            let groups =
                UInt32Array::from_iter_values(held.partitions.iter().map(|&group| group as u32));
            return pick(&accumulator.take_results(total)?, &groups);
        }
        let frames = Frames::new(held, frame)?;
        if frame.start == FrameBound::Unbounded && mean_width(&frames) > NARROW_GROWING_FRAME {
            self.growing(args, &frames, held.bounds)
        } else {
            self.sliding(args, &frames)
        }
    }

    pub fn sliding(&self, args: &Rows, frames: &Frames) -> Outcome<ArrayRef> {
        if self.distinct || mean_width(frames) <= NARROW_FRAME {
            let update: Add =
                |accumulator, args, groups, total| accumulator.update(args, groups, total);
            return self.gathered(args, frames, update, |frame, rows| rows.extend(frame));
        }
        let mut accumulator = self.start()?;
        accumulator.update(&args.columns, &(0..args.len).collect::<Vec<_>>(), args.len)?;
        self.by_tree(Rows::new(accumulator.take_states(args.len)?, args.len), frames)
    }

    fn without_repeats(&self, args: &Rows, groups: Vec<usize>) -> Outcome<(Rows, Vec<usize>)> {
        if !self.distinct {
            return Ok((args.clone(), groups));
        }
        let numbers = Int32Array::from_iter_values(groups.iter().map(|&group| group as i32));
        let keys = args.clone().beside(vec![Arc::new(numbers)]);
        let firsts = first_rows(&KeyTable::default().intern(&keys.columns, args.len)?, 0);
        let groups = firsts.iter().map(|&row| groups[row as usize]).collect();
        Ok((args.take(&firsts.into())?, groups))
    }

    /// Frames that all start where their partition does.
    fn growing(&self, args: &Rows, frames: &Frames, bounds: &[u32]) -> Outcome<ArrayRef> {
        let mut running = Running::new(*self)?;
        let mut results = Vec::new();
        for rows in ranges(bounds) {
            let (start, end) = (rows.start as usize, rows.end as usize);
            let ends = frames.ends[start..end].iter().map(|&end| end as usize - start).collect();
            results.push(running.results(args.slice(start, end - start), ends)?);
            running.reset()?;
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
        let (mut accumulator, mut results) = (self.start()?, Vec::new());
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
            add(&mut *accumulator, &rows.columns, &groups, total)?;
            results.push(accumulator.take_results(total)?);
        }
        joined(&results)
    }

    /// Frames of `states`. Keeps the state of each `FANOUT` of them and so on, so that a frame takes few merges.
    pub fn by_tree(&self, states: Rows, frames: &Frames) -> Outcome<ArrayRef> {
        let mut accumulator = self.start()?;
        let (mut levels, mut level_starts) = (vec![states], vec![0]);
        let widest = frames.iter().map(|frame| frame.len()).fold(1, usize::max);
        for level in 0..widest.ilog(FANOUT as usize) as usize {
            let below = &levels[level];
            let total = below.len.div_ceil(FANOUT as usize);
            let groups: Vec<usize> = (0..below.len).map(|node| node / FANOUT as usize).collect();
            accumulator.merge(&below.columns, &groups, total)?;
            level_starts.push(level_starts[level] + below.len as u32);
            levels.push(Rows::new(accumulator.take_states(total)?, total));
        }
        let merge: Add =
            |accumulator, states, groups, total| accumulator.merge(states, groups, total);
        self.gathered(&Rows::concat(&levels)?, frames, merge, |mut frame, nodes| {
            while !frame.is_empty() {
                let level =
                    (frame.start.trailing_zeros().min(frame.len().ilog2())) / FANOUT.ilog2();
                let span = FANOUT.pow(level);
                nodes.push(level_starts[level as usize] + frame.start / span);
                frame.start += span;
            }
        })
    }
}

/// The aggregate of all the rows of a partition so far.
pub struct Running {
    accumulator: Box<dyn Accumulator>,
    /// For DISTINCT.
    seen: Option<KeyTable>,
}

impl Running {
    pub fn new(aggregate: Aggregate) -> Outcome<Running> {
        Ok(Running {
            accumulator: aggregate.start()?,
            seen: aggregate.distinct.then(KeyTable::default),
        })
    }

    pub fn bytes(&self) -> usize {
        self.accumulator.bytes() + self.seen.as_ref().map_or(0, KeyTable::bytes)
    }

    fn reset(&mut self) -> Outcome<()> {
        self.seen = self.seen.take().map(|_| KeyTable::default());
        Ok(self.accumulator.take_states(1).map(drop)?)
    }

    /// The rows that count. Each of `ends` is moved to its place among them.
    fn unseen(&mut self, args: Rows, ends: &mut [usize]) -> Outcome<Rows> {
        let Some(seen) = &mut self.seen else { return Ok(args) };
        let known = seen.len();
        let firsts = first_rows(&seen.intern(&args.columns, args.len)?, known);
        ends.iter_mut().for_each(|end| *end = firsts.partition_point(|&row| (row as usize) < *end));
        args.take(&firsts.into())
    }

    pub fn add(&mut self, args: Rows) -> Outcome<()> {
        let args = self.unseen(args, &mut [])?;
        Ok(self.accumulator.update(&args.columns, &vec![0; args.len], 1)?)
    }

    /// The result after each count of these rows. More may be added only if the last count is that of all.
    pub fn results(&mut self, args: Rows, mut ends: Vec<usize>) -> Outcome<ArrayRef> {
        let args = self.unseen(args, &mut ends)?;
        Ok(self.accumulator.running(&args.columns, &ends)?)
    }
}

pub fn joined(parts: &[ArrayRef]) -> Outcome<ArrayRef> {
    Ok(concat(&parts.iter().map(|part| &**part).collect::<Vec<&dyn Array>>())?)
}
