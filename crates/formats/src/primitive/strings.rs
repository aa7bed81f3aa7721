//! Reads the types that are held as bytes.

use std::borrow::Cow;

use arrow::array::ArrayRef;
use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use skep_base::Result;
use skep_values::{Type, text};

use super::Spelling;
use crate::text::cells::same_bytes;
use crate::text::{Cells, FieldDecoder, TextColumn};

/// As Hive sets up `java.util.Base64`: it writes no padding, and reads either way.
pub const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new()
        .with_encode_padding(false)
        .with_decode_allow_trailing_bits(true)
        .with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

pub struct StringDecoder {
    ty: Type,
    null: Option<Vec<u8>>,
    escape: Option<u8>,
    decodes_base64: bool,
    rewritten: TextColumn,
}

impl StringDecoder {
    pub fn new(options: &Spelling, ty: &Type) -> Self {
        Self {
            ty: ty.clone(),
            null: options.null.clone(),
            escape: options.escape.filter(|_| *ty != Type::Binary),
            decodes_base64: options.decodes_base64 && *ty == Type::Binary,
            rewritten: TextColumn::default(),
        }
    }
}

impl FieldDecoder for StringDecoder {
    fn decode(&mut self, cells: Cells, _: &mut Vec<u32>) -> Result<ArrayRef> {
        let has_length = matches!(self.ty, Type::Varchar(_) | Type::Char(_));
        if self.escape.is_none() && !self.decodes_base64 && !has_length {
            return Ok(cells.strings(self.null.as_deref()));
        }
        self.rewritten.clear();
        for cell in cells.iter() {
            let Some(cell) =
                cell.filter(|cell| !self.null.as_ref().is_some_and(|null| same_bytes(cell, null)))
            else {
                self.rewritten.push_missing();
                continue;
            };
            self.rewritten.push_with(|bytes| {
                let start = bytes.len();
                if let Some(escape) = self.escape {
                    unescape(cell, escape, bytes);
                } else if !self.decodes_base64 || BASE64.decode_vec(cell, bytes).is_err() {
                    bytes.truncate(start);
                    bytes.extend_from_slice(cell);
                }
                fit(&self.ty, bytes, start);
            });
        }
        Ok(self.rewritten.cells().strings(None))
    }
}

/// An escape at the very end stands for itself.
fn unescape(mut cell: &[u8], escape: u8, output: &mut Vec<u8>) {
    while let Some(at) = memchr::memchr(escape, cell)
        && let Some(&escaped) = cell.get(at + 1)
    {
        output.extend_from_slice(&cell[..at]);
        output.push(match escaped {
            b'n' => b'\n',
            b'r' => b'\r',
            other => other,
        });
        cell = &cell[at + 2..];
    }
    output.extend_from_slice(cell);
}

/// Makes the bytes from `start` on a value of `ty`. Hive passes CHAR and VARCHAR through a Java string, which
/// replaces what is not UTF-8.
pub fn fit(ty: &Type, bytes: &mut Vec<u8>, start: usize) {
    let (Type::Varchar(length) | Type::Char(length)) = *ty else { return };
    if !bytes[start..].is_ascii()
        && let Cow::Owned(repaired) = String::from_utf8_lossy(&bytes[start..])
    {
        bytes.truncate(start);
        bytes.extend_from_slice(repaired.as_bytes());
    }
    let cut = if matches!(ty, Type::Char(_)) { text::char } else { text::varchar };
    bytes.truncate(start + cut(&bytes[start..], length).len());
}
