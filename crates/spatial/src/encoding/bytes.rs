//! Takes numbers from the front of a slice.

pub(super) struct Bytes<'a> {
    pub rest: &'a [u8],
    pub is_big_endian: bool,
}

impl<'a> Bytes<'a> {
    #[inline]
    pub fn little_endian(rest: &'a [u8]) -> Self {
        Self { rest, is_big_endian: false }
    }

    /// The least significant byte first.
    #[inline(always)]
    pub fn take<const N: usize>(&mut self) -> Option<[u8; N]> {
        let (&(mut bytes), rest) = self.rest.split_first_chunk()?;
        self.rest = rest;
        if self.is_big_endian {
            bytes.reverse();
        }
        Some(bytes)
    }

    #[inline(always)]
    pub fn count(&mut self) -> Option<usize> {
        self.take().map(|bytes| u32::from_le_bytes(bytes) as usize)
    }

    #[inline(always)]
    pub fn double(&mut self) -> Option<f64> {
        self.take().map(f64::from_le_bytes)
    }

    /// Splits off the next `length` bytes.
    #[inline(always)]
    pub fn section(&mut self, length: usize) -> Option<Self> {
        let (section, rest) = self.rest.split_at_checked(length)?;
        self.rest = rest;
        Some(Self { rest: section, ..*self })
    }
}

#[inline(always)]
pub(super) fn put_count(count: usize, out: &mut Vec<u8>) {
    out.extend_from_slice(&(count as u32).to_le_bytes());
}

#[inline(always)]
pub(super) fn put_double(value: f64, out: &mut Vec<u8>) {
    out.extend_from_slice(&value.to_le_bytes());
}
