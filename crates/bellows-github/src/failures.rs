//! Failed CI jobs: what they printed, and running them again.

use std::collections::{BTreeSet, VecDeque};
use std::sync::LazyLock;

use bellows_core::ids::Sha;
use bellows_core::outside::{CiState, ServiceError};
use http::{Method, StatusCode};
use regex::Regex;
use serde::Deserialize;
use url::Url;

use crate::Repo;
use crate::check_runs::CheckRun;
use crate::reply::unavailable;
use crate::wire::unreachable;

const MAX_LOGS: usize = 5;
const MAX_DOWNLOAD_BYTES: usize = 64 << 20;
/// Room for the tail, and for the clean-up that a runner prints after it.
const KEPT_BYTES: usize = 256 << 10;
const TAIL_BYTES: usize = 8 << 10;

/// A runner's timestamps, and terminal codes.
static NOISE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m)^\u{feff}?\d{4}-\d\d-\d\dT[\d:.]+Z ?|\x1b\[[0-?]*[ -/]*[@-~]|[\r\x00\x1b]")
        .expect("a valid pattern")
});

impl Repo {
    /// The name and the log's end of each failed job. A job has its summary there instead if it
    /// is not from Actions, its log is gone or hidden, or five logs came before it.
    pub async fn failed_job_logs(&self, sha: &Sha) -> Result<Vec<(String, String)>, ServiceError> {
        let mut logs = Vec::new();
        for run in self.failed_runs(sha).await? {
            let has_log = run.is_actions() && logs.len() < MAX_LOGS;
            let log = if has_log { self.log_of(&run).await? } else { None };
            let job = run.into_job();
            logs.push((job.name, tail(&log.unwrap_or(job.summary))));
        }
        let failed = self.status_jobs(sha).await?.filter(|job| job.state == CiState::Failure);
        logs.extend(failed.map(|job| (job.name, job.summary)));
        Ok(logs)
    }

    /// Whether any failed job was started again. Actions does that only for a finished workflow,
    /// so until then this is `Unavailable`. A new result has another `url` in [`Repo::ci`].
    pub async fn rerun_failed(&self, sha: &Sha) -> Result<bool, ServiceError> {
        #[derive(Deserialize)]
        struct Job {
            run_id: u64,
        }

        let mut paths = BTreeSet::new();
        for run in self.failed_runs(sha).await? {
            if run.is_actions() {
                let job = self.get(&format!("actions/jobs/{}", run.id)).await?.unless_hidden()?;
                paths.extend(
                    job.map(|Job { run_id }| format!("actions/runs/{run_id}/rerun-failed-jobs")),
                );
            } else {
                paths.insert(format!("check-runs/{}/rerequest", run.id));
            }
        }
        let mut has_started = false;
        for path in paths {
            let reply = self.write(Method::POST, &path, None).await?;
            if reply.says("already running") {
                return Err(unavailable(reply.refusal()));
            }
            has_started |= reply.status.is_success();
        }
        Ok(has_started)
    }

    async fn failed_runs(&self, sha: &Sha) -> Result<Vec<CheckRun>, ServiceError> {
        let mut runs = self.ci_runs(sha).await?;
        runs.retain(|run| run.state() == CiState::Failure);
        Ok(runs)
    }

    /// An Actions job has the id of its check run.
    async fn log_of(&self, run: &CheckRun) -> Result<Option<String>, ServiceError> {
        let reply = self.get(&format!("actions/jobs/{}/logs", run.id)).await?;
        match reply.location().filter(|_| reply.status == StatusCode::FOUND) {
            Some(url) => {
                let end = download_end(self.client.wire().http().await?, url).await;
                end.map_err(|error| unreachable("a job's log", error))
            }
            None => Ok(None),
        }
    }
}

/// The link is signed and leads to another company's storage, so no token goes with it.
async fn download_end(http: &reqwest::Client, url: Url) -> reqwest::Result<Option<String>> {
    let mut response = http.get(url).send().await?;
    if !response.status().is_success() {
        return Ok(None);
    }
    let (mut end, mut read) = (VecDeque::<u8>::new(), 0);
    while let Some(chunk) = response.chunk().await? {
        read += chunk.len();
        if read > MAX_DOWNLOAD_BYTES {
            return Ok(None);
        }
        end.extend(&chunk[..]);
        end.drain(..end.len().saturating_sub(KEPT_BYTES));
    }
    Ok(Some(String::from_utf8_lossy_owned(end.into())))
}

/// The last lines, up to the last error that the runner marked.
fn tail(log: &str) -> String {
    let log = NOISE.replace_all(log, "");
    let error_end = log.rfind("##[error]").and_then(|at| Some(at + log[at..].find('\n')?));
    let log = log[..error_end.unwrap_or(log.len())].trim_end();
    if log.len() <= TAIL_BYTES {
        return log.to_owned();
    }
    let end = &log[log.ceil_char_boundary(log.len() - TAIL_BYTES)..];
    end.split_once('\n').map_or(end, |(_, whole_lines)| whole_lines).to_owned()
}
