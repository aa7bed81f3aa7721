//! Takes a nested column apart into leaves, each with the levels that tell where its values belong.

use arrow::array::{Array, ArrayRef, AsArray};
use skep_base::{Error, Result};
use skep_values::{Type, column};

/// A place in a leaf: a value, or where a value would be if the fields above it were neither NULL nor empty.
#[derive(Clone, Copy)]
struct Slot {
    row: Option<u32>,
    definition: i16,
    repetition: i16,
}

pub struct Leaf<'a> {
    pub array: &'a ArrayRef,
    pub ty: &'a Type,
    /// The rows of `array` that are written.
    pub rows: Vec<u32>,
    pub definitions: Vec<i16>,
    pub repetitions: Vec<i16>,
}

/// Calls `write` for each leaf, in the order of the schema.
pub fn each_leaf(
    array: &ArrayRef,
    ty: &Type,
    write: &mut dyn FnMut(Leaf) -> Result<()>,
) -> Result<()> {
    let slots: Vec<Slot> = (0..array.len() as u32)
        .map(|row| Slot { row: Some(row), definition: 0, repetition: 0 })
        .collect();
    optional(array, ty, slots, 0, write)
}

/// `depth` counts the lists and maps above.
fn optional(
    array: &ArrayRef,
    ty: &Type,
    mut slots: Vec<Slot>,
    depth: i16,
    write: &mut dyn FnMut(Leaf) -> Result<()>,
) -> Result<()> {
    let nulls = array.nulls();
    for slot in &mut slots {
        slot.row = slot.row.filter(|&row| nulls.is_none_or(|nulls| nulls.is_valid(row as usize)));
        slot.definition += i16::from(slot.row.is_some());
    }
    required(array, ty, &slots, depth, write)
}

fn required(
    array: &ArrayRef,
    ty: &Type,
    slots: &[Slot],
    depth: i16,
    write: &mut dyn FnMut(Leaf) -> Result<()>,
) -> Result<()> {
    match ty {
        Type::Struct(fields) => {
            let mut members = array.as_struct().columns().iter().zip(fields.iter());
            members.try_for_each(|(member, field)| {
                optional(member, &field.ty, slots.to_vec(), depth, write)
            })
        }
        Type::Array(item) => optional(
            array.as_list::<i32>().values(),
            item,
            items(array, slots, depth),
            depth + 1,
            write,
        ),
        Type::Map(key, value) => {
            let (entries, slots) =
                (array.as_list::<i32>().values().as_struct(), items(array, slots, depth));
            if slots
                .iter()
                .filter_map(|slot| slot.row)
                .any(|row| entries.column(0).is_null(row as usize))
            {
                return Err(Error::execution("Parquet cannot hold a map with a NULL key"));
            }
            required(entries.column(0), key, &slots, depth + 1, write)?;
            optional(entries.column(1), value, slots, depth + 1, write)
        }
        _ => write(Leaf {
            array,
            ty,
            rows: slots.iter().filter_map(|slot| slot.row).collect(),
            definitions: slots.iter().map(|slot| slot.definition).collect(),
            repetitions: slots.iter().map(|slot| slot.repetition).collect(),
        }),
    }
}

fn items(lists: &ArrayRef, slots: &[Slot], depth: i16) -> Vec<Slot> {
    let mut items = Vec::with_capacity(slots.len());
    for slot in slots {
        let rows = slot.row.map(|row| column::items_of(lists, row as usize)).unwrap_or_default();
        if rows.is_empty() {
            items.push(Slot { row: None, ..*slot });
        }
        items.extend(rows.clone().map(|row| Slot {
            row: Some(row as u32),
            definition: slot.definition + 1,
            repetition: if row == rows.start { slot.repetition } else { depth + 1 },
        }));
    }
    items
}
