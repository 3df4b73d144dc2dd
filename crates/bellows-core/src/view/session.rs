//! What a Linear agent session shows: live activity, gates as questions, and the end.

use serde::Serialize;

use super::board::Board;
use super::{Content, Key, question, status};
use crate::ids::Digest;
use crate::plan::Wait;
use crate::text;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub enum Activity {
    Thought(String),
    Question { body: String, options: Vec<String> },
    Response(String),
}

impl Board<'_> {
    pub(super) fn session(&mut self) {
        let (slice, plan, house) = (self.slice, self.plan, self.world.house);
        let Some(session) = &slice.agent_session else {
            return;
        };
        // An answer counts only after the question's comment, so that must be there first.
        if plan.gate.as_ref().is_some_and(|gate| self.shown(&Key::Gate(gate.key.clone())).is_none())
        {
            return;
        }
        let sentence = text::inert_line(&status::sentence(slice, plan), 1000);
        let moment = Digest::of(&(session, &sentence, slice.runs.len(), slice.orders.len()));
        self.once(Key::Activity(moment), || {
            Content::Activity(match &plan.gate {
                Some(gate) => {
                    let choices = question::choices(slice, gate).into_iter().map(|it| it.command);
                    // Any other answer is taken as the words of a `fix`.
                    let options =
                        choices.filter(|command| *command != "fix").map(String::from).collect();
                    Activity::Question {
                        body: super::fit(&question::comment(slice, gate, house)),
                        options,
                    }
                }
                None if plan.wait == Wait::Criteria => {
                    Activity::Question { body: sentence, options: Vec::new() }
                }
                None if slice.end.is_some() => Activity::Response(sentence),
                None => Activity::Thought(sentence),
            })
        });
        let url = self.page();
        self.once(Key::Activity(Digest::of(session)), || Content::SessionLink(url));
    }
}
