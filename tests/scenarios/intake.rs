//! Webhooks: what is stored, what is refused, and that nothing happens twice.

use bellows_sim::github::{Encoding, StatusState};
use bellows_sim::{DeliveryMode, Outcome, Redelivery};
use serde_json::json;

use crate::support::{BRIEF, OWNER, Role, Shop, WEBHOOK_SECRET, assert_has, signature};

async fn post(shop: &Shop, service: &str, id: &str, secret: &str, body: impl Into<Vec<u8>>) -> u16 {
    let body = body.into();
    let signature = signature(secret, &body);
    let request = shop.http().post(shop.url(&format!("/webhooks/{service}")));
    let request = match service {
        "github" => (request.header("x-hub-signature-256", format!("sha256={signature}")))
            .header("x-github-delivery", id)
            .header("x-github-event", "not_invented_yet"),
        _ => (request.header("linear-signature", signature).header("linear-delivery", id))
            .header("linear-event", "NotInventedYet"),
    };
    request
        .header("content-type", "application/json")
        .body(body)
        .send()
        .await
        .unwrap()
        .status()
        .as_u16()
}

#[tokio::test]
async fn each_kind_of_delivery_gets_its_status_code() {
    let shop = Shop::open().await;
    for service in ["github", "linear"] {
        let unknown = json!({ "action": "new", "type": "NotInventedYet", "nul": "\0" }).to_string();
        assert_eq!(post(&shop, service, service, WEBHOOK_SECRET, unknown.clone()).await, 200);
        assert_eq!(post(&shop, service, service, WEBHOOK_SECRET, unknown.clone()).await, 200);
        assert_eq!(post(&shop, service, "forged", "another secret", unknown).await, 401);
        assert_eq!(post(&shop, service, "broken", WEBHOOK_SECRET, "{ not json").await, 400);
        let large = json!({ "padding": "x".repeat(3 << 20) }).to_string();
        assert_eq!(post(&shop, service, "large", WEBHOOK_SECRET, large).await, 200);
        assert_eq!(
            post(&shop, service, "huge", WEBHOOK_SECRET, vec![b' '; (25 << 20) + 1]).await,
            413
        );
        assert_eq!(shop.api(&format!("/api/deliveries/{service}")).await["service"], service);
    }
    shop.close().await;
}

#[tokio::test]
async fn acknowledged_means_stored_for_a_burst_with_repeats_and_a_kill_right_after() {
    let mut shop = Shop::open().await;
    let ids: Vec<_> = (0..200).map(|number| format!("burst-{}", number / 2)).collect();
    let posts = ids.iter().map(|id| post(&shop, "github", id, WEBHOOK_SECRET, "{}"));
    assert_eq!(futures_util::future::join_all(posts).await, [200; 200]);
    shop.kill_daemon().await;
    let stored = shop.stored_deliveries().await;
    assert_eq!(stored.len(), 100);
    assert!(stored.values().all(|outcome| outcome.starts_with("ignored: Bellows has no use")));
}

#[tokio::test]
async fn pushes_and_ci_results_that_concern_no_slice_and_no_base_never_reach_a_worker() {
    let mut shop = Shop::open().await;
    let ticket = shop.detail(BRIEF);
    shop.expect_state(&ticket, "Ready to Deploy").await;
    shop.settle().await;
    shop.stop_daemon().await;
    let web = shop.add_machine("web", 0).await;
    shop.send_webhooks_to(&web);

    let outcome = async |event| {
        let sent = shop.github.wait_for_deliveries().await;
        let latest = sent.iter().rfind(|delivery| delivery.event == event).unwrap();
        shop.stored_deliveries().await[&latest.id.to_string()].clone()
    };
    let (ignored, pull) = ("ignored: no slice has that branch or commit", shop.pull(&ticket));
    for (revision, expected) in [("main", ignored), (&pull.head_sha, "queued")] {
        shop.repo.set_status(revision, "ci", StatusState::Success, None).unwrap();
        assert_eq!(outcome("status").await, expected, "CI on {revision}");
    }
    for (branch, expected) in [("other", ignored), ("main", "queued"), (&pull.head, "queued")] {
        shop.repo.push(OWNER, branch, "Edit", &[("edit.txt", branch)]).unwrap();
        assert_eq!(outcome("push").await, expected, "a push to {branch}");
    }
    shop.close().await;
}

#[tokio::test]
async fn an_endpoint_without_its_secret_accepts_nothing() {
    let shop = Shop::with().env("BELLOWS_GITHUB_WEBHOOK_SECRET", "").open().await;
    assert_eq!(post(&shop, "github", "1", "", "{}").await, 401);
    assert_eq!(post(&shop, "linear", "2", WEBHOOK_SECRET, "{}").await, 200);
    shop.close().await;
}

#[tokio::test]
async fn acknowledged_means_stored_even_while_linear_is_down() {
    let mut shop = Shop::with().setting_in("limits", "poll_interval = \"1h\"").open().await;
    shop.linear.set_down(true);
    let ticket = shop.detail(BRIEF);
    let deliveries = shop.linear.wait_for_deliveries().await;
    assert!(deliveries.iter().all(|delivery| delivery.outcome == Outcome::Answered(200)));
    shop.kill_daemon().await;

    // Linear is still down at the start, so only the stored delivery can begin the work.
    let asked = shop.linear.exchanges().len();
    shop.start_daemon().await;
    let is_poll = |exchange: &bellows_sim::Exchange| {
        exchange.request["query"].to_string().contains("issues(")
    };
    shop.until("a poll", async || shop.linear.exchanges()[asked..].iter().any(is_poll)).await;
    shop.linear.set_down(false);
    shop.expect_state(&ticket, "Ready to Deploy").await;
    shop.close().await;
}

#[tokio::test]
async fn five_copies_of_one_event_make_one_slice_and_one_run() {
    let shop = Shop::with().setting_in("limits", "poll_interval = \"1h\"").open().await;
    shop.expect("the first poll", shop.linear.wait_for_exchange(|_| true)).await;
    shop.linear.set_delivery_mode(DeliveryMode::Dropped);
    let ticket = shop.detail(BRIEF);
    let moved = shop.linear.deliveries().pop().unwrap();
    shop.linear.set_delivery_mode(DeliveryMode::Normal);

    let again = |how| shop.linear.redeliver(&moved, how);
    let (same, new) = (Redelivery::SameId, Redelivery::NewId);
    let answers = tokio::join!(again(same), again(same), again(new), again(new), again(new));
    assert_eq!(<[Outcome; 5]>::from(answers), [Outcome::Answered(200); 5]);
    shop.expect_state(&ticket, "Ready to Deploy").await;
    shop.settle().await;

    assert_eq!(shop.slices().await.len(), 1);
    assert_eq!((shop.cast.count(Role::Build), shop.cast.count(Role::Review)), (1, 1));
    shop.close().await;
}

#[tokio::test]
async fn two_issues_whose_webhooks_share_a_webhook_id_both_run() {
    let shop = Shop::open().await;
    let tickets = [shop.detail(BRIEF), shop.detail(BRIEF)];
    for ticket in &tickets {
        shop.expect_state(ticket, "Ready to Deploy").await;
    }
    let deliveries = shop.linear.deliveries();
    assert!(
        deliveries.iter().all(|one| one.payload["webhookId"] == deliveries[0].payload["webhookId"])
    );
    shop.close().await;
}

#[tokio::test]
async fn its_own_writes_and_a_label_edit_come_back_as_webhooks_and_start_nothing() {
    let shop = Shop::open().await;
    shop.github.set_webhook_encoding(Encoding::Form);
    let ticket = shop.detail(BRIEF);
    shop.linear.add_label(OWNER, &ticket.0, "frontend").unwrap();
    shop.ship(&ticket).await;
    shop.settle().await;

    assert_eq!((shop.slices().await.len(), shop.cast.count(Role::Build)), (1, 1));
    assert_eq!(
        shop.issue(&ticket).states(),
        ["Idea", "Detailed", "In Progress", "Ready to Deploy", "Deployed"]
    );
    let is_card = |one: &&bellows_sim::Delivery| {
        one.payload["comment"]["body"].to_string().contains("### Ready to deploy")
    };
    let echo = shop.github.deliveries().iter().find(is_card).unwrap().id;
    let receipt = shop.api(&format!("/api/deliveries/{echo}")).await;
    assert_has(receipt["outcome"].as_str().unwrap(), &["ignored", "Bellows wrote"]);
    shop.close().await;
}

#[tokio::test]
async fn with_every_webhook_lost_polling_does_the_whole_job() {
    let shop = Shop::with().setting_in("limits", "poll_interval = \"300ms\"").open().await;
    shop.github.set_delivery_mode(DeliveryMode::Dropped);
    shop.linear.set_delivery_mode(DeliveryMode::Dropped);
    shop.ship(&shop.detail(BRIEF)).await;
    assert_eq!(shop.merged_heads().len(), 1);
    shop.close().await;
}
