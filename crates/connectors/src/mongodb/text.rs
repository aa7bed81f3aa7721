//! A value's text as Java's `toString` gives it, with the driver that Hive and Pig used.

use std::io::Write;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use bson::spec::BinarySubtype;
use bson::{RawBinaryRef, RawBsonRef};
use skep_base::{Error, Result};
use skep_values::calendar::{self, Civil, Clock, DAY_NAMES, MONTH_NAMES};
use skep_values::{Zone, print};

use super::damaged;
use crate::NANOS_PER_MILLI;

/// Twice what the server allows. A file may have any depth, and these walks recurse.
const DEEPEST: usize = 200;

pub fn check_depth(depth: usize) -> Result<()> {
    match depth > DEEPEST {
        true => {
            Err(Error::execution(format!("a document is nested more than {DEEPEST} levels deep")))
        }
        false => Ok(()),
    }
}

pub fn java<'a>(value: RawBsonRef<'a>, zone: &Zone) -> Result<std::borrow::Cow<'a, str>> {
    let mut out = Vec::new();
    match value {
        RawBsonRef::String(text) | RawBsonRef::Symbol(text) | RawBsonRef::JavaScriptCode(text) => {
            return Ok(text.into());
        }
        RawBsonRef::ObjectId(id) => return Ok(id.to_hex().into()),
        RawBsonRef::Decimal128(number) => return Ok(number.to_string().into()),
        RawBsonRef::RegularExpression(regex) => return Ok(regex.pattern.as_str().into()),
        // Java would show the address of the array.
        RawBsonRef::Binary(binary) => {
            return Ok(uuid(binary).unwrap_or_else(|| STANDARD.encode(binary.bytes)).into());
        }
        RawBsonRef::DateTime(time) => date(time.timestamp_millis(), zone, &mut out),
        _ => json(value, 0, &mut out)?,
    }
    Ok(String::from_utf8_lossy(&out).into_owned().into())
}

/// The older subtype is taken to be in Java's order, with each half reversed.
pub fn uuid(binary: RawBinaryRef) -> Option<String> {
    let mut bytes: [u8; 16] = binary.bytes.try_into().ok()?;
    match binary.subtype {
        BinarySubtype::Uuid => {}
        BinarySubtype::UuidOld => bytes.chunks_mut(8).for_each(<[u8]>::reverse),
        _ => return None,
    }
    Some(uuid::Uuid::from_bytes(bytes).to_string())
}

/// `java.util.Date`
fn date(millis: i64, zone: &Zone, out: &mut Vec<u8>) {
    let instant = i128::from(millis) * NANOS_PER_MILLI;
    let Clock { days, hour, minute, second, .. } = Clock::of(zone.to_local(instant));
    let Civil { year, month, day } = Civil::of_days(days);
    let weekday = &DAY_NAMES[calendar::weekday(days) as usize - 1][..3];
    let (month, zone) = (&MONTH_NAMES[month as usize - 1][..3], zone.abbreviation(instant));
    _ = write!(out, "{weekday} {month} {day:02} {hour:02}:{minute:02}:{second:02} {zone} {year}");
}

/// `com.mongodb.util.JSON`, with its spaces.
fn json(value: RawBsonRef, depth: usize, out: &mut Vec<u8>) -> Result<()> {
    check_depth(depth)?;
    let quoted = |text: &str, out: &mut Vec<u8>| _ = serde_json::to_writer(out, text);
    match value {
        RawBsonRef::Int32(number) => print::integer(number.into(), out),
        RawBsonRef::Int64(number) => print::integer(number, out),
        RawBsonRef::Double(number) => print::double(number, out),
        RawBsonRef::Boolean(value) => print::boolean(value, out),
        RawBsonRef::String(text) | RawBsonRef::Symbol(text) => quoted(text, out),
        RawBsonRef::Document(document) => {
            out.extend(b"{ ");
            for (index, member) in document.iter().enumerate() {
                let (key, value) = member.map_err(damaged)?;
                out.extend(if index > 0 { " , " } else { "" }.bytes());
                quoted(key.as_str(), out);
                out.extend(b" : ");
                json(value, depth + 1, out)?;
            }
            out.push(b'}');
        }
        RawBsonRef::Array(items) => {
            out.extend(b"[ ");
            for (index, item) in items.into_iter().enumerate() {
                out.extend(if index > 0 { " , " } else { "" }.bytes());
                json(item.map_err(damaged)?, depth + 1, out)?;
            }
            out.push(b']');
        }
        RawBsonRef::DateTime(time) => {
            match jiff::Timestamp::from_millisecond(time.timestamp_millis()) {
                Ok(time) => _ = write!(out, r#"{{ "$date" : "{time:.3}"}}"#),
                Err(_) => _ = write!(out, r#"{{ "$date" : {}}}"#, time.timestamp_millis()),
            }
        }
        RawBsonRef::Timestamp(time) => {
            _ = write!(out, r#"{{ "$ts" : {} , "$inc" : {}}}"#, time.time, time.increment)
        }
        RawBsonRef::MinKey => out.extend(br#"{ "$minKey" : 1}"#),
        RawBsonRef::MaxKey => out.extend(br#"{ "$maxKey" : 1}"#),
        RawBsonRef::ObjectId(_)
        | RawBsonRef::Decimal128(_)
        | RawBsonRef::RegularExpression(_)
        | RawBsonRef::JavaScriptCode(_)
        | RawBsonRef::Binary(_) => {
            let key = match value {
                RawBsonRef::ObjectId(_) => "oid",
                RawBsonRef::Decimal128(_) => "numberDecimal",
                RawBsonRef::RegularExpression(_) => "regex",
                RawBsonRef::Binary(binary) if uuid(binary).is_some() => "uuid",
                RawBsonRef::Binary(_) => "binary",
                _ => "code",
            };
            _ = write!(out, r#"{{ "${key}" : "#);
            quoted(&java(value, &Zone::utc())?, out);
            out.push(b'}');
        }
        _ => out.extend(b" null "),
    }
    Ok(())
}
