//! The board's side panel: workers, vendors, the merge queue, the sandbox and the pause switch.

use axum::extract::State;
use axum::response::Redirect;
use maud::{Html, html};

use super::parts::{Tone, capitalised, count, csrf, marked, moment, notice};
use crate::App;
use crate::problem::Served;
use crate::reports::{Overview, SandboxHealth, VendorHealth};
use crate::visitor::Visitor;

/// More workers than this are only counted, not drawn.
const MOST_SLOTS: u64 = 32;
const MOST_QUEUED: usize = 5;

pub(super) async fn set_paused<const IS_PAUSED: bool>(
    State(app): State<App>,
    visitor: Visitor,
) -> Served<Redirect> {
    app.store().set_paused(visitor.as_operator()?, IS_PAUSED).await?;
    Ok(Redirect::to("/"))
}

/// What is wrong, gravest first.
pub(super) fn troubles(app: &App, overview: &Overview) -> Vec<String> {
    let github = app.engine.github.is_none().then(|| "GitHub is not connected".to_owned());
    let sandbox = (!overview.sandbox.confines).then(|| match overview.sandbox.name {
        Some(_) => "Runs are not confined".to_owned(),
        None => "No run can start".to_owned(),
    });
    let vendors = overview.vendors.iter().filter(|vendor| vendor.outage.is_some());
    let held_up = overview.load.with_problems;
    let deploys = overview.failed_deploys.iter();
    (github.into_iter().chain(sandbox))
        .chain(deploys.map(|slice| format!("{} failed to deploy", slice.name())))
        .chain(vendors.map(|vendor| format!("{} is unavailable", vendor.name)))
        .chain((held_up > 0).then(|| format!("{} with a problem", count(held_up, "slice"))))
        .collect()
}

pub(super) fn pause_notice(visitor: &Visitor, overview: &Overview) -> Html {
    html! {
        @if let Some(halt) = &overview.paused {
            (notice(Tone::Warn, html! {
                p {
                    strong { "Paused" } " by " (halt.by) ", " (moment(halt.since))
                    ". No new agent run or merge starts."
                }
                (switch(visitor, "/resume", "Resume"))
            }))
        }
    }
}

fn switch(visitor: &Visitor, action: &str, label: &str) -> Html {
    html! {
        @if visitor.is_operator() {
            form method="post" action=(action) { (csrf(visitor)) button { (label) } }
        }
    }
}

pub(super) fn panel(
    app: &App,
    visitor: &Visitor,
    overview: &Overview,
    troubles: &[String],
) -> Html {
    let has_token = app.engine.github.as_ref().is_some_and(|github| !github.is_app());
    let is_unheard = has_token && !app.engine.house.notifies;
    let (load, workers) = (&overview.load, overview.workers as u64);
    html! {
        aside.side #health aria-label="Health" {
            @if !troubles.is_empty() {
                section #alerts {
                    h2 { "Alerts" }
                    ul.plain { @for trouble in troubles { li { (marked(Tone::Warn, trouble)) } } }
                }
            }
            section {
                h2 { "Workers" @if overview.paused.is_none() { (switch(visitor, "/pause", "Pause")) } }
                @if workers <= MOST_SLOTS {
                    div.slots aria-hidden="true" {
                        @for slot in 0..workers { span.taken[slot < load.runs_at_work] {} }
                    }
                }
                p.muted {
                    (load.runs_at_work) " of " (workers) " busy"
                    @if load.runs_queued > 0 { " · " (count(load.runs_queued, "run")) " queued" }
                }
            }
            section { h2 { "Vendors" } ul.plain { @for one in &overview.vendors { (vendor(one)) } } }
            section {
                h2 { "Merge queue" }
                @if overview.merge_queue.is_empty() && overview.failed_deploys.is_empty() {
                    p.muted { "Empty" }
                } @else {
                    ol.plain {
                        @for slice in &overview.failed_deploys {
                            li {
                                a href={ "/slices/" (slice.id) } {
                                    (marked(Tone::Bad, html! { "Held by " (slice.name()) " in " (slice.repo) }))
                                }
                            }
                        }
                        @for slice in overview.merge_queue.iter().take(MOST_QUEUED) {
                            li.clipped {
                                a href={ "/slices/" (slice.id) } {
                                    span.key { (slice.name()) } " " (slice.title)
                                }
                            }
                        }
                        @if overview.merge_queue.len() > MOST_QUEUED {
                            li.muted {
                                a href="/?stage=merging" { (overview.merge_queue.len() - MOST_QUEUED) " more" }
                            }
                        }
                    }
                }
            }
            (sandbox(&overview.sandbox))
            @if is_unheard {
                section {
                    h2 { "Notifications" }
                    p.muted {
                        "Bellows comments with a person's own token, and GitHub tells nobody of "
                        "their own comments. Set " code { "BELLOWS_NOTIFY_URL" } " to hear of questions."
                    }
                }
            }
        }
    }
}

fn vendor(vendor: &VendorHealth) -> Html {
    html! {
        li {
            div.spread {
                span { (vendor.name) }
                @if vendor.outage.is_some() { (marked(Tone::Warn, "Unavailable")) }
                @else { (marked(Tone::Good, "Available")) }
            }
            p.muted { (vendor.agents.join(", ")) }
            @if let Some(outage) = &vendor.outage {
                p.inset { (outage.why) br; span.muted { "Next try: " (moment(outage.until)) } }
            }
        }
    }
}

fn sandbox(sandbox: &SandboxHealth) -> Html {
    let tone = match (sandbox.confines, sandbox.gaps.is_empty()) {
        (true, true) => Tone::Good,
        (true, false) => Tone::Warn,
        (false, _) => Tone::Bad,
    };
    html! {
        section {
            h2 { "Sandbox" }
            (marked(tone, capitalised(sandbox.name.as_deref().unwrap_or("not available"))))
            @if !sandbox.gaps.is_empty() {
                details open[!sandbox.confines] {
                    summary { (count(sandbox.gaps.len() as u64, "gap")) }
                    ul.plain.muted { @for gap in &sandbox.gaps { li { (capitalised(gap)) } } }
                }
            }
        }
    }
}
