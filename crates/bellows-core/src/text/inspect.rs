//! How a text is read, for `bellows inspect`.

use serde_json::{Value, json};

use super::{Finding, QaRow, read_brief, read_qa, read_review, read_typed_command};
use crate::ids::AgentName;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Review,
    Qa,
    Brief,
    Comment,
}

pub fn inspect(kind: Kind, text: &str, builders: &[AgentName]) -> Value {
    match kind {
        Kind::Review => {
            let review = read_review(text);
            let place =
                |it: &Finding| json!({ "severity": it.severity, "file": it.file, "line": it.line });
            json!({
                "verdict": review.verdict,
                "escalation": review.escalation,
                "findings": Value::from_iter(review.findings.iter().map(place)),
                "finding_texts": Value::from_iter(review.findings.iter().map(|it| &*it.text)),
                "answers": review.answers,
                "unplaced": review.unplaced,
            })
        }
        Kind::Qa => {
            let report = read_qa(text);
            let result = |row: &QaRow| json!({ "criterion": row.criterion, "result": row.result });
            json!({
                "verdict": report.verdict,
                "rows": Value::from_iter(report.rows.iter().map(result)),
                "row_notes": Value::from_iter(report.rows.iter().map(|row| &*row.note)),
                "defects": report.defects.len(),
                "defect_texts": report.defects,
            })
        }
        Kind::Brief => {
            let brief = read_brief(text, builders);
            json!({
                "criteria": brief.criteria.len(),
                "first": brief.criteria.first(),
                "criterion_texts": brief.details,
                "out_of_scope": brief.out_of_scope.len(),
                "out_of_scope_texts": brief.out_of_scope,
                "builder": brief.builder,
                "must_stay": brief.must_stay,
                "how_checked": brief.how_checked,
                "guardrails": brief.guardrails,
                "files": brief.files,
                "deletions": brief.deletions,
            })
        }
        Kind::Comment => {
            let typed = read_typed_command(text);
            let typed = typed.as_ref();
            json!({
                "command": typed.map(|typed| typed.command.word()),
                "argument": typed.map(|typed| &typed.argument),
                "rest": typed.map(|typed| &typed.rest),
            })
        }
    }
}
