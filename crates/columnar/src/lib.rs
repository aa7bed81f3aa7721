//! The formats that carry their own schema: ORC, Parquet and Avro.

mod arrays;
mod avro;
mod calendar;
mod clock;
mod convert;
mod digits;
mod options;
mod orc;
mod parquet;
mod source;
mod varint;

pub use self::avro::Avro;
pub use self::orc::Orc;
pub use self::parquet::Parquet;
