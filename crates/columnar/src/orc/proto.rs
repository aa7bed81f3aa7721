//! The parts of ORC's Protocol Buffers messages that skep uses. Text is held as bytes where Hive may have
//! written some that is not UTF-8.

use prost::Message;

#[derive(Clone, PartialEq, Message)]
pub struct PostScript {
    #[prost(uint64, optional, tag = "1")]
    pub footer_length: Option<u64>,
    #[prost(int32, optional, tag = "2")]
    pub compression: Option<i32>,
    #[prost(uint64, optional, tag = "3")]
    pub block_size: Option<u64>,
    #[prost(uint32, repeated, tag = "4")]
    pub version: Vec<u32>,
    #[prost(uint64, optional, tag = "5")]
    pub metadata_length: Option<u64>,
    #[prost(uint32, optional, tag = "6")]
    pub writer_version: Option<u32>,
    #[prost(string, optional, tag = "8000")]
    pub magic: Option<String>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Footer {
    #[prost(uint64, optional, tag = "1")]
    pub header_length: Option<u64>,
    #[prost(uint64, optional, tag = "2")]
    pub content_length: Option<u64>,
    #[prost(message, repeated, tag = "3")]
    pub stripes: Vec<Stripe>,
    #[prost(message, repeated, tag = "4")]
    pub types: Vec<Type>,
    #[prost(message, repeated, tag = "5")]
    pub metadata: Vec<UserMetadata>,
    #[prost(uint64, optional, tag = "6")]
    pub rows: Option<u64>,
    #[prost(message, repeated, tag = "7")]
    pub statistics: Vec<Statistics>,
    #[prost(uint32, optional, tag = "8")]
    pub stride: Option<u32>,
    #[prost(uint32, optional, tag = "9")]
    pub writer: Option<u32>,
    #[prost(bytes = "vec", optional, tag = "10")]
    pub encryption: Option<Vec<u8>>,
    #[prost(int32, optional, tag = "11")]
    pub calendar: Option<i32>,
    #[prost(string, optional, tag = "12")]
    pub software_version: Option<String>,
}

pub const HYBRID_CALENDAR: i32 = 1;
pub const PROLEPTIC_CALENDAR: i32 = 2;

#[derive(Clone, PartialEq, Message)]
pub struct UserMetadata {
    #[prost(string, optional, tag = "1")]
    pub name: Option<String>,
    #[prost(bytes = "vec", optional, tag = "2")]
    pub value: Option<Vec<u8>>,
}

#[derive(Clone, Copy, PartialEq, Message)]
pub struct Stripe {
    #[prost(uint64, required, tag = "1")]
    pub offset: u64,
    #[prost(uint64, required, tag = "2")]
    pub index_length: u64,
    #[prost(uint64, required, tag = "3")]
    pub data_length: u64,
    #[prost(uint64, required, tag = "4")]
    pub footer_length: u64,
    #[prost(uint64, required, tag = "5")]
    pub rows: u64,
}

#[derive(Clone, PartialEq, Message)]
pub struct Type {
    #[prost(int32, required, tag = "1")]
    pub kind: i32,
    #[prost(uint32, repeated, tag = "2")]
    pub children: Vec<u32>,
    #[prost(string, repeated, tag = "3")]
    pub names: Vec<String>,
    #[prost(uint32, optional, tag = "4")]
    pub length: Option<u32>,
    #[prost(uint32, optional, tag = "5")]
    pub precision: Option<u32>,
    #[prost(uint32, optional, tag = "6")]
    pub scale: Option<u32>,
}

#[derive(Clone, PartialEq, Message)]
pub struct StripeFooter {
    #[prost(message, repeated, tag = "1")]
    pub streams: Vec<Stream>,
    #[prost(message, repeated, tag = "2")]
    pub encodings: Vec<Encoding>,
    #[prost(string, optional, tag = "3")]
    pub time_zone: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Message)]
pub struct Stream {
    #[prost(int32, required, tag = "1")]
    pub kind: i32,
    #[prost(uint32, required, tag = "2")]
    pub column: u32,
    #[prost(uint64, required, tag = "3")]
    pub length: u64,
}

pub const PRESENT: i32 = 0;
pub const DATA: i32 = 1;
pub const LENGTH: i32 = 2;
pub const DICTIONARY_DATA: i32 = 3;
pub const SECONDARY: i32 = 5;
pub const ROW_INDEX: i32 = 6;

#[derive(Clone, Copy, PartialEq, Message)]
pub struct Encoding {
    #[prost(int32, required, tag = "1")]
    pub kind: i32,
    #[prost(uint32, optional, tag = "2")]
    pub dictionary_size: Option<u32>,
}

pub const DIRECT: i32 = 0;
pub const DICTIONARY: i32 = 1;
pub const DIRECT_V2: i32 = 2;
pub const DICTIONARY_V2: i32 = 3;

#[derive(Clone, PartialEq, Message)]
pub struct RowIndex {
    #[prost(message, repeated, tag = "1")]
    pub entries: Vec<IndexEntry>,
}

#[derive(Clone, PartialEq, Message)]
pub struct IndexEntry {
    #[prost(uint64, repeated, tag = "1")]
    pub positions: Vec<u64>,
    #[prost(message, optional, tag = "2")]
    pub statistics: Option<Statistics>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Metadata {
    #[prost(message, repeated, tag = "1")]
    pub stripes: Vec<StripeStatistics>,
}

#[derive(Clone, PartialEq, Message)]
pub struct StripeStatistics {
    #[prost(message, repeated, tag = "1")]
    pub columns: Vec<Statistics>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Statistics {
    #[prost(uint64, optional, tag = "1")]
    pub count: Option<u64>,
    #[prost(message, optional, tag = "2")]
    pub integers: Option<Integers>,
    #[prost(message, optional, tag = "3")]
    pub doubles: Option<Doubles>,
    #[prost(message, optional, tag = "4")]
    pub strings: Option<Strings>,
    #[prost(message, optional, tag = "5")]
    pub booleans: Option<Booleans>,
    #[prost(message, optional, tag = "6")]
    pub decimals: Option<Decimals>,
    #[prost(message, optional, tag = "7")]
    pub dates: Option<Dates>,
    #[prost(message, optional, tag = "8")]
    pub binaries: Option<Binaries>,
    #[prost(message, optional, tag = "9")]
    pub timestamps: Option<Timestamps>,
    #[prost(bool, optional, tag = "10")]
    pub has_null: Option<bool>,
}

#[derive(Clone, Copy, PartialEq, Message)]
pub struct Integers {
    #[prost(sint64, optional, tag = "1")]
    pub least: Option<i64>,
    #[prost(sint64, optional, tag = "2")]
    pub greatest: Option<i64>,
    #[prost(sint64, optional, tag = "3")]
    pub sum: Option<i64>,
}

#[derive(Clone, Copy, PartialEq, Message)]
pub struct Doubles {
    #[prost(double, optional, tag = "1")]
    pub least: Option<f64>,
    #[prost(double, optional, tag = "2")]
    pub greatest: Option<f64>,
    #[prost(double, optional, tag = "3")]
    pub sum: Option<f64>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Strings {
    #[prost(bytes = "vec", optional, tag = "1")]
    pub least: Option<Vec<u8>>,
    #[prost(bytes = "vec", optional, tag = "2")]
    pub greatest: Option<Vec<u8>>,
    #[prost(sint64, optional, tag = "3")]
    pub total_length: Option<i64>,
    #[prost(bytes = "vec", optional, tag = "4")]
    pub lower_bound: Option<Vec<u8>>,
    #[prost(bytes = "vec", optional, tag = "5")]
    pub upper_bound: Option<Vec<u8>>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Booleans {
    #[prost(uint64, repeated, tag = "1")]
    pub true_count: Vec<u64>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Decimals {
    #[prost(bytes = "vec", optional, tag = "1")]
    pub least: Option<Vec<u8>>,
    #[prost(bytes = "vec", optional, tag = "2")]
    pub greatest: Option<Vec<u8>>,
}

#[derive(Clone, Copy, PartialEq, Message)]
pub struct Dates {
    #[prost(sint32, optional, tag = "1")]
    pub least: Option<i32>,
    #[prost(sint32, optional, tag = "2")]
    pub greatest: Option<i32>,
}

#[derive(Clone, Copy, PartialEq, Message)]
pub struct Binaries {
    #[prost(sint64, optional, tag = "1")]
    pub total_length: Option<i64>,
}

/// Milliseconds on the wall clock, rounded down.
#[derive(Clone, Copy, PartialEq, Message)]
pub struct Timestamps {
    #[prost(sint64, optional, tag = "3")]
    pub least: Option<i64>,
    #[prost(sint64, optional, tag = "4")]
    pub greatest: Option<i64>,
}
