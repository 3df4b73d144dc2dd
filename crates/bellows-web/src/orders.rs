//! A person's command from the page or the API, on the same path as one in a comment.

use std::time::Duration;

use axum::http::StatusCode;
use bellows_core::event::Event;
use bellows_core::ids::{CommentId, Digest, Sha};
use bellows_core::order::{Order, Place, Reply};
use bellows_core::slice::Slice;
use bellows_core::text::Command;
use bellows_core::view;
use bellows_store::News;
use chrono::Utc;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::Web;
use crate::problem::{Problem, Served};
use crate::visitor::Visitor;

const MAX_WORDS_CHARS: usize = 65_000;
/// News can be lost, so the wait for a reply also looks on a timer.
const LOOK_ANYWAY: Duration = Duration::from_secs(2);

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Request {
    pub command: Verb,
    /// The question that the person saw. With it, the command counts only while that one is open.
    #[schemars(with = "Option<String>")]
    pub gate: Option<Digest>,
    /// The commit that the person saw, or its first digits. With `approve` and no `gate`, it
    /// approves deploying that commit once its evidence is complete.
    pub commit: Option<String>,
    /// What `fix` tells the builder.
    pub words: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Verb {
    Approve,
    Fix,
    Retry,
    Review,
    Cancel,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Answer {
    #[schemars(with = "String")]
    pub order: CommentId,
    pub outcome: Fate,
    /// As Markdown.
    pub reply: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Fate {
    Done,
    Declined,
    /// It is stored, and is decided once GitHub has been read afresh.
    Pending,
}

impl Answer {
    /// What has come of an order so far.
    pub(crate) fn to(order: &CommentId, slice: &Slice) -> Option<Self> {
        let received = slice.orders.iter().rfind(|received| received.order.id == *order)?;
        let (outcome, reply) = match &received.reply {
            Some(reply @ Reply::Declined(_)) => (Fate::Declined, view::reply_text(reply)),
            Some(reply) => (Fate::Done, view::reply_text(reply)),
            None => (
                Fate::Pending,
                "Received. It counts once Bellows has seen that nothing moved.".into(),
            ),
        };
        Some(Self { order: order.clone(), outcome, reply })
    }
}

impl Request {
    fn command(self, slice: &Slice) -> Served<Command> {
        let bad = |why: &str| Err(Problem(StatusCode::BAD_REQUEST, why.into()));
        let stale = |why: &str| Err(Problem(StatusCode::CONFLICT, why.into()));
        let is_commit = |digits: &str| {
            (7..=64).contains(&digits.len()) && digits.bytes().all(|byte| byte.is_ascii_hexdigit())
        };
        if !self.commit.as_deref().is_none_or(is_commit) {
            return bad("A commit is named by 7 to 64 hex digits.");
        }
        if self.words.iter().any(|words| words.chars().count() > MAX_WORDS_CHARS) {
            return bad("The words for the builder are over 65,000 characters.");
        }
        let is_named = |commit: Option<&Sha>| {
            self.commit.as_ref().is_none_or(|named| commit.is_some_and(|it| it.starts_with(named)))
        };
        let seen = slice.asked.iter().find(|gate| Some(&gate.key) == self.gate.as_ref());
        if seen.is_some_and(|gate| !is_named(gate.commit.as_ref())) {
            return stale("Nothing was done: the question is about another commit.");
        }
        // Only an approval takes its commit along to the core.
        if seen.is_none() && self.command != Verb::Approve && !is_named(slice.commit()) {
            return stale("Nothing was done: the slice is at another commit.");
        }
        let open = slice.status.gate.as_ref().map(|gate| &gate.key);
        let has_closed = self.gate.is_some() && self.gate.as_ref() != open;
        Ok(match self.command {
            // A gate's key covers its commit. Naming the commit as well would approve its deploy
            // in advance, if the gate has closed meanwhile.
            Verb::Approve => Command::Approve { sha: self.commit.filter(|_| self.gate.is_none()) },
            _ if has_closed => return stale("Nothing was done: that question is no longer open."),
            Verb::Fix => {
                Command::Fix { words: self.words.map(|words| words.trim().replace("\r\n", "\n")) }
            }
            Verb::Retry => Command::Retry,
            Verb::Review => Command::Review,
            Verb::Cancel => Command::Cancel,
        })
    }
}

impl Web {
    /// Waits up to `patience` for the reply.
    pub(crate) async fn order(
        &self,
        visitor: &Visitor,
        slice: &Slice,
        request: Request,
        patience: Duration,
    ) -> Served<Answer> {
        let id = CommentId::new(Uuid::now_v7().to_string());
        let by = visitor.actor_in(&slice.route.repo.to_string());
        let place = Place::Console { saw: request.gate.clone() };
        let command = request.command(slice)?;
        let what = format!("said {} to {}", command.word(), slice.brief.heading());
        self.store().note_action(&visitor.person, &what, Some(slice.id)).await?;

        let mut news = self.store().news();
        let order = Order { id: id.clone(), by, command, place, at: Utc::now() };
        let submitted = self.engine.submit(slice.id, Event::Commanded(Box::new(order))).await?;
        let mut slice = submitted.map_err(|why| Problem(StatusCode::CONFLICT, why.to_string()))?;
        let deadline = tokio::time::Instant::now() + patience;
        loop {
            let answer = Answer::to(&id, &slice).ok_or_else(|| Problem::missing("command"))?;
            let left = deadline.saturating_duration_since(tokio::time::Instant::now());
            if answer.outcome != Fate::Pending || left.is_zero() || self.engine.stop.is_cancelled()
            {
                return Ok(answer);
            }
            news.wait_for(News::Slice(slice.id), left.min(LOOK_ANYWAY)).await;
            slice = self.slice_for(visitor, slice.id).await?;
        }
    }

    pub(crate) async fn replay(&self, visitor: &Visitor, delivery: &str) -> Served<()> {
        let by = visitor.as_operator()?;
        if !self.store().replay(delivery).await? {
            return Err(Problem::missing("delivery"));
        }
        Ok(self.store().note_action(by, &format!("replayed delivery {delivery}"), None).await?)
    }
}
