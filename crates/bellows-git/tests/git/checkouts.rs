use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::PathBuf;

use bellows_core::ids::Branch;
use bellows_git::{CommitRequest, Mirror};
use tokio::task::JoinSet;

use crate::world::{World, commit_in, git, read, write};

const PROJECT: &[(&str, &str)] = &[("a.txt", "a\n"), (".gitignore", "cache/\n")];

fn own_metadata(world: &World) -> PathBuf {
    let all = fs::read_dir(world.path("mirror.git/checkouts")).unwrap();
    all.map(|entry| entry.unwrap().path()).find(|path| path.extension().is_none()).unwrap()
}

#[tokio::test]
async fn a_checkout_replaces_whatever_was_there_and_follows_no_link() {
    let world = World::new(PROJECT).await;
    let dir = world.path("judge");
    write(&dir, &[("cache/closed/old", "old"), ("a.txt", "edited")]);
    fs::set_permissions(dir.join("cache/closed"), Permissions::from_mode(0o500)).unwrap();
    let checkout = world.mirror.checkout(&dir, &world.base).await.unwrap();
    assert_eq!(read(&checkout, "a.txt").unwrap(), "a\n");
    assert!(!dir.join("cache").exists());

    world.mirror.remove_checkout(&dir).await.unwrap();
    assert!(!dir.exists());
    assert_eq!(fs::read_dir(world.path("mirror.git/checkouts")).unwrap().count(), 0);

    write(&world.path("other"), &[("precious", "")]);
    symlink(world.path("other"), &dir).unwrap();
    world.mirror.checkout(&dir, &world.base).await.unwrap();
    assert!(!dir.is_symlink() && world.path("other/precious").exists());
}

#[tokio::test]
async fn an_agents_git_works_from_the_readable_folders_alone() {
    let world = World::new(PROJECT).await;
    let work = world.workspace().await;
    let built = world.build(&work, &[("b.txt", "b\n")]).await;
    write(work.path(), &[("a.txt", "edited\n")]);

    let readable = work.readable();
    for folder in ["mirror.git/checkouts", "mirror.git"] {
        let entries: Vec<_> = fs::read_dir(world.path(folder)).unwrap().flatten().collect();
        for entry in entries {
            let path = entry.path().canonicalize().unwrap();
            if !readable.iter().any(|shown| shown.starts_with(&path)) {
                fs::rename(&path, world.path("hidden-").with_extension(entry.file_name())).unwrap();
            }
        }
    }
    assert_eq!(git(work.path(), &["status", "--short"]), " M a.txt");
    assert_eq!(git(work.path(), &["log", "--format=%H"]), format!("{built}\n{}", world.base));
    assert!(git(work.path(), &["diff", world.base.as_str()]).contains("+edited"));
}

#[tokio::test]
async fn a_workspace_is_adopted_with_its_work_and_moved_with_its_ignored_files() {
    let world = World::new(PROJECT).await;
    let dir = world.path("work");
    let (work, fresh) = world.mirror.workspace(&dir, &world.base).await.unwrap();
    assert!(fresh);
    write(&dir, &[("a.txt", "half"), ("new.txt", "new"), ("cache/x", "x")]);

    let reopened = Mirror::open(world.path("mirror.git")).await.unwrap();
    assert!(!reopened.workspace(&dir, &world.base).await.unwrap().1);
    assert_eq!(read(&work, "a.txt").unwrap(), "half");
    assert_eq!(work.untracked_files().await.unwrap(), ["new.txt"]);

    let next = world.advance(&[("b.txt", "b\n")]).await;
    assert!(!reopened.workspace(&dir, &next).await.unwrap().1);
    assert_eq!(git(&dir, &["status", "--short", "--ignored"]), "!! cache/");
    assert_eq!(git(&dir, &["rev-parse", "HEAD"]), next.as_str());
}

#[tokio::test]
async fn a_deleted_or_broken_workspace_is_rebuilt_and_others_are_unaffected() {
    let world = World::new(PROJECT).await;
    let work = world.workspace().await;
    let own = own_metadata(&world);
    let (other, _) = world.mirror.workspace(world.path("other"), &world.base).await.unwrap();
    write(other.path(), &[("a.txt", "mine")]);

    let accidents: [&dyn Fn(); 4] = [
        &|| fs::remove_dir_all(work.path()).unwrap(),
        &|| fs::remove_dir_all(&own).unwrap(),
        &|| fs::write(own.join("index"), "torn").unwrap(),
        &|| fs::write(own.join("HEAD"), "").unwrap(),
    ];
    for accident in accidents {
        accident();
        assert!(world.mirror.workspace(work.path(), &world.base).await.unwrap().1);
        assert_eq!(world.build(&work, &[]).await, world.base);
    }
    assert_eq!(other.changed_tracked_files().await.unwrap(), ["a.txt"]);
}

#[tokio::test]
async fn a_foreign_folder_is_set_aside_even_where_a_workspace_once_was() {
    let world = World::new(PROJECT).await;
    let dir = world.path("work");
    for round in ["1", "2"] {
        write(&dir, &[("notes.txt", round)]);
        let (work, fresh) = world.mirror.workspace(&dir, &world.base).await.unwrap();
        assert!(fresh && read(&work, "notes.txt").is_none());
        let aside = world.path(&format!("work.aside-{round}/notes.txt"));
        assert_eq!(fs::read_to_string(aside).unwrap(), round);
        fs::remove_dir_all(&dir).unwrap();
    }
}

#[tokio::test]
async fn a_judges_edit_shows_however_it_used_git_and_a_move_undoes_it() {
    let world = World::new(&[("a", "a"), ("b", "b"), ("c", "c"), (".gitignore", "cache/")]).await;
    let judge = world.mirror.checkout(world.path("judge"), &world.base).await.unwrap();
    git(judge.path(), &["update-index", "--assume-unchanged", "a"]);
    fs::remove_file(judge.path().join("b")).unwrap();
    commit_in(judge.path(), &[("a", "A"), ("c", "c"), ("new/d", "d"), ("cache/x", "x")]);
    assert_eq!(judge.changed_tracked_files().await.unwrap(), ["a", "b"]);

    fs::set_permissions(judge.path().join("new"), Permissions::from_mode(0o500)).unwrap();
    world.mirror.workspace(judge.path(), &world.advance(&[]).await).await.unwrap();
    assert_eq!(git(judge.path(), &["status", "--short", "--ignored"]), "!! cache/");
    assert_eq!(read(&judge, "a").unwrap(), "a");
}

#[tokio::test]
async fn an_overlay_writes_only_the_named_files() {
    let world = World::new(PROJECT).await;
    let head = world.advance(&[("a.txt", "new"), ("t/[a].js", "test"), ("t/a.js", "other")]).await;
    let base = world.mirror.checkout(world.path("base"), &world.base).await.unwrap();
    base.overlay(&head, &[]).await.unwrap();
    base.overlay(&head, &["t/[a].js".into(), "deleted.js".into()]).await.unwrap();
    assert_eq!(read(&base, "t/[a].js").unwrap(), "test");
    assert_eq!((read(&base, "a.txt").unwrap().as_str(), read(&base, "t/a.js")), ("a\n", None));
}

#[tokio::test]
async fn locks_left_by_a_killed_git_are_recovered() {
    let world = World::new(PROJECT).await;
    let work = world.workspace().await;
    world.build(&work, &[("a.txt", "first")]).await;
    let litter = || {
        let locks = ["config.lock", "packed-refs.lock", "refs/bellows/slice/head.lock"];
        write(&world.path("mirror.git"), &locks.map(|lock| (lock, "")));
        write(&own_metadata(&world), &[("index.lock", "")]);
    };
    litter();
    Mirror::open(world.path("mirror.git")).await.unwrap();
    litter();
    let second = world.build(&work, &[("a.txt", "second")]).await;
    assert_eq!(world.file(&second, "a.txt").await, "second");
    litter();
    world.mirror.forget("slice").await.unwrap();
}

#[tokio::test]
async fn sixteen_slices_start_at_once_in_one_repository() {
    let world = World::new(PROJECT).await;
    let moved = commit_in(&world.origin, &[("b.txt", "b")]);
    let mut slices = JoinSet::new();
    for number in 0..16 {
        let name = format!("slice-{number}");
        let (mirror, dir, remote) = (world.path("new.git"), world.path(&name), world.remote());
        slices.spawn(async move {
            let mirror = Mirror::open(mirror).await.unwrap();
            let main = Branch::new("main");
            let base = mirror.fetch(&remote, &main).await.unwrap().unwrap();
            let (work, _) = mirror.workspace(dir, &base).await.unwrap();
            write(work.path(), &[(&name, "work")]);
            let request = CommitRequest {
                parent: &base,
                also_parent: None,
                attributes_from: &base,
                message: &name,
                author_name: "ember",
                keep: &name,
                leave_out: &[],
            };
            let built = work.commit(request).await.unwrap();
            let files = mirror.diff(&base, &built).await.unwrap().files;
            assert_eq!(files.iter().map(|file| &file.path).collect::<Vec<_>>(), [&name]);
            base
        });
    }
    assert_eq!(slices.join_all().await, vec![moved; 16]);
}
