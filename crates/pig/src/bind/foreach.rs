//! FOREACH and GENERATE, with FLATTEN and AS.

use std::sync::Arc;

use skep_base::Result;
use skep_engine::plan::{Expr, Plan};
use skep_kernel::Recipe;
use skep_pig_functions::{Explode, Operator};
use skep_piglatin::ast::{self, ExprKind, Item, Name, Nested};
use skep_piglatin::{Field, Type, describe};

use super::bag::Bag;
use super::names::Scope;
use super::ragged::Segment;
use super::spooled::flatten_spool;
use super::typed::{Piece, Typed, operate};
use super::{Binder, Relation, in_columns, invalid};
use crate::session::Bags;

/// What GENERATE gives: a row over the columns of the input and of the flattened bags.
pub struct Output {
    pub row: Typed,
    pub flattened: Vec<Bag>,
}

impl Binder<'_> {
    pub(super) fn foreach(
        &mut self,
        written: &ast::Relation,
        input: &ast::Relation,
        nested: &[(Name, Nested)],
        items: &[Item],
    ) -> Result<Relation> {
        let input = self.relation(input)?;
        let mut scope = Scope::new(&input.row);
        self.block(&mut scope, nested)?;
        let Output { row, mut flattened } = self.generate(&mut scope, items, Some(written))?;
        let (row, entries) = in_columns(&row);
        let mut plan = scope.finish(input.plan);
        while !flattened.is_empty() {
            let bag = flattened.remove(0);
            plan = match bag.spool.clone() {
                Some(spool) => {
                    let later = flattened.iter().flat_map(|bag| &bag.lists);
                    let read: Vec<_> =
                        entries.iter().chain(later).flat_map(|(_, expr)| expr.columns()).collect();
                    let kept = plan
                        .columns()
                        .into_iter()
                        .filter(|column| read.contains(&column))
                        .collect();
                    flatten_spool(plan, &bag, spool, kept)
                }
                None => {
                    let ((columns, args), recipe) =
                        (bag.lists.into_iter().unzip(), Recipe(Arc::new(Explode) as _));
                    Plan::Generate { input: plan.into(), recipe, args, columns, outer: false }
                }
            };
        }
        Ok(Relation { plan: plan.project(entries), row, ..input })
    }

    /// `written` is the relation that it makes, unless it is in a nested block.
    pub(super) fn generate(
        &mut self,
        scope: &mut Scope,
        items: &[Item],
        written: Option<&ast::Relation>,
    ) -> Result<Output> {
        let (mut segments, mut flattened, mut names) = (Vec::new(), Vec::new(), Vec::new());
        let repeats_rows = items.iter().any(|item| item.flatten);
        for item in items {
            let mut own = Vec::new();
            for piece in self.pieces(scope, &item.value)? {
                own.push(match piece {
                    Piece::Field(value) if item.flatten => Segment {
                        is_prunable: false,
                        ..self.flatten(scope, value, item, &mut flattened)
                    },
                    Piece::Field(value) => {
                        let value = self.spooled(scope, value);
                        Segment::plain(vec![Piece::Field(if repeats_rows {
                            held(scope, value)
                        } else {
                            value
                        })])
                    }
                    open => Segment::plain(vec![open]),
                });
            }
            if !item.schema.is_empty() {
                own = vec![
                    self.declared_segment(own, &item.schema)
                        .map_err(|error| error.at(item.value.span))?,
                ];
            }
            if !item.schema.is_empty() || (!item.flatten && keeps_name(&item.value)) {
                let fields =
                    own.iter().flat_map(|segment| &segment.fields).filter(|piece| !piece.is_open());
                for name in fields.filter_map(|piece| piece.clone().into_value().name) {
                    if names.contains(&name) {
                        return Err(invalid(1108, format!("Duplicate schema alias: {name}"))
                            .at(item.value.span));
                    }
                    names.push(name);
                }
            }
            segments.extend(own);
        }
        let may_move = segments.len() > 1 && segments.iter().any(Segment::is_ragged);
        let is_read =
            written.filter(|_| may_move).map(|written| self.reads(written)).transpose()?;
        Ok(Output { row: self.ragged_row(segments, &is_read.unwrap_or_default())?, flattened })
    }

    /// The segments of one item under its AS clause.
    fn declared_segment(&self, segments: Vec<Segment>, schema: &[Field]) -> Result<Segment> {
        let before: Vec<Piece> =
            segments.iter().flat_map(|segment| segment.fields.clone()).collect();
        let fields = self.with_schema(before.clone(), schema)?;
        let is_cast = |(index, field): (usize, &Piece)| {
            let ty = field.clone().into_value().ty;
            match before.get(index) {
                Some(Piece::Field(old)) => !old.ty.same_as(&ty),
                _ => ty != Type::Bytearray,
            }
        };
        let casts = fields.iter().enumerate().map(is_cast).collect();
        let is_prunable = segments.iter().all(|segment| segment.is_prunable);
        let given = match segments.len() {
            1 => segments.into_iter().flat_map(|segment| segment.given).collect(),
            _ => fields.clone(),
        };
        Ok(Segment { fields, given, casts, is_prunable })
    }

    fn flatten(
        &self,
        scope: &mut Scope,
        value: Typed,
        item: &Item,
        flattened: &mut Vec<Bag>,
    ) -> Segment {
        let is_large = self.session.bags.get() > Bags::Lists && scope.inner.is_none();
        match value.bag.as_ref().filter(|_| is_large).and_then(|bag| scope.beneath.spread(bag)) {
            Some(tuple) => Segment::of(&tuple, Some(value.name.as_deref().unwrap_or("null"))),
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
    value.rebuilt(&mut |expr| scope.hold(expr.clone()))
}

fn flatten(scope: &mut Scope, value: Typed, item: &Item, flattened: &mut Vec<Bag>) -> Segment {
    let prefix = value.name.clone().unwrap_or_else(|| "null".to_owned());
    let mut spread = |value: &Typed| {
        let bag = Bag::of(value).detached();
        let tuple = bag.tuple.clone();
        flattened.push(bag);
        tuple
    };
    Segment::plain(match &value.ty {
        Type::Tuple(_) if !value.parts.is_empty() => Piece::of(&value, Some(&prefix)),
        Type::Tuple(_) => Piece::of(&held(scope, value), Some(&prefix)),
        // Pig knows no schema for the entries of a map that has none for its values.
        Type::Map(values) if **values == Type::Bytearray && item.schema.is_empty() => {
            vec![Piece::Open(spread(&operate(Operator::Rows, vec![value.clone()], Type::ANY_BAG)))]
        }
        Type::Bag { .. } | Type::Map(_) => return Segment::of(&spread(&value), Some(&prefix)),
        // A bytearray may hold a bag or a tuple, unless it is the key of a GROUP.
        Type::Bytearray if prefix != "group" && !matches!(value.expr, Expr::Literal(..)) => {
            let is_open = scope.row.is_open() || !item.schema.is_empty();
            let tuple = spread(&operate(Operator::Rows, vec![value.clone()], Type::ANY_BAG));
            let (first, given) =
                (Piece::Field(tuple.part(0).named(value.name)), vec![Piece::Open(tuple)]);
            if !is_open {
                return Segment { given, ..Segment::plain(vec![first]) };
            }
            given
        }
        _ => vec![Piece::Field(held(scope, value))],
    })
}
