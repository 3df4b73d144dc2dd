//! The deploy card: what an owner who cannot read the code needs in order to say yes.

use super::checks;
use super::words::{self, code, count, paragraphs, phrase, prose, titled};
use crate::check::Protocol;
use crate::evidence::{Detail, Verdict};
use crate::gate::{Gate, Question, Ruling, Word};
use crate::slice::Slice;
use crate::text::{Answer, QaResult};

pub(super) fn body(slice: &Slice) -> String {
    let size = slice.survey().map_or_else(String::new, |survey| {
        let files = count(survey.files.len(), "file");
        format!(" · {files}, +{} −{}", survey.added_lines, survey.removed_lines)
    });
    let builder = slice.builder().map(|by| format!(" · built by {by}")).unwrap_or_default();
    let preview = slice.signals().and_then(|signals| signals.preview.as_deref());
    paragraphs([
        format!("**{}**{size}{builder}", phrase(&slice.brief.heading())),
        preview.map(|url| words::link("Try the preview", url)).unwrap_or_default(),
        // Reasons to hesitate go above the fold, beside the command that says yes.
        titled("Not verified", not_verified(slice)),
        titled("Worth knowing", worth_knowing(slice)),
        titled("Criteria", slice.brief.criteria().map(|(n, text)| criterion(slice, n, text))),
        titled("Checks", checks::lines(slice)),
        format!("Cost: {}", words::cost(&slice.runs)),
    ])
}

fn criterion(slice: &Slice, number: u32, text: &str) -> String {
    let mut confirmed = Vec::new();
    let mut doubted = false;
    for evidence in slice.head_evidence() {
        let (judge, results): (_, Vec<_>) = match &evidence.detail {
            Detail::Review { read, .. } if evidence.check.is(Protocol::CodeReview) => {
                let answers = read.answers.iter().filter(|one| one.criterion == number);
                doubted |= answers.clone().any(|one| one.answer == Answer::NotMet);
                ("review", answers.map(|one| one.answer == Answer::Met).collect())
            }
            Detail::Qa { read, .. } => {
                let rows = read.rows.iter().filter(|row| row.criterion == number);
                ("QA", rows.map(|row| row.result == QaResult::Pass).collect())
            }
            _ => continue,
        };
        if !results.is_empty() && results.iter().all(|good| *good) {
            confirmed.push(judge);
        }
    }
    let text = crate::text::inert_line(text, 160);
    match (doubted, confirmed.is_empty()) {
        (true, _) => format!("⚠️ AC-{number} {text} (the reviewer says not met)"),
        (false, true) => format!("⚠️ AC-{number} {text} (not confirmed)"),
        (false, false) => format!("✅ AC-{number} {text} ({})", confirmed.join(", ")),
    }
}

/// What no check has shown, as far as it is known before review.
pub(super) fn gaps(slice: &Slice) -> Vec<String> {
    let mut gaps = Vec::new();
    for evidence in slice.head_evidence() {
        match &evidence.detail {
            Detail::Commands(results) if results.passed.is_empty() => {
                gaps.push("No lint or test command was run on this change.".into());
            }
            Detail::NewTests { pass_on_base: true } => {
                gaps.push("The new tests pass without the change too.".into());
            }
            _ => {}
        }
    }
    let admitted = slice.writes.iter().rev().find_map(|one| one.report.not_verified.as_ref());
    gaps.extend(
        admitted.map(|text| format!("The builder says: {}", crate::text::inert_line(text, 600))),
    );
    gaps
}

fn not_verified(slice: &Slice) -> Vec<String> {
    let mut gaps = gaps(slice);
    let has = |wanted: fn(&Detail) -> bool| slice.head_evidence().any(|one| wanted(&one.detail));
    if slice.code_review().is_none() {
        gaps.push("No agent reviewed the code, since every vendor wrote some of it.".into());
    }
    if !has(|detail| matches!(detail, Detail::Qa { .. })) {
        let why = if slice.brief.read.criteria.is_empty() {
            "There are no criteria for QA to test"
        } else {
            "QA is off"
        };
        gaps.push(format!("{why}, so nobody tried the running product."));
    }
    for evidence in slice.head_evidence() {
        if let Detail::Qa { read, .. } = &evidence.detail {
            let not_run = read.rows.iter().filter(|row| row.result == QaResult::NotRun);
            gaps.extend(not_run.map(|row| format!("QA could not test AC-{}.", row.criterion)));
        }
    }
    if !has(|detail| matches!(detail, Detail::Ci(_))) {
        gaps.push("No CI ran on this commit.".into());
    }
    gaps
}

fn worth_knowing(slice: &Slice) -> Vec<String> {
    let mut items = Vec::new();
    if let Some(target) = slice.target().filter(|_| !slice.targets_base()) {
        items.push(format!("It merges into {}, so nothing is deployed.", code(target.as_str())));
    }
    let overruled = slice.head_evidence().filter(|evidence| evidence.verdict != Verdict::Pass);
    for read in overruled.filter_map(|evidence| evidence.review()) {
        items.extend(read.escalation.iter().map(|why| format!("Overruled: {}", phrase(why))));
        items.extend(read.unplaced.iter().map(|one| format!("Overruled: {}", phrase(&one.text))));
        items.extend(read.findings.iter().map(|finding| {
            let place = code(&format!("{}:{}", finding.file, finding.line));
            format!("Overruled: {place} {}", phrase(&finding.text))
        }));
    }
    if let Some(survey) = slice.survey() {
        items.extend(
            survey
                .violations
                .iter()
                .map(|one| format!("Overruled: {} {}", code(&one.file), phrase(&one.what))),
        );
        items.extend(survey.migrations.iter().map(|file| format!("New migration: {}", code(file))));
        items.extend(
            survey.dependencies.iter().map(|name| format!("New dependency: {}", code(name))),
        );
        items.extend(survey.protected.iter().map(|matched| {
            format!("Protected change, allowed by a person: {}", phrase(&matched.gate))
        }));
        items.extend(survey.opt_outs.iter().map(|opt_out| {
            let place = code(&format!("{}:{}", opt_out.file, opt_out.line));
            format!("Rule switched off at {place}: {}", phrase(&opt_out.what))
        }));
        items.extend(survey.notes.iter().map(|note| phrase(note)));
    }
    let was_asked = |ruling: &&Ruling| matches!(ruling.word, Word::Fix(_));
    if let Some(last) = slice.writes.last().filter(|last| !last.changed)
        && slice
            .rulings
            .iter()
            .rfind(was_asked)
            .is_some_and(|fix| fix.question == Some(Question::Deploy))
    {
        items.push(format!("The builder changed nothing after `fix`: {}", phrase(&last.message)));
    }
    items
}

/// What an earlier card says instead, once it no longer describes the head.
pub(super) fn void(slice: &Slice, card: &Gate) -> Option<String> {
    let (head, commit) = (slice.head.as_ref()?, card.commit.as_ref()?);
    let why = if !head.stands_for(commit) {
        format!("the branch has moved on from {}", words::commit(commit))
    } else if card.is_for_other_criteria(slice) {
        "the criteria or the target branch were changed".to_owned()
    } else {
        return None;
    };
    Some(prose(&format!("**This card is void:** {why}. A new one follows the checks."), 500))
}
