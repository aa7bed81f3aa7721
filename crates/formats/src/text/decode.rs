//! Turns blocks of lines into batches, whatever holds the lines.

use std::sync::Arc;

use arrow::array::{ArrayRef, Int64Array, RecordBatch};
use skep_base::{Context, Error, Result};
use skep_values::Field;

use super::blocks::Block;
use super::grid::Grid;
use super::index::InstructionSet;
use super::terminator::Terminator;
use super::{Cells, FieldDecoder, Layout, RowSyntax};
use crate::ReadRequest;
use crate::selection::LazyRows;
use crate::summary::{self, Origin, Reporter, Sample};

/// The decoders of the fields that a request reads, with the summary that hears what they reject.
pub struct ColumnDecoders {
    fields: Vec<Field>,
    decoders: Vec<Option<Box<dyn FieldDecoder>>>,
    quotes_strings: bool,
    pub reporter: Reporter,
}

impl ColumnDecoders {
    pub fn new(syntax: &dyn RowSyntax, request: &ReadRequest, reporter: Reporter) -> Result<Self> {
        let decoders = (request.fields.iter().zip(request.wanted()))
            .map(|(field, wanted)| wanted.then(|| syntax.decoder(field)).transpose())
            .collect::<Result<_>>()?;
        Ok(Self {
            fields: request.fields.clone(),
            decoders,
            quotes_strings: syntax.quotes_strings(),
            reporter,
        })
    }

    /// `rows` tells which rows of the block the cells are from, unless they are from all.
    pub fn decode(&mut self, field: usize, cells: Cells, rows: Option<&[u32]>) -> Result<ArrayRef> {
        let decoder = self.decoders[field].as_mut().ok_or_else(|| Error::internal("no decoder"))?;
        let (field, mut rejected) = (&self.fields[field], Vec::new());
        let column = decoder.decode(cells, &mut rejected).map_err(|error| Error {
            message: format!(
                "cannot read column {} of {}: {error}",
                field.name,
                self.reporter.name()
            ),
            ..error
        })?;
        if !rejected.is_empty() {
            // A nested value is rejected once for each of its parts that is.
            rejected.sort_unstable();
            rejected.dedup();
            let mut examples = rejected.iter().map(|&position| {
                let row = rows.map_or(position, |rows| rows[position as usize]);
                match cells.get(position as usize).unwrap_or_default() {
                    [b'"', content @ .., b'"'] if self.quotes_strings => (row as usize, content),
                    cell => (row as usize, cell),
                }
            });
            self.reporter.rejected_fields(field, &mut examples);
        }
        Ok(column)
    }
}

pub struct RowDecoder {
    request: ReadRequest,
    layout: Layout,
    reads_fields: bool,
    grid: Grid,
    columns: ColumnDecoders,
}

impl RowDecoder {
    pub fn new(
        syntax: &dyn RowSyntax,
        request: ReadRequest,
        origin: Origin,
        instructions: InstructionSet,
        context: &Context,
    ) -> Result<Self> {
        let (layout, wanted) = (syntax.layout(), request.wanted());
        let splitter = syntax.splitter(&request.fields, &wanted)?;
        Ok(Self {
            layout,
            reads_fields: wanted.contains(&true),
            grid: Grid::new(layout, request.fields.len(), splitter, instructions),
            columns: ColumnDecoders::new(syntax, &request, Reporter::new(origin, context))?,
            request,
        })
    }

    pub fn name(&self) -> &str {
        self.columns.reporter.name()
    }

    pub fn decode_block(
        &mut self,
        block: Block,
        terminator: &Terminator,
    ) -> Result<Option<RecordBatch>> {
        let checks_shape = self.layout.reports_shape && self.columns.reporter.is_at_start();
        if !(self.reads_fields || checks_shape || self.request.offsets) {
            let mut counted = Counted(terminator.count(block.data));
            self.columns.reporter.advance(counted.0);
            return self.request.select(&mut counted);
        }
        if matches!(terminator, Terminator::LineBreak)
            && self.layout.charset.is_none_or(|charset| charset.leaves_alone(block.data))
        {
            self.grid.scan(block.data, self.reads_fields || checks_shape);
        } else {
            self.grid.copy(&mut terminator.lines(block.data));
        }
        self.decode(block, checks_shape)
    }

    /// Takes rows that a container has kept apart, which may hold line breaks.
    pub fn decode_records(&mut self, records: Cells, offset: u64) -> Result<Option<RecordBatch>> {
        self.grid.copy(&mut records.iter().flatten().map(|record| (0, record)));
        self.decode(Block { data: records.data, offset, skipped: &[] }, false)
    }

    fn decode(&mut self, block: Block, checks_shape: bool) -> Result<Option<RecordBatch>> {
        let (grid, reporter) = (&mut self.grid, &self.columns.reporter);
        let mut unfit = Vec::new();
        if self.reads_fields || checks_shape {
            grid.split(block.data, &mut unfit).map_err(|(row, error)| Error {
                message: format!("cannot read {}: {error}", reporter.locate(row)),
                ..error
            })?;
        }
        let (fields, layout) = (&self.request.fields, self.layout);
        let sample = Sample { grid, block: block.data, header: block.skipped, fields, layout };
        if checks_shape {
            summary::check_shape(&sample, reporter);
        }
        summary::report_unfit(&sample, &unfit, reporter);
        let batch = self.request.select(&mut BlockRows { block, grid, columns: &mut self.columns });
        self.columns.reporter.advance(self.grid.rows());
        batch
    }
}

/// Rows of which nothing is read.
struct Counted(usize);

impl LazyRows for Counted {
    fn count(&self) -> usize {
        self.0
    }

    fn decode(&mut self, _: usize, _: Option<&[u32]>) -> Result<ArrayRef> {
        Err(Error::internal("a field of rows that were only counted"))
    }

    fn offsets(&self, _: Option<&[u32]>) -> ArrayRef {
        Arc::new(Int64Array::new_null(0))
    }
}

struct BlockRows<'a> {
    block: Block<'a>,
    grid: &'a mut Grid,
    columns: &'a mut ColumnDecoders,
}

impl LazyRows for BlockRows<'_> {
    fn count(&self) -> usize {
        self.grid.rows()
    }

    fn decode(&mut self, field: usize, rows: Option<&[u32]>) -> Result<ArrayRef> {
        self.columns.decode(field, self.grid.cells(self.block.data, field, rows), rows)
    }

    fn offsets(&self, rows: Option<&[u32]>) -> ArrayRef {
        let Block { data, offset, .. } = self.block;
        let offset = |row: u32| offset as i64 + i64::from(self.grid.start(data, row as usize));
        Arc::new(match rows {
            Some(rows) => Int64Array::from_iter_values(rows.iter().copied().map(offset)),
            None => Int64Array::from_iter_values((0..self.count() as u32).map(offset)),
        })
    }
}
