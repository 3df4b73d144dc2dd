//! What changed between two commits. The mirror has no attributes, so none can hide a change.

use bellows_core::diff::{Diff, FileChange, FileDiff, Line};
use bellows_core::ids::{Digest, Sha};
use bellows_core::policy::{PathChange, PathChangeKind};

use crate::command::{End, Git, MIB, take_until, text};
use crate::tree::blobs;
use crate::{EntryKind, GitError, Mirror, Result};

/// The most that the changed files may weigh together, each counted at its larger version.
pub const MAX_DIFF_BYTES: usize = 64 * MIB;
/// The most lines that a diff may have, context included.
pub const MAX_DIFF_LINES: usize = 1_000_000;

/// One record of git's raw diff format, which gives paths unquoted.
pub(crate) struct Change<'a> {
    pub old: Side<'a>,
    pub new: Side<'a>,
    pub status: u8,
}

pub(crate) struct Side<'a> {
    pub path: &'a [u8],
    /// `None` where this side has no such path.
    pub kind: Option<EntryKind>,
    is_folder: bool,
    id: &'a [u8],
}

impl Mirror {
    /// Every changed line, those of binary files too. Past [`MAX_DIFF_BYTES`] or
    /// [`MAX_DIFF_LINES`] it is `TooLarge`.
    pub async fn diff(&self, from: &Sha, to: &Sha) -> Result<Diff> {
        let raw = self.diff_tree(from, to, &["--raw", "-z"]).run().await?;
        let changes = changes(&raw)?;
        if changes.is_empty() {
            return Ok(Diff { files: Vec::new() });
        }
        self.weigh(&changes).await?;
        let patch = self.diff_tree(from, to, &["--patch", "--text"]).run();
        let (binary, patch) = tokio::try_join!(self.binary(&changes), patch)?;
        let mut files: Vec<_> = changes.iter().zip(binary).map(|(c, b)| c.file(b)).collect();

        let lines = patch.split(|&byte| byte == b'\n');
        if lines.clone().nth(MAX_DIFF_LINES).is_some() {
            let message = format!("the diff has more than the limit of {MAX_DIFF_LINES} lines");
            return Err(GitError::TooLarge(message));
        }
        // Sections come in the order of the records. A change of type has two: out, then in.
        let owners = changes.iter().enumerate().flat_map(|(index, change)| {
            std::iter::repeat_n(index, if change.changes_type() { 2 } else { 1 })
        });
        fill(&mut files, owners, lines).ok_or_else(|| GitError::unreadable("a patch"))?;
        Ok(Diff { files })
    }

    /// The files that differ, and the folders that only one of the two commits has.
    pub async fn changed_paths(&self, from: &Sha, to: &Sha) -> Result<Vec<PathChange>> {
        if from == to {
            return Ok(Vec::new());
        }
        let raw = self.diff_tree(from, to, &["--raw", "-z", "-t", "--no-renames"]).run().await?;
        Ok(changes(&raw)?.iter().filter_map(Change::of_path).collect())
    }

    /// A summary and the patch, for a prompt. Binary files are only named. Past `max_bytes` it is
    /// cut, and a note is added that says so.
    pub async fn patch(&self, from: &Sha, to: &Sha, max_bytes: usize) -> Result<String> {
        let patch = self.diff_tree(from, to, &["--stat=200", "--patch"]).limit(max_bytes);
        let output = patch.output().await?;
        let cut = matches!(output.end, End::Cut);
        let mut patch = text(&if cut { output.stdout } else { output.success()? });
        if cut || patch.len() > max_bytes {
            let fits = &patch[..patch.floor_char_boundary(max_bytes)];
            patch.truncate(fits.rfind('\n').map_or(0, |end| end + 1));
            patch +=
                &format!("[The diff is cut here. See all of it with `git diff {from} {to}`.]\n");
        }
        Ok(patch)
    }

    /// Equal for two changes that differ only in their line numbers. White space counts.
    pub async fn patch_id(&self, from: &Sha, to: &Sha) -> Result<Digest> {
        let patch = self.diff_tree(from, to, &["--patch", "--full-index"]).run().await?;
        let id = self.ask("patch-id").arg("--verbatim").input(patch).run().await?;
        Ok(Digest::of(&text(&id)))
    }

    fn diff_tree(&self, from: &Sha, to: &Sha, format: &[&str]) -> Git {
        self.ask("diff-tree")
            .args(["-r", "--find-renames", "--ignore-submodules=none"])
            .args(format)
            .args([from.as_str(), to.as_str()])
    }

    /// Refuses a heavy change from the sizes alone, before any content is compared.
    async fn weigh(&self, changes: &[Change<'_>]) -> Result<()> {
        let edited = changes.iter().filter(|change| change.old.id != change.new.id);
        let ids = edited.flat_map(|change| [change.old.id, change.new.id]);
        let sizes = self.git("cat-file").args(["--batch-check=%(objectsize)", "--buffer", "-z"]);
        let sizes = text(&sizes.records(ids).run().await?);
        // An absent side, or a submodule, is reported as missing and weighs nothing.
        let sizes: Vec<usize> = sizes.lines().map(|size| size.parse().unwrap_or(0)).collect();
        let weight: usize = sizes.chunks(2).filter_map(|sides| sides.iter().max()).sum();
        if weight > MAX_DIFF_BYTES {
            return Err(GitError::TooLarge(format!(
                "the changed files hold {} MiB, more than the limit of {} MiB",
                weight.div_ceil(MIB),
                MAX_DIFF_BYTES / MIB
            )));
        }
        Ok(())
    }

    /// For each change, whether it brings new content that has a NUL byte.
    async fn binary(&self, changes: &[Change<'_>]) -> Result<Vec<bool>> {
        let edited = changes.iter().filter(|change| change.has_new_content());
        let ids: Vec<_> = edited.map(|change| text(change.new.id)).collect();
        let batch = self.objects(&ids, 2 * MAX_DIFF_BYTES).await?;
        let mut contents = blobs(&batch, &ids)?.into_iter();
        let mut next_has_nul = || contents.next().flatten().is_some_and(|blob| blob.contains(&0));
        Ok(changes.iter().map(|change| change.has_new_content() && next_has_nul()).collect())
    }
}

impl Change<'_> {
    fn has_new_content(&self) -> bool {
        self.old.id != self.new.id && self.new.kind == Some(EntryKind::File)
    }

    fn changes_type(&self) -> bool {
        self.old.kind.zip(self.new.kind).is_some_and(|(old, new)| old != new)
    }

    fn of_path(&self) -> Option<PathChange> {
        let mut kinds = [self.old.kind, self.new.kind].into_iter().flatten();
        let kind = match self.status {
            _ if kinds.any(|kind| kind != EntryKind::File) => PathChangeKind::Redirected,
            b'A' => PathChangeKind::Added,
            b'D' => PathChangeKind::Removed,
            _ if self.new.is_folder => return None,
            _ => PathChangeKind::Edited,
        };
        Some(PathChange { path: text(self.new.path), kind })
    }

    fn file(&self, binary: bool) -> FileDiff {
        FileDiff {
            path: text(self.new.path),
            change: match self.status {
                b'A' => FileChange::Added,
                b'D' => FileChange::Deleted,
                b'R' => FileChange::Renamed { from: text(self.old.path) },
                _ => FileChange::Modified,
            },
            binary,
            added: Vec::new(),
            removed: Vec::new(),
            hunks: Vec::new(),
        }
    }
}

/// Reads the output of `--raw -z`.
pub(crate) fn changes(mut raw: &[u8]) -> Result<Vec<Change<'_>>> {
    let mut changes = Vec::new();
    while !raw.is_empty() {
        changes.push(take_change(&mut raw).ok_or_else(|| GitError::unreadable("a change"))?);
    }
    Ok(changes)
}

fn take_change<'a>(raw: &mut &'a [u8]) -> Option<Change<'a>> {
    let header = take_until(raw, 0)?.strip_prefix(b":")?;
    let fields: Vec<_> = header.split(|&byte| byte == b' ').collect();
    let [old_mode, new_mode, old_id, new_id, &[status, ..]] = fields[..] else {
        return None;
    };
    let old_path = take_until(raw, 0)?;
    let new_path = if status == b'R' { take_until(raw, 0)? } else { old_path };
    let side = |path, mode: &[u8], id| Side {
        path,
        kind: (mode != b"000000").then(|| EntryKind::of(mode)),
        is_folder: mode == b"040000",
        id,
    };
    Some(Change {
        old: side(old_path, old_mode, old_id),
        new: side(new_path, new_mode, new_id),
        status,
    })
}

/// Hands a patch's lines to their files. `owners` gives the index of each section's file.
fn fill<'a>(
    files: &mut [FileDiff],
    mut owners: impl Iterator<Item = usize>,
    lines: impl Iterator<Item = &'a [u8]>,
) -> Option<()> {
    let mut owner = 0;
    // The next line numbers on the old and new side, once past a section's header.
    let mut position = None;
    for line in lines {
        match (line, &mut position) {
            _ if line.starts_with(b"diff --git ") => {
                owner = owners.next()?;
                position = None;
            }
            ([b'@', ..], _) => {
                let header = text(line);
                let mut ranges = header.split(' ').skip(1).map(range);
                let ((old, _), (new, count)) = (ranges.next()??, ranges.next()??);
                if count > 0 {
                    files.get_mut(owner)?.hunks.push(new..=new + count - 1);
                }
                position = Some((old, new));
            }
            ([b'-', content @ ..], Some((old, _))) => {
                files.get_mut(owner)?.removed.push(numbered(old, content));
            }
            ([b'+', content @ ..], Some((_, new))) => {
                files.get_mut(owner)?.added.push(numbered(new, content));
            }
            ([b' ', ..], Some((old, new))) => {
                *old += 1;
                *new += 1;
            }
            _ => {}
        }
    }
    owners.next().is_none().then_some(())
}

/// The start and the length in `-12,3` or `+7`.
fn range(field: &str) -> Option<(u32, u32)> {
    let field = field.get(1..)?;
    let (start, count) = field.split_once(',').unwrap_or((field, "1"));
    Some((start.parse().ok()?, count.parse().ok()?))
}

fn numbered(next: &mut u32, mut content: &[u8]) -> Line {
    let number = std::mem::replace(next, *next + 1);
    if number == 1 {
        content = content.trim_prefix("\u{feff}".as_bytes());
    }
    Line { number, text: text(content.trim_suffix(b"\r")) }
}
