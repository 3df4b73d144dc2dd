//! A folder of working files.
//!
//! Each has two small git directories inside the mirror, both on the mirror's objects. Bellows
//! works through the *own* one. The folder's `.git` file names the *view*, which Bellows writes and
//! never reads, so nothing that an agent does with git reaches it. Checkouts share no metadata,
//! and so never wait for each other.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::fs;
use std::io::{self, ErrorKind};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use bellows_core::ids::{Digest, Sha};

use crate::attributes::NO_REWRITING;
use crate::command::{Git, records, sha, take_until, text};
use crate::error::At;
use crate::files::{self, Turn, blocking, replace};
use crate::lfs::LARGE;
use crate::{EntryKind, GitError, Mirror, Result};

/// In the own directory: when the folder was made, to know it even without its `.git` file.
const BORN: &str = "born";
/// In the own directory: the base whose merge the files are in the middle of.
const MERGING: &str = "merging";

#[derive(Clone, Debug)]
pub struct Checkout {
    pub(crate) mirror: Mirror,
    dir: PathBuf,
    pub(crate) own: PathBuf,
    pub(crate) view: PathBuf,
}

/// A path in the index.
pub(crate) struct Entry {
    pub kind: EntryKind,
    pub id: Sha,
    pub path: Vec<u8>,
}

impl Checkout {
    pub fn path(&self) -> &Path {
        &self.dir
    }

    /// The folders that `git status`, `diff` and `log` must be able to read, besides [`path`].
    /// They hold no remote, token or other checkout's metadata.
    ///
    /// [`path`]: Self::path
    pub fn readable(&self) -> Vec<PathBuf> {
        vec![self.view.clone(), self.mirror.join("objects")]
    }

    /// Tracked files whose content or mode is no longer the commit's.
    pub async fn changed_tracked_files(&self) -> Result<Vec<String>> {
        let _turn = self.turn().await?;
        // Looking for changes inside a submodule would run git there, under its own config.
        let options = ["--name-only", "-z", "--no-renames", "--ignore-submodules=dirty"];
        let names = self.git("diff").args(options).args(["HEAD", "--"]).run().await?;
        let intact = self.intact_large().await?;
        Ok(records(&names).filter(|name| !intact.contains(*name)).map(text).collect())
    }

    /// Files that are neither tracked nor ignored. A nested repository is one entry, `folder/`.
    pub async fn untracked_files(&self) -> Result<Vec<String>> {
        Ok(records(&self.untracked().await?).map(text).collect())
    }

    /// Makes the tracked files those of `commit`, and keeps all others.
    pub async fn move_to(&self, commit: &Sha) -> Result<()> {
        let _turn = self.turn().await?;
        if self.head()? == *commit {
            return Ok(());
        }
        self.read_tree(commit).await?;
        self.fill_large().await?;
        self.set_head(commit)?;
        self.publish(commit).await
    }

    /// Writes `paths` as they are in another commit. Those that it lacks are left alone.
    pub async fn overlay(&self, from: &Sha, paths: &[String]) -> Result<()> {
        let wanted: HashSet<_> = paths.iter().collect();
        let listing = self.mirror.listing(from).await?;
        let found: Vec<_> =
            listing.iter().map(|entry| &entry.path).filter(|path| wanted.contains(path)).collect();
        if found.is_empty() {
            return Ok(());
        }
        let _turn = self.turn().await?;
        let options = ["--quiet", "--pathspec-from-file=-", "--pathspec-file-nul"];
        let write = self.git("checkout").args(options).arg(from.as_str());
        write.records(found).run().await?;
        self.publish(&self.head()?).await
    }

    /// Replaces the files with the merge of `base` into the commit, conflict markers included, and
    /// gives the paths in conflict. Asked again before a commit, it keeps the work done since.
    pub async fn start_merge(&self, base: &Sha) -> Result<Vec<String>> {
        let _turn = self.turn().await?;
        let head = self.head()?;
        let merged = self.mirror.merge_trees(&head, base).await?;
        if !self.noted(MERGING, base.as_str()) {
            self.write_files(&merged.tree).await?;
            self.publish(&head).await?;
            self.note(MERGING, base.as_str())?;
        }
        Ok(merged.conflicts.unwrap_or_default())
    }

    pub(crate) async fn locate(mirror: &Mirror, dir: &Path) -> Result<Self> {
        let dir = blocking(dir, |dir| {
            let dir = std::path::absolute(dir)?;
            let (parent, name) =
                dir.parent().zip(dir.file_name()).ok_or(ErrorKind::InvalidInput)?;
            fs::create_dir_all(parent)?;
            Ok(parent.canonicalize()?.join(name))
        })
        .await?;
        let own = mirror.join("checkouts").join(Digest::of(&dir.as_os_str()).as_str());
        Ok(Self { mirror: mirror.clone(), dir, view: own.with_extension("view"), own })
    }

    pub(crate) async fn turn(&self) -> Result<Turn> {
        fs::create_dir_all(&self.own).at(&self.own)?;
        Turn::take(&self.own).await
    }

    pub(crate) async fn create(&self, commit: &Sha) -> Result<()> {
        // The index marks a checkout as whole: it goes first, and git writes it after the files.
        for stale in [&self.own.join("index"), &self.own.join(LARGE), &self.dir] {
            blocking(stale, files::remove).await?;
        }
        for folder in [&self.dir, &self.own.join("refs")] {
            fs::create_dir_all(folder).at(folder)?;
        }
        self.note(BORN, self.born().unwrap_or_default())?;
        self.set_attributes(NO_REWRITING)?;
        self.set_head(commit)?;
        self.read_tree(commit).await?;
        self.publish(commit).await
    }

    /// Makes the files those of `commit`, ignored ones aside.
    pub(crate) async fn switch(&self, commit: &Sha) -> Result<()> {
        self.set_attributes(NO_REWRITING)?;
        self.write_files(commit).await?;
        self.set_head(commit)?;
        self.publish(commit).await
    }

    /// The commit of a checkout whose folder and metadata are both sound.
    pub(crate) async fn healthy_head(&self) -> Result<Option<Sha>> {
        let is_sound = self.is_there() && self.git("write-tree").output().await?.succeeded();
        Ok(self.head().ok().filter(|_| is_sound))
    }

    pub(crate) fn is_there(&self) -> bool {
        self.dir.symlink_metadata().is_ok_and(|found| found.is_dir())
            && (self.born().is_some_and(|born| self.noted(BORN, &born)) || self.points_to_view())
            && self.own.join("index").is_file()
    }

    /// Writes the view and the `.git` file anew, whatever was done to them.
    pub(crate) async fn publish(&self, head: &Sha) -> Result<()> {
        let (checkout, head) = (self.clone(), format!("{head}\n"));
        blocking(&self.view, move |view| {
            let Self { mirror, own, dir, .. } = &checkout;
            files::remove(view)?;
            fs::create_dir_all(view.join("refs"))?;
            replace(&view.join("HEAD"), head)?;
            replace(&view.join("objects/info/alternates"), path_line("", &mirror.join("objects")))?;
            replace(&view.join("info/attributes"), NO_REWRITING)?;
            copy_index(&own.join("index"), &view.join("index"))?;
            if mirror.join("shallow").exists() {
                fs::copy(mirror.join("shallow"), view.join("shallow"))?;
            }
            replace(&dir.join(".git"), path_line("gitdir: ", view))
        })
        .await?;
        self.hide_large(&self.view.join("index")).await
    }

    pub(crate) fn git(&self, subcommand: &'static str) -> Git {
        Git::new(&self.dir, subcommand)
            .env("GIT_DIR", &self.own)
            .env("GIT_WORK_TREE", &self.dir)
            .env("GIT_OBJECT_DIRECTORY", self.mirror.join("objects"))
            .in_background(self.mirror.is_background)
    }

    /// Has git look at the files now, so that it need not when someone waits.
    pub(crate) async fn refresh(&self) -> Result<()> {
        let _turn = self.turn().await?;
        self.git("update-index").args(["-q", "--ignore-submodules", "--refresh"]).run().await?;
        self.publish(&self.head()?).await
    }

    pub(crate) async fn untracked(&self) -> Result<Vec<u8>> {
        self.git("ls-files").args(["-z", "--others", "--exclude-standard"]).run().await
    }

    pub(crate) async fn entries(&self) -> Result<Vec<Entry>> {
        let listing = self.git("ls-files").args(["-z", "--stage"]).run().await?;
        let entry = |mut record| {
            let kind = EntryKind::of(take_until(&mut record, b' ')?);
            let id = sha(take_until(&mut record, b' ')?).ok()?;
            take_until(&mut record, b'\t')?;
            Some(Entry { kind, id, path: record.to_vec() })
        };
        let entries: Option<_> = records(&listing).map(entry).collect();
        entries.ok_or_else(|| GitError::unreadable("the index"))
    }

    /// A path in the folder that exists, with no link on the way that could lead out of it.
    pub(crate) fn unlinked(&self, path: &OsStr) -> Option<PathBuf> {
        let path = self.dir.join(path);
        path.canonicalize().ok().filter(|real| *real == path)
    }

    pub(crate) fn head(&self) -> Result<Sha> {
        let path = self.own.join("HEAD");
        sha(&fs::read(&path).at(&path)?)
    }

    /// Also ends any merge under way.
    pub(crate) fn set_head(&self, commit: &Sha) -> Result<()> {
        self.note(MERGING, "")?;
        self.note("HEAD.new", format!("{commit}\n"))?;
        fs::rename(self.own.join("HEAD.new"), self.own.join("HEAD")).at(&self.own)
    }

    pub(crate) fn set_attributes(&self, attributes: &str) -> Result<()> {
        self.note("info/attributes", attributes)
    }

    async fn write_files(&self, tree: &Sha) -> Result<()> {
        let write = async || {
            self.read_tree(tree).await?;
            self.git("clean").args(["--quiet", "-ffd"]).run().await
        };
        if write().await.is_err() {
            blocking(&self.dir, files::make_writable).await?;
            write().await?;
        }
        self.fill_large().await
    }

    async fn read_tree(&self, tree: &Sha) -> Result<()> {
        self.git("read-tree").args(["--reset", "-u", tree.as_str()]).run().await?;
        Ok(())
    }

    fn points_to_view(&self) -> bool {
        let (file, line) = (self.dir.join(".git"), path_line("gitdir: ", &self.view));
        file.symlink_metadata()
            .is_ok_and(|found| found.is_file() && found.len() == line.len() as u64)
            && fs::read(file).is_ok_and(|found| found == line)
    }

    /// `None` on a file system that keeps no time of birth.
    fn born(&self) -> Option<String> {
        let born = self.dir.symlink_metadata().ok()?.created().ok()?;
        Some(born.duration_since(std::time::UNIX_EPOCH).ok()?.as_nanos().to_string())
    }

    pub(crate) fn note(&self, name: &str, content: impl AsRef<[u8]>) -> Result<()> {
        let path = self.own.join(name);
        replace(&path, content).at(&path)
    }

    pub(crate) fn noted(&self, name: &str, content: &str) -> bool {
        fs::read_to_string(self.own.join(name)).is_ok_and(|found| found == content)
    }
}

fn path_line(label: &str, path: &Path) -> Vec<u8> {
    [label.as_bytes(), path.as_os_str().as_bytes(), b"\n"].concat()
}

/// Keeps the index's time, by which git knows the files that it must look into.
fn copy_index(from: &Path, to: &Path) -> io::Result<()> {
    fs::copy(from, to)?;
    fs::File::open(to)?.set_modified(from.metadata()?.modified()?)
}
