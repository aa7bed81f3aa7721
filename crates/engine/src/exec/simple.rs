//! The operators that hold no rows.

use std::sync::Arc;

use arrow::datatypes::SchemaRef;
use futures::{StreamExt, TryStreamExt, stream};

use super::{Node, generate};
use crate::eval::Program;
use crate::progress::Progress;
use crate::resources::Resources;
use crate::rows::Rows;
use crate::scan::Splits;

/// A piece for each split, or else one that is empty.
pub fn scan(splits: Splits, schema: SchemaRef, resources: &Arc<Resources>) -> Node {
    let (splits, progress) = (Arc::new(splits), resources.context.service::<Progress>());
    progress.count(|reading| reading.total_bytes += splits.sizes().iter().sum::<u64>());
    Node::new("Scan", resources, &[], schema, splits.sizes().len().max(1), move |split| {
        let (splits, progress) = (splits.clone(), progress.clone());
        generate(move |mut out| async move {
            if splits.sizes().is_empty() {
                return Ok(());
            }
            for batch in splits.read(split)? {
                let batch = batch?;
                progress.count(|reading| reading.rows += batch.num_rows() as u64);
                out.emit(batch.into()).await;
                // Reading never waits, so without this a task that is no longer wanted would not stop.
                tokio::task::coop::consume_budget().await;
            }
            progress.count(|reading| reading.read_bytes += splits.sizes()[split]);
            Ok(())
        })
    })
}

pub fn values(rows: Rows, schema: SchemaRef, resources: &Arc<Resources>) -> Node {
    Node::new("Values", resources, &[], schema, 1, move |_| {
        stream::iter(rows.clone().batches().map(Ok)).boxed()
    })
}

pub fn project(input: &Node, program: Arc<Program>, schema: SchemaRef) -> Node {
    expand(input, vec![program], schema)
}

/// Each batch as each of the programs makes it.
pub fn expand(input: &Node, programs: Vec<Arc<Program>>, schema: SchemaRef) -> Node {
    let context = input.resources.context.clone();
    input.step("Project", schema, move |mut pipe, piece| {
        let (programs, context) = (programs.clone(), context.clone());
        generate(move |mut out| async move {
            let mut evaluators = Vec::new();
            while let Some(rows) = pipe.try_next().await? {
                for program in &programs[evaluators.len()..] {
                    evaluators.push(program.start(&context, piece)?);
                }
                for evaluator in &mut evaluators {
                    out.emit(Rows::new(evaluator.columns(&rows.columns, rows.len)?, rows.len))
                        .await;
                }
            }
            Ok(())
        })
    })
}

/// The `kept` columns of the rows that pass.
pub fn filter(input: &Node, predicate: Arc<Program>, kept: Vec<usize>, schema: SchemaRef) -> Node {
    let context = input.resources.context.clone();
    input.step("Filter", schema, move |mut pipe, piece| {
        let (predicate, kept, context) = (predicate.clone(), kept.clone(), context.clone());
        generate(move |mut out| async move {
            let mut evaluator = predicate.start(&context, piece)?;
            while let Some(rows) = pipe.try_next().await? {
                let passes = evaluator.test(&rows.columns, rows.len)?;
                out.emit(rows.select(&kept).filter(&passes)?).await;
            }
            Ok(())
        })
    })
}

/// The pieces of each input in turn.
pub fn union(inputs: &[&Node], schema: SchemaRef, resources: &Arc<Resources>) -> Node {
    let pieces: Vec<(Node, usize)> = inputs
        .iter()
        .flat_map(|&input| (0..input.pieces()).map(move |piece| (input.clone(), piece)))
        .collect();
    Node::new("Union", resources, inputs, schema, pieces.len(), move |piece| {
        let (input, piece) = &pieces[piece];
        input.open(*piece)
    })
}
