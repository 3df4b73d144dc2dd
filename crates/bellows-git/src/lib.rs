//! Mirrors, checkouts, commits and diffs, over the `git` program (2.39 or newer).
//!
//! A [`Mirror`] holds every object of one repository, and a [`Checkout`] is a folder of files that
//! borrows them. No call reads the operator's git config, or anything that an agent can write
//! apart from the files themselves and their `.gitignore`.

mod attributes;
mod bundle;
mod checkout;
mod command;
mod commit;
mod diff;
mod error;
mod files;
mod glance;
mod history;
mod hydrate;
mod lfs;
mod local;
mod memory;
mod mirror;
mod reads;
mod refusal;
mod remote;
mod submodules;
mod throttle;
mod tree;
mod workspace;

pub use bundle::MAX_BUNDLE_BYTES;
pub use checkout::Checkout;
pub use commit::CommitRequest;
pub use diff::{MAX_DIFF_BYTES, MAX_DIFF_LINES};
pub use error::{GitError, Result};
pub use files::remove_tree;
pub use history::{CommitInfo, Merge};
pub use hydrate::MAX_SUBMODULE_DEPTH;
pub use local::Local;
pub use mirror::Mirror;
pub use reads::Watch;
pub use remote::{Push, Remote};
pub use tree::{EntryKind, Hit, MAX_READ_BYTES, TreeEntry};
