//! What the scribe wrote about each deployed change.

use anyhow::Result;
use bellows_core::route::Repo;
use bellows_core::slice::Slice;

use crate::Store;
use crate::slices::{repo_column, without_nul};

impl Store {
    pub async fn keep_record(&self, slice: &Slice, files: &[String], entry: &str) -> Result<()> {
        sqlx::query(
            "insert into records (slice_id, repo, files, entry) values ($1, $2, $3, $4)
             on conflict do nothing",
        )
        .bind(slice.id.0)
        .bind(repo_column(&slice.route.repo))
        .bind(files)
        .bind(entry.as_bytes())
        .execute(&self.pool)
        .await?;
        Ok(())
    }

    /// The newest entries about any of these files.
    pub async fn records(&self, repo: &Repo, files: &[String]) -> Result<Vec<String>> {
        let entries: Vec<Vec<u8>> = sqlx::query_scalar(
            "select entry from records where repo = $1 and files && $2
             order by slice_id desc limit 5",
        )
        .bind(repo_column(repo))
        .bind(files.iter().map(|file| without_nul(file)).collect::<Vec<_>>())
        .fetch_all(&self.pool)
        .await?;
        Ok(entries.into_iter().map(String::from_utf8_lossy_owned).collect())
    }
}
