//! Functions that make bags or take them whole.

use std::cmp::Ordering;
use std::collections::BTreeSet;

use skep_base::Result;
use skep_piglatin::{Field, Type};

use super::state::{Outcome, State, Stop, failed};
use super::{Builtin, Call, rows};
use crate::data::Datum;
use crate::heap::keep_greatest;

pub static FUNCTIONS: &[Builtin] = &[
    rows("TOBAG .util.ToBag", "any... -> {()} | -> {()}", |_, args| {
        let tuple = |arg: &Datum<'_>| matches!(arg, Datum::Tuple(_));
        Ok(Datum::Bag(
            args.iter()
                .map(|arg| if tuple(arg) { arg.clone() } else { Datum::Tuple(vec![arg.clone()]) })
                .collect(),
        ))
    })
    .returning(bag_type),
    rows("BagToString", "bag -> chararray | bag, chararray -> chararray", |_, args| {
        let separator = args.get(1).map_or(Ok("_"), Datum::str)?;
        let mut text = String::new();
        for field in args[0].bag()?.iter().flat_map(Datum::items) {
            text.extend([if text.is_empty() { "" } else { separator }, &field.to_java_text()]);
        }
        Ok(text.into())
    }),
    rows("BagToTuple", "bag -> ()", |_, args| {
        Ok(Datum::Tuple(args[0].bag()?.iter().flat_map(Datum::items).cloned().collect()))
    }),
    rows("DIFF", "any, any -> {()}", |_, args| match args {
        [Datum::Bag(left), Datum::Bag(right)] => {
            Ok(Datum::Bag(without(left, right).chain(without(right, left)).collect()))
        }
        [Datum::Null | Datum::Bag(_), _] => {
            Err(failed("an argument is null, or only one is a bag"))
        }
        _ => Ok(Datum::bag_of(args.iter().filter(|_| args[0] != args[1]).cloned())),
    }),
    rows("SUBTRACT", "any, any -> {()}", |_, args| {
        Ok(Datum::Bag(without(args[0].items(), args[1].items()).collect()))
    }),
    rows("Distinct", "bag -> {()}", |_, args| {
        Ok(Datum::Bag(without(args[0].items(), &[]).collect()))
    }),
    rows("TOP .util.Top", "int, int, bag -> {()}", top)
        .returning(|call| Ok(call.args[2].clone()))
        .carrying(),
    rows(".ExtremalTupleByNthField", "bag -> ()", |state, args| {
        let position = state
            .option(0)
            .unwrap_or("1")
            .parse::<usize>()
            .ok()
            .and_then(|position| position.checked_sub(1));
        let order = state.option(1).unwrap_or("max").to_ascii_lowercase();
        let is_least = ["-", "min", "least", "small"].iter().any(|start| order.starts_with(start));
        let position = position.ok_or_else(|| failed("fields are numbered from 1"))?;
        extreme(args[0].bag()?, position, if is_least { Ordering::Less } else { Ordering::Greater })
    })
    .returning(tuple_type)
    .carrying(),
    rows(".MaxTupleBy1stField", "bag -> ()", |_, args| {
        extreme(args[0].bag()?, 0, Ordering::Greater)
    })
    .returning(tuple_type)
    .carrying(),
    rows(".Stitch", "bag... -> {()}", |_, args| {
        let row = |index| {
            Datum::Tuple(
                args.iter()
                    .filter_map(|bag| bag.items().get(index))
                    .flat_map(Datum::items)
                    .cloned()
                    .collect(),
            )
        };
        Ok(Datum::Bag((0..args[0].bag()?.len()).map(row).collect()))
    })
    .returning(|call| {
        let is_known = call.args.iter().all(|bag| !bag.ty.fields().is_empty());
        let fields = call
            .args
            .iter()
            .filter(|_| is_known)
            .flat_map(|bag| bag.ty.fields())
            .cloned()
            .collect();
        Ok(Field::named("stitched", Type::bag(fields)))
    }),
];

fn bag_type(call: &Call) -> Result<Field> {
    let is_even = !call.spread
        && !call.args.is_empty()
        && call.args.iter().all(|arg| arg.ty.same_as(call.arg(0)));
    Ok(Field::unnamed(Type::bag(match call.arg(0) {
        _ if !is_even => Vec::new(),
        Type::Tuple(fields) => fields.clone(),
        other => vec![Field::unnamed(other.clone())],
    })))
}

fn tuple_type(call: &Call) -> Result<Field> {
    Ok(Field::unnamed(Type::Tuple(call.arg(0).fields().to_vec())))
}

/// The distinct tuples of `kept` that `removed` lacks.
fn without<'a>(kept: &'a [Datum<'a>], removed: &'a [Datum<'a>]) -> impl Iterator<Item = Datum<'a>> {
    let removed: BTreeSet<_> = removed.iter().collect();
    kept.iter()
        .collect::<BTreeSet<_>>()
        .into_iter()
        .filter(move |tuple| !removed.contains(tuple))
        .cloned()
}

fn top<'a>(state: &mut State, args: &'a [Datum<'a>]) -> Outcome<'a> {
    let (count, position) = (args[0].int()?.max(0) as usize, args[1].int()? as usize);
    let ascending = state.option(0).is_some_and(|order| order.eq_ignore_ascii_case("asc"));
    let (tuples, mut kept) = (args[2].bag()?, Vec::new());
    if tuples.get(1).is_some_and(|tuple| position >= tuple.items().len()) {
        return Err(failed(format!("the tuples have no field {position}")));
    }
    keep_greatest(&mut kept, tuples.iter(), count, |a, b| {
        if ascending {
            b.field(position).cmp(a.field(position))
        } else {
            a.field(position).cmp(b.field(position))
        }
    });
    Ok(Datum::Bag(kept.into_iter().cloned().collect()))
}

fn extreme<'a>(tuples: &[Datum<'a>], position: usize, better: Ordering) -> Outcome<'a> {
    let choose = |best, next| {
        if Datum::field(next, position).cmp(Datum::field(best, position)) == better {
            next
        } else {
            best
        }
    };
    tuples
        .iter()
        .filter(|tuple| !tuple.field(position).is_null())
        .reduce(choose)
        .cloned()
        .ok_or(Stop::Null)
}
