//! `bellows logs`: a run's transcript, in the terminal.

use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::{Result, bail};
use bellows_agents::transcript::Entry;
use bellows_core::ids::RunId;
use bellows_web::reports::{LogPart, RunReport};
use uuid::Uuid;

use super::{Client, Named};
use crate::exit::{Exit, bad_usage};
use crate::terminal::{note, print_json, say};

/// How often a slice that is between runs is asked for its next one.
const BETWEEN_RUNS: Duration = Duration::from_millis(250);

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    slice: Named,
    /// Go on, through later runs too, until the slice ends or needs a person
    #[arg(short, long)]
    follow: bool,
    /// This run, of those that `bellows show` lists
    #[arg(long, value_name = "ID")]
    run: Option<Uuid>,
}

pub async fn logs(client: &Client, args: &Args, json: bool) -> Result<Exit> {
    let mut slice = client.slice(&args.slice).await?;
    let name = slice.summary.name();
    if let Some(id) = args.run {
        let run = slice.runs.iter().find(|run| run.id == RunId(id));
        let run = run.ok_or_else(|| bad_usage(format!("{name} has no run {id}")))?;
        return print(client, run, args.follow, json).await.map(|()| Exit::Done);
    }
    if !args.follow {
        let Some(run) = slice.runs.last() else { bail!("{name} has had no run yet") };
        return print(client, run, false, json).await.map(|()| Exit::Done);
    }

    let earlier = slice.runs.iter().rev().skip(1).filter(|run| !run.is_live);
    let mut seen: BTreeSet<_> = earlier.map(|run| run.id).collect();
    let by_id = Named { name: slice.summary.id.to_string() };
    loop {
        let summary = &slice.summary;
        match slice.runs.iter().find(|run| seen.insert(run.id)) {
            Some(run) => print(client, run, true, json).await?,
            None if !summary.busy && (summary.ended || summary.needs_person) => {
                note(&format!("{name}: {}", summary.waiting_for));
                return Ok(if summary.ended { Exit::Done } else { Exit::Held });
            }
            None => tokio::time::sleep(BETWEEN_RUNS).await,
        }
        slice = client.slice(&by_id).await?;
    }
}

async fn print(client: &Client, run: &RunReport, follow: bool, json: bool) -> Result<()> {
    note(&format!("── {} ──", run.doing));
    let (id, mut from) = (run.id.to_string(), 0);
    loop {
        let query = [("from", from.to_string()), ("wait", follow.to_string())];
        let part: LogPart = client.get(&["runs", &id, "log"], &query).await?;
        for entry in &part.entries {
            if json {
                print_json(entry)?;
            } else {
                say(&words(entry));
            }
        }
        match part.next {
            Some(next) if follow || next > from => from = next,
            _ => return Ok(()),
        }
    }
}

fn words(entry: &Entry) -> String {
    let words = match entry {
        Entry::Message { text } | Entry::Output { text } => text.clone(),
        Entry::Command { text } => format!("$ {text}"),
        Entry::Edit { path, patch } => format!("Edit {path}\n{patch}"),
        Entry::Tool { name, text } => format!("{name} {text}"),
        Entry::Failure { text } => format!("Failed: {text}"),
    };
    words.trim_end().to_owned()
}
