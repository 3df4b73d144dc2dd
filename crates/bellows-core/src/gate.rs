//! Questions that only a person can answer, and their answers.

use serde::{Deserialize, Serialize};

use crate::check::Loop;
use crate::evidence::Subject;
use crate::ids::{Digest, Seq, Sha, Time};
use crate::rules::Protected;
use crate::slice::Slice;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Gate {
    /// Tells this asking from any other. A button sends it, so a stale page approves nothing.
    pub key: Digest,
    pub question: Question,
    /// The head when it was asked.
    pub commit: Option<Sha>,
    /// Exactly what `approve` would say yes to. Where it is empty, `approve` is no answer.
    pub covers: Vec<Digest>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Question {
    /// The issue has a label that the policy guards.
    Label {
        gate: String,
        label: String,
    },
    /// The repository has gates from another tool, which do not run here.
    ForeignGates {
        entries: Vec<String>,
    },
    /// The builder ended with `ASK:`.
    Builder {
        question: String,
    },
    Protected {
        matches: Vec<Protected>,
    },
    /// Every vendor in the crew wrote part of the branch.
    NoReviewer,
    /// The builder and a reviewer do not agree.
    Escalation,
    /// Nobody could check these criteria.
    Unchecked {
        criteria: Vec<u32>,
    },
    /// The repository has CI, and it has said nothing of this commit.
    SilentCi,
    /// Nothing has run on this commit, since its author may not write to the repository.
    Outsider {
        commit: Sha,
    },
    /// What the checks hold against someone else's commit.
    Findings {
        evidence: Vec<Seq>,
        can_fix: bool,
    },
    Deploy,
    /// Another slice's deploy has failed.
    QueueHeld {
        failed: String,
    },
    DeployFailed {
        why: String,
        rollback: Rollback,
    },
    Stuck(Trouble),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Rollback {
    NoCommand,
    Done,
    Failed(String),
}

/// Why a slice cannot go on by itself.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Trouble {
    BrokenPolicy {
        error: String,
    },
    NoChange,
    /// A loop has used its tries.
    Cap(Loop),
    /// Verify fails in the same way without the change.
    BrokenBase,
    BaseKeepsMoving,
    /// Someone else's branch conflicts with its target.
    Conflicts {
        can_fix: bool,
    },
    /// Verify fails on the change as merged with its base. The number is that evidence's.
    FailsOnceMerged(Seq),
    StepFailed {
        doing: String,
        cause: String,
    },
    Budget {
        runs: usize,
    },
    /// A cap on tokens or money, in words.
    Spent {
        cap: String,
    },
    TimedOut {
        waiting_for: String,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ruling {
    pub seq: Seq,
    pub by: String,
    /// When the person said it.
    pub at: Time,
    pub word: Word,
    pub commit: Option<Sha>,
    /// The question that was open.
    pub question: Option<Question>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Word {
    Approve(Vec<Digest>),
    Fix(String),
    Retry,
    Review,
}

impl Gate {
    /// Whether it is a deploy card from before an edit of the criteria.
    pub(crate) fn is_for_other_criteria(&self, slice: &Slice) -> bool {
        let now = |commit| Subject { commit, criteria: slice.criteria() }.deploy_digest();
        self.question == Question::Deploy
            && self.commit.clone().is_some_and(|commit| self.covers != [now(commit)])
    }
}

impl Subject {
    /// What a ruling names to approve deploying this.
    pub(crate) fn deploy_digest(&self) -> Digest {
        Digest::of(&("deploy", self))
    }
}

impl Slice {
    pub(crate) fn approval_of(&self, what: &Digest) -> Option<&Ruling> {
        let mut rulings = self.rulings.iter();
        rulings
            .rfind(|ruling| matches!(&ruling.word, Word::Approve(covers) if covers.contains(what)))
    }

    /// The approval to deploy the head. A later `fix` or `review` takes it back.
    pub fn deploy_approval(&self) -> Option<&Ruling> {
        let head = self.head.as_ref()?;
        let doubted = self.last_ruling(|ruling| matches!(ruling.word, Word::Fix(_) | Word::Review));
        let commits = head.carries.iter().chain([&head.commit]).cloned();
        commits
            .map(|commit| Subject { commit, criteria: self.criteria() })
            .filter_map(|subject| self.approval_of(&subject.deploy_digest()))
            .find(|ruling| ruling.seq > doubted)
    }

    /// When the latest ruling of this kind was made, or the start of the slice.
    pub(crate) fn last_ruling(&self, matches: impl Fn(&Ruling) -> bool) -> Seq {
        self.rulings.iter().rfind(|ruling| matches(ruling)).map_or(Seq(0), |ruling| ruling.seq)
    }

    pub(crate) fn last_retry(&self) -> Seq {
        self.last_ruling(|ruling| ruling.word == Word::Retry)
    }

    /// The `fix` rulings that no builder has seen yet.
    pub fn unheard_fixes(&self) -> impl Iterator<Item = &Ruling> {
        let heard = self.writes.iter().rfind(|one| !one.is_lost).map_or(Seq(0), |one| one.started);
        let rulings = self.rulings.iter();
        rulings.filter(move |ruling| ruling.seq > heard && matches!(ruling.word, Word::Fix(_)))
    }
}
