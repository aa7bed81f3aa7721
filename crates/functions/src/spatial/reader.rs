//! Reads an argument as prepared geometries. One that row after row repeats, such as a constant, is parsed once.

use arrow::array::{Array, ArrayRef, AsArray, BinaryViewArray};
use skep_base::{Error, Result};
use skep_kernel::Operand;
use skep_spatial::encoding::{stored, wkt};
use skep_spatial::{Geometry, Prepared, WGS84};
use skep_values::Type;

/// What an argument holds.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Source {
    Stored,
    Text,
    /// Hive takes any other primitive for NULL.
    Nothing,
}

impl Source {
    pub fn of(ty: &Type) -> Self {
        match ty {
            Type::Binary => Self::Stored,
            _ if ty.is_text() => Self::Text,
            _ => Self::Nothing,
        }
    }

    /// `None` if no row is a geometry.
    pub fn values(self, column: &ArrayRef) -> Option<&BinaryViewArray> {
        column.as_binary_view_opt().filter(|_| self != Self::Nothing)
    }

    /// Gives `false` for NULL.
    #[inline]
    pub fn read(self, bytes: &[u8], prepared: &mut Prepared) -> Result<bool> {
        prepared.refill(|geometry| match self {
            Self::Text => parse(bytes).map(|parsed| *geometry = parsed).map(|()| true),
            _ => stored::read_into(bytes, geometry),
        })
    }
}

fn parse(text: &[u8]) -> Result<Geometry> {
    let mut geometry = wkt::read(text).ok_or_else(|| {
        let start = String::from_utf8_lossy(&text[..text.len().min(60)]);
        Error::execution(format!("cannot parse '{start}' as the well-known text of a geometry"))
    })?;
    geometry.srid = WGS84;
    Ok(geometry)
}

/// Keeps the last geometry from batch to batch.
pub(super) struct Memory {
    source: Source,
    /// What `prepared` was read from, unless that stood for NULL.
    bytes: Option<Vec<u8>>,
    prepared: Prepared,
}

pub(super) struct Reader<'a> {
    memory: &'a mut Memory,
    operand: &'a Operand,
    values: Option<&'a BinaryViewArray>,
    /// The last value of this batch: finding it again takes no comparison of bytes.
    last: &'a [u8],
}

impl Memory {
    pub fn new(ty: &Type) -> Self {
        Self { source: Source::of(ty), bytes: None, prepared: Prepared::default() }
    }

    pub fn reader<'a>(&'a mut self, operand: &'a Operand) -> Reader<'a> {
        Reader { values: self.source.values(operand.array()), memory: self, operand, last: &[] }
    }
}

impl Reader<'_> {
    pub fn get(&mut self, row: usize) -> Result<Option<&Prepared>> {
        let index = self.operand.index(row);
        let Some(values) = self.values.filter(|values| values.is_valid(index)) else {
            return Ok(None);
        };
        let (value, Memory { source, bytes, prepared }) = (values.value(index), &mut *self.memory);
        let is_known =
            bytes.as_ref().is_some_and(|bytes| std::ptr::eq(value, self.last) || bytes == value);
        self.last = value;
        if !is_known {
            let mut copy = bytes.take().unwrap_or_default();
            value.clone_into(&mut copy);
            *bytes = source.read(value, prepared)?.then_some(copy);
        }
        Ok(bytes.is_some().then_some(prepared))
    }
}
