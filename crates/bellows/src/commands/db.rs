//! `bellows db`: Postgres' own tools, on the private cluster.

use std::ffi::OsString;

use anyhow::{Context, Result, ensure};
use bellows_store::cluster::Cluster;

use crate::data_dir::DataDir;
use crate::exit::{Exit, bad_usage};
use crate::secrets::{self, Vault};
use crate::settings::Settings;

#[derive(clap::Args)]
pub struct Args {
    /// Such as pg_dump, pg_restore or psql
    program: OsString,
    /// The program's own arguments
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    args: Vec<OsString>,
}

pub async fn db(Args { program, args }: Args, settings: Settings) -> Result<Exit> {
    if Vault::read_own(&settings)?.get(secrets::DATABASE_URL).is_some() {
        let url = secrets::DATABASE_URL;
        return Err(bad_usage(format!("there is no private cluster, since {url} is set")));
    }
    let data = DataDir::open(settings.data_dir()?)?;
    let cluster = Cluster::start(data.postgres()).await?;
    let mut command = tokio::process::Command::new(&program);
    let ended = command.args(args).envs(cluster.client_variables()).status().await;
    cluster.stop().await?;
    let status = ended.with_context(|| format!("cannot run {}", program.display()))?;
    ensure!(status.success(), "{} failed: {status}", program.display());
    Ok(Exit::Done)
}
