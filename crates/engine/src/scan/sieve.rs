//! Filters that a join hands to a scan while the statement runs: the keys of its build side. The other fields of a row
//! that has no match are then never decoded, and a partition that has none is never opened.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use arrow::array::{ArrayRef, BooleanArray};
use arrow::buffer::BooleanBuffer;

use super::piece::Source;
use crate::fault::Outcome;

/// A sieve is given up if, after so many rows, more than two in three have passed.
const TRIAL_ROWS: usize = 50_000;

/// Marks the rows that may have a match.
type Test = dyn Fn(&ArrayRef) -> Outcome<BooleanBuffer> + Send + Sync;

pub(super) struct Sieve {
    pub source: Source,
    test: Box<Test>,
    seen: AtomicUsize,
    passed: AtomicUsize,
}

impl Sieve {
    fn is_useful(&self) -> bool {
        let seen = self.seen.load(Ordering::Relaxed);
        seen < TRIAL_ROWS || 3 * self.passed.load(Ordering::Relaxed) <= 2 * seen
    }

    pub fn test(&self, column: &ArrayRef) -> Outcome<BooleanArray> {
        if !self.is_useful() {
            return Ok(BooleanBuffer::new_set(column.len()).into());
        }
        let passes = (self.test)(column)?;
        self.seen.fetch_add(passes.len(), Ordering::Relaxed);
        self.passed.fetch_add(passes.count_set_bits(), Ordering::Relaxed);
        Ok(passes.into())
    }
}

/// Those of one scan.
#[derive(Clone, Default)]
pub(super) struct Sieves(Arc<Mutex<Vec<Arc<Sieve>>>>);

impl Sieves {
    pub fn useful(&self) -> Vec<Arc<Sieve>> {
        let sieves = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        sieves.iter().filter(|sieve| sieve.is_useful()).cloned().collect()
    }
}

/// The column of a scan from which a column of a later step comes. Leaving out the scan's rows that have some value
/// leaves out the step's rows that have it, and changes no other.
#[derive(Clone)]
pub struct Origin {
    pub(super) sieves: Sieves,
    pub(super) source: Source,
}

impl Origin {
    pub fn sift(&self, test: impl Fn(&ArrayRef) -> Outcome<BooleanBuffer> + Send + Sync + 'static) {
        let (seen, passed) = Default::default();
        let sieve = Sieve { source: self.source.clone(), test: Box::new(test), seen, passed };
        self.sieves.0.lock().unwrap_or_else(PoisonError::into_inner).push(Arc::new(sieve));
    }
}
