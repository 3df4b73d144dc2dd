//! Bellows as a client: Apps, unruly webhooks, throttling, agent sessions and notifications.

use std::time::Duration;

use axum::Router;
use axum::routing::post;
use bellows_sim::DeliveryMode;
use bellows_sim::github::{self, BOT, Conclusion, Maker, TokenKind};
use bellows_sim::linear::{self, APP, ActivityKind};
use tokio::net::TcpListener;
use tokio::sync::mpsc;
use tokio_util::task::AbortOnDropHandle;

use crate::support::{Act, BRIEF, OWNER, Role, Shop, Ticket, assert_has, assert_lacks};

const EVERY_STATE: [&str; 6] =
    ["Idea", "Detailed", "In Progress", "In Test", "Ready to Deploy", "Deployed"];

/// One failed review, a fix, QA, an approval and a record, with nothing done twice.
async fn the_main_story(shop: &Shop) -> Ticket {
    shop.cast.next(Role::Review, Act::requests_changes("Blocker · README.md:1 · thin · say more"));
    let ticket = shop.detail(BRIEF);
    shop.ship(&ticket).await;
    shop.expect_issue_comment(&ticket, "### Record").await;
    shop.settle().await;
    let roles = [Role::Build, Role::Fix, Role::Review, Role::Qa, Role::Scribe];
    assert_eq!(roles.map(|role| shop.cast.count(role)), [1, 1, 2, 1, 1]);
    assert_eq!(shop.merged_heads(), [shop.pull(&ticket).head_sha]);
    assert_eq!((shop.slices().await.len(), shop.comments(&ticket, "### Ready to").len()), (1, 1));
    assert_eq!(shop.github.count_exchanges(|call| call.method == "DELETE"), 1, "the branch");
    let states = shop.issue(&ticket);
    assert!(states.states().is_sorted_by_key(|one| EVERY_STATE.iter().position(|it| it == one)));
    ticket
}

#[tokio::test]
async fn the_main_story_as_both_apps_through_tokens_that_expire_mid_run() {
    let shop = Shop::with().whole_crew().github_app().linear_app().open().await;
    let turns = [Role::Build, Role::Fix].map(|role| (role, shop.cast.hold(role)));
    let time_passes = async {
        for (role, turn) in turns {
            shop.expect_turn(role, 1).await;
            shop.github.expire_tokens();
            shop.linear.expire_tokens();
            drop(turn);
        }
    };
    let (ticket, ()) = tokio::join!(the_main_story(&shop), time_passes);

    let (pull, repo) = (shop.pull(&ticket), shop.repo.snapshot());
    assert_eq!((&*pull.author, &*repo.merges[0].by), (BOT, BOT));
    assert_eq!(shop.issue(&ticket).history.last().unwrap().by, APP);
    let check = repo.check_runs.last().unwrap();
    assert_eq!((check.maker, check.conclusion), (Maker::App, Some(Conclusion::Success)));
    let tokens = shop.github.snapshot().app.unwrap().tokens;
    assert_eq!((tokens.len(), shop.linear.snapshot().tokens.len()), (3, 3));
    assert!(tokens.iter().all(|issued| !shop.log().contains(&issued.token)));
    shop.close().await;
}

#[tokio::test]
async fn the_main_story_with_every_webhook_doubled_and_shuffled() {
    let shop = Shop::with().whole_crew().open().await;
    shop.github.set_delivery_mode(DeliveryMode::Shuffled);
    shop.linear.set_delivery_mode(DeliveryMode::Shuffled);
    the_main_story(&shop).await;
    shop.close().await;
}

#[tokio::test]
async fn the_main_story_through_throttling_and_a_lost_reply_to_opening_the_pull_request() {
    let shop = Shop::with().whole_crew().open().await;
    let second = Duration::from_secs(1);
    shop.linear.fail_next(1, "issueUpdate", linear::Fault::RateLimit(second));
    shop.linear.fail_next(2, "commentCreate", linear::Fault::InternalError);
    shop.github.fail_next(1, "POST", "/reviews", github::Fault::SecondaryRateLimit(second));
    shop.github.fail_next(1, "POST", "/pulls", github::Fault::AfterWrite);
    the_main_story(&shop).await;
    assert_eq!(shop.repo.snapshot().pulls.len(), 1);
    shop.close().await;
}

#[tokio::test]
async fn a_token_that_may_not_push_workflows_keeps_the_work_and_names_the_permission() {
    let shop = Shop::with().policy("disable_gates = [\"ci_workflows\"]").open().await;
    shop.github.set_token_kind(TokenKind::Classic(vec!["repo"]));
    shop.cast.next(Role::Build, Act::writes(".github/workflows/nightly.yml", "on: schedule\n"));
    let ticket = shop.detail(BRIEF);
    assert_has(&shop.expect_issue_comment(&ticket, "A step failed").await, &["workflow", "scope"]);
    shop.github.set_token_kind(TokenKind::Classic(vec!["repo", "workflow"]));
    shop.comment_on_issue(&ticket, "/bellows retry");
    shop.expect_card(&ticket).await;
    assert_eq!(shop.cast.count(Role::Build), 1);
    shop.close().await;
}

#[tokio::test]
async fn a_slice_goes_on_when_its_issue_changes_team_and_its_repository_is_renamed() {
    let shop = Shop::open().await;
    shop.linear.create_team("OPS", linear::BOARD).unwrap();
    let review = shop.cast.hold(Role::Review);
    let ticket = shop.detail(BRIEF);
    shop.expect_turn(Role::Review, 1).await;
    shop.linear.move_to_team(OWNER, &ticket.0, "OPS").unwrap();
    shop.repo.rename(OWNER, "alderline/customers");
    let moved = Ticket("OPS-1".into());
    shop.expect_pull(&moved).await;
    drop(review);
    shop.ship(&moved).await;
    assert_eq!((shop.slices().await.len(), shop.cast.count(Role::Review)), (1, 1));
    shop.close().await;
}

#[tokio::test]
async fn a_delegated_issue_is_an_agent_session_and_a_mention_can_be_stopped() {
    let opening = Shop::with().setting(&format!("approvers = [\"{OWNER}@example.com\"]"));
    let shop = opening.linear_app().open().await;
    let expect_activity = async |session, kind, words: &str| {
        let appears = shop.linear.wait_until(|linear| {
            let mut all = linear.session(session)?.activities.iter();
            all.find(|one| one.kind == kind && one.body.contains(words)).cloned()
        });
        shop.expect(&format!("{kind:?} {words:?}"), appears).await
    };
    let build = shop.cast.hold(Role::Build);
    let ticket = shop.file_issue("Add a note", BRIEF);
    let session = shop.linear.delegate(OWNER, &ticket.0).unwrap();
    expect_activity(session, ActivityKind::Thought, "building").await;
    build.release(Act::says("ASK: Which colour?"));
    expect_activity(session, ActivityKind::Elicitation, "Which colour?").await;
    shop.linear.prompt(OWNER, session, "Yellow, please.").unwrap();
    let card = expect_activity(session, ActivityKind::Elicitation, "Ready to deploy").await;
    assert_eq!(card.options, ["approve"]);
    shop.linear.prompt(OWNER, session, "approve").unwrap();
    expect_activity(session, ActivityKind::Response, "Merged as").await;
    shop.expect_state(&ticket, "Deployed").await;
    assert_has(&shop.cast.turns(Role::Fix)[0].prompt, &["Yellow, please."]);

    let mut build = shop.cast.hold(Role::Build);
    let ticket = shop.file_issue("Add another", BRIEF);
    let session = shop.linear.mention(OWNER, &ticket.0, "please take this").unwrap();
    shop.expect_turn(Role::Build, 2).await;
    shop.linear.stop(OWNER, session).unwrap();
    shop.expect("the build to be stopped", build.abandoned()).await;
    expect_activity(session, ActivityKind::Response, "Stopped").await;
    shop.close().await;
}

#[tokio::test]
async fn a_gate_asks_for_the_owner_reminds_once_and_goes_to_the_outgoing_webhook() {
    let (sender, mut received) = mpsc::unbounded_channel();
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/private-path", listener.local_addr().unwrap());
    let hook = post(async move |body: String| sender.send(body).unwrap());
    let serving = axum::serve(listener, Router::new().route("/private-path", hook));
    let _serving = AbortOnDropHandle::new(tokio::spawn(serving.into_future()));
    let opening = Shop::with().setting("owners = [\"dana\"]").env("BELLOWS_NOTIFY_URL", &url);
    let shop = opening.setting_in("limits", "remind_after = \"1s\"").open().await;

    let ticket = shop.detail(BRIEF);
    assert_has(&shop.expect_card(&ticket).await, &["For @dana"]);
    assert_has(&shop.expect_comment(&ticket, "Still waiting").await, &["For @dana"]);
    for words in ["\\nReady to deploy", "\\nStill waiting"] {
        let news = shop.expect("a notification", received.recv()).await.unwrap();
        assert_has(&news, &["{\"text\":\"ALD-1: Add a note", words, "/slices/"]);
    }
    shop.ship(&ticket).await;
    assert!(received.is_empty() && shop.comments(&ticket, "Still waiting").len() == 1);
    assert_lacks(&shop.log(), &["private-path"]);
    shop.close().await;
}

#[tokio::test]
async fn submodules_and_large_files_are_fetched_and_pointers_are_committed() {
    let verify =
        "verify = ['grep -q Library lib/lib.txt && grep -q old old.bin && grep -q new new.bin']";
    let opening = Shop::with().file(".gitattributes", "*.bin filter=lfs -text\n");
    let shop = opening.policy(verify).open().await;
    let library = shop.github.create_repo("alderline/lib", &[("lib.txt", "Library.\n")]).unwrap();
    shop.repo.add_submodule(OWNER, "lib", &library).unwrap();
    shop.push("main", "old.bin", &shop.repo.store_lfs(b"old"));
    let build = Act::new().run("cat lib/lib.txt old.bin > seen.txt").write("new.bin", "new");
    shop.cast.next(Role::Build, build.say("Done."));
    shop.ship(&shop.detail(BRIEF)).await;

    assert_eq!(shop.repo.file("main", "seen.txt").unwrap(), "Library.\nold");
    assert_eq!(shop.repo.snapshot().lfs.len(), 2);
    assert_eq!(shop.repo.file("main", "new.bin").unwrap(), shop.repo.store_lfs(b"new"));
    shop.close().await;
}

/// Forks wait for a person with no run to pay for.
#[tokio::test]
async fn twenty_five_idle_pull_requests_cost_no_counted_request_to_poll() {
    let mut shop = Shop::with().setting_in("limits", "poll_interval = \"1h\"").open().await;
    let propose = |name: String| {
        shop.repo.push_to_fork("eve", &name, "Try", &[("eve.txt", &name)]).unwrap();
        shop.propose_as("eve", &name, &format!("eve:{name}"))
    };
    let pulls: Vec<_> = (0..25).map(|number| propose(format!("idle{number}"))).collect();
    for pull in &pulls {
        shop.expect_comment(pull, "May Bellows run").await;
    }
    shop.settle().await;

    // A restart empties the cache, so the count begins once that is filled again.
    shop.stop_daemon().await;
    shop.change_setting("poll_interval = \"1h\"", "poll_interval = \"100ms\"");
    let reviews_of = |pull| format!("/pulls/{}/reviews", shop.pull(pull).number);
    let paths: Vec<_> = pulls.iter().map(reviews_of).collect();
    let polls = |shop: &Shop| -> Vec<_> {
        let count = |path| shop.github.count_exchanges(|call| call.path.contains(path));
        paths.iter().map(count).collect()
    };
    // A pull request's second poll begins only when its first is over.
    let counted_after_two_more = async |shop: &Shop, before: Vec<usize>| {
        let is_done = async || polls(shop).iter().zip(&before).all(|(now, then)| *now >= then + 2);
        shop.until("two polls of each", is_done).await;
        shop.github.counted_requests()
    };
    let (stopped, before) = (shop.github.counted_requests(), polls(&shop));
    shop.start_daemon().await;
    let filled = counted_after_two_more(&shop, before).await;
    println!("{} counted requests after a restart", filled - stopped);
    assert_eq!(counted_after_two_more(&shop, polls(&shop)).await, filled);
    shop.close().await;
}
