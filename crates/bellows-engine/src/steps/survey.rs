//! Gathers what the diff rules look at.

use std::collections::{BTreeMap, BTreeSet};

use bellows_core::evidence::Judgement;
use bellows_core::ids::Sha;
use bellows_core::rules::{self, SurveyInput};
use bellows_git::{EntryKind, TreeEntry};

use super::Work;
use crate::fault::Fallible;

const MAX_REFERENCES: usize = 50;

impl Work<'_> {
    pub(super) async fn survey(&self) -> Fallible<Judgement> {
        let (mirror, head, policy) = (self.mirror().await?, self.head()?, self.policy()?);
        let (diff, old, new) = tokio::try_join!(
            mirror.diff(&head.fork, &head.commit),
            mirror.paths(&head.fork),
            mirror.paths(&head.commit),
        )?;
        let compared = rules::files_to_compare(&diff, policy);
        let (before, after) = tokio::try_join!(
            self.read_files(&head.fork, &old, &compared),
            self.read_files(&head.commit, &new, &compared),
        )?;
        let brief = &self.slice.brief.read;
        let messages: Vec<_> = self.slice.writes.iter().map(|one| one.message.as_str()).collect();
        let mut survey = rules::survey(&SurveyInput {
            diff: &diff,
            policy,
            scope: &brief.files,
            deletions: &brief.deletions,
            explanation: &messages.join("\n"),
            secrets: &self.engine.known_secrets(),
            base_paths: &old.into_iter().map(|entry| entry.path).collect(),
            before: &before,
            after: &after,
        });
        let remaining = self.references_to_deletions(&head.commit).await?;
        survey
            .notes
            .extend(remaining.into_iter().map(|line| format!("A reference remains: {line}")));
        Ok(Judgement::Survey(survey))
    }

    /// Links are left out: a file that only links to its twin is not a separate file.
    async fn read_files(
        &self,
        commit: &Sha,
        tree: &[TreeEntry],
        wanted: &[String],
    ) -> Fallible<BTreeMap<String, String>> {
        let wanted = BTreeSet::from_iter(wanted);
        let files = tree
            .iter()
            .filter(|entry| entry.kind == EntryKind::File && wanted.contains(&entry.path));
        let paths: Vec<_> = files.map(|entry| entry.path.clone()).collect();
        Ok(self.mirror().await?.read(commit, &paths).await?)
    }

    /// The lines of a commit that refer to a file which the brief says to delete.
    pub(super) async fn references_to_deletions(&self, commit: &Sha) -> Fallible<Vec<String>> {
        let deletions = &self.slice.brief.read.deletions;
        let terms: Vec<_> =
            deletions.iter().flat_map(|path| rules::reference_terms(path)).collect();
        if terms.is_empty() {
            return Ok(Vec::new());
        }
        let hits = self.mirror().await?.grep(commit, &terms).await?;
        let outside = hits.iter().filter(|hit| !deletions.contains(&hit.path));
        let references = outside.filter_map(|hit| {
            let target =
                deletions.iter().find(|path| rules::refers_to(path, &hit.path, &hit.text))?;
            Some(format!("{}:{} refers to {target}", hit.path, hit.line))
        });
        Ok(references.take(MAX_REFERENCES).collect())
    }
}
