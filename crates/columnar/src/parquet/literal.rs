//! Parquet as Pig sees it: a leaf is of its physical type, and the items of a list are its repeated field itself.
//!
//! A *literal* type keeps the name of that field. Its array holds a struct whose one member is the repeated field.

use std::sync::Arc;

use arrow::array::{ArrayRef, AsArray, BinaryViewArray};
use parquet::basic::{ConvertedType, Type as Physical};
use parquet::schema::types::Type as Node;
use skep_base::Result;
use skep_values::{Field, Type};

use super::shape::{children, is_repeated, repeated_child};
use super::{file::ParquetFile, leaf};
use crate::convert::{cast, printed};
use crate::source::mismatch;

pub fn fields(group: &Node) -> Vec<Field> {
    children(group).iter().map(|child| Field::new(child.name(), type_of(child))).collect()
}

fn type_of(node: &Node) -> Type {
    let one = type_of_one(node);
    if is_repeated(node) {
        Type::array(Type::Struct([Field::new(node.name(), one)].into()))
    } else {
        one
    }
}

fn type_of_one(node: &Node) -> Type {
    match (node.get_basic_info().converted_type(), repeated_child(node)) {
        _ if node.is_primitive() => type_of_leaf(node),
        (ConvertedType::LIST, Some(repeated)) => type_of(repeated),
        (ConvertedType::MAP | ConvertedType::MAP_KEY_VALUE, Some(entry))
            if let [key, value] = children(entry) =>
        {
            Type::map(type_of(key), type_of(value))
        }
        _ => Type::Struct(fields(node).into()),
    }
}

fn type_of_leaf(node: &Node) -> Type {
    match (node.get_physical_type(), leaf::type_of(node)) {
        (Physical::INT32, _) => Type::Int,
        (Physical::INT64, _) => Type::BigInt,
        (Physical::FIXED_LEN_BYTE_ARRAY, decimal @ Type::Decimal(..)) => decimal,
        (Physical::BYTE_ARRAY, _)
            if node.get_basic_info().converted_type() == ConvertedType::UTF8 =>
        {
            Type::String
        }
        (Physical::BOOLEAN | Physical::FLOAT | Physical::DOUBLE, ty) => ty,
        _ => Type::Binary,
    }
}

/// Numbers change their type as Java's casts do it.
pub fn adapt(file: &ParquetFile, array: &ArrayRef, node: &Node, to: &Type) -> Result<ArrayRef> {
    let from = type_of_leaf(node);
    let array = &match (&from, array.as_fixed_size_binary_opt()) {
        (Type::Decimal(..), _) => leaf::natural(file, array, node, &from)?,
        (_, Some(bytes)) => Arc::new(bytes.iter().collect::<BinaryViewArray>()),
        _ => array.clone(),
    };
    match (&from, to) {
        (Type::String | Type::Binary, Type::String | Type::Binary) => Ok(array.clone()),
        (Type::Boolean, Type::String) => Ok(printed(array, |row, out| {
            out.extend(array.as_boolean().value(row).to_string().bytes())
        })),
        (Type::Binary, _) if to.is_primitive() => cast(array, &Type::String, to),
        _ if to.is_primitive() && *to != Type::Binary => cast(array, &from, to),
        _ => Err(mismatch(&from, to)),
    }
}
