//! The agents that the settings name, and their roles.

use std::collections::BTreeMap;

use anyhow::Result;
use bellows_agents::Agent;
use bellows_core::crew::{Crew, CrewError, Member, Roles};
use bellows_core::ids::AgentName;
use bellows_core::spelling;

use crate::secrets;
use crate::settings::Settings;

/// Checked before anything is started.
pub struct Team {
    pub crew: Crew,
    pub agents: BTreeMap<AgentName, Agent>,
}

impl Team {
    pub fn new(settings: &Settings) -> Result<Self> {
        let mut agents = BTreeMap::new();
        for name in settings.crew.names().chain(settings.agents.keys()) {
            agents.insert(name.clone(), agent(name, settings)?);
        }
        let member = |agent: &Agent| Member {
            name: agent.name.clone(),
            runtime: agent.runtime,
            vendor: agent.vendor.clone(),
            model: agent.model.clone(),
        };
        let crew = Crew::new(&settings.crew, agents.values().map(member).collect());
        Ok(Self { crew: crew.map_err(|error| settings.source.blame(&["crew"], error))?, agents })
    }
}

fn agent(name: &AgentName, settings: &Settings) -> Result<Agent> {
    let variable = |variable: &str| match variable.strip_suffix("_FILE") {
        Some(secret) => Some(secrets::file_of(secret, settings)?.to_str()?.to_owned()),
        None => std::env::var(variable).ok(),
    };
    let own = settings.agents.get(name);
    Agent::resolve_in(name.clone(), own.cloned().unwrap_or_default(), &variable).map_err(|error| {
        if own.is_some() {
            return settings.source.blame(&["agents", name.as_str()], error);
        }
        let built_in = Roles::default();
        let known = built_in.names().chain(settings.agents.keys()).map(AgentName::as_str);
        let guess = spelling::nearest(name.as_str(), known);
        let guess = guess.map(|name| format!("; did you mean {name}?")).unwrap_or_default();
        settings.source.blame(&["crew"], format!("{}{guess}", CrewError::Unknown(name.clone())))
    })
}
