//! Users' own code: the resources that a session adds, Java functions, and the scripts of `TRANSFORM`.

pub mod functions;
pub(crate) mod handlers;
pub mod java_built_ins;
pub mod resources;
pub(crate) mod tables;
pub mod transform;

use crate::Session;

/// The settings that a task would find in its job's configuration.
pub(crate) fn job_settings(session: &Session) -> Vec<(String, String)> {
    let settings = &session.settings;
    settings
        .names(false)
        .filter_map(|name| Some((name.to_owned(), settings.expanded(name)?)))
        .collect()
}
