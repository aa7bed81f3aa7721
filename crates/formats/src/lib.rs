//! Bytes to batches and back.

mod codec;
mod delimited;
mod format;
mod properties;
pub mod text;

pub use codec::Codec;
pub use delimited::{ALLOW_DELIMITERS_SETTING, Delimited};
pub use format::{Batches, Format, ReadRequest, RowFilter, RowWriter, Split};
pub use properties::Properties;
pub use text::{TextFormat, TextOptions};
