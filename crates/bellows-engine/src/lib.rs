//! Runs slices: the transaction that changes one, the workers, and a file for each step.
//!
//! No rule lives here. The core decides what is wanted, and a step does one thing and reports.

mod engine;
mod fault;
mod folders;
mod inbox;
pub mod notify;
mod prompt;
mod run_log;
mod settings;
mod steps;
mod transaction;
mod upkeep;
mod workbench;
mod worker;

pub use self::engine::{Engine, Parts};
pub use self::prompt::check_template;
pub use self::settings::RepoSettings;
