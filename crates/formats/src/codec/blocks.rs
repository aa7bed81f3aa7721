//! The framing of Hadoop's `BlockCompressorStream`: the plain length of a block, then compressed chunks,
//! each after its own length, until they add up to it. Lengths are 32 bits, big-endian.

use std::io::{self, BufRead, Read, Write};

/// Well under the 256 KiB buffer that Hadoop's decompressors have by default.
const WRITTEN_BLOCK: usize = 128 << 10;
/// Neither codec expands a chunk more than this, so a damaged length cannot cause a huge allocation.
const MAX_EXPANSION: usize = 256;

#[derive(Clone, Copy)]
pub enum BlockCodec {
    Snappy,
    Lz4,
}

pub struct BlockReader<R> {
    codec: BlockCodec,
    input: R,
    left_in_block: usize,
    compressed: Vec<u8>,
    plain: io::Cursor<Vec<u8>>,
}

impl<R: BufRead> BlockReader<R> {
    pub fn new(codec: BlockCodec, input: R) -> Self {
        Self { codec, input, left_in_block: 0, compressed: Vec::new(), plain: Default::default() }
    }

    fn read_length(&mut self) -> io::Result<usize> {
        let mut bytes = [0; 4];
        self.input.read_exact(&mut bytes)?;
        Ok(u32::from_be_bytes(bytes) as usize)
    }

    fn read_chunk(&mut self) -> io::Result<()> {
        let length = self.read_length()?;
        self.compressed.clear();
        if (&mut self.input).take(length as u64).read_to_end(&mut self.compressed)? < length {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        self.plain.set_position(0);
        let plain = self.plain.get_mut();
        plain.resize(self.left_in_block.min(length * MAX_EXPANSION), 0);
        let produced = match self.codec {
            BlockCodec::Snappy => snap::raw::Decoder::new().decompress(&self.compressed, plain)?,
            BlockCodec::Lz4 => lz4_flex::block::decompress_into(&self.compressed, plain)
                .map_err(io::Error::other)?,
        };
        plain.truncate(produced);
        self.left_in_block -= produced;
        Ok(())
    }
}

impl<R: BufRead> Read for BlockReader<R> {
    fn read(&mut self, output: &mut [u8]) -> io::Result<usize> {
        while self.plain.fill_buf()?.is_empty() {
            if self.left_in_block > 0 {
                self.read_chunk()?;
            } else if self.input.fill_buf()?.is_empty() {
                break;
            } else {
                self.left_in_block = self.read_length()?;
            }
        }
        self.plain.read(output)
    }
}

pub struct BlockWriter<W> {
    codec: BlockCodec,
    output: W,
    plain: Vec<u8>,
}

impl<W: Write> BlockWriter<W> {
    pub fn new(codec: BlockCodec, output: W) -> Self {
        Self { codec, output, plain: Vec::new() }
    }

    pub fn finish(mut self) -> io::Result<W> {
        self.flush()?;
        Ok(self.output)
    }
}

impl<W: Write> Write for BlockWriter<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.plain.len() == WRITTEN_BLOCK {
            self.flush()?;
        }
        let taken = bytes.len().min(WRITTEN_BLOCK - self.plain.len());
        self.plain.extend_from_slice(&bytes[..taken]);
        Ok(taken)
    }

    fn flush(&mut self) -> io::Result<()> {
        if self.plain.is_empty() {
            return Ok(());
        }
        let chunk = match self.codec {
            BlockCodec::Snappy => snap::raw::Encoder::new().compress_vec(&self.plain)?,
            BlockCodec::Lz4 => lz4_flex::block::compress(&self.plain),
        };
        let lengths = [self.plain.len(), chunk.len()].map(|length| (length as u32).to_be_bytes());
        self.plain.clear();
        self.output.write_all(lengths.as_flattened())?;
        self.output.write_all(&chunk)
    }
}
