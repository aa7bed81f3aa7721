//! A line for each row: CSV, and JSON lines.

use arrow::array::RecordBatch;
use skep_base::Result;

use crate::Writer;
use crate::cells::{Heading, base64};

pub struct Csv;

/// As PostgreSQL writes it, with quotes around the empty string and nothing for NULL. The `csv` crate cannot tell
/// the two apart.
fn record(cells: impl Iterator<Item = Option<Vec<u8>>>, out: &mut Vec<u8>) {
    for (position, cell) in cells.enumerate() {
        out.extend((position > 0).then_some(b','));
        let Some(cell) = cell else { continue };
        if cell.is_empty() || cell.iter().any(|byte| b",\"\r\n".contains(byte)) {
            out.push(b'"');
            out.extend(cell.split(|&byte| byte == b'"').collect::<Vec<_>>().join(&b"\"\""[..]));
            out.push(b'"');
        } else {
            out.extend(cell);
        }
    }
    out.push(b'\n');
}

impl Writer for Csv {
    fn begin(&mut self, heading: &Heading, out: &mut Vec<u8>) -> Result<()> {
        record(heading.fields.iter().map(|field| Some(field.name.clone().into_bytes())), out);
        Ok(())
    }

    fn rows(&mut self, heading: &Heading, batch: &RecordBatch, out: &mut Vec<u8>) -> Result<()> {
        let printers = heading.printers(batch, base64);
        (0..batch.num_rows()).for_each(|row| record(printers.iter().map(|print| print(row)), out));
        Ok(())
    }
}

pub struct JsonLines;

impl Writer for JsonLines {
    fn begin(&mut self, _: &Heading, _: &mut Vec<u8>) -> Result<()> {
        Ok(())
    }

    fn rows(&mut self, heading: &Heading, batch: &RecordBatch, out: &mut Vec<u8>) -> Result<()> {
        for row in 0..batch.num_rows() {
            heading.object(batch, row, None, out);
            out.push(b'\n');
        }
        Ok(())
    }
}
