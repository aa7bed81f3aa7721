//! Drops early most of the rows that a sort would put after the few that are read.

use arrow::array::BooleanArray;
use arrow::buffer::BooleanBuffer;
use futures::TryStreamExt;

use super::{Node, generate};
use crate::keys::{KeyTable, OrderBy, SortKeys};
use crate::rows::Rows;

/// Past this, the groups are too small for dropping rows to pay.
const MOST_LEADS: usize = 1 << 16;

/// The first `count` rows of each piece by `order`, and perhaps more. Ties stay in their order.
pub fn top(input: &Node, order: Vec<OrderBy>, count: usize) -> Node {
    input.step("Top", input.schema(), move |mut pipe, _| {
        let order = order.clone();
        generate(move |mut out| async move {
            let mut held: Vec<Rows> = Vec::new();
            let mut last_kept: Option<SortKeys> = None;
            while let Some(mut rows) = pipe.try_next().await? {
                if let Some(last) = &last_kept {
                    let (keys, lead) = (SortKeys::new(&rows, &order)?, last.lead(0));
                    let beats = |row| keys.lead(row) <= lead && keys.compare(row, last, 0).is_lt();
                    rows = rows.filter(&BooleanArray::from(BooleanBuffer::collect_bool(
                        rows.len, beats,
                    )))?;
                }
                if rows.len > 0 {
                    held.push(rows.compact());
                }
                if held.iter().map(|rows| rows.len).sum::<usize>() > 2 * count {
                    let all = Rows::concat(&held)?;
                    let mut first = SortKeys::new(&all, &order)?.sorted();
                    first.truncate(count);
                    let kept = all.take(&first.into())?.compact();
                    last_kept = Some(SortKeys::new(&kept.slice(count - 1, 1), &order)?);
                    held = vec![kept];
                }
            }
            for rows in held {
                out.emit(rows).await;
            }
            Ok(())
        })
    })
}

/// The first `count` rows by `order` of each group of `keys` with those that tie with them, and some more, in their order.
pub fn top_of_groups(input: &Node, keys: Vec<usize>, order: Vec<OrderBy>, count: usize) -> Node {
    input.step("Top", input.schema(), move |mut pipe, _| {
        let (keys, order) = (keys.clone(), order.clone());
        generate(move |mut out| async move {
            let mut groups = KeyTable::default();
            // For each group, the `count` least leading words so far, in order.
            let mut leads: Vec<u64> = Vec::new();
            while let Some(mut rows) = pipe.try_next().await? {
                if leads.len() <= MOST_LEADS {
                    let numbers = groups.intern(&rows.select(&keys).columns, rows.len)?;
                    leads.resize(groups.len() * count, u64::MAX);
                    let words = SortKeys::new(&rows, &order[..1])?;
                    let may_be_read = |row| {
                        let (least, lead) =
                            (&mut leads[numbers[row] as usize * count..][..count], words.lead(row));
                        if lead >= least[count - 1] {
                            return lead == least[count - 1];
                        }
                        let place = least.partition_point(|&other| other <= lead);
                        least.copy_within(place..count - 1, place + 1);
                        least[place] = lead;
                        true
                    };
                    rows =
                        rows.filter(&BooleanBuffer::collect_bool(rows.len, may_be_read).into())?;
                }
                out.emit(rows).await;
            }
            Ok(())
        })
    })
}
