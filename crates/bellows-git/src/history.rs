//! How commits relate, and making new ones from trees.

use bellows_core::ids::Sha;

use crate::command::{End, Git, records, sha, take_until, text};
use crate::{GitError, Mirror, Result};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CommitInfo {
    pub author_email: String,
    pub message: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Merge {
    Clean(Sha),
    /// The paths in conflict.
    Conflict(Vec<String>),
}

pub(crate) struct MergedTree {
    /// With markers in the files that conflict.
    pub tree: Sha,
    /// `None` for a clean merge. Some conflicts, such as a folder split in two, name no path.
    pub conflicts: Option<Vec<String>>,
}

impl Mirror {
    pub async fn merge_base(&self, a: &Sha, b: &Sha) -> Result<Sha> {
        match self.git("merge-base").args([a.as_str(), b.as_str()]).optional().await? {
            Some(base) => sha(&base),
            None => Err(GitError::Failed(format!(
                "{} and {} share no history (in a shallow clone, run `git fetch --unshallow`)",
                a.short(),
                b.short()
            ))),
        }
    }

    /// A commit counts as its own ancestor.
    pub async fn is_ancestor(&self, ancestor: &Sha, of: &Sha) -> Result<bool> {
        let ask = self.git("merge-base").args(["--is-ancestor", ancestor.as_str(), of.as_str()]);
        Ok(ask.optional().await?.is_some())
    }

    pub async fn same_tree(&self, a: &Sha, b: &Sha) -> Result<bool> {
        Ok(self.tree_of(a).await? == self.tree_of(b).await?)
    }

    /// The commits that `to` has and `from` lacks, oldest first.
    pub async fn commits(&self, from: &Sha, to: &Sha) -> Result<Vec<CommitInfo>> {
        let log = self.git("log").args(["-z", "--reverse", "--topo-order"]);
        let log = log.args(["--format=%ae%n%B", &format!("{from}..{to}")]).run().await?;
        let commit = |mut record| {
            Some(CommitInfo {
                author_email: text(take_until(&mut record, b'\n')?),
                message: text(record.trim_ascii_end()),
            })
        };
        let commits: Option<_> = records(&log).map(commit).collect();
        commits.ok_or_else(|| GitError::unreadable("a commit"))
    }

    /// Merges `base` into `head` with no checkout, and keeps the result as `refs/bellows/KEEP`.
    /// A head that already has the base is its own result.
    pub async fn merge(&self, head: &Sha, base: &Sha, message: &str, keep: &str) -> Result<Merge> {
        let commit = if self.is_ancestor(base, head).await? {
            head.clone()
        } else {
            let merged = self.merge_trees(head, base).await?;
            if let Some(paths) = merged.conflicts {
                return Ok(Merge::Conflict(paths));
            }
            self.commit_tree(&merged.tree, &[head, base], message).sha().await?
        };
        self.keep(keep, &commit).await?;
        Ok(Merge::Clean(commit))
    }

    /// A commit with the message and author of `original`, the files of `content`, and these
    /// parents, kept as `refs/bellows/KEEP`.
    pub async fn recommit(
        &self,
        original: &Sha,
        content: &Sha,
        (parent, also_parent): (&Sha, Option<&Sha>),
        keep: &str,
    ) -> Result<Sha> {
        let format = ["-1", "--format=%an%n%B", original.as_str()];
        let about = text(&self.git("log").args(format).run().await?);
        let (author, message) = about.split_once('\n').unwrap_or_default();
        let parents: Vec<_> = [parent].into_iter().chain(also_parent).collect();
        let commit = self.commit_tree(&self.tree_of(content).await?, &parents, message);
        let commit = commit.env("GIT_AUTHOR_NAME", author).sha().await?;
        self.keep(keep, &commit).await?;
        Ok(commit)
    }

    pub(crate) async fn merge_trees(&self, head: &Sha, base: &Sha) -> Result<MergedTree> {
        let options = ["--write-tree", "-z", "--name-only", "--no-messages"];
        let merge = self.git("merge-tree").args(options).args([head.as_str(), base.as_str()]);
        let output = merge.output().await?;
        let conflicted = matches!(output.end, End::Exited(1)) && !output.stdout.is_empty();
        let listing = if conflicted { output.stdout } else { output.success()? };
        let mut records = records(&listing);
        Ok(MergedTree {
            tree: sha(records.next().unwrap_or_default())?,
            conflicts: conflicted.then(|| records.map(text).collect()),
        })
    }

    pub(crate) fn commit_tree(&self, tree: &Sha, parents: &[&Sha], message: &str) -> Git {
        self.git("commit-tree")
            .args(parents.iter().flat_map(|parent| ["-p", parent.as_str()]))
            .arg(tree.as_str())
            .input(format!("{}\n", message.replace('\0', "").trim_end()))
    }

    pub(crate) async fn parents_of(&self, commit: &Sha) -> Result<Vec<Sha>> {
        let parents = self.git("rev-parse").arg(format!("{commit}^@")).run().await?;
        parents.split_inclusive(|&byte| byte == b'\n').map(sha).collect()
    }
}
