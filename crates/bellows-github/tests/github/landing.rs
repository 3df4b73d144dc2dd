//! Branch rules, GitHub's merge queue, and deployments to production.

use std::assert_matches;

use bellows_core::ids::Branch;
use bellows_core::outside::CiState;
use bellows_github::webhook::PullChange;
use bellows_github::{BranchRules, Enqueued, Merge, MergeMethod};
use bellows_sim::github::{self as sim, DeploymentState, Fault, Rule};

use crate::world::{BRANCH, PULL, World, is_unavailable};

fn checks(names: &[&str]) -> Rule {
    Rule::Checks { contexts: names.iter().map(|&name| name.into()).collect(), up_to_date: false }
}

#[tokio::test]
async fn rulesets_and_classic_protection_add_up_as_far_as_they_are_shown() {
    let main = Branch::new("main");
    for (world, is_admin) in [(World::with_pull().await, true), (World::with_app().await, false)] {
        assert_eq!(world.repo.rules(&main).await.unwrap(), BranchRules::default());
        let ruleset = [checks(&["test", "bellows"]), Rule::Approvals(1), Rule::MergeQueue];
        world.people.set_rules("main", &ruleset);
        let classic = [checks(&["lint", "test"]), Rule::Approvals(2), Rule::CodeOwners];
        world.people.protect("main", &classic);
        let expected = BranchRules {
            required_checks: vec!["lint".into(), "test".into()],
            approvals: if is_admin { 2 } else { 1 },
            code_owners: is_admin,
            merge_queue: true,
            forbidden_methods: Vec::new(),
        };
        assert_eq!(world.repo.rules(&main).await.unwrap(), expected);
        assert_eq!(world.repo.rules(&Branch::new("gone")).await.unwrap(), BranchRules::default());
    }
}

#[tokio::test]
async fn the_merge_method_is_one_that_the_rules_allow_too() {
    use sim::MergeMethod::{Merge as Commit, Rebase, Squash};
    let world = World::with_pull().await;
    let merge = || world.repo.merge(PULL, &world.head, MergeMethod::Merge, "Title", "");
    world.people.set_merge_methods(&[Commit, Rebase]);
    world.people.set_rules("main", &[Rule::Methods(vec![Squash])]);
    assert_matches!(merge().await, Ok(Merge::Refused(why)) if why.contains("every merge method"));
    world.people.set_rules("main", &[Rule::LinearHistory]);
    assert_matches!(merge().await, Ok(Merge::Done(_)));
    assert_eq!(world.pull().merge.unwrap().method, Rebase);
}

#[tokio::test]
async fn a_refusal_begins_with_what_the_owner_can_do() {
    let world = World::with_pull().await;
    for (rule, start) in [
        (Rule::CodeOwners, "A code owner must approve"),
        (checks(&["test"]), "A check that"),
        (Rule::MergeQueue, "The branch takes changes only"),
    ] {
        world.people.set_rules("main", &[rule]);
        let merge = world.merge().await.unwrap();
        assert_matches!(&merge, Merge::Refused(why) if why.starts_with(start));
    }
}

#[tokio::test]
async fn joining_githubs_queue_is_safe_to_repeat_and_a_drop_shows() {
    let world = World::with_pull().await;
    let enqueue = || world.repo.enqueue(PULL, &world.head);
    world.people.set_rules("main", &[Rule::MergeQueue, Rule::Approvals(1)]);
    let ended = enqueue().await.unwrap();
    assert_matches!(&ended, Enqueued::Ended(Merge::Refused(why)) if why.contains("approving"));

    world.people.set_rules("main", &[Rule::MergeQueue]);
    world.github.fail_next(1, "PUT", "/merge-async", Fault::AfterWrite);
    assert!(is_unavailable(enqueue().await));
    assert_eq!(enqueue().await, Ok(Enqueued::Waiting));
    world.people.drop_from_queue(1, "CI_FAILURE").unwrap();
    assert_eq!(world.change("pull_request"), PullChange::Dequeued { reason: "CI_FAILURE".into() });
    assert_eq!(enqueue().await, Ok(Enqueued::Added));
    let landed = world.people.land_queued(1).unwrap().parse().unwrap();
    assert_eq!(enqueue().await, Ok(Enqueued::Ended(Merge::Done(landed))));
}

#[tokio::test]
async fn a_moved_head_does_not_join_the_queue() {
    let world = World::with_pull().await;
    world.people.set_rules("main", &[Rule::MergeQueue]);
    world.push_again();
    assert_eq!(world.repo.enqueue(PULL, &world.head).await, Ok(Enqueued::Ended(Merge::HeadMoved)));
    assert!(!world.pull().is_queued);
}

#[tokio::test]
async fn production_deployments_are_newest_first_and_a_replaced_success_still_counts() {
    use DeploymentState::{Failure, InProgress, Inactive, Success};
    const SITE: &str = "https://crm.example";
    let world = World::with_branch().await;
    let World { people, repo, head, .. } = &world;
    people.set_deployment(BRANCH, "Preview", Success, SITE).unwrap();
    assert_eq!(repo.production_deployments().await.unwrap(), []);
    for (revision, environment, state) in [
        ("main", "production", Success),
        ("main", "production", Inactive),
        (BRANCH, "production", Failure),
        (BRANCH, "Production – crm", InProgress),
    ] {
        people.set_deployment(revision, environment, state, SITE).unwrap();
    }
    let found = repo.production_deployments().await.unwrap();
    let states: Vec<_> = found.iter().map(|it| (it.sha == *head, it.state)).collect();
    assert_eq!(
        states,
        [(true, CiState::Pending), (true, CiState::Failure), (false, CiState::Success)]
    );
}
