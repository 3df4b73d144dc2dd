//! The commands that are clients of a running daemon's API.

mod client;
mod logs;
mod orders;
mod tables;

use std::io::IsTerminal;
use std::process::Stdio;

use anyhow::Result;
use bellows_core::ids::SliceId;
use bellows_store::{Filter, Score, Summary};
use bellows_web::orders::Verb;
use bellows_web::reports::{Overview, SignInLink, SliceReport};
use serde::Serialize;
use serde::de::DeserializeOwned;

use self::client::Client;
use self::orders::Order;
use crate::exit::Exit;
use crate::settings::Settings;
use crate::terminal::{note, print_json, say};

/// The most that the API gives at once.
const PAGE: usize = 1000;
const NO_QUERY: &[(&str, &str); 0] = &[];

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the slices under way, and what each waits for
    Status {
        /// List those that have ended too
        #[arg(long)]
        all: bool,
    },
    /// Show one slice: its question, criteria, checks and runs
    Show(Named),
    /// Print the transcript of a slice's latest run
    Logs(logs::Args),
    /// Say yes to a slice's open question
    Approve {
        #[command(flatten)]
        slice: Named,
        /// Only if the slice is at this commit. With no question open, approves its deploy
        commit: Option<String>,
    },
    /// Send the builder back, or answer its question
    Fix {
        #[command(flatten)]
        slice: Named,
        /// What to tell the builder
        words: Vec<String>,
    },
    /// Judge a slice's commit again, or an outsider's for the first time
    Judge {
        #[command(flatten)]
        slice: Named,
        /// Only if the slice is at this commit
        commit: Option<String>,
    },
    /// Run the step that failed again
    Retry(Named),
    /// Drop a slice's work
    Cancel(Named),
    /// Start no more agent runs or merges. Those under way finish
    Pause,
    /// End a pause
    Resume,
    /// Print one line of JSON for each slice, with its scorecard facts
    Export,
    /// Print a one-time link to the status page, and open it
    Open,
}

#[derive(clap::Args)]
pub struct Named {
    /// An issue's key, a pull request's number or a slice's id
    #[arg(value_name = "SLICE")]
    name: String,
}

pub async fn remote(command: Command, settings: Settings, json: bool) -> Result<Exit> {
    let client = Client::new(&settings)?;
    let order = |verb, slice| Order { verb, slice, commit: None, words: None };
    let order = match command {
        Command::Status { all } => return status(&client, all, json).await,
        Command::Show(slice) => return tell(&client.slice(&slice).await?, json, tables::slice),
        Command::Logs(args) => return logs::logs(&client, &args, json).await,
        Command::Pause => return switch(&client, "pause", json).await,
        Command::Resume => return switch(&client, "resume", json).await,
        Command::Export => return export(&client).await,
        Command::Open => return open(&client, json).await,
        Command::Approve { slice, commit } => Order { commit, ..order(Verb::Approve, slice) },
        Command::Fix { slice, words } => {
            Order { words: Some(words.join(" ")), ..order(Verb::Fix, slice) }
        }
        Command::Judge { slice, commit } => Order { commit, ..order(Verb::Review, slice) },
        Command::Retry(slice) => order(Verb::Retry, slice),
        Command::Cancel(slice) => order(Verb::Cancel, slice),
    };
    order.give(&client, json).await
}

fn tell<T: Serialize>(result: &T, json: bool, words: impl FnOnce(&T) -> String) -> Result<Exit> {
    if json {
        print_json(result)?;
    } else {
        say(&words(result));
    }
    Ok(Exit::Done)
}

impl Client {
    async fn slice(&self, slice: &Named) -> Result<SliceReport> {
        self.get(&["slices", &slice.name], NO_QUERY).await
    }

    async fn page<T: DeserializeOwned>(&self, list: &str, filter: &Filter) -> Result<Vec<T>> {
        #[derive(Serialize)]
        struct Query<'a> {
            #[serde(flatten)]
            filter: &'a Filter,
            limit: usize,
        }
        self.get(&[list], &Query { filter, limit: PAGE }).await
    }
}

/// Where the next page starts, if this one was full.
fn after<T>(page: &[T], id: impl Fn(&T) -> SliceId) -> Option<SliceId> {
    page.get(PAGE - 1).map(id)
}

async fn status(client: &Client, all: bool, json: bool) -> Result<Exit> {
    let mut filter = Filter { ended: (!all).then_some(false), ..Filter::default() };
    let mut slices = Vec::new();
    loop {
        let page: Vec<Summary> = client.page("slices", &filter).await?;
        filter.before = after(&page, |slice| slice.id);
        slices.extend(page);
        if filter.before.is_none() {
            break;
        }
    }
    slices.sort_by_key(|slice| (!slice.needs_person, slice.stage, slice.created));
    let overview = client.get(&["overview"], NO_QUERY).await?;
    tell(&slices, json, |slices| tables::board(&overview, slices))
}

async fn export(client: &Client) -> Result<Exit> {
    let mut filter = Filter::default();
    loop {
        let page: Vec<Score> = client.page("scores", &filter).await?;
        for score in &page {
            if !print_json(score)? {
                return Ok(Exit::Done);
            }
        }
        filter.before = after(&page, |score| score.id);
        if filter.before.is_none() {
            return Ok(Exit::Done);
        }
    }
}

async fn switch(client: &Client, way: &str, json: bool) -> Result<Exit> {
    let overview: Overview = client.post(&[way], &()).await?;
    tell(&overview, json, |overview| match overview.paused {
        Some(_) => "Paused. Runs under way finish, and no new agent run or merge starts.".into(),
        None => "Resumed.".into(),
    })
}

async fn open(client: &Client, json: bool) -> Result<Exit> {
    let link: SignInLink = client.post(&["sign-in-links"], &()).await?;
    if !json && std::io::stdout().is_terminal() {
        note("This link works once, within the hour.");
        let opener = if cfg!(target_os = "macos") { "open" } else { "xdg-open" };
        let mut opener = tokio::process::Command::new(opener);
        opener.arg(&link.url).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        // A server has no browser, and there the printed link is enough.
        drop(opener.spawn());
    }
    tell(&link, json, |link| link.url.clone())
}
