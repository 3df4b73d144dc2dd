//! The HTTP plumbing that the proxy and the model relay share.

use std::error::Error;
use std::{io, iter};

use futures_util::FutureExt;
use http::header::{self, HeaderMap};
use http::{Request, StatusCode};
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use reqwest::Body;
use tokio::net::TcpStream;

use super::Run;

pub type Response = http::Response<Body>;

pub async fn serve<F: Future<Output = Response>>(
    client: TcpStream,
    answer: impl Fn(Request<Incoming>) -> F,
) -> io::Result<()> {
    let service = service_fn(|request| answer(request).map(Ok::<_, !>));
    let connection = http1::Builder::new().serve_connection(TokioIo::new(client), service);
    connection.with_upgrades().await.map_err(io::Error::other)
}

pub fn plain(status: StatusCode, text: impl Into<Body>) -> Response {
    let mut response = Response::new(text.into());
    *response.status_mut() = status;
    response
}

/// Tells both the client and the run's log.
pub fn failure(run: &Run, status: StatusCode, text: String) -> Response {
    run.notice(text.clone());
    plain(status, text + "\n")
}

/// An error with its causes, since an HTTP client's own message rarely names one.
pub fn explain(error: &(dyn Error + 'static)) -> String {
    let chain = iter::successors(Some(error), |&error| error.source());
    chain.map(ToString::to_string).collect::<Vec<_>>().join(": ")
}

/// Removes the headers that are about one connection, and not about the message.
pub fn strip_hop_headers(headers: &mut HeaderMap) {
    for name in [header::CONNECTION, header::PROXY_AUTHORIZATION, header::TE, header::UPGRADE] {
        headers.remove(name);
    }
    headers.remove("proxy-connection");
    headers.remove("keep-alive");
}
