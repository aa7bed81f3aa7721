//! Pig's `HBaseBinaryConverter`: numbers are big-endian, and of fixed width.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use skep_base::{Context, Error, Result};
use skep_kernel::{Operand, ScalarKernel, ScalarRecipe};
use skep_pig_functions::data::{Builder, Column, Datum, convert, parse};
use skep_pig_functions::time::Zone;
use skep_piglatin::Type;

/// The cast of a value whose bytes were loaded with this caster.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct BinaryCast {
    pub from: Type,
    pub to: Type,
    pub zone: String,
}

impl BinaryCast {
    /// Whether the cast may turn bytes into something else.
    pub fn differs_from_text(from: &Type, to: &Type) -> bool {
        match (from, to) {
            (Type::Bytearray, to) => *to != Type::Bytearray,
            (Type::Map(from), Type::Map(to)) => Self::differs_from_text(from, to),
            _ if from.fields().is_empty() => !to.fields().is_empty(),
            _ => from
                .fields()
                .iter()
                .zip(to.fields())
                .any(|(from, to)| Self::differs_from_text(&from.ty, &to.ty)),
        }
    }
}

#[typetag::serde]
impl ScalarRecipe for BinaryCast {
    fn name(&self) -> &str {
        "HBaseBinaryConverter"
    }

    fn start(&self, _: &Context, _: usize) -> Result<ScalarKernel> {
        let (Self { from, to, .. }, zone) = (self.clone(), Zone::named(&self.zone)?);
        Ok(Box::new(move |args: &[Operand], rows| {
            let column = Column::of(&args[0], &from);
            Builder::build(&to, zone, rows, &mut |row| {
                convert(decoded(column.get(row), &to)?, &to, zone)
            })
        }))
    }
}

/// Short input is padded on the left, and long input is cut on the right.
pub fn fixed<const N: usize>(bytes: &[u8]) -> [u8; N] {
    let (mut padded, count) = ([0; N], bytes.len().min(N));
    padded[N - count..].copy_from_slice(&bytes[..count]);
    padded
}

/// The value with no bytes left where `to` wants something else.
fn decoded<'a>(value: Datum<'a>, to: &Type) -> Result<Datum<'a>> {
    Ok(match (value, to) {
        (value, Type::Bytearray) => value,
        (Datum::Bytes(bytes), _) => match to {
            Type::Int => i32::from_be_bytes(fixed(&bytes)).into(),
            Type::Long => i64::from_be_bytes(fixed(&bytes)).into(),
            Type::Float => f32::from_be_bytes(fixed(&bytes)).into(),
            Type::Double => f64::from_be_bytes(fixed(&bytes)).into(),
            Type::Boolean => (fixed(&bytes) != [0]).into(),
            Type::Chararray => Datum::Text(parse::text(bytes)),
            _ => {
                return Err(Error::execution(format!(
                    "HBaseBinaryConverter cannot make a {} of bytes",
                    to.keyword()
                )));
            }
        },
        (Datum::Map(entries), Type::Map(ty)) => {
            let entries = entries.into_iter().map(|(key, value)| Ok((key, decoded(value, ty)?)));
            Datum::Map(entries.collect::<Result<_>>()?)
        }
        (Datum::Tuple(values), _) => {
            let types = to
                .fields()
                .iter()
                .map(|field| &field.ty)
                .chain(std::iter::repeat(&Type::Bytearray));
            Datum::Tuple(
                values
                    .into_iter()
                    .zip(types)
                    .map(|(value, ty)| decoded(value, ty))
                    .collect::<Result<_>>()?,
            )
        }
        (Datum::Bag(tuples), _) => {
            Datum::Bag(tuples.into_iter().map(|each| decoded(each, to)).collect::<Result<_>>()?)
        }
        (value, _) => value,
    })
}

/// `HBaseStorage.objToBytes`, with either caster. Null is no bytes.
pub fn to_bytes<'a>(value: &'a Datum, is_binary: bool) -> Result<Cow<'a, [u8]>> {
    let mut text = Vec::new();
    Ok(match value {
        Datum::Null => text.into(),
        Datum::Bytes(bytes) => Cow::Borrowed(bytes),
        Datum::Text(text) => text.as_bytes().into(),
        _ if !is_binary => {
            value.write(&mut text);
            text.into()
        }
        Datum::Int(number) => number.to_be_bytes().to_vec().into(),
        Datum::Long(number) => number.to_be_bytes().to_vec().into(),
        Datum::Float(number) => number.to_be_bytes().to_vec().into(),
        Datum::Double(number) => number.to_be_bytes().to_vec().into(),
        Datum::Boolean(value) => vec![if *value { 0xFF } else { 0 }].into(),
        _ => {
            let ty = value.ty().keyword();
            return Err(Error::execution(format!(
                "HBaseBinaryConverter cannot make bytes of a {ty}"
            )));
        }
    })
}
