//! Creating a GitHub App from a manifest: a browser posts it, and comes back with a code.

use bellows_core::outside::ServiceError;
use http::{Method, StatusCode};
use secrecy::SecretString;
use serde::Deserialize;
use serde_json::{Value, json};
use url::Url;

use crate::Settings;
use crate::permissions::NEEDS;
use crate::webhook::EVENTS;
use crate::wire::{Call, Wire};

#[derive(Debug, Deserialize)]
pub struct NewApp {
    pub id: u64,
    /// Its page. `/installations/new` under that installs it.
    pub html_url: String,
    #[serde(rename = "pem")]
    pub key: SecretString,
    pub webhook_secret: Option<SecretString>,
    pub client_id: String,
    pub client_secret: SecretString,
}

/// A private App with the permissions and events that Bellows needs. GitHub sends the browser to
/// `redirect_url` with the code, and to `sign_in_url` after each sign-in.
pub fn app_manifest(name: &str, webhook_url: &Url, redirect_url: &Url, sign_in_url: &Url) -> Value {
    let permissions: Value = NEEDS.iter().map(|need| (need.name, json!(need.level))).collect();
    json!({
        "name": name,
        "url": webhook_url.origin().ascii_serialization(),
        "public": false,
        "hook_attributes": { "url": webhook_url },
        "redirect_url": redirect_url,
        "callback_urls": [sign_in_url],
        "default_permissions": permissions,
        "default_events": EVENTS,
    })
}

/// Where a form posts the manifest, as its field `manifest`.
pub fn manifest_form_url(settings: &Settings, organization: Option<&str>, state: &str) -> Url {
    let owner = organization.map(|name| format!("organizations/{name}/")).unwrap_or_default();
    let mut url = settings.web_url(&format!("{owner}settings/apps/new"));
    url.query_pairs_mut().append_pair("state", state);
    url
}

/// A code works once, within an hour.
pub async fn convert_manifest(settings: &Settings, code: &str) -> Result<NewApp, ServiceError> {
    let mut url = settings.api("app-manifests");
    if let Ok(mut segments) = url.path_segments_mut() {
        segments.extend([code, "conversions"]);
    }
    let call = Call { method: Method::POST, url, body: None };
    let reply = Wire::default().send(&call, None, None).await?.unless_unavailable()?;
    if reply.status == StatusCode::NOT_FOUND {
        return Err(ServiceError::Refused(
            "GitHub does not know that code: it works once, within an hour.".into(),
        ));
    }
    reply.json()
}
