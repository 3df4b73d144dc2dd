//! Reading the hint in a delivery. Only what is used is built, since that is most of intake's cost.

use bellows_core::ids::{Branch, PullNumber, RepoName, Sha};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use super::{CommentKind, Hint, PullChange};
use crate::check_runs::CheckRun;
use crate::comments::Remark;
use crate::{RepoId, STATUS_CONTEXT};

/// A hint, or the reason why there is none.
type Reading = Result<Hint, String>;

pub fn read(event: &str, json: &str) -> Hint {
    let reader: fn(&Payload) -> Reading = match event {
        "pull_request" => |it| it.pull(it.change()),
        "issue_comment" => |it| it.issue_comment(),
        "pull_request_review" => |it| it.review(),
        "pull_request_review_comment" => |it| it.inline_comment(),
        "push" => |it| it.push(),
        "status" => |it| it.status(),
        "check_run" => |it| it.check_run(),
        "check_suite" => |it| it.commit(&needed(&it.check_suite, "check_suite")?.sha),
        "deployment_status" => |it| it.commit(&needed(&it.deployment, "deployment")?.sha),
        _ => return Hint::Ignored(format!("Bellows has no use for {event:?} events")),
    };
    let payload = serde_json::from_str(json).map_err(|why| format!("it cannot be read: {why}"));
    payload.and_then(|payload| reader(&payload)).unwrap_or_else(Hint::Ignored)
}

/// What any of those events may hold.
#[derive(Deserialize)]
struct Payload<'a> {
    repository: Repository,
    action: Option<String>,
    reason: Option<String>,
    r#ref: Option<String>,
    context: Option<String>,
    sha: Option<Sha>,
    issue: Option<Numbered>,
    pull_request: Option<Numbered>,
    check_suite: Option<OnCommit>,
    deployment: Option<OnCommit>,
    #[serde(borrow)]
    check_run: Option<&'a RawValue>,
    comment: Option<&'a RawValue>,
    review: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct Repository {
    id: RepoId,
    full_name: RepoName,
    default_branch: Option<String>,
}

#[derive(Deserialize)]
struct Numbered {
    number: PullNumber,
    /// An issue that has this is a pull request.
    pull_request: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct OnCommit {
    #[serde(alias = "head_sha")]
    sha: Sha,
}

impl Payload<'_> {
    fn pull(&self, change: PullChange) -> Reading {
        let ((repo, repo_id), pull) = (self.repo(), needed(&self.pull_request, "pull_request")?);
        Ok(Hint::Pull { repo, repo_id, number: pull.number, change })
    }

    fn change(&self) -> PullChange {
        let reason = self.reason.as_deref().unwrap_or_default();
        match self.action.as_deref() {
            Some("opened") => PullChange::Opened,
            Some("reopened") => PullChange::Reopened,
            Some("ready_for_review") => PullChange::MarkedReady,
            Some("dequeued") if !matches!(reason, "MERGE" | "ALREADY_MERGED") => {
                PullChange::Dequeued { reason: reason.to_owned() }
            }
            _ => PullChange::Other,
        }
    }

    fn issue_comment(&self) -> Reading {
        self.require_action("created", "comment")?;
        let pull = self.issue.as_ref().filter(|issue| issue.pull_request.is_some());
        let pull = pull.ok_or("the comment is on an issue, not on a pull request")?;
        self.comment(CommentKind::Issue, pull, part(self.comment, "comment")?)
    }

    fn review(&self) -> Reading {
        if self.action.as_deref() == Some("dismissed") {
            return self.pull(PullChange::Reviewed);
        }
        self.require_action("submitted", "review")?;
        let pull = needed(&self.pull_request, "pull_request")?;
        part(self.review, "review")
            .and_then(|review| self.comment(CommentKind::Review, pull, review))
            .or_else(|_| self.pull(PullChange::Reviewed))
    }

    fn inline_comment(&self) -> Reading {
        self.require_action("created", "comment")?;
        let pull = needed(&self.pull_request, "pull_request")?;
        self.comment(CommentKind::Inline, pull, part(self.comment, "comment")?)
    }

    fn comment(&self, kind: CommentKind, pull: &Numbered, remark: Remark) -> Reading {
        let comment =
            remark.into_comment().ok_or("the comment or review has no words, or no author")?;
        let (repo, repo_id) = self.repo();
        Ok(Hint::Comment { repo, repo_id, number: pull.number, comment, kind })
    }

    fn push(&self) -> Reading {
        let pushed = needed(&self.r#ref, "ref")?;
        let branch = pushed.strip_prefix("refs/heads/").ok_or("the push is not to a branch")?;
        let is_default = self.repository.default_branch.as_ref().is_none_or(|it| it == branch);
        let (repo, repo_id) = self.repo();
        Ok(Hint::Branch { repo, repo_id, branch: Branch::new(branch), is_default })
    }

    fn status(&self) -> Reading {
        if needed(&self.context, "context")?.eq_ignore_ascii_case(STATUS_CONTEXT) {
            return Err("the status is Bellows' own".into());
        }
        self.commit(needed(&self.sha, "sha")?)
    }

    fn check_run(&self) -> Reading {
        if part::<CheckRun>(self.check_run, "check_run").is_ok_and(|run| run.is_bellows()) {
            return Err("the check run is Bellows' own".into());
        }
        self.commit(&part::<OnCommit>(self.check_run, "check_run")?.sha)
    }

    fn commit(&self, sha: &Sha) -> Reading {
        let (repo, repo_id) = self.repo();
        Ok(Hint::Commit { repo, repo_id, sha: sha.clone() })
    }

    fn require_action(&self, wanted: &str, noun: &str) -> Result<(), String> {
        match needed(&self.action, "action")? {
            action if action == wanted => Ok(()),
            action => Err(format!(
                "the {noun} was {}, and only a {noun} as first written counts",
                action.escape_debug()
            )),
        }
    }

    fn repo(&self) -> (RepoName, RepoId) {
        (self.repository.full_name.clone(), self.repository.id)
    }
}

fn needed<'a, T>(field: &'a Option<T>, name: &str) -> Result<&'a T, String> {
    field.as_ref().ok_or_else(|| unusable(name))
}

fn part<'a, T: Deserialize<'a>>(field: Option<&'a RawValue>, name: &str) -> Result<T, String> {
    field.and_then(|raw| serde_json::from_str(raw.get()).ok()).ok_or_else(|| unusable(name))
}

fn unusable(place: &str) -> String {
    format!("the payload has nothing usable at {place}")
}
