//! Actions' jobs, which are check runs with a log, and the App's own check runs.

use serde::Deserialize;
use serde_json::{Value, json};

use super::checks::CI;
use super::refusal::{Refusal, Result};
use super::shapes::id_of;
use super::state::{next_id, now};
use super::{CheckRun, Conclusion, Maker, RepoState};

#[derive(Deserialize)]
pub(super) struct CheckRunChange {
    name: Option<String>,
    head_sha: Option<String>,
    status: Option<String>,
    conclusion: Option<Conclusion>,
    details_url: Option<String>,
    output: Option<Output>,
}

#[derive(Deserialize)]
struct Output {
    summary: String,
}

impl CheckRun {
    pub(super) fn start(sha: &str, name: &str, maker: Maker) -> Self {
        Self {
            id: next_id(),
            sha: sha.to_owned(),
            name: name.to_owned(),
            maker,
            conclusion: None,
            summary: String::new(),
            log: String::new(),
            details_url: None,
            started_at: now(),
            completed_at: None,
        }
    }

    /// As a runner stores it.
    pub(super) fn stamped_log(&self) -> String {
        let stamp = self.started_at.format("%FT%T.0000000Z");
        let lines = self.log.lines().chain(["Post job cleanup."]);
        lines.fold("\u{feff}".to_owned(), |log, line| log + &format!("{stamp} {line}\r\n"))
    }

    /// A commit's jobs are all of one workflow run.
    fn workflow_run(&self) -> Option<u64> {
        (self.maker == Maker::Actions).then(|| id_of(&self.sha))
    }
}

impl RepoState {
    fn find_check_run(&self, id: u64) -> Result<&CheckRun> {
        self.check_runs.iter().find(|run| run.id == id).ok_or_else(Refusal::not_found)
    }

    pub(super) fn find_job(&self, id: u64) -> Result<&CheckRun> {
        let run = self.find_check_run(id)?;
        run.workflow_run().map(|_| run).ok_or_else(Refusal::not_found)
    }

    pub(super) fn job_json(&self, job: &CheckRun) -> Value {
        let url = format!("{}/actions/jobs/{}", self.url(), job.id);
        json!({
            "id": job.id, "node_id": format!("N_{}", job.id), "name": job.name, "head_sha": job.sha,
            "run_id": job.workflow_run(), "run_url": url, "url": url, "html_url": url, "check_run_url": url,
            "status": job.status(), "conclusion": job.conclusion, "labels": [],
            "created_at": job.started_at, "started_at": job.started_at, "completed_at": job.completed_at,
            "runner_id": null, "runner_name": null, "runner_group_id": null, "runner_group_name": null,
            "workflow_name": "CI", "head_branch": null,
        })
    }

    /// Each failed job starts again as a new check run.
    pub(super) fn rerun_failed_jobs(&mut self, workflow_run: u64) -> Result<()> {
        let is_part = |run: &&CheckRun| run.workflow_run() == Some(workflow_run);
        let sha = self.check_runs.iter().find(is_part).ok_or_else(Refusal::not_found)?.sha.clone();
        let mut jobs = self.check_runs_of(&sha);
        jobs.retain(is_part);
        if jobs.iter().any(|job| job.conclusion.is_none()) {
            return Err(Refusal::new(403, "This workflow is already running"));
        }
        let failed = jobs.iter().filter(|job| !job.conclusion.is_some_and(Conclusion::is_pass));
        let names: Vec<_> = failed.map(|job| job.name.clone()).collect();
        if names.is_empty() {
            return Err(Refusal::new(403, "This workflow run cannot be retried"));
        }
        names
            .iter()
            .try_for_each(|name| self.report_check(&sha, name, Maker::Actions, None, "", ""))
    }

    pub(super) fn rerequest(&mut self, id: u64) -> Result<()> {
        let run = self.check_run_json(self.own_check_run(id)?);
        self.announce("check_run", CI, json!({ "action": "rerequested", "check_run": run }));
        Ok(())
    }

    /// Creates a run of the App's, or changes one.
    pub(super) fn put_check_run(
        &mut self,
        id: Option<u64>,
        change: CheckRunChange,
    ) -> Result<Value> {
        let mut run = match (id, &change.head_sha, &change.name) {
            (Some(id), ..) => self.own_check_run(id)?.clone(),
            (None, Some(sha), Some(name)) => {
                CheckRun::start(&self.commit_of(sha)?, name, Maker::App)
            }
            _ => {
                return Err(Refusal::new(
                    422,
                    "Invalid request.\n\nname and head_sha are required",
                ));
            }
        };
        if change.status.as_deref() == Some("completed") && change.conclusion.is_none() {
            return Err(Refusal::invalid_field("CheckRun", "conclusion"));
        }
        // A run that has ended stays ended.
        run.conclusion = change.conclusion.or(run.conclusion);
        run.details_url = change.details_url.or(run.details_url);
        run.summary = change.output.map_or(run.summary, |output| output.summary);
        Ok(self.store_check_run(run))
    }

    fn own_check_run(&self, id: u64) -> Result<&CheckRun> {
        let run = Some(self.find_check_run(id)?).filter(|run| run.maker == Maker::App);
        run.ok_or_else(|| Refusal::new(403, "This check run belongs to another GitHub App"))
    }
}
