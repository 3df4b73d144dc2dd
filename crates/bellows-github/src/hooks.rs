//! Setting up a repository's webhook, and seeing how deliveries fared.

use bellows_core::outside::ServiceError;
use http::Method;
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use serde_json::json;

use crate::webhook::EVENTS;
use crate::{Client, Repo};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(transparent)]
pub struct HookId(u64);

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(from = "Listed")]
pub struct Hook {
    pub id: HookId,
    pub url: String,
    pub active: bool,
    /// Events that Bellows reads and this hook does not send.
    pub missing_events: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub struct HookDelivery {
    /// 0 where nothing answered.
    pub status_code: u16,
    /// The outcome in GitHub's words.
    pub status: String,
}

#[derive(Deserialize)]
struct Listed {
    id: HookId,
    active: bool,
    events: Vec<String>,
    config: Config,
}

#[derive(Deserialize)]
struct Config {
    #[serde(default)]
    url: String,
}

impl From<Listed> for Hook {
    fn from(Listed { id, active, events, config }: Listed) -> Self {
        let is_missing = |event: &&str| !events.iter().any(|sent| sent == event || sent == "*");
        let missing_events = EVENTS.into_iter().filter(is_missing).map(str::to_owned).collect();
        Self { id, url: config.url, active, missing_events }
    }
}

impl Repo {
    pub async fn hooks(&self) -> Result<Vec<Hook>, ServiceError> {
        self.list(self.url("hooks")).await
    }

    /// A hook that already leads to `url` is returned as it is, with its own secret.
    pub async fn create_hook(
        &self,
        url: &str,
        secret: &SecretString,
    ) -> Result<Hook, ServiceError> {
        if let Some(hook) = self.hooks().await?.into_iter().find(|hook| hook.url == url) {
            return Ok(hook);
        }
        let config =
            json!({ "url": url, "content_type": "json", "secret": secret.expose_secret() });
        let request = json!({ "name": "web", "active": true, "events": EVENTS, "config": config });
        self.write(Method::POST, "hooks", &request).await?.json()
    }

    /// The newest thirty, newest first.
    pub async fn hook_deliveries(
        &self,
        HookId(id): HookId,
    ) -> Result<Vec<HookDelivery>, ServiceError> {
        self.get(&format!("hooks/{id}/deliveries")).await?.json()
    }
}

impl Client {
    /// The newest thirty of the App's own webhook, newest first.
    pub async fn app_deliveries(&self) -> Result<Vec<HookDelivery>, ServiceError> {
        self.get("app/hook/deliveries").await?.json()
    }
}
