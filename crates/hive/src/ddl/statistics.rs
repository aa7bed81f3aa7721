//! The counts of files and rows that Hive keeps among the properties of a table or partition.

use std::collections::BTreeSet;

use serde_json::{Map, Value as Json};
use skep_base::Result;
use skep_catalog::{Column, Properties, property};
use skep_storage::{DataFile, data_files, resolve};

use crate::write::statistics::{Rows, measure, measure_files};

const BASIC: &str = "BASIC_STATS";
const COLUMNS: &str = "COLUMN_STATS";

/// For a new table or partition, whose folder may hold files already.
pub fn start(properties: &mut Properties, location: &str, columns: &[Column]) -> Result<()> {
    if count_files(properties, location)?.is_empty() && !properties.contains_key(property::ROWS) {
        set_empty(properties, columns);
    }
    Ok(())
}

/// `columns` are those whose statistics count as known.
pub fn set_empty(properties: &mut Properties, columns: &[Column]) {
    measure(properties, &[], Some(Rows::default()));
    Accuracy { basic: true, columns: columns.iter().map(|column| column.name.clone()).collect() }
        .store(properties);
}

pub fn count_files(properties: &mut Properties, location: &str) -> Result<Vec<DataFile>> {
    let files = data_files(&resolve(location)?)?;
    measure_files(properties, &files);
    Ok(files)
}

pub fn forget_columns(properties: &mut Properties, columns: &[&Column]) {
    let mut accuracy = Accuracy::of(properties);
    accuracy.columns.retain(|name| columns.iter().all(|column| column.name != *name));
    accuracy.store(properties);
}

/// Which statistics still describe the data.
pub(crate) struct Accuracy {
    /// The counts of files and rows do.
    pub basic: bool,
    pub columns: BTreeSet<String>,
}

impl Accuracy {
    pub fn of(properties: &Properties) -> Self {
        let stored = properties.get(property::STATISTICS_ACCURATE);
        let json: Json =
            stored.and_then(|text| serde_json::from_str(text).ok()).unwrap_or_default();
        let columns =
            json[COLUMNS].as_object().into_iter().flat_map(|columns| columns.keys().cloned());
        Self { basic: json[BASIC] == "true", columns: columns.collect() }
    }

    pub fn store(self, properties: &mut Properties) {
        let mut json = Map::new();
        if self.basic {
            json.insert(BASIC.into(), "true".into());
        }
        if !self.columns.is_empty() {
            json.insert(
                COLUMNS.into(),
                self.columns.into_iter().map(|name| (name, "true")).collect(),
            );
        }
        match json.is_empty() {
            true => properties.remove(property::STATISTICS_ACCURATE),
            false => properties
                .insert(property::STATISTICS_ACCURATE.into(), Json::from(json).to_string()),
        };
    }
}
