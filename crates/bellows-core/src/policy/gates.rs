//! What needs a person's word before it is built or pushed.

use serde::{Deserialize, Serialize};

use super::Policy;
use crate::world::same_name;

/// The gate on a line that holds a key's shape and opts out. No policy can switch it off.
pub(crate) const SECRET_OPT_OUT_GATE: &str = "secret_opt_out";

/// A gate that applies when any one of its paths, labels or patterns matches.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct GateRule {
    pub name: String,
    /// In gitignore syntax.
    pub paths: Vec<String>,
    pub labels: Vec<String>,
    /// Regular expressions.
    pub added_lines: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DefaultGate {
    EnvFiles,
    CiWorkflows,
    AgentSettings,
    Codeowners,
    VerifyScripts,
    DestructiveSql,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct LabelMatch {
    pub gate: String,
    /// As the issue spells it.
    pub label: String,
}

impl DefaultGate {
    pub const ALL: [Self; 6] = [
        Self::EnvFiles,
        Self::CiWorkflows,
        Self::AgentSettings,
        Self::Codeowners,
        Self::VerifyScripts,
        Self::DestructiveSql,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::EnvFiles => "env_files",
            Self::CiWorkflows => "ci_workflows",
            Self::AgentSettings => "agent_settings",
            Self::Codeowners => "codeowners",
            Self::VerifyScripts => "verify_scripts",
            Self::DestructiveSql => "destructive_sql",
        }
    }
}

impl Policy {
    /// Each gate that one of these labels opens, once, in the policy's order.
    pub(crate) fn label_gates(&self, labels: &[String]) -> Vec<LabelMatch> {
        let opened = |gate: &GateRule| {
            let is_guarded = |label: &&String| gate.labels.iter().any(|it| same_name(it, label));
            let label = labels.iter().find(is_guarded)?;
            Some(LabelMatch { gate: gate.name.clone(), label: label.clone() })
        };
        self.gates.iter().filter_map(opened).collect()
    }
}
