//! Turns the arrays of a column into its streams, index and statistics.

use arrow::array::{Array, ArrayRef, AsArray};
use arrow::buffer::{BooleanBuffer, NullBuffer};
use arrow::datatypes::{
    Date32Type, Decimal128Type, Float32Type, Float64Type, Int8Type, Int16Type, Int32Type, Int64Type,
};
use prost::Message;
use skep_base::Result;
use skep_values::calendar::split_seconds;
use skep_values::{Type, text};

use super::dictionary::Dictionary;
use super::statistics::Summary;
use super::stream::{Coding, Stream};
use crate::arrays::{self, present};
use crate::orc::compression::Compressor;
use crate::orc::schema::Node;
use crate::orc::{EPOCH_SECONDS, Orc, proto};
use crate::{calendar, varint};

/// Lives for one stripe.
pub struct ColumnWriter {
    id: usize,
    ty: Type,
    is_proleptic: bool,
    dictionary_threshold: f64,
    present: Stream,
    /// In the order of their positions in the index.
    streams: Vec<Stream>,
    /// Stands in for `streams` for as long as the strings repeat enough.
    dictionary: Option<Dictionary>,
    group: Summary,
    ended_groups: Vec<Summary>,
    children: Vec<ColumnWriter>,
}

/// What the columns of a stripe come to, each list in the order of the columns.
#[derive(Default)]
pub struct StripeParts {
    pub indexes: Vec<(proto::Stream, Vec<u8>)>,
    pub data: Vec<(proto::Stream, Vec<u8>)>,
    pub encodings: Vec<proto::Encoding>,
    pub summaries: Vec<(Type, Summary)>,
}

impl ColumnWriter {
    pub fn new(node: &Node, options: &Orc) -> ColumnWriter {
        let streams: &[(i32, Coding)] = match node.ty {
            Type::Boolean => &[(proto::DATA, Coding::Bits)],
            Type::TinyInt | Type::Union(_) => &[(proto::DATA, Coding::Bytes)],
            Type::SmallInt | Type::Int | Type::BigInt | Type::Date => {
                &[(proto::DATA, Coding::Signed)]
            }
            Type::Float | Type::Double => &[(proto::DATA, Coding::Plain)],
            Type::Decimal(..) => {
                &[(proto::DATA, Coding::Plain), (proto::SECONDARY, Coding::Signed)]
            }
            Type::Timestamp | Type::TimestampLocalTz => {
                &[(proto::DATA, Coding::Signed), (proto::SECONDARY, Coding::Unsigned)]
            }
            Type::Array(_) | Type::Map(..) => &[(proto::LENGTH, Coding::Unsigned)],
            Type::Struct(_) => &[],
            _ => &[(proto::DATA, Coding::Plain), (proto::LENGTH, Coding::Unsigned)],
        };
        ColumnWriter {
            id: node.id,
            ty: node.ty.clone(),
            is_proleptic: options.writes_proleptic,
            dictionary_threshold: options.dictionary_threshold,
            present: Stream::new(proto::PRESENT, Coding::Bits),
            streams: streams.iter().map(|&(kind, coding)| Stream::new(kind, coding)).collect(),
            dictionary: node.ty.is_text().then(Dictionary::default),
            group: Summary::default(),
            ended_groups: Vec::new(),
            children: node.children.iter().map(|child| ColumnWriter::new(child, options)).collect(),
        }
    }

    /// The bytes held.
    pub fn size(&self) -> usize {
        let streams = self.streams.iter().chain([&self.present]).map(Stream::size);
        let children = self.children.iter().map(ColumnWriter::size);
        streams.chain(children).chain(self.dictionary.as_ref().map(Dictionary::size)).sum()
    }

    pub fn write(&mut self, array: &ArrayRef) -> Result<()> {
        let nulls = array.nulls().filter(|nulls| nulls.null_count() > 0);
        let present = &mut self.present.bytes;
        match nulls {
            Some(nulls) => present.extend(nulls.iter().map(u8::from)),
            None => present.resize(present.len() + array.len(), 1),
        }
        self.group.has_null |= nulls.is_some();
        self.group.count += (array.len() - array.null_count()) as u64;
        match &self.ty {
            Type::Struct(_) => {
                let mut members = self.children.iter_mut().zip(array.as_struct().columns());
                members
                    .try_for_each(|(child, member)| child.write(&arrays::keep(member, nulls)?))?;
            }
            Type::Union(_) => self.write_union(array, nulls)?,
            Type::Array(_) | Type::Map(..) => {
                let (lengths, items) = arrays::flatten(array)?;
                self.streams[0].integers.extend(lengths);
                match &mut self.children[..] {
                    [keys, values] => {
                        keys.write(items.as_struct().column(0))?;
                        values.write(items.as_struct().column(1))?;
                    }
                    only => only[0].write(&items)?,
                }
            }
            ty if ty.is_text() || *ty == Type::Binary => self.write_strings(array),
            _ => self.write_fixed(array),
        }
        Ok(())
    }

    fn write_union(&mut self, array: &ArrayRef, nulls: Option<&NullBuffer>) -> Result<()> {
        let members = array.as_struct().columns();
        let tags = arrays::keep(&members[0], nulls)?;
        let tags = tags.as_primitive::<Int8Type>().values();
        self.streams[0].bytes.extend(tags.iter().map(|&tag| tag as u8));
        for (number, (child, member)) in self.children.iter_mut().zip(&members[1..]).enumerate() {
            let chosen =
                BooleanBuffer::collect_bool(tags.len(), |row| tags[row] as usize == number);
            child.write(&arrays::keep(&arrays::keep(member, nulls)?, Some(&chosen.into()))?)?;
        }
        Ok(())
    }

    fn write_strings(&mut self, array: &ArrayRef) {
        let mut padded = Vec::new();
        for mut value in array.as_binary_view().iter().flatten() {
            if let Type::Char(width) = self.ty {
                padded.clear();
                text::pad(value, width, &mut padded);
                value = &padded;
            }
            self.group.sum += value.len() as i128;
            let may_be_bound = match &mut self.dictionary {
                Some(dictionary) => dictionary.add(value),
                None => {
                    add_string(&mut self.streams, value);
                    true
                }
            };
            if may_be_bound {
                self.group.add_text(value);
            }
        }
    }

    fn write_fixed(&mut self, array: &ArrayRef) {
        let (data, summary) = (&mut self.streams[0], &mut self.group);
        let integers = match &self.ty {
            Type::TinyInt => present::<Int8Type, _>(array, i64::from),
            Type::SmallInt => present::<Int16Type, _>(array, i64::from),
            Type::Int => present::<Int32Type, _>(array, i64::from),
            Type::BigInt => present::<Int64Type, _>(array, |value| value),
            Type::Date if self.is_proleptic => present::<Date32Type, _>(array, i64::from),
            Type::Date => {
                present::<Date32Type, _>(array, |days| calendar::date_to_hybrid(days).into())
            }
            Type::Boolean => {
                summary.sum += array.as_boolean().true_count() as i128;
                return data.bytes.extend(array.as_boolean().iter().flatten().map(u8::from));
            }
            Type::Float => {
                let values = present::<Float32Type, _>(array, f32::to_le_bytes);
                values
                    .iter()
                    .for_each(|&value| summary.add_double(f32::from_le_bytes(value).into()));
                return data.bytes.extend_from_slice(values.as_flattened());
            }
            Type::Double => {
                let values = present::<Float64Type, _>(array, f64::to_le_bytes);
                values.iter().for_each(|&value| summary.add_double(f64::from_le_bytes(value)));
                return data.bytes.extend_from_slice(values.as_flattened());
            }
            Type::Decimal(_, scale) => {
                let values = present::<Decimal128Type, _>(array, |digits| digits);
                summary.add_numbers(&values);
                values.iter().for_each(|&digits| write_decimal(digits, &mut data.bytes));
                return self.streams[1]
                    .integers
                    .extend(std::iter::repeat_n(i64::from(*scale), values.len()));
            }
            _ => return self.write_timestamps(array),
        };
        summary.add_integers(&integers);
        match self.ty {
            Type::TinyInt => data.bytes.extend(integers.iter().map(|&value| value as u8)),
            _ => data.integers.extend(integers),
        }
    }

    fn write_timestamps(&mut self, array: &ArrayRef) {
        let millis = present::<Decimal128Type, _>(array, |time| {
            let (seconds, nanos) = split_seconds(if self.is_proleptic {
                time
            } else {
                calendar::time_to_hybrid(time)
            });
            // Readers expect milliseconds that were rounded towards zero.
            let seconds = seconds + i64::from(seconds < 0 && nanos > 999_999);
            self.streams[0].integers.push(seconds - EPOCH_SECONDS);
            self.streams[1].integers.push(stored_nanos(nanos));
            let seconds = seconds - i64::from(seconds < 0 && nanos > 999_999);
            seconds.saturating_mul(1000).saturating_add(i64::from(nanos / 1_000_000))
        });
        self.group.add_numbers(&millis);
    }

    pub fn end_group(&mut self, compressor: &mut Compressor) -> Result<()> {
        if let Some(dictionary) =
            self.dictionary.take_if(|it| it.is_wasteful(self.dictionary_threshold))
        {
            dictionary.values().for_each(|value| add_string(&mut self.streams, value));
        }
        self.dictionary.iter_mut().for_each(Dictionary::end_group);
        self.ended_groups.push(std::mem::take(&mut self.group));
        self.streams
            .iter_mut()
            .chain([&mut self.present])
            .try_for_each(|stream| stream.end_group(compressor))?;
        self.children.iter_mut().try_for_each(|child| child.end_group(compressor))
    }

    /// The last row group must have ended.
    pub fn finish(self, compressor: &mut Compressor, parts: &mut StripeParts) -> Result<()> {
        let has_integers = !matches!(
            self.ty,
            Type::Boolean
                | Type::TinyInt
                | Type::Float
                | Type::Double
                | Type::Struct(_)
                | Type::Union(_)
        );
        let kind = if has_integers { proto::DIRECT_V2 } else { proto::DIRECT };
        let (mut encoding, mut streams) =
            (proto::Encoding { kind, dictionary_size: None }, self.streams);
        if let Some(dictionary) = self.dictionary {
            let dictionary_size = Some(dictionary.entry_count() as u32);
            encoding = proto::Encoding { kind: proto::DICTIONARY_V2, dictionary_size };
            streams = dictionary.into_streams(compressor)?;
        }
        if self.ended_groups.iter().any(|group| group.has_null) {
            streams.insert(0, self.present);
        }
        let (mut index, mut whole) = (proto::RowIndex::default(), Summary::default());
        for (number, group) in self.ended_groups.into_iter().enumerate() {
            let positions = streams.iter().filter_map(|stream| stream.positions.get(number));
            let positions = positions.flatten().copied().collect();
            index
                .entries
                .push(proto::IndexEntry { positions, statistics: Some(group.message(&self.ty)) });
            whole.merge(group);
        }
        let described = |kind, bytes: Vec<u8>| {
            (proto::Stream { kind, column: self.id as u32, length: bytes.len() as u64 }, bytes)
        };
        let mut index_bytes = Vec::new();
        compressor.append(&index.encode_to_vec(), &mut index_bytes)?;
        parts.indexes.push(described(proto::ROW_INDEX, index_bytes));
        for stream in streams {
            parts.data.push(described(stream.kind, stream.finish(compressor)?));
        }
        parts.encodings.push(encoding);
        parts.summaries.push((self.ty, whole));
        self.children.into_iter().try_for_each(|child| child.finish(compressor, parts))
    }
}

fn add_string(streams: &mut [Stream], value: &[u8]) {
    streams[0].bytes.extend_from_slice(value);
    streams[1].integers.push(value.len() as i64);
}

fn write_decimal(digits: i128, out: &mut Vec<u8>) {
    let mut bits = ((digits << 1) ^ (digits >> 127)) as u128;
    while bits > u64::MAX.into() {
        out.push(bits as u8 | 0x80);
        bits >>= 7;
    }
    varint::write(bits as u64, out);
}

/// The low three bits stand for two or more zeros at the end.
fn stored_nanos(nanos: u32) -> i64 {
    if nanos == 0 || !nanos.is_multiple_of(100) {
        return i64::from(nanos) << 3;
    }
    let (mut digits, mut zeros) = (nanos / 100, 1);
    while digits.is_multiple_of(10) && zeros < 7 {
        (digits, zeros) = (digits / 10, zeros + 1);
    }
    i64::from(digits) << 3 | zeros
}
