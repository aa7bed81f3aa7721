//! The script of a `TRANSFORM`, `MAP` or `REDUCE`: its command, environment and row formats.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use skep_base::{Error, Result};
use skep_catalog::Storage;
use skep_formats::{Delimited, Properties, TextFormat, TextOptions};
use skep_hiveql::ast::{self, RowFormat};
use skep_usercode::{INTERPRETER_SETTINGS, Pipe, Program, Script};
use skep_values::Field;

use super::job_settings;
use crate::tables::format::last_name;
use crate::tables::serdes;
use crate::{Session, ddl};

const PARTIAL_SETTING: &str = "hive.exec.script.allow.partial.consumption";
/// Linux refuses a variable above 128 kB; Hive cuts them here when it is asked to.
const LONGEST_VARIABLE: usize = 20 * 1024;

pub fn script(
    session: &Session,
    transform: &ast::Transform,
    inputs: Vec<Field>,
    outputs: Vec<Field>,
) -> Result<Script> {
    for (written, setting, usual) in [
        (transform.record_writer.as_deref(), "hive.script.recordwriter", "TextRecordWriter"),
        (transform.record_reader.as_deref(), "hive.script.recordreader", "TextRecordReader"),
        (None, "hive.script.serde", "LazySimpleSerDe"),
    ] {
        let class = written.or(session.settings.get(setting));
        if let Some(class) = class.filter(|class| last_name(class) != usual) {
            return Err(Error::unsupported(format!("TRANSFORM with {class}")));
        }
    }
    if session.settings.flag("hive.transform.escape.input") {
        return Err(Error::unsupported("hive.transform.escape.input"));
    }
    let input =
        pipe(session, transform.input_format.as_ref(), inputs, |rows| rows.nested_as_json = true)?;
    let takes_rest =
        |rows: &mut Delimited| rows.last_column_takes_rest = transform.columns.is_empty();
    let output = pipe(session, transform.output_format.as_ref(), outputs, takes_rest)?;
    Ok(Script {
        command: transform.command.clone(),
        program: program(session, &transform.command)?,
        input,
        output,
        must_read_all: (!session.settings.flag(PARTIAL_SETTING))
            .then(|| format!("SET {PARTIAL_SETTING}=true allows that")),
    })
}

/// Fields are parted by tabs, unless `ROW FORMAT DELIMITED` brings back a table's defaults.
fn pipe(
    session: &Session,
    format: Option<&RowFormat>,
    fields: Vec<Field>,
    by_default: impl Fn(&mut Delimited),
) -> Result<Pipe> {
    let Storage { serde, mut serde_properties, .. } =
        ddl::directory_storage(session, format, None)?;
    match format {
        Some(RowFormat::Delimited(_)) => {}
        Some(RowFormat::Serde { properties, .. })
            if properties.iter().any(|(name, _)| name == "serialization.format") => {}
        _ => drop(serde_properties.insert("serialization.format".to_owned(), "9".to_owned())),
    }
    let settings = |name: &str| session.settings.get(name).map(str::to_owned);
    let properties = Properties {
        table: &serde_properties,
        settings: &settings,
        time_zone: session.zone().name(),
    };
    let rows = if last_name(&serde) == "LazySimpleSerDe" {
        // Scripts often print more or fewer fields than AS names, on purpose.
        let mut rows =
            Delimited { reports_shape: false, ..Delimited::from_properties(&properties)? };
        if format.is_none() {
            by_default(&mut rows);
        }
        Arc::new(rows)
    } else {
        serdes::rows(&serde, &properties, false)?
    };
    Ok(Pipe { format: TextFormat { rows, options: TextOptions::default() }, fields })
}

fn program(session: &Session, command: &str) -> Result<Program> {
    static OPERATORS: AtomicU32 = AtomicU32::new(1);
    let settings = job_settings(session);
    let interpreter = |(name, value): &(String, String)| {
        Some((name.strip_prefix(INTERPRETER_SETTINGS)?.to_owned(), value.clone()))
    };
    let interpreters = settings.iter().filter_map(interpreter).collect();
    let hidden = session.settings.get("hive.script.operator.env.blacklist").unwrap_or_default();
    let id = session
        .settings
        .get("hive.script.operator.id.env.var")
        .unwrap_or("HIVE_SCRIPT_OPERATOR_ID");
    let own = [
        (id.to_owned(), format!("SCR_{}", OPERATORS.fetch_add(1, Ordering::Relaxed))),
        ("TZ".to_owned(), session.zone().name().to_owned()),
    ];
    let truncates = session.settings.flag("hive.script.operator.truncate.env");
    let variable = |(name, mut value): (String, String)| {
        if truncates {
            value.truncate(value.floor_char_boundary(LONGEST_VARIABLE));
        }
        (name.replace(|c: char| !c.is_ascii_alphanumeric(), "_"), value)
    };
    let shown =
        settings.into_iter().filter(|(name, _)| !hidden.split(',').any(|other| other == name));
    let wrapper = session.settings.get("hive.exec.script.wrapper").unwrap_or_default();
    Ok(Program {
        words: [words(wrapper), words(command)].concat(),
        folder: session.resources.borrow().working_folder()?,
        environment: shown.chain(own).map(variable).collect(),
        interpreters,
    })
}

/// `ScriptOperator.splitArgs`: a space or a quote ends a word, spaces count between quotes, and nothing is an escape.
fn words(command: &str) -> Vec<String> {
    let mut quote = None;
    let ends_word = |c: char| match (quote, c) {
        (None, '\'' | '"') => quote.replace(c).is_none(),
        (Some(open), _) => open == c && quote.take().is_some(),
        (None, _) => c == ' ',
    };
    command.split(ends_word).filter(|word| !word.is_empty()).map(str::to_owned).collect()
}
