//! What this and other processes have changed. One connection listens for all of it.

use std::time::Duration;

use bellows_core::ids::{RunId, SliceId};
use sqlx::PgPool;
use sqlx::postgres::{PgListener, PgNotification};
use tokio::sync::broadcast;

use crate::Store;

pub(crate) const SLICE_CHANNEL: &str = "bellows_slice";
pub(crate) const INBOX_CHANNEL: &str = "bellows_inbox";
/// The queue's own.
pub(crate) const JOBS_CHANNEL: &str = "jobs:insert";
// Triggers send these.
pub(crate) const OUTCOME_CHANNEL: &str = "bellows_outcome";
const RUN_CHANNEL: &str = "bellows_run";
const LOG_CHANNEL: &str = "bellows_log";
const ACTION_CHANNEL: &str = "bellows_action";

/// A subscriber that is further behind hears of a gap.
const BACKLOG: usize = 1024;

/// What the engine acts on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum News {
    Slice(SliceId),
    Inbox,
    Jobs,
    /// The connection was lost for a while, so anything may have changed.
    Gap,
}

/// What open pages show. Most of it would wake the engine for nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sighting {
    /// Its facts changed, or one of its runs began or ended.
    Slice(SliceId),
    Log(RunId),
    Delivery,
    Action,
    Gap,
}

#[derive(Clone)]
pub(crate) struct Relay {
    news: broadcast::Sender<News>,
    sightings: broadcast::Sender<Sighting>,
}

impl Relay {
    /// The future passes on what it hears, for as long as it is run.
    pub async fn listen(pool: &PgPool) -> sqlx::Result<(Self, impl Future<Output = ()> + use<>)> {
        let mut listener = PgListener::connect_with(pool).await?;
        let for_pages = [RUN_CHANNEL, LOG_CHANNEL, OUTCOME_CHANNEL, ACTION_CHANNEL];
        let for_engine = [SLICE_CHANNEL, INBOX_CHANNEL, JOBS_CHANNEL];
        listener.listen_all(for_engine.into_iter().chain(for_pages)).await?;
        let relay = Self {
            news: broadcast::Sender::new(BACKLOG),
            sightings: broadcast::Sender::new(BACKLOG),
        };
        Ok((relay.clone(), relay.pass_on(listener)))
    }

    async fn pass_on(self, mut listener: PgListener) {
        loop {
            let heard = listener.try_recv().await;
            if heard.is_err() {
                tokio::time::sleep(Duration::from_secs(1)).await;
            }
            let gap = (Some(News::Gap), Some(Sighting::Gap));
            let (news, sighting) = heard.ok().flatten().and_then(|it| read(&it)).unwrap_or(gap);
            // Having no subscriber is no fault.
            let _ = news.map(|news| self.news.send(news));
            let _ = sighting.map(|sighting| self.sightings.send(sighting));
        }
    }
}

fn read(note: &PgNotification) -> Option<(Option<News>, Option<Sighting>)> {
    let id = || note.payload().parse().ok();
    Some(match note.channel() {
        SLICE_CHANNEL => (Some(News::Slice(SliceId(id()?))), Some(Sighting::Slice(SliceId(id()?)))),
        INBOX_CHANNEL => (Some(News::Inbox), Some(Sighting::Delivery)),
        JOBS_CHANNEL => (Some(News::Jobs), None),
        RUN_CHANNEL => (None, Some(Sighting::Slice(SliceId(id()?)))),
        LOG_CHANNEL => (None, Some(Sighting::Log(RunId(id()?)))),
        ACTION_CHANNEL => (None, Some(Sighting::Action)),
        _ => (None, Some(Sighting::Delivery)),
    })
}

/// Subscribe first and read afterwards, so that no change falls between the two.
impl Store {
    pub fn news(&self) -> Subscription {
        Subscription(self.relay.news.subscribe())
    }

    pub fn sightings(&self) -> broadcast::Receiver<Sighting> {
        self.relay.sightings.subscribe()
    }
}

pub struct Subscription(broadcast::Receiver<News>);

impl Subscription {
    pub async fn next(&mut self) -> News {
        match self.0.recv().await {
            Ok(news) => news,
            Err(broadcast::error::RecvError::Lagged(_)) => News::Gap,
            Err(broadcast::error::RecvError::Closed) => std::future::pending().await,
        }
    }

    /// Returns when `wanted` may have happened: on news of it, on a gap, or after `patience`.
    pub async fn wait_for(&mut self, wanted: News, patience: Duration) {
        let heard = async { while ![wanted, News::Gap].contains(&self.next().await) {} };
        let _ = tokio::time::timeout(patience, heard).await;
    }
}
