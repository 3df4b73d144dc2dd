//! Supervised, confined processes and their network gateway.
//!
//! An [`Access`] describes what a run may touch, and a back end renders it. Between Bellows and
//! the run's program stands the [`helper`], which ends every descendant when the program exits,
//! when Bellows asks, and when Bellows dies.

mod backend;
mod canary;
mod environment;
mod gateway;
pub mod helper;
mod hosts;
mod layout;
mod login;
mod mirrors;
mod prepared;
mod process;
mod protocol;
mod relay;
mod run;
mod sandbox;
mod scratch;
mod settings;
mod system;
mod toolchains;
mod watch;

pub use backend::InForce;
pub use hosts::HostPattern;
pub use prepared::{Prepared, SERVICE_PORT};
pub use process::Process;
pub use run::{Access, Command, Ending, Limits, Login, ModelAccess, Output, Ports, SpawnError};
pub use sandbox::{Sandbox, Setup, Unavailable};
pub use settings::{Choice, Grants};
