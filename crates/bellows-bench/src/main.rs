//! The benchmark: the release binary, its private Postgres and its sandbox, on loopback.

#[allow(dead_code, unused_imports, reason = "the stories use the rest of the harness")]
#[path = "../../../tests/support/mod.rs"]
mod support;

mod footprint;
mod intake;
mod pages;
mod peaks;
mod processes;
mod rig;
mod sandbox;
mod sender;
mod slices;
mod steps;
mod times;

use clap::{Parser, ValueEnum};

#[derive(Parser)]
#[command(bin_name = "scripts/bench")]
struct Cli {
    /// Default: all
    rows: Vec<Row>,
    /// With `launch`, `slice`, `setup` and `together`, print each step of the last slice, and with
    /// `slice` its API calls
    #[arg(long)]
    steps: bool,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Row {
    /// From a webhook to the agent's process, against `git worktree add`
    Launch,
    /// Acknowledgements while 16 slices start
    Burst,
    /// A whole slice with instant agents, and what it costs
    Slice,
    /// The runs that wait for a slow `setup`
    Setup,
    /// Review, security and CI, against the slowest of them
    Together,
    /// Memory and CPU at rest
    Idle,
    /// From the process's start to ready, against Postgres' own start
    Start,
    /// Pages, the API and the CLI on a large database, against a tenth of it
    Pages,
    /// Memory with 200 slices and 100 open pages, against a tenth of them
    Crowd,
    /// Peak memory under the largest inputs
    Peaks,
    /// Signed webhooks, against Probot
    Intake,
    /// What each sandbox adds to a process's start
    Sandbox,
    /// `bellows run`
    Local,
}

fn main() {
    let Cli { rows, steps } = Cli::parse();
    let runtime = tokio::runtime::Runtime::new().unwrap();
    for row in if rows.is_empty() { Row::value_variants() } else { &rows } {
        println!("\n{row:?} (load average {})", processes::load_average());
        runtime.block_on(measure(*row, steps));
    }
}

async fn measure(row: Row, show_steps: bool) {
    match row {
        Row::Launch => slices::launch(show_steps).await,
        Row::Burst => intake::burst().await,
        Row::Slice => slices::whole(show_steps).await,
        Row::Setup => slices::setup(show_steps).await,
        Row::Together => slices::together(show_steps).await,
        Row::Idle => footprint::idle().await,
        Row::Start => footprint::start().await,
        Row::Pages => pages::pages().await,
        Row::Crowd => footprint::crowd().await,
        Row::Peaks => peaks::peaks().await,
        Row::Intake => intake::flood().await,
        Row::Sandbox => sandbox::overhead().await,
        Row::Local => slices::local().await,
    }
}
