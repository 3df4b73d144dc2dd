//! One slice: where it stands, what was asked for, and what has been shown of it.

use axum::extract::{Path, State};
use bellows_core::ids::{CommentId, SliceId};
use bellows_core::order::Reply;
use bellows_core::route;
use bellows_core::slice::Slice;
use maud::{Html, html};
use serde::Deserialize;

use super::layout::{Frame, Tab};
use super::markdown::prose;
use super::parts::{
    Tone, capitalised, crumbs, elapsed, marked, moment, notice, outside_link, stage_icon,
};
use super::{evidence, question, run, timeline};
use crate::App;
use crate::events::Interest;
use crate::orders::{Answer, Fate};
use crate::problem::Served;
use crate::query::Params;
use crate::reports::{Mark, SliceReport, Standing};
use crate::visitor::Visitor;

#[derive(Deserialize)]
pub(super) struct After {
    /// The command that the person has just given.
    order: Option<CommentId>,
}

pub(super) async fn page(
    State(app): State<App>,
    visitor: Visitor,
    Path(id): Path<SliceId>,
    Params(after): Params<After>,
) -> Served<Html> {
    let slice = app.slice_for(&visitor, id).await?;
    let report = app.report(&slice).await?;
    let (statuses, files) =
        tokio::try_join!(app.store().statuses(id), app.store().file_entries(id))?;
    let summary = &report.summary;
    let answer = after.order.and_then(|order| Answer::to(&order, &slice));
    let live = Some(Interest { slice: Some(id), ..Interest::default() });
    let title = slice.brief.heading();
    Ok(Frame { visitor: &visitor, title: &title, tab: Some(Tab::Board), live }.around(html! {
        (heading(&report))
        @if let Some(answer) = answer { div #reply { (reply(&answer)) } }
        @for problem in &summary.problems { (notice(Tone::Warn, html! { (capitalised(problem)) })) }
        div.columns #slice {
            div.stack {
                (question::in_full(&visitor, &slice, summary))
                (criteria(&report))
                (evidence::by_commit(&slice))
                (evidence::findings(&slice))
                (run::kept_files(files.chunk_by(|a, b| a.run == b.run).last().unwrap_or_default()))
                (timeline::section(&statuses, summary.ended))
                (writings(&slice))
            }
            aside.side #about aria-label="About this slice" {
                (properties(&slice, &report))
                (run::list(&report.runs))
                (commands(&slice))
                (question::steering(&visitor, &slice, summary))
            }
        }
    }))
}

fn heading(report: &SliceReport) -> Html {
    let slice = &report.summary;
    html! {
        header.heading #heading {
            div {
                (crumbs(slice, None))
                h1 { (slice.title) }
                p.standing {
                    span.pill { (stage_icon(slice.stage)) (slice.stage) }
                    @if !slice.needs_person {
                        span { (slice.waiting_for) }
                        @if !slice.ended { span.muted { "for " (elapsed(slice.since)) } }
                    }
                }
            }
            div.choices {
                @if report.commit.is_some() { a.button href={ "/slices/" (slice.id) "/diff" } { "Diff" } }
                (outside_link(report.issue_url.as_deref(), "Issue"))
                (outside_link(report.pull_url.as_deref(), "Pull request"))
                (outside_link(report.preview_url.as_deref(), "Preview"))
            }
        }
    }
}

fn reply(answer: &Answer) -> Html {
    let tone = match answer.outcome {
        Fate::Done => Tone::Good,
        Fate::Declined => Tone::Bad,
        Fate::Pending => Tone::Live,
    };
    notice(tone, prose(&answer.reply))
}

fn criteria(report: &SliceReport) -> Html {
    html! {
        @if !report.criteria.is_empty() {
            section #criteria {
                h2 { "Criteria" span.tally { (report.criteria.len()) } }
                ol.panel.rows {
                    @for criterion in &report.criteria {
                        li.criterion {
                            span.key { "AC-" (criterion.number) }
                            p { (criterion.text) }
                            (mark("Review", criterion.review.as_ref()))
                            (mark("QA", criterion.qa.as_ref()))
                        }
                    }
                }
            }
        }
    }
}

fn mark(judge: &str, mark: Option<&Mark>) -> Html {
    let tone = match mark.map(|mark| mark.result) {
        Some(Standing::Met) => Tone::Good,
        Some(Standing::NotChecked) => Tone::Warn,
        Some(Standing::NotMet) => Tone::Bad,
        None => Tone::Idle,
    };
    let result = mark.map_or("No result", |mark| mark.result.words()).to_lowercase();
    html! {
        div.mark {
            (marked(tone, html! { (judge) ": " (result) }))
            @if let Some(mark) = mark { p.muted { (mark.note) } }
        }
    }
}

fn writings(slice: &Slice) -> Html {
    let fold = |title: &str, text: &str| {
        html! { li { details { summary { (title) } (prose(text)) } } }
    };
    html! {
        section #writings {
            h2 { "In their words" }
            ul.panel.rows {
                (fold("The brief", &slice.brief.text))
                @for advice in &slice.advice {
                    (fold(&format!("{}, as {}", advice.by, advice.role.as_str()), &advice.text))
                }
                @for (turn, written) in (1..).zip(&slice.writes) {
                    (fold(&format!("{}, after turn {turn}", written.by), &written.message))
                }
            }
        }
    }
}

fn properties(slice: &Slice, report: &SliceReport) -> Html {
    let cost = report.summary.cost;
    html! {
        section {
            h2 { "Details" }
            dl.pairs {
                dt { "Repository" } dd { (slice.route.repo) }
                @if let Some(guest) = &slice.route.guest {
                    dt { "Author" }
                    dd {
                        (guest.author)
                        span.muted {
                            @match guest.standing {
                                route::Standing::Colleague => {}
                                route::Standing::Outsider => " · outside the team",
                                route::Standing::Fork => " · from a fork",
                            }
                        }
                    }
                }
                dt { "Branch" } dd { code { (slice.branch) } }
                @if let Some(commit) = slice.commit() {
                    dt { "Commit" }
                    dd { code { (commit.short()) } @if !slice.head_is_pushed() { " not pushed" } }
                }
                @if let Some(builder) = slice.builder() { dt { "Builder" } dd { (builder) } }
                dt { "Started" } dd { (moment(slice.created)) }
                @if cost.tokens > 0 { dt { "Cost" } dd { (cost) } }
            }
        }
    }
}

fn commands(slice: &Slice) -> Html {
    html! {
        @if !slice.orders.is_empty() {
            section #commands {
                h2 { "Commands" }
                ul.plain {
                    @for received in slice.orders.iter().rev() {
                        @let (tone, fate) = match received.reply {
                            None => (Tone::Live, ", pending"),
                            Some(Reply::Declined(_)) => (Tone::Bad, ", declined"),
                            Some(_) => (Tone::Good, ""),
                        };
                        li {
                            (marked(tone, html! {
                                (capitalised(received.order.command.word())) (fate) br;
                                span.muted { (received.order.by.name) " · " (moment(received.order.at)) }
                            }))
                        }
                    }
                }
            }
        }
    }
}
