//! What agents have done for a slice: the builder's turns, advice, and the runs that were paid for.

use serde::{Deserialize, Serialize};

use super::Slice;
use crate::crew::Member;
use crate::ids::{Digest, RunId, Seq, SessionId, Time};
use crate::run::{Role, Usage};
use crate::step::Why;
use crate::text::BuilderReport;

/// One finished turn of the builder.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Written {
    /// When it started: it has seen every ruling before this.
    pub started: Seq,
    pub seq: Seq,
    pub by: Member,
    pub why: Why,
    /// The criteria that it worked to.
    pub criteria: Digest,
    pub changed: bool,
    /// Someone pushed before its commit was, so what it was asked to do is still to be done.
    #[serde(default)]
    pub is_lost: bool,
    pub message: String,
    pub report: BuilderReport,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Session {
    pub of: Member,
    pub id: SessionId,
    /// The CLIs report running totals, so a run's own share is the difference from this.
    pub usage: Usage,
}

/// What an agent wrote that judges nothing: a plan, a threat note, draft criteria, the record.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Advice {
    pub role: Role,
    pub by: Member,
    pub text: String,
}

/// An agent's run that counts against the slice's budget.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Run {
    pub id: RunId,
    pub seq: Seq,
    pub role: Role,
    pub by: Member,
    pub started: Time,
    pub ended: Time,
    pub usage: Option<Usage>,
    pub last_line: String,
}

impl Slice {
    /// The agent whose work is on the branch.
    pub fn builder(&self) -> Option<&Member> {
        self.head.as_ref()?;
        self.writes.last().map(|written| &written.by)
    }

    pub fn advice(&self, role: Role) -> Option<&Advice> {
        self.advice.iter().find(|advice| advice.role == role)
    }
}
