//! Builds the engine from the settings. The daemon, local runs and the demo all come through here.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use bellows_core::crew::Crew;
use bellows_core::world::House;
use bellows_engine::{Engine, Parts, notify};
use bellows_sandbox::{Sandbox, Setup};
use bellows_store::cluster::Cluster;
use bellows_store::{PgConnectOptions, Store};
use secrecy::{ExposeSecret, SecretString};

use crate::data_dir::DataDir;
use crate::exit::bad_usage;
use crate::secrets::{self, Vault};
use crate::settings::Settings;
use crate::signals::drain_on_signal;
use crate::team::Team;

const POLL_WITHOUT_WEBHOOKS: Duration = Duration::from_secs(45);

/// What differs between the daemon and a local command.
pub struct Wiring<'a> {
    /// Holds the private Postgres, the mirrors and the checkouts.
    pub data: &'a DataDir,
    pub database_url: Option<SecretString>,
    pub public_url: String,
    pub vault: Vault,
    /// What runs must not read, besides Bellows' own files.
    pub hidden: Vec<PathBuf>,
    /// How long work in hand may go on after a signal.
    pub grace: Duration,
}

pub struct Wired {
    pub engine: Engine,
    pub cluster: Option<Cluster>,
}

impl Wiring<'_> {
    pub async fn connect(self, settings: &Settings, team: Team) -> Result<Wired> {
        let Self { data, database_url, public_url, mut vault, mut hidden, grace } = self;
        let github = vault.github()?;
        // The id is public, and redacting it would blank out that number everywhere.
        vault.values.remove(secrets::GITHUB_APP_ID);
        let linear = vault.linear()?;
        let (drain, stop) = drain_on_signal(grace)?;
        let (options, cluster) = match database_url {
            Some(url) => (connect_options(&url)?, None),
            None => {
                let cluster = Cluster::start(data.postgres()).await?;
                hidden.extend(cluster.private_paths());
                vault
                    .values
                    .insert("the private cluster's password".into(), cluster.password().clone());
                (cluster.connect_options(), Some(cluster))
            }
        };
        let mut setup = sandbox_setup(settings, &vault, data.path().join("scratch"))?;
        setup.hidden.extend(hidden);
        let (store, sandbox) = tokio::join!(Store::open(options), Sandbox::start(setup));
        let house = house(settings, team.crew, public_url, &vault);
        let engine = Engine::new(Parts {
            store: store?,
            house,
            agents: team.agents,
            sandbox: sandbox.map_err(|unavailable| unavailable.to_string()),
            github: github.map(|who| bellows_github::Client::new(&settings.github, who)),
            linear: linear.map(|who| bellows_linear::Client::new(&settings.linear, who)),
            repos: settings.repos.clone(),
            approvers: settings.approvers.clone(),
            work_dir: data.path().join("work"),
            secrets: vault.values,
            drain,
            stop,
        });
        Ok(Wired { engine, cluster })
    }
}

fn house(settings: &Settings, crew: Crew, public_url: String, vault: &Vault) -> House {
    let mut limits = settings.limits.clone();
    let hooks = [secrets::GITHUB_WEBHOOK_SECRET, secrets::LINEAR_WEBHOOK_SECRET];
    if hooks.iter().any(|secret| vault.get(secret).is_none())
        && !settings.source.has(&["limits", "poll_interval"])
    {
        limits.poll_interval = POLL_WITHOUT_WEBHOOKS;
        tracing::info!(
            "a webhook secret is not set, so Bellows polls every {POLL_WITHOUT_WEBHOOKS:?}"
        );
    }
    House {
        crew,
        limits,
        states: settings.states.clone(),
        public_url,
        owners: settings.owners(),
        notifies: vault.get(notify::URL_SECRET).is_some(),
        releases: settings.repos.iter().map(|repo| (repo.name.clone(), repo.release())).collect(),
    }
}

impl Wired {
    pub async fn close(self) -> Result<()> {
        if let Some(cluster) = self.cluster {
            cluster.stop().await?;
        }
        Ok(())
    }
}

/// The operator's sandbox, with Bellows' own files hidden from every run.
pub fn sandbox_setup(settings: &Settings, vault: &Vault, scratch: PathBuf) -> Result<Setup> {
    let own = [settings.data_dir()?].into_iter().chain(settings.file.clone());
    let keys = secrets::files_named_by(settings).chain(bellows_agents::login_folders());
    Ok(Setup {
        choice: settings.sandbox,
        grants: settings.access.clone(),
        helper: std::env::current_exe()?,
        scratch,
        hidden: own.chain(vault.files.clone()).chain(keys).collect(),
    })
}

/// The parser's own error is left out, since it could quote the password.
pub fn connect_options(url: &SecretString) -> Result<PgConnectOptions> {
    let not_a_url = |_| bad_usage(format!("{} is not a postgres:// URL", secrets::DATABASE_URL));
    url.expose_secret().parse().map_err(not_a_url)
}
