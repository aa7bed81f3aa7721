//! The pages of one leaf in one row group. No size in a header is trusted with memory before the data bears it out.

use std::io::{self, Read};
use std::ops::Range;

use parquet::basic::{Compression, Encoding};
use parquet::column::page::{Page, PageMetadata, PageReader};
use parquet::errors::ParquetError;
use parquet::file::metadata::ColumnChunkMetaData;
use skep_base::{Error, Result};
use skep_formats::{BlockCodec, Codec};

use super::thrift;
use crate::source::{Source, cut_short, damaged};

const USUAL_HEADER: u64 = 256;
const USUAL_PAGE: usize = 2 << 20;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Kind {
    Data,
    /// Its levels stand before the compressed part, with their lengths in the header.
    DataV2,
    Dictionary,
    #[default]
    Other,
}

#[derive(Default)]
pub struct Header {
    pub kind: Kind,
    /// NULLs count too.
    pub values: usize,
    encoding: i64,
    /// These two are for repetition levels, and then for definition levels.
    level_encodings: [i64; 2],
    pub level_lengths: [usize; 2],
    nulls: usize,
    rows: usize,
    is_stored_plain: bool,
    plain_length: usize,
    checksum: Option<u32>,
    body: Range<u64>,
}

impl Header {
    /// `body` is counted from the end of the header.
    fn parse(bytes: &mut &[u8]) -> Result<Header> {
        let mut header = Header::default();
        thrift::walk(bytes, &mut |path, number| {
            let size = number as u32 as usize;
            match path {
                [1] if number == 0 => header.kind = Kind::Data,
                [1] if number == 2 => header.kind = Kind::Dictionary,
                [1] if number == 3 => header.kind = Kind::DataV2,
                [2] => header.plain_length = size,
                [3] => header.body.end = size as u64,
                [4] => header.checksum = Some(number as u32),
                [5 | 7 | 8, 1] => header.values = size,
                [5 | 7, 2] | [8, 4] => header.encoding = number,
                [5, 3] => header.level_encodings[1] = number,
                [5, 4] => header.level_encodings[0] = number,
                [8, 2] => header.nulls = size,
                [8, 3] => header.rows = size,
                [8, 5] => header.level_lengths[1] = size,
                [8, 6] => header.level_lengths[0] = size,
                [8, 7] => header.is_stored_plain = number == 0,
                _ => {}
            }
        })?;
        Ok(header)
    }

    pub fn encoding(&self) -> Result<Encoding> {
        encoding(self.encoding)
    }

    pub fn definition_encoding(&self) -> Result<Encoding> {
        encoding(self.level_encodings[1])
    }
}

#[expect(deprecated, reason = "old files have BIT_PACKED levels")]
fn encoding(number: i64) -> Result<Encoding> {
    Ok(match number {
        0 => Encoding::PLAIN,
        2 | 8 => Encoding::RLE_DICTIONARY,
        3 => Encoding::RLE,
        4 => Encoding::BIT_PACKED,
        5 => Encoding::DELTA_BINARY_PACKED,
        6 => Encoding::DELTA_LENGTH_BYTE_ARRAY,
        7 => Encoding::DELTA_BYTE_ARRAY,
        9 => Encoding::BYTE_STREAM_SPLIT,
        _ => return Err(Error::unsupported(format!("Parquet's encoding number {number}"))),
    })
}

pub struct Pages {
    source: Source,
    unread: Range<u64>,
    compression: Compression,
    /// Room for a page as it is in the file.
    pub stored: Vec<u8>,
}

impl Pages {
    pub fn new(source: &Source, chunk: &ColumnChunkMetaData) -> Result<Pages> {
        let (compression, (start, length)) = (chunk.compression(), chunk.byte_range());
        if let Compression::BROTLI(_) = compression {
            return Err(Error::unsupported("Brotli compression"));
        }
        let unread = start..start + length;
        // A remote store then sends all the pages in one answer.
        let file = source.file.with_fetched(unread.clone()).map_err(Error::execution)?;
        Ok(Pages {
            source: Source { file, length: source.length },
            unread,
            compression,
            stored: Vec::new(),
        })
    }

    /// Moves past the page, whose body need not be read.
    pub fn next_header(&mut self) -> Result<Option<Header>> {
        let mut guess = USUAL_HEADER;
        while let left @ 1.. = self.unread.end - self.unread.start {
            let bytes = self.source.read(self.unread.start, guess.min(left))?;
            let mut rest = &bytes[..];
            let mut header = match Header::parse(&mut rest) {
                // Its statistics may hold long strings.
                Err(_) if guess < left => {
                    guess *= 16;
                    continue;
                }
                parsed => parsed?,
            };
            let start = self.unread.start + (bytes.len() - rest.len()) as u64;
            header.body = start..start + header.body.end;
            if header.body.end > self.unread.end {
                return Err(damaged("a page is longer than its column"));
            }
            self.unread.start = header.body.end;
            if header.kind != Kind::Other {
                return Ok(Some(header));
            }
        }
        Ok(None)
    }

    /// Replaces `out`, whose bytes are written over and not cleared first.
    pub fn body(&mut self, header: &Header, out: &mut Vec<u8>) -> Result<()> {
        let is_plain = header.is_stored_plain || self.compression == Compression::UNCOMPRESSED;
        let stored = if is_plain { &mut *out } else { &mut self.stored };
        self.source.replace(header.body.clone(), stored)?;
        if header.checksum.is_some_and(|checksum| checksum != crc32fast::hash(stored)) {
            return Err(damaged("a page does not match its checksum"));
        }
        if !is_plain {
            let levels = header.level_lengths.iter().sum();
            let (levels, packed) = self.stored.split_at_checked(levels).ok_or_else(cut_short)?;
            match header.plain_length.saturating_sub(levels.len()) {
                0 => out.clear(),
                length => expand(self.compression, packed, length, out).map_err(damaged)?,
            }
            out.splice(..0, levels.iter().copied());
            if out.len() != header.plain_length {
                return Err(damaged("a page is not of the size that its header gives"));
            }
        }
        if header.kind == Kind::Dictionary && header.values > out.len() {
            return Err(cut_short());
        }
        Ok(())
    }

    fn next_page(&mut self) -> Result<Option<Page>> {
        let Some(header) = self.next_header()? else { return Ok(None) };
        let mut bytes = Vec::new();
        self.body(&header, &mut bytes)?;
        let (buf, num_values) = (bytes.into(), header.values as u32);
        Ok(Some(match header.kind {
            Kind::Dictionary => Page::DictionaryPage {
                buf,
                num_values,
                encoding: Encoding::PLAIN,
                is_sorted: false,
            },
            Kind::DataV2 => Page::DataPageV2 {
                buf,
                num_values,
                encoding: header.encoding()?,
                num_nulls: header.nulls as u32,
                num_rows: header.rows as u32,
                def_levels_byte_len: header.level_lengths[1] as u32,
                rep_levels_byte_len: header.level_lengths[0] as u32,
                is_compressed: false,
                statistics: None,
            },
            _ => Page::DataPage {
                buf,
                num_values,
                encoding: header.encoding()?,
                def_level_encoding: header.definition_encoding()?,
                rep_level_encoding: encoding(header.level_encodings[0])?,
                statistics: None,
            },
        }))
    }
}

fn expand(
    compression: Compression,
    packed: &[u8],
    length: usize,
    out: &mut Vec<u8>,
) -> io::Result<()> {
    let streamed = |reader: &mut dyn Read, out: &mut Vec<u8>| {
        out.clear();
        out.reserve(length.min(USUAL_PAGE) + 1);
        reader.take(length as u64 + 1).read_to_end(out).map(drop)
    };
    match compression {
        Compression::SNAPPY => BlockCodec::Snappy.decompress(packed, length, out),
        Compression::LZ4_RAW => BlockCodec::Lz4.decompress(packed, length, out),
        // Early versions of parquet-cpp left out Hadoop's framing.
        Compression::LZ4 if !is_framed(packed, length) => {
            BlockCodec::Lz4.decompress(packed, length, out)
        }
        Compression::LZ4 => streamed(&mut Codec::Lz4.decompress(packed)?, out),
        Compression::LZO => streamed(&mut Codec::Lzo.decompress(packed)?, out),
        Compression::GZIP(_) => streamed(&mut flate2::bufread::MultiGzDecoder::new(packed), out),
        _ => streamed(&mut zstd::Decoder::with_buffer(packed)?, out),
    }
}

/// Whether it starts with the two lengths of a block of Hadoop's.
fn is_framed(packed: &[u8], length: usize) -> bool {
    let [plain, chunk, ..] = packed.as_chunks().0 else { return false };
    u32::from_be_bytes(*plain) as usize <= length
        && u32::from_be_bytes(*chunk) as usize <= packed.len() - 8
}

pub fn external(error: Error) -> ParquetError {
    ParquetError::General(error.message)
}

impl PageReader for Pages {
    fn get_next_page(&mut self) -> Result<Option<Page>, ParquetError> {
        self.next_page().map_err(external)
    }

    fn peek_next_page(&mut self) -> Result<Option<PageMetadata>, ParquetError> {
        let unread = self.unread.clone();
        let header = self.next_header().map_err(external)?;
        self.unread = unread;
        Ok(header.map(|header| PageMetadata {
            num_rows: (header.kind == Kind::DataV2).then_some(header.rows),
            num_levels: (header.kind != Kind::Dictionary).then_some(header.values),
            is_dict: header.kind == Kind::Dictionary,
        }))
    }

    fn skip_next_page(&mut self) -> Result<(), ParquetError> {
        self.next_header().map(drop).map_err(external)
    }
}

impl Iterator for Pages {
    type Item = Result<Page, ParquetError>;

    fn next(&mut self) -> Option<Self::Item> {
        self.get_next_page().transpose()
    }
}
