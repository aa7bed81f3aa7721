//! The server's ports, and a thread for each connection.

use std::net::{IpAddr, SocketAddr, TcpListener, TcpStream};
use std::path::Path;
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use rustls::ServerConfig;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use skep_base::{Console, Error, Result};

use crate::{Service, binary, http};

/// On each port. Further clients are turned away.
const MOST_CONNECTIONS: usize = 1000;
/// The time that a client has to give its password.
pub(crate) const LOGIN_PATIENCE: Duration = Duration::from_secs(30);
const TIDYING: Duration = Duration::from_millis(200);

pub struct Endpoints {
    pub host: IpAddr,
    pub port: u16,
    pub http_port: Option<u16>,
    pub tls: Option<Arc<ServerConfig>>,
}

pub struct Listening {
    service: Arc<Service>,
    pub binary: SocketAddr,
    pub http: Option<SocketAddr>,
}

/// Serves one connection until it ends. An error is for the server's log.
type Transport = fn(&Arc<Service>, TcpStream, Option<Arc<ServerConfig>>) -> Result<(), String>;

impl Listening {
    /// `console` is told of the connections that are refused.
    pub fn start(
        service: Service,
        endpoints: &Endpoints,
        console: Arc<dyn Console>,
    ) -> Result<Listening> {
        // Each session holds several files. If the limit stays low, the sessions past it say so.
        let most_files = getrlimit(Resource::Nofile).maximum;
        _ = setrlimit(Resource::Nofile, Rlimit { current: most_files, maximum: most_files });
        let service = Arc::new(service);
        let listen = |port, transport: Transport| {
            let address = SocketAddr::new(endpoints.host, port);
            let (service, tls, console) = (service.clone(), endpoints.tls.clone(), console.clone());
            let start = || {
                let listener = TcpListener::bind(address)?;
                let bound = listener.local_addr()?;
                thread::Builder::new()
                    .spawn(move || accept(&listener, transport, &service, &tls, &console))?;
                Ok(bound)
            };
            start().map_err(|error: std::io::Error| {
                Error::execution(format!("cannot listen on {address}: {error}"))
            })
        };
        let binary = listen(endpoints.port, binary::serve)?;
        let http = endpoints.http_port.map(|port| listen(port, http::serve)).transpose()?;
        Ok(Listening { service, binary, http })
    }

    /// Closes every session at the end.
    pub fn run_until(self, must_stop: impl Fn() -> bool) {
        while !must_stop() {
            thread::sleep(TIDYING);
            self.service.tidy();
        }
        self.service.close_all();
    }
}

fn accept(
    listener: &TcpListener,
    transport: Transport,
    service: &Arc<Service>,
    tls: &Option<Arc<ServerConfig>>,
    console: &Arc<dyn Console>,
) {
    let connections = Arc::new(());
    loop {
        let served = listener.accept().and_then(|(socket, client)| {
            if Arc::strong_count(&connections) > MOST_CONNECTIONS {
                return Err(std::io::Error::other(format!("{MOST_CONNECTIONS} are open")));
            }
            socket.set_nodelay(true)?;
            let (counted, service, tls, console) =
                (connections.clone(), service.clone(), tls.clone(), console.clone());
            thread::Builder::new().name("connection".to_owned()).spawn(move || {
                if let Err(reason) = transport(&service, socket, tls) {
                    console.warn(&format!(
                        "Closed the connection from {client}: {}",
                        reason.escape_debug()
                    ));
                }
                drop(counted);
            })
        });
        if let Err(error) = served {
            console.warn(&format!("Cannot take a connection: {error}"));
            thread::sleep(TIDYING);
        }
    }
}

/// Both files are PEM. The first holds the server's certificate and then those that lead to its authority.
pub fn server_tls(certificates: &Path, key: &Path) -> Result<Arc<ServerConfig>> {
    let unusable = |file: &Path, error: &dyn std::fmt::Display| {
        Error::execution(format!("cannot use {} for TLS: {error}", file.display()))
    };
    let chain = CertificateDer::pem_file_iter(certificates).and_then(Iterator::collect);
    let chain = chain.map_err(|error| unusable(certificates, &error))?;
    let key = PrivateKeyDer::from_pem_file(key).map_err(|error| unusable(key, &error))?;
    ServerConfig::builder_with_provider(rustls::crypto::aws_lc_rs::default_provider().into())
        .with_safe_default_protocol_versions()
        .and_then(|builder| builder.with_no_client_auth().with_single_cert(chain, key))
        .map(Arc::new)
        .map_err(|error| unusable(certificates, &error))
}
