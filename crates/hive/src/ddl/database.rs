//! `USE`, and making, changing and dropping databases.

use skep_base::{Error, Result};
use skep_catalog::{DEFAULT_DATABASE, Database, TableKind};
use skep_hiveql::ast::{AlterDatabase, CreateDatabase, Ident};
use skep_storage::{Disposal, make_folder, resolve, uri};

use super::{create, drop, folders, require, validate};
use crate::Session;

pub(crate) fn use_database(session: &mut Session, name: &str) -> Result<()> {
    let name = name.to_lowercase();
    if name != DEFAULT_DATABASE {
        session.catalog.database(&name)?;
    }
    session.database = name;
    Ok(())
}

pub fn create(session: &Session, create: &CreateDatabase) -> Result<()> {
    let name = &create.name.name;
    validate::name(session, name, "database").map_err(|error| error.at(create.name.span))?;
    let place = |location: &str| resolve(location).map(|folder| uri(&folder));
    let location = match &create.location {
        Some(location) => Some(place(location)?),
        // A metastore has a warehouse of its own.
        None if session.catalog.is_metastore() => None,
        None => Some(uri(&session.warehouse()?.join(format!("{}.db", folders::folder_name(name))))),
    };
    let database = Database {
        name: name.clone(),
        comment: create.comment.clone(),
        location,
        managed_location: create.managed_location.as_deref().map(place).transpose()?,
        owner: create::current_owner(session),
        properties: create.properties.iter().cloned().collect(),
        ..Database::default()
    };
    check_locations(&database)?;
    let created = session.catalog.atomically(|| {
        let created = session.catalog.create_database(&database)?;
        if created {
            own_folders(&database)?.iter().try_for_each(|folder| make_folder(folder))?;
        }
        Ok(created)
    })?;
    require!(created || create.if_not_exists, "Database {name} already exists");
    Ok(())
}

pub fn alter(session: &Session, name: &Ident, action: &AlterDatabase) -> Result<()> {
    let change = |database: &mut Database| {
        match action {
            AlterDatabase::SetProperties(properties) => {
                database.properties.extend(properties.clone())
            }
            AlterDatabase::SetOwner(principal) => database.owner = create::owner(principal),
            AlterDatabase::SetLocation(location) => {
                database.location = Some(validate::absolute(location)?)
            }
            AlterDatabase::SetManagedLocation(location) => {
                database.managed_location = Some(validate::absolute(location)?);
            }
        }
        check_locations(database)
    };
    session.catalog.change_database(&name.name, change).map_err(|error| error.at(name.span))
}

pub fn drop(session: &Session, name: &Ident, if_exists: bool, cascade: bool) -> Result<()> {
    let database = match session.catalog.find_database(&name.name)? {
        Some(database) => database,
        // Unlike the other DROPs, this one does not heed `hive.exec.drop.ignorenonexistent`.
        None if if_exists => return Ok(()),
        None => {
            return session
                .catalog
                .database(&name.name)
                .map(|_| ())
                .map_err(|error| error.at(name.span));
        }
    };
    let name = &database.name;
    require!(name != DEFAULT_DATABASE, "Can not drop default database");
    let own_folders = own_folders(&database)?;
    folders::check_removable(session, &own_folders)?;

    let mut tables = session.catalog.tables(name)?;
    let prefix = format!("{name}.");
    let has_functions =
        session.catalog.function_names()?.iter().any(|function| function.starts_with(&prefix));
    if !cascade && (has_functions || !tables.is_empty()) {
        let what = if tables.is_empty() { "functions" } else { "tables" };
        let message = format!(
            "Database {name} is not empty. One or more {what} exist; CASCADE drops them too"
        );
        return Err(Error::semantic(message));
    }
    let mut views = session.catalog.materialized_views()?;
    views.retain(|view| view.database != *name);
    for table in &tables {
        drop::check_unused(table, &views)?;
        session.catalog.check_changeable(table)?;
        folders::check_removable(session, &drop::owned_folders(session, table)?)?;
    }
    tables.sort_by_key(|table| table.kind != TableKind::MaterializedView);
    for table in tables {
        drop::remove(session, table, false)?;
    }
    session.catalog.drop_database(name)?;
    own_folders
        .iter()
        .try_for_each(|folder| session.storage.remove(folder, Disposal::Trash).map(|_| ()))
}

fn own_folders(database: &Database) -> Result<Vec<std::path::PathBuf>> {
    database
        .location
        .iter()
        .chain(&database.managed_location)
        .filter(|location| !database.borrowed.covers(location))
        .map(|location| resolve(location))
        .collect()
}

fn check_locations(database: &Database) -> Result<()> {
    require!(
        database.location.is_none() || database.location != database.managed_location,
        "Managed and external locations for database cannot be the same"
    );
    Ok(())
}
