//! Functions that make or take apart tuples and maps.

use std::borrow::Cow;
use std::collections::BTreeSet;

use skep_base::{Error, Result};
use skep_piglatin::{Field, Type};

use super::state::{Outcome, State, Stop, failed};
use super::{Builtin, Call, rows};
use crate::data::Datum;

pub static FUNCTIONS: &[Builtin] = &[
    rows("ARITY", "any... -> int | -> int", |_, args| {
        Ok((!args.is_empty()).then_some(args.len() as i32).into())
    }),
    rows(
        "SIZE StringSize TupleSize BagSize MapSize ConstantSize",
        "bytearray -> long | chararray -> long | tuple -> long | bag -> long | map -> long | int -> long \
         | long -> long | float -> long | double -> long",
        |_, args| {
            let size = match args[0].present()? {
                Datum::Bytes(bytes) => bytes.len(),
                Datum::Text(text) => super::text::length(text),
                Datum::Tuple(items) | Datum::Bag(items) => items.len(),
                Datum::Map(entries) => entries.len(),
                _ => 1,
            };
            Ok((size as i64).into())
        },
    ),
    rows("IsEmpty", "any -> boolean", |_, args| match &args[0] {
        Datum::Bag(tuples) => Ok(tuples.is_empty().into()),
        Datum::Map(entries) => Ok(entries.is_empty().into()),
        other => Err(failed(format!("Cannot test {} for emptiness", other.to_java_text()))),
    }),
    rows("Assert", "boolean -> boolean | boolean, any -> boolean", |_, args| match args[0] {
        Datum::Boolean(true) => Ok(true.into()),
        _ => Err(failed(args.get(1).map_or("Assertion violated.".into(), |why| {
            format!("Assertion violated: {}", why.to_text())
        }))),
    }),
    rows("TOMAP", "any... -> map[]", to_map).returning(map_type),
    rows("KEYSET", "map -> {(chararray)}", |_, args| {
        Ok(Datum::bag_of(args[0].entries()?.iter().map(|(key, _)| Datum::key(key))))
    }),
    rows("VALUELIST", "map -> {()}", |_, args| Ok(Datum::bag_of(values(&args[0])?.cloned())))
        .returning(value_bag),
    rows("VALUESET", "map -> {()}", |_, args| {
        let mut seen = BTreeSet::new();
        Ok(Datum::bag_of(values(&args[0])?.filter(|value| seen.insert(*value)).cloned()))
    })
    .returning(value_bag),
    rows("INVERSEMAP", "map -> map[]", inverse),
    rows("CubeDimensions", "any... -> {()}", |state, args| {
        if args.len() > 20 {
            return Err(failed("a cube has at most 20 dimensions"));
        }
        let hidden = |mask: usize| move |index: usize| mask >> (args.len() - 1 - index) & 1 == 1;
        Ok(Datum::Bag(
            (0..1 << args.len()).map(|mask| dimensions(state, args, hidden(mask))).collect(),
        ))
    })
    .returning(dimension_bag),
    rows("RollupDimensions", "any... -> {()}", |state, args| {
        Ok(Datum::Bag(
            (0..=args.len())
                .rev()
                .map(|kept| dimensions(state, args, |index| index >= kept))
                .collect(),
        ))
    })
    .returning(dimension_bag),
];

fn values<'a>(map: &'a Datum<'a>) -> Result<impl Iterator<Item = &'a Datum<'a>>, Stop> {
    Ok(map.entries()?.iter().map(|(_, value)| value))
}

fn value_bag(call: &Call) -> Result<Field> {
    let Type::Map(value) = call.arg(0) else { return Err(Error::internal("values of no map")) };
    Ok(Field::unnamed(Type::bag(vec![Field::unnamed((**value).clone())])))
}

/// The values keep their type where they all have one. As in Pig, the fields of tuples among them are forgotten.
fn map_type(call: &Call) -> Result<Field> {
    let pairs = if call.args.len() == 1 { call.arg(0).fields() } else { &call.args };
    let mut types = pairs.iter().skip(1).step_by(2).map(|value| &value.ty);
    let common = types.next().filter(|first| types.all(|other| other.keyword() == first.keyword()));
    Ok(Field::unnamed(Type::map(match common {
        Some(Type::Tuple(_)) => Type::ANY_TUPLE,
        Some(Type::Bag { .. }) => Type::ANY_BAG,
        Some(Type::Map(_)) => Type::map(Type::Bytearray),
        simple => simple.cloned().unwrap_or(Type::Bytearray),
    })))
}

fn to_map<'a>(_: &mut State, args: &'a [Datum<'a>]) -> Outcome<'a> {
    let entry = |pair: &'a [Datum<'a>]| match pair {
        [Datum::Text(key), value] => Ok((Cow::Borrowed(&**key), value.clone())),
        [Datum::Null, value] => Ok((Cow::Borrowed(crate::data::NULL_KEY), value.clone())),
        [_, _] => Err(failed("Map key must be a String")),
        _ => Err(failed("keys and values must come in pairs")),
    };
    let entries: Result<Vec<_>, Stop> = match args {
        [Datum::Bag(pairs)] => pairs.iter().map(Datum::items).map(entry).collect(),
        [_] | [] => Err(Stop::Null),
        _ => args.chunks(2).map(entry).collect(),
    };
    Ok(Datum::map(entries?))
}

fn inverse<'a>(_: &mut State, args: &'a [Datum<'a>]) -> Outcome<'a> {
    let entries = args[0].entries()?;
    let keys_of = |wanted: &str| {
        Datum::bag_of(
            entries
                .iter()
                .filter(|(_, value)| value.to_java_text() == wanted)
                .map(|(key, _)| Datum::key(key)),
        )
    };
    let entry = |value: &'a Datum<'a>| match value {
        Datum::Null | Datum::Tuple(_) | Datum::Bag(_) => {
            Err(failed("a value of the map is null, a tuple or a bag"))
        }
        _ => Ok((value.to_java_text(), keys_of(&value.to_java_text()))),
    };
    Ok(Datum::sized_map(
        entries.len(),
        values(&args[0])?.map(entry).collect::<Result<Vec<_>, Stop>>()?,
    ))
}

fn dimensions<'a>(
    state: &State,
    args: &[Datum<'a>],
    is_hidden: impl Fn(usize) -> bool,
) -> Datum<'a> {
    let field = |(index, value): (usize, &Datum<'a>)| match value {
        _ if is_hidden(index) => state.option(0).map(str::to_owned).into(),
        Datum::Null => "unknown".into(),
        _ => value.clone(),
    };
    Datum::Tuple(args.iter().enumerate().map(field).collect())
}

fn dimension_bag(call: &Call) -> Result<Field> {
    Ok(Field::named(
        "dimensions",
        Type::bag(if call.spread { Vec::new() } else { call.args.clone() }),
    ))
}
