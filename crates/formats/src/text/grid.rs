//! The lines of one block, cut into fields.

use skep_base::{Error, Result};

use super::index::{Index, InstructionSet, Marks};
use super::{Cells, Layout, LineSplitter, Span, TextColumn};

pub struct Grid {
    layout: Layout,
    field_count: usize,
    instructions: InstructionSet,
    index: Index,
    /// The lines of a block that cannot be indexed where they lie, and where each was in the block.
    copied: Vec<u8>,
    copied_starts: Vec<u32>,
    splitter: Option<Box<dyn LineSplitter>>,
    /// What the splitter made, row after row.
    split: TextColumn,
    spans: Vec<Span>,
}

impl Grid {
    pub fn new(
        layout: Layout,
        field_count: usize,
        splitter: Option<Box<dyn LineSplitter>>,
        instructions: InstructionSet,
    ) -> Self {
        Self {
            layout,
            field_count,
            instructions,
            index: Index::default(),
            copied: Vec::new(),
            copied_starts: Vec::new(),
            splitter,
            split: TextColumn::default(),
            spans: Vec::new(),
        }
    }

    pub fn is_delimited(&self) -> bool {
        self.splitter.is_none()
    }

    fn marks(&self, finds_fields: bool) -> Marks {
        if finds_fields && self.is_delimited() {
            Marks { delimiter: Some(self.layout.delimiter), escape: self.layout.escape }
        } else {
            Marks::default()
        }
    }

    /// Takes UTF-8 lines that end in line breaks. Without `finds_fields`, they can only be counted.
    pub fn scan(&mut self, block: &[u8], finds_fields: bool) {
        self.copied_starts.clear();
        self.index.scan(block, self.marks(finds_fields), self.instructions);
    }

    /// Takes lines that were found some other way, each with its position in the block.
    pub fn copy(&mut self, lines: &mut dyn Iterator<Item = (usize, &[u8])>) {
        let marks = self.marks(true);
        self.index.clear();
        self.copied.clear();
        self.copied_starts.clear();
        for (start, line) in lines {
            let converted = self.layout.charset.map(|charset| charset.decode(line));
            let line = converted.as_deref().map_or(line, str::as_bytes);
            self.index.push_line(&mut self.copied, line, marks);
            self.copied_starts.push(start as u32);
        }
    }

    /// Runs the splitter, if there is one, over all lines. `unfit` gets the rows that it objects to.
    pub fn split(&mut self, block: &[u8], unfit: &mut Vec<u32>) -> Result<(), (usize, Error)> {
        let Some(splitter) = &mut self.splitter else { return Ok(()) };
        let data = if self.copied_starts.is_empty() { block } else { &self.copied };
        self.split.clear();
        for row in 0..self.index.rows() {
            let line = &data[self.index.line(data, row).range()];
            if !splitter.split(line, &mut self.split).map_err(|error| (row, error))? {
                unfit.push(row as u32);
            }
        }
        Ok(())
    }

    fn data<'a>(&'a self, block: &'a [u8]) -> &'a [u8] {
        if self.copied_starts.is_empty() { block } else { &self.copied }
    }

    pub fn rows(&self) -> usize {
        self.index.rows()
    }

    pub fn line<'a>(&'a self, block: &'a [u8], row: usize) -> &'a [u8] {
        let data = self.data(block);
        &data[self.index.line(data, row).range()]
    }

    /// Where in the block a row starts.
    pub fn start(&self, block: &[u8], row: usize) -> u32 {
        self.copied_starts.get(row).copied().unwrap_or_else(|| self.index.line(block, row).start)
    }

    /// How many fields a line has, whatever the number of columns, if the syntax can tell.
    pub fn width(&self, block: &[u8], row: usize) -> Option<usize> {
        match &self.splitter {
            Some(splitter) => splitter.width(self.line(block, row)),
            None => Some(self.index.field_count(row)),
        }
    }

    pub fn objection(&self, block: &[u8], row: usize) -> Option<&'static str> {
        self.splitter.as_ref()?.objection(self.line(block, row))
    }

    fn takes_rest(&self, field: usize) -> bool {
        self.layout.last_takes_rest && field + 1 == self.field_count
    }

    pub fn cell<'a>(&'a self, block: &'a [u8], row: usize, field: usize) -> Option<&'a [u8]> {
        if !self.is_delimited() {
            return self.split.get(row * self.field_count + field);
        }
        let data = self.data(block);
        data.get(self.index.field(data, row, field, self.takes_rest(field)).range())
    }

    /// One field of the chosen rows, or of all.
    pub fn cells<'a>(
        &'a mut self,
        block: &'a [u8],
        field: usize,
        rows: Option<&[u32]>,
    ) -> Cells<'a> {
        if self.is_delimited() {
            let data = if self.copied_starts.is_empty() { block } else { &self.copied };
            self.index.column(data, rows, field, self.takes_rest(field), &mut self.spans);
            return Cells { data, spans: &self.spans };
        }
        let span = |row: usize| self.split.spans[row * self.field_count + field];
        self.spans.clear();
        match rows {
            Some(rows) => self.spans.extend(rows.iter().map(|&row| span(row as usize))),
            None => self.spans.extend((0..self.index.rows()).map(span)),
        }
        Cells { data: &self.split.bytes, spans: &self.spans }
    }
}
