//! Reading the files of a commit, with no checkout.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use bellows_core::ids::Sha;

use crate::command::{End, MIB, records, sha, take_until, text};
use crate::{GitError, Mirror, Result};

/// The most that one [`Mirror::read`] takes in, over all its files.
pub const MAX_READ_BYTES: usize = 16 * MIB;
const MAX_HITS: usize = 1000;
const MAX_HIT_CHARS: usize = 300;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TreeEntry {
    pub path: String,
    pub kind: EntryKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EntryKind {
    File,
    Symlink,
    Submodule,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hit {
    pub path: String,
    pub line: u32,
    /// The line's first 300 characters.
    pub text: String,
}

impl EntryKind {
    pub(crate) fn of(mode: &[u8]) -> Self {
        match mode {
            b"120000" => Self::Symlink,
            b"160000" => Self::Submodule,
            _ => Self::File,
        }
    }
}

impl Mirror {
    /// Every path in a commit, folders aside.
    pub async fn paths(&self, commit: &Sha) -> Result<Vec<TreeEntry>> {
        Ok(self.listing(commit).await?.to_vec())
    }

    pub(crate) async fn listing(&self, commit: &Sha) -> Result<Arc<[TreeEntry]>> {
        if let Some(known) = self.listings.get(commit) {
            return Ok(known);
        }
        let listing = self.git("ls-tree").args(["-r", "-z", commit.as_str()]).run().await?;
        let entry = |mut record| {
            let kind = EntryKind::of(take_until(&mut record, b' ')?);
            take_until(&mut record, b'\t')?;
            Some(TreeEntry { path: text(record), kind })
        };
        let entries: Option<Arc<_>> = records(&listing).map(entry).collect();
        let entries = entries.ok_or_else(|| GitError::unreadable("a tree"))?;
        self.listings.insert(commit.clone(), entries.clone());
        Ok(entries)
    }

    /// The text of those `paths` that are files, or links to files inside the commit.
    pub async fn read(&self, commit: &Sha, paths: &[String]) -> Result<BTreeMap<String, String>> {
        let listing = self.listing(commit).await?;
        let listed: HashSet<_> = listing.iter().map(|entry| Path::new(&entry.path)).collect();
        // A folder on the way is listed only if it is a link.
        let may_exist = |path: &str| Path::new(path).ancestors().any(|it| listed.contains(it));
        let paths: Vec<_> = paths.iter().filter(|path| is_plain(path) && may_exist(path)).collect();
        if paths.is_empty() {
            return Ok(BTreeMap::new());
        }
        let names: Vec<_> = paths.iter().map(|path| format!("{commit}:{path}")).collect();
        let batch = self.objects(&names, MAX_READ_BYTES).await?;
        let files = paths.into_iter().zip(blobs(&batch, &names)?);
        let files: BTreeMap<_, _> =
            files.filter_map(|(path, blob)| Some((path.clone(), text(blob?)))).collect();
        // Otherwise a commit that was lost since its listing would read as one without a policy.
        if files.len() < names.len() {
            self.require(commit).await?;
        }
        Ok(files)
    }

    /// Lines of text files that hold any of `terms` literally: the first 20 of each file, and at
    /// most 1,000 in all.
    pub async fn grep(&self, commit: &Sha, terms: &[String]) -> Result<Vec<Hit>> {
        let is_searchable = |term: &&str| !term.is_empty() && !term.contains(['\n', '\r', '\0']);
        let terms: Vec<_> = terms.iter().map(String::as_str).filter(is_searchable).collect();
        if terms.is_empty() {
            return Ok(Vec::new());
        }
        let grep = self.git("grep").args(["-I", "-n", "-z", "-F", "--max-count=20", "-f", "-"]);
        let grep = grep.arg(commit.as_str()).input(terms.join("\n")).limit(MAX_READ_BYTES);
        let output = grep.output().await?;
        let found = match output.end {
            End::Exited(1) | End::Cut => output.stdout,
            _ => output.success()?,
        };
        let mut rest = found.as_slice();
        Ok(std::iter::from_fn(|| take_hit(&mut rest)).take(MAX_HITS).collect())
    }

    pub async fn has(&self, commit: &Sha) -> bool {
        self.require(commit).await.is_ok()
    }

    /// Fails unless the mirror has this commit.
    pub(crate) async fn require(&self, commit: &Sha) -> Result<()> {
        self.tree_of(commit).await.map(drop)
    }

    pub(crate) async fn tree_of(&self, commit: &Sha) -> Result<Sha> {
        let (folder, file) = commit.as_str().split_at(2);
        let ask = self.ask_about(&format!("objects/{folder}/{file}"), "objects/pack", "rev-parse");
        let name = format!("{commit}^{{commit}}^{{tree}}");
        let tree = ask.args(["--quiet", "--verify", &name]).optional().await?;
        sha(&tree.ok_or_else(|| GitError::Failed(format!("the mirror lacks commit {commit}")))?)
    }

    /// The named objects, for [`blobs`] to take apart.
    pub(crate) async fn objects(&self, names: &[String], limit: usize) -> Result<Vec<u8>> {
        if names.is_empty() {
            return Ok(Vec::new());
        }
        let format = "--batch=%(objecttype) %(objectsize)";
        let batch = self.ask("cat-file").args([format, "--follow-symlinks", "--buffer", "-z"]);
        batch.records(names).limit(limit).run().await
    }
}

/// For each of `names`, its content if it is a blob.
pub(crate) fn blobs<'a>(mut batch: &'a [u8], names: &[String]) -> Result<Vec<Option<&'a [u8]>>> {
    let take = |name| {
        if let Some(rest) = batch.strip_prefix(format!("{name} missing\n").as_bytes()) {
            batch = rest;
            return Some(None);
        }
        let header = text(take_until(&mut batch, b'\n')?);
        if header.ends_with(" submodule") {
            return Some(None);
        }
        let (kind, size) = header.split_once(' ')?;
        let (content, rest) = batch.split_at_checked(size.parse().ok()?)?;
        batch = rest.strip_prefix(b"\n")?;
        Some((kind == "blob").then_some(content))
    };
    let blobs: Option<_> = names.iter().map(take).collect();
    blobs.ok_or_else(|| GitError::unreadable("an object"))
}

/// Whether a commit could hold this path. Git fails a whole batch on some that it could not.
fn is_plain(path: &str) -> bool {
    !path.contains('\0') && path.split('/').all(|part| !matches!(part, "" | "." | ".."))
}

fn take_hit(rest: &mut &[u8]) -> Option<Hit> {
    take_until(rest, b':')?;
    let path = text(take_until(rest, 0)?);
    let line = text(take_until(rest, 0)?).parse().ok()?;
    let whole = text(take_until(rest, b'\n')?.trim_ascii_end());
    Some(Hit { path, line, text: whole.chars().take(MAX_HIT_CHARS).collect() })
}
