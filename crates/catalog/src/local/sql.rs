//! An SQLite connection that speaks skep's errors, and JSON in its cells.

use rusqlite::types::{Assign, FromSql, FromSqlError, FromSqlResult, ValueRef};
use rusqlite::{Connection, Params, Row, ToSql};
use serde::Serialize;
use serde::de::DeserializeOwned;
use skep_base::{Error, Result};

pub struct Sql {
    connection: Connection,
    /// What messages call it.
    name: String,
    /// Whether it holds a session's temporary tables.
    pub is_temporary: bool,
}

impl Sql {
    pub fn new(connection: Connection, name: String) -> Self {
        connection.set_prepared_statement_cache_capacity(64);
        Self { connection, name, is_temporary: false }
    }

    /// Gives the number of rows changed.
    pub fn execute(&self, statement: &str, parameters: impl Params) -> Result<usize> {
        let run = || self.connection.prepare_cached(statement)?.execute(parameters);
        run().map_err(|error| self.failure(error))
    }

    pub fn rows<T>(
        &self,
        query: &str,
        parameters: impl Params,
        read: impl FnMut(&Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        let run = || -> rusqlite::Result<_> {
            self.connection.prepare_cached(query)?.query_map(parameters, read)?.collect()
        };
        run().map_err(|error| self.failure(error))
    }

    /// The first column of each row.
    pub fn values<T: FromSql>(&self, query: &str, parameters: impl Params) -> Result<Vec<T>> {
        self.rows(query, parameters, |row| row.get(0))
    }

    pub fn value<T: FromSql>(&self, query: &str, parameters: impl Params) -> Result<Option<T>> {
        Ok(self.values(query, parameters)?.pop())
    }

    /// Takes the write lock at once: a transaction that reads first fails, rather than waits, when it meets another.
    pub fn transaction<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.within("BEGIN IMMEDIATE", work)
    }

    /// Makes several queries see one state.
    pub fn snapshot<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.within("BEGIN", work)
    }

    fn within<T>(&self, begin: &str, work: impl FnOnce() -> Result<T>) -> Result<T> {
        if !self.connection.is_autocommit() {
            return work();
        }
        self.execute(begin, [])?;
        let result = work().and_then(|value| self.execute("COMMIT", []).map(|_| value));
        if !self.connection.is_autocommit() {
            self.execute("ROLLBACK", [])?;
        }
        result
    }

    fn failure(&self, error: rusqlite::Error) -> Error {
        Error::execution(format!("cannot use {}: {error}", self.name))
    }
}

pub struct Json<T>(pub T);

impl<T: Serialize> ToSql for Json<T> {
    fn to_sql(&self, cell: Assign) -> rusqlite::Result<()> {
        serde_json::to_string(&self.0)
            .map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))?
            .into_sql(cell)
    }
}

impl<T: DeserializeOwned> FromSql for Json<T> {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        serde_json::from_str(value.as_str()?)
            .map(Json)
            .map_err(|error| FromSqlError::Other(error.into()))
    }
}
