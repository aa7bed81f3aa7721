//! Window functions over sorted rows. Many whole partitions are worked on at once, so small ones cost nothing extra,
//! and a large one goes through a spool.

mod aggregate;
mod frames;
mod held;
mod positions;
mod spooled;
mod spooled_aggregate;

use std::sync::Arc;

use arrow::datatypes::SchemaRef;
use futures::TryStreamExt;
use skep_base::Context;
use skep_values::Type;

use self::aggregate::Aggregate;
use self::frames::View;
use self::held::{Held, changes};
use self::positions::Progress;
use self::spooled::Spooled;
use self::spooled_aggregate::SpooledAggregate;
use super::spool::Spool;
use super::{Node, Out, Pipe, generate};
use crate::fault::Outcome;
use crate::keys::OrderBy;
use crate::plan::{Frame, WindowFunction};
use crate::rows::Rows;

/// A larger partition is spooled.
const HELD_BYTES: usize = 8 << 20;

pub struct Call {
    pub function: WindowFunction,
    pub frame: Frame,
    pub args: Vec<usize>,
    pub returns: Type,
}

impl Call {
    fn aggregate<'a>(&'a self, context: &'a Context) -> Option<Aggregate<'a>> {
        let WindowFunction::Aggregate { recipe, distinct } = &self.function else { return None };
        Some(Aggregate { recipe: &**recipe, distinct: *distinct, context })
    }
}

pub struct Window {
    pub partition: Vec<usize>,
    pub order: Vec<OrderBy>,
    pub calls: Vec<Call>,
}

/// The last partition so far, which may go on in the next batch.
#[derive(Default)]
struct Open {
    held: Vec<Rows>,
    held_bytes: usize,
    spooled: Option<Spooled>,
}

impl Window {
    /// Adds a column for each call. No partition may span two pieces of `input`.
    pub fn node(self, input: &Node, schema: SchemaRef) -> Node {
        let (window, source) = (Arc::new(self), input.clone());
        input.step("Window", schema, move |pipe, _| {
            let (window, source) = (window.clone(), source.clone());
            generate(move |mut out| async move { window.run(pipe, &source, &mut out).await })
        })
    }

    async fn run(&self, mut pipe: Pipe, input: &Node, out: &mut Out) -> Outcome<()> {
        let (mut open, mut last_keys) = (Open::default(), None);
        while let Some(mut rows) = pipe.try_next().await? {
            let keys = rows.select(&self.partition);
            let starts = starts(last_keys.replace(keys.slice(keys.len - 1, 1)), &keys)?;
            if let (Some(&first), Some(&last)) = (starts.first(), starts.last()) {
                self.add(&mut open, rows.slice(0, first as usize), input)?;
                self.close(std::mem::take(&mut open), input, out).await?;
                let bounds: Vec<u32> = starts.iter().map(|start| start - first).collect();
                self.emit_held(
                    rows.slice(first as usize, (last - first) as usize),
                    &bounds,
                    input,
                    out,
                )
                .await?;
                rows = rows.slice(last as usize, rows.len - last as usize);
            }
            self.add(&mut open, rows, input)?;
        }
        self.close(open, input, out).await
    }

    fn add(&self, open: &mut Open, rows: Rows, input: &Node) -> Outcome<()> {
        if rows.len == 0 {
            return Ok(());
        }
        let rows = rows.compact();
        open.held_bytes += rows.bytes();
        open.held.push(rows);
        if open.held_bytes > HELD_BYTES.min(input.resources.thread_share()) {
            let new =
                || Spooled::new(Spool::new(input.schema(), &input.resources), self.order.clone());
            let spooled = open.spooled.get_or_insert_with(new);
            open.held.drain(..).try_for_each(|rows| spooled.push(&rows))?;
        }
        Ok(())
    }

    async fn close(&self, open: Open, input: &Node, out: &mut Out) -> Outcome<()> {
        match open.spooled {
            Some(partition) => self.emit_spooled(partition, input, out).await,
            None if open.held.is_empty() => Ok(()),
            None => {
                let rows = Rows::concat(&open.held)?;
                let bounds = [0, rows.len as u32];
                self.emit_held(rows, &bounds, input, out).await
            }
        }
    }

    /// `bounds` has the start of each partition, and then the number of rows.
    async fn emit_held(
        &self,
        rows: Rows,
        bounds: &[u32],
        input: &Node,
        out: &mut Out,
    ) -> Outcome<()> {
        if rows.len == 0 {
            return Ok(());
        }
        let mut held = Held::new(&rows, &self.order, bounds);
        let column = |call: &Call| match call.aggregate(&input.resources.context) {
            Some(aggregate) => aggregate.over(&rows.select(&call.args), call.frame, &mut held),
            None => Progress::default().work_out(call, &mut held),
        };
        let columns = self.calls.iter().map(column).collect::<Outcome<_>>()?;
        for rows in rows.beside(columns).batches() {
            out.emit(rows).await;
        }
        Ok(())
    }

    async fn emit_spooled(
        &self,
        mut partition: Spooled,
        input: &Node,
        out: &mut Out,
    ) -> Outcome<()> {
        let resources = &input.resources;
        let mut states = Vec::new();
        for call in &self.calls {
            let start = |aggregate| {
                SpooledAggregate::new(aggregate, call, resources.workspace("a frame of a window"))
            };
            states.push((
                call,
                call.aggregate(&resources.context).map(start).transpose()?,
                Progress::default(),
            ));
        }
        for chunk in 0..partition.chunk_count() {
            partition.turn_to(chunk)?;
            let mut rows = partition.rows().clone();
            for (call, aggregate, progress) in &mut states {
                rows.columns.push(match aggregate {
                    Some(aggregate) => aggregate.work_out(&mut partition)?,
                    None => progress.work_out(call, &mut partition)?,
                });
            }
            out.emit(rows).await;
        }
        Ok(())
    }
}

/// The rows that start a partition, given the keys of the row before them.
fn starts(before: Option<Rows>, keys: &Rows) -> Outcome<Vec<u32>> {
    let goes_on = match before {
        Some(before) => !changes(&Rows::concat(&[before, keys.slice(0, 1)])?)?.value(0),
        None => false,
    };
    let first = (!goes_on).then_some(0);
    Ok(first.into_iter().chain(changes(keys)?.set_indices_u32().map(|row| row + 1)).collect())
}
