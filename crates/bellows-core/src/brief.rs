//! What a slice is asked to do.

use serde::{Deserialize, Serialize};

use crate::ids::{AgentName, Digest};
use crate::outside::Issue;
use crate::text::{self, BriefText};
use crate::world::same_name;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Brief {
    /// `ALD-123`, where there is an issue.
    pub key: Option<String>,
    pub title: String,
    /// The description as written.
    pub text: String,
    /// What its author says of a pull request that someone else opened.
    pub pull_body: Option<String>,
    pub labels: Vec<String>,
    pub read: BriefText,
    /// Of the criteria alone. Evidence names it, so editing them voids that evidence.
    pub digest: Digest,
}

impl Brief {
    pub fn of_issue(issue: &Issue, builders: &[AgentName]) -> Self {
        let mut brief = Self::new(&issue.title, &issue.description, builders);
        let labelled = || issue.labels.iter().find_map(|label| builder_in(label, builders));
        brief.read.builder = brief.read.builder.or_else(labelled);
        Self { key: Some(issue.key.clone()), labels: issue.labels.clone(), ..brief }
    }

    pub fn new(title: &str, text: &str, builders: &[AgentName]) -> Self {
        let read = text::read_brief(text, builders);
        Self {
            key: None,
            title: text::single_spaced(title),
            text: text.trim_start_matches('\u{feff}').replace("\r\n", "\n"),
            pull_body: None,
            labels: Vec::new(),
            digest: Digest::of(&read.details),
            read,
        }
    }

    /// The title, after the issue's key where there is one.
    pub fn heading(&self) -> String {
        match &self.key {
            Some(key) => format!("{key}: {}", self.title),
            None => self.title.clone(),
        }
    }

    /// The criteria with their numbers: 1 is AC-1.
    pub fn criteria(&self) -> impl Iterator<Item = (u32, &str)> {
        (1..).zip(self.read.criteria.iter().map(String::as_str))
    }
}

/// Reads `flint`, `builder: flint` and `builder/flint`.
fn builder_in(label: &str, builders: &[AgentName]) -> Option<AgentName> {
    let label = label.trim().to_lowercase();
    let name = label.trim_prefix("builder");
    let name = name.trim_start_matches([':', '/', '-', ' ']);
    let is_named =
        |builder: &&AgentName| [name, &label].iter().any(|it| same_name(it, builder.as_str()));
    builders.iter().find(is_named).cloned()
}
