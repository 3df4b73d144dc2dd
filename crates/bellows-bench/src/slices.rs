//! What Bellows adds to a slice's way.

use std::time::{Duration, Instant};

use bellows_core::step::Step;
use bellows_sim::Exchange;
use bellows_sim::github::Conclusion;
use tokio::time::sleep;

use crate::support::{BRIEF, Role, Shop, Ticket};
use crate::times::Times;
use crate::{rig, steps};

const SAMPLES: usize = 5;
const REST: Duration = Duration::from_secs(2);
const SETUP: Duration = Duration::from_secs(2);
const REVIEW: Duration = Duration::from_secs(3);
const SECURITY: Duration = Duration::from_millis(2500);
const CI: Duration = Duration::from_secs(2);
const VERIFY: &str = "verify = ['true']";

/// The first slice clones the repository, which is no part of any figure.
async fn warm_up(shop: &Shop) {
    shop.ship(&shop.detail(BRIEF)).await;
    steps::record(shop).await;
}

async fn file_and_rest(shop: &Shop, length: Duration) -> Ticket {
    let ticket = shop.file_issue("Add a note", BRIEF);
    rig::rest(shop, length).await;
    ticket
}

/// Returns when the builder's process has sent its prompt here.
async fn start_builder(shop: &Shop, ticket: &Ticket) {
    let number = shop.cast.count(Role::Build) + 1;
    shop.move_issue(ticket, "Detailed");
    shop.expect_turn(Role::Build, number).await;
}

pub async fn launch(show_steps: bool) {
    let shop = rig::large_shop().open().await;
    let clone = rig::clone(&shop).await;
    warm_up(&shop).await;
    let (mut ours, mut bare) = (Times::default(), Times::default());
    for sample in 0..SAMPLES {
        let ticket = file_and_rest(&shop, REST).await;
        let worktree = format!("../worktree-{sample}");
        bare.add(rig::git(&clone, &["worktree", "add", "--detach", &worktree])).await;
        let _builder = shop.cast.hold(Role::Build);
        ours.add(start_builder(&shop, &ticket)).await;
        shop.comment_on_issue(&ticket, "/bellows cancel");
        shop.settle().await;
    }
    println!("  git worktree add: {bare}\n  Bellows: {ours}\n  {:.2}x", ours.against(&bare));
    steps::of_latest_slice(&shop, show_steps).await;
    shop.close().await;
}

pub async fn whole(show_steps: bool) {
    let shop = rig::shop().whole_crew().policy(VERIFY).open().await;
    warm_up(&shop).await;
    let (mut times, mut hand_overs) = (Times::default(), Times::default());
    for sample in 1..=SAMPLES {
        let ticket = file_and_rest(&shop, REST / 4).await;
        let before = costs(&shop);
        let shipping = async {
            shop.move_issue(&ticket, "Detailed");
            shop.ship(&ticket).await;
        };
        times.add(shipping).await;
        shop.settle().await;
        let steps = steps::of_latest_slice(&shop, show_steps && sample == SAMPLES).await;
        hand_overs.0.extend(steps.iter().map(steps::Timed::hand_over));
        if sample == SAMPLES {
            for ((what, after), (_, before)) in costs(&shop).into_iter().zip(before) {
                println!("  {what}: {}", after - before);
            }
            if show_steps {
                list_calls(&shop.github.exchanges()[before[2].1..]);
                list_calls(&shop.linear.exchanges()[before[3].1..]);
            }
        }
    }
    println!("  Detailed to Deployed: {times}");
    println!("  hand-overs: {hand_overs}, p95 {:.1?}", hand_overs.percentile(95));
    shop.close().await;
}

fn list_calls(calls: &[Exchange]) {
    for Exchange { method, path, request, status, .. } in calls {
        let query = request["query"].as_str().unwrap_or_default();
        let name = query.split(['(', '{']).next().unwrap_or_default().trim();
        println!("  {status} {method} {path} {name}");
    }
}

/// Running totals.
fn costs(shop: &Shop) -> [(&'static str, usize); 5] {
    use Role::{Build, Fix, Plan, Qa, Review, Scope, Scribe, Security};
    let roles = [Build, Fix, Plan, Qa, Review, Scope, Scribe, Security];
    let turns = roles.map(|role| shop.cast.turns(role)).concat();
    [
        ("agent runs", turns.len()),
        ("prompt bytes", turns.iter().map(|turn| turn.prompt.len()).sum()),
        ("GitHub API calls", shop.github.exchanges().len()),
        ("Linear API calls", shop.linear.exchanges().len()),
        ("GitHub calls that count against its limit", shop.github.counted_requests()),
    ]
}

/// Only the builder takes time, as a real one does. So any other slow step waited for `setup`.
pub async fn setup(show_steps: bool) {
    let policy = format!("setup = ['sleep {}']\n{VERIFY}", SETUP.as_secs());
    let opening = rig::shop().whole_crew().file("package-lock.json", "{}\n");
    let shop = opening.policy(&policy).open().await;
    warm_up(&shop).await;
    let ticket = file_and_rest(&shop, SETUP * 4).await;
    let (builder, started) = (shop.cast.hold(Role::Build), Instant::now());
    start_builder(&shop, &ticket).await;
    let builder_waited = started.elapsed() > SETUP / 2;
    sleep(SETUP * 4).await;
    drop(builder);
    shop.ship(&ticket).await;
    shop.settle().await;
    let steps = steps::of_latest_slice(&shop, show_steps).await;
    let slow = (steps.iter().filter(|timed| !matches!(timed.step, Step::Write { .. })))
        .filter(|timed| timed.length() > SETUP / 2);
    println!("  runs that waited for setup: {}", slow.count() + usize::from(builder_waited));
    shop.close().await;
}

/// From the pull request's opening until the issue is In Test.
pub async fn together(show_steps: bool) {
    let opening = rig::shop().whole_crew().file(".github/workflows/ci.yml", "on: pull_request\n");
    let shop = opening.policy(VERIFY).open().await;
    steps::record(&shop).await;
    let mut times = Times::default();
    for number in 1..=3 {
        let judge = |role, length| {
            let (shop, held) = (&shop, shop.cast.hold(role));
            async move {
                shop.expect_turn(role, number).await;
                sleep(length).await;
                drop(held);
            }
        };
        let (review, security) = (judge(Role::Review, REVIEW), judge(Role::Security, SECURITY));
        let qa = shop.cast.hold(Role::Qa);
        let ticket = shop.detail(BRIEF);
        let ci_and_clock = async {
            let head = shop.expect_pull(&ticket).await.head_sha;
            let checking = async {
                shop.repo.set_check_run(&head, "build", None, "").unwrap();
                sleep(CI).await;
                shop.repo.set_check_run(&head, "build", Some(Conclusion::Success), "").unwrap();
                shop.expect_state(&ticket, "In Test").await;
            };
            times.add(checking).await;
        };
        tokio::join!(review, security, ci_and_clock);
        drop(qa);
        rig::rest(&shop, REST / 4).await;
    }
    println!("  review {REVIEW:?}, security {SECURITY:?}, CI {CI:?}; together: {times}");
    println!("  {:.2}x the slowest", times.median().div_duration_f64(REVIEW));
    steps::of_latest_slice(&shop, show_steps).await;
    shop.close().await;
}

pub async fn local() {
    for (size, opening) in [("2 files", rig::shop()), ("3,000 files", rig::large_shop())] {
        let shop = opening.policy(VERIFY).furnish().await;
        let clone = rig::clone(&shop).await;
        let mut number = 0;
        let mut run = async || {
            number += 1;
            let brief = format!("There is note {number}");
            rig::succeed(shop.bellows().args(["run", "-m", &brief]).current_dir(&clone)).await;
        };
        let first = Times::of(1, &mut run).await.median();
        println!("  {size}: first {first:.1?}, then {}", Times::of(3, &mut run).await);
    }
}
