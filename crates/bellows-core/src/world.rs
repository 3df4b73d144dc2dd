//! What slices share: the operator's settings, vendor pauses, the merge turn and the time.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::budget::{Cap, Demand};
use crate::crew::Crew;
use crate::ids::{RepoName, Time, Vendor};
use crate::plan::Stage;
use crate::release::Release;
use crate::route::Repo;

pub struct World<'a> {
    pub house: &'a House,
    pub pauses: BTreeMap<Vendor, Pause>,
    /// Whether this slice is first in its repository's merge queue.
    pub merge_turn: bool,
    /// The slice whose failed deploy holds this repository's merge queue.
    pub failed_deploy: Option<String>,
    /// Whether a person has paused Bellows.
    pub is_paused: bool,
    pub demand: Demand,
    pub now: Time,
}

/// The operator's settings that rules depend on.
#[derive(Clone, Debug)]
pub struct House {
    pub crew: Crew,
    pub limits: Limits,
    pub states: StateNames,
    /// Where people reach the status page, without a closing slash.
    pub public_url: String,
    /// The GitHub logins that a gate asks for.
    pub owners: Vec<String>,
    /// Whether there is an outgoing webhook.
    pub notifies: bool,
    pub releases: Vec<(RepoName, Release)>,
}

impl House {
    pub fn release(&self, repo: &Repo) -> Release {
        let found =
            self.releases.iter().find(|(name, _)| same_name(name.as_str(), &repo.to_string()));
        found.map(|(_, release)| release.clone()).unwrap_or_default()
    }
}

/// The `[limits]` table.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    /// Agent runs for one slice, before a person is asked.
    pub runs_per_slice: usize,
    /// Tokens and money for one run, for one slice, and for all slices on one day in UTC.
    pub run: Cap,
    pub slice: Cap,
    pub day: Cap,
    /// Runs at once, over all machines.
    pub parallel_per_vendor: BTreeMap<Vendor, NonZeroUsize>,
    pub parallel_per_repo: Option<NonZeroUsize>,
    /// How long a person's second `approve` on one commit counts as a repeat.
    #[serde(with = "humantime_serde")]
    pub repeat_window: Duration,
    /// The first wait after an outage. It doubles, up to ten minutes.
    #[serde(with = "humantime_serde")]
    pub retry_delay: Duration,
    #[serde(with = "humantime_serde")]
    pub ci_timeout: Duration,
    /// How often GitHub and Linear are read when no webhook comes.
    #[serde(with = "humantime_serde")]
    pub poll_interval: Duration,
    /// How long someone else's push, or green CI, must stay as it is before it counts.
    #[serde(with = "humantime_serde")]
    pub settle: Duration,
    /// How long a gate waits before its one reminder.
    #[serde(with = "humantime_serde")]
    pub remind_after: Duration,
    /// How long a worker may be silent before another takes its jobs. Keep it above a routine
    /// restart of Postgres, or jobs that are alive start a second time.
    #[serde(with = "humantime_serde")]
    pub takeover_after: Duration,
    /// How long work in hand may go on after SIGTERM.
    #[serde(with = "humantime_serde")]
    pub shutdown_grace: Duration,
    /// With fewer megabytes free in the data folder, work waits.
    pub min_free_mb: u64,
    /// How many checkouts each machine keeps ready for each repository, with `setup` done.
    pub spare_checkouts: usize,
    #[serde(with = "humantime_serde")]
    pub keep_deliveries: Duration,
    /// How long prompts, logs and QA's files outlast their slice.
    #[serde(with = "humantime_serde")]
    pub keep_logs: Duration,
    /// How long a slice that only waits keeps its worktrees and sessions.
    #[serde(with = "humantime_serde")]
    pub keep_worktrees: Duration,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            runs_per_slice: 30,
            run: Cap::default(),
            slice: Cap::default(),
            day: Cap::default(),
            parallel_per_vendor: BTreeMap::new(),
            parallel_per_repo: None,
            repeat_window: Duration::from_secs(120),
            retry_delay: Duration::from_secs(2),
            ci_timeout: Duration::from_secs(3600),
            poll_interval: Duration::from_secs(300),
            settle: Duration::from_secs(5),
            remind_after: Duration::from_hours(12),
            takeover_after: Duration::from_secs(30),
            shutdown_grace: Duration::from_secs(30),
            min_free_mb: 100,
            spare_checkouts: 5,
            keep_deliveries: Duration::from_hours(14 * 24),
            keep_logs: Duration::from_hours(30 * 24),
            keep_worktrees: Duration::from_hours(14 * 24),
        }
    }
}

impl Limits {
    /// The wait after this many failures in a row.
    pub fn back_off(&self, failures: u32) -> Duration {
        let doubled = self.retry_delay.saturating_mul(1 << failures.saturating_sub(1).min(20));
        doubled.min(Duration::from_secs(600))
    }
}

/// `time + wait`. A wait of over a century, which only a setting can ask for, is cut to that.
pub fn after(time: Time, wait: Duration) -> Time {
    time + wait.min(Duration::from_hours(100 * 365 * 24))
}

/// The `[states]` table: what a team calls each Linear state. Letter case does not matter.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct StateNames {
    pub idea: String,
    pub detailed: String,
    pub in_progress: String,
    pub in_test: String,
    pub ready_to_deploy: String,
    pub deployed: String,
}

impl Default for StateNames {
    fn default() -> Self {
        Self {
            idea: "Idea".into(),
            detailed: "Detailed".into(),
            in_progress: "In Progress".into(),
            in_test: "In Test".into(),
            ready_to_deploy: "Ready to Deploy".into(),
            deployed: "Deployed".into(),
        }
    }
}

impl StateNames {
    /// Where an issue belongs at this stage. `None` leaves it where people put it.
    pub fn at(&self, stage: Stage) -> Option<&str> {
        match stage {
            Stage::Building | Stage::Verifying | Stage::Reviewing => Some(&self.in_progress),
            Stage::Testing => Some(&self.in_test),
            Stage::ReadyToDeploy | Stage::Merging | Stage::Deploying => Some(&self.ready_to_deploy),
            Stage::Deployed => Some(&self.deployed),
            Stage::Starting | Stage::Done | Stage::Cancelled => None,
        }
    }

    pub fn is_detailed(&self, state: &str) -> bool {
        same_name(state, &self.detailed)
    }

    /// Whether a slice passes through this state, whatever type the team gave it.
    pub(crate) fn is_on_the_way(&self, state: &str) -> bool {
        let Self { idea: _, detailed, in_progress, in_test, ready_to_deploy, deployed } = self;
        [detailed, in_progress, in_test, ready_to_deploy, deployed]
            .iter()
            .any(|name| same_name(state, name))
    }
}

pub fn same_name(one: &str, other: &str) -> bool {
    one.trim().to_lowercase() == other.trim().to_lowercase()
}

/// A vendor that is out of quota, down or logged out. No slice uses it until `until`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pause {
    pub why: String,
    pub since: Time,
    pub until: Time,
    pub probes: u32,
}

impl Pause {
    pub fn after(
        earlier: Option<&Self>,
        why: &str,
        resets_at: Option<Time>,
        limits: &Limits,
        now: Time,
    ) -> Self {
        // A pause that ran out long ago says nothing about this outage.
        let earlier = earlier.filter(|pause| now < after(pause.until, Duration::from_secs(3600)));
        let probes = earlier.map_or(1, |pause| pause.probes.saturating_add(1));
        let next_probe = after(now, limits.back_off(probes));
        Self {
            why: why.to_owned(),
            since: earlier.map_or(now, |pause| pause.since),
            until: resets_at.map_or(next_probe, |reset| reset.max(next_probe)),
            probes,
        }
    }
}

impl World<'_> {
    pub fn pause(&self, vendor: &Vendor) -> Option<&Pause> {
        self.pauses.get(vendor).filter(|pause| pause.until > self.now)
    }

    /// The day's cap in words, if it is used up.
    pub(crate) fn spent_day(&self) -> Option<String> {
        self.house.limits.day.reached_by(self.demand.spent_today)
    }
}
