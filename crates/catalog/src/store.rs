//! What a keeper of catalog objects does. [`Catalog`](crate::Catalog) describes each method.

use skep_base::{Error, Result};

use crate::{ColumnStatistics, Database, Function, Partition, Table};

pub type Change<'a, T> = Box<dyn FnOnce(&mut T) -> Result<()> + 'a>;

pub trait Store {
    fn atomically(&self, work: &mut dyn FnMut() -> Result<()>) -> Result<()>;

    fn database_names(&self) -> Result<Vec<String>>;
    fn find_database(&self, name: &str) -> Result<Option<Database>>;
    fn create_database(&self, database: &Database) -> Result<bool>;
    fn change_database(&self, name: &str, change: Change<Database>) -> Result<()>;
    fn drop_database(&self, name: &str) -> Result<()>;

    fn find_table(&self, database: &str, name: &str) -> Result<Option<Table>>;
    fn table_names(&self, database: &str) -> Result<Vec<String>>;
    fn tables_named(&self, database: &str, names: &[String]) -> Result<Vec<Table>>;
    fn tables_that_refer_to(&self, parent: &Table) -> Result<Vec<Table>>;
    fn table_at(&self, location: &str) -> Result<Option<Table>>;
    fn materialized_views(&self) -> Result<Vec<Table>>;
    fn create_table(&self, table: &Table) -> Result<bool>;
    fn change_table(&self, table: &Table, change: Change<Table>) -> Result<Table>;
    fn drop_table(&self, table: &Table) -> Result<()>;

    /// In any order.
    fn partitions(&self, table: &Table) -> Result<Vec<Partition>>;
    fn find_partition(&self, table: &Table, values: &[String]) -> Result<Option<Partition>>;
    fn put_partitions(&self, table: &Table, partitions: &[Partition]) -> Result<()>;
    fn drop_partitions(&self, table: &Table, partitions: &[Partition]) -> Result<()>;

    fn function_names(&self) -> Result<Vec<String>>;
    fn find_function(&self, database: &str, name: &str) -> Result<Option<Function>>;
    fn create_function(&self, function: &Function) -> Result<bool>;
    fn drop_function(&self, database: &str, name: &str) -> Result<bool>;

    fn column_statistics(
        &self,
        table: &Table,
        partition: &[String],
        column: &str,
    ) -> Result<Option<ColumnStatistics>>;
    fn put_column_statistics(
        &self,
        table: &Table,
        partition: &[String],
        column: &str,
        statistics: &ColumnStatistics,
    ) -> Result<()>;
    fn drop_column_statistics(&self, table: &Table, column: &str) -> Result<()>;
}

pub fn gone(table: &Table) -> Error {
    Error::execution(format!("Table {} was dropped or renamed meanwhile", table.full_name()))
}
