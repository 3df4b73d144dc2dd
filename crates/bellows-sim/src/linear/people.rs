//! What people do in the workspace.

use anyhow::{Context, Result, ensure};
use uuid::Uuid;

use super::Linear;
use super::state::*;
use super::writes::{CommentInput, IssueInput, RelationInput, description};

/// An issue to create.
#[derive(Clone, Copy, Debug, Default)]
pub struct NewIssue<'a> {
    /// The team's key.
    pub team: &'a str,
    pub title: &'a str,
    pub description: &'a str,
    /// By default, the team's first state.
    pub state: Option<&'a str>,
    /// 0 for none, then from 1 (urgent) to 4 (low).
    pub priority: u8,
    pub labels: &'a [&'a str],
    pub project: Option<&'a str>,
    /// The parent's identifier.
    pub parent: Option<&'a str>,
}

/// A `user` is the name of [`OWNER`](super::OWNER) or of one made by [`Linear::set_user`], and an
/// `issue` is an identifier or a UUID.
impl Linear {
    pub(super) fn act<T>(
        &self,
        user: &str,
        action: impl FnOnce(&mut State) -> Result<T>,
    ) -> Result<T> {
        self.change(|state| {
            ensure!(state.user(user).is_some(), "there is no user {user}");
            action(state)
        })
    }

    fn edit(&self, user: &str, issue: &str, edit: impl FnOnce(&mut Issue)) -> Result<()> {
        self.act(user, |state| Ok(state.update_issue(user, issue, edit)?))
    }

    /// Adds a user or changes their role, and returns their id.
    pub fn set_user(&self, name: &str, role: Role) -> Uuid {
        self.change(|state| {
            let id = state.user(name).map_or_else(Uuid::new_v4, |user| user.id);
            state.users.retain(|user| user.id != id);
            state.users.push(User { id, name: name.to_owned(), role });
            id
        })
    }

    /// Creates a team with states of its own, such as [`BOARD`], and returns its id.
    pub fn create_team(&self, key: &str, states: &[(&str, StateKind)]) -> Result<Uuid> {
        let states = states.iter().map(|&(name, kind)| WorkflowState {
            id: Uuid::new_v4(),
            team: key.to_owned(),
            name: name.to_owned(),
            kind,
        });
        let id = Uuid::new_v4();
        self.change(|state| {
            ensure!(state.team(key).is_none(), "team {key} already exists");
            state.teams.push(Team {
                id,
                key: key.to_owned(),
                states: states.collect(),
                last_number: 0,
            });
            Ok(id)
        })
    }

    pub fn create_issue(&self, user: &str, new: NewIssue) -> Result<Issue> {
        self.act(user, |state| {
            let first = new.state.map(|name| state.state_named(new.team, name)).transpose()?;
            let input = IssueInput {
                id: None,
                team_id: state.find_team(new.team)?.id.to_string(),
                title: new.title.to_owned(),
                description: Some(new.description.to_owned()),
                state_id: first.map(|state| state.id),
            };
            let parent = new.parent.map(|key| state.find_issue(key).map(|it| it.id)).transpose()?;
            let id = state.create_issue(user, input, |issue| {
                issue.priority = new.priority;
                issue.labels = new.labels.iter().copied().map(label).collect();
                issue.project =
                    new.project.map(|name| Project { id: Uuid::new_v4(), name: name.to_owned() });
                issue.parent = parent;
            })?;
            Ok(state.issue_by_id(id)?.clone())
        })
    }

    /// Moves an issue to its own team's state of this name.
    pub fn move_issue(&self, user: &str, issue: &str, to: &str) -> Result<()> {
        self.act(user, |state| state.move_issue(user, issue, to))
    }

    /// The issue gets a new identifier, and the new team's state of the same name.
    pub fn move_to_team(&self, user: &str, issue: &str, team: &str) -> Result<()> {
        self.act(user, |state| {
            let namesake = state.state_named(team, &state.find_issue(issue)?.state.name)?.clone();
            Ok(state.update_issue(user, issue, |issue| issue.state = namesake)?)
        })
    }

    pub fn edit_description(&self, user: &str, issue: &str, text: &str) -> Result<()> {
        self.edit(user, issue, |issue| issue.description = description(text))
    }

    pub fn add_label(&self, user: &str, issue: &str, name: &str) -> Result<()> {
        self.edit(user, issue, |issue| issue.labels.push(label(name)))
    }

    /// Records that `blocker` blocks `blocked`. No webhook tells of it.
    pub fn block(&self, blocker: &str, blocked: &str) -> Result<()> {
        let input = RelationInput {
            id: None,
            issue_id: blocker.to_owned(),
            related_issue_id: blocked.to_owned(),
            r#type: RelationKind::Blocks,
        };
        Ok(self.change(|state| state.relate(input))?)
    }

    /// Moves an issue to the trash, where it can still be read by its id.
    pub fn delete_issue(&self, user: &str, issue: &str) -> Result<()> {
        self.act(user, |state| Ok(state.trash_issue(user, issue)?))
    }

    /// Returns the comment's id.
    pub fn comment(&self, user: &str, issue: &str, body: &str) -> Result<Uuid> {
        let input = CommentInput {
            issue_id: issue.to_owned(),
            body: body.to_owned(),
            ..CommentInput::default()
        };
        self.act(user, |state| Ok(state.create_comment(user, input)?))
    }

    pub fn edit_comment(&self, user: &str, id: Uuid, body: &str) -> Result<()> {
        self.act(user, |state| Ok(state.update_comment(user, id, body)?))
    }

    /// Its replies go with it.
    pub fn delete_comment(&self, user: &str, id: Uuid) -> Result<()> {
        self.act(user, |state| Ok(state.delete_comment(user, id)?))
    }
}

impl State {
    pub(super) fn move_issue(&mut self, user: &str, issue: &str, to: &str) -> Result<()> {
        let state = self.state_named(&self.find_issue(issue)?.state.team, to)?.id;
        Ok(self.set_state(user, issue, state)?)
    }

    pub(super) fn state_named(&self, team: &str, name: &str) -> Result<&WorkflowState> {
        let state = self.find_team(team)?.states.iter().find(|state| state.name == name);
        state.with_context(|| format!("team {team} has no state {name}"))
    }
}

fn label(name: &str) -> Label {
    Label { id: Uuid::new_v4(), name: name.to_owned() }
}
