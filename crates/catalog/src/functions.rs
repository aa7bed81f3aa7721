//! Permanent functions.

use skep_base::Result;

use crate::sql::Json;
use crate::{Catalog, Function};

impl Catalog {
    /// Those of all databases, each as `database.name`.
    pub fn function_names(&self) -> Result<Vec<String>> {
        self.shared()?.values("SELECT database || '.' || name FROM functions ORDER BY 1", [])
    }

    pub fn find_function(&self, database: &str, name: &str) -> Result<Option<Function>> {
        let query = "SELECT definition FROM functions WHERE database = ? AND name = ?";
        Ok(self.shared()?.value(query, [database, name])?.map(|Json(function)| Function {
            database: database.to_owned(),
            name: name.to_owned(),
            ..function
        }))
    }

    /// `false` where the name is taken.
    pub fn create_function(&self, function: &Function) -> Result<bool> {
        self.atomically(|| {
            self.database(&function.database)?;
            let insert = "INSERT INTO functions VALUES (?, ?, ?) ON CONFLICT DO NOTHING";
            let row = (&function.database, &function.name, Json(function));
            Ok(self.shared()?.execute(insert, row)? > 0)
        })
    }

    /// `false` where there was none.
    pub fn drop_function(&self, database: &str, name: &str) -> Result<bool> {
        let delete = "DELETE FROM functions WHERE database = ? AND name = ?";
        Ok(self.shared()?.execute(delete, [database, name])? > 0)
    }
}
