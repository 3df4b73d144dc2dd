//! How quickly webhooks are acknowledged.

use std::process::Stdio;
use std::time::{Duration, Instant};

use bellows_sim::{DeliveryMode, Outcome, Redelivery};
use futures_util::future::join_all;
use serde_json::json;
use sqlx::PgConnection;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};

use crate::processes::Processes;
use crate::rig::{self, port};
use crate::sender::{Sender, Webhook};
use crate::support::{BRIEF, Role, Shop, WEBHOOK_SECRET, in_sources};
use crate::times::Times;

const SLICES: usize = 16;
const PROBE_EVERY: Duration = Duration::from_millis(20);
const CONNECTIONS: usize = 32;
/// Node needs this many to compile its hot paths.
const WARM_UP: usize = 16_000;
const DELIVERIES: usize = 32_000;
const ROUNDS: usize = 3;

/// Sixteen moves arrive at once, and more webhooks follow until every builder has started.
pub async fn burst() {
    let shop = rig::large_shop().setting(&format!("workers = {SLICES}")).open().await;
    let _builders: Vec<_> = (0..SLICES).map(|_| shop.cast.hold(Role::Build)).collect();
    shop.linear.set_delivery_mode(DeliveryMode::Dropped);
    let detail = |_| {
        shop.detail(BRIEF);
        shop.linear.deliveries().pop().unwrap()
    };
    let moves: Vec<_> = (0..SLICES).map(detail).collect();
    shop.linear.set_delivery_mode(DeliveryMode::Normal);
    let (ping, mut sender) = (Webhook::new("ping", json!({})), Sender::connect(port(&shop)).await);

    let started = Instant::now();
    let answers = join_all(moves.iter().map(async |delivery| {
        let outcome = shop.linear.redeliver(delivery, Redelivery::SameId).await;
        assert_eq!(outcome, Outcome::Answered(200));
        started.elapsed()
    }));
    println!("  the {SLICES} moves: {}", Times(answers.await));
    let mut later = Times::default();
    let probing = async {
        while shop.cast.count(Role::Build) < SLICES {
            later.add(sender.send(&ping)).await;
            tokio::time::sleep(PROBE_EVERY).await;
        }
    };
    shop.expect("every builder", probing).await;
    println!("  others in the {:.1?} until all had started: {later}", started.elapsed());
    shop.close().await;
}

pub async fn flood() {
    let shop = rig::shop().open().await;
    let ticket = shop.detail(BRIEF);
    shop.expect_state(&ticket, "Ready to Deploy").await;
    shop.comment(&ticket, "I will look at this after lunch.");
    shop.settle().await;
    let latest = |event| {
        let deliveries = shop.github.deliveries();
        deliveries.into_iter().rfind(|delivery| delivery.event == event).unwrap().payload
    };
    let comment = Webhook::new("issue_comment", latest("issue_comment"));
    let mut push = latest("push");
    push["ref"] = "refs/heads/someone-elses".into();
    let push = Webhook::new("push", push);

    let mut database = rig::database(&shop).await;
    let (probot, probot_port) = start_probot().await;
    send(probot_port, &comment, WARM_UP).await;
    send(port(&shop), &comment, WARM_UP).await;
    let mut rounds = vec![(&comment, DELIVERIES); ROUNDS];
    rounds.push((&push, DELIVERIES));
    for (webhook, count) in rounds {
        let before = handled(&shop, &mut database).await;
        let cpu = || {
            let node = Processes::one(probot.id().unwrap());
            [node, Processes::daemon(&shop), Processes::postgres(&shop)].map(|it| it.cpu_time())
        };
        let cpu_before = cpu();
        let (their_rate, theirs) = send(probot_port, webhook, count).await;
        let started = Instant::now();
        let (rate, ours) = send(port(&shop), webhook, count).await;
        assert_eq!(handled(&shop, &mut database).await - before, count, "deliveries were lost");
        let handled_rate = count as f64 / started.elapsed().as_secs_f64();
        let cpu_after = cpu();
        let each = |place: usize| (cpu_after[place] - cpu_before[place]) / count as u32;
        println!(
            "  {count} {}: {:.2}x Probot\n    \
             Probot  {their_rate:.0}/s, p99 {:.1?}; CPU for each {:.0?}\n    \
             Bellows {rate:.0}/s, p99 {:.1?}; {handled_rate:.0}/s until all were handled; \
             CPU for each {:.0?}, and {:.0?} in Postgres",
            webhook.event,
            rate / their_rate,
            theirs.percentile(99),
            each(0),
            ours.percentile(99),
            each(1),
            each(2),
        );
    }
    shop.close().await;
}

/// Deliveries a second, and each one's time.
async fn send(port: u16, webhook: &Webhook, count: usize) -> (f64, Times) {
    let webhook = webhook.clone();
    let sending = async move {
        let started = Instant::now();
        let connections = join_all((0..CONNECTIONS).map(async |_| {
            let mut sender = Sender::connect(port).await;
            Times::of(count / CONNECTIONS, async || sender.send(&webhook).await).await.0
        }));
        let times = Times(connections.await.concat());
        (count as f64 / started.elapsed().as_secs_f64(), times)
    };
    // One thread, so that the generator takes as little of the machine as it can.
    let alone = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    tokio::task::block_in_place(move || alone.block_on(sending))
}

/// How many deliveries are stored, once each has its outcome.
async fn handled(shop: &Shop, database: &mut PgConnection) -> usize {
    let waiting = "select exists (select from deliveries where outcome is null)
                   or exists (select from graphile_worker.jobs where key is null)";
    let draining = async {
        while sqlx::query_scalar(waiting).fetch_one(&mut *database).await.unwrap() {
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
    };
    shop.expect("the inbox to be empty", draining).await;
    let count = sqlx::query_scalar::<_, i64>("select count(*) from deliveries");
    count.fetch_one(database).await.unwrap() as usize
}

async fn start_probot() -> (Child, u16) {
    let mut node = Command::new("node");
    node.arg(in_sources(".tools/probot/probot.mjs"))
        .arg(WEBHOOK_SECRET)
        .env("NODE_ENV", "production");
    let mut child = node.stdout(Stdio::piped()).kill_on_drop(true).spawn().unwrap();
    let port = BufReader::new(child.stdout.as_mut().unwrap()).lines().next_line().await.unwrap();
    (child, port.expect("Probot did not start").parse().unwrap())
}
