//! What stops for a person before the deploy card.

use bellows_core::brief::Brief;
use bellows_core::crew::Roles;
use bellows_core::gate::{Question, Trouble};
use bellows_core::ids::AgentName;
use bellows_core::order::{Declined, Reply};
use bellows_core::outside::{CiState, IssueState, StateKind};
use bellows_core::plan::{Stage, Wait};
use bellows_core::policy::Policy;

use super::acts::*;
use super::sim::{CRITERIA, Sim, crew};

pub fn guard_by_label(sim: &mut Sim) {
    sim.policy = Ok(Policy::parse("[[gates]]\nname = 'money'\nlabels = ['billing']").unwrap());
    sim.issue.labels = vec!["Billing".into()];
}

#[test]
fn work_waits_for_criteria_and_for_blockers() {
    let mut sim = Sim::new().with(|sim| sim.issue.description.clear()).start();
    assert_eq!(sim.slice.status.wait, Wait::Criteria);
    sim.edit(|issue| {
        (issue.description, issue.blocked_by) = (CRITERIA.into(), vec!["ALD-1".into()])
    });
    assert_eq!(
        (sim.times("write"), &sim.slice.status.wait),
        (0, &Wait::Blockers(vec!["ALD-1".into()]))
    );
    sim.issue.blocked_by.clear();
    sim.wait(5);
    sim.expect(Question::Deploy);
}

#[test]
fn a_label_picks_the_builder_in_any_letter_case() {
    let builders = ["ember", "Acme"].map(AgentName::new);
    for label in ["acme", "Builder: Acme", "builder/ACME"] {
        let issue = Sim::new().with(|sim| sim.issue.labels = vec![label.into()]).issue;
        assert_eq!(Brief::of_issue(&issue, &builders).read.builder.as_ref(), Some(&builders[1]));
    }
}

#[test]
fn a_label_gate_is_asked_once_and_a_threat_note_comes_before_the_build() {
    let mut sim = Sim::new().with(guard_by_label).script("review", [says(CHANGES)]).start();
    sim.expect(Question::Label { gate: "money".into(), label: "Billing".into() });
    assert_eq!(sim.times("write"), 0);
    sim.say("approve");
    sim.expect(Question::Deploy);
    assert_eq!(sim.who_did("advise"), ["warden"]);
}

#[test]
fn a_protected_change_is_asked_again_only_when_what_matched_has_changed() {
    let mut sim = Sim::new().with(|sim| sim.survey.protected = protected("one")).start();
    sim.expect(Question::Protected { matches: protected("one") });
    assert_eq!(sim.times("push"), 0);
    sim.say("approve");
    sim.say("fix Rename the button");
    sim.expect(Question::Deploy);
    sim.survey.protected = protected("two");
    sim.say("fix Change the price");
    sim.expect(Question::Protected { matches: protected("two") });
}

#[test]
fn a_builders_question_takes_words_and_no_approval() {
    let mut sim = Sim::new().script("write", [disputes("ASK: CSV or Excel?")]).start();
    sim.expect(Question::Builder { question: "CSV or Excel?".into() });
    assert_eq!(sim.say("approve"), Reply::Declined(Declined::NotApprovable));
    sim.say("fix CSV");
    sim.expect(Question::Deploy);
}

#[test]
fn no_change_makes_no_pull_request() {
    let sim = Sim::new().script("write", [disputes("It is there already.")]).start();
    sim.expect_stuck(Trouble::NoChange);
    assert!(sim.pull.is_none());
}

#[test]
fn a_broken_policy_stops_the_work_until_it_is_mended() {
    let mut sim = Sim::new().with(|sim| sim.policy = Err("line 2".into())).start();
    sim.expect_stuck(Trouble::BrokenPolicy { error: "line 2".into() });
    sim.policy = Ok(Policy::default());
    sim.say("retry");
    sim.expect(Question::Deploy);
}

#[test]
fn what_nobody_could_check_goes_to_a_person() {
    let unchecked = || Sim::new().script("review", [says(NOT_CHECKABLE)]);
    unchecked().start().expect(Question::Deploy);
    let no_qa =
        unchecked().with(|sim| sim.house.crew = crew(&Roles { qa: None, ..Roles::default() }));
    for sim in [no_qa, Sim::new().script("qa", [qa("NOT RUN", "QA GREEN")])] {
        let mut sim = sim.start();
        sim.expect(Question::Unchecked { criteria: vec![2] });
        sim.say("approve");
        sim.expect(Question::Deploy);
    }
}

#[test]
fn every_wait_on_ci_ends_at_a_person() {
    let mut silent = Sim::new().with(|sim| sim.ci = None).start();
    assert_eq!(silent.slice.status.wait, Wait::Ci);
    silent.wait(10);
    silent.expect(Question::SilentCi);
    silent.say("approve");
    silent.expect(Question::Deploy);

    let mut slow = Sim::new().with(|sim| sim.ci = Some(CiState::Pending)).start();
    slow.wait(60);
    slow.expect_stuck(Trouble::TimedOut { waiting_for: "CI to finish".into() });
    slow.say("retry");
    assert_eq!(slow.slice.status.wait, Wait::Ci);
}

#[test]
fn cancelling_the_issue_mid_build_pushes_nothing() {
    let mut sim = Sim::new().with(|sim| sim.held = vec!["write"]).start();
    sim.edit(|issue| {
        issue.state = IssueState { name: "Canceled".into(), kind: StateKind::Canceled }
    });
    assert_eq!((sim.slice.status.stage, sim.times("push")), (Stage::Cancelled, 0));
    assert!(sim.slice.is_at_rest());
}
