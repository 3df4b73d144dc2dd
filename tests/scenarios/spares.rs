//! Checkouts that are prepared ahead: `setup` is off the critical path, and never out of date.

use std::fs;
use std::path::PathBuf;

use bellows_sim::github::Permission;

use crate::support::{Act, BRIEF, Opening, Role, Shop, assert_has, entries};

const CARD: &str = "Ready to deploy";
/// Notes where it ran, in its home too, and whether that was in the background.
const INSTALL: &str = "mkdir -p deps && cat deps.txt > deps/list && pwd > deps/at && pwd > ~/at \
                       && nice > deps/nice";
const REPORT: &str = "[ $(cat deps/at) = $PWD ] && [ $(cat deps/nice) = 19 ] && when=ahead; \
                      echo \"Set up ${when:-now} with $(cat deps/list).\"";

fn with_spares(count: usize, policy: &str) -> Opening {
    (Shop::with().policy(policy).file(".gitignore", "deps/\n__pycache__/\n"))
        .file("deps.txt", "one")
        .setting_in("limits", &format!("spare_checkouts = {count}"))
}

fn shelves(shop: &Shop) -> Vec<PathBuf> {
    entries(shop.home().join("data/work/spares"))
}

/// The checkouts of the spares that nobody has taken.
fn ready(shelves: &[PathBuf]) -> Vec<PathBuf> {
    let on_shelf = |shelf: &PathBuf| {
        let place = |ticket: &PathBuf| shelf.join(ticket.file_name().unwrap()).join("checkout");
        entries(shelf.join("ready")).iter().map(place).collect::<Vec<_>>()
    };
    shelves.iter().flat_map(on_shelf).collect()
}

async fn expect_spares(shop: &Shop, count: usize) {
    shop.until("spares", async || ready(&shelves(shop)).len() == count).await;
}

fn reports_and_approves() -> Act {
    Act::new().run(REPORT).say("\nAC-1: met\n\nAPPROVE")
}

#[tokio::test]
async fn nobody_waits_for_setup_until_one_of_its_inputs_changes() {
    let verify = "[ $(cat ~/at) = $PWD ] && cmp deps.txt deps/list && cat src/app.txt";
    let policy = format!("setup = [{INSTALL:?}]\nverify = [{verify:?}]");
    let mut shop = with_spares(2, &policy).file("src/app.txt", "Old").open().await;
    expect_spares(&shop, 2).await;

    let build = shop.cast.hold(Role::Build);
    shop.cast.always(Role::Review, reports_and_approves());
    let ticket = shop.detail(BRIEF);
    shop.expect_turn(Role::Build, 1).await;
    expect_spares(&shop, 2).await;
    build.release(Act::new().run(REPORT).write("src/app.txt", "New").write("note.txt", "Hello"));
    shop.expect_comment(&ticket, CARD).await;
    assert_has(&shop.pull(&ticket).body.unwrap(), &["Set up ahead with one."]);
    assert_eq!(shop.comments(&ticket, "Set up ahead with one.").len(), 1);

    // The builder's checkout outlasts a restart, and follows the same rule as the judges'.
    shop.kill_daemon().await;
    shop.start_daemon().await;
    shop.cast.next(Role::Fix, Act::new().write("deps.txt", "two").run(REPORT));
    shop.comment(&ticket, "/bellows fix upgrade");
    shop.expect_comment(&ticket, "Set up now with two.").await;
    shop.expect_card(&ticket).await;
    let upgraded = shop.pull(&ticket).head_sha;
    shop.cast.next(Role::Fix, Act::new().run("cp deps/list seen.txt").say("Looked."));
    shop.comment(&ticket, "/bellows fix look");
    shop.expect_push(&ticket, &upgraded).await;
    shop.expect_card(&ticket).await;
    assert_eq!(shop.repo.file(&shop.pull(&ticket).head, "seen.txt").unwrap(), "two");
    assert_eq!(shop.cast.count(Role::Fix), 2);

    shop.ship(&ticket).await;
    let is_renewed =
        |spare: &PathBuf| fs::read(spare.join("deps/list")).is_ok_and(|it| it == b"two");
    shop.until("spares of the new base, and no others", async || {
        let shelves = shelves(&shop);
        ready(&shelves).into_iter().filter(is_renewed).count() == 2
            && entries(&shelves[0]).iter().filter(|it| !it.ends_with("ready")).count() == 2
    })
    .await;
    shop.close().await;
}

/// The builder breaks `path`, which verify must notice, and then mends it.
async fn breaks_verify(opening: Opening, path: &str, [broken, mended]: [&str; 2]) -> String {
    let shop = opening.open().await;
    expect_spares(&shop, 1).await;
    let build = shop.cast.hold(Role::Build);
    shop.cast.next(Role::Fix, Act::writes(path, mended));
    let ticket = shop.detail(BRIEF);
    shop.expect_turn(Role::Build, 1).await;
    expect_spares(&shop, 1).await;
    build.release(Act::writes(path, broken));

    shop.expect_comment(&ticket, CARD).await;
    let [fix] = shop.cast.turns(Role::Fix).try_into().unwrap();
    shop.close().await;
    fix.prompt
}

#[tokio::test]
async fn a_breaking_change_fails_under_a_python_editable_install() {
    // What `pip install -e` leaves behind. Pip itself crawls at a spare's priority on a busy machine.
    let policy = r#"
        setup = [
            '/usr/bin/python3 -m venv --without-pip deps',
            'for site in deps/lib/*/site-packages; do echo "$PWD/src" > "$site/shop.pth"; done',
            'nice > deps/nice',
        ]
        verify = ['echo "Priority $(cat deps/nice)."; deps/bin/python -I check.py']
    "#;
    let opening = (with_spares(1, policy).file("src/shop/__init__.py", "PRICE = 7\n"))
        .file("check.py", "import shop\nassert shop.PRICE == 7, f'It costs {shop.PRICE}.'\n");
    let edits = ["PRICE = 8\n", "PRICE = 3 + 4\n"];
    let told = breaks_verify(opening, "src/shop/__init__.py", edits).await;
    assert_has(&told, &["Priority 19.", "It costs 8."]);
}

#[tokio::test]
async fn a_breaking_change_fails_with_a_client_generated_from_a_file_that_nothing_names() {
    let policy = "setup = ['sh generate.sh']\nverify = ['. deps/client.sh && get_email']";
    let generate = "mkdir -p deps\nsed 's/.*/get_&() { :; }/' api/* > deps/client.sh\n";
    let opening = with_spares(1, policy).file("generate.sh", generate).file("api/user", "email\n");
    let told = breaks_verify(opening, "api/user", ["mail\n", "mail\nemail\n"]).await;
    assert_has(&told, &["get_email", "not found"]);
}

#[tokio::test]
async fn an_outsider_never_gets_a_spare_that_has_seen_a_secret() {
    let policy = "setup = ['mkdir deps; echo \"Key of ${#REGISTRY}.\" > deps/key']";
    let shop = (with_spares(1, policy).env("REGISTRY", "registry-token"))
        .setting_in("repos", "secrets = { setup = [\"REGISTRY\"] }")
        .open()
        .await;
    expect_spares(&shop, 1).await;
    let spares = ready(&shelves(&shop));
    assert_eq!(fs::read_to_string(spares[0].join("deps/key")).unwrap(), "Key of 14.\n");

    shop.cast.next(Role::Review, Act::new().run("cat deps/key").say("\nAPPROVE"));
    shop.repo.set_permission("rita", Permission::Read);
    shop.repo.push("rita", "rita", "Try", &[("rita.txt", "One.\n")]).unwrap();
    let pull = shop.propose_as("rita", "inside", "rita");
    shop.expect_comment(&pull, "May Bellows run").await;
    shop.comment(&pull, "/bellows review");

    shop.expect_comment(&pull, "Key of 0.").await;
    assert_eq!(ready(&shelves(&shop)), spares);
    shop.close().await;
}

#[tokio::test]
async fn a_local_run_prepares_its_judges_checkouts_while_the_builder_works() {
    let policy = format!("setup = [{INSTALL:?}]\nverify = ['[ $(cat deps/nice) = 19 ]']");
    let shop = with_spares(2, &policy).furnish().await;
    let (repo, build) = (shop.checkout(), shop.cast.hold(Role::Build));
    shop.cast.next(Role::Review, reports_and_approves());
    let slices = shop.home().join("data/local/work/slices");
    let shelves = || entries(&slices).iter().map(|slice| slice.join("spares")).collect::<Vec<_>>();

    let mut run = shop.bellows();
    let builder = async {
        shop.until("spares", async || ready(&shelves()).len() == 2).await;
        drop(build);
    };
    let ((code, said), ()) =
        tokio::join!(shop.finish(run.args(["run", "BRIEF.md"]).current_dir(&repo)), builder);

    assert_eq!((code, shop.cast.count(Role::Fix)), (0, 0), "{said}");
    assert_eq!(entries(&slices), [] as [PathBuf; 0]);
}
