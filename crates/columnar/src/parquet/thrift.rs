//! Walks Thrift's compact encoding. The `parquet` crate allocates whatever a damaged length asks for, so page
//! headers are read here, and a footer is checked here before the crate gets it.

use skep_base::Result;

use crate::source::{cut_short, damaged};
use crate::varint::{self, unzigzag};

const TRUE: u8 = 1;
const FALSE: u8 = 2;
const BYTE: u8 = 3;
const I16: u8 = 4;
const I32: u8 = 5;
const I64: u8 = 6;
const DOUBLE: u8 = 7;
const BINARY: u8 = 8;
const LIST: u8 = 9;
const SET: u8 = 10;
const STRUCT: u8 = 12;
const MAX_DEPTH: usize = 16;

/// Calls `visit` with each integer and boolean of a struct, and the ids of the fields that lead to it.
pub fn walk(bytes: &mut &[u8], visit: &mut impl FnMut(&[i64], i64)) -> Result<()> {
    value(bytes, STRUCT, &mut Vec::with_capacity(MAX_DEPTH), 0, visit)
}

fn byte(bytes: &mut &[u8]) -> Result<u8> {
    bytes.split_off_first().copied().ok_or_else(cut_short)
}

fn value(
    bytes: &mut &[u8],
    kind: u8,
    path: &mut Vec<i64>,
    depth: usize,
    visit: &mut impl FnMut(&[i64], i64),
) -> Result<()> {
    match kind {
        TRUE | FALSE => visit(path, (kind == TRUE).into()),
        I16 | I32 | I64 => visit(path, unzigzag(varint::read(bytes)?)),
        BYTE | DOUBLE | BINARY => {
            let length = match kind {
                BYTE => 1,
                DOUBLE => 8,
                _ => varint::read(bytes)? as usize,
            };
            bytes.split_off(..length).ok_or_else(cut_short)?;
        }
        LIST | SET if depth < MAX_DEPTH => {
            let head = byte(bytes)?;
            let count = if head >> 4 == 15 { varint::read(bytes)? } else { (head >> 4).into() };
            // In a list a boolean has a byte of its own.
            let item = if matches!(head & 15, TRUE | FALSE) { BYTE } else { head & 15 };
            (0..count).try_for_each(|_| value(bytes, item, path, depth + 1, visit))?;
        }
        STRUCT if depth < MAX_DEPTH => {
            let mut id = 0_i64;
            while let head @ 1.. = byte(bytes)? {
                id = match head >> 4 {
                    0 => unzigzag(varint::read(bytes)?),
                    step => id.wrapping_add(step.into()),
                };
                path.push(id);
                value(bytes, head & 15, path, depth + 1, visit)?;
                path.pop();
            }
        }
        _ => return Err(damaged("its metadata does not parse")),
    }
    Ok(())
}
