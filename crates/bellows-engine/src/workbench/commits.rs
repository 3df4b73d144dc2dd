//! Lets any machine take any step, by bringing the slice's commits into its mirror.

use bellows_core::event::{CatchUp, Outcome};
use bellows_core::ids::Sha;
use bellows_core::route::Repo;
use bellows_core::slice::Behind;
use bellows_core::step::Step;
use bellows_git::GitError;
use bellows_store::Bundle;

use crate::fault::Fallible;
use crate::steps::Work;

impl Work<'_> {
    /// Makes sure of every commit that the step may name.
    pub async fn bring_commits(&self) -> Fallible<()> {
        let slice = self.slice;
        let names_none = matches!(
            self.step,
            Step::Prepare | Step::OpenPull | Step::HandOverRecord | Step::CleanUp
        );
        if names_none || self.step.is_errand() {
            return Ok(());
        }
        let conflicting = match &slice.behind {
            Some(Behind::Conflict { with, .. }) => Some(with),
            _ => None,
        };
        let trial = slice.trial.as_ref().filter(|trial| Some(&trial.of) == slice.commit());
        let named = [
            slice.base.as_ref().map(|base| &base.commit),
            slice.head.as_ref().map(|head| &head.fork),
            slice.pushed_commit(),
            slice.commit(),
            trial.map(|trial| &trial.commit),
            conflicting,
        ];
        for commit in named.into_iter().flatten() {
            self.bring(commit).await?;
        }
        Ok(())
    }

    /// From its bundle if Bellows made it, and else from the remote.
    pub async fn bring(&self, commit: &Sha) -> Fallible<()> {
        let mirror = self.mirror().await?;
        if mirror.has(commit).await {
            return Ok(());
        }
        let Some(bundle) = self.engine.store.bundle(self.slice.id, commit).await? else {
            return self.fetch_published(commit).await;
        };
        for needed in &bundle.needs {
            if !mirror.has(needed).await {
                self.fetch_published(needed).await?;
            }
        }
        self.note_presence().await?;
        mirror.unbundle(&bundle.bytes, &format!("{}/{commit}", self.slice.id)).await?;
        Ok(())
    }

    /// GitHub makes a merge commit. It comes with its branch, which the next slice needs anyway.
    pub async fn bring_merged(&self, commit: &Sha) -> Fallible<()> {
        if !self.mirror().await?.has(commit).await {
            self.fetch_target(self.slice.target()).await?;
        }
        Ok(())
    }

    /// Stores the commit that a step has made, before any other machine can hear of it.
    pub async fn keep_commit(&self, outcome: &Outcome) -> Fallible<()> {
        let (commit, fork) = match outcome {
            Outcome::Wrote { commit, fork, .. }
            | Outcome::CaughtUp { target: fork, result: CatchUp::Merged { commit, .. }, .. } => {
                (commit, fork)
            }
            _ => return Ok(()),
        };
        let needs: Vec<_> = self.slice.pushed_commit().into_iter().chain([fork]).collect();
        if needs.contains(&commit) || matches!(self.slice.route.repo, Repo::Local { .. }) {
            return Ok(());
        }
        self.note_presence().await?;
        let bytes = match self.mirror().await?.bundle(commit, &needs).await {
            Err(GitError::TooLarge(limit)) => {
                tracing::warn!("until it is pushed, only this machine has {commit}: {limit}");
                return Ok(());
            }
            bytes => bytes?,
        };
        // The commit may have cost an hour, so it outwaits an outage of Postgres.
        let bundle = Bundle { needs: needs.into_iter().cloned().collect(), bytes };
        let keep = || self.engine.store.keep_bundle(self.slice.id, commit, &bundle);
        Ok(self.engine.insist("a commit", keep).await?)
    }

    /// A slice's refs are removed with its folder, so where it has refs it has a folder.
    async fn note_presence(&self) -> Fallible<()> {
        Ok(tokio::fs::create_dir_all(self.slice_folder()).await?)
    }

    async fn fetch_published(&self, commit: &Sha) -> Fallible<()> {
        self.mirror().await?.fetch_commit(&self.remote().await?, commit).await?;
        Ok(())
    }
}
