//! Reads arrays, maps, structs and unions. Each cuts its cells into the cells of its children, which are then
//! decoded as whole columns.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, Int8Array};
use skep_base::Result;
use skep_values::column;

use super::Delimited;
use crate::text::cells::{Nulls, same_bytes};
use crate::text::items::Items;
use crate::text::{Cells, FieldDecoder, Span};

/// How the cells of one level of nesting are cut.
pub struct Level {
    separator: u8,
    escape: Option<u8>,
    null: Vec<u8>,
}

impl Level {
    pub fn new(options: &Delimited, level: usize) -> Result<Self> {
        Ok(Self {
            separator: options.separator(level)?,
            escape: options.escape,
            null: options.null.clone(),
        })
    }

    /// `None` for NULL.
    fn present(&self, cells: Cells, row: usize) -> Option<Span> {
        cells.get(row).filter(|cell| !same_bytes(cell, &self.null)).map(|_| cells.spans[row])
    }

    /// What comes before the first separator, and what comes after it, which is missing if there is none.
    #[inline]
    fn cut(&self, data: &[u8], span: Span) -> (Span, Span) {
        let mut bytes = data.get(span.range()).unwrap_or_default().iter().zip(span.start..);
        while let Some((&byte, at)) = bytes.next() {
            if byte == self.separator {
                return (Span { end: at, ..span }, Span { start: at + 1, ..span });
            } else if Some(byte) == self.escape {
                bytes.next();
            }
        }
        (span, Span::MISSING)
    }

    /// The items of all cells. An empty cell has none.
    fn items(&self, cells: Cells) -> Items {
        let rows = cells.spans.len();
        let mut items = Items::new(rows);
        for row in 0..rows {
            match self.present(cells, row) {
                None => items.nulls.mark(row),
                Some(span) if span.start == span.end => {}
                Some(mut rest) => {
                    while rest != Span::MISSING {
                        let item;
                        (item, rest) = self.cut(cells.data, rest);
                        items.spans.push(item);
                    }
                }
            }
            items.end_row();
        }
        items
    }
}

pub struct ArrayDecoder {
    pub level: Level,
    pub item: Box<dyn FieldDecoder>,
}

impl FieldDecoder for ArrayDecoder {
    fn decode(&mut self, cells: Cells, rejected: &mut Vec<u32>) -> Result<ArrayRef> {
        let items = self.level.items(cells);
        let values =
            items.decode(&mut *self.item, Cells { spans: &items.spans, ..cells }, rejected)?;
        Ok(items.into_list(values))
    }
}

pub struct MapDecoder {
    pub entries: Level,
    pub pairs: Level,
    pub key: Box<dyn FieldDecoder>,
    pub value: Box<dyn FieldDecoder>,
}

impl FieldDecoder for MapDecoder {
    fn decode(&mut self, cells: Cells, rejected: &mut Vec<u32>) -> Result<ArrayRef> {
        let entries = self.entries.items(cells);
        let (keys, values): (Vec<Span>, Vec<Span>) =
            entries.spans.iter().map(|entry| self.pairs.cut(cells.data, *entry)).unzip();
        let keys = entries.decode(&mut *self.key, Cells { spans: &keys, ..cells }, rejected)?;
        let values =
            entries.decode(&mut *self.value, Cells { spans: &values, ..cells }, rejected)?;
        entries.into_map(keys, values)
    }
}

pub struct StructDecoder {
    pub level: Level,
    pub last_takes_rest: bool,
    pub fields: Vec<Box<dyn FieldDecoder>>,
}

impl FieldDecoder for StructDecoder {
    fn decode(&mut self, cells: Cells, rejected: &mut Vec<u32>) -> Result<ArrayRef> {
        let rows = cells.spans.len();
        let mut nulls = Nulls::new(rows);
        let whole = |row| {
            self.level.present(cells, row).unwrap_or_else(|| {
                nulls.mark(row);
                Span::MISSING
            })
        };
        let mut rests: Vec<Span> = (0..rows).map(whole).collect();
        let mut columns = Vec::new();
        let count = self.fields.len();
        for (number, field) in self.fields.iter_mut().enumerate() {
            let mut spans = rests.clone();
            if !(self.last_takes_rest && number + 1 == count) {
                for (span, rest) in spans.iter_mut().zip(&mut rests) {
                    (*span, *rest) = self.level.cut(cells.data, *rest);
                }
            }
            columns.push(field.decode(Cells { spans: &spans, ..cells }, rejected)?);
        }
        Ok(column::structure(columns, nulls.finish(), rows))
    }
}

pub struct UnionDecoder {
    pub level: Level,
    pub members: Vec<Box<dyn FieldDecoder>>,
}

impl FieldDecoder for UnionDecoder {
    fn decode(&mut self, cells: Cells, rejected: &mut Vec<u32>) -> Result<ArrayRef> {
        let rows = cells.spans.len();
        let mut members = vec![vec![Span::MISSING; rows]; self.members.len()];
        let tag_of = |row: usize| {
            let (tag, value) = self.level.cut(cells.data, self.level.present(cells, row)?);
            let tag = std::str::from_utf8(&cells.data[tag.range()])
                .ok()
                .and_then(|tag| tag.parse::<i8>().ok());
            let Some(spans) = tag.and_then(|tag| members.get_mut(tag as usize)) else {
                rejected.push(row as u32);
                return None;
            };
            spans[row] = value;
            tag
        };
        let tags: Int8Array = (0..rows).map(tag_of).collect();
        let nulls = tags.nulls().cloned();
        let mut columns: Vec<ArrayRef> = vec![Arc::new(tags)];
        for (member, spans) in self.members.iter_mut().zip(&members) {
            columns.push(member.decode(Cells { spans, ..cells }, rejected)?);
        }
        Ok(column::structure(columns, nulls, rows))
    }
}
