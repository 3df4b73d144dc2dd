//! Evidence, in a line for people and in full for the builder.

use super::words::{code, count, joined, phrase};
use crate::check::{Judge, Protocol};
use crate::evidence::{CommandResults, Detail, Evidence, Verdict};
use crate::outside::CiState;
use crate::rules::Violation;
use crate::slice::Slice;
use crate::text;

pub(super) fn lines(slice: &Slice) -> Vec<String> {
    let mut evidence: Vec<_> = slice.head_evidence().collect();
    evidence.sort_by_key(|one| (one.check.phase, name(one)));
    evidence.into_iter().map(|one| check_line(slice, one)).collect()
}

pub(super) fn name(evidence: &Evidence) -> String {
    match &evidence.check.judge {
        Judge::Diff => "Diff rules".into(),
        Judge::Commands(_) => "Verify".into(),
        Judge::NewTests { .. } => "New tests".into(),
        Judge::Ci => "CI".into(),
        Judge::Agent { protocol, .. } => match protocol {
            Protocol::CodeReview => "Review".into(),
            Protocol::Security => "Security".into(),
            Protocol::Specialist => format!("Review of {}", phrase(evidence.check.id.as_str())),
            Protocol::Qa => "QA".into(),
        },
    }
}

/// What an agent decided, after Bellows has weighed it.
pub(super) fn decision(evidence: &Evidence) -> &'static str {
    match (evidence.check.is(Protocol::Qa), evidence.verdict) {
        (false, Verdict::Pass) => "approved",
        (false, Verdict::Fail) => "changes requested",
        (false, Verdict::Unsure) => "escalated",
        (true, Verdict::Pass) => "green",
        (true, Verdict::Fail) => "red",
        (true, Verdict::Unsure) => "incomplete",
    }
}

/// A result that counts for the head, and so was carried over if it names an earlier commit.
pub fn check_line(slice: &Slice, evidence: &Evidence) -> String {
    let (line, judged) = (result_line(slice, evidence), &evidence.subject.commit);
    match slice.commit() == Some(judged) {
        true => line,
        false => format!("{line}; carried over from `{}`", judged.short()),
    }
}

/// One line of Markdown. The words say what the sign says, so that neither stands alone.
pub fn result_line(slice: &Slice, evidence: &Evidence) -> String {
    let overruled = slice.approval_of(&evidence.digest());
    let is_hollow = match &evidence.detail {
        Detail::Commands(results) => results.passed.is_empty(),
        Detail::NewTests { pass_on_base } => *pass_on_base,
        _ => false,
    };
    let sign = match evidence.verdict {
        Verdict::Pass if !is_hollow => "✅",
        Verdict::Fail if overruled.is_none() => "❌",
        _ => "⚠️",
    };
    let mut line = format!("{sign} {}: {}", name(evidence), summary(evidence));
    if is_same_vendor(slice, evidence) {
        line.push_str(", the builder's own vendor");
    }
    if let Some(ruling) = overruled {
        let did = if evidence.check.is(Protocol::Qa) { "vouched for" } else { "overruled" };
        line.push_str(&format!("; {did} by {}", phrase(&ruling.by)));
    }
    line
}

pub(super) fn is_same_vendor(slice: &Slice, evidence: &Evidence) -> bool {
    let vendors = evidence.check.agent().zip(slice.builder()).map(|(a, b)| a.vendor == b.vendor);
    evidence.check.is(Protocol::CodeReview) && vendors == Some(true)
}

fn summary(evidence: &Evidence) -> String {
    match &evidence.detail {
        Detail::Survey(survey) => match survey.violations.len() {
            0 => "nothing found".into(),
            found => count(found, "problem"),
        },
        Detail::Commands(CommandResults { failed: Some(failed), .. }) => {
            format!("{} {}", code(&failed.command), phrase(&failed.ending))
        }
        Detail::Commands(results) if results.passed.is_empty() => {
            "not verified, since there is no command to run".into()
        }
        Detail::Commands(results) => {
            format!("{} passed", joined(results.passed.iter().map(|command| code(command))))
        }
        Detail::NewTests { pass_on_base: true } => "they pass without the change too".into(),
        Detail::NewTests { pass_on_base: false } => "they fail without the change".into(),
        Detail::Ci(jobs) => match jobs.iter().filter(|job| job.state == CiState::Failure).count() {
            0 => format!("{} passed", count(jobs.len(), "job")),
            failed => format!("{} failed", count(failed, "job")),
        },
        Detail::Review { .. } | Detail::Qa { .. } => {
            let by = evidence.check.agent().map(ToString::to_string).unwrap_or_default();
            let did = if evidence.check.is(Protocol::Qa) { ", tested" } else { "" };
            format!("{}{did} by {by}", decision(evidence))
        }
    }
}

/// Everything that a check holds against the commit, as Markdown that is not yet made inert.
pub fn objection_text(evidence: &Evidence) -> String {
    match &evidence.detail {
        Detail::Survey(survey) => survey.violations.iter().map(violation).collect(),
        Detail::Commands(results) => results.failed.as_ref().map_or_else(String::new, |failed| {
            let output = text::fenced(&failed.output);
            format!("{} {}, in a clean checkout.\n\n{output}", code(&failed.command), failed.ending)
        }),
        Detail::NewTests { .. } => {
            "The new tests pass without the change too, so they do not show that it works.".into()
        }
        Detail::Review { text, .. } | Detail::Qa { text, .. } => text.clone(),
        Detail::Ci(jobs) => (jobs.iter().filter(|job| job.state == CiState::Failure))
            .map(|job| {
                let link = job.url.as_deref().unwrap_or_default();
                format!("{} failed. {link}\n\n{}\n\n", code(&job.name), text::fenced(&job.summary))
            })
            .collect(),
    }
}

fn violation(violation: &Violation) -> String {
    let line = violation.line.map(|line| format!(":{line}")).unwrap_or_default();
    format!("- {}: {}\n", code(&format!("{}{line}", violation.file)), violation.what)
}
