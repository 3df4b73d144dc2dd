//! What people did on the page or through the API, such as pausing Bellows.

use anyhow::Result;
use bellows_core::ids::{SliceId, Time};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sqlx::PgExecutor;
use uuid::Uuid;

use crate::slices::without_nul;
use crate::{Job, Page, Person, Store, When};

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Action {
    pub at: Time,
    pub by: String,
    pub what: String,
    #[schemars(with = "Option<Uuid>")]
    pub slice: Option<SliceId>,
}

/// Who paused Bellows, and when.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Halt {
    pub by: String,
    pub since: Time,
}

impl Store {
    pub async fn note_action(&self, by: &Person, what: &str, slice: Option<SliceId>) -> Result<()> {
        note_action(&self.pool, by, what, slice).await
    }

    /// Newest first.
    pub async fn actions(&self, before: Option<i64>, limit: u16) -> Result<Page<Action, i64>> {
        let rows: Vec<(i64, Time, String, String, Option<Uuid>)> = sqlx::query_as(
            "select id, at, person, what, slice_id from actions where id < $1
             order by id desc limit $2 + 1",
        )
        .bind(before.unwrap_or(i64::MAX))
        .bind(i64::from(limit))
        .fetch_all(&self.pool)
        .await?;
        let rows = rows.into_iter().map(|(id, at, by, what, slice)| {
            (id, Action { at, by, what, slice: slice.map(SliceId) })
        });
        Ok(Page::of(rows.collect(), limit))
    }

    pub async fn halt(&self) -> Result<Option<Halt>> {
        let row = sqlx::query_as("select person, since from halt").fetch_optional(&self.pool);
        Ok(row.await?.map(|(by, since)| Halt { by, since }))
    }

    /// Pauses or resumes, and has every slice under way plan again.
    pub async fn set_paused(&self, by: &Person, is_paused: bool) -> Result<()> {
        let mut transaction = self.pool.begin().await?;
        let (change, what) = if is_paused {
            let insert =
                sqlx::query("insert into halt (person) values ($1) on conflict do nothing");
            (insert.bind(without_nul(by.name())), "paused Bellows")
        } else {
            (sqlx::query("delete from halt"), "resumed Bellows")
        };
        // This waits for each change that has read the switch, so no new slice misses its tick.
        sqlx::query("lock table halt").execute(&mut *transaction).await?;
        if change.execute(&mut *transaction).await?.rows_affected() == 0 {
            return Ok(());
        }
        note_action(&mut *transaction, by, what, None).await?;
        let under_way: Vec<Uuid> = sqlx::query_scalar("select id from slices where not ended")
            .fetch_all(&mut *transaction)
            .await?;
        for id in under_way {
            self.enqueue_in(&mut transaction, Job::Tick(SliceId(id)), When::Now).await?;
        }
        Ok(transaction.commit().await?)
    }
}

async fn note_action(
    executor: impl PgExecutor<'_>,
    by: &Person,
    what: &str,
    slice: Option<SliceId>,
) -> Result<()> {
    sqlx::query("insert into actions (person, what, slice_id) values ($1, $2, $3)")
        .bind(without_nul(by.name()))
        .bind(without_nul(what))
        .bind(slice.map(|slice| slice.0))
        .execute(executor)
        .await?;
    Ok(())
}
