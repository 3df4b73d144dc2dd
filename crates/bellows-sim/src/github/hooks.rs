//! Webhooks as the API manages them. The stand-in sends every event to the one made last.

use serde::Deserialize;
use serde_json::{Value, json};

use super::api::{body, created, id, ok};
use super::paging::Pager;
use super::refusal::{Refusal, Result};
use super::state::{next_id, now};
use super::{Hook, OWNER, RepoState, State};
use crate::stand_in::{Delivery, Outcome, Reply, Request};

const PAGE_SIZE: usize = 30;

#[derive(Deserialize)]
struct NewHook {
    config: Config,
    events: Option<Vec<String>>,
}

#[derive(Deserialize)]
struct Config {
    url: String,
    #[serde(default)]
    secret: String,
}

pub(super) fn answer(
    state: &mut State,
    place: usize,
    path: &[&str],
    request: &Request,
) -> Result<Reply> {
    let repo = &mut state.repos[place];
    match (request.method.as_str(), path) {
        ("GET", []) => {
            Pager { origin: &repo.origin, request }.list(&repo.hooks, |it| repo.hook_json(it))
        }
        ("POST", []) => {
            let NewHook { config, events } = body(request)?;
            if repo.hooks.iter().any(|hook| hook.url == config.url) {
                return Err(Refusal::invalid("Hook", "Hook already exists on this repository"));
            }
            let events = events.unwrap_or_else(|| vec!["push".into()]);
            let hook = Hook { id: next_id(), url: config.url.clone(), events };
            state.new_target = Some((config.url, config.secret));
            repo.hooks.push(hook.clone());
            repo.ping(&hook);
            created(repo.hook_json(&hook))
        }
        ("GET", [hook, "deliveries"]) => {
            let wanted = id(hook)?;
            repo.hooks.iter().find(|hook| hook.id == wanted).ok_or_else(Refusal::not_found)?;
            let repo = repo.id;
            deliveries(state, Some(repo))
        }
        _ => Err(Refusal::not_found()),
    }
}

pub(super) fn deliveries(state: &State, repo: Option<u64>) -> Result<Reply> {
    let newest = state.attempts.iter().rev();
    let wanted = newest.filter(|attempt| repo.is_none_or(|id| attempt["repository_id"] == id));
    ok(wanted.take(PAGE_SIZE).cloned().collect())
}

/// How the API lists a delivery, if it was tried.
pub(super) fn attempt_json(delivery: &Delivery) -> Option<Value> {
    let (code, status) = match delivery.outcome {
        Outcome::Pending | Outcome::Dropped => return None,
        Outcome::Unreachable => (0, "failed to connect to host".into()),
        Outcome::Answered(code @ 200..300) => (code, "OK".into()),
        Outcome::Answered(code) => (code, format!("Invalid HTTP Response: {code}")),
    };
    Some(json!({
        "id": next_id(), "guid": delivery.id, "delivered_at": now(), "redelivery": false, "duration": 0.1,
        "status": status, "status_code": code, "event": delivery.event, "action": delivery.payload["action"],
        "installation_id": null, "repository_id": delivery.payload["repository"]["id"],
    }))
}

impl RepoState {
    fn ping(&mut self, hook: &Hook) {
        let payload = json!({ "zen": "Hello.", "hook_id": hook.id, "hook": self.hook_json(hook) });
        self.announce("ping", OWNER, payload);
    }

    fn hook_json(&self, hook: &Hook) -> Value {
        let url = format!("{}/hooks/{}", self.url(), hook.id);
        json!({
            "type": "Repository", "id": hook.id, "name": "web", "active": true, "events": hook.events,
            "config": { "url": hook.url, "content_type": "json", "secret": "********" },
            "url": url, "test_url": format!("{url}/test"), "ping_url": format!("{url}/pings"),
            "created_at": self.created_at, "updated_at": self.created_at,
            "last_response": { "code": null, "status": "unused", "message": null },
        })
    }
}
