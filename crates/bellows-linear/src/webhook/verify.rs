//! Checking that a request is a delivery from Linear.

use bellows_core::outside::{Delivery, Service, WebhookError};
use chrono::Utc;
use hmac::{Hmac, KeyInit, Mac};
use http::HeaderMap;
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use sha2::{Digest, Sha256};

/// Linear's last retry comes after seven hours, and may carry the first stamp.
const MAX_SKEW_MILLIS: f64 = 8.0 * 3600.0 * 1000.0;
/// Headers are not signed, and these two are stored.
const MAX_HEADER_BYTES: usize = 200;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Envelope {
    r#type: Option<String>,
    webhook_timestamp: Option<f64>,
}

pub fn verify(
    secret: &SecretString,
    headers: &HeaderMap,
    body: Vec<u8>,
) -> Result<Delivery, WebhookError> {
    check_signature(secret.expose_secret(), headers, &body).ok_or(WebhookError::BadSignature)?;
    let (json, envelope) = envelope(body)
        .ok_or_else(|| WebhookError::Malformed("the body is not a Linear JSON object".into()))?;
    if let Some(stamp) = envelope.webhook_timestamp
        && (Utc::now().timestamp_millis() as f64 - stamp).abs() > MAX_SKEW_MILLIS
    {
        return Err(WebhookError::BadSignature);
    }
    let event = header(headers, "Linear-Event").or(envelope.r#type).ok_or_else(|| {
        WebhookError::Malformed("there is no Linear-Event header, and no `type`".into())
    })?;
    // Never the payload's `webhookId`, which names the subscription.
    let guid = header(headers, "Linear-Delivery");
    let guid = guid.unwrap_or_else(|| hex::encode(Sha256::digest(&json)));
    Ok(Delivery { service: Service::Linear, guid, event, json })
}

fn check_signature(secret: &str, headers: &HeaderMap, body: &[u8]) -> Option<()> {
    if secret.is_empty() {
        return None;
    }
    let signature = hex::decode(headers.get("Linear-Signature")?).ok()?;
    let mac = Hmac::<Sha256>::new_from_slice(secret.as_bytes()).ok()?;
    mac.chain_update(body).verify_slice(&signature).ok()
}

fn envelope(body: Vec<u8>) -> Option<(String, Envelope)> {
    let json = String::from_utf8(body).ok()?;
    let envelope = serde_json::from_str(&json).ok()?;
    // serde would also read a struct from an array.
    json.trim_start().starts_with('{').then_some((json, envelope))
}

fn header(headers: &HeaderMap, name: &str) -> Option<String> {
    let value = headers.get(name)?.to_str().ok()?;
    (1..=MAX_HEADER_BYTES).contains(&value.len()).then(|| value.to_owned())
}
