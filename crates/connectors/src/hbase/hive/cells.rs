//! One value in one cell: as `LazySimpleSerDe` spells it, or big-endian.

use std::sync::Arc;

use arrow::array::{ArrayRef, AsArray};
use arrow::datatypes::{Float32Type, Float64Type, Int8Type, Int16Type, Int32Type, Int64Type};
use skep_base::Result;
use skep_formats::Delimited;
use skep_formats::text::{Cells, RowSyntax, TextColumn};
use skep_values::{Field, Type};

/// Evaluates `$number` with the Arrow type `$arrow` and its `$native` type, for the numbers with a binary form.
macro_rules! by_number {
    ($ty:expr, |$arrow:ident, $native:ident| $number:expr, $other:expr) => {
        by_number!(@ $ty, $arrow, $native, $number, $other, TinyInt Int8Type i8, SmallInt Int16Type i16,
            Int Int32Type i32, BigInt Int64Type i64, Float Float32Type f32, Double Float64Type f64)
    };
    (@ $ty:expr, $arrow:ident, $native:ident, $number:expr, $other:expr, $($name:ident $of:ident $own:ident),*) => {
        match $ty {
            $(Type::$name => {
                type $arrow = $of;
                type $native = $own;
                $number
            })*
            _ => $other,
        }
    };
}

/// Hive keeps the other types as text, or cannot read back what it writes of them.
fn has_binary_form(ty: &Type) -> bool {
    ty.is_integer() || matches!(ty, Type::Float | Type::Double | Type::Boolean | Type::Binary)
}

/// In binary, too few bytes are NULL and spare ones are ignored.
pub fn decode(cells: Cells, ty: &Type, is_binary: bool, text: &Delimited) -> Result<ArrayRef> {
    if !is_binary || !has_binary_form(ty) {
        return text.decoder(&Field::new("", ty.clone()))?.decode(cells, &mut Vec::new());
    }
    Ok(by_number!(
        ty,
        |Arrow, Native| Arc::new(
            cells.primitives::<Arrow>(|_, cell| cell
                .first_chunk()
                .copied()
                .map(Native::from_be_bytes))
        ),
        match ty {
            Type::Boolean =>
                Arc::new(cells.booleans(|_, cell| cell.first().map(|byte| *byte != 0))),
            _ => cells.strings(None),
        }
    ))
}

/// The cell of a NULL has no meaning.
pub fn encode(
    column: &ArrayRef,
    ty: &Type,
    is_binary: bool,
    text: &Delimited,
) -> Result<TextColumn> {
    let mut cells = TextColumn::default();
    if !is_binary || !has_binary_form(ty) {
        text.encoder(&Field::new("", ty.clone()))?.encode(column, &mut cells)?;
        return Ok(cells);
    }
    by_number!(
        ty,
        |Arrow, Native| {
            column
                .as_primitive::<Arrow>()
                .values()
                .iter()
                .for_each(|value| cells.push(&Native::to_be_bytes(*value)))
        },
        match ty {
            Type::Boolean =>
                column.as_boolean().values().iter().for_each(|value| cells.push(&[value.into()])),
            _ => column
                .as_binary_view()
                .iter()
                .for_each(|bytes| cells.push(bytes.unwrap_or_default())),
        }
    );
    Ok(cells)
}
