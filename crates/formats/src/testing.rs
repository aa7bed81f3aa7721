//! What the tests of all formats share.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::Path;
use std::sync::{Arc, Mutex};

use skep_base::{Console, Context, Result};
use skep_values::{Field, Type, Value, column};

use crate::{Batches, Format, ReadRequest, Split, Summary};

#[derive(Default)]
struct Warnings(Mutex<String>);

impl Console for Warnings {
    fn print(&self, _: &[u8]) -> Result<()> {
        Ok(())
    }

    fn warn(&self, line: &str) {
        self.0.lock().unwrap().push_str(line);
    }

    fn inform(&self, _: &str) {}
}

pub fn context() -> Context {
    Context::new(Arc::new(Warnings::default()))
}

pub fn summary(context: &Context) -> String {
    let warnings = Warnings::default();
    context.service::<Summary>().report(&warnings);
    warnings.0.into_inner().unwrap()
}

pub fn properties(pairs: &[(&str, &str)]) -> BTreeMap<String, String> {
    pairs.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect()
}

/// Takes a schema such as `id:int,name:string`.
pub fn fields(schema: &str) -> Vec<Field> {
    let Ok(Type::Struct(fields)) = format!("struct<{schema}>").parse() else { panic!("{schema}") };
    fields.to_vec()
}

pub fn rows_of(batches: Batches, types: &[Type]) -> Result<Vec<Vec<Value>>> {
    let mut rows = Vec::new();
    for batch in batches {
        let batch = batch?;
        let columns = || batch.columns().iter().zip(types);
        rows.extend(
            (0..batch.num_rows())
                .map(|row| columns().map(|(array, ty)| column::value_at(array, ty, row)).collect()),
        );
    }
    Ok(rows)
}

/// Reads the file in ranges of `step` bytes.
pub fn read(
    format: &dyn Format,
    path: &Path,
    fields: &[Field],
    step: u64,
    context: &Context,
) -> Result<Vec<Vec<Value>>> {
    let types: Vec<Type> = fields.iter().map(|field| field.ty.clone()).collect();
    let mut rows = Vec::new();
    for split in splits(format, path, step) {
        rows.extend(rows_of(
            format.read(&split, ReadRequest::all(fields.to_vec()), context)?,
            &types,
        )?);
    }
    Ok(rows)
}

pub fn splits(format: &dyn Format, path: &Path, step: u64) -> Vec<Split> {
    let file_length = path.metadata().unwrap().len();
    let step = if format.can_split(path) { step } else { file_length.max(1) };
    let split = |start: u64| Split {
        path: path.into(),
        file_length,
        range: start..file_length.min(start.saturating_add(step)),
    };
    (0..file_length).step_by(step as usize).map(split).collect()
}

pub fn write(
    format: &dyn Format,
    path: &Path,
    fields: &[Field],
    rows: &[Vec<Value>],
) -> Result<()> {
    let column = |(number, field): (usize, &Field)| {
        let values: Vec<Value> = rows.iter().map(|row| row[number].clone()).collect();
        column::from_values(&field.ty, &values)
    };
    let columns: Vec<_> = fields.iter().enumerate().map(column).collect();
    let mut writer = format.write(fields, Box::new(File::create(path).unwrap()), &context())?;
    // Several batches, which are slices, as they are in a real write.
    for (start, length) in [(0, 1), (1, rows.len() / 2), (rows.len() / 2 + 1, (rows.len() - 1) / 2)]
    {
        writer
            .write(&columns.iter().map(|column| column.slice(start, length)).collect::<Vec<_>>())?;
    }
    writer.finish().map(drop)
}

/// Strings are drawn from `alphabet`. No string or collection is empty and no item is NULL, since text cannot tell
/// `[""]` from `[]`, nor `[null]` from NULL.
pub fn random_value(random: &mut fastrand::Rng, ty: &Type, alphabet: &[u8]) -> Value {
    let some = |random: &mut fastrand::Rng, ty: &Type| random_value(random, ty, alphabet);
    let count = random.usize(1..4);
    match ty {
        Type::Boolean => Value::Boolean(random.bool()),
        Type::TinyInt => Value::Int(random.i8(..).into()),
        Type::SmallInt => Value::Int(random.i16(..).into()),
        Type::Int => Value::Int((random.i32(..) >> random.u32(..32)).into()),
        Type::BigInt => Value::Int(random.i64(..) >> random.u32(..64)),
        Type::Float => Value::Float(random.i16(..) as f32 / 100.0),
        Type::Double => Value::Double((random.i64(..) >> random.u32(..64)) as f64 / 1000.0),
        Type::Decimal(precision, _) => {
            let limit = 10_i128.pow(random.u32(..=u32::from(*precision)));
            Value::Wide(random.i128(1 - limit..limit))
        }
        Type::Date => Value::Int(random.i64(-100_000..100_000)),
        Type::Timestamp => {
            Value::Wide(i128::from(random.i32(..)) * 1_000_000_000 + random.i128(0..3) * 250_000)
        }
        Type::String => Value::Bytes(
            (0..random.usize(1..40)).map(|_| alphabet[random.usize(..alphabet.len())]).collect(),
        ),
        Type::Binary => Value::Bytes((0..count).map(|_| random.u8(..)).collect()),
        Type::Array(item) => Value::Array((0..count).map(|_| some(random, item)).collect()),
        Type::Map(_, value) => Value::Map(
            (0..count).map(|key| (Value::text(format!("k{key}")), some(random, value))).collect(),
        ),
        Type::Struct(fields) => {
            Value::Struct(fields.iter().map(|field| some(random, &field.ty)).collect())
        }
        Type::Union(members) => {
            let tag = random.usize(..members.len());
            Value::Union(tag as u8, some(random, &members[tag]).into())
        }
        _ => Value::text("ab"),
    }
}

pub fn random_rows(seed: u64, count: usize, fields: &[Field], alphabet: &[u8]) -> Vec<Vec<Value>> {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut value = |field: &Field| match random.u8(..8) {
        0 => Value::Null,
        _ => random_value(&mut random, &field.ty, alphabet),
    };
    (0..count).map(|_| fields.iter().map(&mut value).collect()).collect()
}

pub const EVERY_TYPE: &str = "a:boolean,b:tinyint,c:smallint,d:int,e:bigint,f:float,g:double,h:decimal(12,2),\
    i:decimal(38,10),j:string,k:char(4),l:varchar(4),m:binary,n:date,o:timestamp,p:array<array<string>>,\
    q:map<string,struct<x:int,y:array<date>>>,r:uniontype<int,map<string,string>>";
