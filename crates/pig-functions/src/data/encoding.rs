//! A value of any type as bytes, for columns whose type does not fix an Arrow type.
//!
//! Plain bytes stand for themselves, so a `bytearray` column that a loader made needs no work. Any other value starts
//! with 0xFF, which no UTF-8 text does, and then its type's code. The bytes of two values sort as the values do, so
//! the engine can group, join and sort them without knowing Pig.

use std::borrow::Cow;

use arrow::array::BinaryViewArray;
use bigdecimal::num_bigint::Sign;

use super::{BigDecimal, BigInt, Datum};
use crate::time::{DateTime, Zone};

const TAGGED: u8 = 0xFF;
/// Ends text. Inside text it is followed by `TAGGED`, which no type's code is.
const END: u8 = 0;
const NULL: u8 = 1;
const BYTES: u8 = 50;
const TEXT: u8 = 55;
const TUPLE: u8 = 110;
/// `TAGGED`, `TUPLE` and the number of fields.
const TUPLE_HEAD: usize = 6;

#[inline]
pub fn is_tagged(bytes: &[u8]) -> bool {
    bytes.first() == Some(&TAGGED)
}

/// Whether some row is tagged, or is null and looks so.
pub fn may_be_tagged(array: &BinaryViewArray) -> bool {
    // After the length, a view holds the first bytes of its value. Those of short text have no such byte anywhere.
    memchr::memchr(TAGGED, array.views().inner()).is_some()
        && array.views().iter().fold(false, |found, &view| found | ((view >> 32) as u8 == TAGGED))
}

pub fn encode(value: &Datum, out: &mut Vec<u8>) {
    match value {
        Datum::Bytes(bytes) if !is_tagged(bytes) => out.extend_from_slice(bytes),
        _ => {
            out.push(TAGGED);
            write(value, out);
        }
    }
}

#[inline]
pub fn decode(bytes: &[u8]) -> Datum<'_> {
    if is_tagged(bytes) { Input(&bytes[1..]).value() } else { Datum::bytes(bytes) }
}

/// One field of an encoded tuple, without decoding the text before it. `None` where the value is no tuple.
pub fn field_of(bytes: &[u8], index: usize) -> Option<Datum<'_>> {
    let mut input = Input(bytes.strip_prefix(&[TAGGED, TUPLE])?);
    if index >= input.count() {
        return Some(Datum::Null);
    }
    for _ in 0..index {
        match input.0[0] {
            BYTES | TEXT => drop(input.escaped()),
            _ => drop(input.value()),
        }
    }
    Some(input.value())
}

/// The number of fields of an encoded tuple.
pub(crate) fn width(tuple: &[u8]) -> usize {
    Input(&tuple[2..]).count()
}

/// Encodes a tuple field by field.
pub struct Row<'a> {
    out: &'a mut Vec<u8>,
    start: usize,
    fields: u32,
}

impl<'a> Row<'a> {
    pub fn new(out: &'a mut Vec<u8>) -> Self {
        let start = out.len();
        out.extend_from_slice(&[TAGGED, TUPLE, 0, 0, 0, 0]);
        Self { out, start, fields: 0 }
    }

    pub fn push(&mut self, value: &Datum) {
        write(value, self.out);
        self.fields += 1;
    }

    /// Adds all the fields of an encoded tuple.
    pub fn extend(&mut self, tuple: &[u8]) {
        self.fields += width(tuple) as u32;
        self.out.extend_from_slice(&tuple[TUPLE_HEAD..]);
    }

    pub fn finish(self) {
        self.out[self.start + 2..self.start + TUPLE_HEAD]
            .copy_from_slice(&self.fields.to_be_bytes());
    }
}

fn write(value: &Datum, out: &mut Vec<u8>) {
    out.push(value.code());
    match value {
        Datum::Null => {}
        Datum::Boolean(value) => out.push(u8::from(*value)),
        Datum::Int(value) => out.extend((value ^ i32::MIN).to_be_bytes()),
        Datum::Long(value) => write_long(*value, out),
        Datum::Float(value) => write_long(ordered_bits(f64::from(*value).to_bits() as i64), out),
        Datum::Double(value) => write_long(ordered_bits(value.to_bits() as i64), out),
        Datum::DateTime(time) => {
            write_long(time.millis, out);
            match time.zone {
                Zone::Fixed(seconds) => out.extend(((seconds / 60) as i16).to_be_bytes()),
                Zone::Region(region) => {
                    out.extend(i16::MAX.to_be_bytes());
                    write_text(region.name.as_bytes(), out);
                }
            }
        }
        Datum::Bytes(bytes) => write_text(bytes, out),
        Datum::Text(text) => write_text(text.as_bytes(), out),
        Datum::BigInteger(number) => write_number(number, 0, out),
        Datum::BigDecimal(number) => {
            let (digits, scale) = number.as_bigint_and_scale();
            write_number(&digits, scale, out);
        }
        Datum::Map(entries) => {
            out.extend((entries.len() as u32).to_be_bytes());
            for (key, value) in entries {
                write_text(key.as_bytes(), out);
                write(value, out);
            }
        }
        Datum::Tuple(items) | Datum::Bag(items) => {
            out.extend((items.len() as u32).to_be_bytes());
            items.iter().for_each(|item| write(item, out));
        }
    }
}

/// Turns the bits of a double into a long that sorts as the double does, and back.
pub(crate) fn ordered_bits(bits: i64) -> i64 {
    if bits < 0 { bits ^ i64::MAX } else { bits }
}

fn write_long(value: i64, out: &mut Vec<u8>) {
    out.extend((value ^ i64::MIN).to_be_bytes());
}

fn write_text(mut text: &[u8], out: &mut Vec<u8>) {
    while let Some(zero) = memchr::memchr(END, text) {
        out.extend_from_slice(&text[..=zero]);
        out.push(TAGGED);
        text = &text[zero + 1..];
    }
    out.extend_from_slice(text);
    out.push(END);
}

/// The sign, the place of the first digit, the digits without trailing zeros, and last the scale, which only tells
/// `2.0` from `2.00`. Between sign and scale a negative number has its bits turned over.
fn write_number(unscaled: &BigInt, scale: i64, out: &mut Vec<u8>) {
    let digits = unscaled.magnitude().to_string();
    out.push(unscaled.sign() as u8);
    let start = out.len();
    write_long(if unscaled.sign() == Sign::NoSign { 0 } else { digits.len() as i64 - scale }, out);
    out.extend_from_slice(digits.trim_end_matches('0').as_bytes());
    out.push(END);
    if unscaled.sign() == Sign::Minus {
        out[start..].iter_mut().for_each(|byte| *byte = !*byte);
    }
    write_long(scale, out);
}

/// Only this module writes what is read here, so a short input is a bug.
struct Input<'a>(&'a [u8]);

impl<'a> Input<'a> {
    fn take<const N: usize>(&mut self) -> [u8; N] {
        let (head, rest) = self.0.split_first_chunk().expect("an encoded value is whole");
        self.0 = rest;
        *head
    }

    fn count(&mut self) -> usize {
        u32::from_be_bytes(self.take()) as usize
    }

    fn long(&mut self) -> i64 {
        i64::from_be_bytes(self.take()) ^ i64::MIN
    }

    fn double(&mut self) -> f64 {
        f64::from_bits(ordered_bits(self.long()) as u64)
    }

    fn until(&mut self, end: u8) -> &'a [u8] {
        let (head, rest) =
            self.0.split_at(memchr::memchr(end, self.0).expect("encoded text has an end"));
        self.0 = &rest[1..];
        head
    }

    fn escaped(&mut self) -> Cow<'a, [u8]> {
        let mut text = Cow::Borrowed(self.until(END));
        while let Some(rest) = self.0.strip_prefix(&[TAGGED]) {
            self.0 = rest;
            text.to_mut().push(END);
            text.to_mut().extend_from_slice(self.until(END));
        }
        text
    }

    fn text(&mut self) -> Cow<'a, str> {
        super::parse::text(self.escaped())
    }

    /// A key is followed by a type's code like any other text.
    fn entry(&mut self) -> (Cow<'a, str>, Datum<'a>) {
        (self.text(), self.value())
    }

    fn number(&mut self) -> (BigInt, i64) {
        let [sign] = self.take();
        let mask = if sign == Sign::Minus as u8 { u8::MAX } else { 0 };
        let first_place = i64::from_be_bytes(self.take::<8>().map(|byte| byte ^ mask)) ^ i64::MIN;
        let mut digits: Vec<u8> = self.until(END ^ mask).iter().map(|byte| byte ^ mask).collect();
        let scale = self.long();
        if !digits.is_empty() {
            digits.resize((first_place + scale) as usize, b'0');
        }
        let magnitude = BigInt::parse_bytes(&digits, 10).unwrap_or_default();
        (if mask == 0 { magnitude } else { -magnitude }, scale)
    }

    fn value(&mut self) -> Datum<'a> {
        let [code] = self.take();
        match code {
            NULL => Datum::Null,
            5 => Datum::Boolean(self.take() == [1]),
            10 => Datum::Int(i32::from_be_bytes(self.take()) ^ i32::MIN),
            15 => Datum::Long(self.long()),
            20 => Datum::Float(self.double() as f32),
            25 => Datum::Double(self.double()),
            30 => {
                let millis = self.long();
                let zone = match i16::from_be_bytes(self.take()) {
                    i16::MAX => Zone::named(&self.text()).unwrap_or(Zone::UTC),
                    minutes => Zone::Fixed(i32::from(minutes) * 60),
                };
                Datum::DateTime(DateTime { millis, zone })
            }
            BYTES => Datum::Bytes(self.escaped()),
            TEXT => Datum::Text(self.text()),
            65 => Datum::BigInteger(self.number().0),
            70 => {
                let (unscaled, scale) = self.number();
                Datum::BigDecimal(BigDecimal::new(unscaled, scale))
            }
            100 => Datum::Map((0..self.count()).map(|_| self.entry()).collect()),
            TUPLE => Datum::Tuple((0..self.count()).map(|_| self.value()).collect()),
            _ => Datum::Bag((0..self.count()).map(|_| self.value()).collect()),
        }
    }
}
