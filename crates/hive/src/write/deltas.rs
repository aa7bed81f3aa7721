//! Gives the staged files of a write to a transactional table the folder and the names that Hive expects.
//! New rows stay plain files, as Hive's own `LOAD DATA` leaves them.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use skep_base::{Error, Result};
use skep_columnar::Orc;
use skep_storage::{Attempt, children, make_folder, rename};

use super::commit::Piece;
use super::target::Target;
use crate::tables::bucket_of;
use crate::tables::snapshot::{self, COMMIT_MARK, Kind, VERSION_FILE, Writes};

/// Counts the statements of one commit that write to each table or partition.
#[derive(Default)]
pub(super) struct Deltas(HashMap<(PathBuf, bool), u32>);

impl Deltas {
    /// Moves the files of `piece`, which is bound for `folder`, into a base or a delta within its staged folder.
    pub fn wrap(&mut self, target: &Target, piece: &Piece, folder: &Path) -> Result<()> {
        let files = children(&piece.staged)?;
        if files.is_empty() && !target.overwrite {
            return Ok(());
        }
        let write = target.write.map_or_else(|| snapshot::next_write(folder), Ok)?;
        let kind = match (target.deletes, target.overwrite) {
            (true, _) => Kind::DeleteDelta,
            (false, true) => Kind::Base,
            (false, false) => Kind::Delta,
        };
        let statements = self.0.entry((folder.to_owned(), target.deletes)).or_default();
        let statement = (kind != Kind::Base).then_some(*statements);
        *statements += 1;
        let delta =
            piece.staged.join(Writes { kind, first: write, last: write, statement }.to_string());
        make_folder(&delta)?;
        let has_row_ids = snapshot::has_row_ids(&target.table);
        // A row's id holds the number in the name of its file.
        let needs_names = has_row_ids && files.iter().any(|file| bucket_of(file).is_none());
        for (position, file) in files.iter().enumerate() {
            let is_loaded = has_row_ids && piece.rows.is_none() && !target.deletes;
            if is_loaded && Orc::holds_events(file) {
                return Err(Error::semantic(
                    "LOAD DATA cannot take the files of a transactional table",
                ));
            }
            let name = match bucket_of(file) {
                Some(bucket) if target.deletes => format!("bucket_{bucket:05}").into(),
                _ if needs_names => format!("{position:06}_0").into(),
                _ => file.file_name().unwrap_or_default().to_owned(),
            };
            rename(file, &delta.join(name))?;
        }
        let version = has_row_ids.then_some((VERSION_FILE, "2"));
        for (name, text) in version.into_iter().chain([(COMMIT_MARK, "")]) {
            fs::write(delta.join(name), text).attempt("write", &delta)?;
        }
        Ok(())
    }
}
