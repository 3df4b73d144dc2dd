//! Large files. The real `git-lfs` makes the repositories, and judges what Bellows gives them.

use std::fs;
use std::os::unix::fs::symlink;

use bellows_core::ids::{Branch, Sha};
use bellows_git::{Checkout, CommitRequest, Mirror, Push};

use crate::world::{World, git, read, write};

const RULES: (&str, &str) = ("art/.gitattributes", "*.bin filter=lfs diff=lfs merge=lfs -text\n");
const POINTER: &str = "version https://git-lfs.github.com/spec/v1\n";

async fn world() -> World {
    let mut world = World::new(&[]).await;
    git(&world.origin, &["lfs", "install", "--local"]);
    let files = [RULES, ("art/a.bin", "first"), ("art/b.bin", "second"), ("plain.bin", "plain")];
    world.base = world.advance(&files).await;
    assert!(world.file(&world.base, "art/a.bin").await.starts_with(POINTER));
    world
}

async fn hydrated(world: &World) -> Checkout {
    let work = world.workspace().await;
    let (task, remote, base) = (work.clone(), world.remote(), world.base.clone());
    tokio::spawn(async move { task.hydrate(&remote, &base).await }).await.unwrap().unwrap();
    work
}

async fn deliver(world: &World, mirror: &Mirror, commit: &Sha) {
    let pushed = mirror.deliver(&world.origin, &Branch::new("work"), commit, None).await;
    assert_eq!(pushed, Ok(Push::Done));
    git(&world.origin, &["switch", "-q", "work"]);
    git(&world.origin, &["lfs", "fsck"]);
}

#[tokio::test]
async fn large_files_have_their_content_and_count_as_unchanged_until_edited() {
    let world = world().await;
    let work = hydrated(&world).await;
    assert_eq!(read(&work, "art/a.bin").unwrap(), "first");
    assert_eq!(git(work.path(), &["status", "--short"]), "");
    assert!(work.changed_tracked_files().await.unwrap().is_empty());
    assert_eq!(world.build(&work, &[]).await, world.base);

    write(work.path(), &[("art/a.bin", "FIRST")]);
    hydrated(&world).await;
    assert_eq!(work.changed_tracked_files().await.unwrap(), ["art/a.bin"]);
    world.mirror.workspace(work.path(), &world.advance(&[]).await).await.unwrap();
    assert_eq!(read(&work, "art/a.bin").unwrap(), "first");
    assert_eq!(read(&work, "art/b.bin").unwrap(), "second");
}

#[tokio::test]
async fn what_the_base_puts_under_lfs_is_committed_as_pointers_and_delivered_with_its_content() {
    let world = world().await;
    let work = hydrated(&world).await;
    symlink(world.origin.join("plain.bin"), work.path().join("art/link.bin")).unwrap();
    let files = [("art/a.bin", "edited"), ("art/new/c.bin", "new"), ("art/empty.bin", "")];
    let commit = world.build(&work, &files).await;
    assert!(world.file(&commit, "art/new/c.bin").await.starts_with(POINTER));
    assert!(git(work.path(), &["ls-tree", "HEAD", "art/link.bin"]).starts_with("120000"));
    assert!(work.changed_tracked_files().await.unwrap().is_empty());
    assert_eq!(git(work.path(), &["status", "--short"]), "");

    deliver(&world, &world.mirror, &commit).await;
    for (path, content) in files {
        assert_eq!(fs::read_to_string(world.origin.join(path)).unwrap(), content);
    }
}

#[tokio::test]
async fn a_change_cannot_hide_its_own_files_behind_lfs() {
    let world = world().await;
    let files = [(".gitattributes", "*.env filter=lfs\n"), ("keys.env", "KEY=1")];
    let commit = world.build(&hydrated(&world).await, &files).await;
    assert_eq!(world.file(&commit, "keys.env").await, "KEY=1");
}

#[tokio::test]
async fn a_merge_keeps_large_files_and_an_unresolved_conflict_in_one_stays_visible() {
    let world = world().await;
    let work = hydrated(&world).await;
    let ours = world.build(&work, &[("art/a.bin", "ours")]).await;
    let base = world.advance(&[("art/a.bin", "theirs!"), ("art/b.bin", "newer")]).await;
    assert_eq!(work.start_merge(&base).await.unwrap(), ["art/a.bin"]);
    work.hydrate(&world.remote(), &base).await.unwrap();
    assert_eq!(read(&work, "art/b.bin").unwrap(), "newer");

    let request = CommitRequest { parent: &ours, also_parent: Some(&base), ..world.request() };
    let merged = work.commit(request).await.unwrap();
    assert!(world.file(&merged, "art/a.bin").await.contains("<<<<<<<"));
    assert_eq!(world.file(&merged, "art/b.bin").await, world.file(&base, "art/b.bin").await);
}

#[tokio::test]
async fn a_bundle_carries_new_large_files_to_another_mirror() {
    let world = world().await;
    let commit = world.build(&hydrated(&world).await, &[("art/c.bin", "new")]).await;
    let bundle = world.mirror.bundle(&commit, &[&world.base]).await.unwrap();

    let other = Mirror::open(world.path("other.git")).await.unwrap();
    other.fetch(&world.remote(), &Branch::new("main")).await.unwrap();
    other.unbundle(&bundle, "slice/head").await.unwrap();
    deliver(&world, &other, &commit).await;
    assert_eq!(fs::read_to_string(world.origin.join("art/c.bin")).unwrap(), "new");
}

#[tokio::test]
async fn content_that_is_missing_or_damaged_is_an_error() {
    let world = world().await;
    let work = world.workspace().await;
    let objects = world.origin.join(".git/lfs/objects");
    for entry in walkdir::WalkDir::new(&objects).into_iter().flatten() {
        if entry.file_type().is_file() {
            let length = entry.metadata().unwrap().len() as usize;
            fs::write(entry.path(), "x".repeat(length)).unwrap();
        }
    }
    let error = work.hydrate(&world.remote(), &world.base).await.unwrap_err();
    assert!(error.to_string().contains("another hash"), "{error}");
    fs::remove_dir_all(objects).unwrap();
    let error = work.hydrate(&world.remote(), &world.base).await.unwrap_err();
    assert!(error.to_string().contains("git lfs fetch"), "{error}");
}

#[tokio::test]
async fn tidying_drops_old_content_unless_it_is_unpushed() {
    let world = world().await;
    let work = hydrated(&world).await;
    write(work.path(), &[("art/c.bin", "unpushed")]);
    work.commit(CommitRequest { keep: "a/deep/name", ..world.request() }).await.unwrap();
    let store = world.path("mirror.git/lfs");
    crate::keeping::age(&store);
    world.mirror.tidy().await.unwrap();
    let files = walkdir::WalkDir::new(store).into_iter().flatten();
    let left: Vec<_> = files.filter_map(|file| fs::read_to_string(file.path()).ok()).collect();
    assert_eq!(left, ["unpushed"]);
}
