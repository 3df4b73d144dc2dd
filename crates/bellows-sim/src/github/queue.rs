//! GitHub's merge queue, which a request to merge asynchronously leads into.

use serde::Deserialize;
use serde_json::{Value, json};
use uuid::Uuid;

use super::merge::MergeRequest;
use super::refusal::{Refusal, Result};
use super::{MergeMethod, RepoState, Rule};
use crate::stand_in::Reply;

const QUEUE: &str = "github-merge-queue[bot]";

#[derive(Deserialize)]
pub(super) struct AsyncMerge {
    sha: String,
    merge_action: String,
}

fn progress(status: &str, message: &str) -> Value {
    json!({ "status": status, "details": { "message": message } })
}

fn merged(sha: &str) -> Value {
    json!({ "status": "merged", "details": { "message": "Pull request was merged.", "sha": sha } })
}

impl RepoState {
    pub(super) fn has_queue(&self, branch: &str) -> bool {
        self.rules_of(branch).any(|rule| matches!(rule, Rule::MergeQueue))
    }

    /// The work is done at once, and its result is there for whoever polls.
    pub(super) fn merge_async(
        &mut self,
        user: &str,
        number: u64,
        asked: AsyncMerge,
    ) -> Result<Reply> {
        let pull = self.find_pull(number)?;
        let enqueued = progress("enqueued", "Pull request is in the merge queue.");
        if let Some(merge) = &pull.merge {
            return Ok(Reply::json(200, &merged(&merge.sha)));
        } else if pull.is_queued {
            return Ok(Reply::json(200, &enqueued));
        } else if !pull.is_open() || pull.draft {
            return Ok(Reply::json(400, &progress("failed", "Pull request is closed or a draft.")));
        }
        let AsyncMerge { sha: expected, merge_action: action } = asked;
        let result = if action != "merge_queue" {
            progress("failed", "The stand-in takes this call only for the merge queue.")
        } else if !self.has_queue(&pull.base) {
            progress("failed", "The base branch has no queue.")
        } else if expected != pull.head_sha {
            progress("failed", "Head branch was modified.")
        } else if let Some(rule) = self.broken_rule(pull) {
            progress("failed", &rule)
        } else {
            self.touch_pull(number)?.is_queued = true;
            self.announce_pull(user, number, "enqueued", json!({}))?;
            enqueued
        };
        let uuid = Uuid::new_v4().to_string();
        self.merge_results.insert(uuid.clone(), result);
        let details = json!({
            "message": "Merge request is in progress.", "uuid": uuid, "merge_method": "default",
            "merge_action": action, "expected_head_sha": expected,
        });
        Ok(Reply::json(202, &json!({ "status": "pending", "details": details })))
    }

    pub(super) fn land_queued(&mut self, number: u64) -> Result<String> {
        if !self.find_pull(number)?.is_queued {
            return Err(Refusal::new(422, "The pull request is not in the merge queue"));
        }
        self.dequeue(number, "MERGE")?;
        let request = MergeRequest { merge_method: MergeMethod::Squash, ..MergeRequest::default() };
        self.land(QUEUE, number, request)
    }

    pub(super) fn dequeue(&mut self, number: u64, reason: &str) -> Result<()> {
        if self.find_pull(number)?.is_queued {
            self.touch_pull(number)?.is_queued = false;
            self.announce_pull(QUEUE, number, "dequeued", json!({ "reason": reason }))?;
        }
        Ok(())
    }
}
