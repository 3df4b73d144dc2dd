//! Reads a failed fetch or push: whether to try again, or to ask a person.

use bellows_core::outside::ServiceError;
use secrecy::ExposeSecret;

use crate::command::{Output, text};
use crate::glance::Door;
use crate::throttle::DEFAULT_PAUSE;
use crate::{GitError, Remote};

/// What git says when asking again will not help.
const REFUSALS: &[&str] = &[
    "Authentication failed",
    "could not read Username",
    "returned error: 401",
    "returned error: 403",
    "returned error: 413",
    "not found",
    "not allowed",
    "not our ref",
    "does not appear to be a git repository",
    "mismatched algorithms",
    "[remote rejected]",
];

/// What a host says when its refusal will pass.
const HICCUPS: &[&str] = &["Internal Server Error", "cannot lock ref"];

impl Remote {
    pub(crate) async fn error(&self, service: &str, output: &Output) -> GitError {
        let mut said = format!("{}\n{}", output.stderr, text(&output.stdout)).trim().to_owned();
        if let Some(token) = &self.token {
            said = said.replace(token.expose_secret(), "[token]");
        }
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| said.contains(phrase));
        let refused = |why: &str| ServiceError::Refused(format!("{why}\n{said}")).into();
        let unavailable = |retry_after| {
            let message = format!("the git remote is unavailable: {said}");
            ServiceError::Unavailable { message, retry_after }.into()
        };

        if says(&["`workflow` scope", "`workflows` permission"]) {
            return refused(
                "the token may not push workflow files: give a GitHub App or a fine-grained token \
                 the \"Workflows: write\" permission, or a classic token the `workflow` scope",
            );
        }
        if says(&["branch is currently checked out"]) {
            return refused(
                "the branch is checked out, so Bellows will not move it: switch to another branch",
            );
        }
        let is_limit = says(&["returned error: 429", "rate limit"]);
        if is_limit || says(&["returned error: 403"]) {
            match self.knock(service).await {
                Door::Throttled(pause) => return unavailable(Some(pause)),
                _ if is_limit => return unavailable(Some(DEFAULT_PAUSE)),
                // The host gave no reason, and has already changed its mind. An empty request says
                // nothing of one that was turned away for what it held.
                Door::Open if !says(&["remote: ", "RPC failed"]) => return unavailable(None),
                Door::Open | Door::Shut => {}
            }
        }
        if says(REFUSALS) && !says(HICCUPS) {
            refused("the git remote refused")
        } else {
            unavailable(None)
        }
    }
}
