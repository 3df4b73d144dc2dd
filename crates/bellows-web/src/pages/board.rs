//! The board: does anything need me, what is running, and is anything wrong?

use std::collections::BTreeMap;

use axum::extract::State;
use axum::http::Uri;
use bellows_core::ids::SliceId;
use bellows_core::plan::Stage;
use bellows_store::{Filter, Page, Summary};
use maud::{Html, html};

use super::layout::{Frame, Tab};
use super::parts::{Tone, between, count, elapsed, empty, figure, icon, marked, older, stage_icon};
use super::{health, question};
use crate::App;
use crate::events::Interest;
use crate::problem::Served;
use crate::query::Params;
use crate::reports::Overview;
use crate::visitor::Visitor;

type Slices = Page<Summary, SliceId>;

const MOST_QUESTIONS: u16 = 50;
const MOST_UNDER_WAY: u16 = 250;
const MOST_FINISHED: u16 = 8;
const PAGE: u16 = 50;
/// The rest of a stage is folded away, so that no stage pushes the others off the screen.
const ROWS_OF_A_STAGE: usize = 6;

const STAGES: [Stage; 11] = [
    Stage::Starting,
    Stage::Building,
    Stage::Verifying,
    Stage::Reviewing,
    Stage::Testing,
    Stage::ReadyToDeploy,
    Stage::Merging,
    Stage::Deploying,
    Stage::Deployed,
    Stage::Done,
    Stage::Cancelled,
];

pub(super) async fn page(
    State(app): State<App>,
    visitor: Visitor,
    Params(filter): Params<Filter>,
    uri: Uri,
) -> Served<Html> {
    let overview = app.overview(&visitor).await?;
    let list =
        async |filter: Filter, most| app.store().summaries(&filter, visitor.repos(), most).await;
    let content = if filter == Filter::default() {
        let needing = |needs| Filter { needs_person: Some(needs), ..Filter::default() };
        let asking = list(needing(true), MOST_QUESTIONS).await?;
        let going = list(Filter { ended: Some(false), ..needing(false) }, MOST_UNDER_WAY).await?;
        let finished = list(Filter { ended: Some(true), ..needing(false) }, MOST_FINISHED).await?;
        html! {
            (questions(&visitor, &asking, overview.load.needs_person))
            @if [&asking, &going, &finished].iter().all(|slices| slices.items.is_empty()) {
                (next_step(&app))
            } @else {
                (search(&app, &visitor, &filter))
                (by_stage(&going))
                (recently_finished(&finished))
            }
        }
    } else {
        let found = list(filter.clone(), PAGE).await?;
        html! {
            (search(&app, &visitor, &filter))
            @if found.items.is_empty() {
                (empty("No slice matches", html! { a href="/" { "Clear the filters" } }))
            } @else {
                section #found {
                    h2 { "Matching slices" a.aside href="/" { "Clear the filters" } }
                    ul.panel.rows { @for slice in &found.items { (row(slice, true)) } }
                }
            }
            (older(&uri, found.next))
        }
    };
    let title = match overview.load.needs_person {
        0 => "Board".to_owned(),
        questions => format!("({questions}) Board"),
    };
    let troubles = health::troubles(&app, &overview);
    let live = Some(Interest::default());
    Ok(Frame { visitor: &visitor, title: &title, tab: Some(Tab::Board), live }.around(html! {
        h1.unseen { "Board" }
        (health::pause_notice(&visitor, &overview))
        (at_a_glance(&overview, &troubles))
        div.columns #board { div.stack { (content) } (health::panel(&app, &visitor, &overview, &troubles)) }
    }))
}

fn at_a_glance(overview: &Overview, troubles: &[String]) -> Html {
    let load = &overview.load;
    let questions =
        if load.needs_person == 0 { "Nothing to answer" } else { "Waiting for an answer" };
    let under_way = count(load.stages.values().sum(), "slice");
    let (health, cause) = match troubles.first() {
        None => (marked(Tone::Good, "Good"), "Nothing is wrong"),
        Some(first) => (marked(Tone::Warn, count(troubles.len() as u64, "alert")), first.as_str()),
    };
    html! {
        dl.figures.glance.panel #glance {
            (figure("Needs you", html! { span.calling[load.needs_person > 0] { (load.needs_person) } }, questions))
            (figure("Running", load.runs_at_work, html! { (under_way) " under way" }))
            (figure("Health", health, html! { a href="#health" { (cause) } }))
        }
    }
}

/// Oldest first, so that a new question moves no button from under a finger.
fn questions(visitor: &Visitor, asking: &Slices, total: u64) -> Html {
    let mut slices: Vec<_> = asking.items.iter().collect();
    slices.sort_by_key(|slice| slice.since);
    html! {
        @if !slices.is_empty() {
            section #questions {
                h2 {
                    (icon("ask")) "Needs you" span.tally { (total) }
                    @if asking.next.is_some() { a.aside href="/?needs_person=true" { "See all" } }
                }
                div.cards { @for slice in slices { (question::on_board(visitor, slice)) } }
            }
        }
    }
}

/// The furthest stage first, and in each what runs or has a problem.
fn by_stage(going: &Slices) -> Html {
    let mut stages: BTreeMap<_, Vec<_>> = BTreeMap::new();
    let mut slices: Vec<_> = going.items.iter().collect();
    slices.sort_by_key(|slice| (slice.problems.is_empty(), slice.running == 0, slice.id));
    for slice in slices {
        stages.entry(slice.stage).or_default().push(slice);
    }
    html! {
        @for (stage, slices) in stages.into_iter().rev() {
            @let (first, rest) = slices.split_at(slices.len().min(ROWS_OF_A_STAGE));
            section id=(stage_name(stage)) {
                h2 { (stage_icon(stage)) (stage) span.tally { (slices.len()) } }
                div.panel {
                    ul.rows { @for slice in first { (row(slice, false)) } }
                    @if !rest.is_empty() {
                        details.rest {
                            summary { (rest.len()) " more" }
                            ul.rows { @for slice in rest { (row(slice, false)) } }
                        }
                    }
                }
            }
        }
        @if let Some(next) = going.next {
            p.more { a.button href={ "/?ended=false&before=" (next) } { "Older slices under way" } }
        }
    }
}

fn recently_finished(slices: &Slices) -> Html {
    html! {
        @if !slices.items.is_empty() {
            section #finished {
                h2 {
                    (Tone::Good) "Recently finished"
                    @if slices.next.is_some() { a.aside href="/?ended=true" { "See all" } }
                }
                ul.panel.rows { @for slice in &slices.items { (row(slice, true)) } }
            }
        }
    }
}

fn row(slice: &Summary, names_stage: bool) -> Html {
    html! {
        li.slice id={ "slice-" (slice.id) } {
            span.key { (slice.name()) }
            div.what {
                (title(slice))
                p.status {
                    @if slice.needs_person { (icon("ask")) }
                    @else if !slice.problems.is_empty() { (Tone::Warn) }
                    @else if slice.running > 0 { (Tone::Live) }
                    @else if names_stage { (stage_icon(slice.stage)) }
                    span {
                        @if names_stage { (slice.stage) " · " }
                        @if slice.running == 0 && slice.queued > 0 {
                            "Waiting for a free worker."
                        } @else {
                            (slice.waiting_for)
                        }
                        @if let Some(problem) = slice.problems.first() {
                            @if !slice.waiting_for.contains(problem.trim_end_matches('.')) {
                                " " (problem)
                            }
                        }
                    }
                }
            }
            (facts(slice))
        }
    }
}

pub(super) fn title(slice: &Summary) -> Html {
    html! {
        a.title href={ "/slices/" (slice.id) } { (slice.title) }
        @if let Some(author) = &slice.author { " " span.author { "by " (author) } }
    }
}

/// Agent, round, cost and elapsed time.
pub(super) fn facts(slice: &Summary) -> Html {
    html! {
        div.facts {
            span.agents { @for agent in &slice.agents { span.chip { (agent) } } }
            span.round { @if slice.rounds > 0 { "Round " (slice.rounds) } }
            span.cost { (slice.cost) }
            span.age title="Time since it started" {
                @if slice.ended { (between(slice.created, slice.since)) } @else { (elapsed(slice.created)) }
            }
        }
    }
}

fn stage_name(stage: Stage) -> String {
    serde_json::to_string(&stage).unwrap_or_default().replace('"', "")
}

fn search(app: &App, visitor: &Visitor, filter: &Filter) -> Html {
    let mut repos: Vec<_> =
        app.engine.repos.iter().map(|repo| repo.name.as_str().to_lowercase()).collect();
    repos.retain(|repo| visitor.repos().is_none_or(|visible| visible.contains(repo)));
    repos.sort();
    repos.dedup();
    html! {
        form.search #search action="/" role="search" {
            input type="search" name="q" value=[&filter.q] aria-label="Search"
                placeholder="Search by issue, title, PR or agent";
            select name="stage" aria-label="Stage" {
                option value="" { "Any stage" }
                @for stage in STAGES {
                    option value=(stage_name(stage)) selected[filter.stage == Some(stage)] { (stage) }
                }
            }
            @if repos.len() > 1 {
                select name="repo" aria-label="Repository" {
                    option value="" { "Any repository" }
                    @for repo in &repos { option selected[filter.repo.as_ref() == Some(repo)] { (repo) } }
                }
            }
            button { "Search" }
        }
    }
}

/// An empty board says how to fill it.
fn next_step(app: &App) -> Html {
    let engine = &app.engine;
    let (title, advice) = if engine.repos.iter().all(|repo| repo.linear_team.is_none()) {
        let advice = html! {
            "Give " code { "bellows.toml" } " a " code { "[[repos]]" } " entry with its "
            code { "name" } " and " code { "linear_team" } ", then restart Bellows."
        };
        ("Add a repository", advice)
    } else if engine.github.is_none() {
        (
            "Connect GitHub",
            html! { "Set " code { "BELLOWS_GITHUB_TOKEN" } ", then restart Bellows." },
        )
    } else if engine.linear.is_none() {
        (
            "Connect Linear",
            html! { "Set " code { "BELLOWS_LINEAR_API_KEY" } ", then restart Bellows." },
        )
    } else if let Err(why) = &engine.sandbox {
        ("Set up a sandbox", html! { (why) })
    } else {
        let advice = html! {
            "Write its acceptance criteria in Linear, and move it to "
            strong { (engine.house.states.detailed) } ". It shows up here."
        };
        ("Start your first issue", advice)
    };
    empty(title, advice)
}
