//! The catalog in SQLite: the file that many processes share, or a session's own in memory.

pub mod file;
mod partitions;
mod sql;

use rusqlite::Params;
use skep_base::{Error, Result};

use self::sql::Json;
pub use self::sql::Sql;
use crate::store::{Change, Store, gone};
use crate::*;

impl Sql {
    /// `condition` may end with an order.
    pub fn tables_where(&self, condition: &str, parameters: impl Params) -> Result<Vec<Table>> {
        self.rows(
            &format!("SELECT database, name, definition FROM tables WHERE {condition}"),
            parameters,
            |row| {
                let Json(table) = row.get(2)?;
                Ok(Table {
                    database: row.get(0)?,
                    name: row.get(1)?,
                    temporary: self.is_temporary,
                    ..table
                })
            },
        )
    }

    fn id_of(&self, table: &Table) -> Result<i64> {
        let query = "SELECT id FROM tables WHERE database = ? AND name = ?";
        self.value(query, [&table.database, &table.name])?.ok_or_else(|| gone(table))
    }

    /// Runs `work` in a transaction, with the id of the table's row.
    fn write<T>(&self, table: &Table, work: impl FnOnce(i64) -> Result<T>) -> Result<T> {
        self.transaction(|| work(self.id_of(table)?))
    }

    /// Runs `work` on one state of the catalog, with the id of the table's row.
    fn read<T>(&self, table: &Table, work: impl FnOnce(i64) -> Result<T>) -> Result<T> {
        self.snapshot(|| work(self.id_of(table)?))
    }
}

impl Store for Sql {
    fn atomically(&self, work: &mut dyn FnMut() -> Result<()>) -> Result<()> {
        self.transaction(work)
    }

    fn database_names(&self) -> Result<Vec<String>> {
        self.values("SELECT name FROM databases ORDER BY name", [])
    }

    fn find_database(&self, name: &str) -> Result<Option<Database>> {
        let found = self.value("SELECT definition FROM databases WHERE name = ?", [name])?;
        Ok(found.map(|Json(database)| Database { name: name.to_owned(), ..database }))
    }

    fn create_database(&self, database: &Database) -> Result<bool> {
        let insert = "INSERT INTO databases VALUES (?, ?) ON CONFLICT DO NOTHING";
        Ok(self.execute(insert, (&database.name, Json(database)))? > 0)
    }

    fn change_database(&self, name: &str, change: Change<Database>) -> Result<()> {
        self.transaction(|| {
            let mut database = self.find_database(name)?.unwrap_or_default();
            change(&mut database)?;
            self.execute(
                "UPDATE databases SET definition = ? WHERE name = ?",
                (Json(database), name),
            )
            .map(drop)
        })
    }

    fn drop_database(&self, name: &str) -> Result<()> {
        self.execute("DELETE FROM databases WHERE name = ?", [name]).map(drop)
    }

    fn find_table(&self, database: &str, name: &str) -> Result<Option<Table>> {
        Ok(self.tables_where("database = ? AND name = ?", [database, name])?.pop())
    }

    fn table_names(&self, database: &str) -> Result<Vec<String>> {
        self.values("SELECT name FROM tables WHERE database = ? ORDER BY name", [database])
    }

    fn tables_named(&self, database: &str, names: &[String]) -> Result<Vec<Table>> {
        names.iter().filter_map(|name| self.find_table(database, name).transpose()).collect()
    }

    fn tables_that_refer_to(&self, parent: &Table) -> Result<Vec<Table>> {
        let refers = |key: &Constraint| {
            matches!(&key.kind, ConstraintKind::ForeignKey { parent_database, parent_table, .. }
                if *parent_database == parent.database && *parent_table == parent.name)
        };
        let mut tables = self
            .tables_where("instr(definition, '\"parent_table\":') ORDER BY database, name", [])?;
        tables.retain(|table| table.constraints.iter().any(refers));
        Ok(tables)
    }

    fn table_at(&self, location: &str) -> Result<Option<Table>> {
        Ok(self.tables_where("definition ->> 'location' = ? LIMIT 1", [location])?.pop())
    }

    fn materialized_views(&self) -> Result<Vec<Table>> {
        self.tables_where("definition ->> 'kind' = 'MATERIALIZED_VIEW' ORDER BY database, name", [])
    }

    fn create_table(&self, table: &Table) -> Result<bool> {
        let insert = "INSERT INTO tables (database, name, definition) VALUES (?, ?, ?) ON CONFLICT DO NOTHING";
        Ok(self.execute(insert, (&table.database, &table.name, Json(table)))? > 0)
    }

    fn change_table(&self, table: &Table, change: Change<Table>) -> Result<Table> {
        self.write(table, |id| {
            let mut changed =
                self.find_table(&table.database, &table.name)?.ok_or_else(|| gone(table))?;
            change(&mut changed)?;
            let update =
                "UPDATE OR IGNORE tables SET database = ?, name = ?, definition = ? WHERE id = ?";
            match self.execute(update, (&changed.database, &changed.name, Json(&changed), id))? {
                0 => Err(Error::semantic(format!("Table {} already exists", changed.full_name()))),
                _ => Ok(changed),
            }
        })
    }

    fn drop_table(&self, table: &Table) -> Result<()> {
        self.write(table, |id| self.execute("DELETE FROM tables WHERE id = ?", [id]).map(drop))
    }

    fn partitions(&self, table: &Table) -> Result<Vec<Partition>> {
        self.read(table, |id| partitions::all(self, id))
    }

    fn find_partition(&self, table: &Table, values: &[String]) -> Result<Option<Partition>> {
        self.read(table, |id| partitions::find(self, id, values))
    }

    fn put_partitions(&self, table: &Table, partitions: &[Partition]) -> Result<()> {
        self.write(table, |id| partitions::put(self, id, partitions))
    }

    fn drop_partitions(&self, table: &Table, partitions: &[Partition]) -> Result<()> {
        self.write(table, |id| {
            partitions.iter().try_for_each(|partition| partitions::remove(self, id, partition))
        })
    }

    fn function_names(&self) -> Result<Vec<String>> {
        self.values("SELECT database || '.' || name FROM functions ORDER BY 1", [])
    }

    fn find_function(&self, database: &str, name: &str) -> Result<Option<Function>> {
        let query = "SELECT definition FROM functions WHERE database = ? AND name = ?";
        let found = self.value(query, [database, name])?;
        Ok(found.map(|Json(function)| Function {
            database: database.to_owned(),
            name: name.to_owned(),
            ..function
        }))
    }

    fn create_function(&self, function: &Function) -> Result<bool> {
        let insert = "INSERT INTO functions VALUES (?, ?, ?) ON CONFLICT DO NOTHING";
        Ok(self.execute(insert, (&function.database, &function.name, Json(function)))? > 0)
    }

    fn drop_function(&self, database: &str, name: &str) -> Result<bool> {
        Ok(self
            .execute("DELETE FROM functions WHERE database = ? AND name = ?", [database, name])?
            > 0)
    }

    fn column_statistics(
        &self,
        table: &Table,
        partition: &[String],
        column: &str,
    ) -> Result<Option<ColumnStatistics>> {
        let query = "SELECT definition FROM column_statistics
                     WHERE table_id = ? AND key_values = ? AND column_name = ?";
        let found = self.read(table, |id| self.value(query, (id, Json(partition), column)))?;
        Ok(found.map(|Json(statistics)| statistics))
    }

    fn put_column_statistics(
        &self,
        table: &Table,
        partition: &[String],
        column: &str,
        statistics: &ColumnStatistics,
    ) -> Result<()> {
        let insert = "INSERT OR REPLACE INTO column_statistics VALUES (?, ?, ?, ?)";
        self.write(table, |id| {
            self.execute(insert, (id, Json(partition), column, Json(statistics))).map(drop)
        })
    }

    fn drop_column_statistics(&self, table: &Table, column: &str) -> Result<()> {
        let delete = "DELETE FROM column_statistics WHERE table_id = ? AND column_name = ?";
        self.write(table, |id| self.execute(delete, (id, column)).map(drop))
    }
}
