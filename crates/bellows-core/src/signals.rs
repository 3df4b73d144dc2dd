//! What GitHub reports about a pull request's head: CI, the preview, people's reviews, branch rules.

use serde::{Deserialize, Serialize};

use crate::evidence::Verdict;
use crate::ids::{CommentId, Seq, Sha, Time};
use crate::outside::{CiJob, CiState};
use crate::slice::Slice;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Signals {
    pub commit: Sha,
    pub jobs: Vec<CiJob>,
    /// Jobs that the branch's rules require, whether or not they have started.
    pub required_jobs: Vec<String>,
    /// When the jobs last differed from the reading before.
    pub changed: Time,
    pub preview: Option<String>,
    pub is_conflicted: bool,
    /// Maintainers' requests for changes that still stand.
    pub objections: Vec<Objection>,
    /// How many more approving reviews the branch's rules want, and who has been asked for one.
    pub reviews_needed: u32,
    pub asked_to_review: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Objection {
    pub id: CommentId,
    pub by: String,
    /// The review's body and its inline comments.
    pub text: String,
    pub at: Time,
}

/// The one second chance that a commit's red jobs get.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rerun {
    pub commit: Sha,
    pub seq: Seq,
    /// The failures that were started again. Each stays listed until its new run replaces it.
    pub restarted: Vec<CiJob>,
}

impl Signals {
    /// Nothing has been reported for this commit.
    pub fn quiet(commit: Sha) -> Self {
        Self {
            commit,
            jobs: Vec::new(),
            required_jobs: Vec::new(),
            changed: Time::default(),
            preview: None,
            is_conflicted: false,
            objections: Vec::new(),
            reviews_needed: 0,
            asked_to_review: Vec::new(),
        }
    }

    pub(crate) fn has_same_jobs(&self, other: &Self) -> bool {
        let states = |signals: &Self| -> Vec<_> {
            signals.jobs.iter().map(|job| (job.name.clone(), job.state)).collect()
        };
        self.commit == other.commit && states(self) == states(other)
    }
}

impl Slice {
    pub fn signals(&self) -> Option<&Signals> {
        self.signals.as_ref().filter(|signals| Some(&signals.commit) == self.commit())
    }

    pub fn rerun(&self) -> Option<&Rerun> {
        self.rerun.as_ref().filter(|rerun| Some(&rerun.commit) == self.commit())
    }

    /// What CI says of the head. `None` while there is no job, or one has yet to start or end.
    pub(crate) fn ci_verdict(&self) -> Option<Verdict> {
        let Signals { jobs, required_jobs, .. } = self.signals()?;
        let restarted = self.rerun().map_or(&[][..], |rerun| &rerun.restarted);
        let is_stale = |job: &CiJob| {
            job.state == CiState::Failure
                && restarted.iter().any(|old| (&old.name, &old.url) == (&job.name, &job.url))
        };
        let has_started = |name: &String| jobs.iter().any(|job| job.name == *name);
        if jobs.iter().any(|job| job.state == CiState::Pending || is_stale(job)) {
            None
        } else if jobs.iter().any(|job| job.state == CiState::Failure) {
            Some(Verdict::Fail)
        } else {
            (!jobs.is_empty() && required_jobs.iter().all(has_started)).then_some(Verdict::Pass)
        }
    }

    pub(crate) fn expects_ci(&self) -> bool {
        self.base.as_ref().is_some_and(|base| base.has_ci)
            || self
                .signals()
                .is_some_and(|one| !one.jobs.is_empty() || !one.required_jobs.is_empty())
    }
}
