//! Codecs that compress a block at a time, and the framing of Hadoop's `BlockCompressorStream`: the plain length of
//! a block, then compressed chunks, each after its own length, until they add up to it.

use std::io::{self, BufRead, Read, Write};

/// Well under the 256 KiB buffer that Hadoop's decompressors have by default.
const WRITTEN_BLOCK: usize = 128 << 10;
/// No codec expands a chunk more than this, so a damaged length cannot cause a huge allocation.
const MAX_EXPANSION: usize = 256;

#[derive(Clone, Copy)]
pub enum BlockCodec {
    Snappy,
    Lz4,
    Lzo,
}

impl BlockCodec {
    /// Replaces `plain` with at most `limit` bytes.
    pub fn decompress(self, chunk: &[u8], limit: usize, plain: &mut Vec<u8>) -> io::Result<()> {
        let own_length = matches!(self, Self::Snappy).then(|| snap::raw::decompress_len(chunk));
        let limit = own_length.transpose()?.map_or(limit, |length| length.min(limit));
        plain.resize(limit.min(chunk.len() * MAX_EXPANSION), 0);
        let length = match self {
            Self::Snappy => snap::raw::Decoder::new().decompress(chunk, plain)?,
            Self::Lz4 => {
                lz4_flex::block::decompress_into(chunk, plain).map_err(io::Error::other)?
            }
            Self::Lzo => lzo::decompress_into(chunk, plain).map_err(io::Error::other)?,
        };
        plain.truncate(length);
        Ok(())
    }

    pub fn compress(self, plain: &[u8]) -> io::Result<Vec<u8>> {
        Ok(match self {
            Self::Snappy => snap::raw::Encoder::new().compress_vec(plain)?,
            Self::Lz4 => lz4_flex::block::compress(plain),
            Self::Lzo => super::lzo::compress(plain),
        })
    }

    pub fn hadoop_block(self, plain: &[u8]) -> io::Result<Vec<u8>> {
        let chunk = self.compress(plain)?;
        let lengths = [plain.len(), chunk.len()].map(|length| (length as u32).to_be_bytes());
        Ok([lengths.as_flattened(), &chunk].concat())
    }
}

pub trait Framing {
    /// Fills `plain`, which is empty and may stay so. `false` at the end of the input.
    fn next_block(&mut self, input: &mut dyn BufRead, plain: &mut Vec<u8>) -> io::Result<bool>;
}

pub struct HadoopFraming {
    codec: BlockCodec,
    left_in_block: usize,
}

impl HadoopFraming {
    pub fn new(codec: BlockCodec) -> Self {
        Self { codec, left_in_block: 0 }
    }
}

impl Framing for HadoopFraming {
    fn next_block(&mut self, input: &mut dyn BufRead, plain: &mut Vec<u8>) -> io::Result<bool> {
        if self.left_in_block > 0 {
            let length = read_length(input)?;
            self.codec.decompress(&read_chunk(input, length)?, self.left_in_block, plain)?;
            self.left_in_block -= plain.len();
        } else if input.fill_buf()?.is_empty() {
            return Ok(false);
        } else {
            self.left_in_block = read_length(input)?;
        }
        Ok(true)
    }
}

/// Of 32 bits, big-endian.
pub fn read_length(input: &mut dyn BufRead) -> io::Result<usize> {
    let mut bytes = [0; 4];
    input.read_exact(&mut bytes)?;
    Ok(u32::from_be_bytes(bytes) as usize)
}

pub fn read_chunk(input: &mut dyn BufRead, length: usize) -> io::Result<Vec<u8>> {
    let mut chunk = Vec::with_capacity(length.min(4 * WRITTEN_BLOCK));
    if input.take(length as u64).read_to_end(&mut chunk)? < length {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    Ok(chunk)
}

pub struct BlockReader<F, R> {
    framing: F,
    input: R,
    plain: io::Cursor<Vec<u8>>,
}

impl<F: Framing, R: BufRead> BlockReader<F, R> {
    pub fn new(framing: F, input: R) -> Self {
        Self { framing, input, plain: Default::default() }
    }
}

impl<F: Framing, R: BufRead> Read for BlockReader<F, R> {
    fn read(&mut self, output: &mut [u8]) -> io::Result<usize> {
        while self.plain.fill_buf()?.is_empty() {
            self.plain.set_position(0);
            self.plain.get_mut().clear();
            if !self.framing.next_block(&mut self.input, self.plain.get_mut())? {
                break;
            }
        }
        self.plain.read(output)
    }
}

/// Compresses a block, and puts it in its frame.
pub type Pack = fn(&[u8]) -> io::Result<Vec<u8>>;

pub struct BlockWriter<W> {
    pack: Pack,
    end: &'static [u8],
    output: W,
    plain: Vec<u8>,
}

impl<W: Write> BlockWriter<W> {
    /// `end` is what follows the last block.
    pub fn new(pack: Pack, end: &'static [u8], output: W) -> Self {
        Self { pack, end, output, plain: Vec::new() }
    }

    pub fn finish(mut self) -> io::Result<W> {
        self.flush()?;
        self.output.write_all(self.end)?;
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
        if !self.plain.is_empty() {
            self.output.write_all(&(self.pack)(&self.plain)?)?;
            self.plain.clear();
        }
        Ok(())
    }
}
