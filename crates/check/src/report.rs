//! What a check found. Its JSON is these types, field for field.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::Serialize;
use skep_base::dry::{self, Place};
use skep_base::{Error, Result, mask_script};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Runs,
    Needs,
    CannotRun,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Language {
    Hive,
    Pig,
    Shell,
    Oozie,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    Syntax,
    Mistake,
    Unsupported,
    Table,
    Jar,
    File,
    Java,
    Python2,
    Program,
    PathMapping,
    NotReplaced,
    HiveVersion,
    Variable,
    UsesJava,
    Store,
    Unchecked,
}

impl Cause {
    pub fn verdict(self) -> Verdict {
        match self {
            _ if self <= Self::Unsupported => Verdict::CannotRun,
            _ if self <= Self::NotReplaced => Verdict::Needs,
            _ => Verdict::Runs,
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Syntax => "syntax error",
            Self::Mistake => "wrong name or type",
            Self::Unsupported => "not supported",
            Self::Table => "needs a table",
            Self::Jar => "needs a jar",
            Self::File => "needs a file",
            Self::Java => "needs Java",
            Self::Python2 => "needs Python 2",
            Self::Program => "needs a program",
            Self::PathMapping => "needs a path mapping",
            Self::NotReplaced => "not replaced",
            Self::HiveVersion => "depends on the Hive version",
            Self::Variable => "unknown variable",
            Self::UsesJava => "uses Java",
            Self::Store => "uses another store",
            Self::Unchecked => "checked in part",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Finding {
    pub file: String,
    pub line: usize,
    pub column: usize,
    pub cause: Cause,
    /// What this finding alone makes of its script.
    pub verdict: Verdict,
    pub message: String,
}

impl Finding {
    pub fn new(Place { file, line, column }: Place, cause: Cause, message: &str) -> Self {
        Self { file, line, column, cause, verdict: cause.verdict(), message: shown(message) }
    }
}

/// Text from a script as a report may hold it.
pub fn shown(text: &str) -> String {
    mask_script(&dry::with_variables(text), 0).0
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(tag = "kind", content = "name", rename_all = "snake_case")]
pub enum Data {
    Table(String),
    Path(String),
    Store(String),
}

#[derive(Debug, Serialize)]
pub struct Script {
    /// Its path, with `:LINE` if it stands inside a wrapper.
    pub name: String,
    pub language: Language,
    pub verdict: Verdict,
    pub findings: Vec<Finding>,
    pub reads: BTreeSet<Data>,
    pub writes: BTreeSet<Data>,
    /// The names of the scripts that a wrapper or workflow starts. Its verdict is no better than theirs.
    pub starts: Vec<String>,
}

impl Script {
    pub fn new(name: String, language: Language) -> Self {
        let (findings, reads, writes, starts) = Default::default();
        Self { name, language, verdict: Verdict::Runs, findings, reads, writes, starts }
    }
}

#[derive(Debug, Serialize)]
pub struct Total {
    pub cause: Cause,
    pub title: &'static str,
    pub verdict: Verdict,
    pub scripts: usize,
    pub findings: usize,
}

#[derive(Debug, Serialize)]
pub struct Report {
    pub runs: usize,
    pub needs: usize,
    pub cannot_run: usize,
    pub causes: Vec<Total>,
    pub scripts: Vec<Script>,
}

impl Report {
    pub(crate) fn new(mut scripts: Vec<Script>, wrappers: Vec<Script>) -> Self {
        scripts.extend(wrappers);
        for script in &mut scripts {
            script.findings.sort();
            script.findings.dedup();
            let verdicts = script.findings.iter().map(|finding| finding.verdict);
            script.verdict = verdicts.fold(Verdict::Runs, Verdict::max);
        }
        let own: HashMap<String, Verdict> =
            scripts.iter().map(|script| (script.name.clone(), script.verdict)).collect();
        let mut totals: BTreeMap<Cause, (usize, usize)> = BTreeMap::new();
        for script in &mut scripts {
            let started = script.starts.iter().filter_map(|name| own.get(name).copied());
            script.verdict = started.fold(script.verdict, Verdict::max);
            let mut counted = BTreeSet::new();
            for finding in &script.findings {
                let (scripts, findings) = totals.entry(finding.cause).or_default();
                *scripts += usize::from(counted.insert(finding.cause));
                *findings += 1;
            }
        }
        scripts.sort_by(|one, two| one.name.cmp(&two.name));
        let count = |verdict| scripts.iter().filter(|script| script.verdict == verdict).count();
        let total = |(cause, (scripts, findings)): (Cause, _)| Total {
            cause,
            title: cause.title(),
            verdict: cause.verdict(),
            scripts,
            findings,
        };
        Self {
            runs: count(Verdict::Runs),
            needs: count(Verdict::Needs),
            cannot_run: count(Verdict::CannotRun),
            causes: totals.into_iter().map(total).collect(),
            scripts,
        }
    }

    /// The worst of its scripts'.
    pub fn verdict(&self) -> Verdict {
        self.scripts.iter().map(|script| script.verdict).fold(Verdict::Runs, Verdict::max)
    }

    pub fn json(&self) -> Result<String> {
        Ok(serde_json::to_string_pretty(self).map_err(Error::internal)? + "\n")
    }

    pub fn html(&self) -> Result<String> {
        let data = serde_json::to_string(self).map_err(Error::internal)?;
        Ok(include_str!("report.html").replace("DATA_JSON", &skep_output::in_script(&data)))
    }
}
