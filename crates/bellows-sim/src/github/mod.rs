//! A stand-in for GitHub: the REST API, git over HTTP and webhooks, over real bare repositories.
//!
//! [`GitHub`] is the service, and a [`Repo`] has the verbs for what people do in one repository.
//! API calls and people go through the same rules and cause the same webhooks.

mod access;
mod api;
mod app;
mod branches;
mod checks;
mod comments;
mod gate;
mod git;
mod hooks;
mod jobs;
mod lfs;
mod merge;
mod paging;
mod people;
mod pulls;
mod queue;
mod refusal;
mod reviews;
mod rules;
mod shapes;
mod site;
mod state;
mod transport;

use std::path::Path;
use std::time::Duration;

use anyhow::ensure;
use chrono::Utc;
use serde_json::json;
use url::form_urlencoded;

use crate::stand_in::{Delivery, Event, Post, Reply, Request, Service, StandIn, signature};
pub use access::{Grants, TokenKind, grants};
pub use app::{APP_ID, APP_SLUG, App, BOT, CLIENT_ID, CLIENT_SECRET, InstallationToken};
pub use people::Repo;
use refusal::Refusal;
pub use state::*;

/// The one personal token that is accepted, for the API and for git.
pub const TOKEN: &str = "stand-in-github-token";
/// The user whom [`TOKEN`] belongs to: an admin of every repository, who can also act as a person.
pub const OWNER: &str = "olivia";

pub type GitHub = StandIn<State>;

/// How a webhook's payload is carried.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Json,
    Form,
}

#[derive(Clone, Copy, Debug)]
pub enum Fault {
    /// 502, and nothing was done.
    BeforeWrite,
    /// 502, although the request was carried out.
    AfterWrite,
    /// 451, for something that has been taken down.
    Blocked,
    /// 403, with no quota left until this much later.
    RateLimit(Duration),
    /// 429, with `retry-after`.
    SecondaryRateLimit(Duration),
}

impl GitHub {
    /// Starts the service, which keeps its repositories under `dir`.
    pub async fn start(dir: impl AsRef<Path>) -> anyhow::Result<Self> {
        let dir = std::path::absolute(dir)?;
        Self::serve(|origin| State {
            repos: Vec::new(),
            app: None,
            token: TokenKind::Classic(vec!["repo", "workflow"]),
            at_browser: OWNER.to_owned(),
            manifests: Default::default(),
            new_target: None,
            attempts: Vec::new(),
            dir,
            origin: origin.to_owned(),
            encoding: Encoding::Json,
        })
        .await
    }

    pub fn api_url(&self) -> String {
        self.origin().to_owned()
    }

    pub fn snapshot(&self) -> State {
        self.read(State::clone)
    }

    /// Creates `owner/name` with one commit of `(path, text)` files on `main`.
    /// A file that starts with `#!` is executable.
    pub fn create_repo(&self, name: &str, files: &[(&str, &str)]) -> anyhow::Result<Repo> {
        let place = self.change(|state| {
            ensure!(state.repo(name).is_none(), "{name} already exists");
            let repo = RepoState::create(&state.dir, &state.origin, name, files)?;
            state.repos.push(repo);
            Ok(state.repos.len() - 1)
        })?;
        Ok(Repo::new(self.clone(), place))
    }

    /// At first it is classic, with `repo` and `workflow`.
    pub fn set_token_kind(&self, kind: TokenKind) {
        self.change(|state| state.token = kind);
    }

    /// Who agrees when a browser is sent to sign in. At first it is [`OWNER`].
    pub fn sign_in_as(&self, login: &str) {
        self.change(|state| state.at_browser = login.to_owned());
    }

    /// How many API calls have counted against the rate limit.
    pub fn counted_requests(&self) -> usize {
        self.count_exchanges(|call| call.status != 304)
    }

    pub fn set_webhook_encoding(&self, encoding: Encoding) {
        self.change(|state| state.encoding = encoding);
    }

    /// Fails the next `times` requests with this method whose path ends in `path_end`,
    /// such as `"PUT"` and `"/merge"`. An empty `path_end` matches every path.
    pub fn fail_next(&self, times: usize, method: &str, path_end: &str, fault: Fault) {
        let (method, path_end) = (method.to_owned(), path_end.to_owned());
        self.intercept(
            times,
            move |request| request.method == *method && request.uri.path().ends_with(&path_end),
            move |state, request| match fault {
                Fault::BeforeWrite => Reply::bad_gateway(),
                Fault::AfterWrite => {
                    state.answer(request);
                    Reply::bad_gateway()
                }
                Fault::Blocked => Refusal::new(451, "Access blocked").reply(),
                Fault::RateLimit(wait) => Refusal::new(403, "API rate limit exceeded")
                    .reply()
                    .with("x-ratelimit-limit", 5000)
                    .with("x-ratelimit-remaining", 0)
                    .with("x-ratelimit-reset", (Utc::now() + wait).timestamp()),
                Fault::SecondaryRateLimit(wait) => {
                    Refusal::new(429, "You have exceeded a secondary rate limit.")
                        .reply()
                        .with("retry-after", wait.as_secs())
                }
            },
        );
    }
}

impl Service for State {
    fn answer(&mut self, request: &Request) -> Reply {
        let answer = match transport::split(request) {
            Some((name, service)) => transport::answer(self, name, service, request),
            None if site::is_page(request) => site::answer(self, request),
            None => gate::answer(self, request),
        };
        answer.unwrap_or_else(|refusal| refusal.reply())
    }

    fn is_api_call(request: &Request) -> bool {
        transport::split(request).is_none() && !site::is_page(request)
    }

    fn take_target(&mut self) -> Option<(String, String)> {
        self.new_target.take()
    }

    fn note_attempt(&mut self, delivery: &Delivery) {
        self.attempts.extend(hooks::attempt_json(delivery));
    }

    fn take_events(&mut self) -> Vec<Event> {
        let repos = self.repos.iter_mut();
        repos.flat_map(|repo| repo.events.drain(..)).collect()
    }

    fn post(&self, delivery: &Delivery, secret: &str) -> Post {
        let json = delivery.payload.to_string();
        let (content_type, body) = match self.encoding {
            Encoding::Json => ("application/json", json),
            Encoding::Form => {
                let mut form = form_urlencoded::Serializer::new(String::new());
                let body = form.append_pair("payload", &json).finish();
                ("application/x-www-form-urlencoded", body)
            }
        };
        Post {
            headers: vec![
                ("content-type", content_type.to_owned()),
                ("user-agent", "GitHub-Hookshot/stand-in".to_owned()),
                ("x-github-event", delivery.event.to_owned()),
                ("x-github-delivery", delivery.id.to_string()),
                ("x-hub-signature-256", format!("sha256={}", signature(secret, &body))),
            ],
            body,
            patience: Duration::from_secs(10),
        }
    }
}

impl RepoState {
    /// Queues a webhook, adding the fields that every payload has.
    fn announce(&mut self, name: &'static str, sender: &str, payload: serde_json::Value) {
        let common = json!({ "repository": self.json(), "sender": self.user_json(sender) });
        let payload = shapes::joined(payload, common);
        self.events.push(Event { name, payload });
    }
}
