//! Functions of the single characters of a text: their case, order, codes and sounds.

use bstr::ByteSlice;
use skep_base::Result;
use skep_kernel::{Number, map};
use skep_values::Type;

use super::{chars, converter};
use crate::Call;
use crate::definition::{Function, Scalar};

pub(crate) static FUNCTIONS: &[Function] = &[
    Function::scalar(&["lower", "lcase"], "lower(text)", "The text in lower case.", |call| {
        recase(call, push_lower)
    }),
    Function::scalar(&["upper", "ucase"], "upper(text)", "The text in upper case.", |call| {
        recase(call, push_upper)
    }),
    Function::scalar(
        &["initcap"],
        "initcap(text)",
        "The text in lower case, but for the first letter and each one after white space.",
        initcap,
    ),
    Function::scalar(&["reverse"], "reverse(text)", "The characters in reverse order.", reverse),
    Function::scalar(
        &["ascii"],
        "ascii(text)",
        "The first byte, as a signed number; 0 for empty text.",
        ascii,
    ),
    Function::scalar(
        &["chr"],
        "chr(n)",
        "The character whose code is `n` modulo 256; empty for a negative `n`.",
        chr,
    ),
    Function::scalar(
        &["soundex"],
        "soundex(text)",
        "The American Soundex code; NULL if the text has letters outside English.",
        soundex,
    ),
];

fn push_lower(text: &[u8], out: &mut Vec<u8>) {
    if text.is_ascii() {
        return out.extend(text.iter().map(u8::to_ascii_lowercase));
    }
    // A sigma depends on its neighbours, so whole runs are converted.
    for run in text.utf8_chunks() {
        out.extend_from_slice(run.valid().to_lowercase().as_bytes());
        out.extend_from_slice(run.invalid());
    }
}

fn push_upper(text: &[u8], out: &mut Vec<u8>) {
    if text.is_ascii() {
        out.extend(text.iter().map(u8::to_ascii_uppercase));
    } else {
        text.to_uppercase_into(out);
    }
}

fn recase(call: &Call, push: fn(&[u8], &mut Vec<u8>)) -> Result<Scalar> {
    call.exactly(1)?;
    let types = call.converted(&[Type::String])?;
    let (returns, limit) = match *call.ty(0) {
        Type::Char(length) | Type::Varchar(length) => (call.ty(0).clone(), length as usize),
        _ => (Type::String, usize::MAX),
    };
    Ok(converter(types, returns, move |text, out| {
        push(text, out);
        if out.len() > limit {
            out.truncate(chars::bytes_of(out, 0..limit).end);
        }
        true
    }))
}

fn initcap(call: &Call) -> Result<Scalar> {
    call.exactly(1)?;
    let mut lower = Vec::new();
    Ok(converter(call.strings()?, Type::String, move |text, out| {
        lower.clear();
        push_lower(text, &mut lower);
        for word in lower.split_inclusive(|byte| matches!(byte, b'\t'..=b'\r' | 0x1C..=b' ')) {
            let (first, width) = bstr::decode_utf8(word);
            // A letter with no capital of one character, such as ß, stays.
            match first.map(char::to_uppercase).filter(|capital| capital.len() == 1) {
                Some(capital) => capital.for_each(|capital| chars::push(capital, out)),
                None => out.extend_from_slice(&word[..width]),
            }
            out.extend_from_slice(&word[width..]);
        }
        true
    }))
}

fn reverse(call: &Call) -> Result<Scalar> {
    Ok(converter(call.implicit(&[Type::String])?, Type::String, |text, out| {
        if text.is_ascii() {
            out.extend(text.iter().rev());
        } else {
            chars::split(text).rev().for_each(|character| out.extend_from_slice(character));
        }
        true
    }))
}

fn ascii(call: &Call) -> Result<Scalar> {
    Ok(Scalar::new(call.implicit(&[Type::String])?, Type::Int, |args, rows| {
        let text = args[0].bytes();
        Ok(map::rows(args, rows, |row| {
            Some(text.at(row).first().map_or(0, |&byte| i32::from(byte as i8)))
        }))
    }))
}

fn chr(call: &Call) -> Result<Scalar> {
    let types = call.overload(&[&[Type::BigInt], &[Type::Double]])?;
    let is_whole = types[0] == Type::BigInt;
    Ok(Scalar::new(types, Type::String, move |args, rows| {
        // The number passes through a short, which may turn it negative.
        let codes = if is_whole {
            map::one(&args[0], rows, |number: i64| if number < 0 { -1 } else { number as i16 })
        } else {
            map::one(
                &args[0],
                rows,
                |number: f64| if number < 0.0 { -1 } else { number as i32 as i16 },
            )
        };
        let codes = i16::slice(&codes);
        map::text(args, rows, |row, out| {
            if codes[row] >= 0 {
                chars::push(char::from(codes[row] as u8), out);
            }
            true
        })
    }))
}

fn soundex(call: &Call) -> Result<Scalar> {
    const DIGITS: &[u8; 26] = b"01230120022455012623010202";
    call.exactly(1)?;
    Ok(converter(call.strings()?, Type::String, |text, out| {
        let mut last = b'0';
        for letter in
            text.chars().filter(|letter| letter.is_alphabetic()).flat_map(char::to_uppercase)
        {
            if out.len() == 4 {
                break;
            }
            let Some(&digit) = DIGITS.get((letter as usize).wrapping_sub('A' as usize)) else {
                return false;
            };
            if out.is_empty() {
                out.push(letter as u8);
            } else if matches!(letter, 'H' | 'W') {
                continue;
            } else if digit != b'0' && digit != last {
                out.push(digit);
            }
            last = digit;
        }
        if !out.is_empty() {
            out.resize(4, b'0');
        }
        true
    }))
}
