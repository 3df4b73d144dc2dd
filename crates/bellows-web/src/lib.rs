//! Webhooks, the status page and the API.

mod access;
mod api;
mod assets;
mod auth;
mod events;
mod metrics;
pub mod orders;
mod pages;
mod problem;
mod query;
pub mod reports;
mod sign_in;
mod visitor;
mod webhooks;

use std::ops::Deref;
use std::sync::Arc;

use axum::extract::State;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::Response;
use axum::routing::get;
use axum::{Router, middleware};
use bellows_engine::Engine;
use bellows_store::Store;
use secrecy::SecretString;

pub use self::auth::NAME_HEADER;
use self::problem::Problem;
pub use self::sign_in::{GITHUB_CALLBACK, new_secret};

const CONTENT_SECURITY_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; \
    img-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'";

/// What the binary provides.
pub struct Web {
    pub engine: Engine,
    pub admin_token: SecretString,
    /// An endpoint without its secret accepts nothing.
    pub github_webhook_secret: Option<SecretString>,
    pub linear_webhook_secret: Option<SecretString>,
    pub github_sign_in: Option<bellows_github::SignIn>,
    /// How many runs work at once.
    pub workers: usize,
}

/// A `Web` that is serving.
struct Site {
    web: Web,
    answers: access::Answers,
}

type App = Arc<Site>;

impl Deref for Site {
    type Target = Web;

    fn deref(&self) -> &Web {
        &self.web
    }
}

impl Web {
    fn store(&self) -> &Store {
        &self.engine.store
    }
}

pub fn router(web: Web) -> Router {
    let app = Arc::new(Site { web, answers: access::Answers::default() });
    let closed = Router::new()
        .merge(pages::routes())
        .merge(api::routes())
        .route("/events", get(events::stream))
        .route("/metrics", get(metrics::metrics))
        .layer(middleware::from_fn_with_state(app.clone(), access::look_up))
        // Signing out works while GitHub is down.
        .route("/sign-out", axum::routing::post(sign_in::sign_out))
        .fallback(|| async { Problem::missing("page") })
        .layer(middleware::from_fn(problem::dress))
        .layer(middleware::from_fn_with_state(app.clone(), auth::require));
    let for_people = (closed.merge(sign_in::routes()).merge(assets::routes()))
        .layer(middleware::map_response(harden));
    Router::new()
        .route("/healthz", get(|| async { "ok" }))
        .route("/readyz", get(ready))
        .merge(webhooks::routes())
        .merge(for_people)
        .with_state(app)
}

async fn ready(State(app): State<App>) -> StatusCode {
    if app.store().is_reachable().await { StatusCode::OK } else { StatusCode::SERVICE_UNAVAILABLE }
}

async fn harden(mut response: Response) -> Response {
    for (name, value) in [
        (header::CONTENT_SECURITY_POLICY, CONTENT_SECURITY_POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "same-origin"),
        (header::CACHE_CONTROL, "no-store"),
    ] {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}
