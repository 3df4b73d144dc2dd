//! A bare repository, worked through the `git` program.

use std::collections::{BTreeMap, HashMap};
use std::io::{Seek, Write};
use std::path::PathBuf;
use std::process::{Command, Output};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result, ensure};

use super::DEFAULT_BRANCH;

const COMMITTER: &str = "GitHub";
const COMMITTER_EMAIL: &str = "noreply@github.example";
/// A file's text that starts so is a submodule, as a diff shows one.
pub(super) const GITLINK: &str = "Subproject commit ";

#[derive(Clone, Debug)]
pub(super) struct Git {
    pub dir: PathBuf,
    /// By the command that gave them.
    answers: Arc<Mutex<HashMap<String, Option<String>>>>,
}

impl Git {
    pub fn init(dir: PathBuf) -> Result<Self> {
        ensure!(!dir.exists(), "{} already exists", dir.display());
        std::fs::create_dir_all(&dir).with_context(|| format!("creating {}", dir.display()))?;
        let git = Self { dir, answers: Arc::default() };
        git.run(&["init", "--bare", "--template=", "--initial-branch", DEFAULT_BRANCH])?;
        Ok(git)
    }

    /// A git command that nothing in the user's environment or settings steers.
    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new("git");
        // After `env_clear`, or with a `PATH` of its own, a child starts as a copy of this process.
        for (name, _) in std::env::vars_os().filter(|(name, _)| name != "PATH") {
            command.env_remove(name);
        }
        command
            .current_dir(&self.dir)
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .env("GIT_COMMITTER_NAME", COMMITTER)
            .env("GIT_COMMITTER_EMAIL", COMMITTER_EMAIL);
        for setting in [
            "core.fsync=none",
            "core.quotePath=false",
            "fastimport.unpackLimit=0",
            "maintenance.auto=false",
            "receive.autogc=false",
            "receive.hideRefs=refs/pull",
            "transfer.hideRefs=refs/forks",
            "http.receivepack=true",
            "uploadpack.allowAnySHA1InWant=true",
        ] {
            command.args(["-c", setting]);
        }
        command.args(args);
        command
    }

    pub fn run(&self, args: &[&str]) -> Result<String> {
        printed(self.command(args).output()?)
    }

    /// The first line printed, or `None` if the command says no.
    fn ask(&self, args: &[&str]) -> Option<String> {
        self.run(args).ok().map(|text| first_line(&text))
    }

    /// As `ask`, for a question about whole SHAs, whose answer never changes.
    fn ask_once(&self, args: &[&str]) -> Option<String> {
        let mut answers = self.answers.lock().unwrap_or_else(PoisonError::into_inner);
        answers.entry(args.join(" ")).or_insert_with(|| self.ask(args)).clone()
    }

    pub fn branches(&self) -> Result<BTreeMap<String, String>> {
        let format = "--format=%(refname:lstrip=2) %(objectname)";
        let list = self.run(&["for-each-ref", format, "refs/heads"])?;
        let pairs = list.lines().filter_map(|line| line.split_once(' '));
        Ok(pairs.map(|(name, sha)| (name.to_owned(), sha.to_owned())).collect())
    }

    pub fn resolve(&self, revision: &str) -> Option<String> {
        let commit = format!("{revision}^{{commit}}");
        self.ask(&["rev-parse", "--verify", "--quiet", "--end-of-options", &commit])
    }

    pub fn merge_base(&self, one: &str, other: &str) -> Option<String> {
        self.ask_once(&["merge-base", one, other])
    }

    pub fn is_ancestor(&self, older: &str, newer: &str) -> bool {
        self.merge_base(older, newer).is_some_and(|base| base == older)
    }

    pub fn set_ref(&self, name: &str, sha: &str) -> Result<()> {
        self.run(&["update-ref", name, sha]).map(drop)
    }

    /// Commits `(path, text)` files to a ref, on top of `parent`.
    pub fn commit(
        &self,
        author: &str,
        name: &str,
        parent: Option<&str>,
        message: &str,
        files: &[(&str, &str)],
    ) -> Result<()> {
        let data = |text: &str| format!("data {}\n{text}\n", text.len());
        let mut script =
            format!("commit {name}\ncommitter {author} <{}> now\n{}", email(author), data(message));
        script.extend(parent.map(|parent| format!("from {parent}\n")));
        script.extend(files.iter().map(|(path, text)| match text.strip_prefix(GITLINK) {
            Some(commit) => format!("M 160000 {commit} {path}\n"),
            None if text.starts_with("#!") => format!("M 755 inline {path}\n{}", data(text)),
            None => format!("M 644 inline {path}\n{}", data(text)),
        }));
        let import = self.command(&["fast-import", "--quiet", "--date-format=now"]);
        printed(feed(import, script.as_bytes())?).map(drop)
    }

    /// The tree that merging gives, or `None` on a conflict.
    pub fn merged_tree(&self, base: &str, head: &str) -> Option<String> {
        self.ask_once(&["merge-tree", "--write-tree", base, head])
    }

    pub fn commit_tree(
        &self,
        author: &str,
        tree: &str,
        parents: &[&str],
        message: &str,
    ) -> Result<String> {
        let mut command = self.command(&["commit-tree", tree]);
        command
            .args(parents.iter().flat_map(|parent| ["-p", parent]))
            .env("GIT_AUTHOR_NAME", author)
            .env("GIT_AUTHOR_EMAIL", email(author));
        Ok(first_line(&printed(feed(command, message.as_bytes())?)?))
    }

    /// Replays `head`'s commits on `base`, always as new commits. `None` on a conflict.
    pub fn rebase(&self, base: &str, head: &str) -> Result<Option<String>> {
        let checkout = Self { dir: self.dir.join("rebase"), answers: Arc::default() };
        self.run(&["worktree", "add", "--detach", "rebase", head])?;
        let rebased = checkout.ask(&["rebase", "--force-rebase", base]);
        let sha = rebased.and_then(|_| checkout.resolve("HEAD"));
        self.run(&["worktree", "remove", "--force", "rebase"])?;
        Ok(sha)
    }
}

/// Runs a command on `input`, which goes through a file so that no pipe can fill up.
pub(super) fn feed(mut command: Command, input: &[u8]) -> Result<Output> {
    let mut file = tempfile::tempfile()?;
    file.write_all(input)?;
    file.rewind()?;
    Ok(command.stdin(file).output()?)
}

pub(super) fn email(login: &str) -> String {
    format!("{login}@users.github.example")
}

fn printed(output: Output) -> Result<String> {
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "git failed: {}", complaint.trim());
    Ok(String::from_utf8_lossy_owned(output.stdout))
}

fn first_line(text: &str) -> String {
    text.lines().next().unwrap_or_default().to_owned()
}
