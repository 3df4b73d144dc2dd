use bellows_sim::github::*;
use serde_json::json;

use crate::support::{Hub, each, git};

const MERGE: &str = "/pulls/1/merge";

#[tokio::test]
async fn each_method_merges_in_its_own_way() {
    for (method, history) in [
        ("merge", "Merge pull request #1 from acme/topic\nMove on\nInitial commit"),
        ("squash", "Spell ten (#1)\nMove on\nInitial commit"),
        ("rebase", "Add c\nSpell ten\nMove on\nInitial commit"),
    ] {
        let hub = Hub::with_pull().await;
        hub.repo.push("pat", "main", "Move on", &[("b.txt", "b")]).unwrap();
        let head = hub.repo.push("pat", "topic", "Add c", &[("c.txt", "c")]).unwrap();
        let (_, merged) =
            hub.call("PUT", MERGE, json!({ "sha": head, "merge_method": method })).await;

        assert_eq!(merged["sha"], hub.head("main"), "{merged}");
        let log = git(&hub.repo.git_dir(), &["log", "--first-parent", "--format=%s", "main"]).await;
        assert_eq!(log.unwrap(), history);
        assert!(hub.repo.file("main", "a.txt").unwrap().contains("ten"));
        assert_eq!(hub.repo.file("main", "b.txt").unwrap(), "b");
        let pull = hub.get("/pulls/1").await;
        assert_eq!((&pull["merged"], &pull["merge_commit_sha"]), (&json!(true), &merged["sha"]));
        hub.refuses("PUT", MERGE, json!({ "sha": head }), 405, "not mergeable").await;
        assert_eq!(hub.repo.snapshot().merges.len(), 1);
    }
}

#[tokio::test]
async fn a_stale_head_is_not_merged() {
    let hub = Hub::with_pull().await;
    let stale = hub.head("topic");
    hub.repo.push("pat", "topic", "Add b", &[("b.txt", "b")]).unwrap();
    hub.refuses("PUT", MERGE, json!({ "sha": stale }), 409, "Head branch was modified").await;
}

#[tokio::test]
async fn a_conflict_is_not_merged() {
    let hub = Hub::with_pull().await;
    assert_eq!(hub.get("/pulls/1").await["mergeable"], true);
    hub.repo.push("pat", "main", "Rewrite", &[("a.txt", "other\n")]).unwrap();
    assert_eq!(hub.get("/pulls/1").await["mergeable"], false);
    hub.refuses("PUT", MERGE, json!({}), 405, "not mergeable").await;
}

#[tokio::test]
async fn drafts_closed_pulls_and_disallowed_methods_are_not_merged() {
    let hub = Hub::start().await;
    hub.repo.open_pull("pat", NewPull { draft: true, ..NewPull::new("topic", "T") }).unwrap();
    hub.refuses("PUT", MERGE, json!({}), 405, "draft").await;
    hub.repo.mark_ready("pat", 1).unwrap();
    hub.repo.set_merge_methods(&[MergeMethod::Squash]);
    assert_eq!(hub.get("").await["allow_merge_commit"], false);
    hub.refuses("PUT", MERGE, json!({}), 405, "not allowed").await;
    hub.repo.close("pat", 1).unwrap();
    hub.refuses("PUT", MERGE, json!({ "merge_method": "squash" }), 405, "not mergeable").await;
}

#[tokio::test]
async fn branch_rules_hold_a_merge_until_they_are_met() {
    let hub = Hub::with_pull().await;
    assert_eq!(hub.get("/rules/branches/main").await, json!([]));
    let checks = Rule::Checks { contexts: vec!["ci".into()], up_to_date: true };
    hub.repo.set_rules("main", &[checks, Rule::Approvals(1)]);
    assert_eq!(
        each(&hub.get("/rules/branches/main").await, "type"),
        json!(["required_status_checks", "pull_request"])
    );

    hub.refuses("PUT", MERGE, json!({}), 405, "Required status check").await;
    hub.repo.set_check_run("topic", "ci", Some(Conclusion::Neutral), "").unwrap();
    hub.repo.review("pat", 1, Verdict::Approve, "", &[]).unwrap();
    hub.refuses("PUT", MERGE, json!({}), 405, "approving review").await;
    hub.repo.set_permission("pat", Permission::Write);
    hub.repo.push("pat", "main", "Move on", &[("b.txt", "b")]).unwrap();
    hub.refuses("PUT", MERGE, json!({}), 405, "not up to date").await;
}

#[tokio::test]
async fn a_retargeted_pull_request_lands_on_its_new_base() {
    let hub = Hub::with_pull().await;
    hub.repo.push("pat", "release/1", "Branch off", &[("b.txt", "b")]).unwrap();
    hub.repo.retarget("pat", 1, "release/1").unwrap();
    let edited = hub.github.deliveries().pop().unwrap().payload;
    assert_eq!(edited["changes"]["base"]["ref"]["from"], "main");
    let sha = hub.repo.merge("pat", 1, MergeMethod::Merge).unwrap();
    assert_eq!(hub.get("/branches/release/1").await["commit"]["sha"], sha);
    assert!(!hub.repo.file("main", "a.txt").unwrap().contains("ten"));
}
