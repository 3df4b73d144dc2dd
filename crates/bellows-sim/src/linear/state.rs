//! Everything that the stand-in Linear knows. A clone is a snapshot.

use std::collections::HashMap;

use chrono::{DateTime, SubsecRound, TimeDelta, Utc};
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::error::{Error, Result};
use super::{Automation, OWNER, Session, Token, Webhook};
use crate::stand_in::Event;

/// The workspace. Its lists are oldest first. Users are referred to by name, and teams by key.
#[derive(Clone, Debug)]
pub struct State {
    pub users: Vec<User>,
    pub teams: Vec<Team>,
    pub issues: Vec<Issue>,
    pub relations: Vec<Relation>,
    pub sessions: Vec<Session>,
    pub automations: Vec<Automation>,
    pub webhooks: Vec<Webhook>,
    /// Every token that the app was granted.
    pub tokens: Vec<Token>,
    /// By path.
    pub(super) uploads: HashMap<String, Vec<u8>>,
    /// Whose operation is being run.
    pub(super) caller: &'static str,
    pub(super) origin: String,
    pub(super) organization_id: Uuid,
    pub(super) webhook_id: Uuid,
    pub(super) clock: DateTime<Utc>,
    pub(super) events: Vec<Event>,
}

#[derive(Clone, Debug)]
pub struct User {
    pub id: Uuid,
    pub name: String,
    pub role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Admin,
    Member,
    Guest,
    App,
    /// No longer active.
    Suspended,
}

#[derive(Clone, Debug)]
pub struct Team {
    pub id: Uuid,
    pub key: String,
    pub states: Vec<WorkflowState>,
    pub(super) last_number: u32,
}

#[derive(Clone, Debug)]
pub struct WorkflowState {
    pub id: Uuid,
    pub team: String,
    pub name: String,
    pub kind: StateKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StateKind {
    Triage,
    Backlog,
    Unstarted,
    Started,
    Completed,
    Canceled,
}

/// A board with the states that Bellows expects by default.
pub const BOARD: &[(&str, StateKind)] = &[
    ("Idea", StateKind::Backlog),
    ("Scoped", StateKind::Backlog),
    ("Detailed", StateKind::Unstarted),
    ("In Progress", StateKind::Started),
    ("In Test", StateKind::Started),
    ("Ready to Deploy", StateKind::Started),
    ("Deployed", StateKind::Completed),
    ("Canceled", StateKind::Canceled),
];

#[derive(Clone, Debug)]
pub struct Label {
    pub id: Uuid,
    pub name: String,
}

#[derive(Clone, Debug)]
pub struct Project {
    pub id: Uuid,
    pub name: String,
}

#[derive(Clone, Debug)]
pub struct Issue {
    pub id: Uuid,
    /// Such as `ALD-1`.
    pub identifier: String,
    pub previous_identifiers: Vec<String>,
    pub number: u32,
    pub creator: String,
    pub title: String,
    pub description: Option<String>,
    /// 0 for none, then from 1 (urgent) to 4 (low).
    pub priority: u8,
    pub state: WorkflowState,
    /// Every change of state since it was created.
    pub history: Vec<Move>,
    pub labels: Vec<Label>,
    pub project: Option<Project>,
    pub parent: Option<Uuid>,
    pub comments: Vec<Comment>,
    pub attachments: Vec<Attachment>,
    pub created_at: DateTime<Utc>,
    pub updated_at: DateTime<Utc>,
    /// When it was deleted, which also archives it.
    pub trashed_at: Option<DateTime<Utc>>,
}

impl Issue {
    /// The names of the states that it has been in, from the first to the present one.
    pub fn states(&self) -> Vec<&str> {
        let past = self.history.iter().map(|step| &step.from);
        past.chain([&self.state]).map(|state| state.name.as_str()).collect()
    }
}

#[derive(Clone, Debug)]
pub struct Move {
    pub by: String,
    pub from: WorkflowState,
    pub to: WorkflowState,
    pub at: DateTime<Utc>,
}

#[derive(Clone, Debug)]
pub struct Comment {
    pub id: Uuid,
    pub issue: Uuid,
    pub parent: Option<Uuid>,
    pub author: String,
    /// As saved, which is not quite as sent.
    pub body: String,
    pub reactions: Vec<Reaction>,
    pub created_at: DateTime<Utc>,
    pub updated_at: DateTime<Utc>,
    pub edited_at: Option<DateTime<Utc>>,
}

#[derive(Clone, Debug)]
pub struct Reaction {
    pub id: Uuid,
    pub user: String,
    pub emoji: String,
}

#[derive(Clone, Debug)]
pub struct Attachment {
    pub url: String,
    pub title: String,
}

/// Reads as: `issue` blocks, or is related to, `related`.
#[derive(Clone, Debug)]
pub struct Relation {
    pub id: Uuid,
    pub kind: RelationKind,
    pub issue: Uuid,
    pub related: Uuid,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RelationKind {
    Blocks,
    Related,
}

impl State {
    pub(super) fn new(origin: &str) -> Self {
        let owner = User { id: Uuid::new_v4(), name: OWNER.to_owned(), role: Role::Admin };
        Self {
            users: vec![owner],
            teams: Vec::new(),
            issues: Vec::new(),
            relations: Vec::new(),
            sessions: Vec::new(),
            automations: Vec::new(),
            webhooks: Vec::new(),
            tokens: Vec::new(),
            uploads: HashMap::new(),
            caller: OWNER,
            origin: origin.to_owned(),
            organization_id: Uuid::new_v4(),
            webhook_id: Uuid::new_v4(),
            clock: Utc::now().trunc_subsecs(3),
            events: Vec::new(),
        }
    }

    /// By UUID, or by an identifier that it has or once had.
    pub fn issue(&self, id: &str) -> Option<&Issue> {
        let uuid = id.parse().ok();
        self.issues.iter().find(|issue| {
            let mut identifiers = issue.previous_identifiers.iter().chain([&issue.identifier]);
            Some(issue.id) == uuid
                || identifiers.any(|identifier| identifier.eq_ignore_ascii_case(id))
        })
    }

    pub(super) fn user(&self, name: &str) -> Option<&User> {
        self.users.iter().find(|user| user.name == name)
    }

    /// By UUID or key.
    pub fn team(&self, id: &str) -> Option<&Team> {
        let uuid = id.parse().ok();
        self.teams.iter().find(|team| Some(team.id) == uuid || team.key == id)
    }

    pub fn comment(&self, id: Uuid) -> Option<&Comment> {
        self.comments().find(|comment| comment.id == id)
    }

    pub(super) fn comments(&self) -> impl Iterator<Item = &Comment> {
        self.issues.iter().flat_map(|issue| &issue.comments)
    }

    pub(super) fn find_issue(&self, id: &str) -> Result<&Issue> {
        self.issue(id).ok_or(Error::NotFound("Issue"))
    }

    pub(super) fn find_team(&self, id: &str) -> Result<&Team> {
        self.team(id).ok_or(Error::NotFound("Team"))
    }

    pub(super) fn find_comment(&self, id: Uuid) -> Result<&Comment> {
        self.comment(id).ok_or(Error::NotFound("Comment"))
    }

    pub(super) fn issue_by_id(&self, id: Uuid) -> Result<&Issue> {
        self.issues.iter().find(|issue| issue.id == id).ok_or(Error::NotFound("Issue"))
    }

    pub(super) fn issue_mut(&mut self, id: Uuid) -> Result<&mut Issue> {
        self.issues.iter_mut().find(|issue| issue.id == id).ok_or(Error::NotFound("Issue"))
    }

    pub(super) fn comment_mut(&mut self, id: Uuid) -> Result<&mut Comment> {
        let mut comments = self.issues.iter_mut().flat_map(|issue| &mut issue.comments);
        comments.find(|comment| comment.id == id).ok_or(Error::NotFound("Comment"))
    }

    /// The time in milliseconds. No two changes share one, so their order can be told.
    pub(super) fn tick(&mut self) -> DateTime<Utc> {
        self.clock = Utc::now().trunc_subsecs(3).max(self.clock + TimeDelta::milliseconds(1));
        self.clock
    }
}
