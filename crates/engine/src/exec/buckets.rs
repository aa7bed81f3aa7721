//! Deals spooled rows into buckets that can each be worked on alone, keeping their order within a bucket. This is how
//! sorts, aggregates and joins use every thread, stay in the cache, and handle more than fits in memory.

use std::sync::{Arc, Mutex, PoisonError};

use arrow::array::{AsArray, UInt32Array};
use arrow::datatypes::Int32Type;
use datafusion_common::hash_utils::{RandomState, create_hashes};
use futures::FutureExt;

use super::parallel::{after, once, run_all};
use super::spool::{Chunk, Spool, collect, replay};
use super::Node;
use crate::fault::Outcome;
use crate::resources::Resources;
use crate::rows::{Rows, canonical};

/// A bucket of this size is worked on in the processor's cache.
const IDEAL_BUCKET_BYTES: usize = 2 << 20;
/// With more buckets than this the chunks get small, so only the memory limit may ask for more.
const USUAL_BUCKETS: usize = 256;
const MOST_BUCKETS: usize = 4096;
const IDEAL_CHUNK_BYTES: usize = 32 << 10;

/// Gives the bucket of each row.
pub type Route = Arc<dyn Fn(&Rows) -> Outcome<Vec<u32>> + Send + Sync>;

pub fn bucket_count(bytes: usize, resources: &Resources) -> usize {
    let for_speed = bytes.div_ceil(IDEAL_BUCKET_BYTES).min(USUAL_BUCKETS);
    for_speed.max(bytes.div_ceil(resources.thread_share())).clamp(1, MOST_BUCKETS)
}

pub fn by_hash(keys: Vec<usize>, buckets: usize) -> Route {
    Arc::new(move |rows| {
        let keys: Vec<_> = keys.iter().map(|&key| canonical(&rows.columns[key])).collect();
        let mut hashes = vec![0; rows.len];
        // A seed of its own, or the hash tables of a bucket would see only some of the hashes.
        create_hashes(&keys, &RandomState::with_seed(0x5eed), &mut hashes)?;
        let bucket = |hash: u64| (hash.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) * buckets as u64;
        Ok(hashes.into_iter().map(|hash| (bucket(hash) >> 32) as u32).collect())
    })
}

pub async fn scatter(
    spool: &Spool,
    chunks: Vec<Chunk>,
    buckets: usize,
    route: Route,
) -> Outcome<Vec<Vec<Chunk>>> {
    if buckets == 1 {
        return Ok(vec![chunks]);
    }
    let resources = &spool.resources;
    let target = Spool::new(spool.schema.clone(), resources);
    let lot_bytes = (buckets * IDEAL_CHUNK_BYTES).max(IDEAL_BUCKET_BYTES).min(resources.thread_share());
    let job = |lot: Vec<Chunk>| {
        let (target, route) = (target.clone(), route.clone());
        async move { deal(&target.load(lot)?, buckets, &route, &target) }.boxed()
    };
    let jobs = lots(chunks, lot_bytes).into_iter().map(job).collect();
    let dealt = run_all(jobs, resources.limits.threads).await?;
    let mut all: Vec<Vec<Chunk>> = (0..buckets).map(|_| Vec::new()).collect();
    for (bucket, chunk) in dealt.into_iter().flatten() {
        all[bucket].push(chunk);
    }
    Ok(all)
}

/// Runs of chunks, each of about `bytes`.
pub fn lots(chunks: Vec<Chunk>, bytes: usize) -> Vec<Vec<Chunk>> {
    let mut lots: Vec<Vec<Chunk>> = Vec::new();
    let mut filled = 0;
    for chunk in chunks {
        filled += chunk.bytes;
        match lots.last_mut() {
            Some(lot) if filled <= bytes => lot.push(chunk),
            _ => {
                filled = chunk.bytes;
                lots.push(vec![chunk]);
            }
        }
    }
    lots
}

fn deal(rows: &Rows, buckets: usize, route: &Route, spool: &Spool) -> Outcome<Vec<(usize, Chunk)>> {
    let groups = Grouped::new(&route(rows)?, buckets);
    let members = UInt32Array::from(groups.members);
    let bounds = groups.starts.windows(2).enumerate().filter(|(_, bounds)| bounds[0] < bounds[1]);
    bounds
        .map(|(bucket, bounds)| {
            let members = members.slice(bounds[0] as usize, (bounds[1] - bounds[0]) as usize);
            Ok((bucket, spool.keep(&rows.take(&members)?)?))
        })
        .collect()
}

/// Row numbers by group: those of group `g` are `members[starts[g]..starts[g + 1]]`, in order.
pub struct Grouped {
    pub starts: Vec<u32>,
    pub members: Vec<u32>,
}

impl Grouped {
    pub fn new(groups: &[u32], count: usize) -> Grouped {
        let mut starts = vec![0; count + 1];
        groups.iter().for_each(|&group| starts[group as usize + 1] += 1);
        (0..count).for_each(|group| starts[group + 1] += starts[group]);
        let mut next = starts.clone();
        let mut members = vec![0; groups.len()];
        for (row, &group) in groups.iter().enumerate() {
            members[next[group as usize] as usize] = row as u32;
            next[group as usize] += 1;
        }
        Grouped { starts, members }
    }

    pub fn of(&self, group: u32) -> &[u32] {
        &self.members[self.starts[group as usize] as usize..self.starts[group as usize + 1] as usize]
    }
}

/// Buckets, whose number is known only once the rows are, shared out in order among a fixed number of pieces.
pub struct Shares<T>(Mutex<Vec<Option<T>>>);

impl<T> Shares<T> {
    pub fn new(buckets: impl IntoIterator<Item = T>) -> Arc<Self> {
        Arc::new(Shares(Mutex::new(buckets.into_iter().map(Some).collect())))
    }

    pub fn take(&self, piece: usize, pieces: usize) -> Vec<T> {
        let mut buckets = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let [start, end] = [piece, piece + 1].map(|piece| (piece * buckets.len()).div_ceil(pieces));
        buckets[start..end].iter_mut().filter_map(Option::take).collect()
    }
}

/// A node for each number below `count`, with the rows that have it in the INT column at `position`.
pub fn distribute(input: &Node, position: usize, count: usize) -> Vec<Node> {
    let source = input.clone();
    let shares = once(async move {
        let (spool, chunks) = collect(&source).await?;
        let route: Route = Arc::new(move |rows| {
            let numbers = rows.columns[position].as_primitive::<Int32Type>().values();
            Ok(numbers.iter().map(|&number| number as u32).collect())
        });
        Ok(Shares::new(scatter(&spool, chunks, count, route).await?))
    });
    let node = |number| {
        let shares = shares.clone();
        input.feed("Distribute", input.schema(), 1, move |_| {
            let chunks = move |shares: Arc<Shares<Vec<Chunk>>>| {
                replay(shares.take(number, count).into_iter().flatten().collect())
            };
            after(shares.clone(), chunks)
        })
    };
    (0..count).map(node).collect()
}
