//! Branches, and the pull requests that follow them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde_json::json;

use super::git::{Git, email};
use super::refusal::{Refusal, Result};
use super::state::{next_id, now};
use super::transport::install_workflow_guard;
use super::{DEFAULT_BRANCH, MergeMethod, OWNER, Permission, RepoState};

const NO_COMMIT: &str = "0000000000000000000000000000000000000000";

impl RepoState {
    pub(super) fn create(
        dir: &Path,
        origin: &str,
        name: &str,
        files: &[(&str, &str)],
    ) -> anyhow::Result<Self> {
        let parts: Vec<_> = name.split('/').collect();
        let plain = |part: &&str| !matches!(*part, "" | "." | "..");
        anyhow::ensure!(parts.len() == 2 && parts.iter().all(plain), "{name} is not owner/name");
        let git = Git::init(dir.join(format!("{name}.git")))?;
        install_workflow_guard(&git)?;
        git.commit(OWNER, &format!("refs/heads/{DEFAULT_BRANCH}"), None, "Initial commit", files)?;
        Ok(Self {
            id: next_id(),
            name: name.to_owned(),
            branches: git.branches()?,
            pulls: Vec::new(),
            merges: Vec::new(),
            statuses: Vec::new(),
            check_runs: Vec::new(),
            deployments: Vec::new(),
            permissions: BTreeMap::from([(OWNER.to_owned(), Permission::Admin)]),
            merge_methods: vec![MergeMethod::Merge, MergeMethod::Squash, MergeMethod::Rebase],
            rules: BTreeMap::new(),
            protections: BTreeMap::new(),
            hooks: Vec::new(),
            lfs: BTreeMap::new(),
            old_names: Vec::new(),
            fork_branches: BTreeMap::new(),
            merge_results: BTreeMap::new(),
            created_at: now(),
            origin: origin.to_owned(),
            git,
            events: Vec::new(),
        })
    }

    pub(super) fn branch(&self, name: &str) -> Result<String> {
        let head = self.branches.get(name).cloned();
        head.ok_or_else(|| Refusal::new(404, "Branch not found"))
    }

    /// The head of a branch, here or in someone's fork.
    pub(super) fn tip(&self, fork: Option<&str>, branch: &str) -> Result<String> {
        match fork {
            Some(owner) => {
                let head = self.fork_branches.get(&format!("{owner}:{branch}"));
                head.cloned().ok_or_else(Refusal::not_found)
            }
            None => self.branch(branch),
        }
    }

    /// As on GitHub, forks share the repository's objects, and show only through `refs/pull`.
    pub(super) fn push_to_fork(
        &mut self,
        user: &str,
        branch: &str,
        message: &str,
        files: &[(&str, &str)],
    ) -> Result<String> {
        let parent = self.tip(Some(user), branch).or_else(|_| self.branch(DEFAULT_BRANCH))?;
        let name = format!("refs/forks/{user}/{branch}");
        self.git.commit(user, &name, Some(&parent), message, files)?;
        let head = self.commit_of(&name)?;
        self.fork_branches.insert(format!("{user}:{branch}"), head.clone());
        self.follow_branches(user)?;
        Ok(head)
    }

    pub(super) fn rename(&mut self, user: &str, name: &str) {
        let changes = json!({ "repository": { "name": { "from": self.short_name() } } });
        self.old_names.push(std::mem::replace(&mut self.name, name.to_owned()));
        self.announce("repository", user, json!({ "action": "renamed", "changes": changes }));
    }

    /// Most revisions are a head, which needs no git process.
    pub(super) fn commit_of(&self, revision: &str) -> Result<String> {
        let mut heads = self.branches.iter().chain(&self.fork_branches);
        let known = heads.find(|(branch, head)| *branch == revision || *head == revision);
        let found = known.map(|(_, head)| head.clone()).or_else(|| self.git.resolve(revision));
        found.ok_or_else(|| Refusal::new(422, format!("No commit found for SHA: {revision}")))
    }

    /// Commits to a branch, which starts from the default one if it is new.
    pub(super) fn push(
        &mut self,
        user: &str,
        branch: &str,
        message: &str,
        files: &[(&str, &str)],
    ) -> Result<String> {
        let parent = self.branch(branch).or_else(|_| self.branch(DEFAULT_BRANCH))?;
        self.git.commit(user, &format!("refs/heads/{branch}"), Some(&parent), message, files)?;
        self.follow_branches(user)?;
        self.branch(branch)
    }

    pub(super) fn delete_branch(&mut self, user: &str, branch: &str) -> Result<()> {
        if branch == DEFAULT_BRANCH {
            return Err(Refusal::new(422, "Cannot delete the default branch"));
        }
        if !self.branches.contains_key(branch) {
            return Err(Refusal::new(422, "Reference does not exist"));
        }
        self.git.run(&["update-ref", "-d", &format!("refs/heads/{branch}")])?;
        self.follow_branches(user)
    }

    /// Catches up with whatever `user` did to the branches in git.
    pub(super) fn follow_branches(&mut self, user: &str) -> Result<()> {
        let old = std::mem::replace(&mut self.branches, self.git.branches()?);
        let names: BTreeSet<_> = old.keys().chain(self.branches.keys()).cloned().collect();
        for name in names {
            let after = self.branches.get(&name).cloned();
            if old.get(&name) != after.as_ref() {
                self.announce_push(user, &name, old.get(&name), after.as_ref());
            }
        }
        let open = self.pulls.iter().filter(|pull| pull.is_open());
        for number in open.map(|pull| pull.number).collect::<Vec<_>>() {
            self.follow_head(user, number)?;
        }
        Ok(())
    }

    fn follow_head(&mut self, user: &str, number: u64) -> Result<()> {
        let pull = self.find_pull(number)?;
        let before = pull.head_sha.clone();
        let (Ok(head), Ok(_)) =
            (self.tip(pull.fork.as_deref(), &pull.head), self.branch(&pull.base))
        else {
            return self.close_pull(user, number);
        };
        if head != before {
            self.dequeue(number, "UNKNOWN_REMOVAL_REASON")?;
            self.pin_pull(number)?;
            self.announce_pull(
                user,
                number,
                "synchronize",
                json!({ "before": before, "after": head }),
            )?;
        }
        Ok(())
    }

    fn announce_push(
        &mut self,
        user: &str,
        branch: &str,
        before: Option<&String>,
        after: Option<&String>,
    ) {
        let [old, new] = [before, after].map(|sha| sha.map_or(NO_COMMIT, String::as_str));
        let payload = json!({
            "ref": format!("refs/heads/{branch}"),
            "before": old,
            "after": new,
            "created": before.is_none(),
            "deleted": after.is_none(),
            "base_ref": null,
            "compare": format!("{}/compare/{old}...{new}", self.page()),
            "commits": [],
            "head_commit": after.map(|sha| json!({ "id": sha })),
            "pusher": { "name": user, "email": email(user) },
        });
        self.announce("push", user, payload);
    }
}
