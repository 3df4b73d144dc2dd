//! What is reported about commits: statuses, check runs and deployments.

use std::collections::HashSet;

use serde::Deserialize;
use serde_json::{Value, json};

use super::refusal::{Refusal, Result};
use super::shapes::joined;
use super::state::{next_id, now};
use super::{
    CheckRun, Conclusion, Deployment, DeploymentState, DeploymentStatus, Maker, RepoState, Status,
    StatusState,
};

/// The account behind CI and deployments.
pub(super) const CI: &str = "ci";
const DESCRIPTION_LIMIT: usize = 140;

#[derive(Deserialize)]
pub(super) struct NewStatus {
    pub state: StatusState,
    pub context: Option<String>,
    pub description: Option<String>,
    pub target_url: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct DeploymentFilter {
    sha: Option<String>,
    environment: Option<String>,
}

impl Conclusion {
    pub(super) fn is_pass(self) -> bool {
        matches!(self, Self::Success | Self::Neutral | Self::Skipped)
    }
}

impl CheckRun {
    pub(super) fn status(&self) -> &'static str {
        self.conclusion.map_or("in_progress", |_| "completed")
    }
}

impl RepoState {
    pub(super) fn add_status(&mut self, user: &str, sha: &str, new: NewStatus) -> Result<Status> {
        if self.commit_of(sha)? != sha {
            return Err(Refusal::invalid("Status", "sha must be a valid hex object ID"));
        }
        if new.description.as_ref().is_some_and(|text| text.chars().count() > DESCRIPTION_LIMIT) {
            let problem =
                format!("description is too long (maximum is {DESCRIPTION_LIMIT} characters)");
            return Err(Refusal::invalid("Status", problem));
        }
        let is_web = |url: &String| url.starts_with("http://") || url.starts_with("https://");
        if !new.target_url.iter().all(is_web) {
            return Err(Refusal::invalid("Status", "target_url must use http(s) scheme"));
        }
        let status = Status {
            id: next_id(),
            sha: sha.to_owned(),
            creator: user.to_owned(),
            context: new.context.unwrap_or_else(|| "default".to_owned()),
            state: new.state,
            description: new.description,
            target_url: new.target_url,
            created_at: now(),
        };
        self.statuses.push(status.clone());
        let at_head = self.branches.iter().filter(|(_, head)| *head == sha);
        let branches: Vec<_> =
            at_head.map(|(name, _)| json!({ "name": name, "commit": { "sha": sha } })).collect();
        let about = json!({ "sha": sha, "name": self.name, "commit": { "sha": sha }, "branches": branches });
        self.announce("status", user, joined(self.status_json(&status), about));
        Ok(status)
    }

    /// Newest first.
    pub(super) fn statuses_of(&self, sha: &str) -> Vec<&Status> {
        self.statuses.iter().rev().filter(|status| status.sha == sha).collect()
    }

    /// The last status of each context, and what they add up to: pending, if there are none.
    pub(super) fn combined_status(&self, sha: &str) -> (StatusState, Vec<&Status>) {
        let mut contexts = HashSet::new();
        let mut latest = self.statuses_of(sha);
        latest.retain(|status| contexts.insert(status.context.to_lowercase()));
        let any = |state| latest.iter().any(|status| status.state == state);
        let state = if any(StatusState::Failure) || any(StatusState::Error) {
            StatusState::Failure
        } else if latest.is_empty() || any(StatusState::Pending) {
            StatusState::Pending
        } else {
            StatusState::Success
        };
        (state, latest)
    }

    /// Updates the unfinished run of this name, or else adds a run.
    pub(super) fn report_check(
        &mut self,
        revision: &str,
        name: &str,
        maker: Maker,
        conclusion: Option<Conclusion>,
        summary: &str,
        log: &str,
    ) -> Result<()> {
        let sha = &*self.commit_of(revision)?;
        let unfinished = |run: &&CheckRun| {
            (&*run.sha, &*run.name, run.maker, run.conclusion) == (sha, name, maker, None)
        };
        let earlier = self.check_runs.iter().find(unfinished).cloned();
        let run = earlier.unwrap_or_else(|| CheckRun::start(sha, name, maker));
        self.store_check_run(CheckRun {
            conclusion,
            summary: summary.into(),
            log: log.into(),
            ..run
        });
        Ok(())
    }

    pub(super) fn store_check_run(&mut self, mut run: CheckRun) -> Value {
        run.completed_at = run.conclusion.map(|_| now());
        let (action, shown) =
            (run.conclusion.map_or("created", |_| "completed"), self.check_run_json(&run));
        self.announce("check_run", CI, json!({ "action": action, "check_run": shown }));
        self.check_runs.retain(|other| other.id != run.id);
        self.check_runs.push(run);
        shown
    }

    /// The last of each name, newest first.
    pub(super) fn check_runs_of(&self, sha: &str) -> Vec<&CheckRun> {
        let mut names = HashSet::new();
        let runs = self.check_runs.iter().rev().filter(|run| run.sha == sha);
        runs.filter(|run| names.insert((&run.name, run.maker))).collect()
    }

    /// Adds a status to the commit's deployment in this environment, which is created if need be.
    pub(super) fn report_deployment(
        &mut self,
        sha: &str,
        environment: &str,
        state: DeploymentState,
        url: &str,
    ) {
        let found =
            self.deployments.iter().position(|d| d.sha == sha && d.environment == environment);
        let place = found.unwrap_or_else(|| {
            self.deployments.push(Deployment {
                id: next_id(),
                sha: sha.to_owned(),
                environment: environment.to_owned(),
                statuses: Vec::new(),
                created_at: now(),
            });
            self.deployments.len() - 1
        });
        let status =
            DeploymentStatus { id: next_id(), state, url: url.to_owned(), created_at: now() };
        self.deployments[place].statuses.push(status.clone());
        if state != DeploymentState::Inactive {
            let deployment = &self.deployments[place];
            let payload = json!({
                "action": "created",
                "deployment": self.deployment_json(deployment),
                "deployment_status": self.deployment_status_json(deployment, &status),
            });
            self.announce("deployment_status", CI, payload);
        }
    }

    /// Newest first.
    pub(super) fn list_deployments(&self, filter: &DeploymentFilter) -> Vec<&Deployment> {
        self.deployments
            .iter()
            .rev()
            .filter(|d| filter.sha.as_ref().is_none_or(|sha| *sha == d.sha))
            .filter(|d| {
                filter
                    .environment
                    .as_ref()
                    .is_none_or(|name| name.eq_ignore_ascii_case(&d.environment))
            })
            .collect()
    }
}
