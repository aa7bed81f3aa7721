//! Measuring text, and finding and replacing plain text in it.

use arrow::array::AsArray;

use skep_base::Result;
use skep_kernel::{Operand, map};
use skep_values::{Type, Value};

use super::{chars, find};
use crate::Call;
use crate::check::Group;
use crate::definition::{Function, Scalar};

pub(crate) static FUNCTIONS: &[Function] = &[
    Function::scalar(
        &["length"],
        "length(text)",
        "The number of characters, or of bytes in a binary.",
        |call| length(call, call.args.iter().all(|arg| arg.ty != Type::Binary)),
    ),
    Function::scalar(
        &["character_length", "char_length"],
        "character_length(text)",
        "The number of characters.",
        |call| length(call, true),
    ),
    Function::scalar(&["octet_length"], "octet_length(text)", "The number of bytes.", |call| {
        length(call, false)
    }),
    Function::scalar(
        &["instr"],
        "instr(text, part[, start[, n]])",
        "The place, from 1, of the `n`th occurrence of `part`, or 0. A negative `start` searches backwards.",
        instr,
    ),
    Function::scalar(
        &["locate", "position"],
        "locate(part, text[, start])",
        "The place, from 1, at which `part` first occurs, or 0.",
        locate,
    ),
    Function::scalar(
        &["find_in_set"],
        "find_in_set(text, list)",
        "The place, from 1, of the text in a list that commas separate, or 0.",
        find_in_set,
    ),
    Function::scalar(
        &["replace"],
        "replace(text, old, new)",
        "The text with each `old` replaced.",
        replace,
    ),
    Function::scalar(
        &["translate"],
        "translate(text, from, to)",
        "The text with each character of `from` replaced by the one at the same place in `to`, or dropped if there is none.",
        translate,
    ),
    Function::scalar(
        &["levenshtein"],
        "levenshtein(a, b)",
        "The fewest insertions, deletions and changes of a character that turn `a` into `b`.",
        levenshtein,
    ),
];

fn length(call: &Call, in_characters: bool) -> Result<Scalar> {
    call.exactly(1)?;
    call.expect(0, &[Group::Text, Group::Binary, Group::Void])?;
    Ok(Scalar::new(vec![Type::String], Type::Int, move |args, rows| {
        let text = args[0].bytes();
        let views = args[0].array().as_binary_view().views();
        Ok(map::rows(args, rows, |row| {
            // A view starts with the length in bytes, and holds short text itself, padded with zeros.
            let view = views[args[0].index(row)];
            let is_short_ascii = view as u32 <= 12 && view & u128::from_ne_bytes([0x80; 16]) == 0;
            Some(if in_characters && !is_short_ascii {
                chars::count(text.at(row)) as i32
            } else {
                view as i32
            })
        }))
    }))
}

/// The number at a row of an optional argument of type `int`.
fn optional_int(arg: Option<&Operand>, default: i32) -> impl Fn(usize) -> i32 {
    let numbers = arg.map(Operand::numbers::<i32>);
    move |row| numbers.map_or(default, |numbers| numbers.at(row))
}

fn instr(call: &Call) -> Result<Scalar> {
    call.arity(2..=4)?;
    (2..4).try_for_each(|place| call.expect_int(place))?;
    if call.args.get(3).is_some_and(|arg| matches!(arg.constant, Some(Value::Int(..=0)))) {
        return Err(call.refusal("needs a positive number of occurrences"));
    }
    Ok(Scalar::new(
        call.converted(&[Type::String, Type::String, Type::Int])?,
        Type::Int,
        |args, rows| {
            let (texts, parts) = (args[0].bytes(), args[1].bytes());
            let (starts, counts) = (optional_int(args.get(2), 1), optional_int(args.get(3), 1));
            let zero_finds_nothing = args.get(2).is_some_and(|start| !start.is_constant());
            let (mut text_units, mut part_units) = (Vec::new(), Vec::new());
            Ok(map::rows(&args[..args.len().min(3)], rows, |row| {
                let (text, part, start) = (texts.at(row), parts.at(row), starts(row));
                if start == 0 && zero_finds_nothing {
                    return Some(0);
                }
                if args.get(3).is_some_and(|counts| counts.is_null(row)) {
                    return None;
                }
                let skipped = usize::try_from(counts(row)).ok()?.checked_sub(1)?;
                let place = if start == 1 && skipped == 0 && text.is_ascii() {
                    find(text, part).filter(|_| !text.is_empty())
                } else {
                    chars::to_units(text, &mut text_units);
                    chars::to_units(part, &mut part_units);
                    occurrence(&text_units, &part_units, start, skipped)
                };
                Some(place.map_or(0, |place| place as i32 + 1))
            }))
        },
    ))
}

fn occurrence(text: &[u16], part: &[u16], start: i32, skipped: usize) -> Option<usize> {
    let is_there = |place: &usize| text[*place..].starts_with(part);
    if start > 0 {
        (start as usize - 1..text.len()).filter(is_there).nth(skipped)
    } else {
        (0..=text.len().checked_sub(start.unsigned_abs() as usize)?)
            .rev()
            .filter(is_there)
            .nth(skipped)
    }
}

fn locate(call: &Call) -> Result<Scalar> {
    call.arity(2..=3)?;
    Ok(Scalar::new(
        call.converted(&[Type::String, Type::String, Type::Int])?,
        Type::Int,
        |args, rows| {
            let (parts, texts, starts) =
                (args[0].bytes(), args[1].bytes(), optional_int(args.get(2), 1));
            let place = |row| {
                let (part, text) = (parts.at(row), texts.at(row));
                let skipped = usize::try_from(starts(row)).ok()?.checked_sub(1)?;
                if args.get(2).is_some_and(|start| start.is_null(row))
                    || skipped + part.len() > text.len()
                {
                    return None;
                }
                let from = if part.is_empty() { 0 } else { chars::bytes_of(text, 0..skipped).end };
                Some(chars::count(&text[..from + find(&text[from..], part)?]))
            };
            Ok(map::rows(&args[..2], rows, |row| {
                Some(place(row).map_or(0, |place| place as i32 + 1))
            }))
        },
    ))
}

fn find_in_set(call: &Call) -> Result<Scalar> {
    Ok(Scalar::new(call.implicit(&[Type::String, Type::String])?, Type::Int, |args, rows| {
        let (texts, lists) = (args[0].bytes(), args[1].bytes());
        Ok(map::rows(args, rows, |row| {
            let place =
                lists.at(row).split(|&byte| byte == b',').position(|item| item == texts.at(row));
            Some(place.map_or(0, |place| place as i32 + 1))
        }))
    }))
}

fn replace(call: &Call) -> Result<Scalar> {
    Ok(Scalar::new(
        call.implicit(&[Type::String, Type::String, Type::String])?,
        Type::String,
        |args, rows| {
            let (texts, olds, news) = (args[0].bytes(), args[1].bytes(), args[2].bytes());
            map::text(args, rows, |row, out| {
                let (mut text, old, new) = (texts.at(row), olds.at(row), news.at(row));
                if old.is_empty() {
                    chars::split(text)
                        .flat_map(|character| [new, character])
                        .for_each(|part| out.extend_from_slice(part));
                    text = new;
                } else {
                    while let Some(place) = find(text, old) {
                        out.extend_from_slice(&text[..place]);
                        out.extend_from_slice(new);
                        text = &text[place + old.len()..];
                    }
                }
                out.extend_from_slice(text);
                true
            })
        },
    ))
}

fn translate(call: &Call) -> Result<Scalar> {
    call.exactly(3)?;
    Ok(Scalar::new(call.strings()?, Type::String, |args, rows| {
        let (texts, froms, tos) = (args[0].bytes(), args[1].bytes(), args[2].bytes());
        let (mut last, mut is_bytewise) = (None, false);
        // What each character becomes: those of one byte by their value, and the others in a list.
        let (mut short, mut long): ([Option<&[u8]>; 256], Vec<_>) = ([None; 256], Vec::new());
        map::text(args, rows, |row, out| {
            let (from, to) = (froms.at(row), tos.at(row));
            if last.replace((from, to)) != Some((from, to)) {
                is_bytewise = from.is_ascii() && to.is_ascii() && from.len() <= to.len();
                short.fill(None);
                long.clear();
                for (old, new) in
                    chars::split(from).zip(chars::split(to).chain(std::iter::repeat(&b""[..])))
                {
                    match old {
                        [byte] => _ = short[usize::from(*byte)].get_or_insert(new),
                        _ => long.push((old, new)),
                    }
                }
            }
            if is_bytewise {
                out.extend(
                    texts
                        .at(row)
                        .iter()
                        .map(|&byte| short[usize::from(byte)].map_or(byte, |new| new[0])),
                );
                return true;
            }
            for character in chars::split(texts.at(row)) {
                let new = match character {
                    [byte] => short[usize::from(*byte)],
                    _ => long.iter().find(|(old, _)| *old == character).map(|(_, new)| *new),
                };
                out.extend(new.unwrap_or(character));
            }
            true
        })
    }))
}

fn levenshtein(call: &Call) -> Result<Scalar> {
    call.exactly(2)?;
    Ok(Scalar::new(call.strings()?, Type::Int, |args, rows| {
        let (lefts, rights) = (args[0].bytes(), args[1].bytes());
        let (mut left, mut right) = (Vec::new(), Vec::new());
        Ok(map::rows(args, rows, |row| {
            chars::to_units(lefts.at(row), &mut left);
            chars::to_units(rights.at(row), &mut right);
            Some(strsim::generic_levenshtein(&left, &right) as i32)
        }))
    }))
}
