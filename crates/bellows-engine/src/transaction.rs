//! Lock the slice, record the event, plan the next steps and queue them: all or nothing.

use std::panic::AssertUnwindSafe;

use anyhow::{Context, Result};
use bellows_core::event::{Event, Outcome, Refusal};
use bellows_core::ids::{SliceId, Time, Vendor};
use bellows_core::plan::plan;
use bellows_core::slice::Slice;
use bellows_core::step::{Attempt, Failure, FailureKind};
use bellows_core::world::{Pause, World};
use bellows_store::{Change, Job, SliceKey, When};
use chrono::Utc;
use futures_util::FutureExt;

use crate::Engine;
use crate::fault::Bug;

impl Engine {
    /// Stores a new slice and starts it. `None` if one is already under way for the key.
    pub async fn start(&self, key: &SliceKey, slice: Slice, first: Event) -> Result<Option<Slice>> {
        match self.store.create(key, &slice).await? {
            Some(change) => Ok(Some(self.advance(change, slice, first).await??)),
            None => Ok(None),
        }
    }

    /// Returns the slice as the event left it.
    pub async fn submit(&self, id: SliceId, event: Event) -> Result<Result<Slice, Refusal>> {
        let submitting = async {
            let (change, slice) = self.store.change(id).await?;
            self.advance(change, slice, event).await
        };
        submitting.await.with_context(|| format!("slice {id}"))
    }

    /// Queues the jobs that a stranded slice has lost, and plans it again.
    pub(crate) async fn rescue(&self, id: SliceId) -> Result<()> {
        let (mut change, slice) =
            self.store.change(id).await.with_context(|| format!("slice {id}"))?;
        let Some(lost) = change.note_stranded(&slice).await? else {
            return Ok(());
        };
        tracing::warn!(slice = %id, "{} had lost a job, and is planned again", slice.brief.heading());
        for attempt in slice.attempts.iter().filter(|attempt| lost.contains(&attempt.id)) {
            change.enqueue(job_for(&slice, attempt), When::Now).await?;
        }
        self.advance(change, slice, Event::Tick).await.map(drop)
    }

    /// A bug that one slice meets must not end the loop that serves all of them.
    async fn advance(
        &self,
        change: Change<'_>,
        slice: Slice,
        event: Event,
    ) -> Result<Result<Slice, Refusal>> {
        let advancing = AssertUnwindSafe(self.record_and_plan(change, slice, event));
        advancing.catch_unwind().await.map_err(|_| Bug)?
    }

    async fn record_and_plan(
        &self,
        mut change: Change<'_>,
        mut slice: Slice,
        event: Event,
    ) -> Result<Result<Slice, Refusal>> {
        let now = Utc::now();
        let mut world = change.world(&slice, &self.house, now).await?;
        let (before, runs_before) = (slice.status.clone(), slice.runs.len());
        let is_tick = matches!(event, Event::Tick | Event::Woke);
        let (is_notable, json) = (is_notable(&slice, &event), serde_json::to_string(&event)?);
        let vendor_news = vendor_news(&slice, &event, &world);

        if let Err(refusal) = bellows_core::apply(&mut slice, event, &world) {
            return Ok(Err(refusal));
        }
        let run = slice.runs.get(runs_before);
        if let Some(usage) = run.and_then(|run| run.usage) {
            change.spend(usage, now).await?;
        }
        if let Some((vendor, pause)) = &vendor_news {
            change.set_pause(vendor, pause.as_ref()).await?;
        }
        // A slice's first run also moves it up the line.
        if run.is_some() || vendor_news.is_some() {
            world = change.world(&slice, &self.house, now).await?;
        }
        let mut wanted = plan(&slice, &world);
        if change.queue_for_merge(wanted.wants_merge_turn).await? {
            // Whoever gave up the turn may have held the queue in the same breath.
            world = World { merge_turn: true, ..change.world(&slice, &self.house, now).await? };
            wanted = plan(&slice, &world);
            change.queue_for_merge(wanted.wants_merge_turn).await?;
        }
        if slice.landed.is_some() {
            change.hold_queue(wanted.holds_queue.then(|| slice.brief.heading()).as_deref()).await?;
        }
        let awaits = wanted.awaits.clone();
        for attempt in bellows_core::adopt(&mut slice, wanted, now) {
            change.enqueue(job_for(&slice, &attempt), When::Now).await?;
        }
        change.seat(slice.rank(), &self.house.limits.seats(&slice), awaits.as_ref()).await?;
        // A tick may have been the timer itself, which is then used up.
        if let Some(wake) = slice.status.wake.filter(|wake| is_tick || before.wake != Some(*wake)) {
            change.enqueue(Job::Tick(slice.id), When::At(wake)).await?;
        }
        let has_moved = slice.status.sentence != before.sentence;
        if is_notable || has_moved {
            change.remember(now, &json, &slice).await?;
        }
        change.commit(&slice).await?;
        if has_moved {
            // With no parent, since a step's span would name the slice a second time.
            tracing::info!(parent: None, slice = %slice.id, "{}: {}", slice.brief.heading(), slice.status.sentence);
        }
        Ok(Ok(slice))
    }
}

fn job_for(slice: &Slice, attempt: &Attempt) -> Job {
    match attempt.step.is_run() {
        true => Job::Run { slice: slice.id, attempt: attempt.id, rank: slice.rank() },
        false => Job::Step { slice: slice.id, attempt: attempt.id },
    }
}

fn reported<'a>(slice: &'a Slice, event: &'a Event) -> Option<(&'a Attempt, &'a Outcome)> {
    let Event::Finished(fence, report) = event else {
        return None;
    };
    Some((slice.attempts.iter().find(|attempt| attempt.id == fence.attempt)?, &report.outcome))
}

/// Polls and comment edits would bury the history.
fn is_notable(slice: &Slice, event: &Event) -> bool {
    matches!(event, Event::Commanded(_))
        || reported(slice, event).is_some_and(|(attempt, _)| !attempt.step.is_errand())
}

/// What a run's report says about its vendor: a new pause, or that an old one is over.
fn vendor_news(slice: &Slice, event: &Event, world: &World) -> Option<(Vendor, Option<Pause>)> {
    let (attempt, outcome) = reported(slice, event)?;
    let vendor = attempt.step.agent()?.0.vendor.clone();
    let earlier = world.pauses.get(&vendor);
    let has_run_out = |until: Time| until <= world.now;
    let pause = match outcome {
        Outcome::Failed(Failure { kind: FailureKind::VendorDown { resets_at }, message }) => {
            Some(Pause::after(earlier, message, *resets_at, &world.house.limits, world.now))
        }
        Outcome::Failed(_) | Outcome::Stopped => return None,
        _ if has_run_out(earlier?.until) => None,
        _ => return None,
    };
    Some((vendor, pause))
}
