//! What Bellows must be allowed to do in a repository, and whether it is. Nothing is written.

use std::fmt;

use bellows_core::outside::ServiceError;
use http::StatusCode;
use serde::{Deserialize, Serialize};

use crate::Repo;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Level {
    None,
    Read,
    Write,
    Admin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Need {
    /// As an App's manifest names it.
    pub name: &'static str,
    pub(crate) level: Level,
    /// Reads after "to".
    purpose: &'static str,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Permissions {
    pub lacking: Vec<Need>,
    /// A fine-grained token does not tell what it may write.
    pub unknown: Vec<Need>,
}

pub(crate) const NEEDS: [Need; 8] = [
    need("contents", Level::Write, "push branches and merge"),
    need("pull_requests", Level::Write, "open, review and comment on pull requests"),
    need("issues", Level::Read, "hear of comments"),
    need("checks", Level::Write, "read CI and show Bellows' own check"),
    need("statuses", Level::Read, "read CI that reports statuses"),
    need("actions", Level::Write, "read failed jobs' logs and run them again"),
    need("deployments", Level::Read, "find previews and confirm deploys"),
    need("workflows", Level::Write, "push changes to .github/workflows"),
];

const fn need(name: &'static str, level: Level, purpose: &'static str) -> Need {
    Need { name, level, purpose }
}

impl fmt::Display for Need {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let level = if self.level == Level::Read { "read" } else { "write" };
        write!(f, "{} ({level}), to {}", self.name, self.purpose)
    }
}

/// A person sets a status where an App keeps a check run, and hears through the repository's hook.
fn needs_of_a_token() -> impl Iterator<Item = Need> {
    NEEDS.into_iter().filter_map(|it| match it.name {
        "issues" => None,
        "checks" => Some(need(it.name, Level::Read, "read check runs from outside GitHub Actions")),
        "statuses" => Some(need(it.name, Level::Write, "read CI and set Bellows' own status")),
        _ => Some(it),
    })
}

impl Repo {
    pub async fn permissions(&self) -> Result<Permissions, ServiceError> {
        if !self.client.is_app() {
            return self.token_permissions().await;
        }
        let held = self.installation().await?.permissions;
        let lacking = NEEDS.into_iter().filter(|need| held.get(need.name) < Some(&need.level));
        Ok(Permissions { lacking: lacking.collect(), unknown: Vec::new() })
    }

    async fn token_permissions(&self) -> Result<Permissions, ServiceError> {
        #[derive(Deserialize)]
        struct Repository {
            private: bool,
            default_branch: String,
            permissions: Option<OwnersAccess>,
        }
        #[derive(Deserialize)]
        struct OwnersAccess {
            push: bool,
        }

        let reply = self.get_url(self.root()).await?;
        let Repository { private, default_branch, permissions } = reply.json()?;
        let may_push = permissions.is_none_or(|access| access.push);
        // Only a classic token has scopes.
        let scopes: Option<Vec<_>> =
            reply.header("x-oauth-scopes").map(|list| list.split(',').map(str::trim).collect());
        let mut found = Permissions::default();
        for need in needs_of_a_token() {
            let is_held = match &scopes {
                _ if need.level == Level::Write && !may_push => Some(false),
                Some(scopes) if need.name == "workflows" => Some(scopes.contains(&"workflow")),
                Some(scopes) => {
                    Some(scopes.contains(&"repo") || !private && scopes.contains(&"public_repo"))
                }
                None => self.probe(need, &default_branch).await?,
            };
            match is_held {
                Some(true) => {}
                Some(false) => found.lacking.push(need),
                None => found.unknown.push(need),
            }
        }
        Ok(found)
    }

    /// Whether the permission is held, as far as a read shows.
    async fn probe(&self, need: Need, branch: &str) -> Result<Option<bool>, ServiceError> {
        let path = match need.name {
            "contents" => format!("branches/{branch}"),
            "pull_requests" => "pulls".into(),
            "checks" => format!("commits/{branch}/check-runs"),
            "statuses" => format!("commits/{branch}/statuses"),
            "deployments" => "deployments".into(),
            _ => return Ok(None),
        };
        Ok(match self.get(&path).await?.status {
            StatusCode::FORBIDDEN => Some(false),
            status => (status.is_success() && need.level == Level::Read).then_some(true),
        })
    }
}
