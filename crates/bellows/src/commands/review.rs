//! `bellows review`: judges the current commit, with a vendor that did not write it.

use std::path::PathBuf;

use anyhow::Result;

use crate::exit::Exit;
use crate::local::review::{Change, builders};
use crate::local::{self, Answer, Session, build};
use crate::settings::Settings;
use crate::team::Team;
use crate::terminal;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  bellows review --builder ember
  bellows review --base develop --brief BRIEF.md")]
pub struct Args {
    /// Who wrote it: ember is Claude Code, flint is Codex [default: whom the commits credit]
    #[arg(long, value_name = "NAME")]
    builder: Option<String>,
    /// Where the change and the policy start from [default: the default branch]
    #[arg(long, value_name = "BRANCH")]
    base: Option<String>,
    /// What the change should do [default: what its commit messages say]
    #[arg(long, value_name = "FILE")]
    brief: Option<PathBuf>,
    #[command(flatten)]
    answer: Answer,
}

pub async fn review(args: Args, settings: Settings, json: bool) -> Result<Exit> {
    let team = Team::new(&settings)?;
    let brief = args.brief.as_ref().map(|file| build::brief_in(file, &team.crew)).transpose()?;
    let repo = local::repository().await?;
    let change = Change::find(&repo, args.base.as_deref(), args.brief.as_deref()).await?;
    change.refuse_its_own(&settings).await?;
    let mut builder = args.builder;
    if builder.is_none() && change.credited().is_empty() && !json && terminal::has_person() {
        let answer = terminal::ask(&format!("Who wrote this, {}?", builders(&team.crew))).await;
        builder = answer.filter(|name| !name.is_empty());
    }
    let range = format!("Commits since {}: {}", change.fork.short(), change.commits.len());
    let task = change.task(brief, builder.as_deref(), &team.crew)?;
    terminal::note(&range);
    local::converse(Session::open(&settings, team, &repo).await?, task, &args.answer, json).await
}
