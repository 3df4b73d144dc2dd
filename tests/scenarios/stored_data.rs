//! What is kept, for how long, and which versions can read it.

use std::fs;
use std::path::PathBuf;

use crate::support::{BRIEF, Role, Shop, assert_has, entries, in_sources};

fn fixtures() -> PathBuf {
    in_sources("tests/databases")
}

/// Dumps a database with one slice deployed and another in its build. The stand-ins make ids
/// afresh each time, so the two that the second slice needs become placeholders.
async fn write_fixture(name: &str) {
    let mut shop = Shop::open().await;
    shop.ship(&shop.detail(BRIEF)).await;
    let _held = shop.cast.hold(Role::Build);
    let ticket = shop.detail(BRIEF);
    shop.expect_turn(Role::Build, 2).await;
    shop.expect_state(&ticket, "In Progress").await;
    shop.kill_daemon().await;

    let mut dump = tokio::process::Command::new("pg_dump");
    dump.args(["--inserts", "--no-owner", "--no-privileges", "--exclude-table-data=deliveries"]);
    let dump = dump.arg(shop.database_url()).output().await.unwrap();
    assert!(dump.status.success(), "{dump:?}");
    let sql = String::from_utf8(dump.stdout).unwrap();
    let statements = sql.lines().filter(|line| !line.is_empty() && !line.starts_with(['-', '\\']));
    let sql: String = statements.flat_map(|line| [line, "\n"]).collect();
    let base = shop.repo.snapshot().branches["main"].clone();
    let sql = sql.replace(&shop.issue(&ticket).id.to_string(), "{issue}").replace(&base, "{base}");
    fs::write(fixtures().join(format!("{name}.sql")), sql).unwrap();
}

/// `BELLOWS_WRITE_FIXTURE=NAME` first adds or renews `tests/databases/NAME.sql`.
#[tokio::test]
async fn a_database_of_each_earlier_schema_opens_and_its_slice_is_finished() {
    if let Ok(name) = std::env::var("BELLOWS_WRITE_FIXTURE") {
        write_fixture(&name).await;
    }
    let fixtures = entries(fixtures());
    assert!(!fixtures.is_empty());
    for fixture in fixtures {
        let opening = Shop::with().empty_database();
        let mut shop = opening.setting_in("limits", "takeover_after = \"5s\"").furnish().await;
        shop.file_issue("Deployed long ago", BRIEF);
        let ticket = shop.file_issue("Add a note", BRIEF);
        shop.move_issue(&ticket, "In Progress");
        let sql = (fs::read_to_string(fixture).unwrap())
            .replace("{issue}", &shop.issue(&ticket).id.to_string())
            .replace("{base}", &shop.repo.snapshot().branches["main"]);
        shop.sql(&sql).await;
        shop.start_daemon().await;
        shop.ship(&ticket).await;
        assert_eq!((shop.stored_slices().await.len(), shop.slices().await.len()), (2, 2));
        shop.close().await;
    }
}

#[tokio::test]
async fn old_data_goes_while_evidence_and_history_stay_and_a_newer_database_is_refused() {
    let mut shop = Shop::open().await;
    let (done, waiting) = (shop.detail(BRIEF), shop.detail(BRIEF));
    shop.ship(&done).await;
    shop.expect_state(&waiting, "Ready to Deploy").await;
    shop.settle().await;
    shop.stop_daemon().await;
    let rows = async |shop: &Shop, from: &str| shop.sql(&format!("select from {from}")).await;
    let of =
        |table, is| format!("{table} join slices on slices.id = slice_id where {is} slices.ended");
    let (logs, history) = ("run_logs join runs on runs.id = run_id", rows(&shop, "history").await);
    assert!(rows(&shop, &of(logs, "")).await > 0 && rows(&shop, "deliveries").await > 0);

    let keep_nothing = "keep_deliveries = \"0s\"\nkeep_logs = \"0s\"\nkeep_worktrees = \"0s\"";
    shop.change_setting("[limits]", &format!("[limits]\n{keep_nothing}\ntakeover_after = \"5s\""));
    shop.start_daemon().await;
    shop.until("old data to go", async || {
        rows(&shop, &of("bundles", "")).await == 0
            && entries(shop.home().join("data/work/slices")).is_empty()
    })
    .await;
    assert_eq!((rows(&shop, &of(logs, "")).await, rows(&shop, "deliveries").await), (0, 0));
    assert!(rows(&shop, &of(logs, "not")).await > 0 && rows(&shop, "history").await >= history);
    assert!(shop.stored_slices().await.iter().all(|slice| !slice.evidence.is_empty()));
    shop.stop_daemon().await;

    shop.sql("insert into _sqlx_migrations values (9999, 'later', now(), true, '', 0)").await;
    let refused = shop.bellows().arg("serve").output().await.unwrap();
    assert_has(&String::from_utf8_lossy(&refused.stderr), &["a newer Bellows", "9999"]);
    assert_eq!(refused.status.code(), Some(1));
    shop.close().await;
}
