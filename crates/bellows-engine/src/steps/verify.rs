//! Runs the repository's own commands, in checkouts that no builder has written to.

use bellows_core::evidence::{CommandResults, FailedCommand, Judgement};
use bellows_core::ids::Sha;
use bellows_core::rules;

use super::Work;
use crate::fault::Fallible;
use crate::workbench::{Purpose, Site};

const RAN_NO_TESTS: &str = "ran no test, which is no pass";

impl Work<'_> {
    pub(super) async fn verify(&self, commands: &[String], commit: &Sha) -> Fallible<Judgement> {
        if commands.is_empty() {
            return Ok(Judgement::Commands(CommandResults::default()));
        }
        let head = self.head()?;
        if *commit != head.commit {
            self.bring_merged(commit).await?;
        }
        let mut results = self.run_all("verify", commit, commands).await?;
        // With nothing printed there is no telling that two failures are the same one.
        if let Some(failed) = results
            .failed
            .as_mut()
            .filter(|failed| !failed.output.trim().is_empty() && *commit == head.commit)
        {
            self.log()
                .await?
                .line(format!("[Trying the same on the base, {}.]", head.fork.short()))
                .await;
            let so_far = &commands[..=results.passed.len()];
            let on_base = self.run_all("verify", &head.fork, so_far).await?.failed;
            failed.fails_on_base = on_base.is_some_and(|base| {
                (&base.command, &base.ending) == (&failed.command, &failed.ending)
                    && failed.ending != RAN_NO_TESTS
                    && rules::same_failure(&base.output, &failed.output)
            });
        }
        Ok(Judgement::Commands(results))
    }

    async fn run_all(
        &self,
        name: &str,
        commit: &Sha,
        commands: &[String],
    ) -> Fallible<CommandResults> {
        let mut results = CommandResults::default();
        let (site, failed) = self.clean_site(name, commit).await?;
        if failed.is_some() {
            return Ok(CommandResults { failed, ..results });
        }
        for command in commands {
            results.failed = self.run_check(&site, command).await?;
            if results.failed.is_some() {
                return Ok(results);
            }
            results.passed.push(command.clone());
        }
        results.rewrites = site.checkout.changed_tracked_files().await?;
        Ok(results)
    }

    async fn run_check(&self, site: &Site, command: &str) -> Fallible<Option<FailedCommand>> {
        let ran = self.run_command(site, Purpose::Verify, command).await?;
        // The tests may have run in the part that was cut.
        let hollow =
            || (ran.is_whole && rules::ran_no_tests(&ran.output)).then(|| RAN_NO_TESTS.to_owned());
        Ok(ran.fault.clone().or_else(hollow).map(|ending| ran.into_failure(command, ending)))
    }

    /// A test that passes without the change does not show that the change works.
    pub(super) async fn try_new_tests(
        &self,
        command: &str,
        files: &[String],
    ) -> Fallible<Judgement> {
        let head = self.head()?;
        let pass_on_base = match self.clean_site("new-tests", &head.fork).await? {
            (site, None) => {
                site.checkout.overlay(&head.commit, files).await?;
                self.hydrate(&site.checkout).await?;
                self.run_check(&site, command).await?.is_none()
            }
            (_, Some(_)) => false,
        };
        Ok(Judgement::NewTests { pass_on_base })
    }
}
