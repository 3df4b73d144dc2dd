//! What people and their CI do in a repository.

use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;

use super::checks::{CI, NewStatus};
use super::git::GITLINK;
use super::lfs::oid_of;
use super::merge::MergeRequest;
use super::pulls::{Openness, PullEdit};
use super::reviews::NewReview;
use super::state::*;
use super::{GitHub, refusal};

/// One repository of a running [`GitHub`]. A `user` is a login, and a `revision` is a branch or a SHA.
#[derive(Clone)]
pub struct Repo {
    github: GitHub,
    place: usize,
}

impl Repo {
    pub(super) fn new(github: GitHub, place: usize) -> Self {
        Self { github, place }
    }

    fn change<T>(&self, change: impl FnOnce(&mut RepoState) -> T) -> T {
        self.github.change(|state| change(&mut state.repos[self.place]))
    }

    fn act<T>(&self, action: impl FnOnce(&mut RepoState) -> refusal::Result<T>) -> Result<T> {
        Ok(self.change(action)?)
    }

    /// Looks at the present state. `look` must not call the stand-in.
    pub fn read<T>(&self, look: impl FnOnce(&RepoState) -> T) -> T {
        self.github.read(|state| look(&state.repos[self.place]))
    }

    pub fn snapshot(&self) -> RepoState {
        self.read(RepoState::clone)
    }

    /// As [`GitHub::wait_until`], for this repository.
    pub async fn wait_until<T>(&self, mut look: impl FnMut(&RepoState) -> Option<T>) -> T {
        self.github.wait_until(|state| look(&state.repos[self.place])).await
    }

    /// The text of a file, or `None` if that commit has no such file.
    pub fn file(&self, revision: &str, path: &str) -> Option<String> {
        self.read(|repo| repo.git.run(&["cat-file", "blob", &format!("{revision}:{path}")]).ok())
    }

    /// The bare repository, for reading with git.
    pub fn git_dir(&self) -> PathBuf {
        self.read(|repo| repo.git.dir.clone())
    }

    /// Asking for the permission of a user who was never given one is a 404.
    pub fn set_permission(&self, user: &str, permission: Permission) {
        self.change(|repo| repo.permissions.insert(user.to_owned(), permission));
    }

    pub fn set_merge_methods(&self, methods: &[MergeMethod]) {
        self.change(|repo| repo.merge_methods = methods.to_vec());
    }

    pub fn set_rules(&self, branch: &str, rules: &[Rule]) {
        self.change(|repo| repo.rules.insert(branch.to_owned(), rules.to_vec()));
    }

    /// Sets the rules as classic branch protection, not as a ruleset.
    pub fn protect(&self, branch: &str, rules: &[Rule]) {
        self.change(|repo| repo.protections.insert(branch.to_owned(), rules.to_vec()));
    }

    /// `name` is `owner/name`. The old one goes on leading here.
    pub fn rename(&self, user: &str, name: &str) {
        self.change(|repo| repo.rename(user, name));
    }

    /// Stores a Git LFS object, and returns the text of its pointer file.
    pub fn store_lfs(&self, content: &[u8]) -> String {
        let (oid, size) = (oid_of(content), content.len());
        self.change(|repo| repo.lfs.insert(oid.clone(), content.into()));
        format!("version https://git-lfs.github.com/spec/v1\noid sha256:{oid}\nsize {size}\n")
    }

    /// As [`Repo::push`], in the user's fork. A pull request from it has the head `user:branch`.
    pub fn push_to_fork(
        &self,
        user: &str,
        branch: &str,
        message: &str,
        files: &[(&str, &str)],
    ) -> Result<String> {
        self.act(|repo| repo.push_to_fork(user, branch, message, files))
    }

    /// Commits `(path, text)` files and returns the commit. A new branch starts from `main`.
    pub fn push(
        &self,
        user: &str,
        branch: &str,
        message: &str,
        files: &[(&str, &str)],
    ) -> Result<String> {
        self.act(|repo| repo.push(user, branch, message, files))
    }

    /// Commits `other`, at its head, as the default branch's one submodule.
    pub fn add_submodule(&self, user: &str, path: &str, other: &Repo) -> Result<String> {
        let (url, commit) = other.read(|repo| (repo.clone_url(), repo.branch(DEFAULT_BRANCH)));
        let modules = format!("[submodule \"{path}\"]\n\tpath = {path}\n\turl = {url}\n");
        let link = format!("{GITLINK}{}", commit?);
        let files = [(".gitmodules", modules.as_str()), (path, &link)];
        self.push(user, DEFAULT_BRANCH, "Add a submodule", &files)
    }

    /// Returns the pull request's number.
    pub fn open_pull(&self, user: &str, pull: NewPull) -> Result<u64> {
        self.act(|repo| repo.open_pull(user, pull))
    }

    pub fn mark_ready(&self, user: &str, number: u64) -> Result<()> {
        self.act(|repo| {
            repo.touch_pull(number)?.draft = false;
            repo.announce_pull(user, number, "ready_for_review", json!({}))
        })
    }

    pub fn retarget(&self, user: &str, number: u64, base: &str) -> Result<()> {
        let edit = PullEdit { base: Some(base.to_owned()), ..PullEdit::default() };
        self.act(|repo| repo.edit_pull(user, number, edit))
    }

    pub fn edit_body(&self, user: &str, number: u64, body: &str) -> Result<()> {
        let edit = PullEdit { body: Some(body.to_owned()), ..PullEdit::default() };
        self.act(|repo| repo.edit_pull(user, number, edit))
    }

    pub fn reopen(&self, user: &str, number: u64) -> Result<()> {
        let edit = PullEdit { state: Some(Openness::Open), ..PullEdit::default() };
        self.act(|repo| repo.edit_pull(user, number, edit))
    }

    pub fn request_review(&self, user: &str, number: u64, reviewer: &str) -> Result<()> {
        self.act(|repo| {
            repo.touch_pull(number)?.requested_reviewers.push(reviewer.to_owned());
            let asked = json!({ "requested_reviewer": repo.user_json(reviewer) });
            repo.announce_pull(user, number, "review_requested", asked)
        })
    }

    pub fn dismiss_review(&self, user: &str, number: u64, review: u64) -> Result<()> {
        self.act(|repo| repo.dismiss_review(user, number, review))
    }

    /// GitHub's merge queue merges a pull request that waits in it. Returns the base's new head.
    pub fn land_queued(&self, number: u64) -> Result<String> {
        self.act(|repo| repo.land_queued(number))
    }

    /// `reason` is one of GitHub's, such as `CI_FAILURE`.
    pub fn drop_from_queue(&self, number: u64, reason: &str) -> Result<()> {
        self.act(|repo| repo.dequeue(number, reason))
    }

    pub fn close(&self, user: &str, number: u64) -> Result<()> {
        self.act(|repo| repo.close_pull(user, number))
    }

    /// Returns the base's new head.
    pub fn merge(&self, user: &str, number: u64, merge_method: MergeMethod) -> Result<String> {
        let request = MergeRequest { merge_method, ..MergeRequest::default() };
        self.act(|repo| repo.merge(user, number, request))
    }

    pub fn label(&self, user: &str, number: u64, label: &str) -> Result<()> {
        self.act(|repo| repo.add_label(user, number, label))
    }

    pub fn unlabel(&self, user: &str, number: u64, label: &str) -> Result<()> {
        self.act(|repo| repo.remove_label(user, number, label))
    }

    /// Returns the comment's id.
    pub fn comment(&self, user: &str, number: u64, body: &str) -> Result<u64> {
        self.act(|repo| repo.add_comment(user, number, body))
    }

    pub fn edit_comment(&self, user: &str, id: u64, body: &str) -> Result<()> {
        self.act(|repo| repo.edit_comment(user, id, body))
    }

    pub fn delete_comment(&self, user: &str, id: u64) -> Result<()> {
        self.act(|repo| repo.delete_comment(user, id))
    }

    /// Reviews the head, with `(path, line, text)` comments, and returns the review's id.
    pub fn review(
        &self,
        user: &str,
        number: u64,
        verdict: Verdict,
        body: &str,
        inline: &[(&str, u32, &str)],
    ) -> Result<u64> {
        let comment = |&(path, line, text): &(&str, u32, &str)| InlineComment {
            id: next_id(),
            path: path.to_owned(),
            line,
            body: text.to_owned(),
            reactions: Vec::new(),
        };
        let review = NewReview {
            event: verdict,
            body: body.to_owned(),
            commit_id: None,
            comments: inline.iter().map(comment).collect(),
        };
        self.act(|repo| repo.add_review(user, number, review))
    }

    pub fn set_status(
        &self,
        revision: &str,
        context: &str,
        state: StatusState,
        target_url: Option<&str>,
    ) -> Result<()> {
        let status = NewStatus {
            state,
            context: Some(context.to_owned()),
            description: None,
            target_url: target_url.map(str::to_owned),
        };
        self.act(|repo| repo.add_status(CI, &repo.commit_of(revision)?, status).map(drop))
    }

    /// A job of GitHub Actions, which also prints its summary. Without a conclusion it is in
    /// progress, as it is once it has been run again. After a finished run, this is a new one.
    pub fn set_check_run(
        &self,
        revision: &str,
        name: &str,
        conclusion: Option<Conclusion>,
        summary: &str,
    ) -> Result<()> {
        self.act(|repo| {
            repo.report_check(revision, name, Maker::Actions, conclusion, summary, summary)
        })
    }

    /// An Actions job fails, and only its log says why.
    pub fn fail_job(&self, revision: &str, name: &str, log: &str) -> Result<()> {
        let log = format!("{log}\n##[error]Process completed with exit code 1.");
        let failure = Some(Conclusion::Failure);
        self.act(|repo| repo.report_check(revision, name, Maker::Actions, failure, "", &log))
    }

    /// A check run of another company's CI, which has no log and cannot be run again.
    pub fn set_other_check(
        &self,
        revision: &str,
        name: &str,
        end: Conclusion,
        summary: &str,
    ) -> Result<()> {
        self.act(|repo| repo.report_check(revision, name, Maker::OtherApp, Some(end), summary, ""))
    }

    pub fn set_deployment(
        &self,
        revision: &str,
        environment: &str,
        state: DeploymentState,
        url: &str,
    ) -> Result<()> {
        self.act(|repo| {
            repo.report_deployment(&repo.commit_of(revision)?, environment, state, url);
            Ok(())
        })
    }
}
