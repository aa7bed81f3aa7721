//! The loop that all instruction sets share. Bit `n` of a mask stands for byte `n` of a 64-byte chunk.

use super::Index;

pub const CHUNK: usize = 64;
/// Room is made in the index for this many bytes at a time.
const WINDOW: usize = 256 * CHUNK;

/// # Safety
/// Each function needs the instructions that its implementation is named for. `out` must have room for 64
/// entries, since entries are written in groups and those past the last set bit are garbage.
pub trait Vectors {
    unsafe fn matches(chunk: &[u8; CHUNK], byte: u8) -> u64;

    /// Writes `base + n` for each set bit `n`.
    #[inline(always)]
    unsafe fn write_positions(mut mask: u64, base: u32, mut out: *mut u32) {
        // Writing a fixed group, whatever the count, keeps the branch predictable.
        loop {
            for _ in 0..8 {
                // SAFETY: at most 64 entries are written.
                unsafe {
                    out.write(base + mask.trailing_zeros());
                    out = out.add(1);
                }
                mask &= mask.wrapping_sub(1);
            }
            if mask == 0 {
                return;
            }
        }
    }

    /// Writes, for each set bit of `some`, `base` plus the number of set bits of `all` below it.
    #[inline(always)]
    unsafe fn write_ranks(mut some: u64, all: u64, base: u32, mut out: *mut u32) {
        loop {
            for _ in 0..2 {
                let below = !some & some.wrapping_sub(1);
                // SAFETY: at most 64 entries are written.
                unsafe {
                    out.write(base + (all & below).count_ones());
                    out = out.add(1);
                }
                some &= some.wrapping_sub(1);
            }
            if some == 0 {
                return;
            }
        }
    }
}

/// Eight bytes at a time in an ordinary register.
pub struct Portable;

impl Vectors for Portable {
    #[inline(always)]
    unsafe fn matches(chunk: &[u8; CHUNK], byte: u8) -> u64 {
        const LOW_BITS: u64 = u64::from_ne_bytes([0x7f; 8]);
        const GATHER_TOP_BITS: u64 = 0x0002_0408_1020_4081;
        let mut mask = 0;
        for (number, word) in chunk.as_chunks::<8>().0.iter().enumerate() {
            let differences = u64::from_le_bytes(*word) ^ u64::from_ne_bytes([byte; 8]);
            let zero_bytes = !(((differences & LOW_BITS) + LOW_BITS) | differences | LOW_BITS);
            mask |= (zero_bytes.wrapping_mul(GATHER_TOP_BITS) >> 56) << (8 * number);
        }
        mask
    }
}

struct Scanner {
    delimiter: u8,
    escape: Option<u8>,
    position: u32,
    /// 1 if the chunk before ended in CR.
    after_return: u64,
    /// 1 if the chunk before ended in an escape that was not itself escaped.
    after_escape: u64,
}

/// # Safety
/// The processor must have the instructions of `V`.
#[inline(always)]
pub unsafe fn scan<V: Vectors>(index: &mut Index, data: &[u8], delimiter: u8, escape: Option<u8>) {
    let mut scanner = Scanner { delimiter, escape, position: 0, after_return: 0, after_escape: 0 };
    for window in data.chunks(WINDOW) {
        let (chunks, rest) = window.as_chunks::<CHUNK>();
        let is_plain = escape.is_none()
            && scanner.after_return == 0
            && memchr::memchr(b'\r', window).is_none();
        // SAFETY: the caller vouches for the instructions.
        unsafe {
            match is_plain {
                true => scanner.scan_chunks::<V, true>(index, chunks, u64::MAX),
                false => scanner.scan_chunks::<V, false>(index, chunks, u64::MAX),
            }
        }
        if !rest.is_empty() {
            let mut last = [0; CHUNK];
            last[..rest.len()].copy_from_slice(rest);
            // SAFETY: as above.
            unsafe { scanner.scan_chunks::<V, false>(index, &[last], (1 << rest.len()) - 1) };
        }
    }
}

impl Scanner {
    /// `present` has a bit for each byte of a chunk that is data and not padding. `IS_PLAIN` promises that
    /// no CR or escape has to be looked for.
    #[inline(always)]
    unsafe fn scan_chunks<V: Vectors, const IS_PLAIN: bool>(
        &mut self,
        index: &mut Index,
        chunks: &[[u8; CHUNK]],
        present: u64,
    ) {
        index.ends.reserve(chunks.len() * CHUNK);
        index.lines.reserve(chunks.len() * CHUNK);
        let (ends, lines) = (index.ends.as_mut_ptr(), index.lines.as_mut_ptr());
        let (mut end_count, mut line_count) = (index.ends.len(), index.lines.len());
        // SAFETY: a chunk writes at most 64 entries to each vector, and that much was reserved for each chunk.
        // The lengths cover only the entries written for set bits.
        unsafe {
            for chunk in chunks {
                let mut line_ends = V::matches(chunk, b'\n');
                let mut delimiters = V::matches(chunk, self.delimiter) & present;
                if !IS_PLAIN {
                    let returns = V::matches(chunk, b'\r');
                    line_ends = returns | (line_ends & !(returns << 1 | self.after_return));
                    self.after_return = returns >> 63;
                    if let Some(escape) = self.escape {
                        delimiters &= !self.escaped(V::matches(chunk, escape));
                    }
                }
                let all = line_ends | delimiters;
                V::write_positions(all, self.position, ends.add(end_count));
                V::write_ranks(line_ends, all, end_count as u32, lines.add(line_count));
                end_count += all.count_ones() as usize;
                line_count += line_ends.count_ones() as usize;
                self.position += CHUNK as u32;
            }
            index.ends.set_len(end_count);
            index.lines.set_len(line_count);
        }
    }

    /// The bytes that follow an escape which is not itself escaped.
    #[inline(always)]
    fn escaped(&mut self, escapes: u64) -> u64 {
        let mut escaped = std::mem::take(&mut self.after_escape);
        let mut rest = escapes & !escaped;
        while rest != 0 {
            let escape = rest & rest.wrapping_neg();
            escaped |= escape << 1;
            self.after_escape = escape >> 63;
            rest &= !(escape | escape << 1);
        }
        escaped
    }
}
