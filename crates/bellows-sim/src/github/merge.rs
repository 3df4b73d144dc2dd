//! Whether a pull request can be merged, and merging it.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::refusal::{Refusal, Result};
use super::{
    Conclusion, Merge, MergeMethod, Permission, Pull, RepoState, Rule, StatusState, Verdict,
};

#[derive(Default, Deserialize)]
pub(super) struct MergeRequest {
    pub sha: Option<String>,
    #[serde(default)]
    pub merge_method: MergeMethod,
    pub commit_title: Option<String>,
    pub commit_message: Option<String>,
}

impl RepoState {
    /// `None` once it is closed.
    pub(super) fn is_mergeable(&self, pull: &Pull) -> Option<bool> {
        let base = self.branches.get(&pull.base).filter(|_| pull.is_open())?;
        Some(self.git.merged_tree(base, &pull.head_sha).is_some())
    }

    pub(super) fn merge(
        &mut self,
        user: &str,
        number: u64,
        request: MergeRequest,
    ) -> Result<String> {
        if self.has_queue(&self.find_pull(number)?.base) {
            return Err(Refusal::new(
                405,
                violation("Changes must be made through the merge queue"),
            ));
        }
        self.land(user, number, request)
    }

    pub(super) fn land(
        &mut self,
        user: &str,
        number: u64,
        request: MergeRequest,
    ) -> Result<String> {
        let pull = self.find_pull(number)?;
        let unmergeable = || Refusal::new(405, "Pull Request is not mergeable");
        if !pull.is_open() {
            return Err(unmergeable());
        }
        if request.sha.as_ref().is_some_and(|sha| *sha != pull.head_sha) {
            return Err(Refusal::new(
                409,
                "Head branch was modified. Review and try the merge again.",
            ));
        }
        let (base, head) = (self.branch(&pull.base)?, pull.head_sha.clone());
        let method = request.merge_method;
        let tree = self.git.merged_tree(&base, &head).ok_or_else(unmergeable)?;
        if let Some(objection) = self.objection(pull, &base, method) {
            return Err(Refusal::new(405, objection));
        }

        let title = request.commit_title.unwrap_or_else(|| match method {
            MergeMethod::Merge => {
                format!("Merge pull request #{number} from {}/{}", self.owner(), pull.head)
            }
            _ => format!("{} (#{number})", pull.title),
        });
        let message = format!("{title}\n\n{}", request.commit_message.unwrap_or_default());
        let sha = match method {
            MergeMethod::Merge => self.git.commit_tree(user, &tree, &[&base, &head], &message)?,
            MergeMethod::Squash => self.git.commit_tree(&pull.author, &tree, &[&base], &message)?,
            MergeMethod::Rebase => {
                let rebased = self.git.rebase(&base, &head)?;
                rebased.ok_or_else(|| Refusal::new(405, "This branch can't be rebased"))?
            }
        };
        self.git.set_ref(&format!("refs/heads/{}", pull.base), &sha)?;
        let merge = Merge { number, by: user.to_owned(), method, head_sha: head, sha: sha.clone() };
        self.merges.push(merge.clone());
        self.touch_pull(number)?.merge = Some(merge);
        self.close_pull(user, number)?;
        self.follow_branches(user)?;
        Ok(sha)
    }

    fn objection(&self, pull: &Pull, base: &str, method: MergeMethod) -> Option<String> {
        if pull.draft {
            return Some("Pull Request is still a draft".to_owned());
        }
        let forbids = |rule: &Rule| match rule {
            Rule::LinearHistory => method == MergeMethod::Merge,
            Rule::Methods(allowed) => !allowed.contains(&method),
            _ => false,
        };
        if !self.merge_methods.contains(&method) || self.rules_of(&pull.base).any(forbids) {
            let kind = match method {
                MergeMethod::Merge => "Merge commits",
                MergeMethod::Squash => "Squash merges",
                MergeMethod::Rebase => "Rebase merges",
            };
            return Some(format!("{kind} are not allowed on this repository."));
        }
        let behind = || "The head branch is not up to date with the base branch.".to_owned();
        let broken = self.broken_rule(pull).or_else(|| self.must_catch_up(pull, base).then(behind));
        broken.map(|rule| violation(&rule))
    }

    fn must_catch_up(&self, pull: &Pull, base: &str) -> bool {
        let strict = |rule: &Rule| matches!(rule, Rule::Checks { up_to_date: true, .. });
        self.rules_of(&pull.base).any(strict) && !self.git.is_ancestor(base, &pull.head_sha)
    }

    pub(super) fn broken_rule(&self, pull: &Pull) -> Option<String> {
        self.rules_of(&pull.base).find_map(|rule| match rule {
            Rule::Checks { contexts, .. } => contexts
                .iter()
                .find(|context| !self.has_passed(&pull.head_sha, context))
                .map(|context| format!("Required status check \"{context}\" is expected.")),
            Rule::Approvals(needed) => (self.approvals(pull) < *needed).then(|| {
                format!(
                    "At least {needed} approving review is required by reviewers with write access."
                )
            }),
            Rule::CodeOwners => {
                (self.approvals(pull) == 0).then(|| "Waiting on code owner review.".to_owned())
            }
            Rule::Methods(_) | Rule::LinearHistory | Rule::MergeQueue => None,
        })
    }

    fn has_passed(&self, sha: &str, context: &str) -> bool {
        let run = self.check_runs.iter().rfind(|run| run.sha == sha && run.name == context);
        run.and_then(|run| run.conclusion).is_some_and(Conclusion::is_pass)
            || self.status(sha, context).is_some_and(|status| status.state == StatusState::Success)
    }

    /// How many people with write access approve, by the last verdict of each.
    fn approvals(&self, pull: &Pull) -> usize {
        let last: BTreeMap<_, _> = pull
            .reviews
            .iter()
            .filter(|review| !matches!(review.verdict, Verdict::Comment | Verdict::Pending))
            .filter(|review| self.permissions.get(&review.author) >= Some(&Permission::Write))
            .map(|review| (&review.author, review.verdict))
            .collect();
        last.values().filter(|verdict| **verdict == Verdict::Approve).count()
    }
}

fn violation(rule: &str) -> String {
    format!("Repository rule violations found\n\n{rule}\n\n")
}
