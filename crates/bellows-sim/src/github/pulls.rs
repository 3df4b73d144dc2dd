//! Opening, finding and editing pull requests.

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::refusal::{Refusal, Result, check_length};
use super::shapes::joined;
use super::state::{next_id, now};
use super::{NewPull, Pull, RepoState};

const RESOURCE: &str = "PullRequest";
const TITLE_LIMIT: usize = 256;

#[derive(Default, Deserialize)]
pub(super) struct PullEdit {
    pub title: Option<String>,
    pub body: Option<String>,
    pub base: Option<String>,
    pub state: Option<Openness>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Openness {
    Open,
    Closed,
}

#[derive(Deserialize)]
pub(super) struct PullFilter {
    state: Option<Openness>,
    head: Option<String>,
}

impl RepoState {
    pub(super) fn find_pull(&self, number: u64) -> Result<&Pull> {
        self.pull(number).ok_or_else(Refusal::not_found)
    }

    /// The pull request, marked as updated now.
    pub(super) fn touch_pull(&mut self, number: u64) -> Result<&mut Pull> {
        let pull = self.pulls.iter_mut().find(|pull| pull.number == number);
        let pull = pull.ok_or_else(Refusal::not_found)?;
        pull.updated_at = now();
        Ok(pull)
    }

    /// Newest first.
    pub(super) fn list_pulls(&self, filter: &PullFilter) -> Vec<&Pull> {
        // GitHub silently ignores a `head` that is not `owner:branch`.
        let head = filter.head.as_deref().and_then(|head| head.split_once(':'));
        let wanted = |pull: &&Pull| {
            pull.is_open() == (filter.state != Some(Openness::Closed))
                && head.is_none_or(|(owner, branch)| {
                    owner.eq_ignore_ascii_case(pull.fork.as_deref().unwrap_or(self.owner()))
                        && branch == pull.head
                })
        };
        self.pulls.iter().rev().filter(wanted).collect()
    }

    pub(super) fn open_pull(&mut self, user: &str, new: NewPull) -> Result<u64> {
        let (owner, head) = new.head.split_once(':').unwrap_or((self.owner(), &new.head));
        let fork = (owner != self.owner()).then(|| owner.to_owned());
        check_text(Some(&new.title), new.body.as_deref())?;
        self.check_branches(fork.as_deref(), head, &new.base)?;
        let number = self.pulls.len() as u64 + 1;
        self.pulls.push(Pull {
            id: next_id(),
            number,
            author: user.to_owned(),
            title: new.title,
            body: new.body.filter(|body| !body.is_empty()),
            head: head.to_owned(),
            head_sha: self.tip(fork.as_deref(), head)?,
            fork,
            is_queued: false,
            requested_reviewers: Vec::new(),
            base_sha: self.branch(&new.base)?,
            base: new.base,
            draft: new.draft,
            labels: Vec::new(),
            comments: Vec::new(),
            reviews: Vec::new(),
            merge: None,
            created_at: now(),
            updated_at: now(),
            closed_at: None,
        });
        self.pin_pull(number)?;
        self.announce_pull(user, number, "opened", json!({}))?;
        Ok(number)
    }

    /// Whether one more pull request may be open between these branches.
    fn check_branches(&self, fork: Option<&str>, head: &str, base: &str) -> Result<()> {
        let base_sha = self.branch(base).map_err(|_| Refusal::invalid_field(RESOURCE, "base"))?;
        let head_sha =
            self.tip(fork, head).map_err(|_| Refusal::invalid_field(RESOURCE, "head"))?;
        let twin = |pull: &Pull| {
            pull.is_open() && pull.fork.as_deref() == fork && pull.head == head && pull.base == base
        };
        let problem = if self.pulls.iter().any(twin) {
            format!("A pull request already exists for {}:{head}.", fork.unwrap_or(self.owner()))
        } else if self.git.is_ancestor(&head_sha, &base_sha) {
            format!("No commits between {base} and {head}")
        } else if self.git.merge_base(&head_sha, &base_sha).is_none() {
            format!("The {head} branch has no history in common with {base}")
        } else {
            return Ok(());
        };
        Err(Refusal::invalid(RESOURCE, problem))
    }

    /// Points the pull request, and its ref in git, at where its branches are now.
    pub(super) fn pin_pull(&mut self, number: u64) -> Result<()> {
        let pull = self.find_pull(number)?;
        let (head, base) = (self.tip(pull.fork.as_deref(), &pull.head)?, self.branch(&pull.base)?);
        self.git.set_ref(&format!("refs/pull/{number}/head"), &head)?;
        let pull = self.touch_pull(number)?;
        (pull.head_sha, pull.base_sha) = (head, base);
        Ok(())
    }

    pub(super) fn edit_pull(&mut self, user: &str, number: u64, edit: PullEdit) -> Result<()> {
        let old = self.find_pull(number)?.clone();
        check_text(edit.title.as_deref(), edit.body.as_deref())?;
        let base = edit.base.filter(|base| *base != old.base);
        let reopens = edit.state == Some(Openness::Open) && !old.is_open();
        if reopens && old.merge.is_some() {
            return Err(Refusal::invalid(RESOURCE, "A merged pull request cannot be reopened."));
        }
        if base.is_some() && !old.is_open() {
            return Err(Refusal::invalid(
                RESOURCE,
                "Cannot change the base branch of a closed pull request.",
            ));
        }
        if reopens || base.is_some() {
            self.check_branches(
                old.fork.as_deref(),
                &old.head,
                base.as_ref().unwrap_or(&old.base),
            )?;
        }

        let pull = self.touch_pull(number)?;
        let mut changes = Map::new();
        if let Some(title) = edit.title.filter(|title| *title != old.title) {
            pull.title = title;
            changes.insert("title".into(), json!({ "from": old.title }));
        }
        if edit.body.is_some() && edit.body != old.body {
            pull.body = edit.body;
            changes.insert("body".into(), json!({ "from": old.body.unwrap_or_default() }));
        }
        if let Some(base) = base {
            pull.base = base;
            self.pin_pull(number)?;
            let from = json!({ "ref": { "from": old.base }, "sha": { "from": old.base_sha } });
            changes.insert("base".into(), from);
        }
        if !changes.is_empty() {
            self.announce_pull(user, number, "edited", json!({ "changes": changes }))?;
        }
        if reopens {
            self.touch_pull(number)?.closed_at = None;
            self.pin_pull(number)?;
            self.announce_pull(user, number, "reopened", json!({}))?;
        }
        if edit.state == Some(Openness::Closed) {
            self.close_pull(user, number)?;
        }
        Ok(())
    }

    pub(super) fn close_pull(&mut self, user: &str, number: u64) -> Result<()> {
        if self.find_pull(number)?.is_open() {
            self.dequeue(number, "MANUAL")?;
            self.touch_pull(number)?.closed_at = Some(now());
            self.announce_pull(user, number, "closed", json!({}))?;
        }
        Ok(())
    }

    pub(super) fn add_label(&mut self, user: &str, number: u64, label: &str) -> Result<()> {
        if !self.find_pull(number)?.labels.iter().any(|name| name == label) {
            self.touch_pull(number)?.labels.push(label.to_owned());
            self.announce_pull(
                user,
                number,
                "labeled",
                json!({ "label": self.label_json(label) }),
            )?;
        }
        Ok(())
    }

    pub(super) fn remove_label(&mut self, user: &str, number: u64, label: &str) -> Result<()> {
        let place = self.find_pull(number)?.labels.iter().position(|name| name == label);
        let place = place.ok_or_else(|| Refusal::new(404, "Label does not exist"))?;
        self.touch_pull(number)?.labels.remove(place);
        self.announce_pull(user, number, "unlabeled", json!({ "label": self.label_json(label) }))
    }

    pub(super) fn announce_pull(
        &mut self,
        user: &str,
        number: u64,
        action: &str,
        more: Value,
    ) -> Result<()> {
        let pull = self.full_pull_json(self.find_pull(number)?, None);
        let payload = json!({ "action": action, "number": number, "pull_request": pull });
        self.announce("pull_request", user, joined(payload, more));
        Ok(())
    }
}

fn check_text(title: Option<&str>, body: Option<&str>) -> Result<()> {
    if title.is_some_and(|title| title.trim().is_empty() || title.chars().count() > TITLE_LIMIT) {
        return Err(Refusal::invalid_field(RESOURCE, "title"));
    }
    check_length(body.unwrap_or_default()).map_err(|problem| Refusal::invalid("Issue", problem))
}
