//! The names of table and partition properties that Hive itself keeps.

pub const COMMENT: &str = "comment";
pub const EXTERNAL: &str = "EXTERNAL";
pub const LAST_DDL_TIME: &str = "transient_lastDdlTime";
/// The class of `STORED BY`.
pub const STORAGE_HANDLER: &str = "storage_handler";
/// `TRUE` where the sort columns start with all the bucket columns.
pub const SORTED_BY_BUCKET_COLUMNS: &str = "SORTBUCKETCOLSPREFIX";
pub const TRANSACTIONAL: &str = "transactional";
pub const TRANSACTION_KIND: &str = "transactional_properties";

pub const FILES: &str = "numFiles";
pub const ERASURE_CODED_FILES: &str = "numFilesErasureCoded";
pub const FILE_BYTES: &str = "totalSize";
pub const ROWS: &str = "numRows";
pub const RAW_BYTES: &str = "rawDataSize";
/// JSON that says which statistics still describe the data.
pub const STATISTICS_ACCURATE: &str = "COLUMN_STATS_ACCURATE";
