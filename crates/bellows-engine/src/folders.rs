//! The layout of the work folder, and looking into folders that may not be there.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::Duration;

use bellows_core::ids::Digest;
use bellows_core::route::Repo;

use crate::Engine;

impl Engine {
    pub(crate) fn slices_folder(&self) -> PathBuf {
        self.work_dir.join("slices")
    }

    pub(crate) fn spares_folder(&self) -> PathBuf {
        self.work_dir.join("spares")
    }

    pub(crate) fn mirrors_folder(&self) -> PathBuf {
        self.work_dir.join("mirrors")
    }

    /// `name` is a [`folder_name`].
    pub(crate) fn mirror_folder(&self, name: impl AsRef<Path>) -> PathBuf {
        self.mirrors_folder().join(name).with_extension("git")
    }

    pub(crate) fn has_less_free_than(&self, megabytes: u64) -> bool {
        let disk = self.work_dir.ancestors().find_map(|it| rustix::fs::statvfs(it).ok());
        disk.is_some_and(|disk| disk.f_bavail.saturating_mul(disk.f_frsize) / 1_000_000 < megabytes)
    }
}

/// Of a repository's mirror, and of its shelf of spares.
pub(crate) fn folder_name(repo: &Repo) -> String {
    Digest::of(&repo.to_string()).to_string()
}

/// A folder that is not there is empty.
pub(crate) fn entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let entries = found(std::fs::read_dir(folder))?.into_iter().flatten();
    entries.map(|entry| Ok(entry?.path())).collect()
}

pub(crate) fn found<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(None)
        }
        result => result.map(Some),
    }
}

pub(crate) fn age(path: &Path) -> Option<Duration> {
    path.metadata().ok()?.modified().ok()?.elapsed().ok()
}
