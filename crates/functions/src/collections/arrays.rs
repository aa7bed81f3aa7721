//! Searching, sorting and combining arrays.

use std::cmp::Ordering;

use arrow::array::{Array, ArrayRef, AsArray};
use foldhash::HashSet;
use skep_base::{Error, Result};
use skep_kernel::lists::{self, Lists};
use skep_kernel::{Operand, map};
use skep_values::Type;

use super::access::{find_field, pick};
use crate::check::Group;
use crate::definition::{Function, Scalar};
use crate::{Call, order};

pub(crate) static FUNCTIONS: &[Function] = &[
    Function::scalar(
        &["array_contains"],
        "array_contains(a, value)",
        "Whether the array holds the value; false if either is NULL.",
        contains,
    ),
    Function::scalar(
        &["array_remove"],
        "array_remove(a, value)",
        "The array without the elements that equal the value.",
        remove,
    ),
    Function::scalar(
        &["array_min"],
        "array_min(a)",
        "The least element that is not NULL.",
        |call| extreme(call, Ordering::Less),
    ),
    Function::scalar(
        &["array_max"],
        "array_max(a)",
        "The greatest element that is not NULL.",
        |call| extreme(call, Ordering::Greater),
    ),
    Function::scalar(
        &["array_slice"],
        "array_slice(a, start, length)",
        "`length` elements from `start`, counted from 0; empty if there are fewer.",
        slice,
    ),
    Function::scalar(
        &["array_distinct"],
        "array_distinct(a)",
        "The array without repeats.",
        |call| set(call, SetOperation::Distinct),
    ),
    Function::scalar(
        &["array_union"],
        "array_union(a, b)",
        "The distinct elements of `a` and then of `b`.",
        |call| set(call, SetOperation::Union),
    ),
    Function::scalar(
        &["array_intersect"],
        "array_intersect(a, b)",
        "The distinct elements of `a` that are in `b`.",
        |call| set(call, SetOperation::Intersect),
    ),
    Function::scalar(
        &["array_except"],
        "array_except(a, b)",
        "The distinct elements of `a` that are not in `b`.",
        |call| set(call, SetOperation::Except),
    ),
    Function::scalar(
        &["sort_array"],
        "sort_array(a)",
        "The array in rising order, NULLs first.",
        sort,
    ),
    Function::scalar(
        &["sort_array_by"],
        "sort_array_by(a, field, ...[, 'ASC' | 'DESC'])",
        "An array of structs, sorted by the named fields.",
        sort_by,
    ),
];

/// Hive converts nothing here: the value must have the very type of the elements.
fn with_element(call: &Call) -> Result<Vec<Type>> {
    call.exactly(2)?;
    let element = call.element(0)?;
    if call.ty(1) != element && *call.ty(1) != Type::Void {
        return Err(call.wrong_type(1, format!("of type {element}")));
    }
    Ok(vec![call.ty(0).clone(), element.clone()])
}

fn contains(call: &Call) -> Result<Scalar> {
    let types = with_element(call)?;
    call.comparable(1)?;
    Ok(Scalar::new(types, Type::Boolean, |args, rows| {
        let arrays = Lists::new(&args[0]);
        let compare = order::rows(arrays.elements(), args[1].array())?;
        Ok(map::test(&[], rows, |row| {
            let mut places = arrays.get(row).unwrap_or_default();
            places.any(|place| compare(place, args[1].index(row)).is_eq()) && !args[1].is_null(row)
        }))
    }))
}

fn remove(call: &Call) -> Result<Scalar> {
    Ok(Scalar::new(with_element(call)?, call.ty(0).clone(), |args, rows| {
        let arrays = Lists::new(&args[0]);
        let compare = order::rows(arrays.elements(), args[1].array())?;
        lists::select(arrays.elements(), rows, &mut |row, chosen| {
            let places =
                arrays.get(row).filter(|places| places.is_empty() || !args[1].is_null(row));
            let Some(places) = places else { return Ok(false) };
            chosen.extend(places.filter(|&place| compare(place, args[1].index(row)).is_ne()));
            Ok(true)
        })
    }))
}

fn extreme(call: &Call, wanted: Ordering) -> Result<Scalar> {
    call.exactly(1)?;
    let element = call.element(0)?.clone();
    call.comparable(0)?;
    Ok(Scalar::new(call.types(), element, move |args, rows| {
        let arrays = Lists::new(&args[0]);
        let elements = arrays.elements();
        let compare = order::rows(elements, elements)?;
        pick(elements, args, rows, |row| {
            let places = arrays.get(row)?.filter(|&place| elements.is_valid(place));
            places.reduce(|best, place| if compare(place, best) == wanted { place } else { best })
        })
    }))
}

fn slice(call: &Call) -> Result<Scalar> {
    call.exactly(3)?;
    call.element(0)?;
    (1..3).try_for_each(|place| call.expect(place, &[Group::Integer]))?;
    let types = vec![call.ty(0).clone(), Type::Int, Type::Int];
    let scalar = Scalar::new(types, call.ty(0).clone(), |args, rows| {
        let (arrays, starts, lengths) =
            (Lists::new(&args[0]), args[1].numbers::<i32>(), args[2].numbers::<i32>());
        lists::select(arrays.elements(), rows, &mut |row, chosen| {
            let places = arrays.get(row).filter(|_| !args[1].is_null(row) && !args[2].is_null(row));
            let Some(places) = places else { return Ok(false) };
            let (start, length) = (i64::from(starts.at(row)), i64::from(lengths.at(row)));
            if !places.is_empty() && start + length <= places.len() as i64 {
                if start < 0 || length < 0 {
                    return Err(Error::execution(
                        "array_slice was given a negative start or length",
                    ));
                }
                chosen.extend(places.skip(start as usize).take(length as usize));
            }
            Ok(true)
        })
    });
    Ok(scalar.fallible())
}

#[derive(Clone, Copy, PartialEq)]
enum SetOperation {
    Distinct,
    Union,
    Intersect,
    Except,
}

fn set(call: &Call, operation: SetOperation) -> Result<Scalar> {
    call.exactly(if operation == SetOperation::Distinct { 1 } else { 2 })?;
    let converter = order::row_converter(call.element(0)?)?;
    if call.args.last().is_some_and(|last| last.ty != *call.ty(0)) {
        return Err(call.wrong_type(1, format!("of type {}", call.ty(0))));
    }
    Ok(Scalar::new(call.types(), call.ty(0).clone(), move |args, rows| {
        let sides: Vec<Lists> = args.iter().map(Lists::new).collect();
        let elements: Vec<&dyn Array> = sides.iter().map(|side| &**side.elements()).collect();
        let all = arrow::compute::concat(&elements).map_err(Error::execution)?;
        let keys =
            converter.convert_columns(std::slice::from_ref(&all)).map_err(Error::internal)?;
        let shift = elements[0].len();
        let (mut seen, mut others) = (HashSet::default(), HashSet::default());
        lists::select(&all, rows, &mut |row, chosen| {
            let right = sides.get(1).map_or(Some(0..0), |side| side.get(row));
            let (Some(left), Some(right)) = (sides[0].get(row), right) else { return Ok(false) };
            let right = right.start + shift..right.end + shift;
            chosen.extend(left);
            if operation == SetOperation::Union {
                chosen.extend(right);
            } else if operation != SetOperation::Distinct {
                others.clear();
                others.extend(right.map(|place| keys.row(place)));
                chosen.retain(|&place| {
                    others.contains(&keys.row(place)) == (operation == SetOperation::Intersect)
                });
            }
            seen.clear();
            chosen.retain(|&place| seen.insert(keys.row(place)));
            Ok(true)
        })
    }))
}

fn sorted(
    arrays: &Lists,
    rows: usize,
    compare: &dyn Fn(usize, usize) -> Ordering,
) -> Result<ArrayRef> {
    lists::select(arrays.elements(), rows, &mut |row, chosen| {
        let Some(places) = arrays.get(row) else { return Ok(false) };
        chosen.extend(places);
        chosen.sort_by(|&one, &two| compare(one, two));
        Ok(true)
    })
}

fn sort(call: &Call) -> Result<Scalar> {
    call.exactly(1)?;
    let element = call.element(0)?.clone();
    if matches!(element, Type::Union(_)) {
        return Err(call.wrong_type(0, "an array of values that have an order"));
    }
    Ok(Scalar::new(call.types(), call.ty(0).clone(), move |args, rows| {
        let arrays = Lists::new(&args[0]);
        sorted(&arrays, rows, &order::typed_rows(arrays.elements(), arrays.elements(), &element)?)
    }))
}

fn sort_by(call: &Call) -> Result<Scalar> {
    call.arity(2..)?;
    let Type::Struct(fields) = call.element(0)? else {
        return Err(call.wrong_type(0, "an array of structs"));
    };
    (1..call.args.len()).try_for_each(|place| call.expect(place, &[Group::Text]))?;
    let fields = fields.clone();
    let kernel = move |args: &[Operand], rows| {
        let arrays = Lists::new(&args[0]);
        if rows == 0 {
            return Ok(args[0].column(0));
        }
        // Hive reads the names once, even where they are columns.
        let mut names: Vec<_> =
            args[1..].iter().map(|name| String::from_utf8_lossy(name.bytes().at(0))).collect();
        let direction = names[1..].last().map(|name| name.trim().to_uppercase());
        let descending = direction.as_deref() == Some("DESC");
        if descending || direction.as_deref() == Some("ASC") {
            names.pop();
        }
        let mut keys = Vec::new();
        for name in &names {
            let place = find_field(&fields, name)?;
            let key = arrays.elements().as_struct().column(place);
            keys.push(order::typed_rows(key, key, &fields[place].ty)?);
        }
        sorted(&arrays, rows, &|one, two| {
            let order = keys.iter().map(|key| key(one, two)).find(|order| order.is_ne());
            order.map_or(Ordering::Equal, |order| if descending { order.reverse() } else { order })
        })
    };
    Ok(Scalar::new(call.types(), call.ty(0).clone(), kernel).fallible())
}
