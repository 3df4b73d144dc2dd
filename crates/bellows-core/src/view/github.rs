//! What a pull request shows.

use super::board::Board;
use super::{Content, Key, pull, verdict};
use crate::gate::Question;
use crate::outside::{CiState, PullState};
use crate::plan::{Stage, Wait};
use crate::slice::End;

impl Board<'_> {
    pub(super) fn github(&mut self) {
        let (slice, plan) = (self.slice, self.plan);
        let is_guest = slice.route.guest.is_some();
        if slice.is_unwelcomed() {
            return self.replies();
        }
        self.status();
        if slice.head_is_pushed() && plan.stage < Stage::Deploying && !is_guest {
            let (title, body) = pull::description(slice);
            self.live(Key::Description, Content::Description { title, body });
        }
        for evidence in slice.evidence.iter().filter(|evidence| evidence.check.agent().is_some()) {
            self.once(Key::Verdict(evidence.seq), || Content::Review {
                commit: evidence.subject.commit.clone(),
                body: super::fit(&verdict::comment(slice, evidence)),
                inline: verdict::inline(evidence),
            });
        }
        let is_merged = slice.landed.is_some() || matches!(slice.end, Some(End::Merged { .. }));
        if let Some(commit) = slice.pushed_commit().filter(|_| !is_merged) {
            let (state, description) = self.commit_status();
            let (commit, description) = (commit.clone(), description.to_owned());
            let key = Key::CommitStatus(commit.clone());
            self.live(key, Content::CommitStatus { commit, state, description, url: self.page() });
        }
        self.conversation();
        let is_open = slice.pull.as_ref().is_some_and(|pull| pull.state == PullState::Open);
        if plan.stage == Stage::Cancelled && is_open && !is_guest && !is_merged {
            self.once(Key::Closed, || Content::ClosePull);
        }
    }

    /// Success means that every check has passed. The approval is a separate matter.
    fn commit_status(&self) -> (CiState, &'static str) {
        let question = self.plan.gate.as_ref().map(|gate| &gate.question);
        let is_cleared = self.plan.steps.iter().all(|step| !step.is_run())
            && !matches!(self.plan.wait, Wait::Ci | Wait::Criteria | Wait::Settling);
        match self.plan.stage {
            Stage::Cancelled => (CiState::Failure, "Cancelled"),
            _ if !self.slice.head_is_pushed() || self.slice.objections().next().is_some() => {
                (CiState::Failure, "Changes are needed")
            }
            Stage::ReadyToDeploy | Stage::Merging if is_cleared => {
                (CiState::Success, "Every check has passed")
            }
            _ if question.is_some_and(|question| *question != Question::Deploy) => {
                (CiState::Pending, "Waiting for a person")
            }
            _ => (CiState::Pending, "Being checked"),
        }
    }
}
