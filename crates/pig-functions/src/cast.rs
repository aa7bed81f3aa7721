//! Casts of whole columns, with direct loops for those that untyped scripts make on every row.

use arrow::array::{Array, ArrayRef, AsArray, BinaryViewArray};
use arrow::buffer::NullBuffer;
use skep_base::Result;
use skep_formats::text::{PlainNumber, Span};
use skep_kernel::{Number, Operand, Output, map};
use skep_piglatin::Type;

use crate::Warnings;
use crate::data::{Builder, Column, convert, is_tagged, parse};
use crate::time::Zone;

/// `LogicalSchema.castable`
pub fn can_cast(from: &Type, to: &Type) -> bool {
    let is_plain = |ty: &Type| ty.is_number() || matches!(ty, Type::Boolean | Type::Chararray);
    match (from, to) {
        (Type::Bytearray, _) => true,
        (Type::Map(from), Type::Map(to)) => **to == Type::Bytearray || can_cast(from, to),
        (Type::Tuple(_), Type::Tuple(_)) | (Type::Bag { .. }, Type::Bag { .. }) => {
            let (from, to) = (from.fields(), to.fields());
            let fits = |(from, to): (&skep_piglatin::Field, &skep_piglatin::Field)| {
                to.ty == Type::Bytearray || can_cast(&from.ty, &to.ty)
            };
            from.is_empty() || (to.len() <= from.len() && from.iter().zip(to).all(fits))
        }
        _ => from == to || (is_plain(from) && is_plain(to)),
    }
}

/// Whether every row is UTF-8, which also means that none is a tagged value.
pub fn all_text(array: &BinaryViewArray) -> bool {
    const INLINE_HIGH_BITS: u128 = 0x8080_8080_8080_8080_8080_8080 << 32;
    array.views().iter().enumerate().all(|(row, &view)| {
        (view as u32 <= 12 && view & INLINE_HIGH_BITS == 0)
            || simdutf8::basic::from_utf8(array.value(row)).is_ok()
    })
}

pub(crate) struct Cast<'a> {
    pub from: &'a Type,
    pub to: &'a Type,
    pub zone: Zone,
    pub warnings: &'a Warnings,
}

impl Cast<'_> {
    pub fn run(&self, arg: &Operand, rows: usize) -> Result<ArrayRef> {
        let column = Column::of(arg, self.from);
        let result = match self.direct(arg, rows) {
            Some(result) => result,
            None => Builder::build(self.to, self.zone, rows, &mut |row| {
                convert(column.get(row), self.to, self.zone)
            })?,
        };
        if result.null_count() > arg.nulls(rows).map_or(0, |nulls| nulls.null_count()) {
            let mut lost = (0..rows)
                .filter(|&row| result.is_null(row) && !column.get(row).to_text().is_empty());
            if let Some(first) = lost.next() {
                self.warnings.discarded(
                    self.to.keyword(),
                    1 + lost.count(),
                    column.get(first).to_text().as_bytes(),
                );
            }
        }
        Ok(result)
    }

    fn direct(&self, arg: &Operand, rows: usize) -> Option<ArrayRef> {
        // Rust's `as` narrows and saturates as Java's casts do.
        macro_rules! from {
            ($native:ty) => {
                match self.to {
                    Type::Int => map::one(arg, rows, |value: $native| value as i32),
                    Type::Long => map::one(arg, rows, |value: $native| value as i64),
                    Type::Float => map::one(arg, rows, |value: $native| value as f32),
                    Type::Double => map::one(arg, rows, |value: $native| value as f64),
                    _ => return None,
                }
            };
        }
        Some(match (self.from, self.to) {
            (Type::Int, _) => from!(i32),
            (Type::Long, _) => from!(i64),
            (Type::Float, _) => from!(f32),
            (Type::Double, _) => from!(f64),
            (Type::Bytearray, Type::Chararray) if all_text(arg.array().as_binary_view()) => {
                arg.column(rows)
            }
            (Type::Bytearray, Type::Int) => parsed(arg, rows, PlainNumber::integer, parse::int)?,
            (Type::Bytearray, Type::Long) => parsed(arg, rows, PlainNumber::integer, parse::long)?,
            (Type::Bytearray, Type::Float) => parsed(arg, rows, PlainNumber::float, parse::float)?,
            (Type::Bytearray, Type::Double) => {
                parsed(arg, rows, PlainNumber::double, parse::double)?
            }
            _ => return None,
        })
    }
}

/// `None` where some row is not plain bytes.
fn parsed<T: Number + Output>(
    arg: &Operand,
    rows: usize,
    shortcut: impl Fn(&[u8], Span) -> Option<T>,
    parse: impl Fn(&[u8]) -> Option<T>,
) -> Option<ArrayRef> {
    let column = arg.column(rows);
    let (cells, mut unusual) = (column.as_binary_view(), Vec::new());
    // A view has four bytes of length, and then the text itself if that has no more than twelve.
    let bytes = cells.views().inner().as_slice();
    let plain = |(row, &view): (usize, &u128)| {
        let length = view as u32;
        let number = if length <= 12 {
            shortcut(&bytes[16 * row..], Span { start: 4, end: 4 + length })
        } else {
            None
        };
        number.unwrap_or_else(|| {
            unusual.push(row);
            T::default()
        })
    };
    let mut numbers: Vec<T> = cells.views().iter().enumerate().map(plain).collect();
    let mut failed = Vec::new();
    for row in unusual.into_iter().filter(|&row| cells.is_valid(row)) {
        match parse(cells.value(row)) {
            Some(number) => numbers[row] = number,
            None if is_tagged(cells.value(row)) => return None,
            None => failed.push(row),
        }
    }
    let parsed = (!failed.is_empty()).then(|| {
        let mut valid = vec![true; rows];
        failed.into_iter().for_each(|row| valid[row] = false);
        NullBuffer::from(valid)
    });
    Some(T::column(numbers, NullBuffer::union(cells.nulls(), parsed.as_ref())))
}
