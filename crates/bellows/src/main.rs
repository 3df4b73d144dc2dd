//! The `bellows` command: arguments, settings and wiring.

mod cli;
mod commands;
mod data_dir;
mod exit;
mod listen;
mod local;
mod logging;
mod secrets;
mod settings;
mod signals;
mod team;
mod terminal;
mod wiring;

use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
    bellows_sandbox::helper::run_if_requested();
    // Looked for here, so that an error in the other arguments is JSON too.
    let json = std::env::args_os().any(|argument| argument == "--json");
    let result = match cli::Cli::try_parse() {
        Err(error) if json && error.use_stderr() => Err(exit::bad_usage(error.to_string().trim())),
        parsed => parsed.unwrap_or_else(|error| error.exit()).run(),
    };
    exit::report(result, json)
}
