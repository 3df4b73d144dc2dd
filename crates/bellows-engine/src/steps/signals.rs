//! Reads what GitHub says of a head: CI, the preview, people's reviews, and deployments.

use bellows_core::event::Outcome;
use bellows_core::ids::Sha;
use bellows_core::outside::{CiJob, CiState, Pull, ServiceError};
use bellows_core::release::{Method, Rollout};
use bellows_core::signals::{Objection, Signals};
use bellows_github::{HumanReview, PullDetails, ReviewState};

use super::Work;
use crate::fault::Fallible;

impl Work<'_> {
    pub(super) async fn read_signals(
        &self,
        details: &PullDetails,
        commit: Sha,
    ) -> Fallible<Signals> {
        let (github, pull) = (self.github()?, &details.pull);
        let (jobs, preview, (approvals, objections), rules) = tokio::try_join!(
            self.read_jobs(&commit),
            self.find_preview(pull, &commit),
            self.read_reviews(pull),
            async { Ok(github.rules(&pull.base).await?) },
        )?;
        // GitHub does not say who the code owners are, but it does ask them for a review.
        let owner_is_asked = rules.code_owners && !details.requested_reviewers.is_empty();
        Ok(Signals {
            jobs,
            required_jobs: rules.required_checks,
            preview,
            is_conflicted: details.conflicted == Some(true) && pull.head == commit,
            objections,
            reviews_needed: rules.approvals.max(owner_is_asked.into()).saturating_sub(approvals),
            asked_to_review: details.requested_reviewers.clone(),
            ..Signals::quiet(commit)
        })
    }

    /// A failure that has had its second chance comes with the end of its log.
    async fn read_jobs(&self, commit: &Sha) -> Fallible<Vec<CiJob>> {
        let github = self.github()?;
        let mut jobs = github.ci(commit).await?;
        let has_failed = jobs.iter().any(|job| job.state == CiState::Failure);
        if has_failed && self.slice.rerun().is_some_and(|rerun| rerun.commit == *commit) {
            let is_known = self.slice.objections().any(|evidence| evidence.has_jobs(&jobs));
            let logs = if is_known { Vec::new() } else { github.failed_job_logs(commit).await? };
            let secrets = self.engine.known_secrets();
            for (name, log) in logs {
                let failed =
                    jobs.iter_mut().filter(|job| job.name == name && job.state == CiState::Failure);
                failed.for_each(|job| job.summary = secrets.redact(&log).into_owned());
            }
        }
        Ok(jobs)
    }

    pub(super) async fn rerun_ci(&self, commit: &Sha) -> Fallible<Outcome> {
        match self.github()?.rerun_failed(commit).await {
            // Without the permission to run a job again, its first result stands.
            Err(ServiceError::Refused(_)) => Ok(Outcome::Reran(false)),
            started => Ok(Outcome::Reran(started?)),
        }
    }

    /// How many maintainers approve, and those who object. Anyone else's words are never read.
    pub(super) async fn read_reviews(&self, pull: &Pull) -> Fallible<(u32, Vec<Objection>)> {
        let github = self.github()?;
        let (mut approvals, mut objections) = (0, Vec::new());
        for HumanReview { id, author, state, body, at } in github.reviews(pull.number).await? {
            match state {
                _ if !github.may_write(&author).await? => {}
                ReviewState::Dismissed => {}
                ReviewState::Approved => approvals += 1,
                ReviewState::ChangesRequested => {
                    let inline = github.review_comments(pull.number, &id).await?.into_iter();
                    let lines =
                        inline.map(|one| format!("\n\n{}:{} · {}", one.path, one.line, one.body));
                    let text: String = std::iter::once(body).chain(lines).collect();
                    objections.push(Objection { id, by: author, text: text.trim().to_owned(), at });
                }
            }
        }
        Ok((approvals, objections))
    }

    /// A later commit's deployment has this one in it, so its success counts too.
    pub(super) async fn read_rollout(&self, commit: &Sha) -> Fallible<Rollout> {
        let method = self.engine.house.release(&self.slice.route.repo).method;
        let deployments = match method {
            Method::Auto | Method::Watch => self.github()?.production_deployments().await?,
            Method::Command | Method::Merge => Vec::new(),
        };
        if deployments.is_empty() {
            return Ok(Rollout::NoDeployments);
        }
        let mirror = self.mirror().await?;
        self.fetch_base().await?;
        let mut states = Vec::new();
        for deployment in deployments {
            if mirror.has(&deployment.sha).await
                && mirror.is_ancestor(commit, &deployment.sha).await?
            {
                states.push(deployment.state);
            }
        }
        Ok(match states.first() {
            _ if states.contains(&CiState::Success) => Rollout::Live,
            Some(CiState::Failure) => Rollout::Failed,
            _ => Rollout::Pending,
        })
    }
}
