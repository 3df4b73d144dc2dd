//! Checkouts of the base, made ahead with `setup` done. Each is used once.
//!
//! A spare never moves, since installs hold their own path. What moves is its ticket, a file with
//! its name: from `ready/` to the folder of the step that takes it, by one rename. A spare with no
//! ticket anywhere is rubbish, so a crash at any point leaves nothing that a sweep will not find.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use bellows_core::ids::Sha;
use bellows_core::policy::{PathChange, PathChangeKind, Reads};
use bellows_core::world::after;
use bellows_git::Mirror;
use bellows_sandbox::Ports;
use chrono::Utc;
use tokio::fs;
use uuid::Uuid;

use super::command::Shell;
use super::setup::{self, Note, Setup};
use super::site::{Site, checkout_in};
use crate::fault::{Fallible, Fault};
use crate::folders::{entries, found};

const TICKET: &str = "spare";
/// What `setup` downloads can change while the repository does not.
const SHELF_LIFE: Duration = Duration::from_hours(24);
/// Spares are a luxury, so they leave this much more free than other work does.
const RESERVE_MB: u64 = 2_000;

/// One repository's spares.
pub(super) struct Shelf(pub PathBuf);

impl Shelf {
    /// Moves a spare to `commit` for the site in `folder`, if one is as good as a fresh `setup`.
    pub async fn take(
        &self,
        setup: &Setup<'_>,
        commit: &Sha,
        folder: &Path,
    ) -> Fallible<Option<Site>> {
        for id in self.ready()? {
            let Some(note) = Note::read(&self.place(id)).await else { continue };
            if !self.suits(id, &note, setup, commit).await {
                continue;
            }
            fs::create_dir_all(folder).await?;
            if found(fs::rename(self.ticket(id), folder.join(TICKET)).await)?.is_some()
                && let Some(site) = self.move_to(id, note, setup, commit).await?
            {
                return Ok(Some(Site { folder: folder.to_owned(), ..site }));
            }
        }
        // The one that an earlier run used here is done with.
        found(fs::remove_file(folder.join(TICKET)).await)?;
        Ok(None)
    }

    /// Where the spare is that the site in `folder` has taken.
    pub fn taken_by(&self, folder: &Path) -> io::Result<Option<PathBuf>> {
        Ok(ticket_in(folder)?.map(|id| self.place(id)))
    }

    /// Does one thing towards having `count` spares of the base, and says whether there was one.
    pub async fn tend(&self, setup: &Setup<'_>, mut count: usize) -> Fallible<bool> {
        let ready = self.ready()?;
        for &id in &ready {
            let note = Note::read(&self.place(id)).await.filter(|note| {
                note.recipe == Some(setup.recipe()) && Utc::now() < after(note.at, SHELF_LIFE)
            });
            match note {
                Some(note) if note.commit == *setup.base => {
                    // Such a spare suits no change, so only a builder can use it.
                    if note.reads == Reads::Everything && !setup.policy.setup.is_empty() {
                        count = 1;
                    }
                }
                outdated => return self.renew(id, outdated, setup).await.map(|()| true),
            }
        }
        let least = setup.engine.house.limits.min_free_mb.saturating_add(RESERVE_MB);
        if ready.len() >= count
            || !setup.policy.services.is_empty()
            || setup.engine.has_less_free_than(least)
        {
            return Ok(false);
        }
        self.make(setup).await.map(|()| true)
    }

    /// Leaves only the spares that have been taken.
    pub async fn withdraw_all(&self) -> io::Result<()> {
        bellows_git::remove_tree(&self.0.join("ready")).await
    }

    /// Removes the spares with no ticket, here or in one of `slices`. None may be in the making.
    pub async fn sweep(&self, mirror: &Mirror, slices: PathBuf) -> Fallible<()> {
        // In the order that a ticket travels, so that none is missed on its way.
        let unready = &ids_in(&self.0)? - &self.ready()?;
        if unready.is_empty() {
            return Ok(());
        }
        let taken = tokio::task::spawn_blocking(move || tickets_in(&slices));
        for &id in unready.difference(&taken.await.map_err(io::Error::from)??) {
            mirror.remove_checkout(checkout_in(&self.place(id))).await?;
            bellows_git::remove_tree(&self.place(id)).await?;
        }
        Ok(())
    }

    async fn make(&self, setup: &Setup<'_>) -> Fallible<()> {
        let id = Uuid::now_v7();
        let place = self.place(id);
        let mut site = Site::new(setup.check_out(&place, setup.base).await?, place.clone(), place);
        let mut access = site.commands_access(setup.policy, setup.secrets.clone());
        // Where runs take turns at the other ports, a step would wait for this.
        access.ports = Ports::Ephemeral;
        let shell =
            Shell { engine: setup.engine, access, wall: setup.policy.command_timeout, log: None };
        match setup.run(&mut site, setup.base, &shell, None).await? {
            Some(failed) => Err(Fault::refused(setup::describe(&failed))),
            None => Ok(self.offer(id).await?),
        }
    }

    /// Takes a spare off the shelf, and puts it back if it can be moved to the base.
    async fn renew(&self, id: Uuid, note: Option<Note>, setup: &Setup<'_>) -> Fallible<()> {
        if found(fs::remove_file(self.ticket(id)).await)?.is_some()
            && let Some(note) = note
            && self.suits(id, &note, setup, setup.base).await
            && self.move_to(id, note, setup, setup.base).await?.is_some()
        {
            self.offer(id).await?;
        }
        Ok(())
    }

    async fn suits(&self, id: Uuid, note: &Note, setup: &Setup<'_>, commit: &Sha) -> bool {
        let root = checkout_in(&self.place(id));
        let was_made_by_setup = |change: &PathChange| {
            change.kind == PathChangeKind::Added
                && root.join(&change.path).symlink_metadata().is_ok()
        };
        let changes = setup.harmless_changes(note, commit).await;
        changes.is_some_and(|changes| !changes.iter().any(was_made_by_setup))
    }

    /// `None` if someone has removed its files.
    async fn move_to(
        &self,
        id: Uuid,
        mut note: Note,
        setup: &Setup<'_>,
        commit: &Sha,
    ) -> Fallible<Option<Site>> {
        let place = self.place(id);
        let Some(checkout) = setup.mirror.made_checkout(checkout_in(&place)).await? else {
            return Ok(None);
        };
        checkout.move_to(commit).await?;
        setup.hydrate(&checkout).await?;
        note.commit = commit.clone();
        note.write(&place).await?;
        Ok(Some(Site { made_by_setup: note.made, ..Site::new(checkout, place.clone(), place) }))
    }

    async fn offer(&self, id: Uuid) -> io::Result<()> {
        let draft = self.place(id).join(TICKET);
        fs::write(&draft, id.to_string()).await?;
        fs::create_dir_all(self.0.join("ready")).await?;
        fs::rename(draft, self.ticket(id)).await
    }

    fn ready(&self) -> io::Result<BTreeSet<Uuid>> {
        ids_in(&self.0.join("ready"))
    }

    fn ticket(&self, id: Uuid) -> PathBuf {
        self.0.join("ready").join(id.to_string())
    }

    fn place(&self, id: Uuid) -> PathBuf {
        self.0.join(id.to_string())
    }
}

fn ticket_in(folder: &Path) -> io::Result<Option<Uuid>> {
    Ok(found(std::fs::read_to_string(folder.join(TICKET)))?.and_then(|id| id.parse().ok()))
}

fn tickets_in(slices: &Path) -> io::Result<BTreeSet<Uuid>> {
    let mut tickets = BTreeSet::new();
    for slice in entries(slices)? {
        for site in entries(&slice)? {
            tickets.extend(ticket_in(&site)?);
        }
    }
    Ok(tickets)
}

fn ids_in(folder: &Path) -> io::Result<BTreeSet<Uuid>> {
    Ok(entries(folder)?.iter().filter_map(|it| it.file_name()?.to_str()?.parse().ok()).collect())
}
