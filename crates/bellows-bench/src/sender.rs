//! The load generator: one connection that sends a signed GitHub webhook again and again.

use bytes::Bytes;
use hmac::{Hmac, KeyInit, Mac};
use http_body_util::{BodyExt, Full};
use hyper::client::conn::http1::{SendRequest, handshake};
use hyper::{Request, StatusCode};
use hyper_util::rt::TokioIo;
use serde_json::Value;
use sha2::Sha256;
use tokio::net::TcpStream;
use uuid::Uuid;

use crate::support::WEBHOOK_SECRET;

const BODY_BYTES: usize = 10_000;

#[derive(Clone)]
pub struct Webhook {
    pub event: &'static str,
    body: Bytes,
    signature: String,
}

impl Webhook {
    /// Fills the payload up with links, which are most of what GitHub sends.
    pub fn new(event: &'static str, mut payload: Value) -> Self {
        while payload.to_string().len() < BODY_BYTES {
            let name = format!("{:08x}", Uuid::new_v4().as_fields().0);
            payload["repository"][format!("{name}_url")] =
                format!("https://api.github.com/repos/alderline/crm/{name}{{/number}}").into();
        }
        let body = Bytes::from(payload.to_string());
        let mac = Hmac::<Sha256>::new_from_slice(WEBHOOK_SECRET.as_bytes()).unwrap();
        let signature = hex::encode(mac.chain_update(&body).finalize().into_bytes());
        Self { event, body, signature: format!("sha256={signature}") }
    }
}

pub struct Sender(SendRequest<Full<Bytes>>);

impl Sender {
    pub async fn connect(port: u16) -> Self {
        let stream = TcpStream::connect(("127.0.0.1", port)).await.unwrap();
        stream.set_nodelay(true).unwrap();
        let (sender, connection) = handshake(TokioIo::new(stream)).await.unwrap();
        tokio::spawn(connection);
        Self(sender)
    }

    pub async fn send(&mut self, webhook: &Webhook) {
        assert_eq!(self.offer(webhook).await, StatusCode::OK);
    }

    /// Each time with a new delivery id.
    pub async fn offer(&mut self, webhook: &Webhook) -> StatusCode {
        let request = Request::post("/webhooks/github")
            .header("host", "localhost")
            .header("content-type", "application/json")
            .header("x-github-event", webhook.event)
            .header("x-github-delivery", Uuid::new_v4().to_string())
            .header("x-hub-signature-256", &webhook.signature)
            .body(Full::new(webhook.body.clone()));
        self.0.ready().await.unwrap();
        let response = self.0.send_request(request.unwrap()).await.unwrap();
        let status = response.status();
        response.into_body().collect().await.unwrap();
        status
    }
}
