//! What each tool takes and does. Work goes on after its call, since clients give up within minutes.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use bellows_agents::transcript;
use bellows_core::ids::SliceId;
use bellows_core::route::Repo;
use bellows_core::slice::Slice;
use bellows_core::text;
use bellows_git::Local;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::Mutex;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::local::report::Report;
use crate::local::{self, Session, Task, build, review};
use crate::settings::Settings;
use crate::team::Team;

const LONGEST_WAIT: Duration = Duration::from_secs(50);
const ENDED_SLICES_LISTED: u16 = 20;
const MAX_LOG_CHARS: usize = 40_000;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Run {
    /// What must be true afterwards, as the one criterion. Give this or `brief`.
    message: Option<String>,
    /// Markdown, with a list under "## Acceptance criteria".
    brief: Option<String>,
    /// The agent that builds. In the default crew, ember is Claude Code and flint is Codex.
    builder: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Review {
    /// Who wrote the commit. In the default crew: ember if Claude Code did, flint if Codex did.
    builder: Option<String>,
    /// Markdown, with what the commit should do under "## Acceptance criteria".
    brief: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Status {
    /// From `run` or `review`. Without it, this repository's recent work is listed.
    id: Option<String>,
    /// How long to wait for that work to end, up to 50.
    #[serde(default)]
    wait_seconds: u64,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Logs {
    /// From `run` or `review`.
    id: String,
    /// Which of its runs, counted from 1. Default: the latest.
    run: Option<usize>,
}

#[derive(Clone)]
pub struct Tools {
    settings: Arc<Settings>,
    pub stop: CancellationToken,
    tasks: TaskTracker,
    /// Each token is cancelled when the work on that slice ends.
    started: Arc<Mutex<BTreeMap<SliceId, CancellationToken>>>,
}

impl Tools {
    pub fn new(settings: Settings, stop: CancellationToken) -> Self {
        Self { settings: settings.into(), stop, tasks: TaskTracker::new(), started: Arc::default() }
    }

    /// Stops all work where the same call can continue it.
    pub async fn finish(&self) {
        self.stop.cancel();
        self.tasks.close();
        self.tasks.wait().await;
    }

    pub async fn run(&self, Run { message, brief, builder }: Run) -> Result<Value> {
        let (team, repo) = (Team::new(&self.settings)?, local::repository().await?);
        let brief = match (message, brief) {
            (Some(words), None) => build::brief_saying(&words)?,
            (None, Some(text)) => build::brief_of(&text, &team.crew)?,
            _ => bail!("give either `message` or `brief`"),
        };
        let task = build::task(&repo, brief, builder.as_deref(), &team.crew)?;
        self.start(Session::open(&self.settings, team, &repo).await?, task).await
    }

    pub async fn review(&self, Review { builder, brief }: Review) -> Result<Value> {
        let (team, repo) = (Team::new(&self.settings)?, local::repository().await?);
        let brief = brief.map(|text| build::brief_of(&text, &team.crew)).transpose()?;
        let change = review::Change::find(&repo, None, None).await?;
        change.refuse_its_own(&self.settings).await?;
        let task = change.task(brief, builder.as_deref(), &team.crew)?;
        self.start(Session::open(&self.settings, team, &repo).await?, task).await
    }

    async fn start(&self, session: Session, task: Task) -> Result<Value> {
        let taken = session.take(task).await?;
        let ended = CancellationToken::new();
        self.started.lock().await.insert(taken.id, ended.clone());
        let state = self.state(&session, &session.slice(taken.id).await?).await;
        let stop = self.stop.clone();
        self.tasks.spawn(async move {
            let _tell_afterwards = ended.drop_guard();
            let following = stop.run_until_cancelled(session.follow(taken.id, |_| ()));
            let worked =
                session.work(&taken, async { following.await.transpose().map(drop) }).await;
            drop(taken);
            if let Err(error) = worked.and(session.close().await) {
                tracing::error!("{error:#}");
            }
        });
        state
    }

    pub async fn status(&self, Status { id, wait_seconds }: Status) -> Result<Value> {
        let (session, repo) = self.open().await?;
        let Some(id) = id else {
            let mut work = Vec::new();
            let recent = session.engine().store.recent_slices(ENDED_SLICES_LISTED).await?;
            for slice in recent.iter().filter(|slice| is_in(&repo, slice)) {
                let outcome = self.state(&session, slice).await?["outcome"].take();
                work.push(
                    json!({ "id": slice.id, "title": slice.brief.title, "outcome": outcome }),
                );
            }
            return Ok(json!({ "work": work }));
        };
        let id = find(&session, &repo, &id).await?.id;
        let ended = self.started.lock().await.get(&id).cloned();
        if let Some(ended) = ended {
            let wait = Duration::from_secs(wait_seconds).min(LONGEST_WAIT);
            ended.run_until_cancelled(tokio::time::sleep(wait)).await;
        }
        self.state(&session, &session.slice(id).await?).await
    }

    pub async fn logs(&self, Logs { id, run }: Logs) -> Result<Value> {
        let (session, repo) = self.open().await?;
        let store = &session.engine().store;
        let runs = store.runs(find(&session, &repo, &id).await?.id).await?;
        let number = run.unwrap_or(runs.len());
        let run = number.checked_sub(1).and_then(|index| runs.get(index));
        let run = run.with_context(|| format!("it has had {} runs", runs.len()))?;
        let entries = transcript::read(&text::tail(&store.log(run.id).await?, MAX_LOG_CHARS));
        let runs: Vec<_> = runs.iter().map(|run| &run.doing).collect();
        Ok(json!({ "runs": runs, "run": number, "log": entries }))
    }

    async fn open(&self) -> Result<(Session, Local)> {
        let repo = local::repository().await?;
        Ok((Session::open(&self.settings, Team::new(&self.settings)?, &repo).await?, repo))
    }

    async fn state(&self, session: &Session, slice: &Slice) -> Result<Value> {
        let is_ours = self.started.lock().await.get(&slice.id).is_some_and(|it| !it.is_cancelled());
        if is_ours && !slice.attempts.is_empty() {
            let reason = &slice.status.sentence;
            return Ok(json!({ "id": slice.id, "outcome": "running", "reason": reason }));
        }
        Ok(serde_json::to_value(Report::of(slice, &session.engine().house.crew))?)
    }
}

fn is_in(repo: &Local, slice: &Slice) -> bool {
    matches!(&slice.route.repo, Repo::Local { root, .. } if *root == repo.root)
}

async fn find(session: &Session, repo: &Local, id: &str) -> Result<Slice> {
    let slice = session.slice(SliceId(id.parse().context("that is no id")?)).await?;
    Some(slice).filter(|slice| is_in(repo, slice)).context("that is another repository's")
}
