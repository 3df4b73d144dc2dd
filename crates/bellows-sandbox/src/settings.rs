//! What the operator types in `bellows.toml`.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::hosts::HostPattern;

/// The `sandbox` setting.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Choice {
    /// The strongest back end that proves itself on this machine; never `None`.
    #[default]
    Auto,
    Bubblewrap,
    Landlock,
    /// Runs are supervised and not confined.
    None,
}

/// The `[access]` table: what every run gets beyond the default.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Grants {
    pub read: Vec<PathBuf>,
    pub write: Vec<PathBuf>,
    /// Variables to pass on from Bellows' environment. None may start with `BELLOWS_`.
    pub env: Vec<String>,
    /// Where set, the only public hosts that a run may reach.
    pub allow_hosts: Option<Vec<HostPattern>>,
    /// Hosts on this machine's loopback or in a private range that a run may reach.
    pub private_hosts: Vec<HostPattern>,
}
