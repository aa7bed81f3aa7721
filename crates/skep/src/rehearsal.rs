//! `--rehearse`.

use std::path::{Path, PathBuf};

use landlock::{
    ABI, AccessFs, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetStatus, path_beneath_rules,
};
use skep_base::{Error, Result};
use skep_storage::rehearsal::Rehearsal;

use crate::terminal::complain;

pub const HELP: &str = "  --rehearse[=FOLDER]      read the real data, make every change in a scratch folder, and run no shell command\n";

const MOST_LISTED: usize = 30;

/// The option's folder, if it has one.
pub type Request = Option<PathBuf>;

/// `option` has lost its dashes.
pub fn request(option: &str) -> Option<Request> {
    match option.strip_prefix("rehearse")? {
        "" => Some(None),
        rest => rest.strip_prefix('=').map(|folder| Some(folder.into())),
    }
}

/// Does `run` as a rehearsal if that is asked for, and then tells what it would have changed.
pub fn around<T>(request: Option<&Request>, run: impl FnOnce() -> Result<T>) -> Result<T> {
    let Some(folder) = request else { return run() };
    let home = skep_storage::home()?;
    let rehearsal = Rehearsal::begin(folder.as_deref())?;
    skep_catalog::copy_unless_there(&home, &rehearsal.state())?;
    confine(&rehearsal.folder)?;
    let outcome = run();
    let (changes, withheld) = rehearsal.account()?;
    complain(&format!(
        "This was a rehearsal. Its files and its catalog are in {}",
        rehearsal.folder.display()
    ));
    changes.iter().take(MOST_LISTED).for_each(|line| complain(&format!("  {line}")));
    if changes.len() > MOST_LISTED {
        complain(&format!("  and {} more changes", changes.len() - MOST_LISTED));
    }
    withheld.iter().for_each(|line| complain(&format!("  {line}")));
    outcome
}

/// Has the kernel keep this thread, and all that it starts, from changing other files. That binds users' own code too.
fn confine(scratch: &Path) -> Result<()> {
    let jars = skep_usercode::jvm::cache_folder().map(|cache| cache.join("skep"));
    let jars = jars.ok().filter(|folder| std::fs::create_dir_all(folder).is_ok());
    // Maven keeps what it fetches in the second.
    let maven = std::env::home_dir().map(|home| home.join(".m2"));
    let open = [scratch.to_owned(), "/dev".into()].into_iter().chain(jars).chain(maven);
    let writes = AccessFs::from_write(ABI::V3);
    let restrict = || {
        Ruleset::default()
            .handle_access(writes)?
            .create()?
            .add_rules(path_beneath_rules(open, writes))?
            .restrict_self()
    };
    let status = restrict()
        .map_err(|error| Error::execution(format!("cannot confine the rehearsal: {error}")))?;
    if status.ruleset == RulesetStatus::NotEnforced {
        complain(
            "Warning: this kernel has no Landlock, so a function or TRANSFORM script that writes files by itself can change real ones.",
        );
    }
    Ok(())
}
