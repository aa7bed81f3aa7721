//! Subqueries inside expressions, each of which becomes a join that adds a column.

use skep_base::{Error, Result, Span};
use skep_engine::plan::{Column, Comparison, Expr, JoinKind, Plan};
use skep_hiveql::ast;
use skep_kernel::Purity;
use skep_values::Type;

use super::query::Order;
use super::shared::Shared;
use super::unnest::{free_columns, lift_filters};
use super::{Binder, Clause};

pub struct Subquery {
    pub clause: Clause,
    pub span: Span,
    result: Column,
    plan: Plan,
    test: Test,
}

enum Test {
    Exists,
    Scalar(Column),
    /// Whether `value` compares so with `candidate` in any row.
    Any {
        value: Expr,
        operator: Comparison,
        candidate: Column,
        nulls: NullTests,
    },
}

/// Whether each side of `IN` is NULL. Hive asks before it casts them, so text that is no number just matches nothing.
struct NullTests {
    value: Expr,
    candidate: Column,
}

impl Subquery {
    pub fn try_for_each_expr(
        &mut self,
        visit: &mut dyn FnMut(&mut Expr) -> Result<()>,
    ) -> Result<()> {
        fn walk(plan: &mut Plan, visit: &mut dyn FnMut(&mut Expr) -> Result<()>) -> Result<()> {
            plan.exprs_mut()
                .into_iter()
                .filter(|expr| !expr.columns().is_empty())
                .try_for_each(&mut *visit)?;
            plan.inputs_mut().into_iter().try_for_each(|input| walk(input, visit))
        }
        if let Test::Any { value, nulls, .. } = &mut self.test {
            visit(value)?;
            visit(&mut nulls.value)?;
        }
        walk(&mut self.plan, visit)
    }

    /// The columns of enclosing queries that it reads.
    pub fn outer_columns(&mut self) -> Vec<Column> {
        let mut columns = free_columns(&mut self.plan);
        if let Test::Any { value, .. } = &self.test {
            columns.extend(value.columns().into_iter().cloned());
        }
        columns
    }
}

impl Binder<'_> {
    pub(super) fn exists_subquery(&mut self, query: &ast::Query) -> Result<Expr> {
        let mut plan = self.query(query, Order::Unseen)?.plan;
        // Neither the select list nor a limit above zero changes whether there is a row.
        while let Plan::Project { input, .. }
        | Plan::Sort { input, .. }
        | Plan::Limit { input, offset: 0, count: 1.. } = plan
        {
            plan = *input;
        }
        Ok(self.set_aside(query, Type::Boolean, plan, Test::Exists))
    }

    pub(super) fn scalar_subquery(&mut self, query: &ast::Query) -> Result<Expr> {
        let (plan, column) = self.one_column(query)?;
        Ok(self.set_aside(query, column.ty.clone(), plan, Test::Scalar(column)))
    }

    pub(super) fn any_subquery(
        &mut self,
        value: &ast::Expr,
        operator: Comparison,
        query: &ast::Query,
    ) -> Result<Expr> {
        let value = self.expr(value)?;
        let (plan, column) = self.one_column(query)?;
        let is_null = column.expr().null_test().into_column();
        let nulls = NullTests { value: value.clone().null_test(), candidate: is_null.0.clone() };
        let (value, candidate) = self.comparable(value, column.expr())?;
        let (candidate, cast) = candidate.into_column();
        let plan = plan.project(vec![(candidate.clone(), cast), is_null]);
        Ok(self.set_aside(
            query,
            Type::Boolean,
            plan,
            Test::Any { value, operator, candidate, nulls },
        ))
    }

    pub(super) fn all_subquery(
        &mut self,
        value: &ast::Expr,
        operator: Comparison,
        query: &ast::Query,
    ) -> Result<Expr> {
        let opposite = match operator {
            Comparison::Equal | Comparison::Same => Comparison::NotEqual,
            Comparison::NotEqual => Comparison::Equal,
            Comparison::Less => Comparison::GreaterOrEqual,
            Comparison::LessOrEqual => Comparison::Greater,
            Comparison::Greater => Comparison::LessOrEqual,
            Comparison::GreaterOrEqual => Comparison::Less,
        };
        Ok(self.any_subquery(value, opposite, query)?.negated())
    }

    fn one_column(&mut self, query: &ast::Query) -> Result<(Plan, Column)> {
        let mut relation = self.query(query, Order::Unseen)?;
        match relation.columns.len() {
            1 => Ok((relation.plan, relation.columns.remove(0).column)),
            count => {
                Err(Error::semantic(format!("this subquery must give one column, not {count}"))
                    .at(query.span))
            }
        }
    }

    fn set_aside(&mut self, query: &ast::Query, ty: Type, plan: Plan, test: Test) -> Expr {
        let (block, result) = (self.block(), Column::new(ty));
        block.subqueries.push(Subquery {
            clause: block.clause,
            span: query.span,
            result: result.clone(),
            plan,
            test,
        });
        result.expr()
    }

    /// Filters on a condition that reads the results of `subqueries`.
    pub(super) fn filter(
        &self,
        input: Plan,
        condition: Expr,
        subqueries: Vec<Subquery>,
    ) -> Result<Plan> {
        if subqueries.is_empty() {
            return Ok(input.filter(condition));
        }
        let columns = input.columns();
        let is_plain =
            |term: &Expr| term.columns().into_iter().all(|column| columns.contains(column));
        let (plain, mut terms): (Vec<_>, Vec<_>) =
            condition.conjuncts().into_iter().partition(is_plain);
        let mut plan = input.filter(Expr::all(plain));
        for subquery in subqueries {
            let result = subquery.result.expr();
            let uses = terms
                .iter()
                .flat_map(Expr::columns)
                .filter(|column| **column == subquery.result)
                .count();
            let alone = |term: &Expr| match (term, &subquery.test) {
                (_, Test::Scalar(_)) => None,
                (Expr::Not(operand), Test::Exists) => {
                    (**operand == result).then_some(JoinKind::Anti)
                }
                _ => (*term == result).then_some(JoinKind::Semi),
            };
            let whole_term = terms
                .iter()
                .enumerate()
                .find_map(|(index, term)| Some((index, alone(term)?)))
                .filter(|_| uses == 1);
            let kind = whole_term.map(|(index, kind)| {
                terms.remove(index);
                kind
            });
            plan = self.attach(plan, subquery, kind)?;
        }
        Ok(plan.filter(Expr::all(terms)))
    }

    pub(super) fn attach_all(&self, input: Plan, subqueries: Vec<Subquery>) -> Result<Plan> {
        subqueries.into_iter().try_fold(input, |plan, subquery| self.attach(plan, subquery, None))
    }

    /// Adds the subquery's result to each row or, with `filter`, keeps the rows that this kind of join keeps.
    fn attach(
        &self,
        mut outer: Plan,
        subquery: Subquery,
        filter: Option<JoinKind>,
    ) -> Result<Plan> {
        let Subquery { result, plan, test, span, .. } = subquery;
        let joined = || match test {
            Test::Scalar(column) => self.attach_scalar(outer, plan, column, result),
            Test::Exists => {
                let (inner, link) = self.uncorrelate(&mut outer, plan)?;
                Ok(outer.join(filter.unwrap_or(JoinKind::Mark(result)), inner, Expr::all(link)))
            }
            Test::Any { value, operator, candidate, nulls } => {
                let (mut inner, link) = self.uncorrelate(&mut outer, plan)?;
                let test = value.compare(operator, candidate.expr());
                if filter.is_none() && !free_columns(&mut inner).is_empty() {
                    return self.attach_best_match(
                        outer,
                        inner.filter(Expr::all(link)),
                        test,
                        nulls,
                        result,
                    );
                }
                let matches = Expr::all(link.iter().cloned().chain([test]));
                Ok(match filter {
                    Some(kind) => outer.join(kind, inner, matches),

                    None => {
                        let (found, unknown) =
                            (Column::new(Type::Boolean), Column::new(Type::Boolean));
                        let inner = Shared::new(inner);
                        let (nulls, may_match) = null_matches(&inner, link, nulls);
                        let branches = vec![
                            (found.expr(), Expr::boolean(true)),
                            (unknown.expr(), Expr::null(Type::Boolean)),
                        ];
                        outer
                            .join(JoinKind::Mark(found), inner.original(), matches)
                            .join(JoinKind::Mark(unknown), nulls, may_match)
                            .extend(vec![(
                                result,
                                Expr::Case(branches, Expr::boolean(false).into()),
                            )])
                    }
                })
            }
        };
        joined().map_err(|error| error.at(span))
    }

    /// `ANY` as an aggregate, for rows that depend on a query further out and so cannot be read twice.
    fn attach_best_match(
        &self,
        outer: Plan,
        rows: Plan,
        test: Expr,
        nulls: NullTests,
        result: Column,
    ) -> Result<Plan> {
        let may_match = Expr::Or(vec![nulls.value, nulls.candidate.expr()]);
        let verdict = Expr::Case(
            vec![(test, Expr::boolean(true)), (may_match, Expr::boolean(false))],
            Expr::null(Type::Boolean).into(),
        );
        let best = self.aggregate("max", vec![verdict])?;
        let (column, found) = (best.0.clone(), Column::new(Type::Boolean));
        let branches = vec![
            (found.expr(), Expr::boolean(true)),
            (found.expr().null_test(), Expr::boolean(false)),
        ];
        let plan =
            self.attach_scalar(outer, rows.aggregate(Vec::new(), vec![best]), column, found)?;
        Ok(plan.extend(vec![(result, Expr::Case(branches, Expr::null(Type::Boolean).into()))]))
    }

    fn attach_scalar(
        &self,
        mut outer: Plan,
        plan: Plan,
        column: Column,
        result: Column,
    ) -> Result<Plan> {
        let (plan, mut value) = peel_projections(plan, column.expr());
        let (input, calls) = match plan {
            Plan::Aggregate { input, keys, calls } if keys.is_empty() => (*input, calls),
            plan => {
                let (only, count) = (
                    self.aggregate("any_value", vec![value])?,
                    self.aggregate("count", Vec::new())?,
                );
                let check = self.built_in("sq_count_check", vec![count.0.expr()])?;
                value =
                    Expr::Case(vec![(check, only.0.expr())], Expr::null(result.ty.clone()).into());
                (plan, vec![only, count])
            }
        };
        let mut plan = input.aggregate(Vec::new(), calls);
        if free_columns(&mut plan).is_empty() {
            return Ok(outer
                .join(JoinKind::Inner, plan, Expr::boolean(true))
                .extend(vec![(result, value)]));
        }
        let (plan, fills) = match self.group_by_links(plan.clone()) {
            Some((grouped, link)) => self.join_groups(outer, grouped, link)?,
            None => {
                let (inner, link) = self.unnest(&mut outer, plan)?;
                (outer.join(JoinKind::Left, inner, Expr::all(link)), Vec::new())
            }
        };
        value.substitute(&|column| {
            fills.iter().find(|(filled, _)| filled == column).map(|(_, fill)| fill.clone())
        });
        Ok(plan.extend(vec![(result, value)]))
    }

    /// An aggregate that is tied to the outer row only by equalities can be grouped by its sides of them.
    fn group_by_links(&self, aggregate: Plan) -> Option<(Plan, Vec<Expr>)> {
        let Plan::Aggregate { input, calls, .. } = aggregate else { return None };
        let (input, terms) = lift_filters(*input)?;
        let inner = input.columns();
        let is_inner =
            |expr: &Expr| expr.columns().into_iter().all(|column| inner.contains(column));
        let is_outer =
            |expr: &Expr| !expr.columns().into_iter().any(|column| inner.contains(column));
        if !calls.iter().flat_map(|(_, call)| &call.args).all(is_inner) {
            return None;
        }
        let (mut keys, mut link) = (Vec::new(), Vec::new());
        for term in terms {
            let (operator, own, other) = match term {
                Expr::Compare(operator @ (Comparison::Equal | Comparison::Same), one, two) => {
                    if is_inner(&one) {
                        (operator, *one, *two)
                    } else {
                        (operator, *two, *one)
                    }
                }
                _ => return None,
            };
            if !is_inner(&own) || !is_outer(&other) {
                return None;
            }
            let key = own.into_column();
            link.push(other.compare(operator, key.0.expr()));
            keys.push(key);
        }
        Some((input.aggregate(keys, calls), link))
    }

    /// Gives the subquery with no reference to `outer` left in it, and the terms that tie its rows to those of `outer`.
    fn uncorrelate(&self, outer: &mut Plan, plan: Plan) -> Result<(Plan, Vec<Expr>)> {
        match lift_filters(plan.clone()) {
            Some(lifted) => Ok(lifted),
            None => self.unnest(outer, plan),
        }
    }
}

/// Moves the select list out of a subquery, so that it is worked out for outer rows with no match too.
fn peel_projections(mut plan: Plan, mut value: Expr) -> (Plan, Expr) {
    loop {
        match plan {
            Plan::Project { input, columns }
                if columns.iter().all(|(_, expr)| expr.purity() < Purity::Ordered) =>
            {
                value.substitute(&|column| {
                    columns.iter().find(|(made, _)| made == column).map(|(_, expr)| expr.clone())
                });
                plan = *input;
            }
            plan => return (plan, value),
        }
    }
}

/// `IN` is NULL, not false, where a row could have matched but for a NULL on either side. This gives few rows, and a
/// condition on them that finds such a row.
fn null_matches(inner: &Shared, mut link: Vec<Expr>, nulls: NullTests) -> (Plan, Expr) {
    let (rows, renaming) = inner.read();
    link.iter_mut().for_each(|term| renaming.apply(term));
    let is_linked =
        |column: &Column| link.iter().flat_map(Expr::columns).any(|other| other == column);
    let mut keys: Vec<_> = rows
        .columns()
        .into_iter()
        .filter(is_linked)
        .map(|column| column.expr().into_column())
        .collect();
    link.iter_mut().for_each(|term| super::grouping::reuse(term, &keys));
    let is_null = renaming.column(&nulls.candidate).expr().into_column();
    link.push(Expr::Or(vec![nulls.value, is_null.0.expr()]));
    keys.push(is_null);
    (rows.aggregate(keys, Vec::new()), Expr::all(link))
}
