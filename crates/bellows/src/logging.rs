//! The log, on standard error.

use std::io::{IsTerminal, stderr};

use anyhow::{Result, bail};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::exit::bad_usage;

pub fn start(own_level: &str) -> Result<()> {
    let variable = |name| std::env::var(name).ok().filter(|value| !value.is_empty());
    let levels = variable("BELLOWS_LOG").unwrap_or_else(|| format!("error,bellows={own_level}"));
    let levels: Targets = levels
        .parse()
        .map_err(|why| bad_usage(format!("BELLOWS_LOG cannot be {levels:?}: {why}")))?;
    let lines = tracing_subscriber::fmt::layer().with_target(false).with_writer(stderr);
    let log = tracing_subscriber::registry().with(levels);
    match variable("BELLOWS_LOG_FORMAT").as_deref() {
        None | Some("text") => {
            let has_colour = stderr().is_terminal() && variable("NO_COLOR").is_none();
            log.with(lines.with_ansi(has_colour)).init();
        }
        Some("json") => log.with(lines.json().flatten_event(true).with_span_list(false)).init(),
        Some(other) => {
            bail!(bad_usage(format!("BELLOWS_LOG_FORMAT is text or json, not {other:?}")))
        }
    }
    Ok(())
}
