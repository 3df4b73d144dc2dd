//! Each way back to the builder, its cap, and the verdicts that feed it.

use std::assert_matches;

use bellows_core::check::Loop;
use bellows_core::crew::Roles;
use bellows_core::event::{Event, Outcome, Tip};
use bellows_core::evidence::Judgement;
use bellows_core::gate::{Question, Trouble};
use bellows_core::ids::{AgentName, Vendor};
use bellows_core::order::{Declined, Reply};
use bellows_core::outside::CiState;
use bellows_core::plan::Wait;
use bellows_core::step::FailureKind;

use super::acts::*;
use super::sim::{Sim, crew};

#[track_caller]
fn expect_failed(sim: &Sim, because: &str) {
    let question = sim.question();
    let Some(Question::Stuck(Trouble::StepFailed { cause, .. })) = &question else {
        panic!("no step has failed: {question:?}");
    };
    assert!(cause.contains(because), "{cause}");
}

#[test]
fn verify_gets_two_more_tries_and_cannot_be_approved_away() {
    let mut sim = Sim::new().script("verify", vec![verify_fails(false); 5]).start();
    sim.expect_stuck(Trouble::Cap(Loop::Verify));
    assert_eq!((sim.times("write"), sim.times("push")), (3, 0));
    assert_eq!(sim.say("approve"), Reply::Declined(Declined::NotApprovable));
    sim.say("retry");
    sim.expect(Question::Deploy);
    assert_eq!(sim.times("write"), 5);
}

#[test]
fn a_broken_base_costs_no_try_and_a_retry_merges_the_repair() {
    let mut sim = Sim::new().script("verify", [verify_fails(true)]).start();
    sim.expect_stuck(Trouble::BrokenBase);
    sim.say("retry");
    sim.expect(Question::Deploy);
    assert_eq!((sim.times("write"), sim.times("catch up")), (1, 1));
}

#[test]
fn the_second_failed_round_escalates_and_approve_sides_with_the_builder() {
    let twice = || vec![says(CHANGES); 2];
    let mut sim = Sim::new().script("review", twice()).script("security", twice()).start();
    sim.expect(Question::Escalation);
    assert_eq!(sim.times("write"), 2);
    sim.say("approve");
    sim.expect(Question::Deploy);
    assert!(sim.has_posted("Overruled"));
}

#[test]
fn fix_at_an_escalation_grants_exactly_one_more_round() {
    let mut sim = Sim::new().script("review", vec![says(CHANGES); 9]).start();
    sim.say("fix Do as the reviewer says");
    sim.expect(Question::Escalation);
    assert_eq!((sim.times("write"), sim.times("review")), (3, 3));
}

#[test]
fn a_dispute_with_no_change_is_judged_again_by_the_objector_alone() {
    let sim = Sim::new().script("review", [says(CHANGES)]);
    let sim = sim.script("write", [Act::Usual, disputes("They are included.")]).start();
    sim.expect(Question::Deploy);
    assert_eq!(["review", "security", "verify"].map(|step| sim.times(step)), [2, 1, 1]);
}

#[test]
fn an_approving_round_renews_the_rounds() {
    let sim = Sim::new().script("review", [says(CHANGES), Act::Usual, says(CHANGES)]);
    sim.script("qa", [qa("FAIL", "QA RED")]).start().expect(Question::Deploy);
}

#[test]
fn a_yes_that_lists_a_fault_is_a_no() {
    for (step, act) in [
        ("review", says(&format!("Blocker · a.ts:1 · It crashes · Guard it\n\n{APPROVE}"))),
        ("review", says("AC-1: met · a.ts:1\n\nAC-2: not met\n\nAPPROVE")),
        ("qa", qa("FAIL", "QA GREEN")),
    ] {
        assert_eq!(Sim::new().script(step, [act]).start().times("write"), 2, "{step}");
    }
}

#[test]
fn an_unreadable_verdict_is_asked_for_once_more_and_spends_no_round() {
    let unreadable = [says("Looks fine."), says("AC-1: met · a.ts:1\n\nAPPROVE")];
    let sim = Sim::new().script("review", unreadable).start();
    expect_failed(&sim, "leaves out AC-2");
    assert_eq!((sim.times("review"), sim.slice.rounds()), (2, 0));
}

#[test]
fn a_reviewer_that_edits_the_code_is_void_three_times_and_then_a_person_is_told() {
    let edited = Judgement::Opinion { text: APPROVE.into(), touched: vec!["a.ts".into()] };
    let sim = Sim::new().script("review", vec![gives(Outcome::Judged(edited)); 9]).start();
    expect_failed(&sim, "changed a tracked file");
    assert_eq!(sim.times("review"), 3);
}

#[test]
fn a_run_that_keeps_killing_its_worker_ends_at_a_person() {
    let mut sim = Sim::new().with(|sim| sim.held = vec!["write"]).start();
    let id = sim.slice.attempts[0].id;
    for _ in 0..6 {
        sim.submit(Event::Claimed(id)).unwrap();
    }
    expect_failed(&sim, "Bellows itself stopped");
}

#[test]
fn a_push_that_is_turned_down_for_no_reason_is_not_tried_for_ever() {
    let unmoved =
        gives(Outcome::BranchMoved(Tip { commit: sha(1), fork: sha(0), credited: vec![] }));
    let sim = Sim::new().script("review", [says(CHANGES)]).script("push", [Act::Usual]);
    expect_failed(&sim.script("push", vec![unmoved; 9]).start(), "has not moved");
}

#[test]
fn qa_and_ci_each_send_it_back_twice() {
    let by_qa = Sim::new().script("qa", vec![qa("FAIL", "QA RED"); 9]);
    let by_ci = Sim::new().with(|sim| sim.ci = Some(CiState::Failure));
    for (sim, way) in [(by_qa, Loop::Qa), (by_ci, Loop::Ci)] {
        let mut sim = sim.start();
        sim.expect_stuck(Trouble::Cap(way));
        assert_eq!(sim.times("write"), 3);
        assert_eq!(sim.say("approve"), Reply::Declined(Declined::NotApprovable));
    }
}

#[test]
fn the_budget_is_never_overrun_by_reviewers_side_by_side() {
    let mut sim = Sim::new().with(|sim| sim.house.limits.runs_per_slice = 2).start();
    sim.expect_stuck(Trouble::Budget { runs: 2 });
    sim.say("retry");
    sim.expect(Question::Deploy);
}

#[test]
fn an_outage_costs_no_try() {
    let outage = fails(FailureKind::Outage { retry_after: None }, "GitHub answered 502");
    let mut sim = Sim::new().script("push", vec![outage; 4]).start();
    for _ in 0..4 {
        assert_matches!(sim.slice.status.wait, Wait::Retry { .. });
        sim.wait(1);
    }
    sim.expect(Question::Deploy);
}

#[test]
fn while_the_branch_is_empty_the_builders_swap() {
    let mut sim = Sim::new().script("write", [vendor_down()]).start();
    sim.wait(1);
    sim.expect(Question::Deploy);
    assert_eq!(
        (sim.who_did("write"), sim.who_did("review")),
        (vec!["ember", "flint"], vec!["ember"])
    );
}

#[test]
fn once_there_is_a_commit_each_waits_for_its_own_vendor_at_no_cost() {
    let sim =
        Sim::new().script("review", [vendor_down(), vendor_down(), vendor_down(), says(CHANGES)]);
    let mut sim = sim.script("write", [Act::Usual, vendor_down()]).start();
    for _ in 0..4 {
        assert_matches!(sim.slice.status.wait, Wait::Vendor(..));
        sim.wait(1);
    }
    sim.expect(Question::Deploy);
    assert_eq!((sim.who_did("write"), sim.who_did("review")), (vec!["ember"; 3], vec!["flint"; 5]));
    assert_eq!(sim.slice.runs.len(), 7);
}

#[test]
fn where_both_vendors_wrote_a_person_reviews() {
    let mut sim = Sim::new().start();
    sim.push(Some(Vendor::openai()));
    sim.wait(5);
    sim.expect(Question::NoReviewer);
    sim.say("approve");
    sim.expect(Question::Deploy);
    assert_eq!(sim.times("review"), 1);
}

#[test]
fn a_one_vendor_crew_reviews_with_its_other_model_and_says_so() {
    let builders = ["ember", "quill"].map(AgentName::new).into();
    let roles = Roles { builders, same_vendor_review: true, ..Roles::default() };
    let sim = Sim::new().with(|sim| sim.house.crew = crew(&roles)).start();
    assert_eq!(sim.who_did("review"), ["quill"]);
    assert!(sim.has_posted("Same-vendor review"));
}
