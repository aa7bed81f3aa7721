//! The names that a shell may offer.

use skep_base::Result;

use crate::Session;

impl Session {
    /// Tables, databases, functions, and the columns of the tables that are among `words`. After a `qualifier`, the
    /// tables of that database, or else those columns alone.
    pub fn completions(&self, words: &[&str], qualifier: Option<&str>) -> Result<Vec<String>> {
        let databases = self.catalog.database_names()?;
        if let Some(database) =
            qualifier.map(str::to_lowercase).filter(|name| databases.contains(name))
        {
            return self.catalog.table_names(&database);
        }
        let mut names = Vec::new();
        let tables = self.catalog.table_names(&self.database)?;
        for word in words.iter().chain(&qualifier).map(|word| word.to_lowercase()) {
            let table = match word.split_once('.') {
                Some((database, name)) => self.catalog.find_table(database, name)?,
                None if tables.contains(&word) => self.catalog.find_table(&self.database, &word)?,
                None => None,
            };
            names.extend(
                table
                    .iter()
                    .flat_map(|table| table.all_columns())
                    .map(|column| column.name.clone()),
            );
        }
        if qualifier.is_none() {
            names.extend(tables.into_iter().chain(databases));
            names.extend(self.functions.keys().chain(self.macros.keys()).cloned());
            names.extend(skep_functions::names().into_iter().map(|name| name.to_string()));
        }
        Ok(names)
    }
}
