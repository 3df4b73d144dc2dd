//! Agent sessions, in which an app shows its work on an issue that it was given or mentioned on.

use bellows_core::outside::{Posted, ServiceError};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use uuid::Uuid;

use crate::comments::Saved;
use crate::failure::{Failure, if_needed};
use crate::{Client, queries};

/// Linear's UUID for an agent session.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct AgentSession(String);

impl AgentSession {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn new(id: impl Into<String>) -> Self {
        Self(id.into())
    }
}

/// A session's status follows its last activity.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Activity {
    /// Work goes on.
    Thought(String),
    /// A chosen option comes back as a prompt with that text. So may any other words.
    Question { body: String, options: Vec<String> },
    /// The work is done.
    Response(String),
}

impl Activity {
    fn input(&self) -> Value {
        let (kind, body) = match self {
            Self::Thought(body) => ("thought", body),
            Self::Question { body, .. } => ("elicitation", body),
            Self::Response(body) => ("response", body),
        };
        let mut input = json!({ "content": { "type": kind, "body": body } });
        if let Self::Question { options, .. } = self
            && !options.is_empty()
        {
            let options = options.iter().map(|option| json!({ "value": option }));
            input["signal"] = "select".into();
            input["signalMetadata"] = json!({ "options": Value::from_iter(options) });
        }
        input
    }
}

impl Client {
    /// Adds the one activity with this id. Activities cannot be edited, so the first text stands.
    pub async fn put_activity(
        &self,
        session: &AgentSession,
        id: Uuid,
        activity: &Activity,
    ) -> Result<Posted, ServiceError> {
        let mut new = json!({ "input": activity.input() });
        new["input"]["id"] = json!(id);
        new["input"]["agentSessionId"] = json!(session);
        let pointer = "/agentActivityCreate/agentActivity";
        let saved: Saved = match self.ask(queries::CREATE_ACTIVITY, &new, pointer).await {
            Err(Failure::Duplicate(_)) => {
                self.ask(queries::ACTIVITY, &json!({ "id": id }), "/agentActivity").await?
            }
            created => created?,
        };
        Ok(saved.into())
    }

    /// Makes `url` the session's one link. A session that is gone is fine.
    pub async fn set_session_link(
        &self,
        session: &AgentSession,
        url: &str,
    ) -> Result<(), ServiceError> {
        let links = json!({ "externalUrls": [{ "label": "Bellows", "url": url }] });
        let change = json!({ "id": session, "input": links });
        if_needed(self.run(queries::UPDATE_SESSION, &change).await)
    }
}
