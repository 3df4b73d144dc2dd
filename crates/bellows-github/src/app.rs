//! Signing in as a GitHub App: its key proves who it is, and buys a token for each repository.

use std::collections::HashMap;
use std::sync::Mutex;

use bellows_core::ids::Time;
use bellows_core::outside::ServiceError;
use chrono::{TimeDelta, Utc};
use http::{Method, StatusCode};
use octocrab::EncodingKey;
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use serde_json::json;

use crate::Repo;
use crate::client::{Identity, lock};
use crate::permissions::Level;
use crate::wire::Call;

/// Long enough for a large push. A token lasts an hour.
const LEAST_LIFE: TimeDelta = TimeDelta::minutes(15);

pub(crate) struct App {
    pub id: u64,
    key: SecretString,
    /// Every token that may still work.
    issued: Mutex<Vec<Grant>>,
}

#[derive(Clone, Deserialize)]
pub(crate) struct Grant {
    token: SecretString,
    expires_at: Time,
}

#[derive(Deserialize)]
pub(crate) struct Installation {
    id: u64,
    pub permissions: HashMap<String, Level>,
}

impl App {
    pub fn new(id: u64, key: SecretString) -> Self {
        Self { id, key, issued: Mutex::default() }
    }

    pub fn jwt(&self) -> Result<SecretString, ServiceError> {
        // Where a variable must be one line, people write the key's line breaks as `\n`.
        let pem = self.key.expose_secret().replace("\\n", "\n");
        EncodingKey::from_rsa_pem(pem.as_bytes())
            .and_then(|key| octocrab::auth::create_jwt(self.id.into(), &key))
            .map(SecretString::from)
            .map_err(|_| {
                ServiceError::Refused(
                    "BELLOWS_GITHUB_APP_KEY is not an RSA private key: \
                     give the whole text of the App's .pem file."
                        .into(),
                )
            })
    }

    pub fn secrets(&self) -> Vec<SecretString> {
        let issued = lock(&self.issued);
        issued.iter().map(|grant| &grant.token).chain([&self.key]).cloned().collect()
    }

    fn note(&self, grant: &Grant) {
        let mut issued = lock(&self.issued);
        issued.retain(|grant| grant.expires_at > Utc::now());
        issued.push(grant.clone());
    }
}

impl Repo {
    /// The password for git over HTTP, with minutes of life left.
    pub async fn git_token(&self) -> Result<SecretString, ServiceError> {
        if self.client.is_app() {
            // Git cannot renew a revoked token. This read can, and is free while nothing changed.
            self.get_url(self.root()).await?.ok()?;
        }
        self.token(None).await
    }

    /// A token for this repository, other than the one that GitHub has just `refused`.
    pub(crate) async fn token(
        &self,
        refused: Option<&SecretString>,
    ) -> Result<SecretString, ServiceError> {
        let Identity::App(app) = self.client.identity() else {
            return self.client.own_token();
        };
        let mut held = self.known.grant.lock().await;
        if let Some(grant) = &*held
            && grant.expires_at - Utc::now() > LEAST_LIFE
            && refused.is_none_or(|token| token.expose_secret() != grant.token.expose_secret())
        {
            return Ok(grant.token.clone());
        }
        let grant = self.new_grant().await?;
        app.note(&grant);
        Ok(held.insert(grant).token.clone())
    }

    /// Looked up each time, since installing the App again gives a new one.
    pub(crate) async fn installation(&self) -> Result<Installation, ServiceError> {
        let call = Call::get(self.url("installation"));
        let reply = self.client.send(&call, &self.client.own_token()?).await?;
        self.note_move(&reply);
        if reply.status == StatusCode::NOT_FOUND {
            return Err(ServiceError::Refused(format!(
                "The GitHub App is not installed on {}: install it there, or check the name.",
                self.name
            )));
        }
        reply.json()
    }

    async fn new_grant(&self) -> Result<Grant, ServiceError> {
        let Installation { id, .. } = self.installation().await?;
        let scope = match self.known.moved_to.get() {
            // An old name does not narrow a token.
            Some(repo) => json!({ "repository_ids": [repo] }),
            None => json!({ "repositories": [self.name.as_str().rsplit('/').next()] }),
        };
        let url = self.client.settings().api(&format!("app/installations/{id}/access_tokens"));
        let call = Call { method: Method::POST, url, body: Some(&scope) };
        self.client.send(&call, &self.client.own_token()?).await?.json()
    }
}
