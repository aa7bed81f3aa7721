//! The aggregate that makes a spooled bag, with a merge sort on disk where the bag is ordered.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use arrow::array::ArrayRef;
use arrow::row::RowConverter;
use serde::{Deserialize, Serialize};
use skep_base::{Context, Error, Result};
use skep_kernel::{Accumulator, AggregateRecipe, take_first};
use skep_piglatin::Type;

use super::{Blocks, Spooled, records, split_counted, write_counted};
use crate::bags::key_converter;
use crate::data::{Builder, Column, encode};
use crate::time::Zone;

/// So much of a bag is sorted at once.
const RUN_BYTES: usize = 4 << 20;
/// So many runs are merged at once, each with a block in memory.
const MOST_RUNS: usize = 64;

/// Takes a tuple, which is null in the rows to leave out, and then its sort keys. Gives a bytearray.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Gather {
    pub tuple: Type,
    /// For each key.
    pub descending: Vec<bool>,
    /// Whether only the first tuple of each key is kept.
    pub is_distinct: bool,
    /// For a bag with no keys.
    pub most: Option<u64>,
}

#[typetag::serde(name = "PigSpooledBag")]
impl AggregateRecipe for Gather {
    fn name(&self) -> &str {
        "spooled_bag"
    }

    fn state_types(&self) -> Result<Vec<skep_values::Type>> {
        Err(no_states())
    }

    fn shows_order(&self) -> bool {
        true
    }

    fn keeps_rows(&self) -> bool {
        true
    }

    fn start(&self, context: &Context) -> Result<Box<dyn Accumulator>> {
        let (gather, file) = (self.clone(), context.service());
        Ok(Box::new(Gatherer { gather, file, keys: None, bags: Vec::new(), bytes: 0 }))
    }
}

fn no_states() -> Error {
    Error::internal("a spooled bag is made from its rows, in one go")
}

struct Gatherer {
    gather: Gather,
    file: Arc<Blocks>,
    keys: Option<RowConverter>,
    bags: Vec<Growing>,
    bytes: usize,
}

/// The records of `unsorted` and `runs` are a counted key and then a tuple.
#[derive(Default)]
struct Growing {
    unsorted: Vec<u8>,
    runs: Vec<Spooled>,
    finished: Spooled,
}

impl Growing {
    fn bytes(&self) -> usize {
        self.unsorted.len() + self.finished.tail.len()
    }

    fn end_run(&mut self, file: &Blocks) -> Result<Spooled> {
        let (unsorted, mut run) = (std::mem::take(&mut self.unsorted), Spooled::default());
        let mut sorted: Vec<&[u8]> = records(&unsorted).collect();
        sorted.sort_by_key(|record| key_and_tuple(record).0);
        for record in sorted {
            run.push_record(file, |out| out.extend_from_slice(record))?;
        }
        Ok(run)
    }

    fn finish(mut self, is_distinct: bool, file: &Blocks) -> Result<Spooled> {
        let last = self.end_run(file)?;
        let Growing { mut runs, mut finished, .. } = self;
        runs.push(last);
        while runs.len() > MOST_RUNS {
            let mut shorter = std::mem::take(&mut runs).into_iter();
            while shorter.len() > 0 {
                let mut run = Spooled::default();
                merge(shorter.by_ref().take(MOST_RUNS).collect(), file, |record| {
                    run.push_record(file, |out| out.extend_from_slice(record))
                })?;
                runs.push(run);
            }
        }
        let mut last_key = None;
        merge(runs, file, |record| {
            let (key, tuple) = key_and_tuple(record);
            if is_distinct && last_key.replace(key.to_vec()).is_some_and(|last| last == key) {
                return Ok(());
            }
            finished.push_record(file, |out| out.extend_from_slice(tuple))
        })?;
        Ok(finished)
    }
}

fn key_and_tuple(record: &[u8]) -> (&[u8], &[u8]) {
    split_counted(record).unwrap_or_default()
}

/// Of equal keys, those of an earlier run come first.
fn merge(
    runs: Vec<Spooled>,
    file: &Blocks,
    mut take: impl FnMut(&[u8]) -> Result<()>,
) -> Result<()> {
    let owned = |block: Result<Vec<u8>>| match block {
        Ok(block) => records(&block).map(|record| Ok(record.to_vec())).collect(),
        Err(error) => vec![Err(error)],
    };
    let mut runs: Vec<_> =
        runs.into_iter().map(|run| run.into_blocks(file).flat_map(owned)).collect();
    let count = runs.len();
    let mut next = |run: usize| {
        let record: Option<Vec<u8>> = runs[run].next().transpose()?;
        Ok::<_, Error>(
            record.map(|record| Reverse((key_and_tuple(&record).0.to_vec(), run, record))),
        )
    };
    let mut firsts = BinaryHeap::new();
    for run in 0..count {
        firsts.extend(next(run)?);
    }
    while let Some(Reverse((_, run, record))) = firsts.pop() {
        take(&record)?;
        firsts.extend(next(run)?);
    }
    Ok(())
}

impl Accumulator for Gatherer {
    fn update(&mut self, args: &[ArrayRef], groups: &[usize], total: usize) -> Result<()> {
        self.bags.resize_with(total.max(self.bags.len()), Growing::default);
        if self.keys.is_none() && args.len() > 1 {
            self.keys = Some(key_converter(&args[1..], &self.gather.descending)?);
        }
        let keys = self.keys.as_ref().map(|keys| keys.convert_columns(&args[1..]));
        let keys = keys.transpose().map_err(Error::execution)?;
        let tuples = Column::new(&args[0], &self.gather.tuple);
        for (row, &group) in groups.iter().enumerate() {
            let (bag, tuple) = (&mut self.bags[group], tuples.get(row));
            if tuple.is_null() || Some(bag.finished.count) == self.gather.most {
                continue;
            }
            self.bytes -= bag.bytes();
            match &keys {
                None => bag.finished.push(&tuple, &self.file)?,
                Some(keys) => write_counted(&mut bag.unsorted, |out| {
                    write_counted(out, |out| out.extend_from_slice(keys.row(row).as_ref()));
                    encode(&tuple, out);
                }),
            }
            if bag.unsorted.len() >= RUN_BYTES {
                let mut run = bag.end_run(&self.file)?;
                run.flush(&self.file)?;
                bag.runs.push(run);
            }
            self.bytes += bag.bytes();
        }
        Ok(())
    }

    fn merge(&mut self, _: &[ArrayRef], _: &[usize], _: usize) -> Result<()> {
        Err(no_states())
    }

    fn take_states(&mut self, _: usize) -> Result<Vec<ArrayRef>> {
        Err(no_states())
    }

    fn take_results(&mut self, count: usize) -> Result<ArrayRef> {
        let mut results = Builder::new(&Type::Bytearray, Zone::UTC);
        for bag in take_first(&mut self.bags, count) {
            self.bytes -= bag.bytes();
            results.push(&bag.finish(self.gather.is_distinct, &self.file)?.to_datum()?)?;
        }
        results.finish()
    }

    fn running(&mut self, _: &[ArrayRef], _: &[usize]) -> Result<ArrayRef> {
        Err(no_states())
    }

    fn bytes(&self) -> usize {
        self.bytes + self.bags.capacity() * size_of::<Growing>()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::Datum;

    #[test]
    fn any_number_of_runs_merge_as_a_stable_sort_does() {
        let (file, mut random) = (Blocks::default(), fastrand::Rng::with_seed(1));
        for (runs, is_distinct) in [(0, false), (3, true), (3 * MOST_RUNS + 1, false)] {
            let (mut bag, mut expected) = (Growing::default(), Vec::new());
            for _ in 0..runs {
                for _ in 0..random.usize(..40) {
                    let (key, tuple) = (random.u8(..20), Datum::Tuple(vec![random.i32(..).into()]));
                    write_counted(&mut bag.unsorted, |out| {
                        write_counted(out, |out| out.push(key));
                        encode(&tuple, out);
                    });
                    expected.push((key, tuple));
                }
                let mut run = bag.end_run(&file).unwrap();
                run.flush(&file).unwrap();
                bag.runs.push(run);
            }
            expected.sort_by_key(|(key, _)| *key);
            expected.dedup_by(|later, first| is_distinct && later.0 == first.0);
            let merged = bag.finish(is_distinct, &file).unwrap().load(&file).unwrap();
            assert!(merged.items().iter().eq(expected.iter().map(|(_, tuple)| tuple)));
        }
    }
}
