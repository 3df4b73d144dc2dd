//! The slots that take jobs from the queue.
//!
//! Left to themselves, the queue's workers each keep a connection, and all of their slots fetch
//! at every notification and every poll. Here one slot is woken, and wakes the next if it finds a
//! job.

use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use bellows_core::ids::SliceId;
use bellows_core::world::Limits;
use graphile_worker::{SweepStaleWorkersOptions, Worker, WorkerOptions};
use tokio::sync::{Mutex, Notify};
use tokio::task::JoinSet;
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use crate::news::JOBS_CHANNEL;
use crate::queue::{Dispatch, Task};
use crate::{Job, News, Store};

const SHORT_SLOTS: usize = 16;
/// Beyond the grace period, for a stopped run to report.
const LAST_WORDS: Duration = Duration::from_secs(10);
/// News can be lost, and a failed job's next try is not announced.
const LOOK_ANYWAY: Duration = Duration::from_secs(5);
/// However many jobs arrive, the next timer is looked up no more often than this.
const TIMER_PACE: Duration = Duration::from_millis(100);

/// Which jobs a process works on.
#[derive(Clone, Debug)]
pub struct Shift {
    /// The same after a restart, and different from that of every other process now running.
    pub node: String,
    pub run_slots: usize,
    /// Local commands share a database, and each works on its own slice alone.
    pub only: Option<SliceId>,
}

pub type Handler =
    Arc<dyn Fn(Job) -> Pin<Box<dyn Future<Output = Result<()>> + Send>> + Send + Sync>;

/// It is a worker of its own to the queue, which then knows whose each job is.
struct Slot {
    worker: Worker,
    takes_runs: bool,
    bell: Arc<Notify>,
    in_use: Mutex<()>,
}

impl Slot {
    fn id(&self) -> &str {
        self.worker.worker_id()
    }

    async fn serve(self: Arc<Self>, stop: CancellationToken) {
        while stop.run_until_cancelled(self.bell.notified()).await.is_some() {
            let _in_use = self.in_use.lock().await;
            if let Err(error) = self.worker.run_once().await {
                tracing::warn!("cannot take jobs: {error}");
            }
        }
    }
}

impl Store {
    /// Takes jobs until `stop`, and returns when those in hand are over.
    pub async fn work(
        &self,
        shift: &Shift,
        limits: &Limits,
        handler: Handler,
        stop: &CancellationToken,
    ) -> Result<()> {
        let bells: [Arc<Notify>; 2] = Default::default();
        let slots = loop {
            match self.open_slots(shift, limits, &handler, &bells, stop).await {
                Ok(slots) => break slots,
                Err(error) => tracing::warn!("cannot take jobs yet: {error:#}"),
            }
            if stop.run_until_cancelled(sleep(Duration::from_secs(1))).await.is_none() {
                return Ok(());
            }
        };
        let ring = || bells.iter().for_each(|bell| bell.notify_one());
        let serving: JoinSet<_> =
            slots.iter().map(|slot| slot.clone().serve(stop.clone())).collect();
        tokio::select! {
            _ = serving.join_all() => {}
            () = self.ring_for_new_jobs(ring) => {}
            () = self.ring_for_timers(ring) => {}
            () = self.keep_watch(&slots, limits.takeover_after) => {}
        }
        if let Err(error) = self.dismiss(&shift.node).await {
            tracing::warn!("cannot sign off from the queue: {error:#}");
        }
        Ok(())
    }

    async fn open_slots(
        &self,
        shift: &Shift,
        limits: &Limits,
        handler: &Handler,
        bells: &[Arc<Notify>; 2],
        stop: &CancellationToken,
    ) -> Result<Vec<Arc<Slot>>> {
        self.dismiss(&shift.node).await?;
        let mut slots = Vec::new();
        for (bell, (takes_runs, count)) in
            bells.iter().zip([(true, shift.run_slots), (false, SHORT_SLOTS)])
        {
            let dispatch = Dispatch { handler: handler.clone(), next_slot: bell.clone() };
            for _ in 0..count {
                let options = self.options(shift, limits, takes_runs, stop);
                let worker = options.add_extension(dispatch.clone()).init().await?;
                let (bell, in_use) = (bell.clone(), Mutex::default());
                slots.push(Arc::new(Slot { worker, takes_runs, bell, in_use }));
            }
        }
        self.enrol(&shift.node, &slots).await?;
        Ok(slots)
    }

    fn options(
        &self,
        shift: &Shift,
        limits: &Limits,
        takes_runs: bool,
        stop: &CancellationToken,
    ) -> WorkerOptions {
        let options = WorkerOptions::default()
            .pg_pool(self.pool.clone())
            .concurrency(1)
            .listen_os_shutdown_signals(false)
            .shutdown_signal(stop.clone().cancelled_owned())
            .shutdown_grace_period(limits.shutdown_grace.saturating_add(LAST_WORDS))
            .shutdown_interrupted_job_retry_delay(Duration::ZERO);
        let options = match shift.only {
            Some(slice) => options.job_flag_allowlist([slice.to_string()]),
            None => options,
        };
        match takes_runs {
            true => options.define_job::<Task<true>>(),
            false => options.define_job::<Task<false>>(),
        }
    }

    async fn enrol(&self, node: &str, slots: &[Arc<Slot>]) -> Result<()> {
        let (ids, kinds): (Vec<_>, Vec<_>) =
            slots.iter().map(|slot| (slot.id(), slot.takes_runs)).unzip();
        let query = sqlx::query(
            "insert into workers (node, id, takes_runs)
             select $1, * from unnest($2::text[], $3::boolean[])",
        );
        query.bind(node).bind(ids).bind(kinds).execute(&self.pool).await?;
        Ok(())
    }

    /// Frees the jobs of the node's slots, which have stopped or died.
    async fn dismiss(&self, node: &str) -> Result<()> {
        let query = sqlx::query(
            "with gone as (delete from workers where node = $1 returning id)
             select graphile_worker.recover_dead_worker_jobs(coalesce(array_agg(id), '{}')),
                    count(graphile_worker.worker_deregister(id)), pg_notify($2, '') from gone",
        );
        query.bind(node).bind(JOBS_CHANNEL).execute(&self.pool).await?;
        Ok(())
    }

    async fn ring_for_new_jobs(&self, ring: impl Fn()) {
        let mut news = self.news();
        loop {
            ring();
            news.wait_for(News::Jobs, Duration::MAX).await;
        }
    }

    async fn ring_for_timers(&self, ring: impl Fn()) {
        loop {
            let mut news = self.news();
            let (is_any_due, next) = self.look_at_jobs().await.unwrap_or((true, None));
            if is_any_due {
                ring();
            }
            let wait = next.unwrap_or(LOOK_ANYWAY).min(LOOK_ANYWAY);
            let has_changed = async {
                news.wait_for(News::Jobs, wait).await;
                sleep(TIMER_PACE).await;
            };
            let _ = tokio::time::timeout(wait, has_changed).await;
        }
    }

    /// Whether a job is free to be taken, and how long it is until the next one that is not yet due.
    async fn look_at_jobs(&self) -> sqlx::Result<(bool, Option<Duration>)> {
        let query = sqlx::query_as::<_, (_, Option<f64>)>(
            "select count(*) filter (where run_at <= now()) > 0,
                    extract(epoch from min(run_at) filter (where run_at > now()) - now())::float8
             from graphile_worker.jobs where locked_at is null and attempts < max_attempts",
        );
        let (is_any_due, next) = query.fetch_one(&self.pool).await?;
        Ok((is_any_due, next.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())))
    }

    async fn keep_watch(&self, slots: &[Arc<Slot>], takeover_after: Duration) {
        loop {
            if let Err(error) = self.beat_and_sweep(slots, takeover_after).await {
                tracing::warn!("cannot tell the queue that this process lives: {error:#}");
            }
            sleep(takeover_after / 5).await;
        }
    }

    /// Frees the jobs of dead processes, and those that an idle slot took or ended while Postgres
    /// was going away.
    async fn beat_and_sweep(&self, slots: &[Arc<Slot>], takeover_after: Duration) -> Result<()> {
        let ids: Vec<_> = slots.iter().map(|slot| slot.id()).collect();
        let beat = sqlx::query("select graphile_worker.worker_heartbeat(unnest($1::text[]))");
        beat.bind(ids).execute(&self.pool).await?;
        let swept = self.jobs.sweep_stale_workers(SweepStaleWorkersOptions {
            sweep_threshold: Some(takeover_after),
            recovery_delay: Some(Duration::ZERO),
            dry_run: false,
        });
        let has_swept = swept.await?.recovered_count > 0;

        let (idle, _kept_idle): (Vec<_>, Vec<_>) =
            slots.iter().filter_map(|slot| Some((slot.id(), slot.in_use.try_lock().ok()?))).unzip();
        let free = sqlx::query(
            "select pg_notify($1, '') where graphile_worker.recover_dead_worker_jobs($2) > 0 or $3",
        );
        free.bind(JOBS_CHANNEL).bind(idle).bind(has_swept).execute(&self.pool).await?;
        Ok(())
    }
}
