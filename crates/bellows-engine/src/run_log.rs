//! A run's output, redacted and stored in bounded chunks as it comes.

use std::time::Duration;

use anyhow::Result;
use bellows_core::ids::{RunId, SliceId};
use bellows_core::rules::Secrets;
use bellows_store::Store;
use tokio::sync::mpsc;
use tokio::task::JoinHandle;
use tracing::Instrument;
use uuid::Uuid;

const CHUNK_BYTES: usize = 256 << 10;
const MAX_BYTES: usize = 32 << 20;
/// Few, since one line can be megabytes long.
const LINES_IN_HAND: usize = 8;
const FLUSH_AFTER: Duration = Duration::from_millis(250);
/// A run waits for its log, and must not wait for a Postgres that hangs.
const STORE_WITHIN: Duration = Duration::from_secs(5);

pub(crate) struct RunLog {
    pub id: RunId,
    pub lines: mpsc::Sender<String>,
    writer: JoinHandle<()>,
}

impl RunLog {
    pub async fn begin(
        store: &Store,
        slice: SliceId,
        doing: &str,
        secrets: Secrets,
    ) -> Result<Self> {
        let id = RunId(Uuid::now_v7());
        store.begin_run(id, slice, doing).await?;
        tracing::Span::current().record("run", tracing::field::display(id));
        let (lines, received) = mpsc::channel(LINES_IN_HAND);
        let writer = tokio::spawn(write(store.clone(), id, received, secrets).in_current_span());
        Ok(Self { id, lines, writer })
    }

    pub async fn line(&self, line: String) {
        // The writer only ends after the last sender, so nothing is lost here.
        let _ = self.lines.send(line).await;
    }

    pub async fn close(self) {
        drop(self.lines);
        let _ = self.writer.await;
    }
}

async fn write(store: Store, id: RunId, mut lines: mpsc::Receiver<String>, secrets: Secrets) {
    let (mut chunks, mut stored) = (0, 0);
    while let Some(first) = lines.recv().await {
        if stored > MAX_BYTES {
            continue;
        }
        let mut text = first + "\n";
        let gather = async {
            while text.len() < CHUNK_BYTES
                && let Some(line) = lines.recv().await
            {
                text.extend([&line, "\n"]);
            }
        };
        let _ = tokio::time::timeout(FLUSH_AFTER, gather).await;
        stored += text.len();
        if stored > MAX_BYTES {
            text.push_str("[The log is full. The rest of this run's output is not kept.]\n");
        }
        let clean = secrets.redact(&text);
        let storing = tokio::time::timeout(STORE_WITHIN, store.append_log(id, chunks, &clean));
        if let Err(error) = storing.await.unwrap_or_else(|late| Err(late.into())) {
            tracing::warn!("part of a run's log is lost: {error:#}");
        }
        chunks += 1;
    }
    if let Err(error) = store.end_run(id).await {
        tracing::warn!("cannot note a run's end: {error:#}");
    }
}
