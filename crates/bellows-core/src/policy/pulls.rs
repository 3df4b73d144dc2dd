//! The `[pulls]` table: pull requests that other people open.

use serde::{Deserialize, Serialize};

use crate::ids::AgentName;
use crate::outside::Pull;
use crate::world::same_name;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a [pulls] table")]
pub struct Pulls {
    /// Who reviews a person's work. Default: the crew's first builder.
    pub reviewer: Option<AgentName>,
    pub ignore_authors: Vec<String>,
    pub ignore_labels: Vec<String>,
    pub ignore_bases: Vec<String>,
}

impl Pulls {
    pub(crate) fn leaves_out(&self, author: &str, pull: &Pull) -> bool {
        let lists =
            |names: &[String], name: &str| names.iter().any(|listed| same_name(listed, name));
        lists(&self.ignore_authors, author)
            || lists(&self.ignore_bases, pull.base.as_str())
            || pull.labels.iter().any(|label| lists(&self.ignore_labels, label))
    }
}
