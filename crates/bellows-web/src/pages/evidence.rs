//! What the checks said of each commit, and what the reviewers found in each round.

use std::collections::BTreeSet;

use bellows_core::evidence::{Detail, Evidence, Verdict};
use bellows_core::ids::Seq;
use bellows_core::slice::Slice;
use bellows_core::text::Severity;
use bellows_core::view;
use maud::{Html, html};

use super::markdown::prose;
use super::parts::{Tone, capitalised, count, marked, moment};

pub(super) fn by_commit(slice: &Slice) -> Html {
    let counting: BTreeSet<Seq> = slice.head_evidence().map(|evidence| evidence.seq).collect();
    let commits = slice.evidence.chunk_by(|one, next| one.subject == next.subject);
    html! {
        @if !slice.evidence.is_empty() {
            section #evidence {
                h2 { "Evidence" }
                div.cards { @for results in commits.rev() { (commit(slice, results, &counting)) } }
            }
        }
    }
}

/// `results` have one subject, and there is at least one.
fn commit(slice: &Slice, results: &[Evidence], counting: &BTreeSet<Seq>) -> Html {
    let first = &results[0];
    let counts = |evidence: &Evidence| counting.contains(&evidence.seq);
    let is_head = slice.commit() == Some(&first.subject.commit);
    let standing = match (results.iter().any(counts), is_head) {
        (true, true) => "Current",
        (true, false) => "Carried over a clean merge of the base",
        (false, _) if first.subject.criteria != slice.brief.digest => "Void: the criteria changed",
        (false, true) => "Void: judged again",
        (false, false) => "Void: a later commit replaced it",
    };
    html! {
        details.panel.commit id={ "evidence-" (first.seq) } open[results.iter().any(counts)] {
            summary {
                code { (first.subject.commit.short()) }
                span { (standing) }
                span.aside { (moment(first.at)) }
            }
            ul.rows { @for evidence in results { (result(slice, evidence, counts(evidence))) } }
        }
    }
}

fn result(slice: &Slice, evidence: &Evidence, counts: bool) -> Html {
    let line = if counts { view::check_line } else { view::result_line }(slice, evidence);
    let has_more = evidence.verdict != Verdict::Pass || evidence.check.agent().is_some();
    html! {
        li.check.void[!counts] {
            div.spread { (prose(&line)) @if !counts { span.chip { "Void" } } }
            @if has_more {
                details { summary { "In full" } (prose(&view::objection_text(evidence))) }
            }
        }
    }
}

pub(super) fn findings(slice: &Slice) -> Html {
    let opinions: Vec<_> =
        slice.evidence.iter().filter(|one| one.check.agent().is_some()).collect();
    let rounds =
        opinions.chunk_by(|one, next| one.subject == next.subject && one.turn == next.turn);
    let rounds: Vec<_> = (1..).zip(rounds).collect();
    html! {
        @if !rounds.is_empty() {
            section #findings {
                h2 { "Findings" }
                div.cards { @for (number, opinions) in rounds.iter().rev() { (round(*number, opinions)) } }
            }
        }
    }
}

fn round(number: u32, opinions: &[&Evidence]) -> Html {
    let items: Vec<_> = opinions.iter().flat_map(|opinion| points(opinion)).collect();
    let total =
        if items.is_empty() { "No findings".into() } else { count(items.len() as u64, "finding") };
    html! {
        div.panel id={ "round-" (number) } {
            h3.bar {
                "Round " (number) code { (opinions[0].subject.commit.short()) }
                span.aside { (total) }
            }
            @if !items.is_empty() { ul.rows { @for item in items { (item) } } }
        }
    }
}

fn points(opinion: &Evidence) -> Vec<Html> {
    let by = opinion.check.agent().map(|agent| agent.name.as_str()).unwrap_or_default();
    let point = |(tone, weight): (Tone, &str), place: Option<String>, text: &str| {
        html! {
            li.finding {
                (marked(tone, weight))
                div {
                    p { (text) }
                    p.muted {
                        @if let Some(place) = place { code { (place) } " · " }
                        (capitalised(opinion.check.id.as_str())) " by " (by)
                    }
                }
            }
        }
    };
    let weight = |severity| match severity {
        Severity::Blocker => (Tone::Bad, "Blocker"),
        Severity::ShouldFix => (Tone::Warn, "Should fix"),
        Severity::Nit => (Tone::Idle, "Nit"),
    };
    match &opinion.detail {
        Detail::Review { read, .. } => (read.escalation.iter())
            .map(|why| point((Tone::Warn, "Escalated"), None, why))
            .chain(read.findings.iter().map(|one| {
                point(weight(one.severity), Some(format!("{}:{}", one.file, one.line)), &one.text)
            }))
            .chain(read.unplaced.iter().map(|one| point(weight(one.severity), None, &one.text)))
            .collect(),
        Detail::Qa { read, .. } => {
            read.defects.iter().map(|defect| point((Tone::Bad, "Defect"), None, defect)).collect()
        }
        _ => Vec::new(),
    }
}
