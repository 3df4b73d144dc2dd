//! `bellows run`: one slice in the current repository, with no GitHub or Linear.

use std::path::PathBuf;

use anyhow::Result;

use crate::exit::Exit;
use crate::local::{self, Answer, Session, build, users_git};
use crate::settings::Settings;
use crate::team::Team;
use crate::terminal;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  bellows run -m \"The footer shows the version\"
  bellows run BRIEF.md --builder flint
  bellows run BRIEF.md --fix \"Keep the old name as an alias\"")]
pub struct Args {
    /// A Markdown file with an "Acceptance criteria" list
    #[arg(required_unless_present = "message")]
    brief: Option<PathBuf>,
    /// The one criterion, in place of a brief
    #[arg(short, long, value_name = "TEXT", conflicts_with = "brief", allow_hyphen_values = true)]
    message: Option<String>,
    /// The agent that builds; the other vendor's reviews
    #[arg(long, value_name = "NAME")]
    builder: Option<String>,
    #[command(flatten)]
    answer: Answer,
}

pub async fn run(args: Args, settings: Settings, json: bool) -> Result<Exit> {
    let team = Team::new(&settings)?;
    let brief = match &args.brief {
        Some(file) => build::brief_in(file, &team.crew)?,
        None => build::brief_saying(&args.message.unwrap_or_default())?,
    };
    let repo = local::repository().await?;
    let task = build::task(&repo, brief, args.builder.as_deref(), &team.crew)?;
    let changed = users_git::uncommitted(&repo.root, args.brief.as_deref()).await;
    if changed.is_ok_and(|files| !files.is_empty()) {
        terminal::note(
            "Your uncommitted changes stay as they are, and the agents do not see them.",
        );
    }
    local::converse(Session::open(&settings, team, &repo).await?, task, &args.answer, json).await
}
