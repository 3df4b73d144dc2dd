//! One run of an agent, from its request to its report.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use bellows_core::ids::SessionId;
use bellows_core::run::Role;
use bellows_sandbox::{
    Access, Command, Ending, Limits, Login, ModelAccess, Output, Ports, Process, Sandbox,
    SpawnError,
};
use tempfile::NamedTempFile;
use tokio::sync::mpsc::Sender;
use tokio::time::{Instant, timeout_at};
use url::Url;
use uuid::Uuid;

use crate::agent::{Agent, Kind};
use crate::cli::{Cli, Turn};
use crate::command::CommandReader;
use crate::credential::{Credential, Key};
use crate::meter::Meter;
use crate::report::{Failure, Outage, Outcome, Report};
use crate::stream::{Exit, Reader, push_to_tail};

const VERSION_LIMITS: Limits =
    Limits { wall: Duration::from_secs(30), idle: None, output_bytes: 64 << 10 };

#[derive(Clone, Debug)]
pub struct Request {
    pub role: Role,
    pub prompt: String,
    /// The repository's instructions. The agent's own, from its settings, are added to them.
    pub instructions: String,
    /// An absolute path, as is the home.
    pub checkout: PathBuf,
    /// The run's paths, home and variables. The model and the login are added to them.
    pub access: Access,
    /// A `command` agent has no sessions, and ignores this.
    pub resume: Option<SessionId>,
    pub meter: Meter,
}

/// A process with the reader of its output, or why there is none.
type Started = Result<(Process, Box<dyn Reader>), Outcome>;

impl Agent {
    /// Sends each line of output to `log`, not redacted, and the agent waits while that is full.
    /// Dropping the future ends the processes.
    pub async fn run(&self, sandbox: &Sandbox, request: Request, log: Sender<String>) -> Report {
        let (home, meter) = (request.access.home.clone(), request.meter.clone());
        let mut report = match self.start(sandbox, request).await {
            Ok((process, reader)) => follow(process, reader, self.limits, &log, &meter).await,
            Err(outcome) => return outcome.into(),
        };
        if let Outcome::Misconfigured(message) = &mut report.outcome
            && let Some(version) = self.version(sandbox, &home).await
        {
            *message = format!("{} is version {version}. {message}", self.program.display());
        }
        report
    }

    /// What a vendor's CLI says to `--version`, run with `home` as its home.
    pub async fn version(&self, sandbox: &Sandbox, home: &Path) -> Option<String> {
        let Kind::Cli { .. } = self.kind else {
            return None;
        };
        let access = Access { home: home.to_owned(), ports: Ports::Ephemeral, ..Access::default() };
        let command = Command {
            program: self.locate().ok()?,
            args: vec!["--version".to_owned()],
            cwd: home.to_owned(),
            stdin: Vec::new(),
        };
        let mut process = sandbox.spawn(command, access, VERSION_LIMITS).await.ok()?;
        let mut version = None;
        loop {
            match process.next().await {
                Output::Stdout(line) => version = version.or(Some(line)),
                Output::Ended(ending) => return version.filter(|_| ending == Ending::Exited(0)),
                Output::Stderr(_) | Output::Notice(_) => {}
            }
        }
    }

    async fn start(&self, sandbox: &Sandbox, mut request: Request) -> Started {
        let program = self.locate()?;
        let own = self.instructions.as_deref().unwrap_or_default();
        request.instructions = paragraphs(&request.instructions, own);
        let role = request.role.as_str().to_owned();
        request.access.env.insert("BELLOWS_ROLE".to_owned(), role);
        match &self.kind {
            Kind::Cli { cli, base_url, credential } => {
                let key = connect(cli, base_url.clone(), credential, &mut request.access)?;
                self.start_cli(sandbox, program, cli, key, request).await
            }
            Kind::Command { args, key } => {
                self.start_command(sandbox, program, args, key.as_ref(), request).await
            }
        }
    }

    async fn start_cli(
        &self,
        sandbox: &Sandbox,
        program: PathBuf,
        cli: &Cli,
        key: Option<&Key>,
        request: Request,
    ) -> Started {
        let resume = request.resume.as_ref().map(session_uuid).transpose()?;
        let home = request.access.home.clone();
        let mut prepared = sandbox.prepare(request.access).await?;
        let launch = (cli.launch)(Turn {
            prompt: request.prompt,
            instructions: request.instructions,
            checkout: &request.checkout,
            home: &home,
            resume,
            price: self.price,
            model: self.model.as_deref(),
            model_url: prepared.model_url(),
            key,
            placeholder: prepared.placeholder(),
        });
        for (name, content) in launch.files {
            replace_file(&home, name, &content).map_err(|cause| SpawnError::Io {
                action: format!("write {}", home.join(name).display()),
                cause,
            })?;
        }
        for (name, value) in launch.env {
            prepared.set_env(name, value);
        }
        let command = Command {
            program,
            args: launch.args,
            cwd: request.checkout,
            stdin: launch.stdin.into_bytes(),
        };
        Ok((prepared.spawn(command, self.limits).await?, launch.reader))
    }

    async fn start_command(
        &self,
        sandbox: &Sandbox,
        program: PathBuf,
        args: &[String],
        key: Option<&Key>,
        request: Request,
    ) -> Started {
        let mut access = request.access;
        access.env.extend(key.map(|key| (key.variable.clone(), key.exposed())));
        let command = Command {
            program,
            args: args.to_vec(),
            cwd: request.checkout,
            stdin: paragraphs(&request.instructions, &request.prompt).into_bytes(),
        };
        let process = sandbox.spawn(command, access, self.limits).await?;
        Ok((process, Box::<CommandReader>::default()))
    }

    /// The sandbox would look from the checkout, which must not pick the program.
    fn locate(&self) -> Result<PathBuf, SpawnError> {
        let found = which::which(&self.program).ok();
        // A folder that `..` passes through is not there in the sandbox. The name stays as it is,
        // since a version manager's shim goes by it.
        let direct =
            |found: PathBuf| Some(found.parent()?.canonicalize().ok()?.join(found.file_name()?));
        found.and_then(direct).ok_or_else(|| SpawnError::NotFound(self.program.clone()))
    }
}

impl From<SpawnError> for Outcome {
    fn from(error: SpawnError) -> Self {
        match error {
            SpawnError::NotFound(_) => Self::Misconfigured(format!(
                "{error}. Install it, then retry; `bellows doctor` says how."
            )),
            _ => Self::failed(Failure::Crashed, format!("The agent could not start: {error}.")),
        }
    }
}

/// Gives the run its way to the model. Returns the key that the gateway will add, if there is one.
fn connect<'a>(
    cli: &Cli,
    base_url: Option<Url>,
    credential: &'a Credential,
    access: &mut Access,
) -> Result<Option<&'a Key>, Outcome> {
    let (key, upstream) = match credential {
        Credential::Key(key) => (Some(key), base_url.or_else(|| cli.api_url.parse().ok())),
        Credential::Login(file) if file.is_file() => {
            access.login = Some(Login { file: file.clone(), at: cli.login.lent_at.into() });
            (None, base_url)
        }
        Credential::Login(file) => {
            let (program, file, advice) = (cli.program, file.display(), cli.login.advice);
            let message = format!("`{program}` is not logged in: there is no {file}. {advice}");
            return Err(Outcome::unavailable(Outage::Auth, message));
        }
    };
    access.model = upstream
        .map(|upstream| ModelAccess { upstream, credential: key.map(|key| key.value.clone()) });
    Ok(key)
}

async fn follow(
    mut process: Process,
    mut reader: Box<dyn Reader>,
    limits: Limits,
    log: &Sender<String>,
    meter: &Meter,
) -> Report {
    let mut stderr = String::new();
    let mut deadline = None;
    let ending = loop {
        let Some(output) = next_before(deadline, &mut process).await else {
            process.stop().await;
            break Ending::Signalled;
        };
        let line = match output {
            Output::Stdout(line) => {
                reader.read(&line);
                meter.send_replace(reader.progress());
                deadline = reader.patience().map(|wait| deadline.unwrap_or(Instant::now() + wait));
                line
            }
            Output::Stderr(line) => {
                push_to_tail(&mut stderr, &line);
                line
            }
            Output::Notice(notice) => format!("bellows: {notice}"),
            Output::Ended(ending) => break ending,
        };
        // A run is worth finishing even when nobody reads its log.
        let _ = log.send(line).await;
    };
    reader.report(&Exit { ending, stderr, limits })
}

async fn next_before(deadline: Option<Instant>, process: &mut Process) -> Option<Output> {
    match deadline {
        None => Some(process.next().await),
        // `timeout_at` alone would never stop a process that always has another line.
        Some(deadline) if deadline <= Instant::now() => None,
        Some(deadline) => timeout_at(deadline, process.next()).await.ok(),
    }
}

/// Both CLIs take anything else for a name, and Codex then starts afresh without a word.
fn session_uuid(session: &SessionId) -> Result<Uuid, Outcome> {
    session.as_str().parse().map_err(|_| {
        Outcome::failed(Failure::BadSession, format!("`{session}` is not a session id."))
    })
}

/// Renames into place, so that a link left by an earlier run is replaced and not followed.
fn replace_file(folder: &Path, name: &str, content: &str) -> io::Result<()> {
    let mut file = NamedTempFile::new_in(folder)?;
    file.write_all(content.as_bytes())?;
    file.persist(folder.join(name))?;
    Ok(())
}

fn paragraphs(first: &str, second: &str) -> String {
    match (first.trim(), second.trim()) {
        ("", _) => second.to_owned(),
        (_, "") => first.to_owned(),
        (first, _) => format!("{first}\n\n{second}"),
    }
}
