//! Tables and views, permanent and temporary.

use rusqlite::Params;
use skep_base::{Error, Result};

use crate::sql::{Json, Sql};
use crate::{Catalog, Table};

impl Catalog {
    /// A temporary table hides a permanent one of its name.
    pub fn find_table(&self, database: &str, name: &str) -> Result<Option<Table>> {
        if let Some(sql) = self.temporary.get()
            && let Some(table) = read(sql, database, name, true)?
        {
            return Ok(Some(table));
        }
        self.find_permanent_table(database, name)
    }

    pub fn find_permanent_table(&self, database: &str, name: &str) -> Result<Option<Table>> {
        read(self.shared()?, database, name, false)
    }

    /// The table as it is now, which another process may have changed since `table` was read.
    pub fn reload(&self, table: &Table) -> Result<Table> {
        read(self.holder_of(table)?, &table.database, &table.name, table.temporary)?
            .ok_or_else(|| gone(table))
    }

    /// Temporary tables are among them.
    pub fn table_names(&self, database: &str) -> Result<Vec<String>> {
        let mut names: Vec<String> = Vec::new();
        for sql in [self.shared()?].into_iter().chain(self.temporary.get()) {
            names.extend(sql.values("SELECT name FROM tables WHERE database = ?", [database])?);
        }
        names.sort_unstable();
        names.dedup();
        Ok(names)
    }

    /// Temporary tables, and the permanent ones that they hide, are among them.
    pub fn tables(&self, database: &str) -> Result<Vec<Table>> {
        let query =
            "SELECT database, name, definition FROM tables WHERE database = ? ORDER BY name";
        let mut tables = read_all(self.shared()?, query, [database], false)?;
        if let Some(sql) = self.temporary.get() {
            tables.extend(read_all(sql, query, [database], true)?);
        }
        Ok(tables)
    }

    /// Those of all databases.
    pub fn temporary_tables(&self) -> Result<Vec<Table>> {
        let query = "SELECT database, name, definition FROM tables";
        self.temporary.get().map_or(Ok(Vec::new()), |sql| read_all(sql, query, [], true))
    }

    /// Those of the names that are tables.
    pub fn tables_named(&self, database: &str, names: &[String]) -> Result<Vec<Table>> {
        names.iter().filter_map(|name| self.find_table(database, name).transpose()).collect()
    }

    /// The permanent tables of all databases that have a foreign key to `parent`.
    pub fn tables_that_refer_to(&self, parent: &Table) -> Result<Vec<Table>> {
        let query = "SELECT database, name, definition FROM tables
                     WHERE instr(definition, '\"parent_table\":') ORDER BY database, name";
        let refers = |key: &crate::Constraint| {
            matches!(&key.kind, crate::ConstraintKind::ForeignKey { parent_database, parent_table, .. }
                if *parent_database == parent.database && *parent_table == parent.name)
        };
        let mut tables = read_all(self.shared()?, query, [], false)?;
        tables.retain(|table| table.constraints.iter().any(refers));
        Ok(tables)
    }

    /// A permanent table whose folder has that URI.
    pub fn table_at(&self, location: &str) -> Result<Option<Table>> {
        let query = "SELECT database, name, definition FROM tables WHERE definition ->> 'location' = ? LIMIT 1";
        Ok(read_all(self.shared()?, query, [location], false)?.pop())
    }

    /// Those of all databases.
    pub fn materialized_views(&self) -> Result<Vec<Table>> {
        let query = "SELECT database, name, definition FROM tables
                     WHERE definition ->> 'kind' = 'MATERIALIZED_VIEW' ORDER BY database, name";
        read_all(self.shared()?, query, [], false)
    }

    /// `false` where the name is taken.
    pub fn create_table(&self, table: &Table) -> Result<bool> {
        let sql = self.holder_of(table)?;
        sql.transaction(|| {
            self.admit(table)?;
            let insert = "INSERT INTO tables (database, name, definition) VALUES (?, ?, ?)
                          ON CONFLICT DO NOTHING";
            Ok(sql.execute(insert, (&table.database, &table.name, Json(table)))? > 0)
        })
    }

    /// Applies `change` to the table as it is now, so that no other process's change is lost, and gives the
    /// result. A new name renames the table.
    pub fn change_table(
        &self,
        table: &Table,
        change: impl FnOnce(&mut Table) -> Result<()>,
    ) -> Result<Table> {
        self.write(table, |sql, id| {
            let mut changed = self.reload(table)?;
            change(&mut changed)?;
            self.admit(&changed)?;
            let update =
                "UPDATE OR IGNORE tables SET database = ?, name = ?, definition = ? WHERE id = ?";
            match sql.execute(update, (&changed.database, &changed.name, Json(&changed), id))? {
                0 => Err(Error::semantic(format!("Table {} already exists", changed.full_name()))),
                _ => Ok(changed),
            }
        })
    }

    /// Drops its partitions and statistics with it.
    pub fn drop_table(&self, table: &Table) -> Result<()> {
        self.write(table, |sql, id| sql.execute("DELETE FROM tables WHERE id = ?", [id]).map(drop))
    }

    /// Checks that the table's database exists, and that the table could be read back.
    fn admit(&self, table: &Table) -> Result<()> {
        let database = self.database(&table.database)?;
        for column in table.all_columns() {
            if column.ty.to_string().parse().ok().as_ref() != Some(&column.ty) {
                let message = format!("Invalid type for column {}: {}", column.name, column.ty);
                return Err(Error::semantic(message));
            }
        }
        if table.temporary {
            let insert = "INSERT INTO databases VALUES (?, '{}') ON CONFLICT DO NOTHING";
            self.holder_of(table)?.execute(insert, [database.name])?;
        }
        Ok(())
    }

    /// Runs `work` in a transaction, with the id of the table's row.
    pub(crate) fn write<T>(
        &self,
        table: &Table,
        work: impl FnOnce(&Sql, i64) -> Result<T>,
    ) -> Result<T> {
        let sql = self.holder_of(table)?;
        sql.transaction(|| work(sql, id_of(sql, table)?))
    }

    /// Runs `work` on one state of the catalog, with the id of the table's row.
    pub(crate) fn read<T>(
        &self,
        table: &Table,
        work: impl FnOnce(&Sql, i64) -> Result<T>,
    ) -> Result<T> {
        let sql = self.holder_of(table)?;
        sql.snapshot(|| work(sql, id_of(sql, table)?))
    }
}

fn id_of(sql: &Sql, table: &Table) -> Result<i64> {
    sql.value(
        "SELECT id FROM tables WHERE database = ? AND name = ?",
        [&table.database, &table.name],
    )?
    .ok_or_else(|| gone(table))
}

fn gone(table: &Table) -> Error {
    Error::execution(format!("Table {} was dropped or renamed meanwhile", table.full_name()))
}

fn read(sql: &Sql, database: &str, name: &str, temporary: bool) -> Result<Option<Table>> {
    let query = "SELECT definition FROM tables WHERE database = ? AND name = ?";
    Ok(sql.value(query, [database, name])?.map(|Json(table)| Table {
        database: database.to_owned(),
        name: name.to_owned(),
        temporary,
        ..table
    }))
}

fn read_all(
    sql: &Sql,
    query: &str,
    parameters: impl Params,
    temporary: bool,
) -> Result<Vec<Table>> {
    sql.rows(query, parameters, |row| {
        let Json(table) = row.get(2)?;
        Ok(Table { database: row.get(0)?, name: row.get(1)?, temporary, ..table })
    })
}
