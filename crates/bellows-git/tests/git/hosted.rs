//! Submodules and large files over HTTP, from the stand-in GitHub, which asks for the token.

use std::assert_matches;
use std::time::Duration;

use bellows_core::ids::{Branch, Sha};
use bellows_core::outside::ServiceError;
use bellows_git::{GitError, Push, Remote};
use bellows_sim::github::{Fault, GitHub, OWNER, Repo, TOKEN};

use crate::submodules::link;
use crate::world::{World, read};

const RULES: (&str, &str) = (".gitattributes", "*.bin filter=lfs -text\n");

fn remote(github: &GitHub, name: &str) -> Remote {
    Remote { url: format!("{}/{name}.git", github.api_url()), token: Some(TOKEN.into()) }
}

fn stored(repo: &Repo) -> Vec<Vec<u8>> {
    repo.snapshot().lfs.values().map(|content| content.to_vec()).collect()
}

#[tokio::test]
async fn a_private_submodule_named_by_ssh_is_filled_with_its_large_files() {
    let world = World::new(&[]).await;
    let github = GitHub::start(world.path("github")).await.unwrap();
    let pointer = github.create_repo("acme/app", &[]).unwrap().store_lfs(b"large");
    let lib = github.create_repo("acme/lib", &[RULES, ("a.bin", &pointer)]).unwrap();
    let commit: Sha = lib.snapshot().branches["main"].parse().unwrap();
    link(&world.origin, "git@127.0.0.1:acme/lib.git", &commit);
    let base = world.fetch().await;
    let work = world.mirror.checkout(world.path("work"), &base).await.unwrap();

    let error = work.hydrate(&remote(&github, "acme/app"), &base).await.unwrap_err();
    assert!(error.to_string().contains("does not exist on the server"), "{error}");
    lib.store_lfs(b"large");
    work.hydrate(&remote(&github, "acme/app"), &base).await.unwrap();
    assert_eq!(read(&work, "lib/a.bin").unwrap(), "large");
}

#[tokio::test]
async fn a_branch_moves_only_after_its_large_files_are_uploaded() {
    let mut world = World::new(&[]).await;
    let github = GitHub::start(world.path("github")).await.unwrap();
    let repo = github.create_repo("acme/app", &[RULES]).unwrap();
    let (remote, branch) = (remote(&github, "acme/app"), Branch::new("work"));
    world.base = world.mirror.fetch(&remote, &Branch::new("main")).await.unwrap().unwrap();
    let commit = world.build(&world.workspace().await, &[("a.bin", "new"), ("b.bin", "new")]).await;

    github.fail_next(1, "POST", "/objects/batch", Fault::BeforeWrite);
    assert!(world.mirror.push(&remote, &branch, &commit, None).await.is_err());
    assert!(!repo.snapshot().branches.contains_key("work"));
    for _ in 0..2 {
        assert_eq!(world.mirror.push(&remote, &branch, &commit, None).await, Ok(Push::Done));
    }
    assert_eq!(stored(&repo), [b"new"]);
    assert_eq!(repo.file("work", "a.bin"), Some(repo.store_lfs(b"new")));
}

#[tokio::test]
async fn a_branch_is_fetched_only_once_it_has_moved() {
    let world = World::new(&[]).await;
    let github = GitHub::start(world.path("github")).await.unwrap();
    let repo = github.create_repo("acme/app", &[RULES]).unwrap();
    let (remote, main) = (remote(&github, "acme/app"), Branch::new("main"));
    let first = world.mirror.fetch(&remote, &main).await.unwrap();

    // Every fetch begins with this request.
    github.fail_next(1, "GET", "/info/refs", Fault::BeforeWrite);
    assert_eq!(world.mirror.fetch(&remote, &main).await, Ok(first));
    let second = repo.push(OWNER, "main", "Move on", &[("a.txt", "a")]).unwrap();
    assert!(world.mirror.fetch(&remote, &main).await.is_err());
    assert_eq!(world.mirror.fetch(&remote, &main).await, Ok(second.parse().ok()));
}

#[tokio::test]
async fn a_rate_limit_that_ends_at_once_is_still_no_refusal() {
    let world = World::new(&[]).await;
    let github = GitHub::start(world.path("github")).await.unwrap();
    github.create_repo("acme/app", &[]).unwrap();
    let (remote, branch) = (remote(&github, "acme/app"), Branch::new("work"));
    let limit = || github.fail_next(1, "GET", "/info/refs", Fault::RateLimit(Duration::ZERO));

    limit();
    let fetched = world.mirror.fetch(&remote, &branch).await.unwrap_err();
    limit();
    let pushed = world.mirror.push(&remote, &branch, &world.base, None).await.unwrap_err();
    for error in [fetched, pushed] {
        assert_matches!(error, GitError::Remote(ServiceError::Unavailable { .. }));
    }
}
