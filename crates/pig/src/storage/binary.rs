//! Pig's `DataReaderWriter`: the values in BinStorage's files, which are also those that the JVM sends and gets.

use std::io::{self, BufRead, Read};

use skep_pig_functions::data::{BigInt, Datum, parse};
use skep_pig_functions::time::{DateTime, Zone};

const RECORD_MARK: [u8; 3] = [1, 2, 3];
const BYTE: u8 = 6;
const LONG_TEXT: u8 = 60;
const MOST_DEPTH: usize = 200;

/// What comes before the fields of a record.
pub fn start_record(fields: usize, out: &mut Vec<u8>) {
    out.extend(RECORD_MARK);
    out.push(Datum::Tuple(Vec::new()).code());
    out.extend((fields as u32).to_be_bytes());
}

/// What comes before the tuples of a bag.
pub fn start_bag(tuples: u64, out: &mut Vec<u8>) {
    out.push(Datum::Bag(Vec::new()).code());
    out.extend(tuples.to_be_bytes());
}

fn write_counted(bytes: &[u8], out: &mut Vec<u8>) {
    out.extend((bytes.len() as u32).to_be_bytes());
    out.extend_from_slice(bytes);
}

pub fn write(value: &Datum, out: &mut Vec<u8>) {
    let is_long_text = matches!(value, Datum::Text(text) if text.len() >= u16::MAX.into());
    out.push(if is_long_text { LONG_TEXT } else { value.code() });
    match value {
        Datum::Null => {}
        Datum::Boolean(value) => out.push(u8::from(*value)),
        Datum::Int(value) => out.extend(value.to_be_bytes()),
        Datum::Long(value) => out.extend(value.to_be_bytes()),
        Datum::Float(value) => out.extend(value.to_be_bytes()),
        Datum::Double(value) => out.extend(value.to_be_bytes()),
        Datum::DateTime(time) => {
            out.extend(time.millis.to_be_bytes());
            out.extend(((time.zone.offset_at(time.millis) / 60_000) as i16).to_be_bytes());
        }
        Datum::Bytes(bytes) => write_counted(bytes, out),
        Datum::Text(text) if !is_long_text => {
            out.extend((text.len() as u16).to_be_bytes());
            out.extend_from_slice(text.as_bytes());
        }
        Datum::Text(_) | Datum::BigDecimal(_) => write_counted(value.to_text().as_bytes(), out),
        Datum::BigInteger(number) => write_counted(&number.to_signed_bytes_be(), out),
        Datum::Map(entries) => {
            out.extend((entries.len() as u32).to_be_bytes());
            for (key, value) in entries {
                write(&Datum::key(key), out);
                write(value, out);
            }
        }
        Datum::Tuple(fields) => {
            out.extend((fields.len() as u32).to_be_bytes());
            fields.iter().for_each(|field| write(field, out));
        }
        Datum::Bag(tuples) => {
            out.extend((tuples.len() as u64).to_be_bytes());
            tuples.iter().for_each(|tuple| write(tuple, out));
        }
    }
}

fn damaged() -> io::Error {
    io::Error::other("it is damaged, or was not written by BinStorage")
}

/// The fields of the next record.
pub fn read_record(input: &mut impl BufRead) -> io::Result<Option<Vec<Datum<'static>>>> {
    if input.fill_buf()?.is_empty() {
        return Ok(None);
    }
    match (fixed(input)? == RECORD_MARK).then(|| read(input)).transpose()? {
        Some(Datum::Tuple(fields)) => Ok(Some(fields)),
        _ => Err(damaged()),
    }
}

pub fn read(input: &mut impl Read) -> io::Result<Datum<'static>> {
    read_at(input, 0)
}

fn fixed<const N: usize>(input: &mut impl Read) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    input.read_exact(&mut bytes).map(|()| bytes)
}

fn count(input: &mut impl Read) -> io::Result<u64> {
    fixed(input).map(|bytes| u32::from_be_bytes(bytes).into())
}

/// The length is not trusted with memory before the bytes are there.
fn bytes(input: &mut impl Read, length: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(length.min(4096) as usize);
    let is_whole = input.take(length).read_to_end(&mut bytes)? as u64 == length;
    if is_whole { Ok(bytes) } else { Err(io::ErrorKind::UnexpectedEof.into()) }
}

fn counted(input: &mut impl Read) -> io::Result<Vec<u8>> {
    count(input).and_then(|length| bytes(input, length))
}

fn read_at(input: &mut impl Read, depth: usize) -> io::Result<Datum<'static>> {
    let [code] = fixed(input)?;
    let text = |bytes: Vec<u8>| Datum::Text(parse::text(bytes.into()));
    Ok(match code {
        _ if depth > MOST_DEPTH => return Err(damaged()),
        1 => Datum::Null,
        5 => (fixed(input)? != [0]).into(),
        BYTE => i32::from(i8::from_be_bytes(fixed(input)?)).into(),
        10 => i32::from_be_bytes(fixed(input)?).into(),
        15 => i64::from_be_bytes(fixed(input)?).into(),
        20 => f32::from_be_bytes(fixed(input)?).into(),
        25 => f64::from_be_bytes(fixed(input)?).into(),
        30 => DateTime {
            millis: i64::from_be_bytes(fixed(input)?),
            zone: Zone::Fixed(60 * i32::from(i16::from_be_bytes(fixed(input)?))),
        }
        .into(),
        50 => Datum::bytes(counted(input)?),
        55 => {
            text(fixed(input).and_then(|length| bytes(input, u16::from_be_bytes(length).into()))?)
        }
        LONG_TEXT => text(counted(input)?),
        65 => BigInt::from_signed_bytes_be(&counted(input)?).into(),
        70 => parse::big_decimal(&counted(input)?).map_err(|_| damaged())?,
        100 => {
            let entries = (0..count(input)?).map(|_| {
                Ok((
                    match read_at(input, depth + 1)? {
                        Datum::Null => skep_pig_functions::data::NULL_KEY.into(),
                        key => key.to_text().into_owned().into(),
                    },
                    read_at(input, depth + 1)?,
                ))
            });
            Datum::map(entries.collect::<io::Result<Vec<_>>>()?)
        }
        110 => Datum::Tuple(
            (0..count(input)?).map(|_| read_at(input, depth + 1)).collect::<io::Result<_>>()?,
        ),
        120 => Datum::Bag(
            (0..u64::from_be_bytes(fixed(input)?))
                .map(|_| read_at(input, depth + 1))
                .collect::<io::Result<_>>()?,
        ),
        _ => return Err(damaged()),
    })
}
