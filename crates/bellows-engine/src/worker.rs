//! Takes a job up, does its step, and reports through the fence.

use std::panic::AssertUnwindSafe;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use bellows_core::event::{Event, Outcome, Report};
use bellows_core::ids::{Seq, SliceId};
use bellows_core::step::{Attempt, Fence, Step};
use bellows_core::world::after;
use bellows_store::{Job, News, Subscription, When};
use chrono::Utc;
use futures_util::FutureExt;
use tracing::Instrument;

use crate::Engine;
use crate::fault::{Bug, Fault};
use crate::steps::Work;

/// News can be lost, so a run also checks its claim on a timer.
const FENCE_CHECK: Duration = Duration::from_secs(5);
/// How long a job in hand has to report, once Bellows is stopped.
const LAST_WORDS: Duration = Duration::from_secs(5);
/// The longest that a turn waits for its own machine, which may have died unnoticed.
const HOME_ADVANTAGE: Duration = Duration::from_secs(3);

impl Engine {
    pub(crate) async fn handle(self, job: Job, node: String) -> Result<()> {
        let out_of_time = async {
            self.stop.cancelled().await;
            tokio::time::sleep(LAST_WORDS).await;
        };
        tokio::select! {
            done = self.dispatch(job, &node) => done,
            () = out_of_time => bail!("Bellows stopped before the job was done"),
        }
    }

    async fn dispatch(&self, job: Job, node: &str) -> Result<()> {
        match job {
            Job::Run { slice, attempt, .. }
                if self.send_home(job, slice, attempt, node).await? =>
            {
                Ok(())
            }
            Job::Run { slice, attempt, .. } | Job::Step { slice, attempt } => {
                let span = tracing::info_span!("step", %slice, run = tracing::field::Empty);
                self.attempt(slice, attempt, node).instrument(span).await
            }
            Job::Tick(slice) => self.submit(slice, Event::Tick).await.map(drop),
            Job::Delivery { id, tries } => self.handle_delivery(id, tries).await,
        }
    }

    /// Puts a builder's turn back for the machine that has its worktree and session, if that has
    /// room. This worker then stands aside, so that it does not take the job again.
    async fn send_home(&self, job: Job, id: SliceId, attempt: Seq, node: &str) -> Result<bool> {
        if !self.store.has_room_at_home(id, node).await? {
            return Ok(false);
        }
        let mut news = self.store.news();
        let is_fresh_turn = |listed: &Attempt| {
            listed.id == attempt
                && listed.claims == 0
                && matches!(listed.step, Step::Write { .. })
                && Utc::now() < after(listed.since, HOME_ADVANTAGE)
        };
        let slice = self.store.slice(id).await?;
        // After a setback, the trouble may be that very machine's.
        if !slice.is_some_and(|it| it.setbacks.is_empty() && it.attempts.iter().any(is_fresh_turn))
        {
            return Ok(false);
        }
        self.store.enqueue(job, When::Now).await?;
        news.wait_for(News::Slice(id), HOME_ADVANTAGE).await;
        Ok(true)
    }

    async fn attempt(&self, id: SliceId, attempt: Seq, node: &str) -> Result<()> {
        let news = self.store.news();
        // An attempt that is no longer listed was withdrawn, or has reported already.
        let Ok(slice) = self.submit(id, Event::Claimed(attempt)).await? else {
            return Ok(());
        };
        let Some(attempt) = slice.attempts.iter().find(|listed| listed.id == attempt) else {
            return Ok(());
        };
        let fence = Fence { attempt: attempt.id, claim: attempt.claims };
        if matches!(attempt.step, Step::Write { .. }) {
            self.store.set_home(id, node).await?;
        }
        let work = Work::new(self, &slice, &attempt.step);

        let doing = AssertUnwindSafe(work.perform().boxed()).catch_unwind();
        let result = tokio::select! {
            biased;
            () = self.told_to_stop(id, fence, news), if attempt.step.is_run() => Ok(Outcome::Stopped),
            () = self.stands_still(), if attempt.step.lane().is_some() => {
                Err(Fault::outage("Bellows stood still for a while, so it looks again"))
            }
            done = doing, if !attempt.stopping => {
                done.unwrap_or_else(|_| Err(Fault::crashed(Bug.to_string())))
            }
        };
        let outcome = result.unwrap_or_else(|Fault(mut failure)| {
            failure.message = self.redact(&failure.message);
            tracing::warn!("{}: {}", bellows_core::view::doing(&attempt.step), failure.message);
            Outcome::Failed(failure)
        });
        let run = work.finish().await;
        self.report(id, Event::Finished(fence, Box::new(Report { outcome, run }))).await
    }

    /// Returns when the run is no longer wanted, is another worker's, or Bellows is shutting down.
    async fn told_to_stop(&self, id: SliceId, fence: Fence, mut news: Subscription) {
        let unwanted = async {
            loop {
                news.wait_for(News::Slice(id), FENCE_CHECK).await;
                // While Postgres is away nobody else can take the run over, so it goes on.
                if let Ok(Some(slice)) = self.store.slice(id).await
                    && !slice.attempts.iter().any(|attempt| {
                        attempt.id == fence.attempt
                            && attempt.claims == fence.claim
                            && !attempt.stopping
                    })
                {
                    return;
                }
            }
        };
        self.stop.run_until_cancelled(unwanted).await;
    }

    /// Returns on waking from a freeze in which another worker may have taken over. What the step
    /// has read is then stale, and writing it would double a review or undo a newer comment.
    async fn stands_still(&self) {
        let takeover = self.house.limits.takeover_after;
        loop {
            let before = Instant::now();
            tokio::time::sleep(takeover / 10).await;
            if before.elapsed() > takeover / 2 {
                return;
            }
        }
    }

    async fn report(&self, id: SliceId, event: Event) -> Result<()> {
        let stored = self.insist("a result", || self.submit(id, event.clone())).await?;
        // A refusal must fail the job: success would delete the row of its new owner.
        Ok(stored.map(drop).inspect_err(|why| tracing::warn!("a result was refused: {why}"))?)
    }

    /// What may have cost an hour outwaits an outage of Postgres.
    pub(crate) async fn insist<T, F>(&self, what: &str, store: impl Fn() -> F) -> Result<T>
    where
        F: Future<Output = Result<T>>,
    {
        loop {
            match store().await {
                // No wait mends a bug, or a slice that cannot be read.
                Err(error) if error.is::<Bug>() || error.is::<serde_json::Error>() => {
                    return Err(error);
                }
                Err(error) if !self.stop.is_cancelled() => {
                    tracing::warn!("cannot store {what} yet: {error:#}");
                }
                result => return result,
            }
            tokio::time::sleep(Duration::from_secs(1)).await;
        }
    }
}
