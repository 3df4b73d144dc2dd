use std::assert_matches;
use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};

use bellows_core::diff::{FileChange, Line};
use bellows_git::{GitError, MAX_DIFF_BYTES, MAX_DIFF_LINES};

use crate::world::{World, git};

fn numbered(lines: &[Line]) -> Vec<(u32, &str)> {
    lines.iter().map(|line| (line.number, line.text.as_str())).collect()
}

fn counting(lines: u32) -> String {
    (1..=lines).map(|number| format!("line {number}\n")).collect()
}

#[tokio::test]
async fn every_kind_of_change_is_read_with_its_lines() {
    let odd = "odd \"näme\"\n\t*.txt";
    let long = counting(30);
    let world = World::new(&[
        ("billing/a b", "moved\n"),
        ("edited", &long),
        ("gone", "-- gone\n"),
        ("link", "plain\n"),
        ("mode", "same\n"),
    ])
    .await;
    let origin = &world.origin;
    fs::rename(origin.join("billing/a b"), origin.join("c d")).unwrap();
    fs::remove_file(origin.join("gone")).unwrap();
    fs::remove_file(origin.join("link")).unwrap();
    symlink("mode", origin.join("link")).unwrap();
    fs::set_permissions(origin.join("mode"), Permissions::from_mode(0o755)).unwrap();
    let edited = long.replace("line 2\n", "").replace("line 20", "diff --git a/x b/x\n@@ -1 +1 @@");
    let head = world
        .advance(&[("edited", &edited), ("empty", ""), (odd, "\u{feff}one\r\n++ two\r\nthree")])
        .await;

    let diff = world.mirror.diff(&world.base, &head).await.unwrap();
    let seen: Vec<_> = diff
        .files
        .iter()
        .map(|f| (f.path.as_str(), f.change.clone(), numbered(&f.removed), numbered(&f.added)))
        .collect();
    let expected = [
        ("c d", FileChange::Renamed { from: "billing/a b".into() }, vec![], vec![]),
        (
            "edited",
            FileChange::Modified,
            vec![(2, "line 2"), (20, "line 20")],
            vec![(19, "diff --git a/x b/x"), (20, "@@ -1 +1 @@")],
        ),
        ("empty", FileChange::Added, vec![], vec![]),
        ("gone", FileChange::Deleted, vec![(1, "-- gone")], vec![]),
        ("link", FileChange::Modified, vec![(1, "plain")], vec![(1, "mode")]),
        ("mode", FileChange::Modified, vec![], vec![]),
        (odd, FileChange::Added, vec![], vec![(1, "one"), (2, "++ two"), (3, "three")]),
    ];
    assert_eq!(seen, expected);
    assert_eq!(diff.files[1].hunks, [1..=4, 16..=23]);
    assert_eq!(world.mirror.diff(&head, &head).await.unwrap().files, []);
}

#[tokio::test]
async fn neither_an_attribute_nor_a_nul_byte_hides_a_key() {
    let blob = format!("\0\n{}", counting(10));
    let world = World::new(&[("blob", &blob)]).await;
    let files =
        [(".gitattributes", "*.json -diff"), ("a.json", "KEY-1"), ("blob", &(blob + "KEY-2"))];
    let built = world.build(&world.workspace().await, &files).await;

    let diff = world.mirror.diff(&world.base, &built).await.unwrap();
    let seen: Vec<_> = diff.files[1..].iter().map(|f| (f.binary, numbered(&f.added))).collect();
    assert_eq!(seen, [(false, vec![(1, "KEY-1")]), (true, vec![(12, "KEY-2")])]);
    let patch = world.mirror.patch(&world.base, &built, 10_000).await.unwrap();
    for part in ["3 files changed", "+KEY-1", "Binary files a/blob and b/blob differ"] {
        assert!(patch.contains(part), "{patch}");
    }
}

#[tokio::test]
async fn a_long_patch_is_cut_at_a_line_and_says_so() {
    let world = World::new(&[]).await;
    let head = world.advance(&[("a", &"ééé\n".repeat(100_000))]).await;
    let patch = world.mirror.patch(&world.base, &head, 1001).await.unwrap();
    let (kept, _) = patch.split_once("[The diff is cut here.").unwrap();
    assert!(kept.len() <= 1001 && kept.ends_with("+ééé\n"), "{kept}");
}

#[tokio::test]
async fn a_diff_past_either_limit_is_refused() {
    let world = World::new(&[]).await;
    let long = world.advance(&[("long", &"\n".repeat(MAX_DIFF_LINES))]).await;
    // Copies of one blob, which git need not hash again.
    let blob = world.advance(&[("part", &"\0".repeat(MAX_DIFF_BYTES / 16))]).await;
    let blob = git(&world.origin, &["rev-parse", &format!("{blob}:part")]);
    let copies: Vec<_> = (0..16).map(|number| format!("100644,{blob},copy-{number}")).collect();
    let copies = copies.iter().flat_map(|copy| ["--cacheinfo", copy]);
    git(&world.origin, &Vec::from_iter(["update-index", "--add"].into_iter().chain(copies)));
    git(&world.origin, &["commit", "-q", "-m", "Copy"]);
    let heavy = world.fetch().await;
    for (from, to, limit) in [(&world.base, &long, "1000000 lines"), (&long, &heavy, "64 MiB")] {
        let error = world.mirror.diff(from, to).await.unwrap_err();
        assert_matches!(&error, GitError::TooLarge(why) if why.contains(limit));
    }
}

#[tokio::test]
async fn a_patch_id_ignores_line_numbers_and_nothing_else() {
    let old = counting(20);
    let world = World::new(&[]).await;
    let id = async |top: &str, line: &str, blob: &str| {
        let from = world.advance(&[("a", &format!("{top}{old}")), ("blob", "\0")]).await;
        let to = world.advance(&[("a", &format!("{top}{old}{line}")), ("blob", blob)]).await;
        world.mirror.patch_id(&from, &to).await.unwrap()
    };
    let first = id("", "new\n", "\0a").await;
    assert_eq!(id("moved down\n", "new\n", "\0a").await, first);
    assert_ne!(id("", "  new\n", "\0a").await, first);
    assert_ne!(id("", "new\n", "\0b").await, first);
}
