//! What a process at a site may touch, and running a repository's shell line there.

use std::borrow::Cow;
use std::collections::{BTreeMap, VecDeque};
use std::io::BufRead;
use std::path::Path;
use std::time::Duration;

use bellows_core::evidence::FailedCommand;
use bellows_core::policy::TestService;
use bellows_core::route::{Repo, Standing};
use bellows_core::run::Role;
use bellows_core::text;
use bellows_sandbox::{Access, Command, Ending, Limits, Output, Ports, SERVICE_PORT};
use bellows_store::cluster::Throwaway;
use secrecy::ExposeSecret;

use super::Site;
use crate::Engine;
use crate::fault::{Fallible, Fault};
use crate::run_log::RunLog;
use crate::settings::StepSecrets;
use crate::steps::Work;

const MAX_OUTPUT_BYTES: u64 = 256 << 20;
/// Enough for the closing lines of every test binary of a large project.
const KEPT_BYTES: usize = 2 << 20;
const REPORTED_CHARS: usize = 12_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    Setup,
    Verify,
    Agent(Role),
}

/// Picks one step's list of secrets.
type SecretsOf = fn(&StepSecrets) -> &Vec<String>;

pub(super) struct Shell<'a> {
    pub engine: &'a Engine,
    pub access: Access,
    pub wall: Duration,
    /// `None` in the background, where lines run at the lowest priority.
    pub log: Option<&'a RunLog>,
}

pub(crate) struct Ran {
    /// How it ended, unless it succeeded.
    pub fault: Option<String>,
    /// The end of its output, redacted.
    pub output: String,
    /// Whether that is all of it.
    pub is_whole: bool,
}

impl Ran {
    pub fn into_failure(self, command: &str, ending: String) -> FailedCommand {
        let output = text::tail(&self.output, REPORTED_CHARS).into_owned();
        FailedCommand { command: command.to_owned(), ending, output, fails_on_base: false }
    }
}

impl Engine {
    /// The operator's secrets for one step, by the names of their variables.
    pub(crate) fn granted(&self, repo: &Repo, step: SecretsOf) -> BTreeMap<String, String> {
        let names = self.repo_settings(repo).into_iter().flat_map(|it| step(&it.secrets));
        let value = |name: &String| {
            Some((name.clone(), self.secrets.get(name)?.expose_secret().to_owned()))
        };
        names.filter_map(value).collect()
    }
}

impl Work<'_> {
    pub async fn access(&self, site: &Site, purpose: Purpose) -> Fallible<Access> {
        let policy = self.policy()?;
        let mut access = match purpose {
            Purpose::Setup => site.commands_access(policy, self.granted(|it| &it.setup)),
            Purpose::Verify => site.commands_access(policy, self.granted(|it| &it.verify)),
            Purpose::Agent(role) => self.agents_access(site, role)?,
        };
        if policy.services.contains(&TestService::Postgres) {
            let start = || Throwaway::start(self.engine.work_dir.join("databases"));
            let database = site.database.get_or_try_init(start).await;
            let database =
                database.map_err(|error| Fault::refused(format!("no test database: {error}")))?;
            access.service = Some(database.socket_path());
            access
                .env
                .insert("DATABASE_URL".into(), database.url(format!("127.0.0.1:{SERVICE_PORT}")));
        }
        Ok(access)
    }

    fn agents_access(&self, site: &Site, role: Role) -> Fallible<Access> {
        let mut access = site.access(self.policy()?);
        // Setup runs the change's code, which must not write the home of its judge.
        let commands_home = std::mem::replace(&mut access.home, site.folder.join("agent-home"));
        access.read.push(site.attachments());
        if self.granted(|secrets| &secrets.setup).is_empty() {
            access.read.push(commands_home);
        }
        if role == Role::Qa {
            access.env.extend(self.granted(|secrets| &secrets.qa));
        } else {
            access.ports = Ports::Ephemeral;
        }
        Ok(access)
    }

    /// An outsider's code gets none. The operator's own commands run only on what was approved.
    pub fn granted(&self, step: SecretsOf) -> BTreeMap<String, String> {
        match self.slice.route.standing() == Standing::Colleague || !self.step.is_run() {
            true => self.engine.granted(&self.slice.route.repo, step),
            false => BTreeMap::new(),
        }
    }

    pub async fn run_command(&self, site: &Site, purpose: Purpose, line: &str) -> Fallible<Ran> {
        self.shell(site, purpose).await?.run(site.checkout.path(), line).await
    }

    pub(super) async fn shell(&self, site: &Site, purpose: Purpose) -> Fallible<Shell<'_>> {
        Ok(Shell {
            engine: self.engine,
            access: self.access(site, purpose).await?,
            wall: self.policy()?.command_timeout,
            log: Some(self.log().await?),
        })
    }
}

impl Shell<'_> {
    pub async fn run(&self, cwd: &Path, line: &str) -> Fallible<Ran> {
        let (program, args) = match self.log {
            Some(_) => ("sh", &["-c", line][..]),
            None => ("nice", &["-n", "19", "sh", "-c", line][..]),
        };
        let command = Command {
            program: program.into(),
            args: args.iter().map(|&arg| arg.into()).collect(),
            cwd: cwd.to_owned(),
            stdin: Vec::new(),
        };
        self.note(format!("$ {line}")).await;
        let wall = self.wall;
        let limits = Limits { wall, idle: None, output_bytes: MAX_OUTPUT_BYTES };
        let mut process =
            self.engine.sandbox()?.spawn(command, self.access.clone(), limits).await?;

        let mut kept = LastLines::default();
        let ending = loop {
            match process.next().await {
                Output::Stdout(line) | Output::Stderr(line) | Output::Notice(line) => {
                    kept.push(&line);
                    self.note(line).await;
                }
                Output::Ended(ending) => break ending,
            }
        };
        let fault = match ending {
            Ending::Exited(0) => None,
            Ending::Exited(code) => Some(format!("exited with {code}")),
            Ending::Signalled => Some("was killed".into()),
            Ending::TimedOut | Ending::Stalled => {
                Some(format!("was stopped after {}", humantime::format_duration(wall)))
            }
            Ending::OutputLimit => Some("printed too much, and was stopped".into()),
        };
        let output = self.engine.redact(&kept.text());
        Ok(Ran { fault, output, is_whole: !kept.is_cut })
    }

    async fn note(&self, line: String) {
        if let Some(log) = self.log {
            log.line(line).await;
        }
    }
}

/// The end of an output. Lines go whole, since half a secret would not be redacted.
#[derive(Default)]
struct LastLines {
    bytes: VecDeque<u8>,
    is_cut: bool,
}

impl LastLines {
    fn push(&mut self, line: &str) {
        while self.bytes.len() + line.len() >= KEPT_BYTES
            && let Ok(1..) = self.bytes.skip_until(b'\n')
        {
            self.is_cut = true;
        }
        self.bytes.extend(line.as_bytes());
        self.bytes.push_back(b'\n');
    }

    fn text(&mut self) -> Cow<'_, str> {
        let bytes = self.bytes.make_contiguous();
        String::from_utf8_lossy(bytes.trim_suffix(b"\n"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_end_of_an_output_is_whole_lines_and_at_least_the_last() {
        let mut kept = LastLines::default();
        let half = "é".repeat(KEPT_BYTES / 4);
        for line in ["first", &half, ""] {
            kept.push(line);
        }
        assert!(!kept.is_cut && kept.text() == format!("first\n{half}\n"));
        kept.push(&half);
        assert!(kept.is_cut && kept.text() == format!("\n{half}"));
        kept.push(&half.repeat(3));
        assert!(kept.text() == half.repeat(3));
    }
}
