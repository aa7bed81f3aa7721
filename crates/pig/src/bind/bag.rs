//! Bags while they are bound: a tuple over columns, each of which stands for the items of a list.
//!
//! Projections and nested FOREACH only change the tuple. The other steps choose positions, and apply them to the lists.
//! So a field that the script never reads is never gathered, and an aggregate function can reach past the bag to
//! the rows of its GROUP.

use std::collections::HashMap;
use std::rc::Rc;

use arrow::array::ArrayRef;
use serde::{Deserialize, Serialize};
use skep_base::{Context, Result};
use skep_engine::Program;
use skep_engine::plan::{Column, Expr, SortKey};
use skep_kernel::{Purity, ScalarKernel, ScalarRecipe};
use skep_pig_functions::bags::{Packed, Step};
use skep_pig_functions::data::physical;
use skep_piglatin::{Field, Type};
use skep_values::Type as Physical;

use super::spooled::Spool;
use super::typed::{Typed, call};

#[derive(Clone)]
pub struct Bag {
    pub tuple: Typed,
    /// Never empty. In each row the lists are equally long.
    pub lists: Vec<(Column, Expr)>,
    pub origin: Option<Origin>,
    pub spool: Option<Spool>,
}

/// Says that the columns of a bag are also those of the rows under a GROUP, and which of those rows it holds.
#[derive(Clone)]
pub struct Origin {
    pub condition: Expr,
    pub is_distinct: bool,
    /// Kept only for [large groups](super::large).
    pub order: Vec<SortKey>,
}

pub fn step(step: Step, args: Vec<Expr>, ty: Physical) -> Expr {
    call(step, Purity::Pure, args, ty)
}

pub fn positions(chooser: Step, args: Vec<Expr>) -> Expr {
    step(chooser, args, Physical::array(Physical::Int))
}

impl Bag {
    /// `value` is a bag, or a map to be seen as a bag of keys and values.
    pub fn of(value: &Typed) -> Bag {
        if let Some(bag) = &value.bag {
            return Bag::clone(bag);
        }
        let ty = Type::Tuple(match &value.ty {
            Type::Map(item) => {
                vec![Field::named("key", Type::Chararray), Field::named("value", (**item).clone())]
            }
            other => other.fields().to_vec(),
        });
        let column = Column::new(physical(&ty));
        Bag::new(Typed::new(column.expr(), ty), vec![(column, value.expr.clone())])
    }

    pub fn new(tuple: Typed, lists: Vec<(Column, Expr)>) -> Bag {
        Bag { tuple, lists, origin: None, spool: None }
    }

    pub fn into_value(self, tuple_name: Option<String>) -> Typed {
        let ty = Type::Bag { tuple_name, fields: self.tuple.ty.fields().to_vec() };
        let actual =
            self.tuple.held().map(|tuple| Bag { tuple, ..self.clone() }.into_value(None).into());
        Typed {
            expr: self.each(self.tuple.expr.clone()),
            actual,
            bag: Some(Rc::new(self)),
            ..Typed::null(ty)
        }
    }

    pub fn list(&self, column: &Column) -> Option<&Expr> {
        self.lists.iter().find(|(own, _)| own == column).map(|(_, list)| list)
    }

    /// Whether `expr` can be worked out on the rows under the GROUP.
    pub fn owns(&self, expr: &Expr) -> bool {
        expr.purity() != Purity::Stateful
            && expr.columns().into_iter().all(|column| self.list(column).is_some())
    }

    /// The list of what `body` gives for each tuple.
    pub fn each(&self, mut body: Expr) -> Expr {
        if let Expr::Column(column) = &body
            && let Some(list) = self.list(column)
        {
            return list.clone();
        }
        let mut outer = Vec::new();
        self.hoist(&mut body, &mut outer);
        let read = body.columns();
        let mut lists: Vec<_> =
            self.lists.iter().filter(|(column, _)| read.contains(&column)).cloned().collect();
        if lists.is_empty() {
            lists.push(self.lists[0].clone());
        }
        let (count, purity, ty) = (lists.len(), body.purity(), Physical::array(body.ty()));
        let (columns, args) = lists.into_iter().chain(outer).unzip();
        call(Each { body, columns, lists: count }, purity, args, ty)
    }

    /// Takes out what is the same for all the tuples of a bag, to be worked out once.
    fn hoist(&self, expr: &mut Expr, outer: &mut Vec<(Column, Expr)>) {
        let columns = expr.columns();
        if columns.is_empty() {
            return;
        }
        if expr.purity() == Purity::Stateful
            || columns.into_iter().any(|column| self.list(column).is_some())
        {
            return expr.children_mut().into_iter().for_each(|child| self.hoist(child, outer));
        }
        let column = Column::new(expr.ty());
        outer.push((column.clone(), std::mem::replace(expr, column.expr())));
    }

    /// The tuples at a list of positions.
    pub fn at(mut self, positions: &Expr) -> Bag {
        for (_, list) in &mut self.lists {
            *list = step(Step::Gather, vec![list.clone(), positions.clone()], list.ty());
        }
        Bag { spool: None, ..self }
    }

    /// The same bag with columns of its own, and only those that its tuple reads as a whole.
    pub fn detached(self) -> Bag {
        let tuple = if self.tuple.is_open() { self.tuple.plain() } else { self.tuple };
        let held = tuple.or_held();
        let read = [tuple.expr.columns(), held.expr.columns()].concat();
        let is_needed = |index: usize, column| {
            read.contains(&column)
                || (index == 0 && !self.lists.iter().any(|(own, _)| read.contains(&own)))
        };
        let needed = self
            .lists
            .iter()
            .enumerate()
            .filter(|(index, (column, _))| is_needed(*index, column))
            .map(|(_, list)| list);
        let (mut renamed, mut lists) = (HashMap::new(), Vec::new());
        for (column, list) in needed {
            let own = Column::new(column.ty.clone());
            renamed.insert(column.clone(), own.clone());
            lists.push((own, list.clone()));
        }
        Bag { spool: self.spool, ..Bag::new(tuple.over(&renamed), lists) }
    }
}

/// Works out `body` for each item of the first `lists` arguments. The other arguments hold one value for a whole bag.
#[derive(Debug, Serialize, Deserialize)]
struct Each {
    body: Expr,
    columns: Vec<Column>,
    lists: usize,
}

#[typetag::serde]
impl ScalarRecipe for Each {
    fn name(&self) -> &str {
        "each"
    }

    fn start(&self, context: &Context, stream: usize) -> Result<ScalarKernel> {
        let mut evaluator = Program::compile(std::slice::from_ref(&self.body), &self.columns)?
            .start(context, stream)?;
        let lists = self.lists;
        Ok(Box::new(move |args, rows| {
            let first = Packed::new(&args[0], rows)?;
            let input = args.iter().enumerate().map(|(index, arg)| match index {
                0 => Ok(first.items.clone()),
                _ if index < lists => Ok(Packed::new(arg, rows)?.items),
                _ => first.spread(&arg.column(rows)),
            });
            let input = input.collect::<Result<Vec<ArrayRef>>>()?;
            Ok(first.with_items(evaluator.columns(&input, first.items.len())?.remove(0)))
        }))
    }
}
