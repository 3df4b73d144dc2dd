//! The stored facts of one piece of work. Everything else is derived from them.
//!
//! What can be asked of a slice is beside its topic, as in `evidence.rs` and `gate.rs`.

mod branch;
mod guest;
mod look;
mod work;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub use self::branch::{Base, Behind, Enqueued, Head, Pushed, Trial};
pub use self::look::Look;
pub use self::work::{Advice, Run, Session, Written};
use crate::brief::Brief;
use crate::evidence::Evidence;
use crate::gate::{Gate, Ruling};
use crate::ids::{Branch, CommentId, Digest, Seq, SessionId, Sha, SliceId, Time};
use crate::order::Received;
use crate::outside::{Issue, IssueState, Pull, Service};
use crate::plan::{Stage, Wait};
use crate::release::Landed;
use crate::route::Route;
use crate::signals::{Rerun, Signals};
use crate::step::{Attempt, Setback};
use crate::text;
use crate::view::Shown;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Slice {
    pub id: SliceId,
    pub created: Time,
    pub route: Route,
    pub brief: Brief,
    pub issue: Option<Issue>,
    pub branch: Branch,
    pub base: Option<Base>,
    pub head: Option<Head>,
    pub pushed: Option<Pushed>,
    /// The newest push that was not Bellows' own.
    pub theirs: Option<Pushed>,
    pub pull: Option<Pull>,
    /// What CI and the preview host last reported, and for which commit.
    pub signals: Option<Signals>,
    pub rerun: Option<Rerun>,
    /// Maintainers' reviews that have been passed to the builder.
    pub heard_reviews: Vec<CommentId>,
    pub behind: Option<Behind>,
    pub trial: Option<Trial>,
    pub enqueued: Option<Enqueued>,
    pub landed: Option<Landed>,
    /// When the base was merged in, or that was tried.
    pub catch_ups: Vec<Seq>,
    pub writes: Vec<Written>,
    pub session: Option<Session>,
    pub advice: Vec<Advice>,
    pub evidence: Vec<Evidence>,
    pub runs: Vec<Run>,
    pub orders: Vec<Received>,
    pub rulings: Vec<Ruling>,
    /// Every gate that has been open, oldest first.
    pub asked: Vec<Gate>,
    pub notices: Vec<Notice>,
    pub attempts: Vec<Attempt>,
    pub setbacks: Vec<Setback>,
    pub looks: BTreeMap<Service, Look>,
    pub shown: Vec<Shown>,
    /// What the outgoing webhook has been told.
    pub notified: Vec<Digest>,
    /// The Linear agent session that follows this work.
    pub agent_session: Option<SessionId>,
    /// A person's move that takes the issue away, with its time on Linear's clock.
    pub withdrawal: Option<(IssueState, Time)>,
    /// When Bellows last moved the issue itself.
    pub state_written: Option<Time>,
    /// The state of a withdrawal that Bellows' own move overwrote.
    pub state_to_restore: Option<String>,
    pub end: Option<End>,
    pub record_handed_over: bool,
    /// Whether nothing has run since the last clean-up.
    pub tidy: bool,
    pub status: Status,
    /// The last [`Seq`] that was handed out.
    clock: Seq,
}

/// Something that people did not ask for and should hear about.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Notice {
    ApprovalVoid { approved: Sha, head: Sha },
    MovedBack { from: String },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum End {
    Merged {
        commit: Sha,
        approved: bool,
    },
    /// A goal short of a deploy was reached.
    Done,
    Cancelled {
        why: String,
    },
}

/// The latest plan's answer to "what is it waiting for, and since when?".
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Status {
    pub stage: Stage,
    pub wait: Wait,
    pub sentence: String,
    pub since: Time,
    pub gate: Option<Gate>,
    pub wake: Option<Time>,
}

impl Slice {
    pub fn new(id: SliceId, route: Route, brief: Brief, issue: Option<Issue>, now: Time) -> Self {
        Self {
            id,
            created: now,
            route,
            branch: text::branch_name(brief.key.as_deref(), &brief.title),
            brief,
            looks: issue
                .iter()
                .map(|_| (Service::Linear, Look { at: now, ..Look::default() }))
                .collect(),
            issue,
            base: None,
            head: None,
            pushed: None,
            pull: None,
            signals: None,
            theirs: None,
            rerun: None,
            heard_reviews: Vec::new(),
            behind: None,
            trial: None,
            enqueued: None,
            landed: None,
            notified: Vec::new(),
            agent_session: None,
            withdrawal: None,
            state_written: None,
            state_to_restore: None,
            catch_ups: Vec::new(),
            writes: Vec::new(),
            session: None,
            advice: Vec::new(),
            evidence: Vec::new(),
            runs: Vec::new(),
            orders: Vec::new(),
            rulings: Vec::new(),
            asked: Vec::new(),
            notices: Vec::new(),
            attempts: Vec::new(),
            setbacks: Vec::new(),
            shown: Vec::new(),
            end: None,
            record_handed_over: false,
            tidy: true,
            status: Status {
                stage: Stage::Starting,
                wait: Wait::Work,
                sentence: String::new(),
                since: now,
                gate: None,
                wake: None,
            },
            clock: Seq(0),
        }
    }

    pub(crate) fn next_seq(&mut self) -> Seq {
        self.clock.0 += 1;
        self.clock
    }

    /// Nothing is running and nothing is due.
    pub fn is_at_rest(&self) -> bool {
        self.attempts.is_empty() && self.status.wake.is_none()
    }
}
