//! Finding slices that have lost a job, and letting go of what is old.

use anyhow::Result;
use bellows_core::ids::{Seq, SliceId};
use bellows_core::slice::Slice;
use bellows_core::world::Limits;
use graphile_worker::worker_utils::types::CleanupTask;
use sqlx::AssertSqlSafe;

use crate::disposal::IS_SETTLED;
use crate::queue::{attempt_key, timer_key};
use crate::{Change, Store};

/// The keys of the jobs without which the slice would never move again.
pub(crate) fn expected_jobs(slice: &Slice) -> Vec<String> {
    let is_idle = slice.end.is_none() && slice.attempts.is_empty() && slice.status.gate.is_none();
    let timer = (is_idle || slice.status.wake.is_some()).then(|| timer_key(slice.id));
    slice.attempts.iter().map(|attempt| attempt_key(slice.id, attempt.id)).chain(timer).collect()
}

/// Each expected job that is gone or has used up its attempts, of the slice `$1` or of all.
const LOST_JOBS: &str = "
    select id, expected from slices, unnest(jobs) expected
    where jobs <> '{}' and ($1::uuid is null or id = $1) and not exists (
        select from graphile_worker.jobs
        where key = expected and (locked_at is not null or attempts < max_attempts)
    ) order by id";

impl Store {
    pub async fn stranded_slices(&self, only: Option<SliceId>) -> Result<Vec<SliceId>> {
        let ids = sqlx::query_scalar(LOST_JOBS).bind(only.map(|slice| slice.0));
        let mut ids: Vec<_> = ids.fetch_all(&self.pool).await?.into_iter().map(SliceId).collect();
        ids.dedup();
        Ok(ids)
    }

    /// How often a slice has been found stranded.
    pub async fn swept(&self) -> Result<u64> {
        let query = sqlx::query_scalar::<_, i64>("select swept from installation");
        Ok(query.fetch_one(&self.pool).await?.unsigned_abs())
    }

    /// Evidence and history are never removed, nor is anything of a slice under way.
    pub async fn prune(&self, limits: &Limits) -> Result<()> {
        // Found by id, since an index by age would slow every webhook.
        sqlx::query(AssertSqlSafe(format!(
            "with cut as (select now() - make_interval(secs => least($1, 3e9)) as at)
             delete from deliveries where received < (table cut) and id < coalesce(
                 (select id from deliveries where received >= (table cut) order by id limit 1),
                 (select max(id) + 1 from deliveries)
             ) and {IS_SETTLED}"
        )))
        .bind(limits.keep_deliveries.as_secs_f64())
        .execute(&self.pool)
        .await?;
        sqlx::query(
            "with old as (
                 select runs.id from runs join slices on slices.id = slice_id
                 where slices.ended and runs.ended is not null
                 and updated < now() - make_interval(secs => least($1, 3e9))
             ),
             logs as (delete from run_logs using old where run_id = old.id),
             files as (delete from run_files using old where run_id = old.id)
             update runs set prompt = null from old where runs.id = old.id and prompt is not null",
        )
        .bind(limits.keep_logs.as_secs_f64())
        .execute(&self.pool)
        .await?;
        for statement in [
            "delete from bundles using slices where id = slice_id and ended and jobs = '{}'",
            "delete from passes where expires < now()",
            // Their workers died, and so never said that they had ended.
            "update runs set ended = updated from slices
             where slices.id = slice_id and slices.ended and jobs = '{}' and runs.ended is null",
        ] {
            sqlx::query(statement).execute(&self.pool).await?;
        }
        Ok(self.jobs.cleanup(&[CleanupTask::DeletePermanentlyFailedJobs]).await?)
    }
}

impl Change<'_> {
    /// The attempts that have no job, or `None` if the slice is not stranded after all.
    pub async fn note_stranded(&mut self, slice: &Slice) -> Result<Option<Vec<Seq>>> {
        let lost: Vec<(uuid::Uuid, String)> =
            sqlx::query_as(LOST_JOBS).bind(self.id.0).fetch_all(&mut *self.transaction).await?;
        if lost.is_empty() {
            return Ok(None);
        }
        sqlx::query("update installation set swept = swept + 1")
            .execute(&mut *self.transaction)
            .await?;
        let is_lost = |id: &Seq| lost.iter().any(|(_, key)| *key == attempt_key(slice.id, *id));
        Ok(Some(slice.attempts.iter().map(|attempt| attempt.id).filter(is_lost).collect()))
    }
}
