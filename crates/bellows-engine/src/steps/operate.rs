//! The operator's own commands: deploy, smoke, rollback and record.
//!
//! They are not confined, since they exist to reach production. They run only on approved code.

use std::io::{Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::time::Duration;

use bellows_core::event::Outcome;
use bellows_core::ids::Sha;
use bellows_core::release::Operation;
use bellows_core::run::Role;
use bellows_core::text;
use rustix::process::{Pid, Signal, kill_process_group};
use tokio::process::Command;

use super::{Work, needed};
use crate::fault::{Fallible, Fault};
use crate::settings::OperatorCommand;

const RECORD_TIMEOUT: Duration = Duration::from_secs(120);
const KEPT_BYTES: u64 = 1 << 20;

impl Work<'_> {
    pub(super) async fn operate(&self, operation: Operation, commit: &Sha) -> Fallible<Outcome> {
        let settings = self.engine.repo_settings(&self.slice.route.repo);
        let Some((settings, line)) =
            settings.and_then(|repo| Some((repo, repo.command(operation)?)))
        else {
            return Err(Fault::refused(format!("the settings no longer have a {operation}")));
        };
        // While it waited for a person, a repair may have been let through and deployed.
        let was_held = self.slice.is_deploy_retried();
        if operation != Operation::Smoke
            && was_held
            && self.fetch_target(self.slice.target()).await? != *commit
        {
            return Err(Fault::refused(format!(
                "later changes have been merged since, and the {operation} would undo them"
            )));
        }
        self.bring_merged(commit).await?;
        let site = self.reading_site("operate", commit).await?;
        let mut command = self.operator_command(line, site.checkout.path());
        command
            .envs(self.granted(|secrets| &secrets.deploy))
            .env("BELLOWS_COMMIT", commit.as_str())
            .env("BELLOWS_PREVIOUS_COMMIT", self.previous_commit()?.as_str());
        let error = self.run_operators(command, "", settings.release().timeout).await?;
        Ok(Outcome::Operated(error.map(|error| format!("The {operation} {error}"))))
    }

    /// The base commit that the change was verified on top of.
    fn previous_commit(&self) -> Fallible<&Sha> {
        let head = self.head()?;
        let was_behind = self.slice.trial.as_ref().is_some_and(|trial| trial.of == head.commit);
        Ok(if was_behind { &self.base()?.commit } else { &head.fork })
    }

    /// Keeps the record for later builds, and gives it to the operator's command.
    pub(super) async fn hand_over_record(&self) -> Fallible<Outcome> {
        let slice = self.slice;
        let record = needed(slice.advice(Role::Scribe), "record")?;
        let entry = format!("# {}\n\n{}\n", slice.brief.heading(), record.text.trim());
        let files = slice.survey().map_or(&[][..], |survey| &survey.files);
        self.engine.store.keep_record(slice, files, &entry).await?;

        let settings = self.engine.repo_settings(&slice.route.repo);
        let Some(line) = settings.and_then(|repo| repo.record_command.as_ref()) else {
            return Ok(Outcome::Done);
        };
        let is_learning = slice.survey().is_some_and(|survey| survey.learning);
        let mut command = self.operator_command(line, Path::new("."));
        command
            .envs(self.granted(|secrets| &secrets.record))
            .env("BELLOWS_LEARNING", is_learning.to_string());
        match self.run_operators(command, &entry, RECORD_TIMEOUT).await? {
            None => Ok(Outcome::Done),
            Some(error) => Err(Fault::refused(format!("record_command {error}"))),
        }
    }

    fn operator_command(&self, line: &OperatorCommand, folder: &Path) -> Command {
        let mut command = Command::new(&line.program);
        command
            .args(&line.args)
            .current_dir(folder)
            .env_clear()
            .envs(std::env::vars_os().filter(|(name, _)| name == "PATH" || name == "HOME"))
            .env("BELLOWS_ISSUE", self.slice.brief.key.as_deref().unwrap_or_default())
            .env("BELLOWS_REPO", self.slice.route.repo.to_string());
        command
    }

    /// Gives how it failed, if it did. Output goes to a file, since a deploy may leave a server
    /// running that would hold a pipe open.
    async fn run_operators(
        &self,
        mut command: Command,
        input: &str,
        limit: Duration,
    ) -> Fallible<Option<String>> {
        let (log, mut stdin, mut output) =
            (self.log().await?, tempfile::tempfile()?, tempfile::tempfile()?);
        stdin.write_all(input.as_bytes())?;
        stdin.rewind()?;
        command
            .stdin(stdin)
            .stdout(output.try_clone()?)
            .stderr(output.try_clone()?)
            .process_group(0);
        let mut child = match command.spawn() {
            Ok(child) => child,
            Err(error) => return Ok(Some(format!("could not start: {error}"))),
        };
        let ending = match tokio::time::timeout(limit, child.wait()).await {
            Ok(status) => Some(status?)
                .filter(|status| !status.success())
                .map(|status| format!("failed ({status})")),
            Err(_) => {
                if let Some(group) = child.id().and_then(|id| Pid::from_raw(id.try_into().ok()?)) {
                    kill_process_group(group, Signal::KILL).map_err(std::io::Error::from)?;
                }
                Some(format!("was stopped after {}", humantime::format_duration(limit)))
            }
        };
        let mut end = Vec::new();
        let cut =
            output.seek(SeekFrom::Start(output.metadata()?.len().saturating_sub(KEPT_BYTES)))?;
        output.take(KEPT_BYTES).read_to_end(&mut end)?;
        let end = String::from_utf8_lossy(&end);
        // Half of a secret would not be known for one, so a line that was cut goes.
        let whole_lines = end.split_once(['\n', '\r']).unwrap_or_default().1;
        let end = self.engine.redact(if cut > 0 { whole_lines } else { &end });
        let error = ending.map(|ending| format!("{ending}:\n{}", text::tail(&end, 3000)));
        log.line(end).await;
        Ok(error)
    }
}
