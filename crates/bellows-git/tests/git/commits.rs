use std::fs;
use std::os::unix::fs::symlink;
use std::process::Command;

use bellows_core::ids::Branch;
use bellows_git::{CommitRequest, EntryKind, Merge};

use crate::world::{World, commit_in, git, read, write};

#[tokio::test]
async fn a_commit_has_bellows_own_identity_and_is_made_once() {
    let world = World::new(&[("a.txt", "a\n")]).await;
    let work = world.workspace().await;
    assert_eq!(world.build(&work, &[]).await, world.base);

    let built = world.build(&work, &[("b.txt", "b\n")]).await;
    let again = CommitRequest { message: "Other words", ..world.request() };
    assert_eq!(work.commit(again).await.unwrap(), built);
    let log = git(work.path(), &["log", "-1", "--format=%H %an %cn %s"]);
    assert_eq!(log, format!("{built} ember Bellows Build it"));
    assert_eq!(git(work.path(), &["status", "--short"]), "");

    fs::remove_file(work.path().join("b.txt")).unwrap();
    assert_eq!(world.build(&work, &[]).await, world.base);
}

#[tokio::test]
async fn the_operators_git_config_and_variables_change_nothing() {
    let world = World::new(&[]).await;
    let program = world.tripwire(&world.path("program"));
    let config = format!(
        "[commit]\ngpgsign=true\n[gpg]\nprogram={program}\n[user]\nname=\nuseConfigOnly=true\n"
    );
    write(&world.path("home"), &[(".gitconfig", &config), (".config/git/ignore", "*.txt")]);
    let run = Command::new(std::env::current_exe().unwrap())
        .args(["--exact", "commits::a_commit_has_bellows_own_identity_and_is_made_once"])
        .env("HOME", world.path("home"))
        .env("GIT_CONFIG_GLOBAL", world.path("home/.gitconfig"))
        .env("GIT_INDEX_FILE", world.path("tripped"))
        .env("GIT_COMMITTER_NAME", "Operator")
        .output()
        .unwrap();
    let report = String::from_utf8_lossy(&run.stdout);
    assert!(report.contains("ok. 1 passed") && !world.tripped(), "{report}");
}

#[tokio::test]
async fn a_key_removed_or_ignored_on_the_next_try_is_in_no_pushed_commit() {
    let world = World::new(&[("a.txt", "a\n")]).await;
    let work = world.workspace().await;
    let first = world.build(&work, &[("a.txt", "KEY"), (".env", "KEY")]).await;
    assert_eq!(world.file(&first, ".env").await, "KEY");
    let second = world.build(&work, &[("a.txt", "clean"), (".gitignore", ".env")]).await;

    world.mirror.push(&world.remote(), &Branch::new("b"), &second, None).await.unwrap();
    assert_eq!(world.mirror.commits(&world.base, &second).await.unwrap().len(), 1);
    assert!(!git(&world.origin, &["log", "--all", "-p"]).contains("KEY"));
}

#[tokio::test]
async fn nested_repositories_are_committed_as_plain_files_and_run_nothing() {
    let world = World::new(&[("was-a-file", "file")]).await;
    let work = world.workspace().await;
    let program = world.tripwire(&world.path("program"));
    fs::remove_file(work.path().join("was-a-file")).unwrap();
    for nested in ["vendor/lib/deeper", "vendor/lib", "was-a-file"] {
        git(work.path(), &["init", "-q", nested]);
        let nested = work.path().join(nested);
        commit_in(&nested, &[(".gitattributes", "* filter=own"), ("code", "old")]);
        git(&nested, &["config", "filter.own.clean", &program]);
        git(&nested, &["config", "core.fsmonitor", &program]);
        write(&nested, &[("code", "new")]);
    }
    git(work.path(), &["init", "-q", "empty"]);

    let built = world.build(&work, &[]).await;
    let entries = world.mirror.paths(&built).await.unwrap();
    assert!(entries.iter().all(|entry| entry.kind == EntryKind::File));
    assert_eq!(entries.len(), 6, "{entries:?}");
    assert_eq!(world.file(&built, "vendor/lib/deeper/code").await, "new");
    assert_eq!(world.build(&work, &[]).await, built);
    assert!(!world.tripped());
}

#[tokio::test]
async fn an_existing_submodule_keeps_its_commit_whatever_is_in_its_folder() {
    let mut world = World::new(&[]).await;
    git(&world.origin, &["init", "-q", "lib"]);
    commit_in(&world.origin.join("lib"), &[("code", "v1")]);
    world.base = world.advance(&[]).await;
    let work = world.workspace().await;
    assert_eq!(world.build(&work, &[]).await, world.base);

    let lib = work.path().join("lib");
    git(&lib, &["init", "-q"]);
    commit_in(&lib, &[("code", "v2")]);
    git(&lib, &["config", "core.fsmonitor", &world.tripwire(&world.path("program"))]);
    assert_eq!(world.build(&work, &[]).await, world.base);
    work.changed_tracked_files().await.unwrap();
    world.mirror.workspace(work.path(), &world.advance(&[]).await).await.unwrap();
    assert!(!world.tripped());
}

#[tokio::test]
async fn nothing_done_to_the_git_file_or_its_config_steers_a_commit() {
    let world = World::new(&[("a.txt", "a\n")]).await;
    let work = world.workspace().await;
    let program = world.tripwire(&world.path("program"));
    let pointer = work.path().join(".git");
    write(&world.path("outside"), &[("file", "untouched")]);
    let tamperings: [&dyn Fn(); 4] = [
        &|| drop(git(work.path(), &["config", "filter.own.clean", &program])),
        &|| fs::write(&pointer, "gitdir: nowhere").unwrap(),
        &|| {
            fs::remove_file(&pointer).unwrap();
            git(work.path(), &["init", "-q"]);
            git(work.path(), &["config", "core.fsmonitor", &program]);
        },
        &|| {
            fs::remove_file(&pointer).unwrap();
            symlink(world.path("outside/file"), &pointer).unwrap();
        },
    ];
    for (round, tamper) in tamperings.into_iter().enumerate() {
        tamper();
        let round = round.to_string();
        let built = world.build(&work, &[(".gitattributes", "* filter=own"), ("n", &round)]).await;
        assert_eq!(world.paths(&built).await, [".gitattributes", "a.txt", "n"]);
        assert_eq!(git(work.path(), &["rev-parse", "HEAD"]), built.as_str());
    }
    assert_eq!(fs::read_to_string(world.path("outside/file")).unwrap(), "untouched");
    assert!(!world.tripped());
}

#[tokio::test]
async fn attributes_come_from_the_base_and_never_from_the_change() {
    let world = World::new(&[
        (".gitattributes", "\u{feff}*.txt text\r\n"),
        ("a [b]/.gitattributes", "# raw\n*.txt binary\n/top.md text\n\"two words.md\" text\n"),
    ])
    .await;
    let work = world.workspace().await;
    let normalised = [
        ("one.txt", true),
        ("one.md", false),
        ("a [b]/deep/one.txt", false),
        ("a [b]/top.md", true),
        ("a [b]/deep/top.md", false),
        ("a [b]/deep/two words.md", true),
    ];
    write(work.path(), &normalised.map(|(path, _)| (path, "$Id: KEY $\r\n")));
    let own = "*.txt -text\n*.md text ident working-tree-encoding=UTF-16\n";
    let built = world.build(&work, &[(".gitattributes", own), ("a [b]/.gitattributes", own)]).await;
    for (path, normalised) in normalised {
        let expected = if normalised { "$Id: KEY $\n" } else { "$Id: KEY $\r\n" };
        assert_eq!(world.file(&built, path).await, expected, "{path}");
    }
    let judge = world.mirror.checkout(world.path("judge"), &built).await.unwrap();
    assert_eq!(read(&judge, "a [b]/top.md").unwrap(), "$Id: KEY $\n");
}

#[tokio::test]
async fn files_folders_and_links_may_trade_places_and_setups_files_stay_out() {
    let world = World::new(&[("file", "1"), ("folder/a", "2"), ("linked/b", "3")]).await;
    let work = world.workspace().await;
    fs::remove_file(work.path().join("file")).unwrap();
    fs::remove_dir_all(work.path().join("folder")).unwrap();
    fs::rename(work.path().join("linked"), world.path("outside")).unwrap();
    symlink(world.path("outside"), work.path().join("linked")).unwrap();
    write(work.path(), &[("file/a", "4"), ("folder", "5"), ("*.lock", ""), ("mine.lock", "")]);

    let request = CommitRequest { leave_out: &["*.lock".into()], ..world.request() };
    let built = work.commit(request).await.unwrap();
    assert_eq!(world.paths(&built).await, ["file/a", "folder", "linked", "mine.lock"]);
}

#[tokio::test]
async fn a_clean_merge_needs_no_checkout_and_is_kept_until_forgotten() {
    let world = World::new(&[("a", "a\n")]).await;
    let head = world.build(&world.workspace().await, &[("a", "mine\n")]).await;
    let base = world.advance(&[("b", "theirs\n")]).await;
    let mirror = &world.mirror;
    let Merge::Clean(merged) = mirror.merge(&head, &base, "Merge", "slice-2/m").await.unwrap()
    else {
        panic!("the changes do not overlap");
    };
    assert_eq!(world.paths(&merged).await, ["a", "b"]);
    assert_eq!(mirror.merge_base(&head, &base).await.unwrap(), world.base);
    assert!(mirror.is_ancestor(&base, &merged).await.unwrap());
    assert!(!mirror.is_ancestor(&base, &head).await.unwrap());
    assert!(!mirror.same_tree(&head, &merged).await.unwrap());
    let again = mirror.merge(&merged, &base, "Merge", "slice-2/m").await.unwrap();
    assert_eq!(again, Merge::Clean(merged));

    mirror.forget("slice").await.unwrap();
    let kept = ["for-each-ref", "--format=%(refname)", "refs/bellows"];
    assert_eq!(git(&world.path("mirror.git"), &kept), "refs/bellows/slice-2/m");
}

#[tokio::test]
async fn a_conflict_goes_to_the_builders_files_and_its_commit_has_both_parents() {
    let world = World::new(&[("a", "a\n")]).await;
    let work = world.workspace().await;
    let head = world.build(&work, &[("a", "mine\n"), (".gitignore", "*.log")]).await;
    let base = world.advance(&[("a", "theirs\n"), ("tracked.log", "b")]).await;
    let merge = world.mirror.merge(&head, &base, "Merge", "m").await.unwrap();
    assert_eq!(merge, Merge::Conflict(vec!["a".into()]));

    assert_eq!(work.start_merge(&base).await.unwrap(), ["a"]);
    assert!(read(&work, "a").unwrap().contains("mine\n=======\ntheirs\n>>>>>>>"));
    write(work.path(), &[("a", "both\n")]);
    world.mirror.workspace(work.path(), &head).await.unwrap();
    assert_eq!(work.start_merge(&base).await.unwrap(), ["a"]);

    let request = CommitRequest { parent: &head, also_parent: Some(&base), ..world.request() };
    let merged = work.commit(request).await.unwrap();
    assert_eq!(world.file(&merged, "a").await, "both\n");
    assert_eq!(world.paths(&merged).await, [".gitignore", "a", "tracked.log"]);
    assert_eq!(git(work.path(), &["log", "-1", "--format=%P"]), format!("{head} {base}"));
    assert_eq!(work.commit(request).await.unwrap(), merged);
}
