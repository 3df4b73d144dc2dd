//! Intake: verify the signature, store the bytes, and only then answer.

use std::time::Duration;

use axum::Router;
use axum::body::{Body, BodyDataStream, HttpBody};
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use axum::routing::post;
use bellows_core::outside::{Service, WebhookError};
use futures_util::StreamExt;
use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::time::timeout;

use crate::App;

/// The most that GitHub sends.
const MAX_BODY_BYTES: usize = 25 << 20;
/// GitHub itself gives up after this long.
const BODY_DEADLINE: Duration = Duration::from_secs(10);
/// An ordinary delivery needs no share of [`ROOM`], so large ones cannot crowd it out.
const ORDINARY_BYTES: usize = 256 << 10;

/// Bytes of large bodies that the process holds at once.
static ROOM: Semaphore = Semaphore::const_new(64 << 20);

type Answer = (StatusCode, String);

pub(crate) fn routes() -> Router<App> {
    let hook = |service| {
        post(move |State(app): State<App>, headers: HeaderMap, body: Body| async move {
            receive(&app, service, &headers, body).await.map(|()| "stored")
        })
    };
    Router::new()
        .route("/webhooks/github", hook(Service::GitHub))
        .route("/webhooks/linear", hook(Service::Linear))
}

async fn receive(
    app: &App,
    service: Service,
    headers: &HeaderMap,
    body: Body,
) -> Result<(), Answer> {
    let (secret, signature) = match service {
        Service::GitHub => (&app.github_webhook_secret, "x-hub-signature-256"),
        Service::Linear => (&app.linear_webhook_secret, "linear-signature"),
    };
    let is_too_large = body.size_hint().lower() > MAX_BODY_BYTES as u64;
    let mut chunks = body.into_data_stream();
    let read = match secret.as_ref().filter(|_| headers.contains_key(signature)) {
        _ if is_too_large => Err(too_large()),
        None => Err(refusal(WebhookError::BadSignature)),
        Some(secret) => match timeout(BODY_DEADLINE, read(&mut chunks)).await {
            Ok(read) => read.map(|read| (secret, read)),
            Err(_) => return Err((StatusCode::REQUEST_TIMEOUT, "the body took too long".into())),
        },
    };
    let (secret, (bytes, _room)) = read.inspect_err(|_| discard(chunks))?;
    let delivery = match service {
        Service::GitHub => bellows_github::webhook::verify(secret, headers, bytes),
        Service::Linear => bellows_linear::webhook::verify(secret, headers, bytes),
    };
    app.engine.receive(delivery.map_err(refusal)?).await.map_err(|error| {
        tracing::error!("cannot store a delivery: {error:#}");
        (StatusCode::SERVICE_UNAVAILABLE, "the delivery could not be stored".into())
    })
}

/// Room is taken as bytes come, so a length that is only claimed reserves nothing.
async fn read(
    chunks: &mut BodyDataStream,
) -> Result<(Vec<u8>, Vec<SemaphorePermit<'static>>), Answer> {
    let (mut bytes, mut room) = (Vec::new(), Vec::new());
    while let Some(chunk) = chunks.next().await {
        let chunk = chunk.map_err(|error| (StatusCode::BAD_REQUEST, error.to_string()))?;
        bytes.extend_from_slice(&chunk);
        if bytes.len() > MAX_BODY_BYTES {
            return Err(too_large());
        }
        while bytes.len() > ORDINARY_BYTES * (room.len() + 1) {
            room.push(ROOM.try_acquire_many(ORDINARY_BYTES as u32).map_err(|_| {
                (StatusCode::SERVICE_UNAVAILABLE, "too many large deliveries at once".to_owned())
            })?);
        }
    }
    Ok((bytes, room))
}

/// Closing on a sender that is still writing would reset the connection, and lose the answer.
fn discard(chunks: BodyDataStream) {
    let rest = chunks.take_while(|chunk| std::future::ready(chunk.is_ok()));
    tokio::spawn(timeout(BODY_DEADLINE, rest.count()));
}

fn too_large() -> Answer {
    (StatusCode::PAYLOAD_TOO_LARGE, format!("the body is over {} MiB", MAX_BODY_BYTES >> 20))
}

fn refusal(error: WebhookError) -> Answer {
    match error {
        WebhookError::BadSignature => (StatusCode::UNAUTHORIZED, error.to_string()),
        WebhookError::Malformed(why) => (StatusCode::BAD_REQUEST, why),
    }
}
