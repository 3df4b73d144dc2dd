//! Merges the cleared commit, and no other.

use bellows_core::event::Outcome;
use bellows_core::ids::Sha;
use bellows_core::outside::PullState;
use bellows_core::plan::Cleared;
use bellows_core::view;
use bellows_github::{Enqueued, Merge};

use super::Work;
use crate::fault::{Fallible, Fault};

impl Work<'_> {
    pub(super) async fn merge(&self, cleared: &Cleared) -> Fallible<Outcome> {
        let (github, known) = (self.github()?, self.pull()?);
        let (number, commit) = (known.number, cleared.commit());
        let (pull, info, rules) =
            tokio::try_join!(github.pull(number), github.info(), github.rules(&known.base))?;
        // A hold may have been placed, unannounced, while the slice waited for its turn.
        let is_held = pull.draft || !self.read_reviews(&pull).await?.1.is_empty();
        let merge = match &pull.state {
            PullState::Merged { commit: merged } if pull.head == *commit => {
                Merge::Done(merged.clone())
            }
            state
                if *state != PullState::Open
                    || is_held
                    || (&pull.base, &pull.labels) != (&known.base, &known.labels) =>
            {
                Merge::HeadMoved
            }
            // That queue tests the change against the newest base by itself.
            _ if rules.merge_queue => match github.enqueue(number, commit).await? {
                Enqueued::Added | Enqueued::Waiting => return Ok(Outcome::Enqueued),
                Enqueued::Ended(merge) => merge,
            },
            _ => {
                let target = self.fetch_target(Some(&pull.base)).await?;
                if !self.mirror().await?.is_ancestor(&target, cleared.verified()).await? {
                    return Ok(Outcome::Behind);
                }
                let (title, message) = view::merge_message(self.slice, cleared);
                let title = self.engine.redact(&title);
                github.merge(number, commit, info.merge_method, &title, &message).await?
            }
        };
        match merge {
            Merge::Done(commit) => {
                let is_verified =
                    self.has_same_files(&commit, cleared.verified()).await.unwrap_or(false);
                Ok(Outcome::Merged { commit, is_verified })
            }
            // Failing makes the planner read the pull request, and decide again.
            Merge::HeadMoved => {
                Err(Fault::outage("the pull request changed just before the merge"))
            }
            Merge::Refused(why) => Err(Fault::refused(why)),
        }
    }

    async fn has_same_files(&self, merged: &Sha, verified: &Sha) -> Fallible<bool> {
        self.bring_merged(merged).await?;
        Ok(self.mirror().await?.same_tree(merged, verified).await?)
    }
}
