//! A stable sample sort: rows are dealt into buckets by ranges of their keys, and each bucket is sorted alone.

use std::sync::Arc;

use arrow::array::{NullArray, UInt32Array};

use super::buckets::{Route, Shares, bucket_count, deal, scatter};
use super::parallel::{after, chain, once};
use super::spool::{Chunk, Spool, collect, load, replay, total_bytes, total_rows};
use super::{Node, Pipe, generate};
use crate::fault::Outcome;
use crate::keys::{OrderBy, SortKeys};
use crate::rows::{BATCH_ROWS, Rows};

const SAMPLES_FOR_EACH_BUCKET: usize = 24;
/// A larger bucket is dealt out again.
const LARGEST_BUCKET_BYTES: usize = 24 << 20;

struct Bucket {
    chunks: Vec<Chunk>,
    /// How many of the first keys are known to be the same in all its rows.
    equal_keys: usize,
    can_split: bool,
}

#[derive(Clone)]
struct Sorter {
    spool: Arc<Spool>,
    order: Arc<[OrderBy]>,
}

/// Rows that are equal in the first `together` keys come in one piece.
pub fn sort(input: &Node, order: Vec<OrderBy>, together: usize, pieces: usize) -> Node {
    let source = input.clone();
    let dealt = once(async move {
        let (spool, chunks) = collect(&source).await?;
        let sorter = Sorter { spool, order: order.into() };
        let buckets = sorter.split(chunks, together).await?;
        Ok((sorter, Shares::new(buckets)))
    });
    let lanes = input.resources.limits.threads.div_ceil(pieces);
    input.feed("Sort", input.schema(), pieces, move |piece| {
        after(dealt.clone(), move |(sorter, buckets)| {
            sorter.chain(buckets.take(piece, pieces), lanes)
        })
    })
}

/// As `sort`, but the runs of rows that are equal in the first `together` keys come in no order. That needs no sample,
/// so the rows are dealt as they come, and are copied once less.
pub fn sort_within_groups(
    input: &Node,
    order: Vec<OrderBy>,
    together: usize,
    pieces: usize,
) -> Node {
    let source = input.clone();
    let route =
        Route::by_hash(order[..together].iter().map(|key| key.position).collect(), pieces, 0);
    let dealt = once(async move {
        let (spool, buckets) = deal(&source, &route).await?;
        let buckets =
            buckets.into_iter().map(|chunks| Bucket { chunks, equal_keys: 0, can_split: true });
        Ok((Sorter { spool, order: order.into() }, Shares::new(buckets)))
    });
    input.feed("Sort", input.schema(), pieces, move |piece| {
        after(dealt.clone(), move |(sorter, buckets)| sorter.chain(buckets.take(piece, pieces), 1))
    })
}

impl Sorter {
    fn chain(&self, buckets: Vec<Bucket>, lanes: usize) -> Pipe {
        chain(buckets.into_iter().map(|bucket| self.clone().sorted(bucket)).collect(), lanes)
    }

    fn sorted(self, bucket: Bucket) -> Pipe {
        let Bucket { chunks, equal_keys, can_split } = bucket;
        if equal_keys == self.order.len() || chunks.is_empty() {
            return replay(chunks);
        }
        let bytes = total_bytes(&chunks);
        if can_split && bytes > LARGEST_BUCKET_BYTES.min(3 * self.spool.resources.thread_share()) {
            let sorter = self.clone();
            let parts = async move { sorter.split(chunks, sorter.order.len()).await };
            return after(parts, move |parts| {
                self.chain(parts, self.spool.resources.limits.threads)
            });
        }
        generate(move |mut out| async move {
            let room = self.spool.resources.workspace("a sort");
            room.resize(bytes + 32 * total_rows(&chunks))?;
            let rows = load(chunks, &self.spool.schema)?;
            let order =
                UInt32Array::from(SortKeys::new(&rows, &self.order[equal_keys..])?.sorted());
            for start in (0..rows.len).step_by(BATCH_ROWS) {
                out.emit(rows.take(&order.slice(start, BATCH_ROWS.min(rows.len - start)))?).await;
            }
            Ok(())
        })
    }

    /// Buckets in the order of the first `keys` keys.
    async fn split(&self, chunks: Vec<Chunk>, keys: usize) -> Outcome<Vec<Bucket>> {
        let count = bucket_count(total_bytes(&chunks), &self.spool.resources);
        if count == 1 || keys == 0 {
            return Ok(vec![Bucket { chunks, equal_keys: 0, can_split: true }]);
        }
        // It takes two splitters to give a key a bucket of its own.
        let count = count.max(3);
        let rows = total_rows(&chunks);
        let splitters = Arc::new(Splitters::sample(&chunks, &self.order[..keys], count)?);
        let router = splitters.clone();
        let route = Route::new(count, move |rows| router.route(rows));
        let buckets = scatter(&self.spool, chunks, &route).await?;
        let bucket = |(number, chunks): (usize, Vec<Chunk>)| Bucket {
            equal_keys: if splitters.repeats(number) { keys } else { 0 },
            can_split: keys < self.order.len() || total_rows(&chunks) < rows,
            chunks,
        };
        Ok(buckets.into_iter().enumerate().map(bucket).collect())
    }
}

/// With NULL in every other column. A few rows that hold large bags are each picked for a sample thousands of times.
fn keys_alone(mut rows: Rows, order: &[OrderBy]) -> Rows {
    for (position, column) in rows.columns.iter_mut().enumerate() {
        if order.iter().all(|key| key.position != position) {
            *column = Arc::new(NullArray::new(rows.len));
        }
    }
    rows
}

/// Bucket `n` takes the keys above splitter `n - 1` up to splitter `n`. Where those two are the same, it takes that key.
struct Splitters {
    order: Vec<OrderBy>,
    keys: SortKeys,
    leads: Vec<u64>,
}

impl Splitters {
    fn sample(chunks: &[Chunk], order: &[OrderBy], buckets: usize) -> Outcome<Splitters> {
        let mut random = fastrand::Rng::with_seed(0);
        let total = total_rows(chunks);
        let mut picks: Vec<usize> =
            (0..buckets * SAMPLES_FOR_EACH_BUCKET).map(|_| random.usize(..total)).collect();
        picks.sort_unstable();
        let (mut picks, mut start, mut samples) = (&picks[..], 0, Vec::new());
        for chunk in chunks {
            let (here, later) =
                picks.split_at(picks.partition_point(|&pick| pick < start + chunk.rows));
            if !here.is_empty() {
                let rows =
                    UInt32Array::from_iter_values(here.iter().map(|pick| (pick - start) as u32));
                samples.push(keys_alone(chunk.read()?, order).take(&rows)?.compact());
            }
            (picks, start) = (later, start + chunk.rows);
        }
        let samples = Rows::concat(&samples)?;
        let sorted = SortKeys::new(&samples, order)?.sorted();
        let chosen = sorted.into_iter().step_by(SAMPLES_FOR_EACH_BUCKET).skip(1);
        let keys = SortKeys::new(&samples.take(&UInt32Array::from_iter_values(chosen))?, order)?;
        let leads = (0..buckets - 1).map(|splitter| keys.lead(splitter)).collect();
        Ok(Splitters { order: order.to_vec(), keys, leads })
    }

    fn repeats(&self, splitter: usize) -> bool {
        (1..self.leads.len()).contains(&splitter)
            && self.leads[splitter - 1] == self.leads[splitter]
            && self.keys.compare(splitter - 1, &self.keys, splitter).is_eq()
    }

    fn route(&self, rows: &Rows) -> Outcome<Vec<u32>> {
        let keys = SortKeys::new(rows, &self.order)?;
        let bucket = |row| {
            let lead = keys.lead(row);
            let mut low = self.leads.partition_point(|&other| other < lead);
            if self.leads.get(low) != Some(&lead) {
                return low as u32;
            }
            let mut high = self.leads.partition_point(|&other| other <= lead);
            while low < high {
                let middle = (low + high) / 2;
                match self.keys.compare(middle, &keys, row).is_lt() {
                    true => low = middle + 1,
                    false => high = middle,
                }
            }
            let is_common = self.repeats(low + 1) && self.keys.compare(low, &keys, row).is_eq();
            low as u32 + u32::from(is_common)
        };
        Ok((0..rows.len).map(bucket).collect())
    }
}
