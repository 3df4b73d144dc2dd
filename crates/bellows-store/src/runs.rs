//! Runs, with their prompts, logs and kept files.

use anyhow::Result;
use bellows_core::ids::{RunId, SliceId, Time};
use uuid::Uuid;

use crate::Store;
use crate::slices::without_nul;

#[derive(Clone, Debug)]
pub struct RunEntry {
    pub id: RunId,
    pub doing: String,
    pub started: Time,
    pub ended: Option<Time>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KeptFile {
    /// Relative to the checkout.
    pub path: String,
    pub bytes: Vec<u8>,
}

impl Store {
    pub async fn begin_run(&self, id: RunId, slice: SliceId, doing: &str) -> Result<()> {
        sqlx::query("insert into runs (id, slice_id, doing) values ($1, $2, $3)")
            .bind(id.0)
            .bind(slice.0)
            .bind(without_nul(doing))
            .execute(&self.pool)
            .await?;
        Ok(())
    }

    pub async fn note_prompt(&self, id: RunId, prompt: &str) -> Result<()> {
        sqlx::query("update runs set prompt = $2 where id = $1")
            .bind(id.0)
            .bind(prompt.as_bytes())
            .execute(&self.pool)
            .await?;
        Ok(())
    }

    pub async fn append_log(&self, id: RunId, chunk: i32, text: &str) -> Result<()> {
        sqlx::query("insert into run_logs (run_id, chunk, bytes) values ($1, $2, $3) on conflict do nothing")
            .bind(id.0)
            .bind(chunk)
            .bind(text.as_bytes())
            .execute(&self.pool)
            .await?;
        Ok(())
    }

    pub async fn end_run(&self, id: RunId) -> Result<()> {
        sqlx::query("update runs set ended = now() where id = $1")
            .bind(id.0)
            .execute(&self.pool)
            .await?;
        Ok(())
    }

    /// Oldest first.
    pub async fn runs(&self, slice: SliceId) -> Result<Vec<RunEntry>> {
        let rows: Vec<(Uuid, String, Time, Option<Time>)> = sqlx::query_as(
            "select id, doing, started, ended from runs where slice_id = $1 order by id",
        )
        .bind(slice.0)
        .fetch_all(&self.pool)
        .await?;
        let entry = |(id, doing, started, ended)| RunEntry { id: RunId(id), doing, started, ended };
        Ok(rows.into_iter().map(entry).collect())
    }

    pub async fn log(&self, id: RunId) -> Result<String> {
        let chunks: Vec<Vec<u8>> =
            sqlx::query_scalar("select bytes from run_logs where run_id = $1 order by chunk")
                .bind(id.0)
                .fetch_all(&self.pool)
                .await?;
        Ok(String::from_utf8_lossy_owned(chunks.concat()))
    }

    pub async fn keep_files(&self, id: RunId, files: Vec<KeptFile>) -> Result<()> {
        let (paths, contents): (Vec<_>, Vec<_>) =
            files.into_iter().map(|f| (f.path, f.bytes)).unzip();
        sqlx::query(
            "insert into run_files (run_id, path, bytes)
             select $1, * from unnest($2::text[], $3::bytea[]) on conflict do nothing",
        )
        .bind(id.0)
        .bind(paths)
        .bind(contents)
        .execute(&self.pool)
        .await?;
        Ok(())
    }

    /// The files of the slice's latest run that kept any.
    pub async fn kept_files(&self, slice: SliceId) -> Result<Vec<KeptFile>> {
        let rows: Vec<(String, Vec<u8>)> = sqlx::query_as(
            "select path, bytes from run_files where run_id = (
                 select id from runs where slice_id = $1
                 and exists (select from run_files where run_id = runs.id)
                 order by id desc limit 1
             ) order by path",
        )
        .bind(slice.0)
        .fetch_all(&self.pool)
        .await?;
        Ok(rows.into_iter().map(|(path, bytes)| KeptFile { path, bytes }).collect())
    }
}
