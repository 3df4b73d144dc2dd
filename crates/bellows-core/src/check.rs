//! The list of checks that a commit must pass. A new check is a new entry here, and edits no rung.

use serde::{Deserialize, Serialize};

use crate::crew::{Crew, Member};
use crate::ids::CheckId;
use crate::policy::NewTests;
use crate::run::Role;
use crate::slice::Slice;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Check {
    pub id: CheckId,
    pub phase: Phase,
    pub judge: Judge,
}

/// Checks of one phase run side by side, and their findings go back together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Phase {
    Rules,
    Verify,
    Review,
    Test,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Judge {
    Diff,
    Commands(Vec<String>),
    /// Runs the change's test files against the base, where they should fail.
    NewTests {
        command: String,
        files: Vec<String>,
        blocks: bool,
    },
    Agent {
        by: Member,
        protocol: Protocol,
        prompt: Option<String>,
    },
    Ci,
}

/// What an agent's final message must hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Protocol {
    /// Findings, an answer for each criterion, and a verdict.
    CodeReview,
    /// Findings and a verdict.
    Security,
    /// Findings and a verdict, on what the policy's own prompt asks.
    Specialist,
    Qa,
}

impl Protocol {
    pub fn role(self) -> Role {
        match self {
            Self::CodeReview | Self::Specialist => Role::Review,
            Self::Security => Role::Security,
            Self::Qa => Role::Qa,
        }
    }
}

/// A way back to the builder. Each has its own cap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Loop {
    Verify,
    Review,
    Ci,
    Qa,
    Conflict,
}

impl Check {
    pub(crate) fn on_fail(&self) -> Loop {
        match (&self.judge, self.phase) {
            (Judge::Ci, _) => Loop::Ci,
            (_, Phase::Rules | Phase::Verify) => Loop::Verify,
            (_, Phase::Review) => Loop::Review,
            (_, Phase::Test) => Loop::Qa,
        }
    }

    /// Whether a person may approve its failure away. Opinions can be overruled; facts cannot.
    pub(crate) fn is_overrulable(&self) -> bool {
        self.on_fail() == Loop::Review || matches!(self.judge, Judge::NewTests { .. })
    }

    /// Whether its result survives a clean base merge that leaves the patch as it was.
    pub(crate) fn carries_over(&self) -> bool {
        matches!(self.judge, Judge::Agent { .. } | Judge::NewTests { .. })
    }

    pub fn agent(&self) -> Option<&Member> {
        match &self.judge {
            Judge::Agent { by, .. } => Some(by),
            _ => None,
        }
    }

    pub fn is(&self, wanted: Protocol) -> bool {
        matches!(self.judge, Judge::Agent { protocol, .. } if protocol == wanted)
    }
}

/// The ids in [`checks`]. Evidence is found by id, so a policy's own reviewer may take none of them.
pub(crate) const BUILT_IN_CHECKS: [&str; 7] =
    ["rules", "verify", "new-tests", "review", "security", "qa", "ci"];

/// The checks for the slice's head. Those that depend on the changed files appear once the diff
/// rules have run, which is before their phase is reached.
pub fn checks(slice: &Slice, crew: &Crew) -> Vec<Check> {
    let check = |id: &str, phase, judge| Check { id: CheckId::new(id), phase, judge };
    let agent = |by: &Member, protocol| Judge::Agent { by: by.clone(), protocol, prompt: None };
    let mut checks = vec![check("rules", Phase::Rules, Judge::Diff)];
    let (Some(policy), Some(survey)) = (slice.policy(), slice.survey()) else {
        return checks;
    };

    let commands = policy.verify_for(&survey.files).into_iter().map(String::from).collect();
    checks.push(check("verify", Phase::Verify, Judge::Commands(commands)));
    if let Some(command) = &policy.test_command
        && policy.new_tests != NewTests::Off
        && !survey.test_files.is_empty()
    {
        let judge = Judge::NewTests {
            command: command.clone(),
            files: survey.test_files.clone(),
            blocks: policy.new_tests == NewTests::Block,
        };
        checks.push(check("new-tests", Phase::Verify, judge));
    }

    if let Some(reviewer) = slice.reviewer(crew) {
        checks.push(check("review", Phase::Review, agent(reviewer, Protocol::CodeReview)));
    }
    if let Some(warden) = &crew.security {
        checks.push(check("security", Phase::Review, agent(warden, Protocol::Security)));
    }
    for extra in policy.reviewers.iter().filter(|extra| extra.concerns(&survey.files)) {
        // The first rung stops a slice whose policy names an agent that does not exist.
        checks.extend(crew.member(&extra.agent).map(|by| {
            let prompt = Some(extra.prompt.clone());
            let judge = Judge::Agent { by: by.clone(), protocol: Protocol::Specialist, prompt };
            check(extra.name.as_str(), Phase::Review, judge)
        }));
    }
    if slice.expects_ci() {
        checks.push(check("ci", Phase::Review, Judge::Ci));
    }

    if let Some(gauge) = crew.qa.as_ref().filter(|_| !slice.brief.read.criteria.is_empty()) {
        checks.push(check("qa", Phase::Test, agent(gauge, Protocol::Qa)));
    }
    checks
}

impl Slice {
    pub fn reviewer<'a>(&self, crew: &'a Crew) -> Option<&'a Member> {
        let preferred = self.policy().and_then(|policy| policy.pulls.reviewer.as_ref());
        crew.reviewer(&self.head.as_ref()?.authors, self.builder(), preferred)
    }
}
