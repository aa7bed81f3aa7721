//! What the protocol and JDBC call each type.

use skep_values::{Field, Type};

use crate::messages::{
    ColumnDescription, PrimitiveType, Qualifier, Qualifiers, Schema, TypeEntries, TypeEntry,
};

pub struct Traits {
    pub name: &'static str,
    /// `TTypeId`
    pub id: i32,
    /// `java.sql.Types`
    pub jdbc: i32,
    /// The most digits of a number.
    pub digits: Option<i32>,
}

const fn traits(name: &'static str, id: i32, jdbc: i32, digits: i32) -> Traits {
    Traits { name, id, jdbc, digits: if digits > 0 { Some(digits) } else { None } }
}

const OTHER: i32 = 1111;

/// In the order in which Hive lists them. The last five are not primitive.
pub const ALL: [Traits; 23] = [
    traits("VOID", 16, 0, 0),
    traits("BOOLEAN", 0, 16, 0),
    traits("TINYINT", 1, -6, 3),
    traits("SMALLINT", 2, 5, 5),
    traits("INT", 3, 4, 10),
    traits("BIGINT", 4, -5, 19),
    traits("FLOAT", 5, 6, 7),
    traits("DOUBLE", 6, 8, 15),
    traits("STRING", 7, 12, 0),
    traits("CHAR", 19, 1, 0),
    traits("VARCHAR", 18, 12, 0),
    traits("DATE", 17, 91, 0),
    traits("TIMESTAMP", 8, 93, 0),
    traits("TIMESTAMP WITH LOCAL TIME ZONE", 22, OTHER, 0),
    traits("INTERVAL_YEAR_MONTH", 20, OTHER, 0),
    traits("INTERVAL_DAY_TIME", 21, OTHER, 0),
    traits("BINARY", 9, -2, 0),
    traits("DECIMAL", 15, 3, 38),
    traits("ARRAY", 10, 2003, 0),
    traits("MAP", 11, 2000, 0),
    traits("STRUCT", 12, 2002, 0),
    traits("UNIONTYPE", 13, OTHER, 0),
    traits("USER_DEFINED", 14, OTHER, 0),
];
pub const PRIMITIVES: usize = 18;

pub fn traits_of(ty: &Type) -> &'static Traits {
    let spelt = ty.to_string().to_uppercase();
    let name = spelt.split(['(', '<']).next().unwrap_or_default();
    let [known @ .., user_defined] = &ALL;
    known.iter().find(|traits| traits.name == name).unwrap_or(user_defined)
}

/// As Hive does, it describes a nested type by its kind alone.
pub fn schema(fields: &[Field]) -> Schema {
    let describe = |(position, field): (i32, &Field)| {
        let named: Vec<(&str, i32)> = match field.ty {
            Type::Decimal(precision, scale) => {
                vec![("precision", precision.into()), ("scale", scale.into())]
            }
            Type::Char(length) | Type::Varchar(length) => {
                vec![("characterMaximumLength", length as i32)]
            }
            _ => Vec::new(),
        };
        let qualifier = |&(name, number): &(&str, i32)| {
            (name.to_owned(), Qualifier { number: Some(number), ..Default::default() })
        };
        let qualifiers = (!named.is_empty()).then(|| Qualifiers {
            named: named.iter().map(qualifier).collect(),
            ..Default::default()
        });
        let primitive =
            Some(PrimitiveType { id: traits_of(&field.ty).id, qualifiers, ..Default::default() });
        let entries = vec![TypeEntry { primitive, ..Default::default() }];
        let ty = TypeEntries { entries, ..Default::default() };
        ColumnDescription { name: field.name.clone(), ty, position, ..Default::default() }
    };
    Schema { columns: (1..).zip(fields).map(describe).collect(), ..Default::default() }
}
