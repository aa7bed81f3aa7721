//! Columns aligned for a terminal.

use arrow::array::RecordBatch;
use skep_base::Result;
use skep_spatial::encoding::{stored, wkt};
use unicode_width::UnicodeWidthStr;

use crate::Writer;
use crate::cells::{Heading, printable};

/// The widths come from this many rows, so that a long result need not be held.
const MEASURED_ROWS: usize = 1000;

/// A longer value is shown whole, and pushes the rest of its own row aside.
const WIDEST: usize = 80;

#[derive(Default)]
pub struct Table {
    /// The names come first.
    held: Vec<Vec<String>>,
    /// The width of each column, and whether it is of numbers. Empty until the first rows are out.
    columns: Vec<(usize, bool)>,
}

/// A whole table of text, whose first row has the names.
pub fn aligned(rows: &[Vec<String>]) -> String {
    let held = rows.iter().map(|row| row.iter().map(|cell| printable(cell)).collect()).collect();
    let mut table = Table { held, columns: Vec::new() };
    table.release(|_| false) + &table.rule("└┴┘")
}

impl Table {
    fn release(&mut self, is_numeric: impl Fn(usize) -> bool) -> String {
        let held = std::mem::take(&mut self.held);
        let mut text = String::new();
        let mut rows = &held[..];
        if let (true, Some((names, rest))) = (self.columns.is_empty(), held.split_first()) {
            let width = |at: usize| held.iter().map(|row| row[at].width()).max().unwrap_or(0);
            self.columns =
                (0..names.len()).map(|at| (width(at).min(WIDEST), is_numeric(at))).collect();
            text = [self.rule("┌┬┐"), self.line(names), self.rule("├┼┤")].concat();
            rows = rest;
        }
        text.extend(rows.iter().map(|row| self.line(row)));
        text
    }

    fn line(&self, row: &[String]) -> String {
        let cell = |(text, &(width, is_numeric)): (&String, &(usize, bool))| {
            let gap = " ".repeat(width.saturating_sub(text.width()));
            if is_numeric { format!("│ {gap}{text} ") } else { format!("│ {text}{gap} ") }
        };
        row.iter().zip(&self.columns).map(cell).collect::<String>() + "│\n"
    }

    /// `joints` has the left end, what goes between columns, and the right end.
    fn rule(&self, joints: &str) -> String {
        let joints: Vec<String> = joints.chars().map(String::from).collect();
        let lines: Vec<String> =
            self.columns.iter().map(|(width, _)| "─".repeat(width + 2)).collect();
        format!("{}{}{}\n", joints[0], lines.join(&joints[1]), joints[2])
    }
}

/// A geometry as its well-known text, and other bytes as their digits.
fn binary(bytes: &[u8]) -> String {
    let mut text = Vec::new();
    match stored::read(bytes) {
        Ok(Some(geometry)) if wkt::write(&geometry, &mut text) => {
            String::from_utf8_lossy(&text).into_owned()
        }
        _ => format!("0x{}", hex::encode(bytes)),
    }
}

impl Writer for Table {
    fn begin(&mut self, heading: &Heading, _: &mut Vec<u8>) -> Result<()> {
        let names = heading.fields.iter().map(|field| printable(&field.name)).collect();
        *self = Self { held: vec![names], columns: Vec::new() };
        Ok(())
    }

    fn rows(&mut self, heading: &Heading, batch: &RecordBatch, out: &mut Vec<u8>) -> Result<()> {
        let printers = heading.printers(batch, binary);
        let shown = |cell: Option<Vec<u8>>| {
            cell.map_or_else(
                || "NULL".to_owned(),
                |bytes| printable(&String::from_utf8_lossy(&bytes)),
            )
        };
        let row = |row| printers.iter().map(|print| shown(print(row))).collect();
        self.held.extend((0..batch.num_rows()).map(row));
        if !self.columns.is_empty() || self.held.len() > MEASURED_ROWS {
            out.extend(self.release(|at| heading.fields[at].ty.is_numeric()).bytes());
        }
        Ok(())
    }

    fn end(&mut self, heading: &Heading, out: &mut Vec<u8>) {
        out.extend(self.release(|at| heading.fields[at].ty.is_numeric()).bytes());
        out.extend(self.rule("└┴┘").bytes());
    }
}
