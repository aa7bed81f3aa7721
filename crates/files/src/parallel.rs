//! Many requests at once, since each spends most of its time waiting.

use std::sync::atomic::{AtomicUsize, Ordering};

use skep_base::Result;

use crate::Stores;

/// How many files are listed, moved or copied at once.
pub const TRANSFERS: usize = 8;

/// The results in the order of the items. After a failure no more work starts, and what has started ends first.
pub fn in_parallel<T: Sync, R: Send>(
    items: &[T],
    threads: usize,
    work: impl Fn(&T) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    if threads.min(items.len()) <= 1 {
        return items.iter().map(work).collect();
    }
    let (next, stores) = (AtomicUsize::new(0), Stores::current());
    let worker = || {
        stores.enter();
        let mut done = Vec::new();
        loop {
            let position = next.fetch_add(1, Ordering::Relaxed);
            let Some(outcome) = items.get(position).map(&work) else { return done };
            if outcome.is_err() {
                next.store(items.len(), Ordering::Relaxed);
            }
            done.push((position, outcome));
        }
    };
    let mut done: Vec<_> = std::thread::scope(|scope| {
        let workers: Vec<_> = (0..threads.min(items.len())).map(|_| scope.spawn(worker)).collect();
        let ended = workers.into_iter().map(|worker| worker.join());
        ended.flat_map(|done| done.unwrap_or_else(|it| std::panic::resume_unwind(it))).collect()
    });
    done.sort_by_key(|(position, _)| *position);
    done.into_iter().map(|(_, outcome)| outcome).collect()
}
