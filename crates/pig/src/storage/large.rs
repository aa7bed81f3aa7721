//! Writes rows piece by piece, since a field may be a spooled bag that is larger than memory.

use std::io::Write;
use std::sync::Arc;

use arrow::array::ArrayRef;
use serde::{Deserialize, Serialize};
use skep_base::{Error, Result};
use skep_formats::{Codec, RowWriter};
use skep_pig_functions::data::{Column, Datum};
use skep_pig_functions::spooled::{Blocks, Spooled};
use skep_piglatin::Type;

use super::printed::Printer;
use super::{binary, json};

/// So much is written, and compressed, at a time.
const PIECE_BYTES: usize = 1 << 20;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LargeRows {
    pub printer: Printer,
    pub row: Type,
    /// The type of the column, which has a bytearray at each of the positions `spooled`.
    pub carrier: Type,
    pub spooled: Vec<usize>,
}

impl LargeRows {
    pub fn write(
        &self,
        column: &ArrayRef,
        file: &Blocks,
        sink: &mut dyn FnMut(&[u8]) -> Result<()>,
    ) -> Result<()> {
        let (tuples, mut out) = (Column::new(column, &self.carrier), Vec::new());
        for row in 0..column.len() {
            let tuple = tuples.get(row);
            match self.printer {
                Printer::Binary => binary::start_record(tuple.items().len(), &mut out),
                Printer::Json => out.push(b'{'),
                Printer::Dump => out.push(b'('),
                _ => {}
            }
            for (index, value) in tuple.items().iter().enumerate() {
                let ty = self.start_field(index, &mut out);
                match if self.spooled.contains(&index) { Spooled::of(value)? } else { None } {
                    Some(bag) => self.write_bag(bag, ty, file, &mut out, sink)?,
                    None => self.write_value(value, ty, &mut out)?,
                }
            }
            out.extend_from_slice(match self.printer {
                Printer::Binary => b"",
                Printer::Json => b"}\n",
                Printer::Dump => b")\n",
                _ => b"\n",
            });
        }
        sink(&out)
    }

    /// Gives the field's type.
    fn start_field(&self, index: usize, out: &mut Vec<u8>) -> &Type {
        match self.printer {
            Printer::Text(delimiter) if index > 0 => out.push(delimiter),
            Printer::Json | Printer::Dump if index > 0 => out.push(b','),
            _ => {}
        }
        let field = self.row.fields().get(index);
        if let (Printer::Json, Some(field)) = (&self.printer, field) {
            json::write_name(&json::name_of(field, index), out);
        }
        field.map_or(&Type::Bytearray, |field| &field.ty)
    }

    fn write_value(&self, value: &Datum, ty: &Type, out: &mut Vec<u8>) -> Result<()> {
        match self.printer {
            Printer::Binary => binary::write(value, out),
            Printer::Json => json::write(value, ty, out)?,
            _ => value.write(out),
        }
        Ok(())
    }

    fn write_bag(
        &self,
        bag: Spooled,
        ty: &Type,
        file: &Blocks,
        out: &mut Vec<u8>,
        sink: &mut dyn FnMut(&[u8]) -> Result<()>,
    ) -> Result<()> {
        let [open, between, close] = match self.printer {
            Printer::Binary => {
                binary::start_bag(bag.count, out);
                [""; 3]
            }
            Printer::Json => ["[", ",", "]"],
            _ => ["{", ",", "}"],
        };
        let (ty, mut before) = (Type::Tuple(ty.fields().to_vec()), "");
        out.extend(open.bytes());
        bag.read(file, |tuples| {
            for tuple in &tuples {
                out.extend(std::mem::replace(&mut before, between).bytes());
                self.write_value(tuple, &ty, out)?;
            }
            if out.len() >= PIECE_BYTES { sink(&std::mem::take(out)) } else { Ok(()) }
        })?;
        out.extend(close.bytes());
        Ok(())
    }
}

pub struct LargeWriter {
    pub rows: LargeRows,
    pub compression: Option<Codec>,
    pub blocks: Arc<Blocks>,
    pub file: Box<dyn Write + Send>,
    pub bytes: u64,
}

impl RowWriter for LargeWriter {
    fn write(&mut self, columns: &[ArrayRef]) -> Result<()> {
        self.rows.write(&columns[0], &self.blocks, &mut |piece| {
            self.bytes += piece.len() as u64;
            match self.compression {
                Some(codec) => {
                    codec.compressed(piece).and_then(|piece| self.file.write_all(&piece))
                }
                None => self.file.write_all(piece),
            }
            .map_err(Error::execution)
        })
    }

    fn finish(mut self: Box<Self>) -> Result<u64> {
        self.file.flush().map(|()| self.bytes).map_err(Error::execution)
    }
}
