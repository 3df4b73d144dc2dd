//! From the merge to Deployed.

use bellows_sim::github::DeploymentState::{Failure, InProgress, Success};

use crate::support::{BRIEF, Shop, assert_has, assert_lacks};

fn journal(shop: &Shop) -> String {
    std::fs::read_to_string(shop.home().join("journal")).unwrap()
}

#[tokio::test]
async fn the_merge_alone_says_that_no_deploy_was_confirmed() {
    let shop = Shop::open().await;
    let ticket = shop.at_the_card().await;
    shop.ship(&ticket).await;
    shop.expect_status(&ticket, "No deploy was confirmed").await;
    shop.close().await;
}

#[tokio::test]
async fn a_production_deployment_of_the_merge_or_a_descendant_is_awaited() {
    let commands = "smoke_command = \"echo smoke >> ~/journal\"\n\
                    rollback_command = \"echo rollback >> ~/journal\"";
    let shop = Shop::with().setting_in("repos", commands).open().await;
    let report = |commit: &str, environment, state| {
        shop.repo.set_deployment(commit, environment, state, "https://crm.example").unwrap();
    };
    report("main", "production", Success);
    let ticket = shop.at_the_card().await;
    shop.approve(&ticket).await;
    let merged = shop.expect_merge(&ticket).await.sha;
    report(&merged, "preview", Success);
    report(&merged, "production", InProgress);
    shop.expect_status(&ticket, "waiting for the production deployment").await;

    report(&merged, "production", Failure);
    shop.expect_comment(&ticket, "The rollback command succeeded").await;
    shop.comment(&ticket, "/bellows retry");
    shop.expect_nth_comment(&ticket, "The rollback command succeeded", 2).await;
    assert_eq!(shop.issue(&ticket).state.name, "Ready to Deploy");

    report(&shop.push("main", "repair.txt", "Mended.\n"), "production", Success);
    shop.expect_state(&ticket, "Deployed").await;
    shop.expect_status(&ticket, "deployment succeeded. The smoke command passed").await;
    assert_eq!(journal(&shop), "rollback\nsmoke\n");
    shop.close().await;
}

#[tokio::test]
async fn a_failed_smoke_rolls_back_and_holds_the_queue_for_all_but_a_repair() {
    let commands = r#"
        deploy_command = "echo deploy $BELLOWS_ISSUE $DEPLOY_KEY $BELLOWS_GITHUB_TOKEN >> ~/journal"
        smoke_command = "echo with $DEPLOY_KEY; test $BELLOWS_ISSUE != ALD-1"
        rollback_command = "echo back to $BELLOWS_PREVIOUS_COMMIT >> ~/journal"
        secrets.deploy = ["DEPLOY_KEY"]"#;
    let opening = Shop::with().env("DEPLOY_KEY", "key-to-production");
    let shop = opening.setting_in("repos", commands).setting_in("limits", "repeat_window = \"0s\"");
    let shop = shop.open().await;
    let before = shop.repo.snapshot().branches["main"].clone();
    let (bad, repair, other) =
        tokio::join!(biased; shop.at_the_card(), shop.at_the_card(), shop.at_the_card());
    shop.approve(&bad).await;
    let question = shop.expect_comment(&bad, "its deploy failed").await;
    assert_has(&question, &["The smoke command failed", "The rollback command succeeded"]);
    assert_lacks(&question, &["key-to-production"]);

    for held in [&other, &repair] {
        shop.approve(held).await;
        assert_has(&shop.expect_comment(held, "An earlier deploy failed").await, &["ALD-1"]);
    }
    shop.comment(&repair, "/bellows approve");
    shop.expect_state(&repair, "Deployed").await;
    assert_eq!((shop.merged_heads().len(), &*shop.issue(&bad).state.name), (2, "Ready to Deploy"));

    shop.comment(&bad, "/bellows retry");
    shop.expect_comment(&bad, "would undo them").await;
    shop.comment(&bad, "/bellows approve");
    shop.expect_state(&other, "Deployed").await;
    let deploy = |number| format!("deploy ALD-{number} key-to-production\n");
    assert_eq!(
        journal(&shop),
        format!("{}back to {before}\n{}{}", deploy(1), deploy(2), deploy(3))
    );
    shop.close().await;
}

#[tokio::test]
async fn a_secret_leaves_no_trace_where_a_long_output_is_cut() {
    // The last MiB begins ten bytes before the end of the first line.
    let commands = r#"
        deploy_command = "echo $DEPLOY_KEY; yes filler | head -c $((1048576 - 10))"
        secrets.deploy = ["DEPLOY_KEY"]"#;
    let opening = Shop::with().env("DEPLOY_KEY", "key-to-production");
    let shop = opening.setting_in("repos", commands).open().await;
    shop.ship(&shop.detail(BRIEF)).await;
    let (store, slice) = (shop.store().await, shop.stored_slices().await.remove(0));
    let deploy = store.runs(slice.id).await.unwrap().pop().unwrap();
    assert_eq!(store.log(deploy.id).await.unwrap().lines().next(), Some("filler"));
    shop.close().await;
}
