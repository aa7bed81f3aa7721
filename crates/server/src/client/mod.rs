//! A client of any HiveServer2, or of a service in its own process.

mod cells;
mod channel;
mod url;

use std::time::Duration;

use skep_base::{Cancel, Error, Result};
use skep_hive::Settings;

pub use self::cells::Cell;
use self::channel::Channel;
pub use self::channel::Login;
pub use self::url::Url;
use crate::messages::*;
use crate::service::Peer;
use crate::{Options, Service};

const FETCH_ROWS: i64 = 10_000;

/// It closes its session when it is dropped.
pub struct Client {
    channel: Channel,
    session: SessionHandle,
}

/// A statement that has finished, and whose rows can be fetched. It is closed when it is dropped.
pub struct Statement<'a> {
    channel: &'a mut Channel,
    handle: OperationHandle,
    columns: Vec<ColumnDescription>,
}

impl Client {
    pub fn connect(url: &Url, login: &Login) -> Result<Client> {
        let mut client = Err(Error::execution("the URL names no host"));
        for (host, port) in &url.hosts {
            client = client.or_else(|_| {
                let opened = Channel::open(url, (host, *port), login)
                    .and_then(|channel| Client::open(channel, url, login));
                opened.map_err(|error| {
                    Error::execution(format!("Could not open a session on {host}:{port}: {error}"))
                })
            });
        }
        client
    }

    /// Runs the statements itself, in the URL's database and with its settings and variables.
    pub fn in_process(settings: Settings, url: &Url) -> Result<Client> {
        let service = Service::new(Options {
            settings,
            password: None,
            most_sessions: 1,
            idle_session: Duration::MAX,
            idle_result: Duration::MAX,
            most_result_bytes: 1 << 30,
        });
        let login = Login { user: String::new(), password: String::new() };
        Client::open(Channel::InProcess(service.into(), Peer::default()), url, &login)
    }

    fn open(mut channel: Channel, url: &Url, login: &Login) -> Result<Client> {
        let has_no_login = url.is("auth", "noSasl");
        let open = OpenSession {
            protocol: NEWEST_PROTOCOL,
            user: has_no_login.then(|| login.user.clone()),
            password: has_no_login.then(|| login.password.clone()),
            configuration: url.configuration.clone(),
            ..OpenSession::default()
        };
        let opened: Opened = channel.call("OpenSession", &open)?;
        check(opened.status)?;
        Ok(Client { channel, session: opened.session.unwrap_or_default() })
    }

    /// Gives `log` the server's lines while it waits, and cancels the statement if `cancel` is thrown.
    pub fn execute(
        &mut self,
        text: &str,
        cancel: &Cancel,
        log: &mut dyn FnMut(&str),
    ) -> Result<Statement<'_>> {
        cancel.check()?;
        let execute = Execute {
            session: self.session.clone(),
            statement: text.to_owned(),
            is_asynchronous: true,
            ..Execute::default()
        };
        let started: Started = self.channel.call("ExecuteStatement", &execute)?;
        check(started.status)?;
        let handle = started.operation.unwrap_or_default();
        let mut statement = Statement { channel: &mut self.channel, handle, columns: Vec::new() };
        if statement.wait(cancel, log)? {
            let described: Described = statement.call("GetResultSetMetadata")?;
            check(described.status)?;
            statement.columns = described.schema.unwrap_or_default().columns;
        }
        Ok(statement)
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        let close = OnSession { session: self.session.clone(), ..OnSession::default() };
        // A server that cannot be reached frees the session by itself.
        _ = self.channel.call::<Done>("CloseSession", &close);
    }
}

impl Statement<'_> {
    fn call<R: skep_rpc::Wire>(&mut self, method: &str) -> Result<R> {
        self.channel
            .call(method, &OnOperation { operation: self.handle.clone(), ..OnOperation::default() })
    }

    /// Tells whether there is a result. The server holds each call for a while, so the loop needs no pause.
    fn wait(&mut self, cancel: &Cancel, log: &mut dyn FnMut(&str)) -> Result<bool> {
        loop {
            if cancel.is_cancelled() {
                self.call::<Done>("CancelOperation")?;
                return Err(Cancel::error());
            }
            let progress: Progress = self.call("GetOperationStatus")?;
            check(progress.status.clone())?;
            self.read_log(log);
            if progress.state == Some(state::FINISHED) {
                return Ok(progress.has_results.unwrap_or(self.handle.has_results));
            }
            progress.failure().map_or(Ok(()), check)?;
        }
    }

    /// A server may keep no log, which is no fault of the statement's.
    pub fn read_log(&mut self, log: &mut dyn FnMut(&str)) {
        let columns = self.fetch_columns(FETCH_LOG).unwrap_or_default();
        for lines in columns.iter().filter_map(|column| column.strings.as_ref()) {
            lines.values.iter().for_each(|line| log(&String::from_utf8_lossy(line)));
        }
    }

    fn fetch_columns(&mut self, kind: i16) -> Result<Vec<Column>> {
        let fetch = Fetch {
            operation: self.handle.clone(),
            most_rows: FETCH_ROWS,
            kind,
            ..Fetch::default()
        };
        let fetched: Fetched = self.channel.call("FetchResults", &fetch)?;
        check(fetched.status)?;
        Ok(fetched.rows.unwrap_or_default().columns)
    }

    /// None where the statement has no result.
    pub fn headings(&self) -> Vec<String> {
        self.columns.iter().map(|column| column.name.clone()).collect()
    }

    /// The next rows, or none at the end.
    pub fn fetch(&mut self) -> Result<Vec<Vec<Cell>>> {
        let columns = self.fetch_columns(0)?;
        let mut columns: Vec<_> = columns
            .iter()
            .zip(&self.columns)
            .map(|(column, about)| cells::cells(column, about).into_iter())
            .collect();
        let count = columns.first().map_or(0, ExactSizeIterator::len);
        Ok((0..count)
            .map(|_| columns.iter_mut().map(|cells| cells.next().flatten()).collect())
            .collect())
    }
}

impl Drop for Statement<'_> {
    fn drop(&mut self) {
        // If this fails, so does the next call.
        _ = self.call::<Done>("CloseOperation");
    }
}

fn check(status: Status) -> Result<()> {
    if status.code < ERROR_STATUS {
        return Ok(());
    }
    let message = status.message.unwrap_or_else(|| "the statement was stopped".to_owned());
    let (state, code) =
        (status.sql_state.unwrap_or_default(), status.error_code.unwrap_or_default());
    Err(Error::execution(format!("{message} (state={state},code={code})")))
}
