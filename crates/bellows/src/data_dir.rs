//! The data folder: private to its owner, and locked by whoever works in it.

use std::fs::{self, DirBuilder, File, TryLockError};
use std::io::Write;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

/// Where the daemon keeps the token that it made, for the commands that are its clients.
pub const ADMIN_TOKEN_FILE: &str = "admin-token";

pub struct DataDir(PathBuf);

impl DataDir {
    pub fn open(path: PathBuf) -> Result<Self> {
        let made = DirBuilder::new().recursive(true).mode(0o700).create(&path);
        made.with_context(|| format!("cannot make the data folder {}", path.display()))?;
        Ok(Self(path.canonicalize()?))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// The private cluster's folder.
    pub fn postgres(&self) -> PathBuf {
        self.0.join("postgres")
    }

    /// `None` if another process holds it. The lock ends with its holder, however that ends.
    pub fn try_lock(&self, name: &str) -> Result<Option<File>> {
        let path = self.0.join(format!("{name}.lock"));
        let file =
            File::create(&path).with_context(|| format!("cannot write {}", path.display()))?;
        match file.try_lock() {
            Ok(()) => Ok(Some(file)),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error.into()),
        }
    }

    /// A random value that is made once, and kept in a file that only its owner can read.
    pub fn lasting_value(&self, name: &str) -> Result<String> {
        let path = self.0.join(name);
        if !path.exists() {
            let mut file = tempfile::NamedTempFile::new_in(&self.0)?;
            writeln!(file, "{}", bellows_web::new_secret())?;
            file.as_file().sync_all()?;
            // Another process may have got there first, and then its value stands.
            let _ = file.persist_noclobber(&path);
        }
        let value =
            fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()))?;
        anyhow::ensure!(!value.trim().is_empty(), "{} is empty; delete it", path.display());
        Ok(value.trim().to_owned())
    }
}
