//! One of several `bellows serve` processes, which share a database and nothing else.

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;

use rustix::process::Signal;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};
use tokio_util::task::AbortOnDropHandle;

use super::{Shop, bellows, signal};

pub struct Machine {
    pub home: PathBuf,
    command: Command,
    /// `None` while it is down.
    life: Option<Life>,
    is_web: bool,
}

struct Life {
    /// First, so that no signal is sent once the process has been reaped.
    thaw: Option<AbortOnDropHandle<()>>,
    child: Child,
    url: Option<String>,
    log_from: usize,
}

impl Shop {
    /// The folder that holds every machine's home.
    pub fn machines(&self) -> PathBuf {
        self.folder.path().join("machines")
    }

    /// Starts a process with `--role`, and a data folder of its own.
    pub async fn add_machine(&self, role: &str, number: usize) -> Machine {
        let home = self.machines().join(format!("{role}-{number}"));
        fs::create_dir_all(&home).unwrap();
        let settings = format!("listen = \"127.0.0.1:0\"\n{}", self.settings);
        fs::write(home.join("bellows.toml"), settings).unwrap();
        let log = File::options().create(true).append(true).open(home.join("log")).unwrap();
        let mut command = bellows(&home);
        command.envs(&self.env).args(["serve", "--role", role]).stdout(Stdio::piped()).stderr(log);
        let mut machine = Machine { home, command, life: None, is_web: role == "web" };
        machine.start().await;
        machine
    }

    pub fn send_webhooks_to(&self, web: &Machine) {
        self.set_webhooks(web.url());
    }
}

impl Machine {
    pub async fn start(&mut self) {
        let (log_from, mut url) = (self.log().len(), None);
        let mut child = self.command.spawn().unwrap();
        if self.is_web {
            let mut output = BufReader::new(child.stdout.as_mut().unwrap()).lines();
            let first = output.next_line().await.unwrap().unwrap_or_default();
            url = first.strip_prefix("Listening on ").map(str::to_owned);
            assert!(url.is_some(), "it did not start:\n{}", self.log());
        }
        self.life = Some(Life { thaw: None, child, url, log_from });
    }

    pub async fn kill(&mut self) {
        let Life { thaw, mut child, .. } = self.life.take().unwrap();
        drop(thaw);
        child.kill().await.unwrap();
    }

    pub fn url(&self) -> &str {
        self.life().url.as_ref().unwrap()
    }

    pub fn id(&self) -> Option<u32> {
        self.life.as_ref()?.child.id()
    }

    pub fn signal(&self, which: Signal) {
        signal(self.id().unwrap(), which);
    }

    /// It wakes by itself, so that a story may meanwhile wait for a lock that it holds.
    pub fn freeze_for(&mut self, length: Duration) {
        let id = self.id().unwrap();
        self.signal(Signal::STOP);
        let thaw = tokio::spawn(async move {
            tokio::time::sleep(length).await;
            signal(id, Signal::CONT);
        });
        self.life.as_mut().unwrap().thaw = Some(AbortOnDropHandle::new(thaw));
    }

    /// Neither down nor frozen.
    pub fn is_well(&self) -> bool {
        self.life.as_ref().is_some_and(|life| life.thaw.as_ref().is_none_or(|it| it.is_finished()))
    }

    /// As a service manager would, restarts a worker that found no database when it started.
    /// One that has begun to work must never end by itself.
    pub async fn supervise(&mut self) {
        let Some(life) = &mut self.life else { return };
        if let Some(status) = life.child.try_wait().unwrap() {
            let said = self.log().split_off(self.life().log_from);
            assert!(!self.is_web && !said.contains("slice="), "it ended with {status}:\n{said}");
            self.start().await;
        }
    }

    pub fn log(&self) -> String {
        fs::read_to_string(self.home.join("log")).unwrap()
    }

    fn life(&self) -> &Life {
        self.life.as_ref().expect("the machine is down")
    }
}
