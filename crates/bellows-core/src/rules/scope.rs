//! The brief's lists of files to change and to delete.

use std::collections::{BTreeSet, HashMap, HashSet};

use aho_corasick::AhoCorasick;

use super::{Rule, Survey, SurveyInput, Violation, both_paths, companions, files};
use crate::diff::FileChange;
use crate::policy::PathSet;

pub(super) fn check(input: &SurveyInput, changed: &BTreeSet<&str>, survey: &mut Survey) {
    survey.note_files("The brief says to delete these, and they remain", &remaining(input));
    if input.scope.is_empty() {
        return;
    }

    let listed = Listed::new(input.scope.iter().chain(input.deletions));
    let allowed = |path: &str| {
        listed.contains(path)
            || files::is_test(path)
            || files::is_lockfile(path)
            || companions::partners(path, input.policy).any(|partner| listed.contains(&partner))
    };
    let outside: Vec<_> = changed.iter().copied().filter(|path| !allowed(path)).collect();
    let named = named_in(input.explanation, &outside);
    let (explained, unexplained): (Vec<_>, Vec<_>) =
        outside.iter().partition(|path| named.contains(*path));

    survey.note_files("Outside the brief's files, with the builder's explanation", &explained);
    let what = "not among the brief's files: undo the change, or name the file in your final \
                message and say why it is needed";
    let violation = |path: &str| Violation {
        rule: Rule::Scope,
        file: path.into(),
        line: None,
        what: what.into(),
    };
    survey.refuse(unexplained.into_iter().map(violation).collect());
}

fn remaining<'a>(input: &SurveyInput<'a>) -> Vec<&'a str> {
    if input.deletions.is_empty() {
        return Vec::new();
    }
    let gone: HashSet<_> = (input.diff.files.iter())
        .filter(|file| matches!(file.change, FileChange::Deleted | FileChange::Renamed { .. }))
        .map(|file| both_paths(file)[0])
        .collect();
    // A path that exists as written means that file, and not others of the same name.
    let (exact, loose): (Vec<_>, Vec<_>) =
        (input.deletions.iter()).partition(|entry| input.base_paths.contains(&clean(entry)));
    let exact: HashSet<_> = exact.into_iter().map(|entry| clean(entry)).collect();
    let loose = Listed::new(loose);
    (input.base_paths.iter().map(String::as_str))
        .filter(|path| (exact.contains(*path) || loose.contains(path)) && !gone.contains(path))
        .collect()
}

/// Paths as people list them: files, folders or globs, from the root or from any folder.
struct Listed(PathSet);

impl Listed {
    fn new<'a>(entries: impl IntoIterator<Item = &'a String>) -> Self {
        Self(PathSet::new(entries.into_iter().map(|entry| {
            // In a brief, `[id]` is a route's folder and not a character class.
            let glob = clean(entry).replace('[', r"\[").replace(']', r"\]");
            format!("**/{glob}")
        })))
    }

    fn contains(&self, path: &str) -> bool {
        self.0.contains(path)
    }
}

fn clean(entry: &str) -> String {
    files::join("", entry.trim())
}

/// The paths that `text` names: in full, or by a file name that no other of them has.
fn named_in<'a>(text: &str, paths: &[&'a str]) -> HashSet<&'a str> {
    let mut by_name = HashMap::<_, Vec<_>>::new();
    for path in paths {
        by_name.entry(files::name(path)).or_default().push(*path);
    }
    let unique = by_name.iter().filter(|(_, paths)| paths.len() == 1);
    let names = unique.map(|(name, paths)| (*name, paths[0]));
    let spellings: Vec<_> = paths.iter().map(|path| (*path, *path)).chain(names).collect();
    let Ok(finder) = AhoCorasick::new(spellings.iter().map(|(spelling, _)| spelling)) else {
        return HashSet::new();
    };

    let in_name = |c: char| c.is_alphanumeric() || "_-".contains(c);
    let whole = finder.find_overlapping_iter(text).filter(|hit| {
        let (spelling, path) = spellings[hit.pattern()];
        let (before, after) = (&text[..hit.start()], &text[hit.end()..]);
        let before = before.trim_suffix("./");
        // An absolute path into the worktree names the file; another folder's file does not.
        let other_folder = before.ends_with('/') && !(spelling == path && path.contains('/'));
        let runs_on = after.trim_prefix(['.', '/']).starts_with(in_name);
        !(other_folder || runs_on || before.ends_with(|c| in_name(c) || c == '.'))
    });
    whole.map(|hit| spellings[hit.pattern()].1).collect()
}
