use std::assert_matches;
use std::fs;
use std::os::unix::fs::{MetadataExt, lchown};
use std::path::Path;

use bellows_core::ids::Branch;
use bellows_core::outside::ServiceError;
use bellows_git::{GitError, Local, Mirror, Push};

use crate::world::{World, commit_in, git, write};

#[tokio::test]
async fn a_fetch_follows_a_forced_update_and_tells_a_missing_branch_from_a_missing_remote() {
    let world = World::new(&[]).await;
    let fetch = async |name| world.mirror.fetch(&world.remote(), &Branch::new(name)).await;
    git(&world.origin, &["commit", "-q", "--amend", "--allow-empty", "-m", "Rewritten"]);
    assert_eq!(world.fetch().await.as_str(), git(&world.origin, &["rev-parse", "HEAD"]));
    assert_eq!(fetch("absent").await, Ok(None));
    for bad in ["*", "main:refs/bellows/x", "a..b", ""] {
        assert!(fetch(bad).await.unwrap_err().to_string().contains("not a branch name"));
    }
    fs::remove_dir_all(&world.origin).unwrap();
    assert_matches!(fetch("main").await, Err(GitError::Remote(ServiceError::Refused(_))));
}

#[tokio::test]
async fn a_push_holds_a_lease_and_is_safe_to_repeat() {
    let world = World::new(&[]).await;
    let work = world.workspace().await;
    let first = world.build(&work, &[("a", "1")]).await;
    let second = world.build(&work, &[("a", "2")]).await;
    let (remote, branch) = (world.remote(), Branch::new("ALD-1"));
    let push = async |commit, expected| world.mirror.push(&remote, &branch, commit, expected).await;

    assert_eq!(push(&first, Some(&world.base)).await, Ok(Push::Moved(None)));
    assert_eq!(push(&first, None).await, Ok(Push::Done));
    assert_eq!(push(&first, None).await, Ok(Push::Done));
    assert_eq!(push(&second, None).await, Ok(Push::Moved(Some(first.clone()))));
    assert_eq!(push(&second, Some(&first)).await, Ok(Push::Done));
    assert_eq!(git(&world.origin, &["rev-parse", "ALD-1"]), second.as_str());
}

#[tokio::test]
async fn delivery_runs_no_hook_and_never_moves_a_checked_out_branch() {
    let world = World::new(&[("a", "a")]).await;
    let built = world.build(&world.workspace().await, &[("a", "built")]).await;
    let origin = &world.origin;
    git(origin, &["worktree", "add", "-q", "-b", "linked", "../linked"]);
    git(origin, &["config", "receive.denyCurrentBranch", "updateInstead"]);
    write(origin, &[("draft", "the user's")]);
    for hook in ["pre-receive", "update", "post-receive", "reference-transaction"] {
        world.tripwire(&origin.join(".git/hooks").join(hook));
    }
    let deliver = async |name, expected| {
        world.mirror.deliver(origin, &Branch::new(name), &built, expected).await
    };

    assert_eq!(deliver("new", None).await, Ok(Push::Done));
    for checked_out in ["main", "linked"] {
        let error = deliver(checked_out, Some(&world.base)).await.unwrap_err().to_string();
        assert!(error.contains("switch to another branch"), "{error}");
    }
    assert_eq!(git(origin, &["status", "--short"]), "?? draft");
    assert!(!world.tripped());
}

#[tokio::test]
async fn discovery_says_what_is_missing() {
    let world = World::new(&[("src/a", "a")]).await;
    let local = Local::discover(world.origin.join("src")).await.unwrap();
    let root = world.origin.canonicalize().unwrap();
    assert_eq!(local, Local { root, branch: Some(Branch::new("main")), head: world.base.clone() });

    let plain = world.path("plain");
    fs::create_dir(&plain).unwrap();
    let error = async || Local::discover(&plain).await.unwrap_err().to_string();
    assert!(error().await.contains("is not in a git repository"));
    git(&plain, &["init", "-q"]);
    assert!(error().await.contains("has no commit yet"));
}

#[tokio::test]
async fn a_shallow_detached_repository_of_another_user_serves_from_fetch_to_delivery() {
    let mut world = World::new(&[("a", "1")]).await;
    commit_in(&world.origin, &[("a", "2")]);
    let url = format!("file://{}", world.origin.display());
    git(&world.path(""), &["clone", "-q", "--depth=1", &url, "shallow"]);
    let shallow = world.path("shallow");
    git(&shallow, &["checkout", "-q", "--detach"]);
    let head = commit_in(&shallow, &[("a", "3")]);
    if rustix::process::geteuid().is_root() {
        for entry in walkdir::WalkDir::new(&shallow) {
            lchown(entry.unwrap().path(), Some(65534), Some(65534)).unwrap();
        }
    }

    let local = Local::discover(&shallow).await.unwrap();
    assert_eq!((&local.branch, &local.head), (&None, &head));
    world.mirror = Mirror::open(world.path("second.git")).await.unwrap();
    world.base = world.mirror.fetch_head(&local).await.unwrap();
    let work = world.workspace().await;
    let built = world.build(&work, &[("a", "4")]).await;
    assert_eq!(git(work.path(), &["rev-list", "--count", "HEAD"]), "3");
    let delivered = world.mirror.deliver(&shallow, &Branch::new("a/b"), &built, None).await;
    assert_eq!(delivered, Ok(Push::Done));
    assert_eq!(git(&shallow, &["show", "a/b:a"]), "4");

    let owner = |path: &Path| path.symlink_metadata().unwrap().uid();
    for entry in walkdir::WalkDir::new(&shallow) {
        let path = entry.unwrap().into_path();
        assert_eq!(owner(&path), owner(&shallow), "{path:?} must stay its owner's to write");
    }
}
