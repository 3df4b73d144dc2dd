//! Ctrl-C and SIGTERM, as tokens.

use std::time::Duration;

use anyhow::Result;
use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;

pub fn stop_on_signal() -> Result<CancellationToken> {
    Ok(drain_on_signal(Duration::ZERO)?.1)
}

/// A signal cancels the first token. The second follows after `grace`, or at another signal.
pub fn drain_on_signal(grace: Duration) -> Result<(CancellationToken, CancellationToken)> {
    let stop = CancellationToken::new();
    let tokens = (stop.child_token(), stop);
    let (mut terminate, mut interrupt) =
        (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    let (drain, stop) = tokens.clone();
    tokio::spawn(async move {
        tokio::select! { _ = terminate.recv() => {}, _ = interrupt.recv() => {} }
        if !grace.is_zero() {
            drain.cancel();
            tracing::info!("finishing the work in hand; another signal stops it at once");
            tokio::select! {
                _ = terminate.recv() => {}
                _ = interrupt.recv() => {}
                () = tokio::time::sleep(grace) => {}
            }
        }
        stop.cancel();
    });
    Ok(tokens)
}
