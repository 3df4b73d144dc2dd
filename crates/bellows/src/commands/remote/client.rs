//! Finds the daemon and its admin token, and calls its API.

use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use bellows_web::NAME_HEADER;
use bellows_web::reports::Failure;
use reqwest::header::HeaderValue;
use reqwest::{Method, RequestBuilder, Response, StatusCode};
use secrecy::{ExposeSecret, SecretString};
use serde::Serialize;
use serde::de::DeserializeOwned;
use url::Url;

use crate::data_dir::ADMIN_TOKEN_FILE;
use crate::exit::bad_usage;
use crate::secrets::{ADMIN_TOKEN, Vault};
use crate::settings::{Settings, url_on_this_machine};

/// Well above the time for which the daemon holds a request.
const TIMEOUT: Duration = Duration::from_secs(60);

pub struct Client {
    http: reqwest::Client,
    base: Url,
    token: SecretString,
}

impl Client {
    pub fn new(settings: &Settings) -> Result<Self> {
        // The token must not travel through a proxy, and plain HTTP needs no certificates.
        let http = reqwest::Client::builder().no_proxy().tls_certs_only([]).timeout(TIMEOUT);
        let base = format!("{}/api", url_on_this_machine(settings.listen)).parse()?;
        Ok(Self { http: http.build()?, base, token: admin_token(settings)? })
    }

    pub async fn get<T: DeserializeOwned>(
        &self,
        path: &[&str],
        query: &impl Serialize,
    ) -> Result<T> {
        Ok(self.send(self.request(Method::GET, path).query(query)).await?.json().await?)
    }

    pub async fn post<T: DeserializeOwned>(
        &self,
        path: &[&str],
        body: &impl Serialize,
    ) -> Result<T> {
        Ok(self.send(self.request(Method::POST, path).json(body)).await?.json().await?)
    }

    fn request(&self, method: Method, path: &[&str]) -> RequestBuilder {
        let mut url = self.base.clone();
        if let Ok(mut segments) = url.path_segments_mut() {
            segments.extend(path);
        }
        let request = self.http.request(method, url).bearer_auth(self.token.expose_secret());
        match std::env::var("USER").ok().and_then(|name| HeaderValue::try_from(name).ok()) {
            Some(name) => request.header(NAME_HEADER, name),
            None => request,
        }
    }

    async fn send(&self, request: RequestBuilder) -> Result<Response> {
        let place = self.base.authority();
        let response = request.send().await.map_err(|error| match error.is_connect() {
            true => anyhow!("no daemon answers at {place}. Start one with `bellows serve`"),
            false => {
                anyhow!(error.without_url()).context(format!("the daemon at {place} went quiet"))
            }
        })?;
        let status = response.status();
        if status.is_success() {
            return Ok(response);
        }
        let said = response.json::<Failure>().await;
        let why = said.with_context(|| format!("{place} answered {status}"))?.error;
        Err(match status {
            StatusCode::UNAUTHORIZED => bad_usage(format!(
                "the daemon at {place} has another admin token. Set {ADMIN_TOKEN}"
            )),
            StatusCode::BAD_REQUEST | StatusCode::NOT_FOUND => bad_usage(why),
            StatusCode::CONFLICT => anyhow!(crate::terminal::plain(&why)),
            _ => anyhow!(why),
        })
    }
}

fn admin_token(settings: &Settings) -> Result<SecretString> {
    if let Some(token) = Vault::read_own(settings)?.get(ADMIN_TOKEN) {
        return Ok(token);
    }
    let file = settings.data_dir()?.join(ADMIN_TOKEN_FILE);
    let token = std::fs::read_to_string(&file).map_err(|error| {
        let file = file.display();
        bad_usage(format!(
            "cannot read {file}: {error}. Start `bellows serve`, or set {ADMIN_TOKEN}"
        ))
    })?;
    Ok(token.trim().into())
}
