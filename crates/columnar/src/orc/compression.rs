//! ORC compresses each stream in chunks, each behind three bytes that hold its length.

use flate2::{Compress, Decompress, FlushCompress, FlushDecompress, Status};
use serde::{Deserialize, Serialize};
use skep_base::{Error, Result};

use crate::source::{damaged, write_failed};

pub const HEADER_LENGTH: u64 = 3;
/// What the header of a chunk can hold.
pub const MAX_BLOCK_SIZE: usize = (1 << 23) - 1;
/// As under Hive's default strategy, which is for speed.
const ZLIB_LEVEL: u32 = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Compression {
    None,
    Zlib,
    Snappy,
    Lzo,
    Lz4,
    Zstd,
}

impl Compression {
    /// In the order of their numbers in a file.
    const ALL: [Compression; 6] =
        [Self::None, Self::Zlib, Self::Snappy, Self::Lzo, Self::Lz4, Self::Zstd];

    pub fn named(name: &str) -> Result<Compression> {
        let is_named = |kind: &Compression| format!("{kind:?}").eq_ignore_ascii_case(name.trim());
        Self::ALL.into_iter().find(is_named).ok_or_else(|| {
            Error::semantic(format!(
                "orc.compress is '{name}'; give NONE, ZLIB, SNAPPY, LZO, LZ4 or ZSTD"
            ))
        })
    }

    pub fn numbered(number: i32) -> Result<Compression> {
        let known = Self::ALL.get(number as usize).copied();
        known.ok_or_else(|| Error::unsupported(format!("ORC's compression number {number}")))
    }

    /// Appends the bytes of one chunk, which are at most `block_size`.
    pub fn expand(self, chunk: &[u8], block_size: usize, out: &mut Vec<u8>) -> Result<()> {
        let start = out.len();
        match self {
            Compression::None => out.extend_from_slice(chunk),
            Compression::Zlib => {
                out.reserve(block_size + 1);
                let status =
                    Decompress::new(false).decompress_vec(chunk, out, FlushDecompress::Finish);
                if status.map_err(damaged)? != Status::StreamEnd {
                    return Err(damaged("a compressed chunk does not end"));
                }
            }
            Compression::Snappy => {
                out.resize(
                    start + snap::raw::decompress_len(chunk).map_err(damaged)?.min(block_size),
                    0,
                );
                snap::raw::Decoder::new().decompress(chunk, &mut out[start..]).map_err(damaged)?;
            }
            Compression::Lzo | Compression::Lz4 | Compression::Zstd => {
                out.resize(start + block_size, 0);
                let room = &mut out[start..];
                let length = match self {
                    Compression::Lzo => lzo::decompress_into(chunk, room).map_err(damaged)?,
                    Compression::Lz4 => lz4_flex::decompress_into(chunk, room).map_err(damaged)?,
                    _ => zstd::bulk::decompress_to_buffer(chunk, room).map_err(damaged)?,
                };
                out.truncate(start + length);
            }
        }
        Ok(())
    }
}

/// The length of a chunk, and whether it is stored as it is.
pub fn read_header(header: &[u8]) -> (u64, bool) {
    let number = u32::from_le_bytes([header[0], header[1], header[2], 0]);
    (u64::from(number >> 1), number & 1 == 1)
}

/// One for each file, since the state of a compressor takes longer to make than a small stream to compress.
pub struct Compressor {
    pub kind: Compression,
    pub block_size: usize,
    zlib: Option<Compress>,
}

impl Compressor {
    pub fn new(kind: Compression, block_size: usize) -> Self {
        Self { kind, block_size, zlib: None }
    }

    /// Appends `bytes` as chunks with their headers.
    pub fn append(&mut self, bytes: &[u8], out: &mut Vec<u8>) -> Result<()> {
        if self.kind == Compression::None {
            out.extend_from_slice(bytes);
            return Ok(());
        }
        for block in bytes.chunks(self.block_size) {
            let compressed = self.compress(block)?.filter(|it| it.len() < block.len());
            let chunk = compressed.as_deref().unwrap_or(block);
            let header = (chunk.len() as u32) << 1 | u32::from(compressed.is_none());
            out.extend_from_slice(&header.to_le_bytes()[..HEADER_LENGTH as usize]);
            out.extend_from_slice(chunk);
        }
        Ok(())
    }

    fn compress(&mut self, block: &[u8]) -> Result<Option<Vec<u8>>> {
        Ok(match self.kind {
            Compression::None => None,
            // Apache ORC's own decoder rejects the streams of the LZO library, so chunks are stored as they are.
            Compression::Lzo => None,
            Compression::Zlib => {
                let level = flate2::Compression::new(ZLIB_LEVEL);
                let zlib = self.zlib.get_or_insert_with(|| Compress::new(level, false));
                let mut out = Vec::with_capacity(block.len() + block.len() / 8 + 64);
                let status = zlib.compress_vec(block, &mut out, FlushCompress::Finish);
                zlib.reset();
                (status.map_err(write_failed)? == Status::StreamEnd).then_some(out)
            }
            Compression::Snappy => {
                Some(snap::raw::Encoder::new().compress_vec(block).map_err(write_failed)?)
            }
            Compression::Lz4 => Some(lz4_flex::compress(block)),
            Compression::Zstd => Some(
                zstd::bulk::compress(block, zstd::DEFAULT_COMPRESSION_LEVEL)
                    .map_err(write_failed)?,
            ),
        })
    }
}
