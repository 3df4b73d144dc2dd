//! Which gates a change runs into.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{Protected, SurveyInput, both_paths, files, policy_patterns, reach, sql};
use crate::diff::{Diff, FileDiff, Line};
use crate::ids::Digest;
use crate::policy::{DefaultGate, GateRule, PathSet, without_bom};

const ENV_FILES: [&str; 6] =
    [".env*", "!.env*example*", "!.env*sample*", "!.env*template*", "!.env*.tpl", "!.env*.dist"];
const CI_WORKFLOWS: [&str; 9] = [
    ".github/workflows/",
    ".github/actions/",
    ".gitlab-ci.yml",
    ".circleci/",
    ".buildkite/",
    ".travis.yml",
    "azure-pipelines.yml",
    "bitbucket-pipelines.yml",
    "Jenkinsfile",
];
// With no closing slash, so that a symbolic link of that name counts too.
const AGENT_SETTINGS: [&str; 3] = [".bellows", ".claude", ".codex"];
const CODEOWNERS: [&str; 3] = ["/CODEOWNERS", "/.github/CODEOWNERS", "/docs/CODEOWNERS"];

/// What one gate matched, by file.
#[derive(Default)]
pub(super) struct Matches(BTreeMap<String, Vec<Digest>>);

impl Matches {
    pub fn add(&mut self, path: &str, pieces: impl IntoIterator<Item = impl Serialize>) {
        for piece in pieces {
            self.0.entry(path.to_owned()).or_default().push(Digest::of(&piece));
        }
    }

    /// Adds the whole change to each file whose old or new path is `guarded`.
    fn add_files(&mut self, diff: &Diff, guarded: impl Fn(&str) -> bool) {
        for file in &diff.files {
            let paths = both_paths(file);
            if paths.into_iter().any(&guarded) {
                let change = Digest::of(&(&file.change, texts(&file.added), texts(&file.removed)));
                paths.into_iter().for_each(|path| self.add(path, [&change]));
            }
        }
    }

    fn add_paths(&mut self, diff: &Diff, patterns: &[impl AsRef<str>]) {
        let paths = PathSet::new(patterns);
        self.add_files(diff, |path| paths.contains(path));
    }

    pub fn into_gate(self, gate: &str) -> Option<Protected> {
        (!self.0.is_empty()).then(|| Protected {
            gate: gate.to_owned(),
            about: Digest::of(&(gate, &self.0)),
            files: self.0.into_keys().collect(),
        })
    }
}

pub(super) fn protected(input: &SurveyInput) -> Vec<Protected> {
    let built_in = (input.policy.default_gates.iter())
        .map(|gate| default_gate(*gate, input).into_gate(gate.name()));
    let own =
        (input.policy.gates.iter()).map(|gate| own_gate(gate, input.diff).into_gate(&gate.name));
    built_in.chain(own).flatten().collect()
}

fn default_gate(gate: DefaultGate, input: &SurveyInput) -> Matches {
    let diff = input.diff;
    let mut matches = Matches::default();
    match gate {
        DefaultGate::EnvFiles => matches.add_paths(diff, &ENV_FILES),
        DefaultGate::CiWorkflows => matches.add_paths(diff, &CI_WORKFLOWS),
        DefaultGate::Codeowners => matches.add_paths(diff, &CODEOWNERS),
        DefaultGate::AgentSettings => {
            let settings = PathSet::new(AGENT_SETTINGS);
            let prompts = input.policy.prompts.to_lowercase();
            matches.add_files(diff, |path| {
                settings.contains(path) || files::is_within(&path.to_lowercase(), &prompts)
            });
        }
        DefaultGate::VerifyScripts => {
            let reached = reach::of(input);
            matches.add_files(diff, |path| reached.files.contains(path));
            for (package, entries) in reached.changed_entries {
                matches.add(&package, entries);
            }
        }
        DefaultGate::DestructiveSql => {
            for file in &diff.files {
                matches.add(&file.path, sql::destructive(file));
            }
        }
    }
    matches
}

fn own_gate(gate: &GateRule, diff: &Diff) -> Matches {
    let mut matches = Matches::default();
    matches.add_paths(diff, &gate.paths);
    let patterns = policy_patterns(&gate.added_lines);
    for FileDiff { path, added, .. } in &diff.files {
        let lines = added.iter().map(|line| without_bom(&line.text));
        matches.add(path, lines.filter(|text| patterns.iter().any(|it| it.is_match(text))));
    }
    matches
}

fn texts(lines: &[Line]) -> Vec<&str> {
    lines.iter().map(|line| line.text.as_str()).collect()
}
