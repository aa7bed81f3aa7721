//! The build side of a join, in memory and indexed by its keys.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use arrow::array::BooleanArray;
use arrow::buffer::BooleanBuffer;
use skep_kernel::PairIndex;

use super::{Gives, Join};
use crate::exec::Out;
use crate::exec::buckets::Grouped;
use crate::exec::spool::{Chunk, Spool, total_bytes, total_rows};
use crate::fault::Outcome;
use crate::keys::{ABSENT, KeyTable};
use crate::resources::Workspace;
use crate::rows::{BATCH_ROWS, Rows};

pub struct Table {
    pub output: Rows,
    pub tested: Rows,
    keys: KeyTable,
    /// Stands in for `keys` in a join that has an indexer.
    pub index: Option<Box<dyn PairIndex>>,
    /// The rows of each key. Where every key has one row, the key's number is the row's.
    pub duplicates: Option<Grouped>,
    /// Empty unless the join has a remainder.
    matched: Vec<AtomicBool>,
    _room: Workspace,
}

impl Table {
    pub fn bytes_for(bytes: usize, rows: usize) -> usize {
        bytes + 64 * rows
    }

    pub fn new(join: &Join, spool: &Spool, chunks: Vec<Chunk>) -> Outcome<Table> {
        let room = spool.resources.workspace("the smaller side of a join");
        room.resize(Table::bytes_for(total_bytes(&chunks), total_rows(&chunks)))?;
        let rows = spool.load(chunks)?;
        let mut keys = KeyTable::default();
        let columns = rows.select(&join.build.keys).columns;
        let (numbers, index) = match &join.index {
            Some((indexer, argument)) => (Vec::new(), Some(indexer(*argument, &columns[0])?)),
            None => (keys.intern(&columns, rows.len)?, None),
        };
        let index_bytes = index.as_ref().map_or(0, |index| index.bytes());
        room.resize(rows.bytes() + keys.bytes() + index_bytes + 8 * rows.len)?;
        let flags = if join.has_remainder() { rows.len } else { 0 };
        Ok(Table {
            output: rows.select(&join.build.output),
            tested: rows.select(&join.build.tested),
            duplicates: (keys.len() < numbers.len()).then(|| Grouped::new(&numbers, keys.len())),
            keys,
            index,
            matched: (0..flags).map(|_| AtomicBool::new(false)).collect(),
            _room: room,
        })
    }

    /// The number of each probe row's key, or `ABSENT`.
    pub fn find(&self, join: &Join, rows: &Rows) -> Outcome<Vec<u32>> {
        let keys = rows.select(&join.probe.keys).columns;
        let mut numbers = self.keys.find(&keys, rows.len)?;
        for (key, _) in keys.iter().zip(&join.nulls_match).filter(|(_, matches)| !**matches) {
            if let Some(nulls) = key.logical_nulls() {
                (!nulls.inner()).set_indices().for_each(|row| numbers[row] = ABSENT);
            }
        }
        Ok(numbers)
    }

    pub fn rows_of<'a>(&'a self, number: &'a u32) -> &'a [u32] {
        match &self.duplicates {
            _ if *number == ABSENT => &[],
            Some(duplicates) => duplicates.of(*number),
            None => std::slice::from_ref(number),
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
            out.emit(nulls.beside(rows.columns)).await;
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
