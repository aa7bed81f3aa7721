//! The ways in which work is spread over threads. Work that is dropped stops.

use std::collections::VecDeque;
use std::ops::Range;

use futures::channel::oneshot;
use futures::future::{BoxFuture, Either, Shared, select};
use futures::{FutureExt, StreamExt, TryFutureExt, TryStreamExt, stream};
use skep_base::Cancel;
use tokio::runtime::Handle;
use tokio::sync::mpsc;
use tokio::task::JoinSet;

use super::{Node, Pipe, generate};
use crate::fault::Outcome;
use crate::meter::on_my_account;

/// Batches that a pipe may make ahead of its turn: enough for a whole split.
const BATCHES_AHEAD: usize = 64;

pub type Job<T> = BoxFuture<'static, Outcome<T>>;

/// Work that runs once, for whichever piece first waits for it.
pub type Once<T> = Shared<Job<T>>;

pub fn once<T: Clone>(work: impl Future<Output = Outcome<T>> + Send + 'static) -> Once<T> {
    work.boxed().shared()
}

/// The pipe that is made from the result of some work.
pub fn after<T>(
    work: impl Future<Output = Outcome<T>> + Send + 'static,
    make: impl FnOnce(T) -> Pipe + Send + 'static,
) -> Pipe {
    // Tokio keeps the task that was woken last for this thread, where it would wait out our whole piece. A newer task
    // takes that place, and so lets another thread have the piece that waited for the same work.
    let work = work.inspect(|_| drop(tokio::spawn(async {})));
    Box::pin(work.map_ok(make).try_flatten_stream())
}

/// Starts the jobs in order, at most `lanes` at a time, and gives their results in order.
pub async fn run_all<T: Send + 'static>(mut jobs: Vec<Job<T>>, lanes: usize) -> Outcome<Vec<T>> {
    if jobs.len() == 1 {
        return Ok(vec![jobs.remove(0).await?]);
    }
    let mut results = Vec::with_capacity(jobs.len());
    let mut waiting = jobs.into_iter().enumerate();
    let mut running = JoinSet::new();
    loop {
        // One more than the lanes, so that a thread that ends a job finds the next without waiting for this loop.
        while running.len() <= lanes
            && let Some((number, job)) = waiting.next()
        {
            running
                .spawn(on_my_account(job).map(move |result| result.map(|value| (number, value))));
        }
        let Some(finished) = running.join_next().await else { break };
        results.push(finished??);
    }
    results.sort_unstable_by_key(|(number, _)| *number);
    Ok(results.into_iter().map(|(_, value)| value).collect())
}

/// The rows of the pipes in order, with up to `lanes` of them at work at once.
pub fn chain<T: Send + 'static>(pipes: Vec<Pipe<T>>, lanes: usize) -> Pipe<T> {
    if lanes <= 1 || pipes.len() <= 1 {
        return stream::iter(pipes).flatten().boxed();
    }
    generate(move |mut out| async move {
        let mut waiting = pipes.into_iter();
        let mut running = VecDeque::new();
        loop {
            while running.len() <= lanes
                && let Some(pipe) = waiting.next()
            {
                running.push_back(read_ahead(pipe));
            }
            let Some((mut batches, mut task)) = running.pop_front() else { return Ok(()) };
            while let Some(rows) = batches.recv().await {
                out.emit(rows?).await;
            }
            task.join_next().await.transpose()?;
        }
    })
}

fn read_ahead<T: Send + 'static>(mut pipe: Pipe<T>) -> (mpsc::Receiver<Outcome<T>>, JoinSet<()>) {
    let (sender, receiver) = mpsc::channel(BATCHES_AHEAD);
    let mut task = JoinSet::new();
    task.spawn(async move {
        while let Some(rows) = pipe.next().await {
            if sender.send(rows).await.is_err() {
                break;
            }
        }
    });
    (receiver, task)
}

/// One piece for each range of the input's pieces. Where they are fewer than the threads, each reads ahead.
pub fn gather(input: &Node, ranges: Vec<Range<usize>>) -> Node {
    let lanes = input.resources.limits.threads.div_ceil(ranges.len());
    let source = input.clone();
    input.feed("Gather", input.schema(), ranges.len(), move |piece| {
        chain(ranges[piece].clone().map(|piece| source.open(piece)).collect(), lanes)
    })
}

/// For a thread outside the runtime, which then does the pipe's work.
pub fn blocking<T>(
    mut pipe: Pipe<T>,
    runtime: Handle,
    cancel: &Cancel,
) -> impl Iterator<Item = Outcome<T>> + Send + use<T> {
    let (sender, cancelled) = oneshot::channel();
    let hook = cancel.on_cancel(move || _ = sender.send(()));
    let cancelled = cancelled.shared();
    let next = move || {
        let _kept = &hook;
        match runtime.block_on(select(cancelled.clone(), pipe.try_next())) {
            Either::Left(_) => Some(Err(Cancel::error().into())),
            Either::Right((rows, _)) => rows.transpose(),
        }
    };
    std::iter::from_fn(next).fuse()
}

/// All pieces as one, for a reader that may want few rows: nothing is read ahead until the first piece is used up.
pub fn gather_sparingly(input: &Node) -> Node {
    let source = input.clone();
    input.feed("Gather", input.schema(), 1, move |_| {
        let later = (1..source.pieces()).map(|piece| source.open(piece)).collect();
        source.open(0).chain(chain(later, source.resources.limits.threads)).boxed()
    })
}
