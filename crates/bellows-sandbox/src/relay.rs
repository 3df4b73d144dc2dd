//! Carries a run's output to its reader, in bounded memory, and notices silence and excess.

use std::sync::Arc;
use std::time::Duration;

use futures_util::stream::{self, BoxStream};
use futures_util::{StreamExt, future};
use tokio::io::AsyncRead;
use tokio::sync::Semaphore;
use tokio::sync::mpsc::UnboundedSender;
use tokio::time::timeout;
use tokio_util::io::ReaderStream;

use crate::process::{Chunk, Event};
use crate::run::Ending;

const CHUNK_BYTES: usize = 64 << 10;
/// How many chunks may wait for the reader. Then the pipes fill, and the run waits.
const BACKLOG: usize = 16;
/// More chunks than two pipes hold, at the 1 MiB that a run can make of each.
const IN_PIPES: usize = 64;

pub(crate) struct Relay {
    output: BoxStream<'static, Chunk>,
    events: UnboundedSender<Event>,
    backlog: Arc<Semaphore>,
    /// `None` once the run has printed more than it may.
    allowance: Option<u64>,
}

impl Relay {
    pub fn new(
        stdout: Option<impl AsyncRead + Send + 'static>,
        stderr: Option<impl AsyncRead + Send + 'static>,
        events: UnboundedSender<Event>,
        allowance: u64,
    ) -> Self {
        let output =
            stream::select(chunks(stdout).map(Chunk::Stdout), chunks(stderr).map(Chunk::Stderr));
        let backlog = Arc::new(Semaphore::new(BACKLOG));
        Self { output: output.boxed(), events, backlog, allowance: Some(allowance) }
    }

    /// Gives the limit that the run has reached, or `None` at the end of its output. Cancel-safe.
    pub async fn until_limit(&mut self, idle: Option<Duration>) -> Option<Ending> {
        while let Some(allowance) = self.allowance {
            let place = self.backlog.clone().acquire_owned().await.ok()?;
            let Ok(next) = timeout(idle.unwrap_or(Duration::MAX), self.output.next()).await else {
                return Some(Ending::Stalled);
            };
            let mut chunk = next?;
            let (Chunk::Stdout(bytes) | Chunk::Stderr(bytes)) = &mut chunk;
            self.allowance = allowance.checked_sub(bytes.len() as u64);
            bytes.truncate(allowance.try_into().unwrap_or(usize::MAX));
            // The caller may have dropped the process.
            let _ = self.events.send(Event::Printed(chunk, place));
        }
        Some(Ending::OutputLimit)
    }

    /// Passes on what an ended run has left in its pipes, without waiting for the reader.
    pub async fn drain(&mut self) -> Option<Ending> {
        self.backlog.add_permits(IN_PIPES);
        self.until_limit(None).await
    }
}

fn chunks(pipe: Option<impl AsyncRead>) -> impl stream::Stream<Item = Vec<u8>> {
    stream::iter(pipe)
        .flat_map(|pipe| ReaderStream::with_capacity(pipe, CHUNK_BYTES))
        .filter_map(|read| future::ready(read.ok().map(|bytes| bytes.to_vec())))
}

#[cfg(test)]
mod tests {
    use tokio::io::repeat;
    use tokio::sync::mpsc;

    use super::*;

    #[tokio::test]
    async fn waiting_for_the_reader_is_not_silence() {
        let (events, unread) = mpsc::unbounded_channel();
        let mut relay = Relay::new(Some(repeat(b'a')), Some(repeat(b'b')), events, 16 << 20);
        let idle = Duration::from_millis(10);
        assert!(timeout(idle * 10, relay.until_limit(Some(idle))).await.is_err());
        assert!(unread.len() <= BACKLOG);
    }
}
