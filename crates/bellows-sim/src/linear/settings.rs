//! The workspace's settings: workflow states, git automations and the list of webhooks.

use serde::Deserialize;
use uuid::Uuid;

use super::error::{Error, Result};
use super::writes::require;
use super::{Linear, Role, State, StateKind, WorkflowState};

const RESOURCES: [&str; 7] =
    ["Attachment", "Comment", "Cycle", "Issue", "IssueLabel", "Project", "Reaction"];

/// It is only listed. Deliveries go where the stand-in's own handle sends them.
#[derive(Clone, Debug)]
pub struct Webhook {
    pub id: Uuid,
    /// The team's key.
    pub team: String,
    pub url: String,
    pub secret: Option<String>,
    pub enabled: bool,
    pub resource_types: Vec<String>,
}

/// It is only listed, and moves no issue.
#[derive(Clone, Debug)]
pub struct Automation {
    pub id: Uuid,
    pub event: String,
    pub state: WorkflowState,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct StateInput {
    team_id: Uuid,
    name: String,
    r#type: StateKind,
    color: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct WebhookInput {
    team_id: Option<String>,
    url: String,
    secret: Option<String>,
    enabled: Option<bool>,
    resource_types: Vec<String>,
    #[serde(rename = "label")]
    _label: Option<String>,
}

impl Linear {
    /// Gives a team a rule for pull requests, such as one for `start` or `merge`.
    pub fn automate(&self, team: &str, event: &str, to: &str) -> anyhow::Result<()> {
        self.change(|state| {
            let to = state.state_named(team, to)?.clone();
            let rule = Automation { id: Uuid::new_v4(), event: event.to_owned(), state: to };
            state.automations.push(rule);
            Ok(())
        })
    }
}

impl State {
    pub(super) fn create_state(&mut self, input: StateInput) -> Result<()> {
        let team = self.teams.iter_mut().find(|team| team.id == input.team_id);
        let team = team.ok_or(Error::NotFound("Team"))?;
        let is_color = input.color.strip_prefix('#').and_then(|digits| hex::decode(digits).ok());
        require(is_color.is_some_and(|rgb| rgb.len() == 3), "color must be a hexadecimal color")?;
        require(input.r#type != StateKind::Triage, "A triage state cannot be created.")?;
        let is_taken = team.states.iter().any(|state| state.name == input.name);
        require(!is_taken, "A workflow state with this name already exists.")?;
        team.states.push(WorkflowState {
            id: Uuid::new_v4(),
            team: team.key.clone(),
            name: input.name,
            kind: input.r#type,
        });
        Ok(())
    }

    /// Creates a webhook, or changes the one with this `id`.
    pub(super) fn save_webhook(&mut self, id: Option<Uuid>, input: WebhookInput) -> Result<()> {
        self.require_admin()?;
        let team = match (id, input.team_id) {
            (None, Some(team)) => &self.find_team(&team)?.key,
            (Some(id), None) => {
                let earlier = self.webhooks.iter().find(|hook| hook.id == id);
                &earlier.ok_or(Error::NotFound("Webhook"))?.team
            }
            _ => return Err(Error::Input("A webhook gets its team when it is created.".into())),
        };
        let is_https = url::Url::parse(&input.url).is_ok_and(|url| url.scheme() == "https");
        require(is_https, "url must be a public HTTPS address")?;
        let are_known = input.resource_types.iter().all(|kind| RESOURCES.contains(&kind.as_str()));
        require(are_known, "resourceTypes holds an unknown type")?;
        let hook = Webhook {
            id: id.unwrap_or_else(Uuid::new_v4),
            team: team.clone(),
            url: input.url,
            secret: input.secret,
            enabled: input.enabled != Some(false),
            resource_types: input.resource_types,
        };
        self.webhooks.retain(|earlier| earlier.id != hook.id);
        self.webhooks.push(hook);
        Ok(())
    }

    pub(super) fn require_admin(&self) -> Result<()> {
        let is_admin = self.user(self.caller).is_some_and(|user| user.role == Role::Admin);
        is_admin.ok_or(Error::Forbidden("Invalid role: admin required"))
    }
}
