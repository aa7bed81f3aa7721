//! The index of a join on ranges, such as `x BETWEEN low AND high`. Each row of either side is an interval, perhaps of
//! one point, and the index finds those that overlap. It compares only the leading word of each value, so it may find
//! too many, and the join's test has the last say.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray};
use arrow::compute::SortOptions;
use skep_base::{Error, Result};
use skep_kernel::{Indexer, PairIndex, PairSearch};

use crate::keys::{OrderBy, SortKeys};
use crate::rows::Rows;

/// Takes structs of the low and the high end.
pub fn overlaps() -> Indexer {
    Arc::new(|_, intervals| Ok(Box::new(Intervals::new(intervals)?)))
}

/// The words of the low and of the high ends. NULL gets the word that overlaps least.
fn ends(intervals: &ArrayRef) -> Result<[Vec<u64>; 2]> {
    let rows = Rows::new(intervals.as_struct().columns().to_vec(), intervals.len());
    let words = |position: usize| -> Result<Vec<u64>> {
        let options = SortOptions { descending: false, nulls_first: position == 1 };
        let keys = SortKeys::new(&rows, &[OrderBy { position, options }])?;
        Ok((0..rows.len).map(|row| keys.lead(row)).collect())
    };
    Ok([words(0)?, words(1)?])
}

struct Intervals {
    /// The rows in the order of their low ends, and those ends.
    rows: Vec<u32>,
    lows: Vec<u64>,
    /// Their high ends, and then the highest of each two in the level before.
    highs: Vec<Vec<u64>>,
    /// The highest up to each.
    reaches: Vec<u64>,
}

impl Intervals {
    fn new(intervals: &ArrayRef) -> Result<Intervals> {
        let [lows, highs] = ends(intervals)?;
        let mut rows: Vec<u32> = (0..lows.len() as u32).collect();
        rows.sort_unstable_by_key(|&row| lows[row as usize]);
        let in_order =
            |words: &[u64]| rows.iter().map(|&row| words[row as usize]).collect::<Vec<u64>>();
        let (lows, mut highs) = (in_order(&lows), vec![in_order(&highs)]);
        let mut reaches = highs[0].clone();
        (1..reaches.len())
            .for_each(|place| reaches[place] = reaches[place].max(reaches[place - 1]));
        while highs[highs.len() - 1].len() > 1 {
            let above = highs[highs.len() - 1]
                .chunks(2)
                .map(|pair| pair[0].max(pair[pair.len() - 1]))
                .collect();
            highs.push(above);
        }
        Ok(Intervals { rows, lows, highs, reaches })
    }

    /// Goes back from the last interval that starts early enough, over the longest runs that all end too early.
    fn find(&self, low: u64, high: u64, found: &mut Vec<u32>) {
        let mut end = self.lows.partition_point(|&other| other <= high);
        while end > 0 && self.reaches[end - 1] >= low {
            let levels = 0..=end.trailing_zeros() as usize;
            let too_early =
                levels.take_while(|&level| self.highs[level][(end >> level) - 1] < low).last();
            found.extend(too_early.is_none().then(|| self.rows[end - 1]));
            end -= 1 << too_early.unwrap_or(0);
        }
        found.sort_unstable();
    }
}

impl PairIndex for Intervals {
    fn search<'a>(&'a self, intervals: &'a ArrayRef) -> PairSearch<'a> {
        let ends = ends(intervals);
        Box::new(move |row, found| {
            let [lows, highs] = ends.as_ref().map_err(Error::clone)?;
            self.find(lows[row], highs[row], found);
            Ok(())
        })
    }

    fn bytes(&self) -> usize {
        36 * self.rows.len()
    }
}
