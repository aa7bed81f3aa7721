//! Looks the rows of the probe side up in a table.

use arrow::array::{BooleanArray, UInt32Array};
use arrow::buffer::NullBuffer;
use futures::TryStreamExt;
use skep_kernel::PairSearch;

use super::index::is_found;
use super::table::{Table, by_match};
use super::{Gives, Join};
use crate::eval::Evaluator;
use crate::exec::{Out, Pipe};
use crate::fault::Outcome;
use crate::keys::ABSENT;
use crate::rows::{BATCH_ROWS, Rows};

/// Rows of the two sides that belong together. The build row may be `ABSENT`.
#[derive(Default)]
struct Pairs {
    probe: Vec<u32>,
    build: Vec<u32>,
}

impl Pairs {
    fn push(&mut self, probe: u32, build: u32) {
        self.probe.push(probe);
        self.build.push(build);
    }

    fn rows(&self, join: &Join, probe: &Rows, build: &Rows) -> Outcome<Rows> {
        let probe = probe.take(&self.probe.clone().into())?;
        Ok(join.beside(probe, build.take(&indices(self.build.clone()))?))
    }
}

/// With NULL for `ABSENT`.
fn indices(mut rows: Vec<u32>) -> UInt32Array {
    if !rows.contains(&ABSENT) {
        return rows.into();
    }
    let nulls = NullBuffer::new(is_found(&rows));
    rows.iter_mut().for_each(|row| *row = if *row == ABSENT { 0 } else { *row });
    UInt32Array::new(rows.into(), Some(nulls))
}

impl Table {
    pub async fn probe(
        &self,
        join: &Join,
        mut pipe: Pipe,
        piece: usize,
        out: &mut Out,
    ) -> Outcome<()> {
        let gives = join.probe.gives;
        if self.output.len == 0 && gives.needs_match() {
            return Ok(());
        }
        let context = &join.probe.node.resources.context;
        let mut test = join.test.as_ref().map(|test| test.start(context, piece)).transpose()?;
        let gives_pairs = matches!(gives, Gives::Pairs | Gives::PairsOrNulls);
        while let Some(rows) = pipe.try_next().await? {
            let indexed = self.pair_index.as_ref().map(|index| (index, join.probe.indexed(&rows)));
            let partners = if let Some((index, keys)) = &indexed {
                let search = index.search(keys);
                Partners::Indexed { search, row: None, found: Vec::new() }
            } else {
                let numbers = self.index.find(&rows.select(&join.probe.keys), &join.nulls_match)?;
                if test.is_none() && !(gives_pairs && self.index.has_duplicates()) {
                    if let Some(rows) = self.at_once(join, &rows, numbers)? {
                        out.emit(rows).await;
                    }
                    continue;
                }
                Partners::Keyed(numbers)
            };
            let output = rows.select(&join.probe.output);
            let mut search = Search::new(self, join, &rows, partners);
            while search.row < rows.len {
                let pairs = search.next_pairs(test.as_mut())?;
                if gives_pairs {
                    out.emit(pairs.rows(join, &output, &self.output)?).await;
                }
                tokio::task::coop::consume_budget().await;
            }
            if !gives_pairs && gives != Gives::Nothing {
                out.emit(by_match(gives, output, search.matched.into())?).await;
            }
        }
        Ok(())
    }

    /// Where the keys alone decide, and no probe row gives more than one row.
    fn at_once(&self, join: &Join, rows: &Rows, mut numbers: Vec<u32>) -> Outcome<Option<Rows>> {
        if join.has_remainder() {
            for partners in numbers.iter().map(|number| self.index.rows_of(number)) {
                if partners.last().is_some_and(|&last| !self.is_matched(last)) {
                    self.note_matches(partners);
                }
            }
        }
        let mut output = rows.select(&join.probe.output);
        match join.probe.gives {
            Gives::Nothing => return Ok(None),
            Gives::PairsOrNulls => {}
            Gives::Pairs => {
                let found = is_found(&numbers);
                if found.count_set_bits() < rows.len {
                    numbers = found.set_indices().map(|row| numbers[row]).collect();
                    output = output.filter(&found.into())?;
                }
            }
            gives => return by_match(gives, output, is_found(&numbers)).map(Some),
        }
        Ok(Some(join.beside(output, self.output.take(&indices(numbers))?)))
    }
}

/// Finds the build rows that the keys of each probe row of a batch pair it with.
enum Partners<'a> {
    /// The number of each row's key.
    Keyed(Vec<u32>),
    /// `found` belongs to `row`.
    Indexed { search: PairSearch<'a>, row: Option<usize>, found: Vec<u32> },
}

impl Partners<'_> {
    fn of<'a>(&'a mut self, table: &'a Table, wanted: usize) -> Outcome<&'a [u32]> {
        match self {
            Partners::Keyed(numbers) => Ok(table.index.rows_of(&numbers[wanted])),
            Partners::Indexed { search, row, found } => {
                if row.replace(wanted) != Some(wanted) {
                    found.clear();
                    search(wanted, found)?;
                }
                Ok(found)
            }
        }
    }
}

/// The way through all pairs with matching keys for one batch, a bounded number at a time.
struct Search<'a> {
    table: &'a Table,
    join: &'a Join,
    gives: Gives,
    tested: Rows,
    partners: Partners<'a>,
    matched: Vec<bool>,
    row: usize,
    /// How many partners of `row` have been tried.
    tried: usize,
}

impl<'a> Search<'a> {
    fn new(table: &'a Table, join: &'a Join, rows: &Rows, partners: Partners<'a>) -> Self {
        let tested = rows.select(&join.probe.tested);
        let matched = vec![false; rows.len];
        Search { table, join, gives: join.probe.gives, tested, partners, matched, row: 0, tried: 0 }
    }

    fn next_pairs(&mut self, test: Option<&mut Evaluator>) -> Outcome<Pairs> {
        let first = self.row;
        let mut pairs = self.candidates()?;
        if let Some(test) = test {
            let tested = pairs.rows(self.join, &self.tested, &self.table.tested)?;
            pairs = passing(&pairs, &test.test(&tested.columns, tested.len)?);
        }
        pairs.probe.iter().for_each(|&row| self.matched[row as usize] = true);
        self.table.note_matches(&pairs.build);
        Ok(if self.gives == Gives::PairsOrNulls {
            self.with_unmatched(pairs, first)
        } else {
            pairs
        })
    }

    fn candidates(&mut self) -> Outcome<Pairs> {
        let needs_one = matches!(self.gives, Gives::Matched | Gives::Unmatched | Gives::Marked);
        let mut pairs = Pairs::default();
        while self.row < self.matched.len() && pairs.build.len() < BATCH_ROWS {
            let left = match needs_one && self.matched[self.row] {
                true => &[],
                false => &self.partners.of(self.table, self.row)?[self.tried..],
            };
            let taken = left.len().min(BATCH_ROWS - pairs.build.len());
            left[..taken].iter().for_each(|&partner| pairs.push(self.row as u32, partner));
            (self.row, self.tried) = match taken == left.len() {
                true => (self.row + 1, 0),
                false => (self.row, self.tried + taken),
            };
        }
        Ok(pairs)
    }

    /// Puts in their places the rows from `first` on whose search has ended with no match.
    fn with_unmatched(&self, pairs: Pairs, first: usize) -> Pairs {
        let mut all = Pairs::default();
        let mut lonely =
            (first as u32..self.row as u32).filter(|&row| !self.matched[row as usize]).peekable();
        for (probe, build) in pairs.probe.into_iter().zip(pairs.build) {
            while let Some(row) = lonely.next_if(|&row| row < probe) {
                all.push(row, ABSENT);
            }
            all.push(probe, build);
        }
        lonely.for_each(|row| all.push(row, ABSENT));
        all
    }
}

fn passing(pairs: &Pairs, passes: &BooleanArray) -> Pairs {
    let kept = |rows: &[u32]| passes.values().set_indices().map(|pair| rows[pair]).collect();
    Pairs { probe: kept(&pairs.probe), build: kept(&pairs.build) }
}
