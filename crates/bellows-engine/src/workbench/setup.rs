//! Running a repository's `setup`, and knowing when what it made still serves.

use std::collections::BTreeMap;
use std::path::Path;

use bellows_core::evidence::FailedCommand;
use bellows_core::ids::{Digest, Sha, Time};
use bellows_core::policy::{PathChange, Policy, Reads};
use bellows_core::route::Repo;
use bellows_git::{Checkout, Mirror};
use chrono::Utc;
use serde::{Deserialize, Serialize};

use super::command::Shell;
use super::site::{Site, checkout_in, except};
use crate::Engine;
use crate::fault::Fallible;

const NOTE: &str = "setup.json";

/// How one base commit says to prepare a checkout.
pub(super) struct Setup<'a> {
    pub engine: &'a Engine,
    pub repo: &'a Repo,
    pub mirror: Mirror,
    pub base: &'a Sha,
    pub policy: &'a Policy,
    pub secrets: BTreeMap<String, String>,
}

/// What `setup` did at a site. It lies where no run can write.
#[derive(Serialize, Deserialize)]
pub(super) struct Note {
    /// `None` unless it ran to its end, and passed.
    pub recipe: Option<Digest>,
    pub commit: Sha,
    pub at: Time,
    pub reads: Reads,
    pub made: Vec<String>,
}

impl Note {
    pub async fn read(place: &Path) -> Option<Self> {
        serde_json::from_slice(&tokio::fs::read(place.join(NOTE)).await.ok()?).ok()
    }

    pub async fn write(&self, place: &Path) -> std::io::Result<()> {
        tokio::fs::write(place.join(NOTE), serde_json::to_vec(self)?).await
    }
}

impl Setup<'_> {
    /// All that decides what `setup` does, the commit aside. An outsider is granted no secret, and
    /// so never shares a recipe with a checkout that has seen one.
    pub fn recipe(&self) -> Digest {
        let Policy { setup, env, services, .. } = self.policy;
        Digest::of(&(setup, env, services, Vec::from_iter(self.secrets.keys())))
    }

    /// A pristine checkout at `place`.
    pub async fn check_out(&self, place: &Path, commit: &Sha) -> Fallible<Checkout> {
        let checkout = self.mirror.checkout(checkout_in(place), commit).await?;
        self.hydrate(&checkout).await?;
        Ok(checkout)
    }

    /// Submodules and LFS content need the token, so Bellows fetches them and no run does.
    pub async fn hydrate(&self, checkout: &Checkout) -> Fallible<()> {
        if self.mirror.needs_hydrating(self.base).await? {
            checkout.hydrate(&self.engine.remote(self.repo).await?, self.base).await?;
        }
        Ok(())
    }

    /// What differs between the noted commit and this one, if `setup` would do the same on both.
    pub async fn harmless_changes(&self, note: &Note, commit: &Sha) -> Option<Vec<PathChange>> {
        note.recipe.as_ref().filter(|recipe| **recipe == self.recipe())?;
        let changes = self.mirror.changed_paths(&note.commit, commit).await.ok()?;
        self.policy.changed_setup_input(&note.reads, &changes).is_none().then_some(changes)
    }

    /// Leaves a note at the site, and gives the command that failed, if one did.
    pub async fn run(
        &self,
        site: &mut Site,
        commit: &Sha,
        shell: &Shell<'_>,
        earlier: Option<Reads>,
    ) -> Fallible<Option<FailedCommand>> {
        let (mut failed, mut reads) = (None, Reads::Everything);
        if !self.policy.setup.is_empty() {
            (failed, reads) = self.run_commands(site, commit, shell).await?;
        }
        let note = Note {
            recipe: failed.is_none().then(|| self.recipe()),
            commit: commit.clone(),
            at: Utc::now(),
            reads: earlier.into_iter().fold(reads, Reads::and),
            made: site.made_by_setup.clone(),
        };
        note.write(&site.place).await?;
        Ok(failed)
    }

    async fn run_commands(
        &self,
        site: &mut Site,
        commit: &Sha,
        shell: &Shell<'_>,
    ) -> Fallible<(Option<FailedCommand>, Reads)> {
        let checkout = &site.checkout;
        let (had, edited) =
            tokio::try_join!(checkout.untracked_files(), checkout.changed_tracked_files())?;
        let (watch, mut failed) = (checkout.watch_reads().await?, None);
        for command in &self.policy.setup {
            let ran = shell.run(checkout.path(), command).await?;
            if let Some(ending) = ran.fault.clone() {
                failed = Some(ran.into_failure(command, ending));
                break;
            }
        }
        let reads = watch.end().await?;
        // What setup rewrites is neither the builder's change nor what a judge should see.
        let rewritten = except(checkout.changed_tracked_files().await?, &edited);
        if !rewritten.is_empty() {
            checkout.overlay(commit, &rewritten).await?;
            self.hydrate(checkout).await?;
        }
        site.made_by_setup.extend(except(checkout.untracked_files().await?, &had));
        Ok((failed, reads))
    }
}

pub(super) fn describe(failed: &FailedCommand) -> String {
    let output = bellows_core::text::tail(&failed.output, 3000);
    format!("the setup command `{}` {}:\n{output}", failed.command, failed.ending)
}
