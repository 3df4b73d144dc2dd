//! The frame around every page.

use axum::http::StatusCode;
use maud::{DOCTYPE, Html, html};

use super::parts::{Tone, csrf, icon, notice};
use crate::events::Interest;
use crate::visitor::Visitor;
use crate::{Web, assets};

const ICONS: Html = Html::from_already_escaped_const(include_str!("../../assets/icons.svg"));

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Tab {
    Board,
    Scorecard,
    Deliveries,
    Activity,
}

pub(super) struct Frame<'a> {
    pub visitor: &'a Visitor,
    pub title: &'a str,
    pub tab: Option<Tab>,
    /// What the page follows. `None` for one that holds still.
    pub live: Option<Interest>,
}

impl Frame<'_> {
    pub fn around(self, content: Html) -> Html {
        let tabs = [
            (Tab::Board, "/", "Board", true),
            (Tab::Scorecard, "/scorecard", "Scorecard", true),
            (Tab::Deliveries, "/deliveries", "Deliveries", self.visitor.is_operator()),
            (Tab::Activity, "/activity", "Activity", self.visitor.is_operator()),
        ];
        let body = html! {
            a.skip href="#content" { "Skip to content" }
            header.top {
                a.brand href="/" { (logo()) "Bellows" }
                nav aria-label="Pages" {
                    @for (tab, address, name, _) in tabs.into_iter().filter(|tab| tab.3) {
                        a href=(address) aria-current=[(self.tab == Some(tab)).then_some("page")] {
                            (name)
                        }
                    }
                }
                span #connection role="status" {}
                form method="post" action="/sign-out" {
                    (csrf(self.visitor))
                    button.quiet title={ "Signed in as " (self.visitor.person.name()) } {
                        "Sign out"
                    }
                }
            }
            main #content data-events=[self.live.map(|interest| interest.address())] { (content) }
        };
        document(self.title, body)
    }
}

fn document(title: &str, body: Html) -> Html {
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) " · Bellows" }
                link rel="icon" href=(assets::address("icon.svg"));
                link rel="stylesheet" href=(assets::address("style.css"));
                script type="module" src=(assets::address("live.js")) {}
            }
            body { (ICONS) (body) }
        }
    }
}

fn logo() -> Html {
    html! { img src=(assets::address("icon.svg")) alt="" width="22" height="22"; }
}

/// `then` is where the person wanted to go.
pub(crate) fn sign_in(web: &Web, then: &str, refusal: Option<&str>) -> Html {
    // GitHub sends the browser back to `public_url`, so the trip's cookie must be set there.
    let github = web.github_sign_in.as_ref().map(|_| {
        let query = serde_urlencoded::to_string([("then", then)]).unwrap_or_default();
        format!("{}/sign-in/github?{query}", web.engine.house.public_url)
    });
    let body = html! {
        main.door {
            (logo())
            h1 { "Sign in to Bellows" }
            @if let Some(refusal) = refusal { (notice(Tone::Bad, html! { (refusal) })) }
            @if let Some(address) = &github {
                a.button.primary href=(address) { "Sign in with GitHub" }
                p.or { "or" }
            }
            p.muted { "Run " code { "bellows open" } " for a one-time link, or use the admin token." }
            form method="post" action="/sign-in" {
                input type="hidden" name="then" value=(then);
                label {
                    span { "Your name " span.muted { "(optional, for the record)" } }
                    input name="name" autocomplete="username";
                }
                label {
                    "Admin token"
                    input type="password" name="token" required autocomplete="current-password";
                }
                button.primary[github.is_none()] { "Sign in" }
            }
        }
    };
    document("Sign in", body)
}

pub(crate) fn problem(visitor: &Visitor, status: StatusCode, message: &str) -> Html {
    let title = status.canonical_reason().unwrap_or("Error");
    Frame { visitor, title, tab: None, live: None }.around(html! {
        div.empty {
            (icon("warn"))
            h1 { (title) }
            p { (message) }
            a.button href="/" { "Back to the board" }
        }
    })
}
