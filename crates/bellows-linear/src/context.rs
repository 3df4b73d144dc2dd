//! What surrounds an issue's own text: its parent, its discussion and its uploaded images.

use std::collections::HashSet;

use bellows_core::ids::{CommentId, IssueId, Time};
use bellows_core::outside::ServiceError;
use pulldown_cmark::{Event, Parser, Tag};
use reqwest::header::AUTHORIZATION;
use serde::Deserialize;
use serde_json::{Value, json};
use url::Url;

use crate::client::Page;
use crate::failure::{Failure, classify, if_found, unreachable};
use crate::members::{Member, User};
use crate::{Client, queries};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct IssueContext {
    pub parent: Option<Parent>,
    /// Those that users wrote, as they read now, oldest first. Bellows' own are among them.
    pub comments: Vec<IssueComment>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parent {
    pub key: String,
    pub title: String,
    pub description: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct IssueComment {
    pub id: CommentId,
    /// A name, for people to read.
    pub author: String,
    pub is_full_member: bool,
    pub body: String,
}

#[derive(Deserialize)]
struct Surroundings {
    parent: Option<ParentIssue>,
    comments: Page<Remark>,
}

#[derive(Deserialize)]
struct ParentIssue {
    identifier: String,
    title: String,
    description: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Remark {
    id: CommentId,
    body: String,
    created_at: Time,
    user: Option<User>,
}

impl Remark {
    fn into_comment(self) -> Option<IssueComment> {
        let Member { name: author, full: is_full_member, .. } = self.user?.into();
        Some(IssueComment { id: self.id, author, is_full_member, body: self.body })
    }
}

impl Client {
    /// Empty for a missing issue.
    pub async fn context(&self, issue: &IssueId) -> Result<IssueContext, ServiceError> {
        let by_id = json!({ "id": issue });
        let found = if_found(self.ask(queries::CONTEXT, &by_id, "/issue").await)?;
        let Some(Surroundings { parent, comments }) = found else {
            return Ok(IssueContext::default());
        };
        let mut remarks =
            self.list_from(comments, queries::CONTEXT, by_id, "/issue/comments").await?;
        remarks.sort_by_key(|remark| remark.created_at);
        let comments = remarks.into_iter().filter_map(Remark::into_comment).collect();
        let parent = parent.map(|parent| Parent {
            key: parent.identifier,
            title: parent.title,
            description: parent.description.unwrap_or_default(),
        });
        Ok(IssueContext { parent, comments })
    }

    /// The images in a text that were uploaded to Linear, each once, in order.
    pub fn uploads_in(&self, markdown: &str) -> Vec<Url> {
        let images = Parser::new(markdown).filter_map(|event| match event {
            Event::Start(Tag::Image { dest_url, .. }) => Url::parse(&dest_url).ok(),
            _ => None,
        });
        let mut seen = HashSet::new();
        images.filter(|url| self.is_upload(url) && seen.insert(url.clone())).collect()
    }

    /// An uploaded file. Any other URL, a redirect and a file over `max_bytes` are refused.
    pub async fn download(&self, url: &Url, max_bytes: usize) -> Result<Vec<u8>, ServiceError> {
        if !self.is_upload(url) {
            return Err(ServiceError::Refused(format!("{url} is not a file uploaded to Linear.")));
        }
        let download = self.signed(|http, authorization| async move {
            let request = http.get(url.clone()).header(AUTHORIZATION, authorization);
            let mut response = request.send().await.map_err(unreachable)?;
            if !response.status().is_success() {
                return Err(classify(response.status(), response.headers(), &Value::Null));
            }
            let mut file = Vec::new();
            while let Some(chunk) = response.chunk().await.map_err(unreachable)? {
                if file.len() + chunk.len() > max_bytes {
                    return Err(Failure::refused(format!(
                        "A file uploaded to Linear is over the limit of {max_bytes} bytes."
                    )));
                }
                file.extend(chunk);
            }
            Ok(file)
        });
        Ok(download.await?)
    }

    /// Linear keeps uploads on a host of their own. Any other server keeps them beside its API.
    fn is_upload(&self, url: &Url) -> bool {
        let home = match self.api_url().host_str() {
            Some("api.linear.app") => "https://uploads.linear.app/",
            _ => "/uploads/",
        };
        self.api_url().join(home).is_ok_and(|home| url.as_str().starts_with(home.as_str()))
    }
}
