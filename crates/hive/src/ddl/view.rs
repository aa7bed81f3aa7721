//! `CREATE VIEW` and `ALTER VIEW ... AS`.

use skep_base::{Result, Span};
use skep_catalog::{FileFormat, Storage, Table, TableKind, View};
use skep_hiveql::ast::{CreateView, Ident, Query, Written};
use skep_hiveql::{parse_query, quote_identifier};

use super::{create, expand, require, validate};
use crate::Session;
use crate::bind::{self, Relation};

pub fn create(session: &Session, create: &CreateView) -> Result<()> {
    require!(
        !(create.or_replace && create.if_not_exists),
        "Can't combine IF NOT EXISTS and OR REPLACE"
    );
    let mut view = create::blank(session, &create.name)?;
    let existing = session
        .catalog
        .find_permanent_table(&view.database, &view.name)?
        .filter(|_| create.or_replace);
    if existing.is_none() && !create::is_free(session, &view, create.if_not_exists)? {
        return Ok(());
    }
    view.kind = TableKind::View;
    view.storage = Storage {
        input_format: FileFormat::TEXT.input_format.to_owned(),
        output_format: FileFormat::TEXT.output_format.to_owned(),
        ..Storage::default()
    };
    define(session, &mut view, &create.query, &create.columns)?;
    split_keys(&mut view, &create.layout.partition_names)?;
    create::describe(&mut view, create.comment.as_deref(), &create.layout);
    match existing {
        Some(old) => replace(session, &old, view),
        None => create::register(session, view, create.if_not_exists),
    }
}

pub fn set_query(session: &Session, old: &Table, query: &Written<Query>) -> Result<()> {
    let mut view = Table { partition_keys: Vec::new(), ..old.clone() };
    define(session, &mut view, query, &[])?;
    replace(session, old, view)
}

fn replace(session: &Session, old: &Table, new: Table) -> Result<()> {
    let name = old.full_name();
    require!(old.kind == TableKind::View, "The following is an existing table, not a view: {name}");
    require!(
        old.partition_keys == new.partition_keys || session.catalog.partitions(old)?.is_empty(),
        "Cannot replace a view with CREATE VIEW or REPLACE VIEW or ALTER VIEW AS SELECT if the view has partitions: {name}"
    );
    let changed = session.catalog.change_table(old, |view| {
        view.properties.extend(new.properties);
        (view.columns, view.partition_keys, view.view) =
            (new.columns, new.partition_keys, new.view);
        Ok(())
    });
    changed.map(|_| ())
}

/// Gives the view its columns and its text. `names` are the columns that its statement lists, if any.
fn define(
    session: &Session,
    view: &mut Table,
    query: &Written<Query>,
    names: &[(Ident, Option<String>)],
) -> Result<()> {
    let (rows, mut definition, _) = bind_definition(session, view, query)?;
    view.columns = create::columns_of(&rows);
    validate::check_columns(view)?;
    if !names.is_empty() {
        require!(
            names.len() == view.columns.len(),
            "The number of columns produced by the SELECT clause does not match the number of column names specified by CREATE VIEW"
        );
        let mut items = Vec::new();
        for (column, (name, comment)) in view.columns.iter_mut().zip(names) {
            items.push(format!(
                "{} AS {}",
                quote_identifier(&column.name),
                quote_identifier(&name.name)
            ));
            (column.name, column.comment) = (name.name.clone(), comment.clone());
        }
        let alias = quote_identifier(&view.name);
        definition.text = format!("SELECT {} FROM ({}) {alias}", items.join(", "), definition.text);
    }
    view.view = Some(definition);
    Ok(())
}

/// Binds the query of a view of either kind. Gives also the tables and views that it reads.
pub fn bind_definition(
    session: &Session,
    view: &Table,
    query: &Written<Query>,
) -> Result<(Relation, View, Vec<Table>)> {
    // Parsed again so that spans count from the text's start. An error is placed by the statement's own tree.
    let traced = bind::traced_query(session, &parse_query(&query.text)?);
    let (rows, trace) =
        traced.map_err(|error| bind::query(session, &query.node).err().unwrap_or(error))?;
    for table in &trace.tables {
        let name = table.full_name();
        require!(!table.temporary, "View definition references temporary table {name}");
        require!(name != view.full_name(), "Recursive view {name} detected");
    }
    let quoted = |span: Span| Some((span, quote_identifier(query.text.get(span.start..span.end)?)));
    let edits = trace.edits.into_iter().chain(trace.names.into_iter().filter_map(quoted)).collect();
    let definition = View {
        original_text: query.text.clone(),
        text: expand::edited(&query.text, edits),
        database: session.database.clone(),
        ..View::default()
    };
    Ok((rows, definition, trace.tables))
}

fn split_keys(view: &mut Table, keys: &[Ident]) -> Result<()> {
    view.partition_keys = view.columns.split_off(view.columns.len().saturating_sub(keys.len()));
    require!(
        view.partition_keys.iter().map(|key| &key.name).eq(keys.iter().map(|key| &key.name)),
        "Rightmost columns in view output do not match PARTITIONED ON clause"
    );
    validate::check_columns(view)
}
