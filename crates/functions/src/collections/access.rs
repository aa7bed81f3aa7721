//! Taking arrays, maps and structs apart.

use arrow::array::{ArrayRef, AsArray, UInt32Array};
use skep_base::{Error, Result, did_you_mean};
use skep_kernel::lists::{self, Lists};
use skep_kernel::{Operand, map};
use skep_values::{Field, Type, Value, coerce};

use crate::definition::{Bind, Function, Scalar};
use crate::{Arg, BoundScalar, Call, order};

pub(crate) static FUNCTIONS: &[Function] = &[
    Function::scalar(
        &["index"],
        "a[i], m[key]",
        "The element of an array, counted from 0, or the value in a map; NULL if there is none.",
        index,
    ),
    Function::scalar(
        &["size"],
        "size(collection)",
        "The number of elements of an array or map; -1 for NULL.",
        size,
    ),
    Function::scalar(
        &["map_keys"],
        "map_keys(m)",
        "An array of the keys, in the map's order; empty for NULL.",
        |call| map_side(call, 0),
    ),
    Function::scalar(
        &["map_values"],
        "map_values(m)",
        "An array of the values, in the map's order; empty for NULL.",
        |call| map_side(call, 1),
    ),
    Function::unlisted(&["."], Bind::Scalar(struct_field)),
];

/// `s.name`, where `ty` is a struct or an array of them.
pub fn field(ty: &Type, name: &str) -> Result<BoundScalar> {
    // The name rides in the constant of the one argument, so that the call has no second operand.
    let args = vec![Arg { ty: ty.clone(), constant: Some(Value::text(name)) }];
    crate::scalar(Call { name: ".".into(), args, environment: Default::default() })
}

/// The place of the field of that name, in any case.
pub(super) fn find_field(fields: &[Field], name: &str) -> Result<usize> {
    fields.iter().position(|field| field.name.eq_ignore_ascii_case(name)).ok_or_else(|| {
        let hint = did_you_mean(name, fields.iter().map(|field| field.name.as_str()));
        Error::semantic(format!("the struct has no field {name}{hint}"))
    })
}

fn struct_field(call: &Call) -> Result<Scalar> {
    let name = String::from_utf8_lossy(call.constant(0)?.as_bytes().unwrap_or_default());
    let (ty, in_array) = match call.ty(0) {
        Type::Array(element) => (&**element, true),
        ty => (ty, false),
    };
    let Type::Struct(fields) = ty else {
        let found = call.ty(0);
        return Err(Error::semantic(format!(
            ".{name} needs a struct or an array of structs, not {found}"
        )));
    };
    let place = find_field(fields, &name)?;
    let ty = fields[place].ty.clone();
    Ok(if in_array {
        Scalar::new(call.types(), Type::array(ty), move |args, rows| {
            let arrays = Lists::new(&args[0]);
            Ok(arrays.with_elements(lists::field(arrays.elements(), place)?).column(rows))
        })
    } else {
        Scalar::new(call.types(), ty, move |args, rows| lists::field(&args[0].column(rows), place))
    })
}

fn index(call: &Call) -> Result<Scalar> {
    call.exactly(2)?;
    let (collection, given) = (call.ty(0).clone(), call.ty(1));
    match call.ty(0) {
        Type::Array(element) if coerce::is_implicit(given, &Type::Int) => {
            Ok(Scalar::new(vec![collection, Type::Int], (**element).clone(), element_at))
        }
        Type::Map(key, value) if coerce::is_implicit(given, key) => {
            Ok(Scalar::new(vec![collection, (**key).clone()], (**value).clone(), value_at))
        }
        Type::Array(_) => {
            Err(Error::semantic(format!("the index of an array must be an int, not {given}")))
        }
        Type::Map(key, _) => {
            Err(Error::semantic(format!("the keys of this map are of type {key}, not {given}")))
        }
        _ => Err(Error::semantic(format!("[] needs an array or a map, not {collection}"))),
    }
}

/// For each row without NULL arguments, the one of `values` whose place `find` gives.
pub(super) fn pick(
    values: &ArrayRef,
    args: &[Operand],
    rows: usize,
    mut find: impl FnMut(usize) -> Option<usize>,
) -> Result<ArrayRef> {
    let nulls = map::nulls(args, rows);
    let places = (0..rows).map(|row| {
        let is_given = nulls.as_ref().is_none_or(|nulls| nulls.is_valid(row));
        if is_given { find(row).map(|place| place as u32) } else { None }
    });
    lists::take(values, &places.collect::<UInt32Array>())
}

fn element_at(args: &[Operand], rows: usize) -> Result<ArrayRef> {
    let (arrays, indexes) = (Lists::new(&args[0]), args[1].numbers::<i32>());
    pick(arrays.elements(), args, rows, |row| {
        arrays.get(row)?.nth(usize::try_from(indexes.at(row)).ok()?)
    })
}

fn value_at(args: &[Operand], rows: usize) -> Result<ArrayRef> {
    let maps = Lists::new(&args[0]);
    let entries = maps.elements().as_struct();
    let compare = order::rows(entries.column(0), args[1].array())?;
    pick(entries.column(1), args, rows, |row| {
        maps.get(row)?.find(|&entry| compare(entry, args[1].index(row)).is_eq())
    })
}

fn size(call: &Call) -> Result<Scalar> {
    call.exactly(1)?;
    match call.ty(0) {
        Type::Void => Ok(Scalar::constant(call, Type::Int, Value::Int(-1))),
        Type::Array(_) | Type::Map(..) => Ok(Scalar::new(call.types(), Type::Int, |args, rows| {
            let lists = Lists::new(&args[0]);
            Ok(map::rows(&[], rows, |row| {
                Some(lists.get(row).map_or(-1, |places| places.len() as i32))
            }))
        })),
        _ => Err(call.wrong_type(0, "an array or a map")),
    }
}

fn map_side(call: &Call, side: usize) -> Result<Scalar> {
    call.exactly(1)?;
    let Type::Map(key, value) = call.ty(0) else { return Err(call.wrong_type(0, "a map")) };
    Ok(Scalar::new(call.types(), Type::Array([key, value][side].clone()), move |args, rows| {
        let maps = Lists::new(&args[0]);
        lists::select(maps.elements().as_struct().column(side), rows, &mut |row, chosen| {
            chosen.extend(maps.get(row).unwrap_or_default());
            Ok(true)
        })
    }))
}
