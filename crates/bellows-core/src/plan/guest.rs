//! Someone else's branch. Bellows judges it and says what it found, and writes only when asked.

use super::{Halt, Planner, Rung, Stage, Wait};
use crate::evidence::{Detail, Evidence};
use crate::gate::Question;
use crate::outside::Service;
use crate::route::Repo;
use crate::rules::{Rule, Survey};
use crate::step::Step;
use crate::world::after;

pub(super) fn has_secret(survey: &Survey) -> bool {
    survey.violations.iter().any(|one| one.rule == Rule::Secret)
}

impl Planner<'_> {
    /// Whether findings go to people, rather than back to a builder.
    pub(super) fn is_advising(&self) -> bool {
        self.slice.route.guest.is_some() && self.slice.head_is_pushed()
    }

    /// Nothing runs on someone else's commit until they have stopped pushing, nor on an outsider's
    /// until a maintainer has asked for that very commit.
    pub(super) fn receive(&self, stage: Stage) -> Rung {
        let slice = self.slice;
        if slice.route.guest.is_some() && slice.head.is_none() {
            let reading = Step::Observe(Service::GitHub);
            return Err(match self.setback(&reading) {
                Some(_) => self.want(stage, reading),
                None => Halt::wait(stage, Wait::Settling),
            });
        }
        let Some(theirs) = slice.theirs.as_ref() else {
            return Ok(());
        };
        if !slice.is_let_in() {
            let question = Question::Outsider { commit: theirs.head.commit.clone() };
            return Err(self.ask(Stage::Starting, question, Vec::new()));
        }
        let calm = after(theirs.at, self.world.house.limits.settle);
        if matches!(slice.route.repo, Repo::GitHub(_)) && self.world.now < calm {
            return Err(Halt::wait(Stage::Verifying, Wait::Settling).until(calm));
        }
        Ok(())
    }

    /// A person may overrule opinions and style, but not a failed test or a secret.
    pub(super) fn report(&self, stage: Stage, open: &[&Evidence]) -> Box<Halt> {
        let is_overrulable = |evidence: &&Evidence| match &evidence.detail {
            Detail::Survey(survey) => !has_secret(survey),
            _ => evidence.check.is_overrulable(),
        };
        let overrulable = open.iter().filter(|_| open.iter().all(is_overrulable));
        let evidence = open.iter().map(|evidence| evidence.seq).collect();
        let can_fix = self.slice.can_be_fixed();
        self.ask(
            stage,
            Question::Findings { evidence, can_fix },
            overrulable.map(|one| one.digest()).collect(),
        )
    }
}
