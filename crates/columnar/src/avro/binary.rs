//! Avro's encoding of the simplest values.

use skep_base::Result;

use crate::source::{cut_short, damaged};
use crate::varint;

/// Items that take no bytes, such as NULLs, prove nothing about their count.
pub const MAX_EMPTY_ITEMS: usize = 1 << 16;

#[inline(always)]
pub fn long(bytes: &mut &[u8]) -> Result<i64> {
    varint::read(bytes).map(varint::unzigzag)
}

#[inline]
pub fn fixed<'a>(bytes: &mut &'a [u8], length: usize) -> Result<&'a [u8]> {
    bytes.split_off(..length).ok_or_else(cut_short)
}

#[inline]
pub fn array<const N: usize>(bytes: &mut &[u8]) -> Result<[u8; N]> {
    fixed(bytes, N)?.first_chunk().copied().ok_or_else(cut_short)
}

#[inline]
pub fn text<'a>(bytes: &mut &'a [u8]) -> Result<&'a [u8]> {
    let length = long(bytes)?;
    fixed(bytes, length as usize)
}

/// The number of one of `choices`: a branch of a union, or a symbol.
#[inline(always)]
pub fn choice<'a, T>(bytes: &mut &[u8], choices: &'a [T]) -> Result<&'a T> {
    choices
        .get(long(bytes)? as usize)
        .ok_or_else(|| damaged("a union or an enum has no such choice"))
}

/// Calls `item` for each item of an array or a map, and counts them.
#[inline]
pub fn items(bytes: &mut &[u8], mut item: impl FnMut(&mut &[u8]) -> Result<()>) -> Result<usize> {
    let (mut total, limit) = (0_usize, bytes.len() + MAX_EMPTY_ITEMS);
    loop {
        let count = long(bytes)?;
        match count {
            0 => return Ok(total),
            // The size of the block follows.
            ..0 => drop(long(bytes)?),
            _ => {}
        }
        total = total.saturating_add(count.unsigned_abs() as usize);
        if total > limit {
            return Err(cut_short());
        }
        (0..count.unsigned_abs()).try_for_each(|_| item(bytes))?;
    }
}

#[inline]
pub fn put_long(value: i64, out: &mut Vec<u8>) {
    varint::write(varint::zigzag(value), out);
}

#[inline]
pub fn put_text(text: &[u8], out: &mut Vec<u8>) {
    put_long(text.len() as i64, out);
    out.extend_from_slice(text);
}
