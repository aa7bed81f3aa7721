//! Databases.

use skep_base::{Error, Result, did_you_mean};

use crate::sql::Json;
use crate::{Catalog, Database};

impl Catalog {
    /// In alphabetical order, as all lists of names are.
    pub fn database_names(&self) -> Result<Vec<String>> {
        self.shared()?.values("SELECT name FROM databases ORDER BY name", [])
    }

    pub fn find_database(&self, name: &str) -> Result<Option<Database>> {
        let found =
            self.shared()?.value("SELECT definition FROM databases WHERE name = ?", [name])?;
        Ok(found.map(|Json(database)| Database { name: name.to_owned(), ..database }))
    }

    /// A miss is an error that offers the nearest name.
    pub fn database(&self, name: &str) -> Result<Database> {
        match self.find_database(name)? {
            Some(database) => Ok(database),
            None => {
                let hint = did_you_mean(name, self.database_names()?);
                Err(Error::semantic(format!("Database does not exist: {name}{hint}")))
            }
        }
    }

    /// `false` where the name is taken.
    pub fn create_database(&self, database: &Database) -> Result<bool> {
        let insert = "INSERT INTO databases VALUES (?, ?) ON CONFLICT DO NOTHING";
        Ok(self.shared()?.execute(insert, (&database.name, Json(database)))? > 0)
    }

    pub fn change_database(
        &self,
        name: &str,
        change: impl FnOnce(&mut Database) -> Result<()>,
    ) -> Result<()> {
        self.atomically(|| {
            let mut database = self.database(name)?;
            change(&mut database)?;
            let update = "UPDATE databases SET definition = ? WHERE name = ?";
            self.shared()?.execute(update, (Json(database), name)).map(drop)
        })
    }

    /// Drops its functions with it, and fails while it has a table.
    pub fn drop_database(&self, name: &str) -> Result<()> {
        self.shared()?.execute("DELETE FROM databases WHERE name = ?", [name]).map(drop)
    }
}
