//! Takes one script through a dry session of its language.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use skep_base::dry::{self, Note, Place};
use skep_base::{Console, Error, Result};
use skep_engine::plan::{Column, Expr, Plan};
use skep_hive::dry::{Definition, DryRun, Known, Name};

use crate::report::Language;
use crate::tree::Job;
use crate::{Request, Start};

pub type Notes = Vec<(Place, Note)>;

#[derive(Default)]
pub struct Bound {
    pub notes: Notes,
    pub definitions: Vec<(Name, Definition, bool)>,
}

pub struct Mute;

impl Console for Mute {
    fn print(&self, _: &[u8]) -> Result<()> {
        Ok(())
    }

    fn warn(&self, _: &str) {}

    fn inform(&self, _: &str) {}
}

pub fn bind(request: &Request, job: &Job, known: &Known) -> Bound {
    let bound = job.text.as_ref().map_err(Error::clone).and_then(|text| match job.language {
        Language::Pig => pig(request, job, text, known),
        _ => hive(request, job, text, known),
    });
    bound.unwrap_or_else(|error| Bound {
        notes: vec![(top(job), Note::Fails(error))],
        ..Bound::default()
    })
}

fn top(job: &Job) -> Place {
    Place { file: job.file.display().to_string(), line: 1, column: 1 }
}

/// The check's own options, and then the wrapper's. A value that only a run of the wrapper can tell stays unknown.
fn start_of(options: &Start, job: &Job) -> Start {
    let (mut start, own) = (options.clone(), job.start.clone().unwrap_or_default());
    let is_known = |(_, value): &(String, String)| !value.contains("${");
    start.variables.extend(own.variables.into_iter().filter(is_known));
    start.settings.extend(own.settings.into_iter().filter(is_known));
    start.first_files.extend(own.first_files);
    start.database = own.database.or(start.database);
    start
}

fn hive(request: &Request, job: &Job, text: &str, known: &Known) -> Result<Bound> {
    let (start, mut settings) = (start_of(&request.hive, job), request.settings.clone());
    start.settings.iter().try_for_each(|(name, value)| settings.configure(name, value))?;
    settings.variables.extend(start.variables);
    let mut run = DryRun::new(settings, Arc::new(Mute), known)?;
    run.survey.set_folders(job.folders.clone());
    run.survey.move_to(top(job));
    run.compare_with = request.compare_with;
    let file = top(job).file;
    if let Some(database) = start.database {
        run.script(&file, &format!("USE `{}`", database.replace('`', "``")));
    }
    for first in &start.first_files {
        run.source(first)?;
    }
    run.script(&file, text);
    Ok(Bound { definitions: run.definitions()?, notes: run.survey.take_notes() })
}

/// A session must own its tables, and `known` is only lent. So a script that asks for some is bound again with them.
fn pig(request: &Request, job: &Job, text: &str, known: &Known) -> Result<Bound> {
    let tables = AskedTables::default();
    loop {
        let notes = pig_once(request, job, text, tables.clone())?;
        let mut asked = tables.0.borrow_mut();
        if asked.values().all(Option::is_some) {
            return Ok(Bound { notes, ..Bound::default() });
        }
        let mut run = DryRun::new(request.settings.clone(), Arc::new(Mute), known)?;
        asked.iter_mut().for_each(|(name, rows)| *rows = Some(run.read_table(name)));
    }
}

fn pig_once(request: &Request, job: &Job, text: &str, tables: AskedTables) -> Result<Notes> {
    let start = start_of(&request.pig, job);
    let mut session = skep_pig::Session::new(Arc::new(Mute))?;
    session.properties.extend(start.settings);
    session.tables = Some(Box::new(tables));
    let survey = session.survey();
    survey.set_folders(job.folders.clone());
    survey.move_to(top(job));
    for written in &start.first_files {
        match survey.find(written) {
            Some(file) => session.add_parameters(&skep_pig::read_text(&file)?)?,
            None => survey.note(Note::LacksScript(written.clone())),
        }
    }
    for (name, value) in &start.variables {
        session.add_parameters(&format!("{name}={value}"))?;
    }
    session.check_script(&top(job).file, text);
    Ok(survey.take_notes())
}

type TableRows = Result<(Plan, Vec<(String, Column)>)>;

/// The tables that a Pig script has named, with `None` for those not yet looked up.
#[derive(Clone, Default)]
struct AskedTables(Rc<RefCell<HashMap<String, Option<TableRows>>>>);

impl skep_pig::Tables for AskedTables {
    fn read(&self, table: &str) -> TableRows {
        let rows = self.0.borrow_mut().entry(table.to_owned()).or_default().clone();
        rows.unwrap_or_else(|| Err(dry::stopped()))
    }

    fn append(&self, _: &str, _: Plan, _: Vec<Expr>) -> Result<()> {
        Err(dry::stopped())
    }

    fn release(&self) {}
}
