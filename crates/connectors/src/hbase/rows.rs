//! Rows as HBase has them, and the places in them that columns stand for.

use serde::{Deserialize, Serialize};
use skep_base::{Error, Result};
use skep_formats::text::Span;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Place {
    Key,
    /// That of the newest cell that was read.
    Time,
    Cell {
        family: String,
        qualifier: String,
    },
    /// The cells whose qualifiers start with `prefix`.
    Family {
        family: String,
        prefix: String,
    },
}

impl Place {
    pub fn family(&self) -> Option<&str> {
        match self {
            Place::Cell { family, .. } | Place::Family { family, .. } => Some(family),
            Place::Key | Place::Time => None,
        }
    }
}

/// Each once.
pub fn families<'a>(places: impl IntoIterator<Item = &'a Place>) -> Vec<String> {
    let names: std::collections::BTreeSet<&str> =
        places.into_iter().filter_map(Place::family).collect();
    names.into_iter().map(str::to_owned).collect()
}

pub struct Cell {
    family: Span,
    pub qualifier: Span,
    pub value: Span,
    time: i64,
}

/// A reply of `Scanning.java`.
pub struct Rows<'a> {
    pub data: &'a [u8],
    pub keys: Vec<Span>,
    /// Those of a row are in the order of their families and qualifiers.
    cells: Vec<Cell>,
    /// Where each row's cells start, and then where the last row's end.
    starts: Vec<usize>,
}

struct Input<'a>(&'a [u8], usize);

impl Input<'_> {
    fn take(&mut self, count: usize) -> Option<Span> {
        self.1 += count;
        (self.1 <= self.0.len()).then(|| Span::new(self.1 - count..self.1))
    }

    fn fixed<const N: usize>(&mut self) -> Option<[u8; N]> {
        self.0[self.take(N)?.range()].try_into().ok()
    }

    fn counted(&mut self) -> Option<Span> {
        let count = u32::from_be_bytes(self.fixed()?);
        self.take(count as usize)
    }
}

impl<'a> Rows<'a> {
    pub fn parse(data: &'a [u8]) -> Result<Rows<'a>> {
        let (mut input, mut rows) =
            (Input(data, 0), Rows { data, keys: Vec::new(), cells: Vec::new(), starts: vec![0] });
        while input.1 < data.len() {
            rows.add(&mut input)
                .ok_or_else(|| Error::internal("the sidecar's rows are cut short"))?;
        }
        Ok(rows)
    }

    fn add(&mut self, input: &mut Input) -> Option<()> {
        self.keys.push(input.counted()?);
        for _ in 0..u32::from_be_bytes(input.fixed()?) {
            let (family, qualifier, value) = (input.counted()?, input.counted()?, input.counted()?);
            self.cells.push(Cell {
                family,
                qualifier,
                value,
                time: i64::from_be_bytes(input.fixed()?),
            });
        }
        self.starts.push(self.cells.len());
        Some(())
    }

    pub fn bytes(&self, span: Span) -> &'a [u8] {
        &self.data[span.range()]
    }

    fn each(&self) -> impl Iterator<Item = &[Cell]> {
        self.starts.windows(2).map(|ends| &self.cells[ends[0]..ends[1]])
    }

    pub fn times(&self) -> impl Iterator<Item = Option<i64>> {
        self.each().map(|cells| cells.iter().map(|cell| cell.time).max())
    }

    fn name(&self, cell: &Cell) -> (&[u8], &[u8]) {
        (self.bytes(cell.family), self.bytes(cell.qualifier))
    }

    /// For each row, the value of one cell.
    pub fn values(&self, family: &str, qualifier: &str) -> Vec<Span> {
        let wanted = (family.as_bytes(), qualifier.as_bytes());
        // Most rows have their cells where the row before had them.
        let mut guess = 0;
        let value = |cells: &[Cell]| {
            if cells.get(guess).is_none_or(|cell| self.name(cell) != wanted) {
                guess = cells.binary_search_by(|cell| self.name(cell).cmp(&wanted)).ok()?;
            }
            Some(cells[guess].value)
        };
        self.each().map(value).map(|span| span.unwrap_or(Span::MISSING)).collect()
    }

    /// For each row, the cells of a `Place::Family`.
    pub fn members(&self, family: &str, prefix: &str) -> Vec<&[Cell]> {
        let (family, prefix) = (family.as_bytes(), prefix.as_bytes());
        let members = self.each().map(|cells| {
            let cells = &cells[cells.partition_point(|cell| self.name(cell) < (family, prefix))..];
            let is_member =
                |(own, qualifier): (&[u8], &[u8])| own == family && qualifier.starts_with(prefix);
            &cells[..cells.partition_point(|cell| is_member(self.name(cell)))]
        });
        members.collect()
    }
}
