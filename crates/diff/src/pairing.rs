//! Pairs the rows of one side with those of the other, as they come by in order.

use std::collections::VecDeque;

use skep_values::Value;

use crate::Report;
use crate::columns::{Column, Columns};

/// So many rows of one side wait for a partner. The oldest then goes without, which can only add a difference.
const MOST_WAITING: usize = 2000;

pub struct Row {
    pub values: Vec<Value>,
    pub side: usize,
    pub count: u64,
}

pub struct Pairing<'a> {
    columns: &'a Columns,
    tolerance: f64,
    report: &'a mut Report,
    /// All of one group: they have the same key or, with no key, are equal but for the loose columns.
    waiting: [VecDeque<Row>; 2],
}

impl<'a> Pairing<'a> {
    pub fn new(columns: &'a Columns, tolerance: f64, report: &'a mut Report) -> Self {
        Self { columns, tolerance, report, waiting: Default::default() }
    }

    pub fn take(&mut self, mut row: Row) {
        let (columns, tolerance, has_keys) =
            (self.columns, self.tolerance, self.columns.has_keys());
        let agree_in = |one: &Row, two: &Row, counts: &dyn Fn(&Column) -> bool| {
            let mut cells = columns.shared.iter().zip(one.values.iter().zip(&two.values));
            cells.all(|(column, (one, two))| !counts(column) || column.agrees(one, two, tolerance))
        };
        let is_of_group = |column: &Column| if has_keys { column.is_key } else { !column.is_loose };
        if self
            .waiting
            .iter()
            .flatten()
            .next()
            .is_some_and(|first| !agree_in(first, &row, &is_of_group))
        {
            self.finish();
        }
        let others = &mut self.waiting[1 - row.side];
        while row.count > 0
            && let Some(at) = others.iter().position(|other| agree_in(other, &row, &|_| true))
        {
            let paired = row.count.min(others[at].count);
            row.count -= paired;
            others[at].count -= paired;
            if others[at].count == 0 {
                others.remove(at);
            }
        }
        if row.count > 0 {
            let own = &mut self.waiting[row.side];
            own.push_back(row);
            if own.len() > MOST_WAITING {
                own.pop_front().into_iter().for_each(|oldest| self.report.add_single(&oldest));
            }
        }
    }

    /// Ends a group. Rows with the same key are a row that has changed.
    pub fn finish(&mut self) {
        let [ones, twos] = &mut self.waiting;
        while self.columns.has_keys()
            && let (Some(one), Some(two)) = (ones.front_mut(), twos.front_mut())
        {
            let cells = self.columns.shared.iter().zip(one.values.iter().zip(&two.values));
            let differs: Vec<bool> = cells
                .map(|(column, (one, two))| !column.agrees(one, two, self.tolerance))
                .collect();
            let count = one.count.min(two.count);
            self.report.add_changed([&one.values, &two.values], &differs, count);
            one.count -= count;
            two.count -= count;
            ones.pop_front_if(|row| row.count == 0);
            twos.pop_front_if(|row| row.count == 0);
        }
        ones.drain(..).chain(twos.drain(..)).for_each(|row| self.report.add_single(&row));
    }
}
