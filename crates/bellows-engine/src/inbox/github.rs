//! GitHub's hints and commands.

use bellows_core::event::Event;
use bellows_core::ids::{PullNumber, RepoName};
use bellows_core::order::{Actor, Order, Place, Rights};
use bellows_core::outside::{Comment, Service, ServiceError};
use bellows_core::route::Repo;
use bellows_core::slice::Slice;
use bellows_core::text::Command;
use bellows_core::world::same_name;
use bellows_github::RepoId;
use bellows_github::webhook::{CommentKind, Hint, PullChange};
use bellows_store::OnGitHub;
use chrono::SubsecRound;

use super::guest::answer_key;
use super::{Handled, command_in};
use crate::Engine;
use crate::fault::Fallible;

pub(super) const NO_SLICE: &str = "no slice has that branch or commit";
const HINTED: Event = Event::Hinted(Service::GitHub);

impl Engine {
    /// What a hint names, if only a slice could care. Most pushes and CI results concern none.
    pub(super) fn for_slices_only(&self, hint: Hint) -> Option<(RepoName, OnGitHub)> {
        let settings = |repo: &RepoName| self.repo_settings(&Repo::GitHub(repo.clone()));
        match hint {
            Hint::Commit { repo, sha, .. } => {
                settings(&repo).map(|_| (repo, OnGitHub::Commit(sha)))
            }
            // Spare checkouts follow the base.
            Hint::Branch { repo, branch, is_default, .. } => {
                let is_base = settings(&repo)?.base.as_ref().map_or(is_default, |it| *it == branch);
                (!is_base).then_some((repo, OnGitHub::Branch(branch)))
            }
            Hint::Pull { .. } | Hint::Comment { .. } | Hint::Ignored(_) => None,
        }
    }

    pub(super) async fn hear_github(&self, hint: Hint) -> Fallible<Handled> {
        let (name, id) = match &hint {
            Hint::Pull { repo, repo_id, .. }
            | Hint::Comment { repo, repo_id, .. }
            | Hint::Branch { repo, repo_id, .. }
            | Hint::Commit { repo, repo_id, .. } => (repo, *repo_id),
            Hint::Ignored(why) => return Ok(Handled::ignored(why)),
        };
        let Some(repo) = self.configured_name(name, id).await? else {
            return Ok(Handled::ignored(format!("no [[repos]] entry names {name}")));
        };
        let slices = match &hint {
            Hint::Pull { number, change, .. } => {
                return self.hear_of_pull(repo, *number, change).await;
            }
            Hint::Comment { number, comment, kind, .. } => {
                return self.hear_github_comment(repo, *number, comment, *kind).await;
            }
            Hint::Branch { branch, .. } => {
                self.bell().saw(repo, branch, None);
                self.store.slices_on_github(repo, &OnGitHub::Branch(branch.clone())).await?
            }
            Hint::Commit { sha, .. } => {
                self.store.slices_on_github(repo, &OnGitHub::Commit(sha.clone())).await?
            }
            Hint::Ignored(_) => Vec::new(),
        };
        let mut handled = Handled::ignored(NO_SLICE);
        for slice in slices {
            handled = self.pass_on(slice, HINTED).await?;
        }
        Ok(handled)
    }

    /// The name that the settings and the slices use. A renamed repository is known by its id.
    async fn configured_name(&self, name: &RepoName, id: RepoId) -> Fallible<Option<&RepoName>> {
        let names = || self.repos.iter().map(|repo| &repo.name);
        if let Some(known) = names().find(|known| same_name(known.as_str(), name.as_str())) {
            return Ok(Some(known));
        }
        for known in names() {
            match self.github()?.repo(known).info().await {
                Ok(info) if info.id == id => return Ok(Some(known)),
                Ok(_) | Err(ServiceError::Refused(_)) => {}
                Err(outage) => return Err(outage.into()),
            }
        }
        Ok(None)
    }

    async fn hear_of_pull(
        &self,
        repo: &RepoName,
        number: PullNumber,
        change: &PullChange,
    ) -> Fallible<Handled> {
        match (self.store.slice_of_pull(repo, number).await?, change) {
            (Some((slice, true)), PullChange::Dequeued { reason }) => {
                self.pass_on(slice, Event::Dequeued(reason.clone())).await
            }
            (Some((slice, true)), _) => self.pass_on(slice, HINTED).await,
            (None, PullChange::Opened) | (_, PullChange::Reopened | PullChange::MarkedReady) => {
                let details = self.github()?.repo(repo).pull_details(number).await?;
                self.start_guest(repo, details, HINTED).await
            }
            _ => Ok(Handled::ignored("no slice is under way for that pull request")),
        }
    }

    /// The pull request's latest slice, if that is over.
    pub(super) async fn ended_slice(
        &self,
        repo: &RepoName,
        number: PullNumber,
    ) -> Fallible<Option<Slice>> {
        Ok(match self.store.slice_of_pull(repo, number).await? {
            Some((slice, false)) => self.store.slice(slice).await?,
            _ => None,
        })
    }

    /// A command that was answered once must not come back, and start or steer a later slice.
    async fn is_spent(
        &self,
        repo: &RepoName,
        number: PullNumber,
        comment: &Comment,
        place: &Place,
    ) -> Fallible<bool> {
        let was_heard = self.ended_slice(repo, number).await?.is_some_and(|slice| {
            comment.at < slice.created.trunc_subsecs(0)
                || slice.orders.iter().any(|one| one.order.is_from(&comment.id, place))
        });
        Ok(was_heard || self.store.latest_slice(&answer_key(repo, comment)).await?.is_some())
    }

    pub(super) async fn hear_github_comment(
        &self,
        repo: &RepoName,
        number: PullNumber,
        comment: &Comment,
        kind: CommentKind,
    ) -> Fallible<Handled> {
        let command = match command_in(comment) {
            Ok(command) => command,
            Err(why) => return Ok(Handled::ignored(why)),
        };
        if self.is_spent(repo, number, comment, &place_of(kind)).await? {
            return Ok(Handled::ignored("that comment has been handled already"));
        }
        let github = self.github()?.repo(repo);
        let by = Actor::on_github(
            &comment.author,
            github.may_write(&comment.author).await?,
            &self.approvers,
        );
        let starts = command == Command::Review && by.rights != Rights::None;
        let order =
            Order { id: comment.id.clone(), by, command, place: place_of(kind), at: comment.at };
        let commanded = Event::Commanded(Box::new(order));
        match self.store.slice_of_pull(repo, number).await? {
            Some((slice, is_under_way)) if is_under_way || !starts => {
                // A review's words come with its verdict, which may lift or place a hold.
                if kind == CommentKind::Review {
                    self.pass_on(slice, HINTED).await?;
                }
                self.pass_on(slice, commanded).await
            }
            _ if starts => {
                self.start_guest(repo, github.pull_details(number).await?, commanded).await
            }
            _ => {
                self.answer_on_pull(repo, github.pull_details(number).await?, comment, commanded)
                    .await
            }
        }
    }
}

pub(super) fn place_of(kind: CommentKind) -> Place {
    match kind {
        CommentKind::Issue => Place::Comment(Service::GitHub),
        CommentKind::Review => Place::ReviewBody,
        CommentKind::Inline => Place::Inline,
    }
}
