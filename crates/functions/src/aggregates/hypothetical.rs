//! The rank that a row of given values would have in its group: `rank(5) WITHIN GROUP (ORDER BY x)`.
//!
//! The arguments are the given values and then, for each, a key, whether it descends, and whether NULLs come first.

use std::cmp::Ordering;

use foldhash::HashSet;
use serde::{Deserialize, Serialize};
use skep_base::{Error, Result};
use skep_kernel::{Fold, Operand};
use skep_values::{Type, Value, coerce};

use crate::definition::{Aggregate, Bind, Function};
use crate::{Call, order};

pub(crate) static FUNCTIONS: &[Function] = &[
    Function::unlisted(&["hypothetical_rank"], Bind::Aggregate(|call| bind(call, Measure::Rank))),
    Function::unlisted(
        &["hypothetical_dense_rank"],
        Bind::Aggregate(|call| bind(call, Measure::DenseRank)),
    ),
    Function::unlisted(
        &["hypothetical_percent_rank"],
        Bind::Aggregate(|call| bind(call, Measure::PercentRank)),
    ),
    Function::unlisted(
        &["hypothetical_cume_dist"],
        Bind::Aggregate(|call| bind(call, Measure::CumeDist)),
    ),
];

#[derive(Clone, Copy, PartialEq)]
enum Measure {
    Rank,
    DenseRank,
    PercentRank,
    CumeDist,
}

fn bind(call: &Call, measure: Measure) -> Result<Aggregate> {
    let count = call.args.len() / 4;
    if count == 0 || !call.args.len().is_multiple_of(4) {
        return Err(Error::semantic(
            "a rank WITHIN GROUP needs one argument for each of its sort keys",
        ));
    }
    let (mut types, mut keys) = (call.types(), Vec::new());
    for given in 0..count {
        let place = count + 3 * given;
        let ty = coerce::for_comparison(call.ty(place), call.ty(given))
            .ok_or_else(|| call.wrong_type(given, format!("comparable with {}", call.ty(place))))?;
        (types[given], types[place]) = (ty.clone(), ty.clone());
        let [descending, nulls_first] =
            [1, 2].map(|next| call.args[place + next].constant == Some(Value::Boolean(true)));
        let nulls = if nulls_first { Ordering::Less } else { Ordering::Greater };
        keys.push(Key { place, ty, descending, nulls });
    }
    let returns = if matches!(measure, Measure::Rank | Measure::DenseRank) {
        Type::BigInt
    } else {
        Type::Double
    };
    Ok(Aggregate::folded(types, returns, Hypothetical { measure, keys }))
}

struct Key {
    place: usize,
    ty: Type,
    descending: bool,
    /// Before the order is turned round: under DESC, Hive puts NULLs at the other end than it is asked to.
    nulls: Ordering,
}

struct Hypothetical {
    measure: Measure,
    keys: Vec<Key>,
}

#[derive(Default, Serialize, Deserialize)]
struct Tally {
    rows: i64,
    before: i64,
    equal: i64,
    /// For a dense rank: the serialised keys that come before.
    distinct: HashSet<Vec<u8>>,
}

impl Fold for Hypothetical {
    type State = Tally;

    fn adder<'a>(
        &'a self,
        args: &'a [Operand],
    ) -> impl FnMut(&mut Tally, usize) -> Result<()> + 'a {
        move |tally, row| {
            let values: Vec<_> =
                self.keys.iter().map(|key| args[key.place].value(&key.ty, row)).collect();
            let mut orders =
                self.keys.iter().zip(&values).zip(args).map(|((key, value), given)| {
                    let order = order::compare(value, &given.value(&key.ty, row), key.nulls);
                    if key.descending { order.reverse() } else { order }
                });
            tally.rows += 1;
            match orders.find(|order| order.is_ne()) {
                None => tally.equal += 1,
                Some(Ordering::Less) if self.measure == Measure::DenseRank => {
                    tally.distinct.insert(postcard::to_stdvec(&values).map_err(Error::internal)?);
                }
                Some(Ordering::Less) => tally.before += 1,
                Some(_) => {}
            }
            Ok(())
        }
    }

    fn merge(&self, tally: &mut Tally, later: Tally) -> Result<()> {
        tally.rows += later.rows;
        tally.before += later.before;
        tally.equal += later.equal;
        tally.distinct.extend(later.distinct);
        Ok(())
    }

    fn result(&self, tally: &mut Tally) -> Result<Value> {
        Ok(match self.measure {
            Measure::Rank => Value::Int(tally.before + 1),
            Measure::DenseRank => Value::Int(tally.distinct.len() as i64 + 1),
            Measure::PercentRank => Value::Double(tally.before as f64 / tally.rows as f64),
            Measure::CumeDist => {
                Value::Double((tally.before + tally.equal + 1) as f64 / (tally.rows + 1) as f64)
            }
        })
    }

    /// A guess at a short key for each.
    fn heap(tally: &Tally) -> usize {
        tally.distinct.capacity() * 48
    }
}
