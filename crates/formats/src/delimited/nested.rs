//! Reads arrays, maps, structs and unions. Each cuts its cells into the cells of its children, which are then
//! decoded as whole columns.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, BooleanArray, Int8Array, make_comparator};
use arrow::buffer::OffsetBuffer;
use arrow::compute::filter;
use skep_base::{Error, Result};
use skep_values::column;

use super::Delimited;
use crate::text::cells::{Nulls, same_bytes};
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
        let mut items = Items { spans: Vec::new(), offsets: vec![0], nulls: Nulls::new(rows) };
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
            items.offsets.push(items.spans.len() as i32);
        }
        items
    }
}

struct Items {
    spans: Vec<Span>,
    offsets: Vec<i32>,
    nulls: Nulls,
}

impl Items {
    /// Decodes cells that match the items one for one, and rejects the rows of those that do not parse.
    fn decode(
        &self,
        decoder: &mut dyn FieldDecoder,
        cells: Cells,
        rejected: &mut Vec<u32>,
    ) -> Result<ArrayRef> {
        let mut items = Vec::new();
        let column = decoder.decode(cells, &mut items)?;
        let row_of = |item: u32| self.offsets.partition_point(|start| *start as u32 <= item) - 1;
        rejected.extend(items.into_iter().map(|item| row_of(item) as u32));
        Ok(column)
    }

    fn into_list(self, items: ArrayRef) -> ArrayRef {
        column::list(OffsetBuffer::new(self.offsets.into()), items, self.nulls.finish())
    }
}

fn keep_each_once(rejected: &mut Vec<u32>) {
    rejected.sort_unstable();
    rejected.dedup();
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
        keep_each_once(rejected);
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
        let mut entries = self.entries.items(cells);
        let (keys, values): (Vec<Span>, Vec<Span>) =
            entries.spans.iter().map(|entry| self.pairs.cut(cells.data, *entry)).unzip();
        let keys = entries.decode(&mut *self.key, Cells { spans: &keys, ..cells }, rejected)?;
        let values =
            entries.decode(&mut *self.value, Cells { spans: &values, ..cells }, rejected)?;
        keep_each_once(rejected);
        let kept = first_of_each_key(&keys, &mut entries.offsets)?;
        let pairs = column::structure(vec![keys, values], None, entries.spans.len());
        Ok(entries.into_list(filter(&pairs, &kept).map_err(Error::internal)?))
    }
}

/// `LazyMap` drops an entry whose key is NULL or came before. Moves `offsets` to match the entries kept.
fn first_of_each_key(keys: &dyn Array, offsets: &mut [i32]) -> Result<BooleanArray> {
    let compare = make_comparator(keys, keys, Default::default()).map_err(Error::internal)?;
    let nulls = keys.logical_nulls();
    let mut kept = vec![false; keys.len()];
    let (mut start, mut total) = (0, 0);
    let mut entries = Vec::new();
    for offset in &mut offsets[1..] {
        entries.clear();
        let is_valid = |entry: &usize| nulls.as_ref().is_none_or(|nulls| nulls.is_valid(*entry));
        entries.extend((start..*offset as usize).filter(is_valid));
        entries.sort_by(|one, other| compare(*one, *other));
        entries.dedup_by(|later, earlier| compare(*later, *earlier).is_eq());
        entries.iter().for_each(|entry| kept[*entry] = true);
        total += entries.len() as i32;
        start = std::mem::replace(offset, total) as usize;
    }
    Ok(kept.into())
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
        keep_each_once(rejected);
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
        keep_each_once(rejected);
        Ok(column::structure(columns, nulls, rows))
    }
}
