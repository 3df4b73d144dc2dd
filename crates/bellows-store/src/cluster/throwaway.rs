//! A cluster for one run of a repository's tests.

use std::fmt::Display;
use std::fs::{self, File, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Child;

use secrecy::{ExposeSecret, SecretString};
use sqlx::postgres::PgConnectOptions;
use tempfile::TempDir;

use super::data::{Data, Purpose, lock, try_lock};
use super::launch::Lifetime;
use super::password::new_password;
use super::socket::Socket;
use super::{At, Result, blocking};

/// The server runs outside the sandbox, where a superuser could read files and run programs.
const TESTS: Purpose = Purpose { name: "test", privilege: "CREATEDB", durable: false };
const PREFIX: &str = "throwaway-postgres-";

/// An empty database `test`, owned by the role `test`. It is ended and deleted on drop. If Bellows
/// is killed, the server ends at once and the next start in the same folder deletes its files.
#[derive(Debug)]
pub struct Throwaway {
    server: Option<Child>,
    socket: Socket,
    password: SecretString,
    _dir: TempDir,
    _in_use: File,
}

impl Throwaway {
    pub async fn start(parent_dir: impl AsRef<Path>) -> Result<Self> {
        blocking(parent_dir.as_ref(), |parent| {
            let (dir, in_use) = claim_folder(parent)?;
            let password = new_password();
            let data = Data::locate(dir.path(), &TESTS)?;
            data.create(&password)?;
            let socket = Socket::in_folder(&data.path)?;
            let server = data.serve(&socket, Lifetime::Tethered)?;
            Ok(Self { server, socket, password, _dir: dir, _in_use: in_use })
        })
        .await
    }

    /// The socket file itself, to forward a port to.
    pub fn socket_path(&self) -> PathBuf {
        self.socket.path()
    }

    /// The URL for a client that reaches the socket through `host_port`, such as `127.0.0.1:5432`.
    pub fn url(&self, host_port: impl Display) -> String {
        let (name, password) = (TESTS.name, self.password.expose_secret());
        format!("postgres://{name}:{password}@{host_port}/{name}?sslmode=disable")
    }

    pub fn password(&self) -> &SecretString {
        &self.password
    }

    pub fn connect_options(&self) -> PgConnectOptions {
        self.socket.connect_options(TESTS.name, &self.password)
    }
}

impl Drop for Throwaway {
    fn drop(&mut self) {
        // Waiting first closes standard input, which is what ends a tethered server.
        if let Some(Err(error)) = self.server.as_mut().map(Child::wait) {
            tracing::warn!(%error, "a test database was not stopped");
        }
    }
}

/// Makes a private folder, locked while in use, and deletes those that nobody uses any more.
fn claim_folder(parent: &Path) -> Result<(TempDir, File)> {
    fs::create_dir_all(parent).at(parent)?;
    let _turn = lock(parent)?;
    for entry in fs::read_dir(parent).at(parent)?.flatten() {
        if entry.file_name().to_string_lossy().starts_with(PREFIX)
            && let Ok(Some(_abandoned)) = try_lock(&entry.path())
            && let Err(error) = fs::remove_dir_all(entry.path())
        {
            tracing::warn!(%error, "an abandoned test database was not deleted");
        }
    }
    let private = Permissions::from_mode(0o700);
    let dir = tempfile::Builder::new().prefix(PREFIX).permissions(private).tempdir_in(parent);
    let dir = dir.at(parent)?;
    let in_use = lock(dir.path())?;
    Ok((dir, in_use))
}
