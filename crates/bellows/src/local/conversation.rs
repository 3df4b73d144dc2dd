//! A slice at the terminal: its progress, its questions and its result.

use std::time::Instant;

use anyhow::Result;
use bellows_core::gate::Gate;
use bellows_core::ids::Seq;
use bellows_core::slice::Slice;
use bellows_core::text::Command;
use bellows_core::view;

use super::report::{self, Outcome, Report};
use super::{Session, Task, users_git};
use crate::exit::{Exit, bad_usage};
use crate::terminal::{self, note, print_json, quoted, say};

#[derive(clap::Args)]
#[group(multiple = false)]
#[command(next_help_heading = "Answers to the question that the same command ended on")]
pub struct Answer {
    /// Say yes
    #[arg(long)]
    approve: bool,
    /// Send the builder back with these words
    #[arg(long, value_name = "WORDS")]
    fix: Option<String>,
    /// Run the step that failed again
    #[arg(long)]
    retry: bool,
    /// Have the same commit reviewed again
    #[arg(long)]
    review: bool,
    /// Drop the work; the next run starts afresh
    #[arg(long)]
    cancel: bool,
    /// Print the change so far, and do nothing
    #[arg(long)]
    diff: bool,
}

impl Answer {
    fn command(&self) -> Option<Command> {
        let fix = self.fix.clone().map(|words| Command::Fix { words: Some(words) });
        fix.or(self.approve.then_some(Command::Approve { sha: None }))
            .or(self.retry.then_some(Command::Retry))
            .or(self.review.then_some(Command::Review))
            .or(self.cancel.then_some(Command::Cancel))
    }
}

pub async fn converse(session: Session, task: Task, answer: &Answer, json: bool) -> Result<Exit> {
    let earlier = session.earlier(&task).await?;
    let begun = || {
        let advice = "this has not been started. Give the same arguments as before, on that branch";
        earlier.as_ref().ok_or_else(|| bad_usage(advice))
    };
    if answer.diff {
        let patch = patch(&session, begun()?).await?;
        if json {
            print_json(&serde_json::json!({ "diff": patch }))?;
        } else {
            say(&patch);
        }
        return session.close().await.map(|()| Exit::Done);
    }
    let answered = answer.command().map(|command| begun().map(|seen| (seen, command)));
    let answered = answered.transpose()?;
    let taken = session.take(task).await?;
    if let Some((seen, command)) = answered {
        session.answer(seen, command).await?;
    }

    let mut progress = Progress::after(earlier.as_ref());
    let attend = async {
        loop {
            let slice = session.follow(taken.id, |slice| progress.show(slice)).await?;
            let gate = slice.status.gate.as_ref().filter(|_| !json && terminal::has_person());
            let Some(gate) = gate.filter(|gate| !report::is_verdict(gate)) else { return Ok(()) };
            let Some(command) = ask(&session, &slice, gate).await? else { return Ok(()) };
            if let Err(declined) = session.answer(&slice, command).await {
                note(&declined.to_string());
            }
        }
    };
    let slice = session.work(&taken, attend).await?;
    let report = Report::of(&slice, &session.engine().house.crew);
    if json {
        print_json(&report)?;
    } else {
        say(&format!("\n{}{}", report.text(), next_steps(&session, &slice, &report).await?));
    }
    session.close().await?;
    Ok(report.exit())
}

struct Progress {
    started: Instant,
    sentence: String,
    newest_evidence: Seq,
}

impl Progress {
    fn after(earlier: Option<&Slice>) -> Self {
        let newest = earlier.and_then(|slice| slice.evidence.last()).map(|evidence| evidence.seq);
        Self {
            started: Instant::now(),
            sentence: String::new(),
            newest_evidence: newest.unwrap_or_default(),
        }
    }

    fn show(&mut self, slice: &Slice) {
        let seconds = self.started.elapsed().as_secs();
        let tell = |line: &str| note(&format!("{:>3}:{:02}  {line}", seconds / 60, seconds % 60));
        for evidence in &slice.evidence {
            if evidence.seq > self.newest_evidence {
                tell(&terminal::plain(&view::result_line(slice, evidence)));
                self.newest_evidence = evidence.seq;
            }
        }
        let sentence = &slice.status.sentence;
        if let Some(doing) = sentence.strip_prefix("Now: ").filter(|_| *sentence != self.sentence) {
            tell(doing.trim_end_matches('.'));
        }
        self.sentence.clone_from(sentence);
    }
}

async fn patch(session: &Session, slice: &Slice) -> Result<String> {
    Ok(session.engine().patch(slice).await?.unwrap_or_else(|| "There is no change yet.".into()))
}

/// The words that answer a gate, each with what it does.
fn options(slice: &Slice, gate: &Gate, prefix: &str) -> String {
    let choices = view::choices(slice, gate).into_iter().map(|it| (it.command, it.effect));
    let look = slice.head.as_ref().map(|_| ("diff", "shows the change first"));
    let line = |(word, effect)| {
        format!("\n  {prefix}{:<11}{effect}", if word == "fix" { "fix WORDS" } else { word })
    };
    look.into_iter().chain(choices).map(line).collect()
}

/// `None` leaves the question for later.
async fn ask(session: &Session, slice: &Slice, gate: &Gate) -> Result<Option<Command>> {
    note(&format!("\n{}", report::question(slice, gate).trim_end()));
    loop {
        note(&options(slice, gate, ""));
        let line = terminal::ask("Your answer, or Enter to leave it for later:").await;
        let line = line.unwrap_or_default();
        let (word, words) = line.split_once(' ').unwrap_or((&line, ""));
        match (word.to_lowercase().as_str(), words.trim()) {
            ("", _) => return Ok(None),
            ("diff", "") => note(&patch(session, slice).await?),
            ("approve", "") => return Ok(Some(Command::Approve { sha: None })),
            ("retry", "") => return Ok(Some(Command::Retry)),
            ("review", "") => return Ok(Some(Command::Review)),
            ("cancel", "") => return Ok(Some(Command::Cancel)),
            ("fix", words) => {
                let words = Some(words.to_owned()).filter(|words| !words.is_empty());
                return Ok(Some(Command::Fix { words }));
            }
            _ => note("That is none of the answers."),
        }
    }
}

async fn next_steps(session: &Session, slice: &Slice, report: &Report) -> Result<String> {
    if let Some(gate) = &slice.status.gate {
        return Ok(format!("\n\nRun the same command again with:{}", options(slice, gate, "--")));
    }
    let built = slice.pushed_commit().filter(|_| slice.route.guest.is_none());
    let (Some(branch), Some(commit)) = (&report.branch, built) else {
        return Ok(String::new());
    };
    let place = format!("\n\nThe work is commit {} on the branch {branch}.", commit.short());
    if report.outcome != Outcome::Approved {
        return Ok(place);
    }
    if users_git::tip(".".as_ref(), branch).await.as_ref() != Some(commit) {
        return Ok(format!("{place} The branch has moved since; `bellows review` judges it anew."));
    }
    let (title, body) = session.engine().description(slice);
    let body_file = session.data.path().join(format!("{}.md", slice.id));
    std::fs::write(&body_file, body)?;
    let base = slice.base.as_ref().map(|base| base.branch.as_str()).filter(|name| *name != "HEAD");
    let base = base.map(|name| format!(" --base {}", quoted(name))).unwrap_or_default();
    let (head, title) = (quoted(branch.as_str()), quoted(&title));
    Ok(format!(
        "{place} Nothing was pushed. To open a pull request:\n\n  git push -u origin {head}\n  \
         gh pr create --head {head}{base} --title {title} --body-file {}",
        quoted(&body_file.to_string_lossy())
    ))
}
