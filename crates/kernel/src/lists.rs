//! Reading and making columns of arrays, maps and structs without copying values out of them.

use std::ops::Range;

use arrow::array::{Array, ArrayRef, AsArray, ListArray, UInt32Array};
use arrow::buffer::{NullBuffer, OffsetBuffer};
use skep_base::{Error, Result};
use skep_values::column;

use crate::Operand;

/// Reads an operand that is an array or a map.
pub struct Lists<'a> {
    operand: &'a Operand,
    lists: &'a ListArray,
}

impl<'a> Lists<'a> {
    pub fn new(operand: &'a Operand) -> Self {
        Self { operand, lists: operand.array().as_list() }
    }

    /// Those of all rows. For a map they are structs of key and value.
    pub fn elements(&self) -> &'a ArrayRef {
        self.lists.values()
    }

    /// The places of a row's elements, unless it is NULL.
    #[inline]
    pub fn get(&self, row: usize) -> Option<Range<usize>> {
        let (index, offsets) = (self.operand.index(row), self.lists.value_offsets());
        self.lists.is_valid(index).then(|| offsets[index] as usize..offsets[index + 1] as usize)
    }

    /// The same rows, with other elements in the same places.
    pub fn with_elements(&self, elements: ArrayRef) -> Operand {
        let lists =
            column::list(self.lists.offsets().clone(), elements, self.lists.nulls().cloned());
        if self.operand.is_constant() { Operand::Constant(lists) } else { Operand::Column(lists) }
    }
}

/// Refuses more elements than one column can number.
pub fn check_size(elements: usize) -> Result<()> {
    if i32::try_from(elements).is_ok() {
        Ok(())
    } else {
        Err(Error::execution(format!(
            "the arrays of one batch of rows have more than {} elements",
            i32::MAX
        )))
    }
}

/// Cuts `elements` into arrays.
pub fn from_lengths(
    elements: ArrayRef,
    lengths: &[usize],
    nulls: Option<NullBuffer>,
) -> Result<ArrayRef> {
    check_size(elements.len())?;
    Ok(column::list(OffsetBuffer::from_lengths(lengths.iter().copied()), elements, nulls))
}

/// A column of arrays of some of `elements`. `choose` puts the places of a row's elements into an empty vector, or
/// gives `false` for NULL.
pub fn select(
    elements: &ArrayRef,
    rows: usize,
    choose: &mut dyn FnMut(usize, &mut Vec<usize>) -> Result<bool>,
) -> Result<ArrayRef> {
    let (mut chosen, mut all) = (Vec::new(), Vec::new());
    let (mut lengths, mut valid) = (Vec::with_capacity(rows), Vec::with_capacity(rows));
    for row in 0..rows {
        chosen.clear();
        valid.push(choose(row, &mut chosen)?);
        lengths.push(chosen.len());
        all.extend(chosen.iter().map(|&place| place as u32));
    }
    from_lengths(take(elements, &all.into())?, &lengths, Some(valid.into()))
}

/// The values at `places`, and NULL where a place is NULL.
pub fn take(values: &ArrayRef, places: &UInt32Array) -> Result<ArrayRef> {
    if values.is_empty() {
        return Ok(arrow::array::new_null_array(values.data_type(), places.len()));
    }
    arrow::compute::take(values, places, None).map_err(Error::execution)
}

/// A column that takes its values from several operands of one type. Each pick is an operand and a row.
pub fn interleave(
    operands: &[&Operand],
    picks: impl Iterator<Item = (usize, usize)>,
) -> Result<ArrayRef> {
    let arrays: Vec<&dyn Array> = operands.iter().map(|operand| &**operand.array()).collect();
    let picks: Vec<_> =
        picks.map(|(operand, row)| (operand, operands[operand].index(row))).collect();
    arrow::compute::interleave(&arrays, &picks).map_err(Error::execution)
}

/// One field of a column of structs: NULL where the struct is.
pub fn field(structs: &ArrayRef, index: usize) -> Result<ArrayRef> {
    let column = structs.as_struct().column(index);
    if structs.null_count() == 0 || column.data_type().is_null() {
        return Ok(column.clone());
    }
    let absent = arrow::compute::is_null(structs).map_err(Error::internal)?;
    arrow::compute::nullif(column, &absent).map_err(Error::internal)
}
