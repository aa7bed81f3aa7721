//! What every other crate shares: errors, source positions, and the context of a session.

mod context;
mod error;
mod secret;
mod source;

pub use context::{Console, Context};
pub use error::{Error, ErrorKind, Result};
pub use secret::{mask_script, mask_setting, mask_text};
pub use source::{Source, Span, did_you_mean};
