//! Starting and ending sessions, by a one-time link, the admin token or GitHub.

use std::time::Duration;

use anyhow::Result;
use axum::extract::State;
use axum::http::header::SET_COOKIE;
use axum::http::{HeaderMap, Method, StatusCode, Uri};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::get;
use axum::{Form, Router};
use bellows_core::outside::ServiceError;
use bellows_store::{Pass, Person};
use serde::Deserialize;
use uuid::Uuid;

use crate::access::NOTHING_TO_READ;
use crate::auth::{admin, cookie};
use crate::problem::{Problem, Served};
use crate::query::Params;
use crate::visitor::Visitor;
use crate::{App, Web, pages};

const LINK_LIFETIME: Duration = Duration::from_secs(3600);
const SESSION_LIFETIME: Duration = Duration::from_hours(14 * 24);
/// How long a person may take at GitHub.
const TRIP_LIFETIME: Duration = Duration::from_secs(600);
/// The App's callback URL, below `public_url`.
pub const GITHUB_CALLBACK: &str = "sign-in/github/done";

pub(crate) fn routes() -> Router<App> {
    Router::new()
        .route("/sign-in", get(by_link).post(by_token))
        .route("/sign-in/github", get(go_to_github))
        .route(&format!("/{GITHUB_CALLBACK}"), get(by_github))
}

/// 64 hex digits that nobody can guess.
pub fn new_secret() -> String {
    format!("{}{}", Uuid::new_v4().simple(), Uuid::new_v4().simple())
}

impl Web {
    /// A link that signs the operator in, once.
    pub async fn sign_in_link(&self) -> Result<String> {
        self.link_for(&admin("")).await
    }

    pub(crate) async fn link_for(&self, person: &Person) -> Result<String> {
        let code = self.issue(Pass::Link, person, LINK_LIFETIME).await?;
        Ok(format!("{}/sign-in?code={code}", self.engine.house.public_url))
    }

    async fn issue(&self, pass: Pass, person: &Person, lifetime: Duration) -> Result<String> {
        let secret = new_secret();
        self.store().issue_pass(pass, &self.fingerprint(&secret), person, lifetime).await?;
        Ok(secret)
    }

    async fn admit(&self, person: &Person, how: &str, then: &str) -> Served<Response> {
        let secret = self.issue(Pass::Session, person, SESSION_LIFETIME).await?;
        self.store().note_action(person, &format!("signed in with {how}"), None).await?;
        let then = if is_on_this_site(then) { then } else { "/" };
        let cookie = self.cookie(&self.cookie_name(), &secret, SESSION_LIFETIME);
        Ok(([(SET_COOKIE, cookie)], Redirect::to(then)).into_response())
    }

    fn trip_cookie_name(&self) -> String {
        format!("{}_trip", self.cookie_name())
    }

    fn refuse(&self, then: &str, why: &str) -> Response {
        (StatusCode::UNAUTHORIZED, pages::sign_in(self, then, Some(why))).into_response()
    }

    /// `Lax`, so that a link in a comment opens its slice.
    fn cookie(&self, name: &str, secret: &str, lifetime: Duration) -> String {
        let is_https = self.engine.house.public_url.starts_with("https:");
        format!(
            "{name}={secret}; Path=/; Max-Age={}; HttpOnly; SameSite=Lax{}",
            lifetime.as_secs(),
            if is_https { "; Secure" } else { "" }
        )
    }
}

/// Browsers take `//host` and `/\host` for another site.
fn is_on_this_site(path: &str) -> bool {
    path.parse::<Uri>().is_ok_and(|uri| uri == path)
        && path.strip_prefix('/').is_some_and(|rest| !rest.starts_with(['/', '\\']))
}

#[derive(Deserialize)]
struct Link {
    code: Option<String>,
}

async fn by_link(
    State(app): State<App>,
    method: Method,
    headers: HeaderMap,
    Params(link): Params<Link>,
) -> Served<Response> {
    // A HEAD from a link checker must not use the link up.
    let Some(code) = link.code.filter(|_| method == Method::GET) else {
        return Ok(pages::sign_in(&app, "/", None).into_response());
    };
    match app.store().use_up(Pass::Link, &app.fingerprint(&code)).await? {
        Some(person) => app.admit(&person, "a link", "/").await,
        None if app.visitor(&headers).await?.is_some() => Ok(Redirect::to("/").into_response()),
        None => Ok(app.refuse("/", "That link has been used, or has expired.")),
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Typed {
    token: String,
    name: String,
    then: String,
}

async fn by_token(State(app): State<App>, Form(typed): Form<Typed>) -> Served<Response> {
    if app.is_admin_token(typed.token.trim().as_bytes()) {
        app.admit(&admin(&typed.name), "the admin token", &typed.then).await
    } else {
        Ok(app.refuse(&typed.then, "That is not the admin token."))
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Wanted {
    then: String,
}

/// `state` is the fingerprint of a secret that only this browser holds, and then where to go on to.
async fn go_to_github(State(app): State<App>, Params(wanted): Params<Wanted>) -> Served<Response> {
    let github = app.github_sign_in.as_ref().ok_or_else(|| Problem::missing("page"))?;
    let secret = new_secret();
    let url = github.authorize_url(&format!("{}{}", app.fingerprint(&secret), wanted.then));
    let cookie = app.cookie(&app.trip_cookie_name(), &secret, TRIP_LIFETIME);
    Ok(([(SET_COOKIE, cookie)], Redirect::to(url.as_str())).into_response())
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Return {
    /// Missing if the person said no.
    code: Option<String>,
    state: String,
}

async fn by_github(
    State(app): State<App>,
    headers: HeaderMap,
    Params(back): Params<Return>,
) -> Served<Response> {
    let github = app.github_sign_in.as_ref().ok_or_else(|| Problem::missing("page"))?;
    let own = cookie(&headers, &app.trip_cookie_name()).map(|secret| app.fingerprint(&secret));
    let Some(then) = own.and_then(|own| back.state.strip_prefix(own.as_str())) else {
        return Ok(app.refuse("/", "That sign-in did not start in this browser, or took too long."));
    };
    let Some(code) = back.code else {
        return Ok(app.refuse(then, "The sign-in was cancelled on GitHub."));
    };
    let login = match github.exchange(&code).await {
        Err(ServiceError::Refused(why)) => return Ok(app.refuse(then, &why)),
        answer => answer?,
    };
    if app.ask_github(&login).await?.is_nothing() {
        return Ok(app.refuse(then, NOTHING_TO_READ));
    }
    app.admit(&Person::GitHub { login }, "GitHub", then).await
}

pub(crate) async fn sign_out(
    State(app): State<App>,
    visitor: Visitor,
) -> Served<impl IntoResponse> {
    if let Some(session) = &visitor.session {
        app.store().use_up(Pass::Session, session).await?;
        app.store().note_action(&visitor.person, "signed out", None).await?;
    }
    Ok((
        [(SET_COOKIE, app.cookie(&app.cookie_name(), "", Duration::ZERO))],
        Redirect::to("/sign-in"),
    ))
}
