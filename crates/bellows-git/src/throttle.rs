//! Telling a rate limit from a refusal. GitHub answers 403 for both.

use std::time::{Duration, UNIX_EPOCH};

use reqwest::{Response, StatusCode};

use crate::command::text;

/// What GitHub asks for when it names no time.
pub(crate) const DEFAULT_PAUSE: Duration = Duration::from_secs(60);
const LONGEST_PAUSE: Duration = Duration::from_hours(1);

/// How long to wait, if this reply is a rate limit.
pub(crate) async fn pause(mut reply: Response) -> Option<Duration> {
    let seconds =
        |name| reply.headers().get(name)?.to_str().ok()?.parse().ok().map(Duration::from_secs);
    let is_spent = seconds("x-ratelimit-remaining") == Some(Duration::ZERO);
    let reset = seconds("x-ratelimit-reset").filter(|_| is_spent);
    let until_reset = reset.zip(UNIX_EPOCH.elapsed().ok()).map(|(at, now)| at.saturating_sub(now));
    let asked = seconds("retry-after").or(until_reset);
    let is_limit = match reply.status() {
        StatusCode::TOO_MANY_REQUESTS => true,
        StatusCode::FORBIDDEN if is_spent || asked.is_some() => true,
        StatusCode::FORBIDDEN => text(&reply.chunk().await.ok()??).contains("rate limit"),
        _ => false,
    };
    is_limit.then(|| asked.unwrap_or(DEFAULT_PAUSE).min(LONGEST_PAUSE))
}
