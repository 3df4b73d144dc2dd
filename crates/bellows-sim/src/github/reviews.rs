//! Reviews, whose inline comments must lie in the diff.

use std::collections::HashMap;
use std::ops::Range;

use serde::Deserialize;
use serde_json::json;

use super::refusal::{Refusal, Result, check_length};
use super::state::{next_id, now};
use super::{InlineComment, Pull, RepoState, Review, Verdict};

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct NewReview {
    pub event: Verdict,
    pub body: String,
    pub commit_id: Option<String>,
    pub comments: Vec<InlineComment>,
}

impl RepoState {
    pub(super) fn find_review(&self, number: u64, id: u64) -> Result<(&Pull, &Review)> {
        let pull = self.find_pull(number)?;
        let review = pull.reviews.iter().find(|review| review.id == id);
        Ok((pull, review.ok_or_else(Refusal::not_found)?))
    }

    pub(super) fn add_review(&mut self, user: &str, number: u64, new: NewReview) -> Result<u64> {
        let pull = self.find_pull(number)?;
        check_review(user, pull, &new).map_err(Refusal::invalid_review)?;
        let commit = new.commit_id.as_ref().unwrap_or(&pull.head_sha).clone();
        if !self.commit_of(&commit).is_ok_and(|whole| whole == commit)
            || self.git.is_ancestor(&commit, &pull.base_sha)
        {
            return Err(Refusal::invalid_review("The commitOID is not part of the pull request"));
        }
        if !new.comments.is_empty() {
            let hunks = self.hunks(&pull.base_sha, &commit)?;
            for comment in &new.comments {
                check_place(comment, &hunks).map_err(Refusal::invalid_review)?;
            }
        }

        let id = next_id();
        self.touch_pull(number)?.requested_reviewers.retain(|asked| asked != user);
        self.touch_pull(number)?.reviews.push(Review {
            id,
            author: user.to_owned(),
            verdict: new.event,
            body: new.body,
            commit,
            comments: new.comments,
            created_at: now(),
        });
        if new.event != Verdict::Pending {
            self.announce_review(user, number, id, "submitted")?;
            let (pull, review) = self.find_review(number, id)?;
            let created = |comment| {
                let comment = self.inline_json(pull, review, comment);
                json!({ "action": "created", "comment": comment, "pull_request": self.pull_json(pull) })
            };
            for payload in review.comments.iter().map(created).collect::<Vec<_>>() {
                self.announce("pull_request_review_comment", user, payload);
            }
        }
        Ok(id)
    }

    pub(super) fn dismiss_review(&mut self, user: &str, number: u64, id: u64) -> Result<()> {
        let review = self.touch_pull(number)?.reviews.iter_mut().find(|review| review.id == id);
        let review = review.ok_or_else(Refusal::not_found)?;
        if !matches!(review.verdict, Verdict::Approve | Verdict::RequestChanges) {
            return Err(Refusal::invalid_review("Can not dismiss a review without a verdict"));
        }
        review.verdict = Verdict::Dismissed;
        self.announce_review(user, number, id, "dismissed")
    }

    fn announce_review(&mut self, user: &str, number: u64, id: u64, action: &str) -> Result<()> {
        let (pull, review) = self.find_review(number, id)?;
        let mut review = self.review_json(pull, review);
        // Webhooks spell the state in lower case.
        review["state"] = json!(review["state"].as_str().map(str::to_lowercase));
        let payload =
            json!({ "action": action, "review": review, "pull_request": self.pull_json(pull) });
        self.announce("pull_request_review", user, payload);
        Ok(())
    }

    fn hunks(&self, base: &str, commit: &str) -> Result<HashMap<String, Vec<Range<u32>>>> {
        // With these indicators no changed line can look like a file's header.
        let diff = self.git.run(&[
            "diff",
            "--find-renames",
            "--output-indicator-old=<",
            "--output-indicator-new=>",
            &format!("{base}...{commit}"),
        ])?;
        let mut files: HashMap<_, Vec<_>> = HashMap::new();
        let mut path = "";
        for line in diff.lines() {
            if let Some(name) = line.strip_prefix("--- a/").or(line.strip_prefix("+++ b/")) {
                path = name.trim_end_matches('\t');
            } else if let Some(hunk) = shown_lines(line) {
                files.entry(path.to_owned()).or_default().push(hunk);
            }
        }
        Ok(files)
    }
}

/// The lines of the new file that a hunk shows, context included, if this is a hunk's header.
fn shown_lines(line: &str) -> Option<Range<u32>> {
    let (ranges, _) = line.strip_prefix("@@ -")?.split_once(" @@")?;
    let (_, new) = ranges.split_once(" +")?;
    let (start, count) = new.split_once(',').unwrap_or((new, "1"));
    let start: u32 = start.parse().ok()?;
    Some(start..start + count.parse::<u32>().ok()?)
}

fn check_review(user: &str, pull: &Pull, new: &NewReview) -> std::result::Result<(), String> {
    check_length(&new.body)?;
    new.comments.iter().try_for_each(|comment| check_length(&comment.body))?;
    let own = pull.author == user;
    let says_nothing = new.body.trim().is_empty() && new.comments.is_empty();
    let unsubmitted = |review: &Review| review.author == user && review.verdict == Verdict::Pending;
    let problem = match new.event {
        Verdict::Approve if own => "Review Can not approve your own pull request",
        Verdict::RequestChanges if own => "Review Can not request changes on your own pull request",
        Verdict::RequestChanges | Verdict::Comment if says_nothing => "Body is required",
        _ if pull.reviews.iter().any(unsubmitted) => {
            "User can only have one pending review per pull request"
        }
        _ => return Ok(()),
    };
    Err(problem.to_owned())
}

fn check_place(
    comment: &InlineComment,
    files: &HashMap<String, Vec<Range<u32>>>,
) -> std::result::Result<(), &'static str> {
    let hunks = files.get(&comment.path).ok_or("Path could not be resolved")?;
    let is_shown = hunks.iter().any(|lines| lines.contains(&comment.line));
    is_shown.ok_or("Line could not be resolved")
}
