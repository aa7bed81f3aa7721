//! Which loader a bytearray came from, since that loader's caster makes every later cast of it.
//!
//! All casters read text, but for `HBaseBinaryConverter`. Until a script loads with that one, nothing is kept here.

use std::collections::HashMap;

use skep_base::Result;
use skep_connectors::BinaryCast;
use skep_engine::plan::{Column, Expr, Plan};
use skep_kernel::Purity;
use skep_pig_functions::data::physical;
use skep_piglatin::Type;
use skep_values::Type as Physical;

use super::typed::{Typed, call};
use super::{Binder, invalid};

/// A set of the two kinds of caster.
type Kinds = u8;
const TEXT: Kinds = 1;
const BINARY: Kinds = 2;

#[derive(Default)]
pub struct Casters {
    of_column: HashMap<u64, Kinds>,
    /// Those of the relation that was bound last, which stand for the columns that no plan has yet.
    of_input: Kinds,
}

impl Casters {
    pub fn mark_binary(&mut self, columns: &[Column]) {
        self.of_column.extend(columns.iter().map(|column| (column.id, BINARY)));
    }

    /// Takes in the columns of a relation that has just been bound.
    pub fn follow(&mut self, plan: &mut Plan) {
        if !self.of_column.is_empty() {
            self.walk(plan);
            self.of_input = self.of_columns(&plan.columns());
        }
    }

    fn walk(&mut self, plan: &mut Plan) {
        plan.inputs_mut().into_iter().for_each(|input| self.walk(input));
        if let Plan::Shared { plan, columns, .. } = plan
            && columns.iter().any(|(_, inner)| !self.of_column.contains_key(&inner.id))
        {
            self.walk(&mut Plan::clone(plan));
        }
        let of_entry = |(column, expr): &(Column, Expr)| (column.id, self.of_exprs([expr]));
        let all = |columns: &[Column], kinds| columns.iter().map(|new| (new.id, kinds)).collect();
        let made: Vec<(u64, Kinds)> = match &*plan {
            Plan::Scan(_) | Plan::Stream { .. } => all(&plan.columns(), TEXT),
            Plan::Project { columns, .. } => columns.iter().map(of_entry).collect(),
            Plan::Aggregate { keys, calls, .. } => {
                let calls = calls.iter().map(|(new, call)| (new.id, self.of_exprs(&call.args)));
                keys.iter().map(of_entry).chain(calls).collect()
            }
            Plan::Window { calls, .. } => {
                calls.iter().map(|(new, call)| (new.id, self.of_exprs(&call.args))).collect()
            }
            Plan::Expand { columns, variants, .. } => {
                all(columns, self.of_exprs(variants.iter().flatten()))
            }
            Plan::Generate { args, columns, .. } if args.len() == columns.len() => {
                columns.iter().zip(args).map(|(new, arg)| (new.id, self.of_exprs([arg]))).collect()
            }
            Plan::Generate { args, columns, .. } => all(columns, self.of_exprs(args)),
            Plan::Union { columns, inputs } => {
                let at = |index| self.of_columns(inputs.iter().map(|(_, given)| &given[index]));
                columns.iter().enumerate().map(|(index, new)| (new.id, at(index))).collect()
            }
            Plan::Shared { columns, .. } => {
                columns.iter().map(|(new, inner)| (new.id, self.of_columns([inner]))).collect()
            }
            _ => all(&plan.columns(), 0),
        };
        for (id, kinds) in made {
            self.of_column.entry(id).or_insert(kinds);
        }
    }

    fn of_exprs<'a>(&self, exprs: impl IntoIterator<Item = &'a Expr>) -> Kinds {
        self.of_columns(exprs.into_iter().flat_map(Expr::columns))
    }

    fn of_columns<'a>(&self, columns: impl IntoIterator<Item = &'a Column>) -> Kinds {
        let columns = columns.into_iter().filter(|column| may_hold_bytes(&column.ty));
        columns
            .fold(0, |all, column| all | self.of_column.get(&column.id).unwrap_or(&self.of_input))
    }
}

fn may_hold_bytes(ty: &Physical) -> bool {
    match ty {
        Physical::Array(item) => may_hold_bytes(item),
        Physical::Struct(fields) => fields.iter().any(|field| may_hold_bytes(&field.ty)),
        _ => *ty == Physical::Binary,
    }
}

impl Binder<'_> {
    /// `None` where the usual cast is right.
    pub(super) fn binary_cast(&self, value: &Typed, to: &Type) -> Result<Option<Typed>> {
        if self.casters.of_column.is_empty() || !BinaryCast::differs_from_text(&value.ty, to) {
            return Ok(None);
        }
        match self.casters.of_exprs([&value.expr]) {
            BINARY => {
                let (from, zone) = (value.ty.clone(), self.session.zone());
                let cast = BinaryCast { from, to: to.clone(), zone };
                let expr = call(cast, Purity::Fallible, vec![value.expr.clone()], physical(to));
                Ok(Some(Typed::new(expr, to.clone())))
            }
            0 | TEXT => Ok(None),
            _ => Err(invalid(
                1075,
                format!(
                    "Cannot cast a bytearray to {to}, since it may come from a loader with a text \
                     caster or from one with a binary caster; cast it before the two meet"
                ),
            )),
        }
    }
}
