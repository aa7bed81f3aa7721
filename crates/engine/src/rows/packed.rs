//! Rows in a narrower form, for when they wait. Most decimals, timestamps and codes use a small part of their 16 bytes,
//! and fresh memory costs more time than narrowing them does.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, BinaryViewArray, PrimitiveArray};
use arrow::datatypes::{
    ArrowPrimitiveType, DataType, Decimal128Type, Int32Type, Int64Type, Schema, UInt64Type,
};

use super::Rows;

/// The longest text whose whole view is in its first 8 bytes.
const SHORT_TEXT: u32 = 4;

impl Rows {
    pub fn packed(&self) -> Rows {
        Rows::new(
            self.columns
                .iter()
                .map(|column| narrowed(column).unwrap_or_else(|| column.clone()))
                .collect(),
            self.len,
        )
    }

    /// Undoes `packed`, if it was done.
    pub fn unpacked(&self, schema: &Schema) -> Rows {
        let columns = self.columns.iter().zip(schema.fields());
        Rows::new(
            columns.map(|(column, field)| widened(column, field.data_type())).collect(),
            self.len,
        )
    }
}

fn narrowed(column: &ArrayRef) -> Option<ArrayRef> {
    // The bits in which some value differs from its sign.
    let used = |all: i128, value: i128| all | (value ^ (value >> 127));
    match column.data_type() {
        DataType::Int64 => {
            let values = column.as_primitive::<Int64Type>().values();
            let fits = values.iter().fold(0, |all, value| all | (value ^ (value >> 63)))
                <= i32::MAX.into();
            fits.then(|| {
                converted::<Int64Type, Int32Type>(column, &DataType::Int32, |value| value as i32)
            })
        }
        DataType::Decimal128(..) => {
            match column.as_primitive::<Decimal128Type>().values().iter().copied().fold(0, used) {
                bits if bits <= i32::MAX.into() => Some(converted::<Decimal128Type, Int32Type>(
                    column,
                    &DataType::Int32,
                    |value| value as i32,
                )),
                bits if bits <= i64::MAX.into() => Some(converted::<Decimal128Type, Int64Type>(
                    column,
                    &DataType::Int64,
                    |value| value as i64,
                )),
                _ => None,
            }
        }
        DataType::BinaryView => {
            let views = column.as_binary_view().views();
            views.iter().all(|&view| view as u32 <= SHORT_TEXT).then(|| -> ArrayRef {
                let halves = views.iter().map(|&view| view as u64).collect();
                Arc::new(PrimitiveArray::<UInt64Type>::new(halves, column.nulls().cloned()))
            })
        }
        _ => None,
    }
}

fn widened(column: &ArrayRef, wanted: &DataType) -> ArrayRef {
    match (column.data_type(), wanted) {
        (DataType::Int32, DataType::Int64) => {
            converted::<Int32Type, Int64Type>(column, wanted, i64::from)
        }
        (DataType::Int32, DataType::Decimal128(..)) => {
            converted::<Int32Type, Decimal128Type>(column, wanted, i128::from)
        }
        (DataType::Int64, DataType::Decimal128(..)) => {
            converted::<Int64Type, Decimal128Type>(column, wanted, i128::from)
        }
        (DataType::UInt64, _) => {
            let views = column
                .as_primitive::<UInt64Type>()
                .values()
                .iter()
                .map(|&half| u128::from(half))
                .collect();
            Arc::new(BinaryViewArray::new(views, Vec::new(), column.nulls().cloned()))
        }
        _ => column.clone(),
    }
}

fn converted<From: ArrowPrimitiveType, To: ArrowPrimitiveType>(
    column: &ArrayRef,
    data_type: &DataType,
    convert: impl Fn(From::Native) -> To::Native,
) -> ArrayRef {
    Arc::new(
        column.as_primitive::<From>().unary::<_, To>(convert).with_data_type(data_type.clone()),
    )
}
