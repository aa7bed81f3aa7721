//! Making and opening `catalog.db`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::{Connection, OpenFlags};
use skep_base::{Console, Error, Result};

use super::sql::Sql;

const SCHEMA: &str = include_str!("schema.sql");
const FORMAT_VERSION: i32 = 1;
/// Marks an SQLite file as a catalog.
const APPLICATION_ID: i32 = i32::from_be_bytes(*b"skep");
/// Transactions last milliseconds, so only a process that was stopped in one keeps others waiting this long.
const PATIENCE: Duration = Duration::from_secs(120);

type Failure = Box<dyn std::error::Error>;

pub fn path(home: &Path) -> PathBuf {
    home.join("catalog.db")
}

/// `console` is told if the file is new.
pub fn open(home: &Path, console: Option<&dyn Console>) -> Result<Sql> {
    let path = path(home);
    let name = format!("the catalog {}", path.display());
    let open = || -> Result<Connection, Failure> {
        if !path.try_exists()?
            && create(home, &path)?
            && let Some(console) = console
        {
            console.warn(&format!("Made a new, empty catalog: {}", path.display()));
        }
        connect(&path)
    };
    let connection =
        open().map_err(|error| Error::execution(format!("cannot open {name}: {error}")))?;
    Ok(Sql::new(connection, name))
}

/// Builds the file aside and then gives it its name, so that no process sees half a catalog, and of several
/// that race one alone succeeds. A temporary file is readable by its owner only, and SQLite gives its journals
/// the same mode.
fn create(home: &Path, path: &Path) -> Result<bool, Failure> {
    std::fs::create_dir_all(home)?;
    let draft = tempfile::Builder::new().prefix(".catalog").tempfile_in(home)?;
    let connection = Connection::open(draft.path())?;
    connection.execute_batch(&format!(
        "PRAGMA synchronous = OFF; PRAGMA journal_mode = OFF;
         BEGIN; {SCHEMA}
         PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {FORMAT_VERSION}; COMMIT;
         PRAGMA journal_mode = WAL;"
    ))?;
    connection.close().map_err(|(_, error)| error)?;
    draft.as_file().sync_all()?;
    // The handle must be closed before the next connection locks the file: closing any handle drops its locks.
    match draft.into_temp_path().persist_noclobber(path) {
        Ok(()) => Ok(true),
        Err(failure) if failure.error.kind() == std::io::ErrorKind::AlreadyExists => Ok(false),
        Err(failure) => Err(failure.error.into()),
    }
}

fn connect(path: &Path) -> Result<Connection, Failure> {
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let connection = Connection::open_with_flags(path, flags)?;
    connection.busy_timeout(PATIENCE)?;
    let number = |pragma| connection.pragma_query_value(None, pragma, |row| row.get::<_, i32>(0));
    if number("application_id")? != APPLICATION_ID {
        return Err("the file is not a catalog of skep's".into());
    }
    let version = number("user_version")?;
    if version > FORMAT_VERSION {
        return Err(format!(
            "it has format version {version}, and this skep reads up to version {FORMAT_VERSION}; \
             use a newer skep, or another SKEP_HOME"
        )
        .into());
    }
    connection.execute_batch("PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON;")?;
    Ok(connection)
}

/// Gives the folder `to` a copy of the catalog in `home`, unless it has one or there is none.
pub fn copy_unless_there(home: &Path, to: &Path) -> Result<()> {
    let (original, copy) = (path(home), path(to));
    let make = || -> Result<(), Failure> {
        if original.try_exists()? && !copy.try_exists()? {
            connect(&original)?.execute("VACUUM INTO ?", [copy.to_string_lossy()])?;
        }
        Ok(())
    };
    make().map_err(|error| {
        Error::execution(format!("cannot copy the catalog {}: {error}", original.display()))
    })
}

pub fn in_memory() -> Result<Sql> {
    let connection = Connection::open_in_memory().map_err(Error::internal)?;
    connection
        .execute_batch(&format!("{SCHEMA} PRAGMA foreign_keys = ON;"))
        .map_err(Error::internal)?;
    Ok(Sql::new(connection, "the catalog in memory".to_owned()))
}

pub fn for_temporary_tables() -> Result<Sql> {
    let mut sql = in_memory()?;
    sql.is_temporary = true;
    Ok(sql)
}
