//! Runs an agent in a checkout, and sorts its outcome.

use std::sync::atomic::Ordering;

use bellows_agents::{Agent, Failure as Stumble, Outcome as Ended, Progress, Report, Request};
use bellows_core::crew::Member;
use bellows_core::ids::SessionId;
use bellows_core::route::Standing;
use bellows_core::run::Role;
use bellows_core::step::{Failure, FailureKind};

use super::Work;
use crate::fault::{Fallible, Fault};
use crate::prompt::{self, Prompt};
use crate::workbench::{Purpose, Site};

impl Work<'_> {
    /// Returns the agent's final message, redacted.
    pub(super) async fn run_agent(
        &self,
        by: &Member,
        site: &Site,
        mut prompt: Prompt,
    ) -> Fallible<String> {
        let engine = self.engine;
        let agent = (engine.agents.get(&by.name).filter(|agent| agent.vendor == by.vendor))
            .ok_or_else(|| Fault::refused(format!("the crew no longer has {by}")))?;
        if agent.exposes_credential() && self.slice.route.standing() == Standing::Fork {
            let name = &by.name;
            return Err(Fault::refused(format!(
                "a fork's code could read {name}'s login or key. Forks need a claude or codex agent with api_key_env"
            )));
        }
        let is_builder = matches!(prompt.role, Role::Build | Role::Fix);
        let session = self.slice.session.as_ref().filter(|session| is_builder && session.of == *by);
        let resumed = match session {
            Some(session) => {
                Some(self.converse(agent, by, site, prompt.clone(), Some(&session.id)).await?)
            }
            None => None,
        };
        let report = match resumed {
            // The session is on another machine, or was cleared away. That costs no try.
            None | Some(Report { outcome: Ended::Failed { why: Stumble::BadSession, .. }, .. }) => {
                if is_builder {
                    self.add_summary(&mut prompt, site).await?;
                }
                self.converse(agent, by, site, prompt, None).await?
            }
            Some(report) => report,
        };
        self.has_run_agent.store(true, Ordering::Relaxed);
        if let Some(total) = report.usage {
            self.total.get_or_init(|| total);
        }

        let (kind, message) = match report.outcome {
            Ended::Finished(message) => {
                return Ok(engine.redact(&message));
            }
            Ended::Unavailable { message, resets_at, .. } => {
                (FailureKind::VendorDown { resets_at }, message)
            }
            Ended::Failed { why: Stumble::ContextFull | Stumble::BadSession, message } => {
                (FailureKind::SessionLost, message)
            }
            Ended::Failed { message, .. } => (FailureKind::Crashed, message),
            Ended::Misconfigured(message) => (FailureKind::Refused, message),
        };
        Err(Fault(Failure::new(kind, message)))
    }

    /// One process of the agent, which is ended if it reaches the cap for a run.
    async fn converse(
        &self,
        agent: &Agent,
        by: &Member,
        site: &Site,
        prompt: Prompt,
        resume: Option<&SessionId>,
    ) -> Fallible<Report> {
        let (engine, role, base) = (self.engine, prompt.role, &self.base()?.commit);
        let instructions = prompt::instructions(self.mirror().await?, base, agent).await?;
        let prompt = engine.redact(&prompt.render(self, by).await?);
        let log = self.log().await?;
        engine.store.note_prompt(log.id, &prompt).await?;
        let request = Request {
            role,
            prompt,
            instructions,
            checkout: site.checkout.path().to_owned(),
            access: self.access(site, Purpose::Agent(role)).await?,
            resume: resume.cloned(),
            meter: self.meter.clone(),
        };
        let (cap, mut meter) = (engine.house.limits.run, self.meter.subscribe());
        let is_over = |so_far: &Progress| so_far.usage.and_then(|it| cap.reached_by(it)).is_some();
        let overspent = async { meter.wait_for(is_over).await.is_ok() };
        tokio::select! {
            report = agent.run(engine.sandbox()?, request, log.lines.clone()) => Ok(report),
            true = overspent => Err(Fault::crashed("The agent reached the budget for one run.")),
        }
    }
}
