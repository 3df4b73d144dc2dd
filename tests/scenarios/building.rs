//! The builder's turn, verify, and the prompts.

use crate::support::{Act, BRIEF, Role, Shop, assert_has, assert_lacks, entries};

#[tokio::test]
async fn no_change_means_no_pull_request_and_a_comment_that_says_so() {
    let shop = Shop::with()
        .policy("setup = [\"echo made > lock.txt; echo more >> README.md\"]")
        .open()
        .await;
    shop.cast.next(Role::Build, Act::says("It already works."));
    let ticket = shop.detail(BRIEF);
    assert_has(&shop.expect_issue_comment(&ticket, "made no change").await, &["It already works."]);
    shop.settle().await;
    assert!(shop.repo.snapshot().pulls.is_empty());

    shop.comment_on_issue(&ticket, "/bellows fix it does not work\non a phone");
    assert_has(&shop.expect_turn(Role::Fix, 1).await.prompt, &["it does not work\non a phone"]);
    shop.expect_state(&ticket, "Ready to Deploy").await;
    shop.close().await;
}

#[tokio::test]
async fn every_loop_ends_verify_gets_two_more_tries_across_restarts() {
    let mut shop = Shop::with().policy("verify = [\"! cat notes/*.txt\"]").open().await;
    let held = shop.cast.hold(Role::Fix);
    let ticket = shop.detail(BRIEF);
    assert_has(
        &shop.expect_turn(Role::Fix, 1).await.prompt,
        &["! cat notes/*.txt", "exited with 1", "Done."],
    );
    drop(held);
    shop.expect_turn(Role::Fix, 2).await;
    shop.expect_issue_comment(&ticket, "still fails").await;
    shop.kill_daemon().await;
    shop.start_daemon().await;

    shop.comment_on_issue(&ticket, "/bellows approve");
    shop.expect_issue_comment(&ticket, "cannot be approved away").await;
    assert_eq!((shop.cast.count(Role::Build), shop.cast.count(Role::Fix)), (1, 2));
    assert_eq!(shop.repo.snapshot().branches.len(), 1);
    shop.close().await;
}

#[tokio::test]
async fn the_operators_git_config_changes_nothing() {
    let mut shop = Shop::with().furnish().await;
    let config =
        "[commit]\ngpgsign = true\n[gpg]\nprogram = /bin/false\n[user]\nuseConfigOnly = true\n";
    std::fs::write(shop.home().join(".gitconfig"), config).unwrap();
    shop.start_daemon().await;
    shop.ship(&shop.detail(BRIEF)).await;
    shop.close().await;
}

#[tokio::test]
async fn a_worktree_that_is_deleted_or_replaced_is_rebuilt() {
    let mut shop = Shop::open().await;
    let ticket = shop.detail(BRIEF);
    shop.expect_state(&ticket, "Ready to Deploy").await;
    shop.stop_daemon().await;
    for site in entries(&entries(shop.home().join("data/work/slices"))[0]) {
        let checkout = site.join("checkout");
        std::fs::remove_dir_all(&checkout).unwrap();
        std::fs::create_dir(&checkout).unwrap();
        std::fs::write(checkout.join("stray.txt"), "left over").unwrap();
    }
    shop.start_daemon().await;

    shop.comment(&ticket, "/bellows fix add another");
    shop.expect_turn(Role::Review, 2).await;
    let branch = shop.pull(&ticket).head;
    assert!(shop.repo.file(&branch, "notes/1.txt").is_some());
    shop.close().await;
}

#[tokio::test]
async fn a_repositorys_prompt_replaces_the_role_and_bellows_still_adds_its_part() {
    let own = "\u{feff}Do {{ISSUE_ID}} ({{ISSUE_TITLE}}) [{{PREVIEW_URL}}{{EXTRA}}].\r\nThen open a PR.\r\n";
    let shop = Shop::with()
        .policy("prompts = \"kit/prompts\"")
        .file("kit/prompts/build.md", own)
        .open()
        .await;
    shop.detail(BRIEF);
    let prompt = shop.expect_turn(Role::Build, 1).await.prompt;
    assert_has(
        &prompt,
        &[
            "Do ALD-1 (Add a note) [].\nThen open a PR.",
            "Do none of those things",
            "AC-1: There is a note.",
        ],
    );
    assert_lacks(&prompt, &["smallest change"]);
    shop.close().await;
}

#[tokio::test]
async fn a_prompt_with_an_unknown_variable_stops_the_slice_and_names_it() {
    let shop =
        Shop::with().file(".bellows/prompts/build.md", "Hello\n{{ISSUE_NUMBER}}").open().await;
    let ticket = shop.detail(BRIEF);
    let question = shop.expect_issue_comment(&ticket, "A step failed").await;
    assert_has(&question, &["ISSUE_NUMBER", ".bellows/prompts/build.md:2"]);
    assert_eq!(shop.cast.count(Role::Build), 0);
    shop.close().await;
}
