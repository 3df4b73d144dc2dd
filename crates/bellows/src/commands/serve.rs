//! `bellows serve`: the daemon.

use std::time::Duration;

use anyhow::{Context, Result};
use bellows_engine::Engine;
use bellows_store::cluster::Cluster;
use bellows_store::{Shift, Store};
use bellows_web::Web;
use secrecy::SecretString;
use tokio::net::TcpListener;

use crate::data_dir::{ADMIN_TOKEN_FILE, DataDir};
use crate::exit::{Exit, bad_usage};
use crate::secrets::{self, Vault};
use crate::settings::Settings;
use crate::team::Team;
use crate::terminal::say;
use crate::wiring::{Wiring, connect_options};

const REVIVE_EVERY: Duration = Duration::from_secs(2);

#[derive(clap::Args)]
pub struct Args {
    /// Which half to run. Several processes need a shared BELLOWS_DATABASE_URL
    #[arg(long, default_value = "all")]
    role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Role {
    All,
    /// Webhooks, pages and the API
    Web,
    /// Agents, checks and calls to GitHub and Linear
    Worker,
}

/// A daemon that has started.
pub struct Ready {
    pub engine: Engine,
    pub sign_in_link: String,
}

pub async fn serve(args: Args, settings: Settings) -> Result<Exit> {
    if settings.file.is_none() {
        return Err(bad_usage(
            "there is no bellows.toml here or in your config folder; run `bellows init`",
        ));
    }
    let mut vault = Vault::read_own(&settings)?;
    vault.read_granted(&settings)?;
    // Boxed, or each move of so large a future would leave a copy on the stack for good.
    Box::pin(run_daemon(args.role, settings, vault, drop)).await
}

/// Runs until the engine is stopped. The demo comes through here too.
pub async fn run_daemon(
    role: Role,
    settings: Settings,
    mut vault: Vault,
    when_ready: impl FnOnce(Ready),
) -> Result<Exit> {
    let team = Team::new(&settings)?;
    let data = DataDir::open(settings.data_dir()?)?;
    let in_use = || format!("another daemon is using {}", data.path().display());
    let _lock = data.try_lock("daemon")?.with_context(in_use)?;
    let admin_token = match vault.get(secrets::ADMIN_TOKEN) {
        Some(token) => token,
        None => generated_token(&data, &vault).await?,
    };
    vault.values.insert(secrets::ADMIN_TOKEN.into(), admin_token.clone());

    let listener = match role {
        Role::Worker => None,
        _ => Some(
            TcpListener::bind(settings.listen)
                .await
                .with_context(|| format!("cannot listen on {}", settings.listen))?,
        ),
    };
    let address = listener.as_ref().map_or(Ok(settings.listen), TcpListener::local_addr)?;
    let public_url = settings.link_base(address);
    let github_sign_in = vault.github_sign_in(&settings, &public_url)?;
    let wiring = Wiring {
        data: &data,
        database_url: vault.get(secrets::DATABASE_URL),
        public_url,
        vault,
        hidden: Vec::new(),
        grace: settings.limits.shutdown_grace,
    };
    let wired = Box::pin(wiring.connect(&settings, team)).await?;
    let engine = &wired.engine;
    match &engine.sandbox {
        Ok(sandbox) => tracing::info!("sandbox: {}", sandbox.in_force()),
        Err(why) => tracing::error!("no run will start: {why}"),
    }
    let web = Web {
        engine: engine.clone(),
        admin_token,
        github_webhook_secret: engine.secrets.get(secrets::GITHUB_WEBHOOK_SECRET).cloned(),
        linear_webhook_secret: engine.secrets.get(secrets::LINEAR_WEBHOOK_SECRET).cloned(),
        github_sign_in,
        workers: settings.workers.get(),
    };
    let sign_in_link = web.sign_in_link().await?;
    when_ready(Ready { engine: engine.clone(), sign_in_link: sign_in_link.clone() });

    let shift =
        Shift { node: data.lasting_value("node")?, run_slots: settings.workers.get(), only: None };
    let working = async {
        let _stop_afterwards = engine.stop.clone().drop_guard();
        if role == Role::Web {
            engine.drain.cancelled().await;
            return Ok(());
        }
        Box::pin(work(engine, &shift)).await
    };
    let answering = async {
        match listener {
            Some(listener) => answer(web, listener, &sign_in_link).await,
            None => Ok(()),
        }
    };
    let reviving = async {
        if let Some(cluster) = &wired.cluster {
            engine.stop.run_until_cancelled(keep_alive(cluster)).await;
        }
        Ok(())
    };
    tokio::try_join!(working, answering, reviving)?;
    wired.close().await?;
    Ok(Exit::Done)
}

async fn work(engine: &Engine, shift: &Shift) -> Result<()> {
    let helping = async {
        tokio::join!(engine.run_inbox(), engine.run_reconcile());
        std::future::pending().await
    };
    tokio::select! {
        worked = engine.work(shift) => worked,
        never = helping => never,
    }
}

/// Processes that share a database take the first one's token. Each keeps a copy for the CLI.
async fn generated_token(data: &DataDir, vault: &Vault) -> Result<SecretString> {
    let own = data.lasting_value(ADMIN_TOKEN_FILE)?;
    let Some(url) = vault.get(secrets::DATABASE_URL) else {
        return Ok(own.into());
    };
    let agreed = Store::open(connect_options(&url)?).await?.agree_on_admin_token(&own).await?;
    if agreed != own {
        std::fs::write(data.path().join(ADMIN_TOKEN_FILE), format!("{agreed}\n"))?;
    }
    Ok(agreed.into())
}

async fn keep_alive(cluster: &Cluster) {
    loop {
        tokio::time::sleep(REVIVE_EVERY).await;
        if let Err(error) = cluster.revive().await {
            tracing::error!("cannot start the private Postgres again: {error}");
        }
    }
}

async fn answer(web: Web, listener: TcpListener, sign_in_link: &str) -> Result<()> {
    let stop = web.engine.stop.clone();
    let router = bellows_web::router(web);
    let address = listener.local_addr()?;
    say(&format!("Listening on http://{address}"));
    say(&format!("Sign in, once and within the hour: {sign_in_link}"));
    crate::listen::serve(listener, router, &stop).await;
    Ok(())
}
