//! Reading a run's prompt, log and files, a bounded part at a time.

use anyhow::Result;
use bellows_core::ids::{RunId, SliceId};

use crate::Store;
use crate::slices::without_nul;

/// A part ends with the chunk that takes it past this.
const PART_BYTES: i64 = 256 << 10;

/// Whole lines of a log.
#[derive(Clone, Debug)]
pub struct Chunk {
    pub number: i32,
    pub text: String,
}

#[derive(Clone, Debug)]
pub struct FileEntry {
    pub run: RunId,
    pub path: String,
    pub bytes: u32,
}

impl Store {
    pub async fn slice_of_run(&self, id: RunId) -> Result<Option<SliceId>> {
        let query = sqlx::query_scalar("select slice_id from runs where id = $1");
        Ok(query.bind(id.0).fetch_optional(&self.pool).await?.map(SliceId))
    }

    /// `None` for a run of commands.
    pub async fn prompt(&self, id: RunId) -> Result<Option<String>> {
        let query =
            sqlx::query_scalar("select prompt from runs where id = $1 and prompt is not null");
        let prompt: Option<Vec<u8>> = query.bind(id.0).fetch_optional(&self.pool).await?;
        Ok(prompt.map(String::from_utf8_lossy_owned))
    }

    /// The part of the log that starts at this chunk.
    pub async fn log_from(&self, id: RunId, from: i32) -> Result<Vec<Chunk>> {
        let sql = "select chunk, bytes from (
                       select *, sum(length(bytes)) over (order by chunk) - length(bytes) as ahead
                       from run_logs where run_id = $1 and chunk >= $2 order by chunk limit 1000
                   ) part where ahead < $3 order by chunk";
        self.log_part(sql, id, from).await
    }

    /// The part of the log that ends before this chunk.
    pub async fn log_before(&self, id: RunId, before: i32) -> Result<Vec<Chunk>> {
        let sql = "select chunk, bytes from (
                       select *, sum(length(bytes)) over (order by chunk desc) - length(bytes) as behind
                       from run_logs where run_id = $1 and chunk < $2 order by chunk desc limit 1000
                   ) part where behind < $3 order by chunk";
        self.log_part(sql, id, before).await
    }

    async fn log_part(&self, sql: &'static str, id: RunId, edge: i32) -> Result<Vec<Chunk>> {
        let query = sqlx::query_as(sql).bind(id.0).bind(edge).bind(PART_BYTES);
        let rows: Vec<(i32, Vec<u8>)> = query.fetch_all(&self.pool).await?;
        let chunk = |(number, bytes): (i32, Vec<u8>)| Chunk {
            number,
            text: String::from_utf8_lossy_owned(bytes),
        };
        Ok(rows.into_iter().map(chunk).collect())
    }

    /// What each of the slice's runs kept, oldest run first.
    pub async fn file_entries(&self, slice: SliceId) -> Result<Vec<FileEntry>> {
        let rows: Vec<(uuid::Uuid, String, i32)> = sqlx::query_as(
            "select run_id, path, length(bytes) from run_files join runs on id = run_id
             where slice_id = $1 order by run_id, path",
        )
        .bind(slice.0)
        .fetch_all(&self.pool)
        .await?;
        let entry = |(run, path, bytes): (_, _, i32)| FileEntry {
            run: RunId(run),
            path,
            bytes: bytes.unsigned_abs(),
        };
        Ok(rows.into_iter().map(entry).collect())
    }

    pub async fn kept_file(&self, run: RunId, path: &str) -> Result<Option<Vec<u8>>> {
        let query =
            sqlx::query_scalar("select bytes from run_files where run_id = $1 and path = $2");
        Ok(query.bind(run.0).bind(without_nul(path)).fetch_optional(&self.pool).await?)
    }
}
