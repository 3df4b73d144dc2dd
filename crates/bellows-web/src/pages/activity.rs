//! Who did what, on the page or through the API.

use axum::extract::State;
use axum::http::Uri;
use maud::{Html, html};

use super::layout::{Frame, Tab};
use super::parts::{empty, moment, older};
use crate::App;
use crate::problem::Served;
use crate::query::{Before, Params};
use crate::visitor::Visitor;

const PAGE: u16 = 50;

pub(super) async fn page(
    State(app): State<App>,
    visitor: Visitor,
    Params(place): Params<Before>,
    uri: Uri,
) -> Served<Html> {
    visitor.as_operator()?;
    let page = app.store().actions(place.before, PAGE).await?;
    let frame =
        Frame { visitor: &visitor, title: "Activity", tab: Some(Tab::Activity), live: None };
    Ok(frame.around(html! {
        header.heading {
            div { h1 { "Activity" } p.muted { "What people did on this page and through the API." } }
        }
        @if page.items.is_empty() {
            (empty("Nothing yet", "Sign-ins, commands, pauses and replays are recorded here."))
        } @else {
            ul.panel.rows {
                @for action in &page.items {
                    li.spread.action {
                        p {
                            strong { (action.by) } " "
                            @if let Some(slice) = action.slice { a href={ "/slices/" (slice) } { (action.what) } }
                            @else { (action.what) }
                        }
                        span.muted { (moment(action.at)) }
                    }
                }
            }
        }
        (older(&uri, page.next))
    }))
}
