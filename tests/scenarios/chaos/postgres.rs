//! A cluster that no other story uses, so that it can be crashed.

use std::process::Stdio;
use std::time::Duration;

use bellows_store::cluster::Cluster;
use rustix::process::{Pid, Signal, kill_process, test_kill_process};
use secrecy::ExposeSecret;
use tempfile::TempDir;
use tokio::process::{Child, Command};

use crate::support::scratch_folder;

/// The server would outlive an interrupted test, so this ends it when its input closes.
const TETHER: &str = r#"read -r _; kill -QUIT "$(head -n 1 data/postmaster.pid)""#;

pub struct Postgres {
    cluster: Cluster,
    folder: TempDir,
    _tether: Child,
}

impl Postgres {
    pub async fn start() -> Self {
        let folder = scratch_folder();
        let cluster = Cluster::start(folder.path()).await.unwrap();
        let mut tether = Command::new("sh");
        tether.args(["-c", TETHER]).current_dir(folder.path()).process_group(0).kill_on_drop(true);
        tether.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        Self { cluster, folder, _tether: tether.spawn().unwrap() }
    }

    pub fn url(&self) -> String {
        let (options, password) = (self.cluster.connect_options(), self.cluster.password());
        let (password, socket) = (password.expose_secret(), options.get_socket().unwrap());
        format!("postgres://bellows:{password}@localhost/bellows?host={}", socket.display())
    }

    /// An immediate shutdown, so the server has to recover from its log.
    pub async fn restart(&self, outage: Duration) {
        let pid_file = std::fs::read_to_string(self.folder.path().join("data/postmaster.pid"));
        let id = pid_file.unwrap().lines().next().unwrap().parse().unwrap();
        let server = Pid::from_raw(id).unwrap();
        kill_process(server, Signal::QUIT).unwrap();
        while test_kill_process(server).is_ok() {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
        tokio::time::sleep(outage).await;
        // Joining starts the server, and outwaits whatever is left of the old one.
        Cluster::start(self.folder.path()).await.unwrap().stop().await.unwrap();
    }
}
