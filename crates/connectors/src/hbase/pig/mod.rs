//! Pig's `HBaseStorage`.

mod options;

use std::sync::Arc;

use arrow::array::ArrayRef;
use serde::{Deserialize, Serialize};
use skep_base::{Error, Result};
use skep_formats::text::Span;
use skep_formats::{Condition, Sink};
use skep_pig_functions::data::{Builder, Column, Datum, parse};
use skep_pig_functions::time::Zone;
use skep_piglatin::{Field, Type};

use self::options::Options;
use super::caster::{self, to_bytes};
use super::client::Location;
use super::ranges::Keys;
use super::rows::{Cell, Place, Rows, families};
use super::sink::{Encoding, Mutations, NewCell, TableSink};
use super::source::{Decoding, TableSource};
use crate::{Call, Loader};

fn location(call: &Call) -> Location {
    let table = call.location.strip_prefix("hbase://").unwrap_or(call.location);
    Location::new(table, call.surroundings.settings.clone(), &call.surroundings)
}

pub fn loader(call: &Call, declared: &[Field]) -> Result<Loader> {
    let options = Options::of(call)?;
    let key = options.flag("loadKey").then_some(Place::Key);
    // A map that the script declares is made as one, which saves a cast.
    let column =
        |(index, place): (usize, Place)| match (&place, declared.get(index).map(|field| &field.ty))
        {
            (Place::Family { .. }, Some(Type::Map(_))) => (place, Type::map(Type::Bytearray)),
            _ => (place, Type::Bytearray),
        };
    let columns: Vec<_> =
        key.into_iter().chain(options.places()?).enumerate().map(column).collect();
    let fields = columns.iter().map(|(_, ty)| Field::unnamed(ty.clone())).collect();
    let decoding = Arc::new(Loading { columns, keys: options.keys() });
    let source =
        Arc::new(TableSource { location: location(call), decoding, options: options.scan()? });
    Ok(Loader { source, fields, has_schema: false, casts_as_binary: options.is_binary()? })
}

pub fn storer(call: &Call, fields: &[Field]) -> Result<Arc<dyn Sink>> {
    let options = Options::of(call)?;
    let storing = Storing {
        row: Type::Tuple(fields.to_vec()),
        places: options.places()?,
        has_time: options.flag("includeTimestamp"),
        has_tombstone: options.flag("includeTombstone"),
        is_binary: options.is_binary()?,
    };
    Ok(Arc::new(TableSink {
        location: location(call),
        families: families(&storing.places),
        encoding: Arc::new(storing),
        writes_ahead_log: !options.flag("noWAL"),
    }))
}

#[derive(Debug, Serialize, Deserialize)]
struct Loading {
    columns: Vec<(Place, Type)>,
    keys: Keys,
}

#[typetag::serde]
impl Decoding for Loading {
    /// A row is loaded if it has any listed cell, whichever of them the script uses.
    fn places(&self, _: &[usize]) -> Vec<Place> {
        self.columns.iter().map(|(place, _)| place.clone()).collect()
    }

    fn keys(&self, _: &Condition) -> Keys {
        self.keys.clone()
    }

    fn column(&self, index: usize, rows: &Rows) -> Result<ArrayRef> {
        let (place, ty) = &self.columns[index];
        let bytes = |span: Span| Datum::from(rows.data.get(span.range()).map(Datum::bytes));
        let cells = |spans: &[Span]| {
            Builder::build(ty, Zone::UTC, spans.len(), &mut |row| Ok(bytes(spans[row])))
        };
        match place {
            Place::Cell { family, qualifier } => cells(&rows.values(family, qualifier)),
            Place::Family { family, prefix } => {
                let members = rows.members(family, prefix);
                let entry = |cell: &Cell| {
                    (parse::text(rows.bytes(cell.qualifier).into()), bytes(cell.value))
                };
                Builder::build(ty, Zone::UTC, members.len(), &mut |row| {
                    Ok(Datum::map(members[row].iter().map(entry)))
                })
            }
            Place::Key | Place::Time => cells(&rows.keys),
        }
    }
}

/// A tuple is the key, perhaps a time and a tombstone, and then a value for each place.
#[derive(Debug, Serialize, Deserialize)]
struct Storing {
    row: Type,
    places: Vec<Place>,
    has_time: bool,
    has_tombstone: bool,
    is_binary: bool,
}

impl Storing {
    fn time(&self, value: &Datum) -> Result<i64> {
        let time = match value {
            Datum::Long(millis) => Some(*millis),
            Datum::DateTime(time) => Some(time.millis),
            Datum::Bytes(bytes) if self.is_binary => Some(i64::from_be_bytes(caster::fixed(bytes))),
            Datum::Bytes(bytes) => parse::long(bytes),
            _ => None,
        };
        time.ok_or_else(|| {
            let text = value.to_java_text();
            Error::execution(format!(
                "-includeTimestamp takes a long or a datetime after the key, not {text}"
            ))
        })
    }

    fn add(&self, tuple: &Datum, mutations: &mut Mutations) -> Result<()> {
        let key = tuple.field(0);
        let key = (!key.is_null()).then(|| to_bytes(key, self.is_binary)).transpose()?;
        let time = self.has_time.then(|| self.time(tuple.field(1))).transpose()?;
        let mut first = 1 + usize::from(self.has_time);
        if self.has_tombstone {
            match tuple.field(first) {
                Datum::Boolean(true) => return mutations.delete(key.as_deref(), time),
                Datum::Boolean(false) => first += 1,
                _ => {
                    return Err(Error::execution(
                        "-includeTombstone takes a boolean before the values",
                    ));
                }
            }
        }
        let values = tuple.items().get(first..).unwrap_or_default();
        if values.len() > self.places.len() {
            return Err(Error::execution(format!(
                "a tuple has {} values after its key, and HBaseStorage lists {} columns",
                values.len(),
                self.places.len()
            )));
        }
        let mut cells = Vec::new();
        for (value, place) in values.iter().zip(&self.places) {
            match (place, value) {
                (Place::Cell { family, qualifier }, _) => {
                    let value = to_bytes(value, self.is_binary)?;
                    cells.push(NewCell { family, qualifier: qualifier.as_bytes(), value });
                }
                (Place::Family { family, .. }, Datum::Map(entries)) => {
                    for (qualifier, value) in entries {
                        let value = to_bytes(value, self.is_binary)?;
                        cells.push(NewCell { family, qualifier: qualifier.as_bytes(), value });
                    }
                }
                (_, Datum::Null) => {}
                _ => {
                    let (family, ty) = (place.family().unwrap_or_default(), value.ty().keyword());
                    return Err(Error::execution(format!(
                        "the column family {family} takes a map, not a {ty}"
                    )));
                }
            }
        }
        mutations.put(key.as_deref(), time, &cells)
    }
}

#[typetag::serde]
impl Encoding for Storing {
    fn encode(&self, columns: &[ArrayRef], rows: usize, mutations: &mut Mutations) -> Result<()> {
        let tuples = Column::new(&columns[0], &self.row);
        (0..rows).try_for_each(|row| self.add(&tuples.get(row), mutations))
    }
}
