//! Typed readers over operands, which hide whether an operand is a column or a constant.
//!
//! Asking for the wrong type is a bug in the kernel, and panics. An operand of type `void` must be cast first.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, BinaryViewArray, BooleanArray, PrimitiveArray};
use arrow::buffer::{BooleanBuffer, NullBuffer};
use arrow::datatypes::{
    ArrowNativeType, DataType, Date32Type, Decimal128Type, Float32Type, Float64Type, Int8Type,
    Int16Type, Int32Type, Int64Type,
};
use skep_values::{Type, Value, column};

use crate::Operand;

/// A Rust type that a kernel may give for each row.
pub trait Output: Copy + Default {
    /// A column of `i32` comes as `Int32`, and one of `i128` with the Arrow type of timestamps: see `relabel`.
    fn column(values: Vec<Self>, nulls: Option<NullBuffer>) -> ArrayRef;
}

/// A number as Arrow holds it. Dates are `i32`; decimals, timestamps and day-time intervals are `i128`.
pub trait Number: Output + ArrowNativeType {
    /// The values of all rows; those of NULL rows are arbitrary.
    fn slice(array: &dyn Array) -> &[Self];
}

macro_rules! number {
    ($native:ty, $arrow:ty, $label:expr $(, $other:ty)?) => {
        impl Output for $native {
            fn column(values: Vec<Self>, nulls: Option<NullBuffer>) -> ArrayRef {
                Arc::new(PrimitiveArray::<$arrow>::new(values.into(), nulls).with_data_type($label))
            }
        }

        impl Number for $native {
            fn slice(array: &dyn Array) -> &[Self] {
                $(if let Some(array) = array.as_primitive_opt::<$other>() {
                    return array.values();
                })?
                array.as_primitive::<$arrow>().values()
            }
        }
    };
}

number!(i8, Int8Type, DataType::Int8);
number!(i16, Int16Type, DataType::Int16);
number!(i32, Int32Type, DataType::Int32, Date32Type);
number!(i64, Int64Type, DataType::Int64);
number!(i128, Decimal128Type, Type::Timestamp.arrow());
number!(f32, Float32Type, DataType::Float32);
number!(f64, Float64Type, DataType::Float64);

impl Output for bool {
    fn column(values: Vec<Self>, nulls: Option<NullBuffer>) -> ArrayRef {
        let values = BooleanBuffer::collect_bool(values.len(), |row| values[row]);
        Arc::new(BooleanArray::new(values, nulls))
    }
}

/// Gives a column of `i32` or `i128` the Arrow type of a date or a decimal, without touching its values.
pub fn relabel(array: ArrayRef, ty: &Type) -> ArrayRef {
    match (array.data_type(), ty) {
        (DataType::Int32, Type::Date) => {
            Arc::new(array.as_primitive::<Int32Type>().reinterpret_cast::<Date32Type>())
        }
        (DataType::Date32, Type::Int | Type::IntervalYearMonth) => {
            Arc::new(array.as_primitive::<Date32Type>().reinterpret_cast::<Int32Type>())
        }
        (DataType::Decimal128(..), _) if *array.data_type() != ty.arrow() => {
            Arc::new(array.as_primitive::<Decimal128Type>().clone().with_data_type(ty.arrow()))
        }
        _ => array,
    }
}

/// Reads rows of an operand. The value of a NULL row is arbitrary.
#[derive(Clone, Copy)]
pub struct Reader<A> {
    values: A,
    /// Zero for a constant, so that finding a row takes no branch.
    mask: usize,
}

impl<T: Number> Reader<&[T]> {
    #[inline]
    pub fn at(&self, row: usize) -> T {
        self.values[row & self.mask]
    }
}

impl<'a> Reader<&'a BinaryViewArray> {
    #[inline]
    pub fn at(&self, row: usize) -> &'a [u8] {
        self.values.value(row & self.mask)
    }

    /// The bytes of the row, unless it is NULL.
    #[inline]
    pub fn get(&self, row: usize) -> Option<&'a [u8]> {
        self.values.is_valid(row & self.mask).then(|| self.at(row))
    }
}

impl Reader<&BooleanArray> {
    #[inline]
    pub fn at(&self, row: usize) -> bool {
        self.values.value(row & self.mask)
    }
}

impl Operand {
    /// Of one row, for a constant.
    pub fn array(&self) -> &ArrayRef {
        match self {
            Operand::Column(array) | Operand::Constant(array) => array,
        }
    }

    pub fn is_constant(&self) -> bool {
        matches!(self, Operand::Constant(_))
    }

    /// The place in `array` of a row of the batch.
    #[inline]
    pub fn index(&self, row: usize) -> usize {
        if self.is_constant() { 0 } else { row }
    }

    /// With a value for every row.
    pub fn column(&self, rows: usize) -> ArrayRef {
        match self {
            Operand::Column(array) => array.clone(),
            Operand::Constant(array) => column::repeat(array, rows),
        }
    }

    /// `None` where no row is NULL.
    pub fn nulls(&self, rows: usize) -> Option<NullBuffer> {
        let nulls = self.array().logical_nulls().filter(|nulls| nulls.null_count() > 0)?;
        Some(if self.is_constant() { NullBuffer::new_null(rows) } else { nulls })
    }

    pub fn is_null(&self, row: usize) -> bool {
        let array = self.array();
        array.is_null(self.index(row)) || array.data_type().is_null()
    }

    pub fn numbers<T: Number>(&self) -> Reader<&[T]> {
        self.reader(T::slice(self.array()))
    }

    /// For text of every kind, and binary.
    pub fn bytes(&self) -> Reader<&BinaryViewArray> {
        self.reader(self.array().as_binary_view())
    }

    pub fn booleans(&self) -> Reader<&BooleanArray> {
        self.reader(self.array().as_boolean())
    }

    /// Slow: copies the row out of its column.
    pub fn value(&self, ty: &Type, row: usize) -> Value {
        column::value_at(self.array(), ty, self.index(row))
    }

    fn reader<A>(&self, values: A) -> Reader<A> {
        Reader { values, mask: self.index(usize::MAX) }
    }
}
