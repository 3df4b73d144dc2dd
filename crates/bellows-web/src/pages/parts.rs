//! Small pieces that many pages share.

use axum::http::Uri;
use bellows_core::ids::Time;
use bellows_core::plan::Stage;
use bellows_store::Summary;
use chrono::{SecondsFormat, Utc};
use maud::{Html, Output, ToHtml, html};

use crate::query::next_page;
use crate::visitor::Visitor;

/// A colour with its own icon, so that colour is never the only signal.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Tone {
    Good,
    Bad,
    Warn,
    Live,
    Idle,
}

impl Tone {
    pub fn name(self) -> &'static str {
        match self {
            Self::Good => "good",
            Self::Bad => "bad",
            Self::Warn => "warn",
            Self::Live => "live",
            Self::Idle => "idle",
        }
    }
}

impl ToHtml for Tone {
    fn append_html_to(&self, output: &mut Output) {
        output.push(icon(self.name()));
    }
}

pub(super) fn icon(name: &str) -> Html {
    html! { svg class={ "icon " (name) } aria-hidden="true" { use href={ "#icon-" (name) } {} } }
}

pub(super) fn stage_icon(stage: Stage) -> Html {
    icon(match stage {
        Stage::Starting => "idle",
        Stage::Building => "quarter",
        Stage::Verifying | Stage::Reviewing => "half",
        Stage::Testing | Stage::ReadyToDeploy | Stage::Merging | Stage::Deploying => "most",
        Stage::Deployed | Stage::Done => "good",
        Stage::Cancelled => "void",
    })
}

pub(super) fn marked(tone: Tone, words: impl ToHtml) -> Html {
    html! { span.marked { (tone) span { (words) } } }
}

pub(super) fn notice(tone: Tone, content: Html) -> Html {
    html! { div class={ "notice " (tone.name()) } role="status" { (tone) div { (content) } } }
}

pub(super) fn csrf(visitor: &Visitor) -> Html {
    html! { @if let Some(csrf) = visitor.csrf() { input type="hidden" name="csrf" value=(csrf); } }
}

/// The script puts it in the reader's zone.
pub(super) fn moment(at: Time) -> Html {
    html! { time datetime=(machine_time(at)) { (at.format("%b %-d, %H:%M UTC")) } }
}

/// The script keeps it running.
pub(super) fn elapsed(since: Time) -> Html {
    html! { time data-elapsed datetime=(machine_time(since)) { (between(since, Utc::now())) } }
}

fn machine_time(at: Time) -> String {
    at.to_rfc3339_opts(SecondsFormat::Secs, true)
}

pub(super) fn between(from: Time, to: Time) -> String {
    span((to - from).num_seconds().try_into().unwrap_or(0))
}

pub(super) fn span(seconds: u64) -> String {
    let (minutes, hours) = (seconds / 60, seconds / 3600);
    match seconds {
        ..60 => format!("{seconds}s"),
        60..3600 => format!("{minutes}m"),
        3600..172_800 => format!("{hours}h {}m", minutes % 60),
        _ => format!("{}d {}h", hours / 24, hours % 24),
    }
}

/// With commas between the thousands.
pub(super) fn number(value: u64) -> String {
    match value {
        ..1000 => value.to_string(),
        _ => format!("{},{:03}", number(value / 1000), value % 1000),
    }
}

pub(super) fn count(value: u64, noun: &str) -> String {
    format!("{} {noun}{}", number(value), if value == 1 { "" } else { "s" })
}

pub(super) fn capitalised(words: &str) -> String {
    let mut letters = words.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

pub(super) fn is_web_address(address: &str) -> bool {
    url::Url::parse(address).is_ok_and(|url| matches!(url.scheme(), "http" | "https"))
        && address.starts_with("http")
}

/// A button to an address that came from outside, if that is safe to follow.
pub(super) fn outside_link(address: Option<&str>, words: &str) -> Html {
    html! {
        @if let Some(address) = address.filter(|address| is_web_address(address)) {
            a.button href=(address) rel="noreferrer" { (words) (icon("out")) }
        }
    }
}

pub(super) fn crumbs(slice: &Summary, below: Option<&str>) -> Html {
    html! {
        nav.crumbs aria-label="Breadcrumb" {
            a href="/" { "Board" }
            @if let Some(below) = below {
                a href={ "/slices/" (slice.id) } { (slice.name()) }
                span { (below) }
            } @else {
                span { (slice.name()) }
            }
        }
    }
}

pub(super) fn older(uri: &Uri, next: Option<impl std::fmt::Display>) -> Html {
    html! {
        @if let Some(next) = next { p.more { a.button href=(next_page(uri, next)) { "Older" } } }
    }
}

pub(super) fn empty(title: &str, advice: impl ToHtml) -> Html {
    html! { div.empty.panel { (icon("tray")) h2 { (title) } p { (advice) } } }
}

/// One of the big figures at the top of a page.
pub(super) fn figure(label: &str, value: impl ToHtml, note: impl ToHtml) -> Html {
    html! { div { dt { (label) } dd.value { (value) } dd.note { (note) } } }
}
