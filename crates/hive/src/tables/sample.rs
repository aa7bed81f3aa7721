//! The files that a `TABLESAMPLE` reads.

use std::path::Path;

use skep_base::Result;
use skep_engine::plan::ScanPart;
use skep_storage::data_files;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sample {
    Bytes(u64),
    Percent(f64),
    Rows(u64),
    /// The files that can hold rows of bucket `bucket`, counted from 1, out of `of`.
    BucketFiles {
        bucket: u64,
        of: u64,
    },
}

impl Sample {
    /// Narrows a table's or partition's folder to some of its files. Like Hive, it samples by size in whole pieces.
    pub(super) fn narrow(self, part: ScanPart, buckets: Option<u32>) -> Result<Vec<ScanPart>> {
        let mut files = data_files(&part.path)?;
        let total: u64 = files.iter().map(|file| file.length).sum();
        let mut keep_first = |wanted: f64| {
            let mut taken = 0;
            files.retain(|file| {
                let is_wanted = (taken as f64) < wanted;
                taken += file.length;
                is_wanted
            });
        };
        match (self, buckets.map(u64::from)) {
            (Sample::Bytes(bytes), _) => keep_first(bytes as f64),
            (Sample::Percent(percent), _) => keep_first(total as f64 * percent / 100.0),
            (Sample::BucketFiles { bucket, of }, Some(count))
                if count.max(of).is_multiple_of(count.min(of)) =>
            {
                let stride = count.min(of);
                files.retain(|file| {
                    bucket_of(&file.path)
                        .is_none_or(|number| (u64::from(number) + 1) % stride == bucket % stride)
                });
            }
            _ => return Ok(vec![part]),
        }
        Ok(files.into_iter().map(|file| ScanPart { path: file.path, ..part.clone() }).collect())
    }
}

/// The bucket that a name such as `000003_0_copy_1` tells.
pub(crate) fn bucket_of(file: &Path) -> Option<u32> {
    let (number, attempt) = file.file_name()?.to_str()?.split_once('_')?;
    attempt.starts_with(|first: char| first.is_ascii_digit()).then(|| number.parse().ok())?
}
