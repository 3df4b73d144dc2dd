//! An agent's verdict, as it is posted.

use super::words::{self, paragraphs, prose};
use super::{Inline, checks};
use crate::evidence::{Detail, Evidence, Verdict};
use crate::slice::Slice;
use crate::text::{QaResult, QaVerdict, ReviewVerdict, Severity};

const MAX_TEXT: usize = 50_000;
/// For one verdict: beside lines of the diff, or as defects.
const MAX_COMMENTS: usize = 30;

/// The verdict and the signature lead, so that no cut can lose them.
pub(super) fn comment(slice: &Slice, evidence: &Evidence) -> String {
    let round =
        slice.history(&evidence.check).filter(|earlier| earlier.seq <= evidence.seq).count();
    let by = evidence.check.agent().map(ToString::to_string).unwrap_or_default();
    let said_yes = match &evidence.detail {
        Detail::Review { read, .. } => read.verdict == ReviewVerdict::Approve,
        Detail::Qa { read, .. } => read.verdict == QaVerdict::Green,
        _ => false,
    };
    let note = |applies: bool, text: &str| if applies { text.to_owned() } else { String::new() };
    paragraphs([
        format!("### {}: {}", checks::name(evidence), checks::decision(evidence)),
        format!("{by} · round {round} · commit {}", words::commit(&evidence.subject.commit)),
        note(
            checks::is_same_vendor(slice, evidence),
            "**Same-vendor review:** another model from the builder's own vendor wrote this.",
        ),
        note(
            said_yes && evidence.verdict != Verdict::Pass,
            "This says yes but also lists something wrong or untested, so it does not count as a yes.",
        ),
        "---".into(),
        prose(&checks::objection_text(evidence), MAX_TEXT),
    ])
}

/// Findings beside their lines. The body has them all, so one outside the diff is not lost.
pub(super) fn inline(evidence: &Evidence) -> Vec<Inline> {
    let findings = evidence.review().into_iter().flat_map(|read| &read.findings);
    findings
        .take(MAX_COMMENTS)
        .map(|finding| {
            let severity = match finding.severity {
                Severity::Blocker => "Blocker",
                Severity::ShouldFix => "Should fix",
                Severity::Nit => "Nit",
            };
            let body = format!("**{severity}** · {}", crate::text::inert_line(&finding.text, 2000));
            Inline {
                path: finding.file.trim_start_matches("./").to_owned(),
                line: finding.line,
                body,
            }
        })
        .collect()
}

/// One comment for each failure. Where QA wrote no `Defect:` line, its failed rows stand in.
pub(super) fn defects(evidence: &Evidence) -> Vec<String> {
    let Detail::Qa { read, .. } = &evidence.detail else {
        return Vec::new();
    };
    let failed = read.rows.iter().filter(|row| row.result == QaResult::Fail);
    let rows = failed.map(|row| format!("AC-{} fails. {}", row.criterion, row.note));
    let defects = if read.defects.is_empty() { rows.collect() } else { read.defects.clone() };
    let commit = words::commit(&evidence.subject.commit);
    let comment = |defect: &String| {
        format!("Defect: {}\n\nFound in commit {commit}.", crate::text::inert_line(defect, 2000))
    };
    defects.iter().take(MAX_COMMENTS).map(comment).collect()
}
