//! HDFS, through its own protocol.

use std::io::{self, ErrorKind, Read};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use futures::{StreamExt, TryStreamExt, stream};
use hadoop_native::security::user::User;
use hdfs_native::acl::FsAction;
use hdfs_native::client::FileStatus;
use hdfs_native::file::{FileReader, FileWriter};
use hdfs_native::{Client, ClientBuilder, HdfsError, WriteOptions};
use skep_files::{
    Change, Chunks, Config, Entry, File, Kind, Object, Owner, Status, Store, Usage, inside,
};

use crate::runtime::{self, wait};
use crate::{next_piece, unreachable, unsupported};

const USUAL_PORT: u16 = 8020;
const WRITE_PIECE: usize = 1 << 20;

/// Hadoop's own make a mistyped address wait for minutes.
const DEFAULTS: [(&str, &str); 2] =
    [("dfs.client.failover.max.attempts", "3"), ("ipc.client.connect.timeout", "5000")];

pub struct Hdfs {
    client: Client,
    /// For messages.
    address: Arc<str>,
    user: String,
}

impl Hdfs {
    pub fn new(scheme: &str, authority: &str, config: &Config) -> io::Result<Self> {
        let is_service = config.contains_key(&format!("dfs.ha.namenodes.{authority}"));
        let authority = match config.get(&format!("dfs.namenode.rpc-address.{authority}")) {
            _ if scheme != "hdfs" || is_service || authority.contains(':') => authority.to_owned(),
            Some(only_node) => only_node.clone(),
            None => format!("{authority}:{USUAL_PORT}"),
        };
        let address = format!("{scheme}://{authority}");
        let defaults = DEFAULTS.map(|(name, value)| (name.to_owned(), value.to_owned()));
        let client = ClientBuilder::new()
            .with_url(&address)
            // The site files are in `config` already, with their includes and variables.
            .with_config_dir("/dev/null")
            .with_config(defaults.into_iter().chain(config.clone()))
            .with_io_runtime(runtime::handle()?)
            .build()
            .map_err(|error| explain(error, &address))?;
        let is_secure =
            config.get("hadoop.security.authentication").is_some_and(|it| it != "simple");
        let names = User::get_user_info(None, is_secure);
        let user = names.effective_user.or(names.real_user).unwrap_or_default();
        Ok(Self { client, address: address.into(), user })
    }

    fn call<T: Send + 'static, F: Future<Output = hdfs_native::Result<T>> + Send + 'static>(
        &self,
        path: &Path,
        work: impl FnOnce(Client, String) -> F,
    ) -> io::Result<T> {
        self.finish(work(self.client.clone(), name(path)?))
    }

    fn finish<T: Send + 'static>(
        &self,
        work: impl Future<Output = hdfs_native::Result<T>> + Send + 'static,
    ) -> io::Result<T> {
        let address = self.address.clone();
        wait(async move { work.await.map_err(|error| explain(error, &address)) })
    }

    fn pour(&self, mut file: FileWriter, content: &mut dyn Read) -> io::Result<()> {
        loop {
            let piece = next_piece(content, WRITE_PIECE)?;
            if piece.is_empty() {
                return self.finish(async move { file.close().await });
            }
            file = self.finish(async move { file.write_bytes(piece).await.map(|_| file) })?;
        }
    }
}

impl Store for Hdfs {
    fn status(&self, path: &Path) -> io::Result<Option<Status>> {
        match self.call(path, async |client, name| client.get_file_info(&name).await) {
            Err(error)
                if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                Ok(None)
            }
            found => Ok(Some(describe(found?))),
        }
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<Entry>> {
        let found =
            match self.call(folder, async |client, name| client.list_status(&name, false).await) {
                Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
                found => found?,
            };
        let own = name(folder)?;
        let entry = |found: FileStatus| match found.path.rsplit_once('/') {
            Some((_, name)) if found.path != own => {
                Ok(Entry { path: folder.join(name), status: describe(found) })
            }
            _ => Err(ErrorKind::NotADirectory.into()),
        };
        found.into_iter().map(entry).collect()
    }

    fn open(&self, path: &Path) -> io::Result<File> {
        let file = self.call(path, async |client, name| client.read(&name).await)?;
        Ok(File::of_object(Arc::new(Blocks(file.into()))))
    }

    fn write(&self, path: &Path, content: &mut dyn Read) -> io::Result<()> {
        let options = WriteOptions::default().permission(0o666).overwrite(true);
        self.pour(
            self.call(path, async |client, name| client.create(&name, options).await)?,
            content,
        )
    }

    fn append(&self, path: &Path, content: &mut dyn Read) -> io::Result<()> {
        match self.call(path, async |client, name| client.append(&name).await) {
            Err(error) if error.kind() == ErrorKind::NotFound => self.write(path, content),
            file => self.pour(file?, content),
        }
    }

    fn make_folder(&self, path: &Path) -> io::Result<()> {
        self.call(path, async |client, name| client.mkdirs(&name, 0o777, true).await)
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        let to = name(to)?;
        self.call(from, async move |client, name| client.rename(&name, &to, false).await)
    }

    fn erase(&self, path: &Path) -> io::Result<()> {
        self.call(path, async |client, name| client.delete(&name, true).await.map(drop))
    }

    fn remove_folder(&self, path: &Path) -> io::Result<()> {
        if !self.status(path)?.ok_or(ErrorKind::NotFound)?.is_folder() {
            return Err(ErrorKind::NotADirectory.into());
        }
        self.call(path, async |client, name| client.delete(&name, false).await.map(drop))
    }

    fn change(&self, path: &Path, change: &Change) -> io::Result<()> {
        match *change {
            Change::Mode(mode) => self.call(path, async move |client, name| {
                client.set_permission(&name, mode & 0o1777).await
            }),
            Change::Owner { user, group } => {
                let [user, group] = [user, group].map(|name| name.map(str::to_owned));
                self.call(path, async move |client, name| {
                    client.set_owner(&name, user.as_deref(), group.as_deref()).await
                })
            }
            Change::Copies(copies) => self.call(path, async move |client, name| {
                client.set_replication(&name, copies).await.map(drop)
            }),
            Change::Times { modified, accessed } => self.call(path, async move |client, name| {
                client.set_times(&name, modified as u64, accessed as u64).await
            }),
        }
    }

    fn may(&self, path: &Path, write: bool) -> io::Result<bool> {
        let action = if write { FsAction::Write } else { FsAction::Read };
        match self.call(path, async move |client, name| client.check_access(&name, action).await) {
            Err(error) if error.kind() == ErrorKind::PermissionDenied => Ok(false),
            outcome => outcome.map(|()| true),
        }
    }

    fn usage(&self, path: &Path) -> io::Result<Option<Usage>> {
        let summary =
            self.call(path, async |client, name| client.get_content_summary(&name).await)?;
        // No quota is -1.
        let quota = |quota: u64| (quota.cast_signed() >= 0).then_some(quota);
        Ok(Some(Usage {
            folders: summary.directory_count,
            files: summary.file_count,
            bytes: summary.length,
            space: summary.space_consumed,
            name_quota: quota(summary.quota),
            space_quota: quota(summary.space_quota),
        }))
    }

    fn user(&self) -> String {
        self.user.clone()
    }
}

struct Blocks(Arc<FileReader>);

impl Object for Blocks {
    fn length(&self) -> u64 {
        self.0.file_length() as u64
    }

    fn read(&self, range: Range<u64>) -> Chunks {
        let (file, start, end) = (self.0.clone(), range.start as usize, range.end as usize);
        let bytes = stream::once(async move { file.read_range_stream(start, end - start) });
        let failure = |error: HdfsError| {
            // A list of all that is known about each data node follows the cause.
            let text = error.to_string();
            let cause = text.split(": [").next().unwrap_or_default();
            io::Error::other(format!("no data node gives its bytes: {cause}"))
        };
        runtime::chunks(bytes.flatten().map_err(failure))
    }
}

fn name(path: &Path) -> io::Result<String> {
    Ok(format!("/{}", inside(path).to_str().ok_or(ErrorKind::InvalidFilename)?))
}

fn describe(found: FileStatus) -> Status {
    Status {
        kind: if found.isdir { Kind::Folder } else { Kind::File },
        is_link: false,
        length: found.length as u64,
        modified: found.modification_time as i64,
        accessed: found.access_time as i64,
        // The higher bits tell of access lists and encryption.
        mode: u32::from(found.permission) & 0o1777,
        owner: Owner::Named(found.owner),
        group: Owner::Named(found.group),
        copies: found.replication.unwrap_or_default(),
        block_size: found.blocksize.unwrap_or_default(),
    }
}

fn explain(error: HdfsError, address: &str) -> io::Error {
    // The name node sends its stack trace along.
    let brief = |kind, text: &str| io::Error::new(kind, text.lines().next().unwrap_or_default());
    let no_login = |cause: &str| {
        let advice = "run kinit, and see that hadoop.security.authentication is kerberos";
        brief(
            ErrorKind::PermissionDenied,
            &format!("cannot log in to {address} with Kerberos; {advice}: {cause}"),
        )
    };
    let too_old = || {
        unsupported(&format!("{address} is no name node of Hadoop 2 or later, and an older one"))
    };
    match error {
        HdfsError::FileNotFound(_) => {
            io::Error::new(ErrorKind::NotFound, "No such file or directory")
        }
        HdfsError::AlreadyExists(text) => brief(ErrorKind::AlreadyExists, &text),
        HdfsError::PermissionDenied(text) if text.contains("is not a directory") => {
            brief(ErrorKind::NotADirectory, &text)
        }
        HdfsError::PermissionDenied(text) => brief(ErrorKind::PermissionDenied, &text),
        HdfsError::UnsupportedFeature(text) if text.contains("encryption zone") => {
            unsupported("it is in an encrypted zone, which")
        }
        HdfsError::InvalidArgument(text) if text.contains("rename across") => {
            brief(ErrorKind::CrossesDevices, &text)
        }
        HdfsError::IOError(cause) if cause.kind() == ErrorKind::UnexpectedEof => unreachable(
            address,
            "it hangs up; if it is older than Hadoop 2, that is not supported by skep",
        ),
        HdfsError::IOError(cause) => unreachable(address, &cause.to_string()),
        HdfsError::GSSAPIError(.., text) | HdfsError::SASLError(text) => no_login(&text),
        HdfsError::NoSASLMechanism => no_login("there is no ticket"),
        HdfsError::InvalidRPCResponse(_) => too_old(),
        HdfsError::RPCError(class, text) | HdfsError::FatalRPCError(class, text) => {
            match class.rsplit(['.', '$']).next().unwrap_or_default() {
                "PathIsNotEmptyDirectoryException" => brief(ErrorKind::DirectoryNotEmpty, &text),
                "ParentNotDirectoryException" => brief(ErrorKind::NotADirectory, &text),
                "StandbyException" => unreachable(address, "none of its name nodes is active"),
                "VersionMismatch" | "RpcNoSuchProtocolException" => too_old(),
                _ if text.contains("SIMPLE authentication is not enabled") => no_login(&text),
                _ => brief(ErrorKind::Other, &text),
            }
        }
        other => brief(ErrorKind::Other, &other.to_string()),
    }
}
