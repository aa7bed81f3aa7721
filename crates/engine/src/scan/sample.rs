//! A few rows from several places in a scan's files, which stand in for statistics.

use std::sync::Arc;

use skep_base::{Console, Context, Result};
use skep_formats::Split;

use super::Splits;
use super::listing::Piece;
use super::piece::PieceReader;
use crate::plan::{Column, Scan};
use crate::rows::Rows;

const PLACES: u64 = 4;
const BYTES_AT_EACH_PLACE: u64 = 64 << 10;
const MOST_ROWS_AT_EACH_PLACE: usize = 20_000;

pub struct Sample {
    /// Never empty.
    pub rows: Rows,
    /// A guess at the number of rows in all the files.
    pub total_rows: f64,
    /// For work on the rows, so that nothing in them is counted or reported twice.
    pub context: Context,
}

/// The scan itself tells of what is wrong with the files.
struct Silence;

impl Console for Silence {
    fn print(&self, _: &[u8]) -> Result<()> {
        Ok(())
    }

    fn warn(&self, _: &str) {}

    fn inform(&self, _: &str) {}
}

impl Splits {
    /// Gives nothing if the files have no rows or cannot be read, or if their format is slow to start.
    pub fn sample(&self, scan: &Scan, columns: &[Column]) -> Option<Sample> {
        let pieces: Vec<&Piece> = self.splits.iter().flat_map(|pieces| &**pieces).collect();
        let context = Context::new(Arc::new(Silence));
        let reader = PieceReader::new(scan, &[], columns, &context).ok()?;
        let total_bytes: u64 = self.sizes.iter().sum();
        let (mut batches, mut measured_rows, mut measured_bytes) = (Vec::new(), 0, 0);
        let mut read = |piece: &Piece| {
            scan.parts[piece.part].format.can_sample().then_some(())?;
            let mut rows = 0;
            for batch in reader.read(piece).ok()? {
                let batch = Rows::from(batch.ok()?);
                rows += batch.len;
                batches.push(batch);
                if rows > MOST_ROWS_AT_EACH_PLACE {
                    return Some(rows);
                }
            }
            if rows > 0 {
                (measured_rows, measured_bytes) =
                    (measured_rows + rows, measured_bytes + piece.size());
            }
            Some(rows)
        };
        // A short range of a file of row groups holds none.
        if places(scan, &pieces, total_bytes).iter().map(&mut read).sum::<Option<usize>>()? == 0 {
            read(pieces.first()?).filter(|&rows| rows > 0)?;
        }
        let total_rows = match measured_bytes {
            0 => self.estimated_rows as f64,
            bytes => measured_rows as f64 * total_bytes as f64 / bytes as f64,
        };
        let rows = Rows::concat(&batches).ok()?;
        Some(Sample { total_rows: total_rows.max(rows.len as f64), rows, context })
    }
}

/// Short ranges at even distances. A piece that is small, or cannot be cut, is taken whole and once.
fn places(scan: &Scan, pieces: &[&Piece], total_bytes: u64) -> Vec<Piece> {
    let (mut places, mut passed) = (Vec::new(), 0);
    let mut wanted = (0..PLACES).map(|place| total_bytes / PLACES * place).peekable();
    for &piece in pieces {
        let mut starts = Vec::new();
        while let Some(place) = wanted.next_if(|&place| place < passed + piece.size()) {
            starts.push(piece.split.range.start + (place - passed));
        }
        passed += piece.size();
        let cut = |range| Piece { split: Split { range, ..piece.split.clone() }, ..*piece };
        if piece.size() > PLACES * BYTES_AT_EACH_PLACE
            && scan.parts[piece.part].format.can_split(&piece.split.path)
        {
            let range = |start| start..piece.split.range.end.min(start + BYTES_AT_EACH_PLACE);
            places.extend(starts.into_iter().map(range).map(cut));
        } else if !starts.is_empty() {
            places.push(cut(piece.split.range.clone()));
        }
    }
    places
}
