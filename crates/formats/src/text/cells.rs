//! The text of one column, on its way into values or out of them.

use std::ops::Range;
use std::sync::Arc;

use arrow::array::{
    ArrayRef, ArrowPrimitiveType, BinaryViewArray, BooleanArray, BooleanBufferBuilder,
    PrimitiveArray,
};
use arrow::buffer::{BooleanBuffer, NullBuffer};

/// Where a cell lies in its bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// A field that its line is too short to have. No slice has this range.
    pub const MISSING: Span = Span { start: 1, end: 0 };

    #[inline]
    pub fn new(range: Range<usize>) -> Self {
        Self { start: range.start as u32, end: range.end as u32 }
    }

    #[inline]
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// One field of many rows.
#[derive(Clone, Copy)]
pub struct Cells<'a> {
    pub data: &'a [u8],
    pub spans: &'a [Span],
}

/// The longest string that lies within its Arrow view.
const INLINE: usize = 12;

impl<'a> Cells<'a> {
    /// `None` stands for a missing field.
    #[inline]
    pub fn iter(self) -> impl ExactSizeIterator<Item = Option<&'a [u8]>> {
        self.spans.iter().map(move |span| self.data.get(span.range()))
    }

    #[inline]
    pub fn get(self, row: usize) -> Option<&'a [u8]> {
        self.data.get(self.spans[row].range())
    }

    /// Parses each cell that is present. `parse` also gets the cell's position, and gives `None` for NULL.
    #[inline]
    pub fn primitives<T: ArrowPrimitiveType>(
        self,
        parse: impl FnMut(usize, &[u8]) -> Option<T::Native>,
    ) -> PrimitiveArray<T> {
        self.primitives_with_shortcut(|_, _| None, parse)
    }

    /// Leaves to `parse` only the cells for which `shortcut`, such as one of `PlainNumber`'s, gives `None`.
    #[inline]
    pub fn primitives_with_shortcut<T: ArrowPrimitiveType>(
        self,
        shortcut: impl Fn(&[u8], Span) -> Option<T::Native>,
        mut parse: impl FnMut(usize, &[u8]) -> Option<T::Native>,
    ) -> PrimitiveArray<T> {
        let mut nulls = Nulls::new(self.spans.len());
        let mut values = vec![T::Native::default(); self.spans.len()];
        for (row, (slot, span)) in values.iter_mut().zip(self.spans).enumerate() {
            match shortcut(self.data, *span).or_else(|| parse(row, self.data.get(span.range())?)) {
                Some(value) => *slot = value,
                None => nulls.mark(row),
            }
        }
        PrimitiveArray::new(values.into(), nulls.finish())
    }

    pub fn booleans(self, mut parse: impl FnMut(usize, &[u8]) -> Option<bool>) -> BooleanArray {
        let mut nulls = Nulls::new(self.spans.len());
        let values = BooleanBuffer::collect_bool(self.spans.len(), |row| {
            let value = self.get(row).and_then(|cell| parse(row, cell));
            value.unwrap_or_else(|| {
                nulls.mark(row);
                false
            })
        });
        BooleanArray::new(values, nulls.finish())
    }

    /// The cells as strings, with NULL for those that are missing or equal to `null`. The bytes are copied,
    /// so that a few strings never keep a whole block alive.
    pub fn strings(self, null: Option<&[u8]>) -> ArrayRef {
        let lengths = self.spans.iter().map(|span| span.end.saturating_sub(span.start) as usize);
        let mut long = Vec::with_capacity(lengths.filter(|length| *length > INLINE).sum());
        let mut nulls = Nulls::new(self.spans.len());
        let mut views = vec![0_u128; self.spans.len()];
        for (row, (view, span)) in views.iter_mut().zip(self.spans).enumerate() {
            match self.data.get(span.range()) {
                Some(cell) if !null.is_some_and(|null| same_bytes(cell, null)) => {
                    let length = cell.len() as u128;
                    let head = first_bytes(&self.data[span.start as usize..]);
                    *view = if cell.len() <= INLINE {
                        length | (head & INLINE_MASKS[cell.len()]) << 32
                    } else {
                        let offset = long.len() as u128;
                        long.extend_from_slice(cell);
                        length | (head as u32 as u128) << 32 | offset << 96
                    };
                }
                _ => nulls.mark(row),
            }
        }
        let buffers = if long.is_empty() { Vec::new() } else { vec![long.into()] };
        // SAFETY: each view is either inline and padded with zeros, or has the prefix, offset and length of
        // bytes in buffer 0. Spans are 32 bits wide, so offsets fit.
        Arc::new(unsafe { BinaryViewArray::new_unchecked(views.into(), buffers, nulls.finish()) })
    }
}

const INLINE_MASKS: [u128; INLINE + 1] = {
    let mut masks = [0; INLINE + 1];
    let mut length = 0;
    while length <= INLINE {
        masks[length] = (1 << (8 * length)) - 1;
        length += 1;
    }
    masks
};

/// Up to 16 bytes, in one load unless the data ends first.
#[inline]
fn first_bytes(data: &[u8]) -> u128 {
    u128::from_le_bytes(data.first_chunk().copied().unwrap_or_else(|| {
        let mut padded = [0; 16];
        padded[..data.len()].copy_from_slice(data);
        padded
    }))
}

/// `==` without a call to `memcmp` for the usual cell, which differs in length or in its first byte.
#[inline]
pub(crate) fn same_bytes(cell: &[u8], other: &[u8]) -> bool {
    (cell.len() == other.len()) & (cell.first() == other.first()) && cell == other
}

/// A validity bitmap that costs nothing until the first NULL.
pub(crate) struct Nulls {
    rows: usize,
    valid: Option<BooleanBufferBuilder>,
}

impl Nulls {
    pub fn new(rows: usize) -> Self {
        Self { rows, valid: None }
    }

    #[inline(never)]
    pub fn mark(&mut self, row: usize) {
        let valid = self.valid.get_or_insert_with(|| {
            let mut valid = BooleanBufferBuilder::new(self.rows);
            valid.append_n(self.rows, true);
            valid
        });
        valid.set_bit(row, false);
    }

    pub fn finish(self) -> Option<NullBuffer> {
        self.valid.map(|mut valid| NullBuffer::new(valid.finish()))
    }
}

/// Cells laid end to end.
#[derive(Default)]
pub struct TextColumn {
    pub(crate) bytes: Vec<u8>,
    pub(crate) spans: Vec<Span>,
}

impl TextColumn {
    /// Adds the cell that `print` appends.
    #[inline]
    pub fn push_with(&mut self, print: impl FnOnce(&mut Vec<u8>)) {
        let start = self.bytes.len();
        print(&mut self.bytes);
        self.spans.push(Span::new(start..self.bytes.len()));
    }

    #[inline]
    pub fn push(&mut self, cell: &[u8]) {
        self.push_with(|bytes| bytes.extend_from_slice(cell));
    }

    /// Adds the cell that `print` appends if it gives `true`, and else a missing one.
    #[inline]
    pub fn push_optional(&mut self, print: impl FnOnce(&mut Vec<u8>) -> bool) {
        let start = self.bytes.len();
        let is_present = print(&mut self.bytes);
        self.spans.push(if is_present {
            Span::new(start..self.bytes.len())
        } else {
            Span::MISSING
        });
    }

    #[inline]
    pub fn push_missing(&mut self) {
        self.spans.push(Span::MISSING);
    }

    pub fn cells(&self) -> Cells<'_> {
        Cells { data: &self.bytes, spans: &self.spans }
    }

    #[inline]
    pub fn get(&self, row: usize) -> Option<&[u8]> {
        self.cells().get(row)
    }

    pub fn clear(&mut self) {
        self.bytes.clear();
        self.spans.clear();
    }
}
