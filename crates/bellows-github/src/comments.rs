//! Comments, reviews and reactions on a pull request.
//!
//! With a token Bellows shares its owner's account, so it knows its own writing by a hidden first line.

use bellows_core::ids::{CommentId, PullNumber, Sha, Time};
use bellows_core::outside::{Comment, Posted, ServiceError};
use http::{Method, StatusCode};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::Repo;
use crate::client::User;
use crate::reply::unavailable;

const MARKER_START: &str = "<!-- bellows:";

/// Whether a comment or a review starts with one of Bellows' markers.
pub fn is_own(body: &str) -> bool {
    body.starts_with(MARKER_START)
}

fn marker_line(marker: &str) -> String {
    format!("{MARKER_START}{marker} -->")
}

/// A remark on one line of the new version of a file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct InlineComment {
    pub path: String,
    pub line: u32,
    pub body: String,
}

/// A comment or a review, in the API and in webhooks alike.
#[derive(Deserialize)]
pub(crate) struct Remark {
    id: u64,
    pub user: Option<User>,
    body: Option<String>,
    /// A review has none until it is submitted.
    #[serde(alias = "submitted_at")]
    created_at: Option<Time>,
    updated_at: Option<Time>,
}

impl Remark {
    pub fn body(&self) -> &str {
        self.body.as_deref().unwrap_or_default()
    }

    /// `None` where it has no words, no author or no time.
    pub fn into_comment(self) -> Option<Comment> {
        Some(Comment {
            id: self.id(),
            author: self.user?.login,
            body: self.body.filter(|body| !body.trim().is_empty())?,
            at: self.created_at?,
        })
    }

    fn id(&self) -> CommentId {
        CommentId::new(self.id.to_string())
    }

    fn posted(&self) -> Result<Posted, ServiceError> {
        let at = self
            .created_at
            .ok_or_else(|| unavailable("GitHub gave no time for Bellows' comment.".into()))?;
        Ok(Posted { id: self.id(), at })
    }
}

impl Repo {
    /// Makes the one comment with this marker say `body`, posting it if it is missing or deleted.
    /// Of twins, which two workers can post at once, the oldest stays.
    pub async fn put_comment(
        &self,
        number: PullNumber,
        marker: &str,
        known: Option<&CommentId>,
        body: &str,
    ) -> Result<Posted, ServiceError> {
        let marker = marker_line(marker);
        let body = format!("{marker}\n{body}");
        if let Some(id) = known
            && let Some(posted) = self.edit_comment(id, &body).await?
        {
            return Ok(posted);
        }
        let path = format!("issues/{number}/comments");
        if let Some(posted) = self.settle(&path, &marker, &body).await? {
            return Ok(posted);
        }
        let reply = self.write(Method::POST, &path, &json!({ "body": body })).await?;
        let posted = reply.json::<Remark>()?.posted()?;
        // The list can lag behind the write.
        Ok(self.settle(&path, &marker, &body).await?.unwrap_or(posted))
    }

    /// Leaves the oldest comment with this marker, saying `body`. `None` where there is none.
    async fn settle(
        &self,
        path: &str,
        marker: &str,
        body: &str,
    ) -> Result<Option<Posted>, ServiceError> {
        let found = self.find_own(path, marker).await?;
        let Some((oldest, twins)) = found.split_first() else {
            return Ok(None);
        };
        for twin in twins {
            let path = format!("issues/comments/{}", twin.id);
            self.write(Method::DELETE, &path, None).await?.ok_or_gone()?;
        }
        if oldest.body() == body {
            return oldest.posted().map(Some);
        }
        self.edit_comment(&oldest.id(), body).await
    }

    /// Posts the one review with this marker. It only ever comments, since GitHub lets no account
    /// approve its own pull request. `body` should hold every finding: one line outside the diff
    /// makes GitHub refuse all of `inline`, and the review then goes without them. Where GitHub takes
    /// no review at all, as while the token's owner is drafting one, `body` becomes a comment.
    pub async fn put_review(
        &self,
        number: PullNumber,
        marker: &str,
        commit: &Sha,
        body: &str,
        inline: &[InlineComment],
    ) -> Result<Posted, ServiceError> {
        let first_line = marker_line(marker);
        let path = format!("pulls/{number}/reviews");
        for list in [&path, &format!("issues/{number}/comments")] {
            if let Some(found) = self.find_own(list, &first_line).await?.first() {
                return found.posted();
            }
        }
        let marked = format!("{first_line}\n{body}");
        let review = |comments: &[InlineComment]| {
            json!({
                "event": "COMMENT", "commit_id": commit, "body": marked, "comments": comments,
            })
        };
        let mut reply = self.write(Method::POST, &path, &review(inline)).await?;
        if reply.status == StatusCode::UNPROCESSABLE_ENTITY && !inline.is_empty() {
            reply = self.write(Method::POST, &path, &review(&[])).await?;
        }
        match reply.status {
            StatusCode::UNPROCESSABLE_ENTITY => self.put_comment(number, marker, None, body).await,
            _ => reply.json::<Remark>()?.posted(),
        }
    }

    /// A thumbs-up, for a comment in the conversation: a review takes no reaction. A deleted one is fine.
    pub async fn react(&self, comment: &CommentId) -> Result<(), ServiceError> {
        self.react_at(&format!("issues/comments/{comment}/reactions")).await
    }

    /// For a comment on a line of the diff.
    pub async fn react_inline(&self, comment: &CommentId) -> Result<(), ServiceError> {
        self.react_at(&format!("pulls/comments/{comment}/reactions")).await
    }

    async fn react_at(&self, path: &str) -> Result<(), ServiceError> {
        self.write(Method::POST, path, &json!({ "content": "+1" })).await?.ok_or_gone()
    }

    /// The conversation's comments that were never edited, oldest first. Reviews are left out,
    /// since the API does not say whether one was edited.
    pub async fn comments(&self, number: PullNumber) -> Result<Vec<Comment>, ServiceError> {
        Ok(unedited(self.conversation(number).await?))
    }

    /// The comments on lines of the diff that were never edited, oldest first.
    pub async fn inline_comments(&self, number: PullNumber) -> Result<Vec<Comment>, ServiceError> {
        Ok(unedited(self.list(self.url(&format!("pulls/{number}/comments"))).await?))
    }

    pub(crate) async fn conversation(
        &self,
        number: PullNumber,
    ) -> Result<Vec<Remark>, ServiceError> {
        let url = self.url(&format!("issues/{number}/comments"));
        self.list(url).await
    }

    /// Oldest first. Anyone can type a marker, so the author must match too.
    async fn find_own(&self, path: &str, marker: &str) -> Result<Vec<Remark>, ServiceError> {
        let mut remarks: Vec<Remark> = self.list(self.url(path)).await?;
        remarks.retain(|remark| remark.body().starts_with(marker));
        if !remarks.is_empty() {
            let login = self.client.login().await?;
            remarks.retain(|remark| User::is(&remark.user, login));
        }
        remarks.sort_by_key(|remark| remark.id);
        Ok(remarks)
    }

    /// `None` where the comment was deleted.
    async fn edit_comment(
        &self,
        id: &CommentId,
        body: &str,
    ) -> Result<Option<Posted>, ServiceError> {
        let path = format!("issues/comments/{id}");
        let request = json!({ "body": body });
        let reply = self.write(Method::PATCH, &path, &request).await?;
        match reply.status {
            StatusCode::NOT_FOUND => Ok(None),
            _ => reply.json::<Remark>()?.posted().map(Some),
        }
    }
}

fn unedited(remarks: Vec<Remark>) -> Vec<Comment> {
    let unedited = remarks.into_iter().filter(|remark| remark.updated_at == remark.created_at);
    unedited.filter_map(Remark::into_comment).collect()
}
