//! Where a local slice stands, for people and for programs.

use bellows_core::crew::Crew;
use bellows_core::gate::{Gate, Question};
use bellows_core::ids::{AgentName, Branch, Sha, SliceId};
use bellows_core::plan::Wait;
use bellows_core::route::Repo;
use bellows_core::slice::{End, Slice};
use bellows_core::view;
use serde::Serialize;

use super::users_git;
use crate::exit::Exit;
use crate::terminal::plain;

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Approved,
    NeedsPerson,
    Waiting,
    Failed,
}

#[derive(Serialize)]
pub struct Report {
    pub id: SliceId,
    pub outcome: Outcome,
    pub reason: String,
    pub branch: Option<Branch>,
    pub commit: Option<Sha>,
    pub builder: Option<AgentName>,
    pub reviewer: Option<AgentName>,
    pub rounds: usize,
    pub evidence: Vec<String>,
    pub follow_ups: Vec<String>,
    pub cost: String,
}

impl Report {
    pub fn of(slice: &Slice, crew: &Crew) -> Self {
        let (outcome, reason) = outcome(slice);
        let reviewer = slice.code_review().and_then(|review| review.check.agent());
        Self {
            id: slice.id,
            outcome,
            reason,
            branch: slice.pushed.as_ref().map(|_| slice.branch.clone()),
            commit: slice.commit().cloned(),
            builder: slice.writes.last().map(|written| written.by.name.clone()),
            reviewer: reviewer.or_else(|| slice.reviewer(crew)).map(|member| member.name.clone()),
            rounds: slice.rounds(),
            evidence: slice
                .head_evidence()
                .map(|one| plain(&view::check_line(slice, one)))
                .collect(),
            follow_ups: slice.follow_ups(),
            cost: view::cost(&slice.runs),
        }
    }

    pub fn exit(&self) -> Exit {
        match self.outcome {
            Outcome::Approved => Exit::Done,
            Outcome::NeedsPerson | Outcome::Waiting => Exit::Held,
            Outcome::Failed => Exit::Failed,
        }
    }

    pub fn text(&self) -> String {
        let follow_ups = self.follow_ups.iter().map(|item| format!("Follow-up: {item}"));
        let lines: Vec<_> = self.evidence.iter().cloned().chain(follow_ups).collect();
        let parts = [self.reason.trim_end(), &lines.join("\n"), &self.cost];
        parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n")
    }
}

pub(super) fn question(slice: &Slice, gate: &Gate) -> String {
    format!("{}\n\n{}", view::headline(gate), plain(&view::question_text(slice, gate)))
}

/// Findings on the user's own commit are a result, which they meet with another commit.
pub(super) fn is_verdict(gate: &Gate) -> bool {
    matches!(gate.question, Question::Findings { .. })
}

/// Whether a finished slice's result is still there for the user to have.
pub(super) async fn still_stands(slice: &Slice) -> bool {
    match (&slice.end, &slice.route.repo) {
        (Some(End::Done), Repo::Local { root, .. }) => {
            slice.route.guest.is_some() || users_git::tip(root, &slice.branch).await.is_some()
        }
        _ => false,
    }
}

fn outcome(slice: &Slice) -> (Outcome, String) {
    let waiting = |why: &str| (Outcome::Waiting, format!("{why}\nRun this again to continue."));
    match (&slice.end, &slice.status.gate, &slice.status.wait) {
        (Some(End::Done), ..) => {
            (Outcome::Approved, format!("Approved: {}", slice.brief.heading()))
        }
        (Some(_), ..) => (Outcome::Failed, slice.status.sentence.clone()),
        (None, Some(gate), _) if is_verdict(gate) => (Outcome::Failed, question(slice, gate)),
        (None, Some(gate), _) => (Outcome::NeedsPerson, question(slice, gate)),
        (None, None, Wait::Vendor(vendor, pause)) => {
            waiting(&format!("{vendor} is unavailable: {}", pause.why))
        }
        (None, None, Wait::Retry { cause, .. }) => waiting(cause),
        (None, None, Wait::Tomorrow(_)) => waiting(&slice.status.sentence),
        (None, None, _) => waiting("Stopped before the end."),
    }
}
