//! What checks have found, and which of it counts for the current commit and criteria.

use serde::{Deserialize, Serialize};

use crate::check::{Check, Judge, Loop, Phase, Protocol};
use crate::gate::Word;
use crate::ids::{Digest, Seq, Sha, Time};
use crate::outside::CiJob;
use crate::rules::Survey;
use crate::slice::Slice;
use crate::text::{Answer, QaReport, Review};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Subject {
    pub commit: Sha,
    pub criteria: Digest,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Evidence {
    pub seq: Seq,
    pub at: Time,
    pub check: Check,
    pub subject: Subject,
    /// How many turns the builder had taken. With the subject, it tells one round from the next.
    pub turn: usize,
    pub verdict: Verdict,
    pub detail: Detail,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Pass,
    Fail,
    /// The builder cannot settle it; a person must.
    Unsure,
}

/// What a step brings back from a check. The core decides what it means.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Judgement {
    Survey(Survey),
    Commands(CommandResults),
    NewTests {
        pass_on_base: bool,
    },
    /// An agent's final message, and the tracked files that it changed.
    Opinion {
        text: String,
        touched: Vec<String>,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Detail {
    Survey(Survey),
    Commands(CommandResults),
    NewTests { pass_on_base: bool },
    Review { text: String, read: Review },
    Qa { text: String, read: QaReport },
    Ci(Vec<CiJob>),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct CommandResults {
    pub passed: Vec<String>,
    pub failed: Option<FailedCommand>,
    /// Tracked files that the commands rewrite. A judge who runs them is not blamed for these.
    pub rewrites: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FailedCommand {
    pub command: String,
    /// How it ended: "exited with 1".
    pub ending: String,
    /// The end of its output.
    pub output: String,
    pub fails_on_base: bool,
}

impl Evidence {
    /// What a ruling names to overrule this.
    pub fn digest(&self) -> Digest {
        Digest::of(&("evidence", self.seq))
    }

    pub fn review(&self) -> Option<&Review> {
        match &self.detail {
            Detail::Review { read, .. } => Some(read),
            _ => None,
        }
    }

    pub fn commands(&self) -> Option<&CommandResults> {
        match &self.detail {
            Detail::Commands(results) => Some(results),
            _ => None,
        }
    }

    /// Whether it is CI's evidence, about these very runs of its jobs.
    pub fn has_jobs(&self, jobs: &[CiJob]) -> bool {
        let runs = |jobs: &[CiJob]| -> Vec<_> {
            jobs.iter().map(|job| (job.url.clone(), job.state)).collect()
        };
        matches!(&self.detail, Detail::Ci(own) if runs(own) == runs(jobs))
    }

    fn same_round(&self, other: &Self) -> bool {
        self.subject == other.subject && self.turn == other.turn
    }
}

impl Slice {
    /// What evidence must name to count now.
    pub fn subject(&self) -> Option<Subject> {
        Some(Subject { commit: self.commit()?.clone(), criteria: self.criteria() })
    }

    /// What the head is judged against. Pointing the pull request elsewhere changes that too.
    pub fn criteria(&self) -> Digest {
        match self.targets_base() {
            true => self.brief.digest.clone(),
            false => Digest::of(&(&self.brief.digest, self.target())),
        }
    }

    /// The check's newest result for the head and the criteria, even if the builder has answered it.
    pub(crate) fn latest(&self, check: &Check) -> Option<&Evidence> {
        let (head, criteria) = (self.head.as_ref()?, self.criteria());
        self.evidence.iter().rfind(|evidence| {
            let commit = &evidence.subject.commit;
            evidence.check.id == check.id
                && evidence.subject.criteria == criteria
                && (*commit == head.commit || check.carries_over() && head.carries.contains(commit))
        })
    }

    /// The result that counts now. `None` means that the check has to run.
    pub fn current(&self, check: &Check) -> Option<&Evidence> {
        let evidence = self.latest(check)?;
        let asked_again = check.agent().is_some()
            && evidence.seq < self.last_ruling(|ruling| ruling.word == Word::Review);
        // A renewed policy may have other commands, and a CI job can be started again by hand.
        let outdated = match &check.judge {
            Judge::Commands(_) => evidence.check != *check,
            Judge::Ci => self.ci_verdict() != Some(evidence.verdict),
            _ => false,
        };
        let answered = evidence.turn < self.writes.len() || evidence.seq < self.last_retry();
        (!asked_again && !outdated && (self.is_settled(evidence) || !answered)).then_some(evidence)
    }

    /// Whether it passed, or a person overruled it.
    pub(crate) fn is_settled(&self, evidence: &Evidence) -> bool {
        evidence.verdict == Verdict::Pass || self.approval_of(&evidence.digest()).is_some()
    }

    /// The newest result of each check for the head, in the order that they arrived.
    pub fn head_evidence(&self) -> impl Iterator<Item = &Evidence> {
        let evidence = self.evidence.iter();
        evidence.filter(|one| self.latest(&one.check).is_some_and(|latest| latest.seq == one.seq))
    }

    /// What the builder has yet to put right.
    pub fn objections(&self) -> impl Iterator<Item = &Evidence> {
        self.head_evidence().filter(|evidence| !self.is_settled(evidence))
    }

    pub fn survey(&self) -> Option<&Survey> {
        self.head_evidence().find_map(|evidence| match &evidence.detail {
            Detail::Survey(survey) => Some(survey),
            _ => None,
        })
    }

    pub fn code_review(&self) -> Option<&Evidence> {
        self.head_evidence().find(|evidence| evidence.check.is(Protocol::CodeReview))
    }

    /// The criteria that the code reviewer could not check.
    pub(crate) fn not_checkable(&self) -> Vec<u32> {
        let answers = self.code_review().and_then(Evidence::review).map(|read| &read.answers);
        let unchecked = |number: &u32| {
            let mut answers = answers.into_iter().flatten();
            answers.any(|one| one.criterion == *number && one.answer == Answer::NotCheckable)
        };
        self.brief.criteria().map(|(number, _)| number).filter(unchecked).collect()
    }

    /// This check's results so far, for any commit, oldest first.
    pub fn history<'a>(&'a self, check: &'a Check) -> impl Iterator<Item = &'a Evidence> {
        self.evidence.iter().filter(|evidence| evidence.check.id == check.id)
    }

    /// How many rounds of code review there have been.
    pub fn rounds(&self) -> usize {
        self.evidence.iter().filter(|evidence| evidence.check.is(Protocol::CodeReview)).count()
    }

    /// When a round last ended with no reviewer objecting.
    pub(crate) fn last_approving_round(&self) -> Seq {
        let reviews = || self.evidence.iter().filter(|one| one.check.on_fail() == Loop::Review);
        let unopposed = |one: &&Evidence| {
            reviews().all(|other| !other.same_round(one) || self.is_settled(other))
        };
        // A round with a reviewer still out is not over, but then nothing is sent back either.
        reviews().rfind(unopposed).map_or(Seq(0), |evidence| evidence.seq)
    }

    /// Findings that did not hold the change back, and extra work that the builder noticed.
    pub fn follow_ups(&self) -> Vec<String> {
        let reviews = self.head_evidence().filter(|one| one.check.phase == Phase::Review);
        let findings = reviews.filter_map(Evidence::review).flat_map(|read| {
            let placed =
                read.findings.iter().map(|f| format!("{}:{} · {}", f.file, f.line, f.text));
            placed.chain(read.unplaced.iter().map(|remark| remark.text.clone()))
        });
        let noticed = self.writes.iter().flat_map(|written| written.report.follow_ups.clone());
        let mut seen = std::collections::BTreeSet::new();
        findings.chain(noticed).filter(|item| seen.insert(item.clone())).collect()
    }

    /// Whether Bellows has looked at the head. One merged by hand may have gone by unseen.
    pub(crate) fn is_judged(&self) -> bool {
        self.survey().is_some()
    }
}
