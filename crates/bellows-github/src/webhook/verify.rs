//! Checking that a request is a delivery from GitHub.

use bellows_core::outside::{Delivery, Service, WebhookError};
use hmac::{Hmac, KeyInit, Mac};
use http::HeaderMap;
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use serde::de::IgnoredAny;
use sha2::Sha256;

/// Headers are not signed, and these two are stored.
const MAX_HEADER_BYTES: usize = 200;

pub fn verify(
    secret: &SecretString,
    headers: &HeaderMap,
    body: Vec<u8>,
) -> Result<Delivery, WebhookError> {
    check_signature(secret.expose_secret(), headers, &body).ok_or(WebhookError::BadSignature)?;
    Ok(Delivery {
        service: Service::GitHub,
        guid: required(headers, "X-GitHub-Delivery")?,
        event: required(headers, "X-GitHub-Event")?,
        json: json_object(body).ok_or_else(|| {
            WebhookError::Malformed("the body is not a JSON object, or a form holding one".into())
        })?,
    })
}

fn check_signature(secret: &str, headers: &HeaderMap, body: &[u8]) -> Option<()> {
    if secret.is_empty() {
        return None;
    }
    let header = headers.get("X-Hub-Signature-256")?.as_bytes();
    let signature = hex::decode(header.strip_prefix(b"sha256=")?).ok()?;
    let mac = Hmac::<Sha256>::new_from_slice(secret.as_bytes()).ok()?;
    mac.chain_update(body).verify_slice(&signature).ok()
}

fn required(headers: &HeaderMap, name: &str) -> Result<String, WebhookError> {
    let value = headers.get(name).and_then(|value| value.to_str().ok());
    value
        .filter(|value| (1..=MAX_HEADER_BYTES).contains(&value.len()))
        .map(str::to_owned)
        .ok_or_else(|| WebhookError::Malformed(format!("the {name} header is missing or invalid")))
}

fn json_object(body: Vec<u8>) -> Option<String> {
    #[derive(Deserialize)]
    struct Form {
        payload: String,
    }

    let json = if body.starts_with(b"payload=") {
        serde_urlencoded::from_bytes::<Form>(&body).ok()?.payload
    } else {
        String::from_utf8(body).ok()?
    };
    let is_object =
        json.trim_start().starts_with('{') && serde_json::from_str::<IgnoredAny>(&json).is_ok();
    is_object.then_some(json)
}
