//! The checks that need no model: diff rules, verify, and the environment that they run in.

use bellows_sim::github::TOKEN;

use crate::support::{Act, BRIEF, OWNER, Role, Shop, assert_has, assert_lacks, git};

const CARD: &str = "Ready to deploy";

/// Every object that was ever pushed, whether or not a branch still leads to it.
fn everything_pushed(shop: &Shop) -> String {
    git(&shop.repo.git_dir(), &["cat-file", "--batch-all-objects", "--batch"])
}

#[tokio::test]
async fn a_secret_is_found_behind_attributes_and_is_never_pushed_or_quoted() {
    let shop = Shop::with().policy("verify = [\"cat settings.json\"]").open().await;
    let key = ["ghp", "_r8Kq2LmZ7vXw4TbN9cYd1HsJ6fGp3AeU5oRi"].concat();
    let settings = format!("{{\n\"github\": \"{key}\",\n\"own\": \"{TOKEN}\"\n}}\n");
    let build = Act::new().write(".gitattributes", "*.json -diff\n");
    let build = build.write("settings.json", &settings).run("cat settings.json >&2");
    shop.cast.next(Role::Build, build.say(&format!("## What changed\nUsed {key} and {TOKEN}.")));
    shop.cast.next(Role::Fix, Act::writes("settings.json", "{\"clean\": true}\n"));

    let ticket = shop.detail(&format!("{BRIEF}\nThe token is {TOKEN}"));
    shop.expect_comment(&ticket, CARD).await;
    shop.settle().await;

    assert_has(&shop.cast.turns(Role::Fix)[0].prompt, &["settings.json:2", "settings.json:3"]);
    let turns = [Role::Build, Role::Fix, Role::Review].map(|role| shop.cast.turns(role));
    let mut seen: Vec<_> = turns.into_iter().flatten().map(|turn| turn.prompt).collect();
    seen.extend([shop.comments(&ticket, ""), shop.issue_comments(&ticket, "")].concat());
    seen.extend([shop.pull(&ticket).body.unwrap(), shop.log(), everything_pushed(&shop)]);
    assert_has(seen.last().unwrap(), &["\"clean\": true"]);
    assert_lacks(&seen.join("\n"), &[&key, TOKEN]);
    shop.close().await;
}

#[tokio::test]
async fn scope_deletions_and_pairs_reach_the_builder_and_the_reviewer() {
    let shop = (Shop::with().file("CLAUDE.md", "Be kind.\n").file("AGENTS.md", "Be kind.\n"))
        .file("src/old-banner.js", "export const banner = 1;\n")
        .file("src/app.js", "import { banner } from './old-banner.js';\n")
        .file("docs/tour.md", "See src/old-banner.js.\n")
        .open()
        .await;
    let build = Act::new().run("rm src/old-banner.js").write("src/app.js", "export {};\n");
    let build = build.write("src/app.test.js", "\n").write("CLAUDE.md", "Be brief.\n");
    shop.cast.next(Role::Build, build.say("Removed the banner."));
    shop.cast.next(Role::Fix, Act::says("CLAUDE.md had to change, since it named the banner."));

    let ticket = shop.detail(&format!(
        "{BRIEF}\n## Files to change\n- `src/app.js`\n\n## Files to delete\n- `src/old-banner.js`\n\n\
         ## Must stay\n- The footer\n\n## Out of scope\n- The header\n"
    ));
    let card = shop.expect_comment(&ticket, CARD).await;

    let [build, fix, review] =
        [Role::Build, Role::Fix, Role::Review].map(|role| shop.cast.turns(role).remove(0).prompt);
    let limits = ["Must stay:\n\n- The footer", "Out of scope:\n\n- The header"];
    assert_has(
        &build,
        &["Keep to the files", "src/app.js:1 refers to", "docs/tour.md:1 refers to"],
    );
    assert_has(&build, &limits);
    assert_has(&review, &limits);
    assert_has(&fix, &["`CLAUDE.md`: not among the brief's files"]);
    assert_lacks(&fix, &["app.test.js`: not among"]);
    for told in [&review, &card] {
        assert_has(told, &["builder's explanation", "remains: docs/tour.md:1", "paired with it"]);
        assert_lacks(told, &["remains: src/app.js"]);
    }
    assert_has(&card, &["not verified, since there is no command to run"]);
    shop.close().await;
}

#[tokio::test]
async fn verify_is_detected_and_neither_zero_tests_nor_an_ignored_file_passes_it() {
    let script = "cat result.txt || exit 1\n";
    let shop = (Shop::with().file("scripts/verify-project.sh", script))
        .file("result.txt", "Ran 1 test in 0.1s\n")
        .open()
        .await;
    shop.cast.next(Role::Build, Act::writes("result.txt", "Ran 0 tests in 0.0s\n"));
    let ignored = Act::new().write(".gitignore", "local.txt\n").write("local.txt", "3 passed\n");
    shop.cast.next(Role::Fix, ignored.run("ln -sf local.txt result.txt").say("It passes here."));
    // A long log that ends on an empty test binary, as a large Cargo workspace's does.
    let long = "rm result.txt; { echo '3 passed'; yes \"$(printf %4000s .)\" | head -n 600; \
                echo 'test result: ok. 0 passed; 0 failed'; } > result.txt";
    shop.cast.next(Role::Fix, Act::new().run(long).say("Now it really passes."));

    let ticket = shop.detail(BRIEF);
    let card = shop.expect_comment(&ticket, CARD).await;

    let fixes = shop.cast.turns(Role::Fix);
    assert_has(&fixes[0].prompt, &["ran no test, which is no pass"]);
    assert_has(&fixes[1].prompt, &["exited with 1, in a clean checkout"]);
    assert_has(&card, &["`bash scripts/verify-project.sh` passed"]);
    shop.close().await;
}

#[tokio::test]
async fn a_broken_base_costs_no_builder_try_and_retry_takes_its_repair() {
    let policy = "setup = [\"cat tools.txt\"]\nverify = [\"cat library.txt\"]";
    let shop = Shop::with().policy(policy).open().await;

    let ticket = shop.detail(BRIEF);
    shop.expect_issue_comment(&ticket, "On the base branch, the setup command").await;
    assert_eq!(shop.cast.count(Role::Build), 0);

    shop.repo.push(OWNER, "main", "Add the tools", &[("tools.txt", "\n")]).unwrap();
    shop.comment_on_issue(&ticket, "/bellows retry");
    shop.expect_issue_comment(&ticket, "Verify fails on the base branch too").await;

    shop.repo.push(OWNER, "main", "Add the library", &[("library.txt", "\n")]).unwrap();
    shop.comment_on_issue(&ticket, "/bellows retry");
    assert_has(&shop.expect_comment(&ticket, CARD).await, &["`cat library.txt` passed"]);
    assert_eq!([Role::Build, Role::Fix].map(|role| shop.cast.count(role)), [1, 0]);
    assert_eq!(shop.issue_comments(&ticket, "### Verify fails on the base").len(), 1);
    shop.close().await;
}

#[tokio::test]
async fn commands_get_the_policys_variables_a_database_and_only_their_own_paths() {
    let policy = r#"
        setup = ['psql "$DATABASE_URL" -c "create table notes as select 7 as n"']
        verify = [
            '[ "$(psql "$DATABASE_URL" -Atc "select n from notes")" = "$LUCKY" ]',
            { run = "ls notes", paths = ["notes/"] },
            { run = "false", paths = ["worker/"] },
        ]
        services = ["postgres"]
        env = { LUCKY = "7" }
    "#;
    let shop = Shop::with().policy(policy).open().await;

    let card = shop.expect_comment(&shop.detail(BRIEF), CARD).await;

    assert_has(&card, &["select n from notes", "`ls notes` passed"]);
    assert_lacks(&card, &["`false`"]);
    assert_eq!(shop.cast.count(Role::Fix), 0);
    shop.close().await;
}

#[tokio::test]
async fn a_granted_secret_reaches_its_one_step() {
    let policy = r#"
        setup = ['[ "${#REGISTRY}:${#LOGIN}" = 14:0 ]']
        verify = ['[ -z "$REGISTRY$LOGIN" ]']
    "#;
    let shop = (Shop::with().whole_crew().policy(policy))
        .setting_in("repos", "secrets = { setup = [\"REGISTRY\"], qa = [\"LOGIN\"] }")
        .env("REGISTRY", "registry-token")
        .env("LOGIN", "preview-login")
        .open()
        .await;
    let tells = || Act::new().run("echo \"I hold ${#REGISTRY}:${#LOGIN}, $LOGIN.\"");
    shop.cast.next(Role::Build, tells().write("note.txt", "Hello\n"));
    shop.cast.next(Role::Review, tells().say("\nAC-1: met\n\nAPPROVE"));
    shop.cast.next(Role::Qa, tells().say("\n| AC | Result |\n|-|-|\n| AC-1 | PASS |\n\nQA GREEN"));

    let ticket = shop.detail(BRIEF);
    shop.expect_comment(&ticket, CARD).await;

    assert_has(&shop.pull(&ticket).body.unwrap(), &["I hold 0:0"]);
    assert_has(&shop.expect_comment(&ticket, "### Review").await, &["I hold 0:0"]);
    let qa = shop.expect_issue_comment(&ticket, "### QA").await;
    assert_has(&qa, &["I hold 0:13"]);
    assert_lacks(&qa, &["preview-login"]);
    shop.close().await;
}

async fn with_a_test_that_proves_nothing(new_tests: &str) -> Shop {
    let policy = format!("verify = [\"sh run-tests.sh\"]\nnew_tests = \"{new_tests}\"");
    let runner = "set -e; for test in tests/*; do sh $test; done";
    let opening = Shop::with().policy(&policy).file("run-tests.sh", runner);
    let shop = opening.file("tests/old_test.sh", "true\n").open().await;
    let build = Act::writes("note.txt", "Hello\n").write("tests/note_test.sh", "true\n");
    shop.cast.next(Role::Build, build);
    shop
}

#[tokio::test]
async fn new_tests_that_pass_on_the_base_are_reported() {
    let shop = with_a_test_that_proves_nothing("report").await;

    let card = shop.expect_comment(&shop.detail(BRIEF), CARD).await;

    assert_has(&card, &["New tests: they pass without the change too"]);
    assert_has(&shop.cast.turns(Role::Review)[0].prompt, &["they do not show that it works"]);
    assert_eq!(shop.cast.count(Role::Fix), 0);
    shop.close().await;
}

#[tokio::test]
async fn a_policy_can_send_such_tests_back_until_they_prove_something() {
    let shop = with_a_test_that_proves_nothing("block").await;
    shop.cast.next(Role::Fix, Act::writes("tests/note_test.sh", "grep Hello note.txt\n"));

    let card = shop.expect_comment(&shop.detail(BRIEF), CARD).await;

    assert_has(&shop.cast.turns(Role::Fix)[0].prompt, &["they do not show that it works"]);
    assert_has(&card, &["New tests: they fail without the change"]);
    shop.close().await;
}
