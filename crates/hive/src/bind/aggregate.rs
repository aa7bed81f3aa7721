//! Calls of aggregates.

use skep_base::{Error, Result};
use skep_engine::plan::{AggregateCall, Column, Expr};
use skep_hiveql::ast::{self, ExprKind};

use super::window::needs_window;
use super::{Binder, Clause};
use crate::user::functions::Callee;

impl Binder<'_> {
    pub(super) fn aggregate_call(&mut self, call: &ast::Call) -> Result<Expr> {
        let (column, bound) =
            self.in_clause(Clause::Aggregated, |binder| binder.written_aggregate(call))?;
        // In a subquery, an aggregate of nothing but the enclosing query's columns belongs to that query.
        let columns: Vec<&Column> = bound.args.iter().flat_map(Expr::columns).collect();
        let owner = self
            .blocks
            .iter()
            .rposition(|block| columns.iter().any(|column| block.scope.contains(column)));
        let block = match owner {
            Some(owner) => &mut self.blocks[owner],
            None => self.block(),
        };
        if block.clause.is_before_grouping() {
            return Err(Error::semantic(format!(
                "the aggregate {} is not allowed in {}",
                call.name,
                block.clause.name()
            )));
        }
        if let Some((same, _)) = block.aggregates.iter().find(|(_, other)| *other == bound) {
            return Ok(same.expr());
        }
        block.aggregates.push((column.clone(), bound));
        Ok(column.expr())
    }

    pub(super) fn written_aggregate(
        &mut self,
        call: &ast::Call,
    ) -> Result<(Column, AggregateCall)> {
        let all_rows = matches!(call.args[..], [ast::Expr { kind: ExprKind::Star(None), .. }])
            && !call.distinct;
        let mut args = if all_rows { Vec::new() } else { self.args(&call.args)? };
        if call.name == "count"
            && !all_rows
            && (args.is_empty() || (args.len() > 1 && !call.distinct))
        {
            return Err(Error::semantic("count takes *, one argument, or DISTINCT and any number"));
        }
        if call.ignore_nulls.is_some() {
            return Err(Error::semantic(format!(
                "{} takes neither IGNORE NULLS nor RESPECT NULLS",
                call.name
            )));
        }
        let mut name = match self.callee(call)? {
            Callee::BuiltIn(name) => name,
            Callee::Java(_) if !call.within_group.is_empty() => {
                return Err(Error::unsupported("WITHIN GROUP after a Java function"));
            }
            Callee::Java(class) => {
                let function =
                    class.aggregate(self.describe_call(&call.name, &args), call.over.is_some())?;
                let (column, bound) = self.apply_aggregate(function, args)?;
                return Ok((column, AggregateCall { distinct: call.distinct, ..bound }));
            }
        };
        if !call.within_group.is_empty() {
            if needs_window(&name) {
                name = format!("hypothetical_{name}");
            } else if !matches!(name.as_str(), "percentile_cont" | "percentile_disc") {
                return Err(Error::semantic(format!("{name} does not take WITHIN GROUP")));
            }
        }
        for key in self.sort_keys(&call.within_group)? {
            args.extend([key.expr, Expr::boolean(key.descending), Expr::boolean(key.nulls_first)]);
        }
        let find = if call.over.is_some() {
            skep_functions::window_aggregate
        } else {
            skep_functions::aggregate
        };
        let (column, bound) =
            self.apply_aggregate(find(self.describe_call(&name, &args))?, args)?;
        let distinct = call.distinct && !matches!(name.as_str(), "min" | "max");
        Ok((column, AggregateCall { distinct, ..bound }))
    }

    pub(super) fn aggregate(&self, name: &str, args: Vec<Expr>) -> Result<(Column, AggregateCall)> {
        self.apply_aggregate(skep_functions::aggregate(self.describe_call(name, &args))?, args)
    }

    fn apply_aggregate(
        &self,
        function: skep_functions::BoundAggregate,
        args: Vec<Expr>,
    ) -> Result<(Column, AggregateCall)> {
        let args = self.cast_each(args, &function.args)?;
        Ok((
            Column::new(function.returns),
            AggregateCall { args, distinct: false, recipe: function.recipe },
        ))
    }

    /// What an aggregate gives for no rows.
    pub(super) fn result_of_no_rows(&self, column: &Column, call: &AggregateCall) -> Result<Expr> {
        let mut accumulator = call.recipe.start(&self.session.context)?;
        let args: Vec<_> =
            call.args.iter().map(|arg| skep_values::column::from_values(&arg.ty(), &[])).collect();
        accumulator.update(&args, &[], 1)?;
        Ok(Expr::Literal(
            skep_values::column::value_at(&accumulator.take_results(1)?, &column.ty, 0),
            column.ty.clone(),
        ))
    }
}
