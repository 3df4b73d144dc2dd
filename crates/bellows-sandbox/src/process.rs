//! The caller's handle on a run: its output as lines, and the way to stop it.

use std::collections::VecDeque;
use std::mem;

use tokio::sync::OwnedSemaphorePermit;
use tokio::sync::mpsc::UnboundedReceiver;
use tokio_util::sync::{CancellationToken, DropGuard};

use crate::run::{Ending, Output};

/// A longer line arrives in pieces.
const MAX_LINE: usize = 8 << 20;

pub(crate) enum Chunk {
    Stdout(Vec<u8>),
    Stderr(Vec<u8>),
}

pub(crate) enum Event {
    /// The permit is the chunk's place among those that may wait for the reader.
    Printed(Chunk, OwnedSemaphorePermit),
    Notice(String),
    Ended(Ending),
}

/// Between a [`Process`] and the task that watches its run.
#[derive(Clone, Default)]
pub(crate) struct Signals {
    pub stop: CancellationToken,
    pub kill: CancellationToken,
    pub over: CancellationToken,
}

/// Dropping it kills the run. A run that prints faster than it is read has to wait. That counts
/// against its wall-clock time, and not as silence.
pub struct Process {
    events: UnboundedReceiver<Event>,
    stop: CancellationToken,
    over: CancellationToken,
    _kill: DropGuard,
    stdout: Line,
    stderr: Line,
    ready: VecDeque<Output>,
    ending: Option<Ending>,
}

impl Process {
    pub(crate) fn new(events: UnboundedReceiver<Event>, signals: Signals) -> Self {
        let Signals { stop, kill, over } = signals;
        Self {
            events,
            stop,
            over,
            _kill: kill.drop_guard(),
            stdout: Line::default(),
            stderr: Line::default(),
            ready: VecDeque::new(),
            ending: None,
        }
    }

    /// Cancel-safe.
    pub async fn next(&mut self) -> Output {
        loop {
            if let Some(output) = self.ready.pop_front().or(self.ending.map(Output::Ended)) {
                return output;
            }
            self.receive().await;
        }
    }

    /// SIGTERM, a short grace, then SIGKILL. Returns once no descendant is alive and the login is
    /// back. Output that was not read yet can still be.
    pub async fn stop(&mut self) {
        self.stop.cancel();
        self.over.cancelled().await;
    }

    async fn receive(&mut self) {
        match self.events.recv().await.unwrap_or(Event::Ended(Ending::Signalled)) {
            Event::Printed(Chunk::Stdout(bytes), _place) => {
                self.ready.extend(self.stdout.feed(&bytes).map(Output::Stdout))
            }
            Event::Printed(Chunk::Stderr(bytes), _place) => {
                self.ready.extend(self.stderr.feed(&bytes).map(Output::Stderr))
            }
            Event::Notice(text) => self.ready.push_back(Output::Notice(text)),
            Event::Ended(ending) => {
                self.ready.extend(self.stdout.rest().map(Output::Stdout));
                self.ready.extend(self.stderr.rest().map(Output::Stderr));
                self.ending = Some(ending);
            }
        }
    }
}

/// The line that a stream is in the middle of.
#[derive(Default)]
struct Line(Vec<u8>);

impl Line {
    fn feed(&mut self, bytes: &[u8]) -> impl Iterator<Item = String> {
        bytes.split_inclusive(|&byte| byte == b'\n').filter_map(|piece| {
            self.0.extend_from_slice(piece);
            (piece.ends_with(b"\n") || self.0.len() >= MAX_LINE).then(|| self.take())
        })
    }

    fn rest(&mut self) -> Option<String> {
        (!self.0.is_empty()).then(|| self.take())
    }

    fn take(&mut self) -> String {
        let line = mem::take(&mut self.0);
        let text = line.strip_suffix(b"\r\n").or(line.strip_suffix(b"\n")).unwrap_or(&line);
        String::from_utf8_lossy(text).into_owned()
    }
}
