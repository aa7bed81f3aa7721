//! The HTTP transport: each call is the body of a POST, with the password in Basic authentication.

use std::convert::Infallible;
use std::net::TcpStream;
use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use bytes::Bytes;
use http_body_util::{BodyExt, Full, Limited};
use hyper::body::{Body, Incoming};
use hyper::header::{AUTHORIZATION, CONTENT_TYPE, HeaderValue, ORIGIN, WWW_AUTHENTICATE};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Method, Request, Response, StatusCode};
use hyper_util::rt::{TokioIo, TokioTimer};
use rustls::ServerConfig;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::time::timeout;
use tokio_rustls::TlsAcceptor;

use crate::Service;
use crate::listen::LOGIN_PATIENCE;
use crate::service::{MOST_REQUEST_BYTES, Peer};

pub const THRIFT: &str = "application/x-thrift";

type Failure = Box<dyn std::error::Error>;

/// The connection has this thread to itself, so a call may block it.
pub fn serve(
    service: &Arc<Service>,
    socket: TcpStream,
    tls: Option<Arc<ServerConfig>>,
) -> Result<(), String> {
    let serve = async {
        socket.set_nonblocking(true)?;
        let socket = tokio::net::TcpStream::from_std(socket)?;
        match tls {
            Some(tls) => {
                converse(
                    service,
                    timeout(LOGIN_PATIENCE, TlsAcceptor::from(tls).accept(socket)).await??,
                )
                .await
            }
            None => converse(service, socket).await,
        }
    };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    runtime
        .map_err(Failure::from)
        .and_then(|runtime| runtime.block_on(serve))
        .map_err(|error| error.to_string())
}

async fn converse(
    service: &Service,
    stream: impl AsyncRead + AsyncWrite + Unpin,
) -> Result<(), Failure> {
    let respond = service_fn(|request| async move {
        Ok::<_, Infallible>(answer(service, request).await.unwrap_or_else(refusal))
    });
    // This time also runs between requests, and not every client opens a new connection when its own was closed.
    let patience = service.idle_session().max(LOGIN_PATIENCE);
    let mut server = http1::Builder::new();
    let served = server
        .timer(TokioTimer::new())
        .header_read_timeout(patience)
        .serve_connection(TokioIo::new(stream), respond);
    match served.await {
        Err(error) if error.is_parse() => Err(error.into()),
        _ => Ok(()),
    }
}

async fn answer(
    service: &Service,
    request: Request<Incoming>,
) -> Result<Response<Full<Bytes>>, StatusCode> {
    let header = |name| request.headers().get(name).map(HeaderValue::as_bytes);
    // A web page must not reach a server that has no password through its reader's browser.
    if header(ORIGIN).is_some() {
        return Err(StatusCode::FORBIDDEN);
    }
    let credentials = header(AUTHORIZATION).and_then(|value| value.strip_prefix(b"Basic "));
    let credentials = credentials
        .and_then(|encoded| BASE64_STANDARD.decode(encoded.trim_ascii()).ok())
        .unwrap_or_default();
    let mut parts = credentials.splitn(2, |&byte| byte == b':');
    let user = String::from_utf8_lossy(parts.next().unwrap_or_default()).into_owned();
    if !service.accepts(parts.next().unwrap_or_default()) {
        return Err(StatusCode::UNAUTHORIZED);
    }
    if request.method() != Method::POST {
        return Err(StatusCode::METHOD_NOT_ALLOWED);
    }
    if request.body().size_hint().lower() > MOST_REQUEST_BYTES as u64 {
        return Err(StatusCode::PAYLOAD_TOO_LARGE);
    }
    let body = timeout(
        service.idle_session(),
        Limited::new(request.into_body(), MOST_REQUEST_BYTES).collect(),
    )
    .await;
    let body = body
        .map_err(|_| StatusCode::REQUEST_TIMEOUT)?
        .map_err(|_| StatusCode::PAYLOAD_TOO_LARGE)?
        .to_bytes();
    let reply = service
        .call(&mut &body[..], &mut Peer::named(user))
        .map_err(|_| StatusCode::BAD_REQUEST)?;
    let mut response = Response::new(Full::from(reply));
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(THRIFT));
    Ok(response)
}

/// It closes the connection, so that only a client with the password can keep one.
fn refusal(status: StatusCode) -> Response<Full<Bytes>> {
    let mut response = Response::new(Full::from(format!("{status}\n")));
    *response.status_mut() = status;
    response.headers_mut().insert(hyper::header::CONNECTION, HeaderValue::from_static("close"));
    if status == StatusCode::UNAUTHORIZED {
        response
            .headers_mut()
            .insert(WWW_AUTHENTICATE, HeaderValue::from_static("Basic realm=\"skep\""));
    }
    response
}
