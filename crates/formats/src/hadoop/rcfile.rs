//! Hive's RCFile: groups of rows, each a key that holds the lengths of all cells, and then the cells column by column.

use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use arrow::array::{ArrayRef, Int64Array, RecordBatch};
use serde::{Deserialize, Serialize};
use skep_base::{Context, Error, Result};
use skep_values::Field;

use super::container::{ContainerReader, compress, finish_header};
use super::writable::{
    damaged, length, read_int, read_length, read_vlong, write_int, write_text, write_vlong,
};
use crate::selection::LazyRows;
use crate::summary::{Origin, Reporter};
use crate::text::decode::ColumnDecoders;
use crate::text::encode::write_error;
use crate::text::{Cells, FieldEncoder, RowSyntax, Span, TextColumn, read_error};
use crate::{Batches, Codec, Format, ReadRequest, RowWriter, Split};

const COLUMN_COUNT: &str = "hive.io.rcfile.column.number";
const WRITTEN_GROUP_BYTES: usize = 4 << 20;
const WRITTEN_GROUP_ROWS: usize = 1 << 20;
/// Empty cells take no room, so only a limit keeps a damaged count from taking all memory.
const MAX_GROUP_ROWS: usize = 1 << 26;
const BATCH_ROWS: usize = 8192;

#[derive(Debug, Serialize, Deserialize)]
pub struct RcFile {
    /// Only its decoders and encoders are used.
    pub cells: Arc<dyn RowSyntax>,
    /// For writing. A file that is read names its own codec.
    pub compression: Option<Codec>,
}

#[typetag::serde]
impl Format for RcFile {
    fn can_sample(&self) -> bool {
        true
    }

    fn can_split(&self, _: &Path) -> bool {
        true
    }

    fn read(&self, split: &Split, request: ReadRequest, context: &Context) -> Result<Batches> {
        let failed = |error| read_error(&split.path.to_string_lossy(), None, error);
        let input = ContainerReader::open(split, "an RCFile").map_err(failed)?;
        let column_count = input.header.metadata.iter().find(|(name, _)| name == COLUMN_COUNT);
        let column_count = column_count.and_then(|(_, count)| count.parse().ok());
        let column_count =
            column_count.ok_or_else(|| failed(io::Error::other("it is not an RCFile")))?;
        let reporter = Reporter::new(Origin::of_container(split), context);
        let group = Group {
            decoders: ColumnDecoders::new(&*self.cells, &request, reporter)?,
            columns: request
                .wanted()
                .iter()
                .map(|wanted| wanted.then(TextColumn::default))
                .collect(),
            offset: 0,
            rows: 0,
            batch: 0..0,
        };
        Ok(Box::new(Reader { input, column_count, request, group }))
    }

    fn write(
        &self,
        fields: &[Field],
        mut file: Box<dyn Write + Send>,
        _: &Context,
    ) -> Result<Box<dyn RowWriter>> {
        let encoders =
            fields.iter().map(|field| self.cells.encoder(field)).collect::<Result<_>>()?;
        let mut header = b"RCF\x01".to_vec();
        header.push(self.compression.is_some().into());
        let metadata = [(COLUMN_COUNT, fields.len().to_string())];
        let marker =
            finish_header(&mut header, self.compression, &metadata).map_err(write_error)?;
        file.write_all(&header).map_err(write_error)?;
        let columns = fields.iter().map(|_| TextColumn::default()).collect();
        Ok(Box::new(Writer {
            file,
            codec: self.compression,
            marker,
            encoders,
            columns,
            raw_bytes: 0,
        }))
    }
}

struct Group {
    decoders: ColumnDecoders,
    /// The cells of each field that is wanted.
    columns: Vec<Option<TextColumn>>,
    offset: u64,
    rows: usize,
    batch: std::ops::Range<usize>,
}

impl LazyRows for Group {
    fn count(&self) -> usize {
        self.batch.len()
    }

    fn decode(&mut self, field: usize, rows: Option<&[u32]>) -> Result<ArrayRef> {
        let column =
            self.columns[field].as_ref().ok_or_else(|| Error::internal("column not read"))?;
        let spans = &column.spans[self.batch.clone()];
        let chosen: Option<Vec<Span>> =
            rows.map(|rows| rows.iter().map(|row| spans[*row as usize]).collect());
        let cells = Cells { data: &column.bytes, spans: chosen.as_deref().unwrap_or(spans) };
        self.decoders.decode(field, cells, rows)
    }

    fn offsets(&self, rows: Option<&[u32]>) -> ArrayRef {
        Arc::new(Int64Array::from_value(
            self.offset as i64,
            rows.map_or(self.count(), <[u32]>::len),
        ))
    }
}

struct Reader {
    input: ContainerReader,
    column_count: usize,
    request: ReadRequest,
    group: Group,
}

impl Reader {
    /// `false` at the end of the split.
    fn read_group(&mut self) -> io::Result<bool> {
        self.group.offset = self.input.position();
        if self.input.next_record()?.is_none() {
            return Ok(false);
        }
        let _plain_key_length = read_int(&mut self.input)?;
        let (key_length, mut key) = (length(read_int(&mut self.input)?)?, Vec::new());
        self.input.read_buffer(key_length, &mut key)?;
        let mut key = &key[..];
        let rows = read_length(&mut key)?;
        if rows > MAX_GROUP_ROWS {
            return Err(damaged("a group has too many rows"));
        }
        for field in 0..self.column_count {
            let (stored_length, _plain_length) = (read_length(&mut key)?, read_length(&mut key)?);
            let lengths_length = read_length(&mut key)?;
            let lengths =
                key.split_off(..lengths_length).ok_or_else(|| damaged("a key is too short"))?;
            match self.group.columns.get_mut(field) {
                Some(Some(column)) => {
                    self.input.read_buffer(stored_length, &mut column.bytes)?;
                    read_spans(lengths, rows, column)?;
                }
                _ => self.input.skip(stored_length)?,
            }
        }
        for added_later in self.group.columns.iter_mut().skip(self.column_count).flatten() {
            added_later.spans.resize(rows, Span::MISSING);
        }
        (self.group.rows, self.group.batch) = (rows, 0..0);
        Ok(true)
    }
}

/// Each number is the length of a cell, unless it is negative: then its complement is how often the last repeats.
fn read_spans(mut lengths: &[u8], rows: usize, column: &mut TextColumn) -> io::Result<()> {
    column.spans.clear();
    let (mut start, mut cell_length) = (0, 0);
    while column.spans.len() < rows {
        let number = read_vlong(&mut lengths)?;
        let mut count = 1;
        if number < 0 {
            count = length(!number)?.min(rows - column.spans.len());
        } else {
            cell_length = length(number)?;
        }
        if start + count * cell_length > column.bytes.len() {
            return Err(damaged("a column is shorter than its cells"));
        }
        for _ in 0..count {
            column.spans.push(Span::new(start..start + cell_length));
            start += cell_length;
        }
    }
    Ok(())
}

impl Iterator for Reader {
    type Item = Result<RecordBatch>;

    fn next(&mut self) -> Option<Result<RecordBatch>> {
        loop {
            while self.group.batch.end == self.group.rows {
                match self.read_group() {
                    Ok(true) => {}
                    Ok(false) => return None,
                    Err(error) => {
                        let name = self.group.decoders.reporter.name();
                        return Some(Err(read_error(name, self.input.header.codec, error)));
                    }
                }
            }
            let start = self.group.batch.end;
            self.group.batch = start..self.group.rows.min(start + BATCH_ROWS);
            let batch = self.request.select(&mut self.group);
            self.group.decoders.reporter.advance(self.group.batch.len());
            if let Some(batch) = batch.transpose() {
                return Some(batch);
            }
        }
    }
}

struct Writer {
    file: Box<dyn Write + Send>,
    codec: Option<Codec>,
    marker: Vec<u8>,
    encoders: Vec<Box<dyn FieldEncoder>>,
    columns: Vec<TextColumn>,
    raw_bytes: u64,
}

impl Writer {
    fn rows(&self) -> usize {
        self.columns.first().map_or(0, |column| column.spans.len())
    }

    fn write_group(&mut self) -> io::Result<()> {
        if self.rows() == 0 {
            return Ok(());
        }
        let (mut key, mut values) = (Vec::new(), Vec::new());
        write_vlong(self.rows() as i64, &mut key);
        for TextColumn { bytes, spans } in self.columns.iter_mut().map(std::mem::take) {
            let mut lengths = Vec::new();
            for run in spans.chunk_by(|one, other| one.range().len() == other.range().len()) {
                write_vlong(run[0].range().len() as i64, &mut lengths);
                if run.len() > 1 {
                    write_vlong(!(run.len() as i64 - 1), &mut lengths);
                }
            }
            let plain_length = bytes.len();
            let stored = compress(self.codec, bytes)?;
            write_vlong(stored.len() as i64, &mut key);
            write_vlong(plain_length as i64, &mut key);
            write_text(&lengths, &mut key);
            values.extend(stored);
            self.raw_bytes += plain_length as u64;
        }
        let mut start = self.marker.clone();
        write_int(key.len() + values.len(), &mut start)?;
        write_int(key.len(), &mut start)?;
        let key = compress(self.codec, key)?;
        write_int(key.len(), &mut start)?;
        [start, key, values].iter().try_for_each(|part| self.file.write_all(part))
    }
}

impl RowWriter for Writer {
    fn write(&mut self, columns: &[ArrayRef]) -> Result<()> {
        for ((encoder, column), cells) in
            self.encoders.iter_mut().zip(columns).zip(&mut self.columns)
        {
            encoder.encode(column, cells)?;
        }
        let bytes: usize = self.columns.iter().map(|column| column.bytes.len()).sum();
        if bytes >= WRITTEN_GROUP_BYTES || self.rows() >= WRITTEN_GROUP_ROWS {
            self.write_group().map_err(write_error)?;
        }
        Ok(())
    }

    fn finish(mut self: Box<Self>) -> Result<u64> {
        self.write_group().and_then(|()| self.file.flush()).map_err(write_error)?;
        Ok(self.raw_bytes)
    }
}
