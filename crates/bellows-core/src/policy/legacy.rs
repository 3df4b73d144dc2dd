//! `.claude/gates.json`, which teams have from running agents by hand. It has no schema.

use serde_json::Value;

use super::BaseFiles;
use crate::text::single_spaced;

pub const GATES_JSON: &str = ".claude/gates.json";
const MAX_ENTRIES: usize = 30;
const MAX_ENTRY_CHARS: usize = 200;

pub(super) struct Legacy {
    pub max_review_rounds: Option<u32>,
    /// Lines for a person to read.
    pub entries: Vec<String>,
}

pub(super) fn read(files: &BaseFiles) -> Option<Legacy> {
    let parsed = || serde_json::from_str::<Value>(files.text(GATES_JSON).unwrap_or_default());
    files.has(GATES_JSON).then(|| match parsed() {
        Ok(json) => Legacy { max_review_rounds: max_review_rounds(&json), entries: entries(&json) },
        Err(error) => Legacy {
            max_review_rounds: None,
            entries: vec![format!("the file is unreadable: {error}")],
        },
    })
}

fn max_review_rounds(json: &Value) -> Option<u32> {
    let fields = json.as_object()?;
    match fields.get("maxReviewRounds") {
        Some(rounds) => in_words(rounds).parse().ok().filter(|&rounds| rounds >= 1),
        None => fields.values().find_map(max_review_rounds),
    }
}

fn entries(json: &Value) -> Vec<String> {
    let mut entries: Vec<_> = match json {
        Value::Object(fields) => fields
            .iter()
            .filter(|(key, _)| *key != "$schema")
            .flat_map(|(key, value)| {
                let items = items(value).into_iter();
                items.map(move |item| format!("{key}: {item}"))
            })
            .collect(),
        other => items(other),
    };
    if entries.len() > MAX_ENTRIES {
        let more = entries.split_off(MAX_ENTRIES).len();
        entries.push(format!("and {more} more"));
    }
    entries.iter().map(|entry| one_short_line(entry)).collect()
}

fn items(value: &Value) -> Vec<String> {
    match value {
        Value::Array(items) => items.iter().map(in_words).collect(),
        Value::Object(fields) => {
            fields.iter().map(|(key, value)| format!("{key}: {}", in_words(value))).collect()
        }
        other => vec![in_words(other)],
    }
}

fn in_words(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(_) => items(value).join(", "),
        Value::Object(_) => items(value).join("; "),
        other => other.to_string(),
    }
}

fn one_short_line(text: &str) -> String {
    let line = single_spaced(text);
    match line.char_indices().nth(MAX_ENTRY_CHARS) {
        Some((cut, _)) => format!("{}…", &line[..cut]),
        None => line,
    }
}
