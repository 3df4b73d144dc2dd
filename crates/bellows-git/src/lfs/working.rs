//! Large files in a checkout: content on disk, and pointers in the index.

use std::collections::{BTreeSet, HashSet};
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use super::pointer::{MAX_POINTER_BYTES, VERSION};
use super::{Pointer, Store};
use crate::checkout::Entry;
use crate::command::records;
use crate::error::At;
use crate::files::blocking;
use crate::{Checkout, EntryKind, Remote, Result};

/// In the own directory: the paths whose content stands in for a pointer.
pub(crate) const LARGE: &str = "large";
/// In the own directory: the attributes that say which paths those are.
const RULES: &str = "large-attributes";

type Paths = BTreeSet<Vec<u8>>;

impl Checkout {
    /// Gives their content to the pointers that `attributes` put under LFS.
    pub(crate) async fn hydrate_large(
        &self,
        remote: &Remote,
        attributes: &str,
        entries: &[Entry],
    ) -> Result<()> {
        let paths: Vec<_> = entries.iter().map(|entry| entry.path.clone()).collect();
        let large = self.under_lfs(attributes, &paths).await?;
        let pointers = self.indexed_pointers(&large).await?;
        if pointers.is_empty() {
            return Ok(());
        }
        let wanted = pointers.iter().map(|(_, pointer)| pointer.clone()).collect();
        self.mirror.download(remote, wanted).await?;
        self.note_large(pointers.into_iter().map(|(path, _)| path).collect())?;
        self.fill_large().await?;
        self.publish(&self.head()?).await
    }

    /// Puts stored content in place of the pointers that git has written. Edits are kept.
    pub(crate) async fn fill_large(&self) -> Result<()> {
        let store = self.mirror.lfs();
        for (path, pointer) in self.indexed_pointers(&self.large()).await? {
            if let Some(file) = self.plain_file(&path)
                && store.has(&pointer)
                && pointer_text(&file)
                    .is_some_and(|it| Pointer::parse(&it).as_ref() == Some(&pointer))
            {
                let store = store.clone();
                blocking(&file, move |file| fill(file, &store, &pointer)).await?;
            }
        }
        Ok(())
    }

    /// The large files whose content is what the index points to. To git they look changed.
    pub(crate) async fn intact_large(&self) -> Result<HashSet<Vec<u8>>> {
        let mut intact = HashSet::new();
        for (path, pointer) in self.indexed_pointers(&self.large()).await? {
            let Some(file) = self.plain_file(&path) else { continue };
            if blocking(&file, |file| Pointer::of(File::open(file)?, io::sink())).await? == pointer
            {
                intact.insert(path);
            }
        }
        Ok(intact)
    }

    /// Stages a pointer for each of `paths` that is under LFS, and gives back the others.
    pub(crate) async fn stage_large(
        &self,
        attributes: &str,
        mut paths: Vec<Vec<u8>>,
    ) -> Result<Vec<Vec<u8>>> {
        let (mut staged, mut entries) = (Paths::new(), Vec::new());
        for path in self.under_lfs(attributes, &paths).await? {
            let Some(file) = self.plain_file(&path) else { continue };
            let found = file.metadata().at(&file)?;
            if found.len() == 0 || pointer_text(&file).is_some() {
                continue;
            }
            let pointer = self.mirror.lfs().add_file(&file).await?;
            let blob = self.mirror.git("hash-object").args(["-w", "--stdin"]);
            let blob = blob.input(pointer.to_string()).sha().await?;
            let mode = if found.permissions().mode() & 0o100 == 0 { "100644" } else { "100755" };
            entries.push([format!("{mode} {blob}\t").as_bytes(), &path].concat());
            staged.insert(path);
        }
        if !staged.is_empty() {
            self.update_index(&["--index-info"], entries).await?;
            paths.retain(|path| !staged.contains(path));
            self.note_large(&self.large() | &staged)?;
        }
        Ok(paths)
    }

    /// Keeps an agent's `git status` from listing every large file as changed.
    pub(crate) async fn hide_large(&self, index: &Path) -> Result<()> {
        let pointers = self.indexed_pointers(&self.large()).await?;
        if !pointers.is_empty() {
            let paths: Vec<_> = pointers.into_iter().map(|(path, _)| path).collect();
            let mark = self.git("update-index").args(["-z", "--assume-unchanged", "--stdin"]);
            mark.env("GIT_INDEX_FILE", index).records(paths).run().await?;
        }
        Ok(())
    }

    /// Asked in the mirror, where there is no working `.gitattributes` for git to read as well.
    async fn under_lfs(&self, attributes: &str, paths: &[Vec<u8>]) -> Result<Paths> {
        if !super::is_used_by(attributes) {
            return Ok(Paths::new());
        }
        self.note(RULES, attributes)?;
        let check = self.mirror.git("check-attr").args(["-z", "--stdin", "filter"]);
        let check = check.setting("core.attributesFile", self.own.join(RULES));
        let answer = check.records(paths).run().await?;
        let answer: Vec<_> = records(&answer).collect();
        let triples = answer.as_chunks().0.iter();
        Ok(triples
            .filter(|[_, _, value]| *value == b"lfs")
            .map(|[path, ..]| path.to_vec())
            .collect())
    }

    async fn indexed_pointers(&self, paths: &Paths) -> Result<Vec<(Vec<u8>, Pointer)>> {
        if paths.is_empty() {
            return Ok(Vec::new());
        }
        let mut entries = self.entries().await?;
        entries.retain(|entry| entry.kind == EntryKind::File && paths.contains(&entry.path));
        let ids: Vec<_> = entries.iter().map(|entry| entry.id.to_string()).collect();
        let pointers = self.mirror.pointers(&ids).await?;
        let found = entries.into_iter();
        Ok(found.filter_map(|it| Some((it.path, pointers.get(it.id.as_str())?.clone()))).collect())
    }

    fn large(&self) -> Paths {
        records(&fs::read(self.own.join(LARGE)).unwrap_or_default()).map(<[u8]>::to_vec).collect()
    }

    fn note_large(&self, paths: Paths) -> Result<()> {
        self.note(LARGE, Vec::from_iter(paths.into_iter().flat_map(|it| it.into_iter().chain([0]))))
    }

    fn plain_file(&self, path: &[u8]) -> Option<PathBuf> {
        self.unlinked(OsStr::from_bytes(path)).filter(|path| path.is_file())
    }
}

/// Also that of a pointer with conflict markers in it, which must stay where checks can see them.
fn pointer_text(file: &Path) -> Option<Vec<u8>> {
    file.metadata().ok().filter(|found| found.len() < MAX_POINTER_BYTES)?;
    fs::read(file).ok().filter(|content| content.starts_with(VERSION.as_bytes()))
}

/// By a rename from outside, since half a file would later be taken for a builder's work.
fn fill(file: &Path, store: &Store, pointer: &Pointer) -> io::Result<()> {
    let copy = store.scratch_file()?;
    fs::copy(store.path(pointer), copy.path())?;
    copy.as_file().set_permissions(file.metadata()?.permissions())?;
    copy.persist(file)?;
    Ok(())
}
