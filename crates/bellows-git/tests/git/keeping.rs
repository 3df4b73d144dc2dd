//! What is kept, carried elsewhere, and thrown away.

use std::assert_matches;
use std::fs::{self, File};
use std::path::Path;
use std::time::{Duration, SystemTime};

use bellows_core::ids::{Branch, PullNumber};
use bellows_git::{GitError, MAX_BUNDLE_BYTES, Mirror};

use crate::world::{World, commit_in, git, pointer, write};

/// Makes every file in a folder fifteen days old.
pub fn age(folder: &Path) {
    let then = SystemTime::now() - Duration::from_hours(15 * 24);
    for entry in walkdir::WalkDir::new(folder) {
        File::open(entry.unwrap().path()).unwrap().set_modified(then).unwrap();
    }
}

#[tokio::test]
async fn a_pull_requests_head_is_fetched_without_a_branch() {
    let world = World::new(&[]).await;
    git(&world.origin, &["switch", "-q", "--detach"]);
    let head = commit_in(&world.origin, &[("fork", "1")]);
    git(&world.origin, &["update-ref", "refs/pull/7/head", "HEAD"]);
    let (mirror, remote) = (&world.mirror, world.remote());
    assert!(!mirror.has(&head).await);
    assert_eq!(mirror.fetch_pull(&remote, PullNumber(7)).await, Ok(Some(head.clone())));
    assert!(mirror.has(&head).await);
    assert_eq!(mirror.fetch_pull(&remote, PullNumber(8)).await, Ok(None));
}

#[tokio::test]
async fn a_bundle_restores_a_commit_where_its_base_is_and_nowhere_else() {
    let world = World::new(&[("old", "1")]).await;
    let commit = world.build(&world.workspace().await, &[("new", "2")]).await;
    let bundle = world.mirror.bundle(&commit, &[&world.base]).await.unwrap();

    let other = Mirror::open(world.path("other.git")).await.unwrap();
    assert!(other.unbundle(&bundle, "kept").await.is_err());
    other.fetch(&world.remote(), &Branch::new("main")).await.unwrap();
    let mut flipped = bundle.clone();
    flipped[bundle.len() - 30] ^= 1;
    for damaged in [&[][..], &bundle[..bundle.len() - 1], &[0xff; 9], &flipped] {
        let error = other.unbundle(damaged, "kept").await.unwrap_err();
        assert!(error.to_string().contains("damaged"), "{error}");
    }
    assert!(!other.has(&commit).await);
    let empty = world.mirror.bundle(&world.base, &[&world.base]).await.unwrap();
    assert_eq!(other.unbundle(&empty, "kept").await, Ok(world.base.clone()));
    for _ in 0..2 {
        assert_eq!(other.unbundle(&bundle, "kept").await, Ok(commit.clone()));
    }
    git(&world.path("other.git"), &["fsck", "--no-dangling"]);
    assert_eq!(git(&world.path("other.git"), &["show", "refs/bellows/kept:new"]), "2");
}

#[tokio::test]
async fn a_bundle_past_the_limit_is_refused() {
    let world = World::new(&[]).await;
    // Put straight into the store, since hashing that much is slow.
    let oid = "0".repeat(64);
    let stored = format!("mirror.git/lfs/objects/00/00/{oid}");
    write(&world.path(""), &[(&stored, "")]);
    File::create(world.path(&stored)).unwrap().set_len(MAX_BUNDLE_BYTES as u64).unwrap();
    let commit = world.advance(&[("a.bin", &pointer(&oid, MAX_BUNDLE_BYTES))]).await;
    let bundle = world.mirror.bundle(&commit, &[&world.base]).await;
    assert_matches!(bundle, Err(GitError::TooLarge(why)) if why.contains("64 MiB"));
}

#[tokio::test]
async fn tidying_prunes_only_what_is_both_old_and_unkept() {
    let world = World::new(&[]).await;
    let work = world.workspace().await;
    let replaced = world.build(&work, &[("a", "1")]).await;
    let kept = world.build(&work, &[("a", "2")]).await;
    age(&world.path("mirror.git/objects"));
    assert!(world.mirror.has(&replaced).await);
    let young = world.mirror.recommit(&kept, &kept, (&kept, None), "brief").await.unwrap();
    world.mirror.forget("brief").await.unwrap();

    world.mirror.tidy().await.unwrap();
    for (commit, stays) in [(&replaced, false), (&kept, true), (&young, true)] {
        assert_eq!(world.mirror.has(commit).await, stays);
    }
    assert_eq!(git(work.path(), &["status", "--short"]), "");
}

#[tokio::test]
async fn a_commit_that_is_lost_and_fetched_again_is_seen_as_it_is_each_time() {
    for is_packed in [false, true] {
        let world = World::new(&[("policy", "strict"), ("other", "")]).await;
        let (mirror, base) = (&world.mirror, &world.base);
        if is_packed {
            mirror.tidy().await.unwrap();
        }
        assert!(mirror.has(base).await);
        world.file(base, "other").await;

        // As another process would, which this one does not hear of.
        fs::remove_dir_all(world.path("mirror.git")).unwrap();
        Mirror::open(world.path("mirror.git")).await.unwrap();
        assert!(!mirror.has(base).await);
        assert!(mirror.read(base, &["policy".into()]).await.is_err());

        world.fetch().await;
        assert!(mirror.has(base).await);
        assert_eq!(world.file(base, "policy").await, "strict");
    }
}

#[tokio::test]
async fn what_was_set_aside_goes_with_its_checkout() {
    let world = World::new(&[]).await;
    let root = world.path("");
    write(&root, &[("work/left", ""), ("work.aside-notes/a", ""), ("work2.aside-1/a", "")]);
    let work = world.workspace().await;
    assert!(world.path("work.aside-1/left").exists());
    world.mirror.remove_checkout(work.path()).await.unwrap();
    let mut left: Vec<_> = fs::read_dir(root).unwrap().map(|it| it.unwrap().file_name()).collect();
    left.sort();
    assert_eq!(left, ["mirror.git", "the origin", "work.aside-notes", "work2.aside-1"]);
}
