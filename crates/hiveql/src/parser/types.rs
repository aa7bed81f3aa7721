//! Data types.

use skep_base::{Error, Result};

use super::Parser;
use crate::ast::DataType;

const PLAIN_TYPES: &[(&str, DataType)] = &[
    ("string", DataType::String),
    ("int", DataType::Int),
    ("integer", DataType::Int),
    ("bigint", DataType::BigInt),
    ("double precision", DataType::Double),
    ("double", DataType::Double),
    ("float", DataType::Float),
    ("real", DataType::Float),
    ("boolean", DataType::Boolean),
    ("tinyint", DataType::TinyInt),
    ("smallint", DataType::SmallInt),
    ("binary", DataType::Binary),
    ("date", DataType::Date),
    ("timestamp with local time zone", DataType::TimestampLocalTz),
    ("timestamplocaltz", DataType::TimestampLocalTz),
    ("timestamp", DataType::Timestamp),
    ("interval_year_month", DataType::IntervalYearMonth),
    ("interval_day_time", DataType::IntervalDayTime),
    ("void", DataType::Void),
];

impl Parser<'_> {
    pub(crate) fn data_type(&mut self) -> Result<DataType> {
        if let Some((_, data_type)) = PLAIN_TYPES.iter().find(|(phrase, _)| self.eat(phrase)) {
            return Ok(data_type.clone());
        }
        match self.eat_any(&[
            "decimal",
            "dec",
            "numeric",
            "char",
            "varchar",
            "array",
            "map",
            "struct",
            "uniontype",
        ]) {
            Some("decimal" | "dec" | "numeric") => self.decimal_type(),
            Some("char") => self.type_length("CHAR", 255).map(DataType::Char),
            Some("varchar") => self.type_length("VARCHAR", 65535).map(DataType::Varchar),
            Some(container) => {
                self.expect("<")?;
                let data_type = self.nested(|parser| parser.container_type(container))?;
                self.expect(">")?;
                Ok(data_type)
            }
            None if self.at("datetime") => {
                Err(self.error("Hive has no DATETIME type; write TIMESTAMP"))
            }
            None => Err(self.expected("a type")),
        }
    }

    fn decimal_type(&mut self) -> Result<DataType> {
        let start = self.peek().span;
        let (mut precision, mut scale) = (10, 0);
        if self.eat("(") {
            precision = self.unsigned()?;
            scale = self.after(",", Self::unsigned)?.unwrap_or(0);
            self.expect(")")?;
        }
        if !(1..=38).contains(&precision) || scale > precision {
            let message =
                "a DECIMAL has a precision from 1 to 38, and a scale from 0 to its precision";
            return Err(Error::syntax(message).at(start));
        }
        Ok(DataType::Decimal { precision, scale })
    }

    fn type_length(&mut self, name: &str, longest: u32) -> Result<u32> {
        let start = self.peek().span;
        match self.at("(").then(|| self.parenthesized(Self::unsigned)).transpose()? {
            Some(length) if (1..=longest).contains(&length) => Ok(length),
            _ => Err(Error::syntax(format!("{name} needs a length from 1 to {longest}")).at(start)),
        }
    }

    fn container_type(&mut self, container: &str) -> Result<DataType> {
        Ok(match container {
            "array" => DataType::Array(Box::new(self.data_type()?)),
            "map" => {
                if self.peek().is_any(&["array", "map", "struct", "uniontype"]) {
                    return Err(self.error("the key of a MAP must have a primitive type"));
                }
                DataType::Map(
                    Box::new(self.data_type()?),
                    Box::new(self.behind(",", Self::data_type)?),
                )
            }
            "struct" => DataType::Struct(self.list(Self::struct_field)?),
            _ => DataType::Union(self.list(Self::data_type)?),
        })
    }

    fn struct_field(&mut self) -> Result<(String, DataType)> {
        let name = self.peek();
        self.any_word()?;
        let data_type = self.behind(":", Self::data_type)?;
        // Hive reads a field's comment and keeps it nowhere.
        self.after("comment", Self::string)?;
        Ok((name.name_as_written(), data_type))
    }
}
