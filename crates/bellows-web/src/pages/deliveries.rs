//! Webhooks: what arrived, and what Bellows made of it.

use axum::extract::{Path, State};
use axum::http::Uri;
use axum::response::Redirect;
use bellows_core::text;
use bellows_store::{Disposal, Only, Receipt, ReceiptFilter};
use maud::{Html, html};

use super::layout::{Frame, Tab};
use super::parts::{Tone, capitalised, csrf, empty, marked, moment, older};
use crate::App;
use crate::events::Interest;
use crate::problem::{Problem, Served};
use crate::query::Params;
use crate::visitor::Visitor;

const PAGE: u16 = 50;
const MAX_PAYLOAD_CHARS: usize = 100_000;
const LIVE: Option<Interest> = Some(Interest { slice: None, run: None, deliveries: true });

pub(super) async fn list(
    State(app): State<App>,
    visitor: Visitor,
    Params(filter): Params<ReceiptFilter>,
    uri: Uri,
) -> Served<Html> {
    visitor.as_operator()?;
    let page = app.store().receipts(&filter, PAGE).await?;
    let views = [
        (None, "", "All"),
        (Some(Only::Used), "?only=used", "Used"),
        (Some(Only::Trouble), "?only=trouble", "In trouble"),
    ];
    let frame =
        Frame { visitor: &visitor, title: "Deliveries", tab: Some(Tab::Deliveries), live: LIVE };
    Ok(frame.around(html! {
        header.heading {
            div { h1 { "Deliveries" } p.muted { "Webhooks from GitHub and Linear, newest first." } }
            nav.segments aria-label="Show" {
                @for (only, query, words) in views {
                    a href={ "/deliveries" (query) } aria-current=[(only == filter.only).then_some("true")] { (words) }
                }
            }
        }
        form.search #search action="/deliveries" role="search" {
            input type="search" name="id" value=[&filter.id] aria-label="Delivery id" placeholder="Find by delivery id";
            button { "Find" }
        }
        @if !page.items.is_empty() {
            ul.panel.rows #deliveries { @for receipt in &page.items { (row(receipt)) } }
        } @else if uri.query().is_some() {
            (empty("No delivery matches", html! { a href="/deliveries" { "Show all" } }))
        } @else {
            (empty("No webhook has arrived", html! {
                @let base = &app.engine.house.public_url;
                "Bellows polls GitHub and Linear until you point them here:"
                code.address { (base) "/webhooks/github" }
                code.address { (base) "/webhooks/linear" }
            }))
        }
        (older(&uri, page.next))
    }))
}

fn address(id: &str) -> String {
    let id: String = url::form_urlencoded::byte_serialize(id.as_bytes()).collect();
    format!("/deliveries/{}", id.replace('+', "%20"))
}

fn source(receipt: &Receipt) -> &'static str {
    if receipt.service == "github" { "GitHub" } else { "Linear" }
}

fn outcome(receipt: &Receipt) -> Html {
    let disposal = receipt.disposal();
    let tone = match disposal {
        Disposal::Queued => Tone::Live,
        Disposal::Used(_) => Tone::Good,
        Disposal::Ignored(_) => Tone::Idle,
        Disposal::Waiting(_) => Tone::Warn,
        Disposal::Failed(_) => Tone::Bad,
    };
    marked(tone, capitalised(&disposal.to_string()))
}

fn row(receipt: &Receipt) -> Html {
    html! {
        li.delivery id={ "delivery-" (receipt.service) "-" (receipt.id) } {
            span.muted { (source(receipt)) }
            a.title href=(address(&receipt.id)) { (receipt.event) }
            (outcome(receipt))
            span.muted { (moment(receipt.received)) }
        }
    }
}

pub(super) async fn one(
    State(app): State<App>,
    visitor: Visitor,
    Path(id): Path<String>,
) -> Served<Html> {
    visitor.as_operator()?;
    let (receipt, payload) = tokio::try_join!(app.store().receipt(&id), app.store().payload(&id))?;
    let (receipt, payload) = receipt.zip(payload).ok_or_else(|| Problem::missing("delivery"))?;
    let payload = text::shorten(&payload, MAX_PAYLOAD_CHARS);
    let indented =
        serde_json::from_str(&payload).map(|json: serde_json::Value| format!("{json:#}"));
    let title = format!("{} {}", source(&receipt), receipt.event);
    Ok(Frame { visitor: &visitor, title: &title, tab: Some(Tab::Deliveries), live: LIVE }.around(html! {
        header.heading {
            div {
                nav.crumbs aria-label="Breadcrumb" { a href="/deliveries" { "Deliveries" } span { (id) } }
                h1 { (title) }
                p.standing { (outcome(&receipt)) span.muted { (moment(receipt.received)) } }
            }
            div.choices {
                @if let Some(slice) = receipt.slice { a.button href={ "/slices/" (slice) } { "Its slice" } }
                form method="post" action={ (address(&id)) "/replay" } { (csrf(&visitor)) button { "Replay" } }
            }
        }
        pre.panel.payload.scrolls tabindex="0" { (indented.as_deref().unwrap_or(&payload)) }
    }))
}

pub(super) async fn replay(
    State(app): State<App>,
    visitor: Visitor,
    Path(id): Path<String>,
) -> Served<Redirect> {
    app.replay(&visitor, &id).await?;
    Ok(Redirect::to(&address(&id)))
}
