//! Runs' temporary folders, and turns. Both rest on file locks, which hold between Bellows'
//! processes and end with their holder.

use std::fs::{self, File, Permissions, TryLockError};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

const PREFIX: &str = "run-";
const TURN_POLL: Duration = Duration::from_millis(25);
/// Far longer than the moment between making a folder and locking it.
const SURELY_LOCKED: Duration = Duration::from_secs(60);

/// The sole use of whatever a folder stands for, until dropped.
#[derive(Debug)]
pub(crate) struct Turn {
    _lock: File,
}

impl Turn {
    pub async fn wait_for(folder: &Path) -> io::Result<Self> {
        loop {
            match Self::take(folder)? {
                Some(turn) => return Ok(turn),
                None => tokio::time::sleep(TURN_POLL).await,
            }
        }
    }

    fn take(folder: &Path) -> io::Result<Option<Self>> {
        let file = File::open(folder)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(Self { _lock: file })),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error),
        }
    }
}

/// A private folder that is removed when dropped, or by [`sweep`] after a crash.
#[derive(Debug)]
pub(crate) struct Temp {
    folder: PathBuf,
    _in_use: File,
}

impl Temp {
    pub fn new(scratch: &Path) -> io::Result<Self> {
        let private = Permissions::from_mode(0o700);
        let folder =
            tempfile::Builder::new().prefix(PREFIX).permissions(private).tempdir_in(scratch)?;
        let in_use = File::open(&folder)?;
        in_use.lock_shared()?;
        Ok(Self { folder: folder.keep(), _in_use: in_use })
    }

    pub fn path(&self) -> &Path {
        &self.folder
    }
}

impl Drop for Temp {
    fn drop(&mut self) {
        remove(&self.folder);
    }
}

fn remove(folder: &Path) {
    let removed = fs::remove_dir_all(folder).or_else(|_| {
        // A run may leave folders that are closed to their owner, as Go's module cache is.
        Command::new("chmod").args(["-R", "u+rwX"]).arg(folder).output()?;
        fs::remove_dir_all(folder)
    });
    if let Err(error) = removed {
        tracing::warn!(folder = %folder.display(), %error, "cannot remove a temporary folder");
    }
}

/// Removes the folders of runs whose Bellows was killed.
pub(crate) fn sweep(scratch: &Path) -> io::Result<()> {
    for entry in fs::read_dir(scratch)?.flatten() {
        let modified = entry.metadata().and_then(|metadata| metadata.modified());
        if entry.file_name().to_string_lossy().starts_with(PREFIX)
            && modified.is_ok_and(|time| time.elapsed().is_ok_and(|age| age > SURELY_LOCKED))
            && let Ok(Some(_unused)) = Turn::take(&entry.path())
        {
            remove(&entry.path());
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::time::SystemTime;

    use super::*;

    #[test]
    fn a_sweep_removes_only_abandoned_run_folders() {
        let scratch = tempfile::tempdir().unwrap();
        let live = Temp::new(scratch.path()).unwrap();
        let [abandoned, foreign] =
            ["run-abandoned", "foreign"].map(|name| scratch.path().join(name));
        for folder in [live.path(), &abandoned, &foreign] {
            fs::create_dir_all(folder).unwrap();
            File::open(folder).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
        }
        sweep(scratch.path()).unwrap();
        assert!(live.path().exists() && foreign.exists());
        assert!(!abandoned.exists());
    }
}
