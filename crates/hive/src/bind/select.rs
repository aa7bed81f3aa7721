//! One SELECT: binds its clauses, then stacks their steps in the order in which SQL applies them.

use skep_base::{Error, Result};
use skep_engine::plan::{Column, Expr, Plan};
use skep_hiveql::ast;

use super::grouping::reuse;
use super::order::Arrangement;
use super::query::Order;
use super::select_list::SelectList;
use super::{Binder, Block, Clause, Relation, Scope};

/// The clauses that come after grouping.
struct Bound {
    list: SelectList,
    having: Expr,
    qualify: Expr,
    arrangement: Arrangement,
}

impl Binder<'_> {
    /// `query` has the clauses that order the result.
    pub(super) fn select(
        &mut self,
        select: &ast::Select,
        query: &ast::Query,
        order: Order,
    ) -> Result<Relation> {
        let defaults = std::mem::take(&mut self.defaults);
        let (input, scope) = match &select.from {
            Some(from) => self.from(from)?,
            None => (Plan::one_row(), Scope::default()),
        };
        for (place, (name, _)) in select.windows.iter().enumerate() {
            if select.windows[..place].iter().any(|(earlier, _)| earlier.name == name.name) {
                return Err(
                    Error::semantic(format!("WINDOW defines '{}' twice", name.name)).at(name.span)
                );
            }
        }
        let block = Block {
            named_windows: select.windows.clone(),
            ..Block::new(scope, Clause::Row("WHERE"))
        };
        let ((mut plan, mut bound), mut block) = self.in_block(block, |binder| {
            let filter = binder.optional_condition(select.filter.as_ref())?;
            let subqueries = std::mem::take(&mut binder.block().subqueries);
            let filtered = binder.filter(input, filter, subqueries)?;
            Ok((filtered, binder.bind_clauses(select, query, order, &defaults)?))
        })?;

        let (early, late): (Vec<_>, Vec<_>) = std::mem::take(&mut block.subqueries)
            .into_iter()
            .partition(|subquery| subquery.clause.is_before_grouping());
        let (mut in_having, mut others): (Vec<_>, Vec<_>) =
            late.into_iter().partition(|subquery| subquery.clause == Clause::Having);
        let mut windows = std::mem::take(&mut block.windows);
        plan = self.attach_all(plan, early)?;
        if select.group_by.is_some() && bound.list.is_generator() {
            return Err(Error::semantic(
                "a table function in the select list cannot go with GROUP BY; use a LATERAL VIEW",
            ));
        }
        if select.group_by.is_some() || !block.aggregates.is_empty() {
            let exprs = bound
                .list
                .exprs_mut()
                .chain([&mut bound.having, &mut bound.qualify])
                .chain(bound.arrangement.exprs_mut());
            for expr in exprs.chain(windows.iter_mut().flat_map(|window| window.exprs_mut())) {
                block.regroup(expr)?;
            }
            for subquery in in_having.iter_mut().chain(&mut others) {
                subquery.try_for_each_expr(&mut |expr| block.regroup(expr))?;
            }
            plan = self.group(plan, &block)?;
        } else if let Some(having) = &select.having {
            return Err(Error::semantic("HAVING needs GROUP BY or an aggregate").at(having.span));
        }
        plan = self.filter(plan, bound.having, in_having)?;
        plan = self.attach_all(plan, others)?;
        plan =
            windows.into_iter().fold(plan, |plan, window| window.over(plan)).filter(bound.qualify);

        let columns = bound.list.outputs.clone();
        bound.arrangement.exprs_mut().for_each(|key| reuse(key, bound.list.items()));
        plan = bound.list.over(plan, select.distinct)?;
        if !bound.arrangement.is_empty() {
            let available = plan.columns();
            let is_lost = |column: &Column| {
                !available.contains(column)
                    && !self.blocks.iter().any(|outer| outer.scope.contains(column))
            };
            if bound.arrangement.exprs_mut().any(|key| key.columns().into_iter().any(is_lost)) {
                return Err(Error::semantic(
                    "after DISTINCT or TRANSFORM, rows can be ordered only by what is selected",
                ));
            }
        }
        let kept = columns.iter().map(|output| output.column.kept()).collect();
        Ok(Relation { plan: self.arrange(plan, bound.arrangement, query).project(kept), columns })
    }

    fn bind_clauses(
        &mut self,
        select: &ast::Select,
        query: &ast::Query,
        order: Order,
        defaults: &[Expr],
    ) -> Result<Bound> {
        if let Some(group_by) = &select.group_by {
            self.block().clause = Clause::Row("GROUP BY");
            self.group_by(group_by, &select.projection)?;
        }
        self.block().clause = Clause::Select;
        let list = self.select_list(&select.projection, defaults)?;
        let names = list.outputs.iter().map(|output| output.name.clone());
        self.block().aliases =
            names.zip(list.items().iter().map(|(_, expr)| expr.clone())).collect();
        let having = self.in_clause(Clause::Having, |binder| {
            binder.optional_condition(select.having.as_ref())
        })?;
        let mut qualify = self.in_clause(Clause::Qualify, |binder| {
            binder.optional_condition(select.qualify.as_ref())
        })?;
        if let Some(written) = &select.qualify
            && self.block().windows.is_empty()
        {
            return Err(Error::semantic(
                "QUALIFY needs a window function, in itself or in the select list",
            )
            .at(written.span));
        }
        // `CalcitePlanner.genSelectLogicalPlan` applies QUALIFY only on its path for results that are not sorted.
        if select.qualify.is_some()
            && !select.distinct
            && !(query.order_by.is_empty() && query.sort_by.is_empty())
        {
            self.session.context.console.warn(
                "Warning: Hive 4.0 ignores QUALIFY in a SELECT that has ORDER BY or SORT BY, and so does skep. To apply it, sort in an outer query.",
            );
            qualify = Expr::boolean(true);
        }
        let arrangement = self.arrangement(query, order, &list.outputs)?;
        Ok(Bound { list, having, qualify, arrangement })
    }

    fn optional_condition(&mut self, condition: Option<&ast::Expr>) -> Result<Expr> {
        condition.map_or(Ok(Expr::boolean(true)), |condition| self.condition(condition))
    }
}
