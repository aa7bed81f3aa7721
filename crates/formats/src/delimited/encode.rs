//! Writes values as `LazySimpleSerDe` does.

use arrow::array::{Array, ArrayRef, AsArray};
use arrow::datatypes::{Decimal128Type, Int8Type};
use base64::Engine;
use skep_base::Result;
use skep_values::column::items_of;
use skep_values::print::{self, Printer};
use skep_values::{HiveVersion, Type, Zone};

use super::Delimited;
use crate::primitive::BASE64;
use crate::text::{FieldEncoder, TextColumn};

pub struct Encoder {
    options: Delimited,
    ty: Type,
    zone: Zone,
    needs_escape: [bool; 256],
}

impl Encoder {
    pub fn new(options: &Delimited, ty: &Type) -> Result<Self> {
        let line_breaks: &[u8] = if options.escapes_line_breaks { b"\r\n" } else { b"" };
        let mut needs_escape = [false; 256];
        for byte in options.separators.iter().chain(&options.escape).chain(line_breaks) {
            needs_escape[usize::from(*byte)] = true;
        }
        let zone = Zone::named(&options.time_zone)?;
        Ok(Self { options: options.clone(), ty: ty.clone(), zone, needs_escape })
    }

    /// For the rows that are not NULL. `level` is the position of the separator between the type's items.
    fn printer<'a>(
        &'a self,
        array: &'a dyn Array,
        ty: &'a Type,
        level: usize,
    ) -> Result<Printer<'a>> {
        let child = |array: &'a ArrayRef, ty: &'a Type, level| {
            Ok(self.or_null(array, self.printer(array, ty, level)?))
        };
        let separator = || self.options.separator(level);
        Ok(match ty {
            _ if self.options.nested_as_json && (!ty.is_primitive() || *ty == Type::Binary) => {
                self.escaped(print::json(array, ty, &self.zone))
            }
            Type::Array(item) => joined(
                array,
                separator()?,
                child(array.as_list::<i32>().values(), item, level + 1)?,
            ),
            Type::Map(key, value) => {
                let entries = array.as_list::<i32>().values().as_struct();
                let parts = vec![
                    child(entries.column(0), key, level + 2)?,
                    child(entries.column(1), value, level + 2)?,
                ];
                joined(array, separator()?, in_turn(parts, self.options.separator(level + 1)?))
            }
            Type::Struct(fields) => {
                let parts = array.as_struct().columns().iter().zip(fields.iter());
                let parts = parts.map(|(column, field)| child(column, &field.ty, level + 1));
                in_turn(parts.collect::<Result<_>>()?, separator()?)
            }
            Type::Union(members) => {
                let columns = array.as_struct().columns();
                let (tags, separator) = (columns[0].as_primitive::<Int8Type>(), separator()?);
                let members = columns[1..].iter().zip(members.iter());
                let members: Vec<Printer> = members
                    .map(|(column, ty)| child(column, ty, level + 1))
                    .collect::<Result<_>>()?;
                Box::new(move |row, out| {
                    print::integer(tags.value(row).into(), out);
                    out.push(separator);
                    members[tags.value(row) as usize](row, out);
                })
            }
            // Hive encodes it regardless, which such a table then cannot read back.
            Type::Binary if self.options.encodes_base64 => {
                let array = array.as_binary_view();
                Box::new(move |row, out| out.extend(BASE64.encode(array.value(row)).as_bytes()))
            }
            Type::Decimal(_, scale) if self.options.version == HiveVersion::One => {
                let digits = array.as_primitive::<Decimal128Type>();
                Box::new(move |row, out| print::short_decimal(digits.value(row), *scale, out))
            }
            _ if ty.is_text() => self.escaped(print::printer(array, ty, &self.zone)),
            _ => print::printer(array, ty, &self.zone),
        })
    }

    fn or_null<'a>(&'a self, array: &dyn Array, print: Printer<'a>) -> Printer<'a> {
        let Some(nulls) = array.logical_nulls() else { return print };
        Box::new(move |row, out| {
            if nulls.is_null(row) {
                out.extend_from_slice(&self.options.null)
            } else {
                print(row, out)
            }
        })
    }

    fn escaped<'a>(&'a self, print: Printer<'a>) -> Printer<'a> {
        let Some(escape) = self.options.escape else { return print };
        let needs_escape = |byte: &u8| self.needs_escape[usize::from(*byte)];
        Box::new(move |row, out| {
            let start = out.len();
            print(row, out);
            let Some(first) = out[start..].iter().position(needs_escape) else { return };
            for byte in out.split_off(start + first) {
                match byte {
                    _ if !needs_escape(&byte) => out.push(byte),
                    b'\n' => out.extend([escape, b'n']),
                    b'\r' => out.extend([escape, b'r']),
                    _ => out.extend([escape, byte]),
                }
            }
        })
    }
}

/// The items of one row of a list.
fn joined<'a>(list: &'a dyn Array, separator: u8, item: Printer<'a>) -> Printer<'a> {
    Box::new(move |row, out| {
        for (number, position) in items_of(list, row).enumerate() {
            out.extend((number > 0).then_some(separator));
            item(position, out);
        }
    })
}

/// One row of each part.
fn in_turn<'a>(parts: Vec<Printer<'a>>, separator: u8) -> Printer<'a> {
    Box::new(move |row, out| {
        for (number, part) in parts.iter().enumerate() {
            out.extend((number > 0).then_some(separator));
            part(row, out);
        }
    })
}

impl FieldEncoder for Encoder {
    fn encode(&mut self, column: &ArrayRef, cells: &mut TextColumn) -> Result<()> {
        if column.logical_null_count() == column.len() {
            (0..column.len()).for_each(|_| cells.push(&self.options.null));
            return Ok(());
        }
        let print = self.or_null(column, self.printer(column, &self.ty, 1)?);
        (0..column.len()).for_each(|row| cells.push_with(|out| print(row, out)));
        Ok(())
    }
}
