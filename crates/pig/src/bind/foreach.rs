//! FOREACH and GENERATE, with FLATTEN and AS.

use std::sync::Arc;

use skep_base::Result;
use skep_engine::plan::{Expr, Plan};
use skep_kernel::Recipe;
use skep_pig_functions::data::{Datum, literal};
use skep_pig_functions::{Explode, Operator};
use skep_piglatin::ast::{self, ExprKind, Item, Name, Nested};
use skep_piglatin::{Field, Type, describe};

use super::bag::Bag;
use super::names::Scope;
use super::typed::{Piece, Typed, operate};
use super::{Binder, Relation, invalid, is_untyped};

/// What GENERATE gives: pieces over the columns of the input and of the flattened bags.
pub struct Output {
    pub pieces: Vec<Piece>,
    pub flattened: Vec<Bag>,
}

impl Binder<'_> {
    pub(super) fn foreach(
        &mut self,
        input: &ast::Relation,
        nested: &[(Name, Nested)],
        items: &[Item],
        is_only_written: bool,
    ) -> Result<Relation> {
        let input = self.relation(input)?;
        let mut scope = Scope::new(&input.row);
        self.block(&mut scope, nested)?;
        let Output { pieces, flattened } = self.generate(&mut scope, items, is_only_written)?;
        let plan = flattened.into_iter().fold(scope.finish(input.plan), |plan, bag| {
            let (columns, args) = bag.lists.into_iter().unzip();
            Plan::Generate {
                input: plan.into(),
                recipe: Recipe(Arc::new(Explode)),
                args,
                columns,
                outer: false,
            }
        });
        Ok(Relation { plan, row: Piece::row(pieces), ..input }.into_columns().0)
    }

    /// Pig fits a tuple of unknown length to an AS clause only when it casts or reads the fields.
    pub(super) fn generate(
        &mut self,
        scope: &mut Scope,
        items: &[Item],
        is_only_written: bool,
    ) -> Result<Output> {
        let stays_ragged = is_only_written && items.iter().all(|item| is_untyped(&item.schema));
        let mut output = Output { pieces: Vec::new(), flattened: Vec::new() };
        let repeats_rows = items.iter().any(|item| item.flatten);
        let mut names = Vec::new();
        for item in items {
            let mut pieces = Vec::new();
            for piece in self.pieces(scope, &item.value)? {
                match piece {
                    Piece::Field(value) if item.flatten => {
                        pieces.extend(self.flatten(scope, value, item, &mut output.flattened))
                    }
                    Piece::Field(value) if repeats_rows => {
                        pieces.push(Piece::Field(held(scope, value)))
                    }
                    other => pieces.push(other),
                }
            }
            if let [Piece::Open(tuple)] = &pieces[..]
                && stays_ragged
                && !item.schema.is_empty()
            {
                let nulls =
                    literal(&Datum::Tuple(vec![Datum::Null; item.schema.len()]), &tuple.ty)?;
                let expr =
                    Expr::Coalesce(vec![tuple.expr.clone(), Expr::Literal(nulls, tuple.expr.ty())]);
                output.pieces.push(Piece::Open(Typed::new(expr, Type::ANY_TUPLE)));
                continue;
            }
            let pieces = self
                .with_schema(pieces, &item.schema)
                .map_err(|error| error.at(item.value.span))?;
            if !item.schema.is_empty() || (!item.flatten && keeps_name(&item.value)) {
                for name in pieces
                    .iter()
                    .filter(|piece| !piece.is_open())
                    .filter_map(|piece| piece.clone().into_value().name)
                {
                    if names.contains(&name) {
                        return Err(invalid(1108, format!("Duplicate schema alias: {name}"))
                            .at(item.value.span));
                    }
                    names.push(name);
                }
            }
            output.pieces.extend(pieces);
        }
        Ok(output)
    }

    fn flatten(
        &self,
        scope: &mut Scope,
        value: Typed,
        item: &Item,
        flattened: &mut Vec<Bag>,
    ) -> Vec<Piece> {
        let is_large = self.session.has_large_groups.get() && scope.inner.is_none();
        match value.bag.as_ref().filter(|_| is_large).and_then(|bag| scope.beneath.spread(bag)) {
            Some(tuple) => Piece::of(&tuple, Some(value.name.as_deref().unwrap_or("null"))),
            None => flatten(scope, value, item, flattened),
        }
    }

    /// Applies an AS clause, if there is one. A tuple of unknown length is padded or cut to fit it.
    pub(super) fn with_schema(&self, pieces: Vec<Piece>, schema: &[Field]) -> Result<Vec<Piece>> {
        if schema.is_empty() {
            return Ok(pieces);
        }
        let values: Vec<Typed> = match &pieces[..] {
            [Piece::Open(tuple)] => (0..schema.len()).map(|index| tuple.part(index)).collect(),
            _ => pieces.into_iter().map(Piece::into_value).collect(),
        };
        if values.len() != schema.len() {
            let actual = describe(&values.iter().map(Typed::field).collect::<Vec<_>>());
            return Err(invalid(
                1031,
                format!(
                    "Incompatible schema: declared is \"{}\", inferred is \"{actual}\"",
                    describe(schema)
                ),
            ));
        }
        values
            .into_iter()
            .zip(schema)
            .map(|(value, field)| self.declared(value, field).map(Piece::Field))
            .collect()
    }
}

/// Whether it is named after the fields that it reads.
fn keeps_name(value: &ast::Expr) -> bool {
    match &value.kind {
        ExprKind::Cast(inner, _) => keeps_name(inner),
        kind => matches!(kind, ExprKind::Column(_) | ExprKind::Range(..)),
    }
}

/// The value in a column of its own, so that it is worked out once for each row of the input.
fn held(scope: &mut Scope, value: Typed) -> Typed {
    Typed { expr: scope.hold(value.expr.clone()), ..value.plain() }
}

fn flatten(scope: &mut Scope, value: Typed, item: &Item, flattened: &mut Vec<Bag>) -> Vec<Piece> {
    let prefix = value.name.clone().unwrap_or_else(|| "null".to_owned());
    let mut spread = |value: &Typed| {
        let bag = Bag::of(value).detached();
        let tuple = bag.tuple.clone();
        flattened.push(bag);
        tuple
    };
    match &value.ty {
        Type::Tuple(_) if !value.parts.is_empty() => Piece::of(&value, Some(&prefix)),
        Type::Tuple(_) => Piece::of(&held(scope, value), Some(&prefix)),
        // Pig knows no schema for the entries of a map that has none for its values.
        Type::Map(values) if **values == Type::Bytearray && item.schema.is_empty() => {
            vec![Piece::Open(spread(&operate(
                Operator::Rows(None),
                vec![value.clone()],
                Type::ANY_BAG,
            )))]
        }
        Type::Bag { .. } | Type::Map(_) => Piece::of(&spread(&value), Some(&prefix)),
        // A bytearray may hold a bag or a tuple, unless it is the key of a GROUP.
        Type::Bytearray if prefix != "group" && !matches!(value.expr, Expr::Literal(..)) => {
            let is_open = scope.row.is_open() || !item.schema.is_empty();
            let tuple = spread(&operate(
                Operator::Rows((!is_open).then_some(1)),
                vec![value.clone()],
                Type::ANY_BAG,
            ));
            vec![if is_open {
                Piece::Open(tuple)
            } else {
                Piece::Field(tuple.part(0).named(value.name))
            }]
        }
        _ => vec![Piece::Field(held(scope, value))],
    }
}
