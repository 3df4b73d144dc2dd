use bellows_sim::github::*;
use serde_json::json;

use crate::support::{Hub, client, each, git, send};

#[tokio::test]
async fn only_the_token_opens_the_api() {
    let hub = Hub::start().await;
    let user = || client().get(format!("{}/user", hub.github.api_url()));
    assert_eq!(send(user()).await.0, 401);
    assert_eq!(send(user().bearer_auth("wrong")).await.0, 401);
    assert_eq!(send(user().bearer_auth(TOKEN)).await.1["login"], OWNER);
}

#[tokio::test]
async fn git_needs_the_token_and_a_push_moves_the_pull_request() {
    let hub = Hub::with_pull().await;
    let url = hub.get("").await["clone_url"].as_str().unwrap().to_owned();
    let with = |token: &str| url.replace("://", &format!("://x-access-token:{token}@"));
    let (dir, clone) = (hub.dir.path(), hub.dir.path().join("clone"));
    assert_eq!(git(dir, &["ls-remote", &url]).await, None);
    assert_eq!(git(dir, &["ls-remote", &with("wrong")]).await, None);

    git(dir, &["clone", "--branch=topic", &with(TOKEN), "clone"]).await.unwrap();
    // Past a megabyte, git sends its push in chunks.
    let noise = (0..100_000).flat_map(|_| uuid::Uuid::new_v4().into_bytes());
    std::fs::write(clone.join("a.txt"), noise.collect::<Vec<_>>()).unwrap();
    git(&clone, &["commit", "-am", "More"]).await.unwrap();
    assert_eq!(git(&clone, &["push", "origin", "HEAD:refs/pull/1/head"]).await, None);
    git(&clone, &["push"]).await.unwrap();

    let sha = git(&clone, &["rev-parse", "HEAD"]).await.unwrap();
    assert_eq!(hub.get("/pulls/1").await["head"]["sha"], sha);
    assert_eq!(hub.get("/branches/topic").await["commit"]["sha"], sha);
    let listed = git(&clone, &["ls-remote", "origin", "refs/pull/1/head"]).await;
    assert!(listed.unwrap().starts_with(&sha));
    assert_eq!(hub.github.deliveries().pop().unwrap().payload["action"], "synchronize");
}

#[tokio::test]
async fn a_pull_request_needs_commits_and_is_never_doubled() {
    let hub = Hub::start().await;
    let new = |head: &str| json!({ "title": "T", "head": head, "base": "main" });
    let (status, pull) = hub.call("POST", "/pulls", new("acme:topic")).await;
    assert_eq!((status, &pull["number"], &pull["mergeable"]), (201, &json!(1), &json!(null)));
    hub.refuses(
        "POST",
        "/pulls",
        new("topic"),
        422,
        "A pull request already exists for acme:topic",
    )
    .await;
    hub.refuses("POST", "/pulls", new("main"), 422, "No commits between").await;
    hub.refuses("POST", "/pulls", new("missing"), 422, "\"head\"").await;
    hub.refuses("PATCH", "/pulls/1", json!({ "body": "x".repeat(65_537) }), 422, "too long").await;

    let (_, edited) =
        hub.call("PATCH", "/pulls/1", json!({ "title": "New", "state": "closed" })).await;
    assert_eq!((&edited["title"], &edited["state"]), (&json!("New"), &json!("closed")));
    assert_eq!(hub.call("POST", "/pulls", new("topic")).await.0, 201);
    hub.refuses("PATCH", "/pulls/1", json!({ "state": "open" }), 422, "already exists").await;
}

#[tokio::test]
async fn lists_are_filtered_and_paged() {
    let hub = Hub::with_pull().await;
    for branch in ["b", "c"] {
        hub.repo.push("pat", branch, "Add", &[(branch, "")]).unwrap();
        hub.repo.open_pull("pat", NewPull::new(branch, "Add")).unwrap();
    }
    hub.repo.close("pat", 3).unwrap();
    for (query, numbers) in [
        ("", json!([2, 1])),
        ("?state=closed", json!([3])),
        ("?head=acme:b", json!([2])),
        ("?head=b", json!([2, 1])),
    ] {
        assert_eq!(each(&hub.get(&format!("/pulls{query}")).await, "number"), numbers, "{query}");
    }
    let first = hub.request("GET", "/pulls?per_page=1").send().await.unwrap();
    let link = first.headers()["link"].to_str().unwrap();
    let next = link[1..].split_once(">; rel=\"next\"").unwrap().0;
    let (_, rest) = send(client().get(next).bearer_auth(TOKEN)).await;
    assert_eq!(each(&rest, "number"), json!([1]));
}

#[tokio::test]
async fn an_unchanged_reply_is_not_sent_again() {
    let hub = Hub::with_pull().await;
    let first = hub.request("GET", "/issues/1/comments").send().await.unwrap();
    let again = || {
        send(
            hub.request("GET", "/issues/1/comments")
                .header("if-none-match", &first.headers()["etag"]),
        )
    };
    assert_eq!(again().await.0, 304);
    hub.repo.comment("pat", 1, "Hello").unwrap();
    assert_eq!(again().await.0, 200);
}

#[tokio::test]
async fn comments_are_limited_in_characters_and_stamped_in_seconds() {
    let hub = Hub::with_pull().await;
    let text = |length| json!({ "body": "é".repeat(length) });
    hub.refuses("POST", "/issues/1/comments", text(65_537), 422, "too long").await;
    hub.refuses("POST", "/issues/9/comments", text(1), 404, "Not Found").await;
    let (status, comment) = hub.call("POST", "/issues/1/comments", text(65_536)).await;
    assert_eq!(status, 201);
    let at = comment["created_at"].as_str().unwrap();
    assert_eq!(at.len(), "2027-01-01T00:00:00Z".len());

    let path = format!("/issues/comments/{}", comment["id"]);
    hub.call("PATCH", &path, text(1)).await;
    assert_eq!(each(&hub.get("/issues/1/comments").await, "body"), json!(["é"]));

    let reactions = format!("{path}/reactions");
    for status in [201, 200] {
        assert_eq!(hub.call("POST", &reactions, json!({ "content": "eyes" })).await.0, status);
    }
    assert_eq!(hub.status("DELETE", &path).await, 204);
    assert_eq!(hub.status("DELETE", &path).await, 404);
}

#[tokio::test]
async fn an_author_can_only_comment_and_only_on_lines_in_the_diff() {
    let hub = Hub::with_pull().await;
    let path = "/pulls/1/reviews";
    for event in ["APPROVE", "REQUEST_CHANGES"] {
        hub.refuses(
            "POST",
            path,
            json!({ "event": event, "body": "B" }),
            422,
            "your own pull request",
        )
        .await;
    }
    let review = |file: &str, line: u32| {
        let comments = json!([{ "path": "a.txt", "line": 7, "body": "A" }, { "path": file, "line": line, "body": "B" }]);
        json!({ "event": "COMMENT", "body": "B", "commit_id": hub.head("topic"), "comments": comments })
    };
    hub.refuses("POST", path, review("a.txt", 14), 422, "Line could not be resolved").await;
    hub.refuses("POST", path, review("b.txt", 10), 422, "Path could not be resolved").await;
    hub.refuses(
        "POST",
        path,
        json!({ "event": "COMMENT", "body": "x".repeat(65_537) }),
        422,
        "too long",
    )
    .await;
    let foreign = json!({ "event": "COMMENT", "body": "B", "commit_id": hub.head("main") });
    hub.refuses("POST", path, foreign, 422, "not part of the pull request").await;
    assert_eq!(hub.get(path).await, json!([]));

    hub.call("POST", path, review("a.txt", 13)).await;
    hub.repo.review("pat", 1, Verdict::RequestChanges, "No", &[("a.txt", 10, "Why?")]).unwrap();
    hub.call("POST", path, json!({ "body": "No event" })).await;
    assert_eq!(
        each(&hub.get(path).await, "state"),
        json!(["COMMENTED", "CHANGES_REQUESTED", "PENDING"])
    );
    assert_eq!(each(&hub.get("/pulls/1/comments").await, "line"), json!([7, 13, 10]));
}

#[tokio::test]
async fn permissions_use_the_words_that_github_uses() {
    let hub = Hub::start().await;
    use Permission::{Admin, None, Read, Write};
    for (permission, word) in [(Admin, "admin"), (Write, "write"), (Read, "read"), (None, "none")] {
        hub.repo.set_permission("pat", permission);
        assert_eq!(hub.get("/collaborators/pat/permission").await["permission"], word);
    }
    assert_eq!(hub.status("GET", "/collaborators/nobody/permission").await, 404);
}

#[tokio::test]
async fn statuses_combine_by_the_last_of_each_context() {
    let hub = Hub::start().await;
    let combined = async || hub.get("/commits/topic/status").await["state"].take();
    assert_eq!(combined().await, "pending");
    let path = format!("/statuses/{}", hub.head("topic"));
    let status = |length| json!({ "state": "success", "context": "bellows", "description": "é".repeat(length) });
    hub.refuses("POST", &path, status(141), 422, "too long").await;
    hub.refuses("POST", &format!("/statuses/{}", "1".repeat(40)), status(1), 422, "No commit")
        .await;
    assert_eq!(hub.call("POST", &path, status(140)).await.0, 201);
    hub.repo.set_status("topic", "ci", StatusState::Error, None).unwrap();
    assert_eq!(combined().await, "failure");
    hub.repo.set_status("topic", "ci", StatusState::Success, Some("https://ci.example/1")).unwrap();
    assert_eq!(combined().await, "success");
    assert_eq!(
        each(&hub.get("/commits/topic/statuses").await, "state"),
        json!(["success", "error", "success"])
    );
}

#[tokio::test]
async fn check_runs_and_deployments_belong_to_a_commit() {
    let hub = Hub::start().await;
    for conclusion in [None, Some(Conclusion::Failure), None] {
        hub.repo.set_check_run("topic", "test", conclusion, "").unwrap();
    }
    let runs = async |path| hub.get(path).await["check_runs"].take();
    assert_eq!(runs("/commits/main/check-runs").await, json!([]));
    let latest = runs("/commits/topic/check-runs").await;
    assert_eq!(each(&latest, "status"), json!(["in_progress"]));

    let url = "https://preview.example";
    hub.repo.set_deployment("main", "Production", DeploymentState::Success, url).unwrap();
    for state in [DeploymentState::Pending, DeploymentState::Success] {
        hub.repo.set_deployment("topic", "Preview", state, url).unwrap();
    }
    let found = hub.get(&format!("/deployments?sha={}", hub.head("topic"))).await;
    assert_eq!(each(&found, "environment"), json!(["Preview"]));
    let statuses = hub.get(&format!("/deployments/{}/statuses", found[0]["id"])).await;
    assert_eq!(each(&statuses, "state"), json!(["success", "pending"]));
}

#[tokio::test]
async fn deleting_a_branch_closes_its_pull_request() {
    let hub = Hub::with_pull().await;
    assert_eq!(hub.status("DELETE", "/git/refs/heads/main").await, 422);
    assert_eq!(hub.status("DELETE", "/git/refs/heads/topic").await, 204);
    assert_eq!(hub.status("DELETE", "/git/refs/heads/topic").await, 422);
    assert_eq!(hub.get("/pulls/1").await["state"], "closed");
}
