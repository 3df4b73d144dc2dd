//! Tells an open page that it is out of date. The page then asks for itself again, so an event
//! holds nothing, and a lost one is made up for by the next.

use std::time::Duration;

use axum::extract::State;
use axum::response::IntoResponse;
use axum::response::sse::{Event, KeepAlive, Sse};
use bellows_core::ids::{RunId, SliceId};
use bellows_store::Sighting;
use futures_util::{StreamExt, stream};
use serde::{Deserialize, Serialize};
use tokio::sync::broadcast::Receiver;

use crate::App;
use crate::problem::Served;
use crate::query::Params;
use crate::visitor::Visitor;

/// The least time between a page's events, however busy Bellows is.
const PACE: Duration = Duration::from_millis(400);
/// The browser then connects again, which checks its session anew.
const STREAM_LIFETIME: Duration = Duration::from_secs(300);

/// What a page shows. With nothing set, that is every slice.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Interest {
    pub slice: Option<SliceId>,
    pub run: Option<RunId>,
    #[serde(default)]
    pub deliveries: bool,
}

impl Interest {
    pub fn address(&self) -> String {
        format!("/events?{}", serde_urlencoded::to_string(self).unwrap_or_default())
    }

    /// Returns when something of interest, which the visitor may see, may have changed.
    pub async fn stirred(&self, app: &App, visitor: &Visitor, sightings: &mut Receiver<Sighting>) {
        while let Ok(sighting) = sightings.recv().await {
            if self.covers(sighting) && may_hear(app, visitor, sighting).await {
                return;
            }
        }
    }

    fn covers(&self, sighting: Sighting) -> bool {
        match sighting {
            Sighting::Slice(id) => !self.deliveries && self.slice.is_none_or(|own| own == id),
            Sighting::Log(id) => self.run == Some(id),
            Sighting::Delivery => self.deliveries,
            Sighting::Action | Sighting::Gap => true,
        }
    }
}

/// A run is checked once, when the stream starts.
async fn may_hear(app: &App, visitor: &Visitor, sighting: Sighting) -> bool {
    match (sighting, visitor.repos()) {
        (Sighting::Slice(id), Some(repos)) => app.store().is_in(id, repos).await.unwrap_or(false),
        (Sighting::Delivery, _) => visitor.is_operator(),
        _ => true,
    }
}

pub(crate) async fn stream(
    State(app): State<App>,
    visitor: Visitor,
    Params(interest): Params<Interest>,
) -> Served<impl IntoResponse> {
    if let Some(run) = interest.run {
        app.run_for(&visitor, run).await?;
    } else if let Some(slice) = interest.slice {
        app.slice_for(&visitor, slice).await?;
    }
    let stopping = app.engine.stop.clone().cancelled_owned();
    let listener = (app.store().sightings(), app, visitor);
    let changes = stream::unfold(listener, move |(mut sightings, app, visitor)| async move {
        tokio::time::sleep(PACE).await;
        interest.stirred(&app, &visitor, &mut sightings).await;
        Some(((), (sightings.resubscribe(), app, visitor)))
    });
    // The first event covers whatever happened before the page was listening.
    let events = (stream::once(async {}).chain(changes))
        .map(|()| Ok::<_, !>(Event::default().data("changed")))
        .take_until(tokio::time::sleep(STREAM_LIFETIME))
        .take_until(stopping);
    // nginx would hold the events back.
    Ok(([("x-accel-buffering", "no")], Sse::new(events).keep_alive(KeepAlive::default())))
}
