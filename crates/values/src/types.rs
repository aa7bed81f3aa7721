//! Hive's types, and the Arrow type that holds each.

use std::fmt::{self, Display};
use std::sync::Arc;

use arrow::datatypes::{DataType, Field as ArrowField, Fields};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Type {
    /// The type of a bare `NULL`.
    Void,
    Boolean,
    TinyInt,
    SmallInt,
    Int,
    BigInt,
    Float,
    Double,
    /// Precision and scale.
    Decimal(u8, u8),
    /// Bytes, which need not be UTF-8.
    String,
    Varchar(u32),
    /// Held without trailing spaces, so that it compares and groups as bytes; padded when written.
    Char(u32),
    Binary,
    /// Days from 1970-01-01.
    Date,
    /// Nanoseconds from 1970-01-01 00:00 on the wall clock. Year 9999 needs more than 64 bits.
    Timestamp,
    /// Nanoseconds from the epoch, shown in the session's zone.
    TimestampLocalTz,
    /// Months.
    IntervalYearMonth,
    /// Nanoseconds.
    IntervalDayTime,
    Array(Arc<Type>),
    /// A list of key and value pairs, which keeps the order of entries and can be grouped and sorted.
    Map(Arc<Type>, Arc<Type>),
    Struct(Arc<[Field]>),
    /// A struct of the tag and then one field for each member, all but one of them NULL.
    Union(Arc<[Type]>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Field {
    pub name: String,
    pub ty: Type,
}

impl Field {
    pub fn new(name: impl Into<String>, ty: Type) -> Self {
        Self { name: name.into(), ty }
    }
}

impl Type {
    pub fn array(element: Type) -> Type {
        Type::Array(element.into())
    }

    pub fn map(key: Type, value: Type) -> Type {
        Type::Map(key.into(), value.into())
    }

    pub fn is_integer(&self) -> bool {
        matches!(self, Type::TinyInt | Type::SmallInt | Type::Int | Type::BigInt)
    }

    pub fn is_numeric(&self) -> bool {
        self.is_integer() || matches!(self, Type::Float | Type::Double | Type::Decimal(..))
    }

    pub fn is_text(&self) -> bool {
        matches!(self, Type::String | Type::Varchar(_) | Type::Char(_))
    }

    pub fn is_datetime(&self) -> bool {
        matches!(self, Type::Date | Type::Timestamp | Type::TimestampLocalTz)
    }

    pub fn is_interval(&self) -> bool {
        matches!(self, Type::IntervalYearMonth | Type::IntervalDayTime)
    }

    pub fn is_primitive(&self) -> bool {
        !matches!(self, Type::Array(_) | Type::Map(..) | Type::Struct(_) | Type::Union(_))
    }

    pub fn holds_map(&self) -> bool {
        match self {
            Type::Map(..) => true,
            Type::Array(element) => element.holds_map(),
            Type::Struct(fields) => fields.iter().any(|field| field.ty.holds_map()),
            Type::Union(members) => members.iter().any(Type::holds_map),
            _ => false,
        }
    }

    /// Every nested field is nullable and named by position, so types of one shape share one Arrow type.
    pub fn arrow(&self) -> DataType {
        match self {
            Type::Void => DataType::Null,
            Type::Boolean => DataType::Boolean,
            Type::TinyInt => DataType::Int8,
            Type::SmallInt => DataType::Int16,
            Type::Int | Type::IntervalYearMonth => DataType::Int32,
            Type::BigInt => DataType::Int64,
            Type::Float => DataType::Float32,
            Type::Double => DataType::Float64,
            Type::Decimal(precision, scale) => DataType::Decimal128(*precision, *scale as i8),
            Type::String | Type::Varchar(_) | Type::Char(_) | Type::Binary => DataType::BinaryView,
            Type::Date => DataType::Date32,
            Type::Timestamp | Type::TimestampLocalTz | Type::IntervalDayTime => {
                DataType::Decimal128(38, 9)
            }
            Type::Array(element) => DataType::new_list(element.arrow(), true),
            Type::Map(key, value) => {
                DataType::new_list(DataType::Struct(Type::arrow_fields([&**key, &**value])), true)
            }
            Type::Struct(fields) => {
                DataType::Struct(Type::arrow_fields(fields.iter().map(|field| &field.ty)))
            }
            Type::Union(members) => {
                DataType::Struct(Type::arrow_fields([&Type::TinyInt].into_iter().chain(&**members)))
            }
        }
    }

    pub fn arrow_fields<'a>(types: impl IntoIterator<Item = &'a Type>) -> Fields {
        types
            .into_iter()
            .enumerate()
            .map(|(index, ty)| ArrowField::new(index.to_string(), ty.arrow(), true))
            .collect()
    }
}

/// The spelling of `DESCRIBE`.
impl Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Type::Void => f.write_str("void"),
            Type::Boolean => f.write_str("boolean"),
            Type::TinyInt => f.write_str("tinyint"),
            Type::SmallInt => f.write_str("smallint"),
            Type::Int => f.write_str("int"),
            Type::BigInt => f.write_str("bigint"),
            Type::Float => f.write_str("float"),
            Type::Double => f.write_str("double"),
            Type::Decimal(precision, scale) => write!(f, "decimal({precision},{scale})"),
            Type::String => f.write_str("string"),
            Type::Varchar(length) => write!(f, "varchar({length})"),
            Type::Char(length) => write!(f, "char({length})"),
            Type::Binary => f.write_str("binary"),
            Type::Date => f.write_str("date"),
            Type::Timestamp => f.write_str("timestamp"),
            Type::TimestampLocalTz => f.write_str("timestamp with local time zone"),
            Type::IntervalYearMonth => f.write_str("interval_year_month"),
            Type::IntervalDayTime => f.write_str("interval_day_time"),
            Type::Array(element) => write!(f, "array<{element}>"),
            Type::Map(key, value) => write!(f, "map<{key},{value}>"),
            Type::Struct(fields) => {
                let fields: Vec<_> =
                    fields.iter().map(|field| format!("{}:{}", field.name, field.ty)).collect();
                write!(f, "struct<{}>", fields.join(","))
            }
            Type::Union(members) => {
                let members: Vec<_> = members.iter().map(Type::to_string).collect();
                write!(f, "uniontype<{}>", members.join(","))
            }
        }
    }
}
