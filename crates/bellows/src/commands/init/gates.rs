//! A draft policy from `.claude/gates.json`. That file has no schema, so only lists of paths and of
//! labels are taken, and all else is shown to a person.

use anyhow::{Context, Result};
use bellows_core::policy::{GATES_JSON, Policy};
use serde_json::Value;

pub struct Draft {
    pub policy: String,
    pub untranslated: Vec<String>,
}

pub fn draft(json: &str) -> Result<Draft> {
    let json = serde_json::from_str(json.trim_start_matches('\u{feff}')).context(GATES_JSON)?;
    let policy = format!("# Drafted from {GATES_JSON}. Its maxReviewRounds still applies.\n");
    let mut draft = Draft { policy, untranslated: Vec::new() };
    draft.visit("", &json);
    for entry in &draft.untranslated {
        draft.policy += &format!("\n# Not translated: {entry}");
    }
    draft.policy.push('\n');
    Ok(draft)
}

impl Draft {
    /// `place` is the keys that lead to the value, with an entry's own name for its number.
    fn visit(&mut self, place: &str, value: &Value) {
        let below = |key: &str| format!("{place}.{key}").trim_start_matches('.').to_owned();
        match value {
            Value::Object(fields) => {
                let skipped = ["$schema", "maxReviewRounds", "name", "description"];
                for (key, value) in
                    fields.iter().filter(|(key, _)| !skipped.contains(&key.as_str()))
                {
                    self.visit(&below(key), value);
                }
            }
            Value::Array(items) if items.iter().all(Value::is_object) => {
                for (number, item) in (1..).zip(items) {
                    let name = item["name"].as_str().map_or(format!("{number}"), String::from);
                    self.visit(&below(&name), item);
                }
            }
            _ => match gate(place, value).map(|gate| format!("{}\n{gate}", self.policy)) {
                Some(longer) if Policy::parse(&longer).is_ok() => self.policy = longer,
                _ => self
                    .untranslated
                    .push(format!("{place} = {value}").replace(char::is_control, " ")),
            },
        }
    }
}

fn gate(place: &str, value: &Value) -> Option<String> {
    let (whole, key) = (place.to_lowercase(), place.rsplit('.').next()?.to_lowercase());
    let has = |text: &str, words: &[&str]| words.iter().any(|word| text.contains(word));
    let kind = if has(&whole, &["allow", "ignore", "exclude", "skip", "hook"]) {
        return None;
    } else if has(&key, &["label"]) {
        "labels"
    } else if has(&key, &["path", "files", "glob", "protected"]) {
        "paths"
    } else {
        return None;
    };
    let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    let items: Vec<_> = items.iter().map(Value::as_str).collect::<Option<_>>()?;
    let (name, items) = (toml::Value::from(place), toml::Value::from(items));
    Some(format!("[[gates]]\nname = {name}\n{kind} = {items}\n"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_and_labels_become_gates_and_everything_else_is_listed() {
        let json = r#"{
            "maxReviewRounds": 3,
            "protectedPaths": ["billing/"],
            "ignorePaths": ["docs/"],
            "gates": [{ "name": "auth", "labels": "auth", "paths": ["a{"], "run": "x\ny" }]
        }"#;
        let draft = draft(json).unwrap();
        let gates = Policy::parse(&draft.policy).unwrap().gates;
        let gates: Vec<_> =
            gates.iter().map(|it| [it.paths.concat(), it.labels.concat()]).collect();
        assert_eq!(gates, [["", "auth"], ["billing/", ""]]);
        let rest = [
            r#"gates.auth.paths = ["a{"]"#,
            r#"gates.auth.run = "x\ny""#,
            r#"ignorePaths = ["docs/"]"#,
        ];
        assert_eq!(draft.untranslated, rest);
    }
}
