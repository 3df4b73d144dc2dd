//! One run: its transcript as it happens, its prompt, and the files that it left.

use axum::body::Body;
use axum::extract::{Path, State};
use axum::http::Uri;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::IntoResponse;
use bellows_agents::transcript::{self, Entry};
use bellows_core::ids::RunId;
use bellows_core::text;
use bellows_store::{FileEntry, Summary};
use futures_util::stream;
use maud::{Html, html};
use serde::Deserialize;

use super::diff;
use super::layout::{Frame, Tab};
use super::markdown::prose;
use super::parts::{Tone, between, count, crumbs, elapsed, empty, icon, marked, moment, number};
use crate::App;
use crate::events::Interest;
use crate::problem::{Problem, Served};
use crate::query::{Params, next_page};
use crate::reports::RunReport;
use crate::visitor::Visitor;

const PLAIN_TEXT: &str = "text/plain; charset=utf-8";
/// An agent's longer output starts folded.
const SHORT_OUTPUT_LINES: usize = 12;
/// Never SVG, which can hold a script.
const IMAGES: [(&str, &str); 5] = [
    (".png", "image/png"),
    (".jpg", "image/jpeg"),
    (".jpeg", "image/jpeg"),
    (".gif", "image/gif"),
    (".webp", "image/webp"),
];

#[derive(Deserialize)]
pub(super) struct Part {
    before: Option<i32>,
}

pub(super) async fn page(
    State(app): State<App>,
    visitor: Visitor,
    Path(id): Path<RunId>,
    Params(part): Params<Part>,
    uri: Uri,
) -> Served<Html> {
    let (slice, run) = app.run_for(&visitor, id).await?;
    let store = app.store();
    let (chunks, prompt, mut files) = tokio::try_join!(
        store.log_before(id, part.before.unwrap_or(i32::MAX)),
        store.prompt(id),
        store.file_entries(slice.id)
    )?;
    files.retain(|file| file.run == id);
    let interest = Interest { slice: Some(slice.id), run: Some(id), deliveries: false };
    let live = part.before.is_none().then_some(interest);
    Ok(Frame { visitor: &visitor, title: &run.doing, tab: Some(Tab::Board), live }.around(html! {
        header.heading #heading {
            div { (crumbs(&Summary::of(&slice), Some("Run"))) h1 { (run.doing) } (standing(&run)) }
            div.choices {
                @if prompt.is_some() { a.button href={ "/runs/" (id) "/prompt" } { "Exact prompt" } }
                a.button href={ "/runs/" (id) "/raw" } download { "Download raw log" }
            }
        }
        (kept_files(&files))
        @if let Some(first) = chunks.first().filter(|first| first.number > 0) {
            p.more { a.button href=(next_page(&uri, first.number)) { "Earlier" } }
        }
        @if chunks.is_empty() {
            (empty("No output", if run.is_live { "It appears here as it comes." } else { "This run printed nothing." }))
        } @else {
            ol.panel.transcript #transcript data-follow[run.is_live] aria-label="Transcript" {
                @for chunk in &chunks {
                    @for (place, entry) in transcript::read(&chunk.text).iter().enumerate() {
                        li id={ "entry-" (chunk.number) "-" (place) } { (item(entry, prompt.is_some())) }
                    }
                }
            }
        }
        @if part.before.is_some() { p.more { a.button href=(uri.path()) { "Latest" } } }
    }))
}

fn standing(run: &RunReport) -> Html {
    html! {
        p.standing {
            span.pill {
                @match (run.is_live, run.ended) {
                    (true, _) => { (Tone::Live) "Live" }
                    (false, Some(_)) => { "Ended" }
                    (false, None) => { (Tone::Warn) "Cut off" }
                }
            }
            span { (length(run)) }
            span.muted { (moment(run.started)) }
            @if let Some(usage) = run.usage {
                span.muted {
                    (number(usage.input_tokens)) " tokens in, " (number(usage.output_tokens)) " out"
                }
                @if usage.micro_usd.is_some() { span { (run.cost) } } @else { span.muted { "No price given" } }
            }
        }
    }
}

fn length(run: &RunReport) -> Html {
    html! {
        @if run.is_live { (elapsed(run.started)) }
        @else if let Some(ended) = run.ended { (between(run.started, ended)) }
    }
}

fn item(entry: &Entry, is_agents: bool) -> Html {
    match entry {
        Entry::Message { text } => html! { (icon("say")) (prose(text)) },
        Entry::Command { text } => html! { (icon("run")) pre.command { (text) } },
        Entry::Tool { name, text } => html! {
            (icon("look")) p { span.muted { (name) } " " code { (text::shorten(text, 500)) } }
        },
        Entry::Edit { path, patch } => html! {
            (icon("edit"))
            div {
                p { span.muted { "Edit" } " " code { (path) } }
                @if !patch.is_empty() {
                    (folded(patch, html! { pre.patch { @for line in patch.lines() { (diff::line(line, None)) } } }))
                }
            }
        },
        Entry::Output { text } if is_agents => {
            folded(text, html! { pre.output { (text.trim_end()) } })
        }
        Entry::Output { text } => html! { pre.output { (text.trim_end()) } },
        Entry::Failure { text } => html! {
            (Tone::Bad) span.unseen { "Failed:" } pre.output.failed { (text.trim_end()) }
        },
    }
}

fn folded(text: &str, content: Html) -> Html {
    match text.lines().count() {
        ..=SHORT_OUTPUT_LINES => content,
        lines => html! { details { summary { (count(lines as u64, "line")) } (content) } },
    }
}

pub(super) fn list(runs: &[RunReport]) -> Html {
    html! {
        @if !runs.is_empty() {
            section #runs {
                h2 { "Runs" }
                ul.plain.links {
                    @for run in runs.iter().rev() {
                        li.spread id={ "run-" (run.id) } {
                            a href={ "/runs/" (run.id) } { (run.doing) }
                            @if run.is_live { (marked(Tone::Live, length(run))) }
                            @else { span.muted { (length(run)) } }
                        }
                    }
                }
            }
        }
    }
}

pub(super) fn kept_files(files: &[FileEntry]) -> Html {
    html! {
        @if !files.is_empty() {
            section #files {
                h2 { "QA's files" span.tally { (files.len()) } }
                ul.panel.rows {
                    @for file in files {
                        @let query = serde_urlencoded::to_string([("path", &file.path)]).unwrap_or_default();
                        @let address = format!("/runs/{}/file?{query}", file.run);
                        li.file {
                            div.spread {
                                a href=(address) { (file.path) }
                                span.muted { (number(file.bytes.div_ceil(1000).into())) " kB" }
                            }
                            @if image_type(&file.path).is_some() {
                                img src=(address) alt={ "QA's screenshot " (file.path) } loading="lazy";
                            }
                        }
                    }
                }
            }
        }
    }
}

fn image_type(path: &str) -> Option<&'static str> {
    let path = path.to_lowercase();
    IMAGES.into_iter().find(|(ending, _)| path.ends_with(ending)).map(|(_, kind)| kind)
}

pub(super) async fn prompt(
    State(app): State<App>,
    visitor: Visitor,
    Path(id): Path<RunId>,
) -> Served<String> {
    app.run_for(&visitor, id).await?;
    app.store().prompt(id).await?.ok_or_else(|| Problem::missing("prompt"))
}

pub(super) async fn raw(
    State(app): State<App>,
    visitor: Visitor,
    Path(id): Path<RunId>,
) -> Served<impl IntoResponse> {
    app.run_for(&visitor, id).await?;
    let parts = stream::try_unfold((app, 0), move |(app, from)| async move {
        let chunks = app.store().log_from(id, from).await?;
        let next = chunks.last().map(|chunk| chunk.number + 1);
        let text: String = chunks.into_iter().map(|chunk| chunk.text).collect();
        anyhow::Ok(next.map(|next| (text, (app, next))))
    });
    let download = [(CONTENT_DISPOSITION, format!("attachment; filename=\"{id}.log\""))];
    Ok(([(CONTENT_TYPE, PLAIN_TEXT)], download, Body::from_stream(parts)))
}

#[derive(Deserialize)]
pub(super) struct Wanted {
    path: String,
}

/// An agent wrote the file, so anything but a plain image is only ever a download.
pub(super) async fn file(
    State(app): State<App>,
    visitor: Visitor,
    Path(id): Path<RunId>,
    Params(Wanted { path }): Params<Wanted>,
) -> Served<impl IntoResponse> {
    app.run_for(&visitor, id).await?;
    let bytes = app.store().kept_file(id, &path).await?.ok_or_else(|| Problem::missing("file"))?;
    let name = path.rsplit('/').next().unwrap_or_default();
    let name = name.replace(|c: char| !c.is_ascii_alphanumeric() && !"-.".contains(c), "_");
    let (kind, how) = match image_type(&path) {
        Some(kind) => (kind, "inline"),
        None => ("application/octet-stream", "attachment"),
    };
    Ok((
        [(CONTENT_TYPE, kind)],
        [(CONTENT_DISPOSITION, format!("{how}; filename=\"{name}\""))],
        bytes,
    ))
}
