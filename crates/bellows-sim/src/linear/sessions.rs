//! Agent sessions: what people do in them, what the app may write, and their webhooks.

use chrono::{DateTime, Utc};
use serde::Deserialize;
use serde_json::{Value, json};
use uuid::Uuid;

use super::error::{Error, Result};
use super::graph::{Node, stamp};
use super::writes::{CommentInput, new_id, require};
use super::{APP, CLIENT_ID, Comment, Linear, State};
use crate::stand_in::Event;

#[derive(Clone, Debug)]
pub struct Session {
    pub id: Uuid,
    pub issue: Uuid,
    pub creator: String,
    /// The comment at the top of its thread.
    pub comment: Uuid,
    pub activities: Vec<Activity>,
    pub links: Vec<String>,
    pub created_at: DateTime<Utc>,
}

#[derive(Clone, Debug)]
pub struct Activity {
    pub id: Uuid,
    pub kind: ActivityKind,
    pub body: String,
    /// What an elicitation offers to choose from.
    pub options: Vec<String>,
    pub created_at: DateTime<Utc>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ActivityKind {
    /// A person's words.
    Prompt,
    Thought,
    Elicitation,
    Response,
}

impl Session {
    pub fn status(&self) -> &'static str {
        match self.activities.last().map(|activity| activity.kind) {
            None => "pending",
            Some(ActivityKind::Prompt | ActivityKind::Thought) => "active",
            Some(ActivityKind::Elicitation) => "awaitingInput",
            Some(ActivityKind::Response) => "complete",
        }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct ActivityInput {
    id: Option<String>,
    agent_session_id: Uuid,
    content: Content,
    signal: Option<String>,
    signal_metadata: Option<Choices>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Content {
    r#type: ActivityKind,
    body: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Choices {
    options: Vec<Choice>,
}

#[derive(Deserialize)]
struct Choice {
    value: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct SessionEdit {
    external_urls: Vec<Link>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Link {
    label: String,
    url: String,
}

impl Linear {
    /// Gives an issue to the app, and returns the new session's id.
    pub fn delegate(&self, user: &str, issue: &str) -> anyhow::Result<Uuid> {
        self.act(user, |state| {
            state.update_issue(user, issue, |_| {})?;
            let (issue, now) = (state.find_issue(issue)?.id, state.tick());
            let notice = Comment {
                id: Uuid::new_v4(),
                issue,
                parent: None,
                // Not a user.
                author: "Linear".to_owned(),
                body: format!("This thread is for an agent session with {APP}."),
                reactions: Vec::new(),
                created_at: now,
                updated_at: now,
                edited_at: None,
            };
            state.issue_mut(issue)?.comments.push(notice.clone());
            Ok(state.open_session(user, notice.id)?)
        })
    }

    /// Comments `@bellows WORDS` on an issue, and returns the new session's id.
    pub fn mention(&self, user: &str, issue: &str, words: &str) -> anyhow::Result<Uuid> {
        let comment = self.comment(user, issue, &format!("@{APP} {words}"))?;
        self.act(user, |state| Ok(state.open_session(user, comment)?))
    }

    /// Writes in a session, which also makes a comment in its thread. Returns the comment's id.
    pub fn prompt(&self, user: &str, session: Uuid, body: &str) -> anyhow::Result<Uuid> {
        self.act(user, |state| {
            let Session { issue, comment, .. } = state.find_session(session)?;
            let input = CommentInput {
                issue_id: issue.to_string(),
                parent_id: Some(*comment),
                body: body.to_owned(),
                ..CommentInput::default()
            };
            let comment = state.create_comment(user, input)?;
            state.add_prompt(user, session, body, json!({ "sourceCommentId": comment }))?;
            Ok(comment)
        })
    }

    /// Presses a session's stop button.
    pub fn stop(&self, user: &str, session: Uuid) -> anyhow::Result<()> {
        let signal = json!({ "signal": "stop" });
        self.act(user, |state| Ok(state.add_prompt(user, session, "stop", signal)?))
    }
}

impl State {
    pub fn session(&self, id: Uuid) -> Option<&Session> {
        self.sessions.iter().find(|session| session.id == id)
    }

    pub(super) fn find_session(&self, id: Uuid) -> Result<&Session> {
        self.session(id).ok_or(Error::NotFound("AgentSession"))
    }

    pub(super) fn activities(&self) -> impl Iterator<Item = &Activity> {
        self.sessions.iter().flat_map(|session| &session.activities)
    }

    pub(super) fn create_activity(&mut self, input: ActivityInput) -> Result<Activity> {
        self.require_app()?;
        let id = new_id("AgentActivity", input.id, self.activities().map(|other| other.id))?;
        let Content { r#type: kind, body } = input.content;
        require(kind != ActivityKind::Prompt, "Agents cannot create prompt activities.")?;
        require(!body.trim().is_empty(), "An activity needs a body.")?;
        let choices = input.signal_metadata.into_iter().flat_map(|choices| choices.options);
        let options: Vec<_> = choices.map(|choice| choice.value).collect();
        let fits = match input.signal.as_deref() {
            Some("select") => kind == ActivityKind::Elicitation && !options.is_empty(),
            other => other.is_none() && options.is_empty(),
        };
        require(fits, "The signal does not fit the activity.")?;
        let activity = Activity { id, kind, body, options, created_at: self.tick() };
        self.session_mut(input.agent_session_id)?.activities.push(activity.clone());
        Ok(activity)
    }

    pub(super) fn update_session(&mut self, id: Uuid, edit: SessionEdit) -> Result<()> {
        self.require_app()?;
        let is_valid = |link: &Link| !link.label.is_empty() && url::Url::parse(&link.url).is_ok();
        require(edit.external_urls.iter().all(is_valid), "A link needs a label and a URL.")?;
        self.session_mut(id)?.links = edit.external_urls.into_iter().map(|link| link.url).collect();
        Ok(())
    }

    fn require_app(&self) -> Result<()> {
        let only_the_app = Error::Forbidden("Only the app that owns a session can write in it");
        (self.caller == APP).ok_or(only_the_app)
    }

    fn session_mut(&mut self, id: Uuid) -> Result<&mut Session> {
        let found = self.sessions.iter_mut().find(|session| session.id == id);
        found.ok_or(Error::NotFound("AgentSession"))
    }

    fn open_session(&mut self, user: &str, comment: Uuid) -> Result<Uuid> {
        let id = Uuid::new_v4();
        let session = Session {
            id,
            issue: self.find_comment(comment)?.issue,
            creator: user.to_owned(),
            comment,
            activities: Vec::new(),
            links: Vec::new(),
            created_at: self.tick(),
        };
        self.sessions.push(session);
        self.announce_session("created", id, Value::Null)?;
        Ok(id)
    }

    /// `data` holds the webhook's fields that differ between kinds of prompt.
    fn add_prompt(&mut self, user: &str, session: Uuid, body: &str, mut data: Value) -> Result<()> {
        let prompt = Activity {
            id: Uuid::new_v4(),
            kind: ActivityKind::Prompt,
            body: body.to_owned(),
            options: Vec::new(),
            created_at: self.tick(),
        };
        data["id"] = json!(prompt.id);
        data["agentSessionId"] = json!(session);
        data["content"] = json!({ "type": "prompt", "body": body });
        data["createdAt"] = stamp(prompt.created_at).into();
        data["updatedAt"] = stamp(prompt.created_at).into();
        Self::link(&mut data, "user", self.user_data(user)?);
        self.session_mut(session)?.activities.push(prompt);
        self.announce_session("prompted", session, data)
    }

    fn announce_session(&mut self, action: &str, id: Uuid, activity: Value) -> Result<()> {
        let app = self.app_user();
        let session = self.find_session(id)?;
        let mut data = json!({
            "id": id, "type": "commentThread", "status": session.status(), "appUserId": app,
            "organizationId": self.organization_id, "sourceCommentId": null,
            "createdAt": stamp(session.created_at), "updatedAt": stamp(self.clock),
        });
        let (issue, comment) =
            (self.issue_by_id(session.issue)?, self.find_comment(session.comment)?);
        let mut about = self.scalars(Node::Issue(issue), "id identifier title description url")?;
        Self::link(&mut about, "team", self.team_data(issue)?);
        Self::link(&mut data, "issue", about);
        let mut opening = self.scalars(Node::Comment(comment), "id body issueId")?;
        opening["userId"] = json!(self.user(&comment.author).map(|user| user.id));
        Self::link(&mut data, "comment", opening);
        Self::link(&mut data, "creator", self.user_data(&session.creator)?);
        let name = "AgentSessionEvent";
        let payload = json!({
            "type": name, "action": action, "agentSession": data, "agentActivity": activity,
            "appUserId": app, "oauthClientId": CLIENT_ID, "organizationId": self.organization_id,
            "createdAt": stamp(self.clock),
            "webhookId": self.webhook_id, "webhookTimestamp": Utc::now().timestamp_millis(),
        });
        self.events.push(Event { name, payload });
        Ok(())
    }
}
