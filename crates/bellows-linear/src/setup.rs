//! Looking at a workspace, and giving it what Bellows needs.

use bellows_core::ids::TeamId;
use bellows_core::outside::{IssueState, ServiceError, StateKind};
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use serde_json::json;

use crate::states::State;
use crate::{Client, queries};

/// What Bellows' webhook subscribes to.
pub const WEBHOOK_RESOURCES: [&str; 2] = ["Issue", "Comment"];

/// Whom the credential acts as.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub struct Viewer {
    pub name: String,
    /// Only an admin can read and create webhooks, and an app never is one.
    pub admin: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub struct TeamName {
    pub id: TeamId,
    pub key: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Team {
    pub id: TeamId,
    pub key: String,
    pub states: Vec<IssueState>,
    pub automations: Vec<Automation>,
}

/// A rule by which Linear's own GitHub integration moves an issue that is linked to a pull request.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Automation {
    /// What happened to the pull request: `draft`, `start`, `review`, `mergeable` or `merge`.
    pub event: String,
    pub moves_to: IssueState,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Webhook {
    id: String,
    pub url: Option<String>,
    /// Linear switches off a webhook that keeps failing.
    pub enabled: bool,
    /// `None` where it serves several teams.
    pub team: Option<TeamName>,
    pub resource_types: Vec<String>,
}

#[derive(Deserialize)]
struct Rule {
    event: String,
    /// `None` for a rule that says to do nothing.
    state: Option<State>,
}

impl Rule {
    fn into_automation(self) -> Option<Automation> {
        Some(Automation { event: self.event, moves_to: self.state?.into() })
    }
}

impl Client {
    pub async fn viewer(&self) -> Result<Viewer, ServiceError> {
        Ok(self.ask(queries::VIEWER, &json!({}), "/viewer").await?)
    }

    /// The teams that the credential can see, by key.
    pub async fn teams(&self) -> Result<Vec<TeamName>, ServiceError> {
        let mut teams: Vec<TeamName> = self.list(queries::TEAMS, json!({}), "/teams").await?;
        teams.sort_by(|a, b| a.key.cmp(&b.key));
        Ok(teams)
    }

    /// `None` where the credential sees no team with this key, in any case.
    pub async fn team(&self, key: &str) -> Result<Option<Team>, ServiceError> {
        let found = self.teams().await?.into_iter().find(|team| team.key.eq_ignore_ascii_case(key));
        let Some(TeamName { id, key }) = found else {
            return Ok(None);
        };
        let states = self.states(&id).await?.into_iter().map(IssueState::from).collect();
        let rules =
            self.list(queries::AUTOMATIONS, json!({ "id": id }), "/team/gitAutomationStates");
        let automations = rules.await?.into_iter().filter_map(Rule::into_automation).collect();
        Ok(Some(Team { id, key, states, automations }))
    }

    /// A state that already has this name, in any case, is left as it is.
    pub async fn create_state(
        &self,
        team: &TeamId,
        name: &str,
        kind: StateKind,
    ) -> Result<(), ServiceError> {
        if self.states(team).await?.iter().any(|state| state.is_called(name)) {
            return Ok(());
        }
        let (kind, color) = match kind {
            StateKind::Backlog => ("backlog", "#bec2c8"),
            StateKind::Unstarted => ("unstarted", "#e2e2e2"),
            StateKind::Started => ("started", "#f2c94c"),
            StateKind::Completed => ("completed", "#5e6ad2"),
            StateKind::Canceled => ("canceled", "#95a2b3"),
        };
        let state = json!({ "teamId": team, "name": name, "type": kind, "color": color });
        self.run(queries::CREATE_STATE, &json!({ "input": state })).await?;
        Ok(())
    }

    pub async fn webhooks(&self) -> Result<Vec<Webhook>, ServiceError> {
        Ok(self.list(queries::WEBHOOKS, json!({}), "/webhooks").await?)
    }

    /// A webhook that the team already has at this URL gets the secret, and is switched on.
    pub async fn create_webhook(
        &self,
        url: &str,
        secret: &SecretString,
        team: &TeamId,
    ) -> Result<(), ServiceError> {
        let is_ours = |hook: &Webhook| {
            hook.url.as_deref() == Some(url) && hook.team.as_ref().is_some_and(|it| it.id == *team)
        };
        let mut hook = json!({ "input": {
            "url": url,
            "label": "Bellows",
            "secret": secret.expose_secret(),
            "enabled": true,
            "resourceTypes": WEBHOOK_RESOURCES,
        }});
        let query = if let Some(earlier) = self.webhooks().await?.into_iter().find(is_ours) {
            hook["id"] = earlier.id.into();
            queries::UPDATE_WEBHOOK
        } else {
            hook["input"]["teamId"] = json!(team);
            queries::CREATE_WEBHOOK
        };
        self.run(query, &hook).await?;
        Ok(())
    }
}
