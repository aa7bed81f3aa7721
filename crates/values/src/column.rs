//! Between single values and Arrow columns.

use std::sync::Arc;

use arrow::array::{
    Array, ArrayRef, AsArray, BinaryViewArray, BooleanArray, ListArray, NullArray, PrimitiveArray,
    RecordBatch, RecordBatchOptions, StructArray, UInt32Array,
};
use arrow::buffer::{NullBuffer, OffsetBuffer};
use arrow::datatypes::{
    ArrowPrimitiveType, Date32Type, Decimal128Type, Field, Float32Type, Float64Type, Int8Type,
    Int16Type, Int32Type, Int64Type, Schema,
};

use crate::{Type, Value};

/// A value that is not of the type's kind becomes NULL.
pub fn from_values(ty: &Type, values: &[Value]) -> ArrayRef {
    build(ty, &values.iter().collect::<Vec<_>>())
}

fn build(ty: &Type, values: &[&Value]) -> ArrayRef {
    let nulls = || {
        let nulls: NullBuffer = values.iter().map(|value| !value.is_null()).collect();
        (nulls.null_count() > 0).then_some(nulls)
    };
    match ty {
        Type::Void => Arc::new(NullArray::new(values.len())),
        Type::Boolean => {
            Arc::new(values.iter().map(|value| value.as_boolean()).collect::<BooleanArray>())
        }
        Type::TinyInt => primitives::<Int8Type>(ty, values, |value| Some(value.as_int()? as i8)),
        Type::SmallInt => primitives::<Int16Type>(ty, values, |value| Some(value.as_int()? as i16)),
        Type::Int | Type::IntervalYearMonth => {
            primitives::<Int32Type>(ty, values, |value| Some(value.as_int()? as i32))
        }
        Type::Date => primitives::<Date32Type>(ty, values, |value| Some(value.as_int()? as i32)),
        Type::BigInt => primitives::<Int64Type>(ty, values, Value::as_int),
        Type::Float => primitives::<Float32Type>(ty, values, Value::as_float),
        Type::Double => primitives::<Float64Type>(ty, values, Value::as_double),
        Type::Decimal(..) | Type::Timestamp | Type::TimestampLocalTz | Type::IntervalDayTime => {
            primitives::<Decimal128Type>(ty, values, Value::as_wide)
        }
        Type::String | Type::Varchar(_) | Type::Char(_) | Type::Binary => {
            Arc::new(values.iter().map(|value| value.as_bytes()).collect::<BinaryViewArray>())
        }
        Type::Array(element) => {
            let rows = values.iter().map(|value| match value {
                Value::Array(items) => items.as_slice(),
                _ => &[],
            });
            let items = build(element, &rows.clone().flatten().collect::<Vec<_>>());
            list(OffsetBuffer::from_lengths(rows.map(<[_]>::len)), items, nulls())
        }
        Type::Map(key, item) => {
            let rows = values.iter().map(|value| match value {
                Value::Map(entries) => entries.as_slice(),
                _ => &[],
            });
            let (keys, items): (Vec<_>, Vec<_>) =
                rows.clone().flatten().map(|(key, item)| (key, item)).unzip();
            let entries = structure(vec![build(key, &keys), build(item, &items)], None, keys.len());
            list(OffsetBuffer::from_lengths(rows.map(<[_]>::len)), entries, nulls())
        }
        Type::Struct(fields) => {
            let columns = fields.iter().enumerate().map(|(index, field)| {
                let members = values.iter().map(|value| match value {
                    Value::Struct(members) => members.get(index).unwrap_or(&Value::Null),
                    _ => &Value::Null,
                });
                build(&field.ty, &members.collect::<Vec<_>>())
            });
            structure(columns.collect(), nulls(), values.len())
        }
        Type::Union(members) => {
            let tags = primitives::<Int8Type>(&Type::TinyInt, values, |value| match value {
                Value::Union(tag, _) => Some(*tag as i8),
                _ => None,
            });
            let columns = members.iter().enumerate().map(|(index, member)| {
                let chosen = values.iter().map(|value| match value {
                    Value::Union(tag, chosen) if usize::from(*tag) == index => &**chosen,
                    _ => &Value::Null,
                });
                build(member, &chosen.collect::<Vec<_>>())
            });
            structure([tags].into_iter().chain(columns).collect(), nulls(), values.len())
        }
    }
}

fn primitives<T: ArrowPrimitiveType>(
    ty: &Type,
    values: &[&Value],
    read: fn(&Value) -> Option<T::Native>,
) -> ArrayRef {
    let array: PrimitiveArray<T> = values.iter().map(|value| read(value)).collect();
    Arc::new(array.with_data_type(ty.arrow()))
}

/// An ARRAY column, or a MAP column if `items` are structs of key and value.
pub fn list(offsets: OffsetBuffer<i32>, items: ArrayRef, nulls: Option<NullBuffer>) -> ArrayRef {
    let field = Field::new_list_field(items.data_type().clone(), true);
    Arc::new(ListArray::new(field.into(), offsets, items, nulls))
}

/// A STRUCT or UNIONTYPE column. All parts must have `rows` rows.
pub fn structure(columns: Vec<ArrayRef>, nulls: Option<NullBuffer>, rows: usize) -> ArrayRef {
    if columns.is_empty() {
        return Arc::new(StructArray::new_empty_fields(rows, nulls));
    }
    Arc::new(StructArray::new(fields(&columns).into(), columns, nulls))
}

fn fields(columns: &[ArrayRef]) -> Vec<Field> {
    let field = |(index, column): (usize, &ArrayRef)| {
        Field::new(index.to_string(), column.data_type().clone(), true)
    };
    columns.iter().enumerate().map(field).collect()
}

pub fn value_at(array: &dyn Array, ty: &Type, row: usize) -> Value {
    if array.data_type().is_null() || array.is_null(row) {
        return Value::Null;
    }
    match ty {
        Type::Void => Value::Null,
        Type::Boolean => Value::Boolean(array.as_boolean().value(row)),
        Type::TinyInt => Value::Int(array.as_primitive::<Int8Type>().value(row).into()),
        Type::SmallInt => Value::Int(array.as_primitive::<Int16Type>().value(row).into()),
        Type::Int | Type::IntervalYearMonth => {
            Value::Int(array.as_primitive::<Int32Type>().value(row).into())
        }
        Type::Date => Value::Int(array.as_primitive::<Date32Type>().value(row).into()),
        Type::BigInt => Value::Int(array.as_primitive::<Int64Type>().value(row)),
        Type::Float => Value::Float(array.as_primitive::<Float32Type>().value(row)),
        Type::Double => Value::Double(array.as_primitive::<Float64Type>().value(row)),
        Type::Decimal(..) | Type::Timestamp | Type::TimestampLocalTz | Type::IntervalDayTime => {
            Value::Wide(array.as_primitive::<Decimal128Type>().value(row))
        }
        Type::String | Type::Varchar(_) | Type::Char(_) | Type::Binary => {
            Value::text(array.as_binary_view().value(row))
        }
        Type::Array(element) => {
            let items = array.as_list::<i32>().values();
            Value::Array(items_of(array, row).map(|at| value_at(items, element, at)).collect())
        }
        Type::Map(key, item) => {
            let entries = array.as_list::<i32>().values().as_struct();
            let entry =
                |at| (value_at(entries.column(0), key, at), value_at(entries.column(1), item, at));
            Value::Map(items_of(array, row).map(entry).collect())
        }
        Type::Struct(fields) => {
            let columns = array.as_struct().columns().iter().zip(fields.iter());
            Value::Struct(columns.map(|(column, field)| value_at(column, &field.ty, row)).collect())
        }
        Type::Union(members) => {
            let columns = array.as_struct().columns();
            let tag = columns[0].as_primitive::<Int8Type>().value(row) as u8;
            let index = usize::from(tag);
            Value::Union(tag, Box::new(value_at(&columns[index + 1], &members[index], row)))
        }
    }
}

/// Where the items of one row of an ARRAY or MAP column lie in its child.
pub fn items_of(array: &dyn Array, row: usize) -> std::ops::Range<usize> {
    let offsets = array.as_list::<i32>().value_offsets();
    offsets[row] as usize..offsets[row + 1] as usize
}

/// Names the columns by position. Each must have `rows` rows.
pub fn batch(columns: Vec<ArrayRef>, rows: usize) -> RecordBatch {
    let schema = Arc::new(Schema::new(fields(&columns)));
    let options = RecordBatchOptions::new().with_row_count(Some(rows));
    RecordBatch::try_new_with_options(schema, columns, &options)
        .expect("the columns of a batch have its number of rows")
}

/// The first value of `one`, `rows` times.
pub fn repeat(one: &ArrayRef, rows: usize) -> ArrayRef {
    if rows == 1 && one.len() == 1 {
        return one.clone();
    }
    arrow::compute::take(one, &UInt32Array::from_value(0, rows), None)
        .expect("every column can be indexed by its first row")
}
