//! What a script borrows from the real catalog and from other scripts, and what it leaves for them.

use skep_base::{Error, Result};
use skep_catalog::{Database, Function, Table, property};

use super::{DryRun, NO_FUNCTION};
use crate::Session;

/// Of tables and functions, the database comes first.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Name {
    Database(String),
    Table(String, String),
    Function(String, String),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Definition {
    Database(Database),
    Table(Box<Table>),
    Function(Function),
}

pub type Known<'a> = dyn Fn(&Name) -> Option<Definition> + 'a;

impl Name {
    /// What the error says is missing. Asking only then keeps a script free to make what others make too.
    pub(super) fn missed_by(error: &Error, database: &str) -> Option<Self> {
        let after = |lead: &str| Some(error.message.split_once(lead)?.1);
        let quoted = |rest: &str| {
            let name = rest.split('\'').next().unwrap_or_default();
            let (database, name) = name.split_once('.').unwrap_or((database, name));
            (database.to_owned(), name.to_owned())
        };
        if let Some((database, name)) = after("Table not found '").map(quoted) {
            return Some(Self::Table(database, name));
        }
        if let Some((database, name)) = after(NO_FUNCTION).map(quoted) {
            return Some(Self::Function(database, name));
        }
        let name = after("Database does not exist: ")?.split(';').next()?;
        Some(Self::Database(name.to_owned()))
    }
}

impl Definition {
    /// Whether a statement that binds with one binds with the other.
    pub fn binds_like(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Table(one), Self::Table(two)) => {
                one.all_columns().eq(two.all_columns())
                    && one.view == two.view
                    && one.flag(property::TRANSACTIONAL) == two.flag(property::TRANSACTIONAL)
            }
            _ => true,
        }
    }
}

impl Session {
    pub fn definition(&self, name: &Name) -> Result<Option<Definition>> {
        let catalog = &self.catalog;
        Ok(match name {
            Name::Database(name) => catalog.find_database(name)?.map(Definition::Database),
            Name::Table(database, name) => {
                catalog.find_table(database, name)?.map(|table| Definition::Table(table.into()))
            }
            Name::Function(database, name) => {
                catalog.find_function(database, name)?.map(Definition::Function)
            }
        })
    }
}

impl DryRun<'_> {
    /// Tries `work` again for as long as what it misses can be borrowed.
    pub(super) fn borrowing<T>(
        &mut self,
        mut work: impl FnMut(&mut Session) -> Result<T>,
    ) -> Result<T> {
        loop {
            let error = match work(&mut self.session) {
                Err(error) => error,
                done => return done,
            };
            match Name::missed_by(&error, &self.session.database) {
                Some(name) if !self.settled.contains(&name) && self.borrow(&name, &error)? => {}
                _ => return Err(error),
            }
        }
    }

    fn borrow(&mut self, name: &Name, miss: &Error) -> Result<bool> {
        let definition = match ((self.known)(name), name) {
            (Some(definition), _) => definition,
            // The script's own tables in it can be checked all the same.
            (None, Name::Database(name)) => {
                self.survey.note(skep_base::dry::Note::Lacks(miss.message.clone()));
                Definition::Database(database(name))
            }
            (None, _) => return Ok(false),
        };
        let catalog = &self.session.catalog;
        if let Name::Table(holder, _) | Name::Function(holder, _) = name
            && catalog.create_database(&database(holder))?
        {
            let holder = (Name::Database(holder.clone()), Definition::Database(database(holder)));
            self.borrowed.push(holder);
        }
        match definition.clone() {
            Definition::Database(database) => catalog.create_database(&database)?,
            Definition::Function(function) => catalog.create_function(&function)?,
            Definition::Table(table) => {
                self.has_unseen_partitions |= table.is_partitioned();
                catalog.create_table(&table)?
            }
        };
        self.settled.insert(name.clone());
        self.borrowed.push((name.clone(), definition));
        Ok(true)
    }

    /// What the script has made and kept. `true` marks a borrowed table that it has changed.
    pub fn definitions(&self) -> Result<Vec<(Name, Definition, bool)>> {
        let catalog = &self.session.catalog;
        let mut all = Vec::new();
        for name in catalog.database_names()? {
            for table in catalog.tables(&name)?.into_iter().filter(|table| !table.temporary) {
                all.push((
                    Name::Table(name.clone(), table.name.clone()),
                    Definition::Table(table.into()),
                ));
            }
            all.push((
                Name::Database(name.clone()),
                Definition::Database(catalog.database(&name)?),
            ));
        }
        for (holder, name) in
            catalog.function_names()?.iter().filter_map(|name| name.split_once('.'))
        {
            let name = Name::Function(holder.to_owned(), name.to_owned());
            all.extend(self.session.definition(&name)?.map(|function| (name, function)));
        }
        let is_new = |(name, now): (Name, Definition)| match self
            .borrowed
            .iter()
            .find(|(borrowed, _)| *borrowed == name)
        {
            Some((_, before)) => (!before.binds_like(&now)).then_some((name, now, true)),
            None => Some((name, now, false)),
        };
        Ok(all.into_iter().filter_map(is_new).collect())
    }
}

fn database(name: &str) -> Database {
    Database { name: name.to_owned(), ..Database::default() }
}
