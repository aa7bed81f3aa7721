//! The rows of a result, from when they are made until its client closes it, so that it can be read again.

use std::fs::File;
use std::os::unix::fs::FileExt;

use arrow::array::RecordBatch;
use arrow::ipc::reader::StreamReader;
use arrow::ipc::writer::StreamWriter;
use skep_base::{Error, Result};

/// The rows past this go to a file.
const MEMORY_BYTES: usize = 1 << 20;

#[derive(Default)]
pub struct Spool {
    chunks: Vec<Chunk>,
    /// It has no name, so it goes when it is closed.
    file: Option<File>,
    file_bytes: u64,
    memory_bytes: usize,
    /// The first chunk that has not been opened, and what is left of the one before it.
    next: usize,
    rest: Option<RecordBatch>,
    unread_bytes: usize,
    /// The number of the next row to read.
    pub position: usize,
    has_forgotten: bool,
}

struct Chunk {
    /// `Err` is the place in the file.
    rows: Result<RecordBatch, u64>,
    bytes: usize,
}

impl Spool {
    pub fn unread_bytes(&self) -> usize {
        self.unread_bytes
    }

    pub fn file_bytes(&self) -> u64 {
        self.file_bytes
    }

    pub fn is_read(&self) -> bool {
        self.rest.is_none() && self.next == self.chunks.len()
    }

    pub fn push(&mut self, batch: RecordBatch) -> Result<()> {
        let bytes = batch.get_array_memory_size();
        let chunk = if batch.num_rows() == 0 {
            return Ok(());
        } else if self.memory_bytes + bytes <= MEMORY_BYTES {
            self.memory_bytes += bytes;
            Chunk { rows: Ok(batch), bytes }
        } else {
            self.write(&batch).map_err(failure)?
        };
        self.unread_bytes += chunk.bytes;
        self.chunks.push(chunk);
        Ok(())
    }

    fn write(&mut self, batch: &RecordBatch) -> Result<Chunk, Failure> {
        let mut writer = StreamWriter::try_new(Vec::new(), batch.schema_ref())?;
        writer.write(batch)?;
        let encoded = writer.into_inner()?;
        let file = self.file.take().map_or_else(tempfile::tempfile, Ok)?;
        self.file.insert(file).write_all_at(&encoded, self.file_bytes)?;
        let chunk = Chunk { rows: Err(self.file_bytes), bytes: encoded.len() };
        self.file_bytes += encoded.len() as u64;
        Ok(chunk)
    }

    /// The next rows, at most `most_rows`, or `None` if all that are here have been read.
    pub fn read(&mut self, most_rows: usize) -> Result<Option<RecordBatch>> {
        let batch = match (self.rest.take(), self.chunks.get(self.next)) {
            (Some(rest), _) => rest,
            (None, Some(chunk)) => {
                let batch = chunk.rows.clone().or_else(|place| self.load(place, chunk.bytes));
                let batch = batch.map_err(failure)?;
                self.unread_bytes -= chunk.bytes;
                self.next += 1;
                batch
            }
            (None, None) => return Ok(None),
        };
        let count = batch.num_rows().min(most_rows);
        self.rest =
            (count < batch.num_rows()).then(|| batch.slice(count, batch.num_rows() - count));
        self.position += count;
        Ok(Some(batch.slice(0, count)))
    }

    fn load(&self, place: u64, bytes: usize) -> Result<RecordBatch, Failure> {
        let mut encoded = vec![0; bytes];
        self.file.as_ref().ok_or("it has no file")?.read_exact_at(&mut encoded, place)?;
        Ok(StreamReader::try_new(&encoded[..], None)?.next().ok_or("its file is cut short")??)
    }

    /// Frees the rows, all of which have been read.
    pub fn forget(&mut self) {
        *self = Spool { position: self.position, has_forgotten: true, ..Spool::default() };
    }

    pub fn rewind(&mut self) -> Result<()> {
        if self.has_forgotten {
            return Err(Error::execution(
                "this result was too large to keep, so it cannot be read again",
            ));
        }
        (self.next, self.rest, self.position) = (0, None, 0);
        self.unread_bytes = self.chunks.iter().map(|chunk| chunk.bytes).sum();
        Ok(())
    }
}

type Failure = Box<dyn std::error::Error>;

fn failure(cause: Failure) -> Error {
    Error::execution(format!("cannot keep a result in the temporary folder: {cause}"))
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use arrow::array::{AsArray, Int64Array};
    use arrow::datatypes::Int64Type;

    use super::*;

    #[test]
    fn rows_come_in_order_from_memory_and_file_and_again_after_a_rewind() {
        let mut random = fastrand::Rng::with_seed(3);
        let (mut spool, mut pushed) = (Spool::default(), 0);
        for _ in 0..400 {
            match random.u8(..20) {
                0 => spool.rewind().unwrap(),
                1..6 => {
                    let count = random.usize(..9000);
                    let numbers = Int64Array::from_iter_values(pushed..pushed + count as i64);
                    spool.push(skep_values::column::batch(vec![Arc::new(numbers)], count)).unwrap();
                    pushed += count as i64;
                }
                _ => {
                    let first = spool.position as i64;
                    match spool.read(random.usize(1..20_000)).unwrap() {
                        None => assert_eq!((first, spool.unread_bytes()), (pushed, 0)),
                        Some(rows) => {
                            let numbers = rows.column(0).as_primitive::<Int64Type>().values();
                            assert!(numbers.iter().copied().eq(first..spool.position as i64));
                        }
                    }
                }
            }
        }
        assert!(spool.file_bytes() > 0);
    }
}
