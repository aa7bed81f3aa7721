//! Conversions of Hive's primitive values that both handlers share.

use bson::oid::ObjectId;
use bson::spec::BinarySubtype;
use bson::{Binary, DateTime, RawBson, RawBsonRef};
use skep_base::{Error, Result};
use skep_values::{Type, Value, Zone, calendar, parse, print, text};

use super::text::java;
use crate::NANOS_PER_MILLI;

/// Java's narrowing of a whole number.
pub fn wrapped(number: i64, ty: &Type) -> Value {
    Value::Int(match ty {
        Type::TinyInt => (number as i8).into(),
        Type::SmallInt => (number as i16).into(),
        Type::Int => (number as i32).into(),
        _ => number,
    })
}

/// Java's narrowing of a double, which reaches the smaller types by way of `int`.
pub fn narrowed(number: f64, ty: &Type) -> Value {
    match ty {
        Type::Double => Value::Double(number),
        Type::Float => Value::Float(number as f32),
        Type::BigInt => Value::Int(number as i64),
        _ => wrapped((number as i32).into(), ty),
    }
}

/// For the types that are neither numbers nor booleans. `None` if the value is of no use to the type.
pub fn read(value: RawBsonRef, ty: &Type, zone: &Zone) -> Result<Option<Value>> {
    let millis = match value {
        RawBsonRef::DateTime(time) => Some(time.timestamp_millis()),
        RawBsonRef::Timestamp(time) => Some(i64::from(time.time) * 1000),
        _ => None,
    };
    let instant = millis.map(|millis| i128::from(millis) * NANOS_PER_MILLI);
    let written = value.as_str().map(str::as_bytes);
    let local = || instant.map(|instant| zone.to_local(instant));
    Ok(match ty {
        Type::String => Some(Value::text(java(value, zone)?.into_owned())),
        Type::Varchar(length) => {
            Some(Value::text(text::varchar(java(value, zone)?.as_bytes(), *length)))
        }
        Type::Char(length) => Some(Value::text(text::char(java(value, zone)?.as_bytes(), *length))),
        Type::Binary => value.as_binary().map(|binary| binary.bytes).or(written).map(Value::text),
        Type::Decimal(precision, scale) => {
            parse::decimal(java(value, zone)?.as_bytes(), *precision, *scale).map(Value::Wide)
        }
        Type::Timestamp => local().or_else(|| parse::timestamp(written?)).map(Value::Wide),
        Type::TimestampLocalTz => {
            instant.or_else(|| parse::timestamp_local_tz(written?, zone)).map(Value::Wide)
        }
        Type::Date => {
            let days = local().and_then(|local| i32::try_from(calendar::day_of(local)).ok());
            days.or_else(|| parse::date(written?)).map(|days| Value::Int(days.into()))
        }
        _ => None,
    })
}

/// The value in the BSON type nearest to its own.
pub fn write(value: Value, ty: &Type, zone: &Zone) -> RawBson {
    let date = |instant: i128| {
        RawBson::DateTime(DateTime::from_millis(instant.div_euclid(NANOS_PER_MILLI) as i64))
    };
    match (value, ty) {
        (Value::Null, _) => RawBson::Null,
        (Value::Boolean(value), _) => RawBson::Boolean(value),
        (Value::Int(number), Type::BigInt) => RawBson::Int64(number),
        (Value::Int(days), Type::Date) => date(zone.to_instant(calendar::midnight(days))),
        (Value::Int(number), _) => RawBson::Int32(number as i32),
        (Value::Float(number), _) => RawBson::Double(number.into()),
        (Value::Double(number), _) => RawBson::Double(number),
        (Value::Wide(local), Type::Timestamp) => date(zone.to_instant(local)),
        (Value::Wide(instant), Type::TimestampLocalTz) => date(instant),
        (Value::Bytes(bytes), Type::Binary) => {
            RawBson::Binary(Binary { subtype: BinarySubtype::Generic, bytes })
        }
        (Value::Bytes(bytes), _) => RawBson::String(utf8(bytes)),
        (value, _) => {
            let text = printed(&value, ty, zone);
            // A decimal of more than 34 digits has no exact form but its text.
            text.parse().map_or(RawBson::String(text), RawBson::Decimal128)
        }
    }
}

pub fn object_id(text: &str) -> Result<ObjectId> {
    ObjectId::parse_str(text).map_err(|_| {
        Error::execution(format!("'{text}' is no ObjectId, which has 24 hexadecimal digits"))
    })
}

pub fn printed(value: &Value, ty: &Type, zone: &Zone) -> String {
    let mut text = Vec::new();
    print::value(value, ty, zone, &mut text);
    utf8(text)
}

fn utf8(bytes: Vec<u8>) -> String {
    skep_pig_functions::data::parse::text(bytes.into()).into_owned()
}
