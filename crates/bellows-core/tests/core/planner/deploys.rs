//! From the merge to Deployed.

use std::assert_matches;

use bellows_core::event::{Event, Outcome};
use bellows_core::gate::{Question, Trouble};
use bellows_core::order::{Declined, Reply};
use bellows_core::outside::Service;
use bellows_core::plan::{Wait, plan};
use bellows_core::release::Operation::{self, Deploy, Rollback, Smoke};
use bellows_core::release::{Method, Rollout};
use bellows_core::step::Step;
use insta::assert_snapshot;

use super::acts::*;
use super::sim::Sim;
use super::wording::{last_question, sheet};

fn approved(sim: Sim) -> Sim {
    let mut sim = sim.start();
    sim.say("approve");
    sim
}

fn watching(rollout: Rollout) -> Sim {
    approved(Sim::new().deploying(Method::Auto).with(|sim| sim.rollout = rollout))
}

fn commanding<const N: usize>(acts: [Act; N]) -> Sim {
    approved(Sim::new().deploying(Method::Command).script("operate", acts))
}

fn operations(sim: &Sim) -> Vec<Operation> {
    let operation = |step: &Step| match step {
        Step::Operate(operation, _) => Some(*operation),
        _ => None,
    };
    sim.performed.iter().filter_map(operation).collect()
}

#[test]
fn each_method_says_how_it_knows_that_the_change_is_live() {
    let mut vouched = commanding([command_fails()]);
    vouched.say("approve");
    let sims = [watching(Rollout::NoDeployments), watching(Rollout::Live), commanding([]), vouched];
    assert!(sims.iter().all(|sim| sim.issue.state.name == "Deployed"));
    assert_snapshot!("endings", sheet(sims.map(|sim| sim.slice.status.sentence)));
}

#[test]
fn only_a_repository_with_deployments_is_said_to_wait_for_one() {
    let says_so = |rollout| watching(rollout).has_posted("waiting for the production deployment");
    assert_eq!([Rollout::NoDeployments, Rollout::Pending].map(says_so), [false, true]);
}

#[test]
fn a_deploy_that_goes_wrong_holds_the_queue_and_asks() {
    let mut late = watching(Rollout::Pending);
    late.wait(31);
    let unverified = Sim::new().deploying(Method::Command).script("merge", [merges_other_files()]);
    let unverified = approved(unverified.script("verify", [Act::Usual, verify_fails(false)]));
    let twice = commanding([Act::Usual, command_fails(), command_fails()]);
    let sims = [watching(Rollout::Failed), twice, late, unverified];
    for sim in &sims {
        assert!(plan(&sim.slice, &sim.world()).holds_queue);
        assert_eq!(sim.issue.state.name, "Ready to Deploy");
    }
    let ran = [vec![Rollback], vec![Deploy, Smoke, Rollback], vec![], vec![]];
    assert_eq!(sims.each_ref().map(operations), ran);
    assert_snapshot!("failures", sheet(sims.iter().map(last_question)));
}

#[test]
fn a_retry_waits_for_its_turn_and_never_rolls_back_twice_in_a_row() {
    let mut sim = commanding([command_fails()]);
    assert_eq!(sim.say("fix"), Reply::Declined(Declined::AlreadyMerged));
    sim.merge_turn = false;
    sim.say("retry");
    assert_eq!(sim.slice.status.wait, Wait::MergeTurn);
    sim.merge_turn = true;
    sim.wait(0);
    assert_eq!((operations(&sim), sim.is_merged()), (vec![Deploy, Rollback, Deploy, Smoke], true));

    let mut sim = watching(Rollout::Failed);
    sim.say("retry");
    assert_eq!(operations(&sim), [Rollback]);
    sim.rollout = Rollout::Live;
    sim.hint(Service::GitHub);
    assert!(sim.is_merged());
}

#[test]
fn a_held_queue_lets_a_repair_through_and_goes_on_once_the_hold_is_lifted() {
    let held = || approved(Sim::new().with(|sim| sim.failed_deploy = Some("ALD-6: Import".into())));
    let (mut repair, mut other) = (held(), held());
    assert_snapshot!("held", last_question(&repair));
    repair.say("approve");
    other.failed_deploy = None;
    other.wait(0);
    assert!(repair.is_merged() && other.is_merged());
}

#[test]
fn githubs_queue_ends_at_a_person_whether_a_drop_is_announced_or_not() {
    let queued = || approved(Sim::new().script("merge", [gives(Outcome::Enqueued)]));
    let (mut dropped, mut silent) = (queued(), queued());
    dropped.submit(Event::Dequeued("CI_FAILURE".into())).unwrap();
    dropped.run();
    silent.wait(61);
    silent.expect_stuck(Trouble::TimedOut { waiting_for: "GitHub's merge queue".into() });
    assert_matches!(dropped.question(), Some(Question::Stuck(Trouble::StepFailed { .. })));
    assert_snapshot!("queue", sheet([&dropped, &silent].map(last_question)));
    silent.say("retry");
    assert!(silent.is_merged());
}
