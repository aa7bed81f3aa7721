//! The names that a shell may offer.

use skep_pig_functions::builtins::{self, BUILTIN};

use super::Session;

/// The built-ins that are not in the table of functions.
const OTHERS: &str =
    "COUNT COUNT_STAR SUM AVG MIN MAX TOTUPLE SPRINTF PigStorage TextLoader JsonLoader JsonStorage";

impl Session {
    /// Aliases, functions, and the fields of the relations that are among `words`; or the fields of `qualifier`.
    pub fn completions(&self, words: &[&str], qualifier: Option<&str>) -> Vec<String> {
        let mut fields = Vec::new();
        for number in words
            .iter()
            .chain(&qualifier)
            .filter_map(|word| self.script.aliases.get(word, usize::MAX))
        {
            for field in &self.script.relations[*number].fields {
                fields.extend(
                    [field]
                        .into_iter()
                        .chain(field.ty.fields())
                        .filter_map(|field| field.name.clone()),
                );
            }
        }
        if qualifier.is_none() {
            fields
                .extend(self.script.relations.iter().filter_map(|relation| relation.alias.clone()));
            fields.extend(self.script.functions.names().cloned());
            fields.extend(
                builtins::classes()
                    .filter_map(|class| class.strip_prefix(BUILTIN).map(str::to_owned)),
            );
            fields.extend(OTHERS.split(' ').map(str::to_owned));
        }
        fields
    }
}
