//! Macros: their definitions and calls, and the renaming that keeps the aliases inside one apart from the script's.

use std::collections::{HashMap, HashSet};

use skep_base::{Result, Span};

use crate::ast::Name;
use crate::{Parameters, syntax_error};

#[derive(Clone, Debug)]
pub struct Macro {
    pub name: Name,
    pub parameters: Vec<String>,
    pub results: Vec<String>,
    /// The text between the braces, which is parsed anew for each call.
    pub body: String,
    pub file: String,
    pub first_line: usize,
    pub calls: usize,
}

#[derive(Clone, Debug)]
pub struct Call {
    pub name: Name,
    pub arguments: Vec<String>,
    pub results: Vec<String>,
    pub span: Span,
}

impl Macro {
    pub fn check(&self) -> Result<()> {
        let fail = |message: String| Err(syntax_error(message).at(self.name.span));
        let mut names = HashSet::new();
        if let Some(name) =
            self.parameters.iter().chain(&self.results).find(|name| !names.insert(*name))
        {
            return fail(format!("Macro '{}' uses the name '{name}' twice", self.name.text));
        }
        let is_set = |name: &&String| {
            [format!("${name}"), format!("${{{name}}}")].iter().any(|x| self.body.contains(x))
        };
        match self.results.iter().find(|name| !is_set(name)) {
            Some(name) => fail(format!("Macro '{}' missing return alias: {name}", self.name.text)),
            None => Ok(()),
        }
    }

    /// The parameters that the body sees during `call`, and the renaming of its aliases.
    pub fn enter(&mut self, call: &Call, outer: &Parameters) -> Result<(Parameters, Mask)> {
        let mut parameters = outer.clone();
        let lists = [
            ("parameters", &self.parameters, &call.arguments),
            ("return aliases", &self.results, &call.results),
        ];
        for (what, names, values) in lists {
            if names.len() != values.len() {
                let (name, expected, given) = (&self.name.text, names.len(), values.len());
                let message =
                    format!("Macro '{name}' has {expected} {what}, and the call has {given}");
                return Err(syntax_error(message).at(call.span));
            }
            names.iter().zip(values).for_each(|(name, value)| parameters.set(name, value.clone()));
        }
        let kept = call.arguments.iter().chain(&call.results).cloned().collect();
        let mask = Mask {
            name: self.name.text.clone(),
            call: self.calls,
            kept,
            seen: HashSet::new(),
            renamed: HashMap::new(),
        };
        self.calls += 1;
        Ok((parameters, mask))
    }
}

/// Renames the aliases of one expansion as Pig does, since the names show in schemas.
#[derive(Debug)]
pub struct Mask {
    name: String,
    call: usize,
    kept: HashSet<String>,
    seen: HashSet<String>,
    /// Each name that was read, by the start of its span.
    pub renamed: HashMap<usize, String>,
}

impl Mask {
    pub fn alias(&mut self, alias: &Name) -> String {
        self.seen.insert(alias.text.clone());
        self.rename(alias)
    }

    pub fn rename(&mut self, name: &Name) -> String {
        let masked = self.column(&name.text);
        self.renamed.insert(name.span.start, masked.clone());
        masked
    }

    /// A column's name may be, or be qualified by, an alias of the macro.
    pub fn column(&self, column: &str) -> String {
        let masked = |part: &str| match self.seen.contains(part) && !self.kept.contains(part) {
            true => format!("macro_{}_{part}_{}", self.name, self.call),
            false => part.to_owned(),
        };
        column.split("::").map(masked).collect::<Vec<_>>().join("::")
    }
}
