//! Reads the mix of repeated and bit-packed runs in which Parquet keeps levels and the keys of a dictionary.

use std::ops::Range;

use skep_base::Result;

use crate::source::{cut_short, damaged};
use crate::varint;

/// Values are packed in groups of so many.
const GROUP: usize = 8;

pub struct Runs {
    /// Of the page.
    unread: Range<usize>,
    bits: usize,
    /// The value of the run in hand, unless it is packed, and how many values it has left.
    repeated: Option<u32>,
    left: usize,
    /// The end of a group whose start has been read.
    left_over: Vec<u32>,
}

impl Runs {
    pub fn new(unread: Range<usize>, bits: u8) -> Result<Runs> {
        if bits > 32 {
            return Err(damaged("a dictionary's keys are too wide"));
        }
        Ok(Runs { unread, bits: bits.into(), repeated: None, left: 0, left_over: Vec::new() })
    }

    /// Moves past `count` values if they are one run of `value`.
    pub fn skip_all(&mut self, page: &[u8], value: u32, count: usize) -> Result<bool> {
        if self.left == 0 && self.left_over.is_empty() {
            self.start_run(page)?;
        }
        let is_so = self.repeated == Some(value) && self.left >= count;
        self.left -= if is_so { count } else { 0 };
        Ok(is_so)
    }

    pub fn read(&mut self, page: &[u8], count: usize) -> Result<Vec<u32>> {
        let mut values = Vec::with_capacity(count + GROUP);
        values.append(&mut self.left_over);
        while let wanted @ 1.. = count.saturating_sub(values.len()) {
            if self.left == 0 {
                self.start_run(page)?;
            }
            let (start, taken) = (values.len(), self.left.min(wanted));
            match self.repeated {
                Some(value) => values.resize(start + taken, value),
                None => self.unpack(page, taken, &mut values)?,
            }
            self.left -= values.len() - start;
        }
        self.left_over.extend(values.drain(count..));
        Ok(values)
    }

    fn start_run(&mut self, page: &[u8]) -> Result<()> {
        let mut bytes = page.get(self.unread.clone()).ok_or_else(cut_short)?;
        let header = varint::read(&mut bytes)? as u32 as usize;
        (self.repeated, self.left) = match (header & 1, self.bits) {
            (0, bits) => {
                let value = bytes.split_off(..bits.div_ceil(8)).ok_or_else(cut_short)?;
                let value = value.iter().rev().fold(0, |all, &byte| all << 8 | u32::from(byte));
                (Some(value), header >> 1)
            }
            (_, bits) => ((bits == 0).then_some(0), (header >> 1) * GROUP),
        };
        self.unread.start = self.unread.end - bytes.len();
        Ok(())
    }

    /// Appends the whole groups that hold `count` values. Some writers end the last group with its last value.
    fn unpack(&mut self, page: &[u8], count: usize, out: &mut Vec<u32>) -> Result<()> {
        if (count * self.bits).div_ceil(8) > self.unread.len() {
            return Err(cut_short());
        }
        let (start, groups) = (out.len(), count.div_ceil(GROUP));
        out.resize(start + groups * GROUP, 0);
        let (packed, out) = (&page[self.unread.start..], out[start..].as_chunks_mut().0);
        macro_rules! by_width {
            ($($bits:literal)*) => {
                match self.bits { $($bits => unpack::<$bits>(packed, out),)* _ => unpack::<32>(packed, out) }
            };
        }
        by_width!(1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31);
        self.unread.start = self.unread.end.min(self.unread.start + groups * self.bits);
        Ok(())
    }
}

/// With the width a constant, each value is one load, one shift and one mask.
fn unpack<const BITS: usize>(packed: &[u8], out: &mut [[u32; GROUP]]) {
    const WINDOW: usize = 40;
    for (number, group) in out.iter_mut().enumerate() {
        let (rest, mut padded) = (&packed[number * BITS..], None);
        let window: &[u8; WINDOW] = rest.first_chunk().unwrap_or_else(|| {
            padded.insert(std::array::from_fn(|at| rest.get(at).copied().unwrap_or(0)))
        });
        for (index, value) in group.iter_mut().enumerate() {
            let word =
                window[index * BITS / 8..].first_chunk().map_or(0, |it| u64::from_le_bytes(*it));
            *value = (word >> (index * BITS % 8) & ((1 << BITS) - 1)) as u32;
        }
    }
}
