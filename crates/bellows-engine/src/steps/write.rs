//! One turn of the builder, and the commit after it.

use bellows_core::check::Loop;
use bellows_core::crew::Member;
use bellows_core::event::Outcome;
use bellows_core::gate::Word;
use bellows_core::ids::Sha;
use bellows_core::run::Role;
use bellows_core::slice::Behind;
use bellows_core::step::Why;
use bellows_core::view;
use bellows_git::CommitRequest;

use super::Work;
use crate::fault::Fallible;
use crate::prompt::Prompt;
use crate::workbench::Site;

const MAX_LISTED_FILES: usize = 200;

impl Work<'_> {
    pub(super) async fn write(&self, by: &Member, why: Why) -> Fallible<Outcome> {
        let (slice, base) = (self.slice, &self.base()?.commit);
        let start = slice.commit().unwrap_or(base);
        let (site, prompt) =
            tokio::join!(self.builder_site(by, start), self.builder_prompt(why, start));
        let (site, mut prompt) = (site?, prompt?);
        self.add_issue_context(&mut prompt, &site).await;

        let merging = match &slice.behind {
            Some(Behind::Conflict { with, .. }) if why == Why::SentBack(Loop::Conflict) => {
                Some(with)
            }
            _ => None,
        };
        if let Some(target) = merging {
            let files = site.checkout.start_merge(target).await?;
            self.hydrate(&site.checkout).await?;
            let title =
                "The base branch has been merged in. Resolve the conflict markers in these files";
            prompt.add(title, files.join("\n"));
        }
        let message = self.preparing_judges(self.run_agent(by, &site, prompt)).await?;

        let fork = merging.or(slice.head.as_ref().map(|head| &head.fork)).unwrap_or(base);
        let (parent, also_parent) = slice.parents(fork);
        let commit_message = view::commit_message(slice, by, &message);
        let request = CommitRequest {
            parent,
            also_parent,
            attributes_from: base,
            message: &self.engine.redact(&commit_message),
            author_name: by.name.as_str(),
            keep: &self.keep_ref(),
            leave_out: &site.made_by_setup,
        };
        let commit = site.checkout.commit(request).await?;
        Ok(Outcome::Wrote { commit, fork: fork.clone(), criteria: slice.criteria(), message })
    }

    /// The records about files that the brief names anywhere, or that have been changed so far.
    pub(super) async fn add_records(&self, prompt: &mut Prompt) -> Fallible<()> {
        let (slice, brief) = (self.slice, &self.slice.brief);
        let words = brief.text.split(|c: char| c.is_whitespace() || "`\"',;:".contains(c));
        let paths = words.map(|word| word.trim_end_matches('.')).filter(|w| w.contains(['.', '/']));
        let mut files: Vec<_> = paths.map(String::from).collect();
        files.extend(brief.read.files.iter().chain(&brief.read.deletions).cloned());
        if let Some(head) = &slice.head {
            let changes = self.mirror().await?.changed_paths(&head.fork, &head.commit).await?;
            files.extend(changes.into_iter().map(|change| change.path));
        }
        let records = self.engine.store.records(&slice.route.repo, &files).await?;
        prompt.add("Records of earlier changes to the same files", records.join("\n"));
        Ok(())
    }

    /// What a fresh session lacks: what earlier ones said, and how far their work has come.
    pub(super) async fn add_summary(&self, prompt: &mut Prompt, site: &Site) -> Fallible<()> {
        let slice = self.slice;
        if let Some(last) = slice.writes.last().filter(|last| last.report.ask.is_none()) {
            prompt.add("Your last message, whose work is in the folder", &last.message);
        }
        let committed = slice.survey().map(|survey| survey.files.clone()).unwrap_or_default();
        prompt.add("Files that your earlier turns changed", listed(committed));
        if site.is_fresh {
            return Ok(());
        }
        let mut unfinished = site.checkout.changed_tracked_files().await?;
        unfinished.extend(site.new_files().await?);
        let title = "Files with unfinished changes. Read them, and go on from there";
        prompt.add(title, listed(unfinished));
        Ok(())
    }

    /// It stands alone, so that it also serves where the builder's session was lost.
    async fn builder_prompt(&self, why: Why, start: &Sha) -> Fallible<Prompt> {
        let slice = self.slice;
        let mut prompt = Prompt::new(if why == Why::Build { Role::Build } else { Role::Fix });
        if let Some(plan) = slice.advice(Role::Plan) {
            prompt.add(format!("The plan, by {}", plan.by), &plan.text);
        }
        if let Some(note) = slice.advice(Role::Security) {
            prompt.add(format!("A threat note, by {}", note.by), &note.text);
        }
        let references = self.references_to_deletions(start).await?;
        prompt.add("What refers to the files that are to be deleted", references.join("\n"));

        self.add_records(&mut prompt).await?;

        if let Some(last) = slice.writes.last().filter(|last| last.report.ask.is_some()) {
            prompt.add("Your last message, whose work is in the folder", &last.message);
        }
        for evidence in slice.objections() {
            let by = evidence.check.agent().map(|by| format!(", by {by}")).unwrap_or_default();
            prompt.add(
                format!("To put right: {}{by}", evidence.check.id),
                view::objection_text(evidence),
            );
        }
        for ruling in slice.unheard_fixes() {
            if let Word::Fix(words) = &ruling.word {
                let words = if words.is_empty() { "Deal with the open findings." } else { words };
                prompt.add(format!("From {}, who has the last word", ruling.by), words);
                prompt.extra.extend([words, "\n"]);
            }
        }
        Ok(prompt)
    }
}

fn listed(mut files: Vec<String>) -> String {
    files.truncate(MAX_LISTED_FILES);
    files.join("\n")
}
