//! What a command reads of a checkout, and moving the checkout afterwards.

use std::process::Command;

use bellows_core::policy::{PathChangeKind, Reads};
use bellows_git::Checkout;

use crate::world::{Files, World, read};

const FILES: Files = &[
    ("prepare.sh", "[ -f extra.sql ] || ls models"),
    ("models/user.txt", "name"),
    ("src/app.txt", "one"),
    ("src/linked.txt", "two"),
    ("src/copied.txt", "three"),
];

async fn reads_of(checkout: &Checkout, line: &str) -> Reads {
    let watch = checkout.watch_reads().await.unwrap();
    let ran = Command::new("sh").args(["-c", line]).current_dir(checkout.path()).output().unwrap();
    assert!(ran.status.success());
    watch.end().await.unwrap()
}

#[tokio::test]
async fn reading_listing_copying_and_linking_are_seen_and_git_sees_everything() {
    let world = World::new(FILES).await;
    let checkout = world.workspace().await;
    assert_eq!(reads_of(&checkout, "git rev-parse HEAD").await, Reads::Everything);

    let line = "sh prepare.sh && ln src/linked.txt src/link && cp src/copied.txt copy";
    let Reads::Only { paths, words } = reads_of(&checkout, line).await else {
        return println!("skipped: this file system keeps no record of reads");
    };
    assert_eq!(Vec::from_iter(paths), ["models", "prepare.sh", "src/copied.txt", "src/linked.txt"]);
    assert!(words.contains("extra.sql"));
    assert!(checkout.changed_tracked_files().await.unwrap().is_empty());
}

#[tokio::test]
async fn a_moved_checkout_has_the_new_commit_and_keeps_what_setup_made() {
    let world = World::new(FILES).await;
    let checkout = world.workspace().await;
    reads_of(&checkout, "echo made > made.txt").await;
    std::fs::remove_dir_all(world.origin.join("models")).unwrap();
    std::os::unix::fs::symlink("src", world.origin.join("link")).unwrap();
    let next = world.advance(&[("src/app.txt", "uno"), ("docs/new.txt", "new")]).await;

    let changes = world.mirror.changed_paths(&world.base, &next).await.unwrap();
    let changes: Vec<_> = changes.iter().map(|it| (it.path.as_str(), it.kind)).collect();
    use PathChangeKind::{Added, Edited, Redirected, Removed};
    let expected = [
        ("docs", Added),
        ("docs/new.txt", Added),
        ("link", Redirected),
        ("models", Removed),
        ("models/user.txt", Removed),
        ("src/app.txt", Edited),
    ];
    assert_eq!(changes, expected);

    checkout.move_to(&next).await.unwrap();
    let files = ["src/app.txt", "models/user.txt", "made.txt"].map(|path| read(&checkout, path));
    assert_eq!(files, [Some("uno".into()), None, Some("made\n".into())]);
    assert!(checkout.changed_tracked_files().await.unwrap().is_empty());
    assert!(world.mirror.has(&next).await);
    assert!(!world.mirror.has(&"1".repeat(40).parse().unwrap()).await);
}
