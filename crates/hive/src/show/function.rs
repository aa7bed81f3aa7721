//! `SHOW FUNCTIONS` and `DESCRIBE FUNCTION`.

use skep_base::{Error, Result, mask_text};

use super::lists::like;
use super::report::{Report, joined};
use crate::Session;
use crate::user::{self, java_built_ins};

pub fn names(session: &Session) -> Result<Vec<String>> {
    let mut names = session.catalog.function_names()?;
    names.extend(
        skep_functions::names().into_iter().chain(java_built_ins::names()).map(str::to_owned),
    );
    names.extend(session.macros.keys().chain(session.functions.keys()).cloned());
    names.sort_unstable();
    names.dedup();
    Ok(names)
}

pub fn list(session: &Session, pattern: Option<&str>) -> Result<Report> {
    Ok(Report::of(&["tab_name"], like(session, names(session)?, pattern)?))
}

pub fn describe(session: &Session, name: &str, extended: bool) -> Result<Report> {
    let undocumented = format!("There is no documentation for function '{name}'");
    let of_class = |function: &skep_catalog::Function, kind: &str| {
        let (summary, more) = user::functions::help(session, function, name)?;
        let mut details = Vec::from_iter(more);
        details.extend([
            format!("Function class:{}", function.class),
            format!("Function type:{kind}"),
        ]);
        details.extend(
            function
                .resources
                .iter()
                .map(|resource| format!("Resource:{}", mask_text(&resource.uri))),
        );
        Ok::<_, Error>((summary.unwrap_or_else(|| undocumented.clone()), details))
    };
    let (summary, details) = if session.macros.contains_key(name) {
        let class = "Function class:org.apache.hadoop.hive.ql.udf.generic.GenericUDFMacro";
        (undocumented.clone(), vec![class.to_owned(), "Function type:TEMPORARY".to_owned()])
    } else if let Some(function) = session.functions.get(name) {
        of_class(function, "TEMPORARY")?
    } else if let Some(class) = java_built_ins::class_of(name) {
        let (database, name) = (session.database.clone(), name.to_owned());
        of_class(
            &skep_catalog::Function { database, name, class, resources: Vec::new() },
            "BUILTIN",
        )?
    } else if let Some(help) = skep_functions::help(name) {
        let synonyms = joined(help.names.iter().filter(|other| **other != name), ", ");
        let synonyms = (!synonyms.is_empty()).then(|| format!("Synonyms: {synonyms}"));
        let details = synonyms.into_iter().chain(["Function type:BUILTIN".to_owned()]);
        (format!("{} - {}", help.usage, help.description), details.collect())
    } else {
        let (database, bare) = name.split_once('.').unwrap_or((&session.database, name));
        match session.catalog.find_function(database, bare)? {
            Some(function) => of_class(&function, "PERSISTENT")?,
            None => (format!("Function '{name}' does not exist."), Vec::new()),
        }
    };
    Ok(Report::of(
        &["tab_name"],
        [summary].into_iter().chain(details.into_iter().filter(|_| extended)),
    ))
}
