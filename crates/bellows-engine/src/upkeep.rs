//! What a working process does on timers: finds stranded slices, and keeps its disk bounded.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use bellows_core::ids::SliceId;
use bellows_core::step::Step;
use bellows_core::world::after;
use bellows_git::Mirror;
use chrono::Utc;

use crate::Engine;
use crate::folders::{age, entries};
use crate::steps::Work;

const PRUNE_EVERY: Duration = Duration::from_hours(1);
const TIDY_EVERY: Duration = Duration::from_hours(24);

impl Engine {
    /// Never returns.
    pub(crate) async fn keep_up(&self, only: Option<SliceId>) {
        let often = self.house.limits.takeover_after;
        tokio::join!(
            every(often, "look for stranded slices", || self.sweep(only)),
            every(often, "remove old checkouts", || self.remove_leftovers()),
            every(PRUNE_EVERY, "remove old data", || self.store.prune(&self.house.limits)),
            every(PRUNE_EVERY, "tidy the mirrors", || self.tidy_mirrors()),
            every(PRUNE_EVERY, "keep spare checkouts", async || match only {
                Some(_) => Ok(()),
                None => Ok(self.keep_spares().await?),
            }),
        );
    }

    async fn sweep(&self, only: Option<SliceId>) -> Result<()> {
        for slice in self.store.stranded_slices(only).await? {
            complain("rescue a slice", self.rescue(slice).await);
        }
        Ok(())
    }

    /// A slice cleans up once, on one machine. It may have worked on many, and its scribe comes later.
    async fn remove_leftovers(&self) -> Result<()> {
        for folder in entries(&self.slices_folder())? {
            complain("remove a slice's checkouts", self.remove_if_unused(&folder).await);
        }
        Ok(())
    }

    async fn remove_if_unused(&self, folder: &Path) -> Result<()> {
        let keep = self.house.limits.keep_worktrees;
        let id = folder.file_name().and_then(|name| name.to_str()?.parse().ok());
        let Some(id) = id.map(SliceId) else {
            return Ok(());
        };
        let Some(slice) = self.store.slice(id).await? else {
            // The database was restored from before this slice.
            if age(folder).is_some_and(|age| age > keep) {
                bellows_git::remove_tree(folder).await?;
            }
            return Ok(());
        };
        let work = Work::new(self, &slice, &Step::CleanUp);
        if slice.attempts.iter().any(|attempt| !attempt.step.is_errand()) {
            return Ok(());
        }
        if slice.end.is_some() {
            work.leave_machine().await?;
        } else if after(slice.status.since, keep) < Utc::now() {
            work.clear_workbench().await?;
        }
        Ok(())
    }

    async fn tidy_mirrors(&self) -> Result<()> {
        for mirror in entries(&self.mirrors_folder())? {
            let stamp = mirror.join("tidied");
            let since = age(&stamp);
            if since.is_none_or(|since| since > TIDY_EVERY) {
                tokio::fs::write(&stamp, "").await?;
            }
            if since.is_some_and(|since| since > TIDY_EVERY) {
                Mirror::open(&mirror).await?.tidy().await?;
            }
        }
        Ok(())
    }
}

async fn every<F: Future<Output = Result<()>>>(pause: Duration, what: &str, chore: impl Fn() -> F) {
    loop {
        complain(what, chore().await);
        tokio::time::sleep(pause).await;
    }
}

fn complain(what: &str, result: Result<()>) {
    if let Err(error) = result {
        tracing::warn!("cannot {what}: {error:#}");
    }
}
