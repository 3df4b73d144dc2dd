//! Deployments, as hosts report them to GitHub.

use std::cmp::Reverse;

use bellows_core::ids::Sha;
use bellows_core::outside::{CiState, ServiceError};
use futures_util::future::try_join_all;
use serde::Deserialize;

use crate::Repo;
use crate::requests::first_page;

const NEWEST: usize = 5;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Deployment {
    pub sha: Sha,
    pub state: CiState,
}

#[derive(Deserialize)]
pub(crate) struct Listed {
    pub id: u64,
    pub sha: Sha,
    environment: String,
    production_environment: Option<bool>,
}

impl Listed {
    /// Not every host sets the flag. Their names are such as `Production – shop`,
    /// `shop / production`, `shop (Production)` and `prod`.
    pub fn is_production(&self) -> bool {
        let name = self.environment.to_lowercase();
        let last = name.trim_end_matches(')').rsplit(['/', '(']).next().unwrap_or_default();
        self.production_environment == Some(true)
            || name.starts_with("production")
            || matches!(last.trim(), "production" | "prod")
    }
}

#[derive(Deserialize)]
pub(crate) struct Report {
    id: u64,
    pub state: String,
    pub environment_url: Option<String>,
    pub target_url: Option<String>,
}

impl Repo {
    /// The newest five, newest first. One that a later one has replaced keeps its last result.
    pub async fn production_deployments(&self) -> Result<Vec<Deployment>, ServiceError> {
        let any = first_page(self.url("deployments"));
        // Previews can crowd production out of the first page.
        let mut named = any.clone();
        named.query_pairs_mut().append_pair("environment", "production");
        let (any, named) = tokio::try_join!(self.get_url(any), self.get_url(named))?;
        let mut listed: Vec<Listed> = any.json()?;
        listed.extend(named.json::<Vec<Listed>>()?);
        listed.retain(Listed::is_production);
        listed.sort_by_key(|it| Reverse(it.id));
        listed.dedup_by_key(|it| it.id);
        try_join_all(listed.into_iter().take(NEWEST).map(|it| self.with_result(it))).await
    }

    async fn with_result(&self, listed: Listed) -> Result<Deployment, ServiceError> {
        let last = self.reports_on(&listed).await?.into_iter().find(|it| it.state != "inactive");
        let state = match last.as_ref().map(|it| it.state.as_str()) {
            Some("success") => CiState::Success,
            Some("failure" | "error") => CiState::Failure,
            _ => CiState::Pending,
        };
        Ok(Deployment { sha: listed.sha, state })
    }

    /// Newest first.
    pub(crate) async fn reports_on(&self, listed: &Listed) -> Result<Vec<Report>, ServiceError> {
        let url = self.url(&format!("deployments/{}/statuses", listed.id));
        let mut reports: Vec<Report> = self.list(url).await?;
        reports.sort_by_key(|report| Reverse(report.id));
        Ok(reports)
    }
}
