//! Writes the schema and the values that Hive would. Arrow's own writer has no INT96, so the leaves are fed here.

use std::io::Write;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use arrow::array::{ArrayRef, AsArray};
use arrow::datatypes::{
    ArrowPrimitiveType, Date32Type, Decimal128Type, Float32Type, Float64Type, Int8Type, Int16Type,
    Int32Type, Int64Type,
};
use bytes::Bytes;
use parquet::basic::{Compression, LogicalType, Repetition, TimeUnit, Type as Physical};
use parquet::column::page::{CompressedPage, Page, PageWriteSpec, PageWriter};
use parquet::column::writer::{ColumnWriter, get_column_writer};
use parquet::data_type::{ByteArray, FixedLenByteArray, Int96};
use parquet::errors::ParquetError;
use parquet::file::metadata::KeyValue;
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::writer::{SerializedFileWriter, SerializedPageWriter, TrackedWrite};
use parquet::schema::types::{SchemaDescriptor, Type as Node, TypePtr};
use skep_base::{Error, Result};
use skep_formats::{Codec, RowWriter};
use skep_values::calendar::{day_of, midnight};
use skep_values::{Field, Type, decimal};

use super::levels::{self, Leaf};
use super::{Parquet, leaf};
use crate::clock::Clock;
use crate::source::write_failed;
use crate::{calendar, digits};

/// Hive converts INT96 times from UTC only if the writer's name starts as Java's does.
const WRITER: &str =
    concat!("parquet-mr-skep version ", env!("CARGO_PKG_VERSION"), " (build none)");
/// Readers share out a file by row groups, so they are kept short of `parquet.block.size` where rows are narrow.
const MAX_GROUP_ROWS: usize = 1 << 20;

pub struct FileWriter {
    file: SerializedFileWriter<Box<dyn Write + Send>>,
    schema: SchemaDescriptor,
    fields: Vec<Field>,
    clock: Clock,
    time_unit: Option<TimeUnit>,
    group_size: usize,
    is_lzo: bool,
    /// One for each leaf, or none between two row groups.
    chunks: Vec<(ColumnWriter<'static>, Pages)>,
    group_rows: usize,
    raw_size: u64,
}

impl FileWriter {
    pub fn new(
        options: &Parquet,
        fields: &[Field],
        file: Box<dyn Write + Send>,
    ) -> Result<FileWriter> {
        let time_unit = options.time_unit.as_deref().map(time_unit).transpose()?;
        let (name, stored, metadata) = match &options.literal {
            Some(literal) => ("pig_schema", &literal.fields[..], literal.metadata.clone()),
            None => ("hive_schema", fields, options.clocks.metadata().into()),
        };
        let style = Style { time_unit, is_literal: options.literal.is_some() };
        let root = Node::group_type_builder(name).with_fields(members(stored, style)?);
        let root = Arc::new(root.build().map_err(Error::semantic)?);
        let schema = SchemaDescriptor::new(root.clone());
        let metadata = metadata.into_iter().map(|(key, value)| KeyValue::new(key, value));
        let compression = compression(&options.compression)?;
        let is_lzo = compression == Compression::LZO;
        let mut properties = WriterProperties::builder()
            .set_created_by(WRITER.into())
            .set_key_value_metadata(Some(metadata.collect()))
            .set_compression(if is_lzo { Compression::UNCOMPRESSED } else { compression })
            .set_dictionary_enabled(options.has_dictionaries)
            .set_data_page_size_limit(options.page_size);
        // Readers do not agree on the order of INT96 values.
        for column in
            schema.columns().iter().filter(|column| column.physical_type() == Physical::INT96)
        {
            properties = properties
                .set_column_statistics_enabled(column.path().clone(), EnabledStatistics::None);
        }
        Ok(FileWriter {
            file: SerializedFileWriter::new(file, root, properties.build().into())
                .map_err(write_failed)?,
            schema,
            fields: fields.to_vec(),
            clock: options.clocks.written.clone(),
            time_unit,
            group_size: options.group_size,
            is_lzo,
            chunks: Vec::new(),
            group_rows: 0,
            raw_size: 0,
        })
    }

    fn end_group(&mut self) -> Result<(), ParquetError> {
        let mut group = self.file.next_row_group()?;
        for (writer, pages) in self.chunks.drain(..) {
            let mut chunk = writer.close()?;
            if self.is_lzo {
                chunk.metadata =
                    chunk.metadata.into_builder().set_compression(Compression::LZO).build()?;
            }
            let bytes = std::mem::replace(&mut *pages.lock(), TrackedWrite::new(Vec::new()))
                .into_inner()?;
            group.append_column(&Bytes::from(bytes), chunk)?;
        }
        self.raw_size += group.close()?.total_byte_size() as u64;
        self.group_rows = 0;
        Ok(())
    }
}

impl RowWriter for FileWriter {
    fn write(&mut self, columns: &[ArrayRef]) -> Result<()> {
        let Some(rows) = columns.first().map(|it| it.len()).filter(|&rows| rows > 0) else {
            return Ok(());
        };
        if self.chunks.is_empty() {
            self.chunks.extend(self.schema.columns().iter().map(|column| {
                let pages = Pages {
                    bytes: Arc::new(Mutex::new(TrackedWrite::new(Vec::new()))),
                    is_lzo: self.is_lzo,
                };
                (
                    get_column_writer(
                        column.clone(),
                        self.file.properties().clone(),
                        Box::new(pages.clone()),
                    ),
                    pages,
                )
            }));
        }
        let mut writers = self.chunks.iter_mut().map(|(writer, _)| writer);
        let nodes = self.schema.root_schema().get_fields();
        for ((array, field), node) in columns.iter().zip(&self.fields).zip(nodes) {
            levels::each_leaf(array, &field.ty, node, &mut |leaf| {
                let writer =
                    writers.next().ok_or_else(|| Error::internal("a leaf has no writer"))?;
                write_leaf(writer, &leaf, &self.clock, self.time_unit)
            })?;
        }
        self.group_rows += rows;
        let size: usize = self.chunks.iter().map(|(_, pages)| pages.lock().bytes_written()).sum();
        if size >= self.group_size || self.group_rows >= MAX_GROUP_ROWS {
            self.end_group().map_err(write_failed)?;
        }
        Ok(())
    }

    fn finish(mut self: Box<Self>) -> Result<u64> {
        if self.group_rows > 0 {
            self.end_group().map_err(write_failed)?;
        }
        self.file.into_inner().map_err(write_failed)?.flush().map_err(write_failed)?;
        Ok(self.raw_size)
    }
}

/// The encoded pages of one leaf, which wait for the end of their row group.
#[derive(Clone)]
struct Pages {
    bytes: Arc<Mutex<TrackedWrite<Vec<u8>>>>,
    is_lzo: bool,
}

impl Pages {
    fn lock(&self) -> MutexGuard<'_, TrackedWrite<Vec<u8>>> {
        self.bytes.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl PageWriter for Pages {
    fn write_page(&mut self, page: CompressedPage) -> Result<PageWriteSpec, ParquetError> {
        let page = if self.is_lzo { in_lzo(&page)? } else { page };
        SerializedPageWriter::new(&mut self.lock()).write_page(page)
    }

    fn close(&mut self) -> Result<(), ParquetError> {
        Ok(())
    }
}

/// The `parquet` crate lacks LZO, and is told not to compress. Its first-version pages are compressed whole.
fn in_lzo(plain: &CompressedPage) -> Result<CompressedPage, ParquetError> {
    let mut page = plain.compressed_page().clone();
    if let Page::DataPage { buf, .. } | Page::DictionaryPage { buf, .. } = &mut page {
        *buf = Bytes::from(Codec::Lzo.compressed(buf)?);
    }
    Ok(CompressedPage::new(page, plain.uncompressed_size()))
}

fn compression(name: &str) -> Result<Compression> {
    match name.trim().to_ascii_uppercase().as_str() {
        "UNCOMPRESSED" | "NONE" => Ok(Compression::UNCOMPRESSED),
        "SNAPPY" => Ok(Compression::SNAPPY),
        "GZIP" => Ok(Compression::GZIP(Default::default())),
        "ZSTD" => Ok(Compression::ZSTD(Default::default())),
        "LZO" => Ok(Compression::LZO),
        "LZ4" => Ok(Compression::LZ4),
        "LZ4_RAW" => Ok(Compression::LZ4_RAW),
        _ => Err(Error::unsupported(format!("parquet.compression={name}"))),
    }
}

fn time_unit(name: &str) -> Result<TimeUnit> {
    match name.trim().to_ascii_lowercase().as_str() {
        "millis" => Ok(TimeUnit::MILLIS),
        "micros" => Ok(TimeUnit::MICROS),
        "nanos" => Ok(TimeUnit::NANOS),
        _ => Err(Error::semantic(format!(
            "hive.parquet.timestamp.time.unit is '{name}'; give millis, micros or nanos"
        ))),
    }
}

#[derive(Clone, Copy)]
struct Style {
    time_unit: Option<TimeUnit>,
    is_literal: bool,
}

fn members(fields: &[Field], style: Style) -> Result<Vec<TypePtr>> {
    fields.iter().map(|field| node(&field.name, &field.ty, Repetition::OPTIONAL, style)).collect()
}

fn decimal_length(precision: u8) -> usize {
    digits::length(decimal::POWERS[usize::from(precision)] - 1)
}

fn node(name: &str, ty: &Type, repetition: Repetition, style: Style) -> Result<TypePtr> {
    let group = |name: &str, repetition, logical, fields| {
        let group =
            Node::group_type_builder(name).with_repetition(repetition).with_logical_type(logical);
        group.with_fields(fields).build().map(Arc::new).map_err(Error::semantic)
    };
    let collection = |logical, inner_name, fields| {
        group(
            name,
            repetition,
            Some(logical),
            vec![group(inner_name, Repetition::REPEATED, None, fields)?],
        )
    };
    let leaf = |physical, logical| {
        Node::primitive_type_builder(name, physical)
            .with_repetition(repetition)
            .with_logical_type(logical)
    };
    let leaf = match (ty, style.time_unit) {
        (Type::Struct(fields), _) => return group(name, repetition, None, members(fields, style)?),
        (Type::Array(item), _)
            if style.is_literal
                && let Type::Struct(only) = &**item =>
        {
            let repeated =
                only.iter().map(|it| node(&it.name, &it.ty, Repetition::REPEATED, style));
            return group(
                name,
                repetition,
                Some(LogicalType::List),
                repeated.collect::<Result<_>>()?,
            );
        }
        (Type::Array(item), _) => {
            return collection(
                LogicalType::List,
                "bag",
                vec![node("array_element", item, Repetition::OPTIONAL, style)?],
            );
        }
        (Type::Map(key, value), _) => {
            let key = node("key", key, Repetition::REQUIRED, style)?;
            return collection(
                LogicalType::Map,
                "key_value",
                vec![key, node("value", value, Repetition::OPTIONAL, style)?],
            );
        }
        (Type::Boolean, _) => leaf(Physical::BOOLEAN, None),
        (Type::TinyInt, _) => leaf(Physical::INT32, Some(LogicalType::integer(8, true))),
        (Type::SmallInt, _) => leaf(Physical::INT32, Some(LogicalType::integer(16, true))),
        (Type::Int, _) => leaf(Physical::INT32, None),
        (Type::BigInt, _) => leaf(Physical::INT64, None),
        (Type::Float, _) => leaf(Physical::FLOAT, None),
        (Type::Double, _) => leaf(Physical::DOUBLE, None),
        (&Type::Decimal(precision, scale), _) => leaf(
            Physical::FIXED_LEN_BYTE_ARRAY,
            Some(LogicalType::decimal(scale.into(), precision.into())),
        )
        .with_length(decimal_length(precision) as i32)
        .with_precision(precision.into())
        .with_scale(scale.into()),
        (Type::String | Type::Varchar(_) | Type::Char(_), _) => {
            leaf(Physical::BYTE_ARRAY, Some(LogicalType::String))
        }
        (Type::Binary, _) => leaf(Physical::BYTE_ARRAY, None),
        (Type::Date, _) => leaf(Physical::INT32, Some(LogicalType::Date)),
        (Type::Timestamp, None) => leaf(Physical::INT96, None),
        (Type::Timestamp, Some(unit)) => {
            leaf(Physical::INT64, Some(LogicalType::timestamp(false, unit)))
        }
        _ => return Err(Error::semantic(format!("Parquet cannot hold the type {ty}"))),
    };
    leaf.build().map(Arc::new).map_err(Error::semantic)
}

fn values<T: ArrowPrimitiveType, U>(leaf: &Leaf, change: impl Fn(T::Native) -> U) -> Vec<U> {
    let values = leaf.array.as_primitive::<T>().values();
    leaf.rows.iter().map(|&row| change(values[row as usize])).collect()
}

/// One allocation for all the values.
fn byte_arrays<'a>(
    values: impl Iterator<Item = &'a [u8]> + Clone,
) -> impl Iterator<Item = ByteArray> {
    let mut bytes = Vec::new();
    values.clone().for_each(|value| bytes.extend_from_slice(value));
    let mut bytes = Bytes::from(bytes);
    values.map(move |value| bytes.split_to(value.len()).into())
}

fn write_leaf(
    writer: &mut ColumnWriter,
    leaf: &Leaf,
    clock: &Clock,
    unit: Option<TimeUnit>,
) -> Result<()> {
    let (definitions, repetitions) = (Some(&leaf.definitions[..]), Some(&leaf.repetitions[..]));
    let rows = leaf.rows.iter().map(|&row| row as usize);
    let written = match writer {
        ColumnWriter::BoolColumnWriter(writer) => {
            let values: Vec<bool> = rows.map(|row| leaf.array.as_boolean().value(row)).collect();
            writer.write_batch(&values, definitions, repetitions)
        }
        ColumnWriter::Int32ColumnWriter(writer) => {
            let values = match leaf.ty {
                Type::TinyInt => values::<Int8Type, _>(leaf, i32::from),
                Type::SmallInt => values::<Int16Type, _>(leaf, i32::from),
                Type::Date if clock.is_proleptic => values::<Date32Type, _>(leaf, i32::from),
                Type::Date => values::<Date32Type, _>(leaf, calendar::date_to_hybrid),
                _ => values::<Int32Type, _>(leaf, i32::from),
            };
            writer.write_batch(&values, definitions, repetitions)
        }
        ColumnWriter::Int64ColumnWriter(writer) => {
            match unit.filter(|_| *leaf.ty == Type::Timestamp) {
                Some(unit) => {
                    let (counts, definitions) = time_counts(leaf, leaf::nanos_per(&unit));
                    writer.write_batch(&counts, Some(&definitions), repetitions)
                }
                None => writer.write_batch(
                    &values::<Int64Type, _>(leaf, i64::from),
                    definitions,
                    repetitions,
                ),
            }
        }
        ColumnWriter::Int96ColumnWriter(writer) => {
            let values = values::<Decimal128Type, _>(leaf, |time| {
                let time = calendar::time_to_hybrid(clock.utc_time(time));
                let nanos = (time - midnight(day_of(time))) as u64;
                let mut value = Int96::new();
                value.set_data(
                    nanos as u32,
                    (nanos >> 32) as u32,
                    (day_of(time) + leaf::EPOCH_DAY) as u32,
                );
                value
            });
            writer.write_batch(&values, definitions, repetitions)
        }
        ColumnWriter::FloatColumnWriter(writer) => {
            writer.write_batch(&values::<Float32Type, _>(leaf, f32::from), definitions, repetitions)
        }
        ColumnWriter::DoubleColumnWriter(writer) => {
            writer.write_batch(&values::<Float64Type, _>(leaf, f64::from), definitions, repetitions)
        }
        ColumnWriter::ByteArrayColumnWriter(writer) => {
            let texts = leaf.array.as_binary_view();
            let values: Vec<ByteArray> = byte_arrays(rows.map(|row| texts.value(row))).collect();
            writer.write_batch(&values, definitions, repetitions)
        }
        ColumnWriter::FixedLenByteArrayColumnWriter(writer) => {
            let start = 16 - decimal_length(decimal::shape(leaf.ty).0);
            let whole = values::<Decimal128Type, _>(leaf, i128::to_be_bytes);
            let values: Vec<FixedLenByteArray> =
                byte_arrays(whole.iter().map(|it| &it[start..])).map(Into::into).collect();
            writer.write_batch(&values, definitions, repetitions)
        }
    };
    written.map(drop).map_err(write_failed)
}

/// A time that the unit cannot reach is NULL, as in Hive, so the definition levels are given anew.
fn time_counts(leaf: &Leaf, unit: i128) -> (Vec<i64>, Vec<i16>) {
    let counts =
        values::<Decimal128Type, _>(leaf, |time| i64::try_from(time.div_euclid(unit)).ok());
    let mut definitions = leaf.definitions.clone();
    let of_value = definitions.iter().copied().max().unwrap_or_default();
    for (definition, count) in definitions.iter_mut().filter(|it| **it == of_value).zip(&counts) {
        *definition -= i16::from(count.is_none());
    }
    (counts.into_iter().flatten().collect(), definitions)
}
