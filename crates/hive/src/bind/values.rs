//! `VALUES`.

use skep_base::{Error, Result};
use skep_engine::plan::{Column, Expr, Plan};
use skep_hiveql::ast;

use super::convert::constant_of;
use super::query::rename;
use super::set_operation::whole;
use super::{Binder, Output, Relation, Scope};

impl Binder<'_> {
    pub(super) fn values(&mut self, values: &ast::Values) -> Result<Relation> {
        let defaults = std::mem::take(&mut self.defaults);
        let width = values.rows[0].len();
        let mut by_column = vec![Vec::new(); width];
        self.in_row(&Scope::default(), "VALUES", |binder| {
            for row in &values.rows {
                if row.len() != width {
                    return Err(Error::semantic(format!(
                        "this row has {} values, and the first has {width}",
                        row.len()
                    ))
                    .at(row[0].span));
                }
                for (index, (value, column)) in row.iter().zip(&mut by_column).enumerate() {
                    column.push(binder.inserted_expr(value, defaults.get(index))?);
                }
            }
            Ok(())
        })?;
        let mut columns = Vec::new();
        let mut rows = vec![Vec::with_capacity(width); values.rows.len()];
        for (index, column) in by_column.into_iter().enumerate() {
            let column = self.unify(column, &format!("the values of column {}", index + 1))?;
            columns.push(Column::new(column[0].ty()));
            rows.iter_mut().zip(column).for_each(|(row, value)| row.push(value));
        }
        let mut outputs: Vec<Output> =
            columns.iter().map(|column| Output::new("", column.clone())).collect();
        rename(outputs.iter_mut(), &values.names)?;
        let constants = rows
            .iter()
            .map(|row| row.iter().map(|value| constant_of(value).cloned()).collect())
            .collect();
        let plan = match constants {
            Some(rows) => Plan::Values { columns, rows },
            None => {
                let branch = |row: Vec<Expr>| {
                    whole(Plan::one_row().project(row.into_iter().map(Expr::into_column).collect()))
                };
                Plan::Union { columns, inputs: rows.into_iter().map(branch).collect() }
            }
        };
        Ok(Relation { plan, columns: outputs })
    }
}
