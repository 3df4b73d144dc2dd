//! A model server that speaks both vendors' APIs from a script, so that the real CLIs edit real files.

mod anthropic;
mod openai;
mod script;
mod turn;

use std::net::Ipv4Addr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use axum::extract::DefaultBodyLimit;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::sse::{Event, Sse};
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use axum::{Router, body::Body};
use futures_util::{StreamExt, stream};
use serde_json::Value;
use tokio::net::TcpListener;
use tokio_util::task::AbortOnDropHandle;

use script::{Script, Uses};
pub use turn::Turn;

const MAX_REQUEST_BYTES: usize = 32 << 20;
/// What every reply claims to have used.
const INPUT_TOKENS: u64 = 1000;
const OUTPUT_TOKENS: u64 = 50;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Vendor {
    Claude,
    Codex,
}

/// One prompt, as the model saw it. The CLI's retries of it are not listed again.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Seen {
    pub vendor: Vendor,
    pub session: String,
    /// An earlier prompt came in the same session.
    pub resumed: bool,
    pub model: String,
    /// The names of the tools on offer.
    pub tools: Vec<String>,
    /// The system prompt, and all else that the CLI added to the conversation by itself.
    pub system: String,
    pub prompt: String,
    /// The key or token, without `Bearer`.
    pub credential: String,
    /// What the turn's tool calls gave back, so far.
    pub tool_outputs: Vec<String>,
    /// False where no turn matched, and the request was refused.
    pub scripted: bool,
}

#[derive(Clone, Default)]
struct Shared(Arc<Mutex<Script>>);

impl Shared {
    fn lock(&self) -> MutexGuard<'_, Script> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Listens on loopback until it is dropped.
pub struct ModelServer {
    url: String,
    script: Shared,
    _serving: AbortOnDropHandle<std::io::Result<()>>,
}

impl ModelServer {
    pub async fn start() -> Self {
        let script = Shared::default();
        let routes = Router::new()
            .route("/v1/messages", post(anthropic::messages))
            .route(
                "/v1/responses",
                // Codex tries a WebSocket first, and this status makes it fall back at once.
                post(openai::responses).get(StatusCode::UPGRADE_REQUIRED),
            )
            .layer(DefaultBodyLimit::max(MAX_REQUEST_BYTES))
            .with_state(script.clone());
        let listener =
            TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.expect("loopback has a free port");
        let address = listener.local_addr().expect("the listener is bound");
        let serving = tokio::spawn(axum::serve(listener, routes).into_future());
        Self { url: format!("http://{address}"), script, _serving: AbortOnDropHandle::new(serving) }
    }

    pub fn claude_url(&self) -> String {
        self.url.clone()
    }

    pub fn codex_url(&self) -> String {
        format!("{}/v1", self.url)
    }

    /// Queues a turn for the next prompt that contains `when`. Turns are used once, in order.
    pub fn script(&self, vendor: Vendor, when: &str, turn: Turn) {
        self.script.lock().add(vendor, when, turn, Uses::Once);
    }

    /// A turn that is never used up. Queued turns go first, and then the newest of these.
    pub fn always(&self, vendor: Vendor, when: &str, turn: Turn) {
        self.script.lock().add(vendor, when, turn, Uses::Always);
    }

    /// Every prompt so far, oldest first.
    pub fn prompts(&self) -> Vec<Seen> {
        self.script.lock().seen().cloned().collect()
    }
}

fn header_text<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}

fn bearer(headers: &HeaderMap) -> Option<&str> {
    header_text(headers, "authorization")?.strip_prefix("Bearer ")
}

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// Both vendors take content as one string, or as a list of blocks with `text`.
fn texts(content: &Value) -> impl Iterator<Item = &str> {
    let blocks = list(content).iter().map(|block| &block["text"]);
    [content].into_iter().chain(blocks).filter_map(Value::as_str)
}

fn joined(content: &Value) -> String {
    texts(content).collect::<Vec<_>>().join("\n")
}

fn event_stream(events: Vec<Value>) -> Response {
    let frames = stream::iter(events)
        .map(|event| Event::default().event(text(&event["type"])).json_data(event));
    Sse::new(frames).into_response()
}

/// Headers, and then nothing.
fn stalled_stream() -> Response {
    let silence = Body::from_stream(stream::pending::<std::io::Result<String>>());
    ([(header::CONTENT_TYPE, "text/event-stream")], silence).into_response()
}

#[cfg(test)]
mod tests;
