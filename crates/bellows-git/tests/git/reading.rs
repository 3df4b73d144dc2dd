use std::assert_matches;
use std::os::unix::fs::symlink;

use bellows_core::ids::Sha;
use bellows_git::{EntryKind, GitError, Hit, MAX_READ_BYTES};

use crate::world::{World, commit_in, git};

#[tokio::test]
async fn reading_follows_links_inside_the_commit_and_leaves_out_the_rest() {
    let world = World::new(&[("docs/rules.md", "rules\n"), ("two\nlines", "odd")]).await;
    let outside = world.origin.join("docs/rules.md");
    let links = [("in", "docs/rules.md"), ("out", outside.to_str().unwrap()), ("loop", "loop")];
    for (link, target) in links {
        symlink(target, world.origin.join(link)).unwrap();
    }
    git(&world.origin, &["init", "-q", "sub"]);
    commit_in(&world.origin.join("sub"), &[]);
    let head = world.advance(&[]).await;

    let asked = ["no\nsuch", "out", "loop", "docs", "sub", "../x", "", "in/x", "in", "two\nlines"];
    let found = world.mirror.read(&head, &asked.map(String::from)).await.unwrap();
    let found: Vec<_> = found.iter().map(|(path, text)| (path.as_str(), text.as_str())).collect();
    assert_eq!(found, [("in", "rules\n"), ("two\nlines", "odd")]);

    let kinds: Vec<_> = world.mirror.paths(&head).await.unwrap().iter().map(|e| e.kind).collect();
    use EntryKind::{File, Submodule, Symlink};
    assert_eq!(kinds, [File, Symlink, Symlink, Symlink, Submodule, File]);
}

#[tokio::test]
async fn an_unknown_commit_or_a_huge_file_is_an_error_not_an_absence() {
    let world = World::new(&[("huge", &"x".repeat(MAX_READ_BYTES + 1))]).await;
    let unknown: Sha = "1".repeat(40).parse().unwrap();
    let paths = ["huge".to_owned()];
    assert_matches!(world.mirror.read(&unknown, &paths).await, Err(GitError::Failed(_)));
    assert_matches!(world.mirror.read(&world.base, &paths).await, Err(GitError::TooLarge(_)));
    assert!(world.mirror.is_ancestor(&unknown, &world.base).await.is_err());
    assert!(world.mirror.merge(&world.base, &unknown, "Merge", "m").await.is_err());
}

#[tokio::test]
async fn grep_takes_its_terms_literally() {
    let world = World::new(&[("a:b", "axb\r\nuse a.b;\r\n"), ("blob", "\0a.b"), ("c", "-e")]).await;
    let grep = async |terms: &[&str]| {
        let terms: Vec<_> = terms.iter().map(ToString::to_string).collect();
        world.mirror.grep(&world.base, &terms).await.unwrap()
    };
    let hit = |path: &str, line, text: &str| Hit { path: path.into(), line, text: text.into() };
    assert_eq!(grep(&["a.b", "", "-e"]).await, [hit("a:b", 2, "use a.b;"), hit("c", 1, "-e")]);
    assert_eq!(grep(&["absent"]).await, []);
    assert_eq!(grep(&[]).await, []);
}

#[tokio::test]
async fn commits_come_oldest_first_with_their_authors_and_trailers() {
    let world = World::new(&[]).await;
    let message = "Subject\n\nCo-Authored-By: Claude <c@example.com>";
    git(&world.origin, &["commit", "-q", "--allow-empty", "-m", message]);
    let head = world.advance(&[]).await;
    let commits = world.mirror.commits(&world.base, &head).await.unwrap();
    let [first, second] = &commits[..] else { panic!("{commits:?}") };
    assert_eq!([&first.author_email, &first.message], ["ada@example.com", message]);
    assert_eq!(second.message, "Change files");
    assert!(world.mirror.same_tree(&world.base, &head).await.unwrap());
}
