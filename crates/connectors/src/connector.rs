//! What a store implements, for both languages.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use skep_base::{Context, Error, Result};
use skep_formats::{Properties, Sink, Source};
use skep_kernel::ScalarRecipe;

/// None of its methods contacts the store.
pub trait Connector: Sync {
    /// The Java classes that it stands for.
    fn classes(&self) -> &'static [&'static str];

    /// Parts of the names of the jars that hold those classes and their libraries.
    fn jars(&self) -> &'static [&'static str];

    /// For `STORED BY`. It fails if the definition is wrong.
    fn table(&self, definition: &Definition) -> Result<Box<dyn OutsideTable>>;

    /// For `LOAD`, whose `AS` clause has `declared`.
    fn loader(&self, call: &Call, _declared: &[skep_piglatin::Field]) -> Result<Loader> {
        Err(call.is_no("load"))
    }

    /// For `STORE`. The sink takes one column: tuples of `fields`, which is empty if there is no schema.
    fn storer(&self, call: &Call, _fields: &[skep_piglatin::Field]) -> Result<Arc<dyn Sink>> {
        Err(call.is_no("store"))
    }

    /// For a call in an expression of Pig. `None` if the class is no such function.
    fn function(
        &self,
        _class: &str,
        _arguments: &[skep_piglatin::Type],
    ) -> Option<Result<PigFunction>> {
        None
    }
}

/// A table of Hive whose rows are in a store. Its source and its sink have the table's columns.
pub trait OutsideTable {
    fn source(&self) -> Result<Arc<dyn Source>>;

    fn sink(&self) -> Result<Arc<dyn Sink>>;

    /// For `INSERT OVERWRITE`, which in most stores clears nothing.
    fn overwriting_sink(&self) -> Result<Arc<dyn Sink>> {
        self.sink()
    }

    /// Properties for `CREATE TABLE` to add, so that a later change of name leaves the rows in reach.
    fn recorded_properties(&self) -> Vec<(String, String)> {
        Vec::new()
    }

    /// The store's part of `CREATE TABLE`. If that makes a place for the rows, it gives a mark that tells this place
    /// from any other of the same name. `owns_rows` says whether `DROP TABLE` is meant to delete them.
    fn create(&self, _owns_rows: bool, _context: &Context) -> Result<Option<String>> {
        Ok(None)
    }

    /// Deletes the place of the rows if it has this mark. Gives `false` if it has not, and so stays.
    fn delete(&self, _mark: &str, _context: &Context) -> Result<bool> {
        Ok(false)
    }
}

/// What a connector may know of the session.
pub struct Surroundings {
    pub settings: BTreeMap<String, String>,
    pub time_zone: String,
    /// Its folders may hold a store's configuration.
    pub class_path: Vec<PathBuf>,
}

pub struct Definition<'a> {
    pub class: &'a str,
    pub database: &'a str,
    pub name: &'a str,
    pub columns: Vec<skep_values::Field>,
    /// `SERDEPROPERTIES` and `TBLPROPERTIES` together.
    pub properties: Properties<'a>,
    /// `TBLPROPERTIES` alone.
    pub own_properties: &'a BTreeMap<String, String>,
    pub surroundings: Surroundings,
}

impl Definition<'_> {
    pub(crate) fn required(&self, name: &str) -> Result<&str> {
        let value = self.properties.get(name).filter(|value| !value.trim().is_empty());
        value.ok_or_else(|| Error::semantic(format!("{} needs the property {name}", self.class)))
    }

    /// What a job of Hive would have as its configuration.
    pub(crate) fn job_settings(&self) -> BTreeMap<String, String> {
        let mut settings = self.surroundings.settings.clone();
        settings.extend(self.properties.table.clone());
        settings
    }
}

/// A use of a load or store function.
pub struct Call<'a> {
    pub class: &'a str,
    pub arguments: &'a [String],
    pub location: &'a str,
    pub surroundings: Surroundings,
}

impl Call<'_> {
    pub(crate) fn is_no(&self, kind: &str) -> Error {
        Error::semantic(format!("{} is no {kind} function", self.class))
    }
}

pub struct Loader {
    pub source: Arc<dyn Source>,
    /// The columns of the source.
    pub fields: Vec<skep_piglatin::Field>,
    /// Whether the script sees `fields` as the relation's schema.
    pub has_schema: bool,
    /// Whether casts of its bytes are `BinaryCast`s, and do not read text.
    pub casts_as_binary: bool,
}

pub struct PigFunction {
    pub recipe: Arc<dyn ScalarRecipe>,
    pub returns: skep_piglatin::Type,
}
