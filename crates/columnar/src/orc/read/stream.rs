//! The bytes of one stream, read and expanded a chunk at a time.

use std::ops::Range;
use std::sync::Arc;

use skep_base::Result;

use crate::orc::compression::{Compression, HEADER_LENGTH, read_header};
use crate::source::{Source, cut_short, damaged};

const PLAIN_READ: u64 = 256 << 10;

pub struct Chunks {
    pub source: Source,
    pub compression: Compression,
    pub block_size: usize,
}

/// The numbers of an index entry, which the streams of a column take in turn. `None` is the start of the stripe.
pub struct Positions<'a>(pub Option<&'a [u64]>);

impl Positions<'_> {
    pub fn take(&mut self) -> Result<u64> {
        let Some(rest) = &mut self.0 else { return Ok(0) };
        rest.split_off_first().copied().ok_or_else(|| damaged("an entry of the index is too short"))
    }
}

pub struct Stream {
    chunks: Arc<Chunks>,
    /// What has yet to be read from the file.
    unread: Range<u64>,
    buffer: Vec<u8>,
    at: usize,
    compressed: Vec<u8>,
}

impl Stream {
    pub fn new(chunks: &Arc<Chunks>, range: Range<u64>) -> Stream {
        Stream {
            chunks: chunks.clone(),
            unread: range,
            buffer: Vec::new(),
            at: 0,
            compressed: Vec::new(),
        }
    }

    pub fn seek(mut self, positions: &mut Positions) -> Result<Stream> {
        self.unread.start = self.unread.start.saturating_add(positions.take()?);
        if self.chunks.compression != Compression::None {
            let skipped = positions.take()?.min(self.chunks.block_size as u64 + 1);
            self.take(skipped as usize)?;
        }
        Ok(self)
    }

    /// At least `wanted` bytes, unless the stream ends sooner.
    #[inline]
    pub fn peek(&mut self, wanted: usize) -> Result<&[u8]> {
        if self.buffer.len() - self.at < wanted && !self.unread.is_empty() {
            self.buffer.drain(..std::mem::take(&mut self.at));
            while self.buffer.len() < wanted && !self.unread.is_empty() {
                self.read_chunk()?;
            }
        }
        Ok(&self.buffer[self.at..])
    }

    #[inline]
    pub fn take(&mut self, count: usize) -> Result<&[u8]> {
        if self.peek(count)?.len() < count {
            return Err(cut_short());
        }
        self.at += count;
        Ok(&self.buffer[self.at - count..self.at])
    }

    /// Lets `read` consume the front of a slice that has `wanted` bytes, unless the stream ends sooner.
    #[inline]
    pub fn parse<T>(
        &mut self,
        wanted: usize,
        read: impl FnOnce(&mut &[u8]) -> Result<T>,
    ) -> Result<T> {
        let mut bytes = self.peek(wanted)?;
        let before = bytes.len();
        let result = read(&mut bytes);
        self.at += before - bytes.len();
        result
    }

    pub fn message<M: prost::Message + Default>(mut self) -> Result<M> {
        M::decode(self.peek(usize::MAX)?).map_err(|_| damaged("its metadata does not parse"))
    }

    fn read_chunk(&mut self) -> Result<()> {
        let Chunks { source, compression, block_size } = &*self.chunks;
        let (mut length, mut is_plain) =
            (PLAIN_READ.min(self.unread.end - self.unread.start), true);
        if *compression != Compression::None {
            (length, is_plain) = read_header(&source.read(self.unread.start, HEADER_LENGTH)?);
            self.unread.start += HEADER_LENGTH;
        }
        let start = self.unread.start;
        self.unread.start = start.saturating_add(length);
        if self.unread.start > self.unread.end {
            return Err(damaged("a chunk is longer than its stream"));
        }
        if is_plain {
            return source.append(start, length, &mut self.buffer);
        }
        source.replace(start..start + length, &mut self.compressed)?;
        compression.expand(&self.compressed, *block_size, &mut self.buffer)
    }
}
