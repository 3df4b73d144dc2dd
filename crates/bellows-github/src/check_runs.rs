//! Which of a commit's check runs count, and how a token that may not read them still sees Actions.

use std::collections::{HashMap, HashSet};

use bellows_core::ids::{Sha, Time};
use bellows_core::outside::{CiJob, CiState, ServiceError};
use futures_util::future::try_join_all;
use http::StatusCode;
use serde::Deserialize;

use crate::reply::Reply;
use crate::requests::items_in;
use crate::{Repo, STATUS_CONTEXT};

const ACTIONS: &str = "github-actions";

/// An Actions job has the same id and fields as its check run.
#[derive(Deserialize)]
pub(crate) struct CheckRun {
    pub id: u64,
    app: Option<Maker>,
    check_suite: Option<Suite>,
    completed_at: Option<Time>,
    name: String,
    status: String,
    pub conclusion: Option<String>,
    html_url: Option<String>,
    #[serde(default)]
    output: Output,
}

#[derive(Deserialize)]
struct Maker {
    id: Option<u64>,
    slug: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Deserialize)]
struct Suite {
    id: u64,
}

#[derive(Default, Deserialize)]
struct Output {
    title: Option<String>,
    summary: Option<String>,
}

#[derive(Deserialize)]
struct WorkflowRun {
    id: u64,
    workflow_id: u64,
    event: String,
    check_suite_id: Option<u64>,
}

impl WorkflowRun {
    fn suite(&self) -> Option<Suite> {
        self.check_suite_id.map(|id| Suite { id })
    }
}

impl CheckRun {
    pub fn is_actions(&self) -> bool {
        self.app.as_ref().is_some_and(|app| app.slug.as_deref() == Some(ACTIONS))
    }

    pub fn is_by(&self, app: u64) -> bool {
        self.app.as_ref().is_some_and(|it| it.id == Some(app))
    }

    /// A workflow's job may have the same name, and is CI.
    pub fn is_bellows(&self) -> bool {
        self.name.eq_ignore_ascii_case(STATUS_CONTEXT) && !self.is_actions()
    }

    pub fn state(&self) -> CiState {
        match (self.status.as_str(), self.conclusion.as_deref()) {
            ("completed", Some("success" | "neutral" | "skipped")) => CiState::Success,
            ("completed", Some(_)) => CiState::Failure,
            _ => CiState::Pending,
        }
    }

    pub fn into_job(self) -> CiJob {
        let state = self.state();
        // Actions makes a new run for each try. Other Apps may use the same one again.
        let ended = self.completed_at.filter(|_| !self.is_actions());
        let ended = ended.map(|at| format!("#ended-{}", at.timestamp())).unwrap_or_default();
        let words = [self.output.title, self.output.summary];
        let words: Vec<String> = words.into_iter().flatten().collect();
        CiJob {
            name: self.name,
            state,
            summary: words.join("\n").trim().to_owned(),
            url: self.html_url.map(|url| url + &ended),
        }
    }

    fn ended_as(&self, conclusion: &str) -> bool {
        self.conclusion.as_deref() == Some(conclusion)
    }
}

impl Repo {
    /// Those that count as CI, oldest first.
    pub(crate) async fn ci_runs(&self, sha: &Sha) -> Result<Vec<CheckRun>, ServiceError> {
        let mut runs = self.check_runs(sha).await?;
        runs.retain(|run| !run.is_bellows());
        runs.sort_by_key(|run| run.id);
        drop_cancelled(&mut runs);
        if has_failure_with_namesake(&runs) {
            let pages = self.workflow_pages(sha).await?;
            if pages.iter().all(|page| page.status.is_success()) {
                drop_repeated(&mut runs, &items_in(pages)?);
            }
        }
        Ok(runs)
    }

    /// GitHub's `latest` is the latest in each suite, and each run of a workflow is a suite.
    pub(crate) async fn check_runs(&self, sha: &Sha) -> Result<Vec<CheckRun>, ServiceError> {
        let mut url = self.url(&format!("commits/{sha}/check-runs"));
        url.set_query(Some("filter=latest"));
        let pages = self.pages(url).await?;
        // A fine-grained token cannot be given access to checks.
        if has_status(&pages, StatusCode::FORBIDDEN) && !self.client.is_app() {
            return self.actions_jobs(sha).await;
        }
        items_in(pages)
    }

    /// Being refused these too is an error, since CI that cannot be seen would pass for none.
    async fn actions_jobs(&self, sha: &Sha) -> Result<Vec<CheckRun>, ServiceError> {
        let pages = self.workflow_pages(sha).await?;
        // An Enterprise Server without Actions.
        if has_status(&pages, StatusCode::NOT_FOUND) {
            return Ok(Vec::new());
        }
        let jobs = items_in(pages)?.into_iter().map(|run| self.jobs_of(run));
        Ok(try_join_all(jobs).await?.into_iter().flatten().collect())
    }

    async fn jobs_of(&self, run: WorkflowRun) -> Result<Vec<CheckRun>, ServiceError> {
        let url = self.url(&format!("actions/runs/{}/jobs", run.id));
        let mut jobs: Vec<CheckRun> = items_in(self.pages(url).await?)?;
        for job in &mut jobs {
            job.app = Some(Maker { id: None, slug: Some(ACTIONS.into()) });
            job.check_suite = run.suite();
        }
        Ok(jobs)
    }

    async fn workflow_pages(&self, sha: &Sha) -> Result<Vec<Reply>, ServiceError> {
        let mut url = self.url("actions/runs");
        url.query_pairs_mut().append_pair("head_sha", sha.as_str());
        self.pages(url).await
    }
}

fn has_status(pages: &[Reply], status: StatusCode) -> bool {
    matches!(pages, [only] if only.status == status)
}

/// Drops runs that were cancelled in favour of a newer one.
fn drop_cancelled(runs: &mut Vec<CheckRun>) {
    let newest: HashMap<_, _> = runs.iter().map(|run| (run.name.clone(), run.id)).collect();
    runs.retain(|run| !run.ended_as("cancelled") || newest[&run.name] == run.id);
}

fn has_failure_with_namesake(runs: &[CheckRun]) -> bool {
    let mut failed = HashSet::new();
    runs.iter().filter(|run| run.is_actions()).any(|run| {
        let follows_failure = failed.contains(&run.name);
        if run.state() == CiState::Failure {
            failed.insert(&run.name);
        }
        follows_failure
    })
}

/// Drops jobs that their workflow has since run afresh for the same kind of event, as when a pull
/// request is edited or reopened. Other namesakes count: two workflows may each have a `test`.
fn drop_repeated(runs: &mut Vec<CheckRun>, workflow_runs: &[WorkflowRun]) {
    let by_suite: HashMap<_, _> =
        workflow_runs.iter().filter_map(|it| Some((it.suite()?, it))).collect();
    let place = |run: &CheckRun| {
        let within = by_suite.get(&run.check_suite?)?;
        Some(((within.workflow_id, &within.event, run.name.clone()), within.id))
    };
    // A job that was skipped has not judged the commit again.
    let mut judged: Vec<_> =
        runs.iter().filter(|it| !it.ended_as("skipped")).filter_map(place).collect();
    judged.sort_by_key(|(_, workflow_run)| *workflow_run);
    let newest: HashMap<_, _> = judged.into_iter().collect();
    runs.retain(|run| place(run).is_none_or(|(job, within)| newest.get(&job) <= Some(&within)));
}
