//! Who is calling, and what they may do.

use std::collections::BTreeMap;

use chrono::Utc;

use super::refusal::{Refusal, Result};
use super::{BOT, OWNER, Permission, State, TOKEN};
use crate::stand_in::Request;

/// Permissions by name, such as `contents`.
pub type Grants = BTreeMap<String, Permission>;

/// What kind of token [`TOKEN`] is.
#[derive(Clone, Debug)]
pub enum TokenKind {
    /// With scopes such as `repo` and `workflow`.
    Classic(Vec<&'static str>),
    FineGrained(Grants),
}

pub(super) enum Caller {
    Owner(TokenKind),
    /// By its JWT.
    App,
    Installation {
        repos: Vec<u64>,
        grants: Grants,
    },
    /// Someone who has signed in to the App.
    Visitor(String),
}

impl State {
    pub(super) fn caller(&self, token: &str) -> Result<Caller> {
        let unknown = || Refusal::new(401, "Bad credentials");
        if token == TOKEN {
            return Ok(Caller::Owner(self.token.clone()));
        }
        let app = self.app.as_ref().ok_or_else(unknown)?;
        if let Some(login) = app.visitors.get(token) {
            return Ok(Caller::Visitor(login.clone()));
        }
        match app.tokens.iter().find(|issued| issued.token == token) {
            Some(issued) if issued.expires_at > Utc::now() => {
                Ok(Caller::Installation { repos: issued.repos.clone(), grants: app.grants.clone() })
            }
            None if app.has_signed(token) => Ok(Caller::App),
            _ => Err(unknown()),
        }
    }

    pub(super) fn api_caller(&self, request: &Request) -> Result<Caller> {
        let header = request.header("authorization").unwrap_or_default();
        let (scheme, token) = header.split_once(' ').unwrap_or_default();
        let is_known = ["bearer", "token"].contains(&&*scheme.to_lowercase());
        self.caller(if is_known { token } else { "" })
    }
}

impl Caller {
    pub fn login(&self) -> &str {
        match self {
            Self::Owner(_) => OWNER,
            Self::App | Self::Installation { .. } => BOT,
            Self::Visitor(login) => login,
        }
    }

    /// A private repository that the caller cannot see does not exist.
    pub fn enter(&self, repo: u64) -> Result<()> {
        match self {
            Self::Owner(TokenKind::Classic(scopes)) if scopes.contains(&"repo") => Ok(()),
            Self::Owner(TokenKind::FineGrained(_)) => Ok(()),
            Self::Installation { repos, .. } if repos.contains(&repo) => Ok(()),
            Self::App => Err(Refusal::new(401, "Bad credentials")),
            _ => Err(Refusal::not_found()),
        }
    }

    pub fn require(&self, name: &str, level: Permission) -> Result<()> {
        let is_granted = |grants: &Grants| name == "metadata" || grants.get(name) >= Some(&level);
        let (is_allowed, holder) = match self {
            Self::Owner(_) if (name, level) == ("checks", Permission::Write) => {
                return Err(Refusal::new(403, "You must authenticate via a GitHub App."));
            }
            Self::Owner(TokenKind::Classic(scopes)) => {
                (name != "workflows" || scopes.contains(&"workflow"), "personal access token")
            }
            Self::Owner(TokenKind::FineGrained(grants)) => {
                (is_granted(grants), "personal access token")
            }
            Self::Installation { grants, .. } => (is_granted(grants), "integration"),
            Self::App | Self::Visitor(_) => (false, "integration"),
        };
        let level = if level == Permission::Read { "read" } else { "write" };
        let refusal = Refusal::new(403, format!("Resource not accessible by {holder}"));
        is_allowed.ok_or_else(|| refusal.needing(format!("{name}={level}")))
    }
}

/// The permission that guards a path within a repository.
pub(super) fn guard(path: &[&str]) -> &'static str {
    match path {
        ["pulls", _, "merge" | "merge-async", ..] | ["git", ..] => "contents",
        ["pulls" | "issues", ..] => "pull_requests",
        ["branches", .., "protection"] => "administration",
        ["branches", ..] => "contents",
        ["commits", .., "check-runs"] | ["check-runs", ..] => "checks",
        ["commits" | "statuses", ..] => "statuses",
        ["actions", ..] => "actions",
        ["deployments", ..] => "deployments",
        ["hooks", ..] => "repository_hooks",
        _ => "metadata",
    }
}

pub fn grants(permissions: &[(&str, Permission)]) -> Grants {
    permissions.iter().map(|&(name, level)| (name.to_owned(), level)).collect()
}
