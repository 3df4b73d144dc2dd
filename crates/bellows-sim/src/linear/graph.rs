//! The part of Linear's schema that the stand-in has: each type and its fields.

use chrono::{DateTime, SecondsFormat, Utc};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use uuid::Uuid;

use super::error::{Error, Result};
use super::execute::unknown_field;
use super::query::Field;
use super::state::*;
use super::{Activity, Automation, Webhook};

const COLOR: &str = "#bec2c8";
const PRIORITIES: [&str; 5] = ["No priority", "Urgent", "High", "Medium", "Low"];

#[derive(Clone, Copy)]
pub(super) enum Node<'a> {
    Query,
    User(&'a User),
    Team(&'a Team),
    State(&'a WorkflowState),
    Label(&'a Label),
    Project(&'a Project),
    Issue(&'a Issue),
    Comment(&'a Comment),
    Relation(&'a Relation),
    Activity(&'a Activity),
    Automation(&'a Automation),
    Webhook(&'a Webhook),
}

/// The value of a field.
pub(super) enum Found<'a> {
    Leaf(Value),
    Node(Node<'a>),
    List(Vec<Found<'a>>),
    /// All of its nodes, oldest first.
    Connection(Vec<Node<'a>>),
    /// An object that exists only in a reply.
    Record(Vec<(&'static str, Found<'a>)>),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ById {
    id: String,
}

pub(super) fn leaf<'a>(value: impl Serialize) -> Found<'a> {
    Found::Leaf(json!(value))
}

pub(super) fn stamp(time: DateTime<Utc>) -> String {
    time.to_rfc3339_opts(SecondsFormat::Millis, true)
}

fn time<'a>(time: impl Into<Option<DateTime<Utc>>>) -> Found<'a> {
    leaf(time.into().map(stamp))
}

fn maybe(node: Option<Node>) -> Found {
    node.map_or(Found::Leaf(Value::Null), Found::Node)
}

fn many<'a, T>(items: impl IntoIterator<Item = T>, node: fn(T) -> Node<'a>) -> Found<'a> {
    Found::Connection(items.into_iter().map(node).collect())
}

impl Node<'_> {
    pub fn id(self) -> Option<Uuid> {
        match self {
            Self::Query => None,
            Self::User(User { id, .. })
            | Self::Team(Team { id, .. })
            | Self::State(WorkflowState { id, .. })
            | Self::Label(Label { id, .. })
            | Self::Project(Project { id, .. })
            | Self::Issue(Issue { id, .. })
            | Self::Comment(Comment { id, .. })
            | Self::Relation(Relation { id, .. })
            | Self::Activity(Activity { id, .. })
            | Self::Automation(Automation { id, .. })
            | Self::Webhook(Webhook { id, .. }) => Some(*id),
        }
    }
}

impl State {
    pub(super) fn resolve<'a>(&'a self, node: Node<'a>, field: &Field) -> Result<Found<'a>> {
        let name = field.name.as_str();
        let found = match node {
            Node::Query => return self.query_field(field),
            _ if name == "id" => Some(leaf(node.id())),
            Node::User(user) => self.user_field(user, name),
            Node::Team(team) => self.team_field(team, name),
            Node::Issue(issue) => self.issue_field(issue, name),
            Node::Comment(comment) => self.comment_field(comment, name),
            _ => self.detail_field(node, name),
        };
        let found = found.ok_or_else(|| unknown_field(field))?;
        match field.arguments.keys().next() {
            Some(argument) if !matches!(found, Found::Connection(_)) => {
                Err(Error::Invalid(format!("Unknown argument \"{argument}\" on field \"{name}\".")))
            }
            _ => Ok(found),
        }
    }

    fn named_user(&self, name: &str) -> Found<'_> {
        maybe(self.user(name).map(Node::User))
    }

    fn linked_issue(&self, id: impl Into<Option<Uuid>>) -> Found<'_> {
        maybe(id.into().and_then(|id| self.issue_by_id(id).ok()).map(Node::Issue))
    }

    /// A missing entity is an error, never null.
    fn query_field(&self, field: &Field) -> Result<Found<'_>> {
        let id = || field.arguments().map(|ById { id }| id);
        Ok(match field.name.as_str() {
            "viewer" => self.named_user(self.caller),
            "teams" => many(&self.teams, Node::Team),
            "issues" => many(&self.issues, Node::Issue),
            "webhooks" => {
                self.require_admin()?;
                many(&self.webhooks, Node::Webhook)
            }
            "issue" => Found::Node(Node::Issue(self.find_issue(&id()?)?)),
            "team" => Found::Node(Node::Team(self.find_team(&id()?)?)),
            "user" => {
                let id = id()?.parse();
                let user = self.users.iter().find(|user| id == Ok(user.id));
                Found::Node(Node::User(user.ok_or(Error::NotFound("User"))?))
            }
            "agentActivity" => {
                let id = id()?.parse();
                let activity = self.activities().find(|activity| id == Ok(activity.id));
                Found::Node(Node::Activity(activity.ok_or(Error::NotFound("AgentActivity"))?))
            }
            _ => return Err(unknown_field(field)),
        })
    }

    fn user_field<'a>(&'a self, user: &'a User, name: &str) -> Option<Found<'a>> {
        Some(match name {
            "name" => leaf(&user.name),
            "email" => leaf(format!("{}@example.com", user.name)),
            "url" => leaf(format!("{}/workspace/profiles/{}", self.origin, user.name)),
            "active" => leaf(user.role != Role::Suspended),
            "admin" => leaf(user.role == Role::Admin),
            "guest" => leaf(user.role == Role::Guest),
            "app" => leaf(user.role == Role::App),
            _ => return None,
        })
    }

    fn team_field<'a>(&'a self, team: &'a Team, name: &str) -> Option<Found<'a>> {
        Some(match name {
            "key" | "name" => leaf(&team.key),
            "states" => many(&team.states, Node::State),
            "gitAutomationStates" => {
                let rules = self.automations.iter().filter(|rule| rule.state.team == team.key);
                many(rules, Node::Automation)
            }
            _ => return None,
        })
    }

    pub(super) fn issue_url(&self, issue: &Issue) -> String {
        format!("{}/workspace/issue/{}", self.origin, issue.identifier)
    }

    fn issue_field<'a>(&'a self, issue: &'a Issue, name: &str) -> Option<Found<'a>> {
        Some(match name {
            "identifier" => leaf(&issue.identifier),
            "previousIdentifiers" => leaf(&issue.previous_identifiers),
            "number" => leaf(issue.number),
            "title" => leaf(&issue.title),
            "description" => leaf(&issue.description),
            "url" => leaf(self.issue_url(issue)),
            "priority" => leaf(issue.priority),
            "priorityLabel" => leaf(PRIORITIES.get(usize::from(issue.priority))),
            "createdAt" => time(issue.created_at),
            "updatedAt" => time(issue.updated_at),
            "archivedAt" => time(issue.trashed_at),
            "trashed" => leaf(issue.trashed_at.map(|_| true)),
            "state" => Found::Node(Node::State(&issue.state)),
            "team" => maybe(self.team(&issue.state.team).map(Node::Team)),
            "parent" => self.linked_issue(issue.parent),
            "project" => maybe(issue.project.as_ref().map(Node::Project)),
            "labelIds" => leaf(issue.labels.iter().map(|label| label.id).collect::<Vec<_>>()),
            "labels" => many(&issue.labels, Node::Label),
            "comments" => many(&issue.comments, Node::Comment),
            "inverseRelations" => {
                many(self.relations.iter().filter(|it| it.related == issue.id), Node::Relation)
            }
            _ => return None,
        })
    }

    fn comment_field<'a>(&'a self, comment: &'a Comment, name: &str) -> Option<Found<'a>> {
        Some(match name {
            "body" => leaf(&comment.body),
            "createdAt" => time(comment.created_at),
            "updatedAt" => time(comment.updated_at),
            "editedAt" => time(comment.edited_at),
            "user" => self.named_user(&comment.author),
            "issueId" => leaf(comment.issue),
            "parentId" => leaf(comment.parent),
            _ => return None,
        })
    }

    /// The fields of the small types.
    fn detail_field<'a>(&'a self, node: Node<'a>, name: &str) -> Option<Found<'a>> {
        Some(match (node, name) {
            (Node::State(state), "name") => leaf(&state.name),
            (Node::State(state), "type") => leaf(state.kind),
            (Node::State(_) | Node::Label(_), "color") => leaf(COLOR),
            (Node::Label(label), "name") => leaf(&label.name),
            (Node::Project(project), "name") => leaf(&project.name),
            (Node::Relation(relation), "type") => leaf(relation.kind),
            (Node::Relation(relation), "issue") => self.linked_issue(relation.issue),
            (Node::Activity(activity), "createdAt") => time(activity.created_at),
            (Node::Automation(rule), "event") => leaf(&rule.event),
            (Node::Automation(rule), "state") => Found::Node(Node::State(&rule.state)),
            (Node::Webhook(hook), "url") => leaf(&hook.url),
            (Node::Webhook(hook), "enabled") => leaf(hook.enabled),
            (Node::Webhook(hook), "resourceTypes") => leaf(&hook.resource_types),
            (Node::Webhook(hook), "team") => maybe(self.team(&hook.team).map(Node::Team)),
            _ => return None,
        })
    }
}
