//! ORC compresses each stream in chunks, each behind three bytes that hold its length.

use std::cell::RefCell;

use libdeflater::{CompressionLvl, Decompressor};
use serde::{Deserialize, Serialize};
use skep_base::{Error, Result};
use skep_formats::BlockCodec;

use crate::source::{damaged, write_failed};

pub const HEADER_LENGTH: u64 = 3;
/// What the header of a chunk can hold.
pub const MAX_BLOCK_SIZE: usize = (1 << 23) - 1;
/// A chunk is stored as it is unless compression saves one part in so many, since expanding it costs every reader.
const LEAST_SAVING: usize = 16;
/// Zlib looks back only 32 KiB, so it gains little from more. A reader that seeks expands a whole chunk.
const LARGEST_ZLIB_CHUNK: usize = 64 << 10;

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
        thread_local!(static ROOM: RefCell<(Decompressor, Vec<u8>)> = RefCell::default());
        ROOM.with_borrow_mut(|(zlib, room)| {
            let length = match self.block_codec() {
                Some(codec) => {
                    codec.decompress(chunk, block_size, room).map_err(damaged)?;
                    room.len()
                }
                None => {
                    room.resize(block_size, 0);
                    match self {
                        Compression::Zlib => {
                            zlib.deflate_decompress(chunk, room).map_err(damaged)?
                        }
                        _ => zstd::bulk::decompress_to_buffer(chunk, room).map_err(damaged)?,
                    }
                }
            };
            out.extend_from_slice(&room[..length]);
            Ok(())
        })
    }

    fn block_codec(self) -> Option<BlockCodec> {
        match self {
            Compression::Snappy => Some(BlockCodec::Snappy),
            Compression::Lzo => Some(BlockCodec::Lzo),
            Compression::Lz4 => Some(BlockCodec::Lz4),
            Compression::None | Compression::Zlib | Compression::Zstd => None,
        }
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
    zlib: Option<libdeflater::Compressor>,
}

impl Compressor {
    pub fn new(kind: Compression, block_size: usize) -> Self {
        Self { kind, block_size, zlib: None }
    }

    /// The plain bytes of a full chunk.
    pub fn chunk_size(&self) -> usize {
        if self.kind == Compression::Zlib {
            self.block_size.min(LARGEST_ZLIB_CHUNK)
        } else {
            self.block_size
        }
    }

    /// Appends `bytes` as chunks with their headers.
    pub fn append(&mut self, bytes: &[u8], out: &mut Vec<u8>) -> Result<()> {
        self.append_chunks(bytes, true, out)
    }

    pub fn append_chunks(
        &mut self,
        bytes: &[u8],
        compresses: bool,
        out: &mut Vec<u8>,
    ) -> Result<()> {
        if self.kind == Compression::None {
            out.extend_from_slice(bytes);
            return Ok(());
        }
        for block in bytes.chunks(self.chunk_size()) {
            let compressed = if compresses { self.compress(block)? } else { None };
            let chunk = compressed.as_deref().unwrap_or(block);
            let header = (chunk.len() as u32) << 1 | u32::from(compressed.is_none());
            out.extend_from_slice(&header.to_le_bytes()[..HEADER_LENGTH as usize]);
            out.extend_from_slice(chunk);
        }
        Ok(())
    }

    /// `None` if that does not pay.
    pub fn compress(&mut self, block: &[u8]) -> Result<Option<Vec<u8>>> {
        let most = (block.len() - block.len() / LEAST_SAVING).saturating_sub(1);
        let compressed = match (self.kind, self.kind.block_codec()) {
            (_, Some(codec)) => Some(codec.compress(block).map_err(write_failed)?),
            (Compression::Zlib, _) => {
                // Hive's default strategy is for speed too.
                let fast =
                    || libdeflater::Compressor::new(CompressionLvl::new(1).unwrap_or_default());
                let mut out = vec![0; most];
                let length = self.zlib.get_or_insert_with(fast).deflate_compress(block, &mut out);
                out.truncate(*length.as_ref().unwrap_or(&0));
                length.is_ok().then_some(out)
            }
            (Compression::Zstd, _) => Some(
                zstd::bulk::compress(block, zstd::DEFAULT_COMPRESSION_LEVEL)
                    .map_err(write_failed)?,
            ),
            _ => None,
        };
        Ok(compressed.filter(|it| it.len() <= most))
    }
}
