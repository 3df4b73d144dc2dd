//! The description of one run: what to start, what it may touch, and what comes back.

use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;
use std::time::Duration;

use secrecy::SecretString;
use serde::{Deserialize, Serialize};
use url::Url;

#[derive(Clone, Debug, Default)]
pub struct Command {
    /// A name to find on `PATH`, or a path, which may be relative to `cwd`.
    pub program: PathBuf,
    pub args: Vec<String>,
    pub cwd: PathBuf,
    pub stdin: Vec<u8>,
}

/// What a run may touch, besides the system, the toolchains and a temporary folder of its own.
#[derive(Clone, Debug, Default)]
pub struct Access {
    pub write: Vec<PathBuf>,
    pub read: Vec<PathBuf>,
    /// The run's `HOME`, with its caches and sessions. Created where it is missing.
    pub home: PathBuf,
    /// Set on top of the allow-listed environment.
    pub env: BTreeMap<String, String>,
    pub model: Option<ModelAccess>,
    pub login: Option<Login>,
    /// A Unix socket of the host, such as a test database's, that the run reaches on
    /// `127.0.0.1` at [`crate::SERVICE_PORT`]. It need not exist until the run connects.
    pub service: Option<PathBuf>,
    pub ports: Ports,
}

/// The TCP ports that a run may use where the back end has no private network.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
pub enum Ports {
    /// Fixed ports too, as a dev server needs. Such runs could collide, so they take turns.
    /// For setup, verify and QA.
    #[default]
    Any,
    /// Only ports that the system picks, so the run waits for no other. For all other agent runs.
    Ephemeral,
}

/// The model endpoint, which the run reaches at [`crate::Prepared::model_url`].
#[derive(Clone, Debug)]
pub struct ModelAccess {
    pub upstream: Url,
    /// Swapped in for [`crate::Prepared::placeholder`]. Without one, the run's own headers pass.
    pub credential: Option<SecretString>,
}

/// A CLI's own login file, lent to one run at a time.
#[derive(Clone, Debug)]
pub struct Login {
    pub file: PathBuf,
    /// Where the run finds it, relative to its home.
    pub at: PathBuf,
}

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub wall: Duration,
    /// The longest silence on both output streams.
    pub idle: Option<Duration>,
    /// The most that both streams may print together.
    pub output_bytes: u64,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Output {
    /// One line, without its ending.
    Stdout(String),
    Stderr(String),
    /// The sandbox's own words, such as a refusal by the gateway.
    Notice(String),
    /// No process of the run is alive. Every later call gives this again.
    Ended(Ending),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Exited(i32),
    /// Killed by a signal, or stopped by the caller.
    Signalled,
    TimedOut,
    Stalled,
    OutputLimit,
}

#[derive(Debug, thiserror::Error)]
pub enum SpawnError {
    #[error("`{}` was not found, or is not executable", .0.display())]
    NotFound(PathBuf),
    #[error("cannot {action}: {cause}")]
    Io { action: String, cause: io::Error },
}

impl SpawnError {
    pub(crate) fn during(action: impl Into<String>) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Io { action: action.into(), cause }
    }
}
