//! Joins.

use skep_base::{Error, Result};
use skep_engine::plan::{Comparison, Expr, JoinKind, Plan};
use skep_hiveql::ast::{self, Ident, JoinCondition};

use super::subquery::Subquery;
use super::{Binder, Block, Clause, Scope};

impl Binder<'_> {
    pub(super) fn from(&mut self, from: &ast::FromClause) -> Result<(Plan, Scope)> {
        let first = self.relation(&from.first)?;
        from.joins.iter().try_fold(first, |left, join| {
            self.join(left, join).map_err(|error| error.at(join.span))
        })
    }

    fn join(
        &mut self,
        (left, mut left_scope): (Plan, Scope),
        join: &ast::Join,
    ) -> Result<(Plan, Scope)> {
        let (right, right_scope) = self.relation(&join.relation)?;
        let kind = match join.kind {
            ast::JoinKind::Inner => JoinKind::Inner,
            ast::JoinKind::Left => JoinKind::Left,
            ast::JoinKind::Right => JoinKind::Right,
            ast::JoinKind::Full => JoinKind::Full,
            ast::JoinKind::LeftSemi => JoinKind::Semi,
            ast::JoinKind::LeftAnti => JoinKind::Anti,
        };
        left_scope.forget_merges();
        let mut scope = left_scope.clone();
        scope.append(right_scope.clone())?;
        let (condition, subqueries) = match &join.condition {
            JoinCondition::None => (Expr::boolean(true), Vec::new()),
            JoinCondition::Using(names) => {
                (self.using(names, &kind, [&left_scope, &right_scope], &mut scope)?, Vec::new())
            }
            JoinCondition::On(condition) => {
                let (condition, block) = self
                    .in_block(Block::new(scope, Clause::Row("ON")), |binder| {
                        binder.condition(condition)
                    })?;
                scope = block.scope;
                (condition, block.subqueries)
            }
        };
        let scope =
            if matches!(kind, JoinKind::Semi | JoinKind::Anti) { left_scope } else { scope };
        Ok((self.join_on(left, kind, right, condition, subqueries)?, scope))
    }

    fn join_on(
        &self,
        mut left: Plan,
        kind: JoinKind,
        mut right: Plan,
        mut condition: Expr,
        subqueries: Vec<Subquery>,
    ) -> Result<Plan> {
        if kind == JoinKind::Inner && !subqueries.is_empty() {
            return self.filter(left.join(kind, right, Expr::boolean(true)), condition, subqueries);
        }
        for mut subquery in subqueries {
            let read = subquery.outer_columns();
            let reads = |side: &Plan| side.columns().iter().any(|column| read.contains(column));
            match (reads(&left), reads(&right)) {
                (_, false) => left = self.attach_all(left, vec![subquery])?,
                (false, true) => right = self.attach_all(right, vec![subquery])?,
                (true, true) if kind == JoinKind::Full => {
                    return Err(Error::unsupported(
                        "a subquery that reads both sides of a FULL JOIN, in its ON clause,",
                    )
                    .at(subquery.span));
                }
                (true, true) => {
                    let link;
                    if kind == JoinKind::Right {
                        (left, link) = self.attach_across(&mut right, left, subquery)?;
                    } else {
                        (right, link) = self.attach_across(&mut left, right, subquery)?;
                    }
                    condition = Expr::all(link.into_iter().chain([condition]));
                }
            }
        }
        Ok(left.join(kind, right, condition))
    }

    /// Gives the condition, and makes `*` show each named column once, before the others.
    fn using(
        &self,
        names: &[Ident],
        kind: &JoinKind,
        sides: [&Scope; 2],
        scope: &mut Scope,
    ) -> Result<Expr> {
        let mut terms = Vec::new();
        for (place, name) in names.iter().enumerate() {
            let missing = || {
                Error::semantic(format!("USING names '{}', which is not on both sides", name.name))
            };
            // After earlier joins, Hive takes the last table that has the name.
            let [left, right] = sides.map(|side| {
                side.matches(None, &name.name).last().ok_or_else(|| missing().at(name.span))
            });
            let (left, right) = (left?, right?);
            terms.push(self.compare(Comparison::Equal, left.column.expr(), right.column.expr())?);
            scope.merge(
                if *kind == JoinKind::Right { right } else { left },
                place,
                *kind == JoinKind::Full,
            );
        }
        Ok(Expr::all(terms))
    }

    /// Keeps a key that every table has, or that any table marked `PRESERVE` has.
    pub(super) fn unique_join(
        &mut self,
        sources: &[ast::UniqueJoinSource],
    ) -> Result<(Plan, Scope)> {
        let mut joined: Option<(Plan, Vec<Expr>)> = None;
        let mut scope = Scope::default();
        let (mut in_all, mut in_preserved) = (Vec::new(), Vec::new());
        for source in sources {
            let (plan, names) = self.relation(&source.relation)?;
            let keys = self.in_row(&names, "UNIQUEJOIN", |binder| binder.args(&source.keys))?;
            scope.append(names)?;
            let (flag, value) = Expr::boolean(true).into_column();
            let present = flag.expr().null_test().negated();
            in_preserved.extend(source.preserve.then(|| present.clone()));
            in_all.push(present);
            let plan = plan.extend(vec![(flag, value)]);
            joined = Some(match joined {
                None => (plan, keys),
                Some((_, so_far)) if so_far.len() != keys.len() => {
                    return Err(Error::semantic(
                        "every table of a UNIQUEJOIN must have as many keys",
                    )
                    .at(source.relation.span));
                }
                Some((left, so_far)) => {
                    let pairs = so_far
                        .into_iter()
                        .zip(keys)
                        .map(|(one, other)| self.comparable(one, other))
                        .collect::<Result<Vec<_>>>()?;
                    let equal = pairs
                        .iter()
                        .cloned()
                        .map(|(one, other)| one.compare(Comparison::Equal, other));
                    let plan = left.join(JoinKind::Full, plan, Expr::all(equal));
                    (
                        plan,
                        pairs
                            .into_iter()
                            .map(|(one, other)| Expr::Coalesce(vec![one, other]))
                            .collect(),
                    )
                }
            });
        }
        let (plan, _) = joined.ok_or_else(|| Error::semantic("UNIQUEJOIN needs a table"))?;
        in_preserved.push(Expr::all(in_all));
        Ok((plan.filter(Expr::Or(in_preserved)), scope))
    }
}
