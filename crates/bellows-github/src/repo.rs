//! One repository: its settings, its people and its branches.

use std::collections::HashSet;
use std::fmt;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use bellows_core::ids::{Branch, RepoName};
use bellows_core::outside::ServiceError;
use http::{Method, StatusCode};
use serde::{Deserialize, Serialize};
use tokio::sync::Mutex;

use crate::Client;
use crate::app::Grant;
use crate::permissions::Level;

const INFO_LIFE: Duration = Duration::from_secs(30);

#[derive(Clone)]
pub struct Repo {
    pub(crate) client: Client,
    pub(crate) name: RepoName,
    pub(crate) known: Arc<Known>,
}

/// What all the handles of one repository share.
#[derive(Default)]
pub(crate) struct Known {
    pub moved_to: OnceLock<RepoId>,
    pub grant: Mutex<Option<Grant>>,
    /// Branches whose classic protection has a merge queue. REST shows one only by refusing a merge.
    pub hidden_queues: std::sync::Mutex<HashSet<Branch>>,
    info: Mutex<Option<(Instant, RepoInfo)>>,
}

/// Unlike its name, this survives a repository's renaming or transfer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct RepoId(pub u64);

impl fmt::Display for RepoId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RepoInfo {
    pub id: RepoId,
    /// As it is now, which may not be the name that it was asked for by.
    pub name: RepoName,
    pub clone_url: String,
    pub default_branch: Branch,
    /// The first of `merge_methods`.
    pub merge_method: MergeMethod,
    /// Those of squash, merge and rebase that the repository allows, in that order.
    pub merge_methods: Vec<MergeMethod>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum MergeMethod {
    Squash,
    Merge,
    Rebase,
}

#[derive(Deserialize)]
struct Repository {
    id: RepoId,
    full_name: RepoName,
    clone_url: String,
    default_branch: Branch,
    // Hidden from some tokens. GitHub's default is to allow them.
    allow_squash_merge: Option<bool>,
    allow_merge_commit: Option<bool>,
    allow_rebase_merge: Option<bool>,
}

impl Repository {
    fn into_info(self) -> RepoInfo {
        let methods = [
            (MergeMethod::Squash, self.allow_squash_merge),
            (MergeMethod::Merge, self.allow_merge_commit),
            (MergeMethod::Rebase, self.allow_rebase_merge),
        ];
        let allowed = methods.into_iter().filter(|(_, allowed)| *allowed != Some(false));
        let merge_methods: Vec<_> = allowed.map(|(method, _)| method).collect();
        RepoInfo {
            id: self.id,
            name: self.full_name,
            clone_url: self.clone_url,
            default_branch: self.default_branch,
            merge_method: merge_methods.first().copied().unwrap_or(MergeMethod::Squash),
            merge_methods,
        }
    }
}

impl Repo {
    /// Up to half a minute old.
    pub async fn info(&self) -> Result<RepoInfo, ServiceError> {
        let mut kept = self.known.info.lock().await;
        if let Some((_, info)) = kept.as_ref().filter(|(at, _)| at.elapsed() < INFO_LIFE) {
            return Ok(info.clone());
        }
        let info = self.get_url(self.root()).await?.json::<Repository>()?.into_info();
        *kept = Some((Instant::now(), info.clone()));
        Ok(info)
    }

    pub async fn may_write(&self, login: &str) -> Result<bool, ServiceError> {
        Ok(self.level_of(login).await? >= Level::Write)
    }

    pub async fn may_read(&self, login: &str) -> Result<bool, ServiceError> {
        Ok(self.level_of(login).await? >= Level::Read)
    }

    async fn level_of(&self, login: &str) -> Result<Level, ServiceError> {
        #[derive(Deserialize)]
        struct Access {
            /// GitHub reports `maintain` as `write`, and `triage` as `read`.
            permission: Level,
        }

        let reply = self.get(&format!("collaborators/{login}/permission")).await?;
        match reply.status {
            StatusCode::NOT_FOUND => Ok(Level::None),
            _ => Ok(reply.json::<Access>()?.permission),
        }
    }

    /// A branch that is already gone is fine.
    pub async fn delete_branch(&self, branch: &Branch) -> Result<(), ServiceError> {
        let reply = self.write(Method::DELETE, &format!("git/refs/heads/{branch}"), None).await?;
        if reply.says("does not exist") { Ok(()) } else { reply.ok_or_gone() }
    }
}
