//! The functions of `com.mongodb.hadoop.pig.udf`, whose bytearrays keep a type of BSON until they are stored.

use std::sync::Arc;

use bson::oid::ObjectId;
use bson::spec::BinarySubtype;
use bson::{Binary, Bson, Document, doc};
use serde::{Deserialize, Serialize};
use skep_base::{Context, Error, Result};
use skep_kernel::{Operand, ScalarKernel, ScalarRecipe};
use skep_pig_functions::data::{Builder, Column, Datum};
use skep_pig_functions::time::Zone;
use skep_piglatin::Type;

use crate::PigFunction;

const PACKAGE: &str = "com.mongodb.hadoop.pig.udf.";
/// Such a value is a tuple of this text and a document with the one field `KEY`.
const BOX: &str = "\0bson";
const KEY: &str = "value";

pub fn unboxed(value: &Datum) -> Option<Bson> {
    match value.items() {
        [Datum::Text(mark), Datum::Bytes(bytes)] if mark == BOX => {
            Document::from_reader(&**bytes).ok()?.remove(KEY)
        }
        _ => None,
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Boxing {
    name: String,
    argument: Option<Type>,
    returns: Type,
}

pub fn function(class: &str, arguments: &[Type]) -> Option<Result<PigFunction>> {
    let name = class.strip_prefix(PACKAGE)?;
    let count = usize::from(!name.starts_with("Gen"));
    if arguments.len() != count {
        return Some(Err(Error::semantic(format!("{name} takes {count} argument(s)"))));
    }
    let returns = if name == "ObjectIdToSeconds" { Type::Int } else { Type::Bytearray };
    let boxing = Boxing {
        name: name.to_owned(),
        argument: arguments.first().cloned(),
        returns: returns.clone(),
    };
    Some(Ok(PigFunction { recipe: Arc::new(boxing), returns }))
}

fn object_id(value: &Datum) -> Result<ObjectId> {
    let known = match value {
        Datum::Bytes(bytes) => <[u8; 12]>::try_from(&**bytes).ok().map(ObjectId::from_bytes),
        _ => unboxed(value).and_then(|value| value.as_object_id()),
    };
    known.map_or_else(|| crate::mongodb::scalars::object_id(&value.to_text()), Ok)
}

impl Boxing {
    fn evaluate(&self, value: &Datum) -> Result<Datum<'static>> {
        let boxed: Bson = match (self.name.as_str(), value) {
            ("GenMinKey", _) => Bson::MinKey,
            ("GenMaxKey", _) => Bson::MaxKey,
            (_, Datum::Null) => return Ok(Datum::Null),
            ("ObjectIdToSeconds", _) => {
                return Ok(Datum::Int(
                    (object_id(value)?.timestamp().timestamp_millis() / 1000) as i32,
                ));
            }
            ("ToObjectId", _) => object_id(value)?.into(),
            ("ToBinary", Datum::Bytes(_) | Datum::Text(_)) => {
                let mut bytes = Vec::new();
                value.write(&mut bytes);
                Binary { subtype: BinarySubtype::Generic, bytes }.into()
            }
            ("ToDBRef", Datum::Map(entries)) => {
                let entry = |name: &str| {
                    let missing = || Error::execution(format!("ToDBRef takes a map with {name}"));
                    entries
                        .iter()
                        .find(|(key, _)| key == name)
                        .map(|(_, value)| value)
                        .ok_or_else(missing)
                };
                doc! {"$ref": entry("$ref")?.to_text().into_owned(), "$id": object_id(entry("$id")?)?}.into()
            }
            (name, _) => {
                return Err(Error::execution(format!(
                    "{name} cannot take a {}",
                    value.ty().keyword()
                )));
            }
        };
        let bytes = doc! {KEY: boxed}.to_vec().map_err(Error::execution)?;
        Ok(Datum::Tuple(vec![BOX.into(), Datum::bytes(bytes)]))
    }
}

#[typetag::serde]
impl ScalarRecipe for Boxing {
    fn name(&self) -> &str {
        &self.name
    }

    fn start(&self, _: &Context, _: usize) -> Result<ScalarKernel> {
        let this = self.clone();
        Ok(Box::new(move |args: &[Operand], rows| {
            let column =
                args.first().zip(this.argument.as_ref()).map(|(arg, ty)| Column::of(arg, ty));
            Builder::build(&this.returns, Zone::UTC, rows, &mut |row| {
                this.evaluate(&column.as_ref().map_or(Datum::Null, |column| column.get(row)))
            })
        }))
    }
}
