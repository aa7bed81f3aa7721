//! Tables that are `STORED BY` a handler, whose rows are in a store of their own.

use skep_base::dry::{self, Data, Note, Survey};
use skep_base::{Error, Result};
use skep_catalog::{Table, property};
use skep_connectors::{Definition, OutsideTable, Surroundings};
use skep_engine::plan::{Plan, Scan};
use skep_kernel::Recipe;
use skep_storage::rehearsal::withholds;

use super::{Sample, ScanOptions, fields, format};
use crate::Session;
use crate::bind::{Output, Relation};
use crate::user::handlers;

/// Holds the mark that the store gave to what `CREATE TABLE` made there.
const MARK: &str = "skep.created.outside";

pub(crate) fn is_outside(table: &Table) -> bool {
    table.property(property::STORAGE_HANDLER).is_some()
}

/// `None` if skep has no code for the table's handler.
fn find(session: &Session, table: &Table) -> Result<Option<Box<dyn OutsideTable>>> {
    let class = table.property(property::STORAGE_HANDLER).unwrap_or_default();
    let Some(connector) = skep_connectors::for_class(class) else { return Ok(None) };
    format::with_properties(session, table, &table.storage, |properties| {
        let definition = Definition {
            class,
            database: &table.database,
            name: &table.name,
            columns: fields(&table.columns),
            properties,
            own_properties: &table.properties,
            surroundings: surroundings(session),
        };
        connector.table(&definition).map(Some)
    })
}

pub(crate) fn open(session: &Session, table: &Table) -> Result<Box<dyn OutsideTable>> {
    find(session, table)?.map_or_else(|| Ok(Box::new(handlers::open(session, table)?) as _), Ok)
}

fn surroundings(session: &Session) -> Surroundings {
    Surroundings {
        settings: crate::user::job_settings(session).into_iter().collect(),
        time_zone: session.zone().name().to_owned(),
        class_path: Vec::new(),
    }
}

pub(super) fn scan(session: &Session, table: &Table, options: &ScanOptions) -> Result<Relation> {
    let source = surroundings(session).filtering(open(session, table)?.source()?);
    let scan = Scan::of_source(table.full_name(), fields(&table.columns), Recipe(source));
    let columns = table.columns.iter().zip(&scan.columns).map(|(named, (column, _))| Output {
        name: named.name.clone(),
        qualifier: Some(table.name.clone()),
        column: column.clone(),
    });
    let columns = columns.collect();
    let plan = match options.sample {
        Some(Sample::Rows(count)) => {
            Plan::Limit { input: Plan::Scan(scan).into(), offset: 0, count }
        }
        Some(Sample::Bytes(_) | Sample::Percent(_)) => {
            return Err(Error::unsupported("sampling a non-native table by size"));
        }
        Some(Sample::BucketFiles { .. }) | None => Plan::Scan(scan),
    };
    Ok(Relation { plan, columns })
}

/// Checks a new table's definition, and makes in the store what the handler would.
pub(crate) fn create(session: &Session, table: &mut Table) -> Result<()> {
    // The statement may be the output of SHOW CREATE TABLE.
    table.properties.remove(MARK);
    let Some(outside) = find(session, table)? else {
        let mark = handlers::create(session, table)?;
        table.properties.extend(mark.map(|mark| (MARK.to_owned(), mark)));
        return Ok(());
    };
    if table.is_partitioned() {
        return Err(Error::semantic("A non-native table cannot be partitioned"));
    }
    table.properties.extend(outside.recorded_properties());
    if dry::is_on() {
        let note = Note::Reads(Data::Store(format!("the store of {}", table.full_name())));
        session.context.service::<Survey>().note(note);
        return Ok(());
    }
    if withholds(|| format!("not made in its store: {}", table.full_name())) {
        return Ok(());
    }
    if let Some(mark) = outside.create(table.owns_data(), &session.context)? {
        table.properties.insert(MARK.to_owned(), mark);
    }
    Ok(())
}

/// For a table that has left the catalog. Unlike Hive, this deletes only what `create` made.
pub(crate) fn delete_rows(session: &Session, table: &Table) -> Result<()> {
    if !is_outside(table) || !table.owns_data() {
        return Ok(());
    }
    let name = table.full_name();
    if dry::is_on() || withholds(|| format!("not deleted from their store: the rows of {name}")) {
        return Ok(());
    }
    let delete = |mark| open(session, table)?.delete(mark, &session.context);
    let deleted = table.property(MARK).map_or(Ok(false), delete).map_err(|error| {
        Error::execution(format!("{name} is dropped, but its rows stay in their store: {error}"))
    })?;
    if !deleted {
        session.context.console.warn(&format!(
            "Warning: the rows of {name} stay in their store, since its CREATE TABLE did not make their place."
        ));
    }
    Ok(())
}
