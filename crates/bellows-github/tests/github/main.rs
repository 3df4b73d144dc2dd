#[path = "../../../../tests/support/contract/mod.rs"]
mod contract;

mod app;
mod ci;
mod comments;
mod failures;
mod git;
mod landing;
mod manners;
mod others;
mod pulls;
mod replies;
mod set_up;
mod webhooks;
mod world;
