//! The status page, in a real browser.

use bellows_sim::github::NewPull;
use serde_json::json;

use crate::support::{ADMIN_TOKEN, Act, BRIEF, Browser, OWNER, Role, Shop, assert_has};

const MARKUP: &str = "<img src=x onerror=alert(1)><b id=injected>";

async fn signed_in(shop: &Shop) -> Browser {
    let browser = Browser::start(shop).await;
    browser.visit(&shop.sign_in_link().await).await;
    browser.see("#connection", "Live").await;
    browser
}

#[tokio::test]
async fn an_owner_watches_a_slice_through_a_restart_and_approves_it_without_a_reload() {
    let mut shop = Shop::open().await;
    let browser = signed_in(&shop).await;
    browser.see("main", "Start your first issue").await;
    browser.run("window.isFirstLoad = true").await;

    let build = shop.cast.hold(Role::Build);
    let ticket = shop.detail(BRIEF);
    browser.see("#building", "ALD-1").await;
    browser.type_into("#search input", "half typed").await;
    build.release(Act::writes("note.txt", "Done.\n"));
    browser.see("#questions", "Ready to deploy").await;

    shop.stop_daemon().await;
    browser.see("#connection", "Reconnecting").await;
    shop.start_daemon().await;
    browser.see("#connection", "Live").await;
    shop.detail("No criteria yet.");
    browser.see("#starting", "Waiting for acceptance criteria").await;
    let kept = "return [window.isFirstLoad, document.activeElement.value]";
    assert_eq!(browser.run(kept).await, json!([true, "half typed"]));

    browser.click("#questions button", "Approve").await;
    browser.see("#reply", "Done.").await;
    browser.see("#heading", "Deployed").await;
    assert_eq!(shop.merged_heads(), [shop.pull(&ticket).head_sha]);
    browser.click("nav a", "Activity").await;
    browser.see("main li", "admin said approve to ALD-1").await;
    shop.close().await;
}

#[tokio::test]
async fn a_stale_page_approves_nothing_and_a_fresh_one_sends_the_builder_back() {
    let shop = Shop::open().await;
    let ticket = shop.detail(BRIEF);
    shop.expect_state(&ticket, "Ready to Deploy").await;
    let browser = signed_in(&shop).await;
    // As on a phone that has lost its connection.
    browser.devtools("Network.enable", json!({})).await;
    browser.devtools("Network.setBlockedURLs", json!({ "urls": ["*/events*"] })).await;
    browser.run("window.fetch = () => Promise.reject(new Error('offline'))").await;

    shop.comment(&ticket, "/bellows fix Add another note");
    shop.expect_turn(Role::Review, 2).await;
    shop.settle().await;
    browser.click("#questions button", "Approve").await;
    browser.see("#reply", "Not approved. That was for commit").await;
    browser.see("#evidence", "Void: a later commit replaced it").await;
    assert_eq!(shop.merged_heads(), [""; 0]);

    browser.click(".question button", "Fix").await;
    browser.type_into(".question textarea", "Say it in Welsh").await;
    browser.click(".question button", "Send to the builder").await;
    assert_has(&shop.expect_turn(Role::Fix, 2).await.prompt, &["Say it in Welsh"]);
    shop.close().await;
}

#[tokio::test]
async fn a_live_log_grows_on_its_page_in_the_readers_time_zone() {
    let shop = Shop::open().await;
    let build = shop.cast.hold(Role::Build);
    let pause = shop.cast.hold(Role::Plan);
    shop.detail(BRIEF);
    shop.expect_turn(Role::Build, 1).await;
    let browser = signed_in(&shop).await;
    browser.click("#building a", "Add a note").await;
    browser.click("#runs a", "building").await;
    browser.see("main", "It appears here as it comes").await;
    browser.run("window.isFirstLoad = true").await;

    build.release(Act::says("first line").run(&shop.cast.cue(Role::Plan)).say("second line"));
    browser.see("#transcript", "first line").await;
    browser.see("#heading .pill", "Live").await;
    pause.release(Act::new());
    browser.see("#transcript", "second line").await;
    browser.see("#heading .pill", "Ended").await;
    assert_eq!(browser.run("return window.isFirstLoad").await, true);

    let time = "const it = document.querySelector('time'); return [it.dateTime, it.textContent]";
    let time = browser.run(time).await;
    let in_tokyo = time[0].as_str().unwrap().parse::<chrono::DateTime<chrono::Utc>>().unwrap()
        + chrono::TimeDelta::hours(9);
    assert_has(time[1].as_str().unwrap(), &[&in_tokyo.format(" %-I:%M").to_string()]);
    shop.close().await;
}

#[tokio::test]
async fn markup_stays_text_on_every_page_and_each_is_accessible() {
    let shop = Shop::open().await;
    shop.cast.always(Role::Build, Act::new().write("a<b>.txt", MARKUP).say(MARKUP));
    shop.cast.always(Role::Fix, Act::says(&format!("I disagree. {MARKUP}")));
    let finding = format!("Blocker · README.md:1 · `{MARKUP}` [click](javascript:alert(1))");
    shop.cast.always(Role::Review, Act::requests_changes(&finding));
    let ticket = shop.file_issue(MARKUP, &format!("{BRIEF}2. Shows `{MARKUP}`\n"));
    shop.linear.move_issue(OWNER, &ticket.0, "Detailed").unwrap();
    shop.expect_comment(&ticket, "Escalation").await;
    shop.settle().await;

    // A link in a comment leads through the form and back to its slice.
    let (browser, page) = (Browser::start(&shop).await, shop.slice_page(&ticket).await);
    browser.visit(&shop.url(&page)).await;
    browser.assert_usable().await;
    browser.type_into("[name=name]", MARKUP).await;
    browser.type_into("[name=token]", &format!("{ADMIN_TOKEN}\n")).await;
    browser.see(".sides > :first-child", "REQUEST CHANGES").await;
    browser.see(".sides > :last-child", "I disagree.").await;

    let run = &shop.api("/api/slices/ALD-1").await["runs"][0]["id"];
    let deliveries = shop.api("/api/deliveries").await;
    let filing = &deliveries.as_array().unwrap().last().unwrap()["id"];
    for (path, selector, words) in [
        (page.clone(), "#findings", MARKUP),
        ("/".into(), "#questions .title", MARKUP),
        (format!("{page}/diff"), ".added", MARKUP),
        (format!("/runs/{}", run.as_str().unwrap()), "#transcript", MARKUP),
        (format!("/deliveries/{}", filing.as_str().unwrap()), ".payload", MARKUP),
        ("/activity".into(), "main li", MARKUP),
        ("/deliveries".into(), "#deliveries", "Issue"),
        ("/scorecard".into(), "main", "1 escalation"),
    ] {
        browser.visit(&shop.url(&path)).await;
        browser.see(selector, words).await;
        let live = "return document.querySelector('#injected, main img, [href^=javascript]')";
        assert_eq!(browser.run(live).await, json!(null), "{path}");
        browser.assert_usable().await;
    }
    shop.close().await;
}

#[tokio::test]
async fn markup_in_an_outsiders_branch_name_stays_text_and_a_button_lets_their_commit_run() {
    const BRANCH: &str = "\"><b/id=injected><img/src=x/onerror=alert(1)>";
    let shop = Shop::open().await;
    let browser = signed_in(&shop).await;
    shop.repo.push_to_fork("nina", BRANCH, "Fix a typo", &[("note.txt", "Done.\n")]).unwrap();
    shop.repo.open_pull("nina", NewPull::new(&format!("nina:{BRANCH}"), "Fix a typo")).unwrap();
    browser.see("#questions", "by nina").await;
    browser.click("#questions button", "Review").await;
    browser.see("#about code", BRANCH).await;
    browser.see("#about", "from a fork").await;
    browser.see(".question", "Ready to deploy").await;

    let live = "return document.querySelector('#injected, main img')";
    assert_eq!(browser.run(live).await, json!(null));
    // Bellows cannot push to a fork.
    assert_eq!(browser.run("return document.querySelector('[value=fix]')").await, json!(null));
    browser.assert_usable().await;
    shop.close().await;
}
