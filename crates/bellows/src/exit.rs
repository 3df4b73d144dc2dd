//! Exit codes, and the last line of a command that fails.

use std::fmt;
use std::process::ExitCode;

use serde_json::json;

use crate::terminal;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Done = 0,
    Failed = 1,
    BadUsage = 2,
    /// It needs a person, or must wait.
    Held = 3,
}

/// An error in what the user typed or set, as opposed to one that Bellows met.
#[derive(Debug)]
pub struct BadUsage(String);

impl fmt::Display for BadUsage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl std::error::Error for BadUsage {}

pub fn bad_usage(cause: impl fmt::Display) -> anyhow::Error {
    BadUsage(format!("{cause:#}")).into()
}

pub fn report(result: anyhow::Result<Exit>, json: bool) -> ExitCode {
    let exit = result.unwrap_or_else(|error| {
        let reason = format!("{error:#}");
        terminal::note(&format!("bellows: {reason}"));
        if json {
            let _ = terminal::print_json(&json!({ "outcome": "failed", "reason": reason }));
        }
        if error.is::<BadUsage>() { Exit::BadUsage } else { Exit::Failed }
    });
    ExitCode::from(exit as u8)
}
