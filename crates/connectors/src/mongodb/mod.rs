//! MongoDB: Hive-mongo's handler, and mongo-hadoop's classes for Hive and Pig.

mod address;
mod documents;
mod dump;
mod filter;
mod json;
mod named;
mod pig;
mod positional;
mod scalars;
mod server;
mod sink;
mod source;
mod table;
mod text;

use std::sync::Arc;

use skep_base::Result;
use skep_formats::Sink;

pub use self::dump::Dump;
use crate::{Call, Connector, Definition, Loader, OutsideTable, PigFunction};

const POSITIONAL_HANDLER: &str = "org.yong3.hive.mongo.MongoStorageHandler";
const ID: &str = "_id";

pub struct MongoDb;

impl Connector for MongoDb {
    fn classes(&self) -> &'static [&'static str] {
        &[
            POSITIONAL_HANDLER,
            "com.mongodb.hadoop.hive.MongoStorageHandler",
            "com.mongodb.hadoop.pig.MongoLoader",
            "com.mongodb.hadoop.pig.MongoInsertStorage",
            "com.mongodb.hadoop.pig.MongoUpdateStorage",
            "com.mongodb.hadoop.pig.MongoStorage",
            "com.mongodb.hadoop.pig.udf.ToObjectId",
            "com.mongodb.hadoop.pig.udf.ToBinary",
            "com.mongodb.hadoop.pig.udf.ToDBRef",
            "com.mongodb.hadoop.pig.udf.GenMinKey",
            "com.mongodb.hadoop.pig.udf.GenMaxKey",
            "com.mongodb.hadoop.pig.udf.ObjectIdToSeconds",
        ]
    }

    fn jars(&self) -> &'static [&'static str] {
        &["hive-mongo", "mongo-hadoop", "mongo-java-driver", "mongodb-driver"]
    }

    fn table(&self, definition: &Definition) -> Result<Box<dyn OutsideTable>> {
        Ok(Box::new(table::Table::new(definition)?))
    }

    fn loader(&self, call: &Call, _: &[skep_piglatin::Field]) -> Result<Loader> {
        pig::loader(call)
    }

    fn storer(&self, call: &Call, fields: &[skep_piglatin::Field]) -> Result<Arc<dyn Sink>> {
        pig::storer(call, fields)
    }

    fn function(
        &self,
        class: &str,
        arguments: &[skep_piglatin::Type],
    ) -> Option<Result<PigFunction>> {
        pig::function(class, arguments)
    }
}

fn damaged(error: bson::error::Error) -> skep_base::Error {
    skep_base::Error::execution(format!("a document is not valid BSON: {error}"))
}
