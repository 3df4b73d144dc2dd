//! The steps. Each does one thing, is safe to repeat, and reports what happened.

mod advise;
mod agent;
mod catch_up;
mod clean_up;
mod issue_context;
mod merge;
mod notify;
mod observe;
mod operate;
mod opinion;
mod prepare;
mod preview;
mod push;
mod qa_files;
mod show;
mod signals;
mod survey;
mod verify;
mod write;

use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;

use bellows_agents::{Meter, Progress};
use bellows_core::check::{Check, Judge};
use bellows_core::event::{AgentRun, Outcome};
use bellows_core::evidence::{Judgement, Subject};
use bellows_core::outside::Pull;
use bellows_core::policy::Policy;
use bellows_core::route::Repo;
use bellows_core::run::Usage;
use bellows_core::slice::{Base, Head, Slice};
use bellows_core::step::Step;
use bellows_core::view;
use bellows_git::{Mirror, Remote};
use futures_util::future::{self, BoxFuture};
use futures_util::{FutureExt, TryFutureExt};
use tokio::sync::OnceCell;

use crate::Engine;
use crate::fault::{Fallible, Fault};
use crate::run_log::RunLog;

/// One step of one slice, as the slice was when a worker took it up.
pub(crate) struct Work<'a> {
    pub engine: &'a Engine,
    pub slice: &'a Slice,
    pub step: &'a Step,
    mirror: OnceCell<Mirror>,
    log: OnceCell<RunLog>,
    meter: Meter,
    /// The session's running total, from an agent that ran to its end.
    total: OnceLock<Usage>,
    has_run_agent: AtomicBool,
}

impl<'a> Work<'a> {
    pub fn new(engine: &'a Engine, slice: &'a Slice, step: &'a Step) -> Self {
        Self {
            engine,
            slice,
            step,
            mirror: OnceCell::new(),
            log: OnceCell::new(),
            meter: Meter::default(),
            total: OnceLock::new(),
            has_run_agent: AtomicBool::new(false),
        }
    }

    pub async fn perform(&self) -> Fallible<Outcome> {
        self.need_disk()?;
        self.bring_commits().await?;
        let outcome = self.dispatch().await;
        // Agents and tests fail in their own ways when the disk fills under them.
        if outcome.is_err()
            || matches!(outcome, Ok(Outcome::Judged(_))) && self.step.agent().is_none()
        {
            self.need_disk()?;
        }
        let outcome = outcome?;
        self.keep_commit(&outcome).await?;
        Ok(outcome)
    }

    /// Each step is boxed, or one future would hold them all, and overflow a worker's stack.
    fn dispatch(&self) -> BoxFuture<'_, Fallible<Outcome>> {
        match self.step {
            Step::Observe(service) => self.observe(*service).boxed(),
            Step::Show(service) => self.show(*service).boxed(),
            Step::Notify(_, news) => self.notify(news).boxed(),
            Step::RerunCi(commit) => self.rerun_ci(commit).boxed(),
            Step::Operate(operation, commit) => self.operate(*operation, commit).boxed(),
            Step::Prepare => self.prepare().boxed(),
            Step::Advise { by, role } => self.advise(by, *role).boxed(),
            Step::Write { by, why, .. } => self.write(by, *why).boxed(),
            Step::Judge { check, subject } => {
                self.judge(check, subject).map_ok(Outcome::Judged).boxed()
            }
            Step::Push(commit) => self.push(commit).boxed(),
            Step::OpenPull => self.open_pull().boxed(),
            Step::MergeBase(head) => self.catch_up(head).boxed(),
            Step::Merge(cleared) => self.merge(cleared).boxed(),
            Step::HandOverRecord => self.hand_over_record().boxed(),
            Step::CleanUp => self.clean_up().boxed(),
        }
    }

    fn judge(&self, check: &'a Check, subject: &'a Subject) -> BoxFuture<'_, Fallible<Judgement>> {
        match &check.judge {
            Judge::Diff => self.survey().boxed(),
            Judge::Commands(commands) => self.verify(commands, &subject.commit).boxed(),
            Judge::NewTests { command, files, .. } => self.try_new_tests(command, files).boxed(),
            Judge::Agent { by, protocol, prompt } => {
                self.ask_opinion(check, by, *protocol, prompt.as_deref()).boxed()
            }
            Judge::Ci => future::err(Fault::refused("CI is observed, never run")).boxed(),
        }
    }

    /// Closes the log, and tells what the agent used, as far as that is known.
    pub async fn finish(self) -> Option<AgentRun> {
        let log = self.log.into_inner()?;
        let id = log.id;
        log.close().await;
        let Progress { session, usage: metered } = self.meter.borrow().clone();
        let counts = self.has_run_agent.into_inner() || session.is_some();
        counts.then(|| AgentRun { id, session, usage: self.total.into_inner(), metered })
    }

    pub async fn log(&self) -> Fallible<&RunLog> {
        let begin = || async {
            let (engine, doing) = (self.engine, view::doing(self.step));
            RunLog::begin(&engine.store, self.slice.id, &doing, engine.known_secrets()).await
        };
        Ok(self.log.get_or_try_init(begin).await?)
    }

    pub async fn mirror(&self) -> Fallible<&Mirror> {
        Ok(self.mirror.get_or_try_init(|| self.engine.mirror(&self.slice.route.repo)).await?)
    }

    pub fn base(&self) -> Fallible<&'a Base> {
        needed(self.slice.base.as_ref(), "base")
    }

    pub fn policy(&self) -> Fallible<&'a Policy> {
        needed(self.slice.policy(), "policy")
    }

    pub fn head(&self) -> Fallible<&'a Head> {
        needed(self.slice.head.as_ref(), "commit")
    }

    fn pull(&self) -> Fallible<&'a Pull> {
        needed(self.slice.pull.as_ref(), "pull request")
    }

    fn github(&self) -> Fallible<bellows_github::Repo> {
        match &self.slice.route.repo {
            Repo::GitHub(name) => Ok(self.engine.github()?.repo(name)),
            Repo::Local { .. } => Err(Fault::refused("a local slice has nothing on GitHub")),
        }
    }

    pub async fn remote(&self) -> Fallible<Remote> {
        self.engine.remote(&self.slice.route.repo).await
    }

    /// The ref that keeps the slice's unpushed commit alive.
    fn keep_ref(&self) -> String {
        format!("{}/head", self.slice.id)
    }
}

/// The planner asks for a step only once its facts are there.
fn needed<T>(fact: Option<T>, name: &str) -> Fallible<T> {
    fact.ok_or_else(|| Fault::crashed(format!("the slice has no {name} yet")))
}
