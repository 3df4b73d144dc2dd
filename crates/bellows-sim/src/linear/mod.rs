//! A stand-in for Linear: its GraphQL endpoint, app tokens, uploads and webhooks.
//!
//! API calls and people go through the same rules and cause the same webhooks. As on Linear,
//! connections list the newest first.
//!
//! It knows the part of GraphQL, and of the schema, that Bellows sends, and refuses the rest.

mod access;
mod connection;
mod error;
mod execute;
mod graph;
mod hooks;
mod markdown;
mod mutations;
mod people;
mod query;
mod sessions;
mod settings;
mod state;
mod writes;

use std::time::Duration;

use chrono::Utc;
use serde_json::json;

use crate::stand_in::{Delivery, Event, Post, Reply, Request, Service, StandIn, signature};
pub use access::{APP, CLIENT_ID, CLIENT_SECRET, Token};
use error::Error;
pub use people::NewIssue;
use query::Operation;
pub use sessions::{Activity, ActivityKind, Session};
pub use settings::{Automation, Webhook};
pub use state::*;

/// The one key that is accepted, sent without `Bearer`.
pub const API_KEY: &str = "stand-in-linear-key";
/// The user whom [`API_KEY`] belongs to: an admin, who can also act as a person.
pub const OWNER: &str = "olivia";

pub type Linear = StandIn<State>;

#[derive(Clone, Copy, Debug)]
pub enum Fault {
    /// 502, and nothing was done.
    BeforeWrite,
    /// 502, although the request was carried out.
    AfterWrite,
    /// 400 `RATELIMITED`, with no quota left until this much later.
    RateLimit(Duration),
    /// 200 with `errors`, and nothing was done.
    InternalError,
}

impl Linear {
    pub async fn start() -> anyhow::Result<Self> {
        Self::serve(State::new).await
    }

    pub fn api_url(&self) -> String {
        format!("{}/graphql", self.origin())
    }

    pub fn snapshot(&self) -> State {
        self.read(State::clone)
    }

    /// Fails the next `times` operations that select `field` at their top, such as
    /// `"issueUpdate"`. An empty `field` matches every operation.
    pub fn fail_next(&self, times: usize, field: &str, fault: Fault) {
        self.intercept(times, selecting(field), move |state, request| match fault {
            Fault::BeforeWrite => Reply::bad_gateway(),
            Fault::AfterWrite => {
                state.answer(request);
                Reply::bad_gateway()
            }
            Fault::RateLimit(wait) => Error::RateLimited
                .reply()
                .with("x-ratelimit-requests-limit", 2500)
                .with("x-ratelimit-requests-remaining", 0)
                .with("x-ratelimit-requests-reset", (Utc::now() + wait).timestamp_millis()),
            Fault::InternalError => Error::Internal.reply(),
        });
    }

    /// A person's move that lands just before the API's next `issueUpdate`, so after any read.
    pub fn move_before_next_update(&self, user: &str, issue: &str, to: &str) {
        let [user, issue, to] = [user, issue, to].map(str::to_owned);
        self.intercept(1, selecting("issueUpdate"), move |state, request| {
            match state.move_issue(&user, &issue, &to) {
                Ok(()) => state.answer(request),
                Err(error) => Error::Invalid(format!("The person's move failed: {error}")).reply(),
            }
        });
    }
}

fn selecting(field: &str) -> impl Fn(&Request) -> bool + use<> {
    let field = field.to_owned();
    move |request| {
        Operation::read(&request.body).is_ok_and(|operation| {
            field.is_empty() || operation.fields.iter().any(|f| f.name == field)
        })
    }
}

impl State {
    fn answer_operation(&mut self, request: &Request) -> Reply {
        let Some(caller) = self.caller_of(request) else {
            return Error::Unauthenticated.reply();
        };
        self.caller = caller;
        if !request.header("content-type").is_some_and(|kind| kind.starts_with("application/json"))
        {
            return Error::Invalid("The content type must be application/json.".into()).reply();
        }
        match Operation::read(&request.body).and_then(|operation| self.execute(&operation)) {
            Ok(data) => Reply::json(200, &json!({ "data": data })),
            Err(error) => error.reply(),
        }
    }
}

impl Service for State {
    fn answer(&mut self, request: &Request) -> Reply {
        match (request.method.as_str(), request.path.as_str()) {
            ("POST", "graphql") => self.answer_operation(request),
            ("POST", "oauth/token") => self.grant_token(request),
            ("GET", path) if path.starts_with("uploads/") => self.serve_upload(request),
            _ => Reply::new(404, "Not Found"),
        }
    }

    fn is_api_call(request: &Request) -> bool {
        request.path == "graphql"
    }

    fn take_events(&mut self) -> Vec<Event> {
        std::mem::take(&mut self.events)
    }

    fn post(&self, delivery: &Delivery, secret: &str) -> Post {
        let body = delivery.payload.to_string();
        Post {
            headers: vec![
                ("content-type", "application/json; charset=utf-8".to_owned()),
                ("user-agent", "Linear-Webhook".to_owned()),
                ("linear-event", delivery.event.to_owned()),
                ("linear-delivery", delivery.id.to_string()),
                ("linear-signature", signature(secret, &body)),
            ],
            body,
            patience: Duration::from_secs(5),
        }
    }
}
