//! Bellows' side of a running helper: starts it, ends it at a limit, and tells how the run ended.

use std::io;
use std::os::fd::OwnedFd;
use std::process::Stdio;
use std::time::Duration;

use tokio::io::{AsyncReadExt, AsyncWriteExt, Interest};
use tokio::net::UnixStream;
use tokio::net::unix::pipe;
use tokio::process::{Child, Command};
use tokio::sync::mpsc::{self, UnboundedSender};
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use crate::gateway::Gateway;
use crate::prepared::Held;
use crate::process::{Event, Process, Signals};
use crate::protocol::{self, GRACE, MAX_PROCESSES, Plan, Report};
use crate::relay::Relay;
use crate::run::{Ending, Limits};

/// How long past the grace the helper gets to report. Only a run that is free to signal it can
/// make it miss that.
const PATIENCE: Duration = Duration::from_secs(10);

pub(crate) async fn start(
    helper: Command,
    plan: &Plan,
    stdin: Vec<u8>,
    gateway: Gateway,
    held: Held,
    limits: Limits,
) -> io::Result<Process> {
    let (mut helper, mut control) = spawn(helper)?;
    let Ok((input, listeners)) = handshake(&mut control, plan).await else {
        drop(control);
        let said = helper.wait_with_output().await?;
        return Err(io::Error::other(match String::from_utf8_lossy(&said.stderr).trim() {
            "" => format!("the sandbox's helper ended with {}", said.status),
            reason => reason.to_owned(),
        }));
    };
    // The relay bounds the output in it, and the gateway its notices.
    let (events, receiver) = mpsc::unbounded_channel();
    let serving = gateway.serve(listeners, events.clone())?;
    let mut input = pipe::Sender::from_owned_fd(input)?;
    // A program may exit without reading all of its input.
    tokio::spawn(async move { input.write_all(&stdin).await.ok() });

    let (stdout, stderr) = (helper.stdout.take(), helper.stderr.take());
    let relay = Relay::new(stdout, stderr, events.clone(), limits.output_bytes);
    let mut watch = Watch { helper, control, relay, events };
    let signals = Signals::default();
    let process = Process::new(receiver, signals.clone());
    tokio::spawn(async move {
        let _over = signals.over.drop_guard_ref();
        let cause = watch.until_over(limits, &signals).await;
        let ending = watch.ending(cause).await;
        drop(serving);
        // A temporary folder can be large, and a login is synced to disk.
        let _ = tokio::task::spawn_blocking(|| drop(held)).await;
        watch.send(Event::Ended(ending));
    });
    Ok(process)
}

/// Takes the command by value, since it holds a copy of the helper's end of the socket.
fn spawn(mut helper: Command) -> io::Result<(Child, UnixStream)> {
    let (ours, theirs) = std::os::unix::net::UnixStream::pair()?;
    ours.set_nonblocking(true)?;
    helper.stdin(OwnedFd::from(theirs)).stdout(Stdio::piped()).stderr(Stdio::piped());
    Ok((helper.spawn()?, UnixStream::from_std(ours)?))
}

/// Gives the program's standard input, and the listeners in its network.
async fn handshake(control: &mut UnixStream, plan: &Plan) -> io::Result<(OwnedFd, Vec<OwnedFd>)> {
    control.write_all((serde_json::to_string(plan)? + "\n").as_bytes()).await?;
    let handover = control.async_io(Interest::READABLE, || protocol::take_over(&*control));
    let mut descriptors = handover.await?.into_iter();
    let input = descriptors.next().ok_or(io::ErrorKind::UnexpectedEof)?;
    Ok((input, descriptors.collect()))
}

struct Watch {
    helper: Child,
    control: UnixStream,
    relay: Relay,
    events: UnboundedSender<Event>,
}

impl Watch {
    /// Gives the reason why the run was stopped, unless it ended by itself.
    async fn until_over(&mut self, limits: Limits, signals: &Signals) -> Option<Ending> {
        let cause = tokio::select! {
            biased;
            _ = self.helper.wait() => return None,
            () = signals.kill.cancelled() => Ending::Signalled,
            () = signals.stop.cancelled() => Ending::Signalled,
            () = sleep(limits.wall) => Ending::TimedOut,
            Some(limit) = self.relay.until_limit(limits.idle) => limit,
        };
        if timeout(GRACE + PATIENCE, self.wind_down(&signals.kill)).await.is_err() {
            let _ = self.helper.kill().await;
        }
        Some(cause)
    }

    /// Writing fails only when the helper is gone, which is the aim.
    async fn wind_down(&mut self, kill: &CancellationToken) {
        let _ = self.control.write_u8(0).await;
        let hurry = async {
            kill.cancelled().await;
            self.control.shutdown().await
        };
        let meanwhile = async {
            let _ = tokio::join!(hurry, self.relay.until_limit(None));
            std::future::pending().await
        };
        tokio::select! {
            _ = self.helper.wait() => {}
            () = meanwhile => {}
        }
    }

    async fn ending(&mut self, cause: Option<Ending>) -> Ending {
        let mut report = Vec::new();
        // The pipes are at their end by now, unless the helper was killed and left orphans.
        let (limit, _) = tokio::join!(
            timeout(PATIENCE, self.relay.drain()),
            timeout(PATIENCE, self.control.read_to_end(&mut report)),
        );
        let cause = cause.or(limit.ok().flatten());
        let notice = match serde_json::from_slice(&report) {
            Ok(Report::Exited(code)) => return cause.unwrap_or(Ending::Exited(code)),
            Ok(Report::Signalled) => return cause.unwrap_or(Ending::Signalled),
            Ok(Report::TooManyProcesses) => {
                format!("the run was killed: it had more than {MAX_PROCESSES} processes")
            }
            Err(_) => "the run's supervisor was killed".to_owned(),
        };
        self.send(Event::Notice(notice));
        cause.unwrap_or(Ending::Signalled)
    }

    fn send(&self, event: Event) {
        // The caller may have dropped the process.
        let _ = self.events.send(event);
    }
}
