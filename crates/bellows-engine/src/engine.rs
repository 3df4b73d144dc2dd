//! The engine's parts, and starting and stopping it.

use std::collections::{BTreeMap, HashMap};
use std::ops::Deref;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::Result;
use bellows_agents::Agent;
use bellows_core::ids::AgentName;
use bellows_core::route::Repo;
use bellows_core::rules::Secrets;
use bellows_core::slice::Slice;
use bellows_core::step::Step;
use bellows_core::world::{House, same_name};
use bellows_git::{Mirror, Remote};
use bellows_sandbox::Sandbox;
use bellows_store::{Shift, Store};
use secrecy::{ExposeSecret, SecretString};
use tokio_util::sync::CancellationToken;

use crate::RepoSettings;
use crate::fault::{Fallible, Fault};
use crate::folders::folder_name;
use crate::steps::Work;
use crate::workbench::Bell;

const MAX_PATCH_BYTES: usize = 4 << 20;

pub struct Parts {
    pub store: Store,
    pub house: House,
    pub agents: BTreeMap<AgentName, Agent>,
    /// Without a sandbox the daemon still takes deliveries, and each run says what to install.
    pub sandbox: Result<Sandbox, String>,
    pub github: Option<bellows_github::Client>,
    pub linear: Option<bellows_linear::Client>,
    pub repos: Vec<RepoSettings>,
    pub approvers: Vec<String>,
    /// Holds mirrors, checkouts and the agents' homes.
    pub work_dir: PathBuf,
    /// Every secret that Bellows holds, by the name of its variable.
    pub secrets: BTreeMap<String, SecretString>,
    /// Once it is cancelled no job is taken up. Cancelling `stop` cancels it too.
    pub drain: CancellationToken,
    pub stop: CancellationToken,
}

#[derive(Clone)]
pub struct Engine(Arc<Parts>, Arc<Memory>);

/// What one process remembers. Losing it loses nothing.
#[derive(Default)]
struct Memory {
    mirrors: Mutex<HashMap<String, Mirror>>,
    /// With the values that it looks for.
    secrets: Mutex<(Vec<String>, Secrets)>,
    bell: Bell,
}

impl Deref for Engine {
    type Target = Parts;

    fn deref(&self) -> &Parts {
        &self.0
    }
}

impl Engine {
    pub fn new(parts: Parts) -> Self {
        Self(Arc::new(parts), Arc::default())
    }

    /// Does the shift's jobs until the engine is drained or stopped.
    pub async fn work(&self, shift: &Shift) -> Result<()> {
        let (engine, node) = (self.clone(), shift.node.clone());
        let handler: bellows_store::Handler =
            Arc::new(move |job| Box::pin(engine.clone().handle(job, node.clone())));
        tokio::select! {
            worked = self.store.work(shift, &self.house.limits, handler, &self.drain) => worked,
            () = self.keep_up(shift.only) => Ok(()),
        }
    }

    /// The slice's change as a patch, pushed or not.
    pub async fn patch(&self, slice: &Slice) -> Result<Option<String>> {
        let Some(head) = &slice.head else {
            return Ok(None);
        };
        // This process may never have worked on the slice.
        let work = Work::new(self, slice, &Step::Prepare);
        work.bring(&head.fork).await?;
        work.bring(&head.commit).await?;
        let patch = work.mirror().await?.patch(&head.fork, &head.commit, MAX_PATCH_BYTES).await?;
        Ok(Some(self.redact(&patch)))
    }

    /// Brings in the user's own commit, where a local slice begins with one.
    pub async fn fetch_local_head(&self, slice: &Slice) -> Result<()> {
        if let (Repo::Local { root, .. }, Some(head)) = (&slice.route.repo, slice.commit()) {
            let local = bellows_git::Local { root: root.clone(), branch: None, head: head.clone() };
            self.mirror(&slice.route.repo).await?.fetch_head(&local).await?;
        }
        Ok(())
    }

    /// The title and body of the slice's pull request.
    pub fn description(&self, slice: &Slice) -> (String, String) {
        let (title, body) = bellows_core::view::description(slice);
        (self.redact(&title), self.redact(&body))
    }

    pub(crate) fn redact(&self, text: &str) -> String {
        self.known_secrets().redact(text).into_owned()
    }

    /// Asked anew each time, since a run may refresh its CLI's login.
    pub(crate) fn known_secrets(&self) -> Secrets {
        let github = self.github.iter().flat_map(bellows_github::Client::secrets);
        let tokens: Vec<_> =
            github.chain(self.linear.iter().flat_map(bellows_linear::Client::secrets)).collect();
        let own = self.secrets.values().chain(&tokens).map(|it| it.expose_secret().to_owned());
        let values: Vec<_> = own.chain(self.agents.values().flat_map(Agent::secrets)).collect();
        let mut known = locked(&self.1.secrets);
        if known.0 != values {
            *known = (values.clone(), Secrets::new(values));
        }
        known.1.clone()
    }

    pub(crate) async fn mirror(&self, repo: &Repo) -> bellows_git::Result<Mirror> {
        let name = folder_name(repo);
        if let Some(known) = locked(&self.1.mirrors).get(&name).filter(|it| it.is_whole()) {
            return Ok(known.clone());
        }
        let mirror = Mirror::open(self.mirror_folder(&name)).await?;
        locked(&self.1.mirrors).insert(name, mirror.clone());
        Ok(mirror)
    }

    pub(crate) async fn remote(&self, repo: &Repo) -> Fallible<Remote> {
        Ok(match repo {
            Repo::Local { root, .. } => Remote { url: root.display().to_string(), token: None },
            Repo::GitHub(name) => {
                let github = self.github()?.repo(name);
                Remote {
                    url: github.info().await?.clone_url,
                    token: Some(github.git_token().await?),
                }
            }
        })
    }

    pub(crate) fn bell(&self) -> &Bell {
        &self.1.bell
    }

    pub(crate) fn repo_settings(&self, repo: &Repo) -> Option<&RepoSettings> {
        self.repos.iter().find(|settings| same_name(settings.name.as_str(), &repo.to_string()))
    }

    pub(crate) fn github(&self) -> Fallible<&bellows_github::Client> {
        self.github.as_ref().ok_or_else(|| Fault::refused("BELLOWS_GITHUB_TOKEN is not set"))
    }

    pub(crate) fn linear(&self) -> Fallible<&bellows_linear::Client> {
        self.linear.as_ref().ok_or_else(|| Fault::refused("BELLOWS_LINEAR_API_KEY is not set"))
    }

    pub(crate) fn sandbox(&self) -> Fallible<&Sandbox> {
        self.sandbox.as_ref().map_err(Fault::refused)
    }
}

/// Nothing that is kept under these locks can be left half-changed.
pub(crate) fn locked<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}
