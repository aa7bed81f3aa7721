//! While ILLUSTRATE runs, each LOAD gives only some example rows.

use std::collections::BTreeMap;

use skep_base::{Result, Span};
use skep_engine::plan::{Column, Plan};
use skep_values::Value;
use skep_values::column::value_at;

use super::{Binder, Relation, Typed};

pub struct Examples {
    /// How many of its first rows a LOAD starts with.
    pub sample: u64,
    /// By the place of the LOAD in the script.
    pub loads: BTreeMap<usize, Loaded>,
}

pub struct Loaded {
    row: Typed,
    columns: Vec<Column>,
    pub rows: Vec<Vec<Value>>,
}

impl Binder<'_> {
    pub(super) fn load_or_examples(
        &mut self,
        span: Span,
        load: impl FnOnce(&mut Self) -> Result<Relation>,
    ) -> Result<Relation> {
        let mut examples = self.session.examples.borrow_mut();
        let Some(Examples { sample, loads }) = &mut *examples else { return load(self) };
        let loaded = match loads.entry(span.start) {
            std::collections::btree_map::Entry::Occupied(known) => known.into_mut(),
            std::collections::btree_map::Entry::Vacant(place) => {
                let (Relation { plan, row, .. }, columns) = load(self)?.into_columns();
                let (first, mut rows) =
                    (Plan::Limit { input: plan.into(), offset: 0, count: *sample }, Vec::new());
                self.session.engine.query(first, &columns, &mut |batch| {
                    let cells = || batch.columns().iter().zip(&columns);
                    let values = |row| {
                        cells().map(|(array, column)| value_at(array, &column.ty, row)).collect()
                    };
                    rows.extend((0..batch.num_rows()).map(values));
                    Ok(())
                })?;
                place.insert(Loaded { row, columns, rows })
            }
        };
        let columns: Vec<Column> =
            loaded.columns.iter().map(|column| Column::new(column.ty.clone())).collect();
        let row = loaded.row.over(&loaded.columns.iter().cloned().zip(columns.clone()).collect());
        Ok(Relation::new(Plan::Values { columns, rows: loaded.rows.clone() }, row))
    }
}
