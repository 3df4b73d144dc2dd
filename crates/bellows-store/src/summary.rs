//! What lists and the API say of a slice. It is stored with each change to the slice.

use bellows_core::gate::Gate;
use bellows_core::ids::{Digest, SliceId, Time};
use bellows_core::plan::{Stage, Wait};
use bellows_core::run::Usage;
use bellows_core::slice::Slice;
use bellows_core::view;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::slices::repo_column;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Summary {
    #[schemars(with = "Uuid")]
    pub id: SliceId,
    /// The issue's key, such as `ALD-123`. Null for a pull request that only mentions an issue.
    pub issue: Option<String>,
    pub title: String,
    pub repo: String,
    pub pull: Option<u64>,
    /// Who opened the pull request, where that was not Bellows.
    pub author: Option<String>,
    #[schemars(with = "String")]
    pub stage: Stage,
    /// One sentence: what it is doing or waiting for.
    pub waiting_for: String,
    pub since: Time,
    pub created: Time,
    pub ended: bool,
    pub needs_person: bool,
    pub question: Option<Asked>,
    /// Whether any of its steps is queued or under way.
    pub busy: bool,
    /// Its runs that hold a worker.
    pub running: u32,
    /// Its runs that wait for a worker.
    pub queued: u32,
    /// The agents at work on it, or else its builder.
    pub agents: Vec<String>,
    /// Rounds of code review so far.
    pub rounds: usize,
    pub cost: Cost,
    /// Outages, failed steps, and writes that GitHub or Linear refused.
    pub problems: Vec<String>,
    /// It only answers a comment, or the policy is not known to want its pull request. Lists and
    /// totals leave it out.
    pub is_aside: bool,
}

/// The open gate.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Asked {
    /// Send it with the answer, so that the answer counts for this question alone.
    #[schemars(with = "String")]
    pub gate: Digest,
    pub commit: Option<String>,
    pub headline: String,
    /// What a person needs to know to answer, as Markdown.
    pub text: String,
    pub choices: Vec<Choice>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Choice {
    pub command: String,
    pub effect: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Cost {
    pub tokens: u64,
    /// Millionths of a US dollar, for the tokens that have a price.
    pub micro_usd: u64,
    /// Those of `tokens` whose CLI named no price. They are not free.
    pub unpriced_tokens: u64,
}

impl Cost {
    pub fn of(usages: impl IntoIterator<Item = Usage>) -> Self {
        usages.into_iter().fold(Self::default(), |sum, usage| {
            let unpriced = if usage.micro_usd.is_none() { usage.tokens() } else { 0 };
            Self {
                tokens: sum.tokens.saturating_add(usage.tokens()),
                micro_usd: sum.micro_usd.saturating_add(usage.micro_usd.unwrap_or(0)),
                unpriced_tokens: sum.unpriced_tokens.saturating_add(unpriced),
            }
        })
    }
}

impl std::fmt::Display for Cost {
    /// Tokens with no price are shown as tokens, never as free. No use at all is empty.
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let cents = self.micro_usd.div_ceil(10_000);
        let money = (cents > 0).then(|| format!("${}.{:02}", cents / 100, cents % 100));
        let tokens = match self.unpriced_tokens.div_ceil(1000) {
            0 => None,
            thousands @ ..10_000 => Some(format!("{thousands}k tokens")),
            thousands => Some(format!("{}M tokens", thousands / 1000)),
        };
        f.write_str(&money.into_iter().chain(tokens).collect::<Vec<_>>().join(" + "))
    }
}

impl Summary {
    pub fn of(slice: &Slice) -> Self {
        let status = &slice.status;
        let runs = || slice.attempts.iter().filter(|attempt| attempt.step.is_run());
        let at_work = runs().filter_map(|attempt| Some(attempt.step.agent()?.0));
        let builder = slice.builder().filter(|_| at_work.clone().next().is_none());
        // Work that was done, and trouble that a person could mend, are never hidden.
        let is_stuck = slice.end.is_none() && (status.gate.is_some() || !slice.setbacks.is_empty());
        Self {
            id: slice.id,
            issue: slice.brief.key.clone().filter(|_| slice.route.owns_issue()),
            title: slice.brief.title.clone(),
            repo: repo_column(&slice.route.repo),
            pull: slice.pull.as_ref().map(|pull| pull.number.0),
            author: slice.route.guest.as_ref().map(|guest| guest.author.clone()),
            stage: status.stage,
            waiting_for: status.sentence.clone(),
            since: status.since,
            created: slice.created,
            ended: slice.end.is_some(),
            needs_person: status.gate.is_some(),
            question: status.gate.as_ref().map(|gate| Asked::of(slice, gate)),
            busy: !slice.attempts.is_empty(),
            running: runs().map(|attempt| u32::from(attempt.claims > 0)).sum(),
            queued: runs().map(|attempt| u32::from(attempt.claims == 0)).sum(),
            agents: at_work.chain(builder).map(|agent| agent.name.to_string()).collect(),
            rounds: slice.rounds(),
            cost: Cost::of(slice.runs.iter().filter_map(|run| run.usage)),
            problems: problems(slice),
            is_aside: slice.is_unwelcomed() && slice.runs.is_empty() && !is_stuck,
        }
    }

    /// What people call it: its issue, or else its pull request, or else the end of its id.
    pub fn name(&self) -> String {
        let pull = || self.pull.map(|number| format!("#{number}"));
        let id = || format!("{:08x}", self.id.0.as_u128() as u32);
        self.issue.clone().or_else(pull).unwrap_or_else(id)
    }
}

impl Asked {
    fn of(slice: &Slice, gate: &Gate) -> Self {
        let choice = |choice: view::Choice| Choice {
            command: choice.command.into(),
            effect: choice.effect.into(),
        };
        Self {
            gate: gate.key.clone(),
            commit: gate.commit.as_ref().map(ToString::to_string),
            headline: view::headline(gate),
            text: view::question_text(slice, gate),
            choices: view::choices(slice, gate).into_iter().map(choice).collect(),
        }
    }
}

fn problems(slice: &Slice) -> Vec<String> {
    // A vendor's outage is told once for all slices, and an ended slice tries nothing again.
    let is_current = !matches!(slice.status.wait, Wait::Vendor(..))
        && (slice.end.is_none() || !slice.is_at_rest());
    let setbacks = slice.setbacks.iter().filter(|_| is_current);
    let refusals = slice.shown.iter().filter_map(|shown| {
        Some(format!("{:?} refused a write: {}", shown.service, shown.refused.as_ref()?.why))
    });
    let mut problems: Vec<_> = (setbacks.map(|setback| setback.latest.message.clone()))
        .chain(refusals)
        .map(|problem| bellows_core::text::shorten(&problem, 400).into_owned())
        .collect();
    problems.sort();
    problems.dedup();
    problems
}
