//! Takes a nested column apart into leaves, each with the levels that tell where its values belong.

use arrow::array::{Array, ArrayRef, AsArray};
use parquet::schema::types::Type as Node;
use skep_base::{Error, Result};
use skep_values::{Type, column};

use super::shape::children;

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
    node: &Node,
    write: &mut dyn FnMut(Leaf) -> Result<()>,
) -> Result<()> {
    let slots: Vec<Slot> = (0..array.len() as u32)
        .map(|row| Slot { row: Some(row), definition: 0, repetition: 0 })
        .collect();
    optional(array, ty, node, slots, 0, write)
}

/// `depth` counts the lists and maps above.
fn optional(
    array: &ArrayRef,
    ty: &Type,
    node: &Node,
    mut slots: Vec<Slot>,
    depth: i16,
    write: &mut dyn FnMut(Leaf) -> Result<()>,
) -> Result<()> {
    let nulls = array.nulls();
    for slot in &mut slots {
        slot.row = slot.row.filter(|&row| nulls.is_none_or(|nulls| nulls.is_valid(row as usize)));
        slot.definition += i16::from(slot.row.is_some());
    }
    required(array, ty, node, &slots, depth, write)
}

fn required(
    array: &ArrayRef,
    ty: &Type,
    node: &Node,
    slots: &[Slot],
    depth: i16,
    write: &mut dyn FnMut(Leaf) -> Result<()>,
) -> Result<()> {
    match (ty, children(node)) {
        (Type::Struct(fields), nodes) => {
            let mut members = array.as_struct().columns().iter().zip(fields.iter()).zip(nodes);
            members.try_for_each(|((member, field), node)| {
                optional(member, &field.ty, node, slots.to_vec(), depth, write)
            })
        }
        (Type::Array(item), [repeated]) => {
            let (values, slots) = (array.as_list::<i32>().values(), items(array, slots, depth));
            match children(repeated) {
                [element] => optional(values, item, element, slots, depth + 1, write),
                // Pig's tuples are the repeated groups themselves.
                _ => required(values, item, repeated, &slots, depth + 1, write),
            }
        }
        (Type::Map(key, value), [entry]) => {
            let nodes = children(entry);
            let (entries, slots) =
                (array.as_list::<i32>().values().as_struct(), items(array, slots, depth));
            if slots
                .iter()
                .filter_map(|slot| slot.row)
                .any(|row| entries.column(0).is_null(row as usize))
            {
                return Err(Error::execution("Parquet cannot hold a map with a NULL key"));
            }
            required(entries.column(0), key, &nodes[0], &slots, depth + 1, write)?;
            optional(entries.column(1), value, &nodes[1], slots, depth + 1, write)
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
