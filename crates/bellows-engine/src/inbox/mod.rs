//! Turns stored deliveries into hints and commands. No payload goes further than this module.

mod github;
mod guest;
mod linear;
mod reconcile;
mod session;

use std::time::Duration;

use anyhow::Result;
use bellows_core::event::Event;
use bellows_core::ids::SliceId;
use bellows_core::outside::{Comment, Delivery, Service};
use bellows_core::slice::Slice;
use bellows_core::step::FailureKind;
use bellows_core::text::{self, Command};
use bellows_core::world::after;
use bellows_store::{DeliveryId, Dismissal, Disposal, Job, News, SliceKey, When};
use chrono::Utc;

use crate::Engine;
use crate::fault::{Fallible, Fault};

const LOOK_ANYWAY: Duration = Duration::from_secs(5);

/// What became of a delivery.
pub(crate) struct Handled {
    outcome: Disposal,
    slice: Option<SliceId>,
}

impl Handled {
    fn started(slice: &Slice) -> Self {
        Self { outcome: Disposal::Used("started a slice".into()), slice: Some(slice.id) }
    }

    fn ignored(why: impl Into<String>) -> Self {
        Self { outcome: Disposal::Ignored(why.into()), slice: None }
    }
}

enum Hint {
    GitHub(bellows_github::webhook::Hint),
    Linear(bellows_linear::webhook::Hint),
}

/// The hint in a delivery, or why there is none. It asks no service, so a flood costs little.
fn read(delivery: &Delivery) -> Result<Hint, String> {
    use {bellows_github::webhook as github, bellows_linear::webhook as linear};
    let hint = match delivery.service {
        Service::GitHub => Hint::GitHub(github::read(&delivery.event, &delivery.json)),
        Service::Linear => Hint::Linear(linear::read(&delivery.event, &delivery.json)),
    };
    match hint {
        Hint::GitHub(github::Hint::Ignored(why)) | Hint::Linear(linear::Hint::Ignored(why)) => {
            Err(why)
        }
        Hint::GitHub(github::Hint::Comment {
            repo,
            repo_id,
            number,
            comment,
            kind: github::CommentKind::Review,
        }) if command_in(&comment).is_err() && !bellows_github::is_own(&comment.body) => {
            let change = github::PullChange::Reviewed;
            Ok(Hint::GitHub(github::Hint::Pull { repo, repo_id, number, change }))
        }
        Hint::GitHub(github::Hint::Comment { ref comment, .. })
        | Hint::Linear(linear::Hint::Comment { ref comment, .. }) => {
            command_in(comment).map(|_| hint)
        }
        _ => Ok(hint),
    }
}

fn command_in(comment: &Comment) -> Result<Command, String> {
    if bellows_github::is_own(&comment.body) {
        return Err("Bellows wrote that comment".into());
    }
    let typed = text::read_typed_command(&comment.body).ok_or("the comment holds no command")?;
    Ok(match typed.command {
        // What is meant for the builder often runs over several lines.
        Command::Fix { words } => {
            let words = format!("{}\n{}", words.unwrap_or_default(), typed.rest);
            Command::Fix { words: Some(words.trim().to_owned()) }
        }
        command => command,
    })
}

impl Engine {
    /// Returns once the delivery is on disk.
    pub async fn receive(&self, delivery: Delivery) -> Result<()> {
        self.store.receive(delivery, |delivery| self.dismiss(delivery)).await
    }

    fn dismiss(&self, delivery: &Delivery) -> Option<Dismissal> {
        let (why, unless) = match read(delivery) {
            Err(why) => (why, None),
            Ok(Hint::GitHub(hint)) => (github::NO_SLICE.into(), Some(self.for_slices_only(hint)?)),
            Ok(Hint::Linear(_)) => return None,
        };
        Some(Dismissal::new(why, unless))
    }

    /// Sorts deliveries as they arrive, until the engine is stopped.
    pub async fn run_inbox(&self) {
        let mut news = self.store.news();
        let sorting = async {
            loop {
                match self.store.sort_deliveries(|delivery| self.dismiss(delivery)).await {
                    Ok(1..) => continue,
                    Ok(0) => {}
                    Err(error) => tracing::warn!("cannot sort deliveries: {error:#}"),
                }
                news.wait_for(News::Inbox, LOOK_ANYWAY).await;
            }
        };
        self.stop.run_until_cancelled(sorting).await;
    }

    pub(crate) async fn handle_delivery(&self, id: DeliveryId, tries: u32) -> Result<()> {
        let handled = match read(&self.store.delivery(id).await?) {
            Ok(Hint::GitHub(hint)) => self.hear_github(hint).await,
            Ok(Hint::Linear(hint)) => self.hear_linear(hint).await,
            Err(why) => Ok(Handled::ignored(why)),
        };
        match handled {
            Ok(Handled { outcome, slice }) => self.store.note_outcome(id, &outcome, slice).await,
            Err(Fault(failure)) => {
                let message = self.redact(&failure.message);
                tracing::warn!("cannot handle a delivery: {message}");
                let FailureKind::Outage { retry_after } = failure.kind else {
                    return self.store.note_outcome(id, &Disposal::Failed(message), None).await;
                };
                self.store.note_outcome(id, &Disposal::Waiting(message), None).await?;
                let tries = tries.saturating_add(1);
                let wait = self.house.limits.back_off(tries).max(retry_after.unwrap_or_default());
                self.store
                    .enqueue(Job::Delivery { id, tries }, When::At(after(Utc::now(), wait)))
                    .await
            }
        }
    }

    /// Starts the slice of one comment, unless that comment has had one.
    async fn start_once(&self, key: &SliceKey, slice: Slice, first: Event) -> Fallible<Handled> {
        let started = match self.store.latest_slice(key).await? {
            Some(_) => None,
            None => self.start(key, slice, first).await?,
        };
        Ok(started.as_ref().map_or_else(
            || Handled::ignored("that comment has been handled already"),
            Handled::started,
        ))
    }

    async fn pass_on(&self, slice: SliceId, event: Event) -> Fallible<Handled> {
        let how = match &event {
            Event::Commanded(order) => {
                format!("command: {} from {}", order.command.word(), order.by.name)
            }
            _ => "passed to its slice, which reads what changed".to_owned(),
        };
        let outcome = match self.submit(slice, event).await? {
            Ok(_) => Disposal::Used(how),
            Err(refusal) => Disposal::Ignored(refusal.to_string()),
        };
        Ok(Handled { outcome, slice: Some(slice) })
    }
}
