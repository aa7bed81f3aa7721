//! The storers that write one tuple at a time.

use std::io::Write;
use std::path::Path;

use arrow::array::ArrayRef;
use serde::{Deserialize, Serialize};
use skep_base::{Context, Error, Result};
use skep_formats::text::{FieldDecoder, FieldEncoder, Layout, RowSyntax, TextColumn};
use skep_formats::{
    Batches, Codec, Format, ReadRequest, RowWriter, Split, TextFormat, TextOptions,
};
use skep_pig_functions::data::{Column, Datum};
use skep_piglatin::Type;
use skep_values::Field;

use super::csv::Csv;
use super::fixed_width::{self, Columns};
use super::json;
use super::large::{LargeRows, LargeWriter};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Printer {
    /// PigStorage with this delimiter, and DUMP. Both come here only for rows with spooled bags.
    Text(u8),
    Dump,
    Json,
    Binary,
    Csv(Csv),
    FixedWidth {
        columns: Columns,
        has_header: bool,
    },
}

/// Takes one column, of the tuples to write. Its files are never joined, since each may have a header.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Printed {
    pub printer: Printer,
    pub row: Type,
    pub compression: Option<Codec>,
    /// See [`LargeRows::carrier`].
    pub spooled: Option<(Type, Vec<usize>)>,
}

fn only_writes() -> Error {
    Error::internal("a storer was asked to read")
}

#[typetag::serde(name = "PigPrinted")]
impl Format for Printed {
    fn can_split(&self, _: &Path) -> bool {
        false
    }

    fn extension(&self) -> &str {
        self.compression
            .filter(|_| !matches!(self.printer, Printer::Binary))
            .map_or("", Codec::extension)
    }

    fn read(&self, _: &Split, _: ReadRequest, _: &Context) -> Result<Batches> {
        Err(only_writes())
    }

    fn write(
        &self,
        fields: &[Field],
        file: Box<dyn Write + Send>,
        context: &Context,
    ) -> Result<Box<dyn RowWriter>> {
        let is_binary = matches!(self.printer, Printer::Binary);
        if is_binary || self.spooled.is_some() {
            let Printed { printer, row, compression, spooled } = self.clone();
            let (carrier, spooled) = spooled.unwrap_or((row.clone(), Vec::new()));
            let (rows, compression) =
                (LargeRows { printer, row, carrier, spooled }, compression.filter(|_| !is_binary));
            return Ok(Box::new(LargeWriter {
                rows,
                compression,
                blocks: context.service(),
                file,
                bytes: 0,
            }));
        }
        TextFormat::new(
            self.clone(),
            TextOptions { compression: self.compression, ..TextOptions::default() },
        )
        .write(fields, file, context)
    }
}

#[typetag::serde(name = "PigPrinted")]
impl RowSyntax for Printed {
    fn layout(&self) -> Layout {
        Layout::delimited_by(b'\n')
    }

    fn decoder(&self, _: &Field) -> Result<Box<dyn FieldDecoder>> {
        Err(only_writes())
    }

    fn encoder(&self, _: &Field) -> Result<Box<dyn FieldEncoder>> {
        let has_header = matches!(
            self.printer,
            Printer::Csv(Csv { writes_header: true, .. })
                | Printer::FixedWidth { has_header: true, .. }
        );
        Ok(Box::new(Lines {
            printed: self.clone(),
            owes_header: has_header && !self.row.fields().is_empty(),
        }))
    }
}

struct Lines {
    printed: Printed,
    owes_header: bool,
}

impl Lines {
    fn write(&self, tuple: &Datum, out: &mut Vec<u8>) -> Result<()> {
        match &self.printed.printer {
            Printer::Csv(csv) => csv.write(tuple.items(), out),
            Printer::FixedWidth { columns, .. } => fixed_width::write(columns, tuple.items(), out),
            _ => json::write(tuple, &self.printed.row, out)?,
        }
        Ok(())
    }
}

impl FieldEncoder for Lines {
    fn encode(&mut self, column: &ArrayRef, cells: &mut TextColumn) -> Result<()> {
        let (tuples, mut line) = (Column::new(column, &self.printed.row), Vec::new());
        for row in 0..column.len() {
            line.clear();
            if std::mem::take(&mut self.owes_header) {
                let names =
                    self.printed.row.fields().iter().map(|field| field.name.as_deref().into());
                self.write(&Datum::Tuple(names.collect()), &mut line)?;
                // Only the rows of a file for Windows end in a carriage return.
                line.pop_if(|last| *last == b'\r');
                line.push(b'\n');
            }
            self.write(&tuples.get(row), &mut line)?;
            cells.push(&line);
        }
        Ok(())
    }
}
