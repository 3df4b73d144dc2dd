//! HTTP as GitHub wants it spoken, whoever is signed in.
//!
//! This is `reqwest`, and `octocrab` only signs the App's JWT: its redirects turn a POST into a GET,
//! and its retries mint tokens that Bellows never sees, and so cannot redact.

use std::error::Error;
use std::time::Duration;

use bellows_core::outside::ServiceError;
use http::header::{ACCEPT, IF_NONE_MATCH};
use http::{Method, StatusCode};
use reqwest::RequestBuilder;
use reqwest::redirect::Policy;
use secrecy::{ExposeSecret, SecretString};
use serde_json::Value;
use tokio::sync::OnceCell;
use url::Url;

use crate::reply::{Reply, unavailable};

/// For a whole exchange, from connecting to the last byte.
const TIMEOUT: Duration = Duration::from_secs(30);
/// The last one whose pull requests carry `merge_commit_sha`.
const API_VERSION: &str = "2022-11-28";

pub(crate) struct Call<'a> {
    pub method: Method,
    pub url: Url,
    pub body: Option<&'a Value>,
}

impl Call<'_> {
    pub fn get(url: Url) -> Self {
        Self { method: Method::GET, url, body: None }
    }
}

/// Connects at the first call, since that reads the system's certificates and proxy variables.
#[derive(Default)]
pub(crate) struct Wire(OnceCell<reqwest::Client>);

impl Wire {
    pub async fn http(&self) -> Result<&reqwest::Client, ServiceError> {
        let connect = || async {
            // `send` follows redirects itself, so that the method and the token stay as they are.
            let builder = reqwest::Client::builder().redirect(Policy::none());
            builder.user_agent("bellows").timeout(TIMEOUT).build().map_err(|error| {
                let cause = root_cause(error);
                ServiceError::Refused(format!("The GitHub client could not be set up: {cause}"))
            })
        };
        self.0.get_or_try_init(connect).await
    }

    /// Follows a renamed repository, with the same method and body.
    pub async fn send(
        &self,
        call: &Call<'_>,
        token: Option<&SecretString>,
        etag: Option<&str>,
    ) -> Result<Reply, ServiceError> {
        let http = self.http().await?;
        let request = |url: Url| {
            let mut request = http
                .request(call.method.clone(), url)
                .header(ACCEPT, "application/vnd.github+json")
                .header("x-github-api-version", API_VERSION);
            if let Some(token) = token {
                request = request.bearer_auth(token.expose_secret());
            }
            if let Some(etag) = etag {
                request = request.header(IF_NONE_MATCH, etag);
            }
            match call.body {
                Some(body) => request.json(body),
                None if call.method == Method::GET => request,
                None => request.header("content-length", 0),
            }
        };
        // The manifest's code is in a path, and can be traded for the App's key.
        let path = if token.is_some() { call.url.path() } else { "the new App" };
        let name = format!("{} {path}", call.method);
        let reply = exchange(&name, request(call.url.clone())).await?;
        let has_moved =
            matches!(reply.status, StatusCode::MOVED_PERMANENTLY | StatusCode::TEMPORARY_REDIRECT);
        match reply.location().filter(|to| has_moved && to.origin() == call.url.origin()) {
            Some(moved) => exchange(&name, request(moved)).await,
            None => Ok(reply),
        }
    }
}

pub(crate) async fn exchange(call: &str, request: RequestBuilder) -> Result<Reply, ServiceError> {
    let exchange = async {
        let response = request.send().await?;
        let (url, status) = (response.url().clone(), response.status());
        let headers = response.headers().clone();
        Ok(Reply::new(call.to_owned(), url, status, headers, response.bytes().await?))
    };
    exchange.await.map_err(|error| unreachable(call, error))
}

pub(crate) fn unreachable(call: &str, error: reqwest::Error) -> ServiceError {
    unavailable(format!("GitHub could not be reached for {call}: {}", root_cause(error)))
}

fn root_cause(error: reqwest::Error) -> String {
    let mut cause: &dyn Error = &error.without_url();
    while let Some(source) = cause.source() {
        cause = source;
    }
    cause.to_string()
}
