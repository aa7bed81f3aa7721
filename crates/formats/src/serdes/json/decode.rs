//! Reads nested JSON values column by column: each level finds the cells of the next.

use arrow::array::ArrayRef;
use indexmap::IndexMap;
use skep_base::{Error, Result};
use skep_values::{Type, column, print};

use super::leaf::LeafDecoder;
use super::scan::{Names, for_each_member, push_items};
use super::{Json, JsonDialect};
use crate::text::cells::Nulls;
use crate::text::items::Items;
use crate::text::{Cells, FieldDecoder, Span, TextColumn};

pub fn decoder(options: &Json, ty: &Type) -> Result<Box<dyn FieldDecoder>> {
    let is_openx = options.dialect == JsonDialect::OpenX;
    Ok(match ty {
        Type::Array(item) => {
            Box::new(ArrayDecoder { item: decoder(options, item)?, wraps_single_values: is_openx })
        }
        Type::Map(key, value) => Box::new(MapDecoder {
            key: decoder(options, key)?,
            value: decoder(options, value)?,
            lowers_keys: is_openx && options.ignores_case,
        }),
        Type::Struct(fields) => Box::new(StructDecoder {
            names: Names::new(options, fields),
            fields: fields
                .iter()
                .map(|field| decoder(options, &field.ty))
                .collect::<Result<_>>()?,
        }),
        Type::Union(_) => return Err(Error::unsupported("Reading a UNIONTYPE from JSON")),
        _ => Box::new(LeafDecoder::new(options, ty)?),
    })
}

struct ArrayDecoder {
    item: Box<dyn FieldDecoder>,
    wraps_single_values: bool,
}

impl FieldDecoder for ArrayDecoder {
    fn decode(&mut self, cells: Cells, rejected: &mut Vec<u32>) -> Result<ArrayRef> {
        let mut items = Items::new(cells.spans.len());
        for (row, span) in cells.spans.iter().enumerate() {
            match cells.get(row) {
                None => items.nulls.mark(row),
                Some(cell) if self.wraps_single_values && !cell.starts_with(b"[") => {
                    items.spans.push(*span)
                }
                Some(_) => push_items(cells.data, *span, &mut items.spans)?,
            }
            items.end_row();
        }
        let values =
            items.decode(&mut *self.item, Cells { spans: &items.spans, ..cells }, rejected)?;
        Ok(items.into_list(values))
    }
}

struct MapDecoder {
    key: Box<dyn FieldDecoder>,
    value: Box<dyn FieldDecoder>,
    lowers_keys: bool,
}

impl FieldDecoder for MapDecoder {
    fn decode(&mut self, cells: Cells, rejected: &mut Vec<u32>) -> Result<ArrayRef> {
        let mut entries = Items::new(cells.spans.len());
        let mut keys = TextColumn::default();
        let mut members = IndexMap::new();
        let read_key = |key: &[u8]| match self.lowers_keys {
            true => String::from_utf8_lossy(key).to_lowercase(),
            false => String::from_utf8_lossy(key).into_owned(),
        };
        for (row, span) in cells.spans.iter().enumerate() {
            if *span == Span::MISSING {
                entries.nulls.mark(row);
            } else {
                for_each_member(cells.data, *span, |key, value| {
                    members.insert(read_key(key), value);
                })?;
            }
            for (key, value) in members.drain(..) {
                keys.push_with(|bytes| print::quoted(key.as_bytes(), bytes));
                entries.spans.push(value);
            }
            entries.end_row();
        }
        let keys = entries.decode(&mut *self.key, keys.cells(), rejected)?;
        let values =
            entries.decode(&mut *self.value, Cells { spans: &entries.spans, ..cells }, rejected)?;
        entries.into_map(keys, values)
    }
}

struct StructDecoder {
    names: Names,
    fields: Vec<Box<dyn FieldDecoder>>,
}

impl FieldDecoder for StructDecoder {
    fn decode(&mut self, cells: Cells, rejected: &mut Vec<u32>) -> Result<ArrayRef> {
        let (rows, width) = (cells.spans.len(), self.fields.len());
        let mut nulls = Nulls::new(rows);
        let mut values = vec![Span::MISSING; rows * width];
        for (row, span) in cells.spans.iter().enumerate() {
            if *span == Span::MISSING {
                nulls.mark(row);
            } else {
                self.names.find_values(cells.data, *span, &mut values[row * width..][..width])?;
            }
        }
        let mut columns = Vec::new();
        for (number, field) in self.fields.iter_mut().enumerate() {
            let spans: Vec<Span> = values.iter().skip(number).step_by(width).copied().collect();
            columns.push(field.decode(Cells { spans: &spans, ..cells }, rejected)?);
        }
        Ok(column::structure(columns, nulls.finish(), rows))
    }
}
