//! Runs code that takes a whole stream and may block, such as a TRANSFORM script, on a thread of its own.

use arrow::datatypes::SchemaRef;
use futures::{StreamExt, TryStreamExt, future, stream};
use skep_base::Error;
use skep_kernel::{Recipe, StreamKernel, StreamRecipe};
use tokio::sync::mpsc;
use tokio::task::JoinSet;

use super::{Node, Pipe, generate};
use crate::fault::Outcome;
use crate::rows::Rows;

/// Batches that wait on either side of the code.
const QUEUED_BATCHES: usize = 4;

/// As in Hive and Pig, a stream with no rows starts nothing.
pub fn script(input: &Node, recipe: Recipe<dyn StreamRecipe>, schema: SchemaRef) -> Node {
    let (context, input_schema) = (input.resources.context.clone(), input.schema());
    input.step("Script", schema, move |mut pipe, piece| {
        let (recipe, context, input_schema) =
            (recipe.clone(), context.clone(), input_schema.clone());
        generate(move |mut out| async move {
            let Some(first) = pipe.try_next().await? else { return Ok(()) };
            let kernel = recipe.start(&context, piece)?;
            let (to_kernel, kernel_input) = mpsc::channel(QUEUED_BATCHES);
            let (kernel_output, mut from_kernel) = mpsc::channel(QUEUED_BATCHES);
            let mut tasks = JoinSet::new();
            tasks.spawn(feed(stream::once(future::ok(first)).chain(pipe).boxed(), to_kernel));
            tasks.spawn_blocking(move || run(kernel, input_schema, kernel_input, &kernel_output));
            while let Some(rows) = from_kernel.recv().await {
                out.emit(rows).await;
            }
            while let Some(ended) = tasks.join_next().await {
                ended??;
            }
            Ok(())
        })
    })
}

/// Reads to the end even if the kernel does not, since later pieces may wait for this one.
async fn feed(mut pipe: Pipe, kernel: mpsc::Sender<Outcome<Rows>>) -> Outcome<()> {
    while let Some(rows) = pipe.next().await {
        let _unread = kernel.send(rows.clone()).await;
        rows?;
    }
    Ok(())
}

fn run(
    kernel: StreamKernel,
    schema: SchemaRef,
    mut input: mpsc::Receiver<Outcome<Rows>>,
    output: &mpsc::Sender<Rows>,
) -> Outcome<()> {
    let batches = std::iter::from_fn(move || input.blocking_recv());
    let batches = batches.map(move |rows| Ok(rows?.into_batch(&schema)?));
    let unwanted = |_| Error::execution("the statement needs no more rows");
    Ok(kernel(Box::new(batches), &mut |batch| {
        output.blocking_send(batch.into()).map_err(unwanted)
    })?)
}
