//! `bellows doctor`: tries everything that the daemon needs, and changes nothing on GitHub or Linear.

mod github;
mod linear;
mod machine;

use std::fmt::Display;
use std::path::Path;

use anyhow::{Context, Result};
use bellows_core::rules::Secrets;
use secrecy::ExposeSecret;
use serde::Serialize;
use serde_json::json;

use crate::data_dir::DataDir;
use crate::exit::Exit;
use crate::secrets::Vault;
use crate::settings::Settings;
use crate::signals::stop_on_signal;
use crate::team::Team;
use crate::terminal::{print_json, say};

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Health {
    Ok,
    /// Bellows works, and less well than it could.
    Warning,
    Failure,
}

#[derive(Serialize)]
struct Finding {
    topic: String,
    health: Health,
    found: String,
    fix: Option<String>,
}

/// What was found about one topic.
struct Chart {
    topic: String,
    findings: Vec<Finding>,
}

struct Patient<'a> {
    settings: &'a Settings,
    vault: &'a Vault,
    data: &'a DataDir,
    /// Removed afterwards.
    scratch: &'a Path,
}

pub async fn doctor(settings: Settings, json: bool) -> Result<Exit> {
    let team = Team::new(&settings)?;
    let mut vault = Vault::read_own(&settings)?;
    vault.read_granted(&settings)?;
    let github = vault.github()?.map(|who| bellows_github::Client::new(&settings.github, who));
    let linear = vault.linear()?.map(|who| bellows_linear::Client::new(&settings.linear, who));
    let data = DataDir::open(settings.data_dir()?)?;
    let scratch = tempfile::TempDir::with_prefix_in("doctor-", data.path())?;
    let patient =
        Patient { settings: &settings, vault: &vault, data: &data, scratch: scratch.path() };

    let shares_an_account = github.iter().any(|client| !client.is_app())
        || linear.iter().any(|client| !client.is_app());
    let examining = async {
        tokio::join!(
            machine::examine(&patient, &team, shares_an_account),
            github::examine(&patient, github.as_ref(), &team.crew),
            linear::examine(&patient, linear.as_ref()),
        )
    };
    let examined = stop_on_signal()?.run_until_cancelled_owned(examining).await;
    let (here, on_github, on_linear) = examined.context("stopped before the end")?;
    let charts = [here, on_github, on_linear].into_iter().flatten();
    let mut findings: Vec<_> = charts.flat_map(|chart| chart.findings).collect();

    let own = vault.values.values().map(|secret| secret.expose_secret().to_owned());
    let secrets = Secrets::new(own.chain(team.agents.values().flat_map(|agent| agent.secrets())));
    for finding in &mut findings {
        let words: Vec<_> = finding.found.split_whitespace().collect();
        finding.found = secrets.redact(&words.join(" ")).into_owned();
    }
    let is_well = findings.iter().all(|finding| finding.health != Health::Failure);
    if json {
        print_json(&json!({ "ok": is_well, "findings": findings }))?;
    } else {
        say(&text(&findings));
    }
    Ok(if is_well { Exit::Done } else { Exit::Failed })
}

fn text(findings: &[Finding]) -> String {
    let mut text = String::new();
    for Finding { topic, health, found, fix } in findings {
        let sign = match health {
            Health::Ok => "ok  ",
            Health::Warning => "warn",
            Health::Failure => "FAIL",
        };
        text += &format!("{sign}  {topic}: {found}\n");
        text.extend(fix.iter().map(|fix| format!("      Fix: {fix}\n")));
    }
    let count = |health| findings.iter().filter(|finding| finding.health == health).count();
    format!("{text}\nFailures: {}. Warnings: {}.", count(Health::Failure), count(Health::Warning))
}

impl Chart {
    fn new(topic: impl Display) -> Self {
        Self { topic: topic.to_string(), findings: Vec::new() }
    }

    fn ok(&mut self, found: impl Display) {
        self.add(Health::Ok, found, None);
    }

    fn warn(&mut self, found: impl Display, fix: impl Display) {
        self.add(Health::Warning, found, Some(fix.to_string()));
    }

    fn fail(&mut self, found: impl Display, fix: impl Display) {
        self.add(Health::Failure, found, Some(fix.to_string()));
    }

    /// The value, or else a failure with this fix.
    fn need<T>(&mut self, result: Result<T, impl Display>, fix: impl Display) -> Option<T> {
        result.map_err(|error| self.fail(error, fix)).ok()
    }

    fn add(&mut self, health: Health, found: impl Display, fix: Option<String>) {
        let (topic, found) = (self.topic.clone(), format!("{found:#}"));
        self.findings.push(Finding { topic, health, found, fix });
    }
}

fn listed(items: impl IntoIterator<Item = impl Display>, between: &str) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(between)
}
