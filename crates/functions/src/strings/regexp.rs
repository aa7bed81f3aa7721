//! Functions of Java's regular expressions.

use std::ops::Range;

use arrow::array::{ArrayRef, AsArray};
use arrow::buffer::NullBuffer;
use bstr::ByteSlice;
use foldhash::HashMap;
use memchr::memmem::Finder;
use skep_base::{Error, Result};
use skep_kernel::{Operand, lists, map};
use skep_values::regex::{JavaRegex, Searcher};
use skep_values::{Type, Value, column};

use super::Compiled;
use crate::Call;
use crate::definition::{Function, Scalar};

pub(crate) static FUNCTIONS: &[Function] = &[
    Function::scalar(
        &["rlike", "regexp"],
        "text RLIKE regex",
        "Whether the expression matches anywhere in the text; false if it is empty.",
        rlike,
    ),
    Function::scalar(
        &["regexp_extract"],
        "regexp_extract(text, regex[, group])",
        "A group of the first match, 1 unless given; 0 is the whole match. Empty if nothing matches.",
        extract,
    ),
    Function::scalar(
        &["regexp_replace"],
        "regexp_replace(text, regex, replacement)",
        "The text with each match replaced. `$1` stands for a group, and a backslash quotes.",
        replace,
    ),
    Function::scalar(
        &["split"],
        "split(text, regex)",
        "An array of the pieces between matches, empty ones included.",
        split,
    ),
    Function::scalar(
        &["str_to_map"],
        "str_to_map(text[, entry_regex[, key_regex]])",
        "A map of the text cut into entries at `,` and into key and value at `:`, or at the given expressions; empty for NULL.",
        str_to_map,
    ),
];

fn searcher(source: &[u8]) -> Result<Searcher> {
    Ok(JavaRegex::new(&source.to_str_lossy())?.searcher())
}

/// A constant pattern, the second argument, is compiled at once, so that a bad one is refused with the statement. Any other
/// may turn out bad later.
fn with_pattern<T: Send + 'static>(
    call: &Call,
    types: Vec<Type>,
    returns: Type,
    compile: fn(&[u8]) -> Result<T>,
    kernel: fn(&mut Compiled<T>, &[Operand], usize) -> Result<ArrayRef>,
) -> Result<Scalar> {
    let mut patterns = Compiled::new(compile);
    let source = call.args[1].constant.as_ref().and_then(Value::as_bytes);
    source.map(|source| patterns.get(source)).transpose()?;
    let scalar = Scalar::new(types, returns, move |args, rows| kernel(&mut patterns, args, rows));
    Ok(if source.is_some() { scalar } else { scalar.fallible() })
}

fn rlike(call: &Call) -> Result<Scalar> {
    call.exactly(2)?;
    with_pattern(call, call.strings()?, Type::Boolean, searcher, |patterns, args, rows| {
        let (texts, sources) = (args[0].bytes(), args[1].bytes());
        map::try_rows(args, rows, |row| {
            let source = sources.at(row);
            Ok(Some(!source.is_empty() && patterns.get(source)?.regex().is_match(texts.at(row))?))
        })
    })
}

fn extract(call: &Call) -> Result<Scalar> {
    let types =
        call.overload(&[&[Type::String, Type::String], &[Type::String, Type::String, Type::Int]])?;
    let scalar = with_pattern(call, types, Type::String, searcher, |patterns, args, rows| {
        let (sources, groups) = (args[1].bytes(), args.get(2).map(Operand::numbers::<i32>));
        let mut find = |row, text: &[u8]| {
            let (searcher, group) =
                (patterns.get(sources.at(row))?, groups.map_or(1, |groups| groups.at(row)));
            if searcher.find_at(text, 0)?.is_none() {
                return Ok(Some(0..0));
            }
            match usize::try_from(group) {
                Ok(group) if group <= searcher.regex().groups() => Ok(searcher.group(group)),
                _ => Err(Error::execution(format!(
                    "the regular expression '{}' has no group {group}",
                    searcher.regex().pattern()
                ))),
            }
        };
        let mut outcome = Ok(());
        let pieces = map::pieces(args, rows, |row, text| {
            outcome.as_ref().ok()?;
            find(row, text).map_err(|error| outcome = Err(error)).ok()?
        });
        outcome.map(|()| pieces)
    });
    scalar.map(Scalar::fallible)
}

fn replace(call: &Call) -> Result<Scalar> {
    let types = call.implicit(&[Type::String, Type::String, Type::String])?;
    let scalar = with_pattern(call, types, Type::String, searcher, |patterns, args, rows| {
        let (texts, sources, replacements) = (args[0].bytes(), args[1].bytes(), args[2].bytes());
        map::try_text(args, rows, |row, out| {
            patterns
                .get(sources.at(row))?
                .replace(texts.at(row), replacements.at(row), out)
                .map(|()| true)
        })
    })?;
    let replacement = call.args[2].constant.as_ref().and_then(Value::as_bytes);
    Ok(if replacement.is_some_and(|text| text.find_byteset(b"$\\").is_none()) {
        scalar
    } else {
        scalar.fallible()
    })
}

/// Most separators are plain text, which needs no regular expression.
enum Separator {
    Byte(u8),
    Text(Box<Finder<'static>>),
    Regex(Box<Searcher>),
}

impl Separator {
    fn new(source: &[u8]) -> Result<Self> {
        Ok(match plain_text(source).as_deref() {
            Some([byte]) => Separator::Byte(*byte),
            Some(text @ [_, ..]) => Separator::Text(Finder::new(text).into_owned().into()),
            _ => Separator::Regex(searcher(source)?.into()),
        })
    }

    /// As `Pattern.split` with a limit of -1, or of 2 if `once`.
    fn split(&mut self, text: &[u8], once: bool, pieces: &mut Vec<Range<usize>>) -> Result<()> {
        pieces.clear();
        let (mut start, most) = (0, if once { 1 } else { usize::MAX });
        let mut cut = |place, width| {
            pieces.push(start..place);
            start = place + width;
        };
        match self {
            Separator::Byte(byte) if once => {
                memchr::memchr(*byte, text).into_iter().for_each(|place| cut(place, 1))
            }
            // Pieces are short, so one test of 16 bytes finds several, where `memchr` starts anew for each.
            Separator::Byte(byte) => {
                let (blocks, rest) = text.as_chunks::<16>();
                let marks = |bytes: &[u8]| {
                    (0..)
                        .zip(bytes)
                        .fold(0_u16, |all, (bit, it)| all | u16::from(it == byte) << bit)
                };
                for (block, mut found) in
                    blocks.iter().map(|block| marks(block)).chain([marks(rest)]).enumerate()
                {
                    while found != 0 {
                        cut(16 * block + found.trailing_zeros() as usize, 1);
                        found &= found - 1;
                    }
                }
            }
            Separator::Text(finder) => finder
                .find_iter(text)
                .take(most)
                .for_each(|place| cut(place, finder.needle().len())),
            Separator::Regex(searcher) => {
                return searcher.split(text, if once { 2 } else { -1 }, pieces);
            }
        }
        pieces.push(start..text.len());
        Ok(())
    }
}

/// The one text that an expression matches, if it has nothing but plain and quoted characters.
fn plain_text(mut source: &[u8]) -> Option<Vec<u8>> {
    let mut text = Vec::new();
    loop {
        let byte;
        (byte, source) = match source {
            [] => return Some(text),
            [b'\\', b't', rest @ ..] => (b'\t', rest),
            [b'\\', quoted, rest @ ..] if quoted.is_ascii_punctuation() => (*quoted, rest),
            [byte, rest @ ..] if !br"\.$|()[]{}^?*+".contains(byte) => (*byte, rest),
            _ => return None,
        };
        text.push(byte);
    }
}

fn split(call: &Call) -> Result<Scalar> {
    call.exactly(2)?;
    let types = call.converted(&[Type::String])?;
    with_pattern(
        call,
        types,
        Type::array(Type::String),
        Separator::new,
        |separators, args, rows| {
            let (texts, sources, nulls) =
                (args[0].array().as_binary_view(), args[1].bytes(), map::nulls(args, rows));
            let (mut pieces, mut views, mut lengths) = (Vec::new(), Vec::new(), vec![0; rows]);
            for row in
                (0..rows).filter(|&row| nulls.as_ref().is_none_or(|nulls| nulls.is_valid(row)))
            {
                let index = args[0].index(row);
                separators.get(sources.at(row))?.split(texts.value(index), false, &mut pieces)?;
                lengths[row] = pieces.len();
                views.extend(pieces.drain(..).map(|piece| map::piece(texts, index, piece)));
            }
            lists::from_lengths(map::with_views(texts, views, None), &lengths, nulls)
        },
    )
}

fn str_to_map(call: &Call) -> Result<Scalar> {
    call.arity(1..=3)?;
    let [mut outer, mut inner] = [(); 2].map(|()| Compiled::new(Separator::new));
    let scalar =
        Scalar::new(call.strings()?, Type::map(Type::String, Type::String), move |args, rows| {
            let texts = args[0].array().as_binary_view();
            let [outer_sources, inner_sources] =
                [1, 2].map(|place| args.get(place).map(Operand::bytes));
            let (mut entries, mut parts, mut places) = (Vec::new(), Vec::new(), HashMap::default());
            let (mut keys, mut values, mut lengths) = (Vec::new(), Vec::new(), vec![0; rows]);
            for row in (0..rows).filter(|&row| !args[0].is_null(row)) {
                let index = args[0].index(row);
                let text = texts.value(index);
                outer
                    .get(outer_sources.and_then(|sources| sources.get(row)).unwrap_or(b","))?
                    .split(text, false, &mut entries)?;
                while !text.is_empty() && entries.pop_if(|entry| entry.start == entry.end).is_some()
                {
                }
                let separator = inner
                    .get(inner_sources.and_then(|sources| sources.get(row)).unwrap_or(b":"))?;
                places.clear();
                for entry in &entries {
                    separator.split(&text[entry.clone()], true, &mut parts)?;
                    let mut parts =
                        parts.iter().map(|part| entry.start + part.start..entry.start + part.end);
                    let (key, value) = (parts.next().unwrap_or_default(), parts.next());
                    let place = *places.entry(&text[key.clone()]).or_insert(keys.len());
                    if place == keys.len() {
                        keys.push(map::piece(texts, index, key));
                        values.push(None);
                    }
                    values[place] = value.map(|value| map::piece(texts, index, value));
                }
                lengths[row] = places.len();
            }
            let (total, nulls): (_, NullBuffer) =
                (keys.len(), values.iter().map(Option::is_some).collect());
            let values = map::with_views(
                texts,
                values.into_iter().map(Option::unwrap_or_default).collect(),
                Some(nulls),
            );
            lists::from_lengths(
                column::structure(vec![map::with_views(texts, keys, None), values], None, total),
                &lengths,
                None,
            )
        });
    Ok(scalar.fallible())
}
