//! A team's own prompts, from `kit/prompts/`.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;

use super::create;
use crate::terminal::say;

const KIT: &str = "kit/prompts";

/// A role, and the words that name it. `security-review` is security's, so the order matters.
const ROLES: [(&str, &[&str]); 9] = [
    ("threat", &["threat"]),
    ("security", &["security"]),
    ("qa", &["qa", "test", "tester"]),
    ("fix", &["fix", "fixes", "revise"]),
    ("review", &["review", "reviewer"]),
    ("plan", &["plan", "planner"]),
    ("scope", &["scope", "detail"]),
    ("scribe", &["scribe", "record"]),
    ("build", &["build", "builder", "implement"]),
];

pub fn import(root: &Path, folder: &str) -> Result<()> {
    let Ok(entries) = std::fs::read_dir(root.join(KIT)) else {
        return Ok(());
    };
    let files: BTreeSet<_> = entries.flatten().map(|entry| entry.path()).collect();
    let mut taken = BTreeSet::new();
    for file in files.iter().filter(|file| file.is_file()) {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        let text = std::fs::read_to_string(file).map_err(|error| error.to_string());
        match text.and_then(|text| Ok((role_of(&name, &text)?, text))) {
            Ok((role, text)) if taken.insert(role) => {
                create(&root.join(folder).join(format!("{role}.md")), &text, 0o666)?;
            }
            Ok((role, _)) => {
                say(&format!("Not imported: {KIT}/{name}: {role} has a prompt already"))
            }
            Err(why) => say(&format!("Not imported: {KIT}/{name}: {why}")),
        }
    }
    Ok(())
}

/// A template that cannot be filled in would stop every slice, so it is left where it is.
fn role_of(name: &str, text: &str) -> Result<&'static str, String> {
    let name = name.to_lowercase();
    let has_word = |word: &&str| name.split(|c: char| !c.is_alphabetic()).any(|it| it == *word);
    let (role, _) = (ROLES.iter().find(|(_, words)| words.iter().any(has_word)))
        .ok_or("its name is that of no role")?;
    bellows_engine::check_template(text).map(|()| *role)
}
