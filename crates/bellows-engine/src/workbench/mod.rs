//! Hands out checkouts, runs `setup` in them, and rebuilds what is missing. Steps name commits,
//! never paths.

mod command;
mod commits;
mod fetch;
mod keeper;
mod setup;
mod site;
mod spares;

use std::path::{Path, PathBuf};

use bellows_core::crew::Member;
use bellows_core::evidence::{Evidence, FailedCommand};
use bellows_core::ids::{Digest, Sha};
use bellows_core::policy::Reads;
use bellows_core::route::Repo;
use bellows_git::Checkout;

pub(crate) use self::command::Purpose;
pub(crate) use self::keeper::Bell;
use self::setup::{Note, Setup};
pub(crate) use self::site::Site;
use self::site::checkout_in;
use self::spares::Shelf;
use crate::fault::{Fallible, Fault};
use crate::folders::entries;
use crate::steps::Work;

impl Work<'_> {
    /// The builder's own checkout, which keeps its files between turns. Each builder has one, so
    /// the half-done files of one that was replaced are left aside.
    pub async fn builder_site(&self, by: &Member, commit: &Sha) -> Fallible<Site> {
        let (setup, folder) = (self.setup().await?, self.folder(&format!("builder-{}", by.name)));
        let taken = self.shelf().taken_by(&folder)?;
        if taken.is_none()
            && !checkout_in(&folder).exists()
            && let Some(site) = self.take_spare(&setup, commit, &folder).await?
        {
            return Ok(site);
        }
        let place = taken.unwrap_or_else(|| folder.clone());
        let (checkout, is_fresh) = setup.mirror.workspace(checkout_in(&place), commit).await?;
        setup.hydrate(&checkout).await?;
        let note = Note::read(&place).await.filter(|_| !is_fresh);
        let mut site = Site { is_fresh, ..Site::new(checkout, folder, place) };
        if let Some(note) = &note {
            // Moving to a commit that the builder did not make drops the untracked files.
            let is_there =
                |path: &&String| site.checkout.path().join(path).symlink_metadata().is_ok();
            site.made_by_setup = note.made.iter().filter(is_there).cloned().collect();
            // A new database is empty, and setup may be what fills it.
            if setup.policy.services.is_empty()
                && site.made_by_setup == note.made
                && setup.harmless_changes(note, commit).await.is_some()
            {
                return Ok(site);
            }
        }
        match self.set_up(&setup, &mut site, commit, note.map(|note| note.reads)).await? {
            Some(failed) if self.slice.head.is_none() => {
                Err(Fault::refused(format!("On the base branch, {}", setup::describe(&failed))))
            }
            // The builder's own change may have broken setup, and it is here to mend that.
            _ => Ok(site),
        }
    }

    /// A pristine checkout with `setup` done, and the command of `setup` that failed, if one did.
    pub async fn clean_site(
        &self,
        name: &str,
        commit: &Sha,
    ) -> Fallible<(Site, Option<FailedCommand>)> {
        let setup = self.setup().await?;
        if let Some(site) = self.take_spare(&setup, commit, &self.folder(name)).await? {
            return Ok((site, None));
        }
        let mut site = self.reading_site(name, commit).await?;
        let failed = self.set_up(&setup, &mut site, commit, None).await?;
        Ok((site, failed))
    }

    /// The same for a judge. Where setup has passed on this commit before, a failure is chance.
    pub async fn agent_site(&self, name: &str, commit: &Sha) -> Fallible<Site> {
        let mut verify = self.slice.head_evidence().filter_map(Evidence::commands);
        match self.clean_site(name, commit).await? {
            (_, Some(failed)) if verify.all(|results| results.failed.is_none()) => {
                Err(Fault::crashed(setup::describe(&failed)))
            }
            (site, _) => Ok(site),
        }
    }

    /// A pristine checkout with no `setup`.
    pub async fn reading_site(&self, name: &str, commit: &Sha) -> Fallible<Site> {
        let folder = self.folder(name);
        let checkout = self.setup().await?.check_out(&folder, commit).await?;
        Ok(Site::new(checkout, folder.clone(), folder))
    }

    /// A local run has no keeper of spares, so it makes its judges' while `builder` works.
    pub async fn preparing_judges<T>(&self, builder: impl Future<Output = T>) -> T {
        let preparing = async {
            if let Err(Fault(failure)) = self.fill_own_shelf().await {
                tracing::debug!("cannot prepare a checkout ahead: {}", failure.message);
            }
            std::future::pending().await
        };
        tokio::select! { biased; done = builder => done, never = preparing => never }
    }

    async fn fill_own_shelf(&self) -> Fallible<()> {
        let (setup, house) = (self.setup().await?, &self.engine.house);
        if matches!(setup.repo, Repo::GitHub(_)) || setup.policy.setup.is_empty() {
            return Ok(());
        }
        let setup = Setup { mirror: setup.mirror.in_background(), ..setup };
        let specialists = [&house.crew.security, &house.crew.qa].into_iter().flatten().count();
        // Verify, the new tests on the base, and the review.
        let usual = 2 + usize::from(setup.policy.test_command.is_some());
        let judges = usual + specialists + setup.policy.reviewers.len();
        self.shelf().sweep(&setup.mirror, self.engine.slices_folder()).await?;
        while self.shelf().tend(&setup, judges.min(house.limits.spare_checkouts)).await? {}
        Ok(())
    }

    /// Removes all that this machine has of an ended slice. Its folder goes last, as the reminder.
    pub async fn leave_machine(&self) -> Fallible<()> {
        self.mirror().await?.forget(&self.slice.id.to_string()).await?;
        self.clear_workbench().await
    }

    /// With too little room, a run waits.
    pub fn need_disk(&self) -> Fallible<()> {
        let least = self.engine.house.limits.min_free_mb;
        if self.step.is_run() && self.engine.has_less_free_than(least) {
            return Err(Fault::outage(format!(
                "the data folder's disk has less than {least} MB free"
            )));
        }
        Ok(())
    }

    pub async fn clear_workbench(&self) -> Fallible<()> {
        let (mirror, root) = (self.mirror().await?, self.slice_folder());
        for place in [entries(&root)?, entries(&self.own_shelf())?].concat() {
            mirror.remove_checkout(checkout_in(&place)).await?;
        }
        bellows_git::remove_tree(&root).await?;
        self.engine.bell().ring();
        Ok(())
    }

    pub async fn hydrate(&self, checkout: &Checkout) -> Fallible<()> {
        self.setup().await?.hydrate(checkout).await
    }

    async fn setup(&self) -> Fallible<Setup<'_>> {
        Ok(Setup {
            engine: self.engine,
            repo: &self.slice.route.repo,
            mirror: self.mirror().await?.clone(),
            base: &self.base()?.commit,
            policy: self.policy()?,
            secrets: self.granted(|secrets| &secrets.setup),
        })
    }

    async fn set_up(
        &self,
        setup: &Setup<'_>,
        site: &mut Site,
        commit: &Sha,
        earlier: Option<Reads>,
    ) -> Fallible<Option<FailedCommand>> {
        let shell = self.shell(site, Purpose::Setup).await?;
        setup.run(site, commit, &shell, earlier).await
    }

    async fn take_spare(
        &self,
        setup: &Setup<'_>,
        commit: &Sha,
        folder: &Path,
    ) -> Fallible<Option<Site>> {
        let site = self.shelf().take(setup, commit, folder).await?;
        self.engine.bell().ring();
        if site.is_some() && !setup.policy.setup.is_empty() {
            let news = "[Setup ran ahead, on the base. None of its inputs has changed.]";
            self.log().await?.line(news.into()).await;
        }
        Ok(site)
    }

    fn shelf(&self) -> Shelf {
        match &self.slice.route.repo {
            Repo::Local { .. } => Shelf(self.own_shelf()),
            repo @ Repo::GitHub(_) => self.engine.shelf(repo),
        }
    }

    fn own_shelf(&self) -> PathBuf {
        self.slice_folder().join("spares")
    }

    fn slice_folder(&self) -> PathBuf {
        self.engine.slices_folder().join(self.slice.id.to_string())
    }

    /// Names come from settings and policies, so only their plain characters reach a path.
    fn folder(&self, name: &str) -> PathBuf {
        let plain: String =
            name.chars().filter(|c| c.is_ascii_alphanumeric() || *c == '-').take(40).collect();
        self.slice_folder().join(format!("{plain}-{}", &Digest::of(&name).as_str()[..6]))
    }
}
