//! Answers that the stand-in never gives, from a server that gives only those.

use std::assert_matches;
use std::fmt::Debug;
use std::time::Duration;

use axum::response::Redirect;
use axum::routing::{get, post, put};
use axum::{Json, Router};
use bellows_core::ids::{Branch, PullNumber, RepoName, Sha};
use bellows_core::outside::{CiState, ServiceError};
use bellows_github::{Client, Credential, Enqueued, Merge, MergeMethod, Repo, RepoInfo, Settings};
use http::{HeaderMap, StatusCode};
use serde_json::{Value, json};
use tokio::net::TcpListener;

use crate::world::assert_refused;

const TOKEN: &str = "ghp_not_a_real_token";
const SHA: &str = "ec26c3e57ca3a959ca5aad62de7213c562f8c821";

fn sha() -> Sha {
    SHA.parse().unwrap()
}

fn repo_at(listener: &TcpListener, token: &str) -> Repo {
    let address = listener.local_addr().unwrap();
    let api_url = format!("http://{address}/api/v3/").parse().unwrap();
    let settings = Settings { api_url, write_interval: Duration::ZERO };
    Client::new(&settings, Credential::Token(token.into())).repo(&RepoName::new("o/r"))
}

async fn listen() -> TcpListener {
    TcpListener::bind("127.0.0.1:0").await.unwrap()
}

/// Serves under the path of GitHub Enterprise Server.
async fn serve(router: Router) -> Repo {
    let listener = listen().await;
    let repo = repo_at(&listener, &format!("{TOKEN}\r\n"));
    tokio::spawn(axum::serve(listener, Router::new().nest("/api/v3", router)).into_future());
    repo
}

async fn serve_json(routes: impl IntoIterator<Item = (&str, Value)>) -> Repo {
    let router = routes.into_iter().fold(Router::new(), |router, (path, body)| {
        router.route(&format!("/repos/o/r{path}"), get(Json(body)))
    });
    serve(router).await
}

async fn answered(
    status: u16,
    headers: &[(&'static str, &str)],
    body: &'static str,
) -> Result<RepoInfo, ServiceError> {
    let headers =
        headers.iter().map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap()));
    let reply = (StatusCode::from_u16(status).unwrap(), HeaderMap::from_iter(headers), body);
    let repo = serve(Router::new().route("/repos/o/r", get(reply))).await;
    let answer = repo.info().await;
    assert!(!format!("{answer:?}").contains(TOKEN));
    answer
}

#[track_caller]
fn pause_of<T: Debug>(answer: Result<T, ServiceError>) -> Option<u64> {
    match answer.unwrap_err() {
        ServiceError::Unavailable { retry_after, .. } => {
            retry_after.as_ref().map(Duration::as_secs)
        }
        ServiceError::Refused(reason) => panic!("refused: {reason}"),
    }
}

#[tokio::test]
async fn rate_limits_say_how_long_to_wait() {
    let secondary = r#"{"message": "You have exceeded a secondary rate limit."}"#;
    assert_eq!(pause_of(answered(403, &[], secondary).await), Some(60));
    assert_eq!(pause_of(answered(429, &[], "").await), Some(60));
    assert_eq!(pause_of(answered(403, &[("retry-after", "7")], "").await), Some(7));
    for (reset, pause) in [("1", 1), ("99999999999", 3600)] {
        let spent = [("x-ratelimit-remaining", "0"), ("x-ratelimit-reset", reset)];
        assert_eq!(pause_of(answered(403, &spent, "").await), Some(pause));
    }
}

#[tokio::test]
async fn outages_and_unreadable_answers_are_worth_another_try() {
    assert_eq!(pause_of(answered(502, &[], "<html>").await), None);
    assert_eq!(pause_of(answered(200, &[], "<html>").await), None);

    let listener = listen().await;
    let repo = repo_at(&listener, TOKEN);
    let (answer, ()) = tokio::join!(repo.info(), async { drop(listener.accept().await) });
    assert_eq!(pause_of(answer), None);
}

#[tokio::test]
async fn refusals_say_what_to_fix() {
    assert_refused(answered(401, &[], "").await, "renew BELLOWS_GITHUB_TOKEN");
    assert_refused(answered(404, &[], "").await, "the repository's name");
    let needed = [("x-accepted-github-permissions", "contents=write")];
    let lacking = r#"{"message": "Resource not accessible by personal access token"}"#;
    assert_refused(answered(403, &needed, lacking).await, "contents=write");
    let archived = answered(403, &needed, r#"{"message": "Repository was archived."}"#).await;
    assert!(archived.unwrap_err().to_string().ends_with("(403): Repository was archived."));
    let unauthorized = [needed[0], ("x-github-sso", "required; url=https://github.example/sso")];
    assert_refused(answered(403, &unauthorized, "").await, "Configure SSO");
    let details = r#"{"message": "Failed", "errors": ["one", {"message": "two"}]}"#;
    assert_refused(answered(422, &[], details).await, "Failed; one; two");
}

#[tokio::test]
async fn a_token_that_cannot_be_a_header_is_refused_unquoted() {
    let answer = repo_at(&listen().await, "first\nsecond").info().await;
    assert!(!format!("{answer:?}").contains("second"));
    assert_refused(answer, "BELLOWS_GITHUB_TOKEN");
}

#[tokio::test]
async fn a_write_follows_a_renamed_repository() {
    let moved = Redirect::temporary("/api/v3/repositories/1/statuses");
    let check = |headers: HeaderMap, Json(body): Json<Value>| async move {
        assert_eq!(headers["authorization"], format!("Bearer {TOKEN}"));
        assert_eq!(headers["x-github-api-version"], "2022-11-28");
        assert_eq!(body["state"], "success");
    };
    let router = Router::new()
        .route("/repos/o/r/statuses/{sha}", post(moved))
        .route("/repositories/1/statuses", post(check));
    let repo = serve(router).await;
    assert_eq!(repo.set_status(&sha(), CiState::Success, "", None).await, Ok(()));
}

#[tokio::test]
async fn a_redirect_to_another_host_is_not_followed() {
    let elsewhere = listen().await;
    let moved = Redirect::temporary(&format!("http://{}/", elsewhere.local_addr().unwrap()));
    tokio::spawn(axum::serve(elsewhere, Router::new().fallback(StatusCode::OK)).into_future());
    let repo = serve(Router::new().route("/repos/o/r/statuses/{sha}", post(moved))).await;
    assert_refused(repo.set_status(&sha(), CiState::Success, "", None).await, "307");
}

#[tokio::test]
async fn the_merge_method_is_the_first_one_allowed() {
    for (squash, merge, expected) in [
        (json!(null), json!(null), MergeMethod::Squash),
        (json!(true), json!(true), MergeMethod::Squash),
        (json!(false), json!(true), MergeMethod::Merge),
        (json!(false), json!(false), MergeMethod::Rebase),
    ] {
        let repository = json!({
            "id": 1, "full_name": "o/r", "clone_url": "", "default_branch": "main",
            "allow_squash_merge": squash, "allow_merge_commit": merge,
        });
        let repo = serve_json([("", repository)]).await;
        assert_eq!(repo.info().await.unwrap().merge_method, expected);
    }
}

async fn states_of(repo: Repo) -> Vec<(String, CiState)> {
    repo.ci(&sha()).await.unwrap().into_iter().map(|job| (job.name, job.state)).collect()
}

#[tokio::test]
async fn a_token_that_cannot_read_checks_sees_actions_or_is_refused() {
    let statuses = json!({ "statuses": [{ "id": 1, "context": "ci", "state": "success" }] });
    let runs = json!({ "workflow_runs": [{ "id": 7, "workflow_id": 1, "event": "push" }] });
    let job = json!({ "id": 2, "name": "test", "status": "completed", "conclusion": "failure" });
    let router = Router::new()
        .route("/repos/o/r/commits/{sha}/check-runs", get(StatusCode::FORBIDDEN))
        .route("/repos/o/r/commits/{sha}/status", get(Json(statuses)))
        .route("/repos/o/r/actions/runs/7/jobs", get(Json(json!({ "jobs": [job] }))));
    let with_runs = |answer| serve(router.clone().route("/repos/o/r/actions/runs", answer));
    let (test, ci) = (("test".into(), CiState::Failure), ("ci".into(), CiState::Success));
    assert_eq!(states_of(with_runs(get(Json(runs))).await).await, [test, ci.clone()]);
    assert_eq!(states_of(with_runs(get(StatusCode::NOT_FOUND)).await).await, [ci]);
    let blind = with_runs(get(StatusCode::FORBIDDEN)).await;
    assert_refused(blind.ci(&sha()).await, "actions/runs");
}

#[tokio::test]
async fn a_failure_is_replaced_only_by_the_same_workflow_judging_again() {
    let job = |id: u64, end| {
        json!({
            "id": id, "name": "title", "status": "completed", "conclusion": end,
            "app": { "id": 1, "slug": "github-actions" }, "check_suite": { "id": id },
        })
    };
    let run = |id: u64, workflow: u64, event| json!({ "id": id, "check_suite_id": id, "workflow_id": workflow, "event": event });
    for (workflow, event, end, is_replaced) in [
        (1, "pull_request", "success", true),
        (1, "pull_request", "skipped", false),
        (1, "push", "success", false),
        (2, "pull_request", "success", false),
    ] {
        let runs = [run(20, workflow, event), run(10, 1, "pull_request")];
        let repo = serve_json([
            (
                "/commits/{sha}/check-runs",
                json!({ "check_runs": [job(20, end), job(10, "failure")] }),
            ),
            ("/commits/{sha}/status", json!({ "statuses": [] })),
            ("/actions/runs", json!({ "workflow_runs": runs })),
        ]);
        let states = states_of(repo.await).await;
        let is_green = states.iter().all(|(_, state)| *state == CiState::Success);
        assert_eq!(
            (is_green, states.len()),
            (is_replaced, 2 - usize::from(is_replaced)),
            "{workflow} {event} {end}"
        );
    }
}

#[tokio::test]
async fn a_review_that_github_will_not_take_becomes_one_comment() {
    let comment = json!({
        "id": 5, "user": { "login": "maya" }, "body": "<!-- bellows:review -->\nAPPROVE",
        "created_at": "2026-01-02T03:04:05Z",
    });
    let drafting = json!({ "errors": ["User can only have one pending review per pull request"] });
    let none = || get(Json(json!([])));
    let first = Router::new()
        .route(
            "/repos/o/r/pulls/1/reviews",
            none().post((StatusCode::UNPROCESSABLE_ENTITY, Json(drafting))),
        )
        .route("/repos/o/r/issues/1/comments", none().post(Json(comment.clone())));
    let again = Router::new()
        .route("/user", get(Json(json!({ "login": "maya" }))))
        .route("/repos/o/r/pulls/1/reviews", none())
        .route("/repos/o/r/issues/1/comments", get(Json(json!([comment]))));
    for router in [first, again] {
        let repo = serve(router).await;
        let posted = repo.put_review(PullNumber(1), "review", &sha(), "APPROVE", &[]).await;
        assert_eq!(posted.unwrap().id.as_str(), "5");
    }
}

#[tokio::test]
async fn a_newer_namesake_hides_a_cancelled_run_but_never_a_failed_one() {
    let run =
        |id, name, end| json!({ "id": id, "name": name, "status": "completed", "conclusion": end });
    let runs = json!({ "check_runs": [
        run(5, "docs", "cancelled"),
        run(4, "test", "success"),
        run(3, "test", "failure"),
        run(2, "lint", "skipped"),
        run(1, "lint", "cancelled"),
    ]});
    let repo = serve_json([
        ("/commits/{sha}/check-runs", runs),
        ("/commits/{sha}/status", json!({ "statuses": [] })),
    ]);
    let jobs = repo.await.ci(&sha()).await.unwrap();
    let jobs: Vec<_> = jobs.iter().map(|job| (job.name.as_str(), job.state)).collect();
    let (green, red) = (CiState::Success, CiState::Failure);
    assert_eq!(jobs, [("lint", green), ("test", red), ("test", green), ("docs", red)]);
}

#[tokio::test]
async fn polling_leaves_out_edited_comments() {
    let comment = |id, updated_at| {
        json!({
            "id": id, "user": { "login": "maya" }, "body": "/bellows approve",
            "created_at": "2026-01-02T03:04:05Z", "updated_at": updated_at,
        })
    };
    let comments = json!([comment(1, "2026-01-02T03:04:06Z"), comment(2, "2026-01-02T03:04:05Z")]);
    let repo = serve_json([("/issues/1/comments", comments)]).await;
    let [kept] = repo.comments(PullNumber(1)).await.unwrap().try_into().unwrap();
    assert_eq!(kept.id.as_str(), "2");
}

fn open_pull() -> Value {
    let tip = json!({ "ref": "main", "sha": SHA });
    json!({
        "number": 1, "html_url": "", "state": "open", "head": tip, "base": tip,
        "title": "", "created_at": "2026-01-02T03:04:05Z", "updated_at": "2026-01-02T03:04:05Z",
    })
}

#[tokio::test]
async fn neither_a_stack_nor_a_server_without_the_call_gets_into_the_queue() {
    for (stack, words) in [(json!({ "position": 2 }), "in a stack"), (json!(null), "does not let")]
    {
        let mut pull = open_pull();
        pull["stack"] = stack;
        let ended = serve_json([("/pulls/1", pull)]).await.enqueue(PullNumber(1), &sha()).await;
        assert_matches!(ended, Ok(Enqueued::Ended(Merge::Refused(why))) if why.contains(words));
    }
}

/// GitHub turns down a merge although the pull request reads as ready, before and after.
async fn refusing(status: StatusCode, message: &str) -> Repo {
    let answer = (status, Json(json!({ "message": message })));
    let router = Router::new()
        .route("/repos/o/r/pulls/1", get(Json(open_pull())))
        .route("/repos/o/r/pulls/1/merge", put(answer));
    serve(router).await
}

async fn merge_in(repo: &Repo) -> Result<Merge, ServiceError> {
    repo.merge(PullNumber(1), &sha(), MergeMethod::Squash, "", "").await
}

async fn merge_answered(status: StatusCode, message: &str) -> Result<Merge, ServiceError> {
    merge_in(&refusing(status, message).await).await
}

#[tokio::test]
async fn a_queue_that_only_a_refusal_shows_is_known_until_it_refuses_too() {
    let words = "Changes must be made through the merge queue";
    let (repo, main) = (refusing(StatusCode::METHOD_NOT_ALLOWED, words).await, Branch::new("main"));
    assert_eq!(pause_of(merge_in(&repo).await), None);
    assert!(repo.rules(&main).await.unwrap().merge_queue);
    repo.enqueue(PullNumber(1), &sha()).await.unwrap();
    assert!(!repo.rules(&main).await.unwrap().merge_queue);
}

#[tokio::test]
async fn a_race_at_the_merge_is_not_a_refusal() {
    let head = merge_answered(StatusCode::CONFLICT, "Head branch was modified.").await;
    assert_eq!(head, Ok(Merge::HeadMoved));
    for words in ["Base branch was modified.", "Pull Request is not mergeable"] {
        let early = merge_answered(StatusCode::METHOD_NOT_ALLOWED, words).await;
        assert_eq!(pause_of(early), None);
    }
    assert_eq!(pause_of(merge_answered(StatusCode::OK, "").await), None);
}

/// What Bellows finds in `author`'s comment, given the host's statuses from oldest to newest.
async fn preview_in(author: &str, body: &str, states: &[&str]) -> Option<String> {
    let comments = json!([{ "id": 1, "user": { "login": author }, "body": body }]);
    let statuses = states.iter().enumerate().rev().map(|(id, state)| {
        json!({ "id": id, "context": "Host", "state": state, "creator": { "login": "host[bot]" } })
    });
    let repo = serve_json([
        ("/issues/1/comments", comments),
        ("/commits/{sha}/statuses", statuses.collect()),
    ]);
    let (repo, sha) = (repo.await, sha());
    repo.preview_from_comment(PullNumber(1), "host[bot]", &sha).await.unwrap()
}

#[tokio::test]
async fn the_preview_link_is_told_from_the_hosts_other_links() {
    for body in [
        "| Name | Status | Preview |\n| [Inspect](https://vercel.com/a/b) | [Visit Preview](https://p.example) |",
        "Deploy Preview ready!\n| Log | https://app.netlify.com/a |\n| Deploy Preview | [https://p.example](https://p.example) |",
        "<a href='https://docs.example'>Docs</a><td>Preview URL:</td><td>\n<a href='https://p.example'>open</a>",
        "Your preview is at https://p.example.",
        "[Visit Preview](https://vercel.live/open-feedback/p.example?via=pr-comment&passThrough=1)",
        "[More](https://docs.aws.amazon.com/amplify/pr-previews.html) Preview: https://p.example",
    ] {
        let found = preview_in("host[bot]", body, &["success"]).await;
        assert_eq!(found.as_deref(), Some("https://p.example"), "{body}");
    }
}

#[tokio::test]
async fn a_comments_preview_counts_only_when_tied_to_the_commit() {
    let link = "[Preview](https://p.example)";
    let (ours, older) = (format!("`{}` {link}", &SHA[..7]), format!("`1a2b3c4` {link}"));
    for (author, body, states, is_found) in [
        ("host[bot]", ours.as_str(), &[][..], true),
        ("host[bot]", link, &["pending", "success"], true),
        ("host[bot]", link, &[], false),
        ("host[bot]", link, &["success", "pending"], false),
        ("host[bot]", &ours, &["failure"], false),
        ("host[bot]", &older, &["success"], false),
        ("host[bot]", "[Preview](ftp://p.example)", &["success"], false),
        ("host", &ours, &["success"], false),
    ] {
        let found = preview_in(author, body, states).await;
        assert_eq!(found.is_some(), is_found, "{author} {body} {states:?}");
    }
}
