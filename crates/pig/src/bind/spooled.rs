//! Bags on disk, for the runs in which a bag that is wanted whole has not fitted in memory.
//!
//! Such a bag still has its lists, which load it. Each use that can do without them reads the spool instead, and the
//! engine drops what nothing reads.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, UInt32Array, new_null_array};
use arrow::compute::{concat, take};
use serde::{Deserialize, Serialize};
use skep_base::{Context, Error, Result, Span};
use skep_engine::plan::{Column, Expr, Plan, SortKey};
use skep_engine::{Limits, Program};
use skep_functions::BoundAggregate;
use skep_kernel::{
    AggregateRecipe, Purity, Recipe, ScalarKernel, ScalarRecipe, StreamKernel, StreamRecipe,
};
use skep_pig_functions::data::{self, Builder, Datum, physical};
use skep_pig_functions::spooled::{Blocks, Gather, Spooled};
use skep_pig_functions::time::Zone;
use skep_piglatin::Type;
use skep_piglatin::ast::Nested;
use skep_values::{Type as Physical, Value, column};

use super::aggregate::fold;
use super::bag::Bag;
use super::large::rising;
use super::names::Scope;
use super::typed::{Typed, call};
use super::{Binder, Relation};
use crate::session::Bags;

/// Says that the one list of a bag is loaded from a spool.
#[derive(Clone)]
pub struct Spool {
    pub expr: Expr,
    /// The type of the list's items.
    tuple: Type,
}

impl Typed {
    /// The bag of type `ty` that a bytearray stands for.
    pub fn spooled(spool: Expr, ty: Type) -> Typed {
        let loaded = call(Load(ty.clone()), Purity::Fallible, vec![spool.clone()], physical(&ty));
        let value = Typed::new(loaded, ty);
        let bag = Bag::of(&value);
        let spool = Some(Spool { expr: spool, tuple: bag.tuple.ty.clone() });
        Typed { bag: Some(Bag { spool, ..bag }.into()), ..value }
    }

    /// This tuple with a bytearray for each field that is a spooled bag, and the positions of those.
    pub fn with_spools(&self) -> (Typed, Vec<usize>) {
        let positions: Vec<usize> =
            (0..self.parts.len()).filter(|&index| self.parts[index].spool().is_some()).collect();
        let stand_in = |part: &Typed| {
            part.spool()
                .map_or_else(|| part.clone(), |spool| Typed::new(spool.clone(), Type::Bytearray))
        };
        (
            if positions.is_empty() {
                self.clone()
            } else {
                Typed::tuple(self.parts.iter().map(stand_in).collect())
            },
            positions,
        )
    }

    /// Where this is a spooled bag just as it lies.
    pub fn spool(&self) -> Option<&Expr> {
        let bag = self.bag.as_ref()?;
        Some(&bag.spool.as_ref().filter(|_| bag.tuple.expr == bag.lists[0].0.expr())?.expr)
    }
}

fn gather(
    scope: &mut Scope,
    bag: &Bag,
    order: Vec<SortKey>,
    is_distinct: bool,
    most: Option<u64>,
) -> Option<Expr> {
    let (descending, keys): (Vec<_>, Vec<_>) =
        order.into_iter().map(|key| (key.descending, key.expr)).unzip();
    let args = [vec![bag.tuple.expr.clone()], keys].concat();
    if (bag.origin.is_none() && bag.spool.is_none()) || !args.iter().all(|arg| bag.owns(arg)) {
        return None;
    }
    let recipe = Recipe(Arc::new(Gather {
        tuple: bag.tuple.ty.clone(),
        descending,
        is_distinct,
        most,
    }) as _);
    let function = BoundAggregate { recipe, args: Vec::new(), returns: Physical::Binary };
    let spool = fold(scope, bag, function, args, false);
    Some(scope.hold(spool))
}

/// An aggregate of `args`, which are over the tuples of a bag that has `spool`.
pub fn fold_spool(
    bag: &Bag,
    Spool { expr, tuple }: Spool,
    function: BoundAggregate,
    args: Vec<Expr>,
) -> Expr {
    let BoundAggregate { recipe, returns, .. } = function;
    let column = bag.lists[0].0.clone();
    call(
        Fold { column, tuple, args, recipe, returns: returns.clone() },
        Purity::Fallible,
        vec![expr],
        returns,
    )
}

/// Repeats the `kept` columns of each row for each tuple of a bag that has `spool`.
pub fn flatten_spool(
    plan: Plan,
    bag: &Bag,
    Spool { expr, tuple }: Spool,
    kept: Vec<Column>,
) -> Plan {
    let args = kept.iter().map(Column::expr).chain([expr]).collect();
    let columns = kept.into_iter().chain([bag.lists[0].0.clone()]).collect();
    Plan::Stream { input: plan.into(), recipe: Recipe(Arc::new(Flatten(tuple))), args, columns }
}

impl Binder<'_> {
    pub(super) fn spools(&self) -> bool {
        self.session.bags.get() == Bags::Spooled
    }

    /// The same value, as a spooled bag if this run has such and it can be one.
    pub(super) fn spooled(&self, scope: &mut Scope, value: Typed) -> Typed {
        if !self.spools() || value.spool().is_some() {
            return value;
        }
        let spool = value.bag.as_ref().and_then(|bag| {
            let order = bag.origin.iter().flat_map(|origin| origin.order.clone()).collect();
            gather(scope, bag, order, false, None)
        });
        let Some(spool) = spool else { return value };
        let actual =
            value.actual.as_deref().map(|actual| self.spooled(scope, actual.clone()).into());
        Typed { actual, ..Typed::spooled(spool, value.ty).named(value.name) }
    }

    /// The same for each field.
    pub(super) fn spooled_fields(&self, relation: Relation) -> Relation {
        if !self.spools() || relation.row.is_open() {
            return relation;
        }
        let mut scope = Scope::new(&relation.row);
        let fields = relation.row.whole().into_iter().map(|field| self.spooled(&mut scope, field));
        let row = Typed { actual: relation.row.actual.clone(), ..Typed::tuple(fields.collect()) };
        Relation { plan: scope.finish(relation.plan), row, ..relation }
    }

    /// The spool that a nested operator makes of a bag that has one, if it can.
    pub(super) fn respooled(
        &mut self,
        scope: &mut Scope,
        bag: &Bag,
        statement: &Nested,
    ) -> Result<Option<Expr>> {
        Ok(match statement {
            Nested::Filter { condition, .. } => {
                let passes =
                    self.within(scope, bag, |binder, scope| binder.condition(scope, condition))?;
                let Typed { expr, ty, .. } = bag.tuple.clone();
                let kept = Expr::Case(vec![(passes, expr)], Expr::null(physical(&ty)).into());
                gather(
                    scope,
                    &Bag { tuple: Typed::new(kept, ty), ..bag.clone() },
                    Vec::new(),
                    false,
                    None,
                )
            }
            Nested::Order { keys, using: None, .. } => {
                let keys =
                    self.within(scope, bag, |binder, scope| binder.sort_keys(scope, keys))?;
                gather(scope, bag, keys, false, None)
            }
            Nested::Distinct(_) => {
                let keys = bag.tuple.whole().iter().map(Typed::key).map(rising).collect();
                gather(scope, bag, keys, true, None)
            }
            Nested::Limit { count, .. } => match self.count(scope, count)? {
                Expr::Literal(Value::Int(most @ 0..), _) => {
                    gather(scope, bag, Vec::new(), false, Some(most as u64))
                }
                _ => None,
            },
            _ => None,
        })
    }

    /// A built-in that cannot take a spooled bag a block at a time runs as Pig's own class, which reads it as it goes.
    pub(super) fn builtin_on_bags(
        &self,
        scope: &mut Scope,
        class: &str,
        constructor: &[String],
        args: Vec<Typed>,
        spread: bool,
        span: Span,
    ) -> Result<Typed> {
        if !self.spools() {
            return self.builtin(class, constructor, args, spread, span);
        }
        let args: Vec<Typed> = args.into_iter().map(|arg| self.spooled(scope, arg)).collect();
        let mut bound = self.bound_builtin(class, constructor, &args, spread, span)?;
        match args.last().and_then(Typed::spool).filter(|_| bound.takes_spooled) {
            Some(_) => bound.is_spooled = true,
            None if args.iter().all(|arg| arg.spool().is_none()) => {}
            None => {
                let cast = |(arg, field): (Typed, &skep_piglatin::Field)| self.cast(arg, &field.ty);
                let args =
                    args.into_iter().zip(&bound.call.args).map(cast).collect::<Result<_>>()?;
                return self.java_call(
                    scope,
                    class,
                    constructor,
                    args,
                    spread,
                    Some(bound.returns),
                );
            }
        }
        self.call_builtin(bound, args)
    }
}

fn bags_of(column: &dyn Array) -> impl Iterator<Item = Result<Option<Spooled>>> {
    let values = data::Column::new(column, &Type::Bytearray);
    (0..column.len()).map(move |row| Spooled::of(&values.get(row)))
}

fn column_of(tuples: &[Datum], ty: &Type) -> Result<ArrayRef> {
    let mut builder = Builder::new(ty, Zone::UTC);
    tuples.iter().try_for_each(|tuple| builder.push(tuple))?;
    builder.finish()
}

/// Gives a bag of this type, in memory.
#[derive(Debug, Serialize, Deserialize)]
struct Load(Type);

#[typetag::serde(name = "PigLoadBag")]
impl ScalarRecipe for Load {
    fn name(&self) -> &str {
        "load_bag"
    }

    fn start(&self, context: &Context, _: usize) -> Result<ScalarKernel> {
        /// How much more a bag takes in memory than on disk.
        const GROWTH: u64 = 8;
        let (ty, file) = (self.0.clone(), context.service::<Blocks>());
        let most = Limits::from_environment()?.memory as u64 / GROWTH;
        Ok(Box::new(move |args, rows| {
            let mut bags = Builder::new(&ty, Zone::UTC);
            for bag in bags_of(&args[0].column(rows)) {
                bags.push(&match bag? {
                    Some(bag) if bag.bytes_on_disk() > most => {
                        return Err(Error::execution(format!(
                            "out of memory: this use of a bag needs all its {} tuples at once; SKEP_MEMORY sets the limit",
                            bag.count
                        )));
                    }
                    Some(bag) => bag.load(&file)?,
                    None => Datum::Null,
                })?;
            }
            bags.finish()
        }))
    }
}

/// An aggregate function over a spooled bag, whose tuples `args` read as `column`.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Fold {
    column: Column,
    tuple: Type,
    args: Vec<Expr>,
    recipe: Recipe<dyn AggregateRecipe>,
    returns: Physical,
}

#[typetag::serde(name = "PigFoldBag")]
impl ScalarRecipe for Fold {
    fn name(&self) -> &str {
        self.recipe.name()
    }

    fn start(&self, context: &Context, stream: usize) -> Result<ScalarKernel> {
        let program = Program::compile(&self.args, std::slice::from_ref(&self.column))?;
        let (mut evaluator, file) = (program.start(context, stream)?, context.service::<Blocks>());
        let (fold, context) = (self.clone(), context.clone());
        Ok(Box::new(move |args, rows| {
            let nulls = |count| new_null_array(&fold.returns.arrow(), count);
            let mut results = vec![nulls(0)];
            for bag in bags_of(&args[0].column(rows)) {
                let Some(bag) = bag? else {
                    results.push(nulls(1));
                    continue;
                };
                let mut accumulator = fold.recipe.start(&context)?;
                bag.read(&file, |tuples| {
                    let values =
                        evaluator.columns(&[column_of(&tuples, &fold.tuple)?], tuples.len())?;
                    accumulator.update(&values, &vec![0; tuples.len()], 1)
                })?;
                results.push(accumulator.take_results(1)?);
            }
            concat(&results.iter().map(AsRef::as_ref).collect::<Vec<_>>()).map_err(Error::internal)
        }))
    }
}

/// Takes some columns and last a spooled bag, and gives those columns and a tuple of this type.
#[derive(Debug, Serialize, Deserialize)]
struct Flatten(Type);

#[typetag::serde(name = "PigFlattenBag")]
impl StreamRecipe for Flatten {
    fn name(&self) -> &str {
        "flatten"
    }

    fn start(&self, context: &Context, _: usize) -> Result<StreamKernel> {
        let (ty, file) = (self.0.clone(), context.service::<Blocks>());
        Ok(Box::new(move |input, output| {
            for batch in input {
                let batch = batch?;
                let Some((spools, kept)) = batch.columns().split_last() else { continue };
                for (row, bag) in bags_of(spools).enumerate() {
                    let mut emit = |tuples: Vec<Datum>| {
                        let same = UInt32Array::from_value(row as u32, tuples.len());
                        let repeated =
                            |column: &ArrayRef| take(column, &same, None).map_err(Error::execution);
                        let columns = kept.iter().map(repeated).chain([column_of(&tuples, &ty)]);
                        output(column::batch(columns.collect::<Result<_>>()?, tuples.len()))
                    };
                    match bag? {
                        Some(bag) => bag.read(&file, emit)?,
                        None => emit(vec![Datum::Null])?,
                    }
                }
            }
            Ok(())
        }))
    }
}
