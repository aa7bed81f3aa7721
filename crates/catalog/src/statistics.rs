//! Statistics of columns. `partition` is a partition's values, or empty for the table itself.

use skep_base::Result;

use crate::sql::Json;
use crate::{Catalog, ColumnStatistics, Table};

impl Catalog {
    pub fn column_statistics(
        &self,
        table: &Table,
        partition: &[String],
        column: &str,
    ) -> Result<Option<ColumnStatistics>> {
        let query = "SELECT definition FROM column_statistics
                     WHERE table_id = ? AND key_values = ? AND column_name = ?";
        let found = self.read(table, |sql, id| sql.value(query, (id, Json(partition), column)))?;
        Ok(found.map(|Json(statistics)| statistics))
    }

    pub fn put_column_statistics(
        &self,
        table: &Table,
        partition: &[String],
        column: &str,
        statistics: &ColumnStatistics,
    ) -> Result<()> {
        let insert = "INSERT OR REPLACE INTO column_statistics VALUES (?, ?, ?, ?)";
        self.write(table, |sql, id| {
            sql.execute(insert, (id, Json(partition), column, Json(statistics))).map(drop)
        })
    }

    /// In the table and in all its partitions.
    pub fn drop_column_statistics(&self, table: &Table, column: &str) -> Result<()> {
        let delete = "DELETE FROM column_statistics WHERE table_id = ? AND column_name = ?";
        self.write(table, |sql, id| sql.execute(delete, (id, column)).map(drop))
    }
}
