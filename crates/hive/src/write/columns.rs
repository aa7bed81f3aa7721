//! Matching the columns of a query to those of the table that it fills.

use skep_base::{Error, Result, did_you_mean};
use skep_catalog::{Column, ConstraintKind, Table};
use skep_engine::plan::Expr;
use skep_hiveql::ast::Ident;
use skep_values::Type;

use super::target::Target;
use crate::Session;
use crate::bind::{self, Output};

/// One expression of the right type for each column of the table, and then for each dynamic partition key.
/// `listed` is the statement's column list, if it has one.
pub(super) fn arrange(
    session: &Session,
    target: &Target,
    listed: &[Ident],
    given: &[Output],
) -> Result<Vec<Expr>> {
    let table = &target.table;
    let wanted: Vec<_> = table.columns.iter().chain(target.dynamic_keys()).collect();
    let mismatch = |reason: String| {
        let name = &table.name;
        Error::semantic(format!(
            "Cannot insert into target table because column number/types are different '{name}': {reason}"
        ))
    };
    let (holder, expected) = if listed.is_empty() {
        ("The table", wanted.len())
    } else {
        ("The column list", listed.len())
    };
    if given.len() != expected {
        return Err(mismatch(format!(
            "{holder} has {expected} columns, but query has {} columns",
            given.len()
        )));
    }
    let fill = |(position, column): (usize, &&Column)| {
        let source = if listed.is_empty() {
            Some(position)
        } else {
            listed.iter().position(|name| name.name == column.name)
        };
        let expr = match source {
            Some(source) => given[source].column.expr(),
            None => default_value(session, table, column)?,
        };
        let from = expr.ty();
        convert(session, expr, &column.ty).map_err(|_| {
            mismatch(format!(
                "Cannot convert column {position} ({}) from {from} to {}",
                column.name, column.ty
            ))
        })
    };
    wanted.iter().enumerate().map(fill).collect()
}

fn convert(session: &Session, expr: Expr, to: &Type) -> Result<Expr> {
    if expr.ty() == Type::Void { Ok(Expr::null(to.clone())) } else { bind::cast(session, expr, to) }
}

fn check_list(table: &Table, wanted: &[&Column], listed: &[Ident]) -> Result<()> {
    for (position, Ident { name, span, .. }) in listed.iter().enumerate() {
        if wanted.iter().all(|column| column.name != *name) {
            let hint = did_you_mean(name, wanted.iter().map(|column| &column.name));
            let message = format!(
                "'{name}' in insert schema specification is not found among regular columns of {} nor dynamic partition columns{hint}",
                table.full_name()
            );
            return Err(Error::semantic(message).at(*span));
        }
        if listed[..position].iter().any(|earlier| earlier.name == *name) {
            return Err(Error::semantic(format!(
                "Duplicate column name in insert schema specification: {name}"
            ))
            .at(*span));
        }
    }
    Ok(())
}

/// What the word `DEFAULT` means at each position of the query's rows.
pub(super) fn defaults(session: &Session, target: &Target, listed: &[Ident]) -> Result<Vec<Expr>> {
    let mut wanted: Vec<_> = target.table.columns.iter().chain(target.dynamic_keys()).collect();
    check_list(&target.table, &wanted, listed)?;
    if !listed.is_empty() {
        wanted = listed
            .iter()
            .filter_map(|name| wanted.iter().copied().find(|column| column.name == name.name))
            .collect();
    }
    wanted.iter().map(|column| default_value(session, &target.table, column)).collect()
}

/// What a column gets when a statement gives it nothing.
fn default_value(session: &Session, table: &Table, column: &Column) -> Result<Expr> {
    for constraint in table
        .constraints
        .iter()
        .filter(|constraint| constraint.enable && constraint.columns.contains(&column.name))
    {
        if let ConstraintKind::Default { expression } = &constraint.kind {
            return bind::expression(session, &skep_hiveql::parse_expression(expression)?, &[]);
        }
    }
    Ok(Expr::null(column.ty.clone()))
}
