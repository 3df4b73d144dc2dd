//! Finds a commit's preview, and sees whether it is up.

use std::time::Duration;

use bellows_core::ids::Sha;
use bellows_core::outside::Pull;
use bellows_core::policy::PreviewSource;

use super::Work;
use crate::fault::{Fallible, Fault};

const PREVIEW_TIMEOUT: Duration = Duration::from_secs(20);

impl Work<'_> {
    pub(super) async fn find_preview(&self, pull: &Pull, commit: &Sha) -> Fallible<Option<String>> {
        let Some(preview) = self.slice.policy().and_then(|policy| policy.preview.as_ref()) else {
            return Ok(None);
        };
        let github = self.github()?;
        Ok(match &preview.source {
            PreviewSource::Deployment => github.preview_from_deployment(commit).await?,
            PreviewSource::Status { context } => {
                github.preview_from_status(commit, context).await?
            }
            PreviewSource::Comment { author } => {
                github.preview_from_comment(pull.number, author, commit).await?
            }
            // Nothing announces such a preview, so it exists once it answers.
            PreviewSource::Url { template } => {
                let url = (template.replace("{pr}", &pull.number.to_string()))
                    .replace("{branch}", pull.branch.as_str())
                    .replace("{sha}", commit.as_str())
                    .replace("{short_sha}", commit.short());
                let answers = knock(&url).await.is_ok_and(|status| status != 404);
                answers.then_some(url)
            }
        })
    }

    pub(super) async fn check_preview(&self) -> Fallible<()> {
        let Some(url) = self.slice.signals().and_then(|signals| signals.preview.as_ref()) else {
            return Ok(());
        };
        knock(url).await.map(drop).map_err(|why| {
            Fault::crashed(format!(
                "the preview at {url} is unreachable, which is a set-up fault: {why}"
            ))
        })
    }
}

/// The status of a preview that is up. One behind a login is up too.
async fn knock(url: &str) -> Result<reqwest::StatusCode, String> {
    let client = reqwest::Client::builder().redirect(reqwest::redirect::Policy::none());
    let client = client.timeout(PREVIEW_TIMEOUT).build().map_err(|error| error.to_string())?;
    match client.get(url).send().await.map(|reply| reply.status()) {
        // Any other error is the application's own, and is QA's to find.
        Ok(status) if matches!(status.as_u16(), 502..=504) => Err(format!("it answers {status}")),
        Ok(status) => Ok(status),
        Err(error) => Err(format!("{:#}", anyhow::Error::from(error.without_url()))),
    }
}
