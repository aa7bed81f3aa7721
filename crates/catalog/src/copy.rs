//! Copies a metastore's definitions into skep's own catalog. No file is read, moved or changed.

use std::path::Path;
use std::sync::Arc;

use skep_base::{Error, ErrorKind, Result};

use crate::*;

pub struct Copier<'a> {
    pub from: &'a Catalog,
    /// `None` to learn what would be copied.
    pub to: Option<&'a Catalog>,
    /// In the form of `SKEP_PATH_MAP`.
    pub map: &'a str,
    /// Whether a table or function takes the place of one of its name.
    pub replaces: bool,
    pub report: Report,
}

#[derive(Default)]
pub struct Report {
    pub databases: usize,
    pub tables: usize,
    pub partitions: usize,
    pub functions: usize,
    /// The objects that the catalog had already.
    pub kept: Vec<String>,
    /// Each object with a URI that the map does not cover.
    pub unmapped: Vec<(String, String)>,
    pub failed: Vec<(String, Error)>,
}

impl Copier<'_> {
    /// All of them where `databases` is empty.
    pub fn copy(mut self, databases: &[String]) -> Result<Report> {
        let names =
            if databases.is_empty() { self.from.database_names()? } else { databases.to_vec() };
        let databases = names.iter().map(|name| self.from.database(&name.to_lowercase()));
        let (databases, functions) =
            (databases.collect::<Result<Vec<_>>>()?, self.from.function_names()?);
        for database in databases {
            let name = database.name.clone();
            self.database(database)?;
            for table in self.from.table_names(&name)? {
                match self.table(&name, &table) {
                    Err(error) if error.kind != ErrorKind::Execution => {
                        self.report.failed.push((format!("table {name}.{table}"), error))
                    }
                    outcome => outcome?,
                }
            }
            for function in
                functions.iter().filter_map(|full| full.strip_prefix(&name)?.strip_prefix('.'))
            {
                self.function(&name, function)?;
            }
        }
        Ok(self.report)
    }

    /// Whether the map covers it.
    fn map(&self, uri: &mut String) -> Result<bool> {
        let Some(place) = skep_storage::mapped(self.map, uri)? else { return Ok(false) };
        *uri = if place.starts_with('/') { skep_storage::uri(Path::new(&place)) } else { place };
        Ok(true)
    }

    fn map_folder(
        &mut self,
        object: &str,
        location: &mut String,
        borrowed: &mut Borrowed,
    ) -> Result<()> {
        if !location.is_empty() && !self.map(location)? && !borrowed.covers(location) {
            borrowed.0.push(location.clone());
            self.report.unmapped.push((object.to_owned(), location.clone()));
        }
        Ok(())
    }

    fn map_file(&mut self, object: &str, uri: &mut String) -> Result<()> {
        let entry = (object.to_owned(), uri.clone());
        if !self.map(uri)? && self.report.unmapped.last() != Some(&entry) {
            self.report.unmapped.push(entry);
        }
        Ok(())
    }

    /// Schema URLs, and whatever else names a file on the cluster.
    fn map_properties(&mut self, object: &str, properties: &mut Properties) -> Result<()> {
        let names_file = |key: &str, value: &str| {
            let is_known = ["avro.schema.url", "path"].contains(&key) && value != "none";
            is_known
                || ["hdfs:/", "viewfs:/", "webhdfs:/", "file:/"]
                    .iter()
                    .any(|start| value.starts_with(start))
        };
        let mut files = properties.iter_mut().filter(|(key, value)| names_file(key, value));
        files.try_for_each(|(key, value)| self.map_file(&format!("{object}, {key}"), value))
    }

    fn database(&mut self, mut database: Database) -> Result<()> {
        let object = format!("database {}", database.name);
        // The default database follows skep's own warehouse.
        if database.name == DEFAULT_DATABASE {
            return Ok(());
        }
        if self.to.map_or(Ok(None), |to| to.find_database(&database.name))?.is_some() {
            self.report.kept.push(object);
            return Ok(());
        }
        for location in
            [&mut database.location, &mut database.managed_location].into_iter().flatten()
        {
            self.map_folder(&object, location, &mut database.borrowed)?;
        }
        self.report.databases += 1;
        self.to.map_or(Ok(()), |to| to.create_database(&database).map(drop))
    }

    fn table(&mut self, database: &str, name: &str) -> Result<()> {
        let object = format!("table {database}.{name}");
        let old = self.to.map_or(Ok(None), |to| to.find_table(database, name))?;
        if old.is_some() && !self.replaces {
            self.report.kept.push(object);
            return Ok(());
        }
        let Some(mut table) = self.from.find_table(database, name)? else { return Ok(()) };
        let mut partitions =
            if table.is_partitioned() { self.from.partitions(&table)? } else { Vec::new() };
        if table.flag(property::TRANSACTIONAL) {
            table.copied_writes = self.from.valid_writes(&table)?;
        }
        self.map_folder(&object, &mut table.location, &mut table.borrowed)?;
        self.map_properties(&object, &mut table.properties)?;
        self.map_properties(&object, &mut table.storage.serde_properties)?;
        let mut layouts: Vec<(Arc<Storage>, Arc<Storage>)> = Vec::new();
        for partition in &mut partitions {
            let named =
                format!("partition {database}.{name}/{}", table.partition_name(&partition.values));
            self.map_folder(&named, &mut partition.location, &mut table.borrowed)?;
            partition.properties.remove(property::STATISTICS_ACCURATE);
            if let Some((_, mapped)) = layouts.iter().find(|(old, _)| *old == partition.storage) {
                partition.storage = mapped.clone();
                continue;
            }
            let old = partition.storage.clone();
            self.map_properties(
                &named,
                &mut Arc::make_mut(&mut partition.storage).serde_properties,
            )?;
            layouts.push((old, partition.storage.clone()));
        }
        // The statistics of columns stay behind, and the files may yet change.
        table.properties.remove(property::STATISTICS_ACCURATE);
        if let Some(to) = self.to {
            to.atomically(|| {
                old.iter().try_for_each(|old| to.drop_table(old))?;
                to.create_table(&table)?;
                to.put_partitions(&table, &partitions)
            })?;
        }
        self.report.tables += 1;
        self.report.partitions += partitions.len();
        Ok(())
    }

    fn function(&mut self, database: &str, name: &str) -> Result<()> {
        let object = format!("function {database}.{name}");
        if !self.replaces
            && self.to.map_or(Ok(None), |to| to.find_function(database, name))?.is_some()
        {
            self.report.kept.push(object);
            return Ok(());
        }
        let Some(mut function) = self.from.find_function(database, name)? else { return Ok(()) };
        function
            .resources
            .iter_mut()
            .try_for_each(|resource| self.map_file(&object, &mut resource.uri))?;
        self.report.functions += 1;
        self.to.map_or(Ok(()), |to| {
            to.atomically(|| {
                to.drop_function(database, name).and_then(|_| to.create_function(&function))
            })
            .map(drop)
        })
    }
}
