//! Where a slice's time went.

use bellows_core::plan::Wait;
use bellows_core::slice::Status;
use chrono::Utc;
use maud::{Html, html};

use super::parts::{moment, span};

/// A status that lasted less than this is counted, and not listed.
const BLINK_MILLISECONDS: u64 = 1000;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Spent {
    Working,
    OnPeople,
    OnOutages,
    OnOthers,
}

const LEGEND: [(Spent, &str); 4] = [
    (Spent::Working, "Agents and checks"),
    (Spent::OnPeople, "Waiting on people"),
    (Spent::OnOutages, "Outages"),
    (Spent::OnOthers, "CI and other waits"),
];

impl Spent {
    fn on(wait: &Wait) -> Self {
        match wait {
            Wait::Work | Wait::Nothing => Self::Working,
            Wait::Person
            | Wait::Paused
            | Wait::Criteria
            | Wait::Draft
            | Wait::Label(_)
            | Wait::Objection(_)
            | Wait::Reviews { .. } => Self::OnPeople,
            Wait::Vendor(..) | Wait::Retry { .. } => Self::OnOutages,
            _ => Self::OnOthers,
        }
    }

    fn class(self) -> &'static str {
        match self {
            Self::Working => "working",
            Self::OnPeople => "on-people",
            Self::OnOutages => "on-outages",
            Self::OnOthers => "on-others",
        }
    }
}

struct Stretch<'a> {
    status: &'a Status,
    spent: Spent,
    /// Milliseconds from the slice's start.
    start: u64,
    length: u64,
}

pub(super) fn section(statuses: &[Status], has_ended: bool) -> Html {
    let (Some(first), Some(last)) = (statuses.first(), statuses.last()) else {
        return html! {};
    };
    let end = if has_ended { last.since } else { Utc::now() };
    let offset = |at: chrono::DateTime<Utc>| (at - first.since).num_milliseconds().max(0) as u64;
    let ends = statuses.iter().skip(1).map(|status| status.since).chain([end]);
    let stretches: Vec<_> = (statuses.iter().zip(ends))
        .map(|(status, end)| Stretch {
            status,
            spent: Spent::on(&status.wait),
            start: offset(status.since),
            length: offset(end).saturating_sub(offset(status.since)),
        })
        .collect();
    let total = offset(end).max(1);
    let bar = |stretch: &Stretch| {
        let share = |part: u64| format!("{:.2}%", part as f64 * 100.0 / total as f64);
        html! {
            rect class=(stretch.spent.class()) x=(share(stretch.start))
                width=(share(stretch.length.max(total / 200))) height="100%" {}
        }
    };
    let is_listed = |it: &&Stretch| {
        it.length >= BLINK_MILLISECONDS || it.status.gate.is_some() || it.status == last
    };
    html! {
        section #timeline {
            h2 { "Timeline" span.tally { (span(total / 1000)) } }
            div.panel {
                div.overall {
                    svg.track aria-hidden="true" { @for stretch in &stretches { (bar(stretch)) } }
                    ul.legend {
                        @for (spent, words) in LEGEND {
                            @let own = stretches.iter().filter(|stretch| stretch.spent == spent);
                            @let sum: u64 = own.map(|stretch| stretch.length).sum();
                            @if sum > 0 {
                                li class=(spent.class()) { (words) strong { (span(sum / 1000)) } }
                            }
                        }
                    }
                }
                ol.stretches {
                    @for stretch in stretches.iter().filter(is_listed) {
                        li {
                            span.muted { (moment(stretch.status.since)) }
                            p { (stretch.status.sentence.trim_start_matches("Now: ")) }
                            svg.track aria-hidden="true" { (bar(stretch)) }
                            span.length { @if stretch.length > 0 { (span(stretch.length / 1000)) } }
                        }
                    }
                }
            }
        }
    }
}
