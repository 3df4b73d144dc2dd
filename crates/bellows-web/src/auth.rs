//! Who a request is from. Loopback earns no trust: tunnels and agents both arrive from there.

use axum::Json;
use axum::body::{Body, Bytes};
use axum::extract::{FromRequest, Request, State};
use axum::http::header::{AUTHORIZATION, COOKIE, WWW_AUTHENTICATE};
use axum::http::{HeaderMap, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use bellows_core::ids::Digest;
use bellows_store::Person;
use secrecy::ExposeSecret;
use subtle::ConstantTimeEq;

use crate::problem::{Problem, Served, is_for_programs};
use crate::reports::Failure;
use crate::visitor::Visitor;
use crate::{App, Web, pages};

/// With the admin token, the name under which actions are recorded.
pub const NAME_HEADER: &str = "bellows-name";
const CSRF_HEADER: &str = "bellows-csrf";
const MAX_NAME_CHARS: usize = 60;

impl Web {
    pub(crate) fn is_admin_token(&self, token: &[u8]) -> bool {
        token.ct_eq(self.admin_token.expose_secret().as_bytes()).into()
    }

    /// It depends on the admin token, so a new one signs everybody out.
    pub(crate) fn fingerprint(&self, secret: &str) -> Digest {
        Digest::of(&(self.admin_token.expose_secret(), secret))
    }

    /// Browsers share cookies among a host's ports, so each daemon has its own name.
    pub(crate) fn cookie_name(&self) -> String {
        format!("bellows_{:.8}", Digest::of(&self.engine.house.public_url).as_str())
    }

    pub(crate) async fn visitor(&self, headers: &HeaderMap) -> Served<Option<Visitor>> {
        let authorization = headers.get(AUTHORIZATION).map(|value| value.as_bytes());
        if let Some(token) = authorization.and_then(|value| value.strip_prefix(b"Bearer ")) {
            let name = headers.get(NAME_HEADER).map_or(&[][..], |name| name.as_bytes());
            let person = admin(&String::from_utf8_lossy(name));
            return Ok(self.is_admin_token(token).then(|| Visitor::new(person, None)));
        }
        let secret = cookie(headers, &self.cookie_name());
        let Some(session) = secret.map(|secret| self.fingerprint(&secret)) else {
            return Ok(None);
        };
        let person = self.store().session(&session).await?;
        Ok(person.map(|person| Visitor::new(person, Some(session))))
    }
}

pub(crate) fn cookie(headers: &HeaderMap, name: &str) -> Option<String> {
    let start = format!("{name}=");
    let value = (headers.get_all(COOKIE).iter())
        .flat_map(|line| line.as_bytes().split(|byte| *byte == b';'))
        .find_map(|cookie| cookie.trim_ascii().strip_prefix(start.as_bytes()));
    value.map(|value| String::from_utf8_lossy(value).into())
}

/// A holder of the admin token. They choose the name, so the record says how they got in.
pub(crate) fn admin(name: &str) -> Person {
    let name: String = name.chars().filter(|c| !c.is_control()).take(MAX_NAME_CHARS).collect();
    let name = match name.trim() {
        "" => "admin".to_owned(),
        name => format!("{name} (admin)"),
    };
    Person::Admin { name }
}

pub(crate) async fn require(
    State(app): State<App>,
    mut request: Request,
    next: Next,
) -> Served<Response> {
    let Some(visitor) = app.visitor(request.headers()).await? else {
        return Ok(turn_away(&app, &request));
    };
    if let Some(csrf) = visitor.csrf().filter(|_| !request.method().is_safe()) {
        request = check_csrf(request, &csrf).await?;
    }
    request.extensions_mut().insert(visitor);
    Ok(next.run(request).await)
}

fn turn_away(app: &App, request: &Request) -> Response {
    let (status, how) = (StatusCode::UNAUTHORIZED, [(WWW_AUTHENTICATE, "Bearer")]);
    if is_for_programs(request.uri()) {
        let error = "Sign in, or send `Authorization: Bearer` with the admin token.".into();
        return (status, how, Json(Failure { error })).into_response();
    }
    let wanted = request.uri().path_and_query().filter(|_| request.method().is_safe());
    (status, how, pages::sign_in(app, wanted.map_or("/", |wanted| wanted.as_str()), None))
        .into_response()
}

/// A form sends the value as its field `csrf`, and a script as a header.
async fn check_csrf(request: Request, expected: &Digest) -> Served<Request> {
    let (parts, body) = request.into_parts();
    let body = (Bytes::from_request(Request::new(body), &()).await)
        .map_err(|refusal| Problem(refusal.status(), refusal.body_text()))?;
    let field = url::form_urlencoded::parse(&body).find(|(name, _)| name == "csrf");
    let header = parts.headers.get(CSRF_HEADER).map(|value| value.as_bytes());
    let sent = header.or(field.as_ref().map(|(_, value)| value.as_bytes())).unwrap_or_default();
    if !bool::from(sent.ct_eq(expected.as_str().as_bytes())) {
        let message = "That did not come from a page of this session. Reload, and try again.";
        return Err(Problem(StatusCode::FORBIDDEN, message.into()));
    }
    Ok(Request::from_parts(parts, Body::from(body)))
}
