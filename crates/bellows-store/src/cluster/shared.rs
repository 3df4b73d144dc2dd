//! Bellows' own cluster, which several processes can share.
//!
//! The folder's lock is the turn to start or stop the server. Every user holds a shared lock on the
//! file `users`, so whoever can lock that alone is the last.

use std::ffi::OsString;
use std::fs::{self, File, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use secrecy::{ExposeSecret, SecretString};
use sqlx::postgres::PgConnectOptions;

use super::data::{Data, Purpose, lock, try_lock, write_private};
use super::launch::Lifetime;
use super::password::new_password;
use super::socket::Socket;
use super::{At, Result, blocking};

const OWN: Purpose = Purpose { name: "bellows", privilege: "SUPERUSER", durable: true };

/// One process's share in a running cluster. Dropping it is a blocking [`stop`](Self::stop).
#[derive(Debug)]
pub struct Cluster {
    server: Arc<Server>,
    password: SecretString,
    /// `None` once given up.
    share: Option<File>,
}

#[derive(Debug)]
struct Server {
    dir: PathBuf,
    data: Data,
    socket: Socket,
}

impl Cluster {
    /// Joins the cluster in `dir`, a folder of its own, creating or starting it where needed.
    pub async fn start(dir: impl AsRef<Path>) -> Result<Self> {
        blocking(dir.as_ref(), Self::join).await
    }

    /// Good for as long as this value lives.
    pub fn connect_options(&self) -> PgConnectOptions {
        self.server.socket.connect_options(OWN.name, &self.password)
    }

    pub fn password(&self) -> &SecretString {
        &self.password
    }

    /// What `psql` and its kin need in order to connect.
    pub fn client_variables(&self) -> [(&'static str, OsString); 5] {
        [
            ("PGHOST", self.server.socket.path().with_file_name("").into()),
            ("PGPORT", "5432".into()),
            ("PGUSER", OWN.name.into()),
            ("PGDATABASE", OWN.name.into()),
            ("PGPASSWORD", self.password.expose_secret().into()),
        ]
    }

    /// The folders to hide from agents.
    pub fn private_paths(&self) -> Vec<PathBuf> {
        let Server { dir, socket, .. } = &*self.server;
        [dir.as_path()].into_iter().chain(socket.shortcut()).map(Path::to_owned).collect()
    }

    /// Starts the server again if it has died, and otherwise does nothing.
    pub async fn revive(&self) -> Result<()> {
        let server = Arc::clone(&self.server);
        blocking(&self.server.dir, move |dir| {
            let _turn = lock(dir)?;
            // By its lock, since each connection would cost Postgres a process.
            let has_died = try_lock(&server.data.path)?.is_some();
            if has_died { server.serve() } else { Ok(()) }
        })
        .await
    }

    /// Gives up this share, and stops the server if it was the last.
    pub async fn stop(mut self) -> Result<()> {
        blocking(&self.server.dir.clone(), move |_| self.leave()).await
    }

    fn join(dir: &Path) -> Result<Self> {
        fs::create_dir_all(dir).at(dir)?;
        fs::set_permissions(dir, Permissions::from_mode(0o700)).at(dir)?;
        let _turn = lock(dir)?;

        let data = Data::locate(dir, &OWN)?;
        let password_file = dir.join("password");
        if !data.path.exists() {
            let password = new_password();
            write_private(&password_file, password.expose_secret())?;
            data.create(&password)?;
            File::open(dir).and_then(|dir| dir.sync_all()).at(dir)?;
        }
        let password = fs::read_to_string(&password_file).at(&password_file)?.trim().into();

        let users = dir.join("users");
        let share = File::create(&users).at(&users)?;
        share.lock_shared().at(&users)?;
        let server = Server { dir: dir.to_owned(), socket: Socket::in_folder(&data.path)?, data };
        server.serve()?;
        Ok(Self { server: Arc::new(server), password, share: Some(share) })
    }

    fn leave(&mut self) -> Result<()> {
        let Some(share) = self.share.take() else {
            return Ok(());
        };
        let Server { dir, data, .. } = &*self.server;
        let _turn = lock(dir)?;
        // Closing would not do: a child being started on another thread has a copy for a moment.
        share.unlock().at(dir)?;
        match try_lock(&dir.join("users"))? {
            Some(_last) => data.stop(),
            None => Ok(()),
        }
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        if let Err(error) = self.leave() {
            tracing::warn!(%error, "the private database was not stopped");
        }
    }
}

impl Server {
    fn serve(&self) -> Result<()> {
        if let Some(mut process) = self.data.serve(&self.socket, Lifetime::Independent)? {
            // Another process may be the one to stop it, and it must not linger as a zombie.
            std::thread::spawn(move || process.wait());
        }
        Ok(())
    }
}
