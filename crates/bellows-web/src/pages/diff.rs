//! A slice's change, pushed or not.

use axum::extract::{Path, State};
use bellows_core::ids::SliceId;
use bellows_store::Summary;
use maud::{Html, html};

use super::layout::{Frame, Tab};
use super::parts::{count, crumbs, empty};
use crate::App;
use crate::problem::Served;
use crate::visitor::Visitor;

/// A longer file starts folded.
const LONG_FILE_LINES: usize = 400;

pub(super) async fn page(
    State(app): State<App>,
    visitor: Visitor,
    Path(id): Path<SliceId>,
) -> Served<Html> {
    let slice = app.slice_for(&visitor, id).await?;
    let patch = match app.engine.patch(&slice).await {
        // An ended slice's commits are not kept.
        Err(_) if slice.end.is_some() => None,
        patch => patch?,
    };
    // No line of a file's content can start like this, since each starts with a sign.
    let files: Vec<_> =
        patch.iter().flat_map(|patch| patch.split("\ndiff --git ").skip(1)).collect();
    let title = format!("Diff of {}", slice.brief.heading());
    Ok(Frame { visitor: &visitor, title: &title, tab: Some(Tab::Board), live: None }.around(html! {
        header.heading {
            div {
                (crumbs(&Summary::of(&slice), Some("Diff")))
                h1 { (slice.brief.title) }
                @if let Some(commit) = slice.commit() {
                    p.standing {
                        code { (commit.short()) }
                        span.pill { @if slice.head_is_pushed() { "Pushed" } @else { "Not pushed" } }
                        span.muted { (count(files.len() as u64, "file")) }
                    }
                }
            }
        }
        @if !files.is_empty() {
            div.cards { @for part in files { (file(part)) } }
        } @else if slice.end.is_some() {
            (empty("No diff to show", "This slice is over, and Bellows holds no change for it."))
        } @else {
            (empty("No change yet", "The diff appears once there is a commit."))
        }
    }))
}

fn file(part: &str) -> Html {
    let (names, rest) = part.split_once('\n').unwrap_or((part, ""));
    let (header, hunks) = rest.split_at(rest.find("\n@@").map_or(rest.len(), |end| end + 1));
    let name = match names.strip_prefix("a/").and_then(|names| names.split_once(" b/")) {
        Some((old, new)) if old == new => new.to_owned(),
        Some((old, new)) => format!("{old} → {new}"),
        None => names.to_owned(),
    };
    let is_told = |line: &&str| !["index ", "--- ", "+++ "].iter().any(|it| line.starts_with(it));
    let signed = |sign| hunks.lines().filter(|line| line.starts_with(sign)).count();
    html! {
        details.panel.commit open[hunks.lines().count() <= LONG_FILE_LINES] {
            summary {
                code { (name) }
                span.aside { span.plus { "+" (signed('+')) } " " span.minus { "−" (signed('-')) } }
            }
            pre.patch {
                @for line in header.lines().filter(is_told) { span.hunk { (line) } }
                (numbered(hunks))
            }
        }
    }
}

/// Each line with its number in the new file, which is what findings name.
fn numbered(hunks: &str) -> Html {
    let mut next: u64 = 0;
    let lines = hunks.lines().map(|text| {
        if let Some((_, new_side)) = text.strip_prefix("@@").and_then(|it| it.split_once('+')) {
            next = new_side.split([',', ' ']).next().and_then(|it| it.parse().ok()).unwrap_or(0);
        }
        let number = text.starts_with(['+', ' ']).then_some(next);
        next += u64::from(number.is_some());
        line(text, number)
    });
    html! { @for line in lines { (line) } }
}

pub(super) fn line(text: &str, number: Option<u64>) -> Html {
    let class = match text.chars().next() {
        Some('+') => Some("added"),
        Some('-') => Some("removed"),
        Some(' ') => None,
        _ => Some("hunk"),
    };
    html! { span class=[class] data-line=[number] { (text) } }
}
