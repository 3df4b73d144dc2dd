//! Private Postgres clusters, run from the system's binaries and reached by Unix socket alone.

mod binaries;
mod data;
mod launch;
mod password;
mod shared;
mod socket;
#[cfg(test)]
mod tests;
mod throwaway;

use std::io;
use std::path::{Path, PathBuf};

pub use shared::Cluster;
pub use throwaway::Throwaway;

type Result<T> = std::result::Result<T, ClusterError>;

#[derive(Debug, thiserror::Error)]
pub enum ClusterError {
    #[error(
        "PostgreSQL {} or newer is not installed. Install it with `{}`",
        binaries::OLDEST,
        binaries::INSTALL
    )]
    NotInstalled,
    #[error(
        "the database in {dir} needs PostgreSQL {needed}, but the installed version is {installed}. \
         Install version {needed} beside it, or restore a dump into a new cluster"
    )]
    WrongVersion { dir: PathBuf, needed: String, installed: u32 },
    /// `log` is the end of what Postgres said.
    #[error("PostgreSQL could not {action}: {log}")]
    Failed { action: &'static str, log: String },
    #[error("{path}: {error}")]
    Io { path: PathBuf, error: io::Error },
}

/// Names the file in an I/O error.
trait At<T> {
    fn at(self, path: &Path) -> Result<T>;
}

impl<T, E: Into<io::Error>> At<T> for std::result::Result<T, E> {
    fn at(self, path: &Path) -> Result<T> {
        self.map_err(|error| ClusterError::Io { path: path.to_owned(), error: error.into() })
    }
}

/// Runs `work` off the async threads. It runs to its end even if the caller stops waiting, so a
/// server is never left half started.
async fn blocking<T: Send + 'static>(
    dir: &Path,
    work: impl FnOnce(&Path) -> Result<T> + Send + 'static,
) -> Result<T> {
    let owned = std::path::absolute(dir).at(dir)?;
    tokio::task::spawn_blocking(move || work(&owned)).await.at(dir)?
}
