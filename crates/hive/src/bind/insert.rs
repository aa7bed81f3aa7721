//! The rows that an `INSERT` statement writes.

use skep_base::Result;
use skep_engine::plan::Expr;
use skep_hiveql::ast::{self, ExprKind};

use super::query::Order;
use super::shared::Shared;
use super::{Binder, Relation};
use crate::Session;

/// One for each branch. `defaults` has, for each branch, what `DEFAULT` means at each position of its rows.
pub fn insert_sources(
    session: &Session,
    insert: &ast::Insert,
    defaults: Vec<Vec<Expr>>,
) -> Result<Vec<Relation>> {
    let mut binder = Binder::new(session);
    binder.define(&insert.with)?;
    if let Some(from) = &insert.shared_from {
        let (plan, scope) = binder.from(from)?;
        binder.shared_from = Some((Shared::new(plan), scope));
    }
    let source = |(branch, defaults): (&ast::InsertBranch, Vec<Expr>)| {
        binder.defaults = defaults;
        binder.query(&branch.query, Order::Kept).and_then(|relation| binder.checked(relation))
    };
    insert.branches.iter().zip(defaults).map(source).collect()
}

impl Binder<'_> {
    /// An expression that may be the word `DEFAULT`.
    pub(super) fn inserted_expr(
        &mut self,
        expr: &ast::Expr,
        default: Option<&Expr>,
    ) -> Result<Expr> {
        match (&expr.kind, default) {
            (ExprKind::Column(name), Some(default))
                if name.name == "default" && name.quoted.is_none() =>
            {
                Ok(default.clone())
            }
            _ => self.expr(expr),
        }
    }
}
