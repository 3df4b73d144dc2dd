//! `bellows demo`: the real daemon, against stand-ins for GitHub, Linear and the agents.

mod bakery;
mod narrator;
mod script;

use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use bellows_core::gate::Question;
use bellows_core::plan::Wait;
use bellows_core::slice::Slice;
use bellows_core::view;
use bellows_engine::Engine;
use tokio::sync::{mpsc, oneshot};

use self::bakery::{Bakery, LEAD};
use self::narrator::{Narrator, key};
use super::serve::{self, Ready};
use crate::exit::Exit;
use crate::terminal::say;

const BETWEEN_ISSUES: Duration = Duration::from_secs(7);
const SCRIPTED_PATIENCE: Duration = Duration::from_mins(3);
const LIVE_PATIENCE: Duration = Duration::from_hours(1);

#[derive(clap::Args)]
pub struct Args {
    /// Do not pause: approve the first issue, and exit once it is Deployed
    #[arg(long)]
    exit: bool,
    /// Have your own `claude` and `codex` do one issue, on your accounts
    #[arg(long)]
    live: bool,
}

pub async fn demo(args: Args) -> Result<Exit> {
    if args.live {
        script::require_clis()?;
    }
    introduce(&args);
    let folder = tempfile::TempDir::with_prefix("bellows-demo-")?;
    let bakery = Bakery::open(&folder.path().join("github")).await?;
    let (github, linear) = (bakery.github.api_url(), bakery.linear.api_url());
    let settings = script::settings(&args, &folder.path().join("data"), &github, &linear)?;
    let secret = bellows_web::new_secret();

    let (tell, told) = oneshot::channel();
    let daemon = serve::run_daemon(serve::Role::All, settings, script::vault(&secret), |ready| {
        drop(tell.send(ready));
    });
    let watching = async {
        // A daemon that did not start gives the reason itself.
        let Ok(ready) = told.await else { return Ok(None) };
        bakery.send_webhooks(&ready.engine.house.public_url, &secret);
        let result = ready.engine.stop.run_until_cancelled(present(&args, &bakery, &ready)).await;
        ready.engine.stop.cancel();
        result.transpose()
    };
    let mut watching = std::pin::pin!(watching);
    let mut daemon = std::pin::pin!(daemon);
    let finished = tokio::select! {
        finished = &mut watching => daemon.await.and(finished)?,
        stopped = &mut daemon => stopped.map(|_| None)?,
    };
    bellows_git::remove_tree(folder.path()).await?;
    say("\nThe demo's files are removed. For your own repository, start with `bellows init`.");
    if args.exit && finished.is_none() {
        bail!("the demo was stopped before {LEAD} was Deployed");
    }
    Ok(Exit::Done)
}

fn introduce(args: &Args) {
    let agents = if args.live {
        "The agents are your own `claude` and `codex`, and use your accounts."
    } else {
        "The agents are scripted stand-ins too: no model is called."
    };
    say(&format!(
        "This is the real Bellows daemon, with real Postgres, git and tests, at work on an\n\
         invented bakery's till. GitHub and Linear are stand-ins on this machine.\n{agents}\n\n  \
         ember and flint build, and review each other    warden checks security\n  \
         gauge tests the criteria                        quill writes the record\n"
    ));
}

async fn present(args: &Args, bakery: &Bakery, ready: &Ready) -> Result<()> {
    let sandbox = ready.engine.sandbox.as_ref().map_err(|why| anyhow!("{why}"))?;
    say(&format!("Sandbox: {}\n", sandbox.in_force()));
    let issues = bakery.issues().take(if args.live { 1 } else { usize::MAX });
    if args.exit {
        let count = issues.collect::<Result<Vec<_>>>()?.len();
        let patience = if args.live { LIVE_PATIENCE } else { SCRIPTED_PATIENCE };
        let deployed = tokio::time::timeout(patience, run_through(bakery, &ready.engine, count));
        let minutes = patience.as_secs() / 60;
        return deployed.await.with_context(|| format!("{LEAD} took over {minutes} minutes"))?;
    }
    let filing = async {
        for filed in issues {
            filed?;
            tokio::time::sleep(BETWEEN_ISSUES).await;
        }
        Ok(())
    };
    tokio::try_join!(filing, host_visitor(bakery, ready)).map(drop)
}

/// Lets every slice go as far as it can, then approves the lead issue's deploy.
async fn run_through(bakery: &Bakery, engine: &Engine, issues: usize) -> Result<()> {
    let (mut narrator, mut news) = (Narrator::new(bakery), engine.store.news());
    loop {
        let slices = catch_up(&mut narrator, engine).await?;
        if let Some(lead) = slices.iter().find(|slice| key(slice) == LEAD) {
            if let Some(gate) = lead.status.gate.as_ref().filter(|g| g.question != Question::Deploy)
            {
                let (question, why) = (view::headline(gate), view::question_text(lead, gate));
                bail!("{LEAD} needs a person. {question}\n\n{why}");
            }
            if bakery.state(LEAD).as_deref() == Some("Deployed") && lead.attempts.is_empty() {
                say(&format!("\n{LEAD} is Deployed."));
                return Ok(());
            }
        }
        if slices.len() == issues
            && slices.iter().all(is_at_rest)
            && let Some(asked) = narrator.next_question(&slices).filter(|asked| asked.key == LEAD)
        {
            narrator.show(&asked);
            narrator.approve(asked)?;
        }
        news.next().await;
    }
}

/// Goes on until Ctrl-C.
async fn host_visitor(bakery: &Bakery, ready: &Ready) -> Result<()> {
    let engine = &ready.engine;
    let (mut narrator, mut news) = (Narrator::new(bakery), engine.store.news());
    let (mut enters, mut offered) = (enter_presses(), None);
    let mut said_goodbye = false;
    loop {
        let slices = catch_up(&mut narrator, engine).await?;
        let asked = narrator.next_question(&slices);
        let gate = asked.as_ref().map(|asked| asked.gate.key.clone());
        if let Some(asked) = asked.as_ref().filter(|_| gate != offered) {
            narrator.show(asked);
            say(&format!(
                "▶ {}: {}\n  Press Enter to approve, or Ctrl-C to end.\n  \
                 Or answer on the page. On your first visit, sign in: {}\n",
                asked.key,
                view::headline(&asked.gate),
                ready.sign_in_link
            ));
        }
        offered = gate;
        let is_over = |slice: &Slice| slice.end.is_some() && slice.attempts.is_empty();
        if !slices.is_empty() && slices.iter().all(is_over) && !said_goodbye {
            said_goodbye = true;
            say("\nThat was every issue. The page stays up until you press Ctrl-C.");
        }
        tokio::select! {
            _ = news.next() => {}
            Some(()) = enters.recv() => match asked {
                Some(asked) => narrator.approve(asked)?,
                None => say("Nothing is waiting for you."),
            },
        }
    }
}

async fn catch_up(narrator: &mut Narrator<'_>, engine: &Engine) -> Result<Vec<Slice>> {
    let slices = engine.store.recent_slices(u16::MAX).await?;
    for slice in slices.iter().rev() {
        narrator.follow(slice, &engine.store.statuses(slice.id).await?);
    }
    Ok(slices)
}

fn is_at_rest(slice: &Slice) -> bool {
    let status = &slice.status;
    slice.attempts.is_empty() && (status.gate.is_some() || matches!(status.wait, Wait::Blockers(_)))
}

/// On a thread of its own, since the runtime could not shut down around a blocked read.
fn enter_presses() -> mpsc::Receiver<()> {
    let (press, presses) = mpsc::channel(1);
    std::thread::spawn(move || {
        std::io::stdin().lines().map_while(Result::ok).try_for_each(|_| press.blocking_send(()))
    });
    presses
}
