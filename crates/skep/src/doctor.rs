//! `skep doctor`: what this machine has of all that scripts may need, and what to do about the rest.

use std::path::Path;
use std::process::{Command, ExitCode};

use indicatif::HumanBytes;
use skep_base::{Error, Result, mask_text};
use skep_engine::Limits;
use skep_files::{Attempt, DEFAULT_FS, Stores};
use skep_usercode::jvm::{Api, java};
use skep_usercode::search_path;

use crate::terminal;

enum Finding {
    Found(String),
    /// Only some scripts need it. The text says which, and how to get it.
    Missing(String),
}

use Finding::{Found, Missing};

pub fn run() -> Result<ExitCode> {
    let findings = [
        ("State", state()),
        ("Memory", memory()),
        ("Spill folder", spill_folder()),
        ("Hive settings", hive_settings()),
        ("Hadoop settings", hadoop_settings()),
        ("Java", java_version()),
        ("Hive's jars", jars(Api::Hive, "HIVE_HOME")),
        ("Pig's jars", jars(Api::Pig, "PIG_HOME")),
        ("Python 2", Ok(python2())),
    ];
    let mut text = crate::version();
    for (subject, finding) in &findings {
        let (mark, words) = match finding {
            Ok(Found(words)) => ("ok", words),
            Ok(Missing(words)) => ("missing", words),
            Err(error) => ("FAULT", &error.message),
        };
        text += &format!(
            "{mark:<9}{subject:<17}{}\n",
            mask_text(words).replace('\n', &format!("\n{:26}", ""))
        );
    }
    terminal::report(&text)?;
    Ok(if findings.iter().all(|(_, finding)| finding.is_ok()) {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}

fn check_writable(folder: &Path, variable: &str) -> Result<()> {
    let existing = folder.ancestors().find(|folder| folder.exists()).unwrap_or(folder);
    let written = tempfile::tempfile_in(existing).attempt("write in", existing);
    written
        .map(drop)
        .map_err(|error| Error::execution(format!("{error}\nSet {variable} to another folder.")))
}

fn state() -> Result<Finding> {
    let home = skep_storage::home()?;
    check_writable(&home, "SKEP_HOME")?;
    Ok(Found(format!("{} (SKEP_HOME)", home.display())))
}

fn memory() -> Result<Finding> {
    let Limits { memory, threads } = Limits::from_environment()?;
    Ok(Found(format!(
        "at most {} (SKEP_MEMORY), on {threads} threads (SKEP_THREADS)",
        HumanBytes(memory as u64)
    )))
}

fn spill_folder() -> Result<Finding> {
    let folder = std::env::temp_dir();
    tempfile::tempfile_in(&folder).attempt("write in TMPDIR,", &folder)?;
    let space = rustix::fs::statvfs(&folder).attempt("look at", &folder)?;
    Ok(Found(format!(
        "{} (TMPDIR), with {} free",
        folder.display(),
        HumanBytes(space.f_bavail * space.f_frsize)
    )))
}

fn hive_settings() -> Result<Finding> {
    let settings = crate::hive::site_settings()?;
    let site = crate::hive::default_config_folder().map(|folder| folder.join("hive-site.xml"));
    let catalog = match settings.get("hive.metastore.uris").filter(|uris| !uris.is_empty()) {
        Some(uris) => format!("the metastore {uris}"),
        None => "skep's own catalog".to_owned(),
    };
    Ok(match site.filter(|site| site.exists()) {
        Some(site) => Found(format!("{}; tables are in {catalog}", site.display())),
        None => Missing(format!(
            "no hive-site.xml, so tables are in {catalog}\nTo use a cluster's settings, set HIVE_CONF_DIR."
        )),
    })
}

fn hadoop_settings() -> Result<Finding> {
    let stores = Stores::current();
    let default = stores.setting(DEFAULT_FS)?.unwrap_or("this machine".to_owned());
    Ok(match stores.config()?.len() {
        0 => Missing(format!(
            "no core-site.xml, so a path with no scheme is on {default}\nTo use a cluster's HDFS, set HADOOP_CONF_DIR."
        )),
        count => Found(format!("{count} settings; a path with no scheme is on {default}")),
    })
}

fn java_version() -> Result<Finding> {
    let Ok(java) = java() else {
        return Ok(Missing("only Java functions and HBase need it\nInstall Java 8 or later, and put java on PATH or set JAVA_HOME.".to_owned()));
    };
    let ended = Command::new(&java).arg("-version").output().attempt("run", &java)?;
    let said = String::from_utf8_lossy(&ended.stderr);
    match said.lines().find(|line| line.contains(" version ")).filter(|_| ended.status.success()) {
        Some(version) => Ok(Found(format!("{}: {version}", java.display()))),
        None => {
            Err(Error::execution(format!("{} does not start: {}", java.display(), said.trim())))
        }
    }
}

fn jars(api: Api, variable: &str) -> Result<Finding> {
    let jars = api.class_path_at_hand()?;
    Ok(match jars.first().and_then(|jar| jar.parent()) {
        Some(folder) => Found(format!("{} jars, the first in {}", jars.len(), folder.display())),
        None if program("mvn").is_some() => {
            Missing("only Java functions need them\nMaven will fetch them on first use.".to_owned())
        }
        None => Missing(format!(
            "only Java functions need them\nSet {variable} and HADOOP_HOME, or install Maven, or unpack what skep bundle makes elsewhere."
        )),
    })
}

fn python2() -> Finding {
    match ["python2", "python2.7"].into_iter().find_map(program) {
        Some(python) => Found(format!("{python}\nFor scripts that call python, SET skep.interpreter.python={python}")),
        None => Missing("only scripts written for it need it\nInstall it, and SET skep.interpreter.python=PATH.".to_owned()),
    }
}

fn program(name: &str) -> Option<String> {
    let found =
        search_path().into_iter().map(|folder| folder.join(name)).find(|file| file.is_file());
    found.map(|file| file.display().to_string())
}
