//! ParquetLoader and ParquetStorer: how their schemas meet those of a file.

use std::collections::BTreeMap;
use std::path::Path;

use skep_base::Result;
use skep_columnar::Parquet;
use skep_formats::Properties;
use skep_piglatin::{Field, Type, describe, parse_schema};
use skep_values::{Field as Column, Type as Hive};

use crate::bind::invalid;
use crate::hive_values::{hive_type, pig_type};

const SCHEMA_KEY: &str = "pig.schema";
/// Decimals of up to so many digits pass through a double.
const SHORT_DECIMAL: u8 = 18;

pub fn loader(is_positional: bool) -> Result<Parquet> {
    let table = [("parquet.column.index.access".to_owned(), is_positional.to_string())].into();
    Ok(Parquet::from_properties(&Properties::of_table(&table))?.literal(Vec::new(), Vec::new()))
}

pub fn storer(fields: &[Field], settings: &BTreeMap<String, String>) -> Result<Parquet> {
    let fields = &with_names(fields);
    let metadata = vec![(SCHEMA_KEY.to_owned(), describe(fields))];
    Ok(Parquet::from_properties(&Properties::of_table(settings))?
        .literal(stored(fields)?, metadata))
}

/// Pig passes the schema through its own parser, which numbers the nameless fields of each kind.
fn with_names(fields: &[Field]) -> Vec<Field> {
    let mut counts = BTreeMap::new();
    let named = |field: &Field| {
        let (kind, ty) = match &field.ty {
            Type::Tuple(inner) => ("tuple", Type::Tuple(with_names(inner))),
            Type::Bag { tuple_name, fields } => {
                ("bag", Type::Bag { tuple_name: tuple_name.clone(), fields: with_names(fields) })
            }
            map @ Type::Map(_) => ("map", map.clone()),
            simple => ("val", simple.clone()),
        };
        let name = field.name.clone().unwrap_or_else(|| {
            format!("{kind}_{}", counts.entry(kind).and_modify(|count| *count += 1).or_insert(0))
        });
        Field::named(name, ty)
    };
    fields.iter().map(named).collect()
}

fn stored(fields: &[Field]) -> Result<Vec<Column>> {
    let column = |(index, field)| Ok(Column::new(name(index, field), stored_type(&field.ty)?));
    fields.iter().enumerate().map(column).collect()
}

fn name(index: usize, field: &Field) -> String {
    field.name.clone().unwrap_or_else(|| format!("field_{index}"))
}

fn stored_type(ty: &Type) -> Result<Hive> {
    Ok(match ty {
        Type::Tuple(fields) if !fields.is_empty() => Hive::Struct(stored(fields)?.into()),
        Type::Bag { tuple_name, fields } if !fields.is_empty() => {
            let tuple = Hive::Struct(stored(fields)?.into());
            let repeated = Column::new(tuple_name.as_deref().unwrap_or("bag"), tuple);
            Hive::array(Hive::Struct([repeated].into()))
        }
        Type::Map(value) => Hive::map(Hive::String, stored_type(value)?),
        Type::Tuple(_)
        | Type::Bag { .. }
        | Type::DateTime
        | Type::BigInteger
        | Type::BigDecimal => {
            return Err(invalid(1115, format!("ParquetStorer cannot store the type {ty}")));
        }
        _ => hive_type(ty),
    })
}

/// What some files hold together.
#[derive(Default)]
pub struct Schemas {
    columns: Vec<Column>,
    /// As ParquetStorer noted it, in the files that it wrote.
    noted: Vec<Field>,
}

impl Schemas {
    pub fn add(&mut self, format: &Parquet, path: &Path) -> Result<()> {
        let (columns, noted) = format.literal_fields_of(path, SCHEMA_KEY)?;
        merge_columns(&mut self.columns, &columns);
        merge_fields(&mut self.noted, &noted.map_or(Ok(Vec::new()), |text| parse_schema(&text))?);
        Ok(())
    }

    pub fn fields(&self) -> Result<Vec<Field>> {
        if self.noted.is_empty() { fields_of(&self.columns) } else { Ok(self.noted.clone()) }
    }

    /// The columns to read for `fields`, which a cast then gives their own types.
    pub fn scanned(&self, fields: &[Field], is_positional: bool) -> Vec<Column> {
        scanned(fields, &self.columns, is_positional)
    }
}

fn merge_columns(all: &mut Vec<Column>, more: &[Column]) {
    fn merged(known: &Hive, other: &Hive) -> Hive {
        match (known, other) {
            (Hive::Struct(known), Hive::Struct(other)) => {
                let mut members = known.to_vec();
                merge_columns(&mut members, other);
                Hive::Struct(members.into())
            }
            (Hive::Array(known), Hive::Array(other)) => Hive::array(merged(known, other)),
            _ => known.clone(),
        }
    }
    for column in more {
        match all.iter_mut().find(|known| known.name == column.name) {
            Some(known) => known.ty = merged(&known.ty, &column.ty),
            None => all.push(column.clone()),
        }
    }
}

fn merge_fields(all: &mut Vec<Field>, more: &[Field]) {
    for (index, field) in more.iter().enumerate() {
        let place = (0..all.len()).find(|&at| name(at, &all[at]) == name(index, field));
        match place.map(|at| &mut all[at].ty) {
            Some(Type::Tuple(known) | Type::Bag { fields: known, .. }) => {
                merge_fields(known, field.ty.fields())
            }
            Some(_) => {}
            None => all.push(field.clone()),
        }
    }
}

fn fields_of(columns: &[Column]) -> Result<Vec<Field>> {
    columns.iter().map(|column| Ok(Field::named(&column.name, type_of(&column.ty)?))).collect()
}

fn repeated(ty: &Hive) -> Option<&Column> {
    let Hive::Array(item) = ty else { return None };
    members(item).first()
}

fn members(ty: &Hive) -> &[Column] {
    if let Hive::Struct(members) = ty { members } else { &[] }
}

fn type_of(ty: &Hive) -> Result<Type> {
    Ok(match (ty, repeated(ty)) {
        (_, Some(Column { name, ty: Hive::Struct(members) })) => {
            Type::Bag { tuple_name: Some(name.clone()), fields: fields_of(members)? }
        }
        (_, Some(bare)) => Type::Bag {
            tuple_name: Some("value".to_owned()),
            fields: fields_of(std::slice::from_ref(bare))?,
        },
        (Hive::Struct(members), _) => Type::Tuple(fields_of(members)?),
        (Hive::Map(_, value), _) => Type::map(type_of(value)?),
        _ => pig_type(ty)?,
    })
}

fn scanned(fields: &[Field], stored: &[Column], is_positional: bool) -> Vec<Column> {
    let column = |(index, field): (usize, &Field)| {
        let name = name(index, field);
        let found = if is_positional {
            stored.get(index)
        } else {
            stored.iter().find(|it| it.name == name)
        };
        Column::new(
            name,
            scanned_type(&field.ty, found.map_or(&Hive::Void, |it| &it.ty), is_positional),
        )
    };
    fields.iter().enumerate().map(column).collect()
}

fn scanned_type(ty: &Type, stored: &Hive, is_positional: bool) -> Hive {
    let structure =
        |fields, stored| Hive::Struct(scanned(fields, members(stored), is_positional).into());
    match (ty, stored) {
        (Type::Tuple(fields), _) => structure(fields, stored),
        (Type::Bag { fields, .. }, _) => Hive::array(match (&fields[..], repeated(stored)) {
            ([only], Some(bare)) if members(&bare.ty).is_empty() => {
                scanned_type(&only.ty, &bare.ty, is_positional)
            }
            (_, group) => structure(fields, group.map_or(&Hive::Void, |it| &it.ty)),
        }),
        (Type::Map(value), Hive::Map(_, stored)) => {
            Hive::map(Hive::String, scanned_type(value, stored, is_positional))
        }
        (Type::BigDecimal, Hive::Decimal(..=SHORT_DECIMAL, _)) => Hive::Double,
        (Type::BigDecimal, _) => Hive::String,
        _ => hive_type(ty),
    }
}
