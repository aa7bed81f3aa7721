//! Sends each row of a stream to its folder and bucket, with few files open however many folders there are.

use std::collections::HashMap;

use arrow::array::{Array, ArrayRef, AsArray, RecordBatch};
use arrow::compute::interleave;
use arrow::datatypes::Int32Type;
use foldhash::fast::RandomState;
use skep_base::{Error, Result};

use super::Writer;
use super::file::Output;

/// The first folders that a stream meets keep a file open. The others open one for each flush.
const OPEN_FILES: usize = 8;
/// Rows of mixed folders wait until they take this much memory, so that each write is of a useful size.
const WAITING_BYTES: usize = 16 << 20;
const ROWS_AT_ONCE: usize = 8192;

pub struct Router<'a> {
    writer: &'a Writer,
    stream: usize,
    outputs: Vec<Output>,
    /// The position in `outputs`, by the keys and bucket as one string of bytes.
    positions: HashMap<Vec<u8>, usize, RandomState>,
    waiting: Vec<RecordBatch>,
    waiting_bytes: usize,
    /// For each output, its rows as a position in `waiting` and a row of that batch.
    waiting_rows: Vec<Vec<(usize, usize)>>,
    last_written: usize,
}

impl<'a> Router<'a> {
    pub fn new(writer: &'a Writer, stream: usize) -> Self {
        Self {
            writer,
            stream,
            outputs: Vec::new(),
            positions: HashMap::default(),
            waiting: Vec::new(),
            waiting_bytes: 0,
            waiting_rows: Vec::new(),
            last_written: 0,
        }
    }

    pub fn write(&mut self, batch: RecordBatch) -> Result<()> {
        let (columns, routing) = batch.columns().split_at(self.writer.fields.len());
        if batch.num_rows() == 0 {
            return Ok(());
        }
        let targets = self.targets(routing, if routing.is_empty() { 1 } else { batch.num_rows() });
        let first = targets[0];
        if self.stays_open(first)
            && self.waiting_rows[first].is_empty()
            && targets.iter().all(|target| *target == first)
        {
            return self.write_to(first, columns, batch.num_rows());
        }
        for (row, target) in targets.into_iter().enumerate() {
            self.waiting_rows[target].push((self.waiting.len(), row));
        }
        self.waiting_bytes += batch.get_array_memory_size();
        self.waiting.push(batch);
        if self.waiting_bytes >= WAITING_BYTES { self.flush() } else { Ok(()) }
    }

    pub fn finish(mut self) -> Result<()> {
        self.flush()?;
        self.outputs.into_iter().try_for_each(|output| output.finish(self.writer))
    }

    /// The position in `outputs` for each row.
    fn targets(&mut self, routing: &[ArrayRef], rows: usize) -> Vec<usize> {
        let (keys, bucket) = routing.split_at(self.writer.key_count);
        let keys: Vec<_> = keys.iter().map(|key| key.as_binary_view()).collect();
        let buckets = bucket.first().map(|bucket| bucket.as_primitive::<Int32Type>());
        let mut route = Vec::new();
        let target = |row: usize| {
            let values = || keys.iter().map(|key| key.is_valid(row).then(|| key.value(row)));
            let number = buckets.map_or(self.stream, |buckets| buckets.value(row) as usize);
            route.clear();
            route.extend_from_slice(&(number as u32).to_le_bytes());
            for value in values() {
                let length = value.map_or(u32::MAX, |value| value.len() as u32);
                route.extend_from_slice(&length.to_le_bytes());
                route.extend_from_slice(value.unwrap_or_default());
            }
            self.positions.get(&route).copied().unwrap_or_else(|| {
                self.positions.insert(route.clone(), self.outputs.len());
                let keys = values().map(|value| value.map(Vec::from)).collect();
                self.outputs.push(Output::new(keys, number));
                self.waiting_rows.push(Vec::new());
                self.outputs.len() - 1
            })
        };
        (0..rows).map(target).collect()
    }

    fn stays_open(&self, output: usize) -> bool {
        output < OPEN_FILES && !self.writer.is_bucketed
    }

    fn flush(&mut self) -> Result<()> {
        let batches = std::mem::take(&mut self.waiting);
        self.waiting_bytes = 0;
        let sources: Vec<Vec<&dyn Array>> = (0..self.writer.fields.len())
            .map(|field| batches.iter().map(|batch| &**batch.column(field)).collect())
            .collect();
        for output in 0..self.outputs.len() {
            for rows in std::mem::take(&mut self.waiting_rows[output]).chunks(ROWS_AT_ONCE) {
                let columns = sources.iter().map(|source| interleave(source, rows));
                let columns = columns.collect::<Result<Vec<_>, _>>().map_err(Error::internal)?;
                self.write_to(output, &columns, rows.len())?;
            }
        }
        Ok(())
    }

    /// A file is closed only when another is written, so rows that come together, as those of a bucket do, share one.
    fn write_to(&mut self, output: usize, columns: &[ArrayRef], rows: usize) -> Result<()> {
        let last = std::mem::replace(&mut self.last_written, output);
        if last != output && !self.stays_open(last) {
            self.outputs[last].close()?;
        }
        self.outputs[output].write(self.writer, columns, rows)
    }
}
