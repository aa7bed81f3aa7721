//! Decodes the usual column: not nested, and plain or with a dictionary. A dictionary takes the table's type once
//! for all its rows, and a page with no row that is wanted stays unread.

use std::ops::Range;
use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, FixedSizeBinaryArray, PrimitiveArray};
use arrow::buffer::{BooleanBuffer, Buffer, NullBuffer};
use arrow::datatypes::{
    ArrowPrimitiveType, Decimal128Type, Float32Type, Float64Type, Int32Type, Int64Type, UInt32Type,
};
use parquet::basic::{Encoding, Repetition, Type as Physical};
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::schema::types::Type as Node;
use skep_base::{Error, Result};
use skep_values::Type;

use super::file::INT96_BYTES;
use super::leaf;
use super::pages::{Header, Kind, Pages};
use super::runs::Runs;
use crate::arrays::{self, Strings, spread};
use crate::digits;
use crate::source::{Source, cut_short, damaged};

/// How a value is stored, with the bytes that it takes.
#[derive(Clone, Copy)]
enum Layout {
    Int32,
    Int64,
    Float,
    Double,
    Int96,
    Digits(usize),
    Bytes,
}

/// The rows of a batch: keys of the dictionary, or values as they are stored.
enum Decoded {
    Keys(ArrayRef),
    Values(ArrayRef),
}

pub struct FlatReader {
    pages: Pages,
    layout: Layout,
    is_optional: bool,
    /// As it is stored, and as the table's type.
    dictionary: Option<(ArrayRef, Option<ArrayRef>)>,
    page: Page,
    /// The rows of the group that the page has yet to give.
    unread: Range<usize>,
    /// A batch may be asked for twice. It is known by its end.
    last: Option<(usize, Decoded)>,
}

#[derive(Default)]
struct Page {
    bytes: Buffer,
    definitions: Option<Runs>,
    keys: Option<Runs>,
    /// Where the next plain value starts.
    at: usize,
}

impl FlatReader {
    /// `None` for any other kind of column.
    pub fn new(
        node: &Node,
        chunk: &ColumnChunkMetaData,
        source: &Source,
    ) -> Result<Option<FlatReader>> {
        use Encoding::{PLAIN, PLAIN_DICTIONARY, RLE, RLE_DICTIONARY};
        let &Node::PrimitiveType { physical_type, type_length, .. } = node else { return Ok(None) };
        let layout = match (physical_type, leaf::type_of(node), type_length) {
            (Physical::INT32, ..) => Layout::Int32,
            (Physical::INT64, ..) => Layout::Int64,
            (Physical::FLOAT, ..) => Layout::Float,
            (Physical::DOUBLE, ..) => Layout::Double,
            (Physical::INT96, ..) => Layout::Int96,
            (Physical::BYTE_ARRAY, ..) => Layout::Bytes,
            (_, Type::Decimal(..), width @ 1..=16) => Layout::Digits(width as usize),
            _ => return Ok(None),
        };
        let repetition = node.get_basic_info().repetition();
        let is_optional = repetition == Repetition::OPTIONAL;
        // Java's writer names BIT_PACKED for the levels that a column does not have.
        #[expect(deprecated)]
        let is_usual = |encoding| match encoding {
            PLAIN | PLAIN_DICTIONARY | RLE | RLE_DICTIONARY => true,
            Encoding::BIT_PACKED => !is_optional || chunk.encodings().any(|other| other == RLE),
            _ => false,
        };
        if repetition == Repetition::REPEATED || !chunk.encodings().all(is_usual) {
            return Ok(None);
        }
        Ok(Some(FlatReader {
            pages: Pages::new(source, chunk)?,
            layout,
            is_optional,
            dictionary: None,
            page: Page::default(),
            unread: 0..0,
            last: None,
        }))
    }

    /// Takes over the buffers of the row group before, which saves clearing new ones.
    pub fn succeed(&mut self, earlier: FlatReader) {
        self.page.bytes = earlier.page.bytes;
        self.pages.stored = earlier.pages.stored;
    }

    /// Some `rows` of a `batch` of the group's. `adapt` takes stored values to the table's type.
    pub fn read(
        &mut self,
        batch: Range<usize>,
        rows: Option<&[u32]>,
        adapt: impl Fn(&ArrayRef) -> Result<ArrayRef>,
    ) -> Result<ArrayRef> {
        let decoded = match self.last.take().filter(|(end, _)| *end == batch.end) {
            Some((_, decoded)) => decoded,
            None => self.decode(batch.clone())?,
        };
        match (&self.last.insert((batch.end, decoded)).1, &mut self.dictionary) {
            (Decoded::Values(values), _) => adapt(&arrays::take(values.clone(), rows)?),
            (Decoded::Keys(keys), Some((stored, adapted))) => {
                let adapted = match adapted {
                    Some(adapted) => adapted,
                    slot => slot.insert(adapt(stored)?),
                };
                look_up(adapted, &arrays::take(keys.clone(), rows)?)
            }
            (Decoded::Keys(_), None) => Err(not_in_dictionary()),
        }
    }

    fn decode(&mut self, batch: Range<usize>) -> Result<Decoded> {
        let mut pieces = Vec::new();
        while self.unread.start < batch.end {
            if self.unread.is_empty() || self.unread.end <= batch.start {
                self.next_page(batch.start)?;
                continue;
            }
            let is_wanted = self.unread.start >= batch.start;
            let end = self.unread.end.min(if is_wanted { batch.end } else { batch.start });
            let count = (end - self.unread.start).min(super::read::BATCH_ROWS);
            let piece = self.page.read(self.layout, count)?;
            pieces.extend(is_wanted.then_some(piece));
            self.unread.start += count;
        }
        // A writer gives up a dictionary that has grown too large.
        let are_keys = pieces.iter().all(|piece| matches!(piece, Decoded::Keys(_)));
        let array = |piece| match (piece, &self.dictionary) {
            (Decoded::Keys(keys), Some((stored, _))) if !are_keys => look_up(stored, &keys),
            (Decoded::Keys(_), None) => Err(not_in_dictionary()),
            (Decoded::Keys(array) | Decoded::Values(array), _) => Ok(array),
        };
        let pieces = pieces.into_iter().map(array).collect::<Result<Vec<_>>>()?;
        let all = arrow::compute::concat(&pieces.iter().map(|it| &**it).collect::<Vec<_>>());
        all.map(if are_keys { Decoded::Keys } else { Decoded::Values }).map_err(Error::internal)
    }

    /// Its body is read unless its rows all lie before `first_wanted`.
    fn next_page(&mut self, first_wanted: usize) -> Result<()> {
        let header = self.pages.next_header()?.ok_or_else(cut_short)?;
        let is_dictionary = header.kind == Kind::Dictionary;
        let rows = if is_dictionary { 0 } else { header.values };
        self.unread = self.unread.end..self.unread.end + rows;
        if !is_dictionary && self.unread.end <= first_wanted.max(self.unread.start) {
            return Ok(());
        }
        let mut bytes = std::mem::take(&mut self.page).bytes.into_vec().unwrap_or_default();
        self.pages.body(&header, &mut bytes)?;
        self.page.bytes = bytes.into();
        if !is_dictionary {
            return self.page.start(&header, self.is_optional);
        }
        let entries = self.page.plain(self.layout, header.values, None)?;
        match self.dictionary.replace((entries, None)) {
            Some(_) => Err(damaged("a column has two dictionaries")),
            None => Ok(()),
        }
    }
}

fn not_in_dictionary() -> Error {
    damaged("a value is not in its dictionary")
}

fn look_up(dictionary: &ArrayRef, keys: &ArrayRef) -> Result<ArrayRef> {
    if keys.null_count() == keys.len() {
        return Ok(arrow::array::new_null_array(dictionary.data_type(), keys.len()));
    }
    let greatest =
        keys.as_primitive::<UInt32Type>().values().iter().fold(0, |all, &key| key.max(all));
    if greatest as usize >= dictionary.len() {
        return Err(not_in_dictionary());
    }
    arrow::compute::take(dictionary, keys, None).map_err(Error::internal)
}

fn numbers<T: ArrowPrimitiveType>(dense: Vec<T::Native>, nulls: Option<NullBuffer>) -> ArrayRef {
    Arc::new(PrimitiveArray::<T>::new(spread(dense, nulls.as_ref()).into(), nulls))
}

impl Page {
    fn start(&mut self, header: &Header, is_optional: bool) -> Result<()> {
        let levels = match (header.kind, header.level_lengths) {
            (Kind::DataV2, [start, length]) => start..start + length,
            _ if !is_optional => 0..0,
            _ if header.definition_encoding()? != Encoding::RLE => return Err(unlisted()),
            _ => {
                4..4 + u32::from_le_bytes(*self.bytes.first_chunk().ok_or_else(cut_short)?) as usize
            }
        };
        self.at = levels.end;
        let values = self.bytes.get(self.at..).ok_or_else(cut_short)?;
        self.definitions = is_optional.then(|| Runs::new(levels, 1)).transpose()?;
        self.keys = match header.encoding()? {
            Encoding::PLAIN => None,
            Encoding::RLE_DICTIONARY => Some(Runs::new(
                self.at + 1..self.bytes.len(),
                values.first().copied().unwrap_or(0),
            )?),
            _ => return Err(unlisted()),
        };
        Ok(())
    }

    fn read(&mut self, layout: Layout, rows: usize) -> Result<Decoded> {
        let mut nulls = None;
        if let Some(runs) = &mut self.definitions
            && !runs.skip_all(&self.bytes, 1, rows)?
        {
            let levels = runs.read(&self.bytes, rows)?;
            let valid = NullBuffer::new(BooleanBuffer::collect_bool(rows, |row| levels[row] != 0));
            nulls = Some(valid).filter(|nulls| nulls.null_count() > 0);
        }
        let count = rows - nulls.as_ref().map_or(0, NullBuffer::null_count);
        match &mut self.keys {
            Some(keys) => {
                Ok(Decoded::Keys(numbers::<UInt32Type>(keys.read(&self.bytes, count)?, nulls)))
            }
            None => self.plain(layout, count, nulls).map(Decoded::Values),
        }
    }

    fn take(&mut self, length: usize) -> Result<&[u8]> {
        self.at += length;
        self.bytes.get(self.at - length..self.at).ok_or_else(cut_short)
    }

    fn fixed<const N: usize, T>(
        &mut self,
        count: usize,
        read: impl Fn([u8; N]) -> T,
    ) -> Result<Vec<T>> {
        Ok(self.take(count * N)?.as_chunks().0.iter().map(|bytes| read(*bytes)).collect())
    }

    fn plain(
        &mut self,
        layout: Layout,
        count: usize,
        nulls: Option<NullBuffer>,
    ) -> Result<ArrayRef> {
        Ok(match layout {
            Layout::Int32 => numbers::<Int32Type>(self.fixed(count, i32::from_le_bytes)?, nulls),
            Layout::Int64 => numbers::<Int64Type>(self.fixed(count, i64::from_le_bytes)?, nulls),
            Layout::Float => numbers::<Float32Type>(self.fixed(count, f32::from_le_bytes)?, nulls),
            Layout::Double => numbers::<Float64Type>(self.fixed(count, f64::from_le_bytes)?, nulls),
            Layout::Digits(width) => {
                numbers::<Decimal128Type>(digits::read_all(self.take(count * width)?, width), nulls)
            }
            Layout::Int96 => {
                let times: Vec<[u8; INT96_BYTES as usize]> = self.fixed(count, |bytes| bytes)?;
                let bytes = spread(times, nulls.as_ref()).into_flattened();
                Arc::new(FixedSizeBinaryArray::new(INT96_BYTES, bytes.into(), nulls))
            }
            Layout::Bytes => Strings::counted(&self.bytes, &mut self.at, count)
                .ok_or_else(cut_short)?
                .into_array(nulls),
        })
    }
}

fn unlisted() -> Error {
    damaged("a page has an encoding that the footer does not name")
}
