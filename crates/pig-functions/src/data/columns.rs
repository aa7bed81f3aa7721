//! Pig's types as Arrow columns, and single values into and out of those.

use std::sync::Arc;

use arrow::array::{
    Array, ArrayRef, AsArray, BinaryViewArray, BinaryViewBuilder, BooleanArray, BooleanBuilder,
    Float32Builder, Float64Builder, Int32Builder, Int64Builder, NullBufferBuilder,
};
use arrow::buffer::{NullBuffer, OffsetBuffer};
use skep_base::{Error, Result};
use skep_kernel::{Number, Operand};
use skep_piglatin::{Field, Type};
use skep_values::{Type as Physical, Value, column};

use super::{Datum, convert, decode, encode};
use crate::time::Zone;

/// The type of the engine's column for a field of this type.
pub fn physical(ty: &Type) -> Physical {
    match ty {
        Type::Boolean => Physical::Boolean,
        Type::Int => Physical::Int,
        Type::Long => Physical::BigInt,
        Type::Float => Physical::Float,
        Type::Double => Physical::Double,
        Type::Chararray => Physical::String,
        Type::Tuple(fields) if !fields.is_empty() => {
            let field = |(index, field): (usize, &Field)| {
                skep_values::Field::new(index.to_string(), physical(&field.ty))
            };
            Physical::Struct(fields.iter().enumerate().map(field).collect())
        }
        Type::Bag { .. } | Type::Map(_) => Physical::array(physical(&element(ty))),
        _ => Physical::Binary,
    }
}

/// What the list of a bag or a map holds.
fn element(ty: &Type) -> Type {
    match ty {
        Type::Map(value) => {
            Type::Tuple(vec![Field::unnamed(Type::Chararray), Field::unnamed((**value).clone())])
        }
        _ => Type::Tuple(ty.fields().to_vec()),
    }
}

/// A constant for a plan.
pub fn literal(value: &Datum, ty: &Type) -> Result<Value> {
    let mut builder = Builder::new(ty, Zone::UTC);
    builder.push(value)?;
    Ok(column::value_at(&builder.finish()?, &physical(ty), 0))
}

/// Reads the rows of a column.
pub struct Column<'a> {
    values: Values<'a>,
    nulls: Option<&'a NullBuffer>,
    is_constant: bool,
}

enum Values<'a> {
    Boolean(&'a BooleanArray),
    Int(&'a [i32]),
    Long(&'a [i64]),
    Float(&'a [f32]),
    Double(&'a [f64]),
    Text(&'a BinaryViewArray),
    Encoded(&'a BinaryViewArray),
    Tuple(Vec<Column<'a>>),
    Bag(&'a [i32], Box<Column<'a>>),
    Map(&'a [i32], &'a BinaryViewArray, Box<Column<'a>>),
}

impl<'a> Column<'a> {
    pub fn new(array: &'a dyn Array, ty: &Type) -> Self {
        let values = match ty {
            Type::Boolean => Values::Boolean(array.as_boolean()),
            Type::Int => Values::Int(i32::slice(array)),
            Type::Long => Values::Long(i64::slice(array)),
            Type::Float => Values::Float(f32::slice(array)),
            Type::Double => Values::Double(f64::slice(array)),
            Type::Chararray => Values::Text(array.as_binary_view()),
            Type::Tuple(fields) if !fields.is_empty() => {
                let columns = array.as_struct().columns().iter().zip(fields);
                Values::Tuple(columns.map(|(column, field)| Self::new(column, &field.ty)).collect())
            }
            Type::Bag { .. } => {
                let list = array.as_list::<i32>();
                Values::Bag(list.offsets(), Box::new(Self::new(list.values(), &element(ty))))
            }
            Type::Map(value) => {
                let list = array.as_list::<i32>();
                let entries = list.values().as_struct();
                let values = Box::new(Self::new(entries.column(1), value));
                Values::Map(list.offsets(), entries.column(0).as_binary_view(), values)
            }
            _ => Values::Encoded(array.as_binary_view()),
        };
        Self { values, nulls: array.nulls(), is_constant: false }
    }

    pub fn of(operand: &'a Operand, ty: &Type) -> Self {
        Self { is_constant: operand.is_constant(), ..Self::new(operand.array(), ty) }
    }

    pub fn get(&self, row: usize) -> Datum<'a> {
        let row = if self.is_constant { 0 } else { row };
        if self.nulls.is_some_and(|nulls| nulls.is_null(row)) {
            return Datum::Null;
        }
        let range = |offsets: &[i32]| offsets[row] as usize..offsets[row + 1] as usize;
        let text = |array: &'a BinaryViewArray, at| super::parse::text(array.value(at).into());
        match &self.values {
            Values::Boolean(values) => Datum::Boolean(values.value(row)),
            Values::Int(values) => Datum::Int(values[row]),
            Values::Long(values) => Datum::Long(values[row]),
            Values::Float(values) => Datum::Float(values[row]),
            Values::Double(values) => Datum::Double(values[row]),
            Values::Text(values) => Datum::Text(text(values, row)),
            Values::Encoded(values) => decode(values.value(row)),
            Values::Tuple(fields) => {
                Datum::Tuple(fields.iter().map(|field| field.get(row)).collect())
            }
            Values::Bag(offsets, tuples) => {
                Datum::Bag(range(offsets).map(|at| tuples.get(at)).collect())
            }
            Values::Map(offsets, keys, values) => {
                let key =
                    |at| if keys.is_null(at) { super::NULL_KEY.into() } else { text(keys, at) };
                Datum::Map(range(offsets).map(|at| (key(at), values.get(at))).collect())
            }
        }
    }
}

/// Makes a column. A value of another type is cast, and a tuple of another length is padded or cut.
pub struct Builder {
    ty: Type,
    zone: Zone,
    parts: Parts,
}

enum Parts {
    Boolean(BooleanBuilder),
    Int(Int32Builder),
    Long(Int64Builder),
    Float(Float32Builder),
    Double(Float64Builder),
    Binary(BinaryViewBuilder, Vec<u8>),
    Tuple(Vec<Builder>, NullBufferBuilder),
    List(Box<Builder>, Vec<usize>, NullBufferBuilder),
}

impl Builder {
    pub fn new(ty: &Type, zone: Zone) -> Self {
        let nulls = || NullBufferBuilder::new(0);
        let parts = match ty {
            Type::Boolean => Parts::Boolean(BooleanBuilder::new()),
            Type::Int => Parts::Int(Int32Builder::new()),
            Type::Long => Parts::Long(Int64Builder::new()),
            Type::Float => Parts::Float(Float32Builder::new()),
            Type::Double => Parts::Double(Float64Builder::new()),
            Type::Tuple(fields) if !fields.is_empty() => Parts::Tuple(
                fields.iter().map(|field| Self::new(&field.ty, zone)).collect(),
                nulls(),
            ),
            Type::Bag { .. } | Type::Map(_) => {
                Parts::List(Box::new(Self::new(&element(ty), zone)), Vec::new(), nulls())
            }
            _ => Parts::Binary(BinaryViewBuilder::new(), Vec::new()),
        };
        Self { ty: ty.clone(), zone, parts }
    }

    /// A column with the value that `value` gives for each row.
    pub fn build<'a>(
        ty: &Type,
        zone: Zone,
        rows: usize,
        value: &mut dyn FnMut(usize) -> Result<Datum<'a>>,
    ) -> Result<ArrayRef> {
        let mut builder = Self::new(ty, zone);
        (0..rows).try_for_each(|row| builder.push(&value(row)?))?;
        builder.finish()
    }

    pub fn push(&mut self, value: &Datum) -> Result<()> {
        match (&mut self.parts, value, &self.ty) {
            (_, Datum::Null, _) => self.push_null(),
            (Parts::Boolean(values), Datum::Boolean(value), _) => values.append_value(*value),
            (Parts::Int(values), Datum::Int(value), _) => values.append_value(*value),
            (Parts::Long(values), Datum::Long(value), _) => values.append_value(*value),
            (Parts::Float(values), Datum::Float(value), _) => values.append_value(*value),
            (Parts::Double(values), Datum::Double(value), _) => values.append_value(*value),
            (Parts::Binary(values, _), Datum::Text(text), Type::Chararray) => {
                values.try_append_value(text.as_bytes()).map_err(Error::execution)?;
            }
            (Parts::Binary(values, buffer), _, Type::Bytearray)
            | (Parts::Binary(values, buffer), Datum::DateTime(_), Type::DateTime)
            | (Parts::Binary(values, buffer), Datum::BigInteger(_), Type::BigInteger)
            | (Parts::Binary(values, buffer), Datum::BigDecimal(_), Type::BigDecimal)
            | (Parts::Binary(values, buffer), Datum::Tuple(_), Type::Tuple(_)) => {
                buffer.clear();
                encode(value, buffer);
                values.try_append_value(&buffer).map_err(Error::execution)?;
            }
            (Parts::Tuple(..), Datum::Tuple(fields), _) => self.push_fields(fields.iter())?,
            (Parts::List(items, lengths, nulls), Datum::Bag(tuples), Type::Bag { .. }) => {
                tuples.iter().try_for_each(|tuple| items.push(tuple))?;
                lengths.push(tuples.len());
                nulls.append_non_null();
            }
            (Parts::List(items, lengths, nulls), Datum::Map(entries), Type::Map(_)) => {
                for (key, value) in entries {
                    items.push_fields([&Datum::key(key), value].into_iter())?;
                }
                lengths.push(entries.len());
                nulls.append_non_null();
            }
            _ => self.push(&convert(value.clone(), &self.ty, self.zone)?)?,
        }
        Ok(())
    }

    fn push_fields<'a, 'b: 'a>(
        &mut self,
        values: impl Iterator<Item = &'a Datum<'b>>,
    ) -> Result<()> {
        let Parts::Tuple(fields, nulls) = &mut self.parts else {
            return Err(Error::internal("fields for no tuple"));
        };
        nulls.append_non_null();
        let padded = values.chain(std::iter::repeat(&Datum::Null));
        fields.iter_mut().zip(padded).try_for_each(|(field, value)| field.push(value))
    }

    fn push_null(&mut self) {
        match &mut self.parts {
            Parts::Boolean(values) => values.append_null(),
            Parts::Int(values) => values.append_null(),
            Parts::Long(values) => values.append_null(),
            Parts::Float(values) => values.append_null(),
            Parts::Double(values) => values.append_null(),
            Parts::Binary(values, _) => values.append_null(),
            Parts::Tuple(fields, nulls) => {
                fields.iter_mut().for_each(Self::push_null);
                nulls.append_null();
            }
            Parts::List(_, lengths, nulls) => {
                lengths.push(0);
                nulls.append_null();
            }
        }
    }

    pub fn finish(self) -> Result<ArrayRef> {
        Ok(match self.parts {
            Parts::Boolean(mut values) => Arc::new(values.finish()),
            Parts::Int(mut values) => Arc::new(values.finish()),
            Parts::Long(mut values) => Arc::new(values.finish()),
            Parts::Float(mut values) => Arc::new(values.finish()),
            Parts::Double(mut values) => Arc::new(values.finish()),
            Parts::Binary(mut values, _) => Arc::new(values.finish()),
            Parts::Tuple(fields, mut nulls) => {
                let rows = nulls.len();
                column::structure(
                    fields.into_iter().map(Self::finish).collect::<Result<_>>()?,
                    nulls.finish(),
                    rows,
                )
            }
            Parts::List(items, lengths, mut nulls) => {
                column::list(offsets(lengths)?, items.finish()?, nulls.finish())
            }
        })
    }
}

pub(crate) fn offsets(lengths: Vec<usize>) -> Result<OffsetBuffer<i32>> {
    match i32::try_from(lengths.iter().sum::<usize>()) {
        Ok(_) => Ok(OffsetBuffer::from_lengths(lengths)),
        Err(_) => {
            Err(Error::execution("The bags of one batch of rows hold more than 2147483647 tuples"))
        }
    }
}
