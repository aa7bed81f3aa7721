//! An aggregate over the frames of a spooled partition, which may span far more rows than fit in memory.

use std::ops::Range;

use arrow::array::ArrayRef;
use skep_values::column;

use super::Call;
use super::aggregate::{Aggregate, Running, joined};
use super::frames::{Frames, View};
use super::spooled::Spooled;
use crate::fault::Outcome;
use crate::plan::FrameBound;
use crate::resources::Workspace;
use crate::rows::Rows;

/// The rows that the frames of a chunk see are simply read, if they are at most so many times as many.
const NEAR: usize = 4;

pub struct SpooledAggregate<'a> {
    aggregate: Aggregate<'a>,
    call: &'a Call,
    room: Workspace,
    /// For frames that grow: the rows added, their aggregate, and the last result.
    added: u32,
    running: Running,
    last_result: Option<ArrayRef>,
    /// For others: the state of each chunk.
    chunk_states: Option<Rows>,
}

impl<'a> SpooledAggregate<'a> {
    pub fn new(aggregate: Aggregate<'a>, call: &'a Call, room: Workspace) -> Outcome<Self> {
        let running = Running::new(aggregate)?;
        Ok(Self { aggregate, call, room, added: 0, running, last_result: None, chunk_states: None })
    }

    /// For the current rows, which are those after the rows of the last call.
    pub fn work_out(&mut self, partition: &mut Spooled) -> Outcome<ArrayRef> {
        let frames = Frames::new(partition, self.call.frame)?;
        if self.call.frame.start == FrameBound::Unbounded {
            return self.growing(partition, &frames.ends);
        }
        let seen = frames.iter().filter(|frame| !frame.is_empty());
        let span = seen.clone().reduce(|first, last| first.start..last.end).unwrap_or(0..0);
        if self.aggregate.distinct || span.len() <= NEAR * frames.ends.len() {
            let args = self.load(partition, span.clone())?;
            return self.aggregate.sliding(&args, &frames.moved(|place| place - span.start));
        }
        let mut cuts: Vec<u32> = seen.flat_map(|frame| [frame.start, frame.end]).collect();
        cuts.sort_unstable();
        cuts.dedup();
        let states = self.states_between(partition, &cuts)?;
        self.aggregate
            .by_tree(states, &frames.moved(|place| cuts.partition_point(|&cut| cut < place) as u32))
    }

    fn growing(&mut self, partition: &mut Spooled, mut ends: &[u32]) -> Outcome<ArrayRef> {
        let mut results = Vec::new();
        while let (Some(&first), Some(&last)) = (ends.first(), ends.last()) {
            let args = match first == self.added {
                true => partition.rows().select(&self.call.args).slice(0, 0),
                false => partition.read(self.added..last, &self.call.args)?,
            };
            let start = self.added;
            self.added += args.len as u32;
            let here;
            (here, ends) = ends.split_at(ends.partition_point(|&end| end <= self.added));
            match (here.last(), &self.last_result) {
                (None, _) => self.running.add(args)?,
                (Some(_), Some(result)) if args.len == 0 => {
                    results.push(column::repeat(result, here.len()))
                }
                (Some(&end), _) => {
                    self.added = end;
                    let counts = here.iter().map(|end| (end - start) as usize).collect();
                    let result =
                        self.running.results(args.slice(0, (end - start) as usize), counts)?;
                    self.last_result = Some(result.slice(result.len() - 1, 1));
                    results.push(result);
                }
            }
            self.room.resize(self.running.bytes())?;
        }
        joined(&results)
    }

    fn load(&self, partition: &mut Spooled, mut places: Range<u32>) -> Outcome<Rows> {
        let (mut parts, mut bytes) =
            (vec![partition.rows().select(&self.call.args).slice(0, 0)], 0);
        while !places.is_empty() {
            let part = partition.read(places.clone(), &self.call.args)?;
            places.start += part.len as u32;
            bytes += part.bytes();
            self.room.resize(bytes)?;
            parts.push(part);
        }
        Rows::concat(&parts)
    }

    /// The state of the rows from each cut to the next.
    fn states_between(&mut self, partition: &mut Spooled, cuts: &[u32]) -> Outcome<Rows> {
        let chunk_states = self.chunk_states(partition)?;
        let (mut accumulator, total) = (self.aggregate.start()?, cuts.len() - 1);
        let (mut place, mut group) = (cuts[0], 0);
        while place < cuts[total] {
            group += usize::from(place == cuts[group + 1]);
            let (chunk, beyond) = (partition.chunk_at(place), partition.chunk_at(cuts[group + 1]));
            if place == partition.places_of(chunk).start && chunk < beyond {
                let whole = chunk_states.slice(chunk, beyond - chunk);
                accumulator.merge(&whole.columns, &vec![group; whole.len], total)?;
                place = partition.places_of(beyond - 1).end;
                continue;
            }
            let args = partition.read(place..cuts[total], &self.call.args)?;
            let group_at = |place| {
                group += usize::from(place == cuts[group + 1]);
                group
            };
            let groups: Vec<usize> = (place..place + args.len as u32).map(group_at).collect();
            accumulator.update(&args.columns, &groups, total)?;
            place += args.len as u32;
        }
        Ok(Rows::new(accumulator.take_states(total)?, total))
    }

    fn chunk_states(&mut self, partition: &mut Spooled) -> Outcome<Rows> {
        if let Some(states) = &self.chunk_states {
            return Ok(states.clone());
        }
        let (mut accumulator, total) = (self.aggregate.start()?, partition.chunk_count());
        for chunk in 0..total {
            let args = partition.read(partition.places_of(chunk), &self.call.args)?;
            accumulator.update(&args.columns, &vec![chunk; args.len], total)?;
            self.room.resize(accumulator.bytes())?;
        }
        Ok(self.chunk_states.insert(Rows::new(accumulator.take_states(total)?, total)).clone())
    }
}
