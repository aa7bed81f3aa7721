//! Functions that give a piece of their text, which shares its memory.

use std::ops::Range;

use bstr::ByteSlice;
use skep_base::Result;
use skep_kernel::map;
use skep_values::Type;

use super::{chars, find};
use crate::Call;
use crate::check::Group;
use crate::definition::{Function, Scalar};

pub(crate) static FUNCTIONS: &[Function] = &[
    Function::scalar(
        &["substr", "substring", "mid"],
        "substr(text, start[, length])",
        "The characters, or the bytes of a binary, from `start`: 1 is the first, and -1 the last.",
        substr,
    ),
    Function::scalar(
        &["substring_index"],
        "substring_index(text, delimiter, n)",
        "The text before the `n`th delimiter or, for a negative `n`, after the one that far from the end.",
        substring_index,
    ),
    Function::scalar(
        &["trim"],
        "trim(text[, characters])",
        "The text without spaces, or the given characters, at either end.",
        |call| trim(call, true, true),
    ),
    Function::scalar(
        &["ltrim"],
        "ltrim(text[, characters])",
        "The text without spaces, or the given characters, at its start.",
        |call| trim(call, true, false),
    ),
    Function::scalar(
        &["rtrim"],
        "rtrim(text[, characters])",
        "The text without spaces, or the given characters, at its end.",
        |call| trim(call, false, true),
    ),
];

/// The places that `substr` takes from `size` of them.
#[inline]
fn window(size: usize, start: i32, length: i32) -> Range<usize> {
    let distance = start.unsigned_abs() as usize;
    if length <= 0 || distance > size {
        return 0..0;
    }
    let first = if start < 0 { size - distance } else { distance.saturating_sub(1) };
    first..size.min(first + length as usize)
}

fn substr(call: &Call) -> Result<Scalar> {
    use Type::{BigInt, Binary, String};
    let types = call.overload(&[
        &[String, BigInt],
        &[String, BigInt, BigInt],
        &[Binary, BigInt],
        &[Binary, BigInt, BigInt],
    ])?;
    let is_binary = types[0] == Binary;
    // Hive's vectorised code, which takes a column and constant positions, counts code points. Its other code
    // counts UTF-16 units.
    let is_vectorised =
        call.args[0].constant.is_none() && call.args[1..].iter().all(|arg| arg.constant.is_some());
    Ok(Scalar::new(types.clone(), types[0].clone(), move |args, rows| {
        let (starts, lengths) =
            (args[1].numbers::<i64>(), args.get(2).map(|length| length.numbers::<i64>()));
        let bounds = |row| {
            let length = lengths.map_or(Ok(i32::MAX), |lengths| i32::try_from(lengths.at(row)));
            Some((i32::try_from(starts.at(row)).ok()?, length.ok()?))
        };
        let mut has_pairs = false;
        let pieces = map::pieces(args, rows, |row, text| {
            let (start, length) = bounds(row)?;
            if is_binary || text.is_ascii() {
                return Some(window(text.len(), start, length));
            }
            has_pairs |= text.iter().any(|&byte| byte >= 0xF0);
            Some(chars::bytes_of(text, window(chars::count(text), start, length)))
        });
        if is_vectorised || !has_pairs {
            return Ok(pieces);
        }
        let (text, mut units) = (args[0].bytes(), Vec::new());
        map::text(args, rows, |row, out| {
            let Some((start, length)) = bounds(row) else { return false };
            chars::to_units(text.at(row), &mut units);
            chars::push_units(units[window(units.len(), start, length)].iter().copied(), out);
            true
        })
    }))
}

fn substring_index(call: &Call) -> Result<Scalar> {
    call.exactly(3)?;
    (0..2).try_for_each(|place| call.expect(place, &[Group::Text, Group::Void]))?;
    call.expect_int(2)?;
    Ok(Scalar::new(vec![Type::String, Type::String, Type::Int], Type::String, |args, rows| {
        let (delimiters, counts) = (args[1].bytes(), args[2].numbers::<i32>());
        // Hive looks at the arguments in turn, so an empty one hides a later NULL.
        Ok(map::pieces(&args[..1], rows, |row, text| {
            if text.is_empty() || delimiters.get(row)?.is_empty() {
                return Some(0..0);
            }
            let count = (!args[2].is_null(row)).then(|| counts.at(row))?;
            Some(up_to_delimiter(text, delimiters.at(row), count).unwrap_or(0..text.len()))
        }))
    }))
}

/// Delimiters may overlap, and only the first character of the last one is cut off, as in `GenericUDFSubstringIndex`.
fn up_to_delimiter(text: &[u8], delimiter: &[u8], count: i32) -> Option<Range<usize>> {
    if count >= 0 {
        let (mut from, mut found) = (0, 0);
        for _ in 0..count {
            found = from + find(&text[from..], delimiter)?;
            from = found + 1;
        }
        return Some(0..found);
    }
    let (mut end, mut found) = (text.len(), 0);
    for _ in count..0 {
        found = text[..end].rfind(delimiter)?;
        end = found + delimiter.len() - 1;
    }
    Some(found + chars::first_width(delimiter)..text.len())
}

fn trim(call: &Call, at_start: bool, at_end: bool) -> Result<Scalar> {
    call.arity(1..=2)?;
    Ok(Scalar::new(call.strings()?, Type::String, move |args, rows| {
        let sets = args.get(1).map(|set| set.bytes());
        Ok(map::pieces(args, rows, |row, text| {
            let set = sets.map_or(&b" "[..], |sets| sets.at(row));
            let start = if at_start { run_length(set, text.iter(), chars::split(text)) } else { 0 };
            let rest = &text[start..];
            let cut = if at_end {
                run_length(set, rest.iter().rev(), chars::split(rest).rev())
            } else {
                0
            };
            Some(start..text.len() - cut)
        }))
    }))
}

/// The number of leading bytes that belong to characters of `set`.
#[inline]
fn run_length<'a>(
    set: &[u8],
    bytes: impl Iterator<Item = &'a u8>,
    characters: impl Iterator<Item = &'a [u8]>,
) -> usize {
    match set {
        [only] => bytes.take_while(|&byte| byte == only).count(),
        _ => characters
            .take_while(|&one| chars::split(set).any(|other| other == one))
            .map(<[u8]>::len)
            .sum(),
    }
}
