//! `bellows gate`: whether a commit has passing verify and an approving review.

use anyhow::Result;
use serde_json::json;

use crate::exit::{Exit, bad_usage};
use crate::local::receipt::Receipt;
use crate::local::users_git;
use crate::settings::Settings;
use crate::terminal::{print_json, say};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  bellows gate && git push
  bellows gate bellows/add-a-note && git merge --ff-only bellows/add-a-note")]
pub struct Args {
    /// A commit, a branch or a tag
    #[arg(default_value = "HEAD")]
    commit: String,
}

pub async fn gate(args: Args, settings: Settings, json: bool) -> Result<Exit> {
    let unknown = || bad_usage(format!("{} is no commit of a repository here", args.commit));
    let commit = users_git::commit(".".as_ref(), &args.commit).await.ok_or_else(unknown)?;
    let Receipt { passes, reason } = Receipt::of(&settings, &commit)?;
    if json {
        print_json(&json!({ "passes": passes, "commit": commit, "reason": reason }))?;
    } else {
        let verdict = if passes { "passes" } else { "does not pass" };
        say(format!("{} {verdict}: {reason}", commit.short()).trim_end());
    }
    Ok(if passes { Exit::Done } else { Exit::Failed })
}
