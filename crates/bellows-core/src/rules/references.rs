//! What refers to a file or folder that is to be deleted.

use std::sync::LazyLock;

use regex::Regex;

use super::files::{self, Language, is_within};
use super::pattern;

/// Literal strings to search the repository for. [`refers_to`] then drops the false hits.
pub fn reference_terms(path: &str) -> Vec<String> {
    let path = files::join("", path);
    let mut terms = vec![files::name(&path), files::name(module(&path))];
    terms.dedup();
    terms.retain(|term| !term.is_empty());
    terms.into_iter().map(String::from).collect()
}

/// Whether a line of `from_file` means `path`, and not a word or another file of the same name.
pub fn refers_to(path: &str, from_file: &str, line: &str) -> bool {
    let path = files::join("", path);
    if path.is_empty() || is_within(from_file, &path) {
        return false;
    }
    let in_path = |c: char| c.is_alphanumeric() || "./_-@~$".contains(c);
    let mut words = line.split(|c| !in_path(c)).map(|word| word.trim_end_matches('.'));
    line.contains(&path) && path.contains(|c| !in_path(c))
        || words.any(|word| is_path_to(&path, from_file, word))
        || imports_by_name(&path, from_file, line)
}

/// The path as an import spells it: with no extension, and a folder for its index file.
fn module(path: &str) -> &str {
    if files::language(path).is_none() {
        return path;
    }
    let stem = files::without_extension(path);
    let stem = stem.trim_suffix(".d");
    let stands_for_folder = matches!(files::name(stem), "index" | "mod" | "__init__");
    match files::folder(path) {
        folder if stands_for_folder && !folder.is_empty() => folder,
        _ => stem,
    }
}

fn is_path_to(path: &str, from_file: &str, word: &str) -> bool {
    // TypeScript imports `./a.ts` as `./a.js`.
    let is_script = |path| files::language(path) == Some(Language::JavaScript);
    let as_module = if is_script(word) && is_script(path) { module(word) } else { word };
    let spellings = [path, module(path), files::without_extension(path)];
    let spellings = &spellings[..if files::language(path).is_some() { 3 } else { 1 }];

    if word.starts_with("./") || word.starts_with("../") {
        // In docs and settings, `./` is often the repository's root.
        let from_root = files::language(from_file) != Some(Language::JavaScript);
        let starts = [Some(files::folder(from_file)), from_root.then_some("")];
        return starts.into_iter().flatten().any(|start| {
            is_within(&files::join(start, word), path)
                || spellings.contains(&files::join(start, as_module).as_str())
        });
    }
    if !word.contains('/') {
        let is_plain_word = !word.contains('.') && !word.contains(char::is_uppercase);
        return word == files::name(path) && !is_plain_word;
    }
    let [word, as_module] = [word, as_module].map(|word| without_alias(word).trim_end_matches('/'));
    is_within(word, path)
        || path.contains('/') && files::ends_with(word, path)
        || spellings.iter().any(|spelling| files::ends_with(spelling, as_module))
}

/// Drops a start such as `@/`, `~/`, `$ROOT/` or `/`.
fn without_alias(word: &str) -> &str {
    match word.split_once('/') {
        Some((alias, rest)) if alias.is_empty() || alias.starts_with(['@', '~', '$']) => rest,
        _ => word,
    }
}

/// For languages that import `a.b` or `a::b` rather than a path.
fn imports_by_name(path: &str, from_file: &str, line: &str) -> bool {
    static IMPORT: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"^\s*(pub(\(\w+\))?\s+)?(import|from|use|mod|require_relative)\s")
    });
    let language = files::language(path);
    if !matches!(language, Some(Language::Python | Language::Rust | Language::Jvm | Language::Ruby))
    {
        return false;
    }
    let name = files::name(module(path));
    let parent = files::name(files::folder(module(path)));
    let imports = files::language(from_file) == language && IMPORT.is_match(line);

    let line = line.replace("::", ".");
    let mut chains = line.split(|c: char| !(c.is_alphanumeric() || "._".contains(c)));
    chains.any(|chain| {
        let parts: Vec<_> = chain.split('.').collect();
        let qualified = |pair: &[&str]| {
            pair[1] == name
                && (pair[0] == parent && parent != "src"
                    || matches!(pair[0], "crate" | "super")
                    || imports && matches!(pair[0], "" | "self"))
        };
        imports && parts[0] == name || parts.windows(2).any(qualified)
    })
}
