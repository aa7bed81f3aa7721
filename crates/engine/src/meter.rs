//! Where a statement's time goes. Each moment of a thread is charged to the one operator that it is working for.

use std::cell::RefCell;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use futures::{StreamExt, future, stream};

use crate::exec::Pipe;

pub struct Meter {
    name: &'static str,
    /// What the operator works on, such as a table.
    pub subject: OnceLock<String>,
    inputs: Vec<Arc<Meter>>,
    rows: AtomicU64,
    nanoseconds: AtomicU64,
}

thread_local!(static CHARGED: RefCell<Option<(Arc<Meter>, Instant)>> = const { RefCell::new(None) });

/// Gives the meter that was running.
fn switch(next: Option<Arc<Meter>>) -> Option<Arc<Meter>> {
    let now = Instant::now();
    let (last, since) = CHARGED.replace(next.map(|meter| (meter, now)))?;
    last.nanoseconds.fetch_add((now - since).as_nanos() as u64, Ordering::Relaxed);
    Some(last)
}

fn charge<T>(meter: Option<&Arc<Meter>>, work: impl FnOnce() -> T) -> T {
    let Some(meter) = meter else { return work() };
    let outer = switch(Some(meter.clone()));
    let result = work();
    switch(outer);
    result
}

/// For work that an operator hands to another thread.
pub fn on_my_account<F: Future>(work: F) -> impl Future<Output = F::Output> {
    let meter = CHARGED.with_borrow(|charged| charged.as_ref().map(|(meter, _)| meter.clone()));
    let mut work = Box::pin(work);
    future::poll_fn(move |task| charge(meter.as_ref(), || work.as_mut().poll(task)))
}

impl Meter {
    pub fn new(name: &'static str, inputs: Vec<Arc<Meter>>) -> Arc<Self> {
        let (subject, rows, nanoseconds) = Default::default();
        Arc::new(Self { name, subject, inputs, rows, nanoseconds })
    }

    pub fn measure(self: Arc<Self>, mut pipe: Pipe) -> Pipe {
        let measured = stream::poll_fn(move |task| {
            let next = charge(Some(&self), || pipe.poll_next_unpin(task));
            if let std::task::Poll::Ready(Some(Ok(rows))) = &next {
                self.rows.fetch_add(rows.len as u64, Ordering::Relaxed);
            }
            next
        });
        measured.boxed()
    }

    /// A line for each operator, with its inputs indented below it.
    pub fn report(&self, elapsed: Duration) -> String {
        let mut lines = Vec::new();
        self.list(0, &mut Vec::new(), &mut lines);
        let work: Duration = lines.iter().map(|(_, _, time)| *time).sum();
        let width = lines.iter().map(|(title, ..)| title.chars().count()).fold(8, usize::max);
        let mut text = format!(
            "{:width$}  {:>12}  {:>9}  {:>5}\n",
            "Operator", "Rows out", "Seconds", "Share"
        );
        for (title, rows, time) in lines {
            let share = 100.0 * time.div_duration_f64(work.max(Duration::from_nanos(1)));
            text += &format!(
                "{title:width$}  {rows:>12}  {:>9.3}  {share:>4.0}%\n",
                time.as_secs_f64()
            );
        }
        let (elapsed, work) = (elapsed.as_secs_f64(), work.as_secs_f64());
        text + &format!("Took {elapsed:.3} seconds, in which the threads worked for {work:.3}.\n")
    }

    fn list<'a>(
        &'a self,
        depth: usize,
        seen: &mut Vec<&'a Meter>,
        lines: &mut Vec<(String, u64, Duration)>,
    ) {
        let subject = self.subject.get().map(|subject| format!(" {subject}")).unwrap_or_default();
        let title = format!("{}{}{subject}", "  ".repeat(depth), self.name);
        let rows = self.rows.load(Ordering::Relaxed);
        if seen.iter().any(|other| std::ptr::eq(*other, self)) {
            return lines.push((title + " (as above)", rows, Duration::ZERO));
        }
        seen.push(self);
        lines.push((title, rows, Duration::from_nanos(self.nanoseconds.load(Ordering::Relaxed))));
        self.inputs.iter().for_each(|input| input.list(depth + 1, seen, lines));
    }
}
