//! The build side of a join, in memory and indexed by its keys.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use arrow::array::BooleanArray;
use arrow::buffer::BooleanBuffer;
use skep_kernel::PairIndex;

use super::index::Index;
use super::{Gives, Join};
use crate::exec::Out;
use crate::exec::spool::{Chunk, load, total_bytes, total_rows};
use crate::fault::Outcome;
use crate::keys::DenseSet;
use crate::resources::Workspace;
use crate::rows::{BATCH_ROWS, Rows};
use crate::scan::Origin;

pub struct Table {
    pub output: Rows,
    pub tested: Rows,
    keys: Rows,
    pub index: Index,
    /// Stands in for `index`, which is then empty, in a join that has an indexer.
    pub pair_index: Option<Box<dyn PairIndex>>,
    /// Empty unless the join has a remainder.
    matched: Vec<AtomicBool>,
    _room: Workspace,
}

impl Table {
    /// The most that a table of these chunks takes.
    pub fn bytes_for(chunks: &[Chunk]) -> usize {
        total_bytes(chunks) + 64 * total_rows(chunks)
    }

    pub fn new(join: &Join, chunks: Vec<Chunk>) -> Outcome<Table> {
        let room = join.build.node.resources.workspace("the smaller side of a join");
        room.resize(Table::bytes_for(&chunks))?;
        let rows = load(chunks, &join.build.node.schema())?;
        let keys = rows.select(&join.build.keys);
        let (index, pair_index) = match &join.index {
            Some((indexer, argument)) => (
                Index::new(&Rows::default(), &[])?,
                Some(indexer(*argument, &join.build.indexed(&rows))?),
            ),
            None => (Index::new(&keys, &join.nulls_match)?, None),
        };
        let index_bytes = index.bytes() + pair_index.as_ref().map_or(0, |index| index.bytes());
        room.resize(rows.bytes() + index_bytes + 8 * rows.len)?;
        let flags = if join.has_remainder() { rows.len } else { 0 };
        Ok(Table {
            output: rows.select(&join.build.output),
            tested: rows.select(&join.build.tested),
            keys,
            index,
            pair_index,
            matched: (0..flags).map(|_| AtomicBool::new(false)).collect(),
            _room: room,
        })
    }

    /// Lets the scan from which the probe side's key number `key` comes leave out the rows that cannot match.
    pub fn offer_keys(self: &Arc<Self>, key: usize, origin: &Origin) {
        if self.keys.columns.len() == 1 {
            let table = self.clone();
            origin.sift(self.index.range(), move |column| table.index.holds(column));
        } else if let Some(set) = DenseSet::new(&self.keys.columns[key]) {
            origin.sift(Some(set.range()), move |column| Ok(set.holds(column)));
        }
    }

    pub fn is_matched(&self, row: u32) -> bool {
        self.matched[row as usize].load(Ordering::Relaxed)
    }

    pub fn note_matches(&self, rows: &[u32]) {
        if !self.matched.is_empty() {
            // Reading first keeps threads from taking the cache line from each other.
            for &row in rows.iter().filter(|&&row| !self.is_matched(row)) {
                self.matched[row as usize].store(true, Ordering::Relaxed);
            }
        }
    }

    /// What the build side gives once every probe row has been seen.
    pub async fn remainder(&self, join: &Join, out: &mut Out) -> Outcome<()> {
        for start in (0..self.matched.len()).step_by(BATCH_ROWS) {
            let rows = self.output.slice(start, BATCH_ROWS.min(self.matched.len() - start));
            let matched =
                BooleanBuffer::collect_bool(rows.len, |row| self.is_matched((start + row) as u32));
            let rows = by_match(join.build.gives, rows, matched)?;
            let nulls =
                Rows::nulls(&join.probe.node.schema().project(&join.probe.output)?, rows.len);
            out.emit(join.beside(nulls, rows)).await;
        }
        Ok(())
    }
}

/// The rows that a side gives without a partner.
pub fn by_match(gives: Gives, rows: Rows, matched: BooleanBuffer) -> Outcome<Rows> {
    match gives {
        Gives::Marked => Ok(rows.beside(vec![Arc::new(BooleanArray::from(matched))])),
        Gives::Matched => rows.filter(&matched.into()),
        _ => rows.filter(&(!&matched).into()),
    }
}
