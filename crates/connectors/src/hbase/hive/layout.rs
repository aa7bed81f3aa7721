//! Between the columns of a Hive table and the rows of HBase.

use std::ops::Bound;

use arrow::array::{Array, ArrayRef, AsArray};
use arrow::buffer::OffsetBuffer;
use arrow::compute::{filter, is_not_null};
use serde::{Deserialize, Serialize};
use skep_base::{Error, Result};
use skep_formats::text::{Cells, Span, TextColumn};
use skep_formats::{Condition, Delimited};
use skep_values::{Type, Value, column};

use super::cells;
use super::mapping::{self, Mapped};
use crate::hbase::ranges::Keys;
use crate::hbase::rows::{self, Cell, Place, Rows};
use crate::hbase::sink::{Encoding, Mutations, NewCell};
use crate::hbase::source::Decoding;
use crate::pushdown::{end, whole_range};
use crate::{Definition, NANOS_PER_MILLI};

#[derive(Debug, Serialize, Deserialize)]
pub struct Layout {
    columns: Vec<Mapped>,
    text: Delimited,
    hides_prefixes: bool,
    /// That of every put.
    time: Option<i64>,
}

impl Layout {
    pub fn new(definition: &Definition) -> Result<Layout> {
        const TIME: &str = "hbase.put.timestamp";
        let properties = &definition.properties;
        let time = properties.get(TIME).map(|text| {
            text.trim()
                .parse()
                .map_err(|_| Error::semantic(format!("{TIME} must be a number, not '{text}'")))
        });
        Ok(Layout {
            columns: mapping::parse(definition)?,
            text: Delimited::from_properties(properties)?,
            hides_prefixes: properties.flag("hbase.columns.mapping.prefix.hide") == Some(true),
            time: time.transpose()?.filter(|time| *time >= 0),
        })
    }

    pub fn families(&self) -> Vec<String> {
        rows::families(self.columns.iter().map(|column| &column.place))
    }

    /// The keys and values of a family's map are nested as they would be in a map in one cell.
    fn text_in_maps(&self) -> Delimited {
        Delimited { separators: self.text.separators[2..].to_vec(), ..self.text.clone() }
    }

    /// Cells that are empty, or whose qualifier is no key, are left out.
    fn map(
        &self,
        mapped: &Mapped,
        members: &[&[Cell]],
        skipped: usize,
        data: &[u8],
    ) -> Result<ArrayRef> {
        let Type::Map(key, value) = &mapped.ty else {
            return Err(Error::internal("a family is no map"));
        };
        let filled = |cells: &&'_ [Cell]| -> Vec<(Span, Span)> {
            let cells = cells.iter().filter(|cell| !cell.value.range().is_empty());
            cells
                .map(|cell| {
                    (
                        Span { start: cell.qualifier.start + skipped as u32, ..cell.qualifier },
                        cell.value,
                    )
                })
                .collect()
        };
        let entries: Vec<Vec<(Span, Span)>> = members.iter().map(filled).collect();
        let (keys, values): (Vec<Span>, Vec<Span>) = entries.iter().flatten().copied().unzip();
        let text = self.text_in_maps();
        let keys = cells::decode(Cells { data, spans: &keys }, key, mapped.has_binary_keys, &text)?;
        let values =
            cells::decode(Cells { data, spans: &values }, value, mapped.has_binary_values, &text)?;
        let kept = is_not_null(&keys).map_err(Error::internal)?;
        let mut flags = kept.values().iter();
        let lengths = entries
            .iter()
            .map(|row| flags.by_ref().take(row.len()).filter(|is_kept| *is_kept).count());
        let offsets = OffsetBuffer::from_lengths(lengths);
        let count = keys.len();
        let entries = filter(&column::structure(vec![keys, values], None, count), &kept)
            .map_err(Error::internal)?;
        Ok(column::list(offsets, entries, None))
    }

    /// `None` unless the bytes of keys sort as their values do.
    fn keys_within(
        &self,
        mapped: &Mapped,
        low: &Bound<Value>,
        high: &Bound<Value>,
    ) -> Option<Keys> {
        let is_verbatim = match mapped.ty {
            Type::String => self.text.escape.is_none(),
            Type::Binary => mapped.has_binary_values,
            _ => false,
        };
        if is_verbatim {
            [low, high]
                .into_iter()
                .filter_map(end)
                .try_for_each(|value| value.as_bytes().map(drop))?;
            let [low, high] = [low, high]
                .map(|bound| bound.as_ref().map(|value| value.as_bytes().unwrap_or_default()));
            return Some(Keys::between(low, high));
        }
        (mapped.ty.is_integer() && mapped.has_binary_values).then_some(())?;
        let (low, high) = whole_range(low, high)?;
        Some(Keys::of_numbers(low, high, mapped.ty.arrow().primitive_width()?))
    }
}

#[typetag::serde(name = "HiveLayout")]
impl Decoding for Layout {
    /// As in Hive, the rows that are seen depend on the columns that are read, and a prefix reads its whole family.
    fn places(&self, wanted: &[usize]) -> Vec<Place> {
        let place = |&index: &usize| match self.columns[index].place.clone() {
            Place::Family { family, .. } => Place::Family { family, prefix: String::new() },
            place => place,
        };
        wanted.iter().map(place).collect()
    }

    fn keys(&self, condition: &Condition) -> Keys {
        match condition {
            Condition::All(terms) => {
                terms.iter().fold(Keys::all(), |all, term| all.intersection(&self.keys(term)))
            }
            Condition::Any(terms) => {
                Keys::union(terms.iter().flat_map(|term| self.keys(term).ranges().to_vec()))
            }
            Condition::Within(index, low, high) if self.columns[*index].place == Place::Key => {
                self.keys_within(&self.columns[*index], low, high).unwrap_or_else(Keys::all)
            }
            _ => Keys::all(),
        }
    }

    fn column(&self, index: usize, rows: &Rows) -> Result<ArrayRef> {
        let mapped = &self.columns[index];
        let decode = |spans: &[Span]| {
            cells::decode(
                Cells { data: rows.data, spans },
                &mapped.ty,
                mapped.has_binary_values,
                &self.text,
            )
        };
        match &mapped.place {
            Place::Key => decode(&rows.keys),
            Place::Cell { family, qualifier } => decode(&rows.values(family, qualifier)),
            Place::Family { family, prefix } => {
                let skipped = if self.hides_prefixes { prefix.len() } else { 0 };
                self.map(mapped, &rows.members(family, prefix), skipped, rows.data)
            }
            Place::Time => {
                let value = |millis: i64| match mapped.ty {
                    Type::BigInt => Value::Int(millis),
                    _ => Value::Wide(i128::from(millis) * NANOS_PER_MILLI),
                };
                let times: Vec<Value> =
                    rows.times().map(|time| time.map_or(Value::Null, value)).collect();
                Ok(column::from_values(&mapped.ty, &times))
            }
        }
    }
}

/// The bytes of some values.
struct Encoded<'a>(&'a ArrayRef, TextColumn);

impl<'a> Encoded<'a> {
    fn new(array: &'a ArrayRef, ty: &Type, is_binary: bool, text: &Delimited) -> Result<Self> {
        Ok(Self(array, cells::encode(array, ty, is_binary, text)?))
    }

    fn get(&self, row: usize) -> Option<&[u8]> {
        self.1.get(row).filter(|_| self.0.is_valid(row))
    }
}

#[typetag::serde(name = "HiveLayout")]
impl Encoding for Layout {
    /// A NULL writes nothing, so the cell that was there stays.
    fn encode(&self, columns: &[ArrayRef], rows: usize, mutations: &mut Mutations) -> Result<()> {
        let mut encoded = Vec::new();
        for (mapped, array) in self.columns.iter().zip(columns) {
            encoded.push(match (&mapped.place, &mapped.ty) {
                (Place::Family { .. }, Type::Map(key, value)) => {
                    let (entries, text) =
                        (array.as_list::<i32>().values().as_struct(), self.text_in_maps());
                    let keys = Encoded::new(entries.column(0), key, mapped.has_binary_keys, &text)?;
                    (
                        Some(keys),
                        Encoded::new(entries.column(1), value, mapped.has_binary_values, &text)?,
                    )
                }
                _ => (None, Encoded::new(array, &mapped.ty, mapped.has_binary_values, &self.text)?),
            });
        }
        let mut cells = Vec::new();
        for row in 0..rows {
            let (mut key, mut time) = (None, None);
            cells.clear();
            for ((mapped, array), (keys, values)) in self.columns.iter().zip(columns).zip(&encoded)
            {
                let cell = |family, qualifier, at| {
                    Some(NewCell { family, qualifier, value: values.get(at)?.into() })
                };
                match &mapped.place {
                    _ if array.is_null(row) => {}
                    Place::Key => key = values.get(row),
                    Place::Time => {
                        let value = column::value_at(array, &mapped.ty, row);
                        time = value
                            .as_int()
                            .or(value.as_wide().map(|nanos| (nanos / NANOS_PER_MILLI) as i64));
                    }
                    Place::Cell { family, qualifier } => {
                        cells.extend(cell(family, qualifier.as_bytes(), row))
                    }
                    Place::Family { family, .. } => cells.extend(
                        column::items_of(array, row)
                            .filter_map(|at| cell(family, keys.as_ref()?.get(at)?, at)),
                    ),
                }
            }
            if cells.is_empty() {
                return Err(Error::execution(
                    "a row has only NULLs beside its key, and HBase keeps no row without a cell",
                ));
            }
            mutations.put(key, self.time.or(time.filter(|time| *time >= 0)), &cells)?;
        }
        Ok(())
    }
}
