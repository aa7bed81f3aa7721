//! ORC lists the nodes of a schema in pre-order, and a node's position in that list is its column number.

use skep_base::{Error, Result};
use skep_values::{Field, Type};

use super::proto;
use crate::source::damaged;

const MAX_DEPTH: usize = 100;
const BOOLEAN: i32 = 0;
const LIST: i32 = 10;
const MAP: i32 = 11;
const STRUCT: i32 = 12;
const UNION: i32 = 13;
const DECIMAL: i32 = 14;
const VARCHAR: i32 = 16;
const CHAR: i32 = 17;
const PLAIN_KINDS: [(i32, Type); 12] = [
    (BOOLEAN, Type::Boolean),
    (1, Type::TinyInt),
    (2, Type::SmallInt),
    (3, Type::Int),
    (4, Type::BigInt),
    (5, Type::Float),
    (6, Type::Double),
    (7, Type::String),
    (8, Type::Binary),
    (9, Type::Timestamp),
    (15, Type::Date),
    (18, Type::TimestampLocalTz),
];

#[derive(Clone, Debug)]
pub struct Node {
    pub id: usize,
    pub ty: Type,
    pub children: Vec<Node>,
}

impl Node {
    pub fn read(types: &[proto::Type]) -> Result<Node> {
        read_node(types, &mut 0, 0)
    }

    pub fn fields(&self) -> &[Field] {
        if let Type::Struct(fields) = &self.ty { fields } else { &[] }
    }
}

fn read_node(types: &[proto::Type], next: &mut usize, depth: usize) -> Result<Node> {
    let invalid = || damaged("its schema is not a tree of types");
    let id = *next;
    let stored = types.get(id).filter(|_| depth < MAX_DEPTH).ok_or_else(invalid)?;
    *next += 1;
    let mut children = Vec::new();
    for &child in &stored.children {
        if child as usize != *next {
            return Err(invalid());
        }
        children.push(read_node(types, next, depth + 1)?);
    }
    let members = children.iter().map(|child| child.ty.clone());
    let ty = match (stored.kind, &children[..]) {
        (LIST, [item]) => Type::array(item.ty.clone()),
        (MAP, [key, value]) => Type::map(key.ty.clone(), value.ty.clone()),
        (STRUCT, _) if stored.names.len() == children.len() => Type::Struct(
            stored.names.iter().zip(members).map(|(name, ty)| Field::new(name, ty)).collect(),
        ),
        (UNION, [_, ..]) if children.len() < 128 => Type::Union(members.collect()),
        (DECIMAL, []) => match (stored.precision(), stored.scale()) {
            // Hive 0.11 had decimals of any size.
            (0, _) => Type::Decimal(38, 18),
            (precision @ ..=38, scale) if scale <= precision => {
                Type::Decimal(precision as u8, scale as u8)
            }
            _ => return Err(invalid()),
        },
        (VARCHAR, []) => Type::Varchar(stored.length.unwrap_or(u16::MAX.into())),
        (CHAR, []) => Type::Char(stored.length.unwrap_or(u8::MAX.into()).min(u16::MAX.into())),
        (kind, []) => {
            PLAIN_KINDS.iter().find(|(known, _)| *known == kind).ok_or_else(invalid)?.1.clone()
        }
        _ => return Err(invalid()),
    };
    Ok(Node { id, ty, children })
}

/// Appends the nodes of `ty`.
pub fn write(ty: &Type, types: &mut Vec<proto::Type>) -> Result<()> {
    let mut stored = proto::Type::default();
    let mut children: Vec<&Type> = Vec::new();
    match ty {
        Type::Array(item) => (stored.kind, children) = (LIST, vec![&**item]),
        Type::Map(key, value) => (stored.kind, children) = (MAP, vec![&**key, &**value]),
        Type::Union(members) => (stored.kind, children) = (UNION, members.iter().collect()),
        Type::Struct(fields) => {
            stored.kind = STRUCT;
            (stored.names, children) =
                fields.iter().map(|field| (field.name.clone(), &field.ty)).unzip();
        }
        Type::Decimal(precision, scale) => {
            stored.kind = DECIMAL;
            (stored.precision, stored.scale) = (Some((*precision).into()), Some((*scale).into()));
        }
        Type::Varchar(length) => (stored.kind, stored.length) = (VARCHAR, Some(*length)),
        Type::Char(length) => (stored.kind, stored.length) = (CHAR, Some(*length)),
        _ => {
            let kind = PLAIN_KINDS.iter().find(|(_, known)| known == ty);
            stored.kind =
                kind.ok_or_else(|| Error::semantic(format!("ORC cannot hold the type {ty}")))?.0;
        }
    }
    let id = types.len();
    types.push(stored);
    for child in children {
        let child_id = types.len() as u32;
        types[id].children.push(child_id);
        write(child, types)?;
    }
    Ok(())
}
