//! Writes the views that differ from what a service shows.

use bellows_core::event::Outcome;
use bellows_core::ids::Sha;
use bellows_core::outside::{Posted, Service};
use bellows_core::plan::{Wait, plan};
use bellows_core::step::FailureKind;
use bellows_core::view::{self, Activity, Content, Inline, Key, Showing, View};
use bellows_github::InlineComment;
use bellows_linear::{Activity as LinearActivity, AgentSession, Move};
use chrono::Utc;

use super::{Work, needed};
use crate::fault::{Fallible, Fault};

impl Work<'_> {
    pub(super) async fn show(&self, service: Service) -> Fallible<Outcome> {
        let secrets = self.engine.known_secrets();
        let mut written = Vec::new();
        for view in self.due(service).await? {
            let clean = |text: &str| secrets.redact(text).into_owned();
            let result = match service {
                Service::GitHub => self.show_on_github(&view, clean).await,
                Service::Linear => self.show_on_linear(&view, clean).await,
            };
            match result {
                Ok(posted) => written.push(Showing { view, result: Ok(posted) }),
                Err(Fault(failure)) if failure.kind == FailureKind::Refused => {
                    tracing::warn!("{}: {}", view::doing(self.step), failure.message);
                    written.push(Showing { view, result: Err(failure.message) });
                }
                Err(Fault(failure)) => {
                    return Ok(Outcome::Showed { written, cut_short: Some(failure) });
                }
            }
        }
        Ok(Outcome::Showed { written, cut_short: None })
    }

    fn agent_session(&self) -> Fallible<AgentSession> {
        Ok(AgentSession::new(needed(self.slice.agent_session.as_ref(), "session")?.as_str()))
    }

    /// Worked out now, since a job holds only ids, and what was due when it was queued may be stale.
    async fn due(&self, service: Service) -> Fallible<Vec<View>> {
        let mut world = self.engine.store.world(self.slice, &self.engine.house, Utc::now()).await?;
        world.merge_turn = self.slice.status.wait != Wait::MergeTurn;
        Ok(view::due(self.slice, &plan(self.slice, &world), &world, service))
    }

    async fn show_on_github(
        &self,
        view: &View,
        clean: impl Fn(&str) -> String,
    ) -> Fallible<Option<Posted>> {
        let (github, number) = (self.github()?, self.pull()?.number);
        let marker = view.key.name(self.slice);
        match &view.content {
            Content::Comment { body, .. } => {
                let known =
                    view::posted(self.slice, Service::GitHub, &view.key).map(|posted| &posted.id);
                return Ok(Some(
                    github.put_comment(number, marker.as_str(), known, &clean(body)).await?,
                ));
            }
            Content::Review { commit, body, inline } => {
                let inline = self.within_diff(commit, inline).await;
                return Ok(Some(
                    github
                        .put_review(number, marker.as_str(), commit, &clean(body), &inline)
                        .await?,
                ));
            }
            Content::Reaction { to, is_inline: false } => github.react(to).await?,
            Content::Reaction { to, is_inline: true } => github.react_inline(to).await?,
            Content::Description { title, body } => {
                github.edit_pull(number, &clean(title), &clean(body)).await?;
            }
            Content::CommitStatus { commit, state, description, url } => {
                github.set_status(commit, *state, description, Some(url)).await?;
            }
            Content::ClosePull => github.close_pull(number).await?,
            Content::State(_)
            | Content::RestoredState(_)
            | Content::Activity(_)
            | Content::SessionLink(_)
            | Content::Link { .. }
            | Content::NewIssue { .. } => {
                return Err(Fault::refused("GitHub has no place for that"));
            }
        }
        Ok(None)
    }

    /// The review's body has every finding, so where the diff cannot be had none is lost.
    async fn within_diff(&self, commit: &Sha, inline: &[Inline]) -> Vec<InlineComment> {
        let diff = async {
            let fork = &self.head()?.fork;
            self.bring(fork).await?;
            self.bring(commit).await?;
            Ok::<_, Fault>(self.mirror().await?.diff(fork, commit).await?)
        };
        let diff =
            if inline.is_empty() { Default::default() } else { diff.await.unwrap_or_default() };
        let shown = inline.iter().filter(|one| diff.shows(&one.path, one.line)).cloned();
        shown.map(|Inline { path, line, body }| InlineComment { path, line, body }).collect()
    }

    async fn show_on_linear(
        &self,
        view: &View,
        clean: impl Fn(&str) -> String,
    ) -> Fallible<Option<Posted>> {
        let (linear, issue) = (self.engine.linear()?, needed(self.slice.issue.as_ref(), "issue")?);
        // A delegated issue may start from the backlog, where it was last seen.
        let on_the_way = [self.engine.house.states.detailed.as_str(), &issue.state.name];
        let id_of = |key: &Key| key.name(self.slice).to_uuid();
        match &view.content {
            Content::Comment { body, under } => {
                let exists = view::posted(self.slice, Service::Linear, &view.key).is_some();
                let (id, parent) = (id_of(&view.key), under.as_ref().map(id_of));
                return Ok(Some(
                    linear.put_comment(&issue.id, id, parent, &clean(body), exists).await?,
                ));
            }
            Content::Reaction { to, .. } => linear.react(to, "+1").await?,
            Content::RestoredState(name) => drop(linear.restore_state(&issue.id, name).await?),
            Content::SessionLink(url) => {
                linear.set_session_link(&self.agent_session()?, url).await?
            }
            Content::Activity(activity) => {
                let activity = match activity.clone() {
                    Activity::Thought(body) => LinearActivity::Thought(clean(&body)),
                    Activity::Question { body, options } => {
                        LinearActivity::Question { body: clean(&body), options }
                    }
                    Activity::Response(body) => LinearActivity::Response(clean(&body)),
                };
                linear.put_activity(&self.agent_session()?, id_of(&view.key), &activity).await?;
            }
            Content::Link { url, title } => linear.link_pull(&issue.id, url, title).await?,
            Content::State(name) => match linear.move_issue(&issue.id, name, &on_the_way).await? {
                Move::Moved | Move::AlreadyThere => {}
                Move::LeftAlone => return Err(Fault::refused("a person has withdrawn the issue")),
                Move::NoSuchState => {
                    return Err(Fault::refused(format!(
                        "team {} has no state {name}",
                        issue.team_key
                    )));
                }
            },
            Content::NewIssue { title, description } => {
                let (id, idea) = (id_of(&view.key), &self.engine.house.states.idea);
                linear
                    .create_issue(
                        id,
                        &issue.team,
                        idea,
                        &clean(title),
                        &clean(description),
                        &issue.id,
                    )
                    .await?;
            }
            Content::Review { .. }
            | Content::Description { .. }
            | Content::CommitStatus { .. }
            | Content::ClosePull => return Err(Fault::refused("Linear has no place for that")),
        }
        Ok(None)
    }
}
