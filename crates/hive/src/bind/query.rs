//! A whole query: its common table expressions, its body, and the clauses after a body that is no SELECT.

use skep_base::{Error, Result};
use skep_hiveql::ast::{self, Ident, QueryBody};

use super::shared::Shared;
use super::{Binder, Block, Clause, Output, Relation, Scope};

/// Hive drops the `ORDER BY` of a subquery or view that has no `LIMIT`.
#[derive(Clone, Copy, PartialEq)]
pub enum Order {
    Kept,
    Unseen,
}

pub struct Cte {
    name: String,
    state: State,
}

#[derive(Clone)]
enum State {
    /// With the number of definitions that it sees.
    Waiting(std::rc::Rc<ast::Cte>, usize),
    Binding,
    /// Hive looks into a definition only when it is used, so a mistake waits until then.
    Bound(Result<(Shared, Vec<Output>)>),
}

impl Binder<'_> {
    pub(super) fn query(&mut self, query: &ast::Query, order: Order) -> Result<Relation> {
        let outer = self.ctes.len();
        let bound = self.define(&query.with).and_then(|()| self.body(query, order));
        self.ctes.truncate(outer);
        bound.map_err(|error| error.at(query.span))
    }

    pub(super) fn define(&mut self, ctes: &[ast::Cte]) -> Result<()> {
        let (first, defaults) = (self.ctes.len(), std::mem::take(&mut self.defaults));
        let mut twice = None;
        for cte in ctes {
            if self.ctes[first..].iter().any(|other| other.name == cte.name.name) {
                twice = Some(&cte.name);
            }
            self.ctes.push(Cte {
                name: cte.name.name.clone(),
                state: State::Waiting(cte.clone().into(), first + ctes.len()),
            });
        }
        for place in first..self.ctes.len() {
            self.bind_cte(place);
        }
        self.defaults = defaults;
        twice.map_or(Ok(()), |name| {
            Err(Error::semantic(format!("WITH defines '{}' twice", name.name)).at(name.span))
        })
    }

    /// A definition sees the others of its WITH, the later ones too, but not itself.
    fn bind_cte(&mut self, place: usize) {
        if let State::Waiting(cte, visible) = self.ctes[place].state.clone() {
            self.ctes[place].state = State::Binding;
            let (hidden, blocks) = (self.ctes.split_off(visible), std::mem::take(&mut self.blocks));
            let bound = self.query(&cte.query, Order::Unseen).and_then(|mut relation| {
                rename(relation.columns.iter_mut(), &cte.columns)?;
                Ok((Shared::new(relation.plan), relation.columns))
            });
            self.blocks = blocks;
            self.ctes.extend(hidden);
            self.ctes[place].state = State::Bound(bound);
        }
    }

    pub(super) fn read_cte(&mut self, name: &str) -> Option<Result<Relation>> {
        let place = self
            .ctes
            .iter()
            .rposition(|cte| cte.name == name && !matches!(cte.state, State::Binding))?;
        self.bind_cte(place);
        let State::Bound(bound) = &self.ctes[place].state else { return None };
        Some(bound.clone().map(|(shared, mut columns)| {
            let (plan, renaming) = shared.read();
            columns.iter_mut().for_each(|output| output.column = renaming.column(&output.column));
            Relation { plan, columns }
        }))
    }

    fn body(&mut self, query: &ast::Query, order: Order) -> Result<Relation> {
        let Relation { plan, columns } = match &query.body {
            QueryBody::Select(select) => return self.select(select, query, order),
            QueryBody::Values(values) => self.values(values)?,
            QueryBody::Nested(inner) => {
                self.query(inner, if query.limit.is_some() { Order::Kept } else { order })?
            }
            QueryBody::SetOperation { first, rest } => self.set_operation(first, rest)?,
        };
        let block = Block::new(Scope::of(columns.clone()), Clause::Order);
        let (arrangement, block) =
            self.in_block(block, |binder| binder.arrangement(query, order, &columns))?;
        if !(block.aggregates.is_empty() && block.windows.is_empty() && block.subqueries.is_empty())
        {
            return Err(Error::semantic("this result can be ordered only by its own columns"));
        }
        Ok(Relation { plan: self.arrange(plan, arrangement, query), columns })
    }
}

/// Applies the list in `alias (a, b)`, which may be shorter than the columns.
pub fn rename<'a>(
    mut columns: impl Iterator<Item = &'a mut Output>,
    names: &[Ident],
) -> Result<()> {
    for (index, name) in names.iter().enumerate() {
        if names[..index].iter().any(|earlier| earlier.name == name.name) {
            return Err(Error::semantic(format!(
                "the column alias '{}' is given twice",
                name.name
            ))
            .at(name.span));
        }
        let surplus = || {
            Error::semantic(format!("there are {} aliases for {index} columns", names.len()))
                .at(name.span)
        };
        columns.next().ok_or_else(surplus)?.name.clone_from(&name.name);
    }
    Ok(())
}
