//! What GitHub and Linear say, in Bellows' own terms. No payload reaches the core.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::ids::{Branch, CommentId, IssueId, PullNumber, Sha, TeamId, Time};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Service {
    GitHub,
    Linear,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Issue {
    pub id: IssueId,
    /// As people write it: `ALD-123`.
    pub key: String,
    pub title: String,
    pub description: String,
    pub url: String,
    pub team: TeamId,
    pub team_key: String,
    pub project: Option<String>,
    pub state: IssueState,
    pub labels: Vec<String>,
    /// Linear's scale: 1 is urgent, 4 is low, 0 is none.
    pub priority: u8,
    /// Keys of the unfinished issues that block this one.
    pub blocked_by: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct IssueState {
    pub name: String,
    pub kind: StateKind,
}

/// Linear's type for a workflow state. Triage counts as backlog, and duplicate as canceled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StateKind {
    Backlog,
    Unstarted,
    Started,
    Completed,
    Canceled,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pull {
    pub number: PullNumber,
    pub url: String,
    pub state: PullState,
    pub draft: bool,
    pub branch: Branch,
    pub head: Sha,
    pub base: Branch,
    pub labels: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PullState {
    Open,
    Closed,
    Merged { commit: Sha },
}

/// A comment or a review's body, as first written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Comment {
    pub id: CommentId,
    /// A login on GitHub, a user's UUID on Linear.
    pub author: String,
    pub body: String,
    /// On the service's clock.
    pub at: Time,
}

/// A comment that Bellows wrote.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Posted {
    pub id: CommentId,
    /// When it was created, on the service's clock.
    pub at: Time,
}

/// One check run or commit status.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CiJob {
    pub name: String,
    pub state: CiState,
    /// What the job says of itself.
    pub summary: String,
    pub url: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CiState {
    Pending,
    Success,
    Failure,
}

/// Why a call to GitHub, Linear or a git remote failed, by what the caller should do next.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ServiceError {
    /// Down, throttled or unreachable. A write may still have landed, so look before repeating it.
    #[error("{message}")]
    Unavailable { message: String, retry_after: Option<Duration> },
    /// Asking again will not help until a person changes something.
    #[error("{0}")]
    Refused(String),
}

/// A webhook whose signature has been verified.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Delivery {
    pub service: Service,
    /// The sender's own id for it, which is the same when it delivers again.
    pub guid: String,
    pub event: String,
    /// A JSON object, however the webhook was encoded.
    pub json: String,
}

/// Why a webhook was turned away.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum WebhookError {
    #[error("the signature is missing or wrong")]
    BadSignature,
    #[error("{0}")]
    Malformed(String),
}
