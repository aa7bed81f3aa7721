//! Avro's schemas, and the Hive types that `AvroSerDe` gives them.

use std::collections::HashMap;

use serde_json::{Value as Json, json};
use skep_base::{Error, Result};
use skep_values::{Field, Type};

/// Types may name each other many times over, and Hive's form of them spells each use out.
const MAX_TYPE_SIZE: usize = 1 << 20;
pub const MAX_DEPTH: usize = 100;

/// The position of a node in its schema. A record may hold itself, so nodes are not nested.
pub type Id = usize;

pub struct Schema {
    nodes: Vec<Node>,
    pub root: Id,
    pub json: Json,
}

pub struct Node {
    pub kind: Kind,
    /// The last part of the name of a record, an enum or a fixed type.
    pub name: String,
    /// What its logical type stands for, if Hive knows it.
    pub logical: Option<Type>,
}

pub enum Kind {
    Null,
    Boolean,
    Int,
    Long,
    Float,
    Double,
    Bytes,
    String,
    Fixed(usize),
    Enum { symbols: Vec<String>, default: Option<String> },
    Array(Id),
    Map(Id),
    Record(Vec<Member>),
    Union(Vec<Id>),
}

pub struct Member {
    pub name: String,
    pub aliases: Vec<String>,
    pub node: Id,
    pub default: Option<Json>,
    pub doc: Option<String>,
}

fn invalid(cause: impl std::fmt::Display) -> Error {
    Error::semantic(format!("Invalid Avro schema: {cause}"))
}

impl std::ops::Index<Id> for Schema {
    type Output = Node;

    fn index(&self, id: Id) -> &Node {
        &self.nodes[id]
    }
}

impl Schema {
    pub fn parse(text: &str) -> Result<Schema> {
        // Java's parser stops after the first value.
        let text = without_comments(text.trim_start_matches('\u{feff}'));
        let first = serde_json::Deserializer::from_str(&text).into_iter().next();
        Schema::from_json(first.ok_or_else(|| invalid("it is empty"))?.map_err(invalid)?)
    }

    fn from_json(json: Json) -> Result<Schema> {
        let mut parser = Parser::default();
        let root = parser.read(&json, "")?;
        Ok(Schema { nodes: parser.nodes, root, json })
    }

    /// The schema of a table that has columns and none of its own.
    pub fn of_fields(name: &str, fields: &[Field]) -> Result<Schema> {
        let (namespace, name) = name.rsplit_once('.').unwrap_or(("", name));
        let mut record = record_json(fields, &mut 0)?;
        record["name"] = plain_name(name).into();
        if !namespace.is_empty() {
            record["namespace"] = plain_name(namespace).into();
        }
        Schema::from_json(record)
    }

    /// The branches of a union that are not NULL. Any other node is its own one branch.
    pub fn branches(&self, id: Id) -> Vec<Id> {
        match &self[id].kind {
            Kind::Union(all) => {
                all.iter().copied().filter(|&it| !matches!(self[it].kind, Kind::Null)).collect()
            }
            _ => vec![id],
        }
    }

    pub fn members(&self) -> Result<&[Member]> {
        match self.branches(self.root).first().map(|&id| &self[id].kind) {
            Some(Kind::Record(members)) => Ok(members),
            _ => Err(invalid("the schema of a table must be a record")),
        }
    }

    /// The columns, with their names as the schema spells them.
    pub fn fields(&self) -> Result<Vec<Field>> {
        self.members()?;
        match self.type_of(self.branches(self.root)[0], &mut Vec::new(), &mut 0)? {
            Type::Struct(fields) => Ok(fields.to_vec()),
            _ => Ok(Vec::new()),
        }
    }

    fn type_of(&self, id: Id, above: &mut Vec<Id>, size: &mut usize) -> Result<Type> {
        *size += 1;
        if above.contains(&id) {
            return Err(invalid(format!(
                "the record {} holds itself, which no Hive type can",
                self[id].name
            )));
        } else if *size > MAX_TYPE_SIZE || above.len() > MAX_DEPTH {
            return Err(invalid("it is too large"));
        } else if let Some(ty) = &self[id].logical {
            return Ok(ty.clone());
        }
        above.push(id);
        let mut of = |id| self.type_of(id, above, size);
        let ty = match &self[id].kind {
            Kind::Null => Type::Void,
            Kind::Boolean => Type::Boolean,
            Kind::Int => Type::Int,
            Kind::Long => Type::BigInt,
            Kind::Float => Type::Float,
            Kind::Double => Type::Double,
            Kind::Bytes | Kind::Fixed(_) => Type::Binary,
            Kind::String | Kind::Enum { .. } => Type::String,
            Kind::Array(item) => Type::array(of(*item)?),
            Kind::Map(value) => Type::map(Type::String, of(*value)?),
            Kind::Record(members) => Type::Struct(
                members
                    .iter()
                    .map(|it| Ok(Field::new(&it.name, of(it.node)?)))
                    .collect::<Result<_>>()?,
            ),
            Kind::Union(_) => match self.branches(id)[..] {
                [] => Type::Void,
                [only] => of(only)?,
                ref many => Type::Union(many.iter().copied().map(of).collect::<Result<_>>()?),
            },
        };
        above.pop();
        Ok(ty)
    }
}

/// Java's parser allows them in a schema.
fn without_comments(mut text: &str) -> String {
    let (mut plain, mut is_quoted) = (String::new(), false);
    while let Some(first) = text.chars().next() {
        let comment_end =
            [("//", "\n"), ("/*", "*/")].into_iter().find(|(start, _)| text.starts_with(start));
        if let Some((_, end)) = comment_end.filter(|_| !is_quoted) {
            text = text[2..].split_once(end).map_or("", |(_, rest)| rest);
            continue;
        }
        is_quoted ^= first == '"';
        let length = text.chars().take(if first == '\\' { 2 } else { 1 }).map(char::len_utf8).sum();
        plain.push_str(&text[..length]);
        text = &text[length..];
    }
    plain
}

#[derive(Default)]
struct Parser {
    nodes: Vec<Node>,
    named: HashMap<String, Id>,
}

impl Parser {
    fn add(&mut self, kind: Kind) -> Id {
        self.nodes.push(Node { kind, name: String::new(), logical: None });
        self.nodes.len() - 1
    }

    fn read(&mut self, json: &Json, namespace: &str) -> Result<Id> {
        let kind = match (json, json["type"].as_str()) {
            (Json::String(name), _) => return self.by_name(name, namespace),
            (Json::Array(branches), _)
                if branches.len() < 128 && !branches.iter().any(Json::is_array) =>
            {
                Kind::Union(
                    branches
                        .iter()
                        .map(|branch| self.read(branch, namespace))
                        .collect::<Result<_>>()?,
                )
            }
            (_, Some("array")) => Kind::Array(self.read(&json["items"], namespace)?),
            (_, Some("map")) => Kind::Map(self.read(&json["values"], namespace)?),
            (_, Some(kind @ ("record" | "error" | "enum" | "fixed"))) => {
                return self.define(json, kind, namespace);
            }
            (_, Some(name)) => {
                let id = self.by_name(name, namespace)?;
                if let Some(ty) = logical_type(json, name)? {
                    self.nodes[id].logical = Some(ty);
                }
                return Ok(id);
            }
            _ => return Err(invalid(format!("{json} is not a type"))),
        };
        Ok(self.add(kind))
    }

    fn by_name(&mut self, name: &str, namespace: &str) -> Result<Id> {
        let kind = match name {
            "null" => Kind::Null,
            "boolean" => Kind::Boolean,
            "int" => Kind::Int,
            "long" => Kind::Long,
            "float" => Kind::Float,
            "double" => Kind::Double,
            "bytes" => Kind::Bytes,
            "string" => Kind::String,
            _ => {
                let full_names =
                    [format!("{namespace}.{name}"), name.to_owned(), format!(".{name}")];
                let id = full_names.iter().find_map(|name| self.named.get(name));
                return id.copied().ok_or_else(|| invalid(format!("no type is named {name}")));
            }
        };
        Ok(self.add(kind))
    }

    fn define(&mut self, json: &Json, kind: &str, namespace: &str) -> Result<Id> {
        let name = json["name"]
            .as_str()
            .ok_or_else(|| invalid(format!("a type of kind {kind} has no name")))?;
        let (namespace, name) = name
            .rsplit_once('.')
            .unwrap_or((json["namespace"].as_str().unwrap_or(namespace), name));
        let id = self.add(Kind::Null);
        self.named.insert(format!("{namespace}.{name}"), id);
        let kind = match kind {
            "enum" => Kind::Enum {
                symbols: texts(&json["symbols"]),
                default: json["default"].as_str().map(Into::into),
            },
            "fixed" => Kind::Fixed(
                json["size"].as_u64().ok_or_else(|| invalid(format!("{name} has no size")))?
                    as usize,
            ),
            _ => {
                let fields = json["fields"]
                    .as_array()
                    .ok_or_else(|| invalid(format!("{name} has no fields")))?;
                Kind::Record(
                    fields
                        .iter()
                        .map(|field| self.member(field, namespace))
                        .collect::<Result<_>>()?,
                )
            }
        };
        self.nodes[id] = Node { kind, name: name.to_owned(), logical: None };
        Ok(id)
    }

    fn member(&mut self, json: &Json, namespace: &str) -> Result<Member> {
        Ok(Member {
            name: json["name"].as_str().ok_or_else(|| invalid("a field has no name"))?.to_owned(),
            aliases: texts(&json["aliases"]),
            node: self.read(&json["type"], namespace)?,
            default: json.get("default").cloned(),
            doc: json["doc"].as_str().map(Into::into),
        })
    }
}

fn texts(json: &Json) -> Vec<String> {
    json.as_array().into_iter().flatten().filter_map(Json::as_str).map(Into::into).collect()
}

fn logical_type(json: &Json, base: &str) -> Result<Option<Type>> {
    let number =
        |key: &str| json[key].as_str().map_or_else(|| json[key].as_u64(), |text| text.parse().ok());
    let needed = |key: &str| number(key).ok_or_else(|| invalid(format!("{json} has no {key}")));
    let name = match (
        base,
        json["logicalType"].as_str().unwrap_or_default().to_ascii_lowercase().as_str(),
    ) {
        ("bytes", "decimal") => {
            format!("decimal({},{})", needed("precision")?, number("scale").unwrap_or(0))
        }
        ("string", kind @ ("char" | "varchar")) => format!("{kind}({})", needed("maxLength")?),
        ("int", "date") => return Ok(Some(Type::Date)),
        ("long", "timestamp-millis") => return Ok(Some(Type::Timestamp)),
        _ => return Ok(None),
    };
    name.parse().map(Some)
}

/// Avro allows fewer characters in a name than Hive does.
fn plain_name(name: &str) -> String {
    let plain = name.replace(|it: char| !it.is_alphanumeric(), "_");
    if plain.starts_with(char::is_alphabetic) { plain } else { format!("_{plain}") }
}

fn record_json(fields: &[Field], records: &mut usize) -> Result<Json> {
    let mut members = Vec::new();
    for field in fields {
        if field.name.starts_with(char::is_numeric)
            || field.name.contains(|it: char| !it.is_alphanumeric() && it != '_')
        {
            return Err(invalid(format!("a field cannot be named '{}'", field.name)));
        }
        members.push(json!({"name": field.name, "type": nullable_json(&field.ty, records)?, "default": null}));
    }
    *records += 1;
    Ok(json!({"type": "record", "name": format!("record_{}", *records - 1), "fields": members}))
}

fn nullable_json(ty: &Type, records: &mut usize) -> Result<Json> {
    let branches = match ty {
        Type::Void => return Ok(json!("null")),
        Type::Union(members) => members,
        _ => std::slice::from_ref(ty),
    };
    std::iter::once(Ok(json!("null")))
        .chain(branches.iter().map(|ty| type_json(ty, records)))
        .collect()
}

fn type_json(ty: &Type, records: &mut usize) -> Result<Json> {
    Ok(match ty {
        Type::Boolean | Type::Float | Type::Double | Type::String => json!(ty.to_string()),
        Type::TinyInt | Type::SmallInt | Type::Int => json!("int"),
        Type::BigInt => json!("long"),
        Type::Binary => json!("bytes"),
        Type::Decimal(precision, scale) => {
            json!({"type": "bytes", "logicalType": "decimal", "precision": precision, "scale": scale})
        }
        Type::Char(length) => json!({"type": "string", "logicalType": "char", "maxLength": length}),
        Type::Varchar(length) => {
            json!({"type": "string", "logicalType": "varchar", "maxLength": length})
        }
        Type::Date => json!({"type": "int", "logicalType": "date"}),
        Type::Timestamp => json!({"type": "long", "logicalType": "timestamp-millis"}),
        Type::Array(item) => json!({"type": "array", "items": nullable_json(item, records)?}),
        Type::Map(key, value) if **key == Type::String => {
            json!({"type": "map", "values": nullable_json(value, records)?})
        }
        Type::Struct(fields) => record_json(fields, records)?,
        _ => return Err(Error::semantic(format!("Avro cannot hold the type {ty}"))),
    })
}
