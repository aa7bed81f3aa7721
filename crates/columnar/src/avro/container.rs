//! An Avro file: a header with the schema, and then blocks of rows, each followed by the file's own marker.

use std::collections::HashMap;
use std::io::{Read, Write};
use std::ops::Range;

use skep_base::{Error, Result};

use super::binary::{self, put_long, put_text};
use crate::source::{Source, damaged, write_failed};

const MAGIC: &[u8] = b"Obj\x01";
pub const SCHEMA_KEY: &str = "avro.schema";
const CODEC_KEY: &str = "avro.codec";
const MARKER_LENGTH: u64 = 16;
/// Java's writer makes blocks of 64 KB, or of one row if that is larger.
const MAX_BLOCK: u64 = 1 << 30;
const MAX_HEADER: u64 = 64 << 20;
const SEARCH_WINDOW: u64 = 128 << 10;

#[derive(Clone, Copy, PartialEq)]
pub enum Codec {
    Null,
    Deflate,
    Snappy,
    Bzip2,
    Zstandard,
}

impl Codec {
    const ALL: [(Codec, &str); 5] = [
        (Codec::Null, "null"),
        (Codec::Deflate, "deflate"),
        (Codec::Snappy, "snappy"),
        (Codec::Bzip2, "bzip2"),
        (Codec::Zstandard, "zstandard"),
    ];

    fn named(name: &str) -> Result<Codec> {
        let known = Codec::ALL.iter().find(|(_, known)| *known == name);
        Ok(known.ok_or_else(|| Error::unsupported(format!("the Avro codec {name}")))?.0)
    }

    fn expand(self, block: Vec<u8>) -> Result<Vec<u8>> {
        let decoder: Box<dyn Read> = match self {
            Codec::Null => return Ok(block),
            Codec::Snappy => {
                let (data, sum) =
                    block.split_last_chunk().ok_or_else(|| damaged("a block has no checksum"))?;
                // No element of Snappy's stands for more than 64 bytes.
                if snap::raw::decompress_len(data).map_err(damaged)? > data.len() * 64 {
                    return Err(damaged("a block claims too many bytes"));
                }
                let rows = snap::raw::Decoder::new().decompress_vec(data).map_err(damaged)?;
                let is_sound = crc32fast::hash(&rows) == u32::from_be_bytes(*sum);
                return if is_sound {
                    Ok(rows)
                } else {
                    Err(damaged("a block fails its checksum"))
                };
            }
            Codec::Deflate => Box::new(flate2::bufread::DeflateDecoder::new(&block[..])),
            Codec::Bzip2 => Box::new(bzip2::bufread::BzDecoder::new(&block[..])),
            Codec::Zstandard => Box::new(zstd::Decoder::with_buffer(&block[..]).map_err(damaged)?),
        };
        let mut rows = Vec::with_capacity(block.len() * 4);
        decoder.take(MAX_BLOCK).read_to_end(&mut rows).map_err(damaged)?;
        Ok(rows)
    }

    fn compress(self, rows: &[u8]) -> std::io::Result<Vec<u8>> {
        let mut encoder: Box<dyn Read> = match self {
            Codec::Null => return Ok(rows.to_vec()),
            Codec::Snappy => {
                let data = snap::raw::Encoder::new().compress_vec(rows)?;
                return Ok([&data[..], &crc32fast::hash(rows).to_be_bytes()].concat());
            }
            Codec::Zstandard => return zstd::bulk::compress(rows, zstd::DEFAULT_COMPRESSION_LEVEL),
            Codec::Deflate => {
                Box::new(flate2::bufread::DeflateEncoder::new(rows, Default::default()))
            }
            Codec::Bzip2 => Box::new(bzip2::bufread::BzEncoder::new(rows, Default::default())),
        };
        let mut block = Vec::new();
        encoder.read_to_end(&mut block).map(|_| block)
    }
}

pub struct Block {
    pub offset: u64,
    pub rows: usize,
    pub bytes: Vec<u8>,
}

pub struct BlockReader {
    source: Source,
    pub metadata: HashMap<String, String>,
    codec: Codec,
    marker: Vec<u8>,
    /// The start of the next block, and where the blocks of the next split start.
    unread: Range<u64>,
}

impl BlockReader {
    pub fn open(source: Source) -> Result<BlockReader> {
        if source.read(0, source.length.min(4))? != MAGIC {
            return Err(source.wrong_format());
        }
        // Nothing tells the length of the header but to parse it.
        let mut length = 8 << 10;
        let (metadata, marker, end) = loop {
            match header(&source.read(0, source.length.min(length))?) {
                Err(_) if length < source.length.min(MAX_HEADER) => length *= 8,
                header => break header?,
            }
        };
        let codec = Codec::named(metadata.get(CODEC_KEY).map_or("null", String::as_str))?;
        Ok(BlockReader { unread: end..source.length, source, metadata, codec, marker })
    }

    /// Keeps to the blocks that start in `range`.
    pub fn narrow(&mut self, range: &Range<u64>) -> Result<()> {
        self.unread.end = self.unread.end.min(range.end);
        if range.start <= self.unread.start {
            return Ok(());
        }
        let mut start = range.start - MARKER_LENGTH;
        self.unread.start = self.unread.end;
        while start < self.unread.end {
            let window = self
                .source
                .read(start, (SEARCH_WINDOW + MARKER_LENGTH).min(self.source.length - start))?;
            if let Some(at) = memchr::memmem::find(&window, &self.marker) {
                self.unread.start = start + at as u64 + MARKER_LENGTH;
                break;
            }
            start += SEARCH_WINDOW;
        }
        Ok(())
    }

    pub fn next_block(&mut self) -> Result<Option<Block>> {
        let offset = self.unread.start;
        if self.unread.is_empty() {
            return Ok(None);
        }
        let head = self.source.read(offset, (self.source.length - offset).min(20))?;
        let mut rest = &head[..];
        let (rows, length) = (binary::long(&mut rest)? as u64, binary::long(&mut rest)? as u64);
        if rows > MAX_BLOCK || length > MAX_BLOCK {
            return Err(damaged("a block has an impossible size"));
        }
        let start = offset + (head.len() - rest.len()) as u64;
        let mut bytes = self.source.read(start, length + MARKER_LENGTH)?;
        if bytes.split_off(length as usize) != self.marker {
            return Err(damaged("a block does not end with the file's marker"));
        }
        self.unread.start = start + length + MARKER_LENGTH;
        let (rows, bytes) = (rows as usize, self.codec.expand(bytes)?);
        if rows > bytes.len() + binary::MAX_EMPTY_ITEMS {
            return Err(damaged("a block is shorter than its rows"));
        }
        Ok(Some(Block { offset, rows, bytes }))
    }
}

/// The metadata, the marker, and the length of the header.
fn header(all: &[u8]) -> Result<(HashMap<String, String>, Vec<u8>, u64)> {
    let (mut metadata, mut rest) = (HashMap::new(), &all[MAGIC.len()..]);
    binary::items(&mut rest, |bytes| {
        let mut text =
            || binary::text(bytes).map(|text| String::from_utf8_lossy(text).into_owned());
        metadata.insert(text()?, text()?);
        Ok(())
    })?;
    let marker = binary::fixed(&mut rest, MARKER_LENGTH as usize)?.to_vec();
    Ok((metadata, marker, (all.len() - rest.len()) as u64))
}

pub struct BlockWriter {
    file: Box<dyn Write + Send>,
    codec: Codec,
    marker: [u8; MARKER_LENGTH as usize],
}

impl BlockWriter {
    pub fn new(
        mut file: Box<dyn Write + Send>,
        codec_name: &str,
        mut metadata: Vec<(String, String)>,
    ) -> Result<Self> {
        let (codec, marker) = (Codec::named(codec_name)?, fastrand::u128(..).to_le_bytes());
        metadata.push((CODEC_KEY.into(), codec_name.into()));
        let mut header = MAGIC.to_vec();
        put_long(metadata.len() as i64, &mut header);
        for (key, value) in &metadata {
            put_text(key.as_bytes(), &mut header);
            put_text(value.as_bytes(), &mut header);
        }
        put_long(0, &mut header);
        header.extend(marker);
        file.write_all(&header).map_err(write_failed)?;
        Ok(BlockWriter { file, codec, marker })
    }

    pub fn write(&mut self, rows: usize, bytes: &[u8]) -> Result<()> {
        let mut block = Vec::new();
        put_long(rows as i64, &mut block);
        put_text(&self.codec.compress(bytes).map_err(write_failed)?, &mut block);
        block.extend(self.marker);
        self.file.write_all(&block).map_err(write_failed)
    }

    pub fn flush(&mut self) -> Result<()> {
        self.file.flush().map_err(write_failed)
    }
}
