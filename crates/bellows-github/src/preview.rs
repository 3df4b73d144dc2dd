//! Where a commit's preview is. Hosts announce it in three ways, and none counts for another commit.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::LazyLock;

use bellows_core::ids::{PullNumber, Sha};
use bellows_core::outside::{CiState, ServiceError};
use regex::Regex;
use url::Url;

use crate::Repo;
use crate::ci::Status;
use crate::client::User;
use crate::deployments::{Listed, Report};

/// Hosts link to these beside the preview: logs, settings, icons and the commit.
const DASHBOARDS: [&str; 7] = [
    "app.netlify.com",
    "dash.cloudflare.com",
    "dashboard.render.com",
    "docs.aws.amazon.com",
    "github.com",
    "vercel.com",
    "vercel.link",
];

static LINK: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"https?://[^\s<>()\[\]"'`|*]+"#).expect("a valid pattern"));

impl Repo {
    /// The newest deployment of the commit, outside production, whose newest status is a success.
    pub async fn preview_from_deployment(&self, sha: &Sha) -> Result<Option<String>, ServiceError> {
        let mut url = self.url("deployments");
        url.query_pairs_mut().append_pair("sha", sha.as_str());
        let mut deployments: Vec<Listed> = self.list(url).await?;
        deployments.retain(|it| it.sha == *sha && !it.is_production());
        deployments.sort_by_key(|it| Reverse(it.id));
        for deployment in deployments {
            if let Some(report) = self.reports_on(&deployment).await?.into_iter().next()
                && report.state == "success"
                && let Some(url) = report.site()
            {
                return Ok(Some(url));
            }
        }
        Ok(None)
    }

    /// The link of the commit's status with this context, once that is a success.
    pub async fn preview_from_status(
        &self,
        sha: &Sha,
        context: &str,
    ) -> Result<Option<String>, ServiceError> {
        let mut statuses = self.latest_statuses(sha).await?.into_iter();
        Ok(statuses
            .find(|status| status.context.eq_ignore_ascii_case(context))
            .filter(|status| status.state() == CiState::Success)
            .and_then(|status| site_url(&status.target_url?)))
    }

    /// The preview link in a comment by the host's account, such as `vercel[bot]`. The comment must
    /// name the commit, or name none while the host's statuses on the commit are successes.
    pub async fn preview_from_comment(
        &self,
        number: PullNumber,
        author: &str,
        sha: &Sha,
    ) -> Result<Option<String>, ServiceError> {
        // Statuses come first: a comment read after a success is no older than that deploy.
        let states = self.states_set_by(author, sha).await?;
        if states.iter().any(|state| *state != CiState::Success) {
            return Ok(None);
        }
        let comments = self.conversation(number).await?;
        Ok(comments
            .iter()
            .rev()
            .filter(|comment| User::is(&comment.user, author))
            .filter(|comment| is_about(comment.body(), sha).unwrap_or(!states.is_empty()))
            .find_map(|comment| preview_link(comment.body())))
    }

    /// The latest state of each context that this account has set on the commit.
    async fn states_set_by(&self, author: &str, sha: &Sha) -> Result<Vec<CiState>, ServiceError> {
        let url = self.url(&format!("commits/{sha}/statuses"));
        let mut history: Vec<Status> = self.list(url).await?;
        history.retain(|status| User::is(&status.creator, author));
        history.sort_by_key(|status| status.id);
        let latest: HashMap<_, _> = history.iter().map(|it| (&it.context, it.state())).collect();
        Ok(latest.into_values().collect())
    }
}

impl Report {
    fn site(self) -> Option<String> {
        [self.environment_url, self.target_url].iter().flatten().find_map(|link| site_url(link))
    }
}

/// The deployed site that a link leads to. `None` for a host's own pages, and for a workflow's log.
fn site_url(link: &str) -> Option<String> {
    let url = Url::parse(link).ok().filter(|url| matches!(url.scheme(), "http" | "https"))?;
    match url.host_str()? {
        // Vercel wraps the site in its page for feedback.
        "vercel.live" => Some(format!("https://{}", url.path().strip_prefix("/open-feedback/")?)),
        host if DASHBOARDS.contains(&host) || url.path().contains("/actions/runs/") => None,
        _ => Some(link.to_owned()),
    }
}

/// Whether the text is about this commit or another. `None` where it names no commit.
fn is_about(text: &str, sha: &Sha) -> Option<bool> {
    let mut names_another = false;
    for word in text.split(|it: char| !it.is_ascii_alphanumeric()) {
        if word.len() >= 7 && word.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            if sha.starts_with(word) {
                return Some(true);
            }
            // Other lengths are the host's own ids.
            names_another |= word.len() == 7 || word.len() == sha.as_str().len();
        }
    }
    names_another.then_some(false)
}

/// The first link that is called a preview, in itself or in the words since the link before it.
fn preview_link(text: &str) -> Option<String> {
    let mut label_start = 0;
    LINK.find_iter(text).find_map(|link| {
        let labelled = text[label_start..link.end()].to_lowercase();
        label_start = link.end();
        let link = link.as_str().trim_end_matches(['.', ',', ';', '!']);
        site_url(link).filter(|_| labelled.contains("preview"))
    })
}
