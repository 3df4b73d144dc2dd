//! The user's own repository.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use bellows_core::ids::{Branch, Sha};
use rustix::fs::{AtFlags, Gid, Uid, chownat};
use walkdir::cursor::{Cursor, Dir};
use walkdir::os::unix::MetadataExt as _;

use crate::command::{Git, sha, text};
use crate::files::blocking;
use crate::{GitError, Result};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Local {
    pub root: PathBuf,
    /// `None` when HEAD is detached.
    pub branch: Option<Branch>,
    pub head: Sha,
}

impl Local {
    /// Finds the repository that `cwd` is in.
    pub async fn discover(cwd: impl AsRef<Path>) -> Result<Self> {
        let cwd = cwd.as_ref();
        let found = Git::new(cwd, "rev-parse").arg("--show-toplevel").output().await?;
        if !found.succeeded() {
            return Err(GitError::Failed(format!(
                "{} is not in a git repository with working files ({})",
                cwd.display(),
                found.stderr
            )));
        }
        let root = path(&found.stdout).to_owned();

        let head = Git::new(&root, "rev-parse").args(["--quiet", "--verify", "HEAD^{commit}"]);
        let Some(head) = head.optional().await? else {
            return Err(GitError::Failed(format!(
                "the repository at {} has no commit yet: make one first",
                root.display()
            )));
        };
        let name = Git::new(&root, "symbolic-ref").args(["--quiet", "HEAD"]).optional().await?;
        let branch = name
            .as_deref()
            .and_then(|name| name.trim_ascii().strip_prefix(b"refs/heads/"))
            .map(|name| Branch::new(text(name)));
        Ok(Self { root, branch, head: sha(&head)? })
    }
}

/// Gives what root has just written in another user's repository to that user, whose own git could
/// otherwise no longer write there.
pub(crate) async fn return_to_owner(repository: &Path) -> Result<()> {
    blocking(&git_dir(repository).await?, |git_dir| {
        let owner = git_dir.metadata()?;
        if owner.uid() == 0 {
            return Ok(());
        }
        let (uid, gid) = (Some(Uid::from_raw(owner.uid())), Some(Gid::from_raw(owner.gid())));
        for written in ["objects", "refs", "logs", "lfs"] {
            let walk = Cursor::builder().follow_root_links(false);
            let mut walk = walk.build_at(Dir::open(git_dir)?, written);
            while let Some(entry) = walk.next() {
                let Ok(entry) = entry else { continue };
                // By its open folder, since the owner may turn any part of its path into a link.
                let Some(folder) = entry.parent() else { continue };
                let name = entry.dir_entry().file_name();
                let found = folder.symlink_metadata(name)?;
                // A file with a second name was not written just now, and may be anyone's.
                if found.uid() == 0 && (found.is_dir() || found.nlink() == 1) {
                    chownat(folder, name, uid, gid, AtFlags::SYMLINK_NOFOLLOW)?;
                }
            }
        }
        Ok(())
    })
    .await
}

/// The one that all of a repository's worktrees share.
pub(crate) async fn git_dir(repository: &Path) -> Result<PathBuf> {
    let options = ["--path-format=absolute", "--git-common-dir"];
    Ok(path(&Git::new(repository, "rev-parse").args(options).run().await?).to_owned())
}

fn path(line: &[u8]) -> &Path {
    Path::new(OsStr::from_bytes(line.trim_suffix(b"\n")))
}
