//! Reading, opening and editing pull requests.

use bellows_core::ids::{Branch, PullNumber, RepoName, Sha, Time};
use bellows_core::outside::{Pull, PullState, ServiceError};
use http::{Method, StatusCode};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;

use crate::client::User;
use crate::reply::unavailable;
use crate::{Repo, RepoId};

/// GitHub's name for a deleted account.
const GHOST: &str = "ghost";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PullDetails {
    pub pull: Pull,
    pub title: String,
    pub body: String,
    pub author: String,
    pub is_fork: bool,
    pub(crate) is_stacked: bool,
    /// `None` while GitHub works it out, once it is closed, and in lists.
    pub conflicted: Option<bool>,
    /// Logins, then teams as `owner/team`.
    pub requested_reviewers: Vec<String>,
    pub created_at: Time,
    /// A comment counts as an update.
    pub updated_at: Time,
}

#[derive(Deserialize)]
struct PullRequest {
    number: PullNumber,
    html_url: String,
    title: String,
    body: Option<String>,
    user: Option<User>,
    created_at: Time,
    updated_at: Time,
    mergeable: Option<bool>,
    requested_reviewers: Option<Vec<User>>,
    requested_teams: Option<Vec<Team>>,
    state: String,
    draft: Option<bool>,
    merged_at: Option<Time>,
    /// Only a trial merge until `merged_at` is set.
    merge_commit_sha: Option<String>,
    head: Tip,
    base: Tip,
    #[serde(default)]
    labels: Vec<Label>,
    stack: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct Tip {
    #[serde(rename = "ref")]
    branch: Branch,
    sha: Sha,
    /// `None` where the fork was deleted.
    repo: Option<Home>,
}

#[derive(Deserialize)]
struct Home {
    id: RepoId,
    full_name: RepoName,
}

#[derive(Deserialize)]
struct Team {
    slug: String,
}

#[derive(Deserialize)]
struct Label {
    name: String,
}

impl PullRequest {
    fn into_details(self) -> Result<PullDetails, ServiceError> {
        let state = if self.merged_at.is_some() {
            let commit = self.merge_commit_sha.and_then(|sha| sha.parse().ok());
            let commit = commit.ok_or_else(|| {
                unavailable("GitHub has not yet named the commit of a merge.".into())
            })?;
            PullState::Merged { commit }
        } else if self.state == "open" {
            PullState::Open
        } else {
            PullState::Closed
        };
        let (head, base) = (self.head.repo, self.base.repo);
        let owner = base.as_ref().map_or("", |repo| owner_of(&repo.full_name));
        let people = self.requested_reviewers.into_iter().flatten().map(|user| user.login);
        let teams = self.requested_teams.into_iter().flatten();
        let teams = teams.map(|team| format!("{owner}/{}", team.slug));
        let pull = Pull {
            number: self.number,
            url: self.html_url,
            state,
            draft: self.draft.unwrap_or_default(),
            branch: self.head.branch,
            head: self.head.sha,
            base: self.base.branch,
            labels: self.labels.into_iter().map(|label| label.name).collect(),
        };
        Ok(PullDetails {
            pull,
            title: self.title,
            body: self.body.unwrap_or_default(),
            author: self.user.map_or(GHOST.into(), |user| user.login),
            is_fork: head.as_ref().zip(base.as_ref()).is_none_or(|(head, base)| head.id != base.id),
            is_stacked: self.stack.is_some(),
            conflicted: self.mergeable.map(|mergeable| !mergeable),
            requested_reviewers: people.chain(teams).collect(),
            created_at: self.created_at,
            updated_at: self.updated_at,
        })
    }
}

impl Repo {
    pub async fn pull(&self, number: PullNumber) -> Result<Pull, ServiceError> {
        Ok(self.pull_details(number).await?.pull)
    }

    pub async fn pull_details(&self, number: PullNumber) -> Result<PullDetails, ServiceError> {
        self.get(&format!("pulls/{number}")).await?.json::<PullRequest>()?.into_details()
    }

    /// Newest first.
    pub async fn open_pulls(&self) -> Result<Vec<PullDetails>, ServiceError> {
        self.open_pulls_where(&[]).await
    }

    /// Adopts the branch's open pull request where it has one.
    pub async fn open_pull(
        &self,
        branch: &Branch,
        base: &Branch,
        title: &str,
        body: &str,
    ) -> Result<Pull, ServiceError> {
        if let Some(pull) = self.open_pull_of(branch).await? {
            return Ok(pull);
        }
        let request = json!({ "head": branch, "base": base, "title": title, "body": body });
        let reply = self.write(Method::POST, "pulls", &request).await?;
        if reply.status == StatusCode::UNPROCESSABLE_ENTITY {
            if let Some(pull) = self.open_pull_of(branch).await? {
                return Ok(pull);
            }
            if reply.says("already exists") {
                // The list lags behind the write.
                return Err(unavailable(reply.refusal()));
            }
        }
        Ok(reply.json::<PullRequest>()?.into_details()?.pull)
    }

    pub async fn edit_pull(
        &self,
        number: PullNumber,
        title: &str,
        body: &str,
    ) -> Result<(), ServiceError> {
        let request = json!({ "title": title, "body": body });
        let path = format!("pulls/{number}");
        self.write(Method::PATCH, &path, &request).await?.ok()
    }

    /// The branch stays, so the work is not lost.
    pub async fn close_pull(&self, number: PullNumber) -> Result<(), ServiceError> {
        let (path, request) = (format!("pulls/{number}"), json!({ "state": "closed" }));
        self.write(Method::PATCH, &path, &request).await?.ok()
    }

    async fn open_pull_of(&self, branch: &Branch) -> Result<Option<Pull>, ServiceError> {
        let head = format!("{}:{branch}", owner_of(&self.info().await?.name));
        let pulls = self.open_pulls_where(&[("head", &head)]).await?.into_iter();
        Ok(pulls.filter(|it| !it.is_fork).map(|it| it.pull).find(|pull| pull.branch == *branch))
    }

    async fn open_pulls_where(
        &self,
        filter: &[(&str, &str)],
    ) -> Result<Vec<PullDetails>, ServiceError> {
        let mut url = self.url("pulls");
        url.query_pairs_mut().append_pair("state", "open").extend_pairs(filter);
        let pulls: Vec<PullRequest> = self.list(url).await?;
        pulls.into_iter().map(PullRequest::into_details).collect()
    }
}

fn owner_of(repo: &RepoName) -> &str {
    repo.as_str().split('/').next().unwrap_or_default()
}
