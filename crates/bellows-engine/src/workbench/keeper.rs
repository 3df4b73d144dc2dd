//! Keeps each repository's shelf of spares full, in the background and one spare at a time.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use bellows_core::ids::{Branch, RepoName, Sha};
use bellows_core::route::Repo;
use bellows_core::slice::Base;
use bellows_git::Mirror;
use tokio::sync::Notify;
use tokio::time::{sleep, timeout};

use super::setup::Setup;
use super::spares::Shelf;
use crate::Engine;
use crate::engine::locked;
use crate::fault::{Fallible, Fault};
use crate::folders::{entries, folder_name};

/// Lets the step that woke the keeper get its process started first.
const COURTESY: Duration = Duration::from_millis(300);
/// After a failure, unless the base moves sooner.
const REST: Duration = Duration::from_mins(30);

/// A branch, and its commit where that is known.
type Sighting = (RepoName, Branch, Option<Sha>);

/// How steps and webhooks reach the keeper.
#[derive(Default)]
pub(crate) struct Bell {
    rung: Notify,
    sightings: Mutex<BTreeSet<Sighting>>,
}

impl Bell {
    /// A spare was taken, or is done with.
    pub(super) fn ring(&self) {
        self.rung.notify_one();
    }

    /// A branch may have moved.
    pub fn saw(&self, repo: &RepoName, branch: &Branch, commit: Option<&Sha>) {
        let sighting = (repo.clone(), branch.clone(), commit.cloned());
        locked(&self.sightings).insert(sighting);
        self.ring();
    }

    fn take_sightings(&self) -> BTreeSet<Sighting> {
        std::mem::take(&mut locked(&self.sightings))
    }
}

/// What the keeper knows of one repository.
#[derive(Default)]
struct Stock {
    base: Option<(Base, Instant)>,
    failed: Option<Instant>,
}

impl Stock {
    fn hear(&mut self, branch: &Branch, commit: Option<&Sha>) {
        let has_moved = |base: &Base| base.branch == *branch && commit != Some(&base.commit);
        if self.base.as_ref().is_none_or(|(base, _)| has_moved(base)) {
            *self = Self::default();
        }
    }
}

impl Engine {
    /// Returns only where the data folder cannot be used.
    pub(crate) async fn keep_spares(&self) -> Fallible<()> {
        let (limits, shelves) = (&self.house.limits, self.spares_folder());
        tokio::fs::create_dir_all(&shelves).await?;
        let sole_keeper = File::open(&shelves)?;
        while sole_keeper.try_lock().is_err() {
            sleep(limits.takeover_after).await;
        }
        // The tools and the settings that they were made with may have changed.
        for shelf in entries(&shelves)? {
            Shelf(shelf).withdraw_all().await?;
        }
        let names = self.repos.iter().filter(|_| limits.spare_checkouts > 0);
        let mut stocks: BTreeMap<_, _> = names.map(|it| (&it.name, Stock::default())).collect();
        sleep(COURTESY).await;
        loop {
            if let Err(Fault(failure)) = self.sweep_shelves().await {
                tracing::warn!("cannot remove used checkouts: {}", failure.message);
            }
            if !self.tend_shelves(&mut stocks).await {
                let _ = timeout(limits.poll_interval, self.bell().rung.notified()).await;
                sleep(COURTESY).await;
            }
        }
    }

    /// Says whether there was anything to do.
    async fn tend_shelves(&self, stocks: &mut BTreeMap<&RepoName, Stock>) -> bool {
        for (repo, branch, commit) in self.bell().take_sightings() {
            if let Some(stock) = stocks.get_mut(&repo) {
                stock.hear(&branch, commit.as_ref());
            }
        }
        let mut was_busy = false;
        for (&name, stock) in stocks {
            if stock.failed.is_some_and(|failed| failed.elapsed() < REST) {
                continue;
            }
            was_busy |= self.tend_shelf(name, stock).await.unwrap_or_else(|Fault(failure)| {
                let why = self.redact(&failure.message);
                tracing::warn!("cannot prepare a spare checkout of {name}: {why}");
                stock.failed = Some(Instant::now());
                true
            });
        }
        was_busy
    }

    async fn tend_shelf(&self, name: &RepoName, stock: &mut Stock) -> Fallible<bool> {
        let (repo, limits) = (&Repo::GitHub(name.clone()), &self.house.limits);
        let (base, _) = match stock.base.take_if(|(_, read)| read.elapsed() < limits.poll_interval)
        {
            Some(known) => stock.base.insert(known),
            None => {
                let (branch, commit) = self.fetch_base(repo, None).await?;
                stock.base.insert((self.read_base(repo, branch, commit).await?, Instant::now()))
            }
        };
        // A slice tells people what is wrong with the policy.
        let Ok(policy) = &base.policy else {
            return Ok(false);
        };
        let setup = Setup {
            engine: self,
            repo,
            mirror: self.mirror(repo).await?.in_background(),
            base: &base.commit,
            policy,
            secrets: self.granted(repo, |secrets| &secrets.setup),
        };
        self.shelf(repo).tend(&setup, limits.spare_checkouts).await
    }

    /// Also those of a repository that the settings no longer name.
    async fn sweep_shelves(&self) -> Fallible<()> {
        for shelf in entries(&self.spares_folder())? {
            let mirror = self.mirror_folder(shelf.file_name().unwrap_or_default());
            Shelf(shelf).sweep(&Mirror::open(mirror).await?, self.slices_folder()).await?;
        }
        Ok(())
    }

    pub(super) fn shelf(&self, repo: &Repo) -> Shelf {
        Shelf(self.spares_folder().join(folder_name(repo)))
    }
}
