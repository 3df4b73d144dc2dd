//! The branch: what it stands on, its head, and how far that head has got.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::Slice;
use crate::ids::{Branch, Seq, Sha, Time, Vendor};
use crate::policy::Policy;

/// The one commit that policy, prompts and instructions come from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Base {
    pub branch: Branch,
    pub commit: Sha,
    /// A broken policy is kept as its error, since defaults must never stand in for it.
    pub policy: Result<Policy, String>,
    pub has_ci: bool,
    pub read_at: Seq,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Head {
    pub commit: Sha,
    /// The newest base commit that it contains. The change is the diff from there.
    pub fork: Sha,
    pub authors: BTreeSet<Vendor>,
    /// Earlier heads with the same patch, which Bellows turned into this one by clean base merges.
    pub carries: Vec<Sha>,
}

impl Head {
    /// Whether it is this commit, or only has clean base merges on top of it.
    pub(crate) fn stands_for(&self, commit: &Sha) -> bool {
        self.commit == *commit || self.carries.contains(commit)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pushed {
    pub head: Head,
    pub seq: Seq,
    pub at: Time,
}

/// Someone else's head as it would be once merged, which Bellows verifies and never pushes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Trial {
    pub of: Sha,
    pub commit: Sha,
}

/// A head that was handed to GitHub's own merge queue.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Enqueued {
    pub commit: Sha,
    pub seq: Seq,
    pub at: Time,
    /// GitHub's reason, once it has dropped it.
    pub dropped: Option<String>,
}

/// The head lacks commits of the base.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Behind {
    Untried,
    Conflict { with: Sha, files: Vec<String> },
}

impl Slice {
    pub fn policy(&self) -> Option<&Policy> {
        self.base.as_ref()?.policy.as_ref().ok()
    }

    pub fn commit(&self) -> Option<&Sha> {
        self.head.as_ref().map(|head| &head.commit)
    }

    pub fn pushed_commit(&self) -> Option<&Sha> {
        self.pushed.as_ref().map(|pushed| &pushed.head.commit)
    }

    pub fn head_is_pushed(&self) -> bool {
        self.head.is_some() && self.commit() == self.pushed_commit()
    }

    /// The parents of the next commit. Each try replaces the unpushed one, so that nothing which a
    /// rule refused reaches history.
    pub fn parents<'a>(&'a self, fork: &'a Sha) -> (&'a Sha, Option<&'a Sha>) {
        match &self.pushed {
            Some(Pushed { head, .. }) => (&head.commit, (head.fork != *fork).then_some(fork)),
            None => (fork, None),
        }
    }

    /// The branch that the change would be merged into.
    pub fn target(&self) -> Option<&Branch> {
        self.pull.as_ref().map(|pull| &pull.base).or(self.base.as_ref().map(|base| &base.branch))
    }

    pub fn targets_base(&self) -> bool {
        self.base.as_ref().is_none_or(|base| Some(&base.branch) == self.target())
    }
}
