//! Everything that the stand-in GitHub knows. A clone is a snapshot.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use chrono::{DateTime, SubsecRound, Utc};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::git::Git;
use super::site::Manifest;
use super::{App, Encoding, TokenKind};
use crate::stand_in::Event;

pub const DEFAULT_BRANCH: &str = "main";

#[derive(Clone, Debug)]
pub struct State {
    pub repos: Vec<RepoState>,
    pub app: Option<App>,
    pub(super) token: TokenKind,
    pub(super) at_browser: String,
    /// By their unused codes.
    pub(super) manifests: BTreeMap<String, Manifest>,
    /// The URL and secret of a webhook that was just made.
    pub(super) new_target: Option<(String, String)>,
    /// Deliveries, as the API lists them.
    pub(super) attempts: Vec<Value>,
    pub(super) dir: PathBuf,
    pub(super) origin: String,
    pub(super) encoding: Encoding,
}

impl State {
    pub fn repo(&self, name: &str) -> Option<&RepoState> {
        self.repos.iter().find(|repo| repo.name.eq_ignore_ascii_case(name))
    }

    /// An old name leads to a repository until another takes it.
    pub(super) fn place_of(&self, name: &str) -> Option<usize> {
        let is_it = |other: &String| other.eq_ignore_ascii_case(name);
        let by_old_name = || self.repos.iter().position(|repo| repo.old_names.iter().any(is_it));
        self.repos.iter().position(|repo| is_it(&repo.name)).or_else(by_old_name)
    }
}

/// One repository. Its lists are oldest first.
#[derive(Clone, Debug)]
pub struct RepoState {
    pub id: u64,
    /// `owner/name`.
    pub name: String,
    /// The head commit of each branch.
    pub branches: BTreeMap<String, String>,
    pub pulls: Vec<Pull>,
    pub merges: Vec<Merge>,
    pub statuses: Vec<Status>,
    pub check_runs: Vec<CheckRun>,
    pub deployments: Vec<Deployment>,
    pub permissions: BTreeMap<String, Permission>,
    pub merge_methods: Vec<MergeMethod>,
    /// The rules of each branch that has any.
    pub rules: BTreeMap<String, Vec<Rule>>,
    /// The same, set as classic branch protection.
    pub protections: BTreeMap<String, Vec<Rule>>,
    pub hooks: Vec<Hook>,
    /// Git LFS objects, by oid.
    pub lfs: BTreeMap<String, Arc<[u8]>>,
    pub(super) old_names: Vec<String>,
    /// The head of each `owner:branch` in a fork.
    pub(super) fork_branches: BTreeMap<String, String>,
    /// Of asynchronous merges, by uuid.
    pub(super) merge_results: BTreeMap<String, Value>,
    pub(super) created_at: DateTime<Utc>,
    pub(super) origin: String,
    pub(super) git: Git,
    pub(super) events: Vec<Event>,
}

impl RepoState {
    pub fn pull(&self, number: u64) -> Option<&Pull> {
        self.pulls.iter().find(|pull| pull.number == number)
    }

    /// The newest status of a commit under one context.
    pub fn status(&self, sha: &str, context: &str) -> Option<&Status> {
        self.statuses.iter().rfind(|status| status.sha == sha && status.context == context)
    }

    pub fn clone_url(&self) -> String {
        format!("{}/{}.git", self.origin, self.name)
    }
}

#[derive(Clone, Debug)]
pub struct Hook {
    pub id: u64,
    pub url: String,
    pub events: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Permission {
    None,
    Read,
    Write,
    Admin,
}

#[derive(Clone, Debug)]
pub struct Pull {
    pub id: u64,
    pub number: u64,
    pub author: String,
    pub title: String,
    pub body: Option<String>,
    /// The branch with the changes.
    pub head: String,
    /// The owner of the fork that `head` is in, if it is in one.
    pub fork: Option<String>,
    pub head_sha: String,
    pub base: String,
    /// As on GitHub, this is where the base was when the pull request last moved, not where it is.
    pub base_sha: String,
    pub draft: bool,
    /// In GitHub's merge queue.
    pub is_queued: bool,
    pub requested_reviewers: Vec<String>,
    pub labels: Vec<String>,
    pub comments: Vec<Comment>,
    pub reviews: Vec<Review>,
    pub merge: Option<Merge>,
    pub created_at: DateTime<Utc>,
    pub updated_at: DateTime<Utc>,
    pub closed_at: Option<DateTime<Utc>>,
}

impl Pull {
    pub fn is_open(&self) -> bool {
        self.closed_at.is_none()
    }
}

/// A pull request to open.
#[derive(Clone, Debug, Deserialize)]
pub struct NewPull {
    pub title: String,
    /// A branch, or `owner:branch` for one in a fork.
    pub head: String,
    pub base: String,
    pub body: Option<String>,
    #[serde(default)]
    pub draft: bool,
}

impl NewPull {
    /// From `head` into the default branch, ready for review and with no body.
    pub fn new(head: &str, title: &str) -> Self {
        Self {
            title: title.to_owned(),
            head: head.to_owned(),
            base: DEFAULT_BRANCH.to_owned(),
            body: None,
            draft: false,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Merge {
    pub number: u64,
    pub by: String,
    pub method: MergeMethod,
    /// The head that was merged.
    pub head_sha: String,
    /// The base's new head.
    pub sha: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MergeMethod {
    #[default]
    Merge,
    Squash,
    Rebase,
}

/// A branch rule, which merges must satisfy.
#[derive(Clone, Debug)]
pub enum Rule {
    Checks {
        contexts: Vec<String>,
        up_to_date: bool,
    },
    Approvals(usize),
    /// Everyone with write access owns all of the code.
    CodeOwners,
    Methods(Vec<MergeMethod>),
    LinearHistory,
    MergeQueue,
}

#[derive(Clone, Debug)]
pub struct Comment {
    pub id: u64,
    pub author: String,
    pub body: String,
    pub reactions: Vec<Reaction>,
    pub created_at: DateTime<Utc>,
    pub updated_at: DateTime<Utc>,
}

#[derive(Clone, Debug)]
pub struct Reaction {
    pub id: u64,
    pub user: String,
    /// Such as `+1` or `eyes`.
    pub content: String,
    pub created_at: DateTime<Utc>,
}

#[derive(Clone, Debug)]
pub struct Review {
    pub id: u64,
    pub author: String,
    pub verdict: Verdict,
    pub body: String,
    pub commit: String,
    pub comments: Vec<InlineComment>,
    pub created_at: DateTime<Utc>,
}

/// Read as a review's `event`, and written as its `state`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Verdict {
    #[serde(rename(deserialize = "APPROVE", serialize = "APPROVED"))]
    Approve,
    #[serde(rename(deserialize = "REQUEST_CHANGES", serialize = "CHANGES_REQUESTED"))]
    RequestChanges,
    #[serde(rename(deserialize = "COMMENT", serialize = "COMMENTED"))]
    Comment,
    #[serde(rename = "DISMISSED", skip_deserializing)]
    Dismissed,
    /// Sent without an `event`, and so never submitted.
    #[default]
    #[serde(rename = "PENDING", skip_deserializing)]
    Pending,
}

#[derive(Clone, Debug, Deserialize)]
pub struct InlineComment {
    #[serde(skip, default = "next_id")]
    pub id: u64,
    pub path: String,
    pub line: u32,
    pub body: String,
    #[serde(skip)]
    pub reactions: Vec<Reaction>,
}

#[derive(Clone, Debug)]
pub struct Status {
    pub id: u64,
    pub sha: String,
    pub creator: String,
    pub context: String,
    pub state: StatusState,
    pub description: Option<String>,
    pub target_url: Option<String>,
    pub created_at: DateTime<Utc>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StatusState {
    Pending,
    Success,
    Failure,
    Error,
}

#[derive(Clone, Debug)]
pub struct CheckRun {
    pub id: u64,
    pub sha: String,
    pub name: String,
    pub maker: Maker,
    /// `None` while it runs.
    pub conclusion: Option<Conclusion>,
    pub summary: String,
    pub log: String,
    pub details_url: Option<String>,
    pub started_at: DateTime<Utc>,
    pub completed_at: Option<DateTime<Utc>>,
}

/// Who reports a check run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Maker {
    Actions,
    /// Another company's CI.
    OtherApp,
    /// The stand-in's [`App`].
    App,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Conclusion {
    Success,
    Failure,
    Neutral,
    Cancelled,
    Skipped,
    TimedOut,
    ActionRequired,
}

#[derive(Clone, Debug)]
pub struct Deployment {
    pub id: u64,
    pub sha: String,
    pub environment: String,
    pub statuses: Vec<DeploymentStatus>,
    pub created_at: DateTime<Utc>,
}

#[derive(Clone, Debug)]
pub struct DeploymentStatus {
    pub id: u64,
    pub state: DeploymentState,
    pub url: String,
    pub created_at: DateTime<Utc>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum DeploymentState {
    Queued,
    Pending,
    InProgress,
    Success,
    Failure,
    Error,
    Inactive,
}

/// Ids rise, and like GitHub's they do not fit in 32 bits.
pub(super) fn next_id() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(5_000_000_000);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

/// GitHub's clock has whole seconds.
pub(super) fn now() -> DateTime<Utc> {
    Utc::now().trunc_subsecs(0)
}
