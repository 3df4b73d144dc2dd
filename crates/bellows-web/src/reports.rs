//! What the API answers. The pages show the same facts, and the CLI reads these types.

use std::collections::{BTreeMap, BTreeSet};

use bellows_agents::transcript::Entry;
use bellows_core::check::Protocol;
use bellows_core::evidence::{Detail, Evidence};
use bellows_core::ids::{RunId, Time};
use bellows_core::run::Usage;
use bellows_core::slice::Slice;
use bellows_core::text::{Answer, QaResult};
use bellows_core::view;
use bellows_store::{Cost, Halt, Load, RunEntry, Summary};
use chrono::Utc;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::Web;
use crate::problem::{Problem, Served};
use crate::visitor::Visitor;

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Failure {
    pub error: String,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct SignInLink {
    pub url: String,
}

/// The state of what all slices share.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Overview {
    pub paused: Option<Halt>,
    pub workers: usize,
    #[serde(flatten)]
    pub load: Load,
    pub vendors: Vec<VendorHealth>,
    pub merge_queue: Vec<Summary>,
    /// Each holds its repository's merge queue until a person answers.
    pub failed_deploys: Vec<Summary>,
    pub sandbox: SandboxHealth,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct VendorHealth {
    pub name: String,
    pub agents: Vec<String>,
    pub outage: Option<Outage>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Outage {
    pub why: String,
    pub since: Time,
    /// Its reset, or else the next probe.
    pub until: Time,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct SandboxHealth {
    /// Null where there is none to be had, and then no run starts.
    pub name: Option<String>,
    pub confines: bool,
    /// What it leaves open, or why there is none.
    pub gaps: Vec<String>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct SliceReport {
    #[serde(flatten)]
    pub summary: Summary,
    pub branch: String,
    pub commit: Option<String>,
    pub issue_url: Option<String>,
    pub pull_url: Option<String>,
    pub preview_url: Option<String>,
    pub criteria: Vec<Criterion>,
    /// Each check's result for the current commit, as a line of Markdown.
    pub checks: Vec<String>,
    /// Oldest first.
    pub runs: Vec<RunReport>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Criterion {
    pub number: u32,
    pub text: String,
    pub review: Option<Mark>,
    pub qa: Option<Mark>,
}

/// A judge's worst answer on a criterion, for the current commit.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Mark {
    pub result: Standing,
    pub note: String,
}

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    Met,
    NotChecked,
    NotMet,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct RunReport {
    #[schemars(with = "Uuid")]
    pub id: RunId,
    pub doing: String,
    pub started: Time,
    /// Null while it is live, and for a run that a crash of Bellows cut off.
    pub ended: Option<Time>,
    pub is_live: bool,
    #[schemars(with = "Option<BTreeMap<String, Option<u64>>>")]
    pub usage: Option<Usage>,
    pub cost: Cost,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct LogPart {
    /// Each has a `kind`: `message`, `command`, `edit`, `tool`, `output` or `failure`.
    #[schemars(with = "Vec<BTreeMap<String, String>>")]
    pub entries: Vec<Entry>,
    /// The `from` that gives what follows. Null once the run is over and all of it has been read.
    pub next: Option<i32>,
}

impl Standing {
    pub fn words(self) -> &'static str {
        match self {
            Self::Met => "Met",
            Self::NotChecked => "Not checked",
            Self::NotMet => "Not met",
        }
    }
}

impl Web {
    pub(crate) async fn overview(&self, visitor: &Visitor) -> Served<Overview> {
        let (store, repos) = (self.store(), visitor.repos());
        let (paused, load, mut pauses, merge_queue, failed_deploys) = tokio::try_join!(
            store.halt(),
            store.load(repos),
            store.pauses(),
            store.merge_queue(repos),
            store.failed_deploys(repos)
        )?;
        let mut crews: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for agent in self.engine.agents.values() {
            crews.entry(&agent.vendor).or_default().push(agent.name.to_string());
        }
        let vendors = crews.into_iter().map(|(vendor, agents)| {
            let pause = pauses.remove(vendor).filter(|pause| pause.until > Utc::now());
            let outage = pause.map(|it| Outage { why: it.why, since: it.since, until: it.until });
            VendorHealth { name: vendor.to_string(), agents, outage }
        });
        let (vendors, workers) = (vendors.collect(), self.workers);
        let sandbox = self.sandbox_health();
        Ok(Overview { paused, workers, load, vendors, merge_queue, failed_deploys, sandbox })
    }

    fn sandbox_health(&self) -> SandboxHealth {
        match self.engine.sandbox.as_ref().map(|sandbox| sandbox.in_force()) {
            Ok(in_force) => SandboxHealth {
                name: in_force.to_string().split(':').next().map(String::from),
                confines: in_force.is_confined(),
                gaps: in_force.gaps().into_iter().map(String::from).collect(),
            },
            Err(why) => SandboxHealth { name: None, confines: false, gaps: vec![why.clone()] },
        }
    }

    pub(crate) async fn report(&self, slice: &Slice) -> Served<SliceReport> {
        let mut evidence: Vec<_> = slice.head_evidence().collect();
        evidence.sort_by_key(|one| one.check.phase);
        Ok(SliceReport {
            summary: Summary::of(slice),
            branch: slice.branch.to_string(),
            commit: slice.commit().map(ToString::to_string),
            issue_url: slice.issue.as_ref().map(|issue| issue.url.clone()),
            pull_url: slice.pull.as_ref().map(|pull| pull.url.clone()),
            preview_url: slice.signals().and_then(|signals| signals.preview.clone()),
            criteria: slice.brief.criteria().map(|one| criterion(&evidence, one)).collect(),
            checks: evidence.iter().map(|one| view::check_line(slice, one)).collect(),
            runs: run_reports(slice, self.store().runs(slice.id).await?),
        })
    }

    pub(crate) async fn run_for(&self, visitor: &Visitor, id: RunId) -> Served<(Slice, RunReport)> {
        let missing = || Problem::missing("run");
        let slice = self.store().slice_of_run(id).await?.ok_or_else(missing)?;
        let slice = self.slice_for(visitor, slice).await?;
        let runs = run_reports(&slice, self.store().runs(slice.id).await?);
        Ok((slice, runs.into_iter().find(|run| run.id == id).ok_or_else(missing)?))
    }
}

fn criterion(evidence: &[&Evidence], (number, text): (u32, &str)) -> Criterion {
    let mark = |result, note: &String| Mark { result, note: note.clone() };
    let mut criterion = Criterion { number, text: text.to_owned(), review: None, qa: None };
    for one in evidence {
        match &one.detail {
            Detail::Review { read, .. } if one.check.is(Protocol::CodeReview) => {
                let answers = read.answers.iter().filter(|answer| answer.criterion == number);
                criterion.review = answers.max_by_key(|it| it.answer).map(|it| match it.answer {
                    Answer::Met => mark(Standing::Met, &it.note),
                    Answer::NotCheckable => mark(Standing::NotChecked, &it.note),
                    Answer::NotMet => mark(Standing::NotMet, &it.note),
                });
            }
            Detail::Qa { read, .. } => {
                let rows = read.rows.iter().filter(|row| row.criterion == number);
                criterion.qa = rows.max_by_key(|row| row.result).map(|row| match row.result {
                    QaResult::Pass => mark(Standing::Met, &row.note),
                    QaResult::NotRun => mark(Standing::NotChecked, &row.note),
                    QaResult::Fail => mark(Standing::NotMet, &row.note),
                });
            }
            _ => {}
        }
    }
    criterion
}

/// A crash leaves a run with no end, so only the newest run of a step in hand can be live.
fn run_reports(slice: &Slice, entries: Vec<RunEntry>) -> Vec<RunReport> {
    let claimed = slice.attempts.iter().filter(|attempt| attempt.claims > 0);
    let mut in_hand: BTreeSet<_> = claimed.map(|attempt| view::doing(&attempt.step)).collect();
    let report = |RunEntry { id, doing, started, ended, .. }| {
        let is_live = in_hand.remove(&doing) && ended.is_none();
        let usage = slice.runs.iter().find(|run| run.id == id).and_then(|run| run.usage);
        RunReport { id, doing, started, ended, is_live, usage, cost: Cost::of(usage) }
    };
    let mut reports: Vec<_> = entries.into_iter().rev().map(report).collect();
    reports.reverse();
    reports
}
