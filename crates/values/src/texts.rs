//! Builds a column of text or binary, with less work for each row than Arrow's builder does.

use std::sync::Arc;

use arrow::array::{ArrayRef, BinaryViewArray};
use arrow::buffer::{Buffer, NullBuffer};

/// A view holds text of up to this many bytes itself.
const INLINE: usize = 12;
/// Long texts share blocks, and a full one is not copied to make room.
const BLOCK: usize = 256 << 10;

pub struct Texts {
    views: Vec<u128>,
    full: Vec<Buffer>,
    open: Vec<u8>,
}

impl Texts {
    /// The most bytes in one value.
    pub const LIMIT: usize = i32::MAX as usize;

    pub fn with_capacity(rows: usize) -> Self {
        Self { views: Vec::with_capacity(rows), full: Vec::new(), open: Vec::new() }
    }

    /// A NULL row is pushed as empty text. `text` must be within `LIMIT`.
    #[inline]
    pub fn push(&mut self, text: &[u8]) {
        if text.len() > INLINE && self.open.capacity() - self.open.len() < text.len() {
            self.open_block(text.len());
        }
        self.views.push(view(text, self.full.len() as u32, self.open.len() as u32));
        if text.len() > INLINE {
            self.open.extend_from_slice(text);
        }
    }

    #[cold]
    fn open_block(&mut self, length: usize) {
        assert!(length <= Self::LIMIT, "a view cannot hold so long a text");
        let rows_left = self.views.capacity() - self.views.len();
        let wanted =
            length.saturating_mul(rows_left).clamp(2 * self.open.len().min(BLOCK / 2), BLOCK);
        let closed = std::mem::replace(&mut self.open, Vec::with_capacity(wanted.max(length)));
        self.full.extend((!closed.is_empty()).then(|| Buffer::from_vec(closed)));
    }

    pub fn finish(mut self, nulls: Option<NullBuffer>) -> ArrayRef {
        assert!(nulls.as_ref().is_none_or(|nulls| nulls.len() == self.views.len()));
        self.full.extend((!self.open.is_empty()).then(|| Buffer::from_vec(self.open)));
        // SAFETY: `push` made each view from the very bytes that it then put at the view's place.
        Arc::new(unsafe { BinaryViewArray::new_unchecked(self.views.into(), self.full, nulls) })
    }
}

/// Arrow's view of a text that lies at `offset` in a buffer.
#[inline(always)]
pub fn view(text: &[u8], buffer: u32, offset: u32) -> u128 {
    let length = text.len();
    let word = |at: usize| {
        u128::from(u32::from_le_bytes([text[at], text[at + 1], text[at + 2], text[at + 3]]))
    };
    // Loads that overlap take every length without a loop or a call.
    let rest = match length {
        0 => 0,
        1..4 => {
            let byte = |at: usize| u32::from(text[at]) << (8 * at);
            (byte(0) | byte(length / 2) | byte(length - 1)).into()
        }
        4..8 => (word(0) as u64 | (word(length - 4) as u64) << (8 * (length - 4))).into(),
        8..=INLINE => word(0) | word(4) << 32 | (word(length - 4) >> (8 * (INLINE - length))) << 64,
        _ => word(0) | u128::from(buffer) << 32 | u128::from(offset) << 64,
    };
    rest << 32 | u128::from(length as u32)
}

#[cfg(test)]
mod tests {
    use arrow::array::{Array, AsArray};

    use super::*;

    #[test]
    fn holds_what_was_pushed() {
        let mut random = fastrand::Rng::with_seed(1);
        let lengths = (0..3000).map(|row| if row % 100 == 99 { row * 100 } else { row % 40 });
        let rows: Vec<Vec<u8>> = lengths.map(|length| vec![0; length]).collect();
        let (mut texts, mut rows) = (Texts::with_capacity(10), rows);
        for row in &mut rows {
            random.fill(row);
            texts.push(row);
        }
        let column = texts.finish(None);
        column.to_data().validate_full().unwrap();
        assert!(column.as_binary_view().iter().flatten().eq(rows.iter().map(Vec::as_slice)));
    }
}
