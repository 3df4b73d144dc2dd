//! One credential's dealings with GitHub: who it is, how fast it writes, and when it must wait.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bellows_core::ids::RepoName;
use bellows_core::outside::ServiceError;
use http::header::ETAG;
use http::{Method, StatusCode};
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use tokio::sync::OnceCell;
use tokio::time::Instant;

use crate::app::App;
use crate::cache::Cache;
use crate::reply::Reply;
use crate::repo::Known;
use crate::wire::{Call, Wire};
use crate::{Repo, Settings};

#[derive(Clone, Debug)]
pub enum Credential {
    /// A personal token.
    Token(SecretString),
    /// A GitHub App, with its private key in PEM.
    App { id: u64, key: SecretString },
}

#[derive(Clone)]
pub struct Client(Arc<Shared>);

pub(crate) enum Identity {
    Person(SecretString),
    App(App),
}

struct Shared {
    settings: Settings,
    identity: Identity,
    wire: Wire,
    login: OnceCell<String>,
    repos: Mutex<HashMap<RepoName, Arc<Known>>>,
    cache: Mutex<Cache>,
    /// Writers queue on this lock, in order.
    last_write: tokio::sync::Mutex<Option<Instant>>,
    limited_until: Mutex<Option<Instant>>,
}

#[derive(Deserialize)]
pub(crate) struct User {
    pub login: String,
}

impl User {
    /// The user is absent where the account was deleted.
    pub fn is(user: &Option<Self>, login: &str) -> bool {
        user.as_ref().is_some_and(|user| user.login.eq_ignore_ascii_case(login))
    }
}

impl Client {
    pub fn new(settings: &Settings, credential: Credential) -> Self {
        Self(Arc::new(Shared {
            settings: settings.clone(),
            identity: match credential {
                Credential::Token(token) => Identity::Person(token.expose_secret().trim().into()),
                Credential::App { id, key } => Identity::App(App::new(id, key)),
            },
            wire: Wire::default(),
            login: OnceCell::new(),
            repos: Mutex::default(),
            cache: Mutex::default(),
            last_write: tokio::sync::Mutex::default(),
            limited_until: Mutex::default(),
        }))
    }

    pub fn repo(&self, name: &RepoName) -> Repo {
        let known = lock(&self.0.repos).entry(name.clone()).or_default().clone();
        Repo { client: self.clone(), name: name.clone(), known }
    }

    pub fn is_app(&self) -> bool {
        matches!(self.identity(), Identity::App(_))
    }

    /// What must not be shown. An App gains tokens as it goes, so ask anew each time.
    pub fn secrets(&self) -> Vec<SecretString> {
        match self.identity() {
            Identity::Person(token) => vec![token.clone()],
            Identity::App(app) => app.secrets(),
        }
    }

    /// The account that Bellows writes as: the token's owner, or the App's `name[bot]`.
    pub async fn login(&self) -> Result<&str, ServiceError> {
        #[derive(Deserialize)]
        struct Registration {
            slug: String,
        }

        let ask = || async {
            Ok(if self.is_app() {
                format!("{}[bot]", self.get("app").await?.json::<Registration>()?.slug)
            } else {
                self.get("user").await?.json::<User>()?.login
            })
        };
        self.0.login.get_or_try_init(ask).await.map(String::as_str)
    }

    pub(crate) fn identity(&self) -> &Identity {
        &self.0.identity
    }

    pub(crate) fn settings(&self) -> &Settings {
        &self.0.settings
    }

    pub(crate) fn wire(&self) -> &Wire {
        &self.0.wire
    }

    /// The personal token, or proof of being the App, which opens no repository.
    pub(crate) fn own_token(&self) -> Result<SecretString, ServiceError> {
        let is_plain =
            |token: &str| !token.is_empty() && token.bytes().all(|b| b.is_ascii_graphic());
        match self.identity() {
            Identity::App(app) => app.jwt(),
            Identity::Person(token) if is_plain(token.expose_secret()) => Ok(token.clone()),
            Identity::Person(_) => Err(ServiceError::Refused(
                "BELLOWS_GITHUB_TOKEN is empty, or holds characters that no token has.".into(),
            )),
        }
    }

    pub(crate) async fn get(&self, path: &str) -> Result<Reply, ServiceError> {
        self.send(&Call::get(self.settings().api(path)), &self.own_token()?).await
    }

    /// An outage or a rate limit is an error. A refusal is a reply, since callers expect some.
    pub(crate) async fn send(
        &self,
        call: &Call<'_>,
        token: &SecretString,
    ) -> Result<Reply, ServiceError> {
        self.check_limit()?;
        let is_read = call.method == Method::GET;
        let earlier = is_read.then(|| lock(&self.0.cache).get(&call.url)).flatten();
        let etag = earlier.as_ref().and_then(|reply| reply.header(ETAG));
        let reply = self.wire().send(call, Some(token), etag).await?.for_app(self.is_app());
        if reply.is_rate_limit() {
            let until = reply.pause().map(|pause| Instant::now() + pause);
            let mut limited_until = lock(&self.0.limited_until);
            *limited_until = until.max(*limited_until);
        }
        match earlier {
            Some(earlier) if reply.status == StatusCode::NOT_MODIFIED => {
                return Ok(earlier.confirmed_by(reply));
            }
            _ if is_read => lock(&self.0.cache).keep(&call.url, &reply),
            _ => {}
        }
        reply.unless_unavailable()
    }

    pub(crate) async fn wait_to_write(&self) -> Result<(), ServiceError> {
        let mut last_write = self.0.last_write.lock().await;
        self.check_limit()?;
        // Even a sleep of no length lasts until the timer's next tick.
        if let Some(rest) =
            last_write.and_then(|at| self.settings().write_interval.checked_sub(at.elapsed()))
        {
            tokio::time::sleep(rest).await;
        }
        *last_write = Some(Instant::now());
        Ok(())
    }

    /// GitHub may ban a client that goes on asking while it is limited.
    fn check_limit(&self) -> Result<(), ServiceError> {
        let until = *lock(&self.0.limited_until);
        match until.and_then(|until| until.checked_duration_since(Instant::now())) {
            None => Ok(()),
            retry_after => Err(ServiceError::Unavailable {
                message: "GitHub is limiting Bellows' requests.".into(),
                retry_after,
            }),
        }
    }
}

/// What these locks guard is only remembered, so it is still good after a panic.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
