//! Hexadecimal and Base64.

use std::io::{Read, Write};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use flate2::read::GzDecoder;
use skep_base::{Error, Result};
use skep_kernel::map;
use skep_values::Type;

use crate::Call;
use crate::definition::{Function, Scalar};
use crate::strings::converter;

pub(crate) static FUNCTIONS: &[Function] = &[
    Function::scalar(
        &["hex"],
        "hex(a)",
        "An integer, or the bytes of a string or binary, in hexadecimal.",
        to_hex,
    ),
    Function::scalar(
        &["unhex"],
        "unhex(text)",
        "The bytes that hexadecimal digits stand for; NULL for other text.",
        from_hex,
    ),
    Function::scalar(&["base64"], "base64(bytes)", "A binary in Base64, on one line.", to_base64),
    Function::scalar(
        &["unbase64"],
        "unbase64(text)",
        "The bytes that Base64 stands for, in either alphabet; other characters are skipped.",
        from_base64,
    ),
    Function::scalar(
        &["deserialize"],
        "deserialize(message, format)",
        "The text of a message from the metastore's log, whose format is `'json-0.2'` or `'gzip(json-2.0)'`.",
        deserialize,
    ),
];

pub(super) fn push_hex(bytes: &[u8], out: &mut Vec<u8>) -> bool {
    out.resize(bytes.len() * 2, 0);
    hex::encode_to_slice(bytes, out).is_ok()
}

fn to_hex(call: &Call) -> Result<Scalar> {
    let types = call.overload(&[&[Type::BigInt], &[Type::String], &[Type::Binary]])?;
    if types[0] == Type::BigInt {
        return Ok(Scalar::new(types, Type::String, |args, rows| {
            let numbers = args[0].numbers::<i64>();
            map::text(args, rows, |row, out| write!(out, "{:X}", numbers.at(row)).is_ok())
        }));
    }
    Ok(converter(types, Type::String, |bytes, out| {
        push_hex(bytes, out);
        out.make_ascii_uppercase();
        true
    }))
}

fn from_hex(call: &Call) -> Result<Scalar> {
    Ok(converter(call.implicit(&[Type::String])?, Type::Binary, |text, out| {
        // Java reads each pair as an integer, so a pair may also be a sign and a digit.
        let byte = |pair| {
            i16::from_str_radix(str::from_utf8(pair).ok()?, 16).ok().map(|number| number as u8)
        };
        text.rchunks(2).rev().all(|pair| byte(pair).map(|byte| out.push(byte)).is_some())
    }))
}

fn to_base64(call: &Call) -> Result<Scalar> {
    Ok(converter(call.implicit(&[Type::Binary])?, Type::String, |bytes, out| {
        out.resize(bytes.len().div_ceil(3) * 4, 0);
        STANDARD.encode_slice(bytes, out).is_ok()
    }))
}

/// As leniently as Commons Codec. `digits` is scratch space.
pub(crate) fn decode_base64(text: &[u8], digits: &mut Vec<u8>, out: &mut Vec<u8>) -> bool {
    const LENIENT: GeneralPurpose = GeneralPurpose::new(
        &base64::alphabet::STANDARD,
        GeneralPurposeConfig::new()
            .with_decode_allow_trailing_bits(true)
            .with_decode_padding_mode(DecodePaddingMode::RequireNone),
    );
    digits.clear();
    digits.extend(text.iter().take_while(|&&byte| byte != b'=').filter_map(|&byte| match byte {
        b'-' | b'+' => Some(b'+'),
        b'_' | b'/' => Some(b'/'),
        _ => byte.is_ascii_alphanumeric().then_some(byte),
    }));
    if digits.len() % 4 == 1 {
        digits.pop();
    }
    LENIENT.decode_vec(digits, out).is_ok()
}

fn from_base64(call: &Call) -> Result<Scalar> {
    let mut digits = Vec::new();
    Ok(converter(call.implicit(&[Type::String])?, Type::Binary, move |text, out| {
        decode_base64(text, &mut digits, out)
    }))
}

fn deserialize(call: &Call) -> Result<Scalar> {
    call.exactly(2)?;
    let scalar = Scalar::new(call.strings()?, Type::String, |args, rows| {
        let (messages, formats) = (args[0].bytes(), args[1].bytes());
        map::try_text(args, rows, |row, out| {
            match formats.at(row) {
                b"json-0.2" => out.extend_from_slice(messages.at(row)),
                b"gzip" | b"gzip(json-2.0)" => {
                    let mut packed = Vec::new();
                    decode_base64(messages.at(row), &mut Vec::new(), &mut packed);
                    let unpacked =
                        GzDecoder::new(&packed[..]).take(i32::MAX as u64).read_to_end(out);
                    unpacked.map_err(|error| {
                        Error::execution(format!("deserialize cannot unpack a message: {error}"))
                    })?;
                }
                other => {
                    let format = String::from_utf8_lossy(other);
                    return Err(Error::execution(format!(
                        "deserialize does not know the format '{format}'"
                    )));
                }
            }
            Ok(true)
        })
    });
    Ok(scalar.fallible())
}
