//! What users type.

use std::path::PathBuf;

use anyhow::Result;
use clap::{Parser, Subcommand};

use crate::commands::{
    completions, db, demo, doctor, gate, init, inspect, mcp, remote, review, run, serve,
};
use crate::exit::Exit;
use crate::settings::Settings;

const EXAMPLES: &str = "\
Examples:
  bellows demo                                      See it work, with no account
  bellows run -m \"The footer shows the version\"     Build and review a change in this repository
  bellows review --builder ember && bellows gate    Have the other vendor judge your commit
  bellows init && bellows doctor && bellows serve   Connect GitHub and Linear

Exit codes: 0 done, 1 failed, 2 bad usage or settings, 3 needs a person or must wait.";

/// One vendor's agent builds it, the other's reviews it, and a person has the last word.
#[derive(Parser)]
#[command(name = "bellows", version, after_help = EXAMPLES)]
pub struct Cli {
    /// The settings file [default: bellows.toml, here or in your config folder]
    #[arg(
        long,
        global = true,
        value_name = "FILE",
        env = "BELLOWS_CONFIG",
        help_heading = "Common"
    )]
    config: Option<PathBuf>,
    /// Print results as JSON
    #[arg(long, global = true, help_heading = "Common")]
    json: bool,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Write the settings, and connect GitHub and Linear
    Init(Box<init::Args>),
    /// Try everything that the daemon needs, and say how to fix what fails
    Doctor,
    /// Run the daemon
    Serve(serve::Args),
    /// Watch the daemon at work, against stand-ins for GitHub, Linear and the agents
    Demo(demo::Args),
    /// Build and review one brief in the current repository, with no GitHub or Linear
    Run(run::Args),
    /// Judge the current commit, with a vendor that did not write it
    Review(review::Args),
    /// Exit 0 only if a commit has passing verify and an approving review
    Gate(gate::Args),
    /// Offer run, review, status and logs to another agent, over MCP
    Mcp(mcp::Args),
    #[command(flatten)]
    Remote(remote::Command),
    /// Show how Bellows reads a review, a QA report, a brief or a comment
    Inspect(inspect::Args),
    /// Run pg_dump, pg_restore or psql on the private Postgres
    Db(db::Args),
    /// Print the completion script for a shell
    Completions(completions::Args),
}

impl Cli {
    pub fn run(self) -> Result<Exit> {
        let settings = || Settings::load(self.config.as_deref());
        match self.command {
            Command::Init(args) => block_on("error", init::init(*args, self.config)),
            Command::Doctor => block_on("error", doctor::doctor(settings()?, self.json)),
            Command::Serve(args) => block_on("info", serve::serve(args, settings()?)),
            Command::Db(args) => block_on("error", db::db(args, settings()?)),
            Command::Demo(args) => block_on("error", demo::demo(args)),
            Command::Run(args) => block_on("error", run::run(args, settings()?, self.json)),
            Command::Review(args) => {
                block_on("error", review::review(args, settings()?, self.json))
            }
            Command::Mcp(_) => block_on("error", mcp::mcp(settings()?)),
            Command::Gate(args) => block_on("error", gate::gate(args, settings()?, self.json)),
            Command::Completions(args) => Ok(completions::completions(&args)),
            Command::Remote(command) => {
                block_on("error", remote::remote(command, settings()?, self.json))
            }
            Command::Inspect(args) => inspect::inspect(&args, &settings()?, self.json),
        }
    }
}

/// `level` is for Bellows' own log, unless `BELLOWS_LOG` says otherwise.
fn block_on(level: &str, command: impl Future<Output = Result<Exit>>) -> Result<Exit> {
    crate::logging::start(level)?;
    let mut runtime = tokio::runtime::Builder::new_multi_thread();
    // A debug build's frames are large. Stack that is never touched costs no memory.
    runtime.thread_stack_size(8 << 20).enable_all().build()?.block_on(command)
}
