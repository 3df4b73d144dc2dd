//! Filling in what a commit only points to: submodules and large files.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use bellows_core::ids::{Digest, Sha};

use crate::checkout::Entry;
use crate::command::text;
use crate::files::{self, blocking};
use crate::submodules::Submodule;
use crate::{Checkout, EntryKind, GitError, Mirror, Remote, Result, TreeEntry, lfs};

/// How deep submodules may lie in each other.
pub const MAX_SUBMODULE_DEPTH: usize = 4;

impl Mirror {
    /// Whether [`Checkout::hydrate`] could have anything to do under this base.
    pub async fn needs_hydrating(&self, base: &Sha) -> Result<bool> {
        let is_submodule = |entry: &TreeEntry| entry.kind == EntryKind::Submodule;
        Ok(self.listing(base).await?.iter().any(is_submodule)
            || lfs::is_used_by(&self.attributes(base).await?))
    }
}

impl Checkout {
    /// Fills in submodules and Git LFS files. Safe to repeat, and one call of git without either.
    ///
    /// `base` alone says where submodules come from and which paths are under LFS, so a submodule
    /// that it lacks stays empty. A submodule gets plain files with no `.git`, and changes to them
    /// are never committed.
    pub async fn hydrate(&self, remote: &Remote, base: &Sha) -> Result<()> {
        self.hydrate_at(0, remote, base).await
    }

    async fn hydrate_at(&self, depth: usize, remote: &Remote, base: &Sha) -> Result<()> {
        let _turn = self.turn().await?;
        let mut entries = self.entries().await?;
        if entries.iter().any(|entry| entry.path.ends_with(b".gitattributes")) {
            let attributes = self.mirror.attributes(base).await?;
            self.hydrate_large(remote, &attributes, &entries).await?;
        }
        entries.retain(|entry| entry.kind == EntryKind::Submodule);
        if entries.is_empty() {
            return Ok(());
        }
        if depth == MAX_SUBMODULE_DEPTH {
            return Err(GitError::TooLarge(format!(
                "submodules are nested deeper than the limit of {MAX_SUBMODULE_DEPTH}"
            )));
        }
        let known = self.mirror.submodules(base).await?;
        for entry in &entries {
            if let Some(submodule) = known.get(&text(&entry.path)) {
                self.fill_submodule(depth, remote, submodule, entry).await?;
            }
        }
        Ok(())
    }

    async fn fill_submodule(
        &self,
        depth: usize,
        parent: &Remote,
        submodule: &Submodule,
        entry: &Entry,
    ) -> Result<()> {
        // A builder may have removed the folder, or put something else in its place.
        let dir = self.unlinked(OsStr::from_bytes(&entry.path)).filter(|dir| dir.is_dir());
        let Some(dir) = dir else { return Ok(()) };
        let filled = format!("submodule-{}", Digest::of(&entry.path));
        if self.noted(&filled, entry.id.as_str()) && !is_empty(&dir) {
            return Ok(());
        }
        self.note(&filled, "")?;

        let remote = submodule.remote(parent)?;
        let home = self.mirror.join("modules").join(Digest::of(&remote.url).as_str());
        let mirror = Mirror::open(home).await?;
        for commit in [&entry.id, &submodule.commit] {
            if !mirror.has(commit).await {
                let fetched = mirror.fetch_commit(&remote, commit).await;
                fetched.map_err(|error| error.about(&format!("submodule {}", submodule.path)))?;
            }
        }
        let inner = mirror.checkout(&dir, &entry.id).await?;
        Box::pin(inner.hydrate_at(depth + 1, &remote, &submodule.commit)).await?;
        for metadata in [&dir.join(".git"), &inner.view, &inner.own] {
            blocking(metadata, files::remove).await?;
        }
        self.note(&filled, entry.id.as_str())
    }
}

fn is_empty(dir: &Path) -> bool {
    fs::read_dir(dir).is_ok_and(|mut entries| entries.next().is_none())
}
