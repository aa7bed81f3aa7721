//! Pig's types as scripts declare them, and as DESCRIBE prints them.

use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};

/// A tuple or bag with no fields is one whose fields are unknown, as is a relation with none.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Type {
    Boolean,
    Int,
    Long,
    Float,
    Double,
    BigInteger,
    BigDecimal,
    DateTime,
    Chararray,
    /// Bytes as a loader read them, or any value whose type the script does not know.
    Bytearray,
    Tuple(Vec<Field>),
    Bag {
        tuple_name: Option<String>,
        fields: Vec<Field>,
    },
    Map(Box<Type>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Field {
    pub name: Option<String>,
    pub ty: Type,
}

impl Field {
    pub fn named(name: impl Into<String>, ty: Type) -> Self {
        Self { name: Some(name.into()), ty }
    }

    pub fn unnamed(ty: Type) -> Self {
        Self { name: None, ty }
    }
}

impl Type {
    pub const ANY_TUPLE: Type = Type::Tuple(Vec::new());
    pub const ANY_BAG: Type = Type::bag(Vec::new());

    pub const fn bag(fields: Vec<Field>) -> Self {
        Self::Bag { tuple_name: None, fields }
    }

    pub fn map(value: Type) -> Self {
        Self::Map(Box::new(value))
    }

    /// The type that one keyword names.
    pub fn simple(word: &str) -> Option<Self> {
        use Type::*;
        [Boolean, Int, Long, Float, Double, BigInteger, BigDecimal, DateTime, Chararray, Bytearray]
            .into_iter()
            .find(|ty| ty.keyword().eq_ignore_ascii_case(word))
    }

    pub fn keyword(&self) -> &'static str {
        match self {
            Self::Boolean => "boolean",
            Self::Int => "int",
            Self::Long => "long",
            Self::Float => "float",
            Self::Double => "double",
            Self::BigInteger => "biginteger",
            Self::BigDecimal => "bigdecimal",
            Self::DateTime => "datetime",
            Self::Chararray => "chararray",
            Self::Bytearray => "bytearray",
            Self::Tuple(_) => "tuple",
            Self::Bag { .. } => "bag",
            Self::Map(_) => "map",
        }
    }

    /// The place of a number type in the order in which Pig widens them.
    pub fn number_rank(&self) -> Option<usize> {
        [Self::Int, Self::Long, Self::Float, Self::Double, Self::BigInteger, Self::BigDecimal]
            .iter()
            .position(|number| number == self)
    }

    pub fn is_number(&self) -> bool {
        self.number_rank().is_some()
    }

    pub fn is_complex(&self) -> bool {
        matches!(self, Self::Tuple(_) | Self::Bag { .. } | Self::Map(_))
    }

    pub fn is_bag(&self) -> bool {
        matches!(self, Self::Bag { .. })
    }

    /// The known fields of a tuple, or of a bag's tuples.
    pub fn fields(&self) -> &[Field] {
        match self {
            Self::Tuple(fields) | Self::Bag { fields, .. } => fields,
            _ => &[],
        }
    }

    /// Whether the two differ in names at most.
    pub fn same_as(&self, other: &Type) -> bool {
        if let (Self::Map(value), Self::Map(other)) = (self, other) {
            return value.same_as(other);
        }
        self.keyword() == other.keyword()
            && self.fields().len() == other.fields().len()
            && self.fields().iter().zip(other.fields()).all(|(a, b)| a.ty.same_as(&b.ty))
    }
}

/// The fields with commas between them, as DESCRIBE prints them inside its braces.
pub fn describe(fields: &[Field]) -> String {
    fields.iter().map(Field::to_string).collect::<Vec<_>>().join(",")
}

impl Display for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.name {
            Some(name) => write!(f, "{name}: {}", self.ty),
            None => self.ty.fmt(f),
        }
    }
}

impl Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Tuple(fields) => write!(f, "({})", describe(fields)),
            Self::Bag { tuple_name: Some(name), fields } => {
                write!(f, "{{{name}: ({})}}", describe(fields))
            }
            Self::Bag { tuple_name: None, fields } => write!(f, "{{({})}}", describe(fields)),
            Self::Map(value) if **value == Self::Bytearray => f.write_str("map[]"),
            Self::Map(value) => write!(f, "map[{value}]"),
            simple => f.write_str(simple.keyword()),
        }
    }
}
