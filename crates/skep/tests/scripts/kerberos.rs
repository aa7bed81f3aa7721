//! A Kerberos realm on loopback, for the tests of servers that demand a ticket.

use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

use crate::sandbox::repository;
use crate::servers::{Server, conda_program, free_port};

pub const REALM: &str = "SKEP.TEST";

pub struct Kdc {
    _server: Server,
    folder: TempDir,
}

impl Kdc {
    /// The first principal is the user, who is logged in. The others are services, such as `hdfs/localhost`.
    pub fn start(principals: &[&str]) -> Self {
        conda_program("krb5", "kinit");
        let folder = TempDir::new().unwrap();
        let mut command = Command::new(repository().join("tests/servers/kdc"));
        command.arg(folder.path()).arg(free_port().to_string()).args(principals);
        Self {
            _server: Server::start(&mut command).wait_for_log("Waiting for connections"),
            folder,
        }
    }

    /// Holds the keys of all principals.
    pub fn keytab(&self) -> String {
        self.folder.path().join("keytab").display().to_string()
    }

    /// For a server, or for a client that has no ticket.
    pub fn realm_variables(&self) -> [(&'static str, PathBuf); 2] {
        self.variables("no-tickets")
    }

    /// For a client that has the user's ticket.
    pub fn user_variables(&self) -> [(&'static str, PathBuf); 2] {
        self.variables("tickets")
    }

    fn variables(&self, cache: &str) -> [(&'static str, PathBuf); 2] {
        [("KRB5_CONFIG", "krb5.conf"), ("KRB5CCNAME", cache)]
            .map(|(name, file)| (name, self.folder.path().join(file)))
    }
}
