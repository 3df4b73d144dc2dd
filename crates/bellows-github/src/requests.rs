//! Requests about one repository: a single one, or all the pages of a list.

use bellows_core::outside::ServiceError;
use http::{Method, StatusCode};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use url::Url;

use crate::reply::Reply;
use crate::settings::below;
use crate::wire::Call;
use crate::{Repo, RepoId};

const PAGE_SIZE: usize = 100;
const MAX_PAGES: u32 = 100;

pub(crate) fn first_page(mut url: Url) -> Url {
    url.query_pairs_mut().append_pair("per_page", &PAGE_SIZE.to_string());
    url
}

/// The items of a list whose pages are objects.
pub(crate) fn items_in<T: DeserializeOwned>(pages: Vec<Reply>) -> Result<Vec<T>, ServiceError> {
    #[derive(Deserialize)]
    struct Page<T> {
        #[serde(alias = "check_runs", alias = "jobs", alias = "statuses", alias = "workflow_runs")]
        items: Vec<T>,
    }

    let mut items = Vec::new();
    for page in pages {
        items.extend(page.json::<Page<T>>()?.items);
    }
    Ok(items)
}

impl Repo {
    pub(crate) fn root(&self) -> Url {
        self.client.settings().api(&match self.known.moved_to.get() {
            Some(id) => format!("repositories/{id}"),
            None => format!("repos/{}", self.name),
        })
    }

    pub(crate) fn url(&self, path: &str) -> Url {
        below(self.root(), path)
    }

    pub(crate) async fn get(&self, path: &str) -> Result<Reply, ServiceError> {
        self.get_url(self.url(path)).await
    }

    pub(crate) async fn get_url(&self, url: Url) -> Result<Reply, ServiceError> {
        self.send(Call::get(url)).await
    }

    pub(crate) async fn write(
        &self,
        method: Method,
        path: &str,
        body: impl Into<Option<&Value>>,
    ) -> Result<Reply, ServiceError> {
        let body = body.into();
        self.client.wait_to_write().await?;
        self.send(Call { method, url: self.url(path), body }).await
    }

    /// Every page of a list. Where GitHub refuses one, that refusal is the last reply.
    pub(crate) async fn pages(&self, url: Url) -> Result<Vec<Reply>, ServiceError> {
        let mut replies = Vec::new();
        for page in 1..=MAX_PAGES {
            let mut url = first_page(url.clone());
            url.query_pairs_mut().append_pair("page", &page.to_string());
            let reply = self.get_url(url).await?;
            // A full page stays unchanged, and so cached with its links, when another follows it.
            let is_last = !reply.has_next_page() && reply.items() < PAGE_SIZE;
            replies.push(reply);
            if is_last {
                return Ok(replies);
            }
        }
        Err(ServiceError::Refused(format!(
            "GitHub's list at {} is longer than the {MAX_PAGES} pages that Bellows reads.",
            url.path()
        )))
    }

    pub(crate) async fn list<T: DeserializeOwned>(&self, url: Url) -> Result<Vec<T>, ServiceError> {
        let mut items = Vec::new();
        for page in self.pages(url).await? {
            items.extend(page.json::<Vec<T>>()?);
        }
        Ok(items)
    }

    async fn send(&self, call: Call<'_>) -> Result<Reply, ServiceError> {
        let token = self.token(None).await?;
        let mut reply = self.client.send(&call, &token).await?;
        if reply.status == StatusCode::UNAUTHORIZED && self.client.is_app() {
            reply = self.client.send(&call, &self.token(Some(&token)).await?).await?;
        }
        self.note_move(&reply);
        Ok(reply)
    }

    /// An old name leads to the repository's id, which saves a redirect and outlasts the name.
    pub(crate) fn note_move(&self, reply: &Reply) {
        let by_id = self.client.settings().api("repositories/");
        let rest = reply.url.path().strip_prefix(by_id.path());
        if let Some(id) = rest.and_then(|rest| rest.split('/').next()?.parse().ok()) {
            self.known.moved_to.get_or_init(|| RepoId(id));
        }
    }
}
