//! An operator as one of DataFusion's execution plans.

use std::fmt::{self, Debug};
use std::sync::Arc;

use arrow::datatypes::SchemaRef;
use datafusion_common::tree_node::TreeNodeRecursion;
use datafusion_common::{DataFusionError, Result, not_impl_err};
use datafusion_execution::{SendableRecordBatchStream, TaskContext, TryEmitter, async_try_stream};
use datafusion_physical_expr::{EquivalenceProperties, Partitioning, PhysicalExpr};
use datafusion_physical_plan::execution_plan::{Boundedness, EmissionType};
use datafusion_physical_plan::limit::GlobalLimitExec;
use datafusion_physical_plan::stream::RecordBatchStreamAdapter;
use datafusion_physical_plan::{DisplayAs, DisplayFormatType, ExecutionPlan, PlanProperties};
use futures::stream::{self, BoxStream};
use futures::{StreamExt, TryStreamExt, future};

use crate::fault::{Fault, Outcome};
use crate::harsh::HARSHNESS;
use crate::meter::Meter;
use crate::progress::Progress;
use crate::resources::Resources;
use crate::rows::Rows;

/// Does no work until it is read.
pub type Pipe<T = Rows> = BoxStream<'static, Outcome<T>>;
pub type Out<T = Rows> = TryEmitter<T, Fault>;

/// The rows that `body` emits.
pub fn generate<T: Send + 'static, F>(body: impl FnOnce(Out<T>) -> F + Send + 'static) -> Pipe<T>
where
    F: Future<Output = Outcome<()>> + Send + 'static,
{
    async_try_stream(body).boxed()
}

#[derive(Clone)]
pub struct Node {
    plan: Arc<dyn ExecutionPlan>,
    pub resources: Arc<Resources>,
    /// Only under `EXPLAIN ANALYZE`.
    pub meter: Option<Arc<Meter>>,
}

impl Node {
    /// An operator that gives `open(piece)` for each of its pieces.
    pub fn new(
        name: &'static str,
        resources: &Arc<Resources>,
        inputs: &[&Node],
        schema: SchemaRef,
        pieces: usize,
        open: impl Fn(usize) -> Pipe + Send + Sync + 'static,
    ) -> Node {
        let properties = PlanProperties::new(
            EquivalenceProperties::new(schema),
            Partitioning::UnknownPartitioning(pieces),
            EmissionType::Incremental,
            Boundedness::Bounded,
        );
        let meter = resources.context.service::<Progress>().is_metered().then(|| {
            Meter::new(name, inputs.iter().filter_map(|input| input.meter.clone()).collect())
        });
        let own = meter.clone();
        let open = move |piece| own.iter().fold(open(piece), |pipe, own| own.clone().measure(pipe));
        let inputs = inputs.iter().map(|input| input.plan.clone()).collect();
        let operator =
            Operator { name, inputs, properties: properties.into(), open: Box::new(open) };
        Node { plan: Arc::new(operator), resources: resources.clone(), meter }
    }

    /// An operator over this one with pieces of its own.
    pub fn feed(
        &self,
        name: &'static str,
        schema: SchemaRef,
        pieces: usize,
        open: impl Fn(usize) -> Pipe + Send + Sync + 'static,
    ) -> Node {
        Node::new(name, &self.resources, &[self], schema, pieces, open)
    }

    /// An operator that changes each piece by itself.
    pub fn step(
        &self,
        name: &'static str,
        schema: SchemaRef,
        change: impl Fn(Pipe, usize) -> Pipe + Send + Sync + 'static,
    ) -> Node {
        let input = self.clone();
        self.feed(name, schema, self.pieces(), move |piece| change(input.open(piece), piece))
    }

    /// Some rows of a node with one piece. It is read no further than needed.
    pub fn limit(&self, offset: usize, count: usize) -> Node {
        let plan = Arc::new(GlobalLimitExec::new(self.plan.clone(), offset, Some(count)));
        Node { plan, ..self.clone() }
    }

    pub fn schema(&self) -> SchemaRef {
        self.plan.schema()
    }

    pub fn pieces(&self) -> usize {
        self.plan.properties().partitioning.partition_count()
    }

    /// Its batches are never empty.
    pub fn open(&self, piece: usize) -> Pipe {
        let (plan, task) = (self.plan.clone(), self.resources.task.clone());
        let check = self.resources.context.console.cancellation().watch();
        let pipe = stream::once(future::lazy(move |_| plan.execute(piece, task)))
            .try_flatten()
            .map(move |batch| check().map_err(Fault::from).map_err(Into::into).and(batch))
            .try_filter(|batch| future::ready(batch.num_rows() > 0))
            .map(|batch| Outcome::Ok(Rows::from(batch?)));
        match HARSHNESS.batch_rows {
            Some(len) => pipe
                .map_ok(move |rows| stream::iter(rows.slices(len).map(Ok)))
                .try_flatten()
                .boxed(),
            None => pipe.boxed(),
        }
    }

    pub fn open_all(&self) -> Vec<Pipe> {
        (0..self.pieces()).map(|piece| self.open(piece)).collect()
    }
}

struct Operator {
    name: &'static str,
    inputs: Vec<Arc<dyn ExecutionPlan>>,
    properties: Arc<PlanProperties>,
    open: Box<dyn Fn(usize) -> Pipe + Send + Sync>,
}

impl Debug for Operator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

impl DisplayAs for Operator {
    fn fmt_as(&self, _: DisplayFormatType, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

impl ExecutionPlan for Operator {
    fn name(&self) -> &str {
        self.name
    }

    fn properties(&self) -> &Arc<PlanProperties> {
        &self.properties
    }

    fn children(&self) -> Vec<&Arc<dyn ExecutionPlan>> {
        self.inputs.iter().collect()
    }

    fn apply_expressions(
        &self,
        _: &mut dyn FnMut(&Arc<dyn PhysicalExpr>) -> Result<TreeNodeRecursion>,
    ) -> Result<TreeNodeRecursion> {
        Ok(TreeNodeRecursion::Continue)
    }

    fn with_new_children(
        self: Arc<Self>,
        _: Vec<Arc<dyn ExecutionPlan>>,
    ) -> Result<Arc<dyn ExecutionPlan>> {
        not_impl_err!("plans are rewritten before they are lowered to {}", self.name)
    }

    fn execute(&self, piece: usize, _: Arc<TaskContext>) -> Result<SendableRecordBatchStream> {
        let schema = self.schema();
        let batches = (self.open)(piece).map(move |rows| rows?.into_batch(&schema));
        let batches = batches.map_err(DataFusionError::from);
        Ok(Box::pin(RecordBatchStreamAdapter::new(self.schema(), batches)))
    }
}
