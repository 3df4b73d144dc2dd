//! Webhooks. Each is only a hint of what to look at afresh.

mod payload;
mod verify;

use bellows_core::ids::{Branch, PullNumber, RepoName, Sha};
use bellows_core::outside::Comment;

pub use self::payload::read;
pub use self::verify::verify;
use crate::RepoId;

/// The events that [`read`] has a use for.
pub(crate) const EVENTS: [&str; 9] = [
    "check_run",
    "check_suite",
    "deployment_status",
    "issue_comment",
    "pull_request",
    "pull_request_review",
    "pull_request_review_comment",
    "push",
    "status",
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Hint {
    Pull {
        repo: RepoName,
        repo_id: RepoId,
        number: PullNumber,
        change: PullChange,
    },
    /// New words on a pull request. Those of a review are also news of its verdict.
    Comment {
        repo: RepoName,
        repo_id: RepoId,
        number: PullNumber,
        comment: Comment,
        kind: CommentKind,
    },
    Branch {
        repo: RepoName,
        repo_id: RepoId,
        branch: Branch,
        /// Also where the payload does not name the default branch.
        is_default: bool,
    },
    /// News of a commit's CI or deployment.
    Commit {
        repo: RepoName,
        repo_id: RepoId,
        sha: Sha,
    },
    /// Why it is of no interest.
    Ignored(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PullChange {
    Opened,
    Reopened,
    MarkedReady,
    /// A review was dismissed, or submitted without words.
    Reviewed,
    /// It left GitHub's merge queue unmerged, for a reason such as `CI_FAILURE` or `MANUAL`.
    Dequeued {
        reason: String,
    },
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CommentKind {
    /// In the pull request's conversation.
    Issue,
    /// The body of a review.
    Review,
    /// On a line of the diff.
    Inline,
}
