//! Prometheus metrics. They are read from Postgres, so every process reports the same.

use axum::extract::State;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use bellows_store::Effort;
use chrono::DateTime;
use prometheus_client::encoding::prometheus_text;
use prometheus_client::metrics::counter::{ConstCounter, Counter};
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::{ConstGauge, Gauge};
use prometheus_client::registry::Registry;

use crate::App;
use crate::problem::Served;
use crate::visitor::Visitor;

type Label = [(&'static str, String); 1];

pub(crate) async fn metrics(State(app): State<App>, visitor: Visitor) -> Served<impl IntoResponse> {
    let now = app.overview(&visitor).await?;
    let ever = app.store().scorecard(DateTime::UNIX_EPOCH.date_naive(), visitor.repos()).await?;
    let mut registry = Registry::with_prefix("bellows");

    for (name, help, value) in [
        ("paused", "Whether a person has paused Bellows", now.paused.is_some().into()),
        ("workers", "How many runs can work at once", now.workers as u64),
        ("runs_at_work", "Runs that hold a worker", now.load.runs_at_work),
        ("runs_queued", "Runs that wait for a worker", now.load.runs_queued),
        ("slices_needing_a_person", "Slices with an open question", now.load.needs_person),
        ("merge_queue", "Approved slices that wait to be merged", now.merge_queue.len() as u64),
        ("failed_deploys", "Failed deploys that hold merges", now.failed_deploys.len() as u64),
    ] {
        registry.register(name, help, ConstGauge::new(value as i64));
    }
    registry.register("slices", "Slices under way", gauges("stage", now.load.stages));
    let vendors = now.vendors.into_iter().map(|it| (it.name, it.outage.is_none().into()));
    registry.register("vendor_up", "Whether the vendor is in use", gauges("vendor", vendors));

    for (name, help, value) in [
        ("slices_started", "Slices started", ever.slices.started),
        ("slices_deployed", "Slices deployed", ever.slices.deployed),
        ("slices_cancelled", "Slices cancelled", ever.slices.cancelled),
        ("slices_swept", "Slices found with a job lost", app.store().swept().await?),
        ("review_rounds", "Rounds of code review", ever.rounds),
        ("lead_seconds", "Time from start to deploy, over all slices", ever.lead_seconds),
        ("person_wait_seconds", "Time that questions were open", ever.seconds_waiting_on_people),
    ] {
        registry.register(name, help, ConstCounter::new(value));
    }
    let mut by_agent = |name: &str, help: &str, count: fn(&Effort) -> u64| {
        let family = Family::<Label, Counter>::default();
        for (agent, effort) in &ever.agents {
            family.get_or_create(&[("agent", agent.clone())]).inc_by(count(effort));
        }
        registry.register(name, help, family);
    };
    by_agent("agent_runs", "Finished runs", |effort| effort.runs);
    by_agent("agent_seconds", "Time in runs", |effort| effort.seconds);
    by_agent("agent_tokens", "Tokens in and out", |effort| effort.cost.tokens);
    by_agent("agent_micro_usd", "Millionths of a dollar, where priced", |it| it.cost.micro_usd);

    let mut text = String::new();
    prometheus_text::encode(&mut text, &registry).map_err(anyhow::Error::from)?;
    Ok(([(CONTENT_TYPE, prometheus_text::CONTENT_TYPE)], text))
}

fn gauges(
    label: &'static str,
    values: impl IntoIterator<Item = (String, u64)>,
) -> Family<Label, Gauge> {
    let family = Family::<Label, Gauge>::default();
    for (name, value) in values {
        family.get_or_create(&[(label, name)]).set(value as i64);
    }
    family
}
