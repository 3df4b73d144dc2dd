//! `bellows inspect`: how Bellows reads a text.

use std::path::PathBuf;

use anyhow::{Context, Result};
use bellows_core::text;
use serde_json::Value;

use crate::exit::{Exit, bad_usage};
use crate::settings::Settings;
use crate::terminal::{print_json, say};

#[derive(clap::Args)]
pub struct Args {
    kind: Kind,
    /// [default: standard input]
    file: Option<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Kind {
    Review,
    Qa,
    Brief,
    Comment,
}

pub fn inspect(args: &Args, settings: &Settings, json: bool) -> Result<Exit> {
    let text = match args.file.as_ref().filter(|file| file.as_os_str() != "-") {
        Some(file) => std::fs::read_to_string(file).with_context(|| file.display().to_string()),
        None => std::io::read_to_string(std::io::stdin()).context("standard input"),
    };
    let kind = match args.kind {
        Kind::Review => text::Kind::Review,
        Kind::Qa => text::Kind::Qa,
        Kind::Brief => text::Kind::Brief,
        Kind::Comment => text::Kind::Comment,
    };
    let reading = text::inspect(kind, &text.map_err(bad_usage)?, &settings.crew.builders);
    if json {
        print_json(&reading)?;
        return Ok(Exit::Done);
    }
    for (name, value) in reading.as_object().into_iter().flatten() {
        match value {
            Value::Array(items) if !items.is_empty() => {
                say(&format!("{name}:"));
                items.iter().for_each(|item| say(&format!("  - {}", plain(item))));
            }
            _ => say(&format!("{name}: {}", plain(value))),
        }
    }
    Ok(Exit::Done)
}

fn plain(value: &Value) -> String {
    match value {
        Value::String(text) => text.replace(char::is_control, " "),
        Value::Object(fields) => {
            let fields = fields.iter().map(|(name, value)| format!("{name} {}", plain(value)));
            fields.collect::<Vec<_>>().join(", ")
        }
        Value::Null => "none".into(),
        Value::Array(items) if items.is_empty() => "none".into(),
        other => other.to_string(),
    }
}
