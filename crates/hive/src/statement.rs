//! Sends each kind of statement to the code that runs it.

use skep_base::Result;
use skep_hiveql::ast::{Describe, Load, ObjectName, Statement, StatementKind, TableSource};

use crate::{Session, bind, ddl, results, write};

/// Gives the number of rows that a query printed.
pub(crate) fn run(session: &mut Session, statement: &Statement) -> Result<usize> {
    match &statement.kind {
        StatementKind::Query(query) => {
            let mut relation = bind::query(session, query)?;
            bind::rename_for_header(query, &mut relation);
            return results::print_rows(session, relation);
        }
        StatementKind::Explain { statement, .. } => explain(session, statement)?,
        StatementKind::Insert(insert) => write::insert(session, insert)?,
        StatementKind::Load(load) => write::load(session, load)?,
        StatementKind::Export { source, path } => write::export(session, source, path)?,
        StatementKind::Import(import) => write::import(session, import)?,
        StatementKind::Update(update) => write::update(session, update)?,
        StatementKind::Delete { table, filter } => write::delete(session, table, filter.as_ref())?,
        StatementKind::Merge(merge) => write::merge(session, merge)?,
        _ => ddl::run(session, statement)?,
    }
    Ok(0)
}

/// The table without which the statement cannot run.
fn existing_table(statement: &StatementKind) -> Option<&ObjectName> {
    match statement {
        StatementKind::AlterTable(alter) => Some(&alter.name),
        StatementKind::Load(Load { target, .. })
        | StatementKind::Export { source: target, .. }
        | StatementKind::Truncate { target, .. }
        | StatementKind::Msck { target, .. }
        | StatementKind::Analyze { target, .. }
        | StatementKind::Describe(Describe::Table { target, .. }) => Some(&target.table),
        _ => None,
    }
}

/// Prints the plan of each query that the statement would run, and changes nothing.
fn explain(session: &Session, statement: &Statement) -> Result<()> {
    let relations = match &statement.kind {
        StatementKind::Query(query) => vec![bind::query(session, query)?],
        StatementKind::Insert(insert) => write::insert_queries(session, insert)?,
        StatementKind::CreateView(view) => vec![bind::query(session, &view.query.node)?],
        StatementKind::CreateTable(table) if let TableSource::Query(query) = &table.source => {
            vec![bind::query(session, query)?]
        }
        other => {
            if let Some(name) = existing_table(other) {
                session.table(name)?;
            }
            Vec::new()
        }
    };
    results::print_header(session, ["Explain"])?;
    if relations.is_empty() {
        return session.context.console.print(b"This statement runs no query.\n");
    }
    for relation in relations {
        let columns: Vec<_> = relation.columns.into_iter().map(|output| output.column).collect();
        let plan = session.engine.explain(relation.plan, &columns)?;
        session.context.console.print(format!("{}\n", plan.trim_end()).as_bytes())?;
    }
    Ok(())
}
