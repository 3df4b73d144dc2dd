//! The one transaction in which a slice changes: lock it, store its facts, queue its jobs.

use anyhow::{Context, Result};
use bellows_core::ids::{SliceId, Time};
use bellows_core::slice::Slice;
use sqlx::{Postgres, Transaction};
use uuid::Uuid;

use crate::news::SLICE_CHANNEL;
use crate::queue::{Job, When};
use crate::slices::{SliceKey, decode, repo_column};
use crate::{Store, summaries, upkeep};

/// Holds the slice's lock. Dropping it without [`Change::commit`] changes nothing.
pub struct Change<'a> {
    store: &'a Store,
    pub(crate) transaction: Transaction<'static, Postgres>,
    pub(crate) id: SliceId,
    pub(crate) repo: String,
    pub(crate) is_in_merge_queue: bool,
    pub(crate) is_in_a_pool: bool,
}

impl Store {
    pub async fn change(&self, id: SliceId) -> Result<(Change<'_>, Slice)> {
        let mut transaction = self.pool.begin().await?;
        let (facts, repo, is_in_merge_queue, is_in_a_pool): (String, String, _, _) =
            sqlx::query_as(
                "select facts, repo, merge_place is not null, seats <> '{}' or awaits is not null
             from slices where id = $1 for no key update",
            )
            .bind(id.0)
            .fetch_optional(&mut *transaction)
            .await?
            .with_context(|| format!("there is no slice {id}"))?;
        Ok((
            Change { store: self, transaction, id, repo, is_in_merge_queue, is_in_a_pool },
            decode(&facts)?,
        ))
    }

    /// `None` if another slice is already under way for this key.
    pub async fn create(&self, key: &SliceKey, slice: &Slice) -> Result<Option<Change<'_>>> {
        let mut transaction = self.pool.begin().await?;
        let (id, repo) = (slice.id, repo_column(&slice.route.repo));
        let inserted = sqlx::query(
            "insert into slices (id, key, repo, pull, branch, ended, facts)
             values ($1, $2, $3, $4, '', false, '') on conflict do nothing",
        )
        .bind(id.0)
        .bind(key.text())
        .bind(&repo)
        .bind(slice.pull.as_ref().map(|pull| i64::try_from(pull.number.0)).transpose()?)
        .execute(&mut *transaction)
        .await?;
        let change = Change {
            store: self,
            transaction,
            id,
            repo,
            is_in_merge_queue: false,
            is_in_a_pool: false,
        };
        Ok((inserted.rows_affected() == 1).then_some(change))
    }
}

impl Change<'_> {
    pub async fn enqueue(&mut self, job: Job, when: When) -> Result<()> {
        self.store.enqueue_in(&mut self.transaction, job, when).await
    }

    /// Has other slices plan again, once this change is committed.
    pub(crate) async fn wake(&mut self, slices: impl IntoIterator<Item = Uuid>) -> Result<()> {
        for slice in slices {
            self.enqueue(Job::Tick(SliceId(slice)), When::Now).await?;
        }
        Ok(())
    }

    /// Appends to the history. `event` is its JSON.
    pub async fn remember(&mut self, at: Time, event: &str, slice: &Slice) -> Result<()> {
        sqlx::query("insert into history (slice_id, at, event, status) values ($1, $2, $3, $4)")
            .bind(self.id.0)
            .bind(at)
            .bind(event)
            .bind(serde_json::to_string(&slice.status)?)
            .execute(&mut *self.transaction)
            .await?;
        Ok(())
    }

    pub async fn commit(mut self, slice: &Slice) -> Result<()> {
        sqlx::query(
            "with saved as (
                 update slices
                 set facts = $2, branch = $3, pull = $4, head = $5, ended = $6, jobs = $8,
                     updated = now()
                 where id = $1 returning id
             ) select pg_notify($7, id::text) from saved",
        )
        .bind(self.id.0)
        .bind(serde_json::to_string(slice)?)
        .bind(slice.branch.as_str())
        .bind(slice.pull.as_ref().map(|pull| i64::try_from(pull.number.0)).transpose()?)
        .bind(slice.pushed_commit().map(|commit| commit.as_str()))
        .bind(slice.end.is_some())
        .bind(SLICE_CHANNEL)
        .bind(upkeep::expected_jobs(slice))
        .execute(&mut *self.transaction)
        .await?;
        // Last, since it locks rows that other slices share.
        summaries::save(&mut self.transaction, slice).await?;
        Ok(self.transaction.commit().await?)
    }
}
