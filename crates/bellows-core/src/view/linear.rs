//! What an issue shows.

use super::board::Board;
use super::shown::shown;
use super::{Content, Key, notes, verdict};
use crate::outside::Service;
use crate::plan::{Stage, Wait};
use crate::route::Goal;

impl Board<'_> {
    pub(super) fn linear(&mut self) {
        let (slice, plan, house) = (self.slice, self.plan, self.world.house);
        if !slice.route.owns_issue() {
            return;
        }
        if slice.is_unwelcomed() {
            return self.replies();
        }
        if let Some(state) = &slice.state_to_restore {
            self.live(Key::State, Content::RestoredState(state.clone()));
        }
        // Linear wants to hear from a session within seconds, so that comes before all comments.
        self.session();
        if plan.wait == Wait::Criteria {
            self.once(Key::NoCriteria, || Content::comment(notes::NO_CRITERIA.to_owned()));
        }
        // Until there is something to report, a status comment would only be noise.
        let has_begun = !matches!(plan.stage, Stage::Starting | Stage::Cancelled)
            || matches!(plan.wait, Wait::Blockers(_) | Wait::Retry { .. })
            || self.shown(&Key::Status).is_some();
        let has_status = has_begun && slice.route.goal == Goal::Deployed;
        if has_status {
            self.status();
            for run in &slice.runs {
                let under = Some(Key::Status);
                self.once(Key::Run(run.seq), || Content::Comment { body: notes::run(run), under });
            }
        }
        if let Some(pull) = &slice.pull {
            let (url, title) = (pull.url.clone(), format!("Pull request {}", pull.number));
            self.once(Key::Link, || Content::Link { url, title });
        }
        for advice in &slice.advice {
            self.once(Key::Advice(advice.role), || {
                Content::comment(notes::advice(slice, advice, house))
            });
        }
        for evidence in slice.evidence.iter().filter(|evidence| evidence.check.agent().is_some()) {
            let seq = evidence.seq;
            self.once(Key::Verdict(seq), || Content::comment(verdict::comment(slice, evidence)));
            for (place, defect) in verdict::defects(evidence).into_iter().enumerate() {
                self.once(Key::Defect(seq, place), || Content::comment(defect));
            }
        }
        self.conversation();
        if plan.stage == Stage::Deployed && !slice.follow_ups().is_empty() {
            self.once(Key::FollowUps, || notes::follow_ups(slice));
        }
        if let Some(state) = house.states.at(plan.stage).filter(|_| self.card_is_up()) {
            self.live(Key::State, Content::State(state.to_owned()));
        }
    }

    /// Whoever sees Ready to Deploy goes to the pull request, so the card must be there first.
    fn card_is_up(&self) -> bool {
        let card = self.plan.gate.as_ref().filter(|_| self.plan.stage == Stage::ReadyToDeploy);
        card.is_none_or(|card| {
            shown(self.slice, Service::GitHub, &Key::Gate(card.key.clone())).is_some()
        })
    }
}
