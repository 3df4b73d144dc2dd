//! Records what people and CI have done to the pull request and its branch.

use super::{add_evidence, cancel, hint, orders};
use crate::brief::Brief;
use crate::check::{self, Judge};
use crate::event::{PullReading, Tip};
use crate::evidence::{Detail, Verdict};
use crate::gate::Word;
use crate::ids::{Sha, Time};
use crate::outside::{PullState, Service};
use crate::release::Landed;
use crate::signals::Signals;
use crate::slice::{Behind, End, Head, Notice, Pushed, Slice};
use crate::world::{World, after};

impl Slice {
    /// Begins with a commit that someone else made.
    pub fn adopt_head(&mut self, tip: Tip, now: Time) {
        self::tip(self, tip, now);
    }
}

pub(super) fn observed(slice: &mut Slice, reading: PullReading, world: &World) {
    let PullReading { pull, title, body, tip: moved, signals } = reading;
    let (state, head) = (pull.state.clone(), pull.head.clone());
    if slice.route.guest.is_some() {
        if slice.issue.is_none() {
            let brief = Brief::new(&title, &body, &world.house.crew.builder_names());
            slice.brief = Brief { labels: pull.labels.clone(), ..brief };
        }
        slice.brief.pull_body = Some(body);
    }
    slice.pull = Some(pull);
    match state {
        PullState::Open => {
            moved.into_iter().for_each(|moved| tip(slice, moved, world.now));
            note_signals(slice, signals, world.now);
        }
        PullState::Closed => cancel(slice, "the pull request was closed".into()),
        PullState::Merged { .. } if slice.landed.is_some() || slice.end.is_some() => {}
        PullState::Merged { commit } => {
            let is_approved = slice.deploy_approval().is_some() && slice.commit() == Some(&head);
            if is_approved && slice.is_judged() {
                landed(slice, commit, false, world.now);
            } else {
                slice.end = Some(End::Merged { commit, approved: false });
            }
        }
    }
}

fn note_signals(slice: &mut Slice, signals: Signals, now: Time) {
    let unchanged = slice.signals.as_ref().filter(|known| known.has_same_jobs(&signals));
    let changed = unchanged.map_or(now, |known| known.changed);
    // On its own branch, a maintainer's request for changes is an order to the builder.
    for objection in &signals.objections {
        if slice.route.guest.is_none() && !slice.heard_reviews.contains(&objection.id) {
            slice.heard_reviews.push(objection.id.clone());
            let (fix, gate) = (Word::Fix(objection.text.clone()), slice.status.gate.clone());
            orders::rule(slice, &objection.by, objection.at, fix, gate);
        }
    }
    slice.signals = Some(Signals { changed, ..signals });

    // A pull request in conflict runs no CI, so there would be nothing to wait for.
    let is_stalled =
        slice.signals().is_some_and(|signals| signals.is_conflicted && signals.jobs.is_empty());
    if is_stalled && slice.expects_ci() && slice.behind.is_none() {
        slice.behind = Some(Behind::Untried);
    }
}

/// CI has no step of its own: its evidence is what was last observed, once every job has ended.
pub(super) fn note_ci(slice: &mut Slice, world: &World) {
    let (Some(verdict), Some(signals), Some(subject)) =
        (slice.ci_verdict(), slice.signals(), slice.subject())
    else {
        return;
    };
    let is_final = match verdict {
        Verdict::Pass => world.now >= after(signals.changed, world.house.limits.settle),
        // The reading after the second chance also brings the jobs' logs.
        _ => slice.rerun().is_some_and(|rerun| slice.look(Service::GitHub).seen > rerun.seq),
    };
    let mut checks = check::checks(slice, &world.house.crew).into_iter();
    if let Some(ci) = checks.find(|check| check.judge == Judge::Ci)
        && is_final
        && slice.current(&ci).is_none()
    {
        let detail = Detail::Ci(signals.jobs.clone());
        add_evidence(slice, ci, subject, (verdict, detail), world.now);
    }
}

/// Someone else's push is kept, and judged like any other commit.
pub(super) fn tip(slice: &mut Slice, tip: Tip, now: Time) {
    if slice.end.is_some() {
        return;
    }
    if let Some(pushed) = slice.pushed.as_mut().filter(|pushed| pushed.head.commit == tip.commit) {
        // Only the target has changed, and with it where the change begins.
        let was = std::mem::replace(&mut pushed.head.fork, tip.fork.clone());
        slice
            .head
            .iter_mut()
            .filter(|head| head.fork == was)
            .for_each(|head| head.fork = tip.fork.clone());
        return;
    }
    let is_theirs = slice.commit() != Some(&tip.commit);
    if is_theirs {
        if let Some(approved) = slice.deploy_approval().and_then(|ruling| ruling.commit.clone()) {
            slice.notices.push(Notice::ApprovalVoid { approved, head: tip.commit.clone() });
        }
        let last_push = slice.pushed.as_ref().map(|pushed| pushed.seq).unwrap_or_default();
        for unpushed in slice.writes.iter_mut().filter(|one| one.seq > last_push && one.changed) {
            unpushed.is_lost = true;
        }
        let mut authors = slice.head.take().map(|head| head.authors).unwrap_or_default();
        authors.extend(tip.credited);
        slice.head =
            Some(Head { commit: tip.commit.clone(), fork: tip.fork, authors, carries: Vec::new() });
        slice.behind = None;
    }
    pushed(slice, &tip.commit, now);
    if is_theirs {
        slice.theirs.clone_from(&slice.pushed);
    }
}

pub(super) fn pushed(slice: &mut Slice, commit: &Sha, at: Time) {
    if let Some(head) = slice.head.clone().filter(|head| head.commit == *commit) {
        slice.pushed = Some(Pushed { head, seq: slice.next_seq(), at });
    }
    if slice.pull.is_some() {
        hint(slice, Service::GitHub);
    }
}

pub(super) fn landed(slice: &mut Slice, commit: Sha, is_verified: bool, at: Time) {
    // Neither a merge that a cancel came too late for nor one into a side branch is deployed.
    if slice.end.is_some() || !slice.targets_base() {
        slice.end = Some(End::Merged { commit, approved: true });
        return;
    }
    slice.landed = Some(Landed { commit, at, is_verified, rollout: None, deeds: Vec::new() });
    hint(slice, Service::GitHub);
}
