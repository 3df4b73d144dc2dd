//! The whole way with the real `claude` and `codex`, against the scripted model server.

use bellows_sim::github::{StatusState, Verdict};
use bellows_sim::model::{Turn, Vendor};

use crate::support::{BRIEF, MODEL_KEY, Opening, Shop, assert_has, assert_lacks};

const POLICY: &str =
    "setup = [\"echo made > made-by-setup.txt\"]\nverify = [\"grep Hello note.txt\"]";

/// A failed verify, a requested change, an approval and the merge.
async fn from_detailed_to_deployed(opening: Opening, builder: &str) {
    let shop = (opening.real_clis().policy(POLICY))
        .file("CLAUDE.md", "House rules for Claude. @docs/style.md")
        .file("docs/style.md", "Sentences end in a full stop.")
        .file("AGENTS.md", "House rules for Codex.")
        .file(".claude/agents/ember.md", "---\nname: ember\n---\nEmber is careful.")
        .open()
        .await;
    let (builds, reviews, signature) = match builder {
        "ember" => (Vendor::Claude, Vendor::Codex, "flint (Codex)"),
        _ => (Vendor::Codex, Vendor::Claude, "ember (Claude Code)"),
    };
    let finding = "Blocker · note.txt:1 · it greets nobody · name the world";
    let model = &shop.model;
    model.script(builds, "", Turn::new().write("note.txt", "Hi\n").say("## What changed\nA note."));
    model.script(
        builds,
        "grep Hello",
        Turn::new().run("echo Hello > note.txt").say("It says Hello."),
    );
    model.script(
        reviews,
        "round 1",
        Turn::new().say(format!("{finding}\nAC-1: not met\n\nREQUEST CHANGES")),
    );
    model.script(
        builds,
        finding,
        Turn::new().run("echo Hello, world. > note.txt").say("It names the world."),
    );
    model.script(
        reviews,
        "round 2",
        Turn::new().run("git log --oneline").say("AC-1: met · note.txt:1\n\nAPPROVE"),
    );

    let ticket = shop.detail(&format!("{BRIEF}\nbuilder: {builder}"));
    let card = shop.expect_comment(&ticket, "Ready to deploy").await;
    let pull = shop.pull(&ticket);
    assert_has(
        &card,
        &[&pull.head_sha[..7], signature, "`/bellows approve`", "grep Hello note.txt"],
    );
    shop.ship(&ticket).await;
    shop.settle().await;

    assert_eq!(shop.merged_heads(), [pull.head_sha.as_str()]);
    assert_eq!(shop.repo.file("main", "note.txt").unwrap(), "Hello, world.\n");
    assert_eq!(shop.repo.file("main", "made-by-setup.txt"), None);
    assert_eq!(
        shop.issue(&ticket).states(),
        ["Idea", "Detailed", "In Progress", "Ready to Deploy", "Deployed"]
    );
    assert_eq!(shop.issue(&ticket).attachments.len(), 1);
    assert_eq!(
        (pull.head.as_str(), pull.title.as_str()),
        ("ALD-1-add-a-note", "ALD-1: Add a note")
    );
    let sections = [
        "## Issue",
        "## What changed",
        "## How it was verified",
        "## Not verified",
        "## For the reviewer",
    ];
    assert_has(pull.body.as_ref().unwrap(), &sections);

    assert!(pull.reviews.iter().all(|review| review.verdict == Verdict::Comment));
    assert_has(&pull.reviews[0].body, &["changes requested", signature, finding]);
    assert_eq!(
        (pull.reviews[0].comments[0].path.as_str(), pull.reviews[0].comments[0].line),
        ("note.txt", 1)
    );
    assert_eq!(shop.issue_comments(&ticket, "### Review: ").len(), 2);
    let repo = shop.repo.snapshot();
    assert_eq!(repo.status(&pull.head_sha, "bellows").unwrap().state, StatusState::Success);
    assert_eq!(repo.branches.keys().collect::<Vec<_>>(), ["main"]);
    assert_eq!(std::fs::read_dir(shop.home().join("data/work/slices")).unwrap().count(), 0);

    let (built, reviewed): (Vec<_>, Vec<_>) =
        model.prompts().into_iter().partition(|seen| seen.vendor == builds);
    assert_eq!(built.iter().map(|seen| seen.resumed).collect::<Vec<_>>(), [false, true, true]);
    assert!(
        built.iter().all(|seen| seen.session == built[0].session && seen.credential == MODEL_KEY)
    );
    let first = &reviewed[0].prompt;
    assert!(first.find("+Hello").unwrap() < first.find("## What changed").unwrap(), "{first}");
    assert_has(&reviewed[1].prompt, &[finding, "+Hello, world.", "It names the world."]);
    assert_has(&reviewed[1].tool_outputs[0], &["ALD-1: Add a note"]);
    let (claude, codex) =
        if builder == "ember" { (&built[0], &reviewed[0]) } else { (&reviewed[0], &built[0]) };
    assert_has(&claude.system, &["House rules for Claude", "full stop", "Ember is careful"]);
    assert_has(&codex.system, &["House rules for Codex"]);
    assert_lacks(&codex.system, &["House rules for Claude"]);
    shop.close().await;
}

#[tokio::test]
async fn claude_builds_and_codex_reviews() {
    from_detailed_to_deployed(Shop::with().private_postgres(), "ember").await;
}

#[tokio::test]
async fn codex_builds_and_claude_reviews() {
    from_detailed_to_deployed(Shop::with(), "flint").await;
}

#[tokio::test]
async fn the_real_clis_go_the_whole_way_under_landlock_with_claude_building() {
    from_detailed_to_deployed(Shop::with().sandbox("landlock"), "ember").await;
}

#[tokio::test]
async fn the_real_clis_go_the_whole_way_under_landlock_with_codex_building() {
    from_detailed_to_deployed(Shop::with().sandbox("landlock"), "flint").await;
}

#[tokio::test]
async fn a_200_kb_brief_runs_and_its_paths_and_braces_stay_text() {
    let shop = Shop::with().real_clis().open().await;
    let secret = shop.home().join("private.txt");
    std::fs::write(&secret, "nobody may read this").unwrap();
    shop.model.script(Vendor::Claude, "", Turn::new().write("note.txt", "Hello\n"));
    shop.model.script(Vendor::Codex, "", Turn::new().say("AC-1: met · note.txt:1\n\nAPPROVE"));

    let text = format!("See @README.md and @{} and {{{{ x }}}} {{% y %}}", secret.display());
    let ticket = shop.detail(&format!("{}\n\n{text}\n\n{BRIEF}", "Background. ".repeat(17_000)));
    shop.expect_state(&ticket, "Ready to Deploy").await;

    for seen in shop.model.prompts() {
        assert!(seen.prompt.len() > 200_000);
        assert_has(&seen.prompt, &["{{ x }} {% y %}", "private.txt"]);
        assert_lacks(
            &format!("{}{}", seen.system, seen.prompt),
            &["nobody may read this", "# CRM"],
        );
    }
    shop.close().await;
}

#[tokio::test]
async fn a_silent_stream_and_an_empty_reply_each_cost_a_try() {
    let shop = Shop::with().real_clis().agent_setting("idle_timeout = \"5s\"").open().await;
    shop.model.script(Vendor::Claude, "", Turn::stall());
    shop.model.script(Vendor::Claude, "", Turn::new().write("note.txt", "Hello\n"));
    shop.model.always(Vendor::Codex, "", Turn::empty());

    let ticket = shop.detail(BRIEF);
    let question = shop.expect_comment(&ticket, "A step failed").await;

    assert_has(&question, &["flint (Codex) reviewing", "empty"]);
    let vendors: Vec<_> =
        shop.model.prompts().iter().map(|seen| seen.vendor == Vendor::Claude).collect();
    assert_eq!(vendors, [true, true, false, false, false]);
    assert!(shop.pull(&ticket).reviews.is_empty());
    shop.close().await;
}

#[tokio::test]
async fn an_error_that_calls_itself_success_is_a_failure_with_its_real_message() {
    let shop = Shop::with().real_clis().setting_in("limits", "retry_delay = \"5m\"").open().await;
    shop.model.script(Vendor::Codex, "", Turn::new().write("note.txt", "Hello\n"));
    shop.model.always(Vendor::Claude, "", Turn::usage_limit());

    let ticket = shop.detail(&format!("{BRIEF}\nbuilder: flint"));
    let status = shop.expect_status(&ticket, "Waiting for anthropic").await;

    assert_has(&status.to_lowercase(), &["credit"]);
    assert!(shop.pull(&ticket).reviews.is_empty());
    shop.close().await;
}

#[tokio::test]
async fn an_ambient_key_or_database_is_neither_used_nor_passed_on() {
    let ambient = ["ambient-anthropic-key", "postgres://ambient-database"];
    let opening = Shop::with().real_clis().private_postgres();
    let shop =
        opening.env("ANTHROPIC_API_KEY", ambient[0]).env("DATABASE_URL", ambient[1]).open().await;
    shop.model.script(Vendor::Claude, "", Turn::new().run("env").write("note.txt", "Hello\n"));
    shop.model.script(Vendor::Codex, "", Turn::new().run("env").say("AC-1: met\n\nAPPROVE"));

    let ticket = shop.detail(BRIEF);
    shop.expect_state(&ticket, "Ready to Deploy").await;

    for seen in shop.model.prompts() {
        assert_eq!(seen.credential, MODEL_KEY);
        assert_has(&seen.tool_outputs[0], &["PATH="]);
        assert_lacks(
            &seen.tool_outputs[0],
            &[ambient[0], ambient[1], MODEL_KEY, "BELLOWS_GITHUB", "BELLOWS_LINEAR"],
        );
    }
    shop.close().await;
}
