//! The real binary, as a process.

use std::fs::File;
use std::path::Path;
use std::process::Stdio;

use tokio::io::{AsyncBufReadExt, BufReader, Lines};
use tokio::process::{Child, ChildStdout, Command};

use super::{binary, in_sources};

/// `bellows`, with an empty environment and `home` as its home.
pub fn bellows(home: &Path) -> Command {
    let mut command = Command::new(binary());
    command.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).env("HOME", home);
    if cfg!(test) {
        // No story speaks TLS, and reading the system's authorities would slow each one's start.
        command.env("SSL_CERT_FILE", in_sources("tests/support/authority.pem"));
    }
    command.current_dir(home).stdin(Stdio::null()).kill_on_drop(true);
    command
}

pub struct Daemon {
    pub url: String,
    child: Child,
    _output: Lines<BufReader<ChildStdout>>,
}

impl Daemon {
    pub async fn start(mut command: Command, log: &Path) -> Self {
        let log_file = File::options().create(true).append(true).open(log).unwrap();
        let mut child =
            command.arg("serve").stdout(Stdio::piped()).stderr(log_file).spawn().unwrap();
        let mut output = BufReader::new(child.stdout.take().unwrap()).lines();
        let first = output.next_line().await.unwrap().unwrap_or_default();
        let Some(url) = first.strip_prefix("Listening on ") else {
            panic!("the daemon did not start:\n{}", std::fs::read_to_string(log).unwrap());
        };
        Self { url: url.to_owned(), child, _output: output }
    }

    pub fn id(&self) -> u32 {
        self.child.id().unwrap()
    }

    pub async fn stopped(mut self) {
        assert!(self.child.wait().await.unwrap().success(), "the daemon did not stop cleanly");
    }

    pub async fn kill(mut self) {
        self.child.kill().await.unwrap();
    }
}
