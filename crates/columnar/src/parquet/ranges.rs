//! A file of any store, as the `parquet` crate reads it.

use std::io::{self, BufReader, Read};
use std::os::unix::fs::FileExt;
use std::sync::Arc;

use bytes::Bytes;
use parquet::errors::{ParquetError, Result};
use parquet::file::reader::{ChunkReader, Length};

use crate::source::Source;

pub struct Ranges(Arc<Source>);

impl Ranges {
    pub fn new(source: Source) -> Self {
        Self(source.into())
    }

    /// For the pages of one column, which a remote store then sends in one answer.
    pub fn with_fetched(&self, (start, length): (u64, u64)) -> Result<Self> {
        let file = self.0.file.with_fetched(start..start + length)?;
        Ok(Self::new(Source { file, length: self.0.length }))
    }
}

impl Length for Ranges {
    fn len(&self) -> u64 {
        self.0.length
    }
}

impl ChunkReader for Ranges {
    type T = BufReader<Cursor>;

    fn get_read(&self, offset: u64) -> Result<Self::T> {
        Ok(BufReader::new(Cursor { source: self.0.clone(), offset }))
    }

    fn get_bytes(&self, offset: u64, length: usize) -> Result<Bytes> {
        let bytes = self.0.read(offset, length as u64);
        bytes.map(Bytes::from).map_err(|error| ParquetError::General(error.message))
    }
}

pub struct Cursor {
    source: Arc<Source>,
    offset: u64,
}

impl Read for Cursor {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let length = self.source.file.read_at(out, self.offset)?;
        self.offset += length as u64;
        Ok(length)
    }
}
