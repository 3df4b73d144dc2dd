//! Why a request was not served, as JSON for the API and as a page for people.

use axum::extract::Request;
use axum::http::{StatusCode, Uri};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use axum::{Json, body};
use bellows_core::outside::ServiceError;

use crate::pages;
use crate::reports::Failure;
use crate::visitor::Visitor;

const MAX_MESSAGE_BYTES: usize = 64 << 10;

pub(crate) struct Problem(pub StatusCode, pub String);

pub(crate) type Served<T> = Result<T, Problem>;

impl Problem {
    pub fn missing(what: impl std::fmt::Display) -> Self {
        Self(StatusCode::NOT_FOUND, format!("There is no such {what}."))
    }
}

/// The cause goes to the log alone, since it may quote a query or a path.
impl From<anyhow::Error> for Problem {
    fn from(error: anyhow::Error) -> Self {
        tracing::error!("cannot serve a request: {error:#}");
        let message = "Bellows cannot read or store that just now. Its log has the cause.";
        Self(StatusCode::SERVICE_UNAVAILABLE, message.into())
    }
}

impl From<ServiceError> for Problem {
    fn from(error: ServiceError) -> Self {
        tracing::warn!("cannot ask GitHub about a visitor: {error}");
        let message = "GitHub cannot say just now what you may do. Try again shortly.";
        Self(StatusCode::SERVICE_UNAVAILABLE, message.into())
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        (self.0, self.1).into_response()
    }
}

pub(crate) fn is_for_programs(uri: &Uri) -> bool {
    uri.path().starts_with("/api/") || uri.path() == "/metrics"
}

/// Gives every refusal its form, those of axum's own extractors too.
pub(crate) async fn dress(visitor: Visitor, request: Request, next: Next) -> Response {
    let wants_json = is_for_programs(request.uri());
    let response = next.run(request).await;
    let status = response.status();
    if !status.is_client_error() && !status.is_server_error() {
        return response;
    }
    let said = body::to_bytes(response.into_body(), MAX_MESSAGE_BYTES).await.unwrap_or_default();
    let error =
        if said.is_empty() { status.to_string() } else { String::from_utf8_lossy(&said).into() };
    if wants_json {
        (status, Json(Failure { error })).into_response()
    } else {
        (status, pages::problem(&visitor, status, &error)).into_response()
    }
}
