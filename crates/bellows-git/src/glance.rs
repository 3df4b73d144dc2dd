//! Single requests to a remote, without git, for what git is slow to find out or does not tell.

use std::sync::LazyLock;
use std::time::Duration;

use bellows_core::ids::Sha;
use reqwest::header::CONTENT_TYPE;
use reqwest::redirect::Policy;
use reqwest::{Client, Response, Result};
use secrecy::ExposeSecret;

use crate::remote::{TOKEN_USER, UPLOAD_PACK};
use crate::{Remote, throttle};

const PATIENCE: Duration = Duration::from_secs(3);
/// The packet that ends a request.
const FLUSH: &str = "0000";

static HTTP: LazyLock<Result<Client>> = LazyLock::new(|| {
    Client::builder()
        .user_agent("git/2 (Bellows)")
        .redirect(Policy::none())
        .timeout(PATIENCE)
        .build()
});

pub(crate) enum Door {
    Open,
    Throttled(Duration),
    /// It refused, or did not answer.
    Shut,
}

impl Remote {
    /// Whether the ref is still at this commit. A fetch that finds nothing new takes three requests,
    /// a new connection, and half a dozen processes.
    ///
    /// Only a yes can be relied on. Whatever else is the matter, a fetch will find it out.
    pub(crate) async fn surely_has(&self, name: &str, at: &Sha) -> bool {
        let (command, prefix) = (packet("command=ls-refs"), packet(&format!("ref-prefix {name}")));
        let Some(reply) = self.post(UPLOAD_PACK, format!("{command}0001{prefix}{FLUSH}")).await
        else {
            return false;
        };
        reply.status().is_success()
            && reply.text().await.is_ok_and(|refs| refs.contains(&packet(&format!("{at} {name}"))))
    }

    /// Asks a service for nothing, as git does ahead of a large request. Git shows no header of a
    /// reply, and its body only if that is plain text.
    pub(crate) async fn knock(&self, service: &str) -> Door {
        match self.post(service, FLUSH.into()).await {
            Some(reply) if reply.status().is_success() => Door::Open,
            Some(reply) => throttle::pause(reply).await.map_or(Door::Shut, Door::Throttled),
            None => Door::Shut,
        }
    }

    async fn post(&self, service: &str, body: String) -> Option<Response> {
        let url = format!("{}/git-{service}", self.url.trim_end_matches('/'));
        let mut request = (HTTP.as_ref().ok()?.post(url))
            .header("Git-Protocol", "version=2")
            .header(CONTENT_TYPE, format!("application/x-git-{service}-request"));
        if let Some(token) = &self.token {
            request = request.basic_auth(TOKEN_USER, Some(token.expose_secret()));
        }
        request.body(body).send().await.ok()
    }
}

fn packet(line: &str) -> String {
    format!("{:04x}{line}\n", line.len() + 5)
}
