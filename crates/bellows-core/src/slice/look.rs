//! When a slice last read GitHub and Linear.

use serde::{Deserialize, Serialize};

use super::Slice;
use crate::ids::{Seq, Time};
use crate::outside::Service;
use crate::world::{Limits, after};

/// How fresh Bellows' knowledge of one service is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Look {
    /// The latest reason to think that something changed.
    pub hinted: Seq,
    /// When the latest finished reading began.
    pub seen: Seq,
    /// When the latest failed reading began.
    pub missed: Seq,
    pub at: Time,
    /// When the comments were last searched for commands whose webhooks were lost.
    #[serde(default)]
    pub swept: Time,
}

impl Look {
    /// Whether a reading that begins now searches the comments too. A stream of hints puts off the
    /// poll, and must not put off that.
    pub fn sweeps(&self, now: Time, limits: &Limits) -> bool {
        self.hinted <= self.seen
            || self.at == Time::default()
            || after(self.swept, limits.poll_interval) <= now
    }
}

impl Slice {
    pub fn look(&self, service: Service) -> Look {
        self.looks.get(&service).copied().unwrap_or_default()
    }

    /// The services that this slice has something on.
    pub fn services(&self) -> impl Iterator<Item = Service> {
        let github = self.pull.as_ref().map(|_| Service::GitHub);
        github.into_iter().chain(self.issue.as_ref().map(|_| Service::Linear))
    }
}
