//! `UNION`, `INTERSECT` and `EXCEPT`.

use skep_base::{Error, Result};
use skep_engine::plan::{Column, Comparison, Expr, JoinKind, Plan};
use skep_hiveql::ast::{self, SetKind, SetOperator};
use skep_values::{Type, coerce};

use super::query::Order;
use super::window::number_rows;
use super::{Binder, Output, Relation};

/// A plan, and its columns in the order of the result.
type Operand = (Plan, Vec<Column>);

/// A run of unions, kept as one list so that thousands of branches make no deep tree.
struct Run {
    inputs: Vec<Operand>,
    types: Vec<Type>,
    distinct: bool,
}

impl Run {
    fn of(operand: Operand) -> Run {
        Run {
            types: operand.1.iter().map(|column| column.ty.clone()).collect(),
            inputs: vec![operand],
            distinct: false,
        }
    }

    fn finish(mut self) -> Operand {
        if self.inputs.len() == 1 {
            return self.inputs.remove(0);
        }
        let columns: Vec<Column> = self.types.into_iter().map(Column::new).collect();
        let all = (Plan::Union { columns: columns.clone(), inputs: self.inputs }, columns);
        if self.distinct { distinct(all) } else { all }
    }
}

impl Binder<'_> {
    pub(super) fn set_operation(
        &mut self,
        first: &ast::Query,
        rest: &[(SetOperator, ast::Query)],
    ) -> Result<Relation> {
        /// Each of these puts the steps before it one level deeper.
        const MOST_CHANGES: usize = 1000;
        self.defaults.clear();
        let first = self.query(first, Order::Unseen)?;
        let names: Vec<String> = first.columns.iter().map(|output| output.name.clone()).collect();
        let mut run = Run::of(operand(first));
        let mut changes = 0;
        for (operator, query) in rest {
            let right = operand(self.query(query, Order::Unseen)?);
            let types =
                common_types(&names, &run.types, &right.1).map_err(|error| error.at(query.span))?;
            let right = self.convert(right, &types)?;
            if types != run.types
                || operator.kind != SetKind::Union
                || (run.distinct && operator.all)
            {
                run = Run::of(self.convert(run.finish(), &types)?);
                changes += 1;
            }
            if changes > MOST_CHANGES {
                return Err(Error::semantic(format!(
                    "the set operator changes more than {MOST_CHANGES} times"
                ))
                .at(query.span));
            }
            match operator.kind {
                SetKind::Union => {
                    run.inputs.push(right);
                    run.distinct = !operator.all;
                }
                SetKind::Intersect => {
                    run = Run::of(match_rows(run.finish(), JoinKind::Semi, right, operator.all))
                }
                SetKind::Except => {
                    run = Run::of(match_rows(run.finish(), JoinKind::Anti, right, operator.all))
                }
            }
        }
        let (plan, columns) = run.finish();
        Ok(Relation {
            plan,
            columns: names
                .into_iter()
                .zip(columns)
                .map(|(name, column)| Output::new(name, column))
                .collect(),
        })
    }

    fn convert(&self, (plan, columns): Operand, types: &[Type]) -> Result<Operand> {
        if columns.iter().map(|column| &column.ty).eq(types) {
            return Ok((plan, columns));
        }
        let cast = self.cast_each(columns.iter().map(Column::expr).collect(), types)?;
        Ok(whole(plan.project(cast.into_iter().map(Expr::into_column).collect())))
    }
}

fn operand(relation: Relation) -> Operand {
    (relation.plan, relation.columns.into_iter().map(|output| output.column).collect())
}

pub fn whole(plan: Plan) -> Operand {
    let columns = plan.columns();
    (plan, columns)
}

fn common_types(names: &[String], left: &[Type], right: &[Column]) -> Result<Vec<Type>> {
    if left.len() != right.len() {
        return Err(Error::semantic(format!(
            "both sides must have as many columns, but they have {} and {}",
            left.len(),
            right.len()
        )));
    }
    let common = |((name, left), right): ((&String, &Type), &Column)| {
        coerce::for_union(left, &right.ty).ok_or_else(|| {
            Error::semantic(format!(
                "column {name} is {left} on one side and {} on the other; cast one of them",
                right.ty
            ))
        })
    };
    names.iter().zip(left).zip(right).map(common).collect()
}

pub fn distinct((plan, columns): Operand) -> Operand {
    whole(
        plan.aggregate(
            columns.iter().map(|column| column.expr().into_column()).collect(),
            Vec::new(),
        ),
    )
}

/// With ALL, the n-th copy of a row matches only the n-th copy on the other side.
fn match_rows(left: Operand, kind: JoinKind, right: Operand, all: bool) -> Operand {
    let numbered = |(plan, mut columns): Operand| {
        let (plan, number) =
            number_rows(plan, columns.iter().map(Column::expr).collect(), Vec::new());
        columns.push(number);
        (plan, columns)
    };
    let width = left.1.len();
    let ((left, mut columns), (right, others)) =
        if all { (numbered(left), numbered(right)) } else { (distinct(left), right) };
    let same = columns
        .iter()
        .zip(&others)
        .map(|(one, other)| one.expr().compare(Comparison::Same, other.expr()));
    let plan = left.join(kind, right, Expr::all(same));
    columns.truncate(width);
    (plan, columns)
}
