//! Adds a random step to a plan, and works out its rows.

use std::sync::Arc;

use skep_engine::plan::{AggregateCall, Column, Comparison, Expr, JoinKind, Plan, SortKey};
use skep_functions::{Arg, Call};
use skep_values::{Type, Value};

use crate::expressions::{compare_by, evaluate, natural, passes};
use crate::tables::Maker;
use crate::values::{Row, compare};
use crate::{Order, Relation};

impl Relation {
    fn sorted(mut self, keys: Vec<SortKey>, order: Order) -> Relation {
        self.rows.sort_by(|one, two| compare_by(&keys, &self.columns, one, two));
        Relation { plan: Plan::Sort { input: self.plan.into(), keys }, order, ..self }
    }

    /// Sorted by every column, unless its order is at least `needed`.
    pub fn in_order(self, needed: Order) -> Relation {
        let keys = natural(&self.columns.iter().map(Column::expr).collect::<Vec<_>>());
        if self.order >= needed { self } else { self.sorted(keys, Order::Kept) }
    }

    pub fn filtered(mut self, predicate: Expr) -> Relation {
        self.rows.retain(|row| passes(&predicate, &self.columns, row));
        Relation { plan: self.plan.filter(predicate), ..self }
    }

    pub fn projected(self, entries: Vec<(Column, Expr)>) -> Relation {
        let row = |row: &Row| {
            entries.iter().map(|(_, expr)| evaluate(expr, &self.columns, row)).collect()
        };
        let (rows, columns) = (
            self.rows.iter().map(row).collect(),
            entries.iter().map(|(column, _)| column.clone()).collect(),
        );
        Relation { plan: self.plan.project(entries), columns, rows, order: self.order }
    }

    fn limited(self, offset: usize, count: usize) -> Relation {
        let input = self.in_order(Order::IfSeen);
        let plan =
            Plan::Limit { input: input.plan.into(), offset: offset as u64, count: count as u64 };
        Relation {
            plan,
            rows: input.rows.into_iter().skip(offset).take(count).collect(),
            order: Order::Kept,
            ..input
        }
    }
}

/// A call of one of Hive's aggregates.
pub struct Summary {
    name: &'static str,
    pub call: AggregateCall,
    pub result: Column,
}

impl Summary {
    pub fn of<'a>(&self, columns: &[Column], rows: impl Iterator<Item = &'a Row>) -> Value {
        let arg = |row: &Row| {
            self.call.args.first().map_or(Value::Int(0), |arg| evaluate(arg, columns, row))
        };
        let mut values: Vec<Value> = rows.map(arg).filter(|value| !value.is_null()).collect();
        if self.call.distinct {
            values.sort_by(compare);
            values.dedup_by(|one, two| compare(one, two).is_eq());
        }
        let result = match self.name {
            "count" => Some(Value::Int(values.len() as i64)),
            "sum" => {
                values.iter().filter_map(Value::as_int).reduce(i64::wrapping_add).map(Value::Int)
            }
            "max" => values.into_iter().max_by(compare),
            _ => Some(Value::Array(values)),
        };
        result.unwrap_or(Value::Null)
    }
}

impl Maker {
    pub fn tree(&mut self, depth: usize) -> Relation {
        if depth == 0 {
            return self.table(70);
        }
        let input = self.tree(depth - 1);
        self.step(input, depth)
    }

    /// A step over `input`. Its other input, if it has one, is less than `depth` deep.
    pub fn step(&mut self, input: Relation, depth: usize) -> Relation {
        let input = self.at_most(200, input);
        match self.random.u8(..14) {
            0..3 => self.filter(input),
            3 => self.project(input),
            4 => self.sort(input),
            5 => self.limit(input),
            6 | 7 => self.aggregate(input),
            // A window whose columns are not read is left out, and its order with it.
            8 => Relation { order: Order::Unknown, ..self.window(input) },
            9 => self.union(input),
            10 => self.join_to_itself(input),
            _ => {
                let other = self.tree(depth / 2);
                let other = self.at_most(60, other);
                if self.random.bool() { self.join(input, other) } else { self.join(other, input) }
            }
        }
    }

    pub fn at_most(&mut self, rows: usize, input: Relation) -> Relation {
        if input.rows.len() > rows { input.limited(0, rows) } else { input }
    }

    pub fn filter(&mut self, input: Relation) -> Relation {
        let predicate = self.test(&input.columns, 2);
        input.filtered(predicate)
    }

    pub fn project(&mut self, input: Relation) -> Relation {
        let mut entries: Vec<_> =
            input.columns.iter().filter(|_| self.random.bool()).map(Column::kept).collect();
        let ty = self.choose(&input.columns).ty;
        entries.extend(
            [self.expr(&input.columns, &ty, 2), self.test(&input.columns, 2)]
                .map(Expr::into_column),
        );
        input.projected(entries)
    }

    pub fn sort(&mut self, input: Relation) -> Relation {
        let count = self.random.usize(1..4);
        let keys = self.sort_keys(&input.columns, count);
        input.in_order(Order::Kept).sorted(keys, Order::Kept)
    }

    pub fn limit(&mut self, input: Relation) -> Relation {
        input.limited(self.choose(&[0, 0, 3]), self.choose(&[0, 1, 5, 20, 50]))
    }

    fn union(&mut self, first: Relation) -> Relation {
        let table = self.table(40);
        let entries = first
            .columns
            .iter()
            .map(|column| self.column_of(&table.columns, &column.ty).into_column())
            .collect();
        let second = table.projected(entries);
        let columns: Vec<Column> =
            first.columns.iter().map(|column| Column::new(column.ty.clone())).collect();
        let inputs = vec![(first.plan, first.columns), (second.plan, second.columns)];
        let rows = [first.rows, second.rows].concat();
        Relation {
            plan: Plan::Union { columns: columns.clone(), inputs },
            columns,
            rows,
            order: first.order,
        }
    }

    fn join_to_itself(&mut self, input: Relation) -> Relation {
        let input = self.at_most(60, input);
        let [left, right] = self.share(&input);
        self.join(left, right)
    }

    /// Several uses of one result.
    pub fn share<const N: usize>(&mut self, input: &Relation) -> [Relation; N] {
        let (id, plan) = (self.random.u32(..), Arc::new(input.plan.clone()));
        [(); N].map(|_| {
            let names: Vec<_> = input
                .columns
                .iter()
                .map(|inner| (Column::new(inner.ty.clone()), inner.clone()))
                .collect();
            let columns = names.iter().map(|(outer, _)| outer.clone()).collect();
            Relation {
                plan: Plan::Shared { id, plan: plan.clone(), columns: names },
                columns,
                ..input.clone()
            }
        })
    }

    pub fn join_kind(&mut self) -> JoinKind {
        use JoinKind::*;
        self.choose(&[Inner, Left, Right, Full, Semi, Anti, Mark(Column::new(Type::Boolean))])
    }

    pub fn join(&mut self, left: Relation, right: Relation) -> Relation {
        let kind = self.join_kind();
        self.join_as(kind, left, right)
    }

    pub fn join_as(&mut self, kind: JoinKind, left: Relation, right: Relation) -> Relation {
        let both = [&left.columns[..], &right.columns].concat();
        let mut terms = Vec::new();
        for _ in 0..self.choose(&[0, 0, 1, 1, 1, 1, 2, 2]) {
            let key = self.key(&left.columns);
            let (comparison, other) = (
                if self.random.u8(..5) == 0 { Comparison::Same } else { Comparison::Equal },
                key.ty(),
            );
            terms.push(key.compare(comparison, self.column_of(&right.columns, &other)));
        }
        if terms.is_empty() && self.random.u8(..4) > 0 {
            for comparisons in [
                [Comparison::Less, Comparison::LessOrEqual],
                [Comparison::Greater, Comparison::GreaterOrEqual],
            ] {
                let end = self.key(&left.columns);
                let other = self.column_of(&right.columns, &end.ty());
                terms.push(end.compare(self.choose(&comparisons), other));
            }
        }
        terms.extend(self.random.bool().then(|| self.test(&both, 1)));
        let condition = Expr::all(terms);

        let nulls = |columns: &[Column]| vec![Value::Null; columns.len()];
        let (mut rows, mut right_matched) = (Vec::new(), vec![false; right.rows.len()]);
        for row in &left.rows {
            let mut pairs = Vec::new();
            for (other, matched) in right.rows.iter().zip(&mut right_matched) {
                let pair = [&row[..], other].concat();
                if passes(&condition, &both, &pair) {
                    *matched = true;
                    pairs.push(pair);
                }
            }
            match (&kind, pairs.is_empty()) {
                (JoinKind::Semi, false) | (JoinKind::Anti, true) => rows.push(row.clone()),
                (JoinKind::Semi | JoinKind::Anti, _) => {}
                (JoinKind::Mark(_), is_alone) => {
                    rows.push([row.clone(), vec![Value::Boolean(!is_alone)]].concat())
                }
                (JoinKind::Left | JoinKind::Full, true) => {
                    rows.push([row.clone(), nulls(&right.columns)].concat())
                }
                _ => rows.extend(pairs),
            }
        }
        if matches!(kind, JoinKind::Right | JoinKind::Full) {
            let alone = right.rows.iter().zip(right_matched).filter(|(_, matched)| !matched);
            rows.extend(alone.map(|(row, _)| [nulls(&left.columns), row.clone()].concat()));
        }
        let columns = match &kind {
            JoinKind::Semi | JoinKind::Anti => left.columns,
            JoinKind::Mark(mark) => [left.columns, vec![mark.clone()]].concat(),
            _ => both,
        };
        Relation {
            plan: left.plan.join(kind, right.plan, condition),
            columns,
            rows,
            order: Order::Unknown,
        }
    }

    pub fn summary(&mut self, columns: &[Column], may_list: bool) -> Summary {
        let name = self.choose(
            &["count", "count", "sum", "sum", "max", "collect_list"][..5 + usize::from(may_list)],
        );
        let ty = match name {
            "count" => self.choose(columns).ty,
            "max" => self.choose(&[Type::Int, Type::String]),
            _ => Type::Int,
        };
        let args = if name == "count" && self.random.u8(..3) == 0 {
            Vec::new()
        } else {
            vec![self.column_of(columns, &ty)]
        };
        let distinct =
            matches!(name, "count" | "sum") && !args.is_empty() && self.random.u8(..3) == 0;
        let types = args.iter().map(|arg| Arg { ty: arg.ty(), constant: None }).collect();
        let bound = skep_functions::aggregate(Call {
            name: name.into(),
            args: types,
            environment: Arc::default(),
        })
        .unwrap();
        Summary {
            name,
            call: AggregateCall { args, distinct, recipe: bound.recipe },
            result: Column::new(bound.returns),
        }
    }

    pub fn aggregate(&mut self, input: Relation) -> Relation {
        let keys = (0..self.random.u8(..4)).map(|_| self.key(&input.columns)).collect();
        self.aggregate_by(keys, input)
    }

    pub fn aggregate_by(&mut self, keys: Vec<Expr>, mut input: Relation) -> Relation {
        let may_list = input.order > Order::Unknown;
        let summaries: Vec<Summary> =
            (0..self.random.u8(1..4)).map(|_| self.summary(&input.columns, may_list)).collect();
        let order = natural(&keys);
        let ordering = |one: &Row, two: &Row| compare_by(&order, &input.columns, one, two);
        input.rows.sort_by(ordering);
        let mut groups: Vec<&[Row]> =
            input.rows.chunk_by(|one, two| ordering(one, two).is_eq()).collect();
        if keys.is_empty() {
            groups = vec![&input.rows[..]];
        }
        let row = |group: &[Row]| {
            let keys = keys.iter().map(|key| evaluate(key, &input.columns, &group[0]));
            keys.chain(summaries.iter().map(|summary| summary.of(&input.columns, group.iter())))
                .collect()
        };
        let rows = groups.into_iter().map(row).collect();
        let calls = summaries.into_iter().map(|summary| (summary.result, summary.call)).collect();
        let plan = input.plan.aggregate(keys.into_iter().map(Expr::into_column).collect(), calls);
        Relation { columns: plan.columns(), plan, rows, order: Order::IfSeen }
    }
}
