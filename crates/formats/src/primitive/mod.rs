//! Reads the primitive types from text, by the rules of Hive's `LazyPrimitive` classes.

mod strings;

use std::sync::Arc;

use arrow::array::{ArrayRef, ArrowPrimitiveType, NullArray};
use arrow::datatypes::{
    Date32Type, Decimal128Type, Float32Type, Float64Type, Int8Type, Int16Type, Int32Type, Int64Type,
};
use skep_base::{Error, Result};
use skep_values::parse::{self, OlderDates};
use skep_values::pattern::TimestampFormats;
use skep_values::{HiveVersion, Type, Zone};

use self::strings::StringDecoder;
pub use self::strings::{BASE64, fit};
use crate::text::cells::same_bytes;
use crate::text::{Cells, FieldDecoder, PlainNumber, Span};

/// The choices that a SerDe has in reading a value.
#[derive(Clone)]
pub struct Spelling {
    pub null: Option<Vec<u8>>,
    pub escape: Option<u8>,
    /// Whether a fraction spoils an integer, and is not just dropped.
    pub whole_integers: bool,
    pub extended_booleans: bool,
    pub decodes_base64: bool,
    pub timestamp_formats: Vec<String>,
    pub zone: Zone,
    pub version: HiveVersion,
}

impl Default for Spelling {
    fn default() -> Self {
        Self {
            null: None,
            escape: None,
            whole_integers: false,
            extended_booleans: false,
            decodes_base64: false,
            timestamp_formats: Vec::new(),
            zone: Zone::utc(),
            version: HiveVersion::default(),
        }
    }
}

pub fn decoder(ty: &Type, spelling: &Spelling) -> Result<Box<dyn FieldDecoder>> {
    let column = Column { ty: ty.clone(), null: spelling.null.clone() };
    let zone = spelling.zone.clone();
    Ok(match *ty {
        Type::Void => Box::new(|cells: Cells, _: &mut Vec<u32>| {
            Arc::new(NullArray::new(cells.spans.len())) as ArrayRef
        }),
        Type::Boolean if spelling.extended_booleans => column.booleans(parse::extended_boolean),
        Type::Boolean => column.booleans(parse::boolean),
        Type::TinyInt => column.integers::<Int8Type>(spelling.whole_integers),
        Type::SmallInt => column.integers::<Int16Type>(spelling.whole_integers),
        Type::Int => column.integers::<Int32Type>(spelling.whole_integers),
        Type::BigInt => column.integers::<Int64Type>(spelling.whole_integers),
        Type::Float => column.numbers::<Float32Type>(PlainNumber::float, parse::float),
        Type::Double => column.numbers::<Float64Type>(PlainNumber::double, parse::double),
        Type::Decimal(precision, scale) => {
            let limit = 10_u128.pow(precision.into());
            let parse = if spelling.version < HiveVersion::Four {
                parse::unspaced_decimal
            } else {
                parse::decimal
            };
            column.numbers::<Decimal128Type>(
                move |data, span| PlainNumber::decimal(data, span, scale, limit),
                move |text| parse(text, precision, scale),
            )
        }
        Type::String | Type::Varchar(_) | Type::Char(_) | Type::Binary => {
            Box::new(StringDecoder::new(spelling, ty))
        }
        Type::Date => match OlderDates::of(spelling.version, &zone) {
            Some(dates) => column.values::<Date32Type>(move |text| dates.field_date(text)),
            None => column.values::<Date32Type>(parse::date),
        },
        Type::Timestamp if !spelling.timestamp_formats.is_empty() => {
            let formats = TimestampFormats::new(&spelling.timestamp_formats)?;
            column.values::<Decimal128Type>(move |text| formats.timestamp(text))
        }
        Type::TimestampLocalTz if !spelling.timestamp_formats.is_empty() => {
            let formats = TimestampFormats::new(&spelling.timestamp_formats)?;
            column.values::<Decimal128Type>(move |text| formats.timestamp_local_tz(text, &zone))
        }
        Type::Timestamp => match OlderDates::of(spelling.version, &zone) {
            Some(dates) => column.values::<Decimal128Type>(move |text| dates.field_timestamp(text)),
            None => column.values::<Decimal128Type>(parse::timestamp),
        },
        Type::TimestampLocalTz => {
            column.values::<Decimal128Type>(move |text| parse::timestamp_local_tz(text, &zone))
        }
        Type::IntervalYearMonth => column.values::<Int32Type>(parse::interval_year_month),
        Type::IntervalDayTime => column.values::<Decimal128Type>(parse::interval_day_time),
        Type::Array(_) | Type::Map(..) | Type::Struct(_) | Type::Union(_) => {
            return Err(Error::semantic(format!(
                "The table's SerDe takes only primitive types, not {ty}"
            )));
        }
    })
}

impl<F: FnMut(Cells, &mut Vec<u32>) -> ArrayRef + Send> FieldDecoder for F {
    fn decode(&mut self, cells: Cells, rejected: &mut Vec<u32>) -> Result<ArrayRef> {
        Ok(self(cells, rejected))
    }
}

struct Column {
    ty: Type,
    null: Option<Vec<u8>>,
}

impl Column {
    /// An empty field is the usual way to leave a value out, and is not rejected.
    #[inline]
    fn parse<T>(
        &self,
        row: usize,
        cell: &[u8],
        rejected: &mut Vec<u32>,
        parse: impl Fn(&[u8]) -> Option<T>,
    ) -> Option<T> {
        if cell.is_empty() || self.null.as_ref().is_some_and(|null| same_bytes(cell, null)) {
            return None;
        }
        let value = parse(cell);
        if value.is_none() {
            rejected.push(row as u32);
        }
        value
    }

    fn booleans(self, parse: fn(&[u8]) -> Option<bool>) -> Box<dyn FieldDecoder> {
        Box::new(move |cells: Cells, rejected: &mut Vec<u32>| -> ArrayRef {
            Arc::new(cells.booleans(|row, cell| self.parse(row, cell, rejected, parse)))
        })
    }

    fn integers<T: ArrowPrimitiveType<Native: TryFrom<i64>>>(
        self,
        whole: bool,
    ) -> Box<dyn FieldDecoder> {
        let parse =
            move |text: &[u8]| parse::integer(text).filter(|_| !(whole && text.contains(&b'.')));
        self.numbers::<T>(PlainNumber::integer, parse)
    }

    fn values<T: ArrowPrimitiveType>(
        self,
        parse: impl Fn(&[u8]) -> Option<T::Native> + Send + 'static,
    ) -> Box<dyn FieldDecoder> {
        self.numbers::<T>(|_, _| None, parse)
    }

    fn numbers<T: ArrowPrimitiveType>(
        self,
        shortcut: impl Fn(&[u8], Span) -> Option<T::Native> + Send + 'static,
        parse: impl Fn(&[u8]) -> Option<T::Native> + Send + 'static,
    ) -> Box<dyn FieldDecoder> {
        let null_is_no_number = !self.null.iter().flatten().any(u8::is_ascii_digit);
        Box::new(move |cells: Cells, rejected: &mut Vec<u32>| -> ArrayRef {
            let values = cells.primitives_with_shortcut::<T>(
                |data, span| if null_is_no_number { shortcut(data, span) } else { None },
                |row, cell| self.parse(row, cell, rejected, &parse),
            );
            Arc::new(values.with_data_type(self.ty.arrow()))
        })
    }
}
