//! The rows of an `INSERT` into a table that is `STORED BY` a handler. As in Hive, `OVERWRITE` clears nothing there.

use skep_base::Result;
use skep_catalog::Table;
use skep_engine::Shipment;
use skep_engine::plan::{Column, Expr};
use skep_hiveql::ast::Ident;
use skep_kernel::Recipe;

use super::target::Target;
use super::{columns, constraints};
use crate::bind::{Output, Relation};
use crate::{Session, tables};

/// `source` has all the table's columns.
pub fn pack_whole(session: &Session, table: &Table, source: Relation) -> Result<Shipment> {
    pack(session, &Target::whole(table.clone(), false)?, &[], source)
}

pub(super) fn pack(
    session: &Session,
    target: &Target,
    listed: &[Ident],
    source: Relation,
) -> Result<Shipment> {
    let table = &target.table;
    let outside = tables::outside::open(session, table)?;
    let sink = if target.overwrite { outside.overwriting_sink()? } else { outside.sink()? };
    let values = columns::arrange(session, target, listed, &source.columns)?;
    let projection: Vec<_> = values.into_iter().map(Expr::into_column).collect();
    let stored: Vec<Column> = projection.iter().map(|(column, _)| column.clone()).collect();
    let named = table.columns.iter().zip(&stored);
    let row: Vec<_> =
        named.map(|(named, column)| Output::new(&named.name, column.clone())).collect();
    let plan = constraints::enforce(session, table, source.plan.project(projection), &row)?;
    session.engine.pack(plan, &stored, Recipe(sink))
}
