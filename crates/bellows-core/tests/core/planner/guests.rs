//! Other people's pull requests, and other people's doings on Bellows' own.

use std::assert_matches;

use bellows_core::event::{Event, Outcome};
use bellows_core::gate::{Question, Trouble};
use bellows_core::ids::{Branch, SessionId};
use bellows_core::order::{Declined, Reply};
use bellows_core::outside::{IssueState, Service, StateKind};
use bellows_core::route::Standing::{Colleague, Fork, Outsider};
use bellows_core::rules::{Rule, Survey, Violation};
use bellows_core::step::{FailureKind, Step};
use bellows_core::view::{Content, Key};
use chrono::TimeDelta;
use insta::assert_snapshot;

use super::acts::*;
use super::sim::Sim;
use super::wording::{last_question, posted, sheet};

fn breaking(rule: Rule, what: &str) -> Sim {
    let violation = Violation { rule, file: "a.ts".into(), line: Some(4), what: what.into() };
    let survey = Survey { violations: vec![violation], ..Survey::default() };
    Sim::new().guest(Colleague).script("rules", [surveys(survey)])
}

#[test]
fn a_person_may_overrule_style_but_not_a_failed_test_or_a_secret() {
    let mut style = breaking(Rule::Placeholder, "a TODO").script("review", [says(CHANGES)]).start();
    let mut broken = Sim::new().guest(Colleague).script("verify", [verify_fails(false)]).start();
    let mut leak = breaking(Rule::Secret, "a GitHub token").start();
    assert_snapshot!("findings", sheet([&style, &broken, &leak].map(last_question)));
    assert_eq!([&style, &broken, &leak].map(|sim| sim.times("review")), [1, 1, 0]);

    style.say("approve");
    style.expect(Question::Deploy);
    for sim in [&mut broken, &mut leak] {
        assert_eq!(sim.say("approve"), Reply::Declined(Declined::NotApprovable));
    }
}

#[test]
fn an_outsiders_commit_is_asked_about_after_each_push_and_cannot_be_fixed_before() {
    let mut sim = Sim::new().guest(Outsider).start();
    assert_snapshot!("outsider", last_question(&sim));
    assert_eq!(sim.say("fix"), Reply::Declined(Declined::NotLetIn));
    sim.say("review");
    sim.say("fix it");
    sim.expect(Question::Deploy);
    assert_eq!((sim.who_did("write"), sim.who_did("review")), (vec!["flint"], vec!["ember"; 2]));

    let commit = sim.push(None);
    sim.hint(Service::GitHub);
    sim.expect(Question::Outsider { commit });
    assert_eq!(sim.times("verify"), 2);
}

#[test]
fn a_guest_in_conflict_or_failing_once_merged_goes_to_a_person() {
    let behind = |standing| Sim::new().guest(standing).script("merge", [gives(Outcome::Behind)]);
    let mut sims = [
        behind(Colleague).script("catch up", [conflicts()]),
        behind(Fork).script("catch up", [conflicts()]),
        behind(Colleague).script("verify", [Act::Usual, verify_fails(false)]),
    ]
    .map(Sim::start);
    sims[1].say("review");
    for sim in &mut sims {
        sim.say("approve");
        assert_eq!((sim.times("push"), sim.is_merged()), (0, false));
    }
    assert_snapshot!("behind", sheet(sims.iter().map(last_question)));
}

#[test]
fn linears_automation_does_not_cancel_a_guest_that_is_starting() {
    let mut sim = Sim::new().guest(Colleague).with(|sim| sim.held = vec!["prepare"]).start();
    let state = IssueState { name: "In Review".into(), kind: StateKind::Started };
    sim.edit(|issue| issue.state = state);
    sim.held.clear();
    sim.wait(0);
    sim.expect(Question::Deploy);
}

#[test]
fn a_guest_that_cannot_be_read_says_why() {
    let refused = fails(FailureKind::Refused, "the token may not read checks");
    let sim = Sim::new().guest(Colleague).script("observe", vec![refused; 9]).start();
    assert_matches!(sim.question(), Some(Question::Stuck(Trouble::StepFailed { .. })));
}

#[test]
fn a_retarget_voids_the_evidence_and_a_side_branch_deploys_nothing() {
    let mut sim = Sim::new().start();
    sim.pull.as_mut().unwrap().base = Branch::new("release");
    assert_eq!(sim.say("approve"), Reply::Declined(Declined::CriteriaChanged));
    assert_eq!(["verify", "review", "qa"].map(|step| sim.times(step)), [2, 2, 2]);
    sim.say("approve");
    assert!(sim.is_merged() && sim.slice.landed.is_none());
    assert_eq!(sim.issue.state.name, "Ready to Deploy");
}

#[test]
fn a_fix_that_someones_push_overtakes_is_made_again() {
    let mut sim = Sim::new().start();
    sim.held = vec!["push"];
    sim.say("fix Sign it.");
    let theirs = sim.push(None);
    sim.held.clear();
    sim.wait(0);
    let writes = sim.performed.iter().rfind(|step| name(step) == "write");
    assert_matches!(writes, Some(Step::Write { on: Some(on), .. }) if *on == theirs);
    assert_eq!(sim.times("write"), 3);
}

#[test]
fn a_stream_of_hints_does_not_put_off_the_search_for_missed_commands() {
    let mut sim = Sim::new().start();
    let began = sim.now;
    for _ in 0..6 {
        sim.now += TimeDelta::minutes(1);
        sim.hint(Service::GitHub);
    }
    assert!(sim.slice.look(Service::GitHub).swept > began + TimeDelta::minutes(4));
}

#[test]
fn a_gate_reaches_the_owner_with_one_reminder() {
    let mut sim = Sim::new().script("write", [disputes("ASK: CSV or Excel?")]);
    (sim.house.owners, sim.house.notifies) = (vec!["dana".into()], true);
    sim.submit(Event::SessionOpened(SessionId::new("session"))).unwrap();
    let mut sim = sim.start();
    sim.say("fix CSV");
    for _ in 0..3 {
        sim.wait(13 * 60);
    }
    sim.say("approve");
    let sent = sim.performed.iter().filter_map(|step| match step {
        Step::Notify(_, news) => Some(format!("{}\n{}\n{}", news.title, news.body, news.link)),
        _ => None,
    });
    let activities = sim.posts.iter().filter_map(|post| match &post.view.content {
        Content::Activity(activity) => Some(format!("{:.100}", format!("{activity:?}"))),
        _ => None,
    });
    let reminders = posted(&sim, |key| matches!(key, Key::Reminder(_)));
    assert_eq!((reminders.len(), sim.times("notify")), (1, 3));
    assert_snapshot!("reaching", sheet(reminders.into_iter().chain(sent).chain(activities)));
}
