//! Restarts, lost machines, and parts that fail.

use std::fs;

use bellows_sim::github::Conclusion;
use rustix::process::Signal;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};

use crate::support::{
    Act, BRIEF, Role, Shop, WEBHOOK_SECRET, assert_has, entries, signal, signature,
};

async fn restart(shop: &mut Shop) {
    shop.kill_daemon().await;
    shop.start_daemon().await;
}

#[tokio::test]
async fn everything_happens_once_across_restarts_while_it_waits_for_ci_and_for_a_person() {
    let mut shop = Shop::with().file(".github/workflows/ci.yml", "on: pull_request\n").open().await;
    let ticket = shop.detail(BRIEF);
    for waiting_for_ci in [true, false] {
        let status = if waiting_for_ci { "Waiting for CI" } else { "Ready to deploy" };
        shop.expect_status(&ticket, status).await;
        shop.settle().await;
        let said =
            |shop: &Shop| (shop.comments(&ticket, "").len(), shop.issue(&ticket).comments.len());
        let before = said(&shop);
        restart(&mut shop).await;
        shop.settle().await;
        assert_eq!(said(&shop), before);
        if waiting_for_ci {
            let head = shop.pull(&ticket).head_sha;
            shop.repo.set_check_run(&head, "build", Some(Conclusion::Success), "").unwrap();
        }
    }
    shop.ship(&ticket).await;
    assert_eq!((shop.cast.count(Role::Build), shop.cast.count(Role::Review)), (1, 1));
    shop.close().await;
}

#[tokio::test]
async fn never_silently_stuck_after_a_crash_mid_build_with_one_slot_and_stale_git_locks() {
    // With no takeover in sight, only the restart itself can free the job.
    let opening =
        Shop::with().setting("workers = 1").setting_in("limits", "takeover_after = \"1h\"");
    let mut shop = opening.open().await;
    let _held = shop.cast.hold(Role::Build);
    let first = shop.detail(BRIEF);
    shop.expect_turn(Role::Build, 1).await;
    shop.kill_daemon().await;
    let mut git_dirs = vec![shop.home().join("data/work")];
    while let Some(folder) = git_dirs.pop() {
        git_dirs.extend(entries(&folder).into_iter().filter(|path| path.is_dir()));
        if folder.join("HEAD").exists() {
            fs::write(folder.join("config.lock"), "").unwrap();
            fs::write(folder.join("index.lock"), "").unwrap();
        }
    }
    shop.start_daemon().await;
    let second = shop.detail(BRIEF);
    for ticket in [&first, &second] {
        shop.expect_state(ticket, "Ready to Deploy").await;
    }
    assert_eq!(shop.cast.count(Role::Build), 3);
    shop.close().await;
}

#[tokio::test]
async fn every_loop_ends_for_a_builder_that_fails_or_never_stops_and_detailed_tries_anew() {
    let mut shop = Shop::open().await;
    let endless = Act::new().run("yes \"$(seq -s ' ' 2000)\"");
    shop.cast.next(Role::Build, Act::new().run("exit 1"));
    shop.cast.next(Role::Build, endless.clone());
    let _cut_short = shop.cast.hold(Role::Build);
    shop.cast.next(Role::Build, endless);
    let ticket = shop.detail(BRIEF);
    shop.expect_turn(Role::Build, 3).await;
    restart(&mut shop).await;
    assert_has(&shop.expect_issue_comment(&ticket, "A step failed").await, &["over 1 MiB"]);
    shop.settle().await;
    restart(&mut shop).await;
    shop.settle().await;
    assert_eq!(shop.cast.count(Role::Build), 4);

    shop.move_issue(&ticket, "Detailed");
    shop.expect_state(&ticket, "Ready to Deploy").await;
    shop.close().await;
}

#[tokio::test]
async fn sigterm_lets_a_run_finish_and_starts_no_other_and_a_second_signal_costs_no_try() {
    let mut shop = Shop::with().setting_in("limits", "shutdown_grace = \"1h\"").open().await;
    let (build, _review) = (shop.cast.hold(Role::Build), shop.cast.hold(Role::Review));
    let ticket = shop.detail(BRIEF);
    shop.expect_turn(Role::Build, 1).await;
    let drain = async |shop: &Shop, times: usize| {
        signal(shop.daemon_id(), Signal::TERM);
        let has_begun = async || shop.log().matches("work in hand").count() >= times;
        shop.until("the daemon to drain", has_begun).await;
    };
    drain(&shop, 1).await;
    build.release(Act::writes("note.txt", "Done.\n"));
    shop.expect_daemon_to_stop().await;
    assert_eq!(shop.stored_slices().await[0].writes.len(), 1);
    assert_eq!(shop.cast.count(Role::Review), 0);

    shop.start_daemon().await;
    shop.expect_turn(Role::Review, 1).await;
    drain(&shop, 2).await;
    shop.stop_daemon().await;
    assert_eq!(shop.stored_slices().await[0].setbacks, []);

    shop.start_daemon().await;
    shop.expect_state(&ticket, "Ready to Deploy").await;
    assert_eq!(shop.cast.count(Role::Build), 1);
    shop.close().await;
}

#[tokio::test]
async fn never_silently_stuck_on_a_full_disk_or_with_its_jobs_lost_beside_an_unreadable_slice() {
    let opening = Shop::with().setting_in("limits", "min_free_mb = 999999999999");
    let mut shop = opening.setting_in("limits", "takeover_after = \"5s\"").open().await;
    let (broken, ticket) = (shop.detail(BRIEF), shop.detail(BRIEF));
    for one in [&broken, &ticket] {
        shop.expect_status(one, "MB free").await;
    }
    shop.stop_daemon().await;
    let slices = shop.stored_slices().await;
    assert!(slices.iter().flat_map(|slice| &slice.setbacks).all(|setback| setback.crashes == 0));
    shop.sql("update slices set facts = '{' where facts like '%ALD-1%'").await;

    shop.change_setting("min_free_mb = 999999999999", "");
    let _held = shop.cast.hold(Role::Build);
    shop.start_daemon().await;
    shop.expect_turn(Role::Build, 1).await;
    shop.kill_daemon().await;
    shop.sql("delete from graphile_worker._private_jobs").await;
    shop.start_daemon().await;
    shop.expect_state(&ticket, "Ready to Deploy").await;
    assert_has(&shop.page("/metrics").await, &["bellows_slices_swept_total 1"]);
    assert_has(&shop.log(), &["a stored slice cannot be read"]);
    shop.close().await;
}

#[tokio::test]
async fn acknowledged_means_stored_so_a_dead_postgres_gets_503_until_it_is_revived() {
    let shop = Shop::with().private_postgres().open().await;
    let cluster = shop.home().join("data/postgres");
    // Whoever starts the server needs this lock.
    let turn = fs::File::open(&cluster).unwrap();
    turn.lock().unwrap();
    let pid_file = cluster.join("data/postmaster.pid");
    let server = fs::read_to_string(&pid_file).unwrap();
    signal(server.lines().next().unwrap().parse().unwrap(), Signal::QUIT);
    shop.until("Postgres to end", async || !pid_file.exists()).await;

    let signature = signature(WEBHOOK_SECRET, b"{}");
    let deliver = async || {
        let request = shop.http().post(shop.url("/webhooks/linear")).body("{}");
        let request = request.header("linear-signature", &signature).header("linear-event", "Any");
        request.send().await.unwrap().status()
    };
    assert_eq!(deliver().await, 503);
    drop(turn);
    shop.until("a delivery to be stored", async || deliver().await == 200).await;
    shop.expect_state(&shop.detail(BRIEF), "Ready to Deploy").await;
    shop.close().await;
}

#[tokio::test]
async fn an_unsigned_or_oversized_delivery_is_refused_before_its_body_is_sent() {
    let shop = Shop::open().await;
    for (length, status) in [(1 << 20, "401"), (26 << 20, "413")] {
        let address = shop.url("").replace("http://", "");
        let mut stream = BufReader::new(tokio::net::TcpStream::connect(address).await.unwrap());
        let head = format!(
            "POST /webhooks/github HTTP/1.1\r\nhost: a\r\ncontent-length: {length}\r\n\r\n"
        );
        stream.write_all(head.as_bytes()).await.unwrap();
        assert_has(&stream.lines().next_line().await.unwrap().unwrap(), &[status]);
    }
    shop.close().await;
}

#[tokio::test]
async fn everything_happens_once_when_the_machine_with_an_unpushed_build_is_lost() {
    let shop = (Shop::with().policy("[[gates]]\nname = \"notes\"\npaths = [\"notes/\"]"))
        .setting_in("limits", "takeover_after = \"5s\"")
        .setting_in("limits", "repeat_window = \"0s\"")
        .env("BELLOWS_ADMIN_TOKEN", "")
        .furnish()
        .await;
    let (web, other_web) = (shop.add_machine("web", 1).await, shop.add_machine("web", 2).await);
    shop.send_webhooks_to(&web);
    let mut first = shop.add_machine("worker", 1).await;
    let ticket = shop.detail(BRIEF);
    shop.expect_issue_comment(&ticket, "/bellows approve").await;
    first.kill().await;
    assert_eq!(shop.repo.snapshot().branches.len(), 1);

    let token = fs::read_to_string(web.home.join("data/admin-token")).unwrap();
    let diff = format!("{}/slices/{}/diff", other_web.url(), shop.stored_slices().await[0].id);
    let page = shop.http().get(diff).bearer_auth(token.trim()).send().await.unwrap();
    assert_has(&page.text().await.unwrap(), &["notes/1.txt"]);

    let _second = shop.add_machine("worker", 2).await;
    shop.comment_on_issue(&ticket, "/bellows approve");
    shop.ship(&ticket).await;
    assert_eq!(shop.cast.count(Role::Build), 1);

    let leftovers = first.home.join("data/work/slices");
    assert_eq!(entries(&leftovers).len(), 1);
    first.start().await;
    shop.until("its leftovers to go", async || entries(&leftovers).is_empty()).await;
    shop.close().await;
}
