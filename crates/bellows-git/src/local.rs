//! The user's own repository.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, lchown};
use std::path::{Path, PathBuf};

use bellows_core::ids::{Branch, Sha};
use walkdir::WalkDir;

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
        let written = ["objects", "refs", "logs", "lfs"].map(|name| git_dir.join(name));
        let walks = written.map(|folder| WalkDir::new(folder).follow_root_links(false));
        for entry in walks.into_iter().flatten().flatten() {
            let found = entry.metadata()?;
            // A file with a second name was not written just now, and may be anyone's.
            if found.uid() == 0 && (found.is_dir() || found.nlink() == 1) {
                lchown(entry.path(), Some(owner.uid()), Some(owner.gid()))?;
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
    Path::new(OsStr::from_bytes(line.strip_suffix(b"\n").unwrap_or(line)))
}
