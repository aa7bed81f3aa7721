//! Hash aggregation in two phases. Each piece is reduced to states, which are then merged in the order of the pieces:
//! so lists keep their order, and sums of doubles come out the same on any number of threads.

use std::sync::Arc;

use arrow::array::ArrayRef;
use arrow::datatypes::{Schema, SchemaRef};
use datafusion_expr::EmitTo;
use datafusion_physical_plan::aggregates::group_values::{GroupValues, new_group_values};
use datafusion_physical_plan::aggregates::order::GroupOrdering;
use futures::{FutureExt, TryStreamExt};
use skep_kernel::{Accumulator, AggregateRecipe, Recipe};
use skep_values::Type;

use super::buckets::{Shares, bucket_count, by_hash, scatter};
use super::parallel::{after, chain, once, run_all};
use super::spool::{Chunk, Spool, total_bytes};
use super::{Node, Pipe, generate};
use crate::fault::Outcome;
use crate::keys::{OrderBy, SortKeys};
use crate::resources::{Resources, Workspace};
use crate::rows::{Rows, canonical, schema_of};

/// A table of the first phase that outgrows this is spooled and begun again.
const PARTIAL_TABLE_BYTES: usize = 32 << 20;

pub struct Call {
    pub recipe: Recipe<dyn AggregateRecipe>,
    pub args: Vec<usize>,
}

struct Aggregation {
    keys: Vec<usize>,
    key_schema: SchemaRef,
    calls: Vec<Call>,
    /// For each call, the positions of its state among the keys and states.
    states: Vec<Vec<usize>>,
    spool: Arc<Spool>,
}

/// Gives the keys, then the result of each call. Few groups come in the order of their keys.
pub fn aggregate(
    input: &Node,
    keys: Vec<(usize, Type)>,
    calls: Vec<Call>,
    schema: SchemaRef,
    pieces: usize,
) -> Outcome<Node> {
    let (keys, mut types): (Vec<usize>, Vec<Type>) = keys.into_iter().unzip();
    let key_schema = schema_of(&types);
    let mut states = Vec::new();
    for call in &calls {
        let start = types.len();
        types.extend(call.recipe.state_types()?);
        states.push((start..types.len()).collect());
    }
    let spool = Spool::new(schema_of(&types), &input.resources);
    let aggregation = Arc::new(Aggregation { keys, key_schema, calls, states, spool });
    let buckets = once(aggregation.clone().reduce_all(input.clone()));
    let lanes = input.resources.limits.threads.div_ceil(pieces);
    Ok(input.feed("Aggregate", schema, pieces, move |piece| {
        let aggregation = aggregation.clone();
        after(buckets.clone(), move |(buckets, is_whole)| {
            let merged = |chunks| aggregation.clone().merge(chunks, is_whole);
            chain(buckets.take(piece, pieces).into_iter().map(merged).collect(), lanes)
        })
    }))
}

impl Aggregation {
    /// The states in buckets, and whether there is only one.
    async fn reduce_all(self: Arc<Self>, input: Node) -> Outcome<(Arc<Shares<Vec<Chunk>>>, bool)> {
        let jobs = input.open_all().into_iter().map(|pipe| self.clone().reduce(pipe).boxed()).collect();
        let reduced = run_all(jobs, input.resources.limits.threads).await?;
        let chunks: Vec<Chunk> = reduced.into_iter().flatten().collect();
        let count = match self.keys.len() {
            0 => 1,
            _ => bucket_count(total_bytes(&chunks), &input.resources),
        };
        let route = by_hash((0..self.keys.len()).collect(), count);
        Ok((Shares::new(scatter(&self.spool, chunks, count, route).await?), count == 1))
    }

    async fn reduce(self: Arc<Self>, mut pipe: Pipe) -> Outcome<Vec<Chunk>> {
        let resources = &self.spool.resources;
        let mut chunks = Vec::new();
        let mut table = Table::new(&self, resources)?;
        while let Some(rows) = pipe.try_next().await? {
            let total = table.group(&rows.select(&self.keys))?;
            for (accumulator, call) in table.accumulators.iter_mut().zip(&self.calls) {
                accumulator.update(&rows.select(&call.args).columns, &table.groups, total)?;
            }
            if table.account()? > PARTIAL_TABLE_BYTES.min(resources.thread_share()) {
                self.flush(std::mem::replace(&mut table, Table::new(&self, resources)?), &mut chunks)?;
            }
        }
        self.flush(table, &mut chunks)?;
        Ok(chunks)
    }

    fn flush(&self, table: Table, chunks: &mut Vec<Chunk>) -> Outcome<()> {
        if table.len > 0 {
            for rows in table.finish(|accumulator, len| accumulator.take_states(len))?.batches() {
                chunks.push(self.spool.keep(&rows)?);
            }
        }
        Ok(())
    }

    fn merge(self: Arc<Self>, chunks: Vec<Chunk>, sorts: bool) -> Pipe {
        generate(move |mut out| async move {
            let keys: Vec<usize> = (0..self.keys.len()).collect();
            let mut table = Table::new(&self, &self.spool.resources)?;
            for chunk in chunks {
                let rows = chunk.read()?;
                let total = table.group(&rows.select(&keys))?;
                for (accumulator, state) in table.accumulators.iter_mut().zip(&self.states) {
                    accumulator.merge(&rows.select(state).columns, &table.groups, total)?;
                }
                table.account()?;
            }
            if keys.is_empty() {
                table.len = 1;
            } else if table.len == 0 {
                return Ok(());
            }
            let mut rows = table.finish(|accumulator, len| Ok(vec![accumulator.take_results(len)?]))?;
            if sorts && rows.len > 1 {
                let order: Vec<OrderBy> = keys.into_iter().map(OrderBy::natural).collect();
                rows = rows.take(&SortKeys::new(&rows, &order)?.sorted().into())?;
            }
            for rows in rows.batches() {
                out.emit(rows).await;
            }
            Ok(())
        })
    }
}

struct Table {
    keys: Option<Box<dyn GroupValues>>,
    len: usize,
    accumulators: Vec<Box<dyn Accumulator>>,
    /// The group of each row of the last batch.
    groups: Vec<usize>,
    room: Workspace,
}

impl Table {
    fn new(aggregation: &Aggregation, resources: &Resources) -> Outcome<Table> {
        let schema: &Schema = &aggregation.key_schema;
        let keys = match schema.fields().len() {
            0 => None,
            _ => Some(new_group_values(aggregation.key_schema.clone(), &GroupOrdering::None)?),
        };
        let accumulators = aggregation.calls.iter().map(|call| call.recipe.start(&resources.context));
        Ok(Table {
            keys,
            len: 0,
            accumulators: accumulators.collect::<Result<_, _>>()?,
            groups: Vec::new(),
            room: resources.workspace("an aggregate"),
        })
    }

    /// Fills `groups`, and gives their number.
    fn group(&mut self, keys: &Rows) -> Outcome<usize> {
        self.len = match &mut self.keys {
            Some(table) => {
                table.intern(&keys.columns.iter().map(canonical).collect::<Vec<_>>(), &mut self.groups)?;
                table.len()
            }
            None => {
                self.groups.resize(keys.len, 0);
                1
            }
        };
        Ok(self.len)
    }

    /// Reserves the memory held, and gives its size.
    fn account(&self) -> Outcome<usize> {
        let states: usize = self.accumulators.iter().map(|accumulator| accumulator.bytes()).sum();
        let bytes = states + self.keys.as_ref().map_or(0, |keys| keys.size());
        self.room.resize(bytes)?;
        Ok(bytes)
    }

    fn finish(
        mut self,
        take: fn(&mut dyn Accumulator, usize) -> skep_base::Result<Vec<ArrayRef>>,
    ) -> Outcome<Rows> {
        let mut columns = self.keys.map_or(Ok(Vec::new()), |mut keys| keys.emit(EmitTo::All))?;
        for accumulator in &mut self.accumulators {
            columns.extend(take(&mut **accumulator, self.len)?);
        }
        Ok(Rows::new(columns, self.len))
    }
}
