//! One merge at a time for each repository, and none while a failed deploy holds the queue.

use anyhow::Result;
use uuid::Uuid;

use crate::Change;
use crate::slices::without_nul;

impl Change<'_> {
    /// Holds the queue in this name, or lifts this slice's hold, and wakes those whom it concerns.
    pub async fn hold_queue(&mut self, name: Option<&str>) -> Result<()> {
        let others: Vec<Uuid> = sqlx::query_scalar(
            "with changed as (
                 update slices set failed_deploy = $2
                 where id = $1 and failed_deploy is distinct from $2 returning repo
             ) select id from slices join changed using (repo) where not ended and id <> $1",
        )
        .bind(self.id.0)
        .bind(name.map(without_nul))
        .fetch_all(&mut *self.transaction)
        .await?;
        self.wake(others).await
    }

    /// Joins or leaves the repository's merge queue, and says whether the slice has the turn.
    pub async fn queue_for_merge(&mut self, wanted: bool) -> Result<bool> {
        if !wanted && !self.is_in_merge_queue {
            return Ok(false);
        }
        // Without the lock, one could leave and wake nobody just as another joins behind it.
        sqlx::query("select pg_advisory_xact_lock(hashtext('merge ' || $1))")
            .bind(&self.repo)
            .execute(&mut *self.transaction)
            .await?;
        if wanted != self.is_in_merge_queue {
            sqlx::query(
                "update slices set merge_place = case when $2 then nextval('merge_places') end
                 where id = $1",
            )
            .bind(self.id.0)
            .bind(wanted)
            .execute(&mut *self.transaction)
            .await?;
            self.is_in_merge_queue = wanted;
        }
        let first = sqlx::query_scalar(
            "select id from slices where repo = $1 and merge_place is not null
             order by merge_place limit 1",
        )
        .bind(&self.repo)
        .fetch_optional(&mut *self.transaction)
        .await?;
        self.wake(first.filter(|_| !wanted)).await?;
        Ok(first == Some(self.id.0))
    }
}
