//! Finds Hive's structs, arrays and maps in the groups of a file, whichever writer laid them out.

use arrow::array::{Array, ArrayRef, AsArray, new_null_array};
use arrow::buffer::NullBuffer;
use parquet::basic::{ConvertedType, Repetition};
use parquet::schema::types::{Type as Node, TypePtr};
use skep_base::Result;
use skep_values::{Field, Type, column};

use super::file::ParquetFile;
use super::leaf;
use crate::source::mismatch;

pub fn is_repeated(node: &Node) -> bool {
    node.get_basic_info().repetition() == Repetition::REPEATED
}

pub fn children(node: &Node) -> &[TypePtr] {
    if node.is_group() { node.get_fields() } else { &[] }
}

/// Where `group` has the field that stands at `position` in the table. Only Pig heeds the case of a name.
pub fn find(
    file: &ParquetFile,
    group: &Node,
    position: usize,
    name: &str,
    is_positional: bool,
) -> Option<usize> {
    if is_positional {
        return (position < children(group).len()).then_some(position);
    }
    let is_named =
        |own: &str| if file.is_literal { own == name } else { own.eq_ignore_ascii_case(name) };
    children(group).iter().rposition(|child| is_named(child.name()))
}

/// The one repeated field of a list or a map.
pub fn repeated_child(group: &Node) -> Option<&Node> {
    if let [child] = children(group) { is_repeated(child).then_some(child) } else { None }
}

/// Whether the repeated field of `list` only wraps the element. In the lists of Avro and Thrift it is the element.
fn is_wrapper(repeated: &Node, list: &Node) -> bool {
    children(repeated).len() == 1
        && repeated.name() != "array"
        && repeated.name() != format!("{}_tuple", list.name())
}

pub fn fields(group: &Node, infers_strings: bool) -> Vec<Field> {
    children(group)
        .iter()
        .map(|child| Field::new(child.name(), type_of(child, infers_strings)))
        .collect()
}

fn type_of(node: &Node, infers_strings: bool) -> Type {
    let one = type_of_one(node, infers_strings);
    if is_repeated(node) { Type::array(one) } else { one }
}

fn type_of_one(node: &Node, infers_strings: bool) -> Type {
    let of = |node: &Node| type_of(node, infers_strings);
    match (node.get_basic_info().converted_type(), repeated_child(node)) {
        _ if node.is_primitive() => match leaf::type_of(node) {
            Type::Binary if infers_strings => Type::String,
            ty => ty,
        },
        (ConvertedType::LIST, Some(repeated)) if is_wrapper(repeated, node) => {
            Type::array(of(&children(repeated)[0]))
        }
        (ConvertedType::LIST, Some(repeated)) => of(repeated),
        (ConvertedType::MAP | ConvertedType::MAP_KEY_VALUE, Some(entry))
            if children(entry).len() == 2 =>
        {
            Type::map(of(&children(entry)[0]), of(&children(entry)[1]))
        }
        _ => Type::Struct(fields(node, infers_strings).into()),
    }
}

/// Turns the stored form of a field into an array of the table's type.
pub fn adapt(file: &ParquetFile, array: &ArrayRef, node: &Node, ty: &Type) -> Result<ArrayRef> {
    match ty {
        _ if !is_repeated(node) => adapt_one(file, array, node, ty),
        Type::Array(item) => with_items(array, None, |items| adapt_one(file, items, node, item)),
        _ => Err(mismatch(&type_of(node, false), ty)),
    }
}

/// For a repeated field, `array` holds the items of its lists.
fn adapt_one(file: &ParquetFile, array: &ArrayRef, node: &Node, ty: &Type) -> Result<ArrayRef> {
    if node.is_primitive() {
        return leaf::adapt(file, array, node, ty);
    }
    let member = |structs: &ArrayRef, group: &Node, at: usize, ty: &Type| {
        adapt(file, structs.as_struct().column(at), &children(group)[at], ty)
    };
    let lists = || array.as_struct().column(0);
    match (ty, repeated_child(node)) {
        (Type::Struct(fields), _) => {
            let is_positional = file.is_positional && file.is_literal;
            let named = |(position, field): (usize, &Field)| match find(
                file,
                node,
                position,
                &field.name,
                is_positional,
            ) {
                Some(at) => member(array, node, at, &field.ty),
                None => Ok(new_null_array(&field.ty.arrow(), array.len())),
            };
            let members = fields.iter().enumerate().map(named).collect::<Result<_>>()?;
            Ok(column::structure(members, array.nulls().cloned(), array.len()))
        }
        (Type::Array(item), Some(repeated)) => with_items(lists(), array.nulls(), |items| {
            // The table's type decides where the file's names would mislead.
            let is_wrapped = match (children(repeated), &**item) {
                _ if file.is_literal => false,
                ([only], Type::Struct(_)) if only.is_primitive() => false,
                ([_], item) if item.is_primitive() => true,
                _ => is_wrapper(repeated, node),
            };
            if is_wrapped {
                member(items, repeated, 0, item)
            } else {
                adapt_one(file, items, repeated, item)
            }
        }),
        (Type::Map(key, value), Some(entry)) if children(entry).len() == 2 => {
            with_items(lists(), array.nulls(), |entries| {
                let parts =
                    vec![member(entries, entry, 0, key)?, member(entries, entry, 1, value)?];
                Ok(column::structure(parts, None, entries.len()))
            })
        }
        _ => Err(mismatch(&type_of_one(node, false), ty)),
    }
}

fn with_items(
    lists: &ArrayRef,
    nulls: Option<&NullBuffer>,
    change: impl FnOnce(&ArrayRef) -> Result<ArrayRef>,
) -> Result<ArrayRef> {
    let lists = lists.as_list::<i32>();
    Ok(column::list(lists.offsets().clone(), change(lists.values())?, nulls.cloned()))
}
