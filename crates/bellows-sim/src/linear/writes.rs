//! Changes to the workspace, and the rules that they obey.

use serde::Deserialize;
use uuid::{Uuid, Variant, Version};

use super::error::{Error, Result};
use super::markdown::saved;
use super::state::*;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct IssueInput {
    pub id: Option<String>,
    pub team_id: String,
    pub title: String,
    pub description: Option<String>,
    pub state_id: Option<Uuid>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct CommentInput {
    pub id: Option<String>,
    pub issue_id: String,
    pub parent_id: Option<Uuid>,
    pub body: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct AttachmentInput {
    issue_id: String,
    url: String,
    title: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct ReactionInput {
    id: Option<String>,
    comment_id: Uuid,
    emoji: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct RelationInput {
    pub id: Option<String>,
    pub issue_id: String,
    pub related_issue_id: String,
    pub r#type: RelationKind,
}

/// The client's id for a new entity, or a fresh one.
pub(super) fn new_id(
    kind: &'static str,
    given: Option<String>,
    mut taken: impl Iterator<Item = Uuid>,
) -> Result<Uuid> {
    let Some(given) = given else {
        return Ok(Uuid::new_v4());
    };
    let is_v4 = |id: &Uuid| {
        id.get_version() == Some(Version::Random) && id.get_variant() == Variant::RFC4122
    };
    let id = given.parse::<uuid::fmt::Hyphenated>().ok().map(Uuid::from).filter(is_v4);
    let id =
        id.ok_or_else(|| Error::Input("Argument Validation Error: id must be a UUID v4".into()))?;
    if taken.any(|other| other == id) {
        return Err(Error::Conflict(kind));
    }
    Ok(id)
}

pub(super) fn require(holds: bool, otherwise: &str) -> Result<()> {
    holds.ok_or_else(|| Error::Input(otherwise.to_owned()))
}

/// An issue's text as Linear keeps it.
pub(super) fn description(text: &str) -> Option<String> {
    Some(saved(text)).filter(|text| !text.is_empty())
}

impl State {
    /// `fill` sets what only people give a new issue.
    pub(super) fn create_issue(
        &mut self,
        user: &str,
        input: IssueInput,
        fill: impl FnOnce(&mut Issue),
    ) -> Result<Uuid> {
        let id = new_id("Issue", input.id, self.issues.iter().map(|issue| issue.id))?;
        // Unlike `team(id:)`, inputs take no key in place of the UUID.
        let is_uuid = input.team_id.parse::<Uuid>().is_ok();
        require(is_uuid, "Argument Validation Error: teamId must be a UUID")?;
        let title_length = input.title.trim().chars().count();
        require((1..=255).contains(&title_length), "title must have 1 to 255 characters")?;
        let team = self.find_team(&input.team_id)?;
        let state = match input.state_id {
            Some(id) => self.state_of_team(&team.key, id)?,
            None => team.states.first().cloned().ok_or(Error::NotFound("WorkflowState"))?,
        };
        let now = self.tick();
        let mut issue = Issue {
            id,
            identifier: String::new(),
            previous_identifiers: Vec::new(),
            number: 0,
            creator: user.to_owned(),
            title: input.title,
            description: input.description.as_deref().and_then(description),
            priority: 0,
            state,
            history: Vec::new(),
            labels: Vec::new(),
            project: None,
            parent: None,
            comments: Vec::new(),
            attachments: Vec::new(),
            created_at: now,
            updated_at: now,
            trashed_at: None,
        };
        fill(&mut issue);
        self.number(&mut issue);
        self.issues.push(issue.clone());
        self.announce_issue(user, "create", &issue, None)?;
        Ok(id)
    }

    pub(super) fn set_state(&mut self, user: &str, id: &str, state: Uuid) -> Result<()> {
        let state = self.state_of_team(&self.find_issue(id)?.state.team, state)?;
        self.update_issue(user, id, |issue| issue.state = state)
    }

    fn state_of_team(&self, team: &str, id: Uuid) -> Result<WorkflowState> {
        let mut states = self.teams.iter().flat_map(|team| &team.states);
        let state = states.find(|state| state.id == id).ok_or(Error::NotFound("WorkflowState"))?;
        require(state.team == team, "Discrepancy between issue team and state, cycle or project.")?;
        Ok(state.clone())
    }

    pub(super) fn update_issue(
        &mut self,
        user: &str,
        id: &str,
        edit: impl FnOnce(&mut Issue),
    ) -> Result<()> {
        let old = self.find_issue(id)?.clone();
        let mut issue = old.clone();
        edit(&mut issue);
        issue.updated_at = self.tick();
        if issue.state.team != old.state.team {
            issue.previous_identifiers.push(old.identifier.clone());
            self.number(&mut issue);
        }
        if issue.state.id != old.state.id {
            issue.history.push(Move {
                by: user.to_owned(),
                from: old.state.clone(),
                to: issue.state.clone(),
                at: issue.updated_at,
            });
        }
        *self.issue_mut(old.id)? = issue.clone();
        self.announce_issue(user, "update", &issue, Some(&old))
    }

    pub(super) fn trash_issue(&mut self, user: &str, id: &str) -> Result<()> {
        let now = self.tick();
        let issue = self.issue_mut(self.find_issue(id)?.id)?;
        (issue.trashed_at, issue.updated_at) = (Some(now), now);
        let issue = issue.clone();
        self.announce_issue(user, "remove", &issue, None)
    }

    /// Gives the issue its team's next number.
    fn number(&mut self, issue: &mut Issue) {
        if let Some(team) = self.teams.iter_mut().find(|team| team.key == issue.state.team) {
            team.last_number += 1;
            issue.number = team.last_number;
            issue.identifier = format!("{}-{}", team.key, issue.number);
        }
    }

    pub(super) fn create_comment(&mut self, user: &str, input: CommentInput) -> Result<Uuid> {
        let id = new_id("Comment", input.id, self.comments().map(|comment| comment.id))?;
        let issue = self.find_issue(&input.issue_id)?.id;
        require(!input.body.trim().is_empty(), "A comment needs a body.")?;
        if let Some(parent) = input.parent_id {
            let parent = self.find_comment(parent)?;
            require(parent.issue == issue, "Parent comment must be on the same issue.")?;
            require(parent.parent.is_none(), "Parent comment must be a top level comment.")?;
        }
        let now = self.tick();
        let comment = Comment {
            id,
            issue,
            parent: input.parent_id,
            author: user.to_owned(),
            body: saved(&input.body),
            reactions: Vec::new(),
            created_at: now,
            updated_at: now,
            edited_at: None,
        };
        let issue = self.issue_mut(issue)?;
        issue.comments.push(comment.clone());
        issue.updated_at = now;
        self.announce_comment(user, "create", &comment, None)?;
        Ok(id)
    }

    pub(super) fn update_comment(&mut self, user: &str, id: Uuid, body: &str) -> Result<()> {
        let old = self.find_comment(id)?.clone();
        require(old.author == user, "Only its author can edit a comment.")?;
        let now = self.tick();
        let comment =
            Comment { body: saved(body), updated_at: now, edited_at: Some(now), ..old.clone() };
        *self.comment_mut(id)? = comment.clone();
        self.announce_comment(user, "update", &comment, Some(&old))
    }

    pub(super) fn delete_comment(&mut self, user: &str, id: Uuid) -> Result<()> {
        let comment = self.find_comment(id)?.clone();
        let comments = &mut self.issue_mut(comment.issue)?.comments;
        comments.retain(|other| other.id != id && other.parent != Some(id));
        self.announce_comment(user, "remove", &comment, None)
    }

    /// An issue has one attachment for each URL, so a repeat updates the first.
    pub(super) fn attach(&mut self, input: AttachmentInput) -> Result<()> {
        let AttachmentInput { issue_id, url, title } = input;
        let issue = self.find_issue(&issue_id)?.id;
        require(url::Url::parse(&url).is_ok(), "url must be a URL address")?;
        let attachments = &mut self.issue_mut(issue)?.attachments;
        attachments.retain(|earlier| earlier.url != url);
        attachments.push(Attachment { url, title });
        Ok(())
    }

    pub(super) fn react(&mut self, user: &str, input: ReactionInput) -> Result<()> {
        let taken =
            self.comments().flat_map(|comment| &comment.reactions).map(|reaction| reaction.id);
        let id = new_id("Reaction", input.id, taken)?;
        let now = self.tick();
        let comment = self.comment_mut(input.comment_id)?;
        if !comment.reactions.iter().any(|it| it.user == user && it.emoji == input.emoji) {
            comment.reactions.push(Reaction { id, user: user.to_owned(), emoji: input.emoji });
            // So `updatedAt` does not tell whether a comment was edited; `editedAt` does.
            comment.updated_at = now;
        }
        Ok(())
    }

    /// Relations have no webhook.
    pub(super) fn relate(&mut self, input: RelationInput) -> Result<()> {
        let relation = Relation {
            id: new_id("IssueRelation", input.id, self.relations.iter().map(|other| other.id))?,
            kind: input.r#type,
            issue: self.find_issue(&input.issue_id)?.id,
            related: self.find_issue(&input.related_issue_id)?.id,
        };
        require(relation.issue != relation.related, "An issue cannot be related to itself.")?;
        self.relations.push(relation);
        Ok(())
    }
}
