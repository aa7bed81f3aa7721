//! HBase, through its own client in the sidecar: Hive's storage handler, and Pig's `HBaseStorage`.

mod caster;
mod client;
mod hive;
mod pig;
mod ranges;
mod rows;
mod sink;
mod source;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use skep_base::{Context, Result};
use skep_formats::Sink;
use skep_usercode::jvm::Api;
use skep_usercode::{has_class, mentions_package};

pub use self::caster::BinaryCast;
use crate::{Call, Connector, Definition, Loader, OutsideTable};

const HANDLER: &str = "org.apache.hadoop.hive.hbase.HBaseStorageHandler";
const STORAGE: &str = "org.apache.pig.backend.hadoop.hbase.HBaseStorage";
/// A larger jar is a library, or has its libraries inside, and takes too long to search.
const LARGEST_SEARCHED_JAR: u64 = 2 << 20;

pub struct HBase;

impl Connector for HBase {
    fn classes(&self) -> &'static [&'static str] {
        &[HANDLER, STORAGE]
    }

    fn jars(&self) -> &'static [&'static str] {
        &[
            "hbase-handler",
            "hbase-client",
            "hbase-common",
            "hbase-server",
            "hbase-protocol",
            "hbase-mapreduce",
            "hbase-hadoop",
            "hbase-shaded",
            "htrace-core",
            "zookeeper",
        ]
    }

    fn table(&self, definition: &Definition) -> Result<Box<dyn OutsideTable>> {
        Ok(Box::new(hive::Table::new(definition)?))
    }

    fn loader(&self, call: &Call, declared: &[skep_piglatin::Field]) -> Result<Loader> {
        if call.class == STORAGE { pig::loader(call, declared) } else { Err(call.is_no("load")) }
    }

    fn storer(&self, call: &Call, fields: &[skep_piglatin::Field]) -> Result<Arc<dyn Sink>> {
        if call.class == STORAGE { pig::storer(call, fields) } else { Err(call.is_no("store")) }
    }
}

/// HBase's own jars, if the functions in `jar` use its classes, as Pig's launcher lets them.
pub fn hbase_jars_for(jar: &Path, context: &Context) -> Vec<PathBuf> {
    let needs_them = jar.metadata().is_ok_and(|file| file.len() <= LARGEST_SEARCHED_JAR)
        && !has_class(jar, "org.apache.hadoop.hbase.util.Bytes")
        && mentions_package(jar, "org.apache.hadoop.hbase");
    if !needs_them {
        return Vec::new();
    }
    let mut found = Api::HBase.class_path(context).unwrap_or_else(|error| {
        context.console.warn(&format!("Warning: {error}"));
        Vec::new()
    });
    found.retain(|jar| {
        jar.file_name().is_some_and(|name| name.to_string_lossy().starts_with("hbase-"))
    });
    found
}
