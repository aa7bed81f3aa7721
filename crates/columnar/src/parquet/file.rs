//! The footer of a file, and the arrays of one column in one row group, as they are stored.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::sync::{Arc, Once};

use arrow::array::ArrayRef;
use arrow::datatypes::{DataType, FieldRef};
use parquet::arrow::arrow_reader::{ParquetRecordBatchReader, RowGroups};
use parquet::arrow::{ProjectionMask, parquet_to_arrow_field_levels, parquet_to_arrow_schema};
use parquet::basic::{Compression, Type as Physical};
use parquet::column::page::{PageIterator, PageReader};
use parquet::errors::ParquetError;
use parquet::file::metadata::{
    ColumnChunkMetaData, ParquetMetaData, ParquetMetaDataReader, RowGroupMetaData,
};
use parquet::file::serialized_reader::SerializedPageReader;
use parquet::schema::types::{SchemaDescriptor, Type as Node, TypePtr};
use skep_base::{Error, Result};
use skep_values::Zone;

use super::Parquet;
use super::lzo::LzoPages;
use super::ranges::Ranges;
use crate::clock::Clock;
use crate::source::{Origin, Source, cut_short, damaged};

const MAGIC: &[u8] = b"PAR1";
pub const INT96_BYTES: i32 = 12;

pub struct ParquetFile {
    pub origin: Origin,
    pub metadata: ParquetMetaData,
    /// For INT96 times, and for dates.
    pub clock: Clock,
    /// For INT64 times that are marked as UTC.
    pub session_zone: Zone,
    file: Ranges,
}

impl ParquetFile {
    pub fn open(path: &Path, options: &Parquet) -> Result<ParquetFile> {
        let origin = Origin { path: path.into(), format: "Parquet" };
        guarded(|| ParquetFile::read_footer(origin.clone(), options))
            .map_err(|error| origin.blame(error))
    }

    fn read_footer(origin: Origin, options: &Parquet) -> Result<ParquetFile> {
        let source = Source::open(&origin.path)?;
        match &source.read(0, source.length.min(4))?[..] {
            MAGIC => {}
            b"PARE" => return Err(Error::unsupported("encryption")),
            _ => return Err(source.wrong_format()),
        }
        if source.length < 12 || source.read(source.length - 4, 4)? != MAGIC {
            return Err(Source::no_footer());
        }
        let length = source.length;
        let file = Ranges::new(source);
        let metadata = ParquetMetaDataReader::new().parse_and_finish(&file).map_err(damaged)?;
        for chunk in metadata.row_groups().iter().flat_map(RowGroupMetaData::columns) {
            let (start, size) = chunk.byte_range();
            if start.saturating_add(size) > length {
                return Err(damaged("a column lies outside the file"));
            }
        }
        let about = metadata.file_metadata();
        let rows = metadata.row_groups().iter().map(|group| i128::from(group.num_rows() as u64));
        if rows.sum::<i128>() != about.num_rows().into() {
            return Err(damaged("its counts of rows disagree"));
        }
        let value =
            |key: &str| about.key_value_metadata()?.iter().find(|it| it.key == key)?.value.clone();
        let mut clock = options.clocks.of_file(&value)?;
        if options.trusts_foreign_times
            && !about.created_by().unwrap_or_default().starts_with("parquet-mr")
        {
            clock.zone = Zone::utc();
        }
        let session_zone = options.clocks.assumed.zone.clone();
        Ok(ParquetFile { origin, metadata, clock, session_zone, file })
    }

    pub fn root(&self) -> &Node {
        self.metadata.file_metadata().schema()
    }

    /// The position among the file's leaves of the first one of a top-level column.
    pub fn first_leaf(&self, column: usize) -> usize {
        self.root().get_fields()[..column].iter().map(|node| leaf_count(node)).sum()
    }

    pub fn column(&self, group: usize, column: usize, batch_rows: usize) -> Result<ColumnReader> {
        let open = || {
            let fields = vec![bare(&self.root().get_fields()[column])?];
            let schema = SchemaDescriptor::new(
                Node::group_type_builder("row").with_fields(fields).build()?.into(),
            );
            let hint =
                parquet_to_arrow_schema(&schema, None)?.fields().iter().map(with_views).collect();
            let levels =
                parquet_to_arrow_field_levels(&schema, ProjectionMask::all(), Some(&hint))?;
            let chunks = Chunks {
                file: self,
                group: self.metadata.row_group(group),
                first: self.first_leaf(column),
            };
            ParquetRecordBatchReader::try_new_with_row_groups(&levels, &chunks, batch_rows, None)
        };
        let first_chunk = self.metadata.row_group(group).columns().get(self.first_leaf(column));
        match first_chunk.map(|chunk| chunk.compression()) {
            Some(Compression::BROTLI(_)) => Err(Error::unsupported("Brotli compression")),
            _ => guarded(|| open().map(ColumnReader).map_err(damaged)),
        }
    }
}

pub struct ColumnReader(ParquetRecordBatchReader);

impl ColumnReader {
    pub fn read(&mut self) -> Result<ArrayRef> {
        guarded(|| Ok(self.0.next().ok_or_else(cut_short)?.map_err(damaged)?.column(0).clone()))
    }
}

fn leaf_count(node: &Node) -> usize {
    if node.is_primitive() {
        1
    } else {
        node.get_fields().iter().map(|child| leaf_count(child)).sum()
    }
}

/// With no annotations, a group is read as a struct, a repeated field as a list, and a leaf as its physical type.
/// An INT96 is read as its twelve bytes, since Arrow's nanoseconds end in 2262.
fn bare(node: &Node) -> Result<TypePtr, ParquetError> {
    let (name, repetition) = (node.name(), node.get_basic_info().repetition());
    let bare = match node {
        Node::GroupType { fields, .. } => {
            let fields = fields.iter().map(|field| bare(field)).collect::<Result<_, _>>()?;
            Node::group_type_builder(name).with_repetition(repetition).with_fields(fields).build()
        }
        Node::PrimitiveType { physical_type, type_length, .. } => {
            let (physical, length) = match physical_type {
                Physical::INT96 => (Physical::FIXED_LEN_BYTE_ARRAY, INT96_BYTES),
                _ => (*physical_type, *type_length),
            };
            Node::primitive_type_builder(name, physical)
                .with_repetition(repetition)
                .with_length(length)
                .build()
        }
    };
    bare.map(Arc::new)
}

fn with_views(field: &FieldRef) -> FieldRef {
    let data_type = match field.data_type() {
        DataType::Binary => DataType::BinaryView,
        DataType::List(item) => DataType::List(with_views(item)),
        DataType::Struct(members) => DataType::Struct(members.iter().map(with_views).collect()),
        other => other.clone(),
    };
    Arc::new((**field).clone().with_data_type(data_type))
}

/// The leaves of one column in one row group.
struct Chunks<'a> {
    file: &'a ParquetFile,
    group: &'a RowGroupMetaData,
    first: usize,
}

impl RowGroups for Chunks<'_> {
    fn num_rows(&self) -> usize {
        self.group.num_rows() as usize
    }

    fn column_chunks(&self, leaf: usize) -> Result<Box<dyn PageIterator>, ParquetError> {
        let chunk = self.group.column(self.first + leaf);
        let file = Arc::new(self.file.file.with_fetched(chunk.byte_range())?);
        let open = |chunk: &ColumnChunkMetaData| {
            SerializedPageReader::new(file.clone(), chunk, self.num_rows(), None)
        };
        let pages: Box<dyn PageReader> = if chunk.compression() == Compression::LZO {
            let plain =
                chunk.clone().into_builder().set_compression(Compression::UNCOMPRESSED).build()?;
            Box::new(LzoPages(open(&plain)?))
        } else {
            Box::new(open(chunk)?)
        };
        Ok(Box::new(OneChunk(Some(pages))))
    }

    fn row_groups(&self) -> Box<dyn Iterator<Item = &RowGroupMetaData> + '_> {
        Box::new(std::iter::once(self.group))
    }

    fn metadata(&self) -> &ParquetMetaData {
        &self.file.metadata
    }
}

struct OneChunk(Option<Box<dyn PageReader>>);

impl Iterator for OneChunk {
    type Item = Result<Box<dyn PageReader>, ParquetError>;

    fn next(&mut self) -> Option<Self::Item> {
        self.0.take().map(Ok)
    }
}

impl PageIterator for OneChunk {}

/// The `parquet` crate panics on some damaged pages. That is a fault of the file, so no panic is printed.
fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    thread_local!(static IS_GUARDED: Cell<bool> = const { Cell::new(false) });
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if !IS_GUARDED.get() {
                usual(info);
            }
        }));
    });
    IS_GUARDED.set(true);
    let result = panic::catch_unwind(AssertUnwindSafe(work));
    IS_GUARDED.set(false);
    result.unwrap_or_else(|_| Err(damaged("a page or the footer does not decode")))
}
