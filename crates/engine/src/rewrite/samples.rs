//! The samples of one statement's scans, each read once, and only in the columns that the statement uses.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::{Arc, LazyLock};

use arrow::array::ArrayRef;

use super::{Ids, ids};
use crate::keys::KeyTable;
use crate::plan::{Column, Scan};
use crate::scan::{Sample, Splits};

/// The number of a column's distinct values, worked out when it is first wanted: for most columns, never.
pub type Distinct = Arc<LazyLock<f64, Box<dyn FnOnce() -> f64 + Send>>>;

pub struct Sampled {
    pub columns: Vec<Column>,
    pub sample: Sample,
    /// For each column.
    pub distinct: Vec<Distinct>,
    /// The size of the files, which shrinks when a later filter prunes partitions.
    bytes: u64,
}

#[derive(Default)]
pub struct Samples {
    /// The columns of scans that nothing reads.
    pub unread: Ids,
    taken: RefCell<Vec<Rc<Sampled>>>,
}

impl Samples {
    pub fn of(&self, scan: &Scan, splits: &Splits) -> Option<Rc<Sampled>> {
        let columns = scan.columns.iter().chain(&scan.keys).map(|(column, _)| column);
        let is_wanted =
            |column: &&Column| column.ty.is_primitive() && !self.unread.contains(&column.id);
        let columns: Vec<Column> = columns.filter(is_wanted).cloned().collect();
        let (wanted, bytes) = (ids(&columns), splits.sizes().iter().sum());
        let serves = |taken: &&Rc<Sampled>| {
            !wanted.is_empty() && taken.bytes == bytes && wanted.is_subset(&ids(&taken.columns))
        };
        if let Some(taken) = self.taken.borrow().iter().find(serves) {
            return Some(taken.clone());
        }
        let sample = splits.sample(scan, &columns)?;
        let distinct = |values: &ArrayRef| -> Distinct {
            let (values, table_rows) = (values.clone(), sample.total_rows);
            Arc::new(LazyLock::new(Box::new(move || distinct_values(values, table_rows))))
        };
        let distinct = sample.rows.columns.iter().map(distinct).collect();
        let sampled = Rc::new(Sampled { columns, sample, distinct, bytes });
        self.taken.borrow_mut().push(sampled.clone());
        Some(sampled)
    }
}

/// By capture and recapture: the more values of the sample's second half are in its first, the fewer there are in all.
fn distinct_values(sample: ArrayRef, table_rows: f64) -> f64 {
    /// Fewer may be chance, or one run of a value that spans the middle.
    const LEAST_RECAPTURED: usize = 8;
    let (mut table, rows) = (KeyTable::default(), sample.len());
    let Ok(numbers) = table.intern(&[sample], rows) else { return table_rows };
    let (first, second) = numbers.split_at(rows / 2);
    let captured = first.iter().max().map_or(0, |last| *last as usize + 1);
    let mut is_in_second = vec![false; table.len()];
    second.iter().for_each(|&number| is_in_second[number as usize] = true);
    let count = |marks: &[bool]| marks.iter().filter(|&&mark| mark).count();
    let (in_second, recaptured) = (count(&is_in_second), count(&is_in_second[..captured]));
    let at_most = table_rows * table.len() as f64 / rows as f64;
    match recaptured >= LEAST_RECAPTURED.min(in_second.div_ceil(2)) {
        true => (captured as f64 * in_second as f64 / recaptured as f64).min(at_most),
        false => at_most,
    }
}
