//! Tells the terminal what people would see on the issues, and what waits for them.

use std::collections::{BTreeMap, BTreeSet};
use std::mem::{Discriminant, discriminant};

use bellows_core::evidence::Verdict;
use bellows_core::gate::{Gate, Question};
use bellows_core::ids::{Digest, Seq, SliceId};
use bellows_core::plan::{Stage, Wait};
use bellows_core::slice::{Slice, Status};
use bellows_core::view;
use uuid::Uuid;

use super::bakery::{Bakery, LEAD};
use crate::terminal::say;

/// A question that has been posted, and that `approve` would answer.
pub struct Asked {
    pub key: String,
    pub gate: Gate,
    comment: String,
}

pub struct Narrator<'a> {
    bakery: &'a Bakery,
    /// A slice gets a new line when its stage changes, or what it waits for.
    scenes: BTreeMap<String, (Stage, Option<Discriminant<Wait>>)>,
    results: BTreeSet<(SliceId, Seq)>,
    outages: BTreeSet<SliceId>,
    comments: BTreeSet<Uuid>,
    questions: BTreeSet<Digest>,
    answered: BTreeSet<Digest>,
}

impl<'a> Narrator<'a> {
    pub fn new(bakery: &'a Bakery) -> Self {
        Self {
            bakery,
            scenes: BTreeMap::new(),
            results: BTreeSet::new(),
            outages: BTreeSet::new(),
            comments: BTreeSet::new(),
            questions: BTreeSet::new(),
            answered: BTreeSet::new(),
        }
    }

    /// Says what is new: everything about the lead issue, and the others' setbacks and questions.
    pub fn follow(&mut self, slice: &Slice, history: &[Status]) {
        let (key, status) = (key(slice), &slice.status);
        if !self.scenes.contains_key(key) {
            line(key, "Detailed", &format!("\"{}\" is moved to Detailed.", slice.brief.title));
        }
        for evidence in &slice.evidence {
            let has_passed = evidence.verdict == Verdict::Pass;
            if (key == LEAD || !has_passed) && self.results.insert((slice.id, evidence.seq)) {
                line(key, "", &view::result_line(slice, evidence));
                if key != LEAD {
                    let said = view::objection_text(evidence);
                    let point =
                        said.lines().find(|line| !line.is_empty() && !line.starts_with('|'));
                    line(key, "", &format!("   {}", point.unwrap_or_default()));
                }
            }
        }
        for (id, body) in self.bakery.comments(key) {
            let is_for_lead = ["### Review", "### Record"].iter().any(|one| body.starts_with(one));
            let matters = key == LEAD && is_for_lead || body.starts_with("### Threat note");
            if matters && self.comments.insert(id) {
                quote(key, &body);
            }
        }
        // An outage can be over before the next look, so it is told from the history.
        let is_outage = |status: &&Status| matches!(status.wait, Wait::Vendor(..));
        if let Some(outage) = history.iter().find(is_outage)
            && self.outages.insert(slice.id)
        {
            line(key, &outage.stage.to_string(), &outage.sentence);
        }
        if is_outage(&status) {
            return;
        }
        let is_waiting = !matches!(status.wait, Wait::Work | Wait::Nothing);
        let scene = (status.stage, is_waiting.then(|| discriminant(&status.wait)));
        let is_routine = matches!(status.stage, Stage::Starting | Stage::Verifying) && !is_waiting;
        if self.scenes.insert(key.to_owned(), scene) != Some(scene) && !is_routine {
            line(key, &status.stage.to_string(), &status.sentence);
        }
    }

    /// What to put to the visitor next: the lead issue's question, then other deploys.
    pub fn next_question(&self, slices: &[Slice]) -> Option<Asked> {
        let asked = slices.iter().filter_map(|slice| {
            let gate = slice.status.gate.clone().filter(|gate| !gate.covers.is_empty());
            let gate = gate.filter(|gate| !self.answered.contains(&gate.key))?;
            let comment = self.bakery.question(key(slice), &view::headline(&gate))?;
            Some(Asked { key: key(slice).to_owned(), gate, comment })
        });
        asked.min_by_key(|one| {
            (one.key != LEAD, one.gate.question != Question::Deploy, one.key.clone())
        })
    }

    /// Shows the question's comment, the first time.
    pub fn show(&mut self, asked: &Asked) {
        if self.questions.insert(asked.gate.key.clone()) {
            quote(&asked.key, &asked.comment);
        }
    }

    pub fn approve(&mut self, asked: Asked) -> anyhow::Result<()> {
        let place = self.bakery.approve(&asked.key)?;
        line(&asked.key, "", &format!("You comment `/bellows approve` on the {place}."));
        self.answered.insert(asked.gate.key);
        Ok(())
    }
}

pub fn key(slice: &Slice) -> &str {
    slice.brief.key.as_deref().unwrap_or_default()
}

fn line(key: &str, stage: &str, words: &str) {
    say(&format!("{key}  {stage:<15}  {}", plain(words)));
}

fn quote(key: &str, comment: &str) {
    say(&format!("\n  ╭─ Bellows comments on {key}"));
    let lines = comment.lines().map(plain).filter(|line| !line.chars().all(|c| "-|: ".contains(c)));
    for line in lines.filter(|line| !line.starts_with("<!--")) {
        say(&format!("  │ {line}"));
    }
    say("  ╰─\n");
}

/// One line, without the marks that only a renderer wants, or the scripted agents' runtime.
fn plain(markdown: &str) -> String {
    markdown
        .trim_start_matches("### ")
        .replace("**", "")
        .replace("(command, ", "(")
        .replace(['\\', '\n'], "")
}
