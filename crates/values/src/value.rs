//! One value outside a column: a literal, a partition's key, or a row on a path where speed does not count.

use serde::{Deserialize, Serialize};

/// Has meaning only beside its `Type`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Value {
    Null,
    Boolean(bool),
    /// Integers of every width, the days of a date, and the months of an interval.
    Int(i64),
    Float(f32),
    Double(f64),
    /// The unscaled digits of a decimal, and the nanoseconds of a timestamp or an interval.
    Wide(i128),
    /// Text of every kind, and binary.
    Bytes(Vec<u8>),
    Array(Vec<Value>),
    Map(Vec<(Value, Value)>),
    Struct(Vec<Value>),
    Union(u8, Box<Value>),
}

impl Value {
    pub fn text(text: impl Into<Vec<u8>>) -> Value {
        Value::Bytes(text.into())
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Value::Null)
    }

    pub fn as_int(&self) -> Option<i64> {
        if let Value::Int(number) = self { Some(*number) } else { None }
    }

    pub fn as_boolean(&self) -> Option<bool> {
        if let Value::Boolean(value) = self { Some(*value) } else { None }
    }

    pub fn as_float(&self) -> Option<f32> {
        if let Value::Float(value) = self { Some(*value) } else { None }
    }

    pub fn as_double(&self) -> Option<f64> {
        if let Value::Double(value) = self { Some(*value) } else { None }
    }

    pub fn as_wide(&self) -> Option<i128> {
        if let Value::Wide(value) = self { Some(*value) } else { None }
    }

    pub fn as_bytes(&self) -> Option<&[u8]> {
        if let Value::Bytes(bytes) = self { Some(bytes) } else { None }
    }
}
