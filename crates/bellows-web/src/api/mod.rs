//! The JSON API.

mod openapi;

use std::fmt::Display;
use std::time::Duration;

use axum::extract::{Path, State};
use axum::http::header::LINK;
use axum::http::{StatusCode, Uri};
use axum::response::{AppendHeaders, IntoResponse, Response};
use axum::{Json, Router};
use bellows_agents::transcript;
use bellows_core::ids::{RunId, SliceId};
use bellows_core::slice::Slice;
use bellows_store::{Action, Filter, Page, Receipt, ReceiptFilter, Score, Scorecard, Summary};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::openapi::Api;
use crate::App;
use crate::events::Interest;
use crate::orders::{Answer, Fate, Request};
use crate::problem::{Problem, Served};
use crate::query::{Before, Params, Period, Size, next_page};
use crate::reports::{LogPart, Overview, RunReport, SignInLink, SliceReport};
use crate::visitor::Visitor;

/// How long a request is held for a reply or for more of a log. Proxies allow that much.
const PATIENCE: Duration = Duration::from_secs(20);

pub(crate) fn routes() -> Router<App> {
    Api::new()
        .get("/api/overview", "Workers, vendors, the merge queue and the sandbox", overview)
        .gives::<Overview>()
        .get("/api/slices", "Slices, newest first; `Link` names the next page", slices)
        .query::<Filter>()
        .query::<Size>()
        .gives::<Vec<Summary>>()
        .get("/api/slices/{name}", "One slice, by id, issue key or PR number", slice)
        .gives::<SliceReport>()
        .post("/api/slices/{name}/commands", "Give a command: 409 declined, 202 pending", command)
        .takes::<Request>()
        .gives::<Answer>()
        .get("/api/runs/{id}", "One run", run)
        .gives::<RunReport>()
        .get("/api/runs/{id}/log", "Part of a run's transcript", log)
        .query::<LogPlace>()
        .gives::<LogPart>()
        .get("/api/scores", "Each slice's part in the scorecard, newest first", scores)
        .query::<Filter>()
        .query::<Size>()
        .gives::<Vec<Score>>()
        .get("/api/scorecard", "Totals for the slices that started in a period", scorecard)
        .query::<Period>()
        .gives::<Scorecard>()
        .get("/api/deliveries", "Webhooks, newest first", deliveries)
        .query::<ReceiptFilter>()
        .query::<Size>()
        .gives::<Vec<Receipt>>()
        .get("/api/deliveries/{id}", "One webhook, by the sender's id", delivery)
        .gives::<Receipt>()
        .post("/api/deliveries/{id}/replay", "Handle a webhook again", replay)
        .get("/api/actions", "What people did here, newest first", actions)
        .query::<Before>()
        .query::<Size>()
        .gives::<Vec<Action>>()
        .post("/api/pause", "Start no agent run and no merge", set_paused::<true>)
        .gives::<Overview>()
        .post("/api/resume", "End a pause", set_paused::<false>)
        .gives::<Overview>()
        .post("/api/sign-in-links", "Make a one-time link to the status page", sign_in_link)
        .gives::<SignInLink>()
        .finish("/api/openapi.json")
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
struct LogPlace {
    /// The `next` of the previous part.
    from: i32,
    /// Hold the request for a while, if a live run has nothing new.
    wait: bool,
}

fn paged(uri: &Uri, page: Page<impl Serialize, impl Display>) -> Response {
    let link = page.next.map(|next| (LINK, format!("<{}>; rel=\"next\"", next_page(uri, next))));
    (AppendHeaders(link), Json(page.items)).into_response()
}

async fn named(app: &App, visitor: &Visitor, name: &str) -> Served<Slice> {
    let ids = match name.parse() {
        Ok(id) => vec![SliceId(id)],
        Err(_) => app.store().slices_named(name, visitor.repos()).await?,
    };
    match ids[..] {
        [] => Err(Problem::missing(format!("slice as {name}"))),
        [id] => app.slice_for(visitor, id).await,
        _ => {
            let ids = ids.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ");
            let message = format!("Several repositories have a {name}. Name one by its id: {ids}.");
            Err(Problem(StatusCode::BAD_REQUEST, message))
        }
    }
}

async fn overview(State(app): State<App>, visitor: Visitor) -> Served<Json<Overview>> {
    app.overview(&visitor).await.map(Json)
}

async fn slices(
    State(app): State<App>,
    visitor: Visitor,
    Params(filter): Params<Filter>,
    Params(size): Params<Size>,
    uri: Uri,
) -> Served<Response> {
    Ok(paged(&uri, app.store().summaries(&filter, visitor.repos(), size.limit()?).await?))
}

async fn slice(
    State(app): State<App>,
    visitor: Visitor,
    Path(name): Path<String>,
) -> Served<Json<SliceReport>> {
    app.report(&named(&app, &visitor, &name).await?).await.map(Json)
}

async fn command(
    State(app): State<App>,
    visitor: Visitor,
    Path(name): Path<String>,
    Json(request): Json<Request>,
) -> Served<(StatusCode, Json<Answer>)> {
    let slice = named(&app, &visitor, &name).await?;
    let answer = app.order(&visitor, &slice, request, PATIENCE).await?;
    match answer.outcome {
        Fate::Done => Ok((StatusCode::OK, Json(answer))),
        Fate::Pending => Ok((StatusCode::ACCEPTED, Json(answer))),
        Fate::Declined => Err(Problem(StatusCode::CONFLICT, answer.reply)),
    }
}

async fn run(
    State(app): State<App>,
    visitor: Visitor,
    Path(id): Path<RunId>,
) -> Served<Json<RunReport>> {
    Ok(Json(app.run_for(&visitor, id).await?.1))
}

async fn log(
    State(app): State<App>,
    visitor: Visitor,
    Path(id): Path<RunId>,
    Params(LogPlace { from, wait }): Params<LogPlace>,
) -> Served<Json<LogPart>> {
    let mut sightings = app.store().sightings();
    let (slice, run) = app.run_for(&visitor, id).await?;
    let mut chunks = app.store().log_from(id, from).await?;
    if chunks.is_empty() && run.is_live && wait {
        let interest = Interest { slice: Some(slice.id), run: Some(id), deliveries: false };
        let stirred =
            tokio::time::timeout(PATIENCE, interest.stirred(&app, &visitor, &mut sightings));
        app.engine.stop.run_until_cancelled(stirred).await;
        chunks = app.store().log_from(id, from).await?;
    }
    let next = chunks.last().map(|chunk| chunk.number + 1).or(run.is_live.then_some(from));
    let entries = chunks.iter().flat_map(|chunk| transcript::read(&chunk.text)).collect();
    Ok(Json(LogPart { entries, next }))
}

async fn scores(
    State(app): State<App>,
    visitor: Visitor,
    Params(filter): Params<Filter>,
    Params(size): Params<Size>,
    uri: Uri,
) -> Served<Response> {
    Ok(paged(&uri, app.store().scores(&filter, visitor.repos(), size.limit()?).await?))
}

async fn scorecard(
    State(app): State<App>,
    visitor: Visitor,
    Params(period): Params<Period>,
) -> Served<Json<Scorecard>> {
    Ok(Json(app.store().scorecard(period.first_day()?, visitor.repos()).await?))
}

async fn deliveries(
    State(app): State<App>,
    visitor: Visitor,
    Params(filter): Params<ReceiptFilter>,
    Params(size): Params<Size>,
    uri: Uri,
) -> Served<Response> {
    visitor.as_operator()?;
    Ok(paged(&uri, app.store().receipts(&filter, size.limit()?).await?))
}

async fn delivery(
    State(app): State<App>,
    visitor: Visitor,
    Path(id): Path<String>,
) -> Served<Json<Receipt>> {
    visitor.as_operator()?;
    app.store().receipt(&id).await?.map(Json).ok_or_else(|| Problem::missing("delivery"))
}

async fn replay(
    State(app): State<App>,
    visitor: Visitor,
    Path(id): Path<String>,
) -> Served<StatusCode> {
    app.replay(&visitor, &id).await.map(|()| StatusCode::ACCEPTED)
}

async fn actions(
    State(app): State<App>,
    visitor: Visitor,
    Params(place): Params<Before>,
    Params(size): Params<Size>,
    uri: Uri,
) -> Served<Response> {
    visitor.as_operator()?;
    Ok(paged(&uri, app.store().actions(place.before, size.limit()?).await?))
}

async fn set_paused<const IS_PAUSED: bool>(
    State(app): State<App>,
    visitor: Visitor,
) -> Served<Json<Overview>> {
    app.store().set_paused(visitor.as_operator()?, IS_PAUSED).await?;
    app.overview(&visitor).await.map(Json)
}

async fn sign_in_link(State(app): State<App>, visitor: Visitor) -> Served<Json<SignInLink>> {
    // A session that could make links would never expire.
    if visitor.session.is_some() {
        return Err(Problem(StatusCode::FORBIDDEN, "That needs the admin token.".into()));
    }
    app.store().note_action(&visitor.person, "made a sign-in link", None).await?;
    Ok(Json(SignInLink { url: app.link_for(&visitor.person).await? }))
}
