//! Making arrays, maps and structs.

use arrow::array::new_empty_array;
use skep_base::Result;
use skep_kernel::{Operand, lists};
use skep_values::{Field, Type, Value, coerce, column};

use crate::check::Group;
use crate::definition::{Function, Scalar};
use crate::{Call, order};

pub(crate) static FUNCTIONS: &[Function] = &[
    Function::scalar(
        &["array"],
        "array(a, ...)",
        "An array of the arguments, converted to one type.",
        array,
    ),
    Function::scalar(
        &["map"],
        "map(key, value, ...)",
        "A map in the order written. A repeated key keeps its first place and takes its last value.",
        map,
    ),
    Function::scalar(
        &["struct"],
        "struct(a, ...)",
        "A struct with fields named `col1`, `col2` and so on.",
        unnamed_struct,
    ),
    Function::scalar(
        &["named_struct"],
        "named_struct(name, a, ...)",
        "A struct with the given constant names and values.",
        named_struct,
    ),
];

/// The type to which the arguments at `places` all convert; `string` if all are NULL.
fn common_type(call: &Call, places: impl Iterator<Item = usize>) -> Result<Type> {
    let mut common = Type::Void;
    for place in places {
        common = coerce::common(call.ty(place), &common)
            .ok_or_else(|| call.wrong_type(place, format!("compatible with {common}")))?;
    }
    Ok(if common == Type::Void { Type::String } else { common })
}

fn array(call: &Call) -> Result<Scalar> {
    let count = call.args.len();
    let element = common_type(call, 0..count)?;
    let (types, returns) = (vec![element.clone(); count], Type::array(element.clone()));
    Ok(Scalar::new(types, returns, move |args, rows| {
        let elements = if count == 0 {
            new_empty_array(&element.arrow())
        } else {
            let picks = (0..rows).flat_map(|row| (0..count).map(move |arg| (arg, row)));
            lists::interleave(&args.iter().collect::<Vec<_>>(), picks)?
        };
        lists::from_lengths(elements, &vec![count; rows], None)
    }))
}

fn check_pairs(call: &Call) -> Result<()> {
    if call.args.len().is_multiple_of(2) {
        Ok(())
    } else {
        Err(call.refusal("takes its arguments in pairs"))
    }
}

fn map(call: &Call) -> Result<Scalar> {
    check_pairs(call)?;
    let count = call.args.len();
    (0..count).step_by(2).try_for_each(|place| call.expect(place, &[Group::Primitive]))?;
    let key = common_type(call, (0..count).step_by(2))?;
    let value = common_type(call, (1..count).step_by(2))?;
    let returns = Type::map(key.clone(), value.clone());
    if count == 0 {
        return Ok(Scalar::constant(call, returns, Value::Map(Vec::new())));
    }
    let types = [key, value].into_iter().cycle().take(count).collect();
    Ok(Scalar::new(types, returns, |args, rows| {
        let keys: Vec<&Operand> = args.iter().step_by(2).collect();
        let values: Vec<&Operand> = args[1..].iter().step_by(2).collect();
        let width = keys.len();
        // Constant keys are sorted out once, for all rows.
        let varied_rows = if keys.iter().all(|key| key.is_constant()) { 1 } else { rows };
        let picks = (0..varied_rows).flat_map(|row| (0..width).map(move |pair| (pair, row)));
        let all_keys = lists::interleave(&keys, picks)?;
        let compare = order::rows(&all_keys, &all_keys)?;

        let (mut key_picks, mut value_picks, mut lengths) = (Vec::new(), Vec::new(), Vec::new());
        // The pairs that give each entry its key and its value.
        let mut entries: Vec<(usize, usize)> = Vec::new();
        for row in 0..rows {
            if row < varied_rows {
                entries.clear();
                for pair in 0..width {
                    let is_same =
                        |first: usize| compare(row * width + first, row * width + pair).is_eq();
                    match entries.iter_mut().find(|entry| is_same(entry.0)) {
                        Some(entry) => entry.1 = pair,
                        None => entries.push((pair, pair)),
                    }
                }
            }
            key_picks.extend(entries.iter().map(|entry| (entry.0, row)));
            value_picks.extend(entries.iter().map(|entry| (entry.1, row)));
            lengths.push(entries.len());
        }
        let total = key_picks.len();
        let columns = vec![
            lists::interleave(&keys, key_picks.into_iter())?,
            lists::interleave(&values, value_picks.into_iter())?,
        ];
        lists::from_lengths(column::structure(columns, None, total), &lengths, None)
    }))
}

fn unnamed_struct(call: &Call) -> Result<Scalar> {
    let fields = (1..).zip(call.types()).map(|(number, ty)| Field::new(format!("col{number}"), ty));
    Ok(Scalar::new(call.types(), Type::Struct(fields.collect()), |args, rows| {
        Ok(column::structure(args.iter().map(|arg| arg.column(rows)).collect(), None, rows))
    }))
}

fn named_struct(call: &Call) -> Result<Scalar> {
    check_pairs(call)?;
    let mut fields = Vec::new();
    for place in (0..call.args.len()).step_by(2) {
        let name = match call.constant(place)? {
            Value::Bytes(name) => String::from_utf8_lossy(name).to_lowercase(),
            Value::Int(number) => number.to_string(),
            _ => return Err(call.wrong_type(place, "a string that names a field")),
        };
        fields.push(Field::new(name, call.ty(place + 1).clone()));
    }
    Ok(Scalar::new(call.types(), Type::Struct(fields.into()), |args, rows| {
        Ok(column::structure(
            args.iter().skip(1).step_by(2).map(|arg| arg.column(rows)).collect(),
            None,
            rows,
        ))
    }))
}
