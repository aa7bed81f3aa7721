//! Random windows, worked out by looking at the whole partition for each row.

use std::cmp::Ordering;

use skep_engine::plan::{
    Column, Comparison, Expr, Frame, FrameBound, FrameUnit, Plan, SortKey, WindowCall,
    WindowFunction,
};
use skep_values::{Type, Value};

use crate::expressions::{compare_by, evaluate, natural};
use crate::steps::Summary;
use crate::tables::Maker;
use crate::values::Row;
use crate::{Order, Relation};

struct Call {
    result: Column,
    call: WindowCall,
    summary: Option<Summary>,
}

impl Maker {
    pub fn window(&mut self, input: Relation) -> Relation {
        let count = self.random.usize(..3);
        let mut order = self.sort_keys(&input.columns, count);
        if let [key] = &mut order[..] {
            let ty = self.choose(&[Type::Int, Type::BigInt, Type::Double, Type::Decimal(38, 2)]);
            key.expr = self.column_of(&input.columns, &ty);
        }
        let calls = (0..3).map(|_| self.window_call(&input.columns, order.len() == 1)).collect();
        self.window_of(input, order, calls)
    }

    pub fn first_ranks(&mut self, input: Relation) -> Relation {
        let (order, rank) = (self.sort_keys(&input.columns, 2), Column::new(Type::Int));
        let function = self.choose(&[
            WindowFunction::RowNumber,
            WindowFunction::Rank,
            WindowFunction::DenseRank,
        ]);
        let call = Call {
            result: rank.clone(),
            call: WindowCall { function, args: Vec::new(), frame: Frame::WHOLE },
            summary: None,
        };
        let comparison =
            self.choose(&[Comparison::Equal, Comparison::Less, Comparison::LessOrEqual]);
        let is_first = rank
            .expr()
            .compare(comparison, Expr::Literal(Value::Int(self.random.i64(1..6)), Type::Int));
        self.window_of(input, order, vec![call]).filtered(is_first)
    }

    fn window_call(&mut self, columns: &[Column], has_distances: bool) -> Call {
        use WindowFunction::*;
        let unit = self.choose(&[FrameUnit::Rows, FrameUnit::Range]);
        let offsets: &[i64] = if unit == FrameUnit::Rows || has_distances {
            &[-200, -20, -2, 0, 0, 1, 3, 150]
        } else {
            &[0]
        };
        let mut offsets = [self.choose(offsets), self.choose(offsets)];
        offsets.sort_unstable();
        let [start, end] = offsets.map(|offset| {
            if self.random.u8(..3) == 0 {
                FrameBound::Unbounded
            } else {
                FrameBound::Offset(offset)
            }
        });
        let (value, skip_nulls) = (self.choose(columns), self.random.bool());
        let mut summary = None;
        let (function, args, ty) = match self.random.u8(..10) {
            0 => (self.choose(&[RowNumber, Ntile(3), Ntile(1000)]), Vec::new(), Type::Int),
            1 => (self.choose(&[Rank, DenseRank]), Vec::new(), Type::BigInt),
            2 => (self.choose(&[PercentRank, CumeDist]), Vec::new(), Type::Double),
            3 => (
                Shift(self.choose(&[-100, -1, 0, 2, 90])),
                vec![value.expr(), self.expr(columns, &value.ty, 0)],
                value.ty,
            ),
            4 => (FirstValue { skip_nulls }, vec![value.expr()], value.ty),
            5 => (LastValue { skip_nulls }, vec![value.expr()], value.ty),
            _ => {
                let Summary { call, result, .. } = summary.insert(self.summary(columns, true));
                (
                    Aggregate { recipe: call.recipe.clone(), distinct: call.distinct },
                    call.args.clone(),
                    result.ty.clone(),
                )
            }
        };
        Call {
            result: Column::new(ty),
            call: WindowCall { function, args, frame: Frame { unit, start, end } },
            summary,
        }
    }

    fn window_of(&mut self, input: Relation, order: Vec<SortKey>, calls: Vec<Call>) -> Relation {
        let mut input = input.in_order(Order::Kept);
        let partition: Vec<Expr> =
            (0..self.random.u8(..3)).map(|_| self.key(&input.columns)).collect();
        let (columns, groups) = (&input.columns, natural(&partition));
        let all_keys = [&groups[..], &order].concat();
        input.rows.sort_by(|one, two| compare_by(&all_keys, columns, one, two));
        let mut rows = Vec::new();
        for partition in
            input.rows.chunk_by(|one, two| compare_by(&groups, columns, one, two).is_eq())
        {
            let runs = partition.chunk_by(|one, two| compare_by(&order, columns, one, two).is_eq());
            let peers =
                runs.enumerate().flat_map(|(number, run)| vec![number; run.len()]).collect();
            let partition = Partition { rows: partition, columns, order: &order, peers };
            let extended = |(place, row): (usize, &Row)| {
                [row.clone(), calls.iter().map(|call| partition.value(call, place)).collect()]
                    .concat()
            };
            rows.extend(partition.rows.iter().enumerate().map(extended));
        }
        let columns =
            columns.iter().chain(calls.iter().map(|call| &call.result)).cloned().collect();
        let calls = calls.into_iter().map(|call| (call.result, call.call)).collect();
        let plan = Plan::Window { input: input.plan.into(), partition, order, calls };
        Relation { plan, columns, rows, order: Order::IfSeen }
    }
}

struct Partition<'a> {
    rows: &'a [Row],
    columns: &'a [Column],
    order: &'a [SortKey],
    /// The number of each row's run of ties.
    peers: Vec<usize>,
}

impl Partition<'_> {
    fn value(&self, Call { call, summary, .. }: &Call, place: usize) -> Value {
        let (len, peer) = (self.rows.len(), self.peers[place]);
        let arg = |number: usize, row: &Row| evaluate(&call.args[number], self.columns, row);
        let before = self.peers.partition_point(|&other| other < peer);
        let frame = (0..len)
            .filter(|&other| self.sees(call.frame, place, other))
            .map(|other| &self.rows[other]);
        let values = |skip_nulls: bool| {
            frame
                .clone()
                .map(|row| arg(0, row))
                .filter(move |value| !(skip_nulls && value.is_null()))
        };
        match call.function {
            WindowFunction::RowNumber => Value::Int(place as i64 + 1),
            WindowFunction::Rank => Value::Int(before as i64 + 1),
            WindowFunction::DenseRank => Value::Int(peer as i64 + 1),
            WindowFunction::PercentRank => Value::Double(before as f64 / (len - 1).max(1) as f64),
            WindowFunction::CumeDist => Value::Double(
                self.peers.partition_point(|&other| other <= peer) as f64 / len as f64,
            ),
            WindowFunction::Ntile(tiles) => {
                let mut dealt: Vec<u64> = (0..len as u64).map(|row| row % tiles).collect();
                dealt.sort_unstable();
                Value::Int(dealt[place] as i64 + 1)
            }
            WindowFunction::Shift(by) => {
                match place.checked_add_signed(by as isize).and_then(|other| self.rows.get(other)) {
                    Some(row) => arg(0, row),
                    None => arg(1, &self.rows[place]),
                }
            }
            WindowFunction::FirstValue { skip_nulls } => {
                values(skip_nulls).next().unwrap_or(Value::Null)
            }
            WindowFunction::LastValue { skip_nulls } => {
                values(skip_nulls).next_back().unwrap_or(Value::Null)
            }
            WindowFunction::Aggregate { .. } => summary.as_ref().unwrap().of(self.columns, frame),
        }
    }

    /// A RANGE frame that does not reach its own row leaves out the rows at exactly its nearer distance, as in Hive.
    fn sees(&self, frame: Frame, place: usize, other: usize) -> bool {
        let is_range = frame.unit == FrameUnit::Range;
        let key = || evaluate(&self.order[0].expr, self.columns, &self.rows[place]);
        let against = |offset: i64| match () {
            _ if !is_range => (other as i64).cmp(&(place as i64 + offset)),
            _ if offset == 0 || key().is_null() => self.peers[other].cmp(&self.peers[place]),
            _ => self.against_moved(key(), offset, other),
        };
        let is_after_start = match frame.start {
            FrameBound::Unbounded => true,
            FrameBound::Offset(offset @ 1..) if is_range => {
                !key().is_null() && against(offset).is_gt()
            }
            FrameBound::Offset(offset) => against(offset).is_ge(),
        };
        is_after_start
            && match frame.end {
                FrameBound::Unbounded => true,
                FrameBound::Offset(offset @ ..0) if is_range && !key().is_null() => {
                    against(offset).is_lt()
                }
                FrameBound::Offset(offset) => against(offset).is_le(),
            }
    }

    /// Where another row's key is in the order, from `key` moved on by `offset`.
    fn against_moved(&self, key: Value, offset: i64, other: usize) -> Ordering {
        let SortKey { expr, descending, nulls_first } = &self.order[0];
        let offset = if *descending { -offset } else { offset };
        let ordering = match (evaluate(expr, self.columns, &self.rows[other]), key) {
            (Value::Int(other), Value::Int(key)) => {
                i128::from(other).cmp(&(i128::from(key) + i128::from(offset)))
            }
            (Value::Wide(other), Value::Wide(key)) => other.cmp(&(key + 100 * i128::from(offset))),
            (other @ Value::Double(_), Value::Double(key)) => {
                crate::values::compare(&other, &Value::Double(key + offset as f64))
            }
            _ => return if *nulls_first { Ordering::Less } else { Ordering::Greater },
        };
        if *descending { ordering.reverse() } else { ordering }
    }
}
