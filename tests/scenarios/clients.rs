//! The API, and the commands that are its clients.

use std::process::Stdio;

use bellows_sim::github::NewPull;
use reqwest::Response;
use reqwest::header::{CONTENT_DISPOSITION, CONTENT_TYPE, LINK};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, BufReader};

use crate::support::{ADMIN_TOKEN, Act, BRIEF, Role, Shop, assert_has, assert_lacks};

/// What the command printed, results first, once it has ended with this code.
async fn run(shop: &Shop, args: &[&str], code: i32) -> String {
    let output = shop.bellows().args(args).output().await.unwrap();
    let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_eq!(output.status.code(), Some(code), "{args:?}: {said}");
    said
}

async fn run_json(shop: &Shop, args: &[&str]) -> Value {
    serde_json::from_str(&run(shop, &[args, &["--json"]].concat(), 0).await).unwrap()
}

async fn post(shop: &Shop, path: &str, body: Value) -> u16 {
    let request = shop.http().post(shop.url(path)).bearer_auth(ADMIN_TOKEN).json(&body);
    request.send().await.unwrap().status().as_u16()
}

#[tokio::test]
async fn an_operator_takes_a_slice_to_deployed_from_the_terminal_and_it_is_scored() {
    let shop = Shop::with().policy("verify = [\"true\"]").open().await;
    shop.cast.next(Role::Review, Act::requests_changes("Blocker · README.md:1 · No note · Add it"));
    let ticket = shop.detail(BRIEF);
    shop.expect_state(&ticket, "Ready to Deploy").await;
    let pull = shop.pull(&ticket);

    assert_has(&run(&shop, &["status"], 0).await, &["ALD-1", "Ready to deploy", "Needing you: 1"]);
    assert_eq!(run_json(&shop, &["status"]).await[0]["needs_person"], true);
    let shown = run(&shop, &["show", "ald-1"], 0).await;
    assert_has(&shown, &["AC-1", "Met", &format!("bellows approve ALD-1 {:.7}", pull.head_sha)]);
    let slice = run_json(&shop, &["show", &format!("#{}", pull.number)]).await;
    assert_eq!(slice["commit"], pull.head_sha);
    assert_has(&run(&shop, &["logs", slice["id"].as_str().unwrap()], 0).await, &["APPROVE"]);

    assert_has(&run(&shop, &["show", "ALD-9"], 2).await, &["no such slice as ALD-9"]);
    assert_has(&run(&shop, &["approve", "ALD-1", "xyz"], 2).await, &["hex digits"]);
    assert_has(&run(&shop, &["approve", "ALD-1", "0000000"], 1).await, &["another commit"]);
    assert_has(&run(&shop, &["retry", "ALD-1"], 1).await, &["nothing to retry"]);
    assert_eq!(shop.merged_heads(), [""; 0]);
    run(&shop, &["approve", "ALD-1", &pull.head_sha], 0).await;
    shop.expect_state(&ticket, "Deployed").await;
    shop.settle().await;

    let score = run_json(&shop, &["export"]).await;
    assert_eq!((&score["outcome"], &score["rounds"]), (&json!("deployed"), &json!(2)));
    assert_eq!(score["first_try"], json!({ "verify": true, "review": false }));
    let card = shop.api("/api/scorecard").await;
    assert_eq!(card["slices"], json!({ "started": 1, "deployed": 1, "cancelled": 0 }));
    assert_eq!(card["builders"], json!({ "ember": card["slices"] }));
    assert_eq!(card["agents"], score["agents"]);
    assert_eq!(card["agents"]["flint"]["objected"], 1);
    assert_eq!(card["seconds_waiting_on_people"], score["seconds_waiting_on_people"]);
    let metrics = shop.page("/metrics").await;
    let runs = "bellows_agent_runs_total{agent=\"ember\"} 2";
    assert_has(&metrics, &["bellows_slices_deployed_total 1", runs]);
    let diff = format!("{}/diff", shop.slice_page(&ticket).await);
    assert_has(&shop.page(&diff).await, &["Diff of ALD-1"]);
    shop.close().await;
}

#[tokio::test]
async fn every_answer_fits_the_apis_own_description() {
    let shop = Shop::open().await;
    let ticket = shop.detail(BRIEF);
    shop.expect_state(&ticket, "Ready to Deploy").await;
    run(&shop, &["pause"], 0).await;
    let document = shop.api("/api/openapi.json").await;
    let run = shop.api("/api/slices/ALD-1").await["runs"][0]["id"].take();
    let delivery = shop.api("/api/deliveries").await[0]["id"].take();

    let (mut compiler, mut schemas) = (boon::Compiler::new(), boon::Schemas::new());
    compiler.add_resource("urn:api", document.clone()).unwrap();
    let routes = document["paths"].as_object().unwrap().iter();
    for (route, _) in routes.filter(|(_, methods)| methods.get("get").is_some()) {
        let id = if route.starts_with("/api/runs") { &run } else { &delivery };
        let path = route.replace("{name}", &ticket.0).replace("{id}", id.as_str().unwrap());
        let key = route.replace('/', "~1").replace('{', "%7B").replace('}', "%7D");
        let at = format!("urn:api#/paths/{key}/get/responses/2XX/content/application~1json/schema");
        let schema = compiler.compile(&at, &mut schemas).unwrap();
        let answer = shop.api(&path).await;
        assert_ne!(answer, json!([]), "{path}");
        schemas.validate(&answer, schema).unwrap_or_else(|error| panic!("{path}: {error:#}"));
        assert!(schemas.validate(&json!([0]), schema).is_err(), "{path} is not described");
    }
    let parameters = document["paths"]["/api/scorecard"]["get"]["parameters"].as_array().unwrap();
    assert_eq!(parameters.iter().map(|it| &it["name"]).collect::<Vec<_>>(), ["days"]);
    shop.close().await;
}

#[tokio::test]
async fn a_pause_outlasts_a_restart_and_holds_new_runs_and_merges_until_resumed() {
    let mut shop = Shop::open().await;
    let approved = shop.detail(BRIEF);
    shop.expect_state(&approved, "Ready to Deploy").await;
    let build = shop.cast.hold(Role::Build);
    let building = shop.detail(BRIEF);
    shop.expect_turn(Role::Build, 2).await;

    run(&shop, &["pause"], 0).await;
    build.release(Act::writes("other.txt", "Done.\n"));
    shop.expect_pull(&building).await;
    run(&shop, &["approve", &approved.0], 0).await;
    shop.expect_status(&approved, "Paused").await;
    shop.expect_status(&building, "Paused").await;
    shop.settle().await;
    shop.stop_daemon().await;
    assert_has(&run(&shop, &["status"], 1).await, &["no daemon answers"]);
    shop.start_daemon().await;
    shop.settle().await;
    assert_eq!((shop.cast.count(Role::Review), shop.merged_heads().len()), (1, 0));

    run(&shop, &["resume"], 0).await;
    shop.expect_state(&approved, "Deployed").await;
    shop.expect_turn(Role::Review, 2).await;
    shop.close().await;
}

#[tokio::test]
async fn logs_follows_each_run_until_a_person_is_needed() {
    // With no token set, the client finds the one that the daemon made.
    let shop = Shop::with().env("BELLOWS_ADMIN_TOKEN", "").open().await;
    let build = shop.cast.hold(Role::Build);
    shop.detail(BRIEF);
    shop.expect_turn(Role::Build, 1).await;
    let mut logs = shop.bellows();
    logs.args(["logs", "-f", "ALD-1"]).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut logs = logs.spawn().unwrap();
    let mut headings = BufReader::new(logs.stderr.take().unwrap()).lines();
    assert_has(&headings.next_line().await.unwrap().unwrap(), &["building"]);

    build.release(Act::says("\u{1b}[2Jhello").write("note.txt", "Done.\n"));
    let output = shop.expect("logs to end", logs.wait_with_output()).await.unwrap();
    let said = String::from_utf8(output.stdout).unwrap();
    assert_has(&said, &["hello", "APPROVE"]);
    assert_lacks(&said, &["\u{1b}"]);
    assert_eq!(output.status.code(), Some(3));

    let fixing = shop.cast.hold(Role::Fix);
    run(&shop, &["fix", "ALD-1", "Use", "Welsh"], 0).await;
    assert_has(&shop.expect_turn(Role::Fix, 1).await.prompt, &["Use Welsh"]);
    run(&shop, &["cancel", "ALD-1"], 0).await;
    assert_eq!(run_json(&shop, &["status", "--all"]).await[0]["stage"], "cancelled");
    drop(fixing);
    shop.close().await;
}

#[tokio::test]
async fn a_button_for_a_question_that_has_closed_does_nothing() {
    let shop = Shop::open().await;
    let ticket = shop.detail(BRIEF);
    shop.expect_state(&ticket, "Ready to Deploy").await;
    let asked = shop.api("/api/slices/ALD-1").await["question"].take();
    let review = shop.cast.hold(Role::Review);
    shop.comment(&ticket, "/bellows review");
    shop.expect_turn(Role::Review, 2).await;

    // The commit is still the head, so this must not pass for an approval in advance.
    for command in ["approve", "fix", "cancel"] {
        let stale = json!({ "command": command, "gate": asked["gate"], "commit": asked["commit"] });
        assert_eq!(post(&shop, "/api/slices/ALD-1/commands", stale).await, 409, "{command}");
    }
    assert_has(&run(&shop, &["judge", "ALD-1", "0000000"], 1).await, &["at another commit"]);
    drop(review);
    shop.settle().await;
    assert_eq!(shop.slices().await[0]["needs_person"], true);
    assert_eq!((shop.cast.count(Role::Fix), shop.merged_heads().len()), (0, 0));
    shop.close().await;
}

#[tokio::test]
async fn lists_are_searched_and_paged_and_a_delivery_is_replayed() {
    let shop = Shop::open().await;
    for title in ["Export invoices", "Import invoices", "Café's menu"] {
        let ticket = shop.file_issue(title, "No criteria yet.");
        shop.move_issue(&ticket, "Detailed");
        shop.settle().await;
    }
    let issues = async |reply: Response| -> Vec<Value> {
        reply.json::<Vec<Value>>().await.unwrap().iter().map(|it| it["issue"].clone()).collect()
    };
    let first = shop.get("/api/slices?q=invoice&limit=1").await;
    let next = first.headers()[LINK].to_str().unwrap().split(['<', '>']).nth(1).unwrap();
    let second = shop.get(next).await;
    assert!(!second.headers().contains_key(LINK));
    assert_eq!([issues(first).await, issues(second).await], [["ALD-2"], ["ALD-1"]]);
    for query in ["q=CAFÉ", "q=ald-3&stage=", "q=%27menu%27%20%26%00", "stage=starting&limit=1"] {
        assert_eq!(issues(shop.get(&format!("/api/slices?{query}")).await).await, ["ALD-3"]);
    }
    for query in ["limit=0", "limit=1001", "stage=baking", "before=1"] {
        let reply = shop.get(&format!("/api/slices?{query}")).await;
        assert_eq!(reply.status(), 400, "{query}");
        assert!(reply.json::<Value>().await.unwrap()["error"].is_string());
    }

    shop.settle().await;
    let used = shop.api("/api/deliveries?only=used&limit=1").await[0].take();
    let id = used["id"].as_str().unwrap();
    assert_eq!(post(&shop, &format!("/api/deliveries/{id}/replay"), json!(null)).await, 202);
    assert_eq!(post(&shop, "/api/deliveries/none/replay", json!(null)).await, 404);
    shop.settle().await;
    assert_eq!(shop.slices().await.len(), 3);
    assert_eq!(shop.api("/api/actions").await[0]["what"], format!("replayed delivery {id}"));
    shop.close().await;
}

#[tokio::test]
async fn qas_files_are_images_or_downloads_and_the_prompt_is_exact() {
    let shop = Shop::with().setting_in("crew", "qa = \"gauge\"").open().await;
    let kept = Act::new().write("shot.png", "png").write("a \"b\".svg", "<svg onload=alert(1)>");
    shop.cast
        .next(Role::Qa, kept.say("| Criterion | Result |\n|---|---|\n| AC-1 | PASS |\n\nQA GREEN"));
    let ticket = shop.detail(BRIEF);
    shop.expect_state(&ticket, "Ready to Deploy").await;
    let slice = shop.api("/api/slices/ALD-1").await;
    let run = slice["runs"].as_array().unwrap().last().unwrap()["id"].as_str().unwrap();

    let image = format!("/runs/{run}/file?path=shot.png");
    assert_has(
        &shop.page(&shop.slice_page(&ticket).await).await,
        &[&format!("<img src=\"{image}\"")],
    );
    assert_eq!(shop.get(&image).await.headers()[CONTENT_TYPE], "image/png");
    let other = shop.get(&format!("/runs/{run}/file?path=a+%22b%22.svg")).await;
    assert_eq!(other.headers()[CONTENT_TYPE], "application/octet-stream");
    assert_eq!(other.headers()[CONTENT_DISPOSITION], "attachment; filename=\"a__b_.svg\"");
    assert!(
        shop.cast.turns(Role::Qa)[0]
            .prompt
            .ends_with(&shop.page(&format!("/runs/{run}/prompt")).await)
    );
    assert_has(&shop.page(&format!("/runs/{run}/raw")).await, &["QA GREEN"]);
    shop.close().await;
}

#[tokio::test]
async fn the_log_can_be_json_with_the_slice_and_the_run_on_its_lines() {
    let shop = Shop::with().env("BELLOWS_LOG_FORMAT", "json").open().await;
    let ticket = shop.detail(BRIEF);
    shop.expect_pull(&ticket).await;
    let slice = shop.api("/api/slices/ALD-1").await;
    let lines: Vec<Value> =
        shop.log().lines().map(|it| serde_json::from_str(it).unwrap()).collect();
    let step = json!({ "name": "step", "slice": slice["id"], "run": slice["runs"][0]["id"] });
    assert!(lines.iter().any(|line| line["span"] == step), "{lines:?}");
    shop.close().await;
}

#[tokio::test]
async fn other_peoples_pull_requests_are_listed_and_judged_unless_the_policy_leaves_them_out() {
    let shop = Shop::with().policy("[pulls]\nignore_authors = [\"robot\"]").open().await;
    let open = |author: &str, branch: &str| {
        shop.repo.push_to_fork(author, branch, "Change", &[("a.txt", author)]).unwrap();
        shop.repo.open_pull(author, NewPull::new(&format!("{author}:{branch}"), "Change")).unwrap()
    };
    let (left_out, outsiders) = (open("robot", "bump"), open("nina", "typo"));
    shop.comment_on_issue(&shop.file_issue("Not started", BRIEF), "/bellows status");
    shop.settle().await;
    assert_eq!(shop.slices().await.len(), 3);
    let listed = run_json(&shop, &["status", "--all"]).await;
    assert_eq!((&listed[0]["author"], listed.get(1)), (&json!("nina"), None));
    assert_eq!(shop.api("/api/scorecard").await["slices"]["started"], 1);
    assert_eq!(run(&shop, &["export"], 0).await.lines().count(), 1);
    assert_has(&run(&shop, &["show", &left_out.to_string()], 0).await, &["policy leaves this"]);

    let (name, commit) = (outsiders.to_string(), listed[0]["question"]["commit"].as_str().unwrap());
    assert_has(&run(&shop, &["show", &name], 0).await, &["bellows judge"]);
    assert_has(&run(&shop, &["judge", &name, "0000000"], 1).await, &["another commit"]);
    assert_eq!(shop.cast.count(Role::Review), 0);
    run(&shop, &["judge", &name, commit], 0).await;
    shop.expect_turn(Role::Review, 1).await;
    shop.close().await;
}

#[tokio::test]
async fn a_failed_deploy_shows_as_holding_the_queue_until_a_person_answers() {
    let shop = Shop::with().setting_in("repos", "deploy_command = \"false\"").open().await;
    let ticket = shop.detail(BRIEF);
    shop.expect_state(&ticket, "Ready to Deploy").await;
    run(&shop, &["approve", "ALD-1"], 0).await;
    shop.expect_comment(&ticket, "its deploy failed").await;

    assert_has(&run(&shop, &["status"], 0).await, &["Deploying", "held: ALD-1 failed to deploy"]);
    assert_has(&shop.page("/").await, &["Held by ALD-1", "Approve says that it is live"]);
    let page = shop.page(&shop.slice_page(&ticket).await).await;
    assert_has(&page, &["value=\"retry\"", "The change stays merged"]);
    assert_lacks(&page, &["value=\"fix\"", "value=\"review\""]);

    run(&shop, &["approve", "ALD-1"], 0).await;
    shop.expect_state(&ticket, "Deployed").await;
    assert_eq!(shop.api("/api/overview").await["failed_deploys"], json!([]));
    shop.close().await;
}
