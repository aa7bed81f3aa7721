//! The statements of a nested block.

use std::collections::HashMap;

use skep_base::{Error, Result};
use skep_engine::plan::Expr;
use skep_pig_functions::bags::Step;
use skep_piglatin::ast::{self, ExprKind, Item, Name, Nested};
use skep_piglatin::{Field, Type};
use skep_values::{Type as Physical, Value};

use super::bag::{Bag, Origin, positions, step};
use super::foreach::Output;
use super::names::Scope;
use super::typed::{Piece, Typed};
use super::{Binder, invalid};
use crate::session::Bags;

/// What the statements of a block know of each other.
struct Block {
    /// Whether the bags are gathered anyway, so that DISTINCT is quicker on them than on the rows under the GROUP.
    gathers: bool,
    /// For the alias of each ORDER: its input, and for each key whether it descends and its list.
    sorts: HashMap<String, (Bag, Vec<bool>, Vec<Expr>)>,
}

impl Binder<'_> {
    pub(super) fn block(&mut self, scope: &mut Scope, statements: &[(Name, Nested)]) -> Result<()> {
        let gathers = statements
            .iter()
            .any(|(_, statement)| matches!(statement, Nested::Order { .. } | Nested::Limit { .. }));
        let mut block = Block { gathers, sorts: HashMap::new() };
        for (Name { text: alias, span }, statement) in statements {
            let value = self
                .nested(scope, &mut block, alias, statement)
                .map_err(|error| error.at(*span))?;
            if !matches!(statement, Nested::Order { .. }) {
                block.sorts.remove(alias);
            }
            self.nested.push(Field::named(alias, value.ty.clone()));
            scope.aliases.push((alias.clone(), value));
        }
        Ok(())
    }

    fn nested(
        &mut self,
        scope: &mut Scope,
        block: &mut Block,
        alias: &str,
        statement: &Nested,
    ) -> Result<Typed> {
        let (Nested::Filter { input, .. }
        | Nested::Order { input, .. }
        | Nested::Distinct(input)
        | Nested::Limit { input, .. }
        | Nested::Foreach { input, .. }) = statement
        else {
            return self.nested_value(scope, alias, statement);
        };
        let value = self.nested_input(scope, input)?;
        let mut bag = Bag::of(&value);
        let named = |bag: Bag| bag.into_value(tuple_name(&value)).named(Some(alias.to_owned()));
        if bag.spool.is_some()
            && let Some(spool) = self.respooled(scope, &bag, statement)?
        {
            block.sorts.remove(alias);
            return Ok(Typed::spooled(spool, value.ty).named(Some(alias.to_owned())));
        }
        if self.session.bags.get() > Bags::Lists && !matches!(statement, Nested::Foreach { .. }) {
            if let Some(bag) = self.beneath(scope, &bag, statement)? {
                block.sorts.remove(alias);
                return Ok(named(bag));
            }
            bag.origin = None;
        }
        Ok(named(match statement {
            Nested::Filter { condition, .. } => {
                let condition =
                    self.within(scope, &bag, |binder, scope| binder.condition(scope, condition))?;
                let origin = bag.origin.clone().filter(|_| bag.owns(&condition));
                let origin = origin.map(|origin| Origin {
                    condition: Expr::all([origin.condition, condition.clone()]),
                    ..origin
                });
                let passed = scope.hold(positions(Step::Select, vec![bag.each(condition)]));
                Bag { origin, ..bag.at(&passed) }
            }
            Nested::Order { using: Some(_), .. } => {
                return Err(Error::unsupported("ORDER with a comparison function"));
            }
            Nested::Order { keys, .. } => {
                let keys =
                    self.within(scope, &bag, |binder, scope| binder.sort_keys(scope, keys))?;
                let (descending, lists): (Vec<_>, Vec<_>) =
                    keys.into_iter().map(|key| (key.descending, bag.each(key.expr))).unzip();
                block
                    .sorts
                    .insert(alias.to_owned(), (bag.clone(), descending.clone(), lists.clone()));
                bag.at(&scope.hold(positions(Step::Sort(descending), lists)))
            }
            Nested::Limit { count, .. } => {
                let sort = if let ExprKind::Column(ast::Column::Name(name)) = &input.kind {
                    block.sorts.get(name)
                } else {
                    None
                };
                let (bag, first) = match (self.count(scope, count)?, sort.cloned()) {
                    (
                        Expr::Literal(Value::Int(count @ 0..), _),
                        Some((unsorted, descending, lists)),
                    ) => {
                        // The tuples of a GROUP come in no order that Pig promises, so there is no choice to imitate.
                        let top = Step::Top {
                            descending,
                            count: count as usize,
                            is_stable: unsorted.origin.is_some(),
                        };
                        (unsorted, positions(top, lists))
                    }
                    (count, _) => {
                        (bag.clone(), positions(Step::Limit, vec![bag.lists[0].1.clone(), count]))
                    }
                };
                Bag { origin: None, ..bag.at(&scope.hold(first)) }
            }
            Nested::Foreach { items, .. } => self.nested_foreach(scope, bag, items)?,
            _ => {
                let lists = bag.tuple.whole().iter().map(|field| bag.each(field.key())).collect();
                let origin =
                    bag.origin.clone().filter(|_| value.ty.fields().len() == 1 && !block.gathers);
                let origin = origin.map(|origin| Origin { is_distinct: true, ..origin });
                Bag { origin, ..bag.at(&scope.hold(positions(Step::Distinct, lists))) }
            }
        }))
    }

    fn nested_value(
        &mut self,
        scope: &mut Scope,
        alias: &str,
        statement: &Nested,
    ) -> Result<Typed> {
        let value = match statement {
            Nested::Cross(inputs) => {
                let inputs = inputs
                    .iter()
                    .map(|input| self.nested_input(scope, input))
                    .collect::<Result<Vec<_>>>()?;
                let mut bags: Vec<Bag> =
                    inputs.iter().map(|input| Bag::of(input).detached()).collect();
                let pieces = bags
                    .iter()
                    .zip(&inputs)
                    .flat_map(|(bag, input)| Piece::of(&bag.tuple, input.name.as_deref()));
                let tuple = Piece::row(pieces.collect());
                Bag::new(tuple, cross(scope, &mut bags)).into_value(None)
            }
            Nested::Value(expr) => self.expression(scope, expr)?,
            _ => return Err(Error::internal("a nested operator as a value")),
        };
        let projects_bag =
            matches!(statement, Nested::Value(ast::Expr { kind: ast::ExprKind::Project(..), .. }))
                && value.ty.is_bag();
        let value = if projects_bag {
            or_empty(scope, Bag::of(&value)).into_value(tuple_name(&value))
        } else {
            value
        };
        Ok(Typed {
            name: value.name.clone().or_else(|| value.ty.is_bag().then(|| alias.to_owned())),
            ..value
        })
    }

    fn nested_input(&mut self, scope: &mut Scope, input: &ast::Expr) -> Result<Typed> {
        match self.expression(scope, input)? {
            bag if bag.ty.is_bag() => Ok(bag),
            bytes if bytes.ty == Type::Bytearray => self.cast(bytes, &Type::ANY_BAG),
            other => Err(invalid(
                1200,
                format!("A nested operator works on a bag, and this is {}", other.ty),
            )
            .at(input.span)),
        }
    }

    /// Binds with the fields of the bag's tuples in reach.
    pub(super) fn within<T>(
        &mut self,
        scope: &mut Scope,
        bag: &Bag,
        bind: impl FnOnce(&mut Self, &mut Scope) -> Result<T>,
    ) -> Result<T> {
        scope.inner = Some(bag.tuple.clone());
        let result = bind(self, scope);
        scope.inner = None;
        result
    }

    fn nested_foreach(&mut self, scope: &mut Scope, bag: Bag, items: &[Item]) -> Result<Bag> {
        let bag = or_empty(scope, bag);
        let (tuple, lists) = self.within(scope, &bag, |binder, scope| {
            let Output { row, mut flattened } = binder.generate(scope, items, None)?;
            // A null bag gives one row of nulls.
            for (_, list) in flattened.iter_mut().flat_map(|bag| &mut bag.lists) {
                *list = Expr::Coalesce(vec![
                    list.clone(),
                    Expr::Literal(Value::Array([Value::Null].into()), list.ty()),
                ]);
            }
            let parts = row.parts.iter().map(|part| part.rebuilt(&mut Expr::clone)).collect();
            Ok((Typed { parts, ..row }, cross(scope, &mut flattened)))
        })?;
        if lists.is_empty() {
            return Ok(Bag {
                tuple,
                origin: bag.origin.filter(|origin| !origin.is_distinct),
                ..bag
            });
        }
        let rows = Bag::new(tuple, lists).into_value(None);
        let all = step(Step::Concatenate, vec![bag.each(rows.expr.clone())], rows.expr.ty());
        Ok(Bag::of(&Typed::new(scope.hold(all), rows.ty)))
    }

    /// The count of a LIMIT, as a BIGINT.
    pub(super) fn count(&mut self, scope: &mut Scope, count: &ast::Expr) -> Result<Expr> {
        match self.expression(scope, count)? {
            value if matches!(value.ty, Type::Int | Type::Long | Type::Bytearray) => {
                Ok(self.cast(value, &Type::Long)?.expr)
            }
            other => Err(invalid(
                1058,
                format!("LIMIT takes an int or a long, and this is {}", other.ty),
            )
            .at(count.span)),
        }
    }
}

fn tuple_name(bag: &Typed) -> Option<String> {
    if let Type::Bag { tuple_name, .. } = &bag.ty { tuple_name.clone() } else { None }
}

/// Nested statements take a null bag for an empty one. The bag of a GROUP is never null.
fn or_empty(scope: &mut Scope, bag: Bag) -> Bag {
    if bag.origin.is_some() || bag.spool.is_some() {
        return bag;
    }
    let all = scope
        .hold(positions(Step::Limit, vec![bag.lists[0].1.clone(), Expr::null(Physical::BigInt)]));
    bag.at(&all)
}

/// The lists of all the bags, lengthened to hold each combination of their tuples.
fn cross(scope: &mut Scope, bags: &mut Vec<Bag>) -> Vec<(skep_engine::plan::Column, Expr)> {
    let lengths: Vec<Expr> = bags.iter().map(|bag| bag.lists[0].1.clone()).collect();
    let lengthened = |(side, bag): (usize, Bag)| {
        bag.at(&scope.hold(positions(Step::Cross(side), lengths.clone()))).lists
    };
    bags.drain(..).enumerate().flat_map(lengthened).collect()
}
