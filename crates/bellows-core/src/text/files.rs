//! The paths in a brief's list of files.

use super::inline::plain;
use super::lines::{Line, Shape};

#[derive(Default)]
pub(super) struct Listed {
    pub paths: Vec<String>,
    pub to_delete: bool,
}

pub(super) fn paths_in(line: &Line) -> Listed {
    match line.shape {
        Shape::Item { .. } | Shape::Prose => listed(&line.body, line.is_item()),
        Shape::Code => listed(&line.source, false),
        Shape::TableRow => {
            let cells = line.cells();
            let mut listings = cells.iter().map(|cell| listed(cell, false));
            let mut row = listings.find(|it| !it.paths.is_empty()).unwrap_or_default();
            row.to_delete |= cells.iter().any(|cell| is_deletion_mark(cell));
            row
        }
        _ => Listed::default(),
    }
}

/// Takes the paths that lead the text, since later ones only explain the change.
fn listed(markdown: &str, is_item: bool) -> Listed {
    let verb = regex!(
        r"(?i)^[*_\s]*(?:(delete|remove)|create|add|new|change|modify|edit|update)[*_:]*\s+"
    )
    .captures(markdown);
    let text = &markdown[verb.as_ref().map_or(0, |verb| verb[0].len())..];
    let words = || regex!(r#"["“][^"“”`]+["”]\S*|[^\s`]*`[^`]+`[^\s`]*|\S+"#).find_iter(text);

    let mut paths = Vec::new();
    let mut rest = text;
    for word in words().filter(|word| !matches!(word.as_str(), "and" | "," | "→" | "->")) {
        let Some(path) = path_of(word.as_str()) else {
            break;
        };
        paths.push(path);
        rest = &text[word.end()..];
    }
    let to_delete = !paths.is_empty()
        && match verb.and_then(|verb| verb.get(1)) {
            // "Remove `flag` from `a.ts`" deletes no file.
            Some(_) => !regex!(r"(?i)^\s*(?:from|in)\b").is_match(rest),
            None => is_deletion_mark(rest),
        };
    if is_item && (paths.is_empty() || regex!(r"(?i)^\s*(?:from|in|to)\b").is_match(rest)) {
        paths.extend(words().filter_map(|word| path_of(word.as_str())));
        paths.retain(|path| path.contains(['/', '.']));
        let mut seen = std::collections::HashSet::new();
        paths.retain(|path| seen.insert(path.clone()));
    }
    Listed { paths, to_delete }
}

fn is_deletion_mark(text: &str) -> bool {
    regex!(
        r"(?i)^[\W_]*(?:to be |to )?(?:delete|remove)d?(?: it| this file)?[*_]*\s*(?:$|[).,;:\]])"
    )
    .is_match(text)
}

/// With forward slashes and no line number.
fn path_of(word: &str) -> Option<String> {
    let path = written_path(word.trim_end_matches([',', ';', ':', '.']))?;
    Some(regex!("(?::|#L)[0-9]+(?:[-–:]L?[0-9]+)?$").replace(&path, "").replace('\\', "/"))
}

/// Asterisks and underscores are kept, unless they wrap the whole word: they are globs and names.
fn written_path(word: &str) -> Option<String> {
    if let Some(code) = word.split('`').nth(1) {
        return (!code.trim().is_empty()).then(|| code.to_owned());
    }
    let word = word.trim_matches(['"', '“', '”', '\'', '‘', '’']);
    let is_marked_up = regex!(r"^\[.*\]\(.*\)$|^\*\*[^/].*[^/]\*\*$").is_match(word);
    let path = match is_marked_up {
        true => plain(word),
        false => regex!(r"\\([[:punct:]])").replace_all(word, "$1").into_owned(),
    };
    // A backslash at the end of a line is a line break.
    let path = path.trim_end_matches('\\');
    let looks_like_path = regex!(r"[/\\]|\.[A-Za-z*{]|^[A-Z][a-z]+file$").is_match(path)
        && !regex!(r"(?i)://|^\W?(?:e\.g|i\.e|n/a|and/or)$").is_match(path);
    looks_like_path.then(|| path.to_owned())
}
