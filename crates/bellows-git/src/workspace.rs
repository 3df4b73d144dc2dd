//! Handing out checkouts, whatever state their folders are in.

use std::path::Path;

use bellows_core::ids::Sha;

use crate::files::{self, blocking};
use crate::{Checkout, Mirror, Result};

impl Mirror {
    /// A pristine checkout of `commit` at `dir`, in place of whatever was there.
    pub async fn checkout(&self, dir: impl AsRef<Path>, commit: &Sha) -> Result<Checkout> {
        self.require(commit).await?;
        let checkout = Checkout::locate(self, dir.as_ref()).await?;
        let _turn = checkout.turn().await?;
        checkout.create(commit).await?;
        Ok(checkout)
    }

    /// A builder's checkout of `commit` at `dir`, and whether it was made afresh.
    ///
    /// One that is already at the commit keeps all its files, and one at another commit keeps the
    /// ignored ones. Anything else at `dir` is renamed to `NAME.aside-N`.
    pub async fn workspace(&self, dir: impl AsRef<Path>, commit: &Sha) -> Result<(Checkout, bool)> {
        self.require(commit).await?;
        let checkout = Checkout::locate(self, dir.as_ref()).await?;
        let _turn = checkout.turn().await?;
        let head = checkout.healthy_head().await?;
        match &head {
            Some(head) if head == commit => checkout.publish(commit).await?,
            Some(_) => checkout.switch(commit).await?,
            None => {
                if checkout.path().symlink_metadata().is_ok() {
                    blocking(checkout.path(), files::set_aside).await?;
                }
                checkout.create(commit).await?;
            }
        }
        Ok((checkout, head.is_none()))
    }

    /// The checkout that was made at `dir` earlier, as it is. `None` if it is gone.
    pub async fn made_checkout(&self, dir: impl AsRef<Path>) -> Result<Option<Checkout>> {
        let checkout = Checkout::locate(self, dir.as_ref()).await?;
        Ok(checkout.is_there().then_some(checkout))
    }

    /// Removes the checkout at `dir`, if there is one, with its metadata and whatever was set
    /// aside to make room for it.
    pub async fn remove_checkout(&self, dir: impl AsRef<Path>) -> Result<()> {
        let checkout = Checkout::locate(self, dir.as_ref()).await?;
        let _turn = checkout.turn().await?;
        blocking(checkout.path(), files::remove_asides).await?;
        for path in [checkout.path(), &checkout.view, &checkout.own] {
            blocking(path, files::remove).await?;
        }
        Ok(())
    }
}
