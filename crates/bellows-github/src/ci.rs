//! A commit's CI, from check runs and statuses alike, and Bellows' own result on it.

use bellows_core::ids::Sha;
use bellows_core::outside::{CiJob, CiState, ServiceError};
use http::Method;
use serde::Deserialize;
use serde_json::json;

use crate::check_runs::CheckRun;
use crate::client::{Identity, User};
use crate::requests::items_in;
use crate::{Repo, STATUS_CONTEXT};

const MAX_DESCRIPTION_CHARS: usize = 140;

#[derive(Deserialize)]
pub(crate) struct Status {
    pub id: u64,
    pub context: String,
    state: String,
    description: Option<String>,
    pub target_url: Option<String>,
    /// Only in a commit's full history of statuses.
    pub creator: Option<User>,
}

impl Status {
    pub fn state(&self) -> CiState {
        match self.state.as_str() {
            "success" => CiState::Success,
            "pending" => CiState::Pending,
            _ => CiState::Failure,
        }
    }

    fn into_job(self) -> CiJob {
        CiJob {
            state: self.state(),
            name: self.context,
            summary: self.description.unwrap_or_default(),
            url: self.target_url,
        }
    }
}

impl Repo {
    /// The latest result of each job on the commit, Bellows' own aside. A check run's `url` holds
    /// its id, and outside Actions also when it ended, so no two tries share one.
    pub async fn ci(&self, sha: &Sha) -> Result<Vec<CiJob>, ServiceError> {
        let (runs, statuses) = tokio::try_join!(self.ci_runs(sha), self.status_jobs(sha))?;
        Ok(runs.into_iter().map(CheckRun::into_job).chain(statuses).collect())
    }

    pub(crate) async fn status_jobs(
        &self,
        sha: &Sha,
    ) -> Result<impl Iterator<Item = CiJob> + use<>, ServiceError> {
        let statuses = self.latest_statuses(sha).await?.into_iter();
        let others = statuses.filter(|it| !it.context.eq_ignore_ascii_case(STATUS_CONTEXT));
        Ok(others.map(Status::into_job))
    }

    /// Sets Bellows' own status on the commit, or as an App its check run.
    pub async fn set_status(
        &self,
        sha: &Sha,
        state: CiState,
        description: &str,
        target_url: Option<&str>,
    ) -> Result<(), ServiceError> {
        // GitHub refuses four-byte characters, such as emoji, in a description.
        let description = description.chars().filter(|it| it.len_utf8() < 4);
        let description: String = description.take(MAX_DESCRIPTION_CHARS).collect();
        if let Identity::App(app) = self.client.identity() {
            return self.set_check_run(app.id, sha, state, &description, target_url).await;
        }
        let request = json!({
            "context": STATUS_CONTEXT,
            "state": match state {
                CiState::Pending => "pending",
                CiState::Success => "success",
                CiState::Failure => "failure",
            },
            "description": description,
            "target_url": target_url,
        });
        let path = format!("statuses/{sha}");
        self.write(Method::POST, &path, &request).await?.ok()
    }

    async fn set_check_run(
        &self,
        app: u64,
        sha: &Sha,
        state: CiState,
        description: &str,
        details_url: Option<&str>,
    ) -> Result<(), ServiceError> {
        let mut request = match state {
            CiState::Pending => json!({ "status": "in_progress" }),
            CiState::Success => json!({ "status": "completed", "conclusion": "success" }),
            CiState::Failure => json!({ "status": "completed", "conclusion": "failure" }),
        };
        request["name"] = STATUS_CONTEXT.into();
        request["output"] = json!({ "title": description, "summary": description });
        if let Some(url) = details_url {
            request["details_url"] = url.into();
        }
        let runs = self.check_runs(sha).await?.into_iter();
        let own = runs.filter(|run| run.is_bellows() && run.is_by(app));
        let reply = match own.max_by_key(|run| run.id) {
            // A conclusion cannot be taken back, so then a new run takes the old one's place.
            Some(run) if state != CiState::Pending || run.conclusion.is_none() => {
                self.write(Method::PATCH, &format!("check-runs/{}", run.id), &request).await?
            }
            _ => {
                request["head_sha"] = sha.as_str().into();
                self.write(Method::POST, "check-runs", &request).await?
            }
        };
        reply.ok()
    }

    /// One for each context.
    pub(crate) async fn latest_statuses(&self, sha: &Sha) -> Result<Vec<Status>, ServiceError> {
        items_in(self.pages(self.url(&format!("commits/{sha}/status"))).await?)
    }
}
