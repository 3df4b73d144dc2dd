//! `bellows.toml`, the operator's settings.

mod source;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::net::{Ipv4Addr, SocketAddr};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use bellows_agents::AgentSettings;
use bellows_core::crew::Roles;
use bellows_core::ids::AgentName;
use bellows_core::world::{Limits, StateNames};
use bellows_engine::RepoSettings;
use etcetera::BaseStrategy;
use serde::Deserialize;
use url::Url;

use self::source::Source;
use crate::exit::bad_usage;

const FILE_NAME: &str = "bellows.toml";
const MAX_WORKERS: usize = 1000;

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub listen: SocketAddr,
    /// Where people and webhooks reach the daemon. Default: the address that it listens on.
    pub public_url: Option<Url>,
    data_dir: Option<PathBuf>,
    /// Holds a file for each secret that the environment lacks, named as its variable is.
    secrets_dir: Option<PathBuf>,
    /// How many agents and test runs work at once.
    pub workers: NonZeroUsize,
    /// GitHub logins and Linear e-mail addresses. Where set, nobody else may give a command.
    pub approvers: Vec<String>,
    /// The GitHub logins that a gate asks for. Default: those in `approvers`.
    owners: Option<Vec<String>>,
    pub sandbox: bellows_sandbox::Choice,
    pub access: bellows_sandbox::Grants,
    pub github: bellows_github::Settings,
    pub linear: bellows_linear::Settings,
    pub repos: Vec<RepoSettings>,
    pub crew: Roles,
    pub agents: BTreeMap<AgentName, AgentSettings>,
    pub limits: Limits,
    pub states: StateNames,
    /// The file that these came from, if any.
    #[serde(skip)]
    pub file: Option<PathBuf>,
    #[serde(skip)]
    pub source: Source,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            listen: ([127, 0, 0, 1], 4400).into(),
            public_url: None,
            data_dir: None,
            secrets_dir: None,
            workers: NonZeroUsize::MIN.saturating_add(3),
            approvers: Vec::new(),
            owners: None,
            sandbox: Default::default(),
            access: Default::default(),
            github: Default::default(),
            linear: Default::default(),
            repos: Vec::new(),
            crew: Roles::default(),
            agents: BTreeMap::new(),
            limits: Limits::default(),
            states: StateNames::default(),
            file: None,
            source: Source::default(),
        }
    }
}

impl Settings {
    /// With no file named and none found, the defaults.
    pub fn load(named: Option<&Path>) -> Result<Self> {
        let Some(file) = named.map(Path::to_owned).or_else(Self::find) else {
            return Ok(Self::default());
        };
        let text = std::fs::read_to_string(&file)
            .map_err(|error| bad_usage(format!("{}: {error}", file.display())))?;
        let settings = Self::of(Source::new(file.display(), &text))?;
        Ok(Self { file: Some(std::path::absolute(file)?), ..settings })
    }

    pub fn find() -> Option<PathBuf> {
        [Some(FILE_NAME.into()), Self::users_file()]
            .into_iter()
            .flatten()
            .find(|file| file.exists())
    }

    pub fn users_file() -> Option<PathBuf> {
        Some(etcetera::choose_base_strategy().ok()?.config_dir().join("bellows").join(FILE_NAME))
    }

    pub fn parse(text: &str) -> Result<Self> {
        Self::of(Source::new(FILE_NAME, text))
    }

    fn of(source: Source) -> Result<Self> {
        let parsed: Self = source.parse()?;
        let settings = Self { source, ..parsed };
        settings.check()?;
        Ok(settings)
    }

    fn check(&self) -> Result<()> {
        let require = |holds: bool, keys: &[&str], what: &str| match holds {
            true => Ok(()),
            false => Err(self.source.blame(keys, format!("{}: {what}", keys[keys.len() - 1]))),
        };
        for (number, repo) in self.repos.iter().enumerate() {
            let keys = ["repos", &number.to_string(), "name"];
            require(is_repo_name(repo.name.as_str()), &keys, "must be owner/repository")?;
            let has_command = repo.deploy_command.is_some();
            let agrees =
                (repo.release().method == bellows_core::release::Method::Command) == has_command;
            require(
                agrees,
                &["repos", keys[1], "deploy"],
                "is \"command\" with a deploy_command, and only then",
            )?;
        }
        let urls = [
            (&["public_url"][..], self.public_url.as_ref()),
            (&["github", "api_url"], Some(&self.github.api_url)),
            (&["linear", "api_url"], Some(&self.linear.api_url)),
        ];
        for (keys, url) in urls {
            let is_http = url.is_none_or(|url| matches!(url.scheme(), "http" | "https"));
            require(is_http, keys, "must start with http:// or https://")?;
        }
        let Limits { poll_interval, retry_delay, takeover_after, .. } = &self.limits;
        require(
            takeover_after.as_secs() >= 1,
            &["limits", "takeover_after"],
            "must be at least 1s",
        )?;
        for (key, wait) in [("poll_interval", poll_interval), ("retry_delay", retry_delay)] {
            require(!wait.is_zero(), &["limits", key], "must be more than 0s")?;
        }
        require(self.workers.get() <= MAX_WORKERS, &["workers"], "must be at most 1000")
    }

    pub fn data_dir(&self) -> Result<PathBuf> {
        match (&self.data_dir, etcetera::choose_base_strategy()) {
            (Some(dir), _) => self.locate(dir),
            (None, Ok(dirs)) => Ok(dirs.data_dir().join("bellows")),
            (None, Err(_)) => bail!(bad_usage("there is no home folder, so set data_dir")),
        }
    }

    /// The GitHub logins that a gate mentions, without their `@`.
    pub fn owners(&self) -> Vec<String> {
        let names = self.owners.as_ref().unwrap_or(&self.approvers).iter();
        let names = names.map(|name| name.trim_start_matches('@'));
        names.filter(|name| !name.contains('@')).map(String::from).collect()
    }

    /// What links start with, for a daemon that listens on `address`. It has no closing slash.
    pub fn link_base(&self, address: SocketAddr) -> String {
        match &self.public_url {
            Some(url) => url.as_str().trim_end_matches('/').to_owned(),
            None => url_on_this_machine(address),
        }
    }

    /// An address below `public_url`.
    pub fn public(&self, path: &str) -> Option<Url> {
        let mut url = self.public_url.clone()?;
        url.path_segments_mut().ok()?.pop_if_empty().extend(path.split('/'));
        Some(url)
    }

    pub fn secrets_dir(&self) -> Result<Option<PathBuf>> {
        self.secrets_dir.as_deref().map(|dir| self.locate(dir)).transpose()
    }

    /// A relative path is taken from the settings file, wherever the command is run.
    fn locate(&self, path: &Path) -> Result<PathBuf> {
        let beside = self.file.as_deref().and_then(Path::parent).unwrap_or(Path::new(""));
        Ok(match (path.strip_prefix("~"), std::env::home_dir()) {
            (Ok(rest), Some(home)) => home.join(rest),
            _ => std::path::absolute(beside.join(path))?,
        })
    }
}

/// An address such as `0.0.0.0` can be listened on, but not visited.
pub fn url_on_this_machine(mut address: SocketAddr) -> String {
    if address.ip().is_unspecified() {
        address.set_ip(Ipv4Addr::LOCALHOST.into());
    }
    format!("http://{address}")
}

pub fn is_repo_name(name: &str) -> bool {
    let is_part = |part: &str| {
        !part.trim_matches('.').is_empty()
            && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    };
    name.split_once('/').is_some_and(|(owner, repository)| is_part(owner) && is_part(repository))
}
