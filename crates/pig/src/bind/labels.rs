//! The names that some built-ins give to their results, such as `org.apache.pig.builtin.upper_name_3`.

use skep_base::Span;
use skep_pig_functions::builtins::BUILTIN;
use skep_pig_functions::data::Datum;

use super::Binder;

/// The classes that call `EvalFunc.getSchemaName`, besides those of [`is_labelled`]'s two families.
const LABELLED: &str = "ABS ACOS ASIN ATAN AddDuration BagToTuple CBRT CEIL COR COS COSH COV EXP FLOOR LOG LOG10 LOWER RANDOM \
    REGEX_EXTRACT REGEX_EXTRACT_ALL ROUND SIN SINH SQRT SubtractDuration TAN TANH TOTUPLE ToMilliSeconds ToString ToUnixTime UPPER";

fn is_labelled(name: &str) -> bool {
    name.starts_with("Get")
        || name.ends_with("Between")
        || LABELLED.split(' ').any(|known| known == name)
}

impl Binder<'_> {
    /// Pig's number counts how often its planner has asked for a schema. This one counts the script's calls.
    pub(super) fn label(&self, class: &str, arguments: Vec<String>, site: Span) -> Option<String> {
        class.strip_prefix(BUILTIN).filter(|name| is_labelled(name))?;
        let mut sites = self.session.labelled.borrow_mut();
        let next = sites.len() + 1;
        let number = sites.entry(site.start).or_insert(next);
        // Pig takes the name that comes first in a hash table.
        let argument =
            match Datum::map(arguments.into_iter().map(|name| (name.into(), Datum::Null))) {
                Datum::Map(names) => names.first().map(|(name, _)| format!("{name}_")),
                _ => None,
            };
        Some(format!(
            "{}_{}{number}",
            class.to_lowercase(),
            argument.unwrap_or_default().replace("::", "_")
        ))
    }
}
