//! A gate, worded so that it can be answered from its comment alone.

use super::words::{
    self, bullets, code, count, paragraphs, phrase, prose, quoted, titled, verbatim,
};
use super::{card, checks};
use crate::check::Loop;
use crate::gate::{Gate, Question, Rollback, Trouble};
use crate::slice::{Behind, Slice};
use crate::world::House;

/// Short enough that the commands below them can still be found on a phone.
const LAST_WORDS: usize = 3000;

/// A command that answers a gate, and what it would do.
pub struct Choice {
    pub command: &'static str,
    pub effect: &'static str,
}

/// What is asked, in one line of plain text.
pub fn headline(gate: &Gate) -> String {
    let commit = gate.commit.as_ref().map_or("", |commit| commit.short());
    match &gate.question {
        Question::Label { label, .. } => format!("May work start on this {label} issue?"),
        Question::ForeignGates { .. } => {
            "May work start without the repository's own gates?".into()
        }
        Question::Builder { .. } => "The builder has a question.".into(),
        Question::Protected { .. } => "May this change touch protected files?".into(),
        Question::NoReviewer => "Will you review this yourself?".into(),
        Question::Escalation => "Escalation: the builder and the reviewer disagree.".into(),
        Question::Unchecked { .. } => "Will you vouch for what could not be checked?".into(),
        Question::SilentCi => "CI has not reported. Go on without it?".into(),
        Question::Outsider { .. } => format!("May Bellows run {commit}, from outside the team?"),
        Question::Findings { .. } => format!("Commit {commit} needs changes."),
        Question::QueueHeld { .. } => "An earlier deploy failed. Merge this one anyway?".into(),
        Question::DeployFailed { .. } => "The change is merged, but its deploy failed.".into(),
        Question::Deploy => format!("Ready to deploy {commit}?"),
        Question::Stuck(trouble) => match trouble {
            Trouble::BrokenPolicy { .. } => "The repository's policy cannot be read.".into(),
            Trouble::NoChange => "The builder made no change, so there is no pull request.".into(),
            Trouble::Cap(Loop::Verify) => "The change still fails its checks.".into(),
            Trouble::Cap(Loop::Review) => "The review still fails.".into(),
            Trouble::Cap(Loop::Ci) => "CI still fails.".into(),
            Trouble::Cap(Loop::Qa) => "QA still fails.".into(),
            Trouble::Cap(Loop::Conflict) => "The branch keeps conflicting with its base.".into(),
            Trouble::BrokenBase => "Verify fails on the base branch too.".into(),
            Trouble::BaseKeepsMoving => "The base branch moves faster than checks finish.".into(),
            Trouble::Conflicts { .. } => "The branch conflicts with its base.".into(),
            Trouble::FailsOnceMerged(_) => "Verify fails once this is merged with the base.".into(),
            Trouble::StepFailed { doing, .. } => format!("A step failed: {doing}."),
            Trouble::Budget { runs } => {
                format!("The budget of {} is used up.", count(*runs, "agent run"))
            }
            Trouble::Spent { cap } => format!("The budget of {cap} is used up."),
            Trouble::TimedOut { waiting_for } => {
                format!("Bellows gave up waiting for {waiting_for}.")
            }
        },
    }
}

/// The commands that answer this gate, without a `fix` that would be declined.
pub fn choices(slice: &Slice, gate: &Gate) -> Vec<Choice> {
    let approve = |effect| Choice { command: "approve", effect };
    let fix = |effect| Choice { command: "fix", effect };
    let retry = |effect| Choice { command: "retry", effect };
    let send_back = || fix("sends the builder back to work");
    let mut choices = match &gate.question {
        Question::Label { .. } | Question::ForeignGates { .. } => vec![approve("starts the work")],
        Question::Builder { .. } => vec![fix("gives the builder your answer")],
        Question::Protected { .. } => vec![approve("allows this; reviews follow"), send_back()],
        Question::NoReviewer => vec![approve("says that you have reviewed it"), send_back()],
        Question::Escalation => vec![
            approve("sides with the builder; the findings stay on record"),
            fix("sides with the reviewer, and grants one more round"),
        ],
        Question::Unchecked { .. } => vec![approve("says that you have checked"), send_back()],
        Question::SilentCi => vec![approve("goes on without CI"), retry("waits again")],
        Question::Outsider { .. } => {
            vec![Choice { command: "review", effect: "runs the checks on this commit" }]
        }
        Question::Findings { can_fix, .. } => {
            let overrule = (!gate.covers.is_empty())
                .then(|| approve("overrules these findings; they stay on record"));
            let again = Choice { command: "review", effect: "judges this commit again" };
            can_fix
                .then(|| fix("has an agent push a fix"))
                .into_iter()
                .chain(overrule)
                .chain([again])
                .collect()
        }
        Question::Stuck(Trouble::Conflicts { can_fix: true }) => {
            vec![fix("has an agent resolve it, and push"), retry("looks again")]
        }
        Question::QueueHeld { .. } => vec![approve("lets this one through, as a repair")],
        Question::DeployFailed { .. } => {
            vec![
                retry("tries this commit again, even over a later one"),
                approve("says that it is live, or repaired"),
            ]
        }
        Question::Stuck(Trouble::TimedOut { .. }) if !gate.covers.is_empty() => {
            vec![retry("waits again"), approve("says that it is live")]
        }
        Question::Stuck(Trouble::StepFailed { .. }) if !gate.covers.is_empty() => {
            vec![retry("deploys again"), approve("says that it is live")]
        }
        Question::Deploy => vec![approve("merges this commit"), send_back()],
        Question::Stuck(Trouble::NoChange | Trouble::Cap(_) | Trouble::BrokenBase) => {
            vec![retry("tries again"), send_back()]
        }
        Question::Stuck(Trouble::Spent { .. }) => vec![retry("allows as much again")],
        Question::Stuck(Trouble::Budget { .. }) => vec![retry("allows as many runs again")],
        Question::Stuck(Trouble::TimedOut { .. }) => vec![retry("waits again")],
        Question::Stuck(_) => vec![retry("tries again")],
    };
    if gate.question != Question::Deploy {
        choices.push(Choice { command: "cancel", effect: "drops the work" });
    }
    choices.retain(|choice| choice.command != "fix" || slice.can_be_fixed());
    choices
}

pub(super) fn comment(slice: &Slice, gate: &Gate, house: &House) -> String {
    let choice = |Choice { command, effect }| match command {
        "fix" => format!("`/bellows fix` and your words: {effect}"),
        _ => format!("`/bellows {command}`: {effect}"),
    };
    let possible = choices(slice, gate).into_iter();
    let answers = format!("Reply with:\n\n{}", bullets(possible.map(choice)));
    let page = words::page(slice, house);
    let link = match gate.question {
        Question::Protected { .. } => format!("[See the diff]({page}/diff)"),
        _ => format!("[Details]({page})"),
    };
    let (headline, body) = (format!("### {}", phrase(&headline(gate))), question_text(slice, gate));
    match gate.question {
        Question::Deploy => paragraphs([headline, answers, body, link]),
        _ => paragraphs([headline, body, answers, link]),
    }
}

pub(super) fn reminder(gate: &Gate) -> String {
    format!("**Still waiting for an answer:** {}", phrase(&headline(gate)))
}

/// What a person needs to know to answer, as inert Markdown.
pub fn question_text(slice: &Slice, gate: &Gate) -> String {
    match &gate.question {
        Question::Label { gate, label } => format!(
            "It has the label {}, which the policy's gate {} guards. Nothing has been built.",
            code(label),
            code(gate)
        ),
        Question::ForeignGates { entries } => paragraphs([
            "The gates and hooks in `.claude/gates.json` do not run under Bellows. Put those that \
             matter in `.bellows/policy.toml`, and this question goes away."
                .into(),
            bullets(entries.iter().map(|entry| phrase(entry))),
        ]),
        Question::Builder { question } => quoted(&prose(question, 5000)),
        Question::Protected { matches } => paragraphs([
            if slice.head_is_pushed() {
                "These changes are on the branch. They go no further without your yes.".into()
            } else {
                "These changes are not pushed until you allow them.".into()
            },
            bullets(matches.iter().flat_map(|matched| {
                matched
                    .files
                    .iter()
                    .map(|file| format!("{} ({})", code(file), phrase(&matched.gate)))
            })),
        ]),
        Question::NoReviewer => {
            "Every vendor in the crew wrote part of this branch, so no agent is independent of it."
                .into()
        }
        Question::Outsider { .. } => {
            "Checking a commit runs its code and spends on agents, so nothing has run yet. A \
             maintainer should look it over first. Each new push is asked about again."
                .into()
        }
        Question::Findings { .. } => {
            paragraphs([objections(slice), "A new push is checked by itself.".into()])
        }
        Question::QueueHeld { failed } => format!(
            "Merges are held until someone answers the question on {}. They then go on by themselves.",
            phrase(failed)
        ),
        Question::DeployFailed { why, rollback } => paragraphs([
            verbatim(why),
            match rollback {
                Rollback::NoCommand => {
                    "There is no rollback command, so nothing was undone.".into()
                }
                Rollback::Done => "The rollback command succeeded.".into(),
                Rollback::Failed(why) => {
                    format!("**The rollback failed too:**\n\n{}", verbatim(why))
                }
            },
            "Other merges in this repository are held until you answer. Each can be let through."
                .into(),
        ]),
        Question::Stuck(Trouble::FailsOnceMerged(seq)) => {
            let failed = slice.evidence.iter().filter(|evidence| evidence.seq == *seq);
            let outcome = if slice.landed.is_some() {
                "It is merged, and Bellows has deployed nothing."
            } else {
                "Nothing is merged."
            };
            paragraphs([
                format!("The base has changed since this commit was checked. {outcome}"),
                failed
                    .map(|evidence| prose(&checks::objection_text(evidence), LAST_WORDS))
                    .collect(),
            ])
        }
        Question::Stuck(Trouble::Conflicts { .. }) => conflicts(slice),
        Question::Stuck(Trouble::Cap(Loop::Conflict)) => paragraphs([
            "Other work keeps changing the same files. Retry once it has settled.".into(),
            conflicts(slice),
        ]),
        Question::Escalation | Question::Stuck(Trouble::Cap(_)) => {
            paragraphs([objections(slice), builders_last_words(slice)])
        }
        Question::Unchecked { criteria } => titled(
            "No agent could check these. Please try them yourself.",
            (slice.brief.criteria().filter(|(number, _)| criteria.contains(number)))
                .map(|(number, text)| format!("AC-{number} {}", phrase(text))),
        ),
        Question::SilentCi => {
            "The repository has CI, but no job has started for this commit.".into()
        }
        Question::Deploy => card::body(slice),
        Question::Stuck(Trouble::BrokenPolicy { error }) => paragraphs([
            verbatim(error),
            "Bellows does not fall back to defaults. Mend the file on the base branch.".into(),
        ]),
        Question::Stuck(Trouble::NoChange) => builders_last_words(slice),
        Question::Stuck(Trouble::BrokenBase) => paragraphs([
            "It fails in the same way without this change, so the builder is not sent back. Once \
             the base is mended, a retry merges the repair in."
                .into(),
            objections(slice),
        ]),
        Question::Stuck(Trouble::StepFailed { cause, .. }) => verbatim(cause),
        Question::Stuck(Trouble::Budget { .. } | Trouble::Spent { .. }) => {
            format!("So far: {}", words::cost(&slice.runs))
        }
        Question::Stuck(Trouble::BaseKeepsMoving | Trouble::TimedOut { .. }) => String::new(),
    }
}

fn conflicts(slice: &Slice) -> String {
    match &slice.behind {
        Some(Behind::Conflict { files, .. }) => bullets(files.iter().map(|file| code(file))),
        _ => String::new(),
    }
}

fn objections(slice: &Slice) -> String {
    let objections = slice.objections().map(|evidence| {
        let by = evidence.check.agent().map(|by| format!(", by {by}")).unwrap_or_default();
        let said = quoted(&prose(&checks::objection_text(evidence), LAST_WORDS));
        format!("**{}{by}**\n\n{said}", checks::name(evidence))
    });
    objections.collect::<Vec<_>>().join("\n\n")
}

fn builders_last_words(slice: &Slice) -> String {
    slice.writes.last().map_or_else(String::new, |written| {
        format!(
            "**The builder, {}**\n\n{}",
            written.by,
            quoted(&prose(&written.message, LAST_WORDS))
        )
    })
}
