//! A decimal is stored as its digits, in as many groups of seven bits as they need, and a scale of its own.

use arrow::array::ArrayRef;
use arrow::buffer::{BooleanBuffer, NullBuffer};
use arrow::datatypes::Decimal128Type;
use skep_base::Result;
use skep_values::{Type, decimal};

use super::stream::Stream;
use crate::arrays::{primitives, spread_bits};
use crate::source::{cut_short, damaged};
use crate::varint::unzigzag;

const MAX_BYTES: usize = 19;
/// The ends of the values are found for so many bytes at once.
const BLOCK: usize = 64;
const VALUES_AT_ONCE: usize = 1024;

/// A value that does not fit the column's type is NULL.
pub fn read(
    stream: &mut Stream,
    scales: &[i64],
    nulls: Option<NullBuffer>,
    ty: &Type,
) -> Result<ArrayRef> {
    let (precision, scale) = decimal::shape(ty);
    let mut values = Vec::with_capacity(scales.len());
    // No value has a greater magnitude.
    let mut greatest = 0;
    while let left @ 1.. = scales.len() - values.len() {
        let count = left.min(VALUES_AT_ONCE);
        greatest |= stream.parse(count * MAX_BYTES, |bytes| digits(bytes, count, &mut values))?;
    }
    if scales.iter().fold(0, |all, stored| all | (stored ^ i64::from(scale))) != 0 {
        greatest = u128::MAX;
        for (value, &stored) in values.iter_mut().zip(scales) {
            *value = rescaled(*value, i64::from(scale).saturating_sub(stored));
        }
    }
    let limit = decimal::POWERS[usize::from(precision)].unsigned_abs();
    if greatest < limit || values.iter().all(|value| value.unsigned_abs() < limit) {
        return Ok(primitives::<Decimal128Type>(values, nulls, ty));
    }
    let fit = BooleanBuffer::collect_bool(values.len(), |row| values[row].unsigned_abs() < limit);
    values.retain(|value| value.unsigned_abs() < limit);
    Ok(primitives::<Decimal128Type>(values, Some(spread_bits(fit, nulls.as_ref()).into()), ty))
}

#[inline]
fn rescaled(value: i128, places: i64) -> i128 {
    match (i64::try_from(value), places) {
        (Ok(short), 0..=18) => {
            i128::from(short) * i128::from(decimal::POWERS[places as usize] as i64)
        }
        _ => decimal::shift(value, places.clamp(-76, 76) as i32).unwrap_or(i128::MAX),
    }
}

/// Appends `count` values, and gives a bound on their magnitudes.
fn digits(bytes: &mut &[u8], count: usize, out: &mut Vec<i128>) -> Result<u128> {
    let (end, mut greatest) = (out.len() + count, 0);
    while out.len() < end {
        let before = bytes.len();
        if let Some(block) = bytes.first_chunk().filter(|_| end - out.len() >= BLOCK) {
            let (length, bits) = short_values(block, out);
            *bytes = &bytes[length..];
            greatest |= u128::from(bits);
        }
        if bytes.len() == before {
            let value = long_value(bytes)?;
            greatest |= value.unsigned_abs();
            out.push(value);
        }
    }
    Ok(greatest)
}

/// Takes the values that end in the block, up to the first of more than eight bytes. Gives the bytes that they
/// took, and all their bits. No value waits for the length of the one before it to be worked out.
#[inline]
fn short_values(block: &[u8; BLOCK + 8], out: &mut Vec<i128>) -> (usize, u64) {
    let word =
        |at: usize| block[at % BLOCK..].first_chunk().map_or(0, |it| u64::from_le_bytes(*it));
    let high_bits = |at: usize| {
        ((word(at) >> 7 & 0x0101_0101_0101_0101).wrapping_mul(0x0102_0408_1020_4080) >> 56) << at
    };
    let goes_on = (0..BLOCK).step_by(8).fold(0, |all, at| all | high_bits(at));
    if goes_on == 0 {
        out.extend(block[..BLOCK].iter().map(|&byte| i128::from(unzigzag(byte.into()))));
        return (BLOCK, 0x7f);
    }
    let eight_on = [1, 2, 4].iter().fold(goes_on, |runs, step| runs & runs >> step);
    let mut ends = !goes_on & eight_on.wrapping_sub(1) & !eight_on;
    let (mut start, mut all_bits) = (0, 0);
    out.extend((0..ends.count_ones()).map(|_| {
        let end = ends.trailing_zeros() as usize + 1;
        let bits =
            word(start) & 0x7f7f_7f7f_7f7f_7f7f_u64.wrapping_shr((64 - 8 * (end - start)) as u32);
        (start, ends) = (end, ends & ends.wrapping_sub(1));
        // The groups of seven bits are closed up in three steps.
        let bits = bits & 0x007f_007f_007f_007f | (bits & 0x7f00_7f00_7f00_7f00) >> 1;
        let bits = bits & 0x0000_3fff_0000_3fff | (bits & 0x3fff_0000_3fff_0000) >> 2;
        let bits = bits & 0x0fff_ffff | bits >> 32 << 28;
        all_bits |= bits;
        i128::from(unzigzag(bits))
    }));
    (start, all_bits)
}

fn long_value(bytes: &mut &[u8]) -> Result<i128> {
    let mut bits = 0_u128;
    for shift in (0..128).step_by(7) {
        let byte = *bytes.split_off_first().ok_or_else(cut_short)?;
        bits |= u128::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Ok(((bits >> 1) as i128 ^ -((bits & 1) as i128)).max(-i128::MAX));
        }
    }
    Err(damaged("a decimal is too long"))
}
