//! Webhooks. Each is only a hint of what to look at afresh.

mod payload;
mod verify;

use bellows_core::ids::{IssueId, Time};
use bellows_core::outside::{Comment, IssueState};

pub use self::payload::read;
pub use self::verify::verify;
use crate::AgentSession;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Hint {
    /// It was created, changed or removed.
    Issue { id: IssueId, moved: Option<Moved> },
    /// A user's new comment.
    Comment { issue: IssueId, comment: Comment },
    /// The app was given the issue, or was mentioned on it.
    SessionCreated {
        session: AgentSession,
        issue: IssueId,
        /// The user's id. `None` where an automation or another agent did it.
        by: Option<String>,
        /// `None` for a delegation, and where Linear leaves out the comment.
        mention: Option<Comment>,
    },
    /// A user wrote in the session. Where that is also a comment on the issue, the two share an id.
    SessionPrompted { session: AgentSession, issue: IssueId, comment: Comment },
    /// A user pressed stop.
    SessionStopped { session: AgentSession, issue: IssueId, comment: Comment },
    /// Why it is of no interest.
    Ignored(String),
}

/// A change of state, which a later one may already have overwritten.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Moved {
    pub to: IssueState,
    /// On Linear's clock.
    pub at: Time,
}
