//! Reads ORC's run-length encodings of bytes, bits and integers.

use arrow::array::BooleanBufferBuilder;
use arrow::buffer::BooleanBuffer;
use skep_base::Result;

use super::stream::{Positions, Stream};
use crate::source::{cut_short, damaged};
use crate::varint::{self, unzigzag};

const MAX_RUN: u64 = 512;
/// No run takes more bytes.
const MAX_RUN_BYTES: usize = 4400;
/// The bytes from which eight packed values are taken.
const WINDOW: usize = 64;

/// Cuts whole runs to the counts that are asked for.
struct Runs<T> {
    stream: Stream,
    left_over: Vec<T>,
    /// The values of the first run that belong to the rows before the start.
    skipped: usize,
}

impl<T> Runs<T> {
    fn new(stream: Stream, positions: &mut Positions) -> Result<Self> {
        let stream = stream.seek(positions)?;
        // A writer counts the values that it holds back, and may yet cut them into several runs.
        Ok(Runs {
            stream,
            left_over: Vec::new(),
            skipped: positions.take()?.min(2 * MAX_RUN) as usize,
        })
    }

    #[inline]
    fn read(
        &mut self,
        count: usize,
        run: impl Fn(&mut &[u8], &mut Vec<T>) -> Result<()>,
    ) -> Result<Vec<T>> {
        if count == 0 {
            return Ok(Vec::new());
        }
        let skipped = std::mem::take(&mut self.skipped);
        // The count may come from a damaged length, so only the data proves it.
        let mut values = Vec::with_capacity(count.min(1 << 20) + MAX_RUN as usize);
        values.append(&mut self.left_over);
        while values.len() < skipped + count {
            self.stream.parse(MAX_RUN_BYTES, |bytes| run(bytes, &mut values))?;
        }
        self.left_over.extend(values.drain(skipped + count..));
        values.drain(..skipped);
        Ok(values)
    }
}

#[inline]
fn byte(bytes: &mut &[u8]) -> Result<u8> {
    bytes.split_off_first().copied().ok_or_else(cut_short)
}

pub struct Bytes(Runs<u8>);

impl Bytes {
    pub fn new(stream: Stream, positions: &mut Positions) -> Result<Self> {
        Runs::new(stream, positions).map(Bytes)
    }

    pub fn read(&mut self, count: usize) -> Result<Vec<u8>> {
        self.0.read(count, |bytes, out| {
            match usize::from(byte(bytes)?) {
                header @ ..128 => out.resize(out.len() + header + 3, byte(bytes)?),
                header => {
                    out.extend_from_slice(bytes.split_off(..256 - header).ok_or_else(cut_short)?)
                }
            }
            Ok(())
        })
    }
}

pub struct Bits {
    bytes: Bytes,
    /// A byte of which some bits are left, in Arrow's order.
    partial: Option<u8>,
    used: usize,
}

impl Bits {
    pub fn new(stream: Stream, positions: &mut Positions) -> Result<Self> {
        let bytes = Bytes::new(stream, positions)?;
        Ok(Bits { bytes, partial: None, used: positions.take()?.min(8) as usize })
    }

    pub fn read(&mut self, count: usize) -> Result<BooleanBuffer> {
        if count == 0 {
            return Ok(BooleanBuffer::new_unset(0));
        }
        let end = self.used + count;
        let fresh = self.bytes.read(end.div_ceil(8) - usize::from(self.partial.is_some()))?;
        let bytes: Vec<u8> =
            self.partial.into_iter().chain(fresh.into_iter().map(u8::reverse_bits)).collect();
        let mut bits = BooleanBufferBuilder::new(count);
        bits.append_packed_range(self.used..end, &bytes);
        self.used = end % 8;
        self.partial = bytes.last().copied().filter(|_| self.used > 0);
        Ok(bits.finish())
    }
}

pub struct Integers {
    runs: Runs<i64>,
    is_signed: bool,
    is_version_2: bool,
}

impl Integers {
    pub fn new(
        stream: Stream,
        positions: &mut Positions,
        is_signed: bool,
        is_version_2: bool,
    ) -> Result<Self> {
        Ok(Integers { runs: Runs::new(stream, positions)?, is_signed, is_version_2 })
    }

    pub fn read(&mut self, count: usize) -> Result<Vec<i64>> {
        match (self.is_version_2, self.is_signed) {
            (true, true) => self.runs.read(count, second_version::<true>),
            (true, false) => self.runs.read(count, second_version::<false>),
            (false, true) => self.runs.read(count, first_version::<true>),
            (false, false) => self.runs.read(count, first_version::<false>),
        }
    }
}

#[inline]
fn number<const SIGNED: bool>(bits: u64) -> i64 {
    if SIGNED { unzigzag(bits) } else { bits as i64 }
}

fn progression(first: i64, step: i64, count: usize, out: &mut Vec<i64>) {
    out.extend((0..count as i64).map(|index| first.wrapping_add(step.wrapping_mul(index))));
}

fn first_version<const SIGNED: bool>(bytes: &mut &[u8], out: &mut Vec<i64>) -> Result<()> {
    match usize::from(byte(bytes)?) {
        header @ ..128 => {
            let step = byte(bytes)? as i8;
            progression(number::<SIGNED>(varint::read(bytes)?), step.into(), header + 3, out);
        }
        header => {
            for _ in header..256 {
                out.push(number::<SIGNED>(varint::read(bytes)?));
            }
        }
    }
    Ok(())
}

fn second_version<const SIGNED: bool>(bytes: &mut &[u8], out: &mut Vec<i64>) -> Result<()> {
    let header = byte(bytes)?;
    if header >> 6 == 0 {
        let value = big_endian(bytes, usize::from(header >> 3) + 1)?;
        out.resize(out.len() + usize::from(header & 7) + 3, number::<SIGNED>(value));
        return Ok(());
    }
    let code = header >> 1 & 31;
    let count = (usize::from(header & 1) << 8 | usize::from(byte(bytes)?)) + 1;
    match header >> 6 {
        1 => unpack(bytes, width(code), count, out, number::<SIGNED>),
        2 => patched_base(bytes, width(code), count, out),
        _ => {
            let first = number::<SIGNED>(varint::read(bytes)?);
            let step = unzigzag(varint::read(bytes)?);
            if code == 0 || count < 3 {
                progression(first, step, count, out);
                return Ok(());
            }
            let mut last = first.wrapping_add(step);
            out.extend([first, last]);
            let sign = if step < 0 { -1 } else { 1 };
            unpack(bytes, width(code), count - 2, out, |size| {
                last = last.wrapping_add((size as i64).wrapping_mul(sign));
                last
            })
        }
    }
}

/// Values above a base, with the high bits of the few large ones in a list of patches.
fn patched_base(bytes: &mut &[u8], bits: usize, count: usize, out: &mut Vec<i64>) -> Result<()> {
    let (third, fourth) = (byte(bytes)?, byte(bytes)?);
    let (base_bytes, patch_bits) = (usize::from(third >> 5) + 1, width(third & 31));
    let (gap_bits, patch_count) = (usize::from(fourth >> 5) + 1, usize::from(fourth & 31));
    let sign = 1 << (base_bytes * 8 - 1);
    let base = big_endian(bytes, base_bytes)?;
    let base = if base & sign == 0 { base as i64 } else { -((base ^ sign) as i64) };
    let start = out.len();
    unpack(bytes, bits, count, out, |value| base.wrapping_add(value as i64))?;
    let invalid = || damaged("a run of integers has a bad patch");
    let entry_bits =
        (0..32).map(width).find(|&it| it >= gap_bits + patch_bits).ok_or_else(invalid)?;
    let mut patches = Vec::with_capacity(patch_count);
    unpack(bytes, entry_bits, patch_count, &mut patches, |entry| entry as i64)?;
    let mut at = start;
    for entry in patches {
        at = at.saturating_add((entry as u64 >> patch_bits) as usize);
        let patch = entry as u64 & ((1 << patch_bits) - 1);
        let value = out.get_mut(at).ok_or_else(invalid)?;
        *value = value.wrapping_add(patch.unbounded_shl(bits as u32) as i64);
    }
    Ok(())
}

/// The number of bits that a five-bit code stands for.
#[inline]
pub fn width(code: u8) -> usize {
    match usize::from(code) {
        code @ ..24 => code + 1,
        code => [26, 28, 30, 32, 40, 48, 56, 64][code - 24],
    }
}

#[inline]
fn big_endian(bytes: &mut &[u8], length: usize) -> Result<u64> {
    let bytes = bytes.split_off(..length).ok_or_else(cut_short)?;
    Ok(bytes.iter().fold(0, |value, &byte| value << 8 | u64::from(byte)))
}

/// Appends `count` values of `bits` bits each, which are packed from the high end of each byte.
#[inline]
fn unpack(
    bytes: &mut &[u8],
    bits: usize,
    count: usize,
    out: &mut Vec<i64>,
    mut change: impl FnMut(u64) -> i64,
) -> Result<()> {
    const MOST_BYTES: usize = MAX_RUN as usize * 8 + WINDOW;
    let (all, length) = (*bytes, (bits * count).div_ceil(8));
    *bytes = all.get(length..).ok_or_else(cut_short)?;
    let mut padded;
    let packed = if bytes.len() >= WINDOW {
        all
    } else {
        padded = [0; MOST_BYTES];
        padded[..length].copy_from_slice(&all[..length]);
        &padded
    };
    let start = out.len();
    out.resize(start + count.next_multiple_of(8), 0);
    let groups = out[start..].as_chunks_mut().0;
    macro_rules! by_width {
        ($($bits:literal)*) => {
            match bits { $($bits => unpack_groups::<$bits>(packed, groups),)* _ => unpack_groups::<64>(packed, groups) }
        };
    }
    by_width!(1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 26 28 30 32 40 48 56);
    out.truncate(start + count);
    out[start..].iter_mut().for_each(|value| *value = change(*value as u64));
    Ok(())
}

/// With the width a constant, each value is one load and two shifts. One of more than 32 bits starts on a byte,
/// so each lies within the eight bytes from its first.
fn unpack_groups<const BITS: usize>(packed: &[u8], groups: &mut [[i64; 8]]) {
    for (number, group) in groups.iter_mut().enumerate() {
        let window = &packed[number * BITS..][..WINDOW];
        for (index, value) in group.iter_mut().enumerate() {
            let word =
                window[index * BITS / 8..].first_chunk().map_or(0, |it| u64::from_be_bytes(*it));
            *value = (word << (index * BITS % 8) >> (64 - BITS)) as i64;
        }
    }
}
