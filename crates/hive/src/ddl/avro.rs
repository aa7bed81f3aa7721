//! The columns of an Avro table, which come from its schema where it has one.

use std::collections::HashMap;

use serde_json::Value as Json;
use skep_base::{Error, Result};
use skep_catalog::{Column, FileFormat, Storage, Table};
use skep_storage::Attempt;
use skep_values::{Field, Type};

pub const SCHEMA_URL: &str = "avro.schema.url";
const SCHEMA_LITERAL: &str = "avro.schema.literal";

pub fn is_avro(storage: &Storage) -> bool {
    FileFormat::AVRO.serde == Some(&storage.serde)
}

pub fn has_schema(table: &Table) -> bool {
    [SCHEMA_LITERAL, SCHEMA_URL].iter().any(|key| setting(table, key).is_some())
}

/// Hive reads a schema file at each use, so that editing it changes the table.
pub(crate) fn follow_schema_file(table: &mut Table) -> Result<()> {
    if setting(table, SCHEMA_URL).is_some() { take_columns(table) } else { Ok(()) }
}

/// Gives an Avro table the columns that its SerDe reports.
pub fn take_columns(table: &mut Table) -> Result<()> {
    if !is_avro(&table.storage) {
        return Ok(());
    }
    let text = match (setting(table, SCHEMA_LITERAL), setting(table, SCHEMA_URL)) {
        (Some(text), _) => text.to_owned(),
        (None, Some(url)) => {
            let path = skep_storage::resolve(url)?;
            std::fs::read_to_string(&path).attempt("read the Avro schema", &path)?
        }
        (None, None) => {
            table.columns.iter_mut().for_each(|column| column.ty = widened(&column.ty));
            return Ok(());
        }
    };
    let schema: Json = serde_json::from_str(&text).map_err(invalid)?;
    table.columns = Reader::default().fields(&schema)?;
    Ok(())
}

fn setting<'a>(table: &'a Table, key: &str) -> Option<&'a str> {
    let value = table.properties.get(key).or(table.storage.serde_properties.get(key))?;
    (is_avro(&table.storage) && value != "none").then_some(value)
}

/// Avro has no integers narrower than INT.
fn widened(ty: &Type) -> Type {
    match ty {
        Type::TinyInt | Type::SmallInt => Type::Int,
        Type::Array(element) => Type::array(widened(element)),
        Type::Map(key, value) => Type::map(Type::clone(key), widened(value)),
        Type::Struct(fields) => Type::Struct(
            fields.iter().map(|field| Field::new(&field.name, widened(&field.ty))).collect(),
        ),
        Type::Union(members) => Type::Union(members.iter().map(widened).collect()),
        other => other.clone(),
    }
}

fn invalid(cause: impl std::fmt::Display) -> Error {
    Error::semantic(format!("Invalid Avro schema: {cause}"))
}

#[derive(Default)]
struct Reader {
    /// The records, enums and fixed types met so far, by the last part of their names.
    named: HashMap<String, Type>,
}

impl Reader {
    fn fields(&mut self, record: &Json) -> Result<Vec<Column>> {
        let fields =
            record["fields"].as_array().ok_or_else(|| invalid("a record must have fields"))?;
        // Hive cuts a record that holds itself short.
        self.remember(record, Type::Void);
        let mut column = |field: &Json| {
            let name = field["name"].as_str().ok_or_else(|| invalid("a field has no name"))?;
            let comment = field["doc"].as_str().map(str::to_owned);
            Ok(Column { name: name.to_lowercase(), ty: self.read(&field["type"])?, comment })
        };
        fields.iter().map(&mut column).collect()
    }

    fn read(&mut self, schema: &Json) -> Result<Type> {
        match schema {
            Json::String(name) => self.by_name(name),
            Json::Array(members) => {
                let present = members.iter().filter(|member| *member != "null");
                let mut types =
                    present.map(|member| self.read(member)).collect::<Result<Vec<_>>>()?;
                Ok(if types.len() > 1 {
                    Type::Union(types.into())
                } else {
                    types.pop().unwrap_or(Type::Void)
                })
            }
            Json::Object(_) => {
                let ty = logical_type(schema).unwrap_or_else(|| self.complex(schema))?;
                self.remember(schema, ty.clone());
                Ok(ty)
            }
            other => Err(invalid(format!("{other} is not a type"))),
        }
    }

    fn complex(&mut self, schema: &Json) -> Result<Type> {
        Ok(match schema["type"].as_str() {
            Some("record") => {
                let fields = self.fields(schema)?.into_iter();
                Type::Struct(fields.map(|column| Field::new(column.name, column.ty)).collect())
            }
            Some("array") => Type::array(self.read(&schema["items"])?),
            Some("map") => Type::map(Type::String, self.read(&schema["values"])?),
            Some("enum") => Type::String,
            Some("fixed") => Type::Binary,
            _ => self.read(&schema["type"])?,
        })
    }

    fn by_name(&self, name: &str) -> Result<Type> {
        match name {
            "null" => Ok(Type::Void),
            "long" => Ok(Type::BigInt),
            "bytes" => Ok(Type::Binary),
            "boolean" | "int" | "float" | "double" | "string" => name.parse(),
            _ => self
                .named
                .get(last_part(name))
                .cloned()
                .ok_or_else(|| invalid(format!("no type is named {name}"))),
        }
    }

    fn remember(&mut self, schema: &Json, ty: Type) {
        if let Some(name) = schema["name"].as_str() {
            self.named.insert(last_part(name).to_owned(), ty);
        }
    }
}

fn last_part(name: &str) -> &str {
    name.rsplit('.').next().unwrap_or(name)
}

fn logical_type(schema: &Json) -> Option<Result<Type>> {
    let number = |key: &str| {
        schema[key].as_str().map_or_else(|| schema[key].as_u64(), |text| text.parse().ok())
    };
    let name = match (schema["type"].as_str()?, schema["logicalType"].as_str()?) {
        ("bytes" | "fixed", "decimal") => {
            format!("decimal({},{})", number("precision")?, number("scale").unwrap_or(0))
        }
        ("string", kind @ ("char" | "varchar")) => format!("{kind}({})", number("maxLength")?),
        ("int", "date") => "date".to_owned(),
        ("long", "timestamp-millis" | "timestamp-micros") => "timestamp".to_owned(),
        _ => return None,
    };
    Some(name.parse())
}
