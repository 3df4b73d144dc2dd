//! This machine: settings, git, Postgres, the sandbox and the agents.

use std::collections::BTreeMap;
use std::os::unix::fs::PermissionsExt;
use std::time::Duration;

use anyhow::Result;
use bellows_agents::{Agent, Outage, Outcome, Request};
use bellows_core::run::{Role, Runtime};
use bellows_engine::notify;
use bellows_sandbox::{Access, Ports, Sandbox};
use bellows_store::cluster::Cluster;
use bellows_store::{Only, ReceiptFilter, Store};
use futures_util::future::join_all;

use super::{Chart, Patient, listed};
use crate::local::users_git;
use crate::secrets;
use crate::team::Team;
use crate::wiring::{connect_options, sandbox_setup};

const OLDEST_GIT: [u32; 2] = [2, 39];
const PATIENCE: Duration = Duration::from_secs(120);

pub async fn examine(patient: &Patient<'_>, team: &Team, shares_an_account: bool) -> Vec<Chart> {
    let (git, postgres, runs, url) =
        tokio::join!(git(), postgres(patient), runs(patient, team), public_url(patient));
    let own = [settings(patient), git, postgres, url, notifications(patient, shares_an_account)];
    own.into_iter().chain(runs).collect()
}

fn settings(patient: &Patient) -> Chart {
    let mut chart = Chart::new("Settings");
    match &patient.settings.file {
        Some(file) => chart.ok(file.display()),
        None => chart.warn("there are none, so only local mode works", "run `bellows init`"),
    }
    if patient.settings.file.is_some() && patient.settings.repos.is_empty() {
        chart.warn("no repository is named, so only local mode works", "add a [[repos]] entry");
    }
    if let Ok(Some(folder)) = patient.settings.secrets_dir()
        && folder.metadata().is_ok_and(|it| it.permissions().mode() & 0o004 != 0)
    {
        chart.warn("other users can read secrets_dir", format!("chmod 700 {}", folder.display()));
    }
    chart
}

async fn git() -> Chart {
    const FIX: &str = "install git 2.39 or newer";
    let mut chart = Chart::new("git");
    if let Some(version) = chart.need(users_git::version().await, FIX) {
        let numbers = version.split([' ', '.']).filter_map(|part| part.parse::<u32>().ok());
        if numbers.lt(OLDEST_GIT) {
            chart.fail(format!("{version} is too old"), FIX);
        } else {
            chart.ok(version);
        }
    }
    chart
}

async fn postgres(patient: &Patient<'_>) -> Chart {
    let mut chart = Chart::new("Postgres");
    let fix = format!("install PostgreSQL, or set {} to a server's URL", secrets::DATABASE_URL);
    let tried = try_postgres(patient, &mut chart).await;
    chart.need(tried, fix);
    chart
}

async fn try_postgres(patient: &Patient<'_>, chart: &mut Chart) -> Result<()> {
    let (options, _cluster, which) = match patient.vault.get(secrets::DATABASE_URL) {
        Some(url) => (connect_options(&url)?, None, "your own server"),
        None => {
            let cluster = Cluster::start(patient.data.postgres()).await?;
            (cluster.connect_options(), Some(cluster), "a private cluster")
        }
    };
    let store = Store::open(options).await?;
    let newest = store.receipts(&ReceiptFilter::default(), 1).await?.items.pop();
    let newest = newest.map_or("no delivery yet".into(), |receipt| {
        format!("last delivery {}", receipt.received.format("%F %R UTC"))
    });
    chart.ok(format!("{which}; {newest}"));
    let in_trouble = ReceiptFilter { only: Some(Only::Trouble), ..ReceiptFilter::default() };
    if let Some(receipt) = store.receipts(&in_trouble, 1).await?.items.pop() {
        let found = format!("delivery {}: {}", receipt.id, receipt.outcome.unwrap_or_default());
        chart.warn(found, "see Deliveries on the status page, and replay it there");
    }
    Ok(())
}

async fn public_url(patient: &Patient<'_>) -> Chart {
    let mut chart = Chart::new("public_url");
    let Some(url) = patient.settings.public("healthz") else {
        chart.ok("not set, so Bellows polls, and its links work only on this machine");
        return chart;
    };
    let ask = async {
        let client = reqwest::Client::builder().timeout(Duration::from_secs(10)).build()?;
        client.get(url.clone()).send().await?.error_for_status()
    };
    match ask.await {
        Ok(_) => chart.ok(format!("{url} answers")),
        Err(_) => chart.warn(
            format!("{url} does not answer"),
            format!(
                "start `bellows serve`, and forward that address to {}",
                patient.settings.listen
            ),
        ),
    }
    chart
}

fn notifications(patient: &Patient, shares_an_account: bool) -> Chart {
    let mut chart = Chart::new("Notifications");
    if patient.vault.get(notify::URL_SECRET).is_some() {
        chart.ok(format!("{} is set", notify::URL_SECRET));
    } else if shares_an_account {
        chart.warn(
            "Bellows comments with a personal token or key, and its owner is not told of those",
            format!("set {} to a Slack-compatible or ntfy webhook", notify::URL_SECRET),
        );
    }
    chart
}

/// The sandbox, and in it one real prompt for each way of reaching a model.
async fn runs(patient: &Patient<'_>, team: &Team) -> Vec<Chart> {
    let mut chart = Chart::new("Sandbox");
    let Some(sandbox) = chart.need(sandbox(patient).await, "sudo apt-get install bubblewrap")
    else {
        return vec![chart];
    };
    match sandbox.in_force() {
        in_force if in_force.gaps().is_empty() => chart.ok(in_force),
        in_force => chart
            .warn(in_force, "install bubblewrap, allow user namespaces, and leave `sandbox` out"),
    }
    let mut alike: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for agent in team.agents.values() {
        let own = patient.settings.agents.get(&agent.name);
        let route = own.map(|own| (&own.base_url, &own.api_key_env)).unwrap_or((&None, &None));
        alike.entry((&agent.program, &agent.model, route)).or_default().push(agent);
    }
    let agents = join_all(alike.values().map(|agents| try_agents(patient, &sandbox, agents))).await;
    [chart].into_iter().chain(agents).collect()
}

async fn sandbox(patient: &Patient<'_>) -> Result<Sandbox> {
    let setup = sandbox_setup(patient.settings, patient.vault, patient.scratch.join("runs"))?;
    Ok(Sandbox::start(setup).await?)
}

async fn try_agents(patient: &Patient<'_>, sandbox: &Sandbox, agents: &[&Agent]) -> Chart {
    let mut chart = Chart::new(listed(agents.iter().map(|agent| &agent.name), ", "));
    let agent = agents[0];
    let Ok(program) = which::which(&agent.program) else {
        chart.fail(format!("{} is not installed", agent.program.display()), installing(agent));
        return chart;
    };
    if agent.runtime == Runtime::Command {
        chart.ok(format!("{} is there; it was not run", program.display()));
        return chart;
    }
    let home = patient.scratch.join(uuid::Uuid::new_v4().to_string());
    let checkout = home.join("work");
    if chart.need(std::fs::create_dir_all(&checkout), "make data_dir writable").is_none() {
        return chart;
    }
    let version = agent.version(sandbox, &home).await.unwrap_or_else(|| agent.runtime.to_string());
    let request = Request {
        role: Role::Plan,
        prompt: "This is a test of the connection. Use no tool, and reply with one word.".into(),
        instructions: String::new(),
        checkout,
        access: Access { home, ports: Ports::Ephemeral, ..Access::default() },
        resume: None,
        meter: Default::default(),
    };
    let (log, _) = tokio::sync::mpsc::channel(1);
    let report = tokio::time::timeout(PATIENCE, agent.run(sandbox, request, log)).await;
    const NETWORK: &str =
        "check that this machine, and [access] allow_hosts, let it reach its vendor";
    match report.map(|report| report.outcome) {
        Ok(Outcome::Finished(_)) => chart.ok(format!("{version} answered a prompt")),
        Ok(Outcome::Unavailable { why: Outage::Auth, message, .. }) => {
            chart.fail(message, "log the CLI in as this user, or set api_key_env to a valid key");
        }
        Ok(Outcome::Unavailable { message, .. }) => {
            chart.fail(message, "wait for the vendor, or for your quota to renew");
        }
        Ok(Outcome::Misconfigured(message)) => chart.fail(message, installing(agent)),
        Ok(Outcome::Failed { message, .. }) => chart.fail(message, NETWORK),
        Err(_) => chart.fail(format!("{version} gave no answer in two minutes"), NETWORK),
    }
    chart
}

fn installing(agent: &Agent) -> String {
    let table = format!("set `executable` in [agents.{}]", agent.name);
    match agent.runtime {
        Runtime::Claude => format!("npm install -g @anthropic-ai/claude-code, or {table}"),
        Runtime::Codex => format!("npm install -g @openai/codex, or {table}"),
        Runtime::Command => format!("check `command` in [agents.{}]", agent.name),
    }
}
