//! A batch of rows without a schema, and the ways in which operators cut and join batches.

mod packed;
mod split;

use std::sync::Arc;

use arrow::array::{
    Array, ArrayRef, AsArray, BinaryViewArray, BooleanArray, RecordBatch, RecordBatchOptions,
    UInt32Array, new_empty_array, new_null_array,
};
use arrow::buffer::OffsetBuffer;
use arrow::compute::{FilterBuilder, concat, take};
use arrow::datatypes::{DataType, Float32Type, Float64Type, Schema, SchemaRef};
use skep_values::{Type, column};

pub use self::split::{Grouped, split};
use crate::fault::Outcome;

/// The number of rows that operators aim to pass at once.
pub const BATCH_ROWS: usize = 8192;

#[derive(Clone, Debug, Default)]
pub struct Rows {
    pub columns: Vec<ArrayRef>,
    pub len: usize,
}

pub fn schema_of<'a>(types: impl IntoIterator<Item = &'a Type>) -> SchemaRef {
    Arc::new(Schema::new(Type::arrow_fields(types)))
}

impl From<RecordBatch> for Rows {
    fn from(batch: RecordBatch) -> Rows {
        let (_, columns, len) = batch.into_parts();
        Rows { columns, len }
    }
}

impl Rows {
    pub fn new(columns: Vec<ArrayRef>, len: usize) -> Rows {
        Rows { columns, len }
    }

    pub fn empty(schema: &Schema) -> Rows {
        Rows::new(
            schema.fields().iter().map(|field| new_empty_array(field.data_type())).collect(),
            0,
        )
    }

    pub fn nulls(schema: &Schema, len: usize) -> Rows {
        let nulls = schema.fields().iter().map(|field| new_null_array(field.data_type(), len));
        Rows::new(nulls.collect(), len)
    }

    pub fn into_batch(self, schema: &SchemaRef) -> Outcome<RecordBatch> {
        let options = RecordBatchOptions::new().with_row_count(Some(self.len));
        Ok(RecordBatch::try_new_with_options(schema.clone(), self.columns, &options)?)
    }

    /// The columns at these positions.
    pub fn select(&self, positions: &[usize]) -> Rows {
        Rows::new(
            positions.iter().map(|&position| self.columns[position].clone()).collect(),
            self.len,
        )
    }

    pub fn beside(mut self, columns: Vec<ArrayRef>) -> Rows {
        self.columns.extend(columns);
        self
    }

    pub fn slice(&self, start: usize, len: usize) -> Rows {
        Rows::new(self.columns.iter().map(|column| column.slice(start, len)).collect(), len)
    }

    /// Slices of the usual size.
    pub fn batches(self) -> impl Iterator<Item = Rows> {
        self.slices(BATCH_ROWS)
    }

    pub fn slices(self, len: usize) -> impl Iterator<Item = Rows> {
        (0..self.len).step_by(len).map(move |start| self.slice(start, len.min(self.len - start)))
    }

    /// A NULL index gives a row of NULLs.
    pub fn take(&self, indices: &UInt32Array) -> Outcome<Rows> {
        let columns = self.columns.iter().map(|column| pick(column, indices));
        Ok(Rows::new(columns.collect::<Outcome<_>>()?, indices.len()))
    }

    pub fn filter(&self, keep: &BooleanArray) -> Outcome<Rows> {
        let filter = FilterBuilder::new(keep).optimize().build();
        let columns = self.columns.iter().map(|column| filter.filter(column));
        Ok(Rows::new(columns.collect::<Result<_, _>>()?, filter.count()))
    }

    /// `parts` is not empty.
    pub fn concat(parts: &[Rows]) -> Outcome<Rows> {
        if let [only] = parts {
            return Ok(only.clone());
        }
        let columns = (0..parts[0].columns.len()).map(|position| {
            concat(&parts.iter().map(|part| &*part.columns[position]).collect::<Vec<_>>())
        });
        Ok(Rows::new(columns.collect::<Result<_, _>>()?, parts.iter().map(|part| part.len).sum()))
    }

    /// The same rows, with no hold on text that they do not use.
    pub fn compact(&self) -> Rows {
        let compact_text = |leaf: &ArrayRef| match leaf.as_binary_view_opt() {
            Some(text) if is_sparse(text) => Arc::new(text.gc()),
            _ => leaf.clone(),
        };
        let columns = self.columns.iter().map(|column| map_leaves(column, &compact_text));
        Rows::new(columns.collect(), self.len)
    }

    /// The memory that compact rows hold.
    pub fn bytes(&self) -> usize {
        self.columns.iter().map(|column| 128 + bytes_of(column)).sum()
    }
}

/// A NULL index gives NULL.
pub fn pick(array: &ArrayRef, indices: &UInt32Array) -> Outcome<ArrayRef> {
    if array.is_empty() {
        return Ok(new_null_array(array.data_type(), indices.len()));
    }
    Ok(take(array, indices, None)?)
}

fn held_bytes(text: &BinaryViewArray) -> usize {
    text.data_buffers().iter().map(|buffer| buffer.capacity().max(buffer.len())).sum()
}

fn is_sparse(text: &BinaryViewArray) -> bool {
    !text.data_buffers().is_empty() && text.total_buffer_bytes_used() * 5 < held_bytes(text) * 4
}

fn bytes_of(array: &ArrayRef) -> usize {
    let values = match array.data_type() {
        DataType::BinaryView => 16 * array.len() + held_bytes(array.as_binary_view()),
        DataType::List(_) => 4 * array.len() + bytes_of(array.as_list::<i32>().values()),
        DataType::Struct(_) => array.as_struct().columns().iter().map(bytes_of).sum(),
        other => other.primitive_width().unwrap_or(0) * array.len(),
    };
    values + array.len() / 8
}

/// Changes the primitive arrays at any depth, and drops the items that no row of a list uses.
fn map_leaves(array: &ArrayRef, change: &dyn Fn(&ArrayRef) -> ArrayRef) -> ArrayRef {
    match array.data_type() {
        DataType::List(_) => {
            let list = array.as_list::<i32>();
            let (first, last) = (list.offsets()[0], list.offsets()[list.len()]);
            let offsets = match first {
                0 => list.offsets().clone(),
                _ => OffsetBuffer::new(list.offsets().iter().map(|end| end - first).collect()),
            };
            let items = list.values().slice(first as usize, (last - first) as usize);
            column::list(offsets, map_leaves(&items, change), list.nulls().cloned())
        }
        DataType::Struct(_) => {
            let fields = array.as_struct().columns().iter().map(|field| map_leaves(field, change));
            column::structure(fields.collect(), array.nulls().cloned(), array.len())
        }
        _ => change(array),
    }
}

/// One zero and one NaN, so that values that Hive holds equal have equal bits.
pub fn canonical(array: &ArrayRef) -> ArrayRef {
    map_leaves(array, &|leaf| match leaf.data_type() {
        DataType::Float32 => {
            Arc::new(leaf.as_primitive::<Float32Type>().unary::<_, Float32Type>(|value| {
                if value.is_nan() { f32::NAN } else { value + 0.0 }
            }))
        }
        DataType::Float64 => {
            Arc::new(leaf.as_primitive::<Float64Type>().unary::<_, Float64Type>(|value| {
                if value.is_nan() { f64::NAN } else { value + 0.0 }
            }))
        }
        _ => leaf.clone(),
    })
}
