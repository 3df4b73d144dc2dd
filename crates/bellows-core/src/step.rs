//! The things that the engine can do for a slice, and how they can go wrong.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::check::{Check, Judge, Loop};
use crate::crew::Member;
use crate::evidence::Subject;
use crate::ids::{Digest, Seq, Sha, Time};
use crate::outside::{Service, ServiceError};
use crate::plan::Cleared;
use crate::release::Operation;
use crate::run::Role;
use crate::view::Notification;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    /// Read the issue or the pull request afresh.
    Observe(Service),
    /// Write the comments, statuses and states that differ from what was last written.
    Show(Service),
    /// Tell the outgoing webhook. The digest tells this news from any other.
    Notify(Digest, Notification),
    /// Fetch the base and read its policy.
    Prepare,
    Advise {
        by: Member,
        role: Role,
    },
    Write {
        by: Member,
        why: Why,
        on: Option<Sha>,
    },
    Judge {
        check: Check,
        subject: Subject,
    },
    Push(Sha),
    OpenPull,
    RerunCi(Sha),
    MergeBase(Sha),
    Merge(Cleared),
    /// One of the operator's commands, on the merge commit.
    Operate(Operation, Sha),
    HandOverRecord,
    CleanUp,
}

/// Why the builder is sent to work.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Why {
    Build,
    /// A person said `fix`.
    Asked,
    SentBack(Loop),
}

impl Step {
    /// The agent that this step runs, and as what.
    pub fn agent(&self) -> Option<(&Member, Role)> {
        match self {
            Self::Advise { by, role } => Some((by, *role)),
            Self::Write { by, why: Why::Build, .. } => Some((by, Role::Build)),
            Self::Write { by, .. } => Some((by, Role::Fix)),
            Self::Judge { check, .. } => match &check.judge {
                Judge::Agent { by, protocol, .. } => Some((by, protocol.role())),
                _ => None,
            },
            _ => None,
        }
    }

    /// Whether it runs an agent or the repository's commands. Such a step takes a worker's slot,
    /// and is stopped when no longer wanted. Any other step is short, and always reports.
    pub fn is_run(&self) -> bool {
        match self {
            Self::Advise { .. } | Self::Write { .. } => true,
            Self::Judge { check, .. } => check.judge != Judge::Diff,
            _ => false,
        }
    }

    /// Whether it is as a rule over in seconds, and more work follows.
    pub(crate) fn is_brief(&self) -> bool {
        match self {
            Self::Judge { check, .. } => check.judge == Judge::Diff,
            _ => matches!(self, Self::Push(_) | Self::OpenPull),
        }
    }

    /// Steps on one service take turns, so a reading never straddles Bellows' own write.
    pub fn lane(&self) -> Option<Service> {
        match self {
            Self::Observe(service) | Self::Show(service) => Some(*service),
            Self::Push(_) | Self::OpenPull | Self::RerunCi(_) | Self::Merge(_) => {
                Some(Service::GitHub)
            }
            _ => None,
        }
    }

    /// Whether it only keeps the outside and the slice in step, and moves no work along.
    pub fn is_errand(&self) -> bool {
        matches!(self, Self::Observe(_) | Self::Show(_) | Self::Notify(..))
    }
}

/// A step that has been handed to the workers.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Attempt {
    pub id: Seq,
    pub step: Step,
    /// How many workers have taken it up. Only the latest one's result counts.
    pub claims: u32,
    /// When it was queued, and then when it was taken up.
    pub since: Time,
    /// No longer wanted. It stays listed until its processes are gone.
    pub stopping: bool,
}

/// A worker's right to report on an attempt.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fence {
    pub attempt: Seq,
    pub claim: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Failure {
    pub kind: FailureKind,
    /// The true cause, in words that an owner can read.
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FailureKind {
    /// GitHub, Linear or a remote is down or throttling. It costs no try.
    Outage {
        retry_after: Option<Duration>,
    },
    /// The agent's vendor is out of quota, down or logged out. It costs no try.
    VendorDown {
        resets_at: Option<Time>,
    },
    /// The run crashed, stalled or was void.
    Crashed,
    /// As `Crashed`, and the session cannot be resumed.
    SessionLost,
    Unreadable,
    /// Trying again will not help until a person changes something.
    Refused,
}

impl Failure {
    pub fn new(kind: FailureKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into() }
    }
}

impl From<ServiceError> for Failure {
    fn from(error: ServiceError) -> Self {
        match error {
            ServiceError::Unavailable { message, retry_after } => {
                Self::new(FailureKind::Outage { retry_after }, message)
            }
            ServiceError::Refused(message) => Self::new(FailureKind::Refused, message),
        }
    }
}

/// A step's failures since it last worked, or since a person last ruled.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Setback {
    pub step: Digest,
    pub latest: Failure,
    pub at: Time,
    pub failures: u32,
    pub crashes: u32,
    pub unreadable: u32,
}
