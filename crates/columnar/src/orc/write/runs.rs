//! Writes ORC's run-length encodings of bytes and, in the second version, of integers.

use crate::orc::read::runs::width;
use crate::varint::{self, zigzag};

const MAX_RUN: usize = 512;
const MIN_REPEAT: usize = 3;
const MAX_SHORT_REPEAT: usize = 10;
/// A shorter repeat among other values is left to the compressor, and keeps the runs long, which is quick to read.
const MIN_INNER_REPEAT: usize = 12;

/// How integers that follow no pattern are packed.
#[derive(Clone, Copy, PartialEq)]
pub enum Packing {
    /// In widths that keep to byte borders, in which a compressor finds the most.
    Aligned,
    /// In the fewest bits, counted from the least value of their run.
    Tight,
}

/// Calls `write` with each stretch of values, and whether they are all the same.
fn each_run<T: PartialEq>(values: &[T], min_repeat: usize, mut write: impl FnMut(&[T], bool)) {
    let (mut written, mut at) = (0, 0);
    for same in values.chunk_by(|left, right| left == right) {
        let end = at + same.len();
        if same.len() >= min_repeat || (same.len() >= MIN_REPEAT && written == at) {
            write(&values[written..at], false);
            write(same, true);
            written = end;
        }
        at = end;
    }
    write(&values[written..], false);
}

pub fn bytes(values: &[u8], out: &mut Vec<u8>) {
    each_run(values, MIN_REPEAT, |values, are_same| {
        for run in values.chunks(if are_same { 130 } else { 128 }) {
            if are_same && run.len() >= MIN_REPEAT {
                out.extend([(run.len() - MIN_REPEAT) as u8, run[0]]);
            } else {
                out.push((256 - run.len()) as u8);
                out.extend_from_slice(run);
            }
        }
    });
}

pub fn integers(values: &[i64], is_signed: bool, packing: Packing, out: &mut Vec<u8>) {
    let stored = |value: i64| if is_signed { zigzag(value) } else { value as u64 };
    each_run(values, MIN_INNER_REPEAT, |values, are_same| {
        for run in values.chunks(MAX_RUN) {
            if are_same && (MIN_REPEAT..=MAX_SHORT_REPEAT).contains(&run.len()) {
                let value = stored(run[0]);
                let length = bit_length(value).div_ceil(8);
                out.push(((length - 1) << 3 | (run.len() - MIN_REPEAT)) as u8);
                out.extend_from_slice(&value.to_be_bytes()[8 - length..]);
            } else if !delta(run, stored(run[0]), packing, out) {
                let all_bits = run.iter().fold(0, |all, &value| all | stored(value));
                let code = code_for(all_bits, packing);
                if packing == Packing::Aligned || !above_base(run, code, out) {
                    header(1, code, run.len(), out);
                    pack(run.iter().map(|&value| stored(value)), width(code), out);
                }
            }
        }
    });
}

/// Writes a run that only rises or only falls, and refuses any other.
fn delta(run: &[i64], first: u64, packing: Packing, out: &mut Vec<u8>) -> bool {
    let [start, second, _, ..] = *run else { return false };
    let Some(step) = second.checked_sub(start) else { return false };
    let (mut is_fixed, mut sizes) = (true, 0);
    for pair in run[1..].windows(2) {
        match pair[1].checked_sub(pair[0]) {
            Some(next) if next != i64::MIN && (next == 0 || (next < 0) == (step < 0)) => {
                is_fixed &= next == step;
                sizes |= next.unsigned_abs();
            }
            _ => return false,
        }
    }
    // The code of one bit stands for a fixed step here.
    let code = if is_fixed { 0 } else { code_for(sizes | 2, packing) };
    header(3, code, run.len(), out);
    varint::write(first, out);
    varint::write(zigzag(step), out);
    if !is_fixed {
        pack(run[1..].windows(2).map(|pair| pair[1].abs_diff(pair[0])), width(code), out);
    }
    true
}

/// Writes a patched run, unless that would be no shorter than values of the width `plain_code`.
fn above_base(run: &[i64], plain_code: u8, out: &mut Vec<u8>) -> bool {
    let bounds =
        |(least, greatest): (i64, i64), &value: &i64| (least.min(value), greatest.max(value));
    let (base, greatest) = run.iter().fold((i64::MAX, i64::MIN), bounds);
    let code = code_for(greatest.abs_diff(base), Packing::Tight);
    // The base has a sign and a magnitude.
    let base_bytes = bit_length(base.unsigned_abs()) / 8 + 1;
    let saved_bits = width(plain_code).saturating_sub(width(code)) * run.len();
    if base_bytes > 8 || saved_bits <= 8 * (base_bytes + 3) {
        return false;
    }
    header(2, code, run.len(), out);
    // Readers want a patch, so there is one of a single bit, which is 0.
    out.extend([(base_bytes as u8 - 1) << 5, 1]);
    let stored_base = base.unsigned_abs() | u64::from(base < 0) << (8 * base_bytes - 1);
    out.extend_from_slice(&stored_base.to_be_bytes()[8 - base_bytes..]);
    pack(run.iter().map(|&value| value.abs_diff(base)), width(code), out);
    out.push(0);
    true
}

fn bit_length(value: u64) -> usize {
    64 - (value | 1).leading_zeros() as usize
}

fn code_for(all_bits: u64, packing: Packing) -> u8 {
    const ALIGNED: [u8; 10] = [0, 1, 3, 7, 15, 23, 27, 28, 29, 30];
    let holds = |code: &u8| width(*code) >= bit_length(all_bits);
    match packing {
        Packing::Aligned => ALIGNED.into_iter().find(holds),
        Packing::Tight => (0..31).find(holds),
    }
    .unwrap_or(31)
}

fn header(kind: u8, code: u8, count: usize, out: &mut Vec<u8>) {
    out.extend([kind << 6 | code << 1 | ((count - 1) >> 8) as u8, (count - 1) as u8]);
}

/// From the high end of each byte. A width above 32 is of whole bytes.
fn pack(values: impl ExactSizeIterator<Item = u64>, bits: usize, out: &mut Vec<u8>) {
    let (mut at, end) = (out.len(), out.len() + (values.len() * bits).div_ceil(8));
    out.resize(end + 8, 0);
    let (mut held, mut count) = (0_u64, 0);
    for value in values {
        (held, count) = (held.unbounded_shl(bits as u32) | value, count + bits);
        // A copy of fixed size is one instruction. The next one writes over its end.
        out[at..at + 8].copy_from_slice(&(held << (64 - count)).to_be_bytes());
        (at, count) = (at + count / 8, count % 8);
    }
    out.truncate(end);
}
