//! Writes ORC's run-length encodings of bytes and, in the second version, of integers.

use crate::orc::read::runs::width;
use crate::varint::{self, zigzag};

const MAX_RUN: usize = 512;
const MIN_REPEAT: usize = 3;
const MAX_SHORT_REPEAT: usize = 10;
/// A shorter repeat among other values is left to the compressor, and keeps the runs long, which is quick to read.
const MIN_INNER_REPEAT: usize = 12;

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

pub fn integers(values: &[i64], is_signed: bool, out: &mut Vec<u8>) {
    let stored = |value: i64| if is_signed { zigzag(value) } else { value as u64 };
    each_run(values, MIN_INNER_REPEAT, |values, are_same| {
        for run in values.chunks(MAX_RUN) {
            if are_same && (MIN_REPEAT..=MAX_SHORT_REPEAT).contains(&run.len()) {
                let value = stored(run[0]);
                let length = bit_length(value).div_ceil(8);
                out.push(((length - 1) << 3 | (run.len() - MIN_REPEAT)) as u8);
                out.extend_from_slice(&value.to_be_bytes()[8 - length..]);
            } else if !delta(run, stored(run[0]), out) {
                let code = code_for(run.iter().fold(0, |all, &value| all | stored(value)));
                header(1, code, run.len(), out);
                pack(run.iter().map(|&value| stored(value)), width(code), out);
            }
        }
    });
}

/// Writes a run that only rises or only falls, and refuses any other.
fn delta(run: &[i64], first: u64, out: &mut Vec<u8>) -> bool {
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
    let code = if is_fixed { 0 } else { code_for(sizes | 2) };
    header(3, code, run.len(), out);
    varint::write(first, out);
    varint::write(zigzag(step), out);
    if !is_fixed {
        pack(run[1..].windows(2).map(|pair| pair[1].abs_diff(pair[0])), width(code), out);
    }
    true
}

fn bit_length(value: u64) -> usize {
    64 - (value | 1).leading_zeros() as usize
}

/// Only widths that keep to byte borders, since those compress best.
fn code_for(all_bits: u64) -> u8 {
    let aligned = [0, 1, 3, 7, 15, 23, 27, 28, 29, 30];
    aligned.into_iter().find(|&code| width(code) >= bit_length(all_bits)).unwrap_or(31)
}

fn header(kind: u8, code: u8, count: usize, out: &mut Vec<u8>) {
    out.extend([kind << 6 | code << 1 | ((count - 1) >> 8) as u8, (count - 1) as u8]);
}

fn pack(values: impl Iterator<Item = u64>, bits: usize, out: &mut Vec<u8>) {
    if bits >= 8 {
        for value in values {
            // A copy of fixed size is one instruction.
            out.extend_from_slice(&(value << (64 - bits)).to_be_bytes());
            out.truncate(out.len() - 8 + bits / 8);
        }
        return;
    }
    let (mut byte, mut free) = (0, 8);
    for value in values {
        free -= bits;
        byte |= (value as u8) << free;
        if free == 0 {
            out.push(byte);
            (byte, free) = (0, 8);
        }
    }
    out.extend((free < 8).then_some(byte));
}
