//! Requests and replies as plain values, and the one handler that passes them to a service.

use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::{Path, State};
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use serde_json::Value;

use super::{Moment, Service, Shared, World};

/// One API call and its answer.
#[derive(Clone, Debug)]
pub struct Exchange {
    pub method: String,
    /// As sent, with the query string.
    pub path: String,
    /// `Null` for an empty body, and a string for one that is not JSON.
    pub request: Value,
    pub status: u16,
    /// Read in the same way as `request`.
    pub reply: Value,
    /// The reply came from an injected fault or an outage.
    pub injected: bool,
}

pub struct Request {
    pub method: Method,
    pub uri: Uri,
    /// Percent-decoded, without the leading slash.
    pub path: String,
    pub headers: HeaderMap,
    pub body: Bytes,
}

impl Request {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    pub fn query(&self) -> &str {
        self.uri.query().unwrap_or_default()
    }
}

pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
}

impl Reply {
    pub fn new(status: u16, body: impl Into<Vec<u8>>) -> Self {
        Self { status, headers: HeaderMap::new(), body: body.into() }
    }

    pub fn json(status: u16, body: &Value) -> Self {
        Self::new(status, body.to_string()).with("content-type", "application/json; charset=utf-8")
    }

    /// What a proxy in front of the service sends: not JSON.
    pub fn bad_gateway() -> Self {
        Self::new(502, "<html><h1>502 Bad Gateway</h1></html>").with("content-type", "text/html")
    }

    pub fn with(mut self, name: &'static str, value: impl ToString) -> Self {
        if let Ok(value) = HeaderValue::try_from(value.to_string()) {
            self.headers.insert(name, value);
        }
        self
    }
}

pub(super) async fn handle<S: Service>(
    State(shared): State<Arc<Shared<S>>>,
    Path(path): Path<String>,
    method: Method,
    uri: Uri,
    headers: HeaderMap,
    body: Bytes,
) -> Result<Response, StatusCode> {
    let request = Arc::new(Request { method, uri, path, headers, body });
    shared.pass(Moment::Before, &request).await?;
    let answer = {
        let (shared, request) = (shared.clone(), request.clone());
        move || shared.change(|world| world.answer(&request))
    };
    let reply =
        tokio::task::spawn_blocking(answer).await.map_err(|_| StatusCode::INTERNAL_SERVER_ERROR)?;
    shared.pass(Moment::After, &request).await?;
    let status = StatusCode::from_u16(reply.status).map_err(|_| StatusCode::BAD_GATEWAY)?;
    Ok((status, reply.headers, reply.body).into_response())
}

impl<S: Service> Shared<S> {
    /// Waits here if a story holds the request.
    async fn pass(&self, moment: Moment, request: &Request) -> Result<(), StatusCode> {
        let Some(trap) = self.traps().extract_if(.., |trap| trap.catches(moment, request)).next()
        else {
            return Ok(());
        };
        trap.spring().await.ok_or(StatusCode::BAD_GATEWAY)
    }
}

impl<S: Service> World<S> {
    fn answer(&mut self, request: &Request) -> Reply {
        let fault = if self.down {
            Some(Reply::new(503, "Service Unavailable").with("content-type", "text/plain"))
        } else {
            let mut interceptors = self.interceptors.iter_mut();
            interceptors.find_map(|intercept| intercept(&mut self.state, request))
        };
        let injected = fault.is_some();
        let reply = fault.unwrap_or_else(|| self.state.answer(request));
        if S::is_api_call(request) {
            self.exchanges.push(Exchange {
                method: request.method.to_string(),
                path: request.uri.to_string(),
                request: recorded(&request.body),
                status: reply.status,
                reply: recorded(&reply.body),
                injected,
            });
        }
        reply
    }
}

fn recorded(body: &[u8]) -> Value {
    if body.is_empty() {
        return Value::Null;
    }
    serde_json::from_slice(body).unwrap_or_else(|_| String::from_utf8_lossy(body).into())
}
