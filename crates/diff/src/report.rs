//! Counts the differences, keeps some of each kind, and words them.

use std::fmt;
use std::hash::{DefaultHasher, Hash, Hasher};

use skep_base::mask_text;
use skep_output::{aligned, printable, text_of};
use skep_values::{Type, Value, Zone};

use crate::Request;
use crate::columns::Columns;
use crate::pairing::Row;
use crate::side::Side;

const LETTERS: [&str; 2] = ["A", "B"];

type Cells = Vec<String>;

struct Tally {
    name: String,
    ty: Type,
    is_key: bool,
    /// The rows in which it has changed, and of some the key and both values.
    changes: u64,
    samples: Vec<Cells>,
    /// The sum of the hashes of one side's values, less the other's. It is 0 where they are the same bag.
    balance: u64,
}

pub struct Report {
    titles: [String; 2],
    pub(crate) rows: [u64; 2],
    unmatched: [Vec<String>; 2],
    columns: Vec<Tally>,
    changed: u64,
    singles: [(u64, Vec<Cells>); 2],
    most_samples: usize,
    zone: Zone,
}

impl Report {
    pub(crate) fn new(request: &Request, sides: &[Side; 2], columns: &Columns, zone: Zone) -> Self {
        let tallies = columns.shared.iter().map(|column| Tally {
            name: column.name.clone(),
            ty: column.ty.clone(),
            is_key: column.is_key,
            changes: 0,
            samples: Vec::new(),
            balance: 0,
        });
        Self {
            titles: [0, 1]
                .map(|at| format!("{} ({})", mask_text(&request.sides[at]), sides[at].description)),
            rows: [0; 2],
            unmatched: columns.unmatched.clone(),
            columns: tallies.collect(),
            changed: 0,
            singles: Default::default(),
            most_samples: request.samples,
            zone,
        }
    }

    pub fn is_same(&self) -> bool {
        self.changed == 0
            && self.singles.iter().all(|(count, _)| *count == 0)
            && self.unmatched.iter().all(Vec::is_empty)
    }

    fn cells(&self, values: &[Value]) -> Cells {
        values
            .iter()
            .zip(&self.columns)
            .map(|(value, column)| text_of(value, &column.ty, &self.zone))
            .collect()
    }

    pub(crate) fn add_single(&mut self, row: &Row) {
        let cells = self.cells(&row.values);
        for ((column, cell), value) in self.columns.iter_mut().zip(&cells).zip(&row.values) {
            let mut hasher = DefaultHasher::new();
            (cell, value.is_null()).hash(&mut hasher);
            let weight = if row.side == 0 { row.count } else { row.count.wrapping_neg() };
            column.balance = column.balance.wrapping_add(hasher.finish().wrapping_mul(weight));
        }
        let (count, samples) = &mut self.singles[row.side];
        *count += row.count;
        if samples.len() < self.most_samples {
            samples.push([cells, vec![row.count.to_string()]].concat());
        }
    }

    pub(crate) fn add_changed(&mut self, rows: [&[Value]; 2], differs: &[bool], count: u64) {
        self.changed += count;
        for at in (0..differs.len()).filter(|&at| differs[at]) {
            self.columns[at].changes += count;
            if self.columns[at].samples.len() < self.most_samples {
                let [one, two] = rows.map(|row| self.cells(row));
                let sample = [self.key_of(&one), vec![one[at].clone(), two[at].clone()]].concat();
                self.columns[at].samples.push(sample);
            }
        }
    }

    fn key_of(&self, cells: &[String]) -> Cells {
        cells
            .iter()
            .zip(&self.columns)
            .filter(|(_, column)| column.is_key)
            .map(|(cell, _)| cell.clone())
            .collect()
    }
}

fn samples(out: &mut fmt::Formatter, title: &str, names: Cells, rows: &[Cells]) -> fmt::Result {
    writeln!(out, "\n{}", printable(title))?;
    if rows.is_empty() { Ok(()) } else { out.write_str(&aligned(&[&[names], rows].concat())) }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        for (at, letter) in LETTERS.iter().enumerate() {
            writeln!(out, "{letter}: {} rows in {}", self.rows[at], printable(&self.titles[at]))?;
        }
        if self.is_same() {
            return writeln!(out, "They hold the same rows.");
        }
        let [only_a, only_b] = [self.singles[0].0, self.singles[1].0];
        let names: Cells = self.columns.iter().map(|column| column.name.clone()).collect();
        let keys = self.key_of(&names);
        let changed =
            if keys.is_empty() { String::new() } else { format!("{} changed, ", self.changed) };
        let same = self.rows[0].saturating_sub(only_a + self.changed);
        writeln!(
            out,
            "They differ: {same} the same, {changed}{only_a} only in A, {only_b} only in B."
        )?;
        for (letter, names) in
            LETTERS.iter().zip(&self.unmatched).filter(|(_, names)| !names.is_empty())
        {
            writeln!(out, "Columns only in {letter}: {}", printable(&names.join(", ")))?;
        }
        if keys.is_empty() && only_a == only_b && only_a > 0 {
            let unbalanced = self.columns.iter().filter(|column| column.balance != 0);
            let unbalanced: Vec<&str> = unbalanced.map(|column| column.name.as_str()).collect();
            match unbalanced.is_empty() {
                true => {
                    writeln!(out, "Each column has the same values, combined into other rows.")?
                }
                false => writeln!(
                    out,
                    "Columns whose values differ: {}",
                    printable(&unbalanced.join(", "))
                )?,
            }
        }
        for column in self.columns.iter().filter(|column| column.changes > 0) {
            let title = format!("Changed in {}: {}", column.name, column.changes);
            samples(
                out,
                &title,
                [keys.clone(), LETTERS.map(str::to_owned).to_vec()].concat(),
                &column.samples,
            )?;
        }
        for (letter, (count, rows)) in
            LETTERS.iter().zip(&self.singles).filter(|(_, (count, _))| *count > 0)
        {
            samples(
                out,
                &format!("Only in {letter}: {count}"),
                [names.clone(), vec!["(times)".to_owned()]].concat(),
                rows,
            )?;
        }
        Ok(())
    }
}
