//! The payloads of Linear's webhooks.

use chrono::Utc;
use serde_json::{Map, Value, json};

use super::error::{Error, Result};
use super::graph::{Found, Node, stamp};
use super::query::Field;
use super::{Comment, Issue, State};
use crate::stand_in::Event;

const ISSUE: &str = "id createdAt updatedAt archivedAt trashed identifier previousIdentifiers number \
    title description priority priorityLabel labelIds url";
const COMMENT: &str = "id createdAt updatedAt editedAt body issueId parentId";

impl State {
    pub(super) fn announce_issue(
        &mut self,
        user: &str,
        action: &str,
        issue: &Issue,
        old: Option<&Issue>,
    ) -> Result<()> {
        let old = old.map(|old| self.issue_data(old)).transpose()?;
        self.announce("Issue", action, user, self.issue_url(issue), self.issue_data(issue)?, old)
    }

    pub(super) fn announce_comment(
        &mut self,
        user: &str,
        action: &str,
        comment: &Comment,
        old: Option<&Comment>,
    ) -> Result<()> {
        let old = old.map(|old| self.comment_data(old)).transpose()?;
        let issue = self.issue_url(self.issue_by_id(comment.issue)?);
        let url = format!("{issue}#comment-{:08x}", comment.id.as_fields().0);
        self.announce("Comment", action, user, url, self.comment_data(comment)?, old)
    }

    fn announce(
        &mut self,
        name: &'static str,
        action: &str,
        user: &str,
        url: String,
        data: Value,
        old: Option<Value>,
    ) -> Result<()> {
        let mut actor = self.user_data(user)?;
        actor["type"] = json!("user");
        let mut payload = json!({
            "type": name, "action": action, "actor": actor, "url": url, "createdAt": stamp(self.clock),
            "organizationId": self.organization_id,
            "webhookId": self.webhook_id, "webhookTimestamp": Utc::now().timestamp_millis(),
        });
        if let Some(old) = old {
            // Only an entity's own columns have an old value: a state comes as `stateId` alone.
            let changed = entries(old).filter(|(key, value)| {
                data[key] != *value && !value.is_object() && key != "labels"
            });
            payload["updatedFrom"] = changed.collect();
        }
        payload["data"] = entries(data).filter(|(_, value)| !value.is_null()).collect();
        self.events.push(Event { name, payload });
        Ok(())
    }

    /// The named scalar fields of a node.
    pub(super) fn scalars(&self, node: Node, names: &str) -> Result<Value> {
        let entry = |name: &str| {
            let field = Field::named(name);
            match self.resolve(node, &field)? {
                Found::Leaf(value) => Ok((field.name, value)),
                _ => Err(Error::Internal),
            }
        };
        names.split(' ').map(entry).collect()
    }

    pub(super) fn user_data(&self, name: &str) -> Result<Value> {
        let user = self.user(name).ok_or(Error::NotFound("User"))?;
        self.scalars(Node::User(user), "id name email url")
    }

    /// Adds a related entity as `key`, and its id as `keyId`.
    pub(super) fn link(data: &mut Value, key: &str, entity: Value) {
        data[format!("{key}Id")] = entity["id"].clone();
        data[key] = entity;
    }

    pub(super) fn team_data(&self, issue: &Issue) -> Result<Value> {
        self.scalars(Node::Team(self.find_team(&issue.state.team)?), "id key name")
    }

    fn issue_data(&self, issue: &Issue) -> Result<Value> {
        let mut data = self.scalars(Node::Issue(issue), ISSUE)?;
        Self::link(
            &mut data,
            "state",
            self.scalars(Node::State(&issue.state), "id name type color")?,
        );
        Self::link(&mut data, "team", self.team_data(issue)?);
        let project =
            issue.project.as_ref().map(|project| self.scalars(Node::Project(project), "id name"));
        Self::link(&mut data, "project", project.transpose()?.into());
        let labels =
            issue.labels.iter().map(|label| self.scalars(Node::Label(label), "id name color"));
        data["labels"] = labels.collect::<Result<_>>()?;
        data["parentId"] = json!(issue.parent);
        data["creatorId"] = self.user_data(&issue.creator)?["id"].take();
        Ok(data)
    }

    fn comment_data(&self, comment: &Comment) -> Result<Value> {
        let issue = self.issue_by_id(comment.issue)?;
        let mut about = self.scalars(Node::Issue(issue), "id identifier title url")?;
        Self::link(&mut about, "team", self.team_data(issue)?);
        let mut data = self.scalars(Node::Comment(comment), COMMENT)?;
        Self::link(&mut data, "issue", about);
        Self::link(&mut data, "user", self.user_data(&comment.author)?);
        Ok(data)
    }
}

fn entries(object: Value) -> impl Iterator<Item = (String, Value)> {
    match object {
        Value::Object(entries) => entries.into_iter(),
        _ => Map::new().into_iter(),
    }
}
