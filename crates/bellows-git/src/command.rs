//! The one way that git is started.

use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use bellows_core::ids::Sha;
use rustix::process::{Pid, Signal, kill_process_group, setpriority_pgrp};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio::process::{Child, Command};

use crate::memory::{Memory, Question, Stamp};
use crate::{GitError, Result};

pub(crate) const MIB: usize = 1 << 20;
pub(crate) const TIMEOUT: Duration = Duration::from_mins(30);
const MAX_OUTPUT: usize = 128 * MIB;
const MAX_MESSAGE: usize = 16 * 1024;
const LOWEST_PRIORITY: i32 = 19;

/// Given a bare name and an environment of its own, each call would fork the whole daemon.
static PROGRAM: LazyLock<PathBuf> = LazyLock::new(|| which::which("git").unwrap_or("git".into()));

/// What git needs of the operator's environment to be found and to reach a remote.
const INHERITED: &[&str] = &[
    "PATH",
    "http_proxy",
    "https_proxy",
    "all_proxy",
    "no_proxy",
    "HTTP_PROXY",
    "HTTPS_PROXY",
    "ALL_PROXY",
    "NO_PROXY",
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
    "CURL_CA_BUNDLE",
    "GIT_SSL_CAINFO",
    "GIT_SSL_CAPATH",
];

const ENVIRONMENT: &[(&str, &str)] = &[
    ("LC_ALL", "C"),
    ("GIT_CONFIG_NOSYSTEM", "1"),
    ("GIT_CONFIG_GLOBAL", "/dev/null"),
    ("GIT_ATTR_NOSYSTEM", "1"),
    ("GIT_LITERAL_PATHSPECS", "1"),
    ("GIT_NO_REPLACE_OBJECTS", "1"),
    ("GIT_NO_LAZY_FETCH", "1"),
    ("GIT_TERMINAL_PROMPT", "0"),
    ("GIT_ALLOW_PROTOCOL", "file:http:https"),
    ("GIT_AUTHOR_NAME", "Bellows"),
    ("GIT_AUTHOR_EMAIL", "bellows@noreply.invalid"),
    ("GIT_COMMITTER_NAME", "Bellows"),
    ("GIT_COMMITTER_EMAIL", "bellows@noreply.invalid"),
];

/// Settings that keep a repository from running programs or pruning objects. With those off it is
/// safe to open one that another user owns.
pub(crate) const SETTINGS: &[&str] = &[
    "core.hooksPath=/dev/null",
    "core.fsmonitor=false",
    "core.alternateRefsCommand=true",
    "core.fsync=committed",
    "core.quotePath=false",
    "gc.auto=0",
    "maintenance.auto=false",
    "safe.directory=*",
];

pub(crate) struct Git {
    subcommand: &'static str,
    command: Command,
    input: Vec<u8>,
    limit: usize,
    is_background: bool,
    memory: Option<(Arc<Memory>, Option<Stamp>)>,
}

pub(crate) enum End {
    Exited(i32),
    /// Stopped because it printed more than the limit.
    Cut,
    /// Ended by a signal, or for taking too long.
    Killed,
}

pub(crate) struct Output {
    subcommand: &'static str,
    pub end: End,
    pub stdout: Vec<u8>,
    pub stderr: String,
}

impl Git {
    /// A call that finds its repository from `cwd`, unless `GIT_DIR` is then set.
    pub fn new(cwd: &Path, subcommand: &'static str) -> Self {
        let inherited = INHERITED.iter().filter_map(|name| Some((name, std::env::var_os(name)?)));
        let mut command = Command::new(&*PROGRAM);
        command
            .env_clear()
            .envs(inherited)
            .envs(ENVIRONMENT.iter().copied())
            .current_dir(cwd)
            .args(SETTINGS.iter().flat_map(|setting| ["-c", setting]))
            .arg(subcommand)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .process_group(0);
        Self {
            subcommand,
            command,
            input: Vec::new(),
            limit: MAX_OUTPUT,
            is_background: false,
            memory: None,
        }
    }

    pub fn arg(mut self, arg: impl AsRef<OsStr>) -> Self {
        self.command.arg(arg);
        self
    }

    pub fn args(mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.command.args(args);
        self
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    /// The one setting of this call's own. It goes by the environment, which `ps` does not show.
    pub fn setting(self, key: &str, value: impl AsRef<OsStr>) -> Self {
        self.env("GIT_CONFIG_COUNT", "1")
            .env("GIT_CONFIG_KEY_0", key)
            .env("GIT_CONFIG_VALUE_0", value)
    }

    pub fn input(mut self, input: impl Into<Vec<u8>>) -> Self {
        self.input = input.into();
        self
    }

    /// Standard input as NUL-terminated records.
    pub fn records(mut self, records: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Self {
        for record in records {
            self.input.extend(record.as_ref());
            self.input.push(0);
        }
        self
    }

    /// Stops git once it has printed this much.
    pub fn limit(mut self, bytes: usize) -> Self {
        self.limit = bytes;
        self
    }

    pub fn in_background(self, is_background: bool) -> Self {
        Self { is_background, ..self }
    }

    /// Lets an earlier success of the same call, under the same `stamp`, stand for this one.
    pub fn remembered(self, memory: Arc<Memory>, stamp: Option<Stamp>) -> Self {
        Self { memory: Some((memory, stamp)), ..self }
    }

    /// Runs git, and leaves the meaning of its end to the caller.
    pub async fn output(mut self) -> Result<Output> {
        let Some((memory, stamp)) = self.memory.take() else {
            return self.execute().await;
        };
        let args = self.command.as_std().get_args().map(OsStr::to_owned).collect();
        let question = Question { args, input: self.input.clone(), limit: self.limit, stamp };
        if let Some(stdout) = memory.recall(&question) {
            let subcommand = self.subcommand;
            return Ok(Output { subcommand, end: End::Exited(0), stdout, stderr: String::new() });
        }
        let output = self.execute().await?;
        if output.succeeded() {
            memory.keep(question, &output.stdout);
        }
        Ok(output)
    }

    async fn execute(mut self) -> Result<Output> {
        let subcommand = self.subcommand;
        let cwd = self.command.as_std().get_current_dir().map(Path::to_owned).unwrap_or_default();
        let failed = |error| {
            let cwd = cwd.display();
            GitError::Failed(format!("could not run git {subcommand} in {cwd}: {error}"))
        };
        let mut group = Group(self.command.spawn().map_err(failed)?);
        if let Some(leader) = group.leader().filter(|_| self.is_background) {
            // It may have ended already.
            let _ = setpriority_pgrp(Some(leader), LOWEST_PRIORITY);
        }
        match tokio::time::timeout(TIMEOUT, self.exchange(&mut group)).await {
            Ok(output) => output.map_err(failed),
            Err(_) => Ok(Output {
                subcommand,
                end: End::Killed,
                stdout: Vec::new(),
                stderr: format!("no end after {} minutes", TIMEOUT.as_secs() / 60),
            }),
        }
    }

    /// Runs git, which must succeed, for its standard output.
    pub async fn run(self) -> Result<Vec<u8>> {
        self.output().await?.success()
    }

    pub async fn sha(self) -> Result<Sha> {
        sha(&self.run().await?)
    }

    /// For the commands that answer "none" or "no" with exit code 1.
    pub async fn optional(self) -> Result<Option<Vec<u8>>> {
        let output = self.output().await?;
        match output.end {
            End::Exited(1) => Ok(None),
            _ => output.success().map(Some),
        }
    }

    async fn exchange(&self, group: &mut Group) -> io::Result<Output> {
        let child = &mut group.0;
        let (Some(mut stdin), Some(mut stdout), Some(mut stderr)) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            return Err(io::ErrorKind::BrokenPipe.into());
        };
        let feed = async move {
            // A git that stops reading says why on standard error.
            let _ = stdin.write_all(&self.input).await;
            Ok(())
        };
        let read = async {
            let bytes = read_up_to(&mut stdout, self.limit.saturating_add(1)).await?;
            if bytes.len() > self.limit {
                group.kill();
            }
            io::Result::Ok(bytes)
        };
        let listen = async {
            let message = read_up_to(&mut stderr, MAX_MESSAGE).await?;
            tokio::io::copy(&mut stderr, &mut tokio::io::sink()).await?;
            Ok(text(message.trim_ascii()))
        };
        let ((), mut stdout, stderr) = tokio::try_join!(feed, read, listen)?;
        let end = match group.0.wait().await?.code() {
            _ if stdout.len() > self.limit => End::Cut,
            Some(code) => End::Exited(code),
            None => End::Killed,
        };
        stdout.truncate(self.limit);
        Ok(Output { subcommand: self.subcommand, end, stdout, stderr })
    }
}

impl Output {
    pub fn succeeded(&self) -> bool {
        matches!(self.end, End::Exited(0))
    }

    pub fn success(self) -> Result<Vec<u8>> {
        let Self { subcommand, end, stdout, stderr } = self;
        match end {
            End::Exited(0) => Ok(stdout),
            End::Exited(_) => Err(GitError::Failed(format!("git {subcommand} failed: {stderr}"))),
            End::Killed => Err(GitError::Failed(format!("git {subcommand} was killed. {stderr}"))),
            End::Cut => Err(GitError::TooLarge(format!(
                "git {subcommand} gave more than the limit of {} MiB",
                stdout.len() / MIB
            ))),
        }
    }
}

/// Git with the helpers that it starts, all ended on drop.
struct Group(Child);

impl Group {
    /// A child that has been waited for has no id, so a reused one is never signalled.
    fn leader(&self) -> Option<Pid> {
        self.0.id().and_then(|id| Pid::from_raw(id.cast_signed()))
    }

    fn kill(&self) {
        if let Some(leader) = self.leader() {
            let _ = kill_process_group(leader, Signal::KILL);
        }
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        self.kill();
    }
}

async fn read_up_to(pipe: impl AsyncRead + Unpin, limit: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    pipe.take(limit as u64).read_to_end(&mut bytes).await?;
    Ok(bytes)
}

pub(crate) fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

pub(crate) fn sha(bytes: &[u8]) -> Result<Sha> {
    text(bytes.trim_ascii()).parse().map_err(|_| GitError::unreadable("an object id"))
}

/// The records of NUL-terminated output.
pub(crate) fn records(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    bytes.split_inclusive(|&byte| byte == 0).filter_map(|record| record.strip_suffix(b"\0"))
}

/// Takes everything before the next `end` off the front of `bytes`, and drops the `end`.
pub(crate) fn take_until<'a>(bytes: &mut &'a [u8], end: u8) -> Option<&'a [u8]> {
    let (taken, rest) = bytes.split_at(bytes.iter().position(|&byte| byte == end)?);
    *bytes = &rest[1..];
    Some(taken)
}
