//! The GitHub and Linear stand-ins, driven over HTTP and held to the vendors' schemas.

mod checker;
#[path = "../../../../tests/support/contract/mod.rs"]
mod contract;
mod github;
mod github_faults;
mod github_merges;
mod linear;
mod support;
mod webhooks;
