//! Hive's `HBaseStorageHandler`.

mod cells;
mod layout;
mod mapping;

use std::sync::Arc;

use skep_base::{Context, Error, Result};
use skep_formats::{Sink, Source};

use self::layout::Layout;
use super::client::{Description, Location, Request};
use super::sink::TableSink;
use super::source::{ScanOptions, TableSource};
use crate::{Definition, OutsideTable};

const NAME: &str = "hbase.table.name";

/// The ends of the names of settings that bring in other Java classes, or reach HBase's files.
const NOT_BUILT: [&str; 7] = [
    "hbase.composite.key.class",
    "hbase.composite.key.factory",
    "hbase.struct.serialization.class",
    "hbase.struct.autogenerate",
    ".serialization.type",
    "hive.hbase.snapshot.name",
    "hive.hbase.generatehfiles",
];

pub struct Table {
    location: Location,
    layout: Arc<Layout>,
    options: ScanOptions,
    writes_ahead_log: bool,
}

impl Table {
    pub fn new(definition: &Definition) -> Result<Table> {
        let settings = definition.job_settings();
        let is_asked = |(name, value): &(&String, &String)| {
            NOT_BUILT.iter().any(|end| name.ends_with(end))
                && !matches!(&*value.to_lowercase(), "" | "false")
        };
        if let Some((name, _)) = settings.iter().find(is_asked) {
            return Err(Error::unsupported(name));
        }
        let name = match (definition.own_properties.get(NAME), definition.properties.get(NAME)) {
            (Some(name), _) => name.clone(),
            (None, Some(name)) => name.to_lowercase(),
            (None, None) if definition.database == "default" => definition.name.to_owned(),
            (None, None) => format!("{}.{}", definition.database, definition.name),
        };
        let is = |name: &str, value: &str| {
            settings.get(name).is_some_and(|set| set.eq_ignore_ascii_case(value))
        };
        let usual = ScanOptions::default();
        let caching = settings.get("hbase.scan.cache").and_then(|count| count.parse().ok());
        Ok(Table {
            layout: Arc::new(Layout::new(definition)?),
            options: ScanOptions {
                rows_for_each_call: caching.unwrap_or(usual.rows_for_each_call),
                caches_blocks: is("hbase.scan.cacheblock", "true"),
                ..usual
            },
            writes_ahead_log: !is("hive.hbase.wal.enabled", "false"),
            location: Location::new(&name, settings, &definition.surroundings),
        })
    }
}

impl OutsideTable for Table {
    fn source(&self) -> Result<Arc<dyn Source>> {
        let (location, options) = (self.location.clone(), self.options.clone());
        Ok(Arc::new(TableSource { location, decoding: self.layout.clone(), options }))
    }

    fn sink(&self) -> Result<Arc<dyn Sink>> {
        Ok(Arc::new(TableSink {
            location: self.location.clone(),
            encoding: self.layout.clone(),
            families: self.layout.families(),
            writes_ahead_log: self.writes_ahead_log,
        }))
    }

    fn recorded_properties(&self) -> Vec<(String, String)> {
        vec![(NAME.to_owned(), self.location.table.clone())]
    }

    fn create(&self, _: bool, context: &Context) -> Result<Option<String>> {
        let (mut client, families) = (self.location.connect(context)?, self.layout.families());
        let description = client.describe()?;
        if !matches!(description, Description::Missing) {
            return client.check(&description, &families).map(|()| None);
        }
        let mark = uuid::Uuid::new_v4().to_string();
        client.call(Request::Create, |frame| {
            [&mark].into_iter().chain(&families).for_each(|text| frame.bytes(text))
        })?;
        Ok(Some(mark))
    }

    fn delete(&self, wanted: &str, context: &Context) -> Result<bool> {
        let mut client = self.location.connect(context)?;
        match client.describe()? {
            Description::Missing => Ok(true),
            Description::Found { mark, .. } if mark == wanted && !mark.is_empty() => {
                client.call(Request::Drop, |_| {}).map(|_| true)
            }
            _ => Ok(false),
        }
    }
}
