//! Starts a slice for a pull request that someone else opened.

use bellows_core::brief::Brief;
use bellows_core::event::Event;
use bellows_core::ids::{Digest, IssueId, RepoName, SliceId};
use bellows_core::outside::{Comment, Issue, PullState, Service};
use bellows_core::route::{Goal, Guest, Repo, Route, Standing};
use bellows_core::slice::Slice;
use bellows_core::text;
use bellows_core::world::same_name;
use bellows_github::PullDetails;
use bellows_store::SliceKey;
use chrono::Utc;
use uuid::Uuid;

use super::Handled;
use super::linear::is_finished;
use crate::Engine;
use crate::fault::Fallible;

/// The key of the slice that answers a comment on a pull request which has none.
pub(super) fn answer_key(repo: &RepoName, comment: &Comment) -> SliceKey {
    SliceKey::Comment(Digest::of(&(Service::GitHub, repo, &comment.id)))
}

impl Engine {
    pub(super) async fn start_guest(
        &self,
        repo: &RepoName,
        details: PullDetails,
        first: Event,
    ) -> Fallible<Handled> {
        let pull = &details.pull;
        let is_asked_for = matches!(first, Event::Commanded(_));
        if pull.state != PullState::Open || pull.draft && !is_asked_for {
            return Ok(Handled::ignored("the pull request is closed, or a draft"));
        }
        // Bellows' own pull request can be announced before its number has been stored.
        let own = self.store.slice_about_to_open(repo, &pull.branch).await?;
        let known =
            self.store.slice_of_pull(repo, pull.number).await?.filter(|(_, is_live)| *is_live);
        if let Some(slice) = known.map(|(id, _)| id).or(own.filter(|_| !details.is_fork)) {
            return self.pass_on(slice, first).await;
        }

        let standing = match self.github()?.repo(repo).may_write(&details.author).await? {
            _ if details.is_fork => Standing::Fork,
            true => Standing::Colleague,
            false => Standing::Outsider,
        };
        // An outsider can name any issue, and must not get its text into a public comment.
        let issue = match standing {
            Standing::Colleague => self.named_issue(&details).await?,
            Standing::Outsider | Standing::Fork => None,
        };
        let is_open = |issue: &&Issue| !is_finished(&issue.state);
        let as_owner =
            issue.as_ref().filter(is_open).map(|issue| (SliceKey::Issue(issue.id.clone()), true));
        for (key, owns_issue) in
            as_owner.into_iter().chain([(SliceKey::Pull(repo.clone(), pull.number), false)])
        {
            let guest = Guest { author: details.author.clone(), standing, owns_issue };
            let route = Route {
                repo: Repo::GitHub(repo.clone()),
                goal: Goal::Deployed,
                guest: Some(guest),
            };
            if let Some(slice) = self
                .start(&key, self.slice_for(route, &details, issue.clone()), first.clone())
                .await?
            {
                return Ok(Handled::started(&slice));
            }
        }
        match self.store.slice_of_pull(repo, pull.number).await? {
            Some((slice, _)) => self.pass_on(slice, first).await,
            None => Ok(Handled::ignored("its slice has been removed")),
        }
    }

    /// With no slice to answer, a short one is made for this comment alone.
    pub(super) async fn answer_on_pull(
        &self,
        repo: &RepoName,
        details: PullDetails,
        comment: &Comment,
        commanded: Event,
    ) -> Fallible<Handled> {
        let slice =
            self.slice_for(Route::new(Repo::GitHub(repo.clone()), Goal::Answered), &details, None);
        self.start_once(&answer_key(repo, comment), slice, commanded).await
    }

    fn slice_for(&self, route: Route, details: &PullDetails, issue: Option<Issue>) -> Slice {
        let builders = self.house.crew.builder_names();
        let brief = match &issue {
            Some(issue) => Brief::of_issue(issue, &builders),
            None => Brief::new(&details.title, &details.body, &builders),
        };
        let mut slice = Slice::new(SliceId(Uuid::now_v7()), route, brief, issue, Utc::now());
        slice.branch = details.pull.branch.clone();
        slice.pull = Some(details.pull.clone());
        slice
    }

    /// The issue whose key is in the branch's name, or else in the title.
    async fn named_issue(&self, details: &PullDetails) -> Fallible<Option<Issue>> {
        let teams: Vec<_> =
            self.repos.iter().filter_map(|repo| repo.linear_team.as_deref()).collect();
        let is_ours = |key: &String| {
            key.split_once('-')
                .is_some_and(|(team, _)| teams.iter().any(|ours| same_name(ours, team)))
        };
        let keys = text::issue_keys(&format!("{} {}", details.pull.branch, details.title));
        match (keys.into_iter().find(is_ours), &self.linear) {
            (Some(key), Some(linear)) => Ok(linear.issue(&IssueId::new(key)).await?),
            _ => Ok(None),
        }
    }
}
