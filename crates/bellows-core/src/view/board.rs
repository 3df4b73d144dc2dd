//! Which views are due: those that should exist, and differ from what was last written.

use std::time::Duration;

use super::shown::{Shown, shown};
use super::{
    Activity, Content, Key, View, card, notes, notification, question, reply, status, words,
};
use crate::gate::Question;
use crate::ids::{Digest, Time};
use crate::order::{Place, Reply};
use crate::outside::Service;
use crate::plan::Plan;
use crate::slice::Slice;
use crate::world::{World, after};

const MAX_REFUSALS: u32 = 5;
/// A brief step that takes longer than this is worth an edit after all.
const A_MOMENT: Duration = Duration::from_secs(10);

/// The views to write now, in order.
pub fn due(slice: &Slice, plan: &Plan, world: &World, service: Service) -> Vec<View> {
    let pending = Board::gather(slice, plan, world, service).into_iter();
    pending.filter(|(_, due)| *due <= world.now).map(|(view, _)| view).collect()
}

pub(crate) fn next_due(
    slice: &Slice,
    plan: &Plan,
    world: &World,
    service: Service,
) -> Option<Time> {
    Board::gather(slice, plan, world, service).into_iter().map(|(_, due)| due).min()
}

/// The views of one service that differ from what it shows, each with the time that it is due.
pub(super) struct Board<'a> {
    pub slice: &'a Slice,
    pub plan: &'a Plan,
    pub world: &'a World<'a>,
    service: Service,
    pending: Vec<(View, Time)>,
}

impl<'a> Board<'a> {
    fn gather(
        slice: &'a Slice,
        plan: &'a Plan,
        world: &'a World,
        service: Service,
    ) -> Vec<(View, Time)> {
        let mut board = Self { slice, plan, world, service, pending: Vec::new() };
        match service {
            Service::GitHub => board.github(),
            Service::Linear => board.linear(),
        }
        board.pending
    }

    pub fn shown(&self, key: &Key) -> Option<&'a Shown> {
        shown(self.slice, self.service, key)
    }

    /// A view that is edited in place whenever its content changes.
    pub fn live(&mut self, key: Key, content: Content) {
        let due = match self.shown(&key).filter(|shown| shown.content == Digest::of(&content)) {
            None => self.world.now,
            Some(Shown { refused: Some(refused), .. }) if refused.tries < MAX_REFUSALS => {
                after(refused.at, self.world.house.limits.back_off(refused.tries * 2))
            }
            Some(_) => return,
        };
        self.pending.push((View { key, content }, due));
    }

    /// A view that never changes, so it need not be worded again once it is written.
    pub fn once(&mut self, key: Key, content: impl FnOnce() -> Content) {
        if self.shown(&key).is_none_or(|shown| shown.refused.is_some()) {
            self.live(key, content());
        }
    }

    /// Nothing that `add` adds is due before `time`.
    fn not_before(&mut self, time: Time, add: impl FnOnce(&mut Self)) {
        let earlier = self.pending.len();
        add(self);
        self.pending[earlier..].iter_mut().for_each(|(_, due)| *due = time.max(*due));
    }

    /// The status comment. An edit about a brief step would be out of date before anyone read it.
    pub fn status(&mut self) {
        let (slice, plan, now) = (self.slice, self.plan, self.world.now);
        let mut work = plan.steps.iter().filter(|step| !step.is_errand());
        let due = match (work.next(), work.next(), self.shown(&Key::Status)) {
            (Some(step), None, Some(_)) if step.is_brief() && slice.setbacks.is_empty() => {
                let attempt = slice.attempts.iter().find(|attempt| attempt.step == *step);
                after(attempt.map_or(now, |attempt| attempt.since), A_MOMENT)
            }
            _ => now,
        };
        let comment = Content::comment(status::comment(slice, plan, self.world.house));
        self.not_before(due, |board| board.live(Key::Status, comment));
    }

    pub fn page(&self) -> String {
        words::page(self.slice, self.world.house)
    }

    pub fn replies(&mut self) {
        for received in &self.slice.orders {
            let order = &received.order;
            let here = order.place.service() == Some(self.service);
            let Some(reply) = received.reply.as_ref().filter(|_| here) else {
                continue;
            };
            self.once(Key::Reply(received.seq), || match (reply, &order.place) {
                (Reply::Done, Place::Comment(_) | Place::Inline) => Content::Reaction {
                    to: order.id.clone(),
                    is_inline: order.place == Place::Inline,
                },
                (_, Place::Session) => {
                    Content::Activity(Activity::Thought(reply::reply_text(reply)))
                }
                _ => Content::comment(reply::comment(order, reply)),
            });
        }
    }

    /// What both services show alike: replies to commands, notices and the open question.
    pub fn conversation(&mut self) {
        let (slice, house) = (self.slice, self.world.house);
        self.replies();
        for (place, notice) in slice.notices.iter().enumerate() {
            if notes::concerns(notice, self.service) {
                self.once(Key::Notice(place), || Content::comment(notes::notice(notice)));
            }
        }
        if let Some((key, body)) = notes::vendor_away(self.plan, self.world.now) {
            self.once(key, || Content::comment(body));
        }
        for card in slice.asked.iter().filter(|gate| gate.question == Question::Deploy) {
            let key = Key::Gate(card.key.clone());
            if let Some(void) = self.shown(&key).and_then(|_| card::void(slice, card)) {
                self.live(key, Content::comment(void));
            }
        }
        if let Some(gate) = &self.plan.gate {
            let body = words::paragraphs([question::comment(slice, gate, house), self.asking()]);
            self.live(Key::Gate(gate.key.clone()), Content::comment(body));
        }
        // The one reminder goes where the answer is most likely to be given.
        if let Some((gate, due)) = notification::owners_gate(slice, self.plan, self.world)
            && slice.services().next() == Some(self.service)
        {
            let key = Key::Reminder(gate.key.clone());
            let body = words::paragraphs([question::reminder(gate), self.asking()]);
            self.not_before(due, |board| board.once(key, || Content::comment(body)));
        }
    }

    /// Who is asked. These are the only live mentions that Bellows writes.
    fn asking(&self) -> String {
        let is_asked = notification::owners_gate(self.slice, self.plan, self.world).is_some();
        let mark = if self.service == Service::GitHub { "@" } else { "" };
        match words::joined(self.world.house.owners.iter().map(|owner| format!("{mark}{owner}"))) {
            owners if is_asked && !owners.is_empty() => format!("For {owners}"),
            _ => String::new(),
        }
    }
}
