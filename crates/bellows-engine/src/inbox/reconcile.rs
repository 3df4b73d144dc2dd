//! Finds what a lost webhook hid: issues that wait in Detailed, new pull requests, and commands.

use std::collections::BTreeSet;

use bellows_core::event::Event;
use bellows_core::ids::{RepoName, Time};
use bellows_core::order::Place;
use bellows_core::outside::{Comment, PullState, Service};
use bellows_core::route::Repo;
use bellows_core::slice::Slice;
use bellows_core::step::{Failure, FailureKind};
use bellows_github::PullDetails;
use bellows_github::webhook::CommentKind;
use bellows_store::SliceKey;
use chrono::SubsecRound;

use super::github::place_of;
use crate::Engine;
use crate::fault::{Fallible, Fault};

impl Engine {
    /// Looks at once, and then on a timer, until the engine is stopped.
    pub async fn run_reconcile(&self) {
        let reconciling = async {
            // The settings may have changed, and anything may have happened meanwhile.
            for slice in self.store.slices_under_way().await.unwrap_or_default() {
                if let Err(error) = self.submit(slice, Event::Woke).await {
                    tracing::warn!("cannot plan a slice: {error:#}");
                }
            }
            let teams: BTreeSet<_> =
                self.repos.iter().filter_map(|repo| repo.linear_team.as_ref()).collect();
            let repos: BTreeSet<_> = self.repos.iter().map(|repo| &repo.name).collect();
            let linear = async || {
                for team in &teams {
                    complain(team, self.find_issues(team).await);
                }
            };
            let github = async || {
                for repo in &repos {
                    complain(repo.as_str(), self.find_pulls(repo).await);
                }
            };
            loop {
                tokio::join!(linear(), github());
                tokio::time::sleep(self.house.limits.poll_interval).await;
            }
        };
        self.stop.run_until_cancelled(reconciling).await;
    }

    /// Most urgent first.
    async fn find_issues(&self, team: &str) -> Fallible<()> {
        for issue in self.linear()?.issues_in(team, &self.house.states.detailed).await? {
            // A slice under way polls its own issue.
            // One that cannot be read must not hold up the issues behind it.
            let last = self.store.latest_slice(&SliceKey::Issue(issue.clone())).await;
            if last.is_ok_and(|last| last.is_none_or(|slice| slice.end.is_some())) {
                pass_over(issue.as_str(), self.hear_of_issue(&issue, None).await.map(drop))?;
            }
        }
        Ok(())
    }

    /// Pull requests from before Bellows first watched the repository are left alone.
    async fn find_pulls(&self, repo: &RepoName) -> Fallible<()> {
        self.store.watch(repo, None).await?;
        let pulls = self.github()?.repo(repo).open_pulls().await?;
        let newest = pulls.iter().map(|details| details.pull.number).max().unwrap_or_default();
        let (since, last_old) = self.store.watch(repo, Some(newest)).await?;
        for details in pulls.into_iter().rev() {
            let is_new = details.created_at > since || details.pull.number > last_old;
            let since = since.trunc_subsecs(0);
            if is_new || details.updated_at >= since {
                let name = format!("{repo}#{}", details.pull.number);
                pass_over(&name, self.look_over(repo, details, is_new, since).await)?;
            }
        }
        Ok(())
    }

    /// An open pull request that has been touched. Where a slice is under way, that one polls it.
    async fn look_over(
        &self,
        repo: &RepoName,
        details: PullDetails,
        is_new: bool,
        since: Time,
    ) -> Fallible<()> {
        let (github, number) = (self.github()?.repo(repo), details.pull.number);
        let ended = self.ended_slice(repo, number).await?;
        let starts = match (self.store.slice_of_pull(repo, number).await?, &ended) {
            (Some((_, true)), _) => return Ok(()),
            (None, _) => is_new,
            (_, ended) => (ended.iter().flat_map(|slice| &slice.pull))
                .any(|pull| pull.state == PullState::Closed),
        };
        // What was said to an earlier slice is sorted out before a new one could hear it.
        let mut comments = github.comments(number).await?;
        let first = ended.as_ref().map_or(since, |slice| slice.created.trunc_subsecs(0));
        let place = place_of(CommentKind::Issue);
        let orders = || ended.iter().flat_map(|slice| &slice.orders);
        comments.retain(|comment| {
            comment.at >= first && !orders().any(|one| one.order.is_from(&comment.id, &place))
        });
        if starts && !details.pull.draft {
            // The list lags, and may still show one that Bellows has just closed.
            let details = github.pull_details(number).await?;
            self.start_guest(repo, details, Event::Hinted(Service::GitHub)).await?;
        }
        for comment in comments {
            self.hear_github_comment(repo, number, &comment, CommentKind::Issue).await?;
        }
        Ok(())
    }

    /// Passes on the commands that were written during the slice and have not reached it.
    pub(crate) async fn collect_commands(&self, slice: &Slice, service: Service) -> Fallible<()> {
        let unheard = |comments: Vec<Comment>, place: Place| {
            let is_heard = |comment: &Comment| {
                slice.orders.iter().any(|one| one.order.is_from(&comment.id, &place))
            };
            let since = if service == Service::GitHub {
                slice.created.trunc_subsecs(0)
            } else {
                slice.created
            };
            comments
                .into_iter()
                .filter(|comment| comment.at >= since && !is_heard(comment))
                .collect::<Vec<_>>()
        };
        match (service, &slice.route.repo, &slice.pull, &slice.issue) {
            (Service::GitHub, Repo::GitHub(repo), Some(pull), _) => {
                let github = self.github()?.repo(repo);
                let (plain, inline) = tokio::try_join!(
                    github.comments(pull.number),
                    github.inline_comments(pull.number)
                )?;
                for (comments, kind) in [(plain, CommentKind::Issue), (inline, CommentKind::Inline)]
                {
                    for comment in unheard(comments, place_of(kind)) {
                        self.hear_github_comment(repo, pull.number, &comment, kind).await?;
                    }
                }
            }
            (Service::Linear, _, _, Some(issue)) if slice.route.owns_issue() => {
                for comment in
                    unheard(self.linear()?.comments(&issue.id).await?, Place::Comment(service))
                {
                    self.hear_linear_comment(&issue.id, &comment).await?;
                }
            }
            _ => {}
        }
        Ok(())
    }
}

fn complain(about: &str, result: Fallible<()>) {
    if let Err(Fault(failure)) = result {
        tracing::warn!("cannot look for new work in {about}: {}", failure.message);
    }
}

/// An outage ends the round. Any other trouble may be this one's own, and there at every poll.
fn pass_over(one: &str, result: Fallible<()>) -> Fallible<()> {
    if matches!(result, Err(Fault(Failure { kind: FailureKind::Outage { .. }, .. }))) {
        return result;
    }
    complain(one, result);
    Ok(())
}
