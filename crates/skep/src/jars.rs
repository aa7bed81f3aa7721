//! The jars that users' Java code sees: `skep classpath` prints them, and `skep bundle` packs them.

use std::fs::File;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use clap::{Args, ValueEnum};
use skep_base::{Context, Result};
use skep_files::Attempt;
use skep_usercode::jvm::{Api, cache_folder};

use crate::terminal::{self, Terminal};

#[derive(Clone, Copy, ValueEnum)]
enum Owner {
    Hive,
    Pig,
    Hbase,
}

impl Owner {
    fn api(self) -> Api {
        match self {
            Self::Hive => Api::Hive,
            Self::Pig => Api::Pig,
            Self::Hbase => Api::HBase,
        }
    }
}

#[derive(Args)]
pub struct ClassPath {
    /// Whose jars to print
    #[arg(default_value = "hive")]
    of: Owner,
}

#[derive(Args)]
pub struct Bundle {
    /// The tar file to make. On the other host, unpack it in ~/.cache, or in XDG_CACHE_HOME
    file: PathBuf,
    /// Whose jars to pack
    #[arg(default_values = ["hive", "pig"])]
    of: Vec<Owner>,
}

fn context() -> Context {
    Context::new(Arc::new(Terminal::default()))
}

/// In the form that `javac -cp` takes.
pub fn class_path(arguments: ClassPath) -> Result<ExitCode> {
    let jars = arguments.of.api().class_path(&context())?;
    let jars: Vec<_> = jars.iter().map(|jar| jar.to_string_lossy()).collect();
    Ok(terminal::show(&format!("{}\n", jars.join(":"))))
}

pub fn bundle(Bundle { file, of }: Bundle) -> Result<ExitCode> {
    let folders =
        of.iter().map(|owner| owner.api().fetched(&context())).collect::<Result<Vec<_>>>()?;
    let cache = cache_folder()?;
    let pack = |target: File| {
        let mut archive = tar::Builder::new(target);
        archive.mode(tar::HeaderMode::Deterministic);
        for folder in &folders {
            archive.append_dir_all(folder.strip_prefix(&cache).unwrap_or(folder), folder)?;
        }
        archive.finish()
    };
    let target = File::create_new(&file).attempt("make", &file)?;
    pack(target).attempt("write", &file).inspect_err(|_| _ = std::fs::remove_file(&file))?;
    let name = file.file_name().unwrap_or_default().display();
    Ok(terminal::show(&format!(
        "On the host with no network: mkdir -p ~/.cache && tar -xf {name} -C ~/.cache\n"
    )))
}
