//! A cluster's files, and the server that runs on them.

use std::fs::{self, DirBuilder, File, TryLockError};
use std::io::Write;
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};
use secrecy::SecretString;

use super::binaries::Binaries;
use super::launch::{Account, Lifetime};
use super::password::verifier;
use super::socket::{self, Socket};
use super::{At, ClusterError, Result};

/// Long enough for recovery after a crash.
const PATIENCE: Duration = Duration::from_secs(120);
const PID_FILE: &str = "postmaster.pid";

const SETTINGS: &[&str] = &[
    "listen_addresses=",
    // Relative to the data folder, so that the path is never too long to bind.
    "unix_socket_directories=.",
    "port=5432",
    "max_connections=200",
    "shared_buffers=32MB",
    "max_wal_size=256MB",
    "min_wal_size=32MB",
    "jit=off",
    "timezone=UTC",
    "log_checkpoints=off",
    // Statements can hold passwords and users' text.
    "log_min_error_statement=panic",
];

/// Bellows takes few locks and replicates nothing, and room for either is memory in use.
const OWN_SETTINGS: &[&str] = &[
    "fsync=on",
    "max_locks_per_transaction=16",
    "max_pred_locks_per_transaction=10",
    "max_logical_replication_workers=0",
];

/// What sets one kind of cluster apart.
#[derive(Debug)]
pub struct Purpose {
    /// The name of the database, and of the only role that may sign in.
    pub name: &'static str,
    pub privilege: &'static str,
    pub durable: bool,
}

#[derive(Debug)]
pub struct Data {
    pub path: PathBuf,
    log: PathBuf,
    purpose: &'static Purpose,
    account: Account,
    binaries: Binaries,
}

impl Data {
    /// The cluster that is, or will be, kept in `dir`.
    pub fn locate(dir: &Path, purpose: &'static Purpose) -> Result<Self> {
        let path = dir.join("data");
        let account = Account::for_folder(&path);
        let binaries = Binaries::choose(Binaries::installed(account), &path)?;
        Ok(Self { path, log: dir.join("postgres.log"), purpose, account, binaries })
    }

    /// Builds the cluster beside its place and then renames it, so it is either whole or absent.
    pub fn create(&self, password: &SecretString) -> Result<()> {
        let draft = self.path.with_extension("new");
        if draft.exists() {
            // An initdb that outlived its Bellows may still be writing.
            let _idle = lock(&draft)?;
            fs::remove_dir_all(&draft).at(&draft)?;
        }
        DirBuilder::new().mode(0o700).create(&draft).at(&draft)?;
        self.account.take_over(&draft)?;

        let Purpose { name, privilege, durable } = self.purpose;
        let mut initdb = self.launch("initdb", &draft, lock(&draft)?, Lifetime::Independent)?;
        initdb.args(["--username=postgres", "--auth=reject", "--encoding=UTF8", "--locale=C"]);
        initdb.args((!durable).then_some("--no-sync"));
        self.complete(initdb, "")?;

        // The socket is private, so SCRAM's exchange would only slow each connection down.
        write_private(&draft.join("pg_hba.conf"), &format!("local all {name} password\n"))?;
        let mut setup = self.launch("postgres", &draft, lock(&draft)?, Lifetime::Independent)?;
        setup.arg("--single").args(self.settings()).args(["--exit_on_error=on", "postgres"]);
        let verifier = verifier(password);
        let sql = format!(
            "CREATE ROLE {name} LOGIN {privilege} PASSWORD '{verifier}'\n\
             CREATE DATABASE {name} OWNER {name}\n"
        );
        self.complete(setup, &sql)?;
        fs::rename(&draft, &self.path).at(&self.path)
    }

    /// Returns once a server accepts connections, with its process if this call started it.
    pub fn serve(&self, socket: &Socket, lifetime: Lifetime) -> Result<Option<Child>> {
        let mut started: Option<Child> = None;
        self.wait_to("start", || {
            if let Some(server) = &mut started {
                if server.try_wait().at(&self.path)?.is_some() {
                    return Err(self.failed("start"));
                }
            } else if let Some(locked) = try_lock(&self.path)? {
                started = Some(self.spawn(locked, lifetime)?);
            }
            Ok(self.pid_file_line(7).as_deref() == Some("ready") && socket.answers())
        })?;
        Ok(started)
    }

    /// Returns once none of the server's processes is left.
    pub fn stop(&self) -> Result<()> {
        self.wait_to("stop", || {
            if try_lock(&self.path)?.is_some() {
                return Ok(true);
            }
            let pid = self.pid_file_line(0).and_then(|pid| pid.parse::<u32>().ok());
            if let Some(server) = pid.and_then(|pid| Pid::from_raw(pid.try_into().ok()?)) {
                // It may have just gone, which is what the next look is for.
                let _ = kill_process(server, Signal::INT);
            }
            Ok(false)
        })
    }

    fn spawn(&self, locked: File, lifetime: Lifetime) -> Result<Child> {
        // The lock proves these stale. Postgres would believe them if their pid had been reused.
        for stale in [PID_FILE, &format!("{}.lock", socket::NAME)] {
            let _ = fs::remove_file(self.path.join(stale));
        }
        self.account.take_over(&self.path)?;
        let mut server = self.launch("postgres", &self.path, locked, lifetime)?;
        server.args(self.settings()).spawn().at(&self.binaries.program("postgres"))
    }

    fn launch(&self, name: &str, data: &Path, locked: File, lifetime: Lifetime) -> Result<Command> {
        let mut command = self.account.launch(&self.binaries.program(name), data, locked, lifetime);
        command.stderr(File::create(&self.log).at(&self.log)?);
        Ok(command)
    }

    fn complete(&self, mut command: Command, input: &str) -> Result<()> {
        let mut child = command.spawn().at(&self.path)?;
        if let Some(mut stdin) = child.stdin.take() {
            // A program that stops reading says why in the log.
            let _ = stdin.write_all(input.as_bytes());
        }
        let succeeded = child.wait().at(&self.path)?.success();
        succeeded.ok_or_else(|| self.failed("create its database"))
    }

    fn settings(&self) -> impl Iterator<Item = String> {
        let own = if self.purpose.durable { OWN_SETTINGS } else { &["fsync=off"] };
        SETTINGS.iter().chain(own).map(|setting| format!("--{setting}"))
    }

    fn pid_file_line(&self, index: usize) -> Option<String> {
        let content = fs::read_to_string(self.path.join(PID_FILE)).ok()?;
        Some(content.lines().nth(index)?.trim().to_owned())
    }

    /// Polls, as `pg_ctl` does: Postgres announces neither its start nor its end.
    fn wait_to(&self, action: &'static str, mut done: impl FnMut() -> Result<bool>) -> Result<()> {
        let deadline = Instant::now() + PATIENCE;
        while !done()? {
            if Instant::now() > deadline {
                return Err(self.failed(action));
            }
            std::thread::sleep(Duration::from_millis(5));
        }
        Ok(())
    }

    fn failed(&self, action: &'static str) -> ClusterError {
        let log = fs::read(&self.log).unwrap_or_default();
        let end = log[log.len().saturating_sub(2000)..].trim_ascii();
        ClusterError::Failed { action, log: String::from_utf8_lossy(end).into_owned() }
    }
}

/// Writes, through to the disk, a file that only its owner can read.
pub fn write_private(path: &Path, content: &str) -> Result<()> {
    let open = File::options().write(true).create(true).truncate(true).mode(0o600).open(path);
    let mut file = open.at(path)?;
    file.write_all(content.as_bytes()).and_then(|()| file.sync_all()).at(path)
}

/// Waits for the exclusive lock on a file or folder.
pub fn lock(path: &Path) -> Result<File> {
    let file = File::open(path).at(path)?;
    file.lock().at(path)?;
    Ok(file)
}

pub fn try_lock(path: &Path) -> Result<Option<File>> {
    let file = File::open(path).at(path)?;
    match file.try_lock() {
        Ok(()) => Ok(Some(file)),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(error)) => Err(error).at(path),
    }
}
