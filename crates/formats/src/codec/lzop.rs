//! The container of the `lzop` program, which hadoop-lzo's `LzopCodec` reads and writes as `.lzo`.

use std::io::{self, BufRead};

use super::blocks::{BlockCodec, Framing, read_chunk, read_length};
use crate::hadoop::writable::{damaged, read_array};

const MAGIC: [u8; 9] = *b"\x89LZO\0\r\n\x1a\n";
/// The version of the program from which the header has all its fields.
const FULL_HEADER: u16 = 0x0940;
const LARGEST_BLOCK: usize = 64 << 20;

const PLAIN_ADLER: u32 = 0x1;
const PACKED_ADLER: u32 = 0x2;
const EXTRA_FIELD: u32 = 0x40;
const PLAIN_CRC: u32 = 0x100;
const PACKED_CRC: u32 = 0x200;
const FILTER: u32 = 0x800;

pub const END: [u8; 4] = [0; 4];

#[derive(Default)]
pub struct Lzop {
    /// Those of the member under way.
    flags: Option<u32>,
}

impl Framing for Lzop {
    fn next_block(&mut self, input: &mut dyn BufRead, plain: &mut Vec<u8>) -> io::Result<bool> {
        let flags = match self.flags {
            Some(flags) => flags,
            None if input.fill_buf()?.is_empty() => return Ok(false),
            None => *self.flags.insert(read_header(input)?),
        };
        let plain_length = read_length(input)?;
        if plain_length == 0 {
            self.flags = None;
            return Ok(true);
        }
        let packed_length = read_length(input)?;
        if plain_length > LARGEST_BLOCK || packed_length > plain_length {
            return Err(damaged("a block has an impossible length"));
        }
        let mut checksum = |flag| (flags & flag != 0).then(|| read_length(input)).transpose();
        let (adler, crc) = (checksum(PLAIN_ADLER)?, checksum(PLAIN_CRC)?);
        if packed_length == plain_length {
            *plain = read_chunk(input, packed_length)?;
        } else {
            checksum(PACKED_ADLER).and_then(|_| checksum(PACKED_CRC))?;
            BlockCodec::Lzo.decompress(&read_chunk(input, packed_length)?, plain_length, plain)?;
        }
        let is_whole = plain.len() == plain_length
            && adler.is_none_or(|sum| sum as u32 == adler2::adler32_slice(plain))
            && crc.is_none_or(|sum| sum as u32 == crc32fast::hash(plain));
        if is_whole { Ok(true) } else { Err(damaged("a checksum is wrong")) }
    }
}

/// Gives the flags.
fn read_header(mut input: &mut dyn BufRead) -> io::Result<u32> {
    if read_array(&mut input)? != MAGIC {
        return Err(io::Error::other("it does not start as the files of lzop do"));
    }
    let is_full = u16::from_be_bytes(read_array(&mut input)?) >= FULL_HEADER;
    // More versions, the method and the level: all methods have one decompressor.
    read_chunk(input, if is_full { 6 } else { 3 })?;
    let flags = read_length(input)? as u32;
    if flags & (FILTER | EXTRA_FIELD) != 0 {
        return Err(io::Error::other("lzop's filters and extra fields are not supported by skep"));
    }
    // The mode and the time, and then the name and the header's checksum.
    read_chunk(input, if is_full { 12 } else { 8 })?;
    let [name_length] = read_array(&mut input)?;
    read_chunk(input, usize::from(name_length) + 4)?;
    Ok(flags)
}

/// For the method LZO1X-1, with a checksum of each block's plain bytes, and no name or time.
pub fn header() -> Vec<u8> {
    let mut fields = vec![0x10, 0x10, 0x20, 0x60, 0x09, 0x40, 1, 5];
    fields.extend(PLAIN_ADLER.to_be_bytes());
    fields.extend(0o100_644_u32.to_be_bytes());
    fields.extend([0; 9]);
    [&MAGIC[..], &fields, &adler2::adler32_slice(&fields).to_be_bytes()].concat()
}

pub fn block(plain: &[u8]) -> io::Result<Vec<u8>> {
    let packed = BlockCodec::Lzo.compress(plain)?;
    let stored = if packed.len() < plain.len() { &packed } else { plain };
    let numbers = [plain.len() as u32, stored.len() as u32, adler2::adler32_slice(plain)];
    Ok([numbers.map(u32::to_be_bytes).as_flattened(), stored].concat())
}
