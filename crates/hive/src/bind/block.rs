//! What is gathered while the expressions of one SELECT are bound.
//!
//! Every clause is bound against the FROM clause. Aggregates, window calls and subqueries are set aside here and
//! leave a column in their place; the steps that make those columns are stacked up once all clauses are bound.

use std::collections::HashMap;

use skep_base::{Error, Result, Span};
use skep_engine::plan::{AggregateCall, Column, Expr};
use skep_hiveql::ast;

use super::grouping::GroupingSets;
use super::subquery::Subquery;
use super::window::PendingWindow;
use super::{Binder, Scope};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Clause {
    /// Sees one input row at a time. Its name is for messages.
    Row(&'static str),
    /// The arguments of an aggregate.
    Aggregated,
    /// The arguments and keys of a window call.
    Windowed,
    Select,
    Having,
    Qualify,
    Order,
}

impl Clause {
    pub fn name(self) -> &'static str {
        match self {
            Clause::Row(name) => name,
            Clause::Aggregated => "the arguments of an aggregate",
            Clause::Windowed => "a window call",
            Clause::Select => "SELECT",
            Clause::Having => "HAVING",
            Clause::Qualify => "QUALIFY",
            Clause::Order => "ORDER BY",
        }
    }

    pub fn is_before_grouping(self) -> bool {
        matches!(self, Clause::Row(_) | Clause::Aggregated)
    }
}

pub struct Block {
    pub scope: Scope,
    pub clause: Clause,
    /// The names that the select list gives, or the parameters of a macro.
    pub aliases: Vec<(String, Expr)>,
    pub keys: Vec<(Column, Expr)>,
    pub sets: Option<GroupingSets>,
    pub aggregates: Vec<(Column, AggregateCall)>,
    pub named_windows: Vec<(ast::Ident, ast::Window)>,
    /// The window of the call whose arguments are being bound.
    pub enclosing_window: Option<ast::Window>,
    pub windows: Vec<PendingWindow>,
    pub subqueries: Vec<Subquery>,
    /// Where each input column was first named after grouping, for the message if it is no key.
    pub mentions: HashMap<u64, Span>,
}

impl Block {
    pub fn new(scope: Scope, clause: Clause) -> Block {
        Block {
            scope,
            clause,
            aliases: Vec::new(),
            keys: Vec::new(),
            sets: None,
            aggregates: Vec::new(),
            named_windows: Vec::new(),
            enclosing_window: None,
            windows: Vec::new(),
            subqueries: Vec::new(),
            mentions: HashMap::new(),
        }
    }
}

impl Binder<'_> {
    pub(super) fn block(&mut self) -> &mut Block {
        self.blocks.last_mut().expect("expressions are bound inside a block")
    }

    pub(super) fn in_block<T>(
        &mut self,
        block: Block,
        bind: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<(T, Block)> {
        self.blocks.push(block);
        let bound = bind(self);
        let block = self.blocks.pop().expect("it was pushed above");
        Ok((bound?, block))
    }

    pub(super) fn in_clause<T>(
        &mut self,
        clause: Clause,
        bind: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let outer = std::mem::replace(&mut self.block().clause, clause);
        let bound = bind(self);
        self.block().clause = outer;
        bound
    }

    /// Binds something that may name the columns of `scope`, but has no place for aggregates or subqueries.
    pub(super) fn in_row<T>(
        &mut self,
        scope: &Scope,
        place: &'static str,
        bind: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let (bound, block) = self.in_block(Block::new(scope.clone(), Clause::Row(place)), bind)?;
        match block.subqueries.first() {
            Some(subquery) => {
                Err(Error::semantic(format!("a subquery is not allowed in {place}"))
                    .at(subquery.span))
            }
            None => Ok(bound),
        }
    }

    pub(super) fn row_expr(
        &mut self,
        expr: &ast::Expr,
        scope: &Scope,
        place: &'static str,
    ) -> Result<Expr> {
        self.in_row(scope, place, |binder| binder.expr(expr))
    }
}
