//! A repository's own settings: `.bellows/policy.toml`, and what is detected where it is silent.

mod detect;
mod file;
mod gates;
mod inputs;
mod legacy;
mod paths;
mod placeholders;
mod pulls;
mod source;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::ids::{AgentName, CheckId};
use file::PolicyFile;
pub(crate) use gates::SECRET_OPT_OUT_GATE;
pub use gates::{DefaultGate, GateRule};
pub use inputs::{PathChange, PathChangeKind, Reads};
pub use legacy::GATES_JSON;
pub(crate) use paths::PathSet;
pub use placeholders::{PlaceholderKind, Placeholders};
pub use pulls::Pulls;
pub use source::PolicyError;

pub const POLICY_FILE: &str = ".bellows/policy.toml";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Policy {
    /// Shell lines that prepare a checkout.
    pub setup: Vec<String>,
    /// More paths that `setup` depends on than it is seen to read, in gitignore syntax.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub setup_inputs: Vec<String>,
    pub verify: Vec<VerifyCommand>,
    /// The command that runs the project's tests.
    pub test_command: Option<String>,
    pub env: BTreeMap<String, String>,
    pub services: Vec<TestService>,
    pub command_timeout: Duration,
    pub max_review_rounds: u32,
    /// The folder of prompt templates, with no slash at either end.
    pub prompts: String,
    pub plan: bool,
    pub new_tests: NewTests,
    pub reviewers: Vec<ExtraReviewer>,
    pub preview: Option<Preview>,
    pub pulls: Pulls,
    /// The repository's own gates.
    pub gates: Vec<GateRule>,
    /// The built-in gates that are left on.
    pub default_gates: Vec<DefaultGate>,
    pub placeholders: Placeholders,
    /// Files that should change together.
    pub pairs: Vec<[String; 2]>,
    /// The entries of `.claude/gates.json`, where the repository has that file and no policy.
    pub legacy_gates: Option<Vec<String>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct VerifyCommand {
    pub run: String,
    /// In gitignore syntax. Empty means every change.
    pub paths: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TestService {
    Postgres,
}

/// What to do when a change's new tests pass on the base commit too.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum NewTests {
    Off,
    #[default]
    Report,
    Block,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ExtraReviewer {
    pub name: CheckId,
    pub agent: AgentName,
    /// A file name in the prompts folder.
    pub prompt: String,
    /// In gitignore syntax. Empty means every change.
    pub paths: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Preview {
    pub source: PreviewSource,
    pub timeout: Duration,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PreviewSource {
    Deployment,
    Status {
        context: String,
    },
    Comment {
        author: String,
    },
    /// With `{pr}`, `{branch}`, `{sha}` and `{short_sha}` to fill in.
    Url {
        template: String,
    },
}

/// What [`Policy::load`] needs to know of the base commit.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct BaseFiles {
    /// Every file at the base commit.
    pub paths: BTreeSet<String>,
    /// The files that [`Policy::files_to_read`] names.
    pub contents: BTreeMap<String, String>,
}

impl BaseFiles {
    fn has(&self, path: &str) -> bool {
        self.paths.contains(path) || self.contents.contains_key(path)
    }

    fn text(&self, path: &str) -> Option<&str> {
        self.contents.get(path).map(|text| without_bom(text))
    }
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            setup: Vec::new(),
            setup_inputs: Vec::new(),
            verify: Vec::new(),
            test_command: None,
            env: BTreeMap::new(),
            services: Vec::new(),
            command_timeout: Duration::from_mins(30),
            max_review_rounds: 2,
            prompts: ".bellows/prompts".into(),
            plan: false,
            new_tests: NewTests::default(),
            reviewers: Vec::new(),
            preview: None,
            pulls: Pulls::default(),
            gates: Vec::new(),
            default_gates: DefaultGate::ALL.to_vec(),
            placeholders: Placeholders::default(),
            pairs: vec![["CLAUDE.md".into(), "AGENTS.md".into()]],
            legacy_gates: None,
        }
    }
}

impl Policy {
    /// Reads a policy file by itself, with nothing detected.
    pub fn parse(text: &str) -> Result<Self, PolicyError> {
        PolicyFile::apply(without_bom(text), Self::default())
    }

    /// Which files [`Policy::load`] needs the contents of.
    pub fn files_to_read(paths: &BTreeSet<String>) -> Vec<String> {
        [POLICY_FILE, GATES_JSON, detect::PACKAGE_JSON]
            .into_iter()
            .filter(|path| paths.contains(*path))
            .map(String::from)
            .collect()
    }

    /// The policy of a base commit: its policy file, over what its other files imply.
    pub fn load(files: &BaseFiles) -> Result<Self, PolicyError> {
        let detected = detect::commands(files);
        let legacy = legacy::read(files);
        let defaults = Self::default();
        let implied = Self {
            setup: detected.setup,
            test_command: detect::test_command(&detected.verify),
            verify: detected.verify,
            max_review_rounds: legacy
                .as_ref()
                .and_then(|legacy| legacy.max_review_rounds)
                .unwrap_or(defaults.max_review_rounds),
            ..defaults
        };
        match files.text(POLICY_FILE) {
            Some(text) => PolicyFile::apply(text, implied),
            None if files.has(POLICY_FILE) => Err(PolicyError::unreadable()),
            None => Ok(Self { legacy_gates: legacy.map(|legacy| legacy.entries), ..implied }),
        }
    }

    /// The verify commands that a change to these paths calls for, in order.
    pub(crate) fn verify_for(&self, changed: &[String]) -> Vec<&str> {
        self.verify
            .iter()
            .filter(|command| applies(&command.paths, changed))
            .map(|command| command.run.as_str())
            .collect()
    }
}

impl VerifyCommand {
    fn always(run: impl Into<String>) -> Self {
        Self { run: run.into(), paths: Vec::new() }
    }
}

impl ExtraReviewer {
    pub(crate) fn concerns(&self, changed: &[String]) -> bool {
        applies(&self.paths, changed)
    }
}

fn applies(patterns: &[String], changed: &[String]) -> bool {
    let paths = PathSet::new(patterns);
    patterns.is_empty() || changed.iter().any(|path| paths.contains(path))
}

pub(crate) fn without_bom(text: &str) -> &str {
    text.trim_prefix('\u{feff}')
}
