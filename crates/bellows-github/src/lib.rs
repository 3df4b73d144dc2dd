//! GitHub's webhooks and API, in the core's terms.
//!
//! Nothing here waits out a fault. Every write is safe to repeat, and every error says whether to.

mod app;
mod cache;
mod check_runs;
mod ci;
mod client;
mod comments;
mod deployments;
mod failures;
mod hooks;
mod manifest;
mod merge;
mod permissions;
mod preview;
mod pulls;
mod reply;
mod repo;
mod requests;
mod reviews;
mod rules;
mod settings;
mod sign_in;
pub mod webhook;
mod wire;

pub use client::{Client, Credential};
pub use comments::{InlineComment, is_own};
pub use deployments::Deployment;
pub use hooks::{Hook, HookDelivery, HookId};
pub use manifest::{NewApp, app_manifest, convert_manifest, manifest_form_url};
pub use merge::{Enqueued, Merge};
pub use permissions::{Need, Permissions};
pub use pulls::PullDetails;
pub use repo::{MergeMethod, Repo, RepoId, RepoInfo};
pub use reviews::{HumanReview, ReviewState};
pub use rules::BranchRules;
pub use settings::Settings;
pub use sign_in::SignIn;

/// The name of the commit status, or the App's check run, that Bellows sets.
const STATUS_CONTEXT: &str = "bellows";
