//! Tokens, money, sessions and limits on parallel runs.

use std::fs;

use bellows_sim::model::{Turn, Vendor};

use crate::support::{Act, BRIEF, Role, Shop, assert_has, entries};

#[tokio::test]
async fn every_loop_ends_for_an_agent_that_goes_on_past_the_tokens_for_one_run() {
    let shop = Shop::with().real_clis().setting_in("limits", "run.tokens = 2000").open().await;
    let endless = Turn::new().run("echo one").run("echo two").run("echo three").then(Turn::stall());
    shop.model.script(Vendor::Claude, "", endless);
    let ticket = shop.detail(&format!("{BRIEF}\nbuilder: ember"));
    shop.expect_issue_comment(&ticket, "2000 tokens for one run").await;
    let slice = &shop.stored_slices().await[0];
    assert_eq!(slice.runs.len(), 1);
    assert!(slice.runs[0].usage.unwrap().tokens() >= 2000 && slice.session.is_some());
    shop.close().await;
}

#[tokio::test]
async fn the_operators_price_fills_the_days_budget_and_a_lost_session_costs_no_try() {
    let mut shop = (Shop::with().real_clis().policy("verify = [\"grep Hello note.txt\"]"))
        .agent_setting("price = { input = 1000, output = 2000 }")
        .setting_in("limits", "day.usd = 2")
        .open()
        .await;
    shop.model.script(Vendor::Codex, "", Turn::new().run("echo Hi > note.txt").say("It says Hi."));
    shop.model.script(Vendor::Codex, "grep Hello", Turn::new().run("echo Hello > note.txt"));
    shop.model.script(Vendor::Claude, "", Turn::stall());
    let ticket = shop.detail(&format!("{BRIEF}\nbuilder: flint"));
    shop.expect_status(&ticket, "Work goes on at midnight").await;
    shop.stop_daemon().await;
    // Two requests, each of 1000 tokens in and 50 out.
    assert_eq!(shop.stored_slices().await[0].runs[0].usage.unwrap().micro_usd, Some(2_200_000));

    fs::remove_dir_all(&entries(shop.home().join("data/work/slices"))[0]).unwrap();
    shop.change_setting("day.usd = 2", "day.usd = 200");
    shop.start_daemon().await;
    shop.expect_pull(&ticket).await;
    let fix = &shop.model.prompts()[1];
    assert!(!fix.resumed);
    assert_has(&fix.prompt, &["It says Hi.", "Files that your earlier turns changed"]);
    assert_eq!(shop.stored_slices().await[0].runs.len(), 2);
    shop.close().await;
}

#[tokio::test]
async fn a_run_that_waits_for_a_seat_holds_no_worker_and_gets_it_in_its_turn() {
    let opening = Shop::with().setting("workers = 2");
    let shop = opening.setting_in("limits", "parallel_per_vendor.anthropic = 1").open().await;
    let held = shop.cast.hold(Role::Build);
    let by = |builder| shop.detail(&format!("{BRIEF}\nbuilder: {builder}"));
    let first = by("ember");
    shop.expect_turn(Role::Build, 1).await;
    let second = by("ember");
    shop.expect_status(&second, "Waiting for another anthropic run").await;

    let third = by("flint");
    assert_eq!(shop.expect_turn(Role::Build, 2).await.agent, "flint");
    shop.expect_status(&third, "Waiting for another anthropic run").await;
    held.release(Act::writes("note.txt", "Done.\n"));
    // The third is under way, so its review goes before the second's build.
    shop.expect_turn(Role::Build, 3).await;
    assert!(shop.cast.turns(Role::Review).iter().any(|turn| turn.agent == "ember"));
    for ticket in [&first, &second, &third] {
        shop.expect_state(ticket, "Ready to Deploy").await;
    }
    shop.close().await;
}
