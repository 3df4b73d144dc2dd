//! Everything that Bellows says on GitHub and Linear, as a pure function of a slice.
//!
//! Each view has a key, which gives its marker or client id. `Show` writes those that differ from
//! what was last written, so a write is safe to repeat and a lost one is made up for.

mod board;
mod card;
mod checks;
mod github;
mod linear;
mod notes;
mod notification;
mod pull;
mod question;
mod reply;
mod session;
mod shown;
mod status;
mod verdict;
mod words;

use serde::{Deserialize, Serialize};

pub use self::board::due;
pub(crate) use self::board::next_due;
pub use self::checks::{check_line, objection_text, result_line};
pub use self::notification::Notification;
pub(crate) use self::notification::next_notification;
pub use self::pull::{commit_message, description, merge_message};
pub use self::question::{Choice, choices, headline, question_text};
pub use self::reply::reply_text;
pub use self::session::Activity;
pub use self::shown::{Refused, Showing, Shown, posted};
pub(crate) use self::shown::{forget, note_shown, wrote};
pub use self::status::{doing, sentence};
pub use self::words::{cost, duration};
use crate::ids::{CommentId, Digest, Seq, Sha, Time, Vendor};
use crate::outside::CiState;
use crate::run::Role;
use crate::slice::Slice;
use crate::text;

/// GitHub refuses more than 65,536 characters, and the marker needs a few.
const MAX_BODY: usize = 65_000;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct View {
    pub key: Key,
    pub content: Content,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Key {
    Status,
    State,
    Link,
    Description,
    Closed,
    CommitStatus(Sha),
    NoCriteria,
    Advice(Role),
    Verdict(Seq),
    Defect(Seq, usize),
    Run(Seq),
    Gate(Digest),
    Reminder(Digest),
    Activity(Digest),
    Reply(Seq),
    Notice(usize),
    VendorAway(Vendor, Time),
    FollowUps,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub enum Content {
    /// `under` makes it a reply to another view, where the service has threads.
    Comment {
        body: String,
        under: Option<Key>,
    },
    Reaction {
        to: CommentId,
        is_inline: bool,
    },
    Review {
        commit: Sha,
        body: String,
        inline: Vec<Inline>,
    },
    Description {
        title: String,
        body: String,
    },
    CommitStatus {
        commit: Sha,
        state: CiState,
        description: String,
        url: String,
    },
    ClosePull,
    State(String),
    /// Puts back a state that Bellows' own move overwrote.
    RestoredState(String),
    Activity(Activity),
    SessionLink(String),
    Link {
        url: String,
        title: String,
    },
    NewIssue {
        title: String,
        description: String,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Inline {
    pub path: String,
    pub line: u32,
    pub body: String,
}

impl Key {
    /// The view's name on the service: its marker on GitHub, its client id on Linear.
    pub fn name(&self, slice: &Slice) -> Digest {
        Digest::of(&(slice.id, self))
    }
}

impl Content {
    fn comment(body: String) -> Self {
        Self::Comment { body: fit(&body), under: None }
    }
}

fn fit(body: &str) -> String {
    text::shorten(body.trim_end(), MAX_BODY).into_owned()
}
