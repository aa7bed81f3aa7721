//! Window functions over sorted rows. Many whole partitions are worked on at once, so small ones cost nothing extra.

mod aggregate;
mod frames;
mod positions;

use std::sync::Arc;

use arrow::array::ArrayRef;
use arrow::datatypes::SchemaRef;
use futures::TryStreamExt;
use skep_base::Context;
use skep_values::Type;

use self::frames::{Partitions, changes};
use super::{Node, generate};
use crate::eval::{Evaluator, Program};
use crate::fault::Outcome;
use crate::keys::OrderBy;
use crate::plan::{Frame, WindowFunction};
use crate::rows::Rows;

/// The memory of the frames and results of a row, beyond its columns.
const WORK_BYTES_FOR_EACH_ROW: usize = 48;

pub struct Call {
    pub function: WindowFunction,
    pub frame: Frame,
    pub args: Arc<Program>,
    pub returns: Type,
}

pub struct Window {
    pub partition: Vec<usize>,
    pub order: Vec<OrderBy>,
    pub calls: Vec<Call>,
}

impl Window {
    /// Adds a column for each call. No partition may span two pieces of `input`.
    pub fn node(self, input: &Node, schema: SchemaRef) -> Node {
        let (window, resources) = (Arc::new(self), input.resources.clone());
        input.step("Window", schema, move |mut pipe, piece| {
            let (window, resources) = (window.clone(), resources.clone());
            generate(move |mut out| async move {
                let context = &resources.context;
                let args = window.calls.iter().map(|call| call.args.start(context, piece));
                let mut args = args.collect::<Result<Vec<_>, _>>()?;
                let room = resources.workspace("a partition of a window");
                // The last partition so far, which may go on in the next batch.
                let (mut open, mut open_bytes) = (Vec::<Rows>::new(), 0);
                while let Some(rows) = pipe.try_next().await? {
                    let starts = window.starts(open.last(), &rows)?;
                    let mut rest = rows.clone();
                    if let (Some(&first), Some(&last)) = (starts.first(), starts.last()) {
                        open.push(rows.slice(0, first as usize));
                        let ended = Rows::concat(&std::mem::take(&mut open))?;
                        let inner = rows.slice(first as usize, (last - first) as usize);
                        let inner_bounds = starts.iter().map(|start| start - first).collect();
                        for (bounds, rows) in [(vec![0, ended.len as u32], ended), (inner_bounds, inner)] {
                            for rows in window.extend(rows, bounds, &mut args, context)?.batches() {
                                out.emit(rows).await;
                            }
                        }
                        (rest, open_bytes) = (rows.slice(last as usize, rows.len - last as usize), 0);
                    }
                    let rest = rest.compact();
                    open_bytes += rest.bytes() + WORK_BYTES_FOR_EACH_ROW * rest.len;
                    room.resize(open_bytes)?;
                    open.push(rest);
                }
                if !open.is_empty() {
                    let last = Rows::concat(&std::mem::take(&mut open))?;
                    let bounds = vec![0, last.len as u32];
                    for rows in window.extend(last, bounds, &mut args, context)?.batches() {
                        out.emit(rows).await;
                    }
                }
                Ok(())
            })
        })
    }

    /// The rows that start a partition.
    fn starts(&self, before: Option<&Rows>, rows: &Rows) -> Outcome<Vec<u32>> {
        let keys = rows.select(&self.partition);
        let goes_on = match before {
            Some(before) => {
                let last = before.select(&self.partition).slice(before.len - 1, 1);
                !changes(&Rows::concat(&[last, keys.slice(0, 1)])?)?.value(0)
            }
            None => false,
        };
        let first = (!goes_on).then_some(0);
        Ok(first.into_iter().chain(changes(&keys)?.set_indices_u32().map(|row| row + 1)).collect())
    }

    /// `bounds` has the start of each partition, and then the number of rows.
    fn extend(&self, rows: Rows, bounds: Vec<u32>, args: &mut [Evaluator], context: &Context) -> Outcome<Rows> {
        if rows.len == 0 {
            return Ok(rows);
        }
        let partitions = Partitions::new(&rows, &self.order, bounds);
        let mut columns = Vec::new();
        for (call, args) in self.calls.iter().zip(args) {
            let args = Rows::new(args.columns(&rows.columns, rows.len)?, rows.len);
            columns.push(call.work_out(&args, &partitions, context)?);
        }
        Ok(rows.beside(columns))
    }
}

impl Call {
    fn work_out(&self, args: &Rows, partitions: &Partitions, context: &Context) -> Outcome<ArrayRef> {
        match &self.function {
            WindowFunction::Shift(rows) => positions::shift(&args.columns, *rows, partitions),
            WindowFunction::FirstValue { skip_nulls } => {
                positions::first_value(&args.columns[0], *skip_nulls, &partitions.frames(self.frame)?)
            }
            WindowFunction::LastValue { skip_nulls } => {
                positions::last_value(&args.columns[0], *skip_nulls, &partitions.frames(self.frame)?)
            }
            WindowFunction::Aggregate { recipe, distinct } => {
                let aggregate = aggregate::Aggregate { recipe: &**recipe, distinct: *distinct, context };
                aggregate.over(args, self.frame, partitions)
            }
            ranking => positions::rank(ranking, &self.returns, partitions),
        }
    }
}
