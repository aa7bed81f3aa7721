//! Hash joins. The rows come in the order of the probe side, and then the rows that the build side gives alone. A build
//! side that does not fit in memory makes both sides go through buckets, which are joined one by one.

mod probe;
mod table;

use std::sync::Arc;

use arrow::datatypes::SchemaRef;
use skep_base::Error;
use skep_kernel::Indexer;
use tokio::sync::Semaphore;

use self::table::Table;
use super::buckets::{Shares, bucket_count, by_hash, scatter};
use super::parallel::{after, chain, once};
use super::spool::{Chunk, Spool, collect, replay, total_bytes, total_rows};
use super::{Node, Pipe, generate};
use crate::eval::Program;
use crate::fault::Outcome;

/// What one side of a join adds to the result.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Gives {
    Nothing,
    /// A row for each match.
    Pairs,
    /// As `Pairs`, and one with NULLs for a row that has no match.
    PairsOrNulls,
    /// Once, each row that has a match.
    Matched,
    Unmatched,
    /// Each row, and whether it has a match.
    Marked,
}

pub struct Side {
    pub node: Node,
    pub gives: Gives,
    pub keys: Vec<usize>,
    /// The columns that the join's test reads.
    pub tested: Vec<usize>,
    pub output: Vec<usize>,
}

/// The result has the output of the probe side, then that of the build side, then any mark.
pub struct Join {
    pub probe: Side,
    pub build: Side,
    /// For each key, whether NULL matches NULL.
    pub nulls_match: Vec<bool>,
    /// Pairs the one key of each side in place of equality. With the argument that the build side's key is.
    pub index: Option<(Indexer, usize)>,
    /// What a pair with equal keys must also pass. It reads the tested columns of the probe side, then of the other.
    pub test: Option<Arc<Program>>,
}

/// The chunks of the build side and of the probe side.
type Bucket = (Vec<Chunk>, Vec<Chunk>);

#[derive(Clone)]
enum Prepared {
    Whole(Arc<Table>),
    Buckets(Arc<Spool>, Arc<Shares<Bucket>>),
}

impl Join {
    /// Whether one piece more than the probe side has is needed, for rows of the build side alone.
    fn has_remainder(&self) -> bool {
        !matches!(self.build.gives, Gives::Nothing | Gives::Pairs)
    }

    pub fn node(self, schema: SchemaRef) -> Node {
        let join = Arc::new(self);
        let inputs = [join.probe.node.clone(), join.build.node.clone()];
        let probes = inputs[0].pieces();
        let pieces = probes + usize::from(join.has_remainder());
        let lanes = inputs[0].resources.limits.threads.div_ceil(pieces);
        let prepared = once(join.clone().prepare());
        let probed = Arc::new(Semaphore::new(0));
        let open = move |piece| {
            let (join, probed) = (join.clone(), probed.clone());
            after(prepared.clone(), move |prepared| match prepared {
                Prepared::Whole(table) => join.whole(table, piece, probed),
                Prepared::Buckets(spool, buckets) => {
                    let joined = |bucket| join.clone().bucket(spool.clone(), bucket, piece);
                    chain(buckets.take(piece, pieces).into_iter().map(joined).collect(), lanes)
                }
            })
        };
        Node::new("Join", &inputs[0].resources, &[&inputs[0], &inputs[1]], schema, pieces, open)
    }

    async fn prepare(self: Arc<Self>) -> Outcome<Prepared> {
        let resources = &self.build.node.resources;
        let (spool, chunks) = collect(&self.build.node).await?;
        let bytes = Table::bytes_for(total_bytes(&chunks), total_rows(&chunks));
        let count = bucket_count(bytes, resources);
        // Only asks whether it would fit: the table makes its own reservation.
        let is_hashed = !self.nulls_match.is_empty();
        if count == 1 || !is_hashed || resources.spare(bytes).is_some() {
            return Ok(Prepared::Whole(Arc::new(Table::new(&self, &spool, chunks)?)));
        }
        let built = scatter(&spool, chunks, count, by_hash(self.build.keys.clone(), count)).await?;
        let (probe_spool, chunks) = collect(&self.probe.node).await?;
        let probes =
            scatter(&probe_spool, chunks, count, by_hash(self.probe.keys.clone(), count)).await?;
        Ok(Prepared::Buckets(spool, Shares::new(built.into_iter().zip(probes))))
    }

    /// `probed` gets a permit for each piece of the probe side that has ended.
    fn whole(self: Arc<Self>, table: Arc<Table>, piece: usize, probed: Arc<Semaphore>) -> Pipe {
        generate(move |mut out| async move {
            let probes = self.probe.node.pieces();
            if piece == probes {
                let _all = probed.acquire_many(probes as u32).await.map_err(Error::internal)?;
                return table.remainder(&self, &mut out).await;
            }
            table.probe(&self, self.probe.node.open(piece), piece, &mut out).await?;
            probed.add_permits(1);
            Ok(())
        })
    }

    fn bucket(self: Arc<Self>, spool: Arc<Spool>, (built, probes): Bucket, piece: usize) -> Pipe {
        generate(move |mut out| async move {
            let table = Table::new(&self, &spool, built)?;
            table.probe(&self, replay(probes), piece, &mut out).await?;
            table.remainder(&self, &mut out).await
        })
    }
}
