//! What a slice is doing or waiting for.

use super::words::{self, joined, paragraphs, phrase};
use super::{checks, question};
use crate::budget::Pool;
use crate::check::{Judge, Loop, Protocol};
use crate::ids::Seq;
use crate::outside::Service;
use crate::plan::{Plan, Stage, Wait};
use crate::release::{Operation, Rollout};
use crate::run::Role;
use crate::slice::{End, Slice};
use crate::step::{Step, Why};
use crate::world::House;

/// The step as a phrase in plain text: "ember (Claude Code) building".
pub fn doing(step: &Step) -> String {
    match step {
        Step::Observe(Service::GitHub) => "reading the pull request".into(),
        Step::Observe(Service::Linear) => "reading the issue".into(),
        Step::Show(Service::GitHub) => "writing to GitHub".into(),
        Step::Show(Service::Linear) => "writing to Linear".into(),
        Step::Notify(..) => "sending a notification".into(),
        Step::RerunCi(_) => "giving CI a second chance".into(),
        Step::Operate(operation, _) => format!("running the {operation}"),
        Step::Prepare => "fetching the repository".into(),
        Step::Advise { by, role } => match role {
            Role::Plan => format!("{by} planning"),
            Role::Scope => format!("{by} drafting criteria"),
            Role::Scribe => format!("{by} writing the record"),
            _ => format!("{by} writing a threat note"),
        },
        Step::Write { by, why, .. } => match why {
            Why::Build => format!("{by} building"),
            Why::Asked => format!("{by} making the change that was asked for"),
            Why::SentBack(Loop::Verify) => format!("{by} fixing a failed check"),
            Why::SentBack(Loop::Review) => format!("{by} answering the review"),
            Why::SentBack(Loop::Ci) => format!("{by} fixing CI"),
            Why::SentBack(Loop::Qa) => format!("{by} fixing what QA found"),
            Why::SentBack(Loop::Conflict) => format!("{by} resolving a conflict"),
        },
        Step::Judge { check, .. } => match &check.judge {
            Judge::Diff => "checking the diff".into(),
            Judge::Commands(_) => "running verify".into(),
            Judge::NewTests { .. } => "trying the new tests without the change".into(),
            Judge::Ci => "reading CI".into(),
            Judge::Agent { by, protocol, .. } => match protocol {
                Protocol::CodeReview => format!("{by} reviewing"),
                Protocol::Security => format!("{by} reviewing security"),
                Protocol::Specialist => format!("{by} reviewing for {}", check.id),
                Protocol::Qa => format!("{by} testing"),
            },
        },
        Step::Push(_) => "saving the branch".into(),
        Step::OpenPull => "opening the pull request".into(),
        Step::MergeBase(_) => "catching up with the base branch".into(),
        Step::Merge(_) => "merging".into(),
        Step::HandOverRecord => "handing over the record".into(),
        Step::CleanUp => "cleaning up".into(),
    }
}

/// One sentence of plain text: what the slice waits for, and what a person can do about it.
pub fn sentence(slice: &Slice, plan: &Plan) -> String {
    match (&plan.reached, &plan.gate) {
        (Some(end), _) => ending(slice, end),
        (None, Some(gate)) => format!("Needs you. {}", question::headline(gate)),
        (None, None) => waiting(slice, plan),
    }
}

fn ending(slice: &Slice, end: &End) -> String {
    match end {
        End::Merged { commit, approved: false } => {
            format!("Merged by hand as {}, with no approval through Bellows.", commit.short())
        }
        End::Merged { commit, .. } => match slice.target().filter(|_| !slice.targets_base()) {
            Some(target) => {
                format!("Merged into {target} as {}, which deploys nothing.", commit.short())
            }
            None => format!("Merged as {}. {}", commit.short(), confirmation(slice)),
        },
        End::Done if slice.is_left_out() => "The policy leaves this pull request out.".into(),
        End::Done => "Finished.".into(),
        End::Cancelled { why } => format!("Stopped, because {why}."),
    }
}

/// How Bellows knows that the change is live.
fn confirmation(slice: &Slice) -> String {
    const UNCONFIRMED: &str = "No deploy was confirmed beyond the merge.";
    let Some(landed) = &slice.landed else {
        return UNCONFIRMED.into();
    };
    if let Some(ruling) = slice.approval_of(&landed.vouching()) {
        return format!("{} says that it is live.", ruling.by);
    }
    let ran = |operation| landed.deed(operation, Seq(0)).is_some();
    let deployed = match landed.rollout {
        _ if ran(Operation::Deploy) => "The deploy command succeeded.",
        Some(Rollout::Live) => "GitHub's production deployment succeeded.",
        _ => UNCONFIRMED,
    };
    format!("{deployed}{}", if ran(Operation::Smoke) { " The smoke command passed." } else { "" })
}

fn waiting(slice: &Slice, plan: &Plan) -> String {
    match &plan.wait {
        Wait::Work | Wait::Person | Wait::Nothing => {
            match joined(plan.steps.iter().filter(|step| !step.is_errand()).map(doing)) {
                // Reading the news comes before a push or a merge. Saying so would edit the status
                // comment, and that edit is news too.
                work if work.is_empty() && plan.stage == Stage::Merging => "Now: merging.".into(),
                work if work.is_empty() => "Now: saving the branch.".into(),
                work => format!("Now: {work}."),
            }
        }
        Wait::Criteria => "Waiting for acceptance criteria. Add them to the description.".into(),
        Wait::Blockers(keys) => format!("Waiting for {} to finish.", keys.join(", ")),
        Wait::Vendor(vendor, pause) => format!(
            "Waiting for {vendor}: {}. Bellows tries again by itself.",
            pause.why.trim_end_matches('.')
        ),
        Wait::Retry { doing, cause } => format!(
            "Held up while {doing}: {}. Bellows tries again by itself.",
            cause.trim_end_matches('.')
        ),
        Wait::Seat(Pool::Vendor(vendor)) => {
            format!("Waiting for another {vendor} run to finish.")
        }
        Wait::Seat(Pool::Repo(_)) => "Waiting for another run in this repository to finish.".into(),
        Wait::Tomorrow(cap) => {
            format!("The day's budget of {cap} is used up. Work goes on at midnight, UTC.")
        }
        Wait::Ci => "Waiting for CI.".into(),
        Wait::Preview => "Waiting for this commit's preview.".into(),
        Wait::MergeTurn => "Approved, and waiting for an earlier merge.".into(),
        Wait::Paused => "Paused. Resume on the status page, or with bellows resume.".into(),
        Wait::Draft => "Approved, but the pull request is a draft. Mark it ready.".into(),
        Wait::Label(label) => {
            format!("Approved, but held by the label {label}. Remove it to merge.")
        }
        Wait::Objection(by) => {
            format!("Approved, but {by} has requested changes. They can lift that.")
        }
        Wait::Reviews { needed, from } => format!(
            "Approved, but the branch's rules need {} on GitHub, from {}.",
            words::count(*needed as usize, "more approving review"),
            if from.is_empty() { "someone with write access".into() } else { from.join(" or ") }
        ),
        Wait::GitHubQueue => "Approved, and in GitHub's merge queue.".into(),
        // Until GitHub has been read, it is not known that the repository has deployments at all.
        Wait::Deployment if slice.landed.as_ref().is_some_and(|it| it.rollout.is_none()) => {
            "Merged, and asking GitHub whether a deployment follows.".into()
        }
        Wait::Deployment => "Merged, and waiting for the production deployment.".into(),
        Wait::Settling => "Waiting a moment, in case more is pushed.".into(),
    }
}

/// The one comment that is edited in place.
pub(super) fn comment(slice: &Slice, plan: &Plan, house: &House) -> String {
    let mut links = vec![format!("[Details]({})", words::page(slice, house))];
    links.extend(slice.pull.iter().map(|pull| format!("[Pull request]({})", pull.url)));
    links.extend((!slice.runs.is_empty()).then(|| words::cost(&slice.runs)));
    let restart = match slice.route.guest {
        Some(_) => "Comment `/bellows review` to start again.".to_owned(),
        None => format!("Move the issue to {} to start again.", phrase(&house.states.detailed)),
    };
    let is_cancelled = matches!(slice.end, Some(End::Cancelled { .. }));
    let checked = slice.commit().map(|head| format!("Commit {}", words::commit(head)));
    paragraphs([
        format!("**Bellows: {}**", plan.stage),
        crate::text::inert_line(&sentence(slice, plan), 1000),
        if is_cancelled { restart } else { String::new() },
        words::titled(&checked.unwrap_or_default(), checks::lines(slice)),
        links.join(" · "),
    ])
}
