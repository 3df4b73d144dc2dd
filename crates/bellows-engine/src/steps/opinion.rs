//! Has an agent judge the head: review, security, a policy's own reviewer, or QA.

use bellows_core::check::{Check, Protocol};
use bellows_core::crew::Member;
use bellows_core::evidence::{Detail, Judgement};
use bellows_core::gate::Word;
use bellows_core::run::Role;
use bellows_core::view;

use super::Work;
use crate::fault::Fallible;
use crate::prompt::Prompt;

/// A longer diff is cut, and the agent reads the rest in its checkout.
pub(super) const MAX_PATCH_BYTES: usize = 200_000;

impl Work<'_> {
    pub(super) async fn ask_opinion(
        &self,
        check: &Check,
        by: &Member,
        protocol: Protocol,
        template: Option<&str>,
    ) -> Fallible<Judgement> {
        let is_qa = protocol == Protocol::Qa;
        let mut prompt = Prompt::new(protocol.role());
        prompt.template = template.map(String::from);
        prompt.answers_criteria = protocol == Protocol::CodeReview;
        prompt.round = self.slice.history(check).count() + 1;
        if is_qa {
            self.check_preview().await?;
        }
        let material = async {
            match is_qa {
                true => self.add_earlier_round(&mut prompt, check).await,
                false => self.add_review_material(&mut prompt, check).await,
            }
        };
        let site = self.agent_site(check.id.as_str(), &self.head()?.commit);
        let ((), site) = tokio::try_join!(material, site)?;
        if is_qa {
            self.give_back_files(&site).await?;
        }
        let text = self.run_agent(by, &site, prompt).await?;
        if is_qa {
            self.keep_files(&site).await?;
        }
        Ok(Judgement::Opinion { text, touched: site.checkout.changed_tracked_files().await? })
    }

    /// The diff comes first, so that the builder's account cannot frame it.
    async fn add_review_material(&self, prompt: &mut Prompt, check: &Check) -> Fallible<()> {
        let (slice, head) = (self.slice, self.head()?);
        let patch = self.mirror().await?.patch(&head.fork, &head.commit, MAX_PATCH_BYTES).await?;
        prompt.add(
            format!("The change: git diff {} {}", head.fork.short(), head.commit.short()),
            patch,
        );
        prompt.add(
            "The description, whose statements are claims to check",
            slice.brief.pull_body.clone().unwrap_or_else(|| view::description(slice).1),
        );
        // On someone else's branch, earlier checks do not stop the review.
        for failed in slice
            .objections()
            .filter(|one| one.check.phase < check.phase && one.check.agent().is_none())
        {
            prompt.add(
                format!("Bellows' own check has failed: {}", failed.check.id),
                view::objection_text(failed),
            );
        }
        let hollow = Detail::NewTests { pass_on_base: true };
        if let Some(evidence) = slice.head_evidence().find(|evidence| evidence.detail == hollow) {
            prompt
                .add("Bellows ran the change's tests on the base", view::objection_text(evidence));
        }
        let said = slice.rulings.iter().filter_map(|ruling| match &ruling.word {
            Word::Fix(words) if !words.is_empty() => Some(format!("{}: {words}", ruling.by)),
            _ => None,
        });
        prompt.add("What people have asked the builder for", said.collect::<Vec<_>>().join("\n"));
        self.add_records(prompt).await?;
        self.add_earlier_round(prompt, check).await
    }

    async fn add_earlier_round(&self, prompt: &mut Prompt, check: &Check) -> Fallible<()> {
        let (slice, head) = (self.slice, self.head()?);
        let Some(earlier) = slice.history(check).last() else {
            return Ok(());
        };
        // New criteria, or a person's request for a new look, call for a whole review.
        let answered = &slice.writes[earlier.turn.min(slice.writes.len())..];
        let is_unchanged = earlier.subject.commit == head.commit && answered.is_empty();
        if earlier.subject.criteria != slice.criteria() || is_unchanged {
            prompt.round = 1;
            return Ok(());
        }
        prompt.add("The last round's findings", view::objection_text(earlier));
        for written in answered {
            prompt.add(
                "The builder's answer, whose statements are claims to check",
                &written.message,
            );
        }
        if prompt.role != Role::Qa {
            let (mirror, since) = (self.mirror().await?, &earlier.subject.commit);
            self.bring(since).await?;
            let patch = mirror.patch(since, &head.commit, MAX_PATCH_BYTES).await?;
            let patch = if patch.trim().is_empty() { "Nothing was changed.".into() } else { patch };
            prompt.add(format!("What is new since that round, at {}", since.short()), patch);
        }
        Ok(())
    }
}
