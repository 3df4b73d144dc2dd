//! Merging a pull request, directly or through GitHub's merge queue.

use std::time::Duration;

use bellows_core::ids::{Branch, PullNumber, Sha};
use bellows_core::outside::{Pull, PullState, ServiceError};
use http::{Method, StatusCode};
use serde::Deserialize;
use serde_json::json;

use crate::client::lock;
use crate::reply::{Reply, unavailable};
use crate::{MergeMethod, PullDetails, Repo};

/// How long to wait, each time, for GitHub to decide on a request to join its queue.
const POLL_MILLISECONDS: [u64; 6] = [0, 250, 500, 1000, 2000, 4000];

/// Words in GitHub's refusals, and what an owner can do about each.
const REMEDIES: [(&str, &str); 12] = [
    ("code owner", "A code owner must approve the pull request on GitHub first."),
    ("approving review", "The branch's rules need a person's approving review on GitHub first."),
    ("requesting changes", "A reviewer on GitHub has asked for changes, and must lift that."),
    ("conversation", "The branch's rules need every review conversation resolved first."),
    ("status check", "A check that the branch's rules require has not passed."),
    ("merge queue", "The branch takes changes only through GitHub's merge queue."),
    ("signature", "The branch takes only signed commits, and Bellows does not sign its own."),
    ("draft", "The pull request is a draft: mark it ready for review."),
    ("not up to date", "The branch's rules need the pull request to hold the newest base."),
    ("not authorized to push", "The branch limits who may push to it: add Bellows' account."),
    ("stack", "The pull request is in a stack: merge it by hand."),
    ("not mergeable", "The pull request conflicts with its base."),
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Merge {
    /// The commit that the base branch gained.
    Done(Sha),
    /// The head is not the commit asked for, so Bellows merged nothing.
    HeadMoved,
    /// A conflict, a branch rule or a missing permission.
    Refused(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Enqueued {
    /// It was not in the queue, and now is. After an earlier `Added`, GitHub had dropped it.
    Added,
    /// It was in the queue already.
    Waiting,
    /// There is nothing to wait for.
    Ended(Merge),
}

#[derive(Deserialize)]
#[serde(tag = "status", content = "details", rename_all = "lowercase")]
enum Progress {
    Pending { uuid: String },
    Enqueued {},
    Merged {},
    Failed { message: String },
}

impl Repo {
    /// Merges `sha` and no other commit: by `preferred`, unless the base's rules forbid that.
    pub async fn merge(
        &self,
        number: PullNumber,
        sha: &Sha,
        preferred: MergeMethod,
        title: &str,
        message: &str,
    ) -> Result<Merge, ServiceError> {
        #[derive(Deserialize)]
        struct Outcome {
            merged: bool,
            sha: Sha,
        }

        let pull = self.pull(number).await?;
        if let Some(merge) = settled(&pull, sha) {
            return Ok(merge);
        }
        let Some(method) = self.merge_method(&pull.base, preferred).await? else {
            return Ok(Merge::Refused(format!(
                "The rules of {} forbid every merge method that the repository allows. \
                 Allow squash merging in both.",
                pull.base
            )));
        };
        let request = json!({
            "sha": sha,
            "merge_method": method,
            "commit_title": title,
            "commit_message": message,
        });
        let reply = self.write(Method::PUT, &format!("pulls/{number}/merge"), &request).await;
        if let Ok(Ok(Outcome { merged: true, sha })) = reply.as_ref().map(Reply::json) {
            return Ok(Merge::Done(sha));
        }
        // Whatever GitHub answered, the merge may have landed.
        let now = self.pull_details(number).await?;
        if let Some(merge) = settled(&now.pull, sha) {
            return Ok(merge);
        }
        let reply = reply?;
        if reply.says("merge queue") && !self.rules(&pull.base).await?.merge_queue {
            lock(&self.known.hidden_queues).insert(pull.base);
            return Err(unavailable(reply.refusal()));
        }
        not_merged(&reply, now.conflicted)
    }

    /// Puts `sha` in GitHub's merge queue, unless it is there. REST cannot read that queue, so a
    /// drop shows only as a `PullChange::Dequeued` hint, or as a second [`Enqueued::Added`].
    pub async fn enqueue(&self, number: PullNumber, sha: &Sha) -> Result<Enqueued, ServiceError> {
        let PullDetails { pull, is_stacked, .. } = self.pull_details(number).await?;
        if let Some(merge) = settled(&pull, sha) {
            return Ok(Enqueued::Ended(merge));
        }
        if is_stacked {
            return Ok(Enqueued::Ended(Merge::Refused(
                "The pull request is in a stack, and queueing it would merge the ones below it too: \
                 merge it by hand."
                    .into(),
            )));
        }
        let answer = self.ask_to_enqueue(number, sha).await;
        if matches!(answer, Ok(Enqueued::Ended(_))) {
            // The queue may have been switched off.
            lock(&self.known.hidden_queues).remove(&pull.base);
        }
        if !matches!(answer, Ok(Enqueued::Added | Enqueued::Waiting))
            && let Some(merge) = settled(&self.pull(number).await?, sha)
        {
            return Ok(Enqueued::Ended(merge));
        }
        answer
    }

    async fn ask_to_enqueue(
        &self,
        number: PullNumber,
        sha: &Sha,
    ) -> Result<Enqueued, ServiceError> {
        let path = format!("pulls/{number}/merge-async");
        let request = json!({ "sha": sha, "merge_action": "merge_queue" });
        let mut reply = self.write(Method::PUT, &path, &request).await?;
        // 200 and 409 are about an earlier request.
        let is_new = reply.status == StatusCode::ACCEPTED;
        let mut pauses = POLL_MILLISECONDS.into_iter().map(Duration::from_millis);
        let refused = |why| Ok(Enqueued::Ended(Merge::Refused(why)));
        loop {
            match (reply.body_as::<Progress>(), pauses.next()) {
                (Some(Progress::Enqueued {}), _) if is_new => return Ok(Enqueued::Added),
                (Some(Progress::Enqueued {}), _) => return Ok(Enqueued::Waiting),
                (Some(Progress::Failed { message }), _) => return refused(explained(&message)),
                (Some(Progress::Pending { uuid }), Some(pause)) => {
                    tokio::time::sleep(pause).await;
                    reply = self.get(&format!("{path}/{uuid}")).await?;
                }
                (None, _) if reply.status == StatusCode::NOT_FOUND => {
                    return refused(
                        "This GitHub does not let Bellows use the merge queue: \
                         add the pull request to it by hand."
                            .into(),
                    );
                }
                (None, _) if !reply.status.is_success() => return refused(refusal(&reply)),
                _ => return Err(unconfirmed()),
            }
        }
    }

    async fn merge_method(
        &self,
        base: &Branch,
        preferred: MergeMethod,
    ) -> Result<Option<MergeMethod>, ServiceError> {
        let forbidden = self.rules(base).await?.forbidden_methods;
        if !forbidden.contains(&preferred) {
            return Ok(Some(preferred));
        }
        Ok(self.info().await?.merge_methods.into_iter().find(|it| !forbidden.contains(it)))
    }
}

/// How a merge of `sha` ends, where the pull request already shows it.
fn settled(pull: &Pull, sha: &Sha) -> Option<Merge> {
    match &pull.state {
        _ if pull.head != *sha => Some(Merge::HeadMoved),
        PullState::Merged { commit } => Some(Merge::Done(commit.clone())),
        PullState::Closed => Some(Merge::Refused("The pull request is closed.".into())),
        PullState::Open => None,
    }
}

fn not_merged(reply: &Reply, conflicted: Option<bool>) -> Result<Merge, ServiceError> {
    let is_passing = reply.says("base branch was modified")
        || reply.says("already in progress")
        // GitHub also says this while it has yet to try the merge.
        || reply.says("not mergeable") && conflicted != Some(true);
    if reply.status.is_success() {
        Err(unconfirmed())
    } else if is_passing {
        Err(unavailable(reply.refusal()))
    } else if reply.status == StatusCode::CONFLICT {
        Ok(Merge::HeadMoved)
    } else {
        Ok(Merge::Refused(refusal(reply)))
    }
}

fn unconfirmed() -> ServiceError {
    unavailable("GitHub has not confirmed the merge.".into())
}

fn refusal(reply: &Reply) -> String {
    match reply.status {
        StatusCode::METHOD_NOT_ALLOWED => explained(&reply.explanation()),
        _ => reply.refusal(),
    }
}

fn explained(words: &str) -> String {
    let words = words.split_whitespace().collect::<Vec<_>>().join(" ");
    let lower = words.to_lowercase();
    let remedy = REMEDIES.iter().find(|(sign, _)| lower.contains(sign));
    let remedy = remedy.map_or("GitHub will not merge the pull request.", |(_, remedy)| remedy);
    format!("{remedy} GitHub says: {words}")
}
